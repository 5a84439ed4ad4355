"""Typed values from a table's columns, as parsing gives them from a file's text."""

import re
from collections.abc import Mapping
from typing import Literal

from segmentation.common.database import name
from segmentation.intake.values.numbers import MONEY_TYPE

Kind = Literal["text", "integer", "decimal", "float", "date", "other"]

# How engines write a whole number that is stored as a float or a decimal: 17850.0, 1.785E7 or 1.785e+15.
_WHOLE = "^((0|[1-9][0-9]*)[.]0+|[1-9][.][0-9]+(E|e[+])[12]?[0-9])$"


class CastCells:
    """Gives each wanted value a name, and `select` then casts each of them once.

    The casts hold for a column of any suitable type. Knowing the `kinds` only makes them cheaper.
    """

    def __init__(self, table: str, kinds: Mapping[str, Kind] | None = None) -> None:
        self._table, self._kinds = table, kinds or {}
        self._names: dict[str, str] = {}

    def select(self) -> str:
        cells = ", ".join(f"{sql} AS {title}" for sql, title in self._names.items())
        return f"SELECT {cells} FROM {self._table} AS source_rows"  # on BigQuery, a table's name hides a column's

    def text(self, header: str) -> str:
        return self._named(header, "text", text_sql(header))

    def identifier(self, header: str) -> str:
        text = text_sql(header)
        if self._kinds.get(header) == "integer":
            return self._named(header, "key", f"CAST({name(header)} AS VARCHAR)")
        whole = f"CAST(CAST({text} AS DECIMAL(38, 0)) AS VARCHAR)"
        return self._named(header, "key", f"CASE WHEN regexp_matches({text}, '{_WHOLE}') THEN {whole} ELSE {text} END")

    def number(self, header: str, sql_type: str) -> str:
        column = name(header)
        # By way of its text, a 4-byte float is 12345.67 and not 12345.669922. The limit also stops NaN.
        value = column if self._kinds.get(header) in ("integer", "decimal") else f"CAST({column} AS VARCHAR)"
        suffix, limit = ("money", "1e12") if sql_type == MONEY_TYPE else ("number", "1e30")
        sql = f"CASE WHEN ABS(CAST({column} AS DOUBLE)) < {limit} THEN CAST({value} AS {sql_type}) END"
        return self._named(header, suffix, sql)

    def day(self, header: str) -> str:
        written = f"SUBSTRING({text_sql(header)}, 1, 10)" if self._kinds.get(header) == "text" else name(header)
        day = f"CAST({written} AS DATE)"
        # Systems write 1900 or 1970 for "no date".
        return self._named(header, "day", f"CASE WHEN {day} > CAST('1970-01-01' AS DATE) THEN {day} END")

    def _named(self, header: str, suffix: str, sql: str) -> str:
        if sql not in self._names:
            stem = "_".join(re.findall("[a-z][a-z0-9]*", header.lower()))[:40] or "column"
            title = f"{stem}_{suffix}"
            self._names[sql] = f"{title}_{len(self._names)}" if title in self._names.values() else title
        return self._names[sql]


def text_sql(header: str) -> str:
    return f"NULLIF(TRIM(CAST({name(header)} AS VARCHAR)), '')"
