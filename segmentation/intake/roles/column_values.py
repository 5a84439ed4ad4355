"""What one column's values say about it, whatever its header."""

import re
from collections.abc import Callable
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.intake.values.dates import is_day, parse_day
from segmentation.intake.values.numbers import decimal_mark_of, is_number, to_float
from segmentation.shop.vocabulary import NO, YES

Kind = Literal["empty", "flag", "date", "email", "phone", "number", "code", "text"]
Test = Callable[[str], bool]

SAMPLE = 2000
_TESTED, _GLANCE = 200, 16
_ANSWERS = frozenset({*YES, *NO})
_PHONE = re.compile(r"(?=(\D*\d){9,15}\D*$)('?\+\d[\d ()./-]+|\(\d+\)[\d .-]+|0\d+( [\d -]+)|\d{3}[.-]\d{3}[.-]\d{4})")
_CURRENCY_SIGN = re.compile(r"[^\d\s.,'’()+−–%eE-]")


class Column:
    """Each fact is worked out when it is first asked for, so a column that nobody asks about costs nothing."""

    def __init__(self, values: pa.Array, counts: np.ndarray) -> None:
        """From the different values of the filled cells, and how often each occurs."""
        self._values, self._counts = values, counts
        self.filled, self.distinct = int(counts.sum()), len(counts)

    def spread(self, size: int) -> list[str]:
        """Cells at even steps through the sorted column, so that the order of the rows does not matter."""
        return self._spread(size).to_pylist()

    def _spread(self, size: int) -> pa.Array:
        order, ends = self._sorted
        size = min(size, self.filled)
        steps = (np.arange(size) + 0.5) * self.filled / max(size, 1)
        return self._values.take(order[np.searchsorted(ends, steps)])

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        order = pc.sort_indices(self._values).to_numpy()
        return order, np.cumsum(self._counts[order])

    @cached_property
    def sample(self) -> list[str]:
        """Some filled cells, in no telling order."""
        cells = self._spread(SAMPLE)
        return cells.take(np.random.default_rng(0).permutation(len(cells))).to_pylist()

    @cached_property
    def words(self) -> set[str]:
        """The commonest different values, in lower case."""
        return {value.lower() for value in self._values.take(np.argsort(-self._counts)[:_TESTED]).to_pylist()}

    def share(self, test: Test) -> float:
        cells = self.spread(_TESTED)
        passing = set(filter(test, set(cells)))
        return sum(cell in passing for cell in cells) / max(len(cells), 1)

    def mostly(self, test: Test, share: float = 0.5) -> bool:
        if share == 0.5 and len(glance := set(map(test, set(self.spread(_GLANCE))))) == 1:
            return bool(glance.pop())
        return self.share(test) > share

    @cached_property
    def kind(self) -> Kind:
        if not self.filled:
            return "empty"
        if self.distinct <= 6 and self.words <= _ANSWERS and self.words - {"0", "0.0"}:  # all zeros may be money
            return "flag"
        if self._plain is not None and not 1.9e7 < np.median(self._plain) < 1e15:
            return "number"
        tests: dict[Kind, Test] = {
            "email": is_email,
            "phone": lambda value: bool(_PHONE.fullmatch(value)),
            "date": is_day,
            "number": is_number,
            "code": lambda value: " " not in value and bool(re.search(r"\d", value)),
        }
        return next((kind for kind, test in tests.items() if self.mostly(test)), "text")

    @cached_property
    def is_numeric(self) -> bool:
        """Also true of a column of ones and zeros, and of a few words among numbers."""
        return self.filled > 0 and (self._plain is not None or self.mostly(is_number))

    @cached_property
    def _plain(self) -> np.ndarray | None:
        """The different values, if each is a number as programs write them."""
        try:
            return self._values.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            return None

    @cached_property
    def decimal(self) -> str:
        """The decimal mark that the numbers most likely have."""
        marks = [] if self._plain is not None else list(map(decimal_mark_of, self.spread(_TESTED)))
        return "comma" if marks.count("comma") > marks.count("point") else "point"

    @cached_property
    def numbers(self) -> np.ndarray:
        """The numbers among the cells, or among some of them."""
        if self._plain is not None:
            found = np.repeat(self._plain, self._counts)
        else:
            found = np.array([to_float(cell, self.decimal) for cell in self.spread(SAMPLE // 4)])
        return found[np.isfinite(found)]

    @cached_property
    def zeros(self) -> float:
        return float(np.mean(self.numbers == 0)) if len(self.numbers) else 0.0

    @cached_property
    def typical(self) -> float:
        """The median size of the numbers that are not zero."""
        sizes = np.abs(self.numbers[self.numbers != 0])
        return float(np.median(sizes)) if len(sizes) else 0.0

    @cached_property
    def is_whole(self) -> bool:
        return len(self.numbers) > 0 and bool(np.mean(self.numbers % 1 == 0) > 0.98)

    @property
    def is_plain(self) -> bool:
        """Whether all the values are numbers as programs write them."""
        return self.filled > 0 and self._plain is not None

    @cached_property
    def mean_day(self) -> date:
        cells = [re.sub(r"[ T]\d\d?:.*", "", cell) for cell in self.spread(SAMPLE)]
        readings = ([parse_day(cell, order) for cell in cells] for order in ("dmy", "mdy"))
        days = max(([day.toordinal() for day in reading if day] for reading in readings), key=len)
        return date.fromordinal(round(np.mean(days))) if days else date.max

    @cached_property
    def is_money(self) -> bool:
        """Whether the numbers are written as only money is: with a currency, or with cents."""
        if self.kind != "number" or self.is_rate:
            return False
        signed = self._plain is None and self.mostly(lambda value: bool(_CURRENCY_SIGN.search(value)))
        return signed or not self.is_whole or self.mostly(lambda value: bool(re.search(r"[.,]00$", value)))

    @cached_property
    def is_rate(self) -> bool:
        if self.kind != "number" or not len(self.numbers):
            return False
        small = not self.is_whole and np.abs(self.numbers).max() <= 1
        return bool(small or (self._plain is None and self.mostly(lambda value: "%" in value)))

    @cached_property
    def is_count(self) -> bool:
        """Small whole numbers, such as how many were bought."""
        return self.is_whole and not self.is_money and 0 < self.typical <= 25

    @cached_property
    def is_serial(self) -> bool:
        """Whole numbers that were handed out and not measured: padded with zeros, packed densely, or long and alike."""
        if self.kind != "number" or not self.is_whole or self.is_money or self.typical <= 0:
            return False
        low, high = np.quantile(self.numbers[self.numbers != 0], [0.02, 0.98], method="nearest")
        if low < 0:
            return False
        padded = self.mostly(lambda value: bool(re.match(r"0\d", value)), share=0.05)
        alike = low >= 100 and high < 1.6 * low and np.mean(self.numbers % 10 == 0) < 0.5
        return bool(padded or alike or high - low < 1.5 * self.distinct)

    @property
    def is_unique(self) -> bool:
        return 0 < self.filled == self.distinct

    @cached_property
    def numbers_the_rows(self) -> bool:
        if not (self.is_unique and self.is_whole and self._plain is not None):
            return False
        return bool(self._plain.min() in (0, 1) and np.ptp(self._plain) == self.filled - 1)


def is_email(value: str) -> bool:
    return "@" in value[1:] and " " not in value
