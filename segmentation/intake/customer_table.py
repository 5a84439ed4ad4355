"""A customer table, understood: it already has one row a customer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from segmentation.common import progress
from segmentation.common.database import Database, literal, name
from segmentation.common.formatting import count, quoted
from segmentation.errors import Doubt, SegmentationError, Unmapped
from segmentation.intake import contacts
from segmentation.intake.accounting import left_out_rows, receipt_of
from segmentation.intake.cell_sql import Queries, case_sql, sum_sql
from segmentation.intake.currencies import Totals, settle_currency
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.filters import row_filters
from segmentation.intake.identity import BuyersCells, customer_sql
from segmentation.intake.orders import counting
from segmentation.intake.roles.assigning import numeric_columns
from segmentation.intake.roles.finder import spare_columns
from segmentation.intake.values.cells import BLANK_ROW, TOTALS, ParsedCells
from segmentation.intake.values.dates import day_shaped
from segmentation.intake.values.numbers import MONEY_TYPE
from segmentation.shop import filters
from segmentation.shop.choices import Choices
from segmentation.shop.customers import Customers
from segmentation.shop.features import AVERAGE_ORDER, FREQUENCY, MONETARY, PROFIT, RECENCY, TENURE


@dataclass(frozen=True, eq=False)
class CustomerTable:
    text: TextTable
    database: Database
    choices: Choices
    features: dict[str, str]
    """Each feature's name, and the column of `marked` that holds it."""
    carried: dict[str, str]
    last_day: date | None
    """The latest date of a last order, where the table gives those in place of recency."""
    broken: list[str]
    notes: tuple[str, ...]
    accepted: tuple[Doubt, ...] = ()

    def customers(self, as_of: date | None = None, lookback: int | None = None) -> Customers:
        as_of = table_as_of(self.last_day, as_of, lookback)
        by_value = sorted(self.features, key=lambda feature: (feature != MONETARY, feature.lower()))
        table = self.database.frame(
            f"""{self._everyone_sql(as_of)} WHERE {self._reason_sql(as_of)} IS NULL
            ORDER BY {", ".join(f"{self.features[feature]} DESC" for feature in by_value)}, customer_id"""
        )
        categories = contacts.column_names(self.choices.columns.get("category", ())).values()
        return Customers(
            table,
            tuple(self.features),
            (*(["country"] if "country" in self.carried else []), *categories),
            receipt_of(self.database, self._reason_sql(as_of), self.broken),
            self.choices,
            as_of,
            source=self,
        )

    def refusals(self) -> pd.DataFrame:
        details = ", ".join(f"{cell} AS {name(title)}" for title, cell in self.carried.items())
        return self.database.frame(f"FROM (SELECT customer AS customer_id, {details} FROM marked) WHERE consent = 'no'")

    def left_out(self, as_of: date | None, reason: str | None = None, lookback: int | None = None) -> pd.DataFrame:
        return left_out_rows(self.text, self.database, self._reason_sql(as_of or self.last_day), self.broken, reason)

    def _everyone_sql(self, as_of: date | None) -> str:
        columns = self.features | self.carried
        if as_of:
            columns[RECENCY] = f"{literal(as_of)} - {columns[RECENCY]}"
        selected = ", ".join(f"{sql} AS {name(title)}" for title, sql in columns.items())
        return f"SELECT customer AS customer_id, {selected} FROM marked"

    def _reason_sql(self, as_of: date | None) -> str:
        everyone = f"{self._everyone_sql(as_of)} WHERE reason IS NULL"
        return filters.row_reason_sql("reason", everyone, self.choices.where, literal(as_of) if as_of else "NULL")


def table_as_of(last_day: date | None, as_of: date | None, lookback: int | None) -> date | None:
    """The day that recency counts up to, where the table dates each customer's last order."""
    if lookback or (as_of and not last_day):
        raise SegmentationError(
            "A look-back or an as-of date needs dated orders, and this is a customer table. "
            "Leave them out, or use the order export."
        )
    if as_of and last_day and as_of < last_day:
        raise SegmentationError(
            f"The table has orders up to {last_day}, and its totals cannot be wound back. "
            "Pick that as-of date or a later one."
        )
    return as_of or last_day


