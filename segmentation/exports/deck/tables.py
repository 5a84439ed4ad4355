"""Tables and heatmaps, as native tables."""

from dataclasses import replace
from typing import Any, NamedTuple

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.shapes.placeholder import TablePlaceholder
from pptx.util import Inches, Pt

from segmentation.common import plotting
from segmentation.common.charts import blend
from segmentation.common.sections import Heatmap, Table
from segmentation.exports.deck import text_boxes
from segmentation.exports.deck.layouts import INK, LINE, MUTED, WIDTH, Box

_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_SIZES, _HEAD_SIZE, _SIDE, _DOT = range(16, 10, -1), 12, 0.09, "●  "
_LEAST_ROW, _LEAST_COLUMN = 0.17, 0.42
_RULE = f"""<a:lnB {nsdecls("a")} w="9525"><a:solidFill><a:srgbClr val="{LINE[1:]}"/></a:solidFill></a:lnB>"""


class Fit(NamedTuple):
    size: int
    widths: list[float]
    heights: list[float]


def fit(table: Table, box: Box) -> Fit | None:
    """The largest type in which the table fits, or None if that would be too small to read."""
    rows = [[_DOT * bool(cell.colour) + cell.text for cell in row] for row in table.cells]
    for size in _SIZES[2:] if table.words and box.width < WIDTH else _SIZES:  # large words would wrap too often
        if widths := _widths(table, rows, size, box.width):
            sized = [(table.head, min(size, _HEAD_SIZE)), *((row, size) for row in rows)]
            heights = [
                max(text_boxes.height_of(c, w - 2 * _SIDE, points) for c, w in zip(row, widths, strict=True)) + 0.1
                for row, points in sized
            ]
            if (spare := box.height - sum(heights)) >= 0:
                return Fit(size, widths, [height + min(0.3, spare / len(heights)) for height in heights])
    return None


def _widths(table: Table, rows: list[list[str]], size: int, room: float) -> list[float] | None:
    """Figures never wrap. Words do, in step with their length, but only in the smaller types."""
    least, most = [], []
    for j, head in enumerate(table.head):
        whole = max((text_boxes.width_of(row[j], size) for row in rows), default=0) + 0.01
        word = max((text_boxes.width_of(word, min(size, _HEAD_SIZE)) for word in head.split()), default=0) + 0.01
        wraps = table.words or (not j and size <= _HEAD_SIZE)
        least.append(max(word, min(whole, 1.6) if wraps else whole) + 2 * _SIDE)
        most.append(max(least[-1], max(whole, text_boxes.width_of(head, _HEAD_SIZE) * 0.6) + 2 * _SIDE))
    if sum(least) > room:
        return None
    if sum(most) <= room:
        return [width * room / sum(most) for width in most]
    share = (room - sum(least)) / (sum(most) - sum(least))
    return [low + share * (high - low) for low, high in zip(least, most, strict=True)]


