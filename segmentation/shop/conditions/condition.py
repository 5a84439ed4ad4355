"""The condition itself, and its text form."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, Self

from segmentation.common.quoting import literal, name

Test = Literal["in", "<", "<=", ">", ">=", "between", "contains", "starts_with", "ends_with", "blank"]
Value = str | int | float
"""A date is written as text: 2025-03-31."""

JOINS = ("and", "or", "not")
MATCHES = ("contains", "starts_with", "ends_with")


@dataclass(frozen=True)
class Condition:
    """Either a comparison of a `column` with `values`, or `parts` that are joined. `str` gives its text form.

    Text is compared without its case. A blank meets no comparison but `blank`, and `not` is the exact opposite.

    >>> str(compare("segment", "in", "VIP") & ~compare("Unit Price", "between", 1, 2.5))
    'segment = \\'VIP\\' and not "Unit Price" between 1 and 2.5'
    """

    test: Test | Literal["and", "or", "not"]
    column: str = ""
    values: tuple[Value, ...] = ()
    parts: tuple["Condition", ...] = ()

    def __post_init__(self) -> None:
        if self.test in JOINS:
            fits = not (self.column or self.values) and (self.test != "not" or len(self.parts) == 1)
        else:
            wanted = {"in": len(self.values) or 1, "between": 2, "blank": 0}.get(self.test, 1)
            fits = bool(self.column) and not self.parts and len(self.values) == wanted
        if not fits or any(isinstance(value, float) and not math.isfinite(value) for value in self.values):
            raise ValueError(f"The parts of this condition do not fit its test, {self.test!r}.")

    def __and__(self, other: Self) -> "Condition":
        return all_of([self, other])

    def __or__(self, other: Self) -> "Condition":
        return any_of([self, other])

    def __invert__(self) -> "Condition":
        return self.parts[0] if self.test == "not" else Condition("not", parts=(self,))

    def __str__(self) -> str:
        if self.test == "not":
            return f"not {self.parts[0]._enclosed()}"
        if self.test in JOINS:
            return f" {self.test} ".join(part._enclosed() for part in self.parts) or str(self.test == "and").lower()
        column = self.column if _is_plain(self.column) else name(self.column)
        values = [literal(value) if isinstance(value, str) else repr(value) for value in self.values]
        if self.test in MATCHES:
            return f"{self.test}({column}, {values[0]})"
        if self.test == "in":
            return f"{column} in ({', '.join(values)})" if values[1:] else f"{column} = {values[0]}"
        return f"{column} is null" if self.test == "blank" else f"{column} {self.test} {' and '.join(values)}"

    def _enclosed(self) -> str:
        return f"({self})" if self.test in ("and", "or") else str(self)

    @property
    def terms(self) -> tuple["Condition", ...]:
        """The conditions that must all hold for this one to."""
        return self.parts if self.test == "and" else (self,)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.column for each in self.comparisons()))

    def comparisons(self) -> Iterator["Condition"]:
        if self.column:
            yield self
        for part in self.parts:
            yield from part.comparisons()

    def map(self, change: Callable[["Condition"], "Condition"]) -> "Condition":
        """This condition, with `change` applied to each of its comparisons."""
        return change(self) if self.column else replace(self, parts=tuple(part.map(change) for part in self.parts))

    def renamed(self, column: str, names: Mapping[str, str]) -> "Condition":
        """This condition, once some values of a column have new names, as segments may."""
        new = {old.lower(): name for old, name in names.items()}

        def rename(each: Condition) -> Condition:
            values = tuple(new.get(str(value).lower(), value) for value in each.values)
            return replace(each, values=values) if (each.column, each.test) == (column, "in") else each

        return self.map(rename)


@dataclass(frozen=True)
class Group:
    """Customers who can be opened as a list, and made an audience."""

    title: str
    condition: Condition


def compare(column: str, test: Test, *values: Value | date) -> Condition:
    return Condition(test, column, tuple(map(_plain_value, values)))


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _joined("and", conditions)


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _joined("or", conditions)


def _joined(join: Literal["and", "or"], conditions: Iterable[Condition]) -> Condition:
    parts = tuple(part for each in conditions for part in (each.parts if each.test == join else [each]))
    return parts[0] if len(parts) == 1 else Condition(join, parts=parts)


def _plain_value(value: Value | date) -> Value:
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, str):
        return str(value)
    return int(value) if abs(value) < 10**30 and value == int(value) else float(value)


def _is_plain(column: str) -> bool:
    """Whether a name needs no quotes. A single word may be one of SQL's own, so only ours go without."""
    ours = ("segment", "frequency", "monetary", "product", "profit", "country", "overdue", "unusual")
    return column in ours or bool(re.fullmatch("(?!current_|session_)[a-z]+(_[a-z]+)+", column))


EVERYONE = all_of([])
