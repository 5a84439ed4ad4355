"""A workbook's sheets, as tables of text. Which of them are used is for `joins` to say."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import xlrd

from segmentation.common import progress
from segmentation.common.formatting import listed, quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files import grids, layout, ods, xlsx
from segmentation.intake.files.text_table import EXPORT_AGAIN, Part

ALL_SHEETS = "*"  # no sheet can have this name


def parts(path: Path, name: str, sheet: str | None) -> list[Part]:
    """The sheet that is named, or else every sheet that has rows."""
    progress.step(f"Reading the sheets of {name}", 0.1)
    sheets = list(_sheets(path, name))
    titles = tuple(title for title, _, _ in sheets)
    picked = sheet if sheet != ALL_SHEETS else None
    if picked and picked not in titles:
        raise SegmentationError(f"{quoted(name)} has no sheet {quoted(picked)}. It has {_shown(titles)}.")
    found, largest = [], 0
    for title, visible, cells in sorted(sheets, key=lambda each: (not each[1], -each[2].nbytes)):
        if picked in (None, title):
            try:
                headers, rows = _table(cells)
            except SegmentationError as error:
                if not largest:  # a long page of notes beside the data does no harm
                    raise SegmentationError(f"In the sheet {quoted(title)}: {error}") from None
                continue
            if len(rows):
                largest = largest or len(rows)
                hidden = not (visible or picked)
                found.append(Part(name, headers, rows, sheet=title, sheets=titles, numeric=headers, hidden=hidden))
    if all(part.hidden for part in found):
        raise _no_rows(name, picked, titles, tuple(part.sheet or "" for part in found))
    return sorted(found, key=lambda part: titles.index(part.sheet or ""))


def _shown(titles: tuple[str, ...]) -> str:
    return listed([quoted(title) for title in titles], most=12)


def _no_rows(name: str, picked: str | None, titles: tuple[str, ...], hidden: tuple[str, ...]) -> SegmentationError:
    if picked and len(titles) > 1:
        others = _shown(tuple(title for title in titles if title != picked))
        return SegmentationError(f"The sheet {quoted(picked)} has no rows. Pick another: {quoted(name)} has {others}.")
    if hidden:
        return SegmentationError(f"Only hidden sheets of {quoted(name)} have rows: {_shown(hidden)}. Pick one by name.")
    return SegmentationError(f"{quoted(name)} has no rows. {EXPORT_AGAIN}")


def _table(cells: pa.Table) -> tuple[tuple[str, ...], pa.Table]:
    """The headers, and the rows below them. Columns and last rows that hold only spaces are no part of the table."""
    filled = [pc.not_equal(pc.utf8_trim_whitespace(column.cast(pa.string())), "") for column in cells.columns]
    used = [i for i, column in enumerate(filled) if pc.any(column).as_py()]
    if not used:
        return (), pa.table({})
    layout.check_columns(len(used))
    last = max(pc.max(pc.indices_nonzero(filled[i])).as_py() for i in used)
    cells = cells.select(used).slice(0, last + 1)
    top = cells.slice(0, min(layout.LOOKED_AT, 200_000 // len(used)))
    header = layout.find_header(list(zip(*(column.to_pylist() for column in top.columns), strict=True)))
    return header.checked().names, cells.slice(header.first_row)


def _sheets(path: Path, name: str) -> Iterator[tuple[str, bool, pa.Table]]:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return _old_sheets(path, name)
    with zipfile.ZipFile(path) as book:
        return ods.sheets(path) if "content.xml" in book.namelist() else xlsx.sheets(path)


def _old_sheets(path: Path, name: str) -> Iterator[tuple[str, bool, pa.Table]]:
    """An .xls file. Unlike fastexcel, xlrd can keep each row only as long as it is."""
    content = path.read_bytes()
    try:
        book = xlrd.open_workbook(
            file_contents=content, ragged_rows=True, ignore_workbook_corruption=True, logfile=io.StringIO()
        )
    except Exception:  # xlrd has no one error for a file that it cannot read
        for stream, cause in (("EncryptedPackage", "protected by a password"), ("WordDocument", "a document")):
            if stream.encode("utf-16-le") in content:
                raise SegmentationError(f"{quoted(name)} is {cause}, and cannot be read. {EXPORT_AGAIN}") from None
        raise zipfile.BadZipFile from None
    for sheet in book.sheets():
        cells = (
            (row, column, _old_text(cell, book.datemode))
            for row in range(sheet.nrows)
            for column, cell in enumerate(sheet.row(row))
        )
        yield sheet.name, not sheet.visibility, grids.table_of(cells)


def _old_text(cell: xlrd.sheet.Cell, datemode: int) -> str:
    if cell.ctype == xlrd.XL_CELL_DATE:
        with suppress(OverflowError, ValueError):
            return str(xlrd.xldate_as_datetime(cell.value, datemode).replace(microsecond=0))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value)).lower()
    if isinstance(cell.value, float):
        return grids.number_text(cell.value)
    return cell.value if cell.ctype == xlrd.XL_CELL_TEXT else ""
