"""K-means for every K of a sweep, and the assignment of customers to centres."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from segmentation.clustering.coreset import CHUNK, Condensed, Weighted, cell_means, condense, lift
from segmentation.clustering.silhouette import point_silhouettes, sample_rows, silhouettes
from segmentation.clustering.starts import FINALISTS, MOST_ROUNDS, draw_starts, search, settle
from segmentation.common.threads import one_sklearn_thread, one_thread, side_by_side
from segmentation.errors import SegmentationError

__all__ = ["Fit", "distances", "nearest", "silhouettes", "sweep"]

LARGEST_K = 100
LARGEST_VALUE = 1e100  # squares and their sums stay finite
STARTS = 48
STARTS_WHEN_FEW = 96  # small inputs have many local minima, and starts cost next to nothing
GENERATIONS = 2
WORTH_THREADS = 5_000  # points on the finest level


@dataclass(frozen=True)
class Fit:
    """The result for one K. The silhouettes are None at K=1, and when every customer is alone."""

    centers: np.ndarray
    inertia: float
    silhouette: float | None
    weakest_silhouette: float | None = None  # the lowest mean of any one segment


def sweep(X: ArrayLike, ks: Iterable[int] = range(1, 11)) -> dict[int, Fit]:
    """Fit k-means to scaled features, one row a customer, for each K.

    A K above the number of distinct rows is left out. The inertia is measured on every row.

    >>> fits = sweep([[1], [2], [3], [10], [11], [12]], ks=[1, 2, 7])
    >>> {k: fit.inertia for k, fit in fits.items()}
    {1: 125.5, 2: 4.0}
    """
    X, ks = _checked_features(X), _checked_ks(ks)
    with one_thread():
        condensed = condense(X, at_least=max(ks))
        fine = condensed.levels[-1]
        ks = [k for k in ks if k <= len(fine)]
        if not ks:
            return {}
        starts = draw_starts(condensed.levels[0], max(ks), STARTS if condensed.levels[1:] else STARTS_WHEN_FEW)
        each = map if len(fine) < WORTH_THREADS else side_by_side
        finalists = list(chain(*each(lambda k: _finalists(condensed, starts[:, :k]), reversed(ks))))
        inertias = _summed_squares(fine, finalists) if condensed.exact else _inertias(X, finalists)
        best: dict[int, tuple[np.ndarray, float]] = {}
        for centers, inertia in sorted(zip(finalists, inertias, strict=True), key=lambda fit: fit[1]):
            best.setdefault(len(centers), (centers, inertia))
        ks = sorted(best)
        scores = _mean_silhouettes(X, [best[k][0] for k in ks]) if ks else []
    return {k: Fit(*best[k], *score) for k, score in zip(ks, scores, strict=True)}


def nearest(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The number of each row's nearest centre. A tie goes to the lowest number.

    >>> nearest(np.array([[0.0], [5.0], [9.0]]), np.array([[2.0], [8.0]]))
    array([0, 0, 1], dtype=int8)
    """
    from scipy.spatial.distance import cdist

    labels = np.empty(len(X), dtype=np.int8)
    for start in range(0, len(X), CHUNK):
        labels[start : start + CHUNK] = cdist(X[start : start + CHUNK], centers, "sqeuclidean").argmin(axis=1)
    return labels


