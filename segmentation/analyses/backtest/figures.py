"""The back-test as curves."""

import numpy as np

from segmentation.analyses.backtest.arithmetic import Backtest, gains
from segmentation.common import charts
from segmentation.common.charts import ACCENT, INK, Figure, axis


def gain_curves(backtest: Backtest) -> Figure:
    """How much of the later revenue is reached by going down the groups, best first."""
    lines = [
        ("Segments", gains(backtest.segments), {"color": ACCENT, "width": 3}),
        ("RFM score", gains(backtest.score_groups), {"color": INK, "width": 2, "dash": "dash"}),
        ("By lot", (np.array([0, 1]), np.array([0, 1])), {"color": INK, "width": 1, "dash": "dot"}),
    ]
    hover = "%{x:.0%} of customers brought %{y:.0%} of later revenue"
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": x.tolist(),
            "y": y.tolist(),
            "line": line,
            "hovertemplate": hover,
        }
        for name, (x, y), line in lines
    ]
    return charts.figure(
        traces,
        showlegend=True,
        xaxis=axis("Customers, best group first", tickformat=".0%"),
        yaxis=axis("Later revenue", tickformat=".0%"),
    )
