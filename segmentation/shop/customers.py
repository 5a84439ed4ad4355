"""One row a customer: what intake hands on, whichever kind of file it came from."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa

from segmentation.common.threads import shared_property
from segmentation.errors import SegmentationError
from segmentation.shop.choices import Choices
from segmentation.shop.filters import is_on_customers
from segmentation.shop.ids import positions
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

    @shared_property
    def lines(self) -> Lines:
        """The rows behind these customers, whose positions are those of `table`."""
        return Lines(*self.history("This"), self.table["customer_id"])

    @shared_property
    def everyone(self) -> pd.Series:
        """The ids of `table`, followed by those of the customers whom a filter leaves out today."""
        (orders, as_of), ids = self.history("This"), self.table["customer_id"]
        if not any(map(is_on_customers, orders.where)):
            return ids
        seen = orders.frame(f"SELECT DISTINCT customer FROM ({orders.between_sql(None, as_of)})")["customer"]
        return pd.concat([ids, seen[positions(seen, ids) < 0].sort_values()], ignore_index=True)

    @shared_property
    def numbered(self) -> Orders:
        """The orders up to the as-of date, for winding back. A customer is their position in `everyone`."""
        orders, as_of = self.history("This")
        return orders.numbered(pa.array(self.everyone), as_of, self)

    def other_refusals(self) -> pd.DataFrame:
        """Those who refused marketing and are not among these customers, such as guests and those filtered out."""
        refusals = self.source.refusals() if self.source else self.table[:0]
        return refusals[positions(refusals["customer_id"], self.table["customer_id"]) < 0]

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
