"""What the customers in each segment are like, in real units."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, TENURE
from segmentation.shop.rhythm import past_due

NEW_FOR_DAYS = 90
ONCE, REPEAT, NEWCOMER, LATE = "once", "repeat", "newcomer", "late"


@dataclass(frozen=True)
class Profile:
    """A feature that nobody in the group has a value for is NaN."""

    customers: int
    median: dict[str, float]
    mean: dict[str, float]
    revenue: float | None
    blank_spend: int = 0
    """The customers whom `revenue` leaves out."""
    shares: dict[str, float] = field(default_factory=dict)
    """The share of the group that has each of the `habits`."""


def habits(columns: Mapping[str, Any], shop_gap: float | None) -> dict[str, Any]:
    """Who has each habit that the columns can show. They may be arrays, or sqlglot's columns for a warehouse."""
    if FREQUENCY not in columns:
        return {}
    orders, silent, known = columns[FREQUENCY], columns.get(RECENCY), columns.get(TENURE)
    found = {ONCE: (orders >= 1) & (orders <= 1), REPEAT: orders > 1}
    if silent is None:
        return found
    if known is not None:  # within a look-back, one order can also be an old customer's
        found[ONCE] = (orders <= 1) & (known <= silent)
        if shop_gap is not None:
            found[LATE] = found[REPEAT] & past_due(silent, known - silent, orders, shop_gap)
    return found | {NEWCOMER: found[ONCE] & (silent <= NEW_FOR_DAYS)}


def shop_gap(table: pd.DataFrame) -> float | None:
    """The repeat buyers' median days between orders, from a table that counts all of their orders."""
    orders, span = table[FREQUENCY].to_numpy(), (table[TENURE] - table[RECENCY]).to_numpy()
    repeat = (orders > 1) & (span > 0)
    return _median(span[repeat] / (orders[repeat] - 1)) if repeat.any() else None


def profile(
    table: pd.DataFrame, features: Sequence[str], rows: NDArray[np.intp], habits: Mapping[str, NDArray[np.bool_]]
) -> Profile:
    """
    >>> found = profile(pd.DataFrame({"monetary": [10, 20, 60, 99]}), ["monetary"], np.arange(3), {})
    >>> found.median, found.mean, found.revenue
    ({'monetary': 20.0}, {'monetary': 30.0}, 90.0)
    """
    median, mean, revenue, blank = {}, {}, None, 0
    for feature in features:
        values = table[feature].to_numpy()[rows]
        total = float(values.sum())
        if math.isnan(total):
            values = values[~np.isnan(values)]
            total = float(values.sum())
        mean[feature] = total / len(values) if len(values) else math.nan
        median[feature] = _median(values)
        if feature == MONETARY:
            revenue = total if len(values) or not len(rows) else math.nan
            blank = len(rows) - len(values)
    shares = {habit: int(has[rows].sum()) / max(len(rows), 1) for habit, has in habits.items()}
    return Profile(len(rows), median, mean, revenue, blank, shares)


def _median(values: NDArray[np.float64]) -> float:
    """Reorders `values`. One partition takes a third of the time of `np.median`, which makes three."""
    if not len(values):
        return math.nan
    middle = len(values) // 2
    values.partition(middle)
    return float(values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2)
