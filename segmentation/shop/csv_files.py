"""CSV files that open in Excel with their accents intact, and in which text stays text."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from segmentation.common.database import Database, literal
from segmentation.shop.features import CHANCE, MONEY

# What a spreadsheet would run. Signed numbers and phone numbers cannot call anything.
_FORMULA = r"^'*[=+@\t\r-]"
_HARMLESS = r"[+-][\d .,()/-]*"


def write_csv(table: pd.DataFrame, path: Path) -> Path:
    """Write a table, with money to the cent."""
    cells = ", ".join(_cell_sql(f"c{i}", str(title), column) for i, (title, column) in enumerate(table.items()))
    titles = [_guarded(str(title)) for title in table.columns]
    header = pd.DataFrame(columns=titles).to_csv(index=False, lineterminator="\n")
    # Positions stand in for titles, which DuckDB would compare without their case.
    database = Database(rows=table.set_axis([f"c{i}" for i in range(len(titles))], axis=1))
    prefix = "\ufeff" + (header if len(table) else header.rstrip("\n"))
    path.parent.mkdir(parents=True, exist_ok=True)
    database.run(
        f"""COPY (SELECT {cells} FROM rows) TO {literal(str(path.resolve()))}
        (FORMAT csv, HEADER false, COMPRESSION 'none', PREFIX {literal(prefix)}, SUFFIX '\n')"""
    )
    return path


def _guarded(text: str) -> str:
    return f"'{text}" if re.match(_FORMULA, text) and not re.fullmatch(_HARMLESS, text) else text


def _cell_sql(cell: str, title: str, column: pd.Series) -> str:
    if column.dtype.kind == "f":
        if title in MONEY and 1 <= column.abs().max() < 1e15:
            return f"CAST({cell} AS DECIMAL(18, 2))"
        if title == CHANCE and column.max() <= 1 and column.min() >= 0:
            return f"CAST({cell} AS DECIMAL(9, 6))"
        # Decimals are written several times faster than floats.
        values = column.dropna().to_numpy()
        exact = (places for places in (0, 2) if (values.round(places) == values).all() and (abs(values) < 1e15).all())
        return next((f"CAST({cell} AS DECIMAL(18, {places}))" for places in exact), cell)
    if column.dtype.kind in "iub":
        return cell
    text = f"CAST({cell} AS VARCHAR)"
    runs = f"regexp_matches({text}, {literal(_FORMULA)}) AND NOT regexp_full_match({text}, {literal(_HARMLESS)})"
    return f"NULLIF(CASE WHEN {runs} THEN '''' || {text} ELSE {text} END, '')"


def file_names(names: Sequence[str]) -> list[str]:
    """A distinct name for each that is safe on any system, without its extension.

    >>> file_names(["At risk", "../x", "X", "CON"])
    ['At risk', 'x', 'X 2', 'CON segment']
    """
    safe: list[str] = []
    for given in names:
        base = " ".join(re.sub(r"[^\w ,()&-]", " ", unicodedata.normalize("NFC", given)).split())
        base = base.encode()[:120].decode(errors="ignore").strip(" -") or "segment"
        if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", base):
            base += " segment"
        name, copy = base, 1
        while name.casefold() in map(str.casefold, safe):
            copy += 1
            name = f"{base} {copy}"
        safe.append(name)
    return safe
