"""What is known of a customer beyond their row of the customer list. A new fact is one line in `facts_of`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from segmentation.analyses.customers.membership import unusual
from segmentation.analyses.moves.migration import PREVIOUS, changes_of
from segmentation.analyses.products import facts as products
from segmentation.analyses.rfm import scores
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import Kind
from segmentation.shop.features import OVERDUE


@dataclass(frozen=True)
class Fact:
    """Columns that are worked out together, the first time that one of them is asked for."""

    kinds: Mapping[str, Kind]
    compute: Callable[[Segmentation], pd.DataFrame]
    """Gives the columns, with a row for each of `data.table`, or else with `customer_id` beside them."""
    many: bool = False
    """A customer has any number of rows, each with their `position`, and meets a comparison if one of them does."""
    listed: bool = False
    """Shown in the grid, and part of its download."""


def facts_of(result: Segmentation) -> Iterator[Fact]:
    yield Fact({"unusual": "flag"}, lambda result: pd.DataFrame({"unusual": unusual(result)}), listed=True)
    if result.can_forecast:
        ahead: dict[str, Kind] = dict.fromkeys(result.forecast_features, "number")
        yield Fact(ahead | {OVERDUE: "flag"}, lambda result: result.outlook.figures, listed=True)
    if result.data.orders or result.against is not None or result.refit:
        yield Fact({PREVIOUS: "text"}, lambda result: pd.DataFrame({PREVIOUS: changes_of(result).previous_segments}))
    if scores.can_score(result):
        own = partial(scores.column_of, result)
        yield Fact(dict.fromkeys(map(own, (scores.GROUP, scores.SCORE)), "text"), scores.scores, listed=True)
        yield Fact(dict.fromkeys(map(own, scores.PARTS), "number"), scores.scores)
    if orders := result.data.orders:
        yield Fact({"came_back": "flag"}, _came_back)
        yield Fact({"ordered_on": "date"}, _order_days, many=True)
        for title in orders.details:
            yield Fact({products.column_of(result, title): "text"}, partial(products.bought, title=title), many=True)


def _came_back(result: Segmentation) -> pd.DataFrame:
    table = result.data.table
    return pd.DataFrame({"came_back": table["tenure_days"] > table["recency_days"]})


def _order_days(result: Segmentation) -> pd.DataFrame:
    position, day = result.data.lines.purchase_days
    return pd.DataFrame({"position": position, "ordered_on": day.astype("M8[D]")})
