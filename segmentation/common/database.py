"""A private in-memory DuckDB, with the quoting that its queries need."""

import errno
import re
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from segmentation.common import progress
from segmentation.common.quoting import double, literal, literals, name
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import SegmentationError, disk_trouble

__all__ = ["Database", "double", "hash_sql", "literal", "literals", "name"]

T = TypeVar("T")

SPILL_PAST = "2.4GB"
"""What DuckDB holds beyond this goes to disk. With ten million customers that saves about 2 GB."""


class Database:
    """One query at a time, from any thread. Keyword arguments become tables."""

    def __init__(self, **tables: pd.DataFrame | pa.Table) -> None:
        self._spill = PrivateFolder()
        self._lock = threading.Lock()
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": self._spill.name,
            }
        )
        self._connection.execute(f"SET enable_progress_bar = false; SET memory_limit = '{SPILL_PAST}'")
        self._meter, self._numbers, self._unused = self._connection.cursor(), count(), list[str]()
        for table, data in tables.items():
            self.register(table, data)

    def register(self, table: str, data: pd.DataFrame | pa.Table) -> None:
        # DuckDB reads Arrow text in place, but copies a frame's through Python objects.
        if isinstance(data, pd.DataFrame):
            data = pa.Table.from_pandas(data, preserve_index=False)
        with self._lock:
            self._connection.register(table, _in_batches(data))

    def table_for(self, owner: object, sql: str, **tables: pa.Table) -> str:
        """The name of a new table that holds a query's rows for as long as `owner` lives. It can spill to disk."""
        table = f"held_{next(self._numbers)}"
        weakref.finalize(owner, self._unused.append, table)

        def create() -> None:
            while self._unused:  # the garbage collector cannot drop them, as it may run in the middle of a query
                self._connection.execute(f"DROP TABLE IF EXISTS {self._unused.pop()}")
            try:
                for title, data in tables.items():
                    self._connection.register(title, _in_batches(data))
                self._connection.execute(f"CREATE TABLE {table} AS {sql}")
            finally:
                for title in tables:
                    self._connection.unregister(title)

        self._query(create)
        return table

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._query(lambda: self._connection.execute(sql).fetchall())

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def column(self, sql: str) -> list[Any]:
        return [row[0] for row in self.rows(sql)]

    def run(self, sql: str) -> None:
        self.rows(sql)

    def frame(self, sql: str) -> pd.DataFrame:
        return self.arrow(sql).to_pandas()

    def arrow(self, sql: str) -> pa.Table:
        return self._query(lambda: self._connection.sql(sql).to_arrow_table())

    def has_repeats(self, sql: str) -> bool:
        """Whether a one-column query gives a value twice. Sorting hashes takes a fifth of a distinct count's time."""
        hashes = np.sort(self.frame(f"SELECT hash(v) AS h FROM ({sql}) AS given(v) WHERE v NOTNULL")["h"].to_numpy())
        return bool((hashes[1:] == hashes[:-1]).any())

    def size(self) -> tuple[int, ...]:
        """Bytes in memory, and on disk. It waits for no query."""
        with self._meter.cursor() as own:
            query = "SELECT sum(memory_usage_bytes), sum(temporary_storage_bytes) FROM duckdb_memory()"
            return own.execute(query).fetchall()[0]

    def _query(self, fetch: Callable[[], T]) -> T:
        with self._lock, progress.interruptible(self._connection.interrupt):
            try:
                with suppress(duckdb.OutOfMemoryException):
                    return fetch()
                # Some work cannot spill, such as a scan of many hundred columns. It gets what the computer has.
                self._connection.execute("RESET memory_limit")
                return fetch()
            except RuntimeError as error:
                if str(error) != "Query interrupted":  # DuckDB's word for whatever a signal's handler raised
                    raise
                self._connection.interrupt()
                raise KeyboardInterrupt from None
            except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
                if re.search("No space left|not enough space|quota exceeded", str(error)):
                    raise disk_trouble(OSError(errno.ENOSPC, str(error))) from None
                raise SegmentationError(
                    f"This computer ran out of memory or disk space. Free some and try again. ({error})"
                ) from None


def hash_sql(*values: str) -> str:
    """DuckDB's own hash often confuses long texts that differ in every eighth character, so they go in shifted too."""
    shifted = [f"CASE WHEN strlen({each}::VARCHAR) > 12 THEN ({each}::VARCHAR)[5:] END" for each in values]
    return f"hash({', '.join([*values, *shifted])})"


def _in_batches(data: pa.Table) -> pa.Table:
    """Each is read by one thread."""
    return pa.Table.from_batches(data.to_batches(30_720), data.schema)
