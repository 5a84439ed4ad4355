"""The search for good starting centres, with many starts advanced together.

On a few hundred points scikit-learn spends nearly all its time setting up each start. Here a
round of Lloyd's algorithm for every start is two matrix products.
"""

import numpy as np

from segmentation.clustering.coreset import Weighted

SHORTLIST = 14  # results of the coarsest level that go on to the next
FINALISTS = 3
ROUNDS, MOST_ROUNDS = 60, 300
SETTLED = 2e-5  # a start is done when a round lowers its inertia by less than this share
COSTLY, SETTLED_IF_COSTLY = 40_000, 1.5e-4  # ... or this share, from this many points
PATIENCE = 15  # ... or when this many more rounds like its last would still leave it behind the best
SAME = 0.1  # results are one when their centres are this close, as a share of the mean squared error
CACHED = 65_536  # distances held at a time


def draw_starts(data: Weighted, k: int, count: int) -> np.ndarray:
    """`count` greedy k-means++ starts, as (count, k, features). A smaller k gives their first centres."""
    rng = np.random.default_rng(0)
    first = rng.choice(len(data), count, p=data.weights / data.weights.sum())
    starts = data.points[first, None]
    gaps = _squares(starts, data)[:, 0]
    for _ in range(1, k):
        added, gaps = _draw_center(data, gaps, rng)
        starts = np.concatenate([starts, added[:, None]], axis=1)
    return starts


def search(levels: list[Weighted], starts: np.ndarray, keep: int, generations: int) -> np.ndarray:
    """Up to `keep` good sets of centres, best first: many are tried on the coarsest level, few on the finest."""
    for seed in range(generations):
        starts = _varied(levels[0], _best(levels[0], starts, SHORTLIST), seed)
    for level, count in zip(levels[:-1], (SHORTLIST, FINALISTS), strict=False):
        starts = _best(level, starts, count)
    return _best(levels[-1], starts, keep)


def _varied(data: Weighted, results: np.ndarray, seed: int) -> np.ndarray:
    """The results, and copies of the best few with one centre drawn afresh: a way out of a local minimum."""
    k = results.shape[1]
    each = np.arange(min(3 * k, 20))
    source = each // k % len(results)
    gaps = _squares(results[: source.max() + 1], data).min(axis=1)
    copies = results[source]
    copies[each, each % k] = _draw_center(data, gaps[source], np.random.default_rng(seed))[0]
    return np.concatenate([results, copies])


def settle(data: Weighted, start: np.ndarray) -> np.ndarray:
    """The centres once a round gains nothing at all."""
    return _best(data, start[None], 1, to_the_end=True)[0]


def _best(data: Weighted, starts: np.ndarray, keep: int, to_the_end: bool = False) -> np.ndarray:
    """Run Lloyd's algorithm from every start, and return up to `keep` different results, best first."""
    centers = starts - data.origin
    inertia = np.full(len(starts), np.inf)
    moving = np.arange(len(starts))
    settled = 0 if to_the_end else SETTLED if len(data) < COSTLY else SETTLED_IF_COSTLY
    for _ in range(MOST_ROUNDS if to_the_end else ROUNDS):
        current = centers[moving]
        totals = _totals(current, data)
        sums, sizes = totals[..., :-1], totals[..., -1:]
        means = np.divide(sums, sizes, out=current, where=sizes > 0)
        lowered = data.scatter - np.einsum("skd,skd->s", means, sums)
        gain = inertia[moving] - lowered
        centers[moving], inertia[moving] = means, lowered
        moving = moving[gain > np.maximum(settled * np.abs(lowered), (lowered - inertia.min()) / PATIENCE)]
        if not len(moving):
            break

    rest = centers[np.argsort(inertia, kind="stable")]
    close = SAME * max(inertia.min(), 0) / data.weights.sum()
    kept: list[np.ndarray] = []
    while len(rest) and len(kept) < keep:
        kept.append(rest[0])
        apart = ((rest[:, :, None] - rest[0]) ** 2).sum(axis=3).min(axis=2).max(axis=1)
        rest = rest[apart > close]
    return np.array(kept) + data.origin


def _totals(centers: np.ndarray, data: Weighted) -> np.ndarray:
    """For each start and centre, the weighted sum and the weight of the points nearest to it."""
    count, k, features = centers.shape
    terms = np.empty((k, count, features + 1))
    terms[..., :-1] = -2 * centers.transpose(1, 0, 2)
    # The nudge keeps a point halfway between two centres from counting for both.
    terms[..., -1] = np.einsum("skd,skd->ks", centers, centers) * (1 + 1e-12 * np.arange(k)[:, None])
    rows = terms.reshape(k * count, -1)
    totals = np.zeros_like(rows)
    step = max(CACHED // max(len(rows), features), 64)
    for start in range(0, len(data), step):
        scores = (rows @ data.lifted[:, start : start + step]).reshape(k, -1)
        np.copyto(scores, scores == scores.min(axis=0))
        totals += scores.reshape(k * count, -1) @ data.moments[start : start + step]
    return totals.reshape(k, count, -1).transpose(1, 0, 2)


def _draw_center(data: Weighted, gaps: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each row of squared gaps to the centres so far: the better of two draws, and the gaps then."""
    each = np.arange(len(gaps))
    running = (gaps * data.weights).cumsum(axis=1)
    draws = rng.random((len(gaps), 2)) * running[:, -1:]
    tried = data.points[(running[:, None, :] < draws[:, :, None]).sum(axis=2)]
    after = np.minimum(_squares(tried, data), gaps[:, None, :])
    best = (after @ data.weights).argmin(axis=1)
    return tried[each, best], after[each, best]


def _squares(centers: np.ndarray, data: Weighted) -> np.ndarray:
    """Squared distances, as (starts, centres, points)."""
    from scipy.spatial.distance import cdist

    flat = cdist(centers.reshape(-1, centers.shape[2]), data.points, "sqeuclidean")
    return flat.reshape(*centers.shape[:2], len(data))
