"""Compares what a campaign's two groups ordered over the same days."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentation.campaigns.records import Record
from segmentation.campaigns.results.ranges import Gap, mean_gap, share_gap
from segmentation.common import formatting
from segmentation.common.database import literal
from segmentation.common.formatting import count, quoted
from segmentation.errors import SegmentationError
from segmentation.shop import filters
from segmentation.shop.customers import Customers
from segmentation.shop.ids import positions
from segmentation.shop.orders import Orders

Verdict = Literal["worked", "harmed", "unclear"]
_MOST_MISSING = 0.02


@dataclass(frozen=True)
class Sales:
    """What one group did."""

    customers: int
    buyers: int
    orders: int
    revenue: float
    by_day: tuple[float, ...]
    """The share who had ordered by the end of each day."""


@dataclass(frozen=True)
class Effect:
    """Each gap is for one customer. Times `listed`, it is what the campaign added."""

    listed: int
    buyers: Gap
    orders: Gap
    revenue: Gap
    profit: Gap | None

    @property
    def verdict(self) -> Verdict:
        """By the share who ordered. Revenue can contradict it, and decides alone only when it is beyond doubt."""
        sign = self.buyers.sign or self.revenue.sign * self.revenue.beyond_doubt
        return "unclear" if not sign or sign == -self.revenue.sign else "worked" if sign > 0 else "harmed"


@dataclass(frozen=True)
class CampaignResult:
    record: Record
    days: int
    """The days of the window that the orders reach."""
    listed: Sales
    held: Sales
    effect: Effect | None
    """None where nobody was held out."""
    data: Customers = field(repr=False)
    cautions: tuple[str, ...]

    @property
    def currency(self) -> str | None:
        return self.data.currency

    @property
    def is_early(self) -> bool:
        return self.days < self.record.days

    @property
    def lift(self) -> float | None:
        return self.effect.buyers.value if self.effect else None

    @property
    def lift_low(self) -> float | None:
        return self.effect.buyers.low if self.effect else None

    @property
    def lift_high(self) -> float | None:
        return self.effect.buyers.high if self.effect else None

    @property
    def verdict(self) -> Verdict:
        return self.effect.verdict if self.effect else "unclear"


def has_begun(record: Record, orders: Orders) -> bool:
    """On the day that a campaign is recorded, the export may hold that morning's orders."""
    return orders.last_day > record.sent or orders.last_day == record.last_day


def measure(record: Record, data: Customers, others: Sequence[Record] = ()) -> CampaignResult:
    """`others` are the shop's other campaigns, which may have reached the same people."""
    orders, _ = data.history("Measuring a campaign")
    until = min(record.last_day, orders.last_day)
    if not has_begun(record, orders):
        raise SegmentationError(
            f"The orders end on {formatting.day(orders.last_day)}, and {quoted(record.name)} was sent on "
            f"{formatting.day(record.sent)}. Add a later export to see its result."
        )
    if orders.first_day > record.last_day:
        raise SegmentationError(
            f"The orders begin on {formatting.day(orders.first_day)}, after the days that {quoted(record.name)} is "
            f"measured over. Add an export that reaches back to {formatting.day(record.sent)}."
        )
    people, days = record.people(), (until - record.sent).days + 1
    ids, missing = _as_in_export(people["customer_id"], orders)
    if missing == len(people):
        raise SegmentationError(
            f"The export's ids do not match the campaign's: none of its {count(missing, 'customer')} is in it. "
            "Use an export of the same shop, with the same column as the customer."
        )
    bought = _bought(orders, ids, record.sent, until)
    held, segments = people["held"].to_numpy(), pd.factorize(people["segment"])[0]
    # Without both groups, a segment has nothing to be compared with.
    compared = np.intersect1d(segments[held], segments[~held])
    strata = [[np.flatnonzero((segments == i) & (held == group)) for i in compared] for group in (False, True)]
    effect = _effect(bought, *strata) if len(compared) else None
    weights = [len(rows) for rows in strata[0]]
    listed, kept_back = (
        _sales(bought, rows or [np.flatnonzero(held == group)], weights or [1], days)
        for group, rows in zip((False, True), strata, strict=True)
    )
    cautions = [
        *_coverage(record, orders, days, missing, len(people)),
        *_overlaps(record, people, others, until),
    ]
    if filters.reasons(data.choices.where, customers=False):
        cautions.append("A filter leaves out some of the file's rows, so those orders do not count here.")
    if effect and (alone := len(people) - listed.customers - kept_back.customers):
        cautions.append(f"Left out: {count(alone, 'customer')} in segments that have only one of the two groups.")
    return CampaignResult(record, days, listed, kept_back, effect, data, tuple(cautions))


