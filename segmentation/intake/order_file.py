"""An order file, understood: the table `marked` in DuckDB, from which customers follow for any date."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal

import pandas as pd

from segmentation.common import formatting, progress
from segmentation.common.database import Database, literal, literals
from segmentation.common.formatting import quoted
from segmentation.errors import Doubt, SegmentationError, Unmapped
from segmentation.intake import contacts, counting, meaning, profit
from segmentation.intake.accounting import left_out_rows, receipt_of, settle_currency
from segmentation.intake.doubts import Doubts
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.values.cells import BLANK_ROW, TOTALS, ParsedCells
from segmentation.intake.values.numbers import MONEY_TYPE
from segmentation.shop import vocabulary
from segmentation.shop.choices import Choices
from segmentation.shop.customers import Customers
from segmentation.shop.features import ORDER_FEATURES, PROFIT
from segmentation.shop.orders import BY_VALUE, Orders
from segmentation.shop.receipt import LATER
from segmentation.shop.rfm import OrderIds

BAD_DATE, BAD_AMOUNT = "Date cannot be read", "Amount cannot be read"
MAX_LOOKBACK = 36_500


@dataclass(frozen=True, eq=False)
class History:
    text: TextTable
    database: Database
    choices: Choices
    order_ids: OrderIds
    first_day: date
    last_day: date
    statuses: dict[str, int]
    """Rows for each status in the file."""
    carried: dict[str, str]
    """Each carried column's name, and the column of `marked` that holds it."""
    broken: list[str]
    notes: tuple[str, ...]
    accepted: tuple[Doubt, ...] = ()

    @cached_property
    def orders(self) -> Orders:
        choices, roles = self.choices, self.choices.columns
        by_order = self.order_ids == "shared" and "amount" in roles and choices.amount_is != "line"
        stated: Literal["profit", "cost"] = "profit" if "profit" in roles else "cost"
        return Orders(
            self.database,
            self.order_ids,
            self.first_day,
            self.last_day,
            {header: f"product_{i}" for i, header in enumerate(roles.get("product", ()))},
            {
                title: cell
                for title, cell in self.carried.items()
                if title == "country" or title not in contacts.CONTACTS
            },
            ("repeated" if choices.amount_is else "once") if by_order else "line",
            choices.cost_is and ("order" if choices.cost_is == "order" else stated),
        )

    @property
    def _own(self) -> dict[str, str]:
        """The carried columns that describe the customer, and not one line or order of theirs."""
        return {t: cell for t, cell in self.carried.items() if t in contacts.CONTACTS or t not in self.orders.varying}

    def customers(self, as_of: date | None = None, lookback: int | None = None) -> Customers:
        as_of = as_of or self.last_day
        check_window(self.first_day, as_of, lookback)
        progress.step("Adding up each customer's orders", 0.7)
        query = f"({self.orders.customers_sql(as_of, lookback)})"
        if self._own:
            query += f" LEFT JOIN ({self._latest_sql()}) USING (customer_id)"
        table = self.database.frame(f"FROM {query} ORDER BY {BY_VALUE}")
        return Customers(
            table,
            (*ORDER_FEATURES, PROFIT) if self.orders.has_profit else ORDER_FEATURES,
            tuple(title for title in self.orders.categories if title in self._own),
            receipt_of(self.database, reason_sql(as_of), self.broken),
            self.choices,
            as_of,
            self.first_day,
            lookback,
            self,
            self.last_day,
            self.orders,
        )

    def refusals(self) -> pd.DataFrame:
        ever = f"contains({self.carried['consent']}, 'n')"
        refusers = f"COALESCE(customer IN (SELECT customer FROM marked WHERE {ever} AND customer NOTNULL), {ever})"
        each_guest = "customer, CASE WHEN customer IS NULL THEN line END"
        return self.database.frame(f"FROM ({self._latest_sql(refusers, each_guest)}) WHERE consent = 'no'")

    def _latest_sql(self, wanted: str = "TRUE", person: str = "customer") -> str:
        # A cancelled or later order still holds the customer's latest address and answer.
        return f"""SELECT customer AS customer_id, {contacts.latest_columns(self.choices.columns, self._own)}
            FROM marked WHERE reason IS DISTINCT FROM {literal(counting.REPEATED)} AND {wanted} GROUP BY {person}"""

    def left_out(self, as_of: date | None, reason: str | None = None) -> pd.DataFrame:
        return left_out_rows(self.text, self.database, reason_sql(as_of or self.last_day), self.broken, reason)


