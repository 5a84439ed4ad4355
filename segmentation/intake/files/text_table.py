"""The table of text that the files make together, and a sample of each column."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from segmentation.common.database import Database, literal, name
from segmentation.common.formatting import count, listed, quoted
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import Doubt, SegmentationError
from segmentation.intake.roles.headings import is_known
from segmentation.shop.vocabulary import BLANKS, squash

EXPORT_AGAIN = "Export the orders or customers again, as CSV or Excel."
SAMPLE_ROWS = 2000
_TOP_ROWS = 50_000
_TESTED = 200
_BROKEN_SHARE = 0.01


@dataclass(frozen=True)
class Part:
    """One file's rows: a DuckDB scan of a text file, or the cells of a workbook or DataFrame."""

    name: str
    headers: tuple[str, ...]
    rows: str | pa.Table
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    """The headers of a DataFrame's numeric columns."""


@dataclass(frozen=True, eq=False)
class TextTable:
    """A table with no `parts` stays in its warehouse, and is judged by its `sample` alone."""

    paths: tuple[Path, ...]
    parts: tuple[Part, ...]
    headers: tuple[str, ...]
    folder: PrivateFolder
    doubts: tuple[Doubt, ...] = field(default=(), kw_only=True)
    """What was uncertain in opening the files. The table is as their proposals have it."""

    @classmethod
    def of(cls, parts: list[Part], paths: tuple[Path, ...], folder: PrivateFolder) -> "TextTable":
        headers: dict[str, str] = {}
        for part in parts:
            for key, header in _keyed(part.headers).items():
                headers.setdefault(key, header)
        table = cls(paths, tuple(parts), tuple(headers.values()), folder)
        if not any(table.sample.values()):
            database = table.connect()
            database.run("SELECT count(COLUMNS(*)) FROM text")
            broken_rows(database, 0)
            raise SegmentationError(
                f"{quoted(parts[0].name)} has a header but no rows. "
                "Check the export's dates and filters, and run it again."
            )
        return table

    def is_typed(self, header: str) -> bool:
        """Whether a column's numbers were stored as numbers, and so are written with a decimal point."""
        return all(part.sheet or header in part.numeric for part in self.parts)

    def header(self, wanted: str) -> str:
        """The header as the file spells it, whatever the case and spacing of `wanted`."""
        for matches in (lambda header: header == wanted, lambda header: squash(header) == squash(wanted)):
            if found := next(filter(matches, self.headers), None):
                return found
        raise SegmentationError(
            f"The file has no column {quoted(wanted)}. Its columns are "
            f"{listed([quoted(header) for header in self.headers], most=30)}."
        )

    def cell(self, header: str) -> str:
        """The column of the view `text` that holds a header."""
        return f"c{self.headers.index(header)}"

    def require_in_every_file(self, headers: list[str]) -> None:
        keys = {header: key for key, header in _keyed(self.headers).items()}
        for part in self.parts:
            if missing := [quoted(header) for header in headers if keys[header] not in _keyed(part.headers)]:
                raise SegmentationError(
                    f"{quoted(part.name)} lacks the column {listed(missing)}, which the other files have. "
                    "Open together only files of the same kind of export."
                )

    def connect(self) -> Database:
        """A new database with the view `text`: the `file` number, then tidied cells, NULL where empty."""
        database = Database()
        selects = []
        for number, part in enumerate(self.parts):
            scan, columns = part.rows, [f"c{i}" for i in range(len(part.headers))]
            if isinstance(part.rows, pa.Table):
                scan, columns = f"part_{number}", [name(column) for column in part.rows.column_names]
                database.register(scan, part.rows)
            own = dict(zip(_keyed(part.headers), columns, strict=True))
            texts = [f"CAST({own.get(key, 'NULL')} AS VARCHAR)" for key in _keyed(self.headers)]
            cells = ", ".join(f"{_tidied(text)} AS c{i}" for i, text in enumerate(texts))
            selects.append(f"SELECT CAST({number} AS SMALLINT) AS file, {cells} FROM {scan}")
        database.run(f"CREATE TEMP VIEW text AS {' UNION ALL '.join(selects)}")
        return database

    @cached_property
    def _profile(self) -> dict[str, tuple[list[str], int]]:
        rows, profile = self._sampled(list(self.headers), f"LIMIT {_TOP_ROWS}")
        # A sorted file may leave its customers or refunds blank for a long way.
        if rows == _TOP_ROWS and (late := [h for h in self.headers if not profile[h][1] and is_known(h)]):
            profile |= self._sampled(late, "")[1]
        return profile

    def _sampled(self, headers: list[str], limit: str) -> tuple[int, dict[str, tuple[list[str], int]]]:
        # Rows are drawn by their hash, so that their order does not matter.
        cells = [self.cell(header) for header in headers]
        rows, *found = self.connect().row(
            f"""SELECT count(*), {", ".join(f"min_by({c}, draw, {SAMPLE_ROWS}), count({c})" for c in cells)} FROM (
                SELECT hash({", ".join(cells)}) AS draw, {", ".join(f"{_filled(c)} AS {c}" for c in cells)}
                FROM (FROM text {limit})
            )"""
        )
        return rows, {header: (found[2 * i] or [], found[2 * i + 1]) for i, header in enumerate(headers)}

    @cached_property
    def sample(self) -> dict[str, list[str]]:
        """Some filled cells of each column, in no telling order."""
        return {header: values for header, (values, _) in self._profile.items()}

    @cached_property
    def filled(self) -> dict[str, int]:
        """How many cells of each column are filled, among the rows that the sample is drawn from."""
        if not self.parts:
            return {header: len(values) for header, values in self.sample.items()}
        return {header: cells for header, (_, cells) in self._profile.items()}

    def mostly(self, header: str, test: Callable[[str], bool], share: float = 0.5) -> bool:
        values = self.sample[header]
        values = values[:: max(1, len(values) // _TESTED)]
        return sum(map(test, values)) > share * len(values)

    def repeats(self, headers: tuple[str, ...], share: float = 0.02) -> bool:
        """Whether these columns repeat their values on more than a share of all rows, or one stray row."""
        rows, different = len(self.sample[headers[0]]), len(set(self.sample[headers[0]]))
        if self.parts:
            cells = [self.cell(header) for header in headers]
            rows, different = self.connect().row(
                f"SELECT count(*), count(DISTINCT hash({', '.join(cells)})) FROM text WHERE {_filled(cells[0])} NOTNULL"
            )
        return bool(rows - different > (max(1, share * rows) if share else 0))

    def settles(self, header: str, other: str, characters: int = 200) -> bool:
        """Whether, among the top rows, a value of one column nearly always comes with one start of the other."""
        pairs, values = self._on_top_rows(
            f"""SELECT COUNT(*), COUNT(DISTINCT a) FROM (
                SELECT DISTINCT LOWER(a) AS a, LOWER(SUBSTRING(b, 1, {characters})) AS b FROM {{}}
                WHERE a <> '0' AND b <> '0'
            ) AS pairs""",
            header,
            other,
        )
        return bool(pairs <= 1.25 * values)

    def _on_top_rows(self, query: str, a: str, b: str) -> tuple[Any, ...]:
        cells = f"{_filled(self.cell(a))} AS a, {_filled(self.cell(b))} AS b"
        return self.connect().row(query.format(f"(SELECT {cells} FROM text LIMIT {_TOP_ROWS})"))

    def differ(self, headers: list[str], value_sql: Callable[[str], str]) -> bool:
        """Whether these columns disagree on any row."""
        if not self.parts:
            return len({tuple(self.sample[header]) for header in headers}) > 1
        first, *others = (value_sql(self.cell(header)) for header in headers)
        disagree = " OR ".join(f"{first} IS DISTINCT FROM {other}" for other in others)
        return bool(self.connect().rows(f"SELECT 1 FROM text WHERE {disagree} LIMIT 1"))

    def values(self, header: str, most: int = 500) -> dict[str, int]:
        """The commonest values of a whole column, in lower case, with their rows. Blank is ''."""
        value = f"COALESCE(lower({self.cell(header)}), '')"
        return dict(
            self.connect().rows(f"SELECT {value}, count(*) FROM text GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most}")
        )


def _tidied(cell: str) -> str:
    """Trimmed, with accents composed, and without what marks it as text for a spreadsheet: ="007" or '=1."""
    # Trimming costs as much as reading, and few cells need it.
    suspect = f"{cell} < '!' OR suffix({cell}, ' ') OR prefix({cell}, '''') OR prefix({cell}, '=')"
    suspect += f" OR strlen({cell}) <> length({cell})"
    tidy = rf"""regexp_replace(nfc_normalize(trim({cell})), '^''(''*[=+@-])|^="([^"]*)"$', '\1\2')"""
    return f"CASE WHEN {suspect} THEN NULLIF({tidy}, '') ELSE {cell} END"


def _filled(cell: str) -> str:
    # With a list of words in each, DuckDB's time grows with the square of the number of columns.
    blank = "|".join(map(re.escape, [*BLANKS, "inf", "-inf", "-"]))
    return f"CASE WHEN NOT regexp_full_match(lower({cell}), {literal(blank)}) THEN {cell} END"


def _keyed(headers: tuple[str, ...]) -> dict[str, str]:
    """Headers by what matches them across files."""
    keyed: dict[str, str] = {}
    for header in headers:
        keyed[header if squash(header) in keyed else squash(header)] = header
    return keyed


def broken_rows(database: Database, rows_read: int) -> list[str]:
    """The lines that did not fit the header in the scan that has just run. Many of them are a wrong reading."""
    if not database.rows("SELECT 1 FROM duckdb_tables() WHERE table_name = 'reject_errors'"):
        return []
    broken = database.rows(
        """SELECT line, any_value(trim(csv_line, chr(10))), bool_or(error_type = 'UNQUOTED VALUE')
        FROM reject_errors GROUP BY scan_id, file_id, line ORDER BY line"""
    )
    for line, content, open_quote in broken:
        if open_quote and ("\n" in content or content.count('"') % 2):
            raise unclosed_quote(line, content)
    if len(broken) > (max(2, _BROKEN_SHARE * rows_read) if rows_read else 0):
        line, content, _ = broken[0]
        raise SegmentationError(
            f"{count(len(broken), 'row')} cannot be split into the header's columns. The first is line {line:,}: "
            f"{quoted(content)}. A value that holds the separator needs quotes around it; export the file again."
        )
    return [content for _, content, _ in broken]


def unclosed_quote(line: int, content: str) -> SegmentationError:
    return SegmentationError(
        f"Line {line:,} opens a quotation mark that is never closed, which hides the rows after it: "
        f"{quoted(content)}. Remove the mark, or export the file again."
    )
