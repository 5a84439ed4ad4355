"""Where a segment comes from: its people and its money by country, channel or any other category."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from segmentation.analyses.products.facts import column_of
from segmentation.analyses.products.sales import Sales
from segmentation.common.formatting import percent
from segmentation.common.sections import Cell, Table, Unit
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import Group, compare
from segmentation.shop.conditions.wording import title as titled
from segmentation.shop.features import MONETARY

_ROWS = 6


def origins(result: Segmentation, segment: int) -> Iterator[Table]:
    orders = result.data.orders
    for title in orders.categories if orders else result.data.categories:
        found = breakdown(result, title, segment)
        if len(found) > 1 and found["customers"].any():
            yield _table(result, title, segment, found)


def breakdown(result: Segmentation, title: str, segment: int) -> pd.DataFrame:
    """For each value, the segment's `customers` and `revenue`, and `everyone`'s revenue or else customers."""
    if result.data.orders:
        sales = Sales(result, title)
        names, people, revenue = sales.names, sales.buyers, sales.revenue
    else:
        codes, values = result.data.table[title].fillna("").factorize()
        names, cells = list(values), result.labels.astype(np.intp) * len(values) + codes
        spend = np.nan_to_num(result.data.table.get(MONETARY, np.zeros(len(cells))))
        people, revenue = (
            np.bincount(cells, weights, (result.k + 1) * len(names)).reshape(-1, len(names))
            for weights in (None, spend)
        )
    everyone = (revenue if revenue.any() else people).sum(axis=0)
    found = pd.DataFrame({"customers": people[segment], "revenue": revenue[segment], "everyone": everyone}, names)
    return found[people.any(axis=0)].sort_values(["revenue", "customers"], ascending=False, kind="stable")


def _table(result: Segmentation, title: str, segment: int, found: pd.DataFrame) -> Table:
    name, unit, total = result.model.names[segment], Unit("money", result.data.currency), found["revenue"].sum()
    column, own, rows = column_of(result, title), found[found["customers"] > 0], []
    for value, customers, revenue, everyone in own.head(_ROWS).itertuples():
        condition = compare("segment", "in", name) & compare(column, "in", value)
        shares = [_share(revenue, total) if total else _share(customers, found["customers"].sum())]
        rows.append(
            [
                Cell(value, group=Group(f"{name}: {value}", condition)) if value else Cell("Not given"),
                f"{customers:,}",
                *([unit.write(revenue)] if total else []),
                *shares,
                _share(everyone, found["everyone"].sum()),
            ]
        )
    several = own["customers"].sum() > result.profiles[segment].customers
    hints = [f"The largest {_ROWS} of {len(own):,}."] * (len(own) > _ROWS)
    hints += ["A customer counts under each that they bought with."] * bool(several)
    head = [titled(title), "Customers", *(["Revenue", "Of their spend"] if total else ["Share"]), "Of everyone's"]
    return Table(f"{name} by {titled(title).lower()}", head, rows, hint=" ".join(hints))


def _share(part: float, whole: float) -> str:
    return percent(part / whole) if 0 <= part <= whole and whole else "–"
