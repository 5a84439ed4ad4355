"""Excel workbooks, mended where fastexcel would fail: it lays a sheet out as one rectangle, and knows few errors."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path

import fastexcel
import numpy as np
import pyarrow as pa

from segmentation.intake.files import grids
from segmentation.intake.files.grids import Places

_NEWER_ERROR = re.compile(rb">#(?!(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)<)[A-Z_]+[!?]?(?=</(?:\w+:)?v>)")
_LONGEST = len('XFD1048576"')
_BLOCK = 2**22
_SMALL_AREA = 5_000_000


def sheets(path: Path) -> Iterator[tuple[str, bool, pa.Table]]:
    """Each sheet's title, whether it is visible, and its cells as text."""
    book = fastexcel.read_excel(_mended(path))  # from bytes, so a wrong extension does not matter
    for title in book.sheet_names:
        sheet = book.load_sheet(title, header_row=None, dtypes="string")
        yield title, sheet.visible == "visible", pa.table(sheet.to_arrow()) if sheet.height else pa.table({})


def _mended(path: Path) -> bytes:
    with zipfile.ZipFile(path) as book:
        changed = {}
        for name in book.namelist():
            if re.search(r"(?i)sheets/[^/]+\.bin$", name):
                _check_binary(book, name)
            elif re.search(r"(?i)sheet[^/]*(/[^/]+)?\.xml$", name):
                sheet = book.read(name)
                if (better := _NEWER_ERROR.sub(b">#N/A", _drawn_together(sheet))) != sheet:
                    changed[name] = better
        if not changed:
            return path.read_bytes()
        with zipfile.ZipFile(copy := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as mended:
            for name in book.namelist():
                mended.writestr(name, changed.pop(name) if name in changed else book.read(name))
    return copy.getvalue()


def _check_binary(book: zipfile.ZipFile, name: str) -> None:
    """An .xlsb sheet states its first and last row and column in one record near its start."""
    with book.open(name) as sheet:
        stated = re.search(rb"(?s)\x94\x01\x10(.{16})", sheet.read(1024))
    top, bottom, left, right = struct.unpack("<4I", stated[1]) if stated else (0, 0, 0, 0)
    if (bottom - top + 1) * (right - left + 1) > max(_SMALL_AREA, book.getinfo(name).file_size):
        raise grids.Scattered


def _drawn_together(sheet: bytes) -> bytes:
    """A sheet's XML, with new addresses for its cells if most of the rectangle around them is empty."""
    blocks, start = [np.empty((3, 0), np.int64)], 0
    while start < len(sheet):
        end = sheet.find(b"row>", start + _BLOCK) + 4
        end = end if end > start + 4 else len(sheet)
        blocks.append(_filled_cells(sheet[start:end]) + np.array([[start], [0], [0]]))
        start = end
    places, rows, columns = np.hstack(blocks)
    new_rows, new_columns = grids.packed(rows, columns)
    if grids.area(rows, columns) <= 1.2 * grids.area(new_rows, new_columns) + 100_000:
        return sheet
    from xlsxwriter.utility import xl_rowcol_to_cell  # slow to import, and seldom needed

    # No new address is longer than the old, so each is written over it.
    mended, moved = bytearray(sheet), (rows != new_rows) | (columns != new_columns)
    for place, row, column in zip(*(each[moved].tolist() for each in (places, new_rows, new_columns)), strict=True):
        end = sheet.index(quote := sheet[place - 1 : place], place) + 1
        mended[place:end] = (xl_rowcol_to_cell(row, column).encode() + quote).ljust(end - place)
    return bytes(mended)


def _filled_cells(xml: bytes) -> Places:
    """Where each address such as r="B7" starts, with its row and column. A pattern would double the time to read."""
    text = np.frombuffer(xml + bytes(_LONGEST + 2), np.uint8)
    equals, closings = np.flatnonzero(text == ord("=")), np.append(np.flatnonzero(text == ord(">")), len(xml))
    first = text[equals + 2]
    named = (text[equals - 1] == ord("r")) & (text[equals - 2] <= ord(" ")) & (first >= ord("A"))
    places = equals[named] + 2
    ends = closings[np.searchsorted(closings, places)]
    places = places[(text[ends - 1] != ord("/")) & (text[ends + 2] != ord("/"))]  # a cell with only a format is empty
    rows, columns, reading = np.zeros_like(places), np.zeros_like(places), np.ones(len(places), bool)
    for offset in range(_LONGEST - 1):
        character = text[places + offset]
        reading &= character >= ord("0")
        columns = np.where(reading & (character >= ord("A")), 26 * columns + (character & 31), columns)
        rows = np.where(reading & (character <= ord("9")), 10 * rows + (character & 15), rows)
    return np.array([places, rows - 1, columns - 1])[:, (rows > 0) & (rows < 2**24) & (columns < 2**15)]
