"""Where each row of the file went: the receipt, and the rows left out."""

from decimal import Decimal

import pandas as pd

from segmentation.common.database import Database, literal, name
from segmentation.common.formatting import count, listed
from segmentation.errors import SegmentationError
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
