"""Silhouettes on a fixed sample: how much nearer customers are to their own segment than to the next."""

from functools import partial

import numpy as np

from segmentation.clustering.coreset import spread_rows
from segmentation.common.threads import side_by_side

SAMPLE = 5_000
FEWEST_SHOWN = 10  # rows of each segment in the plot, however small the segment
BLOCK = 24  # rows of the distance matrix held at a time


def sample_rows(n: int) -> np.ndarray:
    return spread_rows(n, SAMPLE)


def silhouettes(X: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers of the sample, and each one's silhouette (0 if there is only one segment).

    A segment that the sample all but misses gets a few rows of its own.

    >>> silhouettes(np.array([[0.0], [2.0], [10.0]]), np.array([0, 0, 1]))[1].round(2)
    array([0.8 , 0.75, 0.  ])
    """
    rows = sample_rows(len(X))
    for segment in np.flatnonzero(np.bincount(labels[rows], minlength=int(labels.max()) + 1) < FEWEST_SHOWN):
        members = np.flatnonzero(labels == segment)
        rows = np.union1d(rows, members[spread_rows(len(members), FEWEST_SHOWN)])
    return rows, point_silhouettes(X[rows], labels[None, rows], exact=len(rows) == len(X))[0]


def point_silhouettes(
    points: np.ndarray, labellings: np.ndarray, exact: bool, to_missed: np.ndarray | float = np.inf
) -> np.ndarray:
    """Every point's silhouette under each row of labels, from one pass over the distances.

    A sample needs only single precision, which is twice as fast. `to_missed` is each point's distance,
    under each labelling, to the nearest segment that has no point here.
    """
    # Points that share a segment in every labelling form a group, whose distances are summed once.
    order = np.lexsort(labellings)
    changes = np.flatnonzero(np.diff(labellings[:, order]).any(axis=0)) + 1
    groups = np.split(order, changes)
    unit = np.ptp(points) or 1
    columns = np.ascontiguousarray(points.T) / unit
    each = map if len(points) < SAMPLE else side_by_side
    sums = np.array(list(each(partial(_distance_sums, columns, dtype=np.float64 if exact else np.float32), groups)))

    everyone = np.arange(len(points))
    values = np.zeros(labellings.shape)
    for labels, row, beyond in zip(labellings, values, np.broadcast_to(to_missed / unit, values.shape), strict=True):
        segments, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        totals = (segments[:, None] == labels[order[np.r_[0, changes]]]).astype(sums.dtype) @ sums
        inside = totals[own, everyone] / np.maximum(sizes[own] - 1, 1)
        totals[own, everyone] = np.inf
        outside = np.minimum((totals / sizes[:, None]).min(axis=0), beyond)
        larger = np.maximum(inside, outside)
        np.divide(outside - inside, larger, out=row, where=(sizes[own] > 1) & (larger > 0) & (larger < np.inf))
    return values


def _distance_sums(columns: np.ndarray, group: np.ndarray, dtype: type) -> np.ndarray:
    """Every point's total distance to the points of the group."""
    # Measured from inside the group, the short distances keep their precision.
    lifted: np.ndarray = np.ones((len(columns) + 2, columns.shape[1]), dtype=dtype)
    offsets = np.subtract(columns, columns[:, group[len(group) // 2], None], out=lifted[:-2])
    np.einsum("ij,ij->j", offsets, offsets, out=lifted[-2])
    members = np.column_stack([-2 * offsets[:, group].T, lifted[-1, group], lifted[-2, group]])
    total: np.ndarray = np.zeros(columns.shape[1], dtype=dtype)
    for start in range(0, len(group), BLOCK):
        squares = members[start : start + BLOCK] @ lifted
        total += lifted[-1, : len(squares)] @ np.sqrt(np.abs(squares, out=squares), out=squares)
    return total
