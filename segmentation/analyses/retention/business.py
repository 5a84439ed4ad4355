"""How the business is doing: the latest period against the one before, and each month's new and returning custom."""

import math
from collections.abc import Callable
from dataclasses import asdict

from segmentation.analyses.retention.months import Months, month_code, month_name, months_of, span
from segmentation.analyses.retention.periods import Period, by_month, latest
from segmentation.common.charts import INK
from segmentation.common.formatting import percent
from segmentation.common.sections import NUMBER, Bars, KeyFigure, Section, Series, Unit
from segmentation.errors import SegmentationError
from segmentation.intake.orders.counting import NO_CUSTOMER
from segmentation.segments.fitting import Segmentation
from segmentation.shop.features import MONETARY

_MOST_MONTHS = 36
_KNOWN_ONLY = "Sales with no known customer are not counted, so the accounts will show more."
_BEFORE = {12: "the year before", 3: "the three months before", 1: "the month before"}


def section(result: Segmentation) -> Section:
    months = months_of(result)
    if not months.complete:
        raise SegmentationError("The orders cover no whole calendar month. Export a longer period to see a trend.")
    has_money = MONETARY in result.data.features
    unit = Unit("money", result.data.currency) if has_money else NUMBER
    now, before, a_year_ago = latest(months)

    def size(period: Period) -> float:
        return period.revenue if has_money else period.orders

    def figure(label: str, value: Callable[[Period], float], written: Callable[[float], str]) -> KeyFigure:
        return KeyFigure(label, written(value(now)), f"{_change(value(now), value(before))} {then}" if before else "")

    then = _BEFORE[len(now.months)]
    figures = [
        figure("Revenue" if has_money else "Orders", size, unit.write),
        figure("Active customers", lambda period: period.customers, NUMBER.write),
        KeyFigure(
            "Repeat rate", percent(now.repeat_rate), f"{percent(before.repeat_rate)} in {then}" if before else ""
        ),
        *([figure("Average order", lambda period: period.average_order, unit.write)] if has_money else []),
    ]
    said = f"Revenue was {figures[0].value}" if has_money else f"There were {figures[0].value} orders"
    change = figures[0].comparison
    if a_year_ago:  # the season cannot flatter this one
        lead = f"It was {change}, which the season may explain." if before else ""
        change = f"{_change(size(now), size(a_year_ago))} a year earlier"
    elif not before:
        lead = "The orders do not go back far enough for a comparison."
    else:
        lead = "Part of that may be the season. The orders do not go back far enough to compare with last year." * (
            len(now.months) < 12
        )
    return Section(
        f"{said} in {span(now.months)}{f', {change}' if change else ''}.",
        lead=lead,
        key_figures=figures,
        exhibits=[_by_month(months, unit, has_money)],
        notes=[
            *[f"{month_name(months.ended.stop)} is not over, so it is left out."] * months.has_open_month,
            *[_KNOWN_ONLY] * any(line.reason == NO_CUSTOMER for line in result.data.receipt.left_out),
        ],
        method="An active customer ordered in the period, and the repeat rate is the share of them who did so on more "
        "than one day. A customer is new in the month of their first order. In an export's first months, old customers "
        "look new too, so those months are grey and are never compared with.",
        summary={
            name: period and asdict(period) | {"months": [month_code(month) for month in period.months]}
            for name, period in (("latest", now), ("before", before), ("a_year_earlier", a_year_ago))
        },
    )


def _change(now: float, before: float) -> str:
    """
    >>> _change(120, 100), _change(80, 100), _change(100.1, 100)
    ('up 20% on', 'down 20% on', 'level with')
    """
    if math.isnan(now) or not before > 0:
        return "not comparable with"
    change = now / before - 1
    return "level with" if abs(change) < 0.005 else f"{'up' if change > 0 else 'down'} {percent(abs(change))} on"


def _by_month(months: Months, unit: Unit, has_money: bool) -> Bars:
    table = by_month(months, has_money).loc[months.complete[-_MOST_MONTHS:]]
    early = table.index < months.early.stop
    series = [
        Series("Returning customers", table["returning"].tolist()),
        Series("New customers", table["new"].mask(early).tolist(), "#E69F00"),
        Series("First seen, perhaps not new", table["new"].where(early).tolist(), INK),
    ]
    return Bars(
        f"{'Revenue' if has_money else 'Orders'} by month",
        [month_name(month) for month in table.index],
        [each for each in series if not all(value is None or math.isnan(value) for value in each.values)],
        unit,
        stacked=True,
        upright=True,
    )
