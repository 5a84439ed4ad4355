"""`segments.xlsx`: a summary, and a sheet of customers for each segment, written in constant memory."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.analyses.moves import change_wording
from segmentation.analyses.overview import wording
from segmentation.common import charts, progress
from segmentation.common.scratch import PrivateFolder
from segmentation.segments.fitting import Segmentation
from segmentation.segments.labelling import NOT_SEGMENTED
from segmentation.shop import features
from segmentation.shop.features import plain

ROWS_A_SHEET = 1_048_576 - 1
_BATCH = 2_000
_HEAD = {"bold": True, "bg_color": "#EEF0FF", "bottom": 1, "bottom_color": "#C9CDE0", "valign": "vcenter"}
_WHOLE, _MONEY, _SHARE = "#,##0", "#,##0.00", "0.0%"


def write_workbook(result: Segmentation, customers: pd.DataFrame, more: Mapping[str, pd.DataFrame], path: Path) -> None:
    """`more` has the tables of other analyses, which follow the segments."""
    from xlsxwriter import Workbook

    scratch = PrivateFolder()
    options = {"constant_memory": True, "tmpdir": scratch.name, "use_zip64": True, "nan_inf_to_errors": True}
    # The file is ours to open, so that a full disk is an OSError like any other.
    with path.open("wb") as file, Workbook(file, options) as book:
        taken, done = ["Summary", "History"], 0  # Excel keeps the second for itself
        _summary(book, result)
        sheets = []
        groups = [(segment.name, segment.colour) for segment in result.model.segments]
        for position, (name, colour) in enumerate(groups + [(NOT_SEGMENTED, "#C9CDE0")] * bool(result.not_segmented)):
            rows = np.flatnonzero(result.labels == position)
            table = customers.drop(columns=["not_segmented_because"] * (position < result.k), errors="ignore")
            sheets.append((name, colour, table, rows))
        sheets += [(name.capitalize(), "#C9CDE0", table, np.arange(len(table))) for name, table in more.items()]
        total = sum(len(rows) for *_, rows in sheets)
        for name, colour, table, rows in sheets:
            for start in range(0, max(len(rows), 1), ROWS_A_SHEET):
                taken.append(sheet_name(name, taken))
                sheet = book.add_worksheet(taken[-1])
                sheet.set_tab_color(colour)
                done = _fill(book, sheet, table, rows[start : start + ROWS_A_SHEET], done, total)
        progress.step("Packing the workbook", 0.9)
    scratch.cleanup()


def sheet_name(name: str, taken: Sequence[str]) -> str:
    """
    >>> sheet_name("a/b: 'c'", []), sheet_name("vip", ["VIP"])
    ("a b 'c", 'vip (2)')
    """
    base, copy = " ".join(re.sub(r"[\[\]:*?/\\]", " ", name).split()).strip("' ") or "Segment", 1
    while True:
        ending = f" ({copy})" if copy > 1 else ""
        # Excel allows 31 units of UTF-16, and an emoji takes two.
        cut = base.encode("utf-16-le")[: 2 * (31 - len(ending))].decode("utf-16-le", "ignore").rstrip("' ") + ending
        if cut.casefold() not in map(str.casefold, taken):
            return cut
        copy += 1


def _summary(book: Any, result: Segmentation) -> None:
    sheet, table = book.add_worksheet("Summary"), result.segments
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    currency = f" ({result.data.currency})" if result.data.currency else ""
    columns = [("customers", "Customers", _WHOLE), ("share", "Share of customers", _SHARE)]
    if "revenue" in table:
        columns += [("revenue", f"Revenue{currency}", _MONEY), ("revenue_share", "Share of revenue", _SHARE)]
    columns += [
        (f"median_{f}", f"Median {plain(f, features.measure)}", _MONEY if f in features.MONEY else "General")
        for f in result.points.profiled
    ]
    sheet.set_column(0, 0, 28)
    sheet.set_column(1, len(columns), 15)
    sheet.set_column(len(columns) + 1, len(columns) + 2, 44)

    def cell(**look: Any) -> Any:
        return book.add_format({"valign": "vcenter", "text_wrap": True, "bottom": 1, "bottom_color": "#E1E4EC"} | look)

    muted = book.add_format({"font_color": "#5B6277"})
    sheet.write_string(0, 0, wording.headline(result), book.add_format({"bold": True, "font_size": 15}))
    sheet.write_string(1, 0, wording.scope(result.data), muted)
    sheet.set_row(3, 34)
    for column, title in enumerate(["Segment", *(title for _, title, _ in columns), "Who they are", "What to do"]):
        side = {"align": "right"} if 0 < column <= len(columns) else {"indent": 1}
        sheet.write_string(3, column, title, cell(**_HEAD, **side))
    for position, segment in enumerate(result.model.segments):
        row, ink = 4 + position, "white" if charts.ink_on(segment.colour) == "#fff" else "black"
        sheet.set_row(row, 16 * max(2, math.ceil(len(segment.name) / 26), math.ceil(len(segment.action) / 44)) + 2)
        sheet.write_string(row, 0, segment.name, cell(bold=True, bg_color=segment.colour, font_color=ink, indent=1))
        for column, (key, _, look) in enumerate(columns, 1):
            value = table[key][position]
            sheet.write(row, column, None if math.isnan(value) else value, cell(num_format=look))
        for column, key in enumerate(("description", "action"), len(columns) + 1):
            sheet.write_string(row, column, table[key][position], cell(indent=1))
    for row, caution in enumerate(change_wording.cautions(result), 5 + result.k):
        sheet.write_string(row, 0, caution, muted)


def _fill(book: Any, sheet: Any, table: pd.DataFrame, rows: NDArray[np.intp], done: int, total: int) -> int:
    """Fill a sheet with these rows. Returns how many of the `total` are written so far."""
    head, text, money = (book.add_format(look) for look in (_HEAD, {"num_format": "@"}, {"num_format": _MONEY}))
    numeric = [kind.kind in "fiu" for kind in table.dtypes]
    for column, (title, values) in enumerate(table.iloc[rows[:200]].items()):
        width = max(len(str(value)) for value in [f"{title}___", *values])
        look = money if title in features.MONEY else None if numeric[column] else text
        sheet.set_column(column, column, min(width, 40) + 2, look)
        sheet.write_string(0, column, str(title), head)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(rows), len(numeric) - 1)
    # `write_string` never reads a formula, a link or a number into its text.
    writers = list(enumerate(sheet.write_number if is_number else sheet.write_string for is_number in numeric))
    for start in range(0, len(rows), _BATCH):
        progress.step("Writing the workbook", 0.9 * (done + start) / total)
        batch = table.iloc[rows[start : start + _BATCH]]
        columns = [
            (values if is_number else values.astype("str")).to_numpy(object, na_value=None).tolist()
            for (_, values), is_number in zip(batch.items(), numeric, strict=True)
        ]
        for row, cells in enumerate(zip(*columns, strict=True), start + 1):
            for column, write in writers:
                if cells[column] is not None:
                    write(row, column, cells[column])
    return done + len(rows)
