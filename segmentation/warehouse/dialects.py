"""DuckDB's SQL in another engine's words, with users' names and text kept as data."""

import re
from itertools import groupby

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.eliminate_subqueries import eliminate_subqueries

from segmentation.common.database import name
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError

Steps = dict[str, str]
"""Named queries in DuckDB's SQL, each of which may read those before it."""

_PART = re.compile(r'"((?:[^"]|"")+)"(?=\.|\Z)|`((?:[^`]|``)+)`(?=\.|\Z)|([^.]+)')
_WORDS_A_LINE = 6


def table_parts(table: str) -> list[str]:
    """A table's catalog, schema and name. Dots part them, except inside double quotes or backticks.

    >>> table_parts('shop."orders.2025"'), table_parts("it's; odd")
    (['shop', 'orders.2025'], ["it's; odd"])
    """
    found = list(_PART.finditer(table))
    if not 0 < len(found) <= 3 or ".".join(part[0] for part in found) != table or "\0" in table:
        raise SegmentationError(f"Name the table as TABLE, SCHEMA.TABLE or CATALOG.SCHEMA.TABLE, not {quoted(table)}.")
    return [part[3] or (part[1].replace('""', '"') if part[1] else part[2].replace("``", "`")) for part in found]


def table_sql(table: str) -> str:
    return ".".join(map(name, table_parts(table)))


def with_steps(steps: Steps, select: str) -> str:
    return f"WITH {', '.join(f'{title} AS ({sql})' for title, sql in steps.items())} {select}"


def without_steps(sql: str) -> str:
    """The same query, with each step written out where it is read.

    >>> without_steps("WITH t AS (SELECT x FROM t), u AS (SELECT x FROM t AS s) SELECT x FROM u")
    'SELECT x FROM (SELECT x FROM (SELECT x FROM t) AS s) AS u'
    """
    tree, steps = sqlglot.parse_one(sql, read="duckdb"), dict[str, exp.Query]()

    def written_out(node: exp.Expr) -> exp.Expr:
        is_step = isinstance(node, exp.Table) and not node.db and node.name in steps
        return steps[node.name].subquery(node.alias_or_name) if is_step else node

    for step in tree.args["with_"].pop().expressions:
        steps[step.alias] = step.this.transform(written_out)
    return tree.transform(written_out).sql("duckdb")


def translate(sql: str, dialect: str, *, pretty: bool = False) -> str:
    """`pretty` also lifts each subquery out into a named step."""
    tree = sqlglot.parse_one(sql, read="duckdb")
    for division in tree.find_all(exp.Div):
        # Ours are all of doubles, and guard against zero themselves: they need no casts or NULLIF added.
        division.set("typed", sqlglot.Dialect.get_or_raise(dialect).TYPED_DIVISION)
        division.set("safe", False)
    if dialect == "postgres":  # where a series is rows, and no array
        for series in list(tree.find_all(exp.GenerateSeries)):
            series.replace(exp.Array(expressions=[exp.select(series.copy())]))
    if dialect == "snowflake":
        _fold_up(tree)
    if dialect == "bigquery":  # which reads escapes in names, as in strings
        for identifier in tree.find_all(exp.Identifier):
            if {"\\", "`"} & set(identifier.name):
                raise SegmentationError(f"BigQuery does not allow the name {quoted(identifier.name)}. Rename it.")
    if dialect in ("spark", "databricks"):
        _stop_substitution(tree)
        # With a unit, which sqlglot adds, it counts on the clock, and loses a day where midnight is skipped.
        for days in reversed(list(tree.find_all(exp.DateDiff))):
            days.replace(exp.Anonymous(this="DATEDIFF", expressions=[days.this, days.expression]))
    if pretty:
        tree = _tidied(tree, dialect)
    # PostgreSQL's lack of TRY_CAST would be logged on every call, and typed columns do not need it.
    return tree.sql(dialect, pretty=pretty, max_text_width=110, unsupported_level=sqlglot.ErrorLevel.IGNORE)


def _fold_up(tree: exp.Expr) -> None:
    """Snowflake stores a name written as customer_id as CUSTOMER_ID."""
    for identifier in tree.find_all(exp.Identifier):
        if identifier.quoted and re.fullmatch("[a-z_][a-z0-9_]*", identifier.name):
            identifier.set("this", identifier.name.upper())


def _stop_substitution(tree: exp.Expr) -> None:
    """Spark replaces ${...} by a setting or an environment variable, even inside quotes."""
    for node in list(tree.find_all(exp.Literal, exp.Identifier)):
        if "${" in node.name:
            if isinstance(node, exp.Identifier):
                raise SegmentationError(f"Spark would read part of {quoted(node.name)} as a variable. Rename it.")
            pieces = re.split(r"(?<=\$)(?=\{)", node.name)
            node.replace(exp.Anonymous(this="CONCAT", expressions=[exp.Literal.string(piece) for piece in pieces]))


def _tidied(tree: exp.Expr, dialect: str) -> exp.Expr:
    tree = eliminate_subqueries(tree)
    for alias in list(tree.find_all(exp.Alias)):
        if isinstance(alias.this, exp.Column) and alias.this.this == alias.args["alias"]:
            alias.replace(alias.this)
    for table in tree.find_all(exp.Table):
        if table.alias == table.name:
            table.set("alias", None)
    for test in tree.find_all(exp.In):  # sqlglot would give each of fifty statuses a line of its own
        words = [word.sql(dialect) for word in test.expressions]
        if words and all(map(str.isprintable, words)):
            lines = groupby(enumerate(words), lambda pair: pair[0] // _WORDS_A_LINE)
            test.set("expressions", [exp.Var(this=", ".join(word for _, word in line)) for _, line in lines])
    return tree