def check_window(first_day: date, as_of: date, lookback: int | None) -> None:
    if as_of < first_day:
        raise SegmentationError(
            f"The as-of date, {formatting.day(as_of)}, is before the first order, on "
            f"{formatting.day(first_day)}. Pick a later date."
        )
    if lookback is not None and not 1 <= lookback <= MAX_LOOKBACK:
        raise SegmentationError(
            f"The look-back must be between 1 and {MAX_LOOKBACK:,} days, or left empty for all history."
        )


def reason_sql(as_of: date) -> str:
    return f"COALESCE(reason, CASE WHEN day > {literal(as_of)} THEN {literal(LATER)} END)"


def read_history(text: TextTable, choices: Choices, doubts: Doubts) -> History:
    """Parse and clean an order file whose roles are known."""
    roles = choices.columns
    headers = [header for role, group in roles.items() if role != "date" for header in group]
    cells = ParsedCells(text, choices, [*headers, *filter(None, [choices.exclude_column])], [roles["date"][0]])
    database = cells.database
    statuses, skipped = meaning.statuses(text, cells)
    choices = replace(choices, skip_status=skipped, zero_is=choices.zero_is or meaning.what_zero_is(cells))

    carried = contacts.contact_columns(roles, cells)
    carried |= {title: cells.text(header) for header, title in contacts.column_names(roles.get("category", ())).items()}
    columns, written_currency = _load_lines(cells, choices, list(carried.values()))
    choices = replace(choices, date_order=cells.choices.date_order, decimal=cells.choices.decimal)

    progress.step("Checking the orders", 0.55)
    database.run(f"CREATE VIEW filled AS {counting.filled_sql(columns)}")
    database.run(
        f"CREATE VIEW marked AS {counting.marked_sql(columns, replace(choices, currency=None, amount_is=None))}"
    )
    currencies = {written_currency: 1} if written_currency else {}
    if "currency" in columns:
        currencies = meaning.currencies(database)
    choices = replace(choices, currency=settle_currency(currencies, choices.currency))
    order_ids: OrderIds = "none"
    if "order_id" in columns:
        order_ids = "shared" if database.has_repeats("SELECT order_id FROM lines") else "unique"
    if order_ids == "shared" and "amount" in roles and not choices.amount_is:
        choices = choices.answered("amount_is", meaning.what_amount_is(database, roles["amount"][0]))
    cost_is = profit.what_cost_is(database.rows, columns, choices)
    choices = choices.answered("cost_is", cost_is and (choices.cost_is or cost_is))
    if order_ids == "none" and "file" in columns and not choices.overlap:
        meaning.ask_about_overlap(database)
    # Windows and joins are paid for once; a plain file needs neither, nor a second copy in memory.
    plain = order_ids != "shared" and not {"file", "email"} & set(columns)
    kept = [column for column in columns if column != "email"]  # it has served to find the guests' accounts
    database.run("DROP VIEW marked")
    database.run(f"CREATE {'VIEW' if plain else 'TABLE'} marked AS {counting.marked_sql(kept, choices)}")
    if not plain:
        database.run("DROP VIEW filled; DROP TABLE lines")

    first_day, last_day = database.row("SELECT min(day), max(day) FROM marked WHERE reason IS NULL")
    if first_day is None:
        receipt_of(database, "reason", cells.broken)  # raises, with the reasons
    titles = {title: f"carried_{i}" for i, title in enumerate(carried)}
    notes = (*meaning.notes(text, choices, order_ids), *profit.profit_notes(choices))
    return History(text, database, choices, order_ids, first_day, last_day, statuses, titles, cells.broken, notes)


