"""What is particular to a shop system's export."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Vendor:
    """What the general rules cannot know. A vendor is told by squashed headers, or by its statuses."""

    name: str
    headers: tuple[set[str], ...]
    statuses: tuple[set[str], ...] = ()
    roles: dict[str, str] = field(default_factory=dict)
    no_sale: tuple[str, ...] = ()
    refusal: str | None = None


VENDORS = (
    Vendor(
        "Shopify",
        ({"name", "financialstatus"}, {"name", "lineitemname"}, {"name", "lineitemquantity"}),
        roles={"order": "name", "amount": "total"},
    ),
    # A subscription's payments may share an invoice, and other payments have none.
    Vendor("Stripe", ({"id", "createddateutc"}, {"id", "createdutc"}), roles={"order": "id"}),
    Vendor("Magento", ({"grandtotalbase"}, {"basegrandtotal"}, {"purchasepoint"}), no_sale=("closed",)),
    Vendor("Magento 1", ({"gtbase"},), roles={"amount": "gtbase"}, no_sale=("closed",)),
    Vendor(
        "WooCommerce",
        (
            {"ordertotal", "customerid", "customeremail", "status"},
            {"ordertotal", "billingemail"},
            {"ordertotal", "billingemailaddress"},
            {"ordertotalamount"},
            {"emailbilling"},
            {"customeruser"},
            {"poststatus"},
            {"customertype", "itemssold", "coupons"},
        ),
        statuses=(
            {"wc-"},
            {"completed", "on hold"},
            {"completed", "pending payment"},
            {"abgeschlossen", "zahlung ausstehend"},
            {"completado", "pendiente de pago"},
        ),
        no_sale=("pending", "pending payment", "zahlung ausstehend", "pendiente de pago", "refunded"),
    ),
    Vendor(
        "Amazon",
        ({"amazonorderid"}, {"settlementid", "orderid"}),
        refusal="Amazon's order reports do not say who bought, so their orders cannot be grouped by customer. "
        "Use an export from a shop where you hold the customer's id or e-mail address.",
    ),
)
