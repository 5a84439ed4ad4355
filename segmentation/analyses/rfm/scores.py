"""The standard scores from 1 to 5, and the eleven groups that CRMs make of them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.segments.fitting import Segmentation
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, RFM

GROUP, SCORE = "rfm_group", "rfm_score"
R, F, M, FM = PARTS = ("r_score", "f_score", "m_score", "fm_score")
GROUPS = {
    "Champions": (55, 54, 45),
    "Loyal": (53, 44, 35, 34),
    "Potential loyalists": (52, 43, 42, 33),
    "Recent": (51,),
    "Promising": (41, 31),
    "Need attention": (32, 23, 22),
    "About to sleep": (21,),
    "At risk": (25, 24, 13),
    "Cannot lose them": (15, 14),
    "Hibernating": (12,),
    "Lost": (11,),
}
"""Each group's cells of the grid: the recency score, then the mean of the other two."""
GRID = {divmod(cell, 10): group for group, cells in GROUPS.items() for cell in cells}


def can_score(result: Segmentation) -> bool:
    return set(RFM) <= set(result.data.features)


def column_of(result: Segmentation, column: str) -> str:
    """The file may have scores of its own under one of our names."""
    return f"{column} (standard)" if column in result.data.table else column


def fifths(values: NDArray[np.float64]) -> NDArray[np.int8]:
    """One point, and one more for each full fifth of the values that is lower. So equal values score alike.

    >>> fifths(np.array([1.0, 1, 1, 1, 1, 1, 2, 2, 3, 9])).tolist()
    [1, 1, 1, 1, 1, 1, 4, 4, 5, 5]
    """
    tops = (np.arange(1, 5) * len(values) - 1) // 5
    cuts = np.sort(values)[tops] if len(values) else values
    return (np.searchsorted(cuts, values) + 1).astype(np.int8)


def scores(result: Segmentation) -> pd.DataFrame:
    """A row for each customer. One who lacks a figure, as those with refunds only do, has no scores."""
    figures = [result.data.table[figure].to_numpy(float, na_value=np.nan) for figure in (RECENCY, FREQUENCY, MONETARY)]
    known = np.logical_and.reduce([np.isfinite(values) for values in figures])
    r, f, m = parts = np.zeros((3, len(known)), np.int8)
    for part, values, sign in zip(parts, figures, (-1, 1, 1), strict=True):
        part[known] = fifths(sign * values[known])
    fm = (f + m + 1) // 2
    groups = np.full((6, 6), -1, np.int8)
    for cell, group in GRID.items():
        groups[cell] = list(GROUPS).index(group)
    written = [f"{a}{b}{c}" for a in range(1, 6) for b in range(1, 6) for c in range(1, 6)]
    columns = {
        GROUP: pd.Categorical.from_codes(groups[r, fm], list(GROUPS)),
        SCORE: pd.Categorical.from_codes(np.where(known, 25 * (r - 1) + 5 * (f - 1) + m - 1, -1), written),
        **{title: pd.arrays.IntegerArray(part, ~known) for title, part in zip(PARTS, (r, f, m, fm), strict=True)},
    }
    return pd.DataFrame({column_of(result, title): values for title, values in columns.items()})
