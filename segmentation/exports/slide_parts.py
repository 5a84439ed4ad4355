"""The pieces that slides are made of: text, tables and native charts. Places are in inches.

PowerPoint does not shrink text when it opens a file, so everything is measured here, generously.
"""

import re
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.xmlchemy import OxmlElement
from pptx.util import Inches, Pt

from segmentation.common.charts import ACCENT, ink_on
from segmentation.exports.story import short

INK, MUTED, LINE, WASH = "#191c28", "#5b6277", "#e1e4ec", "#f4f5f8"
_FONT, _TITLE_ONLY, _PLAIN_TABLE = "Arial", 5, "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_LETTER_WIDTH, _LINE_HEIGHT, _PADDING = 0.56, 1.2, 0.08


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def emu(self) -> list[Any]:
        return [Inches(side) for side in self]


TITLE, BODY, FOOT = Box(0.6, 0.7, 12.13, 1.0), Box(0.6, 1.85, 12.13, 4.75), Box(0.6, 6.72, 12.13, 0.5)


def new_deck() -> Any:
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Inches(13.333), Inches(7.5)
    # The template is 4:3. Its one layout that is kept is widened, for slides that the analyst adds.
    kept = deck.slide_layouts[_TITLE_ONLY]
    for layout in [layout for layout in deck.slide_layouts if layout.name != kept.name]:
        deck.slide_layouts.remove(layout)
    for shape in deck.slide_master.placeholders:
        shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
    about = deck.core_properties
    about.title, about.author, about.last_modified_by, about.comments = "Customer segments", "", "", ""
    return deck


def add_slide(deck: Any, kicker: str, title: str, foot: str = "", *, at: Box = TITLE, size: int = 26) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    shape = slide.shapes.title
    shape.left, shape.top, shape.width, shape.height = at.emu
    _fill(shape.text_frame, at, title, size, INK, bold=True)
    add_text(slide, Box(at.left, at.top - 0.35, at.width, 0.3), kicker.upper(), 12, ACCENT, bold=True)
    if foot:
        add_text(slide, FOOT, foot, 12, MUTED)
    return slide


def add_text(slide: Any, at: Box, text: str, size: int, colour: str = INK, *, bold: bool = False) -> None:
    _fill(slide.shapes.add_textbox(*at.emu).text_frame, at, text, size, colour, bold=bold)


def add_band(slide: Any, at: Box, colours: Sequence[str], shares: Sequence[float]) -> None:
    left = at.left
    for colour, share in zip(colours, shares, strict=True):
        frame = slide.shapes.add_textbox(*at._replace(left=left, width=at.width * share).emu)
        frame.text_frame.auto_size, frame.text_frame.word_wrap = MSO_AUTO_SIZE.NONE, True
        _paint(frame.fill, colour)
        left += at.width * share


def text_height(text: str, width: float, size: int) -> float:
    # Chinese and Japanese letters, and emoji, are twice as wide.
    text = "".join(letter * (2 if letter >= "\u2e80" else 1) for letter in text)
    across = max(1, int(width * 72 / (size * _LETTER_WIDTH)))
    return sum(len(textwrap.wrap(line, across)) or 1 for line in text.split("\n")) * size * _LINE_HEIGHT / 72


def row_height(row: Sequence[str], widths: Sequence[float], size: int) -> float:
    cells = zip(row, widths, strict=True)
    return max(text_height(cell, width - 2 * _PADDING, size) for cell, width in cells) + 2 * _PADDING


def add_table(
    slide: Any,
    at: Box,
    rows: Sequence[Sequence[str]],
    widths: Sequence[float],
    colours: Sequence[str | None] = (),
    *,
    words: bool = False,
) -> None:
    """The first row is the heading, and `colours` paint the first cell of the others. Without `words`, the
    other cells are figures.
    """
    for size in range(16, 5, -1):
        heights = [row_height(row, widths, min(size, 12) if i == 0 else size) for i, row in enumerate(rows)]
        if sum(heights) <= at.height:
            break
    spare = min(0.25, (at.height - sum(heights)) / len(rows))
    table = slide.shapes.add_table(len(rows), len(widths), *at.emu).table
    table._tbl.tblPr[0].text = _PLAIN_TABLE  # python-pptx has no setter for a table's style
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Inches(width)
    for i, row in enumerate(rows):
        table.rows[i].height = Inches(heights[i] + (spare if i else 0))
        for j, text in enumerate(row):
            cell, colour = table.cell(i, j), colours[i - 1] if i and not j and colours else None
            cell.margin_left = cell.margin_right = cell.margin_top = cell.margin_bottom = Inches(_PADDING)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            _paint(cell.fill, colour or (WASH if i % 2 else "#ffffff"))
            ink = ink_on(colour) if colour else INK if i else MUTED
            side = PP_ALIGN.RIGHT if j and not words else PP_ALIGN.LEFT
            _write(cell.text_frame, text, size if i else min(size, 12), ink, bool(colour), side)


