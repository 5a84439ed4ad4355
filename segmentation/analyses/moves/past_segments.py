"""The segments as they were: from an earlier customer list, or by winding the order history back."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.common import formatting, progress
from segmentation.common.database import literal, name
from segmentation.common.formatting import quoted
from segmentation.common.threads import side_by_side
from segmentation.errors import SegmentationError
from segmentation.forecast.formulas import beside_sql, habits_sql
from segmentation.intake.files.opening import Data
from segmentation.intake.own_lists import read_list
from segmentation.segments.fitting import Segmentation
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.shop.features import MONETARY, RECENCY
from segmentation.shop.ids import positions
from segmentation.shop.orders import Orders

MOST_NAMES = 30
_AT_ONCE = 1_000_000  # customers, so that months side by side take little memory
_SAME_NAME = 5  # a name has passed to another segment only if this many times more of its customers are there
_USE_OURS = "Use the customers.csv that was saved last time."


@dataclass(frozen=True, eq=False)
class Earlier:
    ids: pd.Index
    labels: NDArray[np.int8]
    """Positions in `names`."""
    names: list[str]
    spend: NDArray[np.float64]
    day: date | None = None
    file: str | None = None
    renamed: dict[str, str] = field(default_factory=dict)
    """The names in that file that have since been typed over, and what they are now."""
    rows: NDArray[np.int32] | None = None
    """The row here, or -1, of each customer of the result that was wound back."""


def from_list(previous: Data, result: Segmentation) -> Earlier:
    """Read a file with the columns `customer_id` and `segment`."""
    if "customer" not in result.data.choices.columns:
        raise SegmentationError(
            "These customers have no ids, so they cannot be found in another list. Give a column the role “customer”."
        )
    name, table = read_list(previous, "segment", (MONETARY,), _USE_OURS)
    ids, segments = pd.Index(table["id"]), table["segment"].fillna(NOT_SEGMENTED)
    found, spend = list(segments.unique()), np.asarray(table.get(MONETARY, np.full(len(ids), np.nan)), float)
    if len(found) > MOST_NAMES:
        raise SegmentationError(f"{quoted(name)} has {len(found):,} different segments. {_USE_OURS}")
    earlier = Earlier(ids, pd.Categorical(segments, found).codes, found, spend, file=name)
    renamed = _renamed(earlier, result)
    found = [renamed.get(then, then) for then in found]
    names = [*result.model.names, *sorted(set(found) - {*result.model.names, NOT_SEGMENTED}), NOT_SEGMENTED]
    labels = np.array([names.index(each) for each in found], np.int8)[earlier.labels]
    return replace(earlier, labels=labels, names=names, renamed=renamed)


def _renamed(earlier: Earlier, result: Segmentation) -> dict[str, str]:
    """A list holds only names, so a segment that has a typed one is found again by the customers they share."""
    from scipy.optimize import linear_sum_assignment

    segments = result.model.segments
    typed = [j for j, segment in enumerate(segments) if "name" in segment.edited]
    fixed = {NOT_SEGMENTED, *(segment.name for j, segment in enumerate(segments) if j not in typed)}
    unsure = [i for i, name in enumerate(earlier.names) if name not in fixed]
    if not 0 < len(unsure) <= len(typed):  # with more, the list is another model's
        return {}
    rows = positions(result.data.table["customer_id"], earlier.ids)
    both = np.zeros((len(earlier.names), result.k + 1))
    np.add.at(both, (earlier.labels[rows[rows >= 0]], result.labels[rows >= 0]), 1)
    same = np.array([[earlier.names[i] == segments[j].name for j in typed] for i in unsure])
    likely = (both[np.ix_(unsure, typed)] + 1) * np.where(same, _SAME_NAME, 1)
    pairs = zip(*linear_sum_assignment(likely, maximize=True), strict=True)
    return {earlier.names[unsure[i]]: segments[typed[j]].name for i, j in pairs if not same[i, j]}


def on_day(result: Segmentation, day: date) -> Earlier:
    """Where the same model puts each customer, seeing only the orders up to that day."""
    history, as_of = _history(result)
    if not history.first_day <= day < as_of:
        raise SegmentationError(
            f"The date to compare with must be from {formatting.day(history.first_day)}, the first order, to the "
            f"day before {formatting.day(as_of)}. Pick another."
        )
    progress.step(f"Adding up orders to {formatting.day(day)}", 0.3)
    table = _wound_back(result, day, "TRUE", "customer_id", MONETARY)
    features, number = table[[RECENCY, *(f for f in result.model.features if f != RECENCY)]], table["customer_id"]
    labels, placed = np.full(len(table), result.k, np.int8), features.notna().all(axis=1).to_numpy()
    labels[placed] = result.model.assign(features[placed])
    names = [*result.model.names, NOT_SEGMENTED]
    ids, rows = pd.Index(result.data.everyone.array.take(number)), np.full(len(result.data.everyone), -1, np.int32)
    rows[number] = np.arange(len(table))
    return Earlier(ids, labels, names, table[MONETARY].to_numpy(), day, rows=rows[: len(result.labels)])


def usual_day(result: Segmentation) -> date:
    """The day that a saved model was fitted on, where the orders reach back to it, or else a month ago."""
    history, as_of = _history(result)
    fitted = (result.frozen or result).model.baseline.as_of
    return fitted if fitted and history.first_day <= fitted < as_of else months_back(result, 1)


def months_back(result: Segmentation, months: int) -> date:
    history, as_of = _history(result)
    today = pd.Timestamp(as_of)
    day = today - (pd.offsets.MonthEnd(months) if today.is_month_end else pd.DateOffset(months=months))
    return max(day.date(), history.first_day)


def sizes_by_month(result: Segmentation, months: int = 12) -> pd.DataFrame:
    """Customers in each segment, under today's model, at the end of each month and on the as-of date."""
    history, as_of = _history(result)
    ends = [as_of]
    while len(ends) < months and (end := ends[0].replace(day=1) - timedelta(1)) >= history.first_day:
        ends.insert(0, end)
    if len(ends) == 1:
        raise SegmentationError("All the orders fall in one month. Open a longer history to see months side by side.")

    def count(end: date) -> NDArray[np.intp]:
        progress.step(f"Placing customers as of {formatting.day(end)}", (ends.index(end) + 1) / len(ends))
        parts = (f"customer_id >= {first} AND customer_id < {first + _AT_ONCE}" for first in firsts)
        placed = [result.model.assign(_wound_back(result, end, part).dropna()) for part in parts]
        return np.bincount(np.concatenate(placed), minlength=result.k)

    firsts = range(0, len(result.data.everyone), _AT_ONCE)
    sizes = np.array([*side_by_side(count, ends[:-1]), [profile.customers for profile in result.profiles]])
    return pd.DataFrame(sizes, pd.Index(ends, name="as_of"), result.model.names)


def _wound_back(result: Segmentation, day: date, who: str, *more: str) -> pd.DataFrame:
    """Only the columns that place a customer are worked out, and any `more`."""
    orders, columns = result.data.numbered, dict.fromkeys([RECENCY, *result.model.features, *more])
    everyone = customers_sql(result, orders, day)
    return orders.frame(f"SELECT {', '.join(map(name, columns))} FROM ({everyone}) WHERE {who}")


def customers_sql(result: Segmentation, history: Orders, day: date) -> str:
    """The model's features as they would have been scored on that day."""
    customers, model = history.customers_sql(day, result.data.lookback), result.model
    if not (model.forecast and model.uses_forecast):
        return customers
    habits = habits_sql(history.between_sql(None, day), literal(day))
    return beside_sql(f"({customers})", model.forecast, f"({habits})")


def _history(result: Segmentation) -> tuple[Orders, date]:
    return result.data.history("Winding back to an earlier date")
