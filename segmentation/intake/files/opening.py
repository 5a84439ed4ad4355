"""Files of any container, as one table of text. Nothing is typed here: type detection misreads real files."""

import gzip
import re
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from typing import IO, TypeAlias
from xml.parsers.expat import ExpatError

import fastexcel
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from segmentation.common import progress
from segmentation.common.formatting import quoted
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import SegmentationError, disk_trouble
from segmentation.intake.files import delimited, frames, json_records, signatures, workbooks
from segmentation.intake.files.text_table import EXPORT_AGAIN, Part, TextTable
from segmentation.intake.files.workbooks import ALL_SHEETS as ALL_SHEETS
from segmentation.intake.joins import combine

MAX_FILE_BYTES = 2 * 10**9
MAX_UNPACKED_BYTES = 8 * 10**9
MAX_FILES = 100
_DATA_MEMBER = (
    r"(?i)(?!.*(__MACOSX|readme|licen[cs]e|datapackage|metadata|manifest))"
    r".*\.(csv|tsv|txt|dat|(nd)?jsonl?|xls[xmb]?|ods|parquet|gz)"
)

File = str | PathLike[str]
Data: TypeAlias = File | Sequence[File] | pd.DataFrame


def read(data: Data, sheet: str | None = None, encoding: str | None = None) -> TextTable:
    """Open one file, several files or a DataFrame."""
    reader = _Reader(sheet, encoding)
    if isinstance(data, pd.DataFrame):
        return TextTable.of([frames.part(data)], (), reader.folder)
    paths = [Path(path) for path in ([data] if isinstance(data, str | PathLike) else data)]
    check_count(len(paths))
    try:
        for path in paths:
            if not path.is_file():
                raise SegmentationError(f"There is no file at {path}. Check its name and folder.")
            check_size(path.name, path.stat().st_size)
        parts = [part for path in paths for part in reader.parts(path, path.name)]
        return combine(parts, tuple(path.resolve() for path in paths), reader.folder, sheet)
    except BaseException as error:
        reader.folder.cleanup()
        if isinstance(error, OSError):
            raise disk_trouble(error) from None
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
        signatures.check_bytes(start, name)
        if depth > 2:
            raise SegmentationError(f"{quoted(name)} is packed inside several archives. Unpack it first.")
        try:
            if start.startswith(b"\x1f\x8b"):
                with gzip.open(path) as packed:
                    yield from self.parts(self._unpack(packed), name, depth + 1)
            elif start.startswith(b"PK\x03\x04"):
                yield from self._archive(path, name, depth)
            elif start.startswith(b"\xd0\xcf\x11\xe0"):
                yield from workbooks.parts(path, name, self.sheet)
            elif start.startswith(b"PAR1"):
                self._count_unpacked(_unpacked_size(pq.read_metadata(path)))
                yield frames.part(pd.read_parquet(path, dtype_backend="pyarrow"), name)
            else:
                yield from self._text(path, name)
        except (
            EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, NotImplementedError,
            fastexcel.FastExcelError, pa.ArrowException, ExpatError,
        ):  # fmt: skip
            raise SegmentationError(f"{quoted(name)} is damaged or cut short. {EXPORT_AGAIN}") from None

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
            signatures.check_archive(archive, name)
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                yield from workbooks.parts(path, name, self.sheet)
                return
            self.unpacked -= stated  # counted again as it is really unpacked
            members = [member for member in archive.infolist() if re.fullmatch(_DATA_MEMBER, member.filename)]
            if not members:
                raise SegmentationError(f"{quoted(name)} holds no table: no CSV, JSON or workbook. {EXPORT_AGAIN}")
            if any(member.flag_bits & 1 for member in members):
                raise SegmentationError(f"{quoted(name)} is protected by a password. Unpack it first.")
            check_count(len(members))
            for member in members:
                with archive.open(member) as packed:
                    yield from self.parts(self._unpack(packed), Path(member.filename).name, depth + 1)

    def _text(self, path: Path, name: str) -> list[Part]:
        with delimited.decoded(path, name, self.encoding) as text:
            top = text.read(4096).lstrip("\ufeff")
            text.seek(0)
            if len(top) < 4096 and not top.strip():
                raise SegmentationError(f"{quoted(name)} is empty. {EXPORT_AGAIN}")
            if not json_records.is_json(top):
                signatures.check_text(top, name)
                return [delimited.part(path, text, name, self._scratch())]
            if json_records.is_model(path):
                raise SegmentationError(
                    f"{quoted(name)} is a saved model, not data. Open the shop's orders or customers."
                )
            return [replace(part, encoding=delimited.encoding_of(text)) for part in json_records.parts(text, name)]


def _unpacked_size(metadata: pq.FileMetaData) -> int:
    # Repeated values are stored once, so the stated size alone says little about memory.
    stated = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    return int(max(stated, 8 * metadata.num_rows * metadata.num_columns))