def add_bars(
    slide: Any,
    at: Box,
    title: str,
    bars: Sequence[tuple[str, str, float | None, str]],
    *,
    named: bool = True,
    up_to: float = 0,
) -> None:
    """A bar for each name, colour, value and written value. Without `named`, it leans on the chart to its left."""
    # A space keeps a name from being a formula or a link in the chart's own workbook.
    names = [(" " if re.match(r"[={]|\w+:", name) else "") + short(name) for name, *_ in bars]
    values = [value for _, _, value, _ in bars]
    chart = _add_chart(slide, at, title, XL_CHART_TYPE.BAR_CLUSTERED, names, values)
    chart.category_axis.reverse_order = True
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW if named else XL_TICK_LABEL_POSITION.NONE
    chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
    low, high = (end([0, up_to, *filter(None, values)]) for end in (min, max))
    room = 0.45 * (high - low) or 1  # for the labels
    chart.value_axis.minimum_scale, chart.value_axis.maximum_scale = low and low - room, high + room
    chart.plots[0].gap_width = 45 if len(bars) > 3 else 90
    chart.series[0].invert_if_negative = False
    for point, (_, colour, value, label) in zip(chart.series[0].points, bars, strict=True):
        _paint(point.format.fill, colour)
        if value is not None:
            point.data_label.text_frame.word_wrap = False
            _write(point.data_label.text_frame, label, 13, INK, True)
            point.data_label.position = XL_LABEL_POSITION.OUTSIDE_END
    for element in chart.series[0]._element.dPt_lst:  # or PowerPoint would paint a bar below zero white
        element.insert(1, OxmlElement("c:invertIfNegative"))
        element[1].set("val", "0")


def add_curve(slide: Any, at: Box, title: str, values: dict[int, float], marked: int, number_format: str) -> None:
    chart = _add_chart(slide, at, title, XL_CHART_TYPE.LINE_MARKERS, list(map(str, values)), list(values.values()))
    axis, series = chart.value_axis, chart.series[0]
    axis.major_gridlines.format.line.color.rgb = _rgb(LINE)
    axis.format.line.fill.background()
    axis.major_tick_mark, axis.minimum_scale = XL_TICK_MARK.NONE, min(0, *values.values())
    axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = number_format, False
    series.smooth, series.format.line.color.rgb, series.format.line.width = False, _rgb(MUTED), Pt(1.5)
    for point, k in zip(series.points, values, strict=True):
        point.marker.style, point.marker.size = XL_MARKER_STYLE.CIRCLE, 15 if k == marked else 6
        _paint(point.marker.format.fill, ACCENT if k == marked else MUTED)
        point.marker.format.line.fill.background()


def _add_chart(slide: Any, at: Box, title: str, kind: Any, names: list[str], values: Sequence[float | None]) -> Any:
    data: Any = CategoryChartData()
    data.categories = ["".join(filter(str.isprintable, name)) for name in names]
    data.add_series("Value", values)
    chart = slide.shapes.add_chart(kind, *at.emu, data).chart
    chart.has_legend, chart.has_title, chart.plots[0].vary_by_categories = False, True, False
    chart.font.name, chart.font.size, chart.font.color.rgb = _FONT, Pt(12), _rgb(MUTED)
    _write(chart.chart_title.text_frame, short(title), 14, INK, True)
    chart.category_axis.format.line.color.rgb = _rgb(LINE)
    chart.category_axis.major_tick_mark = XL_TICK_MARK.NONE
    return chart


def _fill(frame: Any, at: Box, text: str, size: int, colour: str, *, bold: bool) -> None:
    while size > 8 and text_height(text, at.width, size) > at.height:
        size -= 1
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    _write(frame, text, size, colour, bold)


def _write(frame: Any, text: str, size: int, colour: str, bold: bool, side: Any = PP_ALIGN.LEFT) -> None:
    frame.text = text
    for paragraph in frame.paragraphs:
        paragraph.alignment = side
        for font in (paragraph.font, *(run.font for run in paragraph.runs)):
            font.name, font.size, font.bold, font.color.rgb = _FONT, Pt(size), bold, _rgb(colour)


def _paint(fill: Any, colour: str) -> None:
    fill.solid()
    fill.fore_color.rgb = _rgb(colour)


def _rgb(colour: str) -> RGBColor:
    digits = colour.removeprefix("#")
    return RGBColor.from_string(digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))
