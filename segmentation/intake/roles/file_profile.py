"""The profile of a file, from one pass over its top rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.common.database import hash_sql, literals
from segmentation.intake.roles import headings
from segmentation.intake.roles.column_values import SAMPLE, Column
from segmentation.intake.roles.profile import CENT, SLACK, Formula, Profile, Tally
from segmentation.intake.values.dates import day_text_sql
from segmentation.intake.values.numbers import to_float
from segmentation.shop.vocabulary import BLANKS

if TYPE_CHECKING:
    from segmentation.intake.files.text_table import TextTable

TOP_ROWS, TOP_CELLS = 50_000, 2_000_000
_BLANKS = (*BLANKS, "inf", "-inf", "-")
_BLANK_ARRAY = pa.array(_BLANKS)


class FileProfile(Profile):
    def __init__(self, text: "TextTable") -> None:
        super().__init__(text.headers)
        most = min(TOP_ROWS, TOP_CELLS // max(len(text.headers), 1))
        self._text, (self._top, unchanged) = text, text.top_cells(most + 1)
        self.rows = max(map(len, self._top.values()), default=0)
        self.is_whole_file = self.rows <= most
        self.all_rows = self.rows if self.is_whole_file else None
        self.tidy_already = frozenset(unchanged if self.is_whole_file else ())
        self._keys: dict[str, np.ndarray] = {}
        self._numbers: dict[str, np.ndarray] = {}

    def _column(self, header: str) -> Column:
        column = _counted(self._top[header])
        return _counted(self._late.get(header, self._top[header])) if not column.filled else column

    @cached_property
    def _late(self) -> dict[str, pa.Array]:
        """A sorted file may leave its customers or refunds blank for a long way."""
        known = [] if self.is_whole_file else filter(headings.is_known, self.headers)
        if not (late := [header for header in known if not _counted(self._top[header]).filled]):
            return {}
        cells = [self._text.cell(header) for header in late]
        drawn = [f"min_by({c}, hash({c}), {SAMPLE}) FILTER (lower({c}) NOT IN ({literals(_BLANKS)}))" for c in cells]
        found = self._text.connect(late).row(f"SELECT {', '.join(drawn)} FROM text")
        return {header: pa.array(values or [], pa.string()) for header, values in zip(late, found, strict=True)}

    def tally(self, key: tuple[str, ...], others: tuple[str, ...]) -> Tally:
        codes = [self._key(header) for header in (*key, *others)]
        filled = np.logical_and.reduce([code >= 0 for code in codes])
        joint, sizes = np.zeros(int(filled.sum()), np.int64), []
        for code in codes:
            different, joint = np.unique(joint * (self.rows + 1) + code[filled], return_inverse=True)
            sizes.append(len(different))
        return Tally(len(joint), sizes[len(key) - 1], sizes[-1])

    def _key(self, header: str) -> np.ndarray:
        """A number for each row's value, or -1 where there is none."""
        if header not in self._keys:
            cells = pc.utf8_lower(self._top[header])
            if self[header].kind == "date":
                cells = pc.replace_substring_regex(cells, r"[ t,]*\d\d?:\d\d.*", "")
            cells = pc.if_else(pc.is_in(cells, pa.array([*_BLANKS, "0"])), None, cells)
            self._keys[header] = cells.dictionary_encode().indices.fill_null(-1).to_numpy()
        return self._keys[header]

    def repeats(self, headers: tuple[str, ...], share: float = 0.02) -> bool:
        if (on_top := super().repeats(headers, share)) or self.is_whole_file:
            return on_top
        cells = [self._text.cell(header) for header in headers]
        rows, different = self._text.connect(headers).row(
            f"""SELECT count(*), count(DISTINCT {hash_sql(*cells)}) FROM text
            WHERE lower({cells[0]}) NOT IN ({literals(_BLANKS)})"""
        )
        return bool(rows - different > share * rows)

    def differ(self, headers: Sequence[str]) -> bool:
        value = day_text_sql if self[headers[0]].kind == "date" else str
        first, *others = (value(self._text.cell(header)) for header in headers)
        disagree = " OR ".join(f"{first} IS DISTINCT FROM {other}" for other in others)
        return bool(self._text.connect(headers).rows(f"SELECT 1 FROM text WHERE {disagree} LIMIT 1"))

    def equal(self, sums: Sequence[tuple[str, Formula]]) -> list[float]:
        shares = []
        for header, formula in sums:
            wanted = self._number(header)
            close = np.abs(wanted - self._worked(formula)) <= CENT + SLACK * np.abs(wanted)
            shares.append(float(close[wanted != 0].mean()) if wanted.any() else 0.0)
        return shares

    def mean(self, formula: Formula) -> float:
        return float(self._worked(formula).mean())

    def variety(self, formula: Formula) -> int:
        return len(np.unique(self._worked(formula).round(2)))

    def correlation(self, one: Formula, other: Formula) -> float:
        sizes = np.log1p(np.abs([self._worked(one), self._worked(other)]))
        return float(np.corrcoef(sizes)[0, 1]) if np.ptp(sizes, axis=1).min() > 1e-9 else 0.0

    def _worked(self, formula: Formula) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.nan_to_num(formula(self._number), posinf=0, neginf=0)

    def _number(self, header: str) -> np.ndarray:
        if header not in self._numbers:
            cells = self._top[header].take(np.arange(0, self.rows, max(1, self.rows // SAMPLE)))
            try:
                found = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
            except pa.ArrowInvalid:
                found = np.array([to_float(cell or "", self[header].decimal) for cell in cells.to_pylist()])
            self._numbers[header] = np.where(np.abs(found) < 1e15, found, 0)
        return self._numbers[header]


def _counted(cells: pa.Array) -> Column:
    counted = cells.drop_null().value_counts()
    counted = counted.filter(pc.invert(pc.is_in(pc.ascii_lower(counted.field("values")), _BLANK_ARRAY)))
    return Column(counted.field("values"), counted.field("counts").to_numpy())
