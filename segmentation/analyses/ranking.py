"""How well an order of customers told who would spend. The back-test and the forecast's test share these."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.segments.scaling import Values
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY

_WEAKEST_SIGNAL = 0.1


def rfm_score(table: pd.DataFrame) -> NDArray[np.int_]:
    """The usual score from 3 to 15: a quintile each for recency, frequency and spend."""
    return cut(-table[RECENCY].to_numpy(), 5) + cut(table[FREQUENCY].to_numpy(), 5) + cut(table[MONETARY].to_numpy(), 5)


def cut(values: NDArray[np.int_] | Values, groups: int) -> NDArray[np.int_]:
    """Groups of about equal size, from 1 up, that keep ties together.

    >>> cut(np.array([1, 1, 1, 2, 3, 4]), 3).tolist()
    [1, 1, 1, 2, 3, 3]
    """
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    mean_ranks = np.cumsum(counts) - (counts - 1) / 2
    return np.ceil(mean_ranks * groups / len(values)).astype(int)[places]


def running(ranking: Values, values: Values) -> tuple[Values, Values]:
    """The share of customers, best first, and the sum of their values. Those who tie are taken together."""
    tied = pd.Series(values).groupby(-ranking).agg(["size", "sum"])
    return np.cumsum([0, *tied["size"]]) / len(values), np.cumsum([0.0, *tied["sum"]])


def gini(customers: Values, reached: Values) -> float:
    """Of a `running` curve: 0 when the order says nothing about what followed, near 1 when its first few hold it all.

    >>> gini(*running(np.array([9.0, 1, 1, 1]), np.array([100.0, 0, 0, 0])))
    0.75
    """
    return float(2 * np.trapezoid(reached / reached[-1], customers) - 1)


def gini_by_luck(spend: Values) -> float:
    """Under no link at all, the Gini's standard deviation is about the spend's relative spread over sqrt(3n)."""
    return max(_WEAKEST_SIGNAL, float(2 * spend.std() / spend.mean() / math.sqrt(3 * len(spend))))
