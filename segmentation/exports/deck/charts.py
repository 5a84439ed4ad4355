"""Bars, lines and dots, as native charts whose data can be edited."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml.xmlchemy import OxmlElement
from pptx.shapes.placeholder import ChartPlaceholder
from pptx.util import Pt

from segmentation.common import plotting
from segmentation.common.charts import ink_on
from segmentation.common.formatting import SIGNS, shortened
from segmentation.common.sections import Bars, Dots, Lines, Unit
from segmentation.exports.deck import text_boxes
from segmentation.exports.deck.layouts import INK, LINE, MUTED, Box

_BARS = {
    (False, False): XL_CHART_TYPE.BAR_CLUSTERED,
    (False, True): XL_CHART_TYPE.BAR_STACKED,
    (True, False): XL_CHART_TYPE.COLUMN_CLUSTERED,
    (True, True): XL_CHART_TYPE.COLUMN_STACKED,
}


def add_chart(place: Any, box: Box, shown: Bars | Lines | Dots, accent: str) -> Any:
    if isinstance(shown, Dots):  # LibreOffice loses a series that comes before a longer one
        x, series = zip(*sorted(zip(shown.x, shown.series, strict=True), key=lambda each: -len(each[0])), strict=True)
        shown = replace(shown, x=x, series=series)
    kind, data = _data(shown)
    frame = ChartPlaceholder(place.element, place._parent).insert_chart(kind, data)
    frame.left, frame.top, frame.width, frame.height = box.emu
    chart = frame.chart
    chart.has_title, chart.has_legend, chart.font.size = False, len(shown.series) > 1, Pt(12)
    chart.plots[0].vary_by_categories = False
    text_boxes.tint(chart.font.color, MUTED)
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
        chart.legend.font.size = Pt(12 if len(shown.series) <= 5 else 10)
    across, up = chart.category_axis, chart.value_axis
    across.major_tick_mark = up.major_tick_mark = XL_TICK_MARK.NONE
    across.has_major_gridlines, up.has_major_gridlines = False, True
    across.tick_label_position = up.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    text_boxes.tint(across.format.line.color, LINE)
    text_boxes.tint(up.major_gridlines.format.line.color, LINE)
    up.format.line.fill.background()
    if isinstance(shown, Bars):
        _bars(chart, shown, accent)
    elif isinstance(shown, Lines):
        _lines(chart, shown)
    else:
        _dots(chart, shown)
    return frame


def _data(shown: Bars | Lines | Dots) -> tuple[Any, Any]:
    names = shown.categories if isinstance(shown, Bars) else shown.x
    data: Any
    if isinstance(shown, Bars) or isinstance(names[0], str):
        data = CategoryChartData()
        data.categories = [_name(str(name)) for name in names]
        for series in shown.series:
            data.add_series(_name(series.name), plotting.known(series))
        return _BARS[shown.upright, shown.stacked] if isinstance(shown, Bars) else XL_CHART_TYPE.LINE_MARKERS, data
    data = XyChartData()
    for i, series in enumerate(shown.series):
        points = data.add_series(_name(series.name))
        for x, y in zip(shown.x[i] if isinstance(shown, Dots) else shown.x, plotting.known(series), strict=True):
            if y is not None:
                points.add_data_point(x, y)
    return XL_CHART_TYPE.XY_SCATTER if isinstance(shown, Dots) else XL_CHART_TYPE.XY_SCATTER_LINES, data


def _name(name: str) -> str:
    """A space keeps a name from being a formula or a link in the chart's own workbook."""
    name = text_boxes.printable(shortened(name, 60))
    return f" {name}" if re.match(r"[={]|\w+:", name) else name


def _bars(chart: Any, shown: Bars, accent: str) -> None:
    labelled, count = plotting.labelled(shown), len(shown.categories)
    chart.plots[0].gap_width = 45 if count > 3 else 80
    chart.category_axis.reverse_order = not shown.upright
    chart.value_axis.visible = chart.value_axis.has_major_gridlines = not labelled
    _measure(chart.value_axis, shown.unit, _values(shown))
    if shown.upright:
        _categories(chart, shown.axis, count)
    if labelled and not shown.stacked:
        chart.value_axis.minimum_scale, chart.value_axis.maximum_scale = plotting.value_range(shown)
    longest = max(
        sum(abs(each or 0) for each in column) for column in zip(*map(plotting.known, shown.series), strict=True)
    )
    if not labelled and min(_values(shown)) > -0.02 * longest:  # a sliver below zero is not worth a gridline
        chart.value_axis.minimum_scale = 0
    if not labelled and longest:
        chart.value_axis.major_unit = _round_step(longest if shown.stacked else max(map(abs, _values(shown))))
    for drawn, series, colour in zip(
        chart.series, shown.series, plotting.colours(shown, text_boxes.ACCENT), strict=True
    ):
        drawn.invert_if_negative = False
        text_boxes.paint(drawn.format.fill, colour)
        for point, own in zip(drawn.points, shown.colours or (), strict=False):
            text_boxes.paint(point.format.fill, own)
        for element in drawn._element.dPt_lst:  # or PowerPoint would paint a bar below zero white
            element.insert(1, _element("c:invertIfNegative", 0))
        labels = zip(drawn.points, plotting.known(series), plotting.labels(series, shown.unit), strict=True)
        for point, value, label in labels if labelled else ():
            if shown.stacked and abs(value or 0) > 0.08 * longest:
                _label(
                    point, label, XL_LABEL_POSITION.CENTER, ink_on(accent if colour == text_boxes.ACCENT else colour)
                )
            elif not shown.stacked and value is not None:
                _label(point, label, XL_LABEL_POSITION.OUTSIDE_END, INK)


