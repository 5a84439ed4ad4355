"""Carries out the joins. No row of lines, payments or refunds is copied, and an order's money stands on one row."""

import secrets
from dataclasses import dataclass, replace

from segmentation.common import progress
from segmentation.common.database import Database, literal, literals
from segmentation.errors import SegmentationError
from segmentation.intake.files import layout
from segmentation.intake.files.text_table import Part, TextTable, broken_rows
from segmentation.intake.joins import plan
from segmentation.intake.joins.keys import is_bare, key_sql
from segmentation.intake.joins.plan import BELOW, Join
from segmentation.intake.joins.tables import Table
from segmentation.intake.roles.headings import in_cents, names
from segmentation.shop.choices import ROLES
from segmentation.shop.features import PROFIT
from segmentation.shop.vocabulary import NO, YES, squash

_PREFIXES = {"lines": "Line", "payments": "Payment", "refunds": "Refund", "products": "Product", "orders": "Order"}


@dataclass(frozen=True)
class _Column:
    header: str
    sql: str
    is_typed: bool
    roles: tuple[str, ...] = tuple(ROLES)
    kind: str = "orders"


@dataclass(frozen=True)
class Outcome:
    rows: int
    """The rows that have something to look for, and those of them that found it."""
    matched: int
    idle: int
    """The keys that no row has."""
    clashes: int
    """The keys that stand several times with different values."""


