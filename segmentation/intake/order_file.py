"""An order file, understood: the table `marked` in DuckDB, from which customers follow for any date."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial
from typing import Literal

import pandas as pd

from segmentation.common import formatting, progress
from segmentation.common.database import Database, literal
from segmentation.errors import Doubt, SegmentationError
from segmentation.intake import contacts, identity
from segmentation.intake.accounting import left_out_rows, receipt_of
from segmentation.intake.currencies import Totals, currency_totals, settle_currency
from segmentation.intake.doubts import Checks
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.filters import row_filters
from segmentation.intake.orders import (
    amounts,
    checks,
    counting,
    file_checks,
    mending,
    overlaps,
    pasting,
    profit,
    respelling,
    statuses,
)
from segmentation.intake.orders.loading import load_lines
from segmentation.intake.orders.notes import has_totals, missing_consent, order_notes, split_orders
from segmentation.intake.roles.figures import numeric_columns
from segmentation.intake.roles.vendors import vendor_of
from segmentation.intake.values.cells import ParsedCells
from segmentation.intake.values.mends import NO_MENDS, Mends
from segmentation.shop import filters
from segmentation.shop.choices import Choices, Roles, has_money
from segmentation.shop.customers import Customers
from segmentation.shop.features import MONEY, ORDER_FEATURES, PROFIT
from segmentation.shop.orders import BY_VALUE, Orders
from segmentation.shop.receipt import LATER
from segmentation.shop.rfm import OrderIds

_SAMPLED = 100_000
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
    overlap: overlaps.Overlap
    numbers: dict[str, str]
    """The same as `carried`, for the numbers of a joined list of customers."""
    accepted: tuple[Doubt, ...] = ()

    @cached_property
    def orders(self) -> Orders:
        choices, roles = self.choices, self.choices.columns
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
            ("repeated" if choices.amount_is else "once") if has_totals(choices, self.order_ids) else "line",
            choices.cost_is and ("order" if choices.cost_is == "order" else stated),
            where=choices.where,
            numbers=self.numbers,
            only_total=f"NOT {row_filters.kept(choices.where)}",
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
        features = order_features(self.choices.columns)
        return Customers(
            table.drop(columns=[feature for feature in ORDER_FEATURES if feature not in features]),
            (*features, *[PROFIT] * self.orders.has_profit, *self.numbers),
            tuple(title for title in self.orders.categories if title in self._own),
            receipt_of(self.database, self._reason_sql(as_of, lookback), self.broken),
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
        stands = f"reason IS DISTINCT FROM {literal(counting.REPEATED)}" if len(self.text.parts) > 1 else "TRUE"
        return f"""SELECT customer AS customer_id, {contacts.latest_columns(self.choices.columns, self._own, stands)}
            FROM marked WHERE ({stands} OR customer NOTNULL) AND {wanted} GROUP BY {person}"""

    def left_out(self, as_of: date | None, reason: str | None = None, lookback: int | None = None) -> pd.DataFrame:
        why = self._reason_sql(as_of or self.last_day, lookback)
        return left_out_rows(self.text, self.database, why, self.broken, reason)

    def _reason_sql(self, as_of: date, lookback: int | None) -> str:
        everyone = replace(self.orders, where=()).customers_sql(as_of, lookback)
        return filters.row_reason_sql(reason_sql(as_of), everyone, self.choices.where, literal(as_of))


def order_features(roles: Roles) -> tuple[str, ...]:
    """Orders with no money have no spend, not a spend of zero."""
    return tuple(feature for feature in ORDER_FEATURES if has_money(roles) or feature not in MONEY)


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


def read_history(text: TextTable, choices: Choices, mends: Mends = NO_MENDS) -> tuple[History, Checks]:
    """Parse and clean an order file whose roles are known."""
    roles = choices.columns
    headers = [header for role, group in roles.items() if role != "date" for header in group]
    dated = list(dict.fromkeys([roles["date"][0], *row_filters.headers(choices.where, "date")]))
    numeric = (
        [header for header in numeric_columns(text, roles) if header in text.per_customer] if text.per_customer else []
    )
    cells = ParsedCells(text, choices, [*headers, *numeric, *row_filters.headers(choices.where)], dated, mends)
    database = cells.database
    kinds = statuses.judge_statuses(database, cells, choices, partial(vendor_of, text), "NOT labelled_total")
    choices = replace(choices, skip_status=kinds.skipped, zero_is=choices.zero_is or _what_zero_is(cells))
    if amounts.takes_discount(roles) and not choices.discount_is:
        signs = text.mostly(roles["discount"][0], lambda value: "%" in value, share=0)
        choices = choices.answered("discount_is", amounts.what_discount_is(database, choices, cells, signs))
        cells.choices = cells.choices.answered("discount_is", choices.discount_is)

    carried = contacts.contact_columns(roles, identity.BuyersCells(cells, roles))
    carried |= {
        title: cells.text(header)
        for header, title in contacts.column_names(roles.get("category", ()), of_orders=True).items()
    }
    titles = {title: f"carried_{i}" for i, title in enumerate(carried)}
    more = dict(zip(titles.values(), carried.values(), strict=True)) | kinds.columns(cells)
    numbers = {title: f"number_{i}" for i, title in enumerate(contacts.column_names(numeric, of_orders=True).values())}
    more |= {cell: cells.number(header, "DOUBLE") for header, cell in zip(numeric, numbers.values(), strict=True)}
    columns, written_currency = load_lines(cells, choices, more)
    choices = replace(choices, date_order=cells.choices.date_order, decimal=cells.choices.decimal)

    progress.step("Checking the orders", 0.55)
    every = 1 + database.row("SELECT count(*) FROM lines")[0] // _SAMPLED
    sample, names = f"hash(line) % {every} = 0" if every > 1 else "TRUE", overlaps.file_names(text)
    allowed, harm = mending.find_harm(database, names, choices, sample)
    if mends == NO_MENDS != allowed:  # read again, so that the filters see the mended values too
        return read_history(text, choices, allowed)
    columns = pasting.mark_copies(text, database, columns) if choices.overlap == "once" else columns
    respelling.respell_people(database, columns, roles)
    early = [respelling.stripped_zeros(database, columns, choices)] if "file" in columns else []
    early += [_shared_addresses(database, roles, every)] if "email" in columns and not choices.shared_email else []
    columns, order_ids, overlap = _fill(text, database, columns, choices)
    choices = _settle_money(text, database, columns, choices, order_ids, written_currency)
    # Windows and joins are paid for once; a plain file needs neither, nor a second copy in memory.
    plain = order_ids != "shared" and not {"file", *identity.CLUES} & set(columns)
    database.run("DROP VIEW marked")
    database.run(f"CREATE {'VIEW' if plain else 'TABLE'} marked AS {counting.marked_sql(columns, choices)}")
    if not plain:
        database.run("DROP TABLE filled" if "file" in columns else "DROP VIEW filled; DROP TABLE lines")

    if not (days := checks.daily_totals(database)):
        receipt_of(database, "reason", cells.broken)  # raises, with the reasons
    notes = (
        *overlap.notes,
        *cells.notes,
        *mending.mend_notes(mends, names),
        *order_notes(choices, order_ids, columns),
        *split_orders(database, choices, order_ids),
        *missing_consent(text, roles),
    )
    history = History(
        text,
        database,
        choices,
        order_ids,
        days[0].day,
        days[-1].day,
        kinds.rows,
        titles,
        cells.broken,
        notes,
        overlap,
        numbers,
    )
    return history, [
        harm,
        filter(None, early),
        overlap.doubts,
        statuses.unknown_statuses(database, kinds, choices),
        checks.mostly_negative(days, choices),
        file_checks.empty_amount(text, choices),
        pasting.pasted_twice(text, database, columns, days, choices) if order_ids != "unique" else (),
        file_checks.mostly_zero(text, database, days, choices),
        checks.stray_days(database, days, choices),
        checks.stray_amounts(database, days, choices),
        checks.outsized_customers(database, days, choices, sample),
    ]


def _what_zero_is(cells: ParsedCells) -> Literal["guest", "customer"] | None:
    roles = cells.choices.columns
    cell, customer = cells.table.cell(roles["customer"][0]), cells.identifier(roles["customer"][0])
    if not cells.database.rows(f"FROM cells WHERE {cell} IN ('0', '0.0') LIMIT 1"):
        return None
    return identity.judge_zero(cells.database, roles, customer)


def _shared_addresses(database: Database, roles: Roles, every: int) -> Doubt | None:
    if every > 1 and not identity.shared_addresses(database, roles, f"hash(email) % {every} = 0"):
        return None
    return identity.shared_addresses(database, roles)


def _fill(
    text: TextTable, database: Database, columns: list[str], choices: Choices
) -> tuple[list[str], OrderIds, overlaps.Overlap]:
    """Make `filled`. Returns the columns that it rests on, the kind of its order ids, and how its files overlap."""
    guests = "FROM lines WHERE customer IS NULL AND fault IS NULL LIMIT 1"
    if set(identity.CLUES) & set(columns) and choices.shared_email != "one" and not database.rows(guests):
        columns = [column for column in columns if column not in identity.CLUES]
    order_ids: OrderIds = "none"
    if "order_id" in columns:
        order_ids = "shared" if database.has_repeats("SELECT order_id FROM lines") else "unique"
    if "file" not in columns:
        database.run(f"CREATE VIEW filled AS {counting.filled_sql(columns, choices)}")
        return columns, order_ids, overlaps.Overlap()
    database.run(f"CREATE TABLE filled AS {counting.filled_sql(columns, choices)}; DROP TABLE lines")
    overlap = overlaps.mark_repeats(database, overlaps.file_names(text), columns, choices)
    return [*columns, "repeated"], order_ids, overlap


def _settle_money(
    text: TextTable, database: Database, columns: list[str], choices: Choices, order_ids: OrderIds, written: str | None
) -> Choices:
    """The currency, and what an amount and a cost are of. These are told from a first `marked`, which has all rows."""
    roles, unsettled = choices.columns, replace(choices, currency=None, no_currency=None, amount_is=None)
    database.run(f"CREATE VIEW marked AS {counting.marked_sql(columns, unsettled)}")
    totals: Totals = currency_totals(database) if "currency" in columns else {written: (1, 0.0)} if written else {}
    signs_only = "currency" not in roles and "file" not in columns
    choices = replace(choices, currency=settle_currency(totals, choices, signs_only))
    if order_ids == "shared" and "amount" in roles and not choices.amount_is:
        own = "line" if roles["amount"][0] in text.per_row else None
        choices = choices.answered("amount_is", own or amounts.what_amount_is(database, choices, "weight" in columns))
    cost_is = profit.what_cost_is(database.rows, columns, choices)
    return choices.answered("cost_is", cost_is and (choices.cost_is or cost_is))
