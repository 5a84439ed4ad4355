"""From rows of an export to orders that count, in SQL that also runs on PostgreSQL and Spark.

`line_columns` gives each row's typed values, and `marked_sql` gives each row its net amount
and the reason, if any, why it is left out.
"""

from typing import Protocol

from segmentation.common.database import literal, literals
from segmentation.intake.digests import digests
from segmentation.intake.profit import profit_columns, profit_sql
from segmentation.intake.roles import headings
from segmentation.intake.values.numbers import MONEY_TYPE
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import Choices

REPEATED = "Also in a later file"
FILTERED = "Left out by your filter"
NO_CUSTOMER = "No customer"
OTHER_CURRENCY = "In another currency: "
NO_DATE = "No date"
FUTURE = "Dated in the future"
NO_AMOUNT = "No amount"

_ORDER_LEVEL = ("customer", "email", "day", "status", "currency", "excluded")


class Cells(Protocol):
    """SQL for a source column's value: parsed from text in a file, cast in a warehouse table."""

    def text(self, header: str) -> str: ...
    def identifier(self, header: str) -> str: ...
    def number(self, header: str, sql_type: str) -> str: ...
    def day(self, header: str) -> str: ...


def status_word_sql(text: str) -> str:
    return f"REPLACE(REPLACE(REPLACE(LOWER({text}), 'wc-', ''), '-', ' '), '_', ' ')"


def status_word(text: str) -> str:
    return text.strip().lower().replace("wc-", "").replace("-", " ").replace("_", " ")


def no_sale_statuses(choices: Choices) -> list[str]:
    counted = set(map(status_word, choices.count_status))
    return sorted({*words.NO_SALE, *map(status_word, choices.skip_status)} - counted)


def sum_sql(values: list[str]) -> str:
    """A blank counts as zero beside a filled cell, and blanks alone stay blank."""
    if len(values) == 1:
        return values[0]
    total = " + ".join(f"COALESCE({value}, 0)" for value in values)
    return f"CASE WHEN COALESCE({', '.join(values)}) IS NOT NULL THEN {total} END"


def customer_sql(choices: Choices, cells: Cells) -> str:
    value = _joined([cells.identifier(header) for header in choices.columns["customer"]])
    nobody = [*words.BLANKS, *words.GUESTS, *(["0"] if choices.zero_is == "guest" else [])]
    return f"""CASE WHEN {value} LIKE '%@%' THEN LOWER({value})
        WHEN LOWER({value}) NOT IN ({literals(nobody)}) THEN {value} END"""


def excluded_sql(choices: Choices, cells: Cells) -> str:
    """1 where the analyst's filter matches, 0 where it does not, NULL where the cell is blank."""
    value = f"LOWER({cells.text(choices.exclude_column or '')})"
    unwanted = literals(value.strip().lower() for value in choices.exclude_values)
    concealed = f" OR MD5({value}) IN ({literals(digests(choices))})" if digests(choices) else ""
    return f"CASE WHEN {value} IN ({unwanted}){concealed} THEN 1 WHEN {value} IS NOT NULL THEN 0 END"


def line_columns(choices: Choices, cells: Cells) -> dict[str, str]:
    """The typed columns of `lines`. Those whose role is not in the file are not there."""
    roles = choices.columns

    def total(role: str, sql_type: str = MONEY_TYPE) -> str:
        return sum_sql([_in_units(header, cells.number(header, sql_type), sql_type) for header in roles[role]])

    columns = {"customer": customer_sql(choices, cells), "day": cells.day(roles["date"][0])}
    if roles.get("email", roles["customer"]) != roles["customer"]:
        email = cells.text(roles["email"][0])
        columns["email"] = f"CASE WHEN {email} LIKE '%@%' THEN LOWER({email}) END"
    if "order" in roles:
        order = _joined([cells.identifier(header) for header in roles["order"]])
        columns["order_id"] = f"CASE WHEN LOWER({order}) NOT IN ({literals(words.BLANKS)}) THEN {order} END"
    if "amount" in roles or "quantity" not in roles:
        amount = total("amount" if "amount" in roles else "price")
    else:
        amount = f"TRY_CAST({total('quantity', 'DOUBLE')} * {total('price', 'DOUBLE')} AS {MONEY_TYPE})"
    if "type" in roles:
        is_refund = f"{status_word_sql(cells.text(roles['type'][0]))} IN ({literals(words.REFUND_TYPES)})"
        amount = f"CASE WHEN {is_refund} THEN -ABS({amount}) ELSE {amount} END"
    columns["amount"] = amount
    if "refund" in roles:
        columns["refund"] = f"ABS({total('refund')})"
        if "unconverted" in roles:
            share = f"ABS({total('refund', 'DOUBLE')} / NULLIF({total('unconverted', 'DOUBLE')}, 0))"
            columns["refund"] = f"TRY_CAST({share} * {amount} AS {MONEY_TYPE})"
    if status := _status_sql(choices, cells):
        columns["status"] = status
    if "currency" in roles:
        columns["currency"] = f"UPPER({cells.text(roles['currency'][0])})"
    if choices.exclude_column and choices.exclude_values:
        columns["excluded"] = excluded_sql(choices, cells)
    return columns | profit_columns(choices, total)


def _in_units(header: str, value: str, sql_type: str) -> str:
    in_cents = headings.fits(headings.IN_CENTS, header)
    return f"CAST(CAST({value} AS DOUBLE) / 100 AS {sql_type})" if in_cents else value


def _joined(values: list[str]) -> str:
    if len(values) == 1:
        return values[0]
    parts = " || ' ' || ".join(f"COALESCE({value}, '')" for value in values)
    return f"NULLIF(TRIM({parts}), '')"


