"""Where the table is in a file: its separator, and its header row below any title."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from segmentation.errors import SegmentationError
from segmentation.intake.roles.headings import is_known
from segmentation.intake.values.dates import is_day
from segmentation.intake.values.numbers import is_number

MAX_COLUMNS = 1000
TOP_ROWS = 60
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


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SegmentationError(
            f"The file has more than {MAX_COLUMNS:,} columns. Export only the columns that you need."
        )


def find_header(rows: Sequence[Sequence[str | None]]) -> Header:
    """Pick the header among the top rows. A table without one gets numbered columns."""
    cells = [[" ".join((cell or "").split()) for cell in row] for row in rows[:TOP_ROWS]]
    check_columns(max(map(len, cells), default=0))
    filled = [[cell for cell in row if cell] for row in cells]
    sizes = sorted(len(row) for row in filled if row)
    usual = sizes[len(sizes) // 2] if sizes else 0
    candidates: list[tuple[int, int, int]] = []
    below_values = False
    for position, row in enumerate(filled):
        if not row or len(row) < 0.6 * usual:
            continue
        values = sum(is_day(cell) or is_number(cell) for cell in row if not re.fullmatch(r"20\d\d", cell))
        known = sum(map(is_known, row))
        numbered = position == 0 and len(row) > 1 and row == [str(i) for i in range(len(row))]  # as pandas does
        if (known > max(values, 1)) if below_values else (known > values or not values or numbered):
            candidates.append((known, len(row), -position))
        elif len(row) >= usual:
            if usual > 2 and any(known for known, _, _ in candidates):
                break  # the data has begun
            below_values = True  # the data, or a wide title such as "From, 1 Jan 2025, To, 31 Dec 2025"
    if not candidates:
        return Header(unique_names([""] * max(map(len, cells), default=0)), 0, 0)
    known, _, position = max(candidates)
    return Header(unique_names(cells[-position]), 1 - position, known)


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
    """The separator, or one of `ALIGNED`, under which the top of a text looks most like a table."""
    stated = re.match(r'"?sep=(.)"?\W*$', top.partition("\n")[0], re.IGNORECASE)
    options: list[tuple[tuple[int, int], str, Header]] = []
    for separator in [stated[1]] if stated else ["\t", ";", "|", ",", *ALIGNED]:
        rows = _split(top, separator)
        if stated:
            rows[0] = []
        widths = [len(row) for row in rows if any(row)]
        if sum(width > 1 for width in widths) * 2 <= len(widths) and not stated:
            continue
        if separator in ALIGNED and options and options[0][1] not in ALIGNED:
            break
        header = find_header(rows)
        if _has_bare_index(top, separator, rows, header):
            header = replace(header, names=unique_names(["", *header.names]))
        fitting = sum(width == len(header.names) for width in widths)
        options.append(((header.known, fitting), separator, header))
    if not options:
        return ",", find_header(_split(top, ","))
    return max(options, key=lambda option: option[0])[1:]


def _has_bare_index(top: str, separator: str, rows: list[list[str]], header: Header) -> bool:
    """R and pandas write row numbers with no header above them. After a comma, an extra cell may be the cents."""
    below = [row for row in rows[header.first_row :] if any(row)]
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
        return [re.findall(ALIGNED[separator], line) for line in top.split("\n", TOP_ROWS)[:TOP_ROWS]]
    rows: list[list[str]] = []
    try:
        rows.extend(islice(csv.reader(io.StringIO(top), delimiter=separator, skipinitialspace=True), TOP_ROWS))
    except csv.Error:  # an unclosed quote; reading the whole file reports its line
        return rows
    return rows
