"""The rows that count, as arrays, for analyses that go through all of them many times."""

import threading
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentation.common.threads import shared_property
from segmentation.shop.ids import positions
from segmentation.shop.orders import Orders

Whole = NDArray[np.int32]
NEVER = np.iinfo(np.int32).max


def day_number(day: date) -> int:
    return int(np.datetime64(day, "D").astype(int))


def distinct(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Sorted, and several times faster than `np.unique`, which hashes."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]


def pairs(first: NDArray[np.integer], second: NDArray[np.integer]) -> tuple[Whole, Whole]:
    """Each different pair of numbers from 0 up, in order.

    >>> [each.tolist() for each in pairs(np.array([1, 0, 1]), np.array([5, 7, 5]))]
    [[0, 1], [7, 5]]
    """
    keys = distinct(first.astype(np.int64) << 32 | second)
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


@dataclass(frozen=True)
class Coded:
    """A column of text. Code 0 is a blank, and the other names are in alphabetical order."""

    codes: Whole
    names: list[str]


@dataclass(frozen=True, eq=False)
class Lines:
    """Each array has a value for every row of these customers up to the as-of date, and is fetched on first use."""

    orders: Orders
    as_of: date
    ids: pd.Series
    _coded: dict[str, Coded] = field(default_factory=dict)
    _coding: threading.Lock = field(default_factory=threading.Lock)

    @shared_property
    def _customers(self) -> tuple[Whole, NDArray[np.bool_] | slice]:
        found = positions(self._fetch("customer"), self.ids)
        kept = slice(None) if (found >= 0).all() else found >= 0  # a filter may have dropped customers
        return found[kept], kept

    @property
    def customer(self) -> Whole:
        """The position in `ids`."""
        return self._customers[0]

    @shared_property
    def day(self) -> Whole:
        """Days since 1970."""
        return self._values("CAST(day - DATE '1970-01-01' AS INTEGER)")

    @shared_property
    def purchase(self) -> NDArray[np.bool_]:
        return self._values("COALESCE(purchase, FALSE)")

    @shared_property
    def revenue(self) -> NDArray[np.float64]:
        return self._values("COALESCE(CAST(net AS DOUBLE), 0)")

    @shared_property
    def profit(self) -> NDArray[np.float64]:
        """NaN where the file gives none."""
        return self._values("CAST(profit AS DOUBLE)")

    @shared_property
    def order_key(self) -> NDArray[np.int64]:
        """The same on the rows of one order."""
        return self._values("CAST(order_key >> 1 AS BIGINT)") ^ self.customer

    @shared_property
    def purchase_days(self) -> tuple[Whole, Whole]:
        """The customer and the day of each day on which someone bought, in that order."""
        return pairs(self.customer[self.purchase], self.day[self.purchase])

    @shared_property
    def first_day(self) -> Whole:
        """For each customer, the day of their first purchase, or `NEVER`."""
        first = np.full(len(self.ids), NEVER, np.int32)
        np.minimum.at(first, *self.purchase_days)
        return first

    @shared_property
    def on_first_day(self) -> NDArray[np.bool_]:
        return self.purchase & (self.day == self.first_day[self.customer])

    def coded(self, title: str) -> Coded:
        """One of `Orders.products` or `Orders.categories`."""
        with self._coding:
            if title not in self._coded:
                cells = self._fetch(f"COALESCE({self.orders.details[title]}, '')").dictionary_encode()
                names = cells.chunk(cells.num_chunks - 1).dictionary
                ordered = pc.unique(pa.concat_arrays([pa.array([""], names.type), names])).sort()
                codes = np.concatenate([chunk.indices.to_numpy() for chunk in cells.chunks])[self._customers[1]]
                self._coded[title] = Coded(positions(names, ordered)[codes], ordered.to_pylist())
            return self._coded[title]

    def within(self, lookback: int | None) -> NDArray[np.bool_]:
        """The rows that a customer's orders and spend are counted from."""
        return self.day > day_number(self.as_of) - lookback if lookback else np.ones(len(self.customer), bool)

    def _values(self, sql: str) -> NDArray:
        return self._fetch(sql).to_numpy()[self._customers[1]]

    def _fetch(self, sql: str) -> pa.ChunkedArray:
        # A plain scan keeps the table's order, so columns that are fetched apart line up.
        return self.orders.database.arrow(f"SELECT {sql} FROM ({self.orders.lines_sql(None, self.as_of)})").column(0)
