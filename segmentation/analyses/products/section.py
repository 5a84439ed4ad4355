"""What the segments buy: one segment in full for the page, and all of them side by side for the story."""

import numpy as np
import pandas as pd

from segmentation.analyses.products.facts import column_of
from segmentation.analyses.products.origins import origins_table
from segmentation.analyses.products.sales import FEWEST_BUYERS, Companion, Sales
from segmentation.common import progress
from segmentation.common.formatting import count, customers_of, percent, quoted, shortened
from segmentation.common.sections import NUMBER, Action, Bars, Cell, Exhibit, Section, Series, Table, Unit
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import Group, compare

_ROWS, _LEADS = 8, 5
_STANDS_OUT = 1.15
_METHOD = (
    "Revenue is net of refunds. Where only the order has a total, it is shared over its lines by quantity times price, "
    "or else evenly. A product is typical of a segment when it takes a larger share of their spend than of everyone's; "
    "one with few buyers must stand out more. Postage, fees and adjustments are not ranked."
)


def levels(result: Segmentation) -> list[str]:
    """The columns that name a product, finest first."""
    return list(result.data.orders.products) if result.data.orders else []


def section(result: Segmentation, level: str | None = None) -> Section:
    """What each segment buys. `level` is one of the product columns, such as the category, and else the finest."""
    if level and level not in levels(result):
        raise SegmentationError(f"{quoted(level)} is not a product column. Give it the role “product” as well.")
    sales = _sales(result, level)
    first = next(i for i in range(result.k) if sales.top(sales.size[i], 1))

    def first_of(segment: int, codes: list[int]) -> str | Cell:
        return _product(sales, segment, codes[0]) if codes else "–"

    rows: list[list[str | Cell]] = [
        [Cell(segment.name, segment.colour), first_of(i, sales.top(sales.size[i], 1)), first_of(i, _typical(sales, i))]
        for i, segment in enumerate(result.model.segments)
    ]
    suggestions = [_suggestion(sales, i, _companions(sales, i)) for i in range(result.k)]
    return Section(
        _headline(sales, first),
        exhibits=[
            _chart(sales, first),
            Table("Each segment", ["Segment", "Best seller", "Most typical of them"], rows, words=True),
        ],
        method=_METHOD,
        summary={
            "level": sales.title,
            "best_sellers": {
                name: [sales.names[code] for code in sales.top(sales.size[i], _LEADS)]
                for i, name in enumerate(result.model.names)
            },
        },
        files={
            "products": sales.table,
            "also_bought": lambda: _pairings(sales),
            "origins": lambda: origins_table(result),
        },
        actions=sorted(filter(None, suggestions), key=lambda action: -(action.money or action.customers))[:1],
    )


def of_segment(result: Segmentation, segment: int, level: str | None = None) -> Section:
    sales = _sales(result, level)
    if not sales.top(sales.size[segment], 1):
        raise SegmentationError(f"{customers_of(result.model.names[segment])} bought no named product in this period.")
    companions = _companions(sales, segment)
    suggestion = _suggestion(sales, segment, companions)
    tables = [
        _by_revenue(sales, segment) if sales.revenue.any() else None,
        _by_people(sales, segment, "Bought by the most", sales.buyers[segment], listed=True),
        _most_typical(sales, segment),
        _by_people(sales, segment, "In their first order", sales.first_buyers[segment], listed=False),
        _also_bought(sales, segment, companions),
    ]
    return Section(
        _headline(sales, segment),
        lead=f"Next step: {suggestion.text[0].lower()}{suggestion.text[1:]}." if suggestion else "",
        exhibits=[table for table in tables if table and table.rows],
        notes=_notes(sales, segment),
        method=_METHOD,
    )


def _sales(result: Segmentation, level: str | None = None) -> Sales:
    result.data.history("Telling what customers buy")
    if not (known := levels(result)):
        raise SegmentationError(
            "No column names a product. Open an export with line items, or give a column the role Product on Data."
        )
    progress.step("Adding up the products", 0.3)
    sales = Sales(result, level if level in known else known[0])
    if not (sales.size[: result.k] * sales.goods > 0).any():
        raise SegmentationError(f"The column {quoted(sales.title)} names no product that these customers bought.")
    return sales


def _headline(sales: Sales, segment: int) -> str:
    code, name = sales.top(sales.size[segment], 1)[0], customers_of(sales.result.model.names[segment])
    best, buyers = shortened(sales.names[code], 45), count(sales.buyers[segment, code], "buyer")
    if not sales.revenue.any():
        return f"{name} most often buy {best}: {buyers}."
    return f"{name} spend most on {best}: {_money(sales, sales.revenue[segment, code])} from {buyers}."


def _chart(sales: Sales, segment: int) -> Exhibit:
    codes, own = sales.top(sales.size[segment], _ROWS), sales.result.model.segments[segment]
    what, unit = ("Revenue", Unit("money", sales.result.data.currency)) if sales.revenue.any() else ("Buyers", NUMBER)
    values = Series(what, sales.size[segment, codes].tolist(), own.colour)
    return Bars(f"{what}: the best sellers in {own.name}", [sales.names[code] for code in codes], [values], unit)


