"""Stand-ins for many customers: a few weighted points that k-means treats almost the same.

Lloyd's algorithm on weighted points is still k-means, so the sweep searches on a small
stand-in and finishes on a large one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

COARSE_CELLS = 600
MIDDLE_CELLS = 5_000
EXACT_UP_TO = 30_000
FINE_SAMPLE = 60_000
# A grid cell's side by number of features, as a share of a small segment's radius.
CELL_SIDE = {1: 0.02, 2: 0.08, 3: 0.2}
DIRECTIONS = 8  # cells are cut along this many principal axes at most
CHUNK = 8_192  # rows at a time, so that temporaries stay in the processor's cache


@dataclass(frozen=True)
class Weighted:
    """Points, each standing for `weights` customers."""

    points: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def mean(self) -> np.ndarray:
        """The mean of the points, each counted once."""
        return self.origin + self.lifted[:-1].mean(axis=1)

    @cached_property
    def origin(self) -> np.ndarray:
        """A point among the rest. Squares measured from it keep their precision."""
        return np.median(self.points[spread_rows(len(self), 100)], axis=0)

    @cached_property
    def lifted(self) -> np.ndarray:
        """A column for each point: its offset from the origin, then 1."""
        return lift(self.points, self.origin)

    @cached_property
    def moments(self) -> np.ndarray:
        """A row for each point: its offset times its weight, then its weight."""
        return np.ascontiguousarray((self.lifted * self.weights).T)

    @cached_property
    def scatter(self) -> float:
        """The weighted sum of squared offsets."""
        return float(np.einsum("ij,ij->j", self.lifted[:-1], self.lifted[:-1]) @ self.weights)


@dataclass(frozen=True)
class Condensed:
    """Stand-ins from coarse to fine, and how the finest was made."""

    levels: list[Weighted]
    exact: bool = False
    sampled: bool = False


def condense(X: np.ndarray, at_least: int) -> Condensed:
    """Stand-ins for X. The finest has `at_least` points, or else is every distinct row."""
    if len(X) > EXACT_UP_TO:
        sampled = X.shape[1] not in CELL_SIDE
        fine = _sample(X) if sampled else _grid(X)
        if len(fine) >= at_least:
            return Condensed(coarse_to_fine(fine), sampled=sampled)
    return Condensed(coarse_to_fine(distinct(X)), exact=True)


def lift(points: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Offsets as columns, over a row of ones, so that one matrix product compares them with centres."""
    lifted = np.ones((points.shape[1] + 1, len(points)))
    np.subtract(points.T, origin[:, None], out=lifted[:-1])
    return lifted


def distinct(X: np.ndarray, weights: np.ndarray | None = None) -> Weighted:
    """Each different row once, with its total weight."""
    codes = np.zeros(len(X), dtype=np.int64)
    for column in X.T:
        column_codes, values = pd.factorize(column)
        codes, kinds = pd.factorize(codes * len(values) + column_codes)
        if len(kinds) == len(X):
            break
    rows = np.empty(len(kinds), dtype=np.int64)
    rows[codes] = np.arange(len(X))
    return Weighted(X[rows], np.bincount(codes, weights).astype(float))