def _status_sql(choices: Choices, cells: Cells) -> str | None:
    """The status that says there was no sale, '' for any other, and NULL where the row has none."""
    statuses = [status_word_sql(cells.text(header)) for header in choices.columns.get("status", ())]
    no_sale = no_sale_statuses(choices)
    cases = [f"WHEN {status} IN ({literals(no_sale)}) THEN {status}" for status in statuses]
    if "cancelled" in choices.columns and "cancelled" in no_sale:
        cancelled = f"LOWER({cells.text(choices.columns['cancelled'][0])})"
        cases.append(f"WHEN {cancelled} NOT IN ({literals([*words.BLANKS, *words.NO, '-'])}) THEN 'cancelled'")
    cases += [f"WHEN {status} IS NOT NULL THEN ''" for status in statuses]
    return f"CASE {' '.join(cases)} END" if cases else None


def filled_sql(columns: list[str]) -> str:
    """`lines`, with blank order-level cells filled from the order's other rows, and guests known by e-mail."""
    values = {column: f"l.{column}" for column in columns}
    source, priced = "lines AS l", "l.amount IS NOT NULL"
    if "order_id" in columns:
        shared = [column for column in _ORDER_LEVEL if column in columns]
        keys = [key for key in ("file", "order_id") if key in columns]
        # An id that several customers share is no evidence of whose a row is.
        agreed = "CASE WHEN MIN({0}) = MAX({0}) THEN MIN({0}) END AS {0}"
        picks = [(agreed if column in ("customer", "email") else "MIN({0}) AS {0}").format(column) for column in shared]
        source += f""" LEFT JOIN (
            SELECT {", ".join([*keys, *picks])}, COUNT(amount) AS amounts FROM lines
            WHERE order_id IN (
                SELECT order_id FROM lines WHERE {" OR ".join(f"{column} IS NULL" for column in [*shared, "amount"])}
            ) GROUP BY {", ".join(keys)}
        ) AS siblings ON {" AND ".join(f"l.{key} = siblings.{key}" for key in keys)}"""
        values |= {column: f"COALESCE(l.{column}, siblings.{column})" for column in shared}
        priced += " OR COALESCE(siblings.amounts, 0) > 0"
    if "email" in columns:
        source += f""" LEFT JOIN (
            SELECT email, MIN(customer) AS customer FROM lines
            WHERE email IN (SELECT email FROM lines WHERE customer IS NULL) GROUP BY email
        ) AS accounts ON {values["email"]} = accounts.email"""
        values["customer"] = f"COALESCE({values['customer']}, accounts.customer, {values['email']})"
    if "refund" in columns:  # a ledger may hold a refund on a row of its own
        values["amount"] = "COALESCE(l.amount, -NULLIF(l.refund, 0))"
        priced += " OR COALESCE(l.refund, 0) > 0"
    selected = ", ".join(f"{value} AS {column}" for column, value in values.items())
    return f"SELECT {selected}, ({priced}) AS priced FROM {source}"


def marked_sql(columns: list[str], choices: Choices) -> str:
    """The rows of `filled`, each with its `net` money and the `reason` why it does not count, if any."""
    has = set(columns)
    net = "amount - CASE WHEN amount >= 0 THEN COALESCE(refund, 0) ELSE 0 END" if "refund" in has else "amount"
    if choices.amount_is == "order" and "order_id" in has:
        same = [column for column in ("file", "order_id", "customer", "day", "status", "amount") if column in has]
        first = [key for column, key in (("excluded", "excluded"), ("refund", "refund DESC")) if column in has]
        place = f"ROW_NUMBER() OVER (PARTITION BY {', '.join(same)} ORDER BY {', '.join(first or ['day'])})"
        net = f"CASE WHEN order_id IS NULL OR {place} = 1 THEN {net} ELSE 0 END"
    reasons = {}
    if "fault" in has:
        reasons["fault IS NOT NULL"] = "CAST(fault AS VARCHAR)"
    if "file" in has and choices.overlap != "both":
        key = "COALESCE(order_id, CAST(amount AS VARCHAR))" if "order_id" in has else "amount"
        reasons[f"file < MAX(file) OVER (PARTITION BY {key}, customer, day)"] = literal(REPEATED)
    reasons |= unwanted(has, choices)
    if "currency" in has and choices.currency:
        net = f"CASE WHEN currency <> {literal(choices.currency)} THEN NULL ELSE {net} END"
    reasons["day IS NULL"] = literal(NO_DATE)
    reasons[future_sql("day")] = literal(FUTURE)
    reasons["NOT priced"] = literal(NO_AMOUNT)
    cases = " ".join(f"WHEN {condition} THEN {reason}" for condition, reason in reasons.items())
    profit = [f"{sql} AS profit"] if (sql := profit_sql(has, choices, f"({net})")) else []
    return f"SELECT {', '.join([*columns, *profit])}, {net} AS net, CASE {cases} END AS reason FROM filled"


def unwanted(has: set[str], choices: Choices) -> dict[str, str]:
    """The conditions that leave out a row with these columns whatever its date and amount, each with its reason."""
    reasons = {}
    if "excluded" in has:
        reasons[f"COALESCE(excluded, {int('' in choices.exclude_values)}) = 1"] = literal(FILTERED)
    if "status" in has:
        reasons["status <> ''"] = "'Status: ' || status"
    if "currency" in has and choices.currency:
        reasons[f"currency <> {literal(choices.currency)}"] = f"{literal(OTHER_CURRENCY)} || currency"
    return reasons | {"customer IS NULL": literal(NO_CUSTOMER)}


def future_sql(day: str) -> str:
    return f"{day} > CURRENT_DATE + INTERVAL 1 DAY"  # it is already tomorrow somewhere
