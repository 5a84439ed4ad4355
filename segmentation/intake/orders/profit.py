"""Each row's profit, from a column of profits or of costs, in SQL that also runs on PostgreSQL and Spark."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from segmentation.common.formatting import quoted
from segmentation.shop.choices import Choices

_OF_ONE_UNIT = r"(?i)unit|each|per.?(item|piece)|st(ü|ue?)ck|einzel|stuk"
_ROWS_LOOKED_AT = 200_000


def profit_columns(choices: Choices, number: Callable[[str], str]) -> dict[str, str]:
    """The typed columns that `profit_sql` needs. `number` gives the SQL for a role's value."""
    roles = choices.columns
    if "profit" in roles:
        return {"stated_profit": number("profit")}
    if "cost" not in roles or not roles.keys() & {"amount", "price"}:
        return {}
    return {"cost": number("cost")} | ({"units": number("quantity")} if "quantity" in roles else {})


def profit_sql(columns: Collection[str], choices: Choices, net: str) -> str | None:
    """NULL on a row whose cost is not known, as a blank is not a cost of nothing. A refund gives the cost back."""
    if "stated_profit" in columns:
        profit = "stated_profit"
    elif "cost" in columns:
        cost = "ABS(cost * units)" if choices.cost_is == "unit" and "units" in columns else "ABS(cost)"
        profit = f"COALESCE({net}, 0) - CASE WHEN amount < 0 THEN -{cost} ELSE {cost} END"
    else:
        return None
    # An order's own figure counts on the one row that bears its total.
    return f"CASE WHEN {net} <> 0 THEN {profit} END" if choices.cost_is == "order" else profit


def what_cost_is(
    rows: Callable[[str], list[tuple[Any, ...]]], columns: Collection[str], choices: Choices
) -> str | None:
    """Whether the cost or profit is that of the row, of one unit, or of the whole order. `rows` queries `marked`."""
    if not (column := next((each for each in ("stated_profit", "cost") if each in columns), None)):
        return None
    if "order_id" in columns and "amount" in choices.columns and choices.amount_is != "line":
        [(several, constant)] = rows(
            f"""SELECT COUNT(*), COUNT(CASE WHEN low = high THEN 1 END) FROM (
                SELECT MIN({column}) AS low, MAX({column}) AS high FROM marked
                WHERE reason IS NULL AND order_id IS NOT NULL AND (amount IS NULL OR amount > 0)
                GROUP BY order_id, customer, day HAVING COUNT(*) > 1 AND COUNT({column}) > 0
            ) AS long_orders"""
        )
        if several and constant > 0.95 * several:
            return "order"
    if "units" not in columns:
        return "line"
    if re.search(_OF_ONE_UNIT, choices.columns["cost"][0]):
        return "unit"
    # Costs follow prices, so the true reading is the one that keeps the margin steadier.
    sold = "COALESCE(weight, amount)" if "weight" in columns else "amount"
    [(as_line, as_unit)] = rows(
        f"""SELECT STDDEV_POP(LN(cost / sold)), STDDEV_POP(LN(cost * units / sold)) FROM (
            SELECT ABS(cost) AS cost, units, {sold} AS sold FROM marked
            WHERE reason IS NULL AND cost <> 0 AND units > 0 AND {sold} > 0 LIMIT {_ROWS_LOOKED_AT}
        ) AS priced"""
    )
    return "unit" if as_line and as_unit < 0.95 * as_line else "line"


def profit_notes(choices: Choices) -> Iterator[str]:
    if choices.cost_is and "profit" not in choices.columns:
        how = {"line": "", "unit": " times the quantity", "order": ", once an order"}[choices.cost_is]
        yield f"Profit is the amount less {quoted(choices.columns['cost'][0])}{how}."