def distances(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The Euclidean distance from each row to each centre, as (rows, centres)."""
    from scipy.spatial.distance import cdist

    return cdist(X, centers)


def _finalists(condensed: Condensed, starts: np.ndarray) -> list[np.ndarray]:
    """The best centres that these starts lead to, finished on the finest level."""
    fine = condensed.levels[-1]
    if starts.shape[1] == len(fine):
        return [fine.points]
    # A sample cannot tell close results apart, so several are measured on every customer.
    found = search(condensed.levels, starts, FINALISTS if condensed.sampled else 1, GENERATIONS)
    return [centers for start in found if (centers := _finished(condensed, start)) is not None]


def _finished(condensed: Condensed, start: np.ndarray) -> np.ndarray | None:
    """By scikit-learn, unless it would move nobody: loading it takes longer than all the rest on a small file."""
    from scipy.spatial.distance import cdist

    fine, k = condensed.levels[-1], len(start)
    if condensed.exact:
        labels = nearest(fine.points, start := settle(fine, start))
        if np.bincount(labels, minlength=k).all():
            means = cell_means(fine.points, labels, fine.weights).points
            if (nearest(fine.points, means) == labels).all():
                return means
    gaps = (cdist(start, start) + np.diag(np.full(k, np.inf))).min(axis=1)
    if (gaps <= 1e-7 * np.linalg.norm(start - fine.mean, axis=1)).any():  # scikit-learn's arithmetic would merge them
        return start if len(np.unique(nearest(fine.points, start))) == k else None
    with one_sklearn_thread():
        from sklearn.cluster import KMeans

        model = KMeans(k, init=start, n_init=1, max_iter=MOST_ROUNDS if condensed.exact else 1, tol=0)
        return model.fit(fine.points, sample_weight=fine.weights).cluster_centers_


def _summed_squares(data: Weighted, center_sets: list[np.ndarray]) -> list[float]:
    """The inertia of each set of centres, by plain subtraction."""
    from scipy.spatial.distance import cdist

    return [float(cdist(each, data.points, "sqeuclidean").min(axis=0) @ data.weights) for each in center_sets]


def _inertias(X: np.ndarray, center_sets: list[np.ndarray]) -> list[float]:
    """The same over every row of a large array, by matrix products in one pass."""
    origin = np.median(X[sample_rows(len(X))], axis=0)
    offsets = [centers - origin for centers in center_sets]
    terms = [np.column_stack([-2 * each, (each**2).sum(axis=1)]) for each in offsets]

    def of(rows: np.ndarray) -> list[float]:
        lifted = lift(rows, origin)
        squares = np.vdot(lifted[:-1], lifted[:-1])
        parts = [squares + (each @ lifted).min(axis=0).sum() for each in terms]
        lost_in_rounding = min(parts, default=0) < 1e-9 * squares  # beside an enormous outlier
        return _summed_squares(Weighted(rows, lifted[-1]), center_sets) if lost_in_rounding else parts

    return np.sum(side_by_side(of, (X[start : start + CHUNK] for start in range(0, len(X), CHUNK))), axis=0).tolist()


def _mean_silhouettes(X: np.ndarray, center_sets: list[np.ndarray]) -> list[tuple[float | None, float | None]]:
    """For each set of centres, the mean silhouette of all customers and of the weakest segment."""
    sample = X[sample_rows(len(X))]
    labellings = np.array([nearest(sample, centers) for centers in center_sets])
    # A segment of a few huge accounts can miss the sample. Its centre then stands in for it, and it scores 0.
    missed = [np.delete(centers, labels, axis=0) for centers, labels in zip(center_sets, labellings, strict=True)]
    to_missed = np.array([distances(sample, centers).min(axis=1, initial=np.inf) for centers in missed])
    values = point_silhouettes(sample, labellings, exact=len(sample) == len(X), to_missed=to_missed)
    scores: list[tuple[float | None, float | None]] = []
    for k, labels, row in zip(map(len, center_sets), labellings, values, strict=True):
        by_segment = np.bincount(labels, row, k) / np.maximum(np.bincount(labels, minlength=k), 1)
        scores.append((float(row.mean()), float(by_segment.min())) if 1 < k < len(X) else (None, None))
    return scores


def _checked_features(X: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise SegmentationError("The features are not all numbers. Pass a table of numbers.") from error
    if array.ndim != 2 or not array.size:
        raise SegmentationError(
            f"The features have the shape {array.shape}. Pass one row a customer and one column a feature."
        )
    if not -LARGEST_VALUE < array.min() <= array.max() < LARGEST_VALUE:
        raise SegmentationError(
            "The features hold a blank, infinite or impossibly large value. Correct it or leave its row out."
        )
    return array


def _checked_ks(ks: Iterable[int]) -> list[int]:
    asked = list(ks) if isinstance(ks, Iterable) else []
    if not asked or not all(isinstance(k, Integral) and 1 <= k <= LARGEST_K for k in asked):
        raise SegmentationError(f"Give the Ks as a list of whole numbers from 1 to {LARGEST_K}.")
    return sorted({int(k) for k in asked})