class Joiner:
    def __init__(self, main: Table, joins: list[Join]) -> None:
        self.main, self.joins, self.database = main, joins, Database()
        self._names = {table: f"t{i}" for i, table in enumerate([main, *(join.table for join in joins)])}
        self._broken: list[str] = []
        for table in self._names:
            progress.step("Joining the tables", 0.15)
            self._load(table)
        self.outcomes = {join: self._prepare(join) for join in joins}

    def text(self) -> TextTable:
        """The joined table. Each of the main table's files stays a part, so that overlaps are found as ever."""
        columns, text = self._columns(), self.main.text
        headers = layout.unique_names([column.header for column in columns])
        named = dict(zip(headers, columns, strict=True))
        cells = ", ".join(f"{column.sql} AS c{i}" for i, column in enumerate(columns))
        path = literal(str(text.folder.path / secrets.token_hex(8)))
        self.database.run(
            f"""COPY (SELECT COALESCE(t0.file, 0) AS part, {cells} FROM {self._source()}
            ORDER BY t0.line, below.place, below.line) TO {path} (FORMAT parquet)"""
        )
        typed = tuple(header for header, column in named.items() if column.is_typed)
        legacy = [part.encoding for table in self._names for part in table.text.parts if part.encoding == "cp1252"]
        parts: list[Part] = []
        for number, part in enumerate(text.parts):
            rows = f"(FROM read_parquet({path}, hive_partitioning = false) WHERE part = {number})"
            encoding = legacy[0] if legacy else part.encoding
            parts.append(replace(part, headers=headers, rows=rows, numeric=typed, encoding=encoding))
        return replace(
            TextTable.of(parts, text.paths, text.folder),
            broken=tuple(self._broken),
            limits={header: column.roles for header, column in named.items() if column.roles != tuple(ROLES)},
            per_customer=tuple(header for header, column in named.items() if column.kind == "customers"),
            per_row=tuple(header for header, column in named.items() if column.kind == "payments"),
        )

    def _load(self, table: Table) -> None:
        source, path = table.text.connect(), literal(str(table.text.folder.path / secrets.token_hex(8)))
        [(rows,)] = source.rows(f"COPY text TO {path} (FORMAT parquet)")
        self._broken += broken_rows(source, rows)
        filled = f"COALESCE({', '.join(map(table.text.cell, table.text.headers))}) NOTNULL"
        self.database.run(
            f"""CREATE VIEW {self._names[table]} AS SELECT * RENAME (file_row_number AS line)
            FROM read_parquet({path}, file_row_number = true, hive_partitioning = false) WHERE {filled}"""
        )

    def _key(self, join: Join, table: Table, header: str) -> str:
        return key_sql(f"{self._names[table]}.{table.text.cell(header)}", join.link.loose)

    def _prepare(self, join: Join) -> Outcome:
        """Make the table `tN_ready`, with the column `key`, and count what matches."""
        table, name, link = join.table, self._names[join.table], join.link
        key, cells = self._key(join, table, join.own_key), ", ".join(map(table.text.cell, table.text.headers))
        if join.kind in BELOW:
            self._refuse_shared_ids(join)
            # What two overlapping exports both hold counts once. Within one file, equal lines are real.
            ready, clashes = f"SELECT {key} AS key, * FROM {name}", "count(DISTINCT file) > 1"
            if len(table.text.parts) > 1:
                ready = f"""FROM (SELECT *, row_number() OVER (PARTITION BY file, {cells} ORDER BY line) AS copy
                    FROM ({ready})) QUALIFY file = max(file) OVER (PARTITION BY {cells}, copy)"""
            clashing = f"SELECT key FROM {name}_ready WHERE key NOTNULL GROUP BY key HAVING {clashes}"
        else:
            agreed = ", ".join(f"{_agreed(h, table.text.cell(h))} AS {table.text.cell(h)}" for h in table.text.headers)
            differ = " OR ".join(f"min({cell}) <> max({cell})" for cell in map(table.text.cell, table.headers))
            ready = f"SELECT {key} AS key, {agreed}, {differ} AS clash FROM {name} WHERE key NOTNULL GROUP BY key"
            clashing = f"FROM {name}_ready WHERE clash"
        self.database.run(f"CREATE TABLE {name}_ready AS {ready}")
        many = f"SELECT {self._key(join, link.child, link.column)} AS key FROM {self._names[link.child]}"
        one = f"SELECT DISTINCT {self._key(join, link.parent, link.key)} AS key FROM {self._names[link.parent]}"
        counts = self.database.row(
            f"""SELECT count(many.key), count(*) FILTER (many.key = one.key), count(one.key) FILTER (many.key IS NULL),
                (SELECT count(*) FROM ({clashing})) FROM ({many}) AS many FULL JOIN ({one}) AS one USING (key)"""
        )
        return Outcome(*counts)

    def _refuse_shared_ids(self, join: Join) -> None:
        """Two shops may both have an order 1001, and then nothing says whose a line is."""
        day = f"left({self.main.text.cell(self.main.dates[0])}, 10)"
        key = self._key(join, self.main, join.link.key)
        [(shared,)] = self.database.rows(
            f"""SELECT count(*) FROM (SELECT {key} AS key FROM t0 WHERE key NOTNULL GROUP BY key
            HAVING min({day}) <> max({day}))"""
        )
        if shared:
            raise SegmentationError(
                f"{self.main.shown} has orders of different days under one id ({shared:,} of them), so nothing says "
                f"which the rows of {join.table.shown} belong to. Open one shop's files at a time, or mend the ids."
            )

    def _source(self) -> str:
        """`t0`, the rows `below` each of its orders, and each joined table under its own name."""
        below = [join for join in self.joins if join.kind in BELOW]
        rows = [
            f"""SELECT {place} AS place, ready.line, orders.line AS parent FROM {self._names[join.table]}_ready AS ready
            LEFT JOIN (
                SELECT min(line) AS line, {self._key(join, *join.onto)} AS key FROM t0 GROUP BY file, key
            ) AS orders USING (key)"""
            for place, join in enumerate(below)
        ] or ["SELECT 0 AS place, 0 AS line, 0 AS parent WHERE FALSE"]
        source = f"""t0 {"FULL" if below else "LEFT"} JOIN (
            SELECT *, row_number() OVER (PARTITION BY parent ORDER BY place, line) > 1 AS later
            FROM ({" UNION ALL ".join(rows)})
        ) AS below ON t0.line = below.parent"""
        for join in self.joins:
            name = self._names[join.table]
            if join.kind in BELOW:
                found = f"{name}.line = CASE WHEN below.place = {below.index(join)} THEN below.line END"
            else:
                found = f"{name}.key = {self._key(join, *join.onto)}"
            source += f" LEFT JOIN {name}_ready AS {name} ON {found}"
        return source

    def _columns(self) -> list[_Column]:
        main, joins = self.main, self.joins
        keys = {join.onto[1] for join in joins}
        columns = []
        for header in main.headers:
            cell = f"t0.{main.text.cell(header)}"
            if main.lists_events and plan.counts_once(main, header, keys):
                cell = f"CASE WHEN below.later IS NOT TRUE THEN {cell} END"
            for join in joins:  # a line whose order is missing still shows the order's id
                if join.kind in BELOW and join.link.key == header:
                    cell = f"COALESCE({cell}, {self._names[join.table]}.{join.table.text.cell(join.own_key)})"
            columns.append(_Column(header, cell, main.text.is_typed(header)))
        for join in joins:
            for header in join.table.headers:
                if (roles := plan.roles_for(join, header, main, joins)) is not None:
                    self._add(columns, join, header, roles, keys)
        return columns

    def _add(self, columns: list[_Column], join: Join, header: str, roles: tuple[str, ...], keys: set[str]) -> None:
        table, name = join.table, self._names[join.table]
        cell = f"{name}.{table.text.cell(header)}"
        if join.kind == "orders" and plan.counts_once(table, header, keys):
            place = f"row_number() OVER (PARTITION BY t0.file, {name}.key ORDER BY t0.line, below.place, below.line)"
            cell = f"CASE WHEN {place} = 1 THEN {cell} END"
        twin = next((column for column in columns if squash(column.header) == squash(header)), None)
        is_contact = any(names(role, header) for role in plan.ABOUT_CUSTOMERS if role not in ("consent", "opt_out"))
        if twin and is_contact and join.kind in ("customers", "figures"):
            columns[columns.index(twin)] = replace(twin, sql=f"COALESCE({cell}, {twin.sql})")
            return
        prefix = _PREFIXES.get(join.kind, "Customer")
        is_lifetime_profit = join.kind == "customers" and squash(header) == PROFIT
        if roles == ("refund",) and not names("refund", header):
            header = "Refunded amount" + " in cents" * in_cents(header)
        elif join.kind in ("lines", "products") and squash(header) == "title":
            header = f"Product {header}"
        elif twin or (join.kind != "figures" and is_bare(header)) or is_lifetime_profit:
            header = f"{'Product' if names('name', header) and join.kind == 'lines' else prefix} {header}"
        columns.append(_Column(header, cell, all(p.numeric for p in table.text.parts), roles, join.kind))


def _agreed(header: str, cell: str) -> str:
    """Where the rows of one key disagree, no value is known, except that a refusal stands."""
    agreed = f"CASE WHEN min({cell}) = max({cell}) THEN min({cell}) END"
    for role, harmless in (("opt_out", NO), ("consent", YES)):
        if names(role, header):
            return f"COALESCE(min({cell}) FILTER (lower({cell}) NOT IN ({literals(harmless)})), min({cell}))"
    return agreed