def _as_in_export(ids: pd.Series, orders: Orders) -> tuple[pa.Array, int]:
    """The ids as the export spells them, and how many it lacks. A spreadsheet may have taken leading zeros off."""
    query = f"SELECT DISTINCT customer FROM ({orders.between_sql(None, orders.last_day)})"
    ours, theirs = pa.array(ids), pa.array(orders.frame(query)["customer"])
    found = pc.is_in(ours, theirs)
    if not pc.all(found).as_py():
        lost, spare = ids[~np.asarray(found)], theirs.filter(pc.invert(pc.is_in(theirs, ours))).to_pandas()
        lost, spare = (each.set_axis(each.str.lstrip("'0").str.lower()) for each in (lost, spare))
        lost, spare = (each[~each.index.duplicated(keep=False)] for each in (lost, spare))
        respelt = spare.reindex(lost.index).set_axis(lost).dropna()
        ours = pa.array(ids.map(respelt).fillna(ids).astype("str")) if len(respelt) else ours
        found = pc.is_in(ours, theirs)
    return ours, len(ours) - pc.sum(found).as_py()


def _bought(orders: Orders, ids: pa.Array, sent: date, until: date) -> dict[str, NDArray[np.float64]]:
    """For each id: its orders, revenue and profit in the window, and the day of its first order, counted from 1."""
    table = orders.frame(
        f"""SELECT customer, count(DISTINCT order_key) FILTER (purchase) AS orders, sum(net)::DOUBLE AS revenue,
            min(day - {literal(sent)} + 1) FILTER (purchase) AS first_day
            {", sum(profit)::DOUBLE AS profit" if orders.has_profit else ""}
        FROM ({orders.between_sql(sent - timedelta(1), until)}) GROUP BY customer"""
    )
    rows = positions(ids, table.pop("customer"))
    return {str(title): np.append(values.to_numpy(float, na_value=0), 0)[rows] for title, values in table.items()}


def _effect(bought: dict[str, NDArray[np.float64]], listed: list[NDArray], held: list[NDArray]) -> Effect:
    def split(values: NDArray) -> tuple[list[NDArray], list[NDArray]]:
        return [values[rows] for rows in listed], [values[rows] for rows in held]

    return Effect(
        sum(map(len, listed)),
        share_gap(*split(bought["orders"] > 0)),
        mean_gap(*split(bought["orders"])),
        mean_gap(*split(bought["revenue"])),
        mean_gap(*split(bought["profit"])) if "profit" in bought else None,
    )


def _sales(bought: dict[str, NDArray[np.float64]], strata: list[NDArray], weights: list[int], days: int) -> Sales:
    rows, first_days = np.concatenate(strata), bought["first_day"].astype(int)
    curves = [np.bincount(first_days[each], minlength=days + 1)[1:].cumsum() / max(len(each), 1) for each in strata]
    orders, by_day = bought["orders"][rows], np.average(curves, axis=0, weights=weights)
    revenue = float(bought["revenue"][rows].sum())
    return Sales(len(rows), int((orders > 0).sum()), int(orders.sum()), revenue, tuple(by_day.tolist()))


def _coverage(record: Record, orders: Orders, days: int, missing: int, everyone: int) -> Iterator[str]:
    if days < record.days:
        yield (
            f"It is early: the orders cover {days} of the {count(record.days, 'day')}. The window is not over until "
            f"{formatting.day(record.last_day)}, and the result may change."
        )
    if orders.first_day > record.sent:
        yield f"The orders begin on {formatting.day(orders.first_day)}, so any from the days before that are missing."
    if missing > _MOST_MISSING * everyone:
        yield (
            f"{missing:,} of the campaign's {everyone:,} ids match none in this export, and count as not having "
            "ordered. That is right if the export starts after their last order, and wrong if the ids have changed."
        )


def _overlaps(record: Record, people: pd.DataFrame, others: Sequence[Record], until: date) -> Iterator[str]:
    for other in others:
        if other != record and other.sent <= until and other.last_day >= record.sent:
            theirs = other.people()
            reached = positions(people["customer_id"], theirs["customer_id"][~theirs["held"]]) >= 0
            if size := int(reached.sum()):
                yield (
                    f"{quoted(other.name)} overlapped: it went to {size:,} of these customers on "
                    f"{formatting.day(other.sent)}. This result is what was added on top of it."
                )
