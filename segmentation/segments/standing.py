"""The facts about a segment. Its name, its sentence and its action all come from these, so they cannot disagree."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from segmentation.segments.profiles import LATE, NEW_FOR_DAYS, NEWCOMER, ONCE, REPEAT, Profile
from segmentation.shop.features import FORECAST_FEATURES, FREQUENCY, MONETARY, ORDER_FEATURES, RECENCY

LATELY_DAYS, LONG_AGO_DAYS, YEAR = 30, 180, 365
MOST = 0.6
"""The share of a segment that a word about all of it must hold for."""
_FEW_LATE = 0.15
GAP, WIDE_GAP = 1.25, 1.5
"""How many times a figure must be the median customer's, and another segment's, to be a contrast."""


@dataclass(frozen=True)
class Standing:
    """One segment's figures beside the other segments' and the median customer's.

    A comparison with a figure that the data lacks is false, so nothing is claimed about it.
    """

    own: Profile
    segments: Sequence[Profile]
    everyone: Profile
    apart: dict[str, float]
    """For each chosen feature, how many standard deviations the segment's centre is from the mean."""

    def median(self, feature: str) -> float:
        return self.own.median.get(feature, math.nan)

    def usual(self, feature: str) -> float:
        return self.everyone.median.get(feature, math.nan)

    def above_usual(self, feature: str) -> bool:
        return self.median(feature) > self.usual(feature)

    @property
    def by_purchases(self) -> bool:
        return any(feature in (*ORDER_FEATURES, *FORECAST_FEATURES) for feature in self.apart)

    @property
    def top_spender(self) -> bool:
        """The highest mean spend, and not through a few accounts alone."""
        spends = [each.mean[MONETARY] for each in self._filled(MONETARY)]
        least = min((each.median[MONETARY] for each in self._filled(MONETARY)), default=math.nan)
        ahead = self.above_usual(MONETARY) and self.median(MONETARY) > max(0, GAP * least)
        return ahead and self.own.mean[MONETARY] >= max(spends)

    @property
    def spend_ratio(self) -> float:
        """To the median customer's, or to the middle spending segment's where most spent nothing in the period."""
        own, usual = self.median(MONETARY), self.usual(MONETARY)
        if not own > 0:
            return math.nan
        if not usual > 0:
            usual = statistics.median(spend for each in self.segments if (spend := each.median[MONETARY]) > 0)
        return own / usual

    @property
    def spend(self) -> Literal["higher", "usual", "lower"] | None:
        ratio = self.spend_ratio
        return None if math.isnan(ratio) else "higher" if ratio > GAP else "lower" if ratio < 1 / GAP else "usual"

    @property
    def one_time(self) -> bool:
        return self._share(ONCE) >= MOST

    @property
    def mostly_once(self) -> bool:
        return self._share(ONCE) > 0.5

    @property
    def repeats(self) -> bool:
        return self._share(REPEAT) > 0.5

    @property
    def frequent(self) -> bool:
        return self.repeats and self.median(FREQUENCY) >= max(3, WIDE_GAP * self.usual(FREQUENCY))

    @property
    def valuable(self) -> bool:
        return self.top_spender or (self.spend == "higher" and (self.repeats or FREQUENCY not in self.own.median))

    @property
    def newcomers(self) -> bool:
        return self._share(NEWCOMER) >= MOST and not self.away

    @property
    def away(self) -> bool:
        """Silent for clearly longer than the median customer, or for half a year, and not merely slow to reorder."""
        days, usual = self.median(RECENCY), self.usual(RECENCY)
        if days > LONG_AGO_DAYS and (days > min(YEAR, 3 * usual) or self._share(LATE) > 0.5):
            return True
        silent = days > LATELY_DAYS and days >= (0.75 if days > LONG_AGO_DAYS else GAP) * usual
        return silent and not self._on_rhythm

    @property
    def lapsed(self) -> bool:
        return self.away and self.median(RECENCY) > LONG_AGO_DAYS

    @property
    def recent(self) -> bool:
        days = self.median(RECENCY)
        fresh = days <= LATELY_DAYS or days <= min(NEW_FOR_DAYS, self.usual(RECENCY) / GAP)
        return fresh and all(WIDE_GAP * days <= each.median(RECENCY) for each in self._all(RECENCY) if each.away)

    @property
    def longest_silence(self) -> float:
        """Of the segments, apart from the top spenders."""
        return max((each.median(RECENCY) for each in self._all(RECENCY) if not each.top_spender), default=math.nan)

    @property
    def longest_away(self) -> bool:
        days, shortest = self.median(RECENCY), min((each.median(RECENCY) for each in self._all(RECENCY)), default=0)
        beyond = days >= self.longest_silence and self.above_usual(RECENCY) and days >= GAP * shortest
        return not self.apart.keys().isdisjoint((RECENCY, *FORECAST_FEATURES)) and self.away and beyond

    @property
    def _on_rhythm(self) -> bool:
        """Whether they are repeat buyers of whom few are past due, or hardly more than in the shop as a whole."""
        if not self.repeats or LATE not in self.own.shares:
            return False
        own, shop = (each.shares[LATE] / each.shares[REPEAT] for each in (self.own, self.everyone))
        return own < min(0.5, max(_FEW_LATE, WIDE_GAP * shop))

    def _share(self, habit: str) -> float:
        return self.own.shares.get(habit, math.nan)

    def _filled(self, feature: str) -> list[Profile]:
        return [each for each in self.segments if not math.isnan(each.median.get(feature, math.nan))]

    def _all(self, feature: str) -> list["Standing"]:
        return [replace(self, own=each) for each in self._filled(feature)]
