"""Where each row of the file went: the receipt, the rows left out, and the one currency."""

from decimal import Decimal

import pandas as pd

from segmentation.common.database import Database, literal, name
from segmentation.common.formatting import count, listed
from segmentation.errors import Question, SegmentationError
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.values.cells import BLANK_ROW
from segmentation.shop.receipt import BROKEN, Receipt


def receipt_of(database: Database, reason: str, broken: list[str]) -> Receipt:
    """Add up the table `marked` by `reason`, which is SQL."""
    totals = database.rows(
        f"""SELECT {reason} AS why, count(*), COALESCE(sum(net), 0) FROM marked
        GROUP BY why HAVING why IS DISTINCT FROM {literal(BLANK_ROW)}"""
    )
    return usable(Receipt.of([*totals, (BROKEN, len(broken), Decimal())]))


def usable(receipt: Receipt) -> Receipt:
    if not receipt.rows_used:
        why = listed([f"{line.reason.lower()} ({count(line.rows, 'row')})" for line in receipt.left_out])
        raise SegmentationError(f"No rows are left to use: {why}. Check the columns' roles, the filter and the dates.")
    return receipt


def left_out_rows(text: TextTable, database: Database, why: str, broken: list[str], only: str | None) -> pd.DataFrame:
    """The file's own rows that `why`, which is SQL on `marked`, leaves out, each with its reason."""
    wanted = f"{why} = {literal(only)}" if only else f"{why} <> {literal(BLANK_ROW)}"
    scan = text.connect()
    scan.register("reasons", database.frame(f"SELECT line, {why} AS why FROM marked WHERE {wanted}"))
    cells = ", ".join(f"{text.cell(header)} AS {name(header)}" for header in text.headers)
    rows = scan.frame(
        f"""SELECT CAST(why AS VARCHAR) AS left_out_because, {cells}
        FROM (SELECT row_number() OVER () - 1 AS line, * FROM text) JOIN reasons USING (line) ORDER BY line"""
    )
    if broken and only in (None, BROKEN):
        rows = pd.concat([rows, pd.DataFrame({"left_out_because": BROKEN, text.headers[0]: broken})], ignore_index=True)
    return rows


def settle_currency(rows: dict[str, int], chosen: str | None) -> str | None:
    """The one currency to use, given the rows in each. Amounts in different currencies are never added."""
    found = sorted(rows, key=lambda currency: (-rows[currency], currency))
    if chosen:
        chosen = next((currency for currency in found if currency.lower() == chosen.lower()), chosen.upper())
        # A sign such as $ may stand for whichever currency the analyst says it does.
        if chosen in found or not found or (len(found) == 1 and not found[0].isupper()):
            return chosen
        raise SegmentationError(f"No amount is in {chosen}. The file has {listed(found)}: pick one as the currency.")
    if len(found) > 1:
        raise Question.between(
            f"The amounts are in {listed(found)}, which cannot be added together. Export them converted to one "
            "currency, or pick the one to keep.",
            "currency",
            {currency: f"Keep only {currency} ({count(rows[currency], 'row')})" for currency in found[:12]},
        )
    return found[0] if found else None
