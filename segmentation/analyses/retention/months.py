"""Which calendar months can be compared: the complete ones, after those in which old customers still look new."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from segmentation.common import progress
from segmentation.segments.fitting import Segmentation
from segmentation.shop.lines import Lines, Whole, day_number

_SHORTEST_START, _LONGEST_START = 3, 12
_GAPS_COVERED = 0.8
_DAYS_OF_GRACE = 4  # a shop may be shut over a holiday


def month_of(days: Whole) -> Whole:
    """Months since 1970. Looking each day up is several times faster than converting it."""
    calendar = np.arange(days.max(initial=0) + 1).astype("datetime64[D]").astype("datetime64[M]").astype(np.int32)
    return calendar[days]


def first_of(month: int) -> date:
    return date(1970 + month // 12, month % 12 + 1, 1)


def month_name(month: int) -> str:
    return f"{first_of(month):%b %Y}"


def month_code(month: int) -> str:
    return f"{first_of(month):%Y-%m}"


def span(months: range) -> str:
    """
    >>> span(range(660, 663)), span(range(659, 661)), span(range(660, 661))
    ('Jan to Mar 2025', 'Dec 2024 to Jan 2025', 'Jan 2025')
    """
    first, last = month_name(months[0]), month_name(months[-1])
    return last if first == last else f"{first[:3] if first[4:] == last[4:] else first} to {last}"


@dataclass(frozen=True, eq=False)
class Months:
    lines: Lines

    @property
    def end(self) -> date:
        """An as-of date after the last order adds no days that the export has seen."""
        return min(self.lines.as_of, self.lines.orders.last_day)

    @cached_property
    def ended(self) -> range:
        """From the month of the first order to the last month that is over."""
        days = [self.lines.orders.first_day, self.end + timedelta(1)]
        return range(*month_of(np.array([day_number(day) for day in days], np.int32)).tolist())

    @property
    def complete(self) -> range:
        """Without a first month of which the export has missed more than a few days."""
        return self.ended[self.lines.orders.first_day.day > _DAYS_OF_GRACE :]

    @property
    def has_open_month(self) -> bool:
        return (self.end + timedelta(1)).day != 1

    @cached_property
    def settled(self) -> range:
        """By now four in five returning customers have had their usual time to show up, so a first order is one."""
        customer, day = self.lines.purchase_days
        gaps = np.diff(day)[customer[1:] == customer[:-1]]
        usual = np.ceil(np.quantile(gaps, _GAPS_COVERED) / 30.44) if len(gaps) else 0
        return self.complete[int(np.clip(usual, _SHORTEST_START, _LONGEST_START)) :]

    @property
    def early(self) -> range:
        return self.ended[: len(self.ended) - len(self.settled)]

    @cached_property
    def of_line(self) -> Whole:
        return month_of(self.lines.day)

    @cached_property
    def cohort(self) -> Whole:
        """For each customer, the month of their first purchase. For someone with refunds only, one that never comes."""
        return month_of(np.minimum(self.lines.first_day, day_number(self.end) + 62))

    def sums(self, month: Whole, weights: NDArray | None = None) -> NDArray:
        """A total for each month that has ended."""
        return np.bincount(month, weights, self.ended.stop)[self.ended.start : self.ended.stop]


def months_of(result: Segmentation) -> Months:
    result.data.history("Retention")
    progress.step("Following customers month by month", 0.3)
    return Months(result.data.lines)
