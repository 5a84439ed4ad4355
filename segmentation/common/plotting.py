"""A section's charts as Plotly figures, and the colours that every renderer gives them."""

import math
from typing import Any

from segmentation.common import charts
from segmentation.common.charts import ACCENT, INK, Figure, axis, text
from segmentation.common.formatting import SIGNS, shortened
from segmentation.common.sections import Bars, Dots, Exhibit, Heatmap, Lines, Plot, Series, Table, Unit

Chart = Bars | Lines | Dots | Plot

_OTHERS = ("#A3ABC2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7A5C3E")
_MARKERS = ("circle", "square", "diamond", "triangle-up", "cross")
_THOUSANDS = {"exponentformat": "B", "separatethousands": True}
MOST_LABELS = 14
"""Past this many columns, their values are read from the axis."""


def colours(chart: Bars | Lines | Dots, accent: str = ACCENT) -> list[str]:
    """One for each series."""
    return [each.colour or (_OTHERS[(i - 1) % len(_OTHERS)] if i else accent) for i, each in enumerate(chart.series)]


def labels(series: Series, unit: Unit) -> list[str]:
    return list(series.labels or map(unit.write, series.values))


def known(series: Series) -> list[float | None]:
    return [None if value is None or math.isnan(value) else float(value) for value in series.values]


def labelled(chart: Bars) -> bool:
    """Whether there is room to write each bar's value on it."""
    return not chart.upright or (not chart.stacked and len(chart.categories) * len(chart.series) <= MOST_LABELS)


def dotted(chart: Lines, series: Series) -> bool:
    """Whether to mark each point of a line."""
    return isinstance(chart.x[0], str) and len(chart.x) <= 30 and not series.dashed


def heat(chart: Heatmap) -> list[list[float | None]]:
    """How strongly to colour each cell, from 0 to 1. The top tenth are all 1, so that a few cannot pale the rest."""
    rows = [known(Series("", row)) for row in chart.values]
    ranked = sorted(value for row in rows for value in row if value is not None and value > 0)
    top = ranked[int(0.9 * len(ranked))] if ranked else 1
    return [[None if value is None else max(0, min(value / top, 1)) for value in row] for row in rows]


def is_wide(shown: Exhibit) -> bool:
    """Whether it needs a row to itself."""
    if isinstance(shown, Table):
        return shown.words or len(shown.head) > 5
    return isinstance(shown, Heatmap) and len(shown.columns) > 6


def height(chart: Chart) -> int:
    """In pixels."""
    if isinstance(chart, Plot):
        return chart.height
    if not isinstance(chart, Bars) or chart.upright:
        return 280
    bars = 1 if chart.stacked else len(chart.series)
    return max(140, 30 * (len(chart.series) > 1) + 20 + len(chart.categories) * (16 + 18 * bars))


def figure(chart: Chart, accent: str = ACCENT) -> Figure:
    if isinstance(chart, Plot):
        return chart.figure
    if isinstance(chart, Bars):
        plot = _bars(chart, accent)
    else:
        plot = _lines(chart, accent) if isinstance(chart, Lines) else _dots(chart, accent)
    plot["layout"]["showlegend"] = len(chart.series) > 1
    plot["layout"]["legend"] |= {"traceorder": "normal", "itemclick": False, "itemdoubleclick": False}
    return plot


def _bars(chart: Bars, accent: str) -> Figure:
    along, across = ("x", "y") if chart.upright else ("y", "x")
    traces = [
        {
            "type": "bar",
            "orientation": "v" if chart.upright else "h",
            "name": text(series.name),
            along: list(range(len(chart.categories))),
            across: known(series),
            "text": [text(label) for label in labels(series, chart.unit)],
            "textposition": ("inside" if chart.stacked else "outside") if labelled(chart) else "none",
            "textfont": {"color": charts.ink_on(colour)} if chart.stacked else {},
            "insidetextanchor": "middle",
            "textangle": 0,
            "constraintext": "inside" if chart.stacked else "none",
            "cliponaxis": False,
            "marker": {"color": list(chart.colours) if chart.colours else colour},
            "customdata": [text(name) for name in chart.categories],
            "hovertemplate": "<b>%{customdata}</b><br>%{fullData.name}: %{text}<extra></extra>",
        }
        for series, colour in zip(chart.series, colours(chart, accent), strict=True)
    ]
    values = _value_axis(chart.unit) | {"visible": not labelled(chart)}
    if labelled(chart) and not chart.stacked:
        values["range"] = value_range(chart)
    if chart.upright:
        names = _label_axis(chart.axis, chart.categories)
    else:
        written = [f"{charts.two_lines(name)} " for name in chart.categories]
        names = axis(tickvals=traces[0][along], ticktext=written, showgrid=False, range=[len(written) - 0.5, -0.5])
    return charts.figure(
        traces,
        barmode="relative" if chart.stacked else "group",
        bargap=0.28,
        **{f"{along}axis": names, f"{across}axis": values},
        **({"uniformtext": {"minsize": 11, "mode": "hide"}} if chart.stacked else {}),
    )


