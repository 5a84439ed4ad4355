"""What the analyst can say about how to read a file. Whatever is left unsaid is found out."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from segmentation.errors import SegmentationError, Settings

Roles = dict[str, tuple[str, ...]]

ORDER_ROLES = {
    "order": "Order id",
    "date": "Order date",
    "amount": "Amount",
    "quantity": "Quantity",
    "price": "Unit price",
    "discount": "Discount",
    "refund": "Refunded amount",
    "status": "Status",
    "cancelled": "Cancelled on",
    "type": "Sale or refund",
    "currency": "Currency",
    "unconverted": "Amount before conversion",
    "product": "Product",
    "profit": "Profit",
    "cost": "Cost",
}
TABLE_ROLES = {"recency": "Recency or last order date", "frequency": "Orders", "monetary": "Spend"}
CONTACT_ROLES = {
    "email": "E-mail",
    "phone": "Phone",
    "first_name": "First name",
    "last_name": "Last name",
    "name": "Full name",
    "street": "Street address",
    "city": "City",
    "state": "State",
    "zip": "Postal code",
    "country": "Country",
    "consent": "Agreed to marketing",
    "opt_out": "Opted out of marketing",
}
ROLES = {"customer": "Customer", **ORDER_ROLES, **TABLE_ROLES, **CONTACT_ROLES, "category": "Category"}

SUMMED_ROLES = ("amount", "refund", "quantity", "price", "discount", "profit", "cost", "frequency", "monetary")
MANY_COLUMN_ROLES = (
    *SUMMED_ROLES,
    "customer",
    "order",
    "status",
    "category",
    "consent",
    "opt_out",
    "product",  # its levels, finest first: item, sub-category, category
    "email",  # the buyer's own addresses, of which the first that is filled counts
    "street",  # the lines of the address
)

ANSWERS = {
    "date_order": {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"},
    "decimal": {"point": "Decimal point: 1,234.56", "comma": "Decimal comma: 1.234,56"},
    "amount_is": {"line": "Each row's own amount", "order": "The order's total, repeated"},
    "cost_is": {"line": "The row's", "unit": "One unit's", "order": "The whole order's"},
    "overlap": {"once": "Count once", "both": "Count both"},
    "zero_is": {"guest": "Any guest", "customer": "One customer"},
}


@dataclass(frozen=True)
class Choices:
    columns: Roles = field(default_factory=dict)
    """Headers for each role. No headers means that the role is not used."""
    sheet: str | None = None
    encoding: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal["point", "comma"] | None = None
    currency: str | None = None
    """The currency to keep, or only the sign to show when the file names none."""
    amount_is: Literal["line", "order"] | None = None
    """Whether each row has its own amount, or repeats the total of its order."""
    cost_is: Literal["line", "unit", "order"] | None = None
    """What the cost or the profit on a row is of."""
    overlap: Literal["once", "both"] | None = None
    """How to count a row that stands in two files, when there is no order id."""
    zero_is: Literal["guest", "customer"] | None = None
    count_status: tuple[str, ...] = ()
    skip_status: tuple[str, ...] = ()
    exclude_column: str | None = None
    exclude_values: tuple[str, ...] = ()
    confirm: tuple[str, ...] = ()
    """The doubts to which the answer is that the reading is right as it stands."""
    accept: bool = False
    """Take every proposed answer. The choices that a reading gives back hold those answers instead."""

    def __post_init__(self) -> None:
        for option, allowed in ANSWERS.items():
            if getattr(self, option) not in (None, *allowed):
                raise SegmentationError(f"{option} must be {' or '.join(allowed)}, not {getattr(self, option)!r}.")

    def given(self, settings: Settings) -> "Choices":
        """These choices, with an answer's settings."""
        choices = self
        for option, value in settings.items():
            if isinstance(value, tuple) and hasattr(self, option):
                value = tuple(dict.fromkeys((*getattr(self, option), *value)))
            choices = choices.answered(option, value)
        return choices

    def answered(self, option: str, value: Any) -> "Choices":
        """These choices, with the answer to a `Question`."""
        if role := option.partition(":")[2]:
            return replace(self, columns={**self.columns, role: (value,) if isinstance(value, str) else value})
        return replace(self, **{option: value})

    def with_role(self, header: str, role: str, found: Roles) -> "Choices":
        """These choices, with a column taken out of the roles that were `found` for it, and put in `role` if any."""
        columns = dict(self.columns)
        for old, headers in found.items():
            if header in headers and (old not in CONTACT_ROLES or role != "customer"):
                columns[old] = tuple(other for other in headers if other != header)
        if role:
            beside = columns.get(role, found.get(role, ())) if role in (*SUMMED_ROLES, "status", "category") else ()
            columns[role] = (*beside, header)
            if role == "price":  # an amount, where there is one, is never multiplied
                columns["amount"] = ()
        return replace(self, columns=columns)
