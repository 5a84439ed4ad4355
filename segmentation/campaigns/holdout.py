"""Customers who are kept out of a campaign, so that its effect can be measured."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.common.database import Database
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation

MOST_PERCENT = 50
_FEWEST = 20
"""In a smaller group the normal approximation means little."""
_Z = 1.96 + 0.8416
"""For a two-sided test at the 5% level, with 80% power."""


def check_percent(percent: float | None) -> None:
    if percent and not 1 <= percent <= MOST_PERCENT:
        raise SegmentationError(
            f"The holdout is a percentage from 1 to {MOST_PERCENT}, not {percent:g}. For a tenth, give 10."
        )


def draw(
    result: Segmentation, percent: float, reachable: NDArray[np.bool_], others: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Who is held out: that share of each segment, among the `reachable` and with the `others`.

    The lot is a hash of the id, so it is the same on every run, in any row order and on any computer.
    """
    lots = (
        Database(ids=result.data.table[["customer_id"]])
        .frame("SELECT CAST('0x' || sha256('holdout ' || customer_id)[:15] AS BIGINT) AS lot FROM ids")["lot"]
        .to_numpy()
    )
    held = np.zeros(len(lots), bool)
    for position in range(result.k):
        own = result.labels == position
        in_all, in_reach = (
            math.floor(int(rows.sum()) * percent / 100 + 0.5) for rows in (own & (reachable | others), own & reachable)
        )
        for members, size in ((own & reachable, in_reach), (own & others, in_all - in_reach)):
            if size:
                rows = np.flatnonzero(members)
                held[rows[np.argpartition(lots[rows], size - 1)[:size]]] = True
    return held


def groups(held: NDArray[np.bool_], names: tuple[str, str]) -> pd.Categorical:
    """A column with the first name for those in the campaign, and the second for those held out."""
    return pd.Categorical.from_codes(held.astype(np.int8), names)


def detectable(held: int, contacted: int) -> float | None:
    """The smallest gap between the groups' shares of buyers that would usually show, whatever those shares are.

    >>> round(detectable(1000, 9000), 4), detectable(5, 45)
    (0.0467, None)
    """
    return _Z * math.sqrt(0.25 / held + 0.25 / contacted) if min(held, contacted) >= _FEWEST else None
