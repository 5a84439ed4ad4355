"""Everything known of each customer, as one table that conditions, the grid and audiences ask."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from segmentation.analyses.customers.fact_sources import Fact, facts_of
from segmentation.common.database import Database, literal
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.contacts import in_file
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import (
    EVERYONE,
    Column,
    Condition,
    Kind,
    all_of,
    compare,
    parse,
    spelling,
    to_sql,
    wording,
)
from segmentation.shop.ids import positions

ANY_DETAIL = "any_detail"
"""All of a customer's text in one, without case or accents. The search box looks in it."""

Order = Sequence[tuple[str, bool]]
"""Columns to sort by, each with whether the largest comes first."""


class Facts:
    """A column reaches DuckDB, or is worked out at all, only when something asks for it."""

    def __init__(self, result: Segmentation, more: Iterable[Fact] = ()) -> None:
        self.result = result
        self._given = {str(title): values for title, values in (*result.customers.items(), *result.data.table.items())}
        self.kinds: dict[str, Kind] = {title: _kind(values) for title, values in self._given.items()}
        self._details = [title for title, kind in self.kinds.items() if kind == "text"]
        self._facts = {
            title: fact for fact in (*facts_of(result), *more) for title in fact.kinds if title not in self._given
        }
        self.kinds |= {title: fact.kinds[title] for title, fact in self._facts.items()}
        self.kinds[ANY_DETAIL] = "text"
        self._names = wording.names_of(self.kinds, result.data.choices.columns)
        self._arrays = {"position": pa.array(np.arange(len(result.data.table), dtype=np.int32))}
        self._loaded: dict[str, Column] = {}
        self._lock = threading.RLock()
        self._database = Database(customers=pa.table(self._arrays))

    @property
    def offered(self) -> dict[str, str]:
        """The columns to pick from, with their titles."""
        return {column: wording.title(column) for column in self.kinds if column != ANY_DETAIL}

    @property
    def listed(self) -> list[str]:
        """The columns of the customer list, and the facts that the grid shows beside them."""
        return [*self.result.customers.columns, *(title for title, fact in self._facts.items() if fact.listed)]

    def name(self, typed: str) -> str:
        """The column that is meant, by its name, its title on screen or its header in the file."""
        if not (found := spelling.find_column(typed, self._names)):
            raise self._not_known(typed)
        return found

    def named(self, condition: Condition | str) -> Condition:
        """The condition, with each column under its own name."""
        return parse(condition).map(lambda each: replace(each, column=self._asked_by(each)))

    def check(self, condition: Condition | str) -> list[str]:
        """For a condition that was just typed: notes on values that nobody has, or an error for a slip."""

        def values_of(comparison: Condition) -> pd.Series | None:
            if comparison.column == "segment":  # one that is empty today is still a segment
                return pd.Series(self._given["segment"].cat.categories)
            is_text = self.kinds[comparison.column] == "text"
            return self._database.frame(self._values_sql(comparison.column))["value"] if is_text else None

        self._sql(condition)
        return spelling.check_values(self.named(condition), values_of)

    def count(self, condition: Condition | str = EVERYONE) -> int:
        return int(self._database.row(f"SELECT count(*) FROM customers WHERE {self._sql(condition)}")[0])

    def rows(
        self, condition: Condition | str = EVERYONE, order: Order = (), part: slice = slice(0, None)
    ) -> NDArray[np.intp]:
        """The positions in `result.customers` of those who meet the condition. Ties keep that table's order."""
        keys = [key for column, falling in order for key in self._sort_keys(self.name(column), falling)]
        limit = "" if part.stop is None else f"LIMIT {int(part.stop - part.start)} OFFSET {int(part.start)}"
        query = f"""SELECT position FROM customers WHERE {self._sql(condition)}
            ORDER BY {", ".join([*keys, "position"])} {limit}"""
        return self._database.frame(query)["position"].to_numpy(np.intp)

    def column(self, title: str) -> pd.Series:
        """A value for each row of `result.customers`."""
        title = self.name(title)
        with self._lock:
            if title not in self._given:
                self._work_out(title)
        return self._given[title]

    def frame(self, columns: Iterable[str], rows: NDArray[np.intp]) -> pd.DataFrame:
        return pd.DataFrame({title: self.column(title).iloc[rows] for title in columns})

    def values(self, title: str, words: str = "", most: int = 50) -> dict[str, int]:
        """A text column's commonest values that hold these words, each with its number of customers."""
        return dict(self._database.rows(spelling.search_sql(self._values_sql(self.name(title)), words, most)))

    def search(self, words: str) -> Condition:
        """Those who have each of these words somewhere in their details."""
        folded = self._database.row(f"SELECT {spelling.folded_sql(literal(words))}")[0]
        return all_of(compare(ANY_DETAIL, "contains", word) for word in folded.split())

    def has_many(self, title: str) -> bool:
        return title in self._facts and self._facts[title].many

    def _asked_by(self, comparison: Condition) -> str:
        """A file's own column of segments is meant where it is spelt so, with values that none of ours is called."""
        column, theirs = self.name(comparison.column), in_file(comparison.column)
        if column == "segment" and theirs in self.kinds and comparison.test == "in":
            ours = {name.casefold() for name in self._given[column].cat.categories}
            if comparison.column != column and not ours & {str(value).casefold() for value in comparison.values}:
                return theirs
        return column

    def _not_known(self, typed: str) -> SegmentationError:
        source = self.result.data.source
        if header := source and spelling.find_column(typed, {header: header for header in source.text.headers}):
            return SegmentationError(
                f"{quoted(header)} is in the file, but is not among what is known of each customer. Give it the role "
                "Category (--column category=NAME), or use it in a filter (--where)."
            )
        return spelling.no_such_column(typed, self._names)

    def _sql(self, condition: Condition | str) -> str:
        return to_sql(self.named(condition), lambda each: self._load(each.column))

    def _values_sql(self, title: str) -> str:
        column = self._load(title)
        if column.within[0]:
            return f"SELECT value, size FROM {self._stored(title)}_values"
        return f"SELECT CAST({column.sql} AS VARCHAR) AS value, count(*) AS size FROM customers GROUP BY 1"

    def _sort_keys(self, title: str, falling: bool) -> list[str]:
        self.column(title)
        column = self._load(title)
        keys = [column.sql]
        if column.kind == "text":  # ids that are numbers sort as numbers
            keys = [f"TRY_CAST({column.sql} AS DOUBLE)", spelling.folded_sql(f"CAST({column.sql} AS VARCHAR)")]
        return [f"{key} {'DESC' if falling else 'ASC'} NULLS LAST" for key in keys]

    def _stored(self, title: str) -> str:
        """Positions stand in for titles, which DuckDB would compare without their case."""
        return f"c{list(self.kinds).index(title)}"

    def _load(self, title: str) -> Column:
        with self._lock:
            if title not in self._loaded:
                self._loaded[title] = self._load_many(title) if self.has_many(title) else self._load_one(title)
            return self._loaded[title]

    def _load_one(self, title: str) -> Column:
        stored, kind, values = self._stored(title), self.kinds[title], self.column(title)
        self._arrays[stored] = pa.array(values, from_pandas=True)
        self._database.register("customers", pa.table(self._arrays))
        cast = {"date": "DATE", "flag": "BOOLEAN"}.get(kind)
        return Column(f"TRY_CAST({stored} AS {cast})" if cast else stored, kind)

    def _load_many(self, title: str) -> Column:
        """Values become numbers, so that a comparison is made once for each value and not for each row."""
        stored, found = self._stored(title), self._facts[title].compute(self.result)
        codes, values = pd.factorize(found[title])
        pairs = pd.DataFrame({"position": found["position"].to_numpy(), "code": codes.astype(np.int32)})[codes >= 0]
        sizes = np.bincount(pairs["code"], minlength=len(values))
        listed = pd.DataFrame({"code": np.arange(len(values)), "value": np.asarray(values), "size": sizes})
        self._database.register(stored, pairs)
        self._database.register(f"{stored}_values", listed[sizes > 0])
        within = f"position IN (SELECT position FROM {stored} WHERE code IN (SELECT code FROM {stored}_values WHERE "
        return Column("value", self.kinds[title], (within, "))"))

    def _work_out(self, title: str) -> None:
        if title == ANY_DETAIL:
            joined = f"concat_ws(' ', {', '.join(self._load(each).sql for each in self._details)})"
            query = f"SELECT {spelling.folded_sql('text')} AS text FROM (SELECT {joined} AS text FROM customers)"
            self._given[title] = self._database.frame(query)["text"]
        elif self.has_many(title):
            raise SegmentationError(f"A customer has many values of {quoted(title)}. Pick a column that has one.")
        else:
            found = self._facts[title].compute(self.result).reset_index(drop=True)
            if "customer_id" in found:
                rows = positions(self._given["customer_id"], found.pop("customer_id"))
                found = found.reindex(rows).reset_index(drop=True)
            self._given = {str(each): values for each, values in found.items()} | self._given


def _kind(values: pd.Series) -> Kind:
    if isinstance(values.dtype, pd.CategoricalDtype) and set(values.cat.categories) == {"yes", "no"}:
        return "flag"
    kinds: dict[str, Kind] = {"b": "flag", "M": "date", "i": "number", "u": "number", "f": "number"}
    return kinds.get(values.dtype.kind, "text")
