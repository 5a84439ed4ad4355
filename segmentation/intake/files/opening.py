"""Files of any container, as one table of text. Nothing is typed here: type detection misreads real files."""

import gzip
import re
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from typing import IO, TypeAlias

import fastexcel
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from segmentation.common import progress
from segmentation.common.formatting import listed, quoted
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import Question, SegmentationError
from segmentation.intake.files import delimited, layout
from segmentation.intake.files.text_table import EXPORT_AGAIN, Part, TextTable
from segmentation.intake.roles.headings import rank
from segmentation.shop.vocabulary import squash

MAX_FILE_BYTES = 2 * 10**9
MAX_UNPACKED_BYTES = 8 * 10**9
MAX_FILES = 100
ALL_SHEETS = "*"  # no sheet can have this name

_NOT_TABLES = {
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"II*\0", b"MM\0*"),
    "a PDF": (b"%PDF",),
    "a web page or XML": (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"),
    "JSON": (b'{"', b"{\n", b"{\r", b"[{", b"[\n", b"[\r"),
}
_NEEDS = (("customer", "email", "name"), ("date", "recency"), ("amount", "price", "monetary"))

File = str | PathLike[str]
Data: TypeAlias = File | Sequence[File] | pd.DataFrame


def read(data: Data, sheet: str | None = None, encoding: str | None = None) -> TextTable:
    """Open one file, several files or a DataFrame."""
    reader = _Reader(sheet, encoding)
    if isinstance(data, pd.DataFrame):
        return TextTable.of([_frame_part(data)], (), reader.folder)
    paths = [Path(path) for path in ([data] if isinstance(data, str | PathLike) else data)]
    check_count(len(paths))
    try:
        for path in paths:
            if not path.is_file():
                raise SegmentationError(f"There is no file at {path}. Check its name and folder.")
            check_size(path.name, path.stat().st_size)
        parts = [part for path in paths for part in reader.parts(path, path.name)]
        return TextTable.of(parts, tuple(path.resolve() for path in paths), reader.folder)
    except BaseException:
        reader.folder.cleanup()
        raise


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SegmentationError(
            f"{quoted(name)} is larger than the limit of {MAX_FILE_BYTES / 1e9:g} GB a file. "
            "Export fewer columns, or split it into several files and open them together."
        )


def check_count(files: int) -> None:
    if not 0 < files <= MAX_FILES:
        raise SegmentationError(f"Open between 1 and {MAX_FILES} files at once, not {files:,}.")


