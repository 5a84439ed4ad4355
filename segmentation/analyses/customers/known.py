"""What is known of a customer beyond their row of the customer list. A new fact is one line in `FACTS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from segmentation.analyses.customers.membership import unusual
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import Kind


@dataclass(frozen=True)
class Fact:
    """Columns that are worked out together, the first time that a condition uses one of them."""

    kinds: Mapping[str, Kind]
    compute: Callable[[Segmentation], pd.DataFrame]
    """Gives the columns, with a row for each of `data.table`, or else with `customer_id` beside them."""
    applies: Callable[[Segmentation], object] = lambda result: True
    many: bool = False
    """A customer has any number of rows, and meets a comparison if one of them does."""


def _order_days(result: Segmentation) -> pd.DataFrame:
    orders, as_of = result.data.history("A day of ordering")
    rows = orders.between_sql(None, as_of)
    return orders.frame(f"SELECT DISTINCT customer AS customer_id, day AS ordered_on FROM ({rows}) WHERE purchase")


FACTS = (
    Fact({"unusual": "flag"}, lambda result: pd.DataFrame({"unusual": unusual(result)})),
    Fact({"ordered_on": "date"}, _order_days, lambda result: result.data.orders, many=True),
)
