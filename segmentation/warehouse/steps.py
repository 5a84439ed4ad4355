"""The steps from a table to one row a customer. For orders they are intake's own SQL, on casts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from segmentation.common.database import literal
from segmentation.forecast.formulas import beside_sql, habits_sql
from segmentation.forecast.model import ForecastModel
from segmentation.intake.cell_sql import case_sql, sum_sql
from segmentation.intake.filters import row_filters
from segmentation.intake.identity import customer_sql
from segmentation.intake.order_file import order_features
from segmentation.intake.orders import counting
from segmentation.shop.choices import TABLE_ROLES, Choices, Roles
from segmentation.shop.features import FORECAST_FEATURES, ORDER_FEATURES, PROFIT, RECENCY, RFM
from segmentation.shop.filters import FIGURES, why_sql
from segmentation.shop.rfm import rfm_sql
from segmentation.warehouse.cells import CastCells
from segmentation.warehouse.dialects import Steps

PURCHASES = "SELECT customer, day, net, amount >= 0 AS purchase FROM marked WHERE reason IS NULL"
_OURS = (*ORDER_FEATURES, PROFIT, *FORECAST_FEATURES)
_LATEST = "SELECT MAX(day) AS as_of FROM marked WHERE reason IS NULL"


def stored(features: Sequence[str]) -> dict[str, str]:
    """The column of `customers` for each feature. A user's own header could clash with one of ours."""
    return {f: f if f in _OURS else f"feature_{i}" for i, f in enumerate(features, 1)}


def rfm_headers(roles: Roles) -> dict[str, tuple[str, ...]]:
    figures = zip((*TABLE_ROLES, "profit"), (*RFM, PROFIT), strict=True)
    return {feature: roles[role] for role, feature in figures if role in roles}


def order_steps(cells: CastCells, choices: Choices, more: dict[str, str] | None = None) -> Steps:
    """Up to `marked`: every row, with its `net` money and any `reason` why it does not count."""
    columns = counting.line_columns(choices, cells) | (more or {})
    return {
        "cells": cells.select(),
        "lines": _select(columns, "cells"),
        "filled": counting.filled_sql(list(columns), choices),
        "marked": counting.marked_sql(list(columns), choices),
    }


def without_idle_costs(choices: Choices, features: Sequence[str]) -> Choices:
    """A table needs its costs only where profit is a feature, or in a filter."""
    if PROFIT in (*features, *(FIGURES.get(column) for term in choices.where for column in term.columns)):
        return choices
    roles = {role: headers for role, headers in choices.columns.items() if role not in ("cost", "profit")}
    return replace(choices, columns=roles, cost_is=None)


def features_of(choices: Choices, forecast: ForecastModel | None) -> tuple[str, ...]:
    """The numbers that `order_customers` gives."""
    ahead = FORECAST_FEATURES[: 1 + bool(forecast.spending)] if forecast else ()
    return (*order_features(choices.columns), *[PROFIT] * bool(choices.cost_is), *ahead)


def order_customers(
    choices: Choices, as_of: date | None, lookback: int | None, forecast: ForecastModel | None = None
) -> Steps:
    steps, day = _as_of(as_of)
    profit = bool(choices.cost_is)
    everyone = rfm_sql("shared" if "order" in choices.columns else "none", day, lookback, profit=profit)
    if forecast:
        steps |= {"so_far": everyone, "habits": habits_sql(PURCHASES, day)}
        everyone = beside_sql("so_far", forecast, "habits")
    return steps | _filtered(everyone, choices, day)


def table_steps(cells: CastCells, choices: Choices, headers: dict[str, tuple[str, ...]], dated: bool) -> Steps:
    """Up to `marked`, for a customer table. `dated` says that recency is given as the day of the last order."""
    roles, columns = choices.columns, {}
    for feature, column in stored(list(headers)).items():
        if dated and feature == RECENCY:
            day = cells.day(headers[feature][0])
            columns["day"] = f"CASE WHEN NOT {counting.future_sql(day)} THEN {day} END"
        else:
            columns[column] = sum_sql([cells.number(header, "DOUBLE") for header in headers[feature]])
    # A table's rows have no order, so without ids they are numbered by their values.
    row_number = f"CAST(ROW_NUMBER() OVER (ORDER BY {', '.join(columns.values())}) AS VARCHAR)"
    columns["customer"] = customer_sql(choices, cells) if "customer" in roles else row_number
    columns |= row_filters.columns(choices.where, cells)
    if "currency" in roles:
        columns["currency"] = f"UPPER({cells.text(roles['currency'][0])})"
    reasons = counting.unwanted(set(columns), choices)
    return {
        "cells": cells.select(),
        "lines": _select(columns, "cells"),
        "marked": f"SELECT *, {case_sql(reasons)} AS reason FROM lines",
    }


def table_customers(choices: Choices, features: Sequence[str], dated: bool, as_of: date | None) -> Steps:
    steps, day = _as_of(as_of) if dated else ({}, "")
    columns = {"customer_id": "customer"} | {column: column for column in stored(features).values()}
    if dated:
        columns[RECENCY] = f"DATE_DIFF('day', day, {day})"
    return steps | _filtered(f"{_select(columns, 'marked')} WHERE reason IS NULL", choices, day)


def _filtered(everyone: str, choices: Choices, day: str) -> Steps:
    """The step `customers`. Where a filter is on their figures, `judged` comes first and says who is `dropped`."""
    if not (why := why_sql(choices.where, day)):
        return {"customers": everyone}
    judged = f"SELECT *, {why} AS dropped FROM ({everyone}) AS everyone"
    return {"judged": judged, "customers": "SELECT * FROM judged WHERE dropped IS NULL"}


def _as_of(as_of: date | None) -> tuple[Steps, str]:
    return ({}, literal(as_of)) if as_of else ({"latest": _LATEST}, "(SELECT as_of FROM latest)")


def _select(columns: dict[str, str], source: str) -> str:
    return f"SELECT {', '.join(f'{sql} AS {column}' for column, sql in columns.items())} FROM {source}"
