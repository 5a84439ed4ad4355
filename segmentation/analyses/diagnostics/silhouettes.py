"""The silhouette of each customer."""

import numpy as np

from segmentation import clustering
from segmentation.analyses.profiles.figures import segment_axis
from segmentation.common import charts
from segmentation.common.charts import Figure, axis, two_lines
from segmentation.segments.fitting import Segmentation

_OUTLINE_POINTS = 200


def silhouette_shapes(result: Segmentation) -> Figure:
    """Each customer's silhouette, best to worst within their segment."""
    rows, scores = clustering.silhouettes(result.points.scaled, result.assigned)
    traces, middles, top = [], [], 0.0
    for position, segment in enumerate(result.model.segments):
        own = scores[result.assigned[rows] == position]
        height = max(len(own) / len(scores), 0.05)
        if len(own):
            outline = np.quantile(own, np.linspace(1, 0, _OUTLINE_POINTS)).round(3)
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "x": [0, *outline.tolist(), 0],
                    "y": [top, *np.linspace(top, top + height, _OUTLINE_POINTS).round(4).tolist(), top + height],
                    "fill": "toself",
                    "fillcolor": segment.colour,
                    "line": {"width": 0},
                    "name": f"{two_lines(segment.name)}: mean {own.mean():.2f}",
                    "hoveron": "fills",
                    "hoverinfo": "name",
                    "hoverlabel": {"namelength": -1},
                }
            )
        middles.append(top + height / 2)
        top += height + 0.02
    limits = [min(-0.1, float(scores.min())), 1]
    return charts.figure(traces, xaxis=axis("Silhouette", range=limits), yaxis=segment_axis(result, middles))
