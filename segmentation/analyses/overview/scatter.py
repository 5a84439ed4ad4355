"""The customers as points, in real units: in 3D, in 2D, or as a histogram of one feature."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segmentation.analyses.ruler import Ruler
from segmentation.common import charts
from segmentation.common.charts import Figure
from segmentation.common.sections import NUMBER, Axis, Dots, Series, Unit
from segmentation.segments.fitting import Segmentation
from segmentation.segments.scaling import Values
from segmentation.shop import features
from segmentation.shop.features import MONETARY, RECENCY

MOST_POINTS, _MOST_FLAT_POINTS = 5000, 1500
_FEWEST_PER_SEGMENT = 100
_LONGEST_LABEL = 14
_CAMERA = {"eye": {"x": 1.12, "y": -2.03, "z": 0.42}, "center": {"x": 0, "y": 0, "z": -0.27}}


def drawn_rows(result: Segmentation, most: int = MOST_POINTS) -> NDArray[np.intp]:
    """Rows of the customer table to draw: an even spread of everyone, topped up for small segments."""
    rows = result.points.rows
    if len(rows) <= most:
        return rows
    picked = [_spread(rows, most)]
    for position, profile in enumerate(result.profiles):
        if 0 < profile.customers * most < _FEWEST_PER_SEGMENT * len(rows):
            picked.append(_spread(rows[result.assigned == position], _FEWEST_PER_SEGMENT))
    return np.unique(np.concatenate(picked))


def _spread(rows: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def caption(result: Segmentation, axes: Sequence[str]) -> str:
    if len(axes) == 1:
        return "Each bar counts the customers in a range."
    drawn, placed = len(drawn_rows(result)), len(result.assigned)
    dots = f"A sample of {drawn:,} of {placed:,} customers." if drawn < placed else "Each dot is a customer."
    return f"{dots} ◆ marks a segment's centre.{' Drag to turn.' if len(axes) == 3 else ''}"


def has_room_for_names(result: Segmentation) -> bool:
    """Otherwise each centre is tagged with its segment's number."""
    return result.k <= 6 and all(len(name) <= _LONGEST_LABEL for name in result.model.names)


def scatter(
    result: Segmentation,
    axes: Sequence[str] | None = None,
    *,
    identities: bool = True,
    camera: dict[str, Any] | None = None,
) -> Figure:
    """Without `identities`, the figure holds no customer's id."""
    axes = list(axes or result.model.features[:3])
    if len(axes) == 1:
        return histogram(result, axes[0])
    rows = drawn_rows(result)
    table, labels = result.data.table, result.labels[rows]
    values = np.column_stack([table[feature].to_numpy()[rows] for feature in axes]).astype(float)
    rulers = [Ruler.of(result, feature, column) for feature, column in zip(axes, values.T, strict=True)]
    kind, letters = ("scatter3d", "xyz") if len(axes) == 3 else ("scatter", "xy")
    size = float(np.interp(np.log10(len(rows)), [2, 3.7], [5, 2])) * (1 if len(axes) == 3 else 1.9)
    hover = "".join(f"<br>{charts.text(features.measure(f))}: %{{customdata[{i}]:,.2~f}}" for i, f in enumerate(axes))

    def trace(real: Values, name: str, title: str, marker: dict[str, Any]) -> dict[str, Any]:
        at = {
            letter: ruler.scale.apply(real[:, i]).round(4).tolist()
            for i, (letter, ruler) in enumerate(zip(letters, rulers, strict=True))
        }
        look = {"type": kind, "mode": "markers", "name": charts.text(name), "marker": marker}
        return (
            look
            | at
            | {
                "customdata": real.round(2).tolist(),
                "hovertemplate": f"<b>%{{fullData.name}}</b>{title}{hover}<extra></extra>",
            }
        )

    clouds, centres, tags = [], [], []
    named = has_room_for_names(result)
    for position, segment in enumerate(result.model.segments):
        own = labels == position
        clouds.append(
            trace(
                values[own],
                segment.name,
                " · %{text}" if identities else "",
                {"size": size, "color": segment.colour, "opacity": 1 if len(axes) == 3 else 0.7, "line": {"width": 0}},
            )
        )
        if identities:
            clouds[-1]["text"] = [charts.text(customer) for customer in table["customer_id"].iloc[rows[own]]]
            clouds[-1]["ids"] = rows[own].astype(str).tolist()
        centre = np.array([[_centre(result, position, feature) for feature in axes]])
        centres.append(
            trace(centre, segment.name, " · centre", {"size": size + 1, "color": segment.colour, "symbol": "diamond"})
        )
        # A marker is lost among the points, but an annotation is always drawn on top of them.
        at = {letter: centres[-1][letter][0] for letter in letters}
        tags.append(at | _tag(f"◆ {segment.name if named else position + 1}", segment.colour))
    frame = {
        f"{letter}axis": ruler.axis(values[:, i]) for i, (letter, ruler) in enumerate(zip(letters, rulers, strict=True))
    }
    if len(axes) == 2:
        return charts.figure(clouds + centres, annotations=tags, **frame)
    # WebGL takes these colours as already multiplied by their opacity, so dark ones show on both themes.
    wall = {
        "showbackground": True,
        "backgroundcolor": "rgba(6, 7, 9, 0.04)",
        "gridcolor": "rgba(30, 32, 40, 0.22)",
        "showspikes": False,
        "tickfont": {"size": 11},
        "tickangle": 0,
    }
    scene = {
        name: {key: v for key, v in axis.items() if key not in ("fixedrange", "automargin")} | wall
        for name, axis in frame.items()
    }
    view = {
        "camera": camera or _CAMERA,
        "aspectmode": "manual",
        "aspectratio": {"x": 1.65, "y": 1.2, "z": 0.95},
        "annotations": tags,
    }
    return charts.figure(clouds + centres, scene=scene | view, margin={"l": 0, "r": 0, "t": 0, "b": 0})


