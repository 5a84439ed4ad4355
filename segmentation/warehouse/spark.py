"""Spark, through pyspark. Only SQL is sent, so the executors need no Python."""

import re
import socket
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from segmentation.common.database import name
from segmentation.errors import SegmentationError
from segmentation.warehouse.cells import Kind
from segmentation.warehouse.dialects import table_parts, table_sql, translate, without_steps
from segmentation.warehouse.engine import check_replacing, no_table

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["byte", "short", "integer", "long"], "integer"),
    **dict.fromkeys(["float", "double"], "float"),
    **dict.fromkeys(["date", "timestamp", "timestamp_ntz"], "date"),
    **dict.fromkeys(["string", "varchar", "char", "boolean"], "text"),
    "decimal": "decimal",
}


@contextmanager
def connect(source: str | SparkSession, writing: bool) -> Iterator["Spark"]:
    try:
        with ExitStack() as cleanup:
            session = cleanup.enter_context(_start(source)) if isinstance(source, str) else source
            yield Spark(session, cleanup, ours=isinstance(source, str))
    except (PySparkException, Py4JError) as error:
        raise SegmentationError(f"Spark stopped the job. It said: {_cause(error)}") from None


def _start(master: str) -> SparkSession:
    if SparkSession.getActiveSession():  # Spark would hand it back whatever the address, and we would stop it
        raise SegmentationError("A SparkSession is already running. Pass it in place of the address.")
    settings: dict[str, Any] = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
    }
    if master.startswith("local"):
        settings |= {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
    PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True  # it prints each error's Java stack
    try:
        if address := re.fullmatch(r"spark://([\w.-]+):(\d{1,5})", master):  # Spark would keep trying for minutes
            socket.create_connection((address[1], int(address[2])), timeout=10).close()
        return SparkSession.builder.master(master).appName("Customer Segmentation").config(map=settings).getOrCreate()
    except (PySparkException, Py4JError, OSError) as error:
        raise SegmentationError(
            f"Cannot start Spark on {master}. Check that it answers there, and that Java 17 or later is installed. "
            f"It said: {_cause(error)}"
        ) from None


def _cause(error: Exception) -> str:
    said = str(error.java_exception.getMessage() if isinstance(error, Py4JJavaError) else error)
    return re.split(r"\n| SQLSTATE", said.strip())[0][:500]


class Spark:
    dialect = "spark"

    def __init__(self, session: SparkSession, cleanup: ExitStack, ours: bool) -> None:
        self._session, self._cleanup, self._ours = session, cleanup, ours

    def kinds(self, table: str) -> dict[str, Kind]:
        try:
            schema = self._session.sql(translate(f"SELECT * FROM {table_sql(table)}", self.dialect)).schema
        except AnalysisException as error:
            if error.getCondition() == "TABLE_OR_VIEW_NOT_FOUND":
                raise no_table(table) from None
            raise
        return {column.name: _KINDS.get(column.dataType.typeName(), "other") for column in schema}

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self._session.sql(translate(sql, self.dialect)).collect()]

    def keep(self, sql: str) -> str:
        view = f"segmentation_{uuid.uuid4().hex}"
        # Inside another WITH, Spark does not recognise a cached query that has one, and runs it again.
        self._session.sql(translate(without_steps(sql), self.dialect)).persist().createTempView(view)
        self._cleanup.callback(self._session.catalog.dropTempView, view)  # which also frees its rows
        return f"SELECT * FROM {view}"

    def check_target(self, into: str, source: str, replace: bool) -> None:
        catalog = self._session.catalog
        built_in = len(table_parts(into)) < 3 and catalog.currentCatalog() == "spark_catalog"
        if self._ours and built_in and self._session.conf.get("spark.sql.catalogImplementation") == "in-memory":
            raise SegmentationError(
                "Spark has no lasting catalog here, so the table would be forgotten when the job ends. Set "
                "spark.sql.catalogImplementation to hive in spark-defaults.conf, or write to CATALOG.SCHEMA.TABLE."
            )
        if old := self._find(into):
            is_source = old == self._find(source)
            check_replacing(into, is_source=is_source, is_table=old[-1] in ("MANAGED", "EXTERNAL"), replace=replace)

    def write(self, into: str, sql: str, replace: bool) -> None:
        """Spark's own overwrite deletes the old rows first, so the new table is finished under another name."""
        run, target = self._session.sql, _spelled(table_parts(into))
        draft, aside = (
            _spelled([*table_parts(into)[:-1], f"segmentation_{use}_{uuid.uuid4().hex}"]) for use in ("new", "old")
        )
        self._cleanup.callback(run, f"DROP TABLE IF EXISTS {draft}")
        run(translate(sql, self.dialect)).write.saveAsTable(draft)
        with ExitStack() as undo:
            if replace and self._find(into):
                run(f"ALTER TABLE {target} RENAME TO {aside}")
                undo.callback(run, f"ALTER TABLE {aside} RENAME TO {target}")
            run(f"ALTER TABLE {draft} RENAME TO {target}")
            undo.pop_all()
        run(f"DROP TABLE IF EXISTS {aside}")

    def _find(self, table: str) -> tuple[Any, ...] | None:
        """The table's full name and its sort."""
        spelled, catalog = _spelled(table_parts(table)), self._session.catalog
        if not catalog.tableExists(spelled):
            return None
        found = catalog.getTable(spelled)
        return found.catalog, found.namespace, found.name.lower(), found.tableType


def _spelled(parts: list[str]) -> str:
    return translate(".".join(map(name, parts)), "spark")
