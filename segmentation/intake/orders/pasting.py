"""Rows that were pasted into one file twice, as opposed to an item that someone bought twice.

A paste repeats many customers' rows in the same sequence. Once the file is sorted, it shows by having every row twice.
"""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from segmentation.common.database import Database
from segmentation.common.formatting import count, quoted
from segmentation.errors import Answer, Doubt
from segmentation.intake import identity
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.orders.checks import Day
from segmentation.shop.choices import Choices, has_money

_FEWEST_VISITS = 6
"""A visit is a customer on a day. Fewer may come again in the same sequence by chance."""
_MOST_PASTES = 40
_SMALL, _TELLING_DAYS = 100_000, 16


def mark_copies(text: TextTable, database: Database, columns: list[str]) -> list[str]:
    """Give `lines` the column `pasted` if it has copies, and return its columns."""
    if not _register_copies(text, database, "lines", columns):
        return columns
    database.run("ALTER TABLE lines ADD COLUMN pasted BOOLEAN")
    database.run("UPDATE lines SET pasted = TRUE WHERE line IN (FROM copies)")
    return [*columns, "pasted"]


def pasted_twice(
    text: TextTable, database: Database, columns: list[str], days: list[Day], choices: Choices
) -> Iterator[Doubt]:
    # Where an order's total counts once, so do its copies.
    if choices.overlap or choices.amount_is == "order" or not has_money(choices.columns) or not _may_have_copies(days):
        return
    if not _register_copies(text, database, "marked", [column for column in columns if column not in identity.CLUES]):
        return
    rows, net, customer = database.row(
        """SELECT count(*), sum(net), arg_min(customer, line) FROM marked
        WHERE reason IS NULL AND line IN (FROM copies)"""
    )
    if rows:
        effect = choices.effect(rows, net)
        yield Doubt(
            "pasted-twice",
            f"{count(rows, 'row')} repeat earlier ones exactly, starting with one of {quoted(customer)}. "
            "Were they pasted in twice?",
            (
                Answer("They are copies: count them once", {"overlap": "once"}, f"{effect} left out", proposed=True),
                Answer("They are purchases: count them all", effect=f"{effect} kept"),
            ),
        )


def _may_have_copies(days: list[Day]) -> bool:
    """A large file is searched only if, day after day, its rows come in twos or threes."""
    rows, span = [each.rows for each in days], min(len(days), _TELLING_DAYS)
    return sum(rows) <= _SMALL or any(math.gcd(*rows[i : i + span]) > 1 for i in range(len(rows) - span + 1))


def _register_copies(text: TextTable, database: Database, table: str, columns: list[str]) -> bool:
    """Make the table `copies`, with the `line` of each row that repeats an earlier one, if there are any."""
    same = ", ".join(column for column in columns if column not in ("line", "repeated"))
    found = database.frame(f"SELECT line, hash({same}) AS row, hash(customer, day) AS visit FROM {table} ORDER BY line")
    lines, rows, visits = (found[column].to_numpy() for column in found)
    copies = _in_sequence(rows, visits)
    doubled = _all_doubled(rows, visits)
    if doubled.sum() > copies.sum() and not text.matches and _whole_rows_repeat(text):  # a join repeats rows itself
        copies = doubled
    database.register("copies", pa.table({"line": lines[copies]}))
    return bool(copies.any())


def _in_sequence(rows: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """The stretches of rows that equal, one for one, those a fixed distance above."""
    _, first, kind = np.unique(rows, return_index=True, return_inverse=True)
    distances = np.bincount(np.arange(len(rows)) - first[kind])
    distances[:_FEWEST_VISITS] = 0
    copies = np.zeros(len(rows), bool)
    for distance in np.argsort(-distances, kind="stable")[:_MOST_PASTES]:
        if distances[distance] < _FEWEST_VISITS:
            break
        edges = np.flatnonzero(np.diff(rows[distance:] == rows[:-distance], prepend=False, append=False))
        stretches = edges.reshape(-1, 2) + distance
        for start, end in stretches[stretches[:, 1] - stretches[:, 0] >= _FEWEST_VISITS]:
            copies[start:end] |= len(np.unique(visits[start:end])) >= _FEWEST_VISITS
    return copies


def _all_doubled(rows: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Every second of equal rows, if nearly all have their double. A header or a total may stand alone."""
    order = np.argsort(rows, kind="stable")
    _, starts, sizes = np.unique(rows[order], return_index=True, return_counts=True)
    copies = np.zeros(len(rows), bool)
    if np.mean(sizes % 2) < 0.05 and len(np.unique(visits)) >= 3 * _FEWEST_VISITS:
        copies[order] = (np.arange(len(rows)) - np.repeat(starts, sizes)) % 2 == 1
    return copies


def _whole_rows_repeat(text: TextTable) -> bool:
    """Two tickets at one price still differ in their seat."""
    cells = ", ".join(map(text.cell, text.headers))
    odd = f"SELECT count(*) % 2 AS odd FROM text GROUP BY hash(file, {cells})"
    return bool(text.connect().row(f"SELECT avg(odd) < 0.05 FROM ({odd})")[0])
