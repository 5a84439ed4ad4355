"""The forecast's formulas, written once, in SQL that runs here and in a warehouse.

`rows` is a query for `customer`, `day`, `net` money and whether each is a `purchase`. A customer's orders of one day
are one purchase.
"""

from dataclasses import astuple

from segmentation.common.database import double
from segmentation.forecast.model import ForecastModel, Season
from segmentation.shop.features import CHANCE, EXPECTED_SPEND, OVERDUE
from segmentation.shop.rhythm import FEWEST_DAYS, USUAL_GAPS

YEAR = 365
SPENT_LAST_YEAR, USUAL_GAP = "spent_last_year", "usual_gap"


def habits_sql(rows: str, as_of: str) -> str:
    """All that the forecast knows of each customer. `as_of` is SQL for a date; later rows are not seen."""
    return f"""
        SELECT customer AS customer_id,
            COUNT(DISTINCT CASE WHEN purchase THEN age END) AS purchases,
            MIN(CASE WHEN purchase THEN age END) AS silent,
            MAX(CASE WHEN purchase THEN age END) AS known,
            CAST(GREATEST(COALESCE(SUM(net), 0), 0) AS DOUBLE) AS spent,
            CAST(GREATEST(COALESCE(SUM(CASE WHEN age < {YEAR} THEN net END), 0), 0) AS DOUBLE) AS spent_last_year
        FROM (SELECT customer, net, purchase, DATE_DIFF('day', day, {as_of}) AS age FROM ({rows}) AS given) AS aged
        WHERE age >= 0
        GROUP BY customer"""


def figures_sql(model: ForecastModel, habits: str) -> str:
    """The columns of the table `habits`, and the forecast, for those who have made a purchase."""
    # PostgreSQL would work out logs of bare numbers in decimals, which is slow.
    r, alpha, a, b, gap = (f"CAST({double(each)} AS DOUBLE)" for each in (*astuple(model.buying), model.shop_gap))
    season, horizon = model.season or Season(), double(model.horizon)
    gone = f"{a} / ({b} + purchases - 1) * EXP(LEAST(50, shape * LN(scale / (scale - silent))))"

    def any_in(days: str) -> str:
        # PostgreSQL stops at an exponent that overflows or underflows.
        return f"(1 - EXP(GREATEST(-50, shape * LN(scale / (scale + {days})))))"

    figures = {CHANCE: f"alive * {any_in(double(model.horizon * season.purchases))}"}
    if spending := model.spending:
        p, q, gamma = map(double, astuple(spending))
        each = f"{p} * ({gamma} + spent) / ({p} * purchases + {q} - 1)"
        figures[EXPECTED_SPEND] = f"expected_purchases * {each} * {double(season.spend)}"
    columns = ", ".join(f"{sql} AS {figure}" for figure, sql in figures.items())
    late = f"purchases > 1 AND silent > {USUAL_GAPS} * usual_gap AND silent > {FEWEST_DAYS} AND silent <= {YEAR}"
    return f"""
        SELECT *, {columns}, CASE WHEN {late} THEN 'yes' ELSE 'no' END AS {OVERDUE}
        FROM (
            SELECT *, alive * {any_in(f"leaving * {horizon}")} / leaving AS expected_purchases
            FROM (
                SELECT *, 1 / (1 + {gone}) AS alive
                FROM (
                    SELECT *, {r} + purchases - 1 AS shape, {alpha} + known AS scale,
                        {a} / ({a} + {b} + purchases) AS leaving,
                        (known - silent + {gap}) / purchases AS usual_gap
                    FROM {habits} WHERE purchases > 0
                ) AS rates
            ) AS staying
        ) AS buying"""


def beside_sql(customers: str, model: ForecastModel, habits: str) -> str:
    """The table `customers` with the forecast's columns. Someone with refunds only is expected to do nothing."""
    numbers = [CHANCE, *([EXPECTED_SPEND, SPENT_LAST_YEAR] if model.spending else [])]
    return f"""
        SELECT own.*, {", ".join(f"COALESCE(ahead.{column}, 0) AS {column}" for column in numbers)},
            COALESCE(ahead.{OVERDUE}, 'no') AS {OVERDUE}
        FROM {customers} AS own LEFT JOIN ({figures_sql(model, habits)}) AS ahead
            ON own.customer_id = ahead.customer_id"""
