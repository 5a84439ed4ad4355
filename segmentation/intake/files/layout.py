"""Where the table is in a file: its separator, and its header row below any title."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, islice

from segmentation.errors import SegmentationError
from segmentation.intake.roles.headings import is_known
from segmentation.intake.values.dates import is_day
from segmentation.intake.values.numbers import is_number

MAX_COLUMNS = 1000
TOP_ROWS = 60
"""The header must be among these."""
LOOKED_AT = 1000
# Text lined up with spaces, and the pattern of one cell in it. In order: a single space may be part of a name.
ALIGNED = {
    "two spaces": r"\S+(?: \S+)*",
    "one space": r'"[^"]*"|(?i:(?:customer|order|invoice|unit) (?:id|no|number|date|name|total|price)(?!\S))'
    r"|\S+(?: \d\d?:\d\d\S*(?: [AP]M\b)?)?",
}


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    first_row: int
    """The number of rows above the data."""
    known: int
    """How many of the names are words that we know."""
    starts: int = 0
    """The number of rows above the table, of which the header is part."""

    def checked(self) -> "Header":
        if self.starts >= TOP_ROWS:
            raise SegmentationError(
                f"The table starts in row {self.starts + 1:,}, and its header must be within the first {TOP_ROWS} "
                "rows. Delete the rows above the header."
            )
        return self


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SegmentationError(
            f"The file has more than {MAX_COLUMNS:,} columns. Export only the columns that you need."
        )


def find_header(rows: Sequence[Sequence[str | None]]) -> Header:
    """Pick the header among the top rows. A table without one gets numbered columns."""
    check_columns(width := max(map(len, rows[:TOP_ROWS]), default=0))
    sizes = [sum(1 for cell in row if cell and not cell.isspace()) for row in rows]
    # A line with one cell says nothing of the table's width, however many such lines lead up to it.
    wide = sorted(size for size in sizes if size > 1)
    counted = wide if len(wide) > 2 else sorted(filter(None, sizes))
    usual = counted[len(counted) // 2] if counted else 0
    in_table = [position for position, size in enumerate(sizes) if size and size >= 0.6 * usual]
    candidates: list[tuple[int, int, int]] = []
    below_values = False
    for position in in_table[:TOP_ROWS]:
        row = list(filter(None, _cells(rows[position])))
        values = sum(is_day(cell) or is_number(cell) for cell in row if not re.fullmatch(r"20\d\d", cell))
        known = sum(map(is_known, row)) if values < len(row) else 0
        numbered = position == 0 and len(row) > 1 and row == [str(i) for i in range(len(row))]  # as pandas does
        if (known > max(values, 1)) if below_values else (known > values or not values or numbered):
            candidates.append((known, len(row), -position))
        elif len(row) >= usual:
            if usual > 2 and any(known for known, _, _ in candidates):
                break  # the data has begun
            below_values = True  # the data, or a wide title such as "From, 1 Jan 2025, To, 31 Dec 2025"
    known, _, place = max(candidates, default=(0, 0, 0))
    # Below a long summary, the real header is a row of words that we know better.
    wordy = (p for p in in_table if p >= TOP_ROWS and not any(cell and cell[0].isdigit() for cell in rows[p]))
    for position in islice(wordy, 20):
        if (better := sum(map(is_known, filter(None, _cells(rows[position]))))) > max(known, 2):
            known, place, candidates = better, -position, [(better, 0, -position)]
    if not candidates:
        return Header(unique_names([""] * width), 0, 0, in_table[0] if in_table else 0)
    return Header(unique_names(_cells(rows[-place])), 1 - place, known, -place)


def _cells(row: Sequence[str | None]) -> list[str]:
    return [" ".join((cell or "").split()) for cell in row]


def unique_names(names: Sequence[str]) -> tuple[str, ...]:
    """
    >>> unique_names(["", "Total", "total"])
    ('Column 1', 'Total', 'total (2)')
    """
    unique: dict[str, str] = {}
    for position, written in enumerate(names, 1):
        base = name = " ".join(written.replace("\0", "").lstrip("\ufeff").split()) or f"Column {position}"
        copy = 1
        while name.casefold() in unique:
            copy += 1
            name = f"{base} ({copy})"
        unique[name.casefold()] = name
    return tuple(unique.values())


def find_separator(top: str) -> tuple[str, Header]:
    """The separator, or one of `ALIGNED`, under which the top of a text looks most like a table.

    DuckDB's sniffer takes whatever gives most columns, which is the comma where rows hold addresses or decimal commas.
    """
    stated = re.match(r'"?sep=(.)"?\W*$', top.partition("\n")[0], re.IGNORECASE)
    options: list[tuple[tuple[int, int, int], str, Header]] = []
    for separator in [stated[1]] if stated else ["\t", ";", "|", ",", *ALIGNED]:
        if separator in ALIGNED and options and options[0][1] not in ALIGNED:
            break
        rows = _split(top, separator)
        if stated:
            rows[0] = []
        widths = [len(row) for row in rows if any(row)]
        below_titles = list(dropwhile(lambda width: width == 1, widths))[-TOP_ROWS:]
        is_table = sum(width > 1 for width in below_titles) * 2 > max(len(below_titles), min(len(widths), 4))
        if not is_table and not stated:
            continue
        header = find_header(rows)
        if _has_bare_index(top, separator, rows, header):
            header = replace(header, names=unique_names(["", *header.names]))
        fitting = sum(width == len(header.names) for width in widths)
        # With no header to go by, cells such as "0027 20250102" show that one space is enough to part them.
        first = rows[header.first_row :][:5] if separator in ALIGNED else []
        unread = sum(not (is_number(cell) or is_day(cell)) for row in first for cell in row)
        options.append(((header.known, fitting, -unread), separator, header))
    if not options:
        return ",", find_header(_split(top, ","))
    return max(options, key=lambda option: option[0])[1:]


def _has_bare_index(top: str, separator: str, rows: list[list[str]], header: Header) -> bool:
    """R and pandas write row numbers with no header above them. After a comma, an extra cell may be the cents."""
    below = [row for row in rows[header.first_row :][:TOP_ROWS] if any(row)]
    if separator in ",;" or not below or not header.first_row:
        return False
    if separator in ALIGNED:
        *_, line, rest = top.split("\n", header.first_row)
        first = rest.partition(" ")[0]
        if first.isdigit() and line.startswith(" " * (len(first) + 1)):
            return True
    return all(len(row) == len(header.names) + 1 and row[-1] for row in below)


def under_headers(line: str, separator: str, spans: list[tuple[int, int]]) -> list[str]:
    """The cells of an aligned line. Where some are blank or hold spaces, each goes under the nearest header."""
    cells = list(re.finditer(ALIGNED[separator], line))
    if len(cells) == len(spans):
        return [cell[0] for cell in cells]
    placed: list[list[str]] = [[] for _ in spans]
    for cell in cells:
        gaps = [max(start, cell.start()) - min(end, cell.end()) for start, end in spans]
        placed[gaps.index(min(gaps))].append(cell[0])
    return [" ".join(words) for words in placed]


def _split(top: str, separator: str) -> list[list[str]]:
    if separator in ALIGNED:
        return [re.findall(ALIGNED[separator], line) for line in top.split("\n", LOOKED_AT)[:LOOKED_AT]]
    rows: list[list[str]] = []
    try:
        rows.extend(islice(csv.reader(io.StringIO(top), delimiter=separator, skipinitialspace=True), LOOKED_AT))
    except csv.Error:  # an unclosed quote; reading the whole file reports its line
        return rows
    return rows
