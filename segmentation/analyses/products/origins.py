"""Where a segment comes from: its people and its money by country, channel or any other category."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from segmentation.analyses.products.facts import column_of
from segmentation.analyses.products.sales import Sales
from segmentation.common.formatting import percent
from segmentation.common.sections import Cell, Table, Unit
from segmentation.segments.fitting import Segmentation
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.shop.conditions import Group, compare
from segmentation.shop.conditions.wording import title as titled
from segmentation.shop.features import MONETARY

_ROWS = 6
_COLUMNS = ["segment", "by", "value", "customers", "revenue"]


def origins(result: Segmentation, segment: int) -> Iterator[Table]:
    orders = result.data.orders
    for title in orders.categories if orders else result.data.categories:
        found = _breakdown(result, title)
        own = found[found["position"] == segment].set_index("value")[["customers", "revenue"]]
        if found["value"].nunique() > 1 and len(own):
            everyone = found.groupby("value")["revenue" if found["revenue"].any() else "customers"].sum()
            yield _table(result, title, segment, own.assign(everyone=everyone / everyone.sum()))


def origins_table(result: Segmentation) -> pd.DataFrame:
    """Every segment by every category, and by the coarser levels of product."""
    orders, names = result.data.lines.orders, np.array([*result.model.names, NOT_SEGMENTED], object)
    parts = [_breakdown(result, title).assign(by=title) for title in [*orders.categories, *list(orders.products)[1:]]]
    tables = [part.assign(segment=names[part["position"]])[_COLUMNS] for part in parts]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_COLUMNS)


def _breakdown(result: Segmentation, title: str) -> pd.DataFrame:
    """The customers and revenue of each segment's `position` and each `value`, largest first."""
    people: np.ndarray
    revenue: np.ndarray
    if result.data.orders:
        sales = Sales(result, title)
        names, people, revenue = sales.names, sales.buyers, sales.revenue
    else:
        codes, values = result.data.table[title].fillna("").factorize()
        names, cells = list(values), result.labels.astype(np.intp) * len(values) + codes
        spend = np.nan_to_num(result.data.table.get(MONETARY, np.zeros(len(cells))))
        size = (result.k + 1) * len(names)
        people, revenue = (np.bincount(cells, each, size).reshape(-1, len(names)) for each in (None, spend))
    cell = np.nonzero((people > 0) | (revenue != 0))
    value = np.array(names, object)[cell[1]]
    found = pd.DataFrame(
        {"position": cell[0], "value": value, "customers": people[cell], "revenue": revenue[cell].round(6)}
    )
    return found.sort_values(["position", "revenue", "customers"], ascending=[True, False, False])


def _table(result: Segmentation, title: str, segment: int, found: pd.DataFrame) -> Table:
    name, unit, total = result.model.names[segment], Unit("money", result.data.currency), found["revenue"].sum()
    column, own = column_of(result, title), found[found["customers"] > 0]
    rows: list[list[str | Cell]] = []
    for value, customers, revenue, everyone in own.head(_ROWS).itertuples():
        condition = compare("segment", "in", name) & compare(column, "in", value)
        shares = [_share(revenue, total) if total else _share(customers, found["customers"].sum())]
        rows.append(
            [
                Cell(value, group=Group(f"{name}: {value}", condition)) if value else Cell("Not given"),
                f"{customers:,}",
                *([unit.write(revenue)] if total else []),
                *shares,
                _share(everyone, 1),
            ]
        )
    several = own["customers"].sum() > result.profiles[segment].customers
    hints = [f"The largest {_ROWS} of {len(own):,}."] * (len(own) > _ROWS)
    hints += ["A customer counts under each that they bought with."] * bool(several)
    head = [titled(title), "Customers", *(["Revenue", "Of their spend"] if total else ["Share"]), "Of everyone's"]
    return Table(f"{name} by {titled(title).lower()}", head, rows, hint=" ".join(hints))


def _share(part: float, whole: float) -> str:
    return percent(part / whole) if 0 <= part <= whole and whole else "–"
