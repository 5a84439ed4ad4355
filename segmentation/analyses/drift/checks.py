"""Whether a saved model still suits the customers that it is applied to."""

import math
from dataclasses import dataclass

import numpy as np

from segmentation import clustering
from segmentation.common import progress
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Distribution
from segmentation.segments.refitting import untrue_names
from segmentation.segments.scaling import Values
from segmentation.shop.features import FREQUENCY, MONETARY, MONEY, RECENCY, TENURE

SHIFT_LIMIT, SHARES_LIMIT, GAIN_LIMIT = 0.15, 0.15, 0.10
SLACK = 1.15
"""Days and money that moved by less than this factor have not moved: a month's ageing is no news."""
OTHER_SPAN = 1.5
FEWEST_CUSTOMERS = 30
_MOST_FITTED = 20_000


@dataclass(frozen=True)
class Check:
    """A share, and the limit above which it calls for a refit. The limit is higher when customers are few."""

    value: float
    limit: float

    @property
    def fires(self) -> bool:
        return self.value > self.limit


@dataclass(frozen=True)
class Shift(Check):
    """`value` is the largest share of customers that has crossed any one level of a feature."""

    feature: str
    upward: bool
    typical_then: float | None
    typical_now: float


@dataclass(frozen=True, eq=False)
class Drift:
    frozen: Segmentation
    shifts: tuple[Shift, ...]
    shares: Check
    """The share of customers that would have to change segment to restore the fitted shares."""
    gain: Check
    """How much nearer to their centres a fresh fit would bring the customers."""
    untrue: tuple[int, ...]
    """The segments whose names no longer hold."""
    spans: tuple[int, int] | None
    """The days of history counted then and now, where they are very different."""
    replaced: bool
    """Whether a refit has already taken this model's place."""

    @property
    def too_few(self) -> bool:
        return len(self.frozen.assigned) < FEWEST_CUSTOMERS

    @property
    def refit(self) -> bool:
        return not self.too_few and any(check.fires for check in (*self.shifts, self.shares, self.gain))


def drift(result: Segmentation) -> Drift:
    """Compare scored customers with those that the model was fitted on. After a refit, the old model is judged."""
    if not (frozen := result.frozen):
        raise SegmentationError(
            "Nothing can have drifted yet. Open a saved model with newer data, for a verdict on whether to keep it."
        )
    progress.step("Comparing with the model's customers", 0.2)
    baseline, rows, table = frozen.model.baseline, frozen.points.rows, frozen.data.table
    noise = math.sqrt(1 / baseline.customers + 1 / len(rows))
    shifts = tuple(_shift(then, table[then.feature].to_numpy(float)[rows], noise) for then in baseline.distributions)
    now = np.array([profile.customers for profile in frozen.profiles]) / len(rows)
    moved = float(np.abs(now - baseline.shares).sum() / 2)
    # Each limit stays well above what two samples of one population differ by.
    shares = Check(moved, max(SHARES_LIMIT, (1 + 0.4 * math.sqrt(frozen.k)) * noise))
    gain = Check(_gain(frozen), GAIN_LIMIT + 4 * frozen.k * noise**2)
    return Drift(frozen, shifts, shares, gain, tuple(untrue_names(frozen)), spans(frozen), bool(result.refit))


def spans(frozen: Segmentation) -> tuple[int, int] | None:
    """The days of history that the model's orders and these cover, if that changes the features much."""
    model, data = frozen.model, frozen.data
    if not (model.baseline.history_days and data.history_days):
        return None
    days = (model.baseline.history_days, data.history_days)
    then, now = (min(span, model.lookback or span) for span in days)
    grows = {FREQUENCY, MONETARY, TENURE} & set(model.features)
    return (then, now) if grows and max(then, now) >= OTHER_SPAN * min(then, now) else None


def _shift(then: Distribution, values: Values, noise: float) -> Shift:
    """The Kolmogorov-Smirnov distance at the saved edges, less what `SLACK` explains."""
    values, edges, up_to = np.sort(values), np.array(then.edges), np.array(then.up_to)
    slack = SLACK if then.feature in (RECENCY, TENURE, *MONEY) else 1.0
    low, high = np.sort([edges / slack, edges * slack], axis=0)
    risen = float((up_to - np.searchsorted(values, high, side="right") / len(values)).max(initial=0))
    fell = float((np.searchsorted(values, low, side="right") / len(values) - up_to).max(initial=0))
    typical = float(edges[np.argmax(up_to >= 0.475)]) if (up_to >= 0.475).any() else None
    limit = max(SHIFT_LIMIT, 1.9 * noise)
    return Shift(max(risen, fell), limit, then.feature, risen > fell, typical, float(np.median(values)))


def _gain(frozen: Segmentation) -> float:
    progress.step("Trying a fresh fit", 0.5)
    scaled = frozen.points.scaled
    if len(scaled) > _MOST_FITTED:
        scaled = scaled[np.random.default_rng(0).choice(len(scaled), _MOST_FITTED, replace=False)]
    if not (fresh := clustering.sweep(scaled, [frozen.k]).get(frozen.k)):
        return 0.0
    # Distances are not squared here, or a few huge accounts would decide.
    old, new = (clustering.distances(scaled, c).min(axis=1).mean() for c in (frozen.model.centres, fresh.centers))
    return max(0.0, float(1 - new / old)) if old > 1e-9 else 0.0
