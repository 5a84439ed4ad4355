"""Plotly figures as plain dictionaries, and the look they share.

Backgrounds are clear and the ink is a middle grey, so one figure serves the light theme, the dark one and print.
"""

import html
import textwrap
from typing import Any

from segmentation.common.formatting import shortened

Figure = dict[str, Any]

CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "displaylogo": False}
INK, GRID, ACCENT = "#767d92", "rgba(128, 136, 160, 0.22)", "#5a63e6"


def text(words: str) -> str:
    """The analyst's words, which Plotly would otherwise read as HTML or as a hover template."""
    return html.escape(words, quote=False).replace("%", "&#37;")


def two_lines(name: str) -> str:
    """A name beside a chart. A long one is broken, since a cut can make two names alike.

    >>> two_lines("High age, low annual income, low spending score")
    'High age, low annual income, low<br>spending score'
    """
    first, *rest = textwrap.wrap(name, 32) or [""]
    return "<br>".join(map(text, filter(None, [first, shortened(" ".join(rest), 36)])))


def ink_on(colour: str) -> str:
    """Black or white, whichever reads better on a colour.

    >>> ink_on("#E69F00"), ink_on("#0072B2")
    ('#000', '#fff')
    """
    red, green, blue = ((int(colour[i : i + 2], 16) / 255) ** 2.2 for i in (1, 3, 5))
    return "#000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#fff"


def blend(colour: str, other: str, share: float) -> str:
    """
    >>> blend("#000000", "#ffffff", 0.2)
    '#333333'
    """
    parts = ((1 - share) * int(colour[i : i + 2], 16) + share * int(other[i : i + 2], 16) for i in (1, 3, 5))
    return "#" + "".join(f"{round(part):02x}" for part in parts)


def readable(colour: str) -> str:
    """The colour, darkened until it can be read on white."""
    while ink_on(colour) == "#000":
        colour = blend(colour, "#000000", 0.1)
    return colour


def axis(title: str | None = None, **more: Any) -> dict[str, Any]:
    look = {"gridcolor": GRID, "zeroline": False, "fixedrange": True, "automargin": True}
    return look | ({"title": {"text": text(title), "standoff": 8}} if title else {}) | more


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    look = {
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "font": {"family": "Inter, system-ui, sans-serif", "size": 12, "color": INK},
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "showlegend": False,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0},
        "hovermode": "closest",
    }
    return {"data": traces, "layout": look | layout}


def blank(note: str = "") -> Figure:
    said = [{"text": text(note), "showarrow": False, "xref": "paper", "yref": "paper"}] if note else []
    return figure([], xaxis={"visible": False}, yaxis={"visible": False}, annotations=said)