def spread_rows(n: int, size: int) -> np.ndarray:
    """A fixed sample of row numbers: one at random from each of `size` equal runs of rows.

    Sorted rows are covered evenly, and no pattern in their order can bias it.
    """
    if n <= size:
        return np.arange(n)
    edges = np.arange(size + 1) * n // size
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def weighted_rows(X: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """About `size` row numbers, and how many customers each stands for.

    Far customers decide much of the inertia, so they are drawn more often and weigh less,
    and the farthest are all kept.
    """
    if len(X) <= size:
        return np.arange(len(X)), np.ones(len(X))
    middle = np.median(X[spread_rows(len(X), 1_000)], axis=0)
    offsets = (X[start : start + CHUNK] - middle for start in range(0, len(X), CHUNK))
    far = np.concatenate([np.einsum("ij,ij->i", offset, offset) for offset in offsets])
    farthest = np.argpartition(far, -(size // 50))[-(size // 50) :]
    far[farthest] = 0
    chance = far + (far.mean() or 1)
    chance = np.minimum(chance * (size / chance.sum()), 1)
    chance[farthest] = 1
    # One draw in each unit of the running total; a row whose chance is 1 is kept outright.
    total = np.cumsum(np.where(chance < 1, chance, 0))
    draws = np.arange(int(total[-1])) + np.random.default_rng(0).random(int(total[-1]))
    rows = np.concatenate([np.flatnonzero(chance == 1), np.searchsorted(total, draws)])
    return rows, 1 / chance[rows]


def _sample(X: np.ndarray) -> Weighted:
    rows, weights = weighted_rows(X, FINE_SAMPLE)
    return distinct(X[rows], weights)


def _grid(X: np.ndarray) -> Weighted:
    """The mean and count of each occupied cell. The grid has no edge, so outliers cannot stretch it."""
    pilot = distinct(X[spread_rows(len(X), 2_000)])
    (cells,) = _split(pilot, [16])
    means = cell_means(pilot.points, cells, pilot.weights).points
    radius = np.sqrt(np.average(((pilot.points - means[cells]) ** 2).sum(axis=1), weights=pilot.weights))
    if len(pilot) <= len(means):
        return distinct(X)
    side = radius * CELL_SIDE[X.shape[1]]
    # Whole multiples of these never add up to the same number, so the sum names the cell.
    mix = np.array([1, np.pi, np.e])[: X.shape[1]]
    names = np.empty(len(X))
    for start in range(0, len(X), CHUNK):
        steps = X[start : start + CHUNK] * (1 / side)
        np.matmul(np.floor(steps, out=steps), mix, out=names[start : start + CHUNK])
    return cell_means(X, pd.factorize(names.view(np.int64), size_hint=EXACT_UP_TO)[0])


def coarse_to_fine(fine: Weighted) -> list[Weighted]:
    """Coarser versions of the points, as far as they save work, and then the points themselves."""
    sizes = [size for size in (COARSE_CELLS, MIDDLE_CELLS) if 1.5 * size < len(fine)]
    return [*(cell_means(fine.points, cells, fine.weights) for cells in _split(fine, sizes)), fine]


def _split(data: Weighted, sizes: list[int]) -> list[np.ndarray]:
    """Each point's cell at each size, from halving the most scattered cells where they are widest."""
    offsets = data.lifted[:-1]
    directions = np.linalg.eigh(offsets @ data.moments[:, :-1]).eigenvectors[:, -DIRECTIONS:]
    columns = directions.T @ offsets
    weighted = columns * data.weights
    squared = columns * weighted * (1 - 1e-12)  # so that rounding never makes a lone outlier look scattered
    rows = np.arange(len(data))
    cells, count, found = np.zeros(len(data), dtype=np.int64), 1, []
    for size in sizes:
        while count < size:
            sums = np.array([np.bincount(cells, column) for column in weighted])
            means = sums / np.bincount(cells, data.weights)
            scatter = np.array([np.bincount(cells, column) for column in squared]) - sums * means
            widest, width = scatter.argmax(axis=0), scatter.max(axis=0)
            chosen = np.argsort(-width, kind="stable")[: size - count]
            chosen = chosen[width[chosen] >= width.max() / 8]
            cut = np.full(count, np.inf)
            cut[chosen] = means[widest[chosen], chosen]
            halves = 2 * cells + (columns.take((widest * len(data))[cells] + rows) > cut[cells])
            numbers = np.cumsum(np.bincount(halves) > 0)
            if numbers[-1] == count:
                break
            cells, count = (numbers - 1)[halves], numbers[-1]
        found.append(cells)
    return found


def cell_means(points: np.ndarray, cells: np.ndarray, weights: np.ndarray | None = None) -> Weighted:
    totals = np.bincount(cells, weights).astype(float)
    sums = [np.bincount(cells, column if weights is None else column * weights) for column in points.T]
    return Weighted(np.column_stack(sums) / totals[:, None], totals)
