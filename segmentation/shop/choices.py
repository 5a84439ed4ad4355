"""What the analyst can say about how to read a file. Whatever is left unsaid is found out."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal, SupportsFloat

from segmentation.common import formatting
from segmentation.errors import SegmentationError, Settings
from segmentation.shop.conditions import Condition

Roles = dict[str, tuple[str, ...]]

ORDER_ROLES = {
    "order": "Order id",
    "date": "Order date",
    "amount": "Amount",
    "quantity": "Quantity",
    "price": "Unit price",
    "discount": "Discount",
    "refund": "Refunded amount",
    "dispute": "Disputed amount",
    "dispute_status": "Dispute status",
    "payment": "Payment id",
    "payee": "Paid to",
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

SUMMED_ROLES = (
    "amount",
    "refund",
    "quantity",
    "price",
    "discount",
    "dispute",
    "profit",
    "cost",
    "frequency",
    "monetary",
)
MANY_COLUMN_ROLES = (
    *SUMMED_ROLES,
    "customer",
    "order",
    "status",
    "cancelled",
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
    "discount_is": {"amount": "Money", "rate": "A rate: 0.2 is 20%", "percent": "A percentage"},
    "no_currency": {"same": "Count with the others", "skip": "Leave out", "only": "Keep only those"},
    "shared_email": {"one": "One customer", "several": "A customer each"},
    "leading_zeros": {"restore": "The same id", "keep": "Different ids"},
    "swapped_dates": {"restore": "Turn them back", "keep": "Leave them as they are"},
    "file_in_cents": {"divide": "Divide it by 100", "keep": "Add it as it is"},
    "overlap": {"once": "Count once", "both": "Count both"},
    "sales_are": {"positive": "Positive amounts", "negative": "Negative amounts"},
    "zero_is": {"guest": "Any guest", "customer": "One customer"},
}
NO_SALE_ROLES = ("status", "cancelled", "type", "refund")
WELCOME = (*NO_SALE_ROLES, "currency", "product", "profit", "cost")
"""Roles that a saved model can do without, and that tell more of the same orders."""
LISTS = ("count_status", "skip_status", "refund_status", "skip_day", "skip_amount", "skip_customer", "confirm")
"""The choices that an answer adds to."""


def has_money(roles: Roles) -> bool:
    return bool(roles.keys() & {"amount", "price"})


def money_header(roles: Roles) -> str | None:
    """The column whose sign tells a refund from a purchase."""
    return (roles.get("amount") or roles.get("quantity") or roles["price"])[0] if has_money(roles) else None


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
    """How to count a row that stands in two files, or was pasted into one twice."""
    prefer_file: str | None = None
    """The file that wins where two have the same order. By default it is the later export."""
    leading_zeros: Literal["restore", "keep"] | None = None
    """Whether 27 in one file is the 00027 of another."""
    swapped_dates: Literal["restore", "keep"] | None = None
    """What to do where the order of the orders shows that a spreadsheet swapped day, month or year."""
    file_in_cents: Literal["divide", "keep"] | None = None
    """What to do with a file whose amounts are whole numbers, and far larger than the other files'."""
    discount_is: Literal["amount", "rate", "percent"] | None = None
    no_currency: Literal["same", "skip", "only"] | None = None
    """What to do with the rows that name no currency, where others do."""
    shared_email: Literal["one", "several"] | None = None
    """Whether the ids under one e-mail address are one customer."""
    sales_are: Literal["positive", "negative"] | None = None
    """The sign of a sale. A ledger's revenue account has it the other way round from a shop."""
    zero_is: Literal["guest", "customer"] | None = None
    count_status: tuple[str, ...] = ()
    skip_status: tuple[str, ...] = ()
    refund_status: tuple[str, ...] = ()
    """The kinds of row whose amount is money given back, whatever its sign."""
    skip_day: tuple[str, ...] = ()
    skip_amount: tuple[str, ...] = ()
    skip_customer: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    """The filters. A row or a customer is kept if it meets them all."""
    without: tuple[str, ...] = ()
    """Those of `WELCOME` that the analyst took away. Any other is used, once a later export has a column for it."""
    confirm: tuple[str, ...] = ()
    """The doubts to which the answer is that the reading is right as it stands."""
    accept: bool = False
    """Take every proposed answer. The choices that a reading gives back hold those answers instead."""

    def __post_init__(self) -> None:
        for option, allowed in ANSWERS.items():
            if getattr(self, option) not in (None, *allowed):
                raise SegmentationError(f"{option} must be {' or '.join(allowed)}, not {getattr(self, option)!r}.")
        for day in self.skip_day:
            try:
                date.fromisoformat(day)
            except ValueError:
                raise SegmentationError(f"Write the day to leave out like 2025-12-31, not {day!r}.") from None
        for amount in self.skip_amount:
            if not re.fullmatch(r"-?[0-9]{1,12}(\.[0-9]{1,6})?", amount):
                raise SegmentationError(f"Write the amount to leave out like 1234.50, not {amount!r}.")

    def given(self, settings: Settings) -> "Choices":
        """These choices, with an answer's settings."""
        choices = self
        for option, value in settings.items():
            if option in LISTS:
                value = tuple(dict.fromkeys((*getattr(self, option), *value)))
            choices = choices.answered(option, value)
        return choices

    def answered(self, option: str, value: Any) -> "Choices":
        """These choices, with the answer to a `Question`."""
        if role := option.partition(":")[2]:
            return replace(self, columns={**self.columns, role: (value,) if isinstance(value, str) else value})
        return replace(self, **{option: value})

    def with_found(self, roles: Roles) -> "Choices":
        """These choices, with every role that was found from them."""
        return replace(self, columns=roles, without=tuple(role for role in WELCOME if self.columns.get(role) == ()))

    def money(self, amount: SupportsFloat | None) -> str:
        """To the cent, in the file's currency."""
        return formatting.money(float(amount or 0), self.currency, cents=True)

    def effect(self, rows: int, amount: SupportsFloat | None) -> str:
        """What an answer bears on: the rows, and their money where the file has any."""
        return formatting.count(rows, "row") + (f", {self.money(amount)}" if has_money(self.columns) else "")

    def with_role(self, header: str, role: str, found: Roles, *, beside: bool = False) -> "Choices":
        """These choices, with a column taken out of the roles that were `found` for it, and put in `role` if any.

        It replaces the role's columns, unless it is to stand `beside` them or the role is a list, such as categories.
        """
        columns = dict(self.columns)
        for old, headers in found.items():
            if header in headers and (old not in CONTACT_ROLES or role != "customer"):
                columns[old] = tuple(other for other in headers if other != header)
        if role:
            kept = columns.get(role, found.get(role, ())) if beside or role in ("status", "category", "product") else ()
            columns[role] = (*kept, header)
            if role == "price":  # an amount, where there is one, is never multiplied
                columns["amount"] = ()
        return replace(self, columns=columns)
