"""What each segment leaves as profit, and how many of its customers lose money."""

import json
import math

import numpy as np
import pandas as pd

from segmentation.common.formatting import customers_of, percent
from segmentation.common.sections import Action, Bars, Cell, Section, Series, Table, Unit
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import Group, compare
from segmentation.shop.features import MONETARY, PROFIT

_A_LOSS = -0.005  # less is rounding


def section(result: Segmentation) -> Section:
    data, k = result.data, result.k
    if not {PROFIT, MONETARY} <= set(data.features) or data.table[PROFIT].isna().all():
        raise SegmentationError("No column gives a profit or a cost, so there is no margin to show.")
    own, spend = data.table[PROFIT].to_numpy(float), data.table[MONETARY].to_numpy(float)

    def each(values: np.ndarray, labels: np.ndarray = result.labels) -> list[float]:
        return np.bincount(labels, np.nan_to_num(values), k + 1)[:k].tolist()

    revenue, profit, losers, lost = each(spend), each(own), each(own < _A_LOSS), each(own * (own < _A_LOSS))
    costed = each(spend * ~np.isnan(own))
    if data.orders:
        lines = data.lines
        known = lines.within(data.lookback) & ~np.isnan(lines.profit)
        costed = each(lines.revenue * known, result.labels[lines.customer])
    margins = [earned / sold if sold > 0 else math.nan for earned, sold in zip(profit, costed, strict=True)]
    unit, names, worst = Unit("money", data.currency), result.model.names, int(np.argmin(lost))
    groups = [
        Group(f"{name} who lose money", compare("segment", "in", name) & compare(PROFIT, "<", _A_LOSS))
        for name in names
    ]
    rows: list[list[str | Cell]] = [
        [
            Cell(segment.name, segment.colour),
            unit.write(revenue[i]),
            unit.write(profit[i]),
            percent(margins[i]),
            Cell(f"{losers[i]:,.0f} of {result.profiles[i].customers:,}", group=groups[i] if losers[i] else None),
        ]
        for i, segment in enumerate(result.model.segments)
    ]
    whole = f"The profit is {unit.write(sum(profit))}"
    whole += f", a margin of {percent(sum(profit) / sum(costed))}" if sum(costed) > 0 else ""
    losing = f"{losers[worst]:,.0f} of the {result.profiles[worst].customers:,} {customers_of(names[worst])}"
    unknown = sum(revenue) - sum(costed)
    figures = {
        "segment": names,
        "revenue": revenue,
        "profit": profit,
        "margin": margins,
        "lose_money": np.array(losers, int),
    }
    review = f"Review the prices and discounts of the {customers_of(names[worst])} who lose money"
    return Section(
        f"{whole}, but {losing} lose{'s' * (losers[worst] == 1)} money."
        if losers[worst]
        else f"{whole}, and no customer loses money.",
        exhibits=[
            Bars("Revenue and profit", names, [Series("Revenue", revenue), Series("Profit", profit)], unit),
            Table("Margin", ["Segment", "Revenue", "Profit", "Margin", "Lose money"], rows),
        ],
        notes=[f"{unit.write(unknown)} of revenue has no cost, and is left out of the profit and the margin."]
        * (abs(unknown) > 0.5),
        method="A customer loses money when the profit on all their orders together is below zero. A line that was "
        "sold at a loss still counts as a purchase.",
        files={"margins": lambda: pd.DataFrame(figures).round(6)},
        summary={"segments": json.loads(pd.DataFrame(figures).to_json(orient="records"))},
        actions=[
            Action(review, groups[worst].title, int(losers[worst]), -lost[worst], "lost on them", groups[worst], 2)
        ]
        * (-lost[worst] > 0.02 * abs(sum(profit))),
    )
