"""Lloyd's algorithm on a sample of the analyst's customers, as one picture a step."""

from typing import Any

import numpy as np

from segmentation import clustering
from segmentation.analyses.diagnostics.lloyd import Step, lloyd_steps, random_start
from segmentation.analyses.ruler import Ruler
from segmentation.clustering.coreset import spread_rows
from segmentation.common import charts
from segmentation.common.charts import ACCENT, INK
from segmentation.common.formatting import count, listed, number
from segmentation.segments.fitting import Segmentation
from segmentation.segments.scaling import Scale, Values
from segmentation.shop.features import plain

CUSTOMERS = 300


def film(result: Segmentation) -> dict[str, Any]:
    """The `layout`s of the two plots, an `intro`, and `frames`, each with a `caption` and the traces of both."""
    # Two features, so that what looks nearest on the page is what the algorithm finds nearest.
    columns = sorted({0, len(result.model.features) - 1})
    scales = [result.model.scales[column] for column in columns]
    sample = result.points.scaled[spread_rows(len(result.assigned), CUSTOMERS)][:, columns]
    steps = lloyd_steps(sample, random_start(sample, result.k))
    rulers = [
        Ruler(each.feature, Scale(each.feature, each.log_unit, 0.0, 1.0), result.data.currency) for each in scales
    ]
    lanes = np.random.default_rng(0).uniform(-1, 1, len(sample))

    def at(scaled: Values, lane: Values) -> dict[str, list[float]]:
        drawn = [column * each.spread + each.shift for column, each in zip(scaled.T, scales, strict=True)]
        return {"x": drawn[0].round(4).tolist(), "y": [*drawn, lane][1].round(4).tolist()}

    paints = _paints(result, steps[-1].centers, columns)
    inertias = [step.inertia for step in steps]
    frames = []
    for position, step in enumerate(steps):
        dots = {"size": 7, "opacity": 0.75, "color": INK if step.labels is None else paints[step.labels].tolist()}
        centres = {"size": 17, "symbol": "diamond", "color": paints.tolist(), "line": {"color": "#fff", "width": 2}}
        dotted = {"type": "scatter", "mode": "markers", "hoverinfo": "skip"}
        falling = {"type": "scatter", "mode": "lines+markers", "y": inertias[: position + 1], "line": {"color": ACCENT}}
        frames.append(
            {
                "caption": _caption(steps, position),
                "cloud": [
                    dotted | {"marker": dots},
                    dotted | at(step.centers, np.zeros(len(paints))) | {"marker": centres},
                ],
                "inertia": [falling | {"hovertemplate": "%{y:,.4r}<extra></extra>"}],
            }
        )
    axes = [
        ruler.axis(each.undo(column).round(6)) for ruler, each, column in zip(rulers, scales, sample.T, strict=True)
    ]
    ranges = {
        "xaxis": charts.axis("Step", range=[0, len(steps)], showgrid=False),
        "yaxis": charts.axis("Inertia", range=[0, 1.08 * (inertias[1] or 1)]),
    }
    used = listed([plain(each.feature) for each in scales])
    return {
        "intro": f"k-means at work on {count(len(sample), 'customer')} of yours, by {used}. "
        "The real fit uses every chosen feature, and keeps the best of many starts.",
        "points": at(sample, lanes),
        "layout": {
            "cloud": charts.figure([], xaxis=axes[0], yaxis=[*axes, {"visible": False}][1])["layout"],
            "inertia": charts.figure([], **ranges)["layout"],
        },
        "frames": frames,
    }


def _paints(result: Segmentation, ends: Values, columns: list[int]) -> Any:
    """Each centre takes the colour of the real segment that it ends nearest to."""
    from scipy.optimize import linear_sum_assignment

    _, matched = linear_sum_assignment(clustering.distances(ends, result.model.centres[:, columns]))
    return np.array([result.model.segments[position].colour for position in matched])


def _caption(steps: list[Step], position: int) -> str:
    step, before = steps[position], steps[position - 1]
    if step.labels is None or step.inertia is None:
        return f"Start: {count(len(step.centers), 'customer')} are picked at random as centres."
    inertia = f"Inertia is {number(step.inertia)}."
    if step.kind == "update":
        return f"Update: each centre moves to the middle of its customers. {inertia}"
    if before.labels is None:
        return f"Assign: every customer joins the nearest centre. {inertia}"
    if moved := int((step.labels != before.labels).sum()):
        return f"Assign: {count(moved, 'customer')} switched to a centre that is now nearer. {inertia}"
    return f"Done: nobody switched, so the centres stay. {inertia}"
