"""A forecast in a warehouse: it is fitted here on a sample of purchases, and the engine applies it to everyone."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from segmentation.analyses.forecast import wording
from segmentation.analyses.forecast.trial import trial
from segmentation.common.database import Database, literal
from segmentation.forecast.formulas import SPENT_LAST_YEAR
from segmentation.forecast.model import ForecastModel
from segmentation.forecast.panel import Panel, check_enough, one_in
from segmentation.segments.model import Model
from segmentation.shop.features import CHANCE, EXPECTED_SPEND, OVERDUE
from segmentation.warehouse import sql, steps
from segmentation.warehouse.engine import Remote


@dataclass(frozen=True)
class Learnt:
    model: ForecastModel
    panel: Panel


def learn(marked: Remote, as_of: date, horizon: int, has_money: bool) -> Learnt:
    """A sample's totals for each day come back, with numbers in place of their ids."""
    seen = f"SELECT * FROM ({steps.PURCHASES}) AS counted WHERE day <= {literal(as_of)}"
    buyers = "SELECT customer, MIN(day) AS since, MAX(day) AS until FROM seen WHERE purchase GROUP BY customer"
    remote = Remote(marked.engine, marked.steps | {"seen": seen, "buyers": buyers})
    [(customers, repeat_buyers, first, last)] = remote.rows(
        "SELECT COUNT(*), COUNT(CASE WHEN until > since THEN 1 END), MIN(since), MAX(until) FROM buyers"
    )
    check_enough((last - first).days + 1 if customers else 0, repeat_buyers)
    every = one_in(customers, repeat_buyers)
    rows = remote.rows(
        f"""SELECT place, DATE_DIFF('day', day, {literal(as_of)}), SUM(net), COUNT(CASE WHEN purchase THEN 1 END)
        FROM seen JOIN (
            SELECT customer AS chosen, ROW_NUMBER() OVER (ORDER BY draw) AS place
            FROM (SELECT customer, MD5(customer) AS draw FROM buyers ORDER BY draw LIMIT {customers // every}) AS lowest
        ) AS drawn ON customer = chosen GROUP BY place, day"""
    )
    database = Database(days=pd.DataFrame(np.array(rows, float), columns=["customer", "age", "net", "purchases"]))
    database.run(
        f"""CREATE TABLE panel AS SELECT customer, {literal(as_of)} - CAST(age AS INTEGER) AS day,
            CAST(net AS DECIMAL(38, 6)) AS net, purchases > 0 AS purchase FROM days"""
    )
    panel = Panel(database, has_money, first, last, every == 1)
    return Learnt(panel.fit(horizon), panel)


def summary(
    learnt: Learnt, model: Model, features: tuple[str, ...], customers: Remote, currency: str | None
) -> dict[str, Any]:
    """The `forecast` of `summary.json`. Its totals are of everyone, and its test is of the sample."""
    k, late = len(model.segments), f"CASE WHEN {OVERDUE} = 'yes' THEN 1 ELSE 0 END"
    summed = ["1", CHANCE, late, *([EXPECTED_SPEND, f"{late} * {SPENT_LAST_YEAR}"] if learnt.model.spending else [])]
    place = sql.nearest_sql(model, features, [str(i) for i in range(k + 1)])
    sums = np.zeros((k + 1, len(summed)))
    for position, *values in Remote(customers.engine, customers.steps | sql.distance_steps(model, features)).rows(
        f"""SELECT place, {", ".join(f"SUM({each})" for each in summed)}
        FROM (SELECT *, {place} AS place FROM distances) AS places GROUP BY place"""
    ):
        sums[position] = values
    expected, horizon = wording.expected_from(sums), learnt.model.horizon
    content = wording.summary(expected, model.names, learnt.model, trial(learnt.panel, horizon))
    return {"headline": wording.headline(expected[-1], horizon, currency), **content}
