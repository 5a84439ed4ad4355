"""One customer's story: why they are in their segment, what they bought, and what to expect of them."""

from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from segmentation.analyses.customers import wording
from segmentation.analyses.customers.history import History
from segmentation.analyses.customers.membership import place
from segmentation.analyses.forecast.section import tested_for
from segmentation.common import charts
from segmentation.common.formatting import about, count, day, money, percent, quoted
from segmentation.common.sections import Cell, Exhibit, KeyFigure, Plot, Section, Table
from segmentation.errors import SegmentationError
from segmentation.forecast.formulas import USUAL_GAP
from segmentation.segments.fitting import Segmentation
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.shop import features
from segmentation.shop.features import CHANCE, EXPECTED_SPEND, MONETARY, OVERDUE

_MOST_PRODUCTS, _MOST_STEMS = 8, 500
_GREY, _REFUND = "#A3ABC2", "#D55E00"


def customer(result: Segmentation, customer_id: str | int) -> Section:
    """One customer's story. With order history, its tables are `orders`, `months` and `products`.

    >>> from segmentation import segment
    >>> from segmentation.common.resources import SAMPLE_ORDERS
    >>> result = segment(SAMPLE_ORDERS)
    >>> list(customer(result, result.customers["customer_id"][0]).table("months"))
    ['as_of', 'segment']
    """
    ids, wanted = result.data.table["customer_id"], str(customer_id).strip()
    for spelling in (wanted, wanted.lower()):  # an e-mail address is kept in lower case
        if len(rows := np.flatnonzero(ids == spelling)):
            return section(result, int(rows[0]))
    raise SegmentationError(f"There is no customer {quoted(wanted)}. Give an id as the customer list writes it.")


def section(result: Segmentation, row: int) -> Section:
    """`row` is a position in the customer list."""
    values = {**result.data.table.iloc[row], **result.customers.iloc[row]}
    who, exhibits = str(values["customer_id"]), list[Exhibit]()
    files, figures, notes = {}, list[KeyFigure](), list[str]()
    if result.data.orders:
        history = History.of(result, who)
        exhibits = [_timeline(history), _spells(history), *([_products(history)] if len(history.products) else [])]
        files = {"orders": history.orders.copy, "months": history.months.copy, "products": history.products.copy}
    if result.labels[row] == result.k:
        why = f"{NOT_SEGMENTED}: {values['not_segmented_because']}."
    else:
        why = wording.reason(result, values, place(result.model, values))
        exhibits.append(_comparison(result, values))
        figures, notes = _forecast(result, row) if result.can_forecast else ([], [])
    return Section(
        f"Customer {who}",
        lead=why,
        key_figures=figures,
        exhibits=exhibits,
        notes=notes,
        summary={"customer_id": who, "segment": values["segment"]},
        files=files,
    )


def _forecast(result: Segmentation, row: int) -> tuple[list[KeyFigure], list[str]]:
    own, tested = result.outlook.table.iloc[row], tested_for(result)
    notes = [f"Overdue: they used to order about every {count(round(own[USUAL_GAP]), 'day')}."] * (
        own[OVERDUE] == "yes"
    )
    if not isinstance(tested, str) and not tested.has_signal:
        return [], [*notes, "No forecast is given: in this shop, past orders do not tell who orders next."]
    ahead = f"next {result.outlook.model.horizon} days" + ", untested" * isinstance(tested, str)
    figures = [KeyFigure("Chance to order", percent(min(own[CHANCE], 0.999)), ahead)]
    if EXPECTED_SPEND in own:
        figures.append(KeyFigure("Expected spend", money(about(own[EXPECTED_SPEND]), result.currency), ahead))
    return figures, notes


def _colours(result: Segmentation) -> dict[str, str]:
    return {each.name: each.colour for each in result.model.segments} | {NOT_SEGMENTED: _GREY}