def flat(result: Segmentation) -> Dots | None:
    """The picture for slides and paper: recency against spend, or else the first two features."""
    chosen = result.model.features
    pair = (RECENCY, MONETARY) if {RECENCY, MONETARY} <= set(chosen) else chosen[:2]
    if len(pair) < 2:
        return None
    rows = drawn_rows(result, _MOST_FLAT_POINTS)
    values = np.array([result.data.table[feature].to_numpy(float)[rows] for feature in pair]).round(4)
    # A true log scale has no place for zero, so it is kept for a long tail where few are lost by it.
    logs = [
        bool(Ruler.of(result, feature, column).scale.log_unit and np.mean(column <= 0) < 0.02 and feature != RECENCY)
        for feature, column in zip(pair, values, strict=True)
    ]
    placed = (values[logs] > 0).all(axis=0)
    clouds = [values[:, placed & (result.labels[rows] == position)] for position in range(result.k)]
    x, y = (
        Axis(features.measure(f), Unit("money", result.currency) if f in features.MONEY else NUMBER, log)
        for f, log in zip(pair, logs, strict=True)
    )
    drawn, everyone = int(placed.sum()), len(result.assigned)
    return Dots(
        "Customers by segment",
        [cloud[0].tolist() for cloud in clouds],
        [
            Series(each.name, cloud[1].tolist(), each.colour)
            for each, cloud in zip(result.model.segments, clouds, strict=True)
        ],
        (x, y),
        hint="Each dot is a customer" + (f": a sample of {drawn:,} of the {everyone:,}." if drawn < everyone else "."),
    )


def histogram(result: Segmentation, feature: str, *, bins: int = 40) -> Figure:
    """Every segmented customer by one feature, stacked by segment."""
    values = result.data.table[feature].to_numpy(float)[result.points.rows]
    known = np.isfinite(values)
    values, assigned = values[known], result.assigned[known]
    if not len(values):
        return charts.blank("No customer has a value for this feature.")
    ruler = Ruler.of(result, feature, values[:: max(1, len(values) // MOST_POINTS)])
    at = ruler.scale.apply(values)
    low, width = float(at.min()), float(np.ptp(at)) / bins or 1.0
    cells = np.minimum(((at - low) / width).astype(np.intp), bins - 1) + bins * assigned.astype(np.intp)
    counts = np.bincount(cells, minlength=bins * result.k).reshape(result.k, bins)
    edges = [
        features.amount(feature, edge, result.data.currency)
        for edge in ruler.scale.undo(low + width * np.arange(bins + 1))
    ]
    bars = [
        {
            "type": "bar",
            "name": charts.text(segment.name),
            "x": (low + width * (np.arange(bins) + 0.5)).tolist(),
            "y": row.tolist(),
            "customdata": [charts.text(f"{a} to {b}") for a, b in pairwise(edges)],
            "marker": {"color": segment.colour, "line": {"width": 0}},
            "hovertemplate": "<b>%{fullData.name}</b><br>%{customdata}: %{y:,} customers<extra></extra>",
        }
        for segment, row in zip(result.model.segments, counts, strict=True)
    ]
    ends = np.array([values.min(), values.max()])
    return charts.figure(
        bars,
        barmode="stack",
        bargap=0.08,
        showlegend=True,
        xaxis=ruler.axis(ends) | {"showgrid": False},
        yaxis=charts.axis("Customers"),
    )


def _centre(result: Segmentation, position: int, feature: str) -> float:
    """The centre in real units. For a feature that the model does not use, the median stands in."""
    if feature not in result.model.features:
        return result.profiles[position].median[feature]
    index = result.model.features.index(feature)
    return float(result.model.scales[index].undo(result.model.centres[position, index]))


def _tag(label: str, colour: str) -> dict[str, Any]:
    font = {"size": 12, "color": charts.ink_on(colour), "weight": 600}
    # The diamond at the start of the label sits on the centre.
    return {
        "text": charts.text(label),
        "font": font,
        "bgcolor": colour,
        "bordercolor": "#fff",
        "borderpad": 2,
        "showarrow": False,
        "xanchor": "left",
        "xshift": -9,
    }
