"""Whether k-means, which looks for round groups of similar size, suits the data."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from segmentation.clustering import Fit, nearest, sweep
from segmentation.clustering.coreset import spread_rows
from segmentation.common.threads import one_sklearn_thread

Concern = Literal["long thin groups", "very uneven groups", "no structure"]

SAMPLE = 1_000
FEWEST_CUSTOMERS = 50  # fewer show no shape
THIN = 3  # a group's length over its width
UNEVEN_SIZE = 20  # the largest segment over the smallest
UNEVEN_SPREAD = 4  # the widest group over the narrowest
CLEAR_CUT = 0.95  # how sure a mixture must be of its members, on average, for its parts to be groups
MOST_GROUPS = 6
DIRECTIONS = 4  # shapes are judged along this many principal axes at most


def concerns(X: np.ndarray, fits: Mapping[int, Fit], k: int) -> list[Concern]:
    """What speaks against k-means at this K, given the whole sweep. Empty when nothing does."""
    if len(X) < FEWEST_CUSTOMERS or max(fits) < 2:
        return []
    sizes = np.bincount(nearest(X, fits[k].centers))
    shares, axes = _natural_groups(X[spread_rows(len(X), SAMPLE)])
    spreads = np.linalg.norm(axes, axis=1)
    thin = axes.shape[1] > 1 and shares[axes[:, -1] > THIN * axes[:, -2]].sum() > 0.5
    uneven = _differ(sizes, UNEVEN_SIZE) or _differ(shares, UNEVEN_SIZE) or _differ(spreads, UNEVEN_SPREAD)
    applies: dict[Concern, bool] = {
        "long thin groups": thin,
        "very uneven groups": uneven,
        "no structure": not len(shares) and not uneven and _like_noise(X, fits),
    }
    return [concern for concern, found in applies.items() if found]


def _differ(values: np.ndarray, times: float) -> bool:
    return len(values) > 1 and values.max() > times * values.min()


def _like_noise(X: np.ndarray, fits: Mapping[int, Fit]) -> bool:
    """Whether no K does clearly better than it does on evenly scattered points of the same spread."""
    spread = X.std(axis=0)
    noise = np.random.default_rng(0).random((min(len(X), SAMPLE), X.shape[1]))
    noise *= spread / noise.std(axis=0)
    total = (spread**2).sum()
    luck = 0.1 + 3 / np.sqrt(len(noise))
    for k, chance in sweep(noise, [k for k in fits if k > 1]).items():
        left, left_by_chance = fits[k].inertia / len(X) / total, chance.inertia / len(noise) / total
        # With few features the share of the variance left tells best; with many, the share explained.
        if left < (1 - luck) * left_by_chance or 1 - left > (1 + luck) * (1 - left_by_chance):
            return False
    return True


def _natural_groups(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share and the axis lengths (shortest first) of each clear-cut group; none in a single cloud.

    The segments cannot show this, since k-means cuts long groups into round pieces. A Gaussian
    mixture is free to take any oval shape.
    """
    from sklearn.mixture import GaussianMixture

    points = _untied(sample)
    points -= points.mean(axis=0)
    whitened, lengths, _ = np.linalg.svd(points, full_matrices=False)
    lengths = lengths[lengths > 1e-6 * lengths[0]][:DIRECTIONS]
    whitened = whitened[:, : len(lengths)] * np.sqrt(len(points))

    mixtures = []
    with one_sklearn_thread():
        # Groups that lie side by side come apart once whitened; others do so as they are.
        for view in (np.ones(len(lengths)), lengths):
            for fit in sweep(whitened * view, range(1, MOST_GROUPS + 2)).values():
                labels = nearest(whitened * view, fit.centers)
                within = np.atleast_2d(np.cov((whitened - fit.centers[labels] / view).T))
                k = len(fit.centers)
                mixture = GaussianMixture(
                    k,
                    weights_init=np.bincount(labels) / len(labels),
                    means_init=fit.centers / view,
                    precisions_init=[np.linalg.inv(within + 1e-6 * np.eye(len(lengths)))] * k,
                    init_params="random",
                    max_iter=1_000,
                    random_state=0,
                )
                mixtures.append(mixture.fit(whitened))
    best = min(mixtures, key=lambda mixture: mixture.bic(whitened))

    # A handful of customers has no shape to speak of.
    large = best.weights_ * len(points) >= max(5 * len(lengths), len(points) / 50)
    clear_cut = best.predict_proba(whitened).max(axis=1).mean() >= CLEAR_CUT
    # A mixture that wants still more parts has joined round groups into long ones.
    if large.sum() < 2 or not clear_cut or best.n_components > MOST_GROUPS:
        return np.zeros(0), np.zeros((0, len(lengths)))
    return best.weights_[large], np.sqrt(np.linalg.eigvalsh(best.covariances_[large] * np.outer(lengths, lengths)))


def _untied(sample: np.ndarray) -> np.ndarray:
    """Spread each value over the gaps to its neighbours, or all one-time buyers would be a thin line."""
    rng = np.random.default_rng(0)
    points = np.array(sample, dtype=float)
    for column in points.T:
        values, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(values) > 1:
            column += (np.gradient(values) * (counts > 1))[places] * rng.uniform(-0.5, 0.5, len(column))
    return points
