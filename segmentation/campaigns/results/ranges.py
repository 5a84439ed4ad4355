"""The gap between two groups, with its 95% range. Groups are compared within each segment, and weighted by size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

Z = 1.959964
_DRAWS = 4000
_OUTSIDE = 0.02
"""Not 0.025, as no resample holds an amount beyond the largest that was seen. Simulated, this covers 95%."""
_TAIL = 30
"""The largest amounts are resampled one by one. The sum of the others is smooth, and is drawn at once."""


@dataclass(frozen=True)
class Gap:
    """Listed less held out, for one customer."""

    listed: float
    held: float
    low: float
    high: float
    beyond_doubt: bool = False
    """Every resample fell on one side of zero."""

    @property
    def value(self) -> float:
        return self.listed - self.held

    @property
    def sign(self) -> int:
        """0 when the range holds zero."""
        return int(self.low > 0) - int(self.high < 0)


def share_gap(listed: Sequence[NDArray[np.bool_]], held: Sequence[NDArray[np.bool_]]) -> Gap:
    """Newcombe's interval. Each group has an array for each segment, that says who ordered.

    Newcombe's own example, 56 of 70 against 48 of 80:

    >>> gap = share_gap([np.arange(70) < 56], [np.arange(80) < 48])
    >>> round(gap.value, 4), round(gap.low, 4), round(gap.high, 4)
    (0.2, 0.0524, 0.3339)
    """
    sizes = np.array([[len(each) for each in group] for group in (listed, held)], float)
    buyers = np.array([[each.sum() for each in group] for group in (listed, held)], float)
    weights, rates = _weights(listed), buyers.sum(axis=0) / sizes.sum(axis=0)
    overall = float(weights @ rates)
    # What sets the segments apart is no noise, so the groups count as that much larger.
    kept = np.maximum(rates * (1 - rates) / (overall * (1 - overall)), 0.05) if 0 < overall < 1 else 1
    (one, one_low, one_high), (other, other_low, other_high) = (
        _wilson(float(weights @ (bought / size)), 1 / float((weights**2 * kept / size).sum()))
        for bought, size in zip(buyers, sizes, strict=True)
    )
    below, above = math.hypot(one - one_low, other_high - other), math.hypot(one_high - one, other - other_low)
    return Gap(one, other, one - other - below, one - other + above)


def mean_gap(listed: Sequence[Values], held: Sequence[Values]) -> Gap:
    """A bootstrap interval for an amount a customer, where most have none and a few have much.

    A small holdout usually lacks the rare large amounts, so resampling it alone gives too narrow a range. Here each
    group keeps its own level, and the shape of the tail is taken from both.
    """
    random, weights = np.random.default_rng(0), _weights(listed)
    draws = np.zeros(_DRAWS)
    for sign in (1, -1):  # sales, and then what is net refunds
        amounts = [[sign * each[sign * each > 0] for each in group] for group in (listed, held)]
        pooled = [np.concatenate(pair) for pair in zip(*amounts, strict=True)]
        for i, both in enumerate(pooled):
            if not len(both):
                continue
            ours, theirs = (
                _likely_means(own[i], len(group[i]), np.sort(both), random)
                for own, group in zip(amounts, (listed, held), strict=True)
            )
            draws += sign * weights[i] * (ours - theirs)
    one, other = (float(weights @ [each.mean() for each in group]) for group in (listed, held))
    low, high = np.quantile(draws, [_OUTSIDE, 1 - _OUTSIDE]).tolist()
    return Gap(one, other, min(low, one - other), max(high, one - other), bool(draws.min() > 0 or draws.max() < 0))


def _likely_means(amounts: Values, size: int, both: Values, random: np.random.Generator) -> Values:
    """Draws of the group's true mean: its share of buyers, times their mean over the luck of so few of them."""
    buyers = len(amounts)
    share = random.beta(buyers + 1 / 3, size - buyers + 1 / 3, _DRAWS)
    luck = _resampled_means(both / both.mean(), max(buyers, 1), random)
    return share * (amounts if buyers else both).mean() / luck


def _resampled_means(ascending: Values, size: int, random: np.random.Generator) -> Values:
    body, tail = np.split(ascending, [max(len(ascending) - _TAIL, 1)])
    counts = random.multinomial(size, np.append(np.ones(len(tail)), len(body)) / len(ascending), _DRAWS)
    spread = max(body.var() / body.mean() ** 2, 1e-9)
    return (counts[:, :-1] @ tail + random.gamma(counts[:, -1] / spread, spread * body.mean())) / size


def _weights(listed: Sequence[NDArray[np.generic]]) -> Values:
    sizes = np.array([len(each) for each in listed], float)
    return sizes / sizes.sum()


def _wilson(share: float, size: float) -> tuple[float, float, float]:
    centre = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    reach = Z * math.sqrt(max(share * (1 - share), 0) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return share, centre - reach, centre + reach