def _timeline(history: History) -> Plot:
    """A stem for each order, or each day where there are many, over a band in the colour of each month's segment."""
    result, orders, months = history.result, history.orders, history.months
    has_money, bought = MONETARY in result.data.features, orders["kind"] == "order"
    marks = orders.assign(size=1)
    if len(marks) > _MOST_STEMS:
        marks = marks.groupby(["day", "kind"], as_index=False).sum()
    is_order = marks["kind"] == "order"
    heights = (marks["amount"] if has_money else marks["size"] * is_order).tolist()
    said = [
        f"{day(when)}: {count(size, kind) if size > 1 else kind}"
        + f" of {money(abs(amount), result.currency, cents=True)}{' in all' * (size > 1)}" * has_money
        for when, kind, amount, size in marks.itertuples(index=False)
    ]
    stems = {
        "type": "scatter",
        "mode": "markers",
        "x": list(map(str, marks["day"])),
        "y": heights,
        "marker": {
            "size": 7,
            "color": np.where(is_order, charts.ACCENT, _REFUND).tolist(),
            "symbol": np.where(is_order, "circle", "x").tolist(),
        },
        "error_y": {"array": [0] * len(heights), "arrayminus": heights, "width": 0, "thickness": 1, "color": _GREY},
        "hovertext": list(map(charts.text, said)),
        "hoverinfo": "text",
        "cliponaxis": False,
    }
    colours, start = _colours(result), months["as_of"][0].replace(day=1)
    band = [
        {"type": "rect", "yref": "paper", "x0": str(since), "x1": str(until), "y0": 0, "y1": 0.07}
        | {"fillcolor": colours[segment], "line": {"width": 0}}
        for since, until, segment in zip([start, *months["as_of"]], months["as_of"], months["segment"], strict=False)
    ]
    figure = charts.figure(
        [stems],
        shapes=band,
        xaxis=charts.axis(
            type="date", range=[str(start), str(history.as_of)], showgrid=False, nticks=4, tickangle=0, anchor="free"
        ),
        yaxis=charts.axis(domain=[0.12, 1], rangemode="tozero", nticks=4, visible=has_money),
    )
    refunds = f" and {count((~bought).sum(), 'refund')}" * (not bought.all())
    total = f", {money(orders['amount'].sum(), result.currency)} in all" * has_money
    return Plot(f"{count(bought.sum(), 'order')}{refunds}{total}", figure, height=150, private=True)


def _spells(history: History) -> Table:
    colours, rows = _colours(history.result), list[list[str | Cell]]()
    for segment, months in groupby(history.months.to_dict("records"), lambda month: month["segment"]):
        names = [f"{month['as_of']:%b %Y}" for month in months]
        rows.append([Cell(segment, colours[segment]), " to ".join(dict.fromkeys([names[0], names[-1]]))])
    return Table("Month by month", ["Segment", "At the end of"], rows, private=True)


def _products(history: History) -> Table:
    products, result = history.products, history.result
    width = 2 + (MONETARY in result.data.features)
    rows = [
        [product, f"{orders:,}", money(revenue, result.currency)][:width]
        for product, orders, revenue in products.head(_MOST_PRODUCTS).itertuples(index=False)
    ]
    title = f"Top {len(rows)} of {len(products):,} products" if len(products) > len(rows) else "What they bought"
    return Table(title, ["Product", "Orders", "Spend"][:width], rows, private=True)


def _comparison(result: Segmentation, values: dict[Any, Any]) -> Table:
    placed = place(result.model, values)
    both = (placed.segment, placed.runner_up)
    columns = [pd.Series(values), *(result.profiles[i].median for i in both)]
    rows = [
        [features.measure(f), *(features.amount(f, column[f], result.currency) for column in columns)]
        for f in result.model.features
    ]
    head = ["Figure", "This one", *(f"Typical {result.model.names[i]}" for i in both)]
    return Table("Beside the two nearest segments", head, rows)
