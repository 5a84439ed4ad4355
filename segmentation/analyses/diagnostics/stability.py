"""Whether the segments would come back with a slightly different set of customers."""

from collections.abc import Callable, Mapping

import numpy as np

from segmentation.clustering import Fit, nearest
from segmentation.clustering.coreset import coarse_to_fine, distinct, weighted_rows
from segmentation.clustering.starts import draw_starts, search
from segmentation.common.threads import one_thread

SAMPLE = 5_000
RESAMPLES = 20
STARTS = 8


def stability(
    X: np.ndarray, fits: Mapping[int, Fit], progress: Callable[[float], None] | None = None
) -> dict[int, np.ndarray]:
    """For each K, how well each segment holds together, from 0 to 1, in the order of its centres.

    Each resample of the customers is segmented afresh. A segment scores its overlap (Jaccard) with
    the most similar new segment, averaged over the resamples. One that the sample misses gets NaN.
    """
    rows, weights = weighted_rows(X, SAMPLE)
    sample = X[rows]
    labels = {k: nearest(sample, fit.centers) for k, fit in fits.items()}
    totals = {k: np.zeros(k) for k in fits}
    rng = np.random.default_rng(0)
    for done in range(1, RESAMPLES + 1):
        drawn = rng.integers(len(sample), size=len(sample))
        with one_thread():
            levels = coarse_to_fine(distinct(sample[drawn], weights[drawn]))
            starts = draw_starts(levels[0], max(fits), STARTS)
            for k, fit in fits.items():
                # The given centres compete too, or an unlucky search would pass for an unstable segment.
                rivals = np.concatenate([starts[:, :k], fit.centers[None]])
                (refit,) = search(levels, rivals, keep=1, generations=0)
                totals[k] += best_overlaps(labels[k], nearest(sample, refit), weights, k)
        if progress:
            progress(done / RESAMPLES)
    return {k: total / RESAMPLES for k, total in totals.items()}


def best_overlaps(before: np.ndarray, after: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    """For each segment before: customers in both over customers in either, with its best match after."""
    both = np.bincount(before.astype(int) * k + after, weights, minlength=k * k).reshape(k, k)
    sizes = both.sum(axis=1, keepdims=True)
    either = sizes + both.sum(axis=0) - both
    return np.divide(both, either, out=np.full((k, k), np.nan), where=sizes > 0).max(axis=1)
