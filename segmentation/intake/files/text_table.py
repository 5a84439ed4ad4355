"""The table of text that the files make together, and the door to its cells."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from segmentation.common.database import Database, name
from segmentation.common.formatting import count, listed, quoted
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import Doubt, SegmentationError
from segmentation.intake.roles.file_profile import FileProfile
from segmentation.intake.roles.profile import Profile
from segmentation.shop.receipt import Match
from segmentation.shop.vocabulary import squash

EXPORT_AGAIN = "Export the orders or customers again, as CSV or Excel."
NESTING = "§"
"""Starts the header of a JSON record's mark. The records nested in it have that mark under a doubled sign."""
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
    """The headers whose numbers were stored as numbers, and not as text."""
    hidden: bool = False
    nested: str | None = None
    """In JSON, the path to the list that these rows are in."""


@dataclass(frozen=True, eq=False)
class TextTable:
    """A table with no `parts` stays in its warehouse, and is judged by its `profile` alone."""

    paths: tuple[Path, ...]
    parts: tuple[Part, ...]
    headers: tuple[str, ...]
    folder: PrivateFolder
    doubts: tuple[Doubt, ...] = field(default=(), kw_only=True)
    """What was uncertain in opening the files. The table is as their proposals have it."""
    matches: tuple[Match, ...] = field(default=(), kw_only=True)
    limits: Mapping[str, tuple[str, ...]] = field(default_factory=dict, kw_only=True)
    """For columns from a joined table, the only roles that may be found for them."""
    per_customer: tuple[str, ...] = field(default=(), kw_only=True)
    """The headers that came from a joined list of customers."""
    per_row: tuple[str, ...] = field(default=(), kw_only=True)
    """The headers that came from joined payments, whose equal instalments are no repeated total."""
    broken: tuple[str, ...] = field(default=(), kw_only=True)
    """The lines of the joined files that did not fit their headers."""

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
        return all(header in part.numeric for part in self.parts)

    def may_be(self, header: str, role: str) -> bool:
        return role in self.limits.get(header, (role,))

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

    def connect(self, only: Iterable[str] | None = None) -> Database:
        """A new database with the view `text`: the `file` number, then tidied cells, NULL where empty.

        Each column in the view slows every query a little, so name the `only` headers that are needed.
        """
        return self._view(self.headers if only is None else only, self.profile.tidy_already)

    def _view(self, headers: Iterable[str], as_they_are: Container[str]) -> Database:
        database, wanted = Database(), set(headers)
        keys = {i: key for i, (key, header) in enumerate(_keyed(self.headers).items()) if header in wanted}
        selects = []
        for number, part in enumerate(self.parts):
            scan, columns = part.rows, [f"c{i}" for i in range(len(part.headers))]
            if isinstance(part.rows, pa.Table):
                scan, columns = f"part_{number}", [name(column) for column in part.rows.column_names]
                database.register(scan, part.rows)
            own = dict(zip(_keyed(part.headers), columns, strict=True))
            texts = {i: f"CAST({own.get(key, 'NULL')} AS VARCHAR)" for i, key in keys.items()}
            cells = ", ".join(
                f"{text if self.headers[i] in as_they_are else _tidied(text)} AS c{i}" for i, text in texts.items()
            )
            selects.append(f"SELECT CAST({number} AS SMALLINT) AS file, {cells} FROM {scan}")
        database.run(f"CREATE TEMP VIEW text AS {' UNION ALL '.join(selects)}")
        return database

    def top_cells(self, rows: int) -> tuple[dict[str, pa.Array], set[str]]:
        """Each column's tidied cells, and the columns that this left as they were.

        Laid end to end, a thousand columns are tidied by one expression.
        """
        database = self._view(self.headers, set(self.headers))
        top = database.arrow(f"SELECT * EXCLUDE (file) FROM text LIMIT {rows}")
        chunks = [chunk for column in top.columns for chunk in column.chunks]
        database.register("long", pa.table({"cell": pa.chunked_array(chunks, pa.string()).combine_chunks()}))
        cells = database.arrow(f"SELECT {_tidied('cell')} FROM long").column(0).combine_chunks()
        tidied = {header: cells.slice(i * len(top), len(top)) for i, header in enumerate(self.headers)}
        return tidied, {
            h for h, raw in zip(self.headers, top.columns, strict=True) if raw.equals(pa.chunked_array([tidied[h]]))
        }

    @cached_property
    def profile(self) -> Profile:
        return FileProfile(self)

    @property
    def sample(self) -> Mapping[str, list[str]]:
        """Some filled cells of each column, in no telling order."""
        return self.profile.sample

    def mostly(self, header: str, test: Callable[[str], bool], share: float = 0.5) -> bool:
        return self.profile[header].mostly(test, share)

    def values(self, header: str, most: int = 500) -> dict[str, int]:
        """The commonest values of a whole column, in lower case, with their rows. Blank is ''."""
        value = f"COALESCE(lower({self.cell(header)}), '')"
        counted = f"SELECT {value}, count(*) FROM text GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most}"
        return dict(self.connect([header]).rows(counted))


def _tidied(cell: str) -> str:
    """Trimmed, with accents composed, and without what marks it as text for a spreadsheet: ="007" or '=1."""
    # Trimming costs as much as reading, and few cells need it.
    suspect = f"{cell} < '!' OR suffix({cell}, ' ') OR prefix({cell}, '''') OR prefix({cell}, '=')"
    suspect += f" OR strlen({cell}) <> length({cell})"
    tidy = rf"""regexp_replace(nfc_normalize(trim({cell})), '^''(''*[=+@-])|^="([^"]*)"$', '\1\2')"""
    return f"CASE WHEN {suspect} THEN NULLIF({tidy}, '') ELSE {cell} END"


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
