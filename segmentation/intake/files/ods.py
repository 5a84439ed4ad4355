"""OpenDocument spreadsheets, cell by cell, so that a run of a million empty rows costs nothing."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

import pyarrow as pa

from segmentation.intake.files import grids

_CELLS = ("table:table-cell", "table:covered-table-cell")
_SPACES = {"text:s": " ", "text:tab": " ", "text:line-break": "\n", "text:p": "\n"}
_MOST_COPIES = 2_000_000


def sheets(path: Path) -> Iterator[tuple[str, bool, pa.Table]]:
    """Each sheet's title, whether it is visible, and its cells as text."""
    content, parser = _Content(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = content.start, content.end
    parser.CharacterDataHandler = content.add_text
    with zipfile.ZipFile(path) as book, book.open("content.xml") as xml:
        parser.ParseFile(xml)
    return iter(content.sheets)


class _Content:
    def __init__(self) -> None:
        self.sheets: list[tuple[str, bool, pa.Table]] = []
        self.hidden_styles: set[str] = set()
        self.open: dict[str, dict[str, str]] = {}
        """The attributes of the elements that the parser is inside."""
        self.cells: list[tuple[int, int, str]] = []
        self.text: list[str] = []
        self.row = self.column = self.copies = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.open[tag] = attributes
        if tag in _CELLS:
            self.text = []
        elif tag in _SPACES:
            self.add_text(_SPACES[tag])
        elif attributes.get("table:display") == "false" and "style:style" in self.open:
            self.hidden_styles.add(self.open["style:style"].get("style:name", ""))

    def add_text(self, text: str) -> None:
        if "text:p" in self.open and "office:annotation" not in self.open:
            self.text.append(text)

    def end(self, tag: str) -> None:
        attributes = self.open.pop(tag, {})
        if tag in _CELLS:
            across = int(attributes.get("table:number-columns-repeated", 1))
            if value := self._value(attributes):
                self._add(value, across, int(self.open["table:table-row"].get("table:number-rows-repeated", 1)))
            self.column += across
        elif tag == "table:table-row":
            self.row, self.column = self.row + int(attributes.get("table:number-rows-repeated", 1)), 0
            if self.row > 2**24:
                raise grids.Scattered
        elif tag == "table:table":
            visible = attributes.get("table:style-name") not in self.hidden_styles
            self.sheets.append((attributes.get("table:name", ""), visible, grids.table_of(self.cells)))
            self.cells, self.row = [], 0

    def _add(self, value: str, across: int, down: int) -> None:
        self.copies += across * down - 1
        if self.copies > _MOST_COPIES + 50 * self.row or self.column + across > 2**15:
            raise grids.Scattered
        self.cells += [(self.row + i, self.column + j, value) for i in range(down) for j in range(across)]

    def _value(self, cell: dict[str, str]) -> str:
        if cell.get("calcext:value-type") == "error":
            return ""
        if "office:value" in cell:
            return grids.number_text(float(cell["office:value"]))
        return cell.get("office:date-value") or cell.get("office:boolean-value") or "".join(self.text).strip()