def value_range(chart: Bars) -> list[float]:
    """From zero, with room for the labels at the bars' ends."""
    values = [0.0, chart.up_to, *(value for series in chart.series for value in known(series) if value)]
    longest = max(len(label) for series in chart.series for label in labels(series, chart.unit))
    room = (max(values) - min(values)) * (0.14 if chart.upright else 0.1 + 0.03 * longest) or 1
    return [min(values) and min(values) - room, max(values) + room]


def _lines(chart: Lines, accent: str) -> Figure:
    names = [each if isinstance(each, str) else chart.x_unit.write(each) for each in chart.x]
    spaced = isinstance(chart.x[0], str)
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": text(series.name),
            "x": list(range(len(names))) if spaced else list(map(float, chart.x)),
            "y": known(series),
            "text": [text(label) for label in labels(series, chart.unit)],
            "customdata": list(map(text, names)),
            "line": {"color": colour, "width": 2.5, "dash": "dash" if series.dashed else "solid"},
            "marker": {
                "symbol": _MARKERS[i % len(_MARKERS)],
                "size": [15 if at == chart.marked and not i else 6 * dotted(chart, series) for at in range(len(names))],
                "opacity": 1,
                "line": {"width": 0},
            },
            "cliponaxis": False,
            "hovertemplate": "<b>%{customdata}</b><br>%{fullData.name}: %{text}<extra></extra>",
        }
        for i, (series, colour) in enumerate(zip(chart.series, colours(chart, accent), strict=True))
    ]
    x = _label_axis(chart.axis, names) if spaced else _value_axis(chart.x_unit, chart.axis) | {"showgrid": False}
    return charts.figure(traces, xaxis=x, yaxis=_value_axis(chart.unit))


def _dots(chart: Dots, accent: str) -> Figure:
    traces = [
        {"type": "scatter", "mode": "markers", "name": text(series.name), "x": list(x), "y": known(series)}
        | {"marker": {"color": colour, "size": 5, "opacity": 0.8}, "hoverinfo": "name"}
        for x, series, colour in zip(chart.x, chart.series, colours(chart, accent), strict=True)
    ]
    logged = {"type": "log", "dtick": 1}
    x, y = (
        _value_axis(each.unit, each.title) | {"rangemode": "normal"} | (logged if each.log else {})
        for each in chart.axes
    )
    plot = charts.figure(traces, xaxis=x, yaxis=y)
    plot["layout"]["legend"]["itemsizing"] = "constant"
    return plot


def label_step(count: int) -> int:
    """Label every so many of the categories along the foot of a chart."""
    return 1 if count <= 13 else math.ceil(count / 9)


def _label_axis(title: str, names: Any) -> dict[str, Any]:
    at = range(0, len(names), label_step(len(names)))
    written = [text(shortened(names[i], 24)) for i in at]
    if len(written) > 4:
        written = ["<br>".join(name.rsplit(" ", 1)) for name in written]
    return axis(title, tickvals=list(at), ticktext=written, showgrid=False, linecolor=INK)


def _value_axis(unit: Unit, title: str = "") -> dict[str, Any]:
    look: dict[str, Any] = {"tickformat": ".1~%"} if unit.kind == "share" else _THOUSANDS
    sign = SIGNS.get(unit.currency or "", unit.currency or "")
    return axis(
        title, rangemode="tozero", nticks=6, ticklabelstandoff=4, tickprefix=text(sign + " " * sign.isalpha()), **look
    )
