"""A sheet's filled cells, moved together. One stray cell far away would otherwise span billions of empty ones."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentation.errors import SegmentationError

Places = NDArray[np.int64]

_FEW_LONE_COLUMNS = 50
_SMALL_AREA = 20_000_000


def packed(rows: Places, columns: Places) -> tuple[Places, Places]:
    """The cells' rows and columns, from 0, without the empty ones between them.

    >>> [places.tolist() for places in packed(np.array([3, 3, 4, 1_048_575]), np.array([1, 2, 2, 16_383]))]
    [[0, 0, 1, 2], [0, 1, 1, 2]]
    """
    cells = np.bincount(columns)
    # A fill or a table dragged to the sheet's edge leaves thousands of columns that hold one cell each.
    edge = np.flatnonzero(cells > 1).max(initial=0) + 1
    if np.count_nonzero(cells[edge:]) > _FEW_LONE_COLUMNS:
        columns = np.minimum(columns, edge + _FEW_LONE_COLUMNS)
    rows, columns = ((np.cumsum(np.bincount(places) > 0) - 1)[places] for places in (rows, columns))
    if area(rows, columns) > max(_SMALL_AREA, 50 * len(rows)):
        raise Scattered
    return rows, columns


def area(rows: Places, columns: Places) -> int:
    return (int(np.ptp(rows)) + 1) * (int(np.ptp(columns)) + 1) if len(rows) else 0


def table_of(cells: Iterable[tuple[int, int, str]]) -> pa.Table:
    """The table of text that these rows, columns and values make."""
    found = list(zip(*(cell for cell in cells if cell[2].strip()), strict=True))
    if not found:
        return pa.table({})
    rows, columns = packed(np.array(found[0]), np.array(found[1]))
    which = np.full((columns.max() + 1, rows.max() + 1), -1, np.int32)
    which[columns, rows] = np.arange(len(rows))
    values = pa.array(found[2], pa.string())
    return pa.table({f"c{i}": values.take(pa.array(taken, mask=taken < 0)) for i, taken in enumerate(which)})


def number_text(number: float) -> str:
    """As fastexcel writes a number, so that every kind of workbook reads alike.

    >>> number_text(1001.0), number_text(0.1 + 0.2)
    ('1001', '0.3')
    """
    return f"{number:.9f}".rstrip("0").removesuffix(".")


class Scattered(SegmentationError):
    def __init__(self) -> None:
        super().__init__(
            "A sheet's cells are scattered over too large an area to be a table. "
            "Copy the orders or customers into a new workbook, or save their sheet as CSV."
        )
