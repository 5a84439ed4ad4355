"""From rows of an export to orders that count, in SQL that also runs on PostgreSQL and Spark.

`line_columns` gives each row's typed values, and `marked_sql` gives each row its net amount
and the reason, if any, why it is left out.
"""

from datetime import date
from decimal import Decimal
from functools import partial

from segmentation.common.database import literal, literals
from segmentation.intake import identity
from segmentation.intake.cell_sql import Cells, agreed_sql, case_sql, joined_sql
from segmentation.intake.filters import row_filters
from segmentation.intake.filters.digests import digest
from segmentation.intake.orders import amounts
from segmentation.intake.orders.profit import profit_columns, profit_sql
from segmentation.intake.orders.statuses import status_sql
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import Choices

REPEATED = "Also in a later file"
PASTED = "Pasted in twice"
NO_CUSTOMER = "No customer"
OTHER_CURRENCY = "In another currency: "
NO_CURRENCY = "No currency"
NO_DATE = "No date"
FUTURE = "Dated in the future"
NO_AMOUNT = "No amount"
WRONG_DATE, WRONG_AMOUNT, NOT_A_CUSTOMER = "Date taken for a mistake", "Amount taken for a mistake", "Not one customer"

_WHO = ("customer", *identity.CLUES)
_ORDER_LEVEL = (*_WHO, "day", "status", "currency", "mistaken")


def line_columns(choices: Choices, cells: Cells) -> dict[str, str]:
    """The typed columns of `lines`. Those whose role is not in the file are not there."""
    roles, buyers = choices.columns, identity.BuyersCells(cells, choices.columns)
    columns = {"customer": identity.customer_sql(choices, buyers), "day": cells.day(roles["date"][0])}
    columns |= identity.clue_columns(roles, buyers)
    if "order" in roles:
        order = joined_sql([cells.identifier(header) for header in roles["order"]])
        columns["order_id"] = f"CASE WHEN LOWER({order}) NOT IN ({literals(words.BLANKS)}) THEN {order} END"
    if "payment" in roles:
        columns["payment"] = cells.identifier(roles["payment"][0])
    columns |= amounts.money_columns(choices, cells)
    if choices.skip_amount:
        mistaken = ", ".join(f"{Decimal(amount):f}" for amount in choices.skip_amount)
        columns["mistaken"] = f"CAST({columns['amount']} IN ({mistaken}) AS INTEGER)"
    if status := status_sql(choices, cells):
        columns["status"] = status
    if "currency" in roles:
        columns["currency"] = f"UPPER({cells.text(roles['currency'][0])})"
    columns |= row_filters.columns(choices.where, cells, columns["amount"])
    return columns | profit_columns(choices, partial(amounts.role_sql, choices, cells))


def filled_sql(columns: list[str], choices: Choices) -> str:
    """`lines`, with blank order-level cells filled from the order's other rows, and with guests made known."""
    values = {column: f"l.{column}" for column in columns}
    source, priced = "lines AS l", "l.amount IS NOT NULL"
    if "order_id" in columns:
        shared = [column for column in columns if column in _ORDER_LEVEL or column.startswith(row_filters.PREFIX)]
        keys = [key for key in ("file", "order_id") if key in columns]
        # An id that several customers share is no evidence of whose a row is.
        picks = [agreed_sql(column) if column in _WHO else f"MIN({column}) AS {column}" for column in shared]
        gaps = " OR ".join(f"{column} IS NULL" for column in [*shared, "amount"] if column not in identity.CLUES)
        source += f""" LEFT JOIN (
            SELECT {", ".join([*keys, *picks])}, MAX(amount) AS paid FROM lines
            WHERE order_id IN (SELECT order_id FROM lines WHERE {gaps}) GROUP BY {", ".join(keys)}
        ) AS siblings ON {" AND ".join(f"l.{key} = siblings.{key}" for key in keys)}"""
        values |= {column: f"COALESCE(l.{column}, siblings.{column})" for column in shared}
        # A line with no amount rests on its order's total: not on a refund, nor on another buyer's row.
        priced += " OR (COALESCE(siblings.paid, -1) >= 0 AND (l.customer IS NULL OR siblings.customer IS NOT NULL))"
    joins, values["customer"] = identity.resolved_sql({key: values[key] for key in _WHO if key in values}, choices)
    selected = ", ".join(f"{value} AS {column}" for column, value in values.items() if column not in identity.CLUES)
    return f"SELECT {selected}, ({priced}) AS priced FROM {source}{joins}"


