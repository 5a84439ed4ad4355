"""How the forecast did when it was tested on the shop's own orders."""

from segmentation.analyses.forecast import wording
from segmentation.analyses.forecast.section import tested_for
from segmentation.analyses.forecast.trial import Trial
from segmentation.common.charts import INK
from segmentation.common.formatting import day, money, number, percent
from segmentation.common.sections import SHARE, Bars, KeyFigure, Section, Series, Unit
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation

_CLOSE = 0.15
_TENTHS = ["Best", "2nd", "3rd", *(f"{place}th" for place in range(4, 10)), "Last"]


def section(result: Segmentation) -> Section:
    if isinstance(tested := tested_for(result), str):
        raise SegmentationError(tested)
    has_money = result.outlook.panel.has_money
    what = "revenue" if has_money else "buyers"
    among = f", for a sample of {tested.customers:,} customers" if tested.sampled else ""
    return Section(
        _finding(tested, what),
        lead=f"We made the same forecast on {day(tested.cutoff)}, from earlier orders only{among}, and watched the "
        f"next {tested.horizon} days.",
        key_figures=_key_figures(tested, what, result.currency, has_money),
        exhibits=[
            Bars(
                "Forecast against actual, " + ("spend a customer" if has_money else "share who ordered"),
                _TENTHS,
                [Series("Forecast", tested.forecast_by_tenth), Series("Actual", tested.actual_by_tenth, INK)],
                Unit("money", result.currency) if has_money else SHARE,
                upright=True,
                axis="Tenths of customers, by their forecast",
            )
        ],
        notes=[] if tested.with_season or abs(tested.error) <= _CLOSE else [_SEASON],
        method="The RFM score gives each customer 1 to 5 points each for Recency, Orders and Spend. The Gini says in "
        "one figure how well an order of customers told who would spend, from 0 (no better than a random pick) to 1: "
        f"{tested.gini:.2f} for the forecast, and {tested.rfm_score_gini:.2f} for the score. Below "
        f"{tested.by_luck:.2f} it could be luck.",
    )


_SEASON = "A total misses most where the season turns, as at Christmas. The test made no allowance for it."


def _finding(tested: Trial, what: str) -> str:
    total = wording.missed_by(tested.error)
    if not tested.has_signal:
        return f"The forecast could not tell who would buy, so pick nobody by it. Its total was {total}."
    found = f"The forecast's top tenth went on to bring {percent(tested.top_tenth)} of the {what}"
    return f"{found}, {'and' if abs(tested.error) <= _CLOSE else 'but'} its total was {total}."


def _key_figures(tested: Trial, what: str, currency: str | None, has_money: bool) -> list[KeyFigure]:
    forecast, actual = (
        money(value, currency, short=True) if has_money else number(value) for value in (tested.forecast, tested.actual)
    )
    found = [
        KeyFigure("Top tenth by forecast", percent(tested.top_tenth), f"of the later {what}"),
        KeyFigure("Top tenth by RFM score", percent(tested.rfm_top_tenth), f"of the later {what}"),
        KeyFigure("The total", wording.missed_by(tested.error), f"{forecast} forecast, {actual} actual"),
    ]
    if tested.overdue_came_back is not None and tested.others_came_back is not None:
        others = f"against {percent(tested.others_came_back)} of other repeat customers"
        found.append(KeyFigure("Overdue who came back", percent(tested.overdue_came_back), others))
    return found
