"""The figures on what the segments are like."""

from typing import Any

import numpy as np
import pandas as pd

from segmentation.analyses.ruler import Ruler
from segmentation.common import charts
from segmentation.common.charts import Figure, axis
from segmentation.segments.fitting import Segmentation


def segment_axis(result: Segmentation, at: list[float] | None = None) -> dict[str, Any]:
    names = [charts.two_lines(name) for name in result.model.names]
    return axis(tickvals=at or list(range(result.k)), ticktext=names, autorange="reversed", showgrid=False)


def boxes(result: Segmentation, feature: str, spread: pd.DataFrame) -> Figure:
    """One feature in every segment: the median, the middle half, and whiskers round nine customers in ten."""
    known = spread.drop(columns="mean").dropna()
    if known.empty:
        return charts.blank("No customer has a value for this feature.")
    values = result.data.table[feature].to_numpy(float)
    ruler = Ruler.of(result, feature, values[:: max(1, len(values) // 5000)])
    parts = {"lowerfence": "p05", "q1": "q1", "median": "median", "q3": "q3", "upperfence": "p95"}
    traces = [
        {part: ruler.scale.apply(np.array([row[column]])).tolist() for part, column in parts.items()}
        | {"type": "box", "orientation": "h", "y": [position], "width": 0.6, "hoverinfo": "skip"}
        | {"marker": {"color": result.model.segments[position].colour}, "line": {"width": 1.5}}
        for position, row in known.iterrows()
    ]
    return charts.figure(traces, xaxis=ruler.axis(known.to_numpy().round(), 5), yaxis=segment_axis(result))
