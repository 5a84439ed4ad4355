"""The five-by-five grid, and what each RFM group holds."""

import numpy as np
import pandas as pd

from segmentation.analyses.customers.facts import Facts
from segmentation.analyses.rfm import scores
from segmentation.analyses.rfm.crossing import cross
from segmentation.analyses.rfm.scores import FM, GRID, GROUP, PARTS, SCORE, R
from segmentation.common.formatting import count, money, percent
from segmentation.common.sections import Cell, Heatmap, Section, Table
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import Group, compare
from segmentation.shop.features import MONETARY, RECENCY

_METHOD = (
    "Each customer gets 1 to 5 points for how lately they ordered, for their orders and for their spend: one point, "
    "and one more for each full fifth of the customers who do worse. Equal figures get equal points, so where most "
    "customers ordered once, some scores stay empty. The group follows from the first score and the mean of the "
    "other two, rounded up. The scores rank today's customers, and play no part in finding the segments."
)


def section(result: Segmentation) -> Section:
    """The standard RFM groups. Its tables are `rfm_scores`, with a row a customer, and `rfm_by_segment`."""
    if not scores.can_score(result):
        raise SegmentationError("The standard RFM groups need each customer's last order, orders and spend.")
    facts = Facts(result)
    own = {column: scores.column_of(result, column) for column in (GROUP, SCORE, *PARTS)}
    figures = pd.DataFrame(
        {column: facts.column(own.get(column, column)) for column in (GROUP, R, FM, RECENCY, MONETARY)}
    )
    totals = figures.groupby(GROUP, observed=True)[MONETARY].agg(customers="size", revenue="sum")
    if totals.empty:
        raise SegmentationError("No customer has all of a last order, orders and spend, which the RFM groups need.")
    rows: list[list[str | Cell]] = [
        [
            Cell(str(name), group=Group(str(name), compare(own[GROUP], "in", str(name)))),
            f"{customers:,}",
            percent(customers / len(figures)),
            money(revenue, result.currency),
        ]
        for name, customers, revenue in totals.itertuples()
    ]
    richest, unscored = totals["revenue"].idxmax(), len(figures) - totals["customers"].sum()
    return Section(
        f"Of the standard RFM groups, “{richest}” has spent most: "
        f"{money(totals['revenue'][richest], result.currency, short=True)} "
        f"from {count(totals['customers'][richest], 'customer')}.",
        exhibits=[_grid(figures, own), Table("The RFM groups", ["Group", "Customers", "Share", "Spend"], rows)],
        notes=[f"No scores for {count(unscored, 'customer')} with refunds only or a blank figure."] if unscored else [],
        method=_METHOD,
        summary={"groups": totals.round(2).rename_axis("name").reset_index().to_dict("records")},
        files={
            "rfm_scores": lambda: facts.frame(["customer_id", "segment", *own.values()], np.arange(len(figures))),
            "rfm_by_segment": lambda: cross(facts, own[GROUP]).download(),
        },
    )


def _grid(figures: pd.DataFrame, own: dict[str, str]) -> Heatmap:
    sizes, longest = figures.groupby([R, FM]).size(), figures.groupby(R)[RECENCY].max()
    cells = [[(r, fm) for r in range(1, 6)] for fm in range(5, 0, -1)]

    def group(r: int, fm: int) -> Group:
        title = f"{GRID[r, fm]}: recency {r}, orders and spend {fm}"
        return Group(title, compare(own[R], "in", r) & compare(own[FM], "in", fm))

    latest = f" A 5 for recency is an order within {count(longest[5], 'day')}." if 5 in longest else ""
    return Heatmap(
        "Customers by score",
        ["5 most", "4", "3", "2", "1 least"],
        ["1 long ago", "2", "3", "4", "5 lately"],
        [[int(sizes.get(cell, 0)) for cell in row] for row in cells],
        corner="Orders, spend",
        groups=[[group(*cell) if cell in sizes else None for cell in row] for row in cells],
        captions=[[GRID[cell] for cell in row] for row in cells],
        hint=f"Recency runs across.{latest}",
    )
