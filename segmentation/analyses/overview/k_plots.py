"""The elbow and silhouette plots."""

from typing import Any

from segmentation.common.charts import ACCENT, INK, Figure, axis, blank, figure
from segmentation.common.formatting import number
from segmentation.segments.fitting import Segmentation

WELL_SEPARATED = 0.5


def elbow(result: Segmentation) -> Figure:
    if not result.swept:
        return blank("K comes from the saved model.")
    values = {k: fit.inertia for k, fit in result.swept.fits.items()}
    return _by_k(
        result,
        values,
        "Inertia",
        result.swept.suggestion.elbow,
        "elbow",
        axis(rangemode="tozero", tickformat="~s" if values[1] >= 1000 else "~g", nticks=4),
    )


def silhouette(result: Segmentation) -> Figure:
    if not result.swept:
        return blank("K comes from the saved model.")
    values = {k: fit.silhouette for k, fit in result.swept.fits.items() if fit.silhouette is not None}
    limits = [min(0.0, *values.values(), 0.0), max(WELL_SEPARATED, *values.values(), 0.0) + 0.2]
    plot = _by_k(
        result, values, "Silhouette", result.swept.suggestion.best_silhouette, "best", axis(range=limits, nticks=5)
    )
    best = result.swept.suggestion.best_silhouette or 0
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": WELL_SEPARATED, "y1": WELL_SEPARATED}
    label = {
        "text": "well separated",
        "textposition": "end" if best <= 6 else "start",
        "yanchor": "bottom",
        "font": {"size": 10},
    }
    plot["layout"]["shapes"] = [
        line | {"line": {"color": INK, "width": 1, "dash": "dot"}, "label": label, "layer": "below"}
    ]
    return plot


def _by_k(
    result: Segmentation, values: dict[int, float], name: str, marked: int | None, mark: str, y: dict[str, Any]
) -> Figure:
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": list(values),
        "y": list(values.values()),
        "text": [number(value) for value in values.values()],
        "line": {"color": INK, "width": 1.5},
        "marker": {
            "size": [14 if k == result.k else 7 for k in values],
            "color": [ACCENT if k == result.k else INK for k in values],
            "opacity": 1,
            "line": {"width": 0},
        },
        "cliponaxis": False,
        "hovertemplate": f"K = %{{x}}<br>{name} %{{text}}<extra></extra>",
    }
    marks = [
        {
            "x": k,
            "y": value,
            "text": mark,
            "showarrow": False,
            "yanchor": "bottom",
            "yshift": 7,
        }
        for k, value in values.items()
        if k == marked
    ]
    return figure(
        [trace], xaxis=axis(dtick=1, showgrid=False, range=[0.6, 10.4]), yaxis=y, hovermode="x", annotations=marks
    )