def _lines(chart: Any, shown: Lines) -> None:
    values = _values(shown)
    _measure(chart.value_axis, shown.unit, values)
    if min(values) >= 0:
        chart.value_axis.minimum_scale = 0
    if any(values):
        chart.value_axis.major_unit = _round_step(max(values) - min(0, *values))
    if shown.unit.kind == "share" and 0.8 < max(values) < 1.001:
        chart.value_axis.maximum_scale = 1
    if x := [each for each in shown.x if not isinstance(each, str)]:
        _measure(chart.category_axis, shown.x_unit, x, shown.axis)
        chart.category_axis.minimum_scale, chart.category_axis.maximum_scale = min(x), max(x)
        chart.category_axis.major_unit = _round_step(max(x) - min(x) or 1)
    else:
        _categories(chart, shown.axis, len(shown.x))
    colours = plotting.colours(shown, text_boxes.ACCENT)
    for drawn, series, colour in zip(chart.series, shown.series, colours, strict=True):
        drawn.smooth, drawn.format.line.width = False, Pt(1.5 if series.dashed else 2.5)
        drawn.format.line.dash_style = MSO_LINE.DASH if series.dashed else MSO_LINE.SOLID
        text_boxes.tint(drawn.format.line.color, colour)
        _mark(drawn.marker, colour, 6 * plotting.dotted(shown, series))
    first = plotting.known(shown.series[0])
    if shown.marked is not None and first[shown.marked] is not None:
        gaps = first[: shown.marked].count(None) if x else 0
        point = chart.series[0].points[shown.marked - gaps]
        _mark(point.marker, colours[0], 14)
        _label(point, plotting.labels(shown.series[0], shown.unit)[shown.marked], XL_LABEL_POSITION.ABOVE, INK)


def _dots(chart: Any, shown: Dots) -> None:
    columns = [value for x in shown.x for value in x], _values(shown)
    for drawn, axis, values in zip((chart.category_axis, chart.value_axis), shown.axes, columns, strict=True):
        _measure(drawn, axis.unit, values, axis.title)
        if axis.log:
            drawn._element.scaling.insert(0, _element("c:logBase", 10))
            drawn.minimum_scale = 10.0 ** math.floor(math.log10(min(values)))
        elif min(values) >= 0 and min(values) < max(values) / 2:
            drawn.minimum_scale = 0
    for drawn, colour in zip(chart.series, plotting.colours(shown, text_boxes.ACCENT), strict=True):
        _mark(drawn.marker, colour, 4 if len(columns[0]) > 400 else 7)


def _values(shown: Bars | Lines | Dots) -> list[float]:
    return [value for series in shown.series for value in plotting.known(series) if value is not None] or [0]


def _round_step(span: float) -> float:
    """Between gridlines, so that there are at most six.

    >>> _round_step(4250), _round_step(1), _round_step(1_130_000)
    (1000.0, 0.2, 200000.0)
    """
    power = 10.0 ** math.floor(math.log10(span / 6))
    return next(step * power for step in (1, 2, 5, 10) if 6 * step * power >= span)


def _measure(axis: Any, unit: Unit, values: Sequence[float], title: str = "") -> None:
    sign, most = SIGNS.get(unit.currency or "", unit.currency or "").replace('"', ""), max(map(abs, values))
    sign = f'"{sign}{" " * sign.isalpha()}"' if sign else ""
    look = f"{sign}#,##0" if most >= 10 else f"{sign}General"
    if most >= 100_000 and min(values) > -0.02 * most:
        look = f'[>=1000000]{sign}0.0,,"M";[>=1000]{sign}0,"k";{sign}0'
    if unit.kind == "share":
        look = "0%" if most >= 0.1 else "0.0%"
    axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = look, False
    _title(axis, title)


def _categories(chart: Any, title: str, count: int) -> None:
    element = chart.category_axis._element
    element.insert_element_before(_element("c:tickLblSkip", plotting.label_step(count)), "c:noMultiLvlLbl")
    _title(chart.category_axis, title)


def _title(axis: Any, title: str) -> None:
    if title:
        text_boxes.add_run(axis.axis_title.text_frame.paragraphs[0], text_boxes.printable(title), 12, MUTED)


def _label(point: Any, words: str, position: Any, colour: str) -> None:
    point.data_label.text_frame.word_wrap = False
    text_boxes.add_run(point.data_label.text_frame.paragraphs[0], text_boxes.printable(words), 12, colour, bold=True)
    point.data_label.position = position


def _mark(marker: Any, colour: str, size: int) -> None:
    marker.style = XL_MARKER_STYLE.CIRCLE if size else XL_MARKER_STYLE.NONE
    if size:
        marker.size = size
        text_boxes.paint(marker.format.fill, colour)
        marker.format.line.fill.background()


def _element(tag: str, value: int) -> Any:
    """What python-pptx has no setter for."""
    element = OxmlElement(tag)
    element.set("val", str(value))
    return element
