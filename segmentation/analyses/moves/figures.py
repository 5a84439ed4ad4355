"""The flow of customers between segments, and each segment's size by month."""

import numpy as np
import pandas as pd

from segmentation.analyses.moves.migration import Changes
from segmentation.common import formatting
from segmentation.common.charts import INK, Figure, axis, figure, text
from segmentation.segments.fitting import Segmentation

OUTSIDE = "#B4B9C8"
"""For customers who are in no segment of the model."""
_DASHES = ("solid", "dash", "dot")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up")


def colours(changes: Changes) -> tuple[list[str], list[str]]:
    """A colour for each source, and for each target."""
    result = changes.result
    known = {each.name: each.colour for each in (*result.model.segments, *(result.frozen or result).model.segments)}
    targets = [*(segment.colour for segment in result.model.segments), OUTSIDE, OUTSIDE]
    return [known.get(name, OUTSIDE) for name in changes.sources], targets


def flow(changes: Changes) -> Figure:
    """Those who stayed are drawn faintly, so that the moves stand out."""
    rows, counts = changes.rows, changes.counts
    columns = [j for j in changes.columns if counts[:, j].any()]
    sizes = counts.sum(axis=1)[rows], counts.sum(axis=0)[columns]
    names = [*(changes.sources[i] for i in rows), *(changes.targets[j] for j in columns)]
    labels = [formatting.cut_short(name, 34) for name in names]
    left, right = colours(changes)
    cells = [(int(i), int(j)) for i, j in np.argwhere(counts)]
    nodes = {
        "label": [f"{text(label)} · {size:,}" for label, size in zip(labels, np.concatenate(sizes), strict=True)],
        "color": [*(left[i] for i in rows), *(right[j] for j in columns)],
        "x": [0.001] * len(rows) + [0.999] * len(columns),
        "y": [*_middles(sizes[0]), *_middles(sizes[1])],
        "pad": 14,
        "thickness": 14,
        "line": {"width": 0},
        "hoverinfo": "none",
    }
    links = {
        "source": [rows.index(i) for i, _ in cells],
        "target": [len(rows) + columns.index(j) for _, j in cells],
        "value": [int(counts[cell]) for cell in cells],
        "color": [_faded(left[i], 0.14 if changes.same[i] == j else 0.6) for i, j in cells],
        "customdata": [_said(changes, i, j) for i, j in cells],
        "hovertemplate": "%{customdata}<extra></extra>",
    }
    trace = {"type": "sankey", "arrangement": "fixed", "node": nodes, "link": links}
    day, as_of = changes.earlier.day, changes.result.data.as_of
    sides = [
        {"text": title, "x": x, "y": 1, "xref": "paper", "yref": "paper", "yanchor": "bottom", "showarrow": False}
        | {"yshift": 6, "xanchor": "right" if x else "left"}
        for x, title in enumerate(map(formatting.day, (day, as_of)) if day and as_of else ("Before", "Now"))
    ]
    return figure(
        [trace | {"textfont": {"color": INK, "shadow": "none", "weight": 600}}],
        annotations=sides,
        margin={"l": 8, "r": 8, "t": 30, "b": 14},
    )


def by_month(result: Segmentation, sizes: pd.DataFrame) -> Figure:
    days = [day.isoformat() for day in sizes.index]
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": text(segment.name),
            "x": days,
            "y": sizes.iloc[:, i].tolist(),
            "line": {"color": segment.colour, "width": 2, "dash": _DASHES[i // len(_SYMBOLS)]},
            "marker": {"size": 7, "symbol": _SYMBOLS[i % len(_SYMBOLS)]},
            "cliponaxis": False,
            "hovertemplate": f"{text(segment.name)}<br>%{{y:,}} on %{{x|%-d %b %Y}}<extra></extra>",
        }
        for i, segment in enumerate(result.model.segments)
    ]
    # A month's name goes under its last day, where Plotly would put it under its first.
    months = [f"{day:%b}<br>{day:%Y}" for day in sizes.index[::2]]
    return figure(
        traces,
        xaxis=axis(type="date", showgrid=False, tickvals=days[::2], ticktext=months, tickangle=0),
        yaxis=axis("Customers", rangemode="tozero", tickformat=",d", nticks=6),
        showlegend=True,
    )


def _middles(sizes: np.ndarray) -> list[float]:
    """Where each node sits, since Plotly would otherwise order the two sides differently."""
    gaps = min(0.04 * (len(sizes) - 1), 0.35)
    heights = sizes / sizes.sum() * (0.98 - gaps)
    return (0.02 + np.cumsum(heights) - heights / 2 + np.linspace(0, gaps, len(sizes))).clip(max=0.999).tolist()


def _said(changes: Changes, source: int, target: int) -> str:
    customers = formatting.count(int(changes.counts[source, target]), "customer")
    spent = None if changes.money is None else float(changes.money[source, target])
    figures = customers + (
        "" if spent is None else f" · {formatting.money(spent, changes.result.currency, short=True)}"
    )
    return f"{text(changes.sources[source])} → {text(changes.targets[target])}<br>{text(figures)}"


def _faded(colour: str, opacity: float) -> str:
    return f"rgba({', '.join(str(int(colour[i : i + 2], 16)) for i in (1, 3, 5))}, {opacity})"
