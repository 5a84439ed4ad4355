"""Lloyd's algorithm one step at a time, to be watched."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from segmentation.clustering import nearest


@dataclass(frozen=True)
class Step:
    """The state after a step. At the start nobody is assigned yet, so labels and inertia are None."""

    kind: Literal["start", "assign", "update"]
    centers: np.ndarray
    labels: np.ndarray | None = None
    inertia: float | None = None


def lloyd_steps(X: np.ndarray, start: np.ndarray, max_rounds: int = 100) -> list[Step]:
    """The start, then assign and update in turn, ending on the first assign that moves nobody.

    If `max_rounds` run out first, the last step is an update. A centre with no customers stays put.

    >>> steps = lloyd_steps(np.array([[1.0], [2], [3], [10], [11], [12]]), np.array([[2.0], [9]]))
    >>> [(step.kind, step.inertia) for step in steps]
    [('start', None), ('assign', 16.0), ('update', 4.0), ('assign', 4.0)]
    """
    centers = np.array(start, dtype=float)
    steps = [Step("start", centers)]
    for _ in range(max_rounds):
        labels, before = nearest(X, centers), steps[-1].labels
        steps.append(Step("assign", centers, labels, _inertia(X, centers, labels)))
        if before is not None and np.array_equal(labels, before):
            break
        centers = centers.copy()
        for segment in np.unique(labels):
            centers[segment] = X[labels == segment].mean(axis=0)
        steps.append(Step("update", centers, labels, _inertia(X, centers, labels)))
    return steps


def random_start(X: np.ndarray, k: int, seed: int = 0) -> np.ndarray:
    """K different customers picked at random, or all of them if there are fewer."""
    return np.random.default_rng(seed).permutation(np.unique(X, axis=0))[:k]


def _inertia(X: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> float:
    return float(((X - centers[labels]) ** 2).sum())
