"""What the customers in each segment are like, in real units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.shop.features import MONETARY


@dataclass(frozen=True)
class Profile:
    """A feature that nobody in the group has a value for is NaN."""

    customers: int
    median: dict[str, float]
    mean: dict[str, float]
    revenue: float | None
    blank_spend: int = 0
    """The customers whom `revenue` leaves out."""


def profile(table: pd.DataFrame, features: Sequence[str], rows: NDArray[np.intp]) -> Profile:
    """
    >>> profile(pd.DataFrame({"monetary": [10, 20, 60, 99]}), ["monetary"], np.arange(3))
    Profile(customers=3, median={'monetary': 20.0}, mean={'monetary': 30.0}, revenue=90.0, blank_spend=0)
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
    return Profile(len(rows), median, mean, revenue, blank)


def _median(values: NDArray[np.float64]) -> float:
    """Reorders `values`. One partition takes a third of the time of `np.median`, which makes three."""
    if not len(values):
        return math.nan
    middle = len(values) // 2
    values.partition(middle)
    return float(values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2)