@dataclass
class _Reader:
    sheet: str | None
    encoding: str | None
    unpacked: int = 0
    folder: PrivateFolder = field(default_factory=PrivateFolder)

    def parts(self, path: Path, name: str, depth: int = 0) -> Iterator[Part]:
        progress.step(f"Opening {name}", 0.05)
        with path.open("rb") as file:
            start = file.read(16)
        if not start:
            raise SegmentationError(f"{quoted(name)} is empty. {EXPORT_AGAIN}")
        for kind, signatures in _NOT_TABLES.items():
            if start.startswith(signatures):
                raise SegmentationError(f"{quoted(name)} is {kind}, not a table. {EXPORT_AGAIN}")
        if depth > 2:
            raise SegmentationError(f"{quoted(name)} is packed inside several archives. Unpack it first.")
        try:
            if start.startswith(b"\x1f\x8b"):
                with gzip.open(path) as packed:
                    yield from self.parts(self._unpack(packed), name, depth + 1)
            elif start.startswith(b"PK\x03\x04"):
                yield from self._archive(path, name, depth)
            elif start.startswith(b"\xd0\xcf\x11\xe0"):
                yield from self._workbook(path, name)
            elif start.startswith(b"PAR1"):
                self._count_unpacked(_unpacked_size(pq.read_metadata(path)))
                yield _frame_part(pd.read_parquet(path, dtype_backend="pyarrow"), name)
            else:
                yield delimited.part(path, name, self.encoding, self._scratch())
        except (
            EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, NotImplementedError,
            fastexcel.FastExcelError, pa.ArrowException,
        ):  # fmt: skip
            raise SegmentationError(
                f"{quoted(name)} is damaged, cut short or protected by a password. {EXPORT_AGAIN}"
            ) from None

    def _scratch(self) -> Path:
        return Path(self.folder.name, uuid.uuid4().hex)

    def _count_unpacked(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > MAX_UNPACKED_BYTES:
            raise SegmentationError(
                f"Unpacked, the data is larger than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. "
                "Export fewer columns or a shorter period."
            )

    def _unpack(self, packed: IO[bytes] | BufferedIOBase) -> Path:
        with (path := self._scratch()).open("wb") as out:
            while block := packed.read(2**24):
                progress.step("Unpacking", 0.1)
                self._count_unpacked(len(block))
                out.write(block)
        return path

    def _archive(self, path: Path, name: str, depth: int) -> Iterator[Part]:
        with zipfile.ZipFile(path) as archive:
            stated = sum(member.file_size for member in archive.infolist())
            self._count_unpacked(stated)
            if {"ppt/presentation.xml", "word/document.xml"} & set(archive.namelist()):
                raise SegmentationError(f"{quoted(name)} is a document, not a table. {EXPORT_AGAIN}")
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                yield from self._workbook(path, name)
                return
            self.unpacked -= stated  # counted again as it is really unpacked
            data = r"(?i)(?!.*(__MACOSX|readme|licen[cs]e)).*\.(csv|tsv|txt|dat|xls[xmb]?|ods|parquet|gz)"
            members = [member for member in archive.infolist() if re.fullmatch(data, member.filename)]
            if not members or any(member.flag_bits & 1 for member in members):
                raise SegmentationError(f"{quoted(name)} holds no table that opens without a password. {EXPORT_AGAIN}")
            check_count(len(members))
            for member in members:
                with archive.open(member) as packed:
                    yield from self.parts(self._unpack(packed), Path(member.filename).name, depth + 1)

    def _workbook(self, path: Path, name: str) -> Iterator[Part]:
        book = fastexcel.read_excel(path.read_bytes())  # from bytes, so a wrong extension does not matter
        picked = self.sheet if self.sheet != ALL_SHEETS else None
        if picked and picked not in book.sheet_names:
            sheets = listed([quoted(sheet) for sheet in book.sheet_names])
            raise SegmentationError(f"{quoted(name)} has no sheet {quoted(picked)}. It has {sheets}.")
        tables = {}
        for title in [picked] if picked else book.sheet_names:
            progress.step(f"Reading the sheet {title}", 0.1)
            sheet = book.load_sheet(title, header_row=None, dtypes="string")
            if sheet.height and (picked or sheet.visible == "visible"):
                cells = pa.table(sheet.to_arrow())
                header = layout.find_header([list(row.values()) for row in cells.slice(0, layout.TOP_ROWS).to_pylist()])
                tables[title] = (header.names, cells.slice(header.first_row))
        if not tables:
            raise SegmentationError(f"{quoted(name)} has no rows. {EXPORT_AGAIN}")
        promise = {title: (len(cells) > 0, _promise(names), len(cells)) for title, (names, cells) in tables.items()}
        best = tables[max(promise, key=promise.__getitem__)][0]
        alike = [title for title, (names, cells) in tables.items() if len(cells) and _alike(names, best)]
        if len(alike) > 1 and self.sheet != ALL_SHEETS:
            raise Question.between(
                f"The sheets {listed([quoted(title) for title in alike])} look alike. Which holds the data?",
                "sheet",
                {ALL_SHEETS: "All of them together"} | {title: title for title in alike},
            )
        for title in alike or list(tables)[:1]:
            yield Part(name, *tables[title], sheet=title, sheets=tuple(book.sheet_names))


def _alike(headers: tuple[str, ...], others: tuple[str, ...]) -> bool:
    """Whether two sheets may hold parts of one table, to which a column or two was added along the way."""
    shared = tuple(header for header in headers if squash(header) in map(squash, others))
    return len(shared) == len(headers) == len(others) or _promise(shared) == len(_NEEDS)


def _promise(headers: tuple[str, ...]) -> int:
    """How many of who, when and how much a sheet has. A list of customers or products has fewer than the orders."""
    return sum(any(rank(role, header) is not None for role in roles for header in headers) for roles in _NEEDS)


def _unpacked_size(metadata: pq.FileMetaData) -> int:
    # Repeated values are stored once, so the stated size alone says little about memory.
    stated = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    return int(max(stated, 8 * metadata.num_rows * metadata.num_columns))


def _frame_part(frame: pd.DataFrame, name: str = "DataFrame") -> Part:
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":  # after a groupby, the customer is the index
        frame = frame.reset_index(allow_duplicates=True, names=[level or "" for level in frame.index.names])
    if frame.empty:
        raise SegmentationError(f"{quoted(name)} has no rows. {EXPORT_AGAIN}")
    layout.check_columns(len(frame.columns))
    headers = layout.unique_names([" ".join(map(str, h)) if isinstance(h, tuple) else str(h) for h in frame.columns])
    columns = [column for _, column in frame.items()]
    numeric = tuple(header for header, column in zip(headers, columns, strict=True) if _holds_numbers(column))
    return Part(name, headers, pa.table({f"c{i}": _arrow(column) for i, column in enumerate(columns)}), numeric=numeric)


def _holds_numbers(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in ("floating", "integer", "decimal", "mixed-integer-float")


def _arrow(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "m":
        return pa.array(column.dt.days)
    if column.dtype.kind not in "iufbM" or column.dtype == "float16" or isinstance(column.dtype, pd.SparseDtype):
        return pa.array(column.astype("str"))
    cells = pa.array(column)
    return pc.local_timestamp(cells) if getattr(cells.type, "tz", None) else cells
