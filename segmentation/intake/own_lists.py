"""Reads back a list of customers that an earlier run wrote, even after a spreadsheet has saved it."""

from collections.abc import Sequence

import pandas as pd

from segmentation.common.database import name
from segmentation.common.formatting import listed, quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import Data, read
from segmentation.intake.identity import customer_sql
from segmentation.intake.values.cells import ParsedCells
from segmentation.shop.choices import Choices
from segmentation.shop.features import MONETARY


def read_list(data: Data, needed: str, optional: Sequence[str], advice: str) -> tuple[str, pd.DataFrame]:
    """The file's name, and a row a customer: `id`, the `needed` column, and the `optional` ones that it has."""
    text = read(data)
    title, headers = text.parts[0].name, {header.lower(): header for header in text.headers}
    if missing := [quoted(column) for column in ("customer_id", needed) if column not in headers]:
        raise SegmentationError(f"{quoted(title)} has no column {listed(missing, 'or')}. {advice}")
    there = {column: headers[column] for column in (needed, *optional) if column in headers}
    choices = Choices(columns={"customer": (headers["customer_id"],)})
    cells = ParsedCells(text, choices, [headers["customer_id"], *there.values()], [])
    others = ", ".join(
        f"{cells.number(header, 'DOUBLE') if column == MONETARY else cells.text(header)} AS {name(column)}"
        for column, header in there.items()
    )
    table = cells.database.frame(f"SELECT {customer_sql(choices, cells)} AS id, {others} FROM cells WHERE id NOTNULL")
    if len(twice := table["id"][table["id"].duplicated()]):
        raise SegmentationError(f"{quoted(title)} lists {quoted(twice.iloc[0])} more than once. {advice}")
    return title, table
