"""The sentences about a forecast. A total never goes without how far off it was in the test."""

from dataclasses import asdict, dataclass
from typing import Any

from segmentation.analyses.forecast.trial import Trial
from segmentation.common.formatting import about, count, money, percent
from segmentation.forecast.likelihood import Values
from segmentation.forecast.model import ForecastModel

NO_SIGNAL = (
    "In its test, the forecast could not tell who would buy from who would not. Do not pick customers by their "
    "chance to order or expected spend."
)


@dataclass(frozen=True)
class Expected:
    """The forecast, added up over some customers. Money is None where the orders have no amounts."""

    customers: int
    buyers: float
    overdue: int
    spend: float | None = None
    overdue_spent_last_year: float | None = None


def expected_from(sums: Values) -> list[Expected]:
    """For each segment, and last for all. `sums` has the fields of each segment, and then of those who are in none."""
    rows = [*sums[:-1].tolist(), sums.sum(axis=0).tolist()]
    return [Expected(int(customers), buyers, int(overdue), *spend) for customers, buyers, overdue, *spend in rows]


def spend(value: float, currency: str | None) -> str:
    return money(about(value), currency, short=True)


def headline(total: Expected, horizon: int, currency: str | None) -> str:
    if total.spend is None:
        ahead = f"About {about(round(total.buyers)):,.0f} of today's customers should order in the next {horizon} days."
    else:
        ahead = f"Today's customers should spend about {spend(total.spend, currency)} in the next {horizon} days."
    if not total.overdue:
        return f"{ahead} No repeat customer is overdue."
    late = f"{count(total.overdue, 'repeat customer')} {'is' if total.overdue == 1 else 'are'} overdue"
    if spent := total.overdue_spent_last_year:
        late += f"; they spent {money(spent, currency, short=True)} in the last year"
    return f"{ahead} {late}."


def how_far_off(tested: Trial | str) -> str:
    return "not tested" if isinstance(tested, str) else f"{missed_by(tested.error)} in the test"


def missed_by(error: float) -> str:
    """
    >>> missed_by(-0.41), missed_by(0.002)
    ('41% too low', 'within 1%')
    """
    return "within 1%" if abs(error) < 0.01 else f"{percent(abs(error))} too {'high' if error > 0 else 'low'}"


def lead(tested: Trial | str) -> str:
    if isinstance(tested, str):
        return f"New customers are not included. This forecast is untested, so take it as a rough guide. {tested}"
    said = f"New customers are not included. Tested on the last {tested.horizon} days, the total was "
    return f"{said}{missed_by(tested.error)}." + ("" if tested.has_signal else f" {NO_SIGNAL}")


def season(model: ForecastModel) -> str:
    if not model.season:
        why = "A horizon this long spans the seasons" if model.horizon > 300 else "That takes two years of orders"
        return f"No allowance is made for the season. {why}."
    change = model.season.spend - 1
    if abs(change) < 0.02:
        return "The season is allowed for: a year ago, these days were about as usual."
    return (
        f"The season is allowed for: a year ago, these days brought {percent(abs(change))} "
        f"{'more' if change > 0 else 'less'} than the customers' habits suggested."
    )


def summary(expected: list[Expected], names: list[str], model: ForecastModel, tested: Trial | str) -> dict[str, Any]:
    """The `forecast` of `summary.json`."""
    *each, total = expected
    content = {"horizon": model.horizon, **_figures(total), "season": model.season and model.season.spend}
    content["segments"] = [{"name": name, **_figures(one)} for name, one in zip(names, each, strict=True)]
    content |= {"caution": lead(tested), "test": None}
    if isinstance(tested, Trial):
        found = {"cutoff": tested.cutoff.isoformat(), "error": tested.error, "has_signal": tested.has_signal}
        content["test"] = asdict(tested) | found
    return content


def _figures(expected: Expected) -> dict[str, Any]:
    return {
        "customers": expected.customers,
        "expected_buyers": expected.buyers,
        "expected_spend": expected.spend,
        "overdue": expected.overdue,
        "overdue_spent_last_year": expected.overdue_spent_last_year,
    }
