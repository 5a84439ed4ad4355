"""Whether a holdout is large enough to show what a campaign did."""

import math
from dataclasses import dataclass
from datetime import timedelta
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.campaigns.campaign import Campaign
from segmentation.common.formatting import about, count
from segmentation.shop.customers import Customers
from segmentation.shop.features import FREQUENCY, RECENCY

USUAL_DAYS = 30
PERCENTS = (1, 2, 5, 10, 15, 20, 30, 50)
_USUAL_PERCENT, _MOST_UNASKED = 10, 30
_Z = 1.96 + 0.8416
"""For a two-sided test at the 5% level, with 80% power."""
_FEWEST = 20
"""In a smaller group the normal approximation means little."""
_RECENCIES, _ORDERS = (7, 14, 30, 60, 90, 180, 365), (2, 3, 5, 9, 17)
_rates: WeakKeyDictionary[Customers, dict[int, NDArray[np.float64] | None]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Advice:
    listed: int
    held: int
    days: int
    rate: float | None
    """The share of such customers who order in so many days with no campaign. None where the data cannot say."""

    @property
    def usual(self) -> float:
        """A half is the hardest rate to see a change in."""
        return 0.5 if self.rate is None else self.rate

    @property
    def detectable(self) -> float | None:
        return detectable(self.usual, self.held, self.listed)

    @property
    def is_enough(self) -> bool:
        return (self.detectable or 1) <= worth_seeing(self.usual)

    @property
    def suggested(self) -> int | None:
        """The smallest percentage that is enough."""
        everyone = self.listed + self.held
        sizes = {percent: round(everyone * percent / 100) for percent in PERCENTS}
        enough = (p for p, held in sizes.items() if Advice(everyone - held, held, self.days, self.rate).is_enough)
        return next(enough, None)

    @property
    def verdict(self) -> str:
        if not self.held:
            return "With nobody held out, you will see what these customers buy, but not what the campaign added."
        size = "large enough" if self.is_enough else "too small"
        return f"The holdout is {size}: {self.held:,} held out, against {self.listed:,} listed."

    @property
    def explanation(self) -> str:
        said = []
        if self.rate is not None:
            said.append(
                f"With no campaign, about {in_100(self.rate)} such customers order in {count(self.days, 'day')}."
            )
        if gap := self.detectable:
            said.append(f"This holdout would show {self._rise(gap)}, but may miss a smaller one.")
        if not self.is_enough:
            aim = self._rise(worth_seeing(self.usual))
            if self.suggested:
                said.append(f"Hold out {self.suggested}% to see {aim}.")
            else:
                people = f"{needed(self.usual, worth_seeing(self.usual), 0.5):,}"
                said.append(f"To see {aim} takes about {people} customers, with half of them held out.")
        elif self.suggested and self.suggested < 90 * self.held / (self.held + self.listed):
            said.append(f"{self.suggested}% would do.")
        return " ".join(said)

    def _rise(self, gap: float) -> str:
        if self.rate is None or self.rate + gap > 1:
            return f"a gain of {in_100(gap).replace(' in', ' buyers in')}"
        return f"a rise to {in_100(self.rate + gap)}"


def advice(campaign: Campaign, days: int = USUAL_DAYS) -> Advice:
    reachable, rates = campaign.reachable, ordering_rates(campaign.result.data, days)
    held = int((reachable & campaign.held).sum())
    rate = float(rates[reachable].mean()) if rates is not None and reachable.any() else None
    return Advice(int(reachable.sum()) - held, held, days, rate)


def starting_percent(campaign: Campaign, days: int) -> int:
    """What the page holds out until the analyst chooses. Half of an audience is too much to take unasked."""
    if "customer" not in campaign.result.data.choices.columns:
        return 0
    suggested = advice(campaign, days).suggested
    return min(suggested, _MOST_UNASKED) if suggested else _USUAL_PERCENT


def worth_seeing(rate: float) -> float:
    """What a good campaign adds: half as many buyers again, but from 1 to 5 in 100."""
    return min(max(rate / 2, 0.01), 0.05)


def detectable(rate: float, held: int, listed: int) -> float | None:
    """The smallest change in the share who order that would show four times in five.

    >>> round(detectable(0.5, 1000, 9000), 3), round(detectable(0.1, 1000, 9000), 3), detectable(0.5, 5, 45)
    (0.047, 0.032, None)
    """
    if min(held, listed) < _FEWEST:
        return None
    gap = 0.0
    for _ in range(20):  # the noise grows with the change itself
        gap = _Z * math.sqrt(_variance(rate, gap, held / (held + listed)) / (held + listed))
    return gap


def needed(rate: float, gap: float, held_share: float) -> int:
    """How many customers it takes in all to detect a change, to two digits."""
    size = _Z**2 * _variance(rate, gap, held_share) / gap**2
    step = 10 ** max(len(str(int(size))) - 2, 0)
    return math.ceil(size / step) * step


def in_100(share: float) -> str:
    """
    >>> in_100(0.123), in_100(0.0321), in_100(0.0001)
    ('12 in 100', '3.2 in 100', '0.01 in 100')
    """
    return f"{about(share * 100):g} in 100"


def ordering_rates(data: Customers, days: int) -> NDArray[np.float64] | None:
    """For each customer, the share who ordered in the last days among those who were like them before those days.

    Their own last days would mislead: an audience of the lapsed is chosen for having no order in them.
    """
    known = _rates.setdefault(data, {})
    if days not in known:
        known[days] = _ordering_rates(data, days)
    return known[days]


def _ordering_rates(data: Customers, days: int) -> NDArray[np.float64] | None:
    if not data.orders or not data.as_of:
        return None
    until = min(data.as_of, data.orders.last_day)
    if (until - data.orders.first_day).days < days:
        return None
    orders, start = data.numbered, until - timedelta(days)
    then = orders.frame(
        f"""SELECT {RECENCY}, {FREQUENCY}, customer_id IN
            (SELECT customer FROM ({orders.between_sql(start, until)}) WHERE purchase) AS ordered
        FROM ({orders.customers_sql(start, data.lookback)}) WHERE {RECENCY} NOTNULL"""
    )
    if then.empty:
        return None
    cells, size = _cells(then), (len(_RECENCIES) + 1) * (len(_ORDERS) + 1)
    buyers, customers = np.bincount(cells, then["ordered"], size), np.bincount(cells, minlength=size)
    return ((buyers + then["ordered"].mean()) / (customers + 1))[_cells(data.table)]


def _cells(table: pd.DataFrame) -> NDArray[np.intp]:
    recency, orders = (table[column].to_numpy(float, na_value=np.nan) for column in (RECENCY, FREQUENCY))
    return np.digitize(recency, _RECENCIES) * (len(_ORDERS) + 1) + np.digitize(orders, _ORDERS)


def _variance(rate: float, gap: float, held_share: float) -> float:
    """Of the gap, for one customer in all, at the harder of the two rates."""
    harder = min(min(rate, 1 - rate) + gap, 0.5)
    return max(harder * (1 - harder), 0.001) / (held_share * (1 - held_share))
