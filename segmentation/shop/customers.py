"""One row a customer: what intake hands on, whichever kind of file it came from."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Protocol

import pandas as pd

from segmentation.errors import SegmentationError
from segmentation.shop.choices import Choices
from segmentation.shop.lines import Lines
from segmentation.shop.orders import Orders
from segmentation.shop.receipt import Receipt


@dataclass(frozen=True, eq=False)
class Customers:
    table: pd.DataFrame
    """`customer_id`, the features and the carried columns, in an order that depends only on the values."""
    features: tuple[str, ...]
    categories: tuple[str, ...]
    receipt: Receipt
    choices: Choices
    """How the file was read, with everything that was found out filled in."""
    as_of: date | None = None
    first_day: date | None = None
    lookback: int | None = None
    source: "Source | None" = None
    last_day: date | None = None
    orders: Orders | None = None

    def history(self, needed_for: str) -> tuple[Orders, date]:
        """The orders behind these customers and the as-of date, or an error that says what needs them."""
        if not self.orders or not self.as_of:
            raise SegmentationError(
                f"{needed_for} needs dated orders, and this is a customer table. Open the shop's order export."
            )
        return self.orders, self.as_of

    @cached_property
    def lines(self) -> Lines:
        """The rows behind these customers, whose positions are those of `table`."""
        return Lines(*self.history("This"), self.table["customer_id"])

    def other_refusals(self) -> pd.DataFrame:
        """Those who refused marketing and are not among these customers, such as guests and those filtered out."""
        refusals = self.source.refusals() if self.source else self.table[:0]
        return refusals[~refusals["customer_id"].isin(self.table["customer_id"])]

    @property
    def newest_order(self) -> date | None:
        """The last day whose orders the figures hold."""
        return self.as_of and min(self.as_of, self.last_day or self.as_of)

    @property
    def history_days(self) -> int | None:
        """The days that the orders cover, which an as-of date after the last of them does not lengthen."""
        if not (self.first_day and self.last_day and self.as_of):
            return None
        return (min(self.as_of, self.last_day) - self.first_day).days + 1

    @property
    def currency(self) -> str | None:
        return self.choices.currency

    @property
    def from_orders(self) -> bool:
        return self.first_day is not None


class Source(Protocol):
    """A file once it is understood: an order history or a customer table."""

    @property
    def text(self) -> Any:
        """Intake's table of text."""

    @property
    def notes(self) -> tuple[str, ...]: ...
    def customers(self, as_of: date | None = None, lookback: int | None = None) -> Customers: ...
    def refusals(self) -> pd.DataFrame:
        """The id and details of everyone whose latest answer to marketing is no, whether their rows count or not."""

    def left_out(self, as_of: date | None, reason: str | None = None, lookback: int | None = None) -> pd.DataFrame: ...
