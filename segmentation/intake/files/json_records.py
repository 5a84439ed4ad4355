"""JSON and JSON Lines. Nested objects become dotted headers, and each nested list of records a table of its own."""

import json
import re
import secrets
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from segmentation.common import progress
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files import layout
from segmentation.intake.files.text_table import EXPORT_AGAIN, NESTING, Part
from segmentation.intake.roles.vendors import vendor_of

MAX_DOCUMENT_CHARACTERS = 250 * 10**6
"""One document is parsed whole, which takes about ten times its size in memory. JSON Lines has no such limit."""

_START = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|\[|\]\s*$))')
_BATCH = 50_000
# Numbers stay as they are written: a long id is no float, and 19.90 shows its cents.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)

Record = dict[str, Any]


def is_json(top: str) -> bool:
    """
    >>> is_json(' [{"id": 1}]'), is_json("[Order],[Total]")
    (True, False)
    """
    return bool(_START.match(top))


def is_model(path: Path) -> bool:
    """Whether a file is a saved model and not data, whatever it is called."""
    with path.open("rb") as file:
        top = file.read(2**20).decode("utf-8-sig", errors="replace")
    return top.lstrip().startswith("{") and all(f'"{key}"' in top for key in ("format_version", "segments"))


def parts(text: TextIO, name: str) -> list[Part]:
    tables = _Tables()
    try:
        for title, record in _records(text, name):
            tables.add((title,), record, {})
    except json.JSONDecodeError as error:
        raise SegmentationError(
            f"{quoted(name)} is JSON that is cut short or damaged, at line {error.lineno:,}. {EXPORT_AGAIN}"
        ) from None
    except RecursionError:
        raise SegmentationError(f"{quoted(name)} is nested too deeply to be a table. {EXPORT_AGAIN}") from None
    if not (found := [table.part(name, path) for path, table in tables.by_path.items() if table.headers]):
        raise SegmentationError(f"{quoted(name)} is JSON with no list of orders or customers in it. {EXPORT_AGAIN}")
    return found


def _records(text: TextIO, name: str) -> Iterator[tuple[str, Record]]:
    """Each outermost record, with the key of the list that it is in."""
    first, second = text.readline(2**24), text.readline(2**24)
    text.seek(0)
    if first.rstrip().endswith("}") and first.lstrip("\ufeff ").startswith("{") and second.startswith("{"):
        for number, line in enumerate(text, 1):
            try:
                record = _DECODER.decode(line.lstrip("\ufeff")) if line.strip() else None
            except json.JSONDecodeError as error:
                error.lineno = number
                raise
            if isinstance(record, dict):
                yield "", record
        return
    if len(content := text.read(MAX_DOCUMENT_CHARACTERS + 1)) > MAX_DOCUMENT_CHARACTERS:
        raise SegmentationError(
            f"{quoted(name)} is larger than the limit of {MAX_DOCUMENT_CHARACTERS // 10**6} MB for one JSON document. "
            "Export it as JSON Lines or CSV, or split it into several files and open them together."
        )
    decoded, end = 0, len(content.rstrip())
    while decoded < end:  # the pages that an interface gave may stand one after another
        start = re.compile(r"[\s\ufeff]*").match(content, decoded)
        document, decoded = _DECODER.raw_decode(content, start.end() if start else 0)
        yield from _unwrapped("", document)


def _unwrapped(title: str, value: Any) -> Iterator[tuple[str, Record]]:
    """The records in a document, under whatever keys wrap them, or laid out as pandas and spreadsheets do."""
    if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        yield from ((title, dict(zip(map(str, value[0]), row, strict=False))) for row in value[1:])
    elif isinstance(value, list):
        yield from ((title, record) for record in value if isinstance(record, dict))
    elif not isinstance(value, dict) or not value:
        return
    elif isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        yield from _unwrapped(title, [value["columns"], *value["data"]])
    elif len(value) > 1 and all(map(_is_column, value.values())):
        columns = [each if isinstance(each, list) else each.values() for each in value.values()]
        yield from ((title, dict(zip(value, row, strict=True))) for row in zip(*columns, strict=False))
    elif len(value) > 2 and all(isinstance(each, dict) and re.search(r"\d|@", key) for key, each in value.items()):
        yield from ((title, {"id": key} | record) for key, record in value.items())
    else:
        for key, inner in value.items():
            yield from _unwrapped(title if key in ("edges", "nodes") else key, inner)


def _is_column(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value) and all(map(str.isdigit, value)) and _is_column([*value.values()])
    return isinstance(value, list) and bool(value) and not any(isinstance(cell, dict | list) for cell in value)


@dataclass
class _Table:
    headers: dict[str, None] = field(default_factory=dict)
    rows: list[dict[str, str]] = field(default_factory=list)
    batches: list[pa.Table] = field(default_factory=list)

    def add(self, row: dict[str, str]) -> None:
        if not row.keys() <= self.headers.keys():
            self.headers |= dict.fromkeys(row)
            layout.check_columns(len(self.headers))
        self.rows.append(row)
        if len(self.rows) == _BATCH:
            self._pack()

    def _pack(self) -> None:
        progress.step("Reading the records", 0.1)
        schema = pa.schema((header, pa.string()) for header in self.headers)
        self.batches.append(pa.Table.from_pylist(self.rows, schema))
        self.rows = []

    def part(self, name: str, path: tuple[str, ...]) -> Part:
        self._pack()
        cells = pa.concat_tables(self.batches, promote_options="default").select(list(self.headers))
        headers = layout.unique_names(list(self.headers))
        cells = cells.rename_columns([f"c{i}" for i in range(len(headers))])
        part = Part(name, headers, cells, nested=".".join(filter(None, path)))
        plainer = vendor.in_json if (vendor := vendor_of(part)) else {}
        return replace(part, headers=layout.unique_names([plainer.get(header, header) for header in headers]))


class _Tables:
    def __init__(self) -> None:
        self.by_path: dict[tuple[str, ...], _Table] = {}
        self._file, self._records = secrets.token_hex(4), 0

    def add(self, path: tuple[str, ...], record: Record, row: dict[str, str]) -> None:
        """`row` starts with the mark of the record that this one is nested in."""
        table = self.by_path.get(path) or self.by_path.setdefault(path, _Table())
        lists: dict[str, list[Record]] = {}
        _flatten(record.get("node", record) if isinstance(record.get("node"), dict) else record, "", row, lists)
        if lists:
            self._records += 1
            header, mark = f"{NESTING}{zlib.crc32(repr(path[1:]).encode())}", f"{self._file}-{self._records}"
            row[header] = mark
            for key, records in lists.items():
                for inner in records:
                    self.add((*path, key), inner, {NESTING + header: mark})
        table.add(row)


def _flatten(record: Record, prefix: str, row: dict[str, str], lists: dict[str, list[Record]]) -> None:
    for key, value in record.items():
        while isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$"):
            [value] = value.values()  # MongoDB wraps a value in its type, as in {"$date": ...}
        if isinstance(value, str):
            row[prefix + key] = value
        elif isinstance(value, dict):
            _flatten(value, f"{prefix}{key}.", row, lists)
        elif isinstance(value, bool):
            row[prefix + key] = str(value).lower()
        elif value and (records := [each for each in value if isinstance(each, dict)]):
            lists[re.sub(r"\.(edges|nodes|data)$", "", prefix + key)] = records
        elif value:
            row[prefix + key] = ", ".join(map(str, value))