def pages(table: Table, box: Box) -> list[Table]:
    """The fewest even parts that each fit."""
    for rows in range(len(table.rows), 0, -1):
        even = -(-len(table.rows) // -(-len(table.rows) // rows))
        parts = [replace(table, rows=table.rows[i : i + even]) for i in range(0, len(table.rows), even)]
        if all(fit(part, box) for part in parts):
            return parts
    return []


def add_table(place: Any, box: Box, table: Table) -> Any:
    found = fit(table, box)
    assert found
    frame = _insert(place, box, found.widths, found.heights)
    for j, title in enumerate(table.head):
        side = PP_ALIGN.RIGHT if j and not table.words else PP_ALIGN.LEFT
        head = _paragraph(frame.table.cell(0, j), side, _SIDE)
        text_boxes.add_run(head, text_boxes.printable(title), min(found.size, _HEAD_SIZE), MUTED)
        for i, row in enumerate(table.cells, 1):
            paragraph, cell = _paragraph(frame.table.cell(i, j), side, _SIDE), row[j]
            if cell.colour:
                text_boxes.add_run(paragraph, _DOT, found.size, cell.colour)
                hang = Pt(1.16 * found.size)  # a name's second line starts under its first
                paragraph._p.get_or_add_pPr().attrib.update({"marL": str(hang), "indent": str(-hang)})
            text_boxes.add_run(paragraph, text_boxes.printable(cell.text), found.size)
    for cell in frame.table.iter_cells():
        cell._tc.get_or_add_tcPr().append(parse_xml(_RULE))  # python-pptx has no borders
    return frame


def trimmed(chart: Heatmap, box: Box) -> Heatmap:
    """The last rows and the first columns, as many as can be read."""
    rows = int(box.height / _LEAST_ROW) - 1
    values = chart.values[-rows:]
    filled = [j + 1 for row in values for j, value in enumerate(row) if chart.unit.write(value) != "–"]
    columns = min(max(filled, default=1), int((box.width - 1.2) / _LEAST_COLUMN))
    if (len(values), columns) == (len(chart.rows), len(chart.columns)):
        return chart
    cut = len(values) < len(chart.rows) or columns < max(filled, default=1)
    return replace(
        chart,
        title=chart.title + " (in part)" * cut,
        rows=chart.rows[-rows:],
        columns=chart.columns[:columns],
        values=[row[:columns] for row in values],
    )


def add_heatmap(place: Any, box: Box, chart: Heatmap, accent: str) -> Any:
    written = [[chart.unit.write(value) for value in row] for row in chart.values]
    height = min(0.5, box.height / (len(chart.rows) + 1))
    for size in range(min(14, int(height * 72 / 1.3)), 4, -1):
        first = max(text_boxes.width_of(name, size) for name in [chart.corner, *chart.rows]) + _SIDE
        width = (box.width - first) / len(chart.columns)
        if all(text_boxes.width_of(cell, size) + 0.03 <= width for row in [chart.columns, *written] for cell in row):
            break
    frame = _insert(place, box, [first] + [width] * len(chart.columns), [height] * (len(chart.rows) + 1))
    heat = plotting.heat(chart)
    rows = [[chart.corner, *chart.columns], *([name, *row] for name, row in zip(chart.rows, written, strict=True))]
    for i, row in enumerate(rows):
        for j in range(len(rows[0])):
            cell, strength = frame.table.cell(i, j), heat[i - 1][j - 1] if i and 0 < j < len(row) else None
            paragraph = _paragraph(cell, PP_ALIGN.CENTER if j else PP_ALIGN.LEFT, 0)
            paragraph._p.get_or_add_endParaRPr().set("sz", str(Pt(size).centipoints))  # an empty cell's height
            if strength is not None:
                text_boxes.paint(cell.fill, blend("#ffffff", accent, 0.04 + 0.5 * strength))
            if strength is not None or not (i and j):
                text_boxes.add_run(paragraph, text_boxes.printable(row[j]), size, INK if i else MUTED)
    return frame


def _insert(place: Any, box: Box, widths: list[float], heights: list[float]) -> Any:
    frame = TablePlaceholder(place.element, place._parent).insert_table(len(heights), len(widths))
    frame.left, frame.top = box.emu[:2]
    frame.table._tbl.tblPr[0].text = _NO_STYLE  # python-pptx has no setter for a table's style
    for column, width in zip(frame.table.columns, widths, strict=True):
        column.width = Inches(width)
    for row, height in zip(frame.table.rows, heights, strict=True):
        row.height = Inches(height)
    return frame


def _paragraph(cell: Any, side: Any, margin: float) -> Any:
    cell.margin_left = cell.margin_right = Inches(margin)
    cell.margin_top = cell.margin_bottom = 0
    cell.vertical_anchor = MSO_ANCHOR.MIDDLE
    paragraph = cell.text_frame.paragraphs[0]
    paragraph.alignment = side
    return paragraph
