"""What a table's top rows show: what each column holds, which determines which, and how the numbers relate."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from segmentation.intake.roles.column_values import Column

Formula = Callable[[Callable[[str], Any]], Any]
"""Arithmetic on the numbers of a row, which it gets by header. Blanks are zero. It runs on arrays or becomes SQL."""

CENT = 0.0151
"""Rounding to cents, twice."""
SLACK = 0.002
"""What a rounded unit price can do to a total."""


@dataclass(frozen=True)
class Tally:
    """Among the rows in which all the columns asked about are filled."""

    rows: int
    keys: int
    """The different values of the key."""
    pairs: int
    """The different values of the key together with the other columns."""

    @property
    def agreement(self) -> float:
        """The share of a key's repeats that bring the same values again. With no repeats, nothing disagrees.

        >>> Tally(rows=10, keys=6, pairs=7).agreement
        0.75
        """
        return (self.rows - self.pairs) / (self.rows - self.keys) if self.rows > self.keys else 1.0


class Profile(ABC):
    """A file has its top rows at hand. A warehouse answers the same questions in SQL, and gives up no row."""

    all_rows: int | None = None
    """The table's rows, if the top ones are all of them."""

    tidy_already: frozenset[str] = frozenset()
    """The columns in which no cell needs trimming. To plan that for a thousand takes longer than to read them."""

    def __init__(self, headers: Sequence[str]) -> None:
        self.headers = tuple(headers)
        self._columns: dict[str, Column] = {}
        self.sample: Mapping[str, list[str]] = _Samples(self)

    def __getitem__(self, header: str) -> Column:
        if header not in self._columns:
            self._columns[header] = self._column(header)
        return self._columns[header]

    def determines(self, key: str, *others: str) -> bool:
        """Whether a value of `key` nearly always comes with the same values of the others."""
        return not others or self.tally((key,), others).agreement >= 0.9

    def repeats(self, headers: tuple[str, ...], share: float = 0.02) -> bool:
        """Whether these columns repeat their values on more than a share of the rows, or one stray row."""
        found = self.tally(headers, ())
        return found.rows - found.keys > (max(1, share * found.rows) if share else 0)

    @abstractmethod
    def _column(self, header: str) -> Column: ...

    @abstractmethod
    def tally(self, key: tuple[str, ...], others: tuple[str, ...]) -> Tally:
        """Dates count by their day, and text whatever its case. A key of 0 is nobody's."""

    @abstractmethod
    def differ(self, headers: Sequence[str]) -> bool:
        """Whether these columns disagree on any row."""

    @abstractmethod
    def equal(self, sums: Sequence[tuple[str, Formula]]) -> list[float]:
        """For each column and formula, the share of the column's numbers other than zero that the formula gives."""

    @abstractmethod
    def mean(self, formula: Formula) -> float: ...

    @abstractmethod
    def variety(self, formula: Formula) -> int:
        """How many different amounts a formula gives."""

    @abstractmethod
    def correlation(self, one: Formula, other: Formula) -> float:
        """Of the two sizes' logarithms. It is 0 where either never varies."""


class _Samples(Mapping[str, list[str]]):
    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    def __getitem__(self, header: str) -> list[str]:
        return self._profile[header].sample

    def __iter__(self) -> Iterator[str]:
        return iter(self._profile.headers)

    def __len__(self) -> int:
        return len(self._profile.headers)
