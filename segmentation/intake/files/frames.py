"""A pandas DataFrame, as a table of text."""

import pandas as pd
import pyarrow as pa

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files import layout
from segmentation.intake.files.text_table import EXPORT_AGAIN, Part


def part(frame: pd.DataFrame, name: str = "DataFrame") -> Part:
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":  # after a groupby, the customer is the index
        frame = frame.reset_index(allow_duplicates=True, names=[level or "" for level in frame.index.names])
    if frame.empty:
        raise SegmentationError(f"{quoted(name)} has no rows. {EXPORT_AGAIN}")
    layout.check_columns(len(frame.columns))
    headers = layout.unique_names([" ".join(map(str, h)) if isinstance(h, tuple) else str(h) for h in frame.columns])
    columns = [column for _, column in frame.items()]
    numeric = tuple(header for header, column in zip(headers, columns, strict=True) if _holds_numbers(column))
    return Part(name, headers, pa.table({f"c{i}": _arrow(column) for i, column in enumerate(columns)}), numeric=numeric)


def _holds_numbers(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in ("floating", "integer", "decimal", "mixed-integer-float")


def _arrow(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "m":
        return pa.array(column.dt.days)
    if column.dtype.kind not in "iufbM" or column.dtype == "float16" or isinstance(column.dtype, pd.SparseDtype):
        return pa.array(column.astype("str"))
    cells = pa.array(column)
    # By way of pandas, as Arrow may find no time zones on Windows.
    return pa.array(cells.to_pandas().dt.tz_localize(None)) if getattr(cells.type, "tz", None) else cells
