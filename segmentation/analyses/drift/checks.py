"""Whether a saved model still suits the customers that it is applied to."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentation import clustering
from segmentation.common import progress
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Distribution
from segmentation.segments.refitting import untrue_names
from segmentation.segments.scaling import Values, fit_scale
from segmentation.shop.features import FREQUENCY, MONETARY, MONEY, RECENCY, TENURE

SHIFT_LIMIT, SHARES_LIMIT, GAIN_LIMIT = 0.15, 0.15, 0.10
MOVED_LIMIT, REVENUE_MOVED_LIMIT = 0.05, 0.10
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
    would_move: Check
    """The share of customers that a refit would put in another segment."""
    revenue_would_move: Check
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
    def changed(self) -> bool:
        return not self.too_few and any(check.fires for check in (*self.shifts, self.shares, self.gain))

    @property
    def refit(self) -> bool:
        """Customers have changed, and a refit would make a difference."""
        return self.changed and (self.would_move.fires or self.revenue_would_move.fires)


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
    progress.step("Trying a fresh fit", 0.5)
    drawn = np.sort(np.random.default_rng(0).choice(len(rows), min(len(rows), _MOST_FITTED), replace=False))
    gain = Check(_gain(frozen, drawn), GAIN_LIMIT + 4 * frozen.k * noise**2)
    movers = _movers(frozen, drawn)
    spend = table[MONETARY].to_numpy()[rows[drawn]] if MONETARY in frozen.data.features else np.zeros(len(drawn))
    spend = np.nan_to_num(spend).clip(0)
    return Drift(
        frozen,
        shifts,
        shares,
        gain,
        Check(float(movers.mean()), MOVED_LIMIT),
        Check(float(spend[movers].sum() / (spend.sum() or 1)), REVENUE_MOVED_LIMIT),
        tuple(untrue_names(frozen)),
        spans(frozen),
        result.state == "refitted",
    )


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


def _movers(frozen: Segmentation, drawn: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which of the drawn customers a refit, with its new scales, would take away from the others in their segment."""
    from scipy.optimize import linear_sum_assignment

    model, rows = frozen.model, frozen.points.rows[drawn]
    columns = {feature: frozen.data.table[feature].to_numpy(float)[rows] for feature in model.features}
    scaled = np.column_stack([fit_scale(f, values, model.scaling).apply(values) for f, values in columns.items()])
    if not (fresh := clustering.sweep(scaled, [frozen.k]).get(frozen.k)):
        return np.zeros(len(drawn), bool)
    old, new = frozen.assigned[drawn], clustering.nearest(scaled, fresh.centers)
    both = np.bincount(old.astype(np.intp) * frozen.k + new, minlength=frozen.k**2).reshape(frozen.k, -1)
    return linear_sum_assignment(both, maximize=True)[1][old] != new


def _gain(frozen: Segmentation, drawn: NDArray[np.int64]) -> float:
    scaled = frozen.points.scaled[drawn]
    if not (fresh := clustering.sweep(scaled, [frozen.k]).get(frozen.k)):
        return 0.0
    # Distances are not squared here, or a few huge accounts would decide.
    old, new = (clustering.distances(scaled, c).min(axis=1).mean() for c in (frozen.model.centres, fresh.centers))
    return max(0.0, float(1 - new / old)) if old > 1e-9 else 0.0