def _by_revenue(sales: Sales, segment: int) -> Table:
    revenue, margins = sales.revenue[segment], sales.lines.orders.has_profit
    rows: list[list[str | Cell]] = [
        [
            _product(sales, segment, code),
            _money(sales, revenue[code]),
            percent(revenue[code] / revenue.sum()) if 0 < revenue[code] <= revenue.sum() else "–",
            *([percent(sales.margin[segment, code])] if margins else []),
        ]
        for code in sales.top(revenue, _ROWS)
    ]
    return Table("Top by revenue", ["Product", "Revenue", "Of their spend", *["Margin"] * margins], rows)


def _by_people(sales: Sales, segment: int, title: str, people: np.ndarray, listed: bool) -> Table:
    size = sales.result.profiles[segment].customers
    rows: list[list[str | Cell]] = [
        [
            _product(sales, segment, code) if listed else sales.names[code],
            f"{people[code]:,}",
            percent(people[code] / size),
        ]
        for code in sales.top(people, _ROWS)
    ]
    return Table(title, ["Product", "Buyers", "Of the segment"], rows)


def _typical(sales: Sales, segment: int) -> list[int]:
    typical = sales.typical[segment]
    return sales.top(typical * (typical >= _STANDS_OUT) * (sales.buyers[segment] >= FEWEST_BUYERS), _ROWS)


def _most_typical(sales: Sales, segment: int) -> Table:
    rows: list[list[str | Cell]] = [
        [
            _product(sales, segment, code),
            f"{sales.lift[segment, code]:.1f} times",
            f"{sales.buyers[segment, code]:,}",
        ]
        for code in _typical(sales, segment)
    ]
    return Table("Most typical of them", ["Product", "Share of spend, against everyone's", "Buyers"], rows)


def _companions(sales: Sales, segment: int) -> list[Companion]:
    return sales.companions(segment, sales.top(sales.size[segment], _LEADS))


def _also_bought(sales: Sales, segment: int, companions: list[Companion]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            _product(sales, segment, each.product),
            sales.names[each.other],
            f"{percent(each.both / each.buyers)}, against {percent(each.usual_share)} of all",
            Cell(f"{each.buyers - each.both:,}", group=_not_yet(sales, segment, each)),
        ]
        for each in companions
    ]
    return Table("What else they buy", ["Buyers of", "Also buy", "How many do", "Not yet"], rows, words=True)


def _pairings(sales: Sales) -> pd.DataFrame:
    rows = [
        (name, sales.names[each.product], sales.names[each.other], each.buyers, each.both)
        for segment, name in enumerate(sales.result.model.names)
        for each in _companions(sales, segment)
    ]
    return pd.DataFrame(rows, columns=["segment", "product", "also_bought", "buyers", "bought_both"])


def _suggestion(sales: Sales, segment: int, companions: list[Companion]) -> Action | None:
    """The pairing that is likeliest to win buyers: many have yet to buy the other, and many like them did."""
    best = max(companions, key=lambda each: (each.buyers - each.both) * each.both / each.buyers, default=None)
    if not best or best.buyers - best.both < FEWEST_BUYERS:
        return None
    people, group = best.buyers - best.both, _not_yet(sales, segment, best)
    text = (
        f"Suggest {sales.names[best.other]} to the {people:,} {customers_of(sales.result.model.names[segment])} "
        f"who bought {sales.names[best.product]} without it"
    )
    spent = float(sales.revenue[segment, best.other] / sales.buyers[segment, best.other])
    why = f"{percent(best.both / best.buyers)} of its buyers in the segment take both."
    worth = spent * people or None
    return Action(text, group.title, people, worth, "if all spent on it as its buyers do", group, 1, why)


def _not_yet(sales: Sales, segment: int, pair: Companion) -> Group:
    buyers, other = _buyers(sales, segment, pair.product), sales.names[pair.other]
    lacking = ~compare(column_of(sales.result, sales.title), "in", other)
    return Group(f"{buyers.title} but not {other}", buyers.condition & lacking)


def _buyers(sales: Sales, segment: int, code: int) -> Group:
    name, product = sales.result.model.names[segment], sales.names[code]
    bought = compare(column_of(sales.result, sales.title), "in", product)
    return Group(f"{name} who bought {product}", compare("segment", "in", name) & bought)


def _product(sales: Sales, segment: int, code: int) -> Cell:
    return Cell(sales.names[code], group=_buyers(sales, segment, code))


def _notes(sales: Sales, segment: int) -> list[str]:
    notes = [] if _typical(sales, segment) else ["No product stands out: they buy much what everyone does."]
    if rest := round(float(sales.revenue[segment][~sales.goods].sum()), 2):
        notes.append(f"Postage, fees, adjustments and unnamed lines come to {_money(sales, rest)}, and are not ranked.")
    return notes


def _money(sales: Sales, value: float) -> str:
    return Unit("money", sales.result.data.currency).write(float(value))
