"""`segments.xlsx`: a summary, and a sheet of customers for each segment."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.analyses.drift.wording import cautions
from segmentation.analyses.overview import wording
from segmentation.common import charts, progress
from segmentation.exports.workbook.rows import BATCH, filled, kind_of
from segmentation.segments.fitting import Segmentation
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.shop import features
from segmentation.shop.features import plain

ROWS_A_SHEET = 1_048_576 - 1
_GREY = "#C9CDE0"
_LOOKS = {"number": "General", "day": "yyyy-mm-dd", "text": "@"}
_HEAD = {"bold": True, "bg_color": "#EEF0FF", "bottom": 1, "bottom_color": _GREY, "valign": "vcenter"}
_WHOLE, _MONEY, _SHARE = "#,##0", "#,##0.00", "0.0%"


def write_workbook(result: Segmentation, customers: pd.DataFrame, more: Mapping[str, pd.DataFrame], path: Path) -> None:
    """`more` has the tables of other analyses, which follow the segments."""
    from xlsxwriter import Workbook

    outline, parts = BytesIO(), {}
    with Workbook(outline, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        taken = ["Summary", "History"]  # Excel keeps the second for itself
        _summary(book, result)
        for name, colour, table, rows in _sheets(result, customers, more):
            for start in range(0, max(len(rows), 1), ROWS_A_SHEET):
                taken.append(sheet_name(name, taken))
                sheet, own = book.add_worksheet(taken[-1]), rows[start : start + ROWS_A_SHEET]
                sheet.set_tab_color(colour)
                _lay_out(book, sheet, table.iloc[own[:200]], len(own))
                if len(own):
                    parts[f"xl/worksheets/sheet{len(book.worksheets())}.xml"] = table, own
    total, done = sum(len(rows) for _, rows in parts.values()), 0
    with ZipFile(outline) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            if name not in parts:
                target.writestr(name, source.read(name))
                continue
            table, rows = parts[name]
            # Some programs cannot open a zip64 file, so only a sheet that may pass 2 GB gets it.
            large = 100 * len(rows) * table.shape[1] + table.memory_usage().sum() * len(rows) / len(table) > 2e9
            with target.open(name, "w", force_zip64=large) as part:
                for count, piece in enumerate(filled(source.read(name), table, rows)):
                    progress.step("Writing the workbook", (done + min(count * BATCH, len(rows))) / total)
                    part.write(piece)
            done += len(rows)


def _sheets(
    result: Segmentation, customers: pd.DataFrame, more: Mapping[str, pd.DataFrame]
) -> Iterator[tuple[str, str, pd.DataFrame, NDArray[np.intp]]]:
    """Each sheet's name and colour, and the table with the rows of it that the sheet holds."""
    segmented = customers.drop(columns="not_segmented_because", errors="ignore")
    for position, segment in enumerate(result.model.segments):
        yield segment.name, segment.colour, segmented, np.flatnonzero(result.labels == position)
    if result.not_segmented:
        yield NOT_SEGMENTED, _GREY, customers, np.flatnonzero(result.labels == result.k)
    for name, table in more.items():
        yield name.replace("_", " ").capitalize(), _GREY, table, np.arange(len(table))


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
    for row, caution in enumerate(cautions(result), 5 + result.k):
        sheet.write_string(row, 0, caution, muted)


def _lay_out(book: Any, sheet: Any, top: pd.DataFrame, rows: int) -> None:
    """The head, the columns, and under them the pattern row that `filled` follows."""
    head = book.add_format(_HEAD)
    for column, (title, values) in enumerate(top.items()):
        is_money = title in features.MONEY or title == "revenue"
        look = book.add_format({"num_format": _MONEY if is_money else _LOOKS[kind_of(values)], "valign": "top"})
        width = max(len(str(value)) for value in [f"{title}___", *values])
        sheet.set_column(column, column, min(width, 40) + 2, look)
        sheet.write_string(0, column, str(title), head)
        if rows:
            sheet.write_blank(1, column, None, look)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, rows, top.shape[1] - 1)