def read_table(text: TextTable, choices: Choices) -> CustomerTable:
    """Parse a customer table whose roles are known."""
    roles = choices.columns
    # No recency is as long as 20,000 days, so such a number is a spreadsheet's date.
    dated = [header for header in roles.get("recency", ()) if text.mostly(header, day_shaped)]
    cells = ParsedCells(
        text, choices, list(text.headers), list(dict.fromkeys([*dated, *row_filters.headers(choices.where, "date")]))
    )
    database = cells.database
    features = {
        feature: sum_sql([cells.number(header, "DOUBLE") for header in roles[role]])
        for role, feature in (("recency", RECENCY), ("frequency", FREQUENCY), ("monetary", MONETARY))
        if role in roles and not (dated and role == "recency")
    }
    if dated:
        features = {
            RECENCY: f"CASE WHEN {cells.day(dated[0])} <= current_date + 1 THEN {cells.day(dated[0])} END"
        } | features
    if "profit" in roles:
        features[PROFIT] = sum_sql([cells.number(header, "DOUBLE") for header in roles["profit"]])
    elif {"cost", "monetary"} <= roles.keys():
        costs = sum_sql([cells.number(header, "DOUBLE") for header in roles["cost"]])
        features[PROFIT] = f"({features[MONETARY]}) - ({costs})"
    numeric = numeric_columns(text, roles)
    titles = contacts.column_names(numeric) | {ours: ours for ours in (AVERAGE_ORDER, TENURE) if ours in numeric}
    features |= {titles[header]: value for header, value in cells.features(numeric).items()}
    others = [header for header in spare_columns(text, roles) if header not in numeric and text.sample[header]]
    carried = contacts.contact_columns(roles, BuyersCells(cells, roles))
    if "consent" in carried:
        carried["consent"] = contacts.consent_sql(roles, carried["consent"])
    carried |= {
        title: cells.text(header)
        for header, title in contacts.column_names([*roles.get("category", ()), *others]).items()
    }

    currency, by_row = None, None
    if "currency" in roles:
        by_row = f"upper({cells.text(roles['currency'][0])})"
    elif "monetary" in roles:
        currency, by_row = cells.currency(roles["monetary"])
    reasons = {"blank": literal(BLANK_ROW), "labelled_total": literal(TOTALS)}
    if len(text.headers) > 1 and not text.mostly(text.headers[0], lambda value: " " in value):
        # A sentence or a rule under a column of ids, with nothing beside it, is the report's footer.
        beside = ", ".join(map(text.cell, text.headers[1:]))
        footer = f"CASE WHEN COALESCE({beside}) IS NULL THEN regexp_matches(c0, ' |^[[:punct:]]+$') END"
        reasons[footer] = literal(counting.NO_CUSTOMER)
    reasons |= row_filters.unwanted(choices.where, row_filters.columns(choices.where, cells))
    totals: Totals = {currency: (1, 0.0)} if currency else {}
    if by_row:
        spend = features.get(MONETARY, "0")
        found = database.rows(
            f"""SELECT {by_row}, count(*), COALESCE(sum({spend}), 0) FROM cells {cells.joins}
            WHERE ({by_row} NOTNULL OR {spend} <> 0) AND ({" OR ".join(reasons)}) IS NOT TRUE GROUP BY 1"""
        )
        totals = {code: (rows, float(amount)) for code, rows, amount in found}
    currency = settle_currency(totals, choices, signs_only="currency" not in roles)
    other_currencies = counting.other_currencies(replace(choices, currency=currency), by_row) if by_row else {}
    foreign = " OR ".join(other_currencies) or "FALSE"
    reasons |= other_currencies
    reasons["customer IS NULL"] = literal(counting.NO_CUSTOMER)

    progress.step("Checking the customers", 0.6)
    row_number = "CAST(count(*) FILTER (NOT blank) OVER (ORDER BY cells.rowid) AS VARCHAR)"
    customer = customer_sql(choices, BuyersCells(cells, roles)) if "customer" in roles else row_number
    money = f"TRY_CAST({features.get(MONETARY, 'NULL')} AS {MONEY_TYPE})"
    values = ", ".join(f"{sql} AS value_{i}" for i, sql in enumerate([*features.values(), *carried.values()]))
    database.run(
        f"""CREATE TABLE marked AS SELECT cells.rowid AS line, {customer} AS customer, {values},
            CASE WHEN labelled_total OR {foreign} THEN NULL ELSE {money} END AS net,
            {case_sql(reasons)} AS reason
        FROM cells {cells.joins}; DROP TABLE cells"""
    )
    _mark_total(database)
    refuse_repeats(database)
    stored = {title: f"value_{i}" for i, title in enumerate([*features, *carried])}
    last_day = database.row("SELECT max(value_0) FROM marked WHERE reason IS NULL")[0] if dated else None
    return CustomerTable(
        text,
        database,
        replace(cells.choices, currency=currency),
        {title: stored[title] for title in features},
        {title: stored[title] for title in carried},
        last_day,
        cells.broken,
        tuple(table_notes(choices)),
    )


def _mark_total(database: Database) -> None:
    """A row that has as much money as all the others is their total, whatever its label. Among few it may be chance."""
    nobody = f"reason = {literal(counting.NO_CUSTOMER)}"
    database.run(
        f"""UPDATE marked SET reason = {literal(TOTALS)}, net = NULL
        FROM (SELECT sum(net) AS total, count(*) FILTER (net > 0) AS spenders FROM marked)
        WHERE abs(2 * net - total) < 0.5 AND net > 100 AND spenders > CASE WHEN {nobody} THEN 3 ELSE 10 END"""
    )


def refuse_repeats(database: Queries) -> None:
    repeated = database.rows(
        """SELECT customer, count(*), count(*) OVER () FROM marked WHERE reason IS NULL
        GROUP BY customer HAVING count(*) > 1 ORDER BY customer LIMIT 1"""
    )
    for customer, rows, customers in repeated:
        times = "twice" if rows == 2 else f"{rows} times"
        others = f", and {count(customers - 1, 'other')} more than once" if customers > 1 else ""
        raise Unmapped(
            f"Customer {quoted(customer)} is listed {times}{others}. A customer table "
            "has one row a customer: remove or merge the duplicate rows. If the rows are orders, give a column the "
            "role “date”."
        )


def table_notes(choices: Choices) -> Iterator[str]:
    roles = choices.columns
    if "customer" not in roles:
        yield "No column holds a customer id, so customers are known by their row number."
    if "recency" not in roles and roles.keys() & {"frequency", "monetary"}:
        yield "The table does not say when customers last bought. The shop's order export does, and adds recency."
