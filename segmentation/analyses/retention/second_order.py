"""How many first-time buyers order again, how soon, and whether that is changing."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from segmentation.analyses.products.charges import goods
from segmentation.analyses.retention.months import Months, first_of
from segmentation.shop.lines import NEVER, Whole, day_number, pairs

DAYS = 90
FEWEST = 30
"""First-time buyers, below whom a share is not compared."""
_LONGEST_CURVE, _FEWEST_WATCHED, _MOST_GROUPS = 730, 10, 5


@dataclass(frozen=True)
class Rate:
    customers: int
    returned: int

    @property
    def share(self) -> float:
        return self.returned / self.customers if self.customers else math.nan

    def against(self, other: "Rate", comparisons: int = 1) -> Literal[-1, 0, 1]:
        """1 or -1 where this share is higher or lower beyond chance, at 95% over all the comparisons that are made.

        >>> Rate(100, 50).against(Rate(100, 35)), Rate(100, 50).against(Rate(100, 37))
        (1, 0)
        """
        if min(self.customers, other.customers) < FEWEST:
            return 0
        pooled = (self.returned + other.returned) / (self.customers + other.customers)
        error = math.sqrt(pooled * (1 - pooled) * (1 / self.customers + 1 / other.customers))
        if abs(self.share - other.share) <= error * NormalDist().inv_cdf(1 - 0.025 / comparisons):
            return 0
        return 1 if self.share > other.share else -1


@dataclass(frozen=True)
class Trend:
    before: range
    after: range
    then: Rate
    now: Rate

    @property
    def direction(self) -> str:
        return ("steady", "rising", "falling")[self.now.against(self.then)]

    @property
    def same_season(self) -> bool:
        return self.after.start - self.before.start == 12


@dataclass(frozen=True)
class Starters:
    """The first-time buyers whose first order had one product, channel or the like."""

    name: str
    rate: Rate
    against_others: int
    curve: NDArray[np.float64]


def returned_by_day(wait: Whole, watched: Whole) -> NDArray[np.float64]:
    """The Kaplan-Meier share who have ordered again by each day, for as long as enough customers were watched.

    >>> returned_by_day(np.array([1, NEVER, 2, NEVER] * 10), np.array([2, 1, 2, 2] * 10)).tolist()
    [0.0, 0.25, 0.625]
    """
    last = min(int(np.sort(watched)[-min(len(watched), max(_FEWEST_WATCHED, len(watched) // 20))]), _LONGEST_CURVE)
    left = np.bincount(np.minimum(np.minimum(wait, watched), last), minlength=last + 1)
    waiting = np.cumsum(left[::-1])[::-1]
    returned = np.bincount(wait[wait <= last], minlength=last + 1)
    return 1 - np.cumprod(1 - returned / np.maximum(waiting, 1))


@dataclass(frozen=True, eq=False)
class SecondOrders:
    months: Months

    @cached_property
    def wait(self) -> Whole:
        """For each customer, the days from their first purchase day to their second, or `NEVER`."""
        lines = self.months.lines
        customer, day = lines.purchase_days
        since, wait = day - lines.first_day[customer], np.full(len(lines.ids), NEVER, np.int32)
        np.minimum.at(wait, customer[since > 0], since[since > 0])
        return wait

    @cached_property
    def watched(self) -> Whole:
        """The days that each customer has had to come back. Negative for someone who never bought."""
        return day_number(self.months.end) - self.months.lines.first_day

    @cached_property
    def with_early(self) -> bool:
        """Whether the export's first months must be counted, as too few came after them."""
        return self.rate(self.months.cohort >= self.months.early.stop).customers < FEWEST

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        return (self.watched >= 0) & (self.with_early | (self.months.cohort >= self.months.early.stop))

    def rate(self, who: NDArray[np.bool_] | Whole) -> Rate:
        """Of those among these customers who have had the time."""
        had_time = self.watched[who] >= DAYS
        return Rate(int(had_time.sum()), int((self.wait[who][had_time] <= DAYS).sum()))

    @cached_property
    def by_cohort(self) -> dict[int, Rate]:
        """The months whose every first-time buyer has had the time."""
        months = self.months
        sizes, returned = months.sums(months.cohort), months.sums(months.cohort[self.wait <= DAYS])
        return {
            month: Rate(int(size), int(again))
            for month, size, again in zip(months.ended, sizes, returned, strict=True)
            if (months.end - first_of(month + 1)).days + 1 >= DAYS
        }

    @cached_property
    def trend(self) -> Trend | None:
        """The latest cohorts against the same months a year earlier, or else against those just before them."""
        usable = self.months.settled[: sum(month in self.by_cohort for month in self.months.settled)]
        yearly, half = min(12, len(usable) - 12), len(usable) // 2
        for size, back in ((yearly if yearly >= 3 else 0, 12), (half, half)):
            after = usable[len(usable) - size :]
            before = range(after.start - back, after.stop - back)
            then, now = self._pooled(before), self._pooled(after)
            if min(then.customers, now.customers) >= FEWEST:
                return Trend(before, after, then, now)
        return None

    @cached_property
    def curve(self) -> NDArray[np.float64]:
        return returned_by_day(self.wait[self.counted], self.watched[self.counted])

    @property
    def half_by(self) -> int | None:
        """The day by which half of those who return have done so."""
        return int(np.argmax(self.curve >= self.curve[-1] / 2 - 1e-12)) if self.curve[-1] else None

    def split(self, title: str) -> list[Starters]:
        """The largest groups by a detail of the first order."""
        lines = self.months.lines
        coded, rows = lines.coded(title), lines.on_first_day & self.counted[lines.customer]
        customer, code = pairs(lines.customer[rows], coded.codes[rows])
        real = (code > 0) | (np.bincount(customer)[customer] == 1)  # blank means that the whole order had none
        customer, code = customer[real], code[real]
        wanted = goods(coded.names) if title in lines.orders.products else np.ones(len(coded.names), bool)
        sizes = np.bincount(code[self.watched[customer] >= DAYS], minlength=len(wanted)) * wanted
        largest = [each for each in np.argsort(-sizes, kind="stable")[:_MOST_GROUPS] if sizes[each] >= FEWEST]
        everyone, groups = self.rate(self.counted), []
        for each in largest:
            who = customer[code == each]
            rate = self.rate(who)
            others = Rate(everyone.customers - rate.customers, everyone.returned - rate.returned)
            curve = returned_by_day(self.wait[who], self.watched[who])
            groups.append(Starters(coded.names[each], rate, rate.against(others, len(largest)), curve))
        return groups

    def _pooled(self, cohorts: range) -> Rate:
        rates = [self.by_cohort[month] for month in cohorts]
        return Rate(sum(rate.customers for rate in rates), sum(rate.returned for rate in rates))
