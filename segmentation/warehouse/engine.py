"""What the job needs of an engine, and which engine an address or a connection stands for."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.warehouse.cells import Kind
from segmentation.warehouse.dialects import Steps, with_steps

_DRIVERS = {"postgres": "psycopg", "spark": "pyspark"}
_ADDRESSES = {
    "postgres": r"postgres(ql)?://.*",
    "spark": r"local(\[(\d+|\*)\])?|yarn|spark://[\w.-]+:\d+(,[\w.-]+:\d+)*|k8s://[\w.:/-]+",
}


class Engine(Protocol):
    """Takes DuckDB's SQL, and table names as the user wrote them."""

    dialect: str

    def kinds(self, table: str) -> dict[str, Kind]:
        """The table's columns."""

    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...

    def keep(self, sql: str) -> str:
        """A query for the same rows, which the engine need not compute again if it can help it."""

    def check_target(self, into: str, source: str, replace: bool) -> None:
        """Refuse, before the work starts, a table that must not be written."""

    def write(self, into: str, sql: str, replace: bool) -> None:
        """Store the query's rows. A failure leaves any old table as it was."""


@dataclass(frozen=True)
class Remote:
    """Queries that may read the named steps."""

    engine: Engine
    steps: Steps

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.engine.rows(with_steps(self.steps, sql))


def connect(source: Any, writing: bool) -> AbstractContextManager[Engine]:
    """From an address, a psycopg connection or a SparkSession. Only what is opened here is closed here."""
    if isinstance(source, str):
        found = [dialect for dialect, address in _ADDRESSES.items() if re.fullmatch(address, source)]
    else:
        packages = {ancestor.__module__.partition(".")[0] for ancestor in type(source).__mro__}
        found = [dialect for dialect, driver in _DRIVERS.items() if driver in packages]
    if not found:  # the address is not repeated, as it may hold a password
        raise SegmentationError(
            "The address must be postgresql://USER@HOST:PORT/DATABASE, or a Spark master such as spark://HOST:PORT, "
            "yarn or local[*]. From Python, a psycopg 3 connection or a SparkSession also does."
        )
    dialect = found[0]
    try:
        import_module(_DRIVERS[dialect])
    except ImportError:
        raise SegmentationError(
            f"This needs {_DRIVERS[dialect]}. In the project's folder, run: pip install '.[{dialect}]'"
        ) from None
    return import_module(f"{__package__}.{dialect}").connect(source, writing)


def no_table(table: str) -> SegmentationError:
    return SegmentationError(
        f"There is no table {quoted(table)} that this user can see. Check its spelling and capitals, "
        "and put its schema before it, as in shop.orders."
    )


def check_replacing(into: str, *, is_source: bool, is_table: bool, replace: bool) -> None:
    """For a target that is already there."""
    if is_source:
        raise SegmentationError(f"{quoted(into)} is the table that is being read. Write the segments to another.")
    if not is_table:
        raise SegmentationError(f"{quoted(into)} exists and is not a plain table. Write the segments to another.")
    if not replace:
        raise SegmentationError(
            f"The table {quoted(into)} already exists. Pick another name, or add --replace (replace=True in Python)."
        )