def _load_lines(cells: ParsedCells, choices: Choices, carried: list[str]) -> tuple[list[str], str | None]:
    """Replace the table `cells` by the typed table `lines`. Returns its columns, and any one written currency."""
    roles, database = choices.columns, cells.database
    columns = counting.line_columns(choices, cells)
    money = roles.get("amount") or roles["price"]
    currency, by_row = (None, None) if "currency" in roles else cells.currency(money)
    if by_row:
        columns["currency"] = by_row
    numeric = [*money, *roles.get("refund", ()), *(() if "amount" in roles else roles.get("quantity", ()))]
    bad_amount = " OR ".join(cells.unreadable(header, cells.number(header, MONEY_TYPE)) for header in numeric)
    day = columns["day"]
    faults = {
        "blank": BLANK_ROW,
        f"labelled_total AND {day} IS NULL": TOTALS,
        cells.unreadable(roles["date"][0], day): BAD_DATE,
        bad_amount: BAD_AMOUNT,
    }
    cases = " ".join(f"WHEN {condition} THEN {literal(fault)}" for condition, fault in faults.items())
    columns["fault"] = f"CAST(CASE {cases} END AS ENUM({literals(faults.values())}))"
    columns["line"] = "CAST(cells.rowid AS INTEGER)"
    if len(cells.table.parts) > 1:
        columns["file"] = "file"
    columns |= {f"product_{i}": cells.text(header) for i, header in enumerate(roles.get("product", ()))}
    if "amount" in roles and "price" in roles:  # to share an order's total out over its lines
        factors = [roles[role][0] for role in ("price", "quantity") if role in roles]
        columns["weight"] = " * ".join(cells.number(header, "DOUBLE") for header in factors)
    columns |= {f"carried_{i}": sql for i, sql in enumerate(carried)}
    selected = ", ".join(f"{sql} AS {column}" for column, sql in columns.items())
    database.run(f"CREATE TABLE lines AS SELECT {selected} FROM cells {cells.joins}; DROP TABLE cells")

    # A totals row, labelled or not, is not money in the file. One with a date must also add up, as Total is a firm.
    database.run(
        f"""UPDATE lines SET fault = {literal(TOTALS)}, amount = NULL {", refund = NULL" if "refund" in columns else ""}
        WHERE fault = {literal(TOTALS)} OR (day IS NULL AND customer IS NULL AND amount <> 0
            AND abs(amount - (SELECT sum(amount) FROM lines
                WHERE day NOTNULL OR (customer NOTNULL AND fault IS DISTINCT FROM {literal(TOTALS)}))) < 0.5)
            OR CASE WHEN abs(amount - (SELECT sum(amount) / 2 FROM lines WHERE day NOTNULL HAVING count(*) > 3)) < 0.25
                THEN regexp_full_match(customer, {literal(vocabulary.TOTALS)}) END"""
    )
    rows = dict(database.rows("SELECT fault, count(*) FROM lines GROUP BY 1"))
    for fault, header in ((BAD_DATE, roles["date"][0]), (BAD_AMOUNT, money[0])):
        if rows.get(fault, 0) > rows.get(None, 0):
            raise Unmapped(f"Most values in {quoted(header)} cannot be read. Give its role to another column.")
    if "file" in columns:  # the later export is the one that reaches the later day
        ranked = "row_number() OVER (ORDER BY max(day) FILTER (day <= current_date + 1) NULLS FIRST, file)"
        database.run(
            f"""UPDATE lines SET file = place FROM (SELECT file AS given, {ranked} AS place FROM lines GROUP BY file)
            WHERE file = given"""
        )
    return list(columns), currency
