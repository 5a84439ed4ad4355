"""The profile of a warehouse table. Only counts and shares come back, and values that cannot be matched into rows."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
from sqlglot import exp

from segmentation.intake.roles.column_values import SAMPLE, Column
from segmentation.intake.roles.profile import CENT, SLACK, Formula, Profile, Tally
from segmentation.shop.vocabulary import BLANKS
from segmentation.warehouse.cells import Kind, text_sql
from segmentation.warehouse.engine import Engine

NUMBERS = ("integer", "decimal", "float")
_LONGEST_VALUE = 80
_SUMS_A_QUERY = 400


class TableProfile(Profile):
    def __init__(self, engine: Engine, table: str, kinds: Mapping[str, Kind]) -> None:
        super().__init__(tuple(kinds))
        self._engine, self._kinds = engine, kinds
        self._top = f"(SELECT * FROM {table} LIMIT {SAMPLE}) AS top"

    @cached_property
    def _counts(self) -> dict[str, dict[str, int]]:
        """Each column's values come back counted and sorted, so that no order can be put together from them."""
        shown = [header for header in self.headers if self._kinds[header] != "other"]
        cells = ", ".join(f"SUBSTRING({text_sql(h)}, 1, {_LONGEST_VALUE}) AS c{i}" for i, h in enumerate(shown))
        places = " UNION ALL ".join(f"SELECT {i} AS place" for i in range(len(shown)))
        value = f"CASE place {' '.join(f'WHEN {i} THEN c{i}' for i in range(len(shown)))} END"
        counted = f"""SELECT place, {value}, COUNT(*) FROM (SELECT {cells} FROM {self._top}) AS cells
            CROSS JOIN ({places}) AS places GROUP BY 1, 2 ORDER BY 1, 2"""
        counts: dict[str, dict[str, int]] = {header: {} for header in self.headers}
        for place, cell, rows in self._engine.rows(counted) if shown else ():
            if cell and cell.lower() not in BLANKS:
                counts[shown[place]][cell] = rows
        return counts

    def _column(self, header: str) -> Column:
        counts = self._counts[header]
        return Column(pa.array(list(counts), pa.string()), np.array(list(counts.values()), np.int64))

    def tally(self, key: tuple[str, ...], others: tuple[str, ...]) -> Tally:
        if len(key) == 1 and not others:
            return Tally(self[key[0]].filled, self[key[0]].distinct, self[key[0]].distinct)
        values = [self._key(header) for header in (*key, *others)]
        joined = [" || '|' || ".join(part) for part in (values[: len(key)], values)]
        filled = " AND ".join(f"{value} <> '0'" for value in values)
        counts = f"COUNT(*), COUNT(DISTINCT {joined[0]}), COUNT(DISTINCT {joined[1]})"
        return Tally(*self._engine.rows(f"SELECT {counts} FROM {self._top} WHERE {filled}")[0])

    def _key(self, header: str) -> str:
        length = len("2025-12-31") if self[header].kind == "date" else _LONGEST_VALUE
        return f"LOWER(SUBSTRING({text_sql(header)}, 1, {length}))"

    def differ(self, headers: Sequence[str]) -> bool:
        first, *others = map(self._key, headers)
        disagree = " OR ".join(f"{first} IS DISTINCT FROM {other}" for other in others)
        return bool(self._engine.rows(f"SELECT 1 FROM {self._top} WHERE {disagree} LIMIT 1"))

    def equal(self, sums: Sequence[tuple[str, Formula]]) -> list[float]:
        shares: list[float] = []
        for start in range(0, len(sums), _SUMS_A_QUERY):
            means = []
            for header, formula in sums[start : start + _SUMS_A_QUERY]:
                wanted = self._number(header).sql("duckdb")
                close = f"ABS({wanted} - {self._sql(formula)}) <= {CENT} + {SLACK} * ABS({wanted})"
                means.append(f"AVG(CASE WHEN {wanted} = 0 THEN NULL WHEN {close} THEN 1.0 ELSE 0.0 END)")
            shares += self._figures(*means)
        return shares

    def mean(self, formula: Formula) -> float:
        return self._figures(f"AVG({self._sql(formula)})")[0]

    def variety(self, formula: Formula) -> int:
        return int(self._figures(f"COUNT(DISTINCT FLOOR(100 * {self._sql(formula)} + 0.5))")[0])

    def correlation(self, one: Formula, other: Formula) -> float:
        x, y = (f"LN(1 + ABS({self._sql(formula)}))" for formula in (one, other))
        together, *spreads = self._figures(f"COVAR_POP({x}, {y})", f"STDDEV_POP({x})", f"STDDEV_POP({y})")
        return together / spreads[0] / spreads[1] if min(spreads) > 1e-9 else 0.0

    def _figures(self, *aggregates: str) -> list[float]:
        [row] = self._engine.rows(f"SELECT {', '.join(aggregates)} FROM {self._top}")
        return [float(figure or 0) for figure in row]

    def _sql(self, formula: Formula) -> str:
        tree = formula(self._number)
        for division in tree.find_all(exp.Div):
            division.set("expression", exp.Nullif(this=division.expression, expression=exp.Literal.number(0)))
        return f"({tree.sql('duckdb')})"

    def _number(self, header: str) -> exp.Expr:
        number = exp.cast(exp.column(header, quoted=True) if self._kinds[header] in NUMBERS else exp.null(), "DOUBLE")
        return exp.Coalesce(this=number, expressions=[exp.Literal.number(0)])
