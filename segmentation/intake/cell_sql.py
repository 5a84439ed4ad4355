"""What the row SQL needs from a file or a warehouse table, and small pieces that it is built from."""

from typing import Any, Protocol


class Cells(Protocol):
    """SQL for a source column's value: parsed from text in a file, cast in a warehouse table."""

    def text(self, header: str) -> str: ...
    def identifier(self, header: str) -> str: ...
    def number(self, header: str, sql_type: str) -> str: ...
    def day(self, header: str) -> str: ...


class Queries(Protocol):
    """Runs portable SQL, here or in a warehouse."""

    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...


def sum_sql(values: list[str]) -> str:
    """A blank counts as zero beside a filled cell, and blanks alone stay blank."""
    if len(values) == 1:
        return values[0]
    total = " + ".join(f"COALESCE({value}, 0)" for value in values)
    return f"CASE WHEN COALESCE({', '.join(values)}) IS NOT NULL THEN {total} END"


def joined_sql(values: list[str]) -> str:
    if len(values) == 1:
        return values[0]
    parts = " || ' ' || ".join(f"COALESCE({value}, '')" for value in values)
    return f"NULLIF(TRIM({parts}), '')"


def case_sql(values: dict[str, str]) -> str:
    """The value of the first condition that holds, or NULL."""
    return f"CASE {' '.join(f'WHEN {condition} THEN {value}' for condition, value in values.items())} END"


def agreed_sql(column: str) -> str:
    """A group's one value, or NULL where its rows differ."""
    return f"CASE WHEN MIN({column}) = MAX({column}) THEN MIN({column}) END AS {column}"
