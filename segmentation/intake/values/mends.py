"""Harm that a file took on its way here, and that is undone as its cells are read."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from segmentation.shop.choices import Choices

Turn = Callable[[date], tuple[int, int, int]]
TURNS: tuple[Turn, ...] = (
    lambda day: (day.year, day.day, day.month),
    lambda day: (2000 + day.day, day.year % 100, day.month),  # 01/02/25, month first, taken for 25 Feb 2001
    lambda day: (2000 + day.day, day.month, day.year % 100),
)
"""The year, month and day that were meant, for each way in which a spreadsheet misreads a date."""


def turned(day: date, turn: Turn) -> date:
    """A spreadsheet turns every date that it can, and leaves the others."""
    try:
        return date(*turn(day))
    except ValueError:
        return day


@dataclass(frozen=True)
class Mends:
    turn: Turn | None = None
    in_cents: tuple[int, ...] = ()
    """The places, among the files, of those whose money is in cents."""

    def day(self, day: date | None) -> date | None:
        return turned(day, self.turn) if day and self.turn else day

    def money_sql(self, value: str, sql_type: str) -> str:
        if not self.in_cents:
            return value
        return f"CASE WHEN file IN {list(self.in_cents)} THEN CAST({value} / 100 AS {sql_type}) ELSE {value} END"


NO_MENDS = Mends()


def money_headers(choices: Choices) -> list[str]:
    roles = ["amount", "price", "refund", "dispute", "unconverted", "profit", "cost"]
    roles += ["discount"] * (choices.discount_is == "amount")
    return [header for role in roles for header in choices.columns.get(role, ())]
