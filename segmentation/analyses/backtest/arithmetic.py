"""Would these segments, drawn 90 days earlier, have told who went on to spend?"""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from segmentation import clustering
from segmentation.analyses.ranking import cut, gini, gini_by_luck, rfm_score
from segmentation.clustering.suggested_k import Suggestion
from segmentation.common import progress
from segmentation.common.formatting import count
from segmentation.errors import SegmentationError
from segmentation.segments import fitting
from segmentation.segments.fitting import Segmentation
from segmentation.segments.points import Sweep, to_points
from segmentation.segments.scaling import Scaling, Values
from segmentation.shop.customers import Customers
from segmentation.shop.features import EXPECTED_SPEND, FORECAST_FEATURES, MONETARY, RFM
from segmentation.shop.orders import BY_VALUE

DAYS = 90
FEWEST_CUSTOMERS = 30
_RIVALS = ((EXPECTED_SPEND,), FORECAST_FEATURES, RFM)


@dataclass(frozen=True)
class Outcome:
    """Customers as they stood at the cut-off, and what they did in the days after it."""

    name: str
    colour: str | None
    customers: int
    bought_again: float
    spent: float


@dataclass(frozen=True)
class Backtest:
    cutoff: date
    segments: tuple[Outcome, ...]
    """Highest RFM score or expected spend at the cut-off first, never ordered by the outcome."""
    score_groups: tuple[Outcome, ...]
    gini: float
    rfm_score_gini: float
    chance: float
    """A Gini that groups drawn by lot could reach, or that is too small to be of use."""
    currency: str | None
    better_features: tuple[str, ...] = ()
    """Where the RFM score did better: features that, with the log scaling and the same K, would have beaten it."""

    @property
    def has_signal(self) -> bool:
        return max(self.gini, self.rfm_score_gini) >= self.chance

    @property
    def is_tie(self) -> bool:
        return abs(self.gini - self.rfm_score_gini) < self.chance / 3


def backtest(result: Segmentation) -> Backtest:
    """Fit the same features, scaling and K on the orders up to the cut-off, and look at what followed."""
    data = result.data
    history, as_of = data.history("A back-test")
    if MONETARY not in data.features:
        raise SegmentationError("A back-test compares what customers spent, and these orders have no amounts.")
    end = min(as_of, history.last_day)
    if (span := (end - history.first_day).days) < 2 * DAYS:
        raise SegmentationError(
            f"The history is too short for a back-test: it covers {count(span + 1, 'day')}, "
            f"and more than {2 * DAYS} are needed. Export a longer period."
        )
    cutoff = end - timedelta(DAYS)
    progress.step("Winding the orders back", 0.2)
    history = data.numbered
    table = history.frame(
        f"""SELECT earlier.*, COALESCE(later_spend, 0) AS later_spend, COALESCE(bought_again, FALSE) AS bought_again
        FROM ({history.customers_sql(cutoff, data.lookback)}) AS earlier LEFT JOIN (
            SELECT customer AS customer_id, CAST(greatest(sum(net), 0) AS DOUBLE) AS later_spend,
                bool_or(purchase) AS bought_again
            FROM ({history.between_sql(cutoff, end)}) GROUP BY customer
        ) USING (customer_id) WHERE recency_days NOTNULL ORDER BY {BY_VALUE}"""
    )
    table["customer_id"] = data.everyone.array.take(table["customer_id"])
    later = table.pop("later_spend").to_numpy(), table.pop("bought_again").to_numpy()
    if len(table) < FEWEST_CUSTOMERS or not later[0].any():
        raise SegmentationError(
            f"There is too little to back-test: {count(len(table), 'customer')} had bought {DAYS} days before the end, "
            f"and {int(later[1].sum()):,} of them bought again. It needs {FEWEST_CUSTOMERS}, and some repeat orders."
        )
    progress.step("Segmenting as of the cut-off", 0.7)
    then, score = replace(data, table=table, as_of=cutoff), rfm_score(table)
    try:
        segments = _segments(result, then, result.model.features, result.model.scaling, score, later)
    except SegmentationError:
        raise SegmentationError(
            f"{DAYS} days before the end, these features could not have made {result.k} segments, so there is no "
            "back-test. Try a smaller K, or export a longer period."
        ) from None
    bands = cut(score, result.k)
    scored = tuple(
        _outcome(_score_range(score[bands == band]), None, bands == band, *later) for band in np.unique(bands)[::-1]
    )
    ours, usual = gini(*gains(segments)), gini(*gains(scored))
    tested = Backtest(cutoff, segments, scored, ours, usual, gini_by_luck(later[0]), data.currency)
    if not tested.has_signal or tested.is_tie or tested.gini > tested.rfm_score_gini:
        return tested
    progress.step("Trying other features", 0.85)
    rivals: dict[tuple[str, ...], float] = {(): tested.rfm_score_gini}
    for features in _RIVALS:
        with suppress(SegmentationError):
            rivals[features] = gini(*gains(_segments(result, then, features, "log", score, later)))
    return replace(tested, better_features=max(rivals, key=rivals.__getitem__))


def _segments(
    result: Segmentation,
    then: Customers,
    features: tuple[str, ...],
    scaling: Scaling,
    score: NDArray[np.int_],
    later: tuple[Values, NDArray[np.bool_]],
) -> tuple[Outcome, ...]:
    """A forecast among the features is fitted as of the cut-off too, and then puts the segments in order."""
    points = to_points(then, features, scaling, result.days_ahead)
    fits = clustering.sweep(points.scaled, [1, result.k])
    earlier = fitting.fit(Sweep(points, fits, Suggestion(result.k, None, None, False)), result.k)
    promise = earlier.data.table[EXPECTED_SPEND].to_numpy() if points.forecast else score
    names: dict[str, str] = {segment.kind: segment.name for segment in result.model.segments if segment.kind}
    ranked = sorted(enumerate(earlier.model.segments), key=lambda each: -promise[earlier.labels == each[0]].mean())
    return tuple(_outcome(names.get(s.kind or "", s.name), s.colour, earlier.labels == i, *later) for i, s in ranked)


def gains(groups: tuple[Outcome, ...]) -> tuple[Values, Values]:
    """The running shares of customers and of later revenue, from nobody to everybody."""
    customers, spent = np.cumsum([0, *(g.customers for g in groups)]), np.cumsum([0, *(g.spent for g in groups)])
    return customers / customers[-1], spent / spent[-1]


def _outcome(
    name: str, colour: str | None, members: NDArray[np.bool_], spend: Values, again: NDArray[np.bool_]
) -> Outcome:
    return Outcome(name, colour, int(members.sum()), float(again[members].mean()), float(spend[members].sum()))


def _score_range(scores: NDArray[np.int_]) -> str:
    return f"Score {scores.min()}" + (f" to {scores.max()}" if scores.max() > scores.min() else "")