def marked_sql(columns: list[str], choices: Choices) -> str:
    """The rows of `filled`, each with its `net` money and the `reason` why it does not count, if any."""
    columns = [column for column in columns if column not in identity.CLUES]
    has = set(columns)
    net = "amount - CASE WHEN amount >= 0 THEN COALESCE(refund, 0) ELSE 0 END" if "refund" in has else "amount"
    if choices.amount_is == "order" and "order_id" in has:
        same = [c for c in ("file", "order_id", "payment", "customer", "day", "status", "amount") if c in has]
        first = [
            *["pasted NULLS FIRST"] * ("pasted" in has),
            *row_filters.kept_first(choices.where),
            *["refund DESC"] * ("refund" in has),
        ]
        place = f"ROW_NUMBER() OVER (PARTITION BY {', '.join(same)} ORDER BY {', '.join(first or ['day'])})"
        net = f"CASE WHEN order_id IS NULL OR {place} = 1 THEN {net} ELSE 0 END"
    reasons = {}
    if "fault" in has:
        reasons["fault IS NOT NULL"] = "CAST(fault AS VARCHAR)"
    if "pasted" in has:
        reasons["pasted"] = literal(PASTED)
    if "repeated" in has:
        reasons["repeated"] = literal(REPEATED)
    reasons |= unwanted(has, choices)
    if "currency" in has and (foreign := other_currencies(choices)):
        net = f"CASE WHEN {' OR '.join(foreign)} THEN NULL ELSE {net} END"
    reasons["day IS NULL"] = literal(NO_DATE)
    reasons[future_sql("day")] = literal(FUTURE)
    reasons["NOT priced"] = literal(NO_AMOUNT)
    if choices.skip_day:
        reasons[f"day IN ({', '.join(literal(date.fromisoformat(d)) for d in choices.skip_day)})"] = literal(WRONG_DATE)
    if "mistaken" in has:
        reasons["mistaken = 1"] = literal(WRONG_AMOUNT)
    if choices.skip_customer:
        reasons[f"MD5(LOWER(customer)) IN ({literals(map(digest, choices.skip_customer))})"] = literal(NOT_A_CUSTOMER)
    profit = [f"{sql} AS profit"] if (sql := profit_sql(has, choices, f"({net})")) else []
    return f"SELECT {', '.join([*columns, *profit])}, {net} AS net, {case_sql(reasons)} AS reason FROM filled"


def unwanted(has: set[str], choices: Choices) -> dict[str, str]:
    """The conditions that leave out a row with these columns whatever its date and amount, each with its reason."""
    one_total = "order_id" in has and "amount" in choices.columns and not choices.amount_is
    reasons = row_filters.unwanted(choices.where, one_total=one_total)
    if "status" in has:
        reasons["status <> ''"] = "'Status: ' || status"
    if "currency" in has:
        reasons |= other_currencies(choices)
    return reasons | {"customer IS NULL": literal(NO_CUSTOMER)}


def other_currencies(choices: Choices, currency: str = "currency") -> dict[str, str]:
    """The conditions under which a row's money cannot be added to the file's, each with its reason."""
    other = f"{literal(OTHER_CURRENCY)} || {currency}"
    if choices.no_currency == "only":
        return {f"{currency} IS NOT NULL": other}
    unnamed = {f"{currency} IS NULL": literal(NO_CURRENCY)} if choices.no_currency == "skip" else {}
    return unnamed | ({f"{currency} <> {literal(choices.currency)}": other} if choices.currency else {})


def future_sql(day: str) -> str:
    return f"{day} > CURRENT_DATE + INTERVAL 1 DAY"  # it is already tomorrow somewhere
