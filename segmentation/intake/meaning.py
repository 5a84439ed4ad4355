"""What an order file's rows mean for the business, decided once from the whole file, or else asked."""

import re
from collections.abc import Iterator
from typing import Any, Literal, Protocol

from segmentation.common import formatting
from segmentation.common.database import Database, literal
from segmentation.common.formatting import count, quoted
from segmentation.errors import Question
from segmentation.intake import counting
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.roles import headings
from segmentation.intake.roles.finder import vendor_of
from segmentation.intake.values.cells import ParsedCells
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import Choices, Roles
from segmentation.shop.rfm import OrderIds

_ENOUGH_TO_TELL = 5
MAX_STATUSES = 200


class Queries(Protocol):
    """Runs portable SQL on `marked`, here or in a warehouse."""

    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...


def money_header(roles: Roles) -> str:
    """The column whose sign tells a refund from a purchase."""
    return (roles.get("amount") or roles.get("quantity") or roles["price"])[0]


def statuses(text: TextTable, cells: ParsedCells) -> tuple[dict[str, int], tuple[str, ...]]:
    roles, found = cells.choices.columns, []
    negative = f"regexp_matches({text.cell(money_header(roles))}, '[(−-]')"
    for header in roles.get("status", ()):
        found += cells.database.rows(
            f"""SELECT lower({cells.text(header)}), count(*), bool_or({negative})
            FROM cells WHERE {text.cell(header)} NOTNULL AND NOT labelled_total
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {MAX_STATUSES}"""
        )
    return judge_statuses(text, cells.choices, found)


def judge_statuses(
    text: TextTable, choices: Choices, found: list[tuple[Any, ...]]
) -> tuple[dict[str, int], tuple[str, ...]]:
    """The rows for each status, and which of them mean no sale beyond those that always do.

    `found` has each status in lower case, its rows, and whether any of them is negative.
    """
    roles, rows = choices.columns, dict[str, int]()
    prefixed = refund_rows = False
    for status, held, negative in found:
        word = counting.status_word(status)
        rows[word] = rows.get(word, 0) + held
        prefixed = prefixed or status.startswith("wc-")
        refund_rows = refund_rows or (word in words.REFUNDED and bool(negative))
    vendor = vendor_of(text, {*rows, *(["wc-"] if prefixed else [])})
    skipped = {status for status in rows if re.fullmatch(words.NO_SALE_HINT, status)} - set(words.NO_SALE)
    skipped |= {*(vendor.no_sale if vendor else ()), *words.payments_in_ledger(rows.keys())}
    # A refunded order is left out only where nothing else takes its money back.
    if rows and "refund" not in roles and "type" not in roles and not refund_rows:
        skipped |= {"refunded", *(rows.keys() & set(words.REFUNDED))}
    return rows, tuple(sorted(skipped | set(map(counting.status_word, choices.skip_status))))


def what_zero_is(cells: ParsedCells) -> Literal["guest", "customer"] | None:
    roles = cells.choices.columns
    cell, customer = cells.table.cell(roles["customer"][0]), cells.identifier(roles["customer"][0])
    if not cells.database.rows(f"FROM cells WHERE {cell} IN ('0', '0.0') LIMIT 1"):
        return None
    return judge_zero(cells.database, roles, customer)


def judge_zero(database: Queries, roles: Roles, customer: str) -> Literal["guest", "customer"]:
    """Shops give every guest the id 0, but so does a list of customers that is counted from 0.

    `customer` is SQL for the id in `cells`.
    """
    [(zero, busiest)] = database.rows(
        f"""SELECT MAX(CASE WHEN id = '0' THEN n END), MAX(CASE WHEN id <> '0' THEN n END)
        FROM (SELECT {customer} AS id, COUNT(*) AS n FROM cells GROUP BY 1) AS ids"""
    )
    return "guest" if "email" in roles or (zero or 0) > 2 * (busiest or 0) else "customer"


def currencies(database: Queries) -> dict[str, int]:
    """The rows that would count, in each currency."""
    counted = "SELECT currency, COUNT(*) FROM marked WHERE reason IS NULL AND currency IS NOT NULL GROUP BY 1"
    return dict(database.rows(f"{counted} ORDER BY 2 DESC, 1 LIMIT 500"))


def what_amount_is(database: Queries, header: str) -> str | None:
    """An order's total repeated on each of its lines, or each line's own amount. Decided once for the file."""
    long_orders = """(
        SELECT order_id, MIN(amount) AS low, MAX(amount) AS high, COUNT(*) AS n FROM marked
        WHERE reason IS NULL AND order_id IS NOT NULL AND amount <> 0
        GROUP BY order_id, customer, day, amount < 0 HAVING COUNT(*) > 1
    ) AS long_orders"""
    [(several, constant, amounts)] = database.rows(
        f"SELECT COUNT(*), COUNT(CASE WHEN low = high THEN 1 END), COUNT(DISTINCT low) FROM {long_orders}"
    )
    if not several:
        return None
    if constant == several and amounts >= _ENOUGH_TO_TELL:
        return "order"
    if constant < 0.9 * several:
        return "line"
    [(order, amount, rows)] = database.rows(
        f"SELECT order_id, low, n FROM {long_orders} WHERE low = high ORDER BY order_id, low, n LIMIT 1"
    )
    raise Question.between(
        f"Order {quoted(order)} has {rows} rows that each say {amount:,.2f} in {quoted(header)}, and the rest of "
        "the file does not settle what that means. What did the order come to?",
        "amount_is",
        {
            "order": f"{amount:,.2f}: each row repeats the order's total",
            "line": f"{amount * rows:,.2f}: each row has its own amount",
        },
    )


def ask_about_overlap(database: Database) -> None:
    rows, first, last = database.row(
        f"SELECT count(*), min(day), max(day) FROM marked WHERE reason = {literal(counting.REPEATED)} AND day NOTNULL"
    )
    if rows:
        raise Question.between(
            f"The files overlap: {count(rows, 'row')} from {formatting.day(first)} to {formatting.day(last)} have the "
            "same customer, day and amount in two files, and there is no order id. Are they the same orders?",
            "overlap",
            {"once": "The same orders: count them once", "both": "Different orders: count both"},
        )


def notes(text: TextTable, choices: Choices, order_ids: OrderIds) -> Iterator[str]:
    roles = choices.columns
    if order_ids == "none":
        yield "There is no order id, so a customer's purchases on one day count as one order."
    if choices.amount_is == "order":
        yield "Each row repeats its order's total, which is counted once."
    elif choices.amount_is == "line" or order_ids == "none" or "amount" not in roles:
        yield "Every row adds its own amount. Rows that repeat exactly are kept, as real line items do repeat."
    if "amount" not in roles:
        yield ("The amount is quantity times unit price." if "quantity" in roles else "The amount is the price.")
        if any(
            re.search("discount|rabatt|remise|descuento|desconto|sconto|korting", header.lower())
            for header in text.headers
        ):
            yield "The discount column is not taken off. If it holds money, give it the role “Refunded amount”."
    if headings.fits(headings.IN_CENTS, header := (roles.get("amount") or roles["price"])[0]):
        yield f"{quoted(header)} is in hundredths, and is divided by 100."
    if "unconverted" in roles and "refund" in roles:
        yield "Refunds are converted at each row's own rate."
    if roles.get("email", roles["customer"]) != roles["customer"]:
        yield "A guest is known by their e-mail address, and joins the account that has the same one."
    elif choices.zero_is:
        yield (
            "Customer 0 is taken to mean any guest." if choices.zero_is == "guest" else "Customer 0 is one customer."
        )
