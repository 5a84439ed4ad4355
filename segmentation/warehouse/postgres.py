"""PostgreSQL, through psycopg. The whole job is one transaction, which sees the table at one moment."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from segmentation.common.database import name
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.warehouse.cells import Kind
from segmentation.warehouse.dialects import table_parts, table_sql, translate
from segmentation.warehouse.engine import check_replacing, no_table

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["int2", "int4", "int8"], "integer"),
    **dict.fromkeys(["float4", "float8"], "float"),
    **dict.fromkeys(["date", "timestamp", "timestamptz"], "date"),
    **dict.fromkeys(["bytea", "json", "jsonb", "xml"], "other"),
    "numeric": "decimal",
}
_MAX_NAME_BYTES = 63


@contextmanager
def connect(source: str | psycopg.Connection, writing: bool) -> Iterator["Postgres"]:
    try:
        with _open(source) if isinstance(source, str) else nullcontext(source) as connection:
            # Inside a caller's transaction this is a savepoint, and the caller commits.
            outermost = connection.info.transaction_status == TransactionStatus.IDLE
            with connection.transaction(), connection.cursor(row_factory=tuple_row) as cursor:
                if outermost:
                    cursor.execute(f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ{'' if writing else ', READ ONLY'}")
                yield Postgres(cursor)
    except psycopg.Error as error:
        said = error.diag.message_primary or str(error)
        raise SegmentationError(f"PostgreSQL stopped the job, and nothing was changed. It said: {said}") from None


def _open(url: str) -> psycopg.Connection:
    """The driver's messages quote an address that it misreads, password and all, so those never get that far."""
    try:
        settings = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        settings = {"port": "unreadable"}
    if not re.fullmatch(r"\w+://([^@/?]*@)?[^@]*", url) or not re.fullmatch(r"[\d,]*", str(settings.get("port", ""))):
        raise SegmentationError(
            "The address cannot be read. Write it as postgresql://USER@HOST:PORT/DATABASE. Give a password in "
            "PGPASSWORD or ~/.pgpass, or else percent-encode it in the address, as %40 for @."
        )
    try:
        return psycopg.connect(url, connect_timeout=settings.get("connect_timeout", 15))
    except psycopg.Error as error:
        raise SegmentationError(
            "Cannot connect to PostgreSQL. Check the host, port, database, user and password. "
            f"It said: {str(error).splitlines()[0]}"
        ) from None


class Postgres:
    dialect = "postgres"

    def __init__(self, cursor: psycopg.Cursor) -> None:
        self._cursor = cursor

    def kinds(self, table: str) -> dict[str, Kind]:
        if not self._find(table):
            raise no_table(table)
        columns = self._cursor.execute(f"SELECT * FROM {table_sql(table)} LIMIT 0").description or []
        types = self._cursor.adapters.types
        names = {column.name: found.name if (found := types.get(column.type_code)) else "" for column in columns}
        return {header: _KINDS.get(type_name, "text") for header, type_name in names.items()}

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._cursor.execute(translate(sql, self.dialect)).fetchall()

    def keep(self, sql: str) -> str:
        return sql  # a read-only transaction, as on a replica, cannot make even a temporary table

    def check_target(self, into: str, source: str, replace: bool) -> None:
        if len(table_parts(into)[-1].encode()) > _MAX_NAME_BYTES:
            raise SegmentationError(f"PostgreSQL would cut {quoted(into)} to {_MAX_NAME_BYTES} bytes. Shorten it.")
        if old := self._find(into):
            check_replacing(into, is_source=old == self._find(source), is_table=old[1] in "rp", replace=replace)

    def write(self, into: str, sql: str, replace: bool) -> None:
        run, target, select = self._cursor.execute, table_sql(into), translate(sql, self.dialect)
        if not (replace and (old := self._find(into))):
            run(f"CREATE TABLE {target} AS {select}")
            return
        draft = f"{name(old[2])}.segmentation_{uuid.uuid4().hex}"
        run(f"CREATE TABLE {draft} AS {select}")
        if self._columns(draft) == self._columns(target):
            # Refilled, the table keeps its grants, indexes and views, and readers are never blocked.
            run(f"DELETE FROM {target}; INSERT INTO {target} SELECT * FROM {draft}; DROP TABLE {draft}")
        else:
            run(f"DROP TABLE {target}; ALTER TABLE {draft} RENAME TO {name(table_parts(into)[-1])}")

    def _find(self, table: str) -> tuple[int, str, str] | None:
        """The table's number, its sort and its schema."""
        return self._cursor.execute(
            """SELECT c.oid, CAST(relkind AS TEXT), nspname FROM pg_class AS c
            JOIN pg_namespace AS n ON n.oid = relnamespace WHERE c.oid = to_regclass(%s)""",
            [table_sql(table)],
        ).fetchone()

    def _columns(self, table: str) -> list[tuple[str, int]]:
        columns = self._cursor.execute(f"SELECT * FROM {table} LIMIT 0").description or []
        return [(column.name, column.type_code) for column in columns]
