"""Revenue, customers, repeat rate and average order, over whole months."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.analyses.retention.months import Months, first_of, month_code
from segmentation.shop.lines import day_number, distinct


@dataclass(frozen=True)
class Period:
    months: range
    revenue: float
    orders: int
    customers: int
    repeat_customers: int
    """Those who bought on more than one day of the period."""

    @property
    def repeat_rate(self) -> float:
        return self.repeat_customers / self.customers if self.customers else math.nan

    @property
    def average_order(self) -> float:
        return self.revenue / self.orders if self.orders else math.nan


def period(months: Months, wanted: range) -> Period:
    lines, start, stop = months.lines, *(day_number(first_of(month)) for month in (wanted.start, wanted.stop))
    customer, day = lines.purchase_days
    days_bought = np.bincount(customer[(start <= day) & (day < stop)])
    inside = (start <= lines.day) & (lines.day < stop)
    orders = len(distinct(lines.order_key[inside & lines.purchase]))
    revenue = float(lines.revenue[inside].sum())
    return Period(wanted, revenue, orders, int((days_bought > 0).sum()), int((days_bought > 1).sum()))


def latest(months: Months) -> tuple[Period, Period | None, Period | None]:
    """The last year, quarter or month, then the one before it and the same a year earlier, where they compare."""
    size = next((size for size in (12, 3, 1) if 2 * size <= len(months.settled)), 1)
    last = months.ended[-size:]
    before, a_year_ago = (
        period(months, range(last.start - back, last.stop - back)) if last.start - back in months.settled else None
        for back in (size, 12)
    )
    return period(months, last), before, a_year_ago if size < 12 else None


def by_month(months: Months, money: bool) -> pd.DataFrame:
    """Each month's revenue, or else its orders, from customers who first bought in it and from the others."""
    lines = months.lines
    values = lines.revenue
    if not money:
        values, bought = np.zeros(len(values)), np.flatnonzero(lines.purchase)
        values[bought[np.unique(lines.order_key[bought], return_index=True)[1]]] = 1
    new = months.cohort[lines.customer] == months.of_line
    sums = {"new": months.sums(months.of_line, values * new), "returning": months.sums(months.of_line, values * ~new)}
    return pd.DataFrame(sums, months.ended)


def month_table(months: Months, money: bool) -> pd.DataFrame:
    table = by_month(months, money).loc[months.complete].round(2).add_prefix("revenue_" if money else "orders_")
    table.insert(0, "month", [month_code(month) for month in table.index])
    return table.assign(early=np.where(table.index < months.early.stop, "yes", "no")).reset_index(drop=True)
