"""A sheet's rows as XML, a column at a time. XlsxWriter's call for each cell is several times slower."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Kind = Literal["number", "day", "text"]
BATCH, _LONGEST_TEXT = 20_000, 32_767
_DAY_ZERO = (date(1970, 1, 1) - date(1899, 12, 30)).days
# XML cannot hold these, so Excel writes `_x0001_`, and guards text that only looks like that.
_UNWRITABLE = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"


def kind_of(column: pd.Series) -> Kind:
    if column.dtype == pd.ArrowDtype(pa.date32()):
        return "day"
    return "number" if column.dtype.kind in "fiu" else "text"


def filled(sheet: bytes, table: pd.DataFrame, rows: NDArray[np.intp]) -> Iterator[Any]:
    """The sheet in pieces, with these rows in place of its last, whose blank cells give each column's look."""
    start, end = sheet.rindex(b"<row "), sheet.rindex(b"</sheetData>")
    looks = re.findall(r'<c r="([A-Z]+)\d+" s="(\d+)"', sheet[start:end].decode())
    yield re.sub(rb'(<dimension ref="A1:[A-Z]+)2"', rb'\g<1>%d"' % (len(rows) + 1), sheet[:start])
    for first in range(0, len(rows), BATCH):
        batch = table.iloc[rows[first : first + BATCH]]
        numbers = pa.array(np.arange(len(batch)) + first + 2).cast(pa.string())
        cells = [_cells(column, numbers, *look) for (_, column), look in zip(batch.items(), looks, strict=True)]
        lines = pc.binary_join_element_wise('<row r="', numbers, '">', *cells, "</row>", "", null_handling="skip")
        yield pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()
    yield sheet[end:]


def _cells(column: pd.Series, numbers: pa.Array, letter: str, look: str) -> pa.Array:
    """Null where there is no value. Text is inline, and so never a formula, a link or a number."""
    kind = kind_of(column)
    values = pa.chunked_array(pa.array(column.astype("str") if kind == "text" else column)).combine_chunks()
    if kind == "text":
        value = ('" t="inlineStr"><is><t xml:space="preserve">', _escaped(values.cast(pa.string())), "</t></is></c>")
    else:
        values = pc.add(values.cast(pa.int32()), _DAY_ZERO) if kind == "day" else values
        value = ('"><v>', pc.if_else(pc.is_finite(values), values, None).cast(pa.string()), "</v></c>")
    return pc.binary_join_element_wise(f'<c r="{letter}', numbers, f'" s="{look}', *value, "")


def _escaped(texts: pa.Array) -> pa.Array:
    def escape(text: str) -> str:
        text = re.sub(f"{_UNWRITABLE}|_(?=x[0-9a-fA-F]{{4}}_)", lambda at: f"_x{ord(at[0]):04X}_", text[:_LONGEST_TEXT])
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    awkward = pc.match_substring_regex(texts, f"{_UNWRITABLE}|[&<>]|_x")
    awkward = pc.or_(awkward, pc.greater(pc.binary_length(texts), _LONGEST_TEXT))
    return pc.replace_with_mask(texts, awkward, pa.array(map(escape, texts.filter(awkward).to_pylist()), pa.string()))
