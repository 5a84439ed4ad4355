"""A condition as SQL that also runs on PostgreSQL and Spark. Nothing that was typed goes into it unquoted."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal

from segmentation.common.formatting import quoted
from segmentation.common.quoting import double, literal, literals
from segmentation.errors import SegmentationError
from segmentation.shop import vocabulary
from segmentation.shop.conditions.condition import MATCHES, Condition, Value

Kind = Literal["text", "number", "date", "flag"]
DIGEST = "md5:"  # the one digest that every SQL engine has


@dataclass(frozen=True)
class Column:
    """Where a comparison finds its values."""

    sql: str
    kind: Kind
    within: tuple[str, str] = ("", "")
    """The SQL before and after the comparison, where a customer has many values and one that meets it is enough."""


def to_sql(condition: Condition, column_of: Callable[[Condition], Column]) -> str:
    """SQL that is true or false, and never NULL. `column_of` is asked about each comparison."""
    return joined_sql(condition, lambda each: f"COALESCE({comparison_sql(each, column_of(each))}, FALSE)")


def joined_sql(condition: Condition, sql_of: Callable[[Condition], str]) -> str:
    if condition.column:
        return sql_of(condition)
    parts = [joined_sql(part, sql_of) for part in condition.parts]
    if condition.test == "not":
        return f"(NOT {parts[0]})"
    return f"({f' {condition.test.upper()} '.join(parts)})" if parts else str(condition.test == "and").upper()


def comparison_sql(comparison: Condition, column: Column) -> str:
    test, value = comparison.test, column.sql
    if test == "blank":
        before, after = column.within
        return f"NOT ({before}{value} IS NOT NULL{after})"
    if test in MATCHES or (column.kind == "text" and test == "in"):
        text = value if column.kind == "text" else f"CAST({value} AS VARCHAR)"
        return _text_sql(f"LOWER({text})", comparison).join(column.within)
    if column.kind == "text" and not all(isinstance(each, str) for each in comparison.values):
        value, column = f"TRY_CAST({value} AS DOUBLE)", Column(value, "number", column.within)
    elif column.kind == "text":
        value = f"LOWER({value})"
    wanted = [_value_sql(each, column.kind, comparison.column) for each in comparison.values]
    against = f"IN ({', '.join(wanted)})" if test == "in" else f"{test.upper()} {' AND '.join(wanted)}"
    return f"{value} {against}".join(column.within)


def is_digest(value: Value) -> bool:
    """Whether it stands for text that is not kept. The digest of a part of a text ends in that part's length."""
    return bool(re.fullmatch(f"{DIGEST}[0-9a-f]{{32}}(:[0-9]{{1,5}})?", str(value)))


def part_digest(value: Value) -> tuple[str, int] | None:
    """The digest as SQL's MD5 writes it, and the length of the text."""
    digest, _, length = str(value).removeprefix(DIGEST).partition(":")
    return (digest, int(length)) if is_digest(value) and length else None


def as_date(value: Value) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(value) if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value) else None
    return None


def _text_sql(text: str, comparison: Condition) -> str:
    if comparison.test in MATCHES:
        wanted = str(comparison.values[0])
        part = {"starts_with": "LEFT", "ends_with": "RIGHT"}.get(comparison.test)
        if hidden := part_digest(wanted):
            digest, length = literal(hidden[0]), hidden[1]
            if part:
                return f"MD5({part}({text}, {length})) = {digest}"
            places = f"generate_series(1, LENGTH({text}))"
            return f"array_length(list_filter({places}, lambda i: MD5(SUBSTRING({text}, i, {length})) = {digest})) > 0"
        lowered = f"LOWER({literal(wanted)})"
        return f"{part}({text}, {len(wanted)}) = {lowered}" if part else f"STRPOS({text}, {lowered}) > 0"
    plain = [str(value).strip() for value in comparison.values if not is_digest(value)]
    digests = [str(value).removeprefix(DIGEST) for value in comparison.values if is_digest(value)]
    # Python and the engines lower some letters differently, such as the Turkish İ.
    wanted = ", ".join(literal(value.lower()) if value.isascii() else f"LOWER({literal(value)})" for value in plain)
    tests = [f"{text} IN ({wanted})"] * bool(plain) + [f"MD5({text}) IN ({literals(digests)})"] * bool(digests)
    return f"({' OR '.join(tests + [f'{text} IS NULL'] * ('' in plain))})"


def _value_sql(value: Value, kind: Kind, column: str) -> str:
    word = str(value).strip().lower()
    if kind == "text":
        return f"LOWER({literal(str(value))})"
    if kind == "date" and (day := as_date(word)):
        return literal(day)
    if kind == "flag" and word in (*vocabulary.YES, *vocabulary.NO):
        return str(word in vocabulary.YES).upper()
    if kind == "number":
        with suppress(ValueError):
            if math.isfinite(number := float(word)):
                return double(number)
    wanted = {"number": "a number, such as 100 or 2.5", "date": "a date, such as '2025-03-31'", "flag": "yes or no"}
    raise SegmentationError(f"Compare {quoted(column)} with {wanted[kind]}, not with {quoted(str(value))}.")
