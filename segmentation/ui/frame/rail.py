"""The controls on the left, which stay on every tab."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from segmentation.analyses.drift.wording import cautions
from segmentation.analyses.overview import wording
from segmentation.common.formatting import count
from segmentation.project.keywords import to_day
from segmentation.project.running import Run
from segmentation.segments.points import MAX_K, offered_features
from segmentation.shop import features
from segmentation.ui import components as ui
from segmentation.ui.page import Page

VERDICT, SCALING_HINT, PERIOD, CAUTIONS = "verdict", "scaling-hint", "period", "cautions"
_LOOKBACKS = (90, 180, 365, 730)

Updates = list[tuple[Any, dict[str, Any]]]


def layout() -> html.Aside:
    ks = [str(k) for k in range(2, MAX_K + 1)]
    scalings = {name: title for name, (title, _) in wording.SCALINGS.items()}
    return html.Aside(
        [
            ui.control(dmc.CheckboxGroup, "features", [], label="Features", children=[]),
            html.Div(
                [
                    html.Div("Number of segments (K)", className="label"),
                    ui.control(
                        dmc.SegmentedControl,
                        "k",
                        "3",
                        data=ks,
                        fullWidth=True,
                        size="xs",
                        color="brand",
                        withItemsBorders=False,
                        transitionDuration=0,
                        **ui.labelled("Number of segments"),
                    ),
                    html.P(id=VERDICT, className="hint"),
                ]
            ),
            html.Div(
                [ui.select("scaling", "log", scalings, label="Scaling"), html.P(id=SCALING_HINT, className="hint")]
            ),
            html.Div(
                [
                    ui.control(
                        dmc.DatePickerInput,
                        "as_of",
                        None,
                        label="As of",
                        **ui.CALENDAR,
                        clearable=True,
                        clearButtonProps=ui.labelled("Back to the latest order"),
                    ),
                    ui.select("lookback", None, {}, label="Count orders and spend over"),
                ],
                id=PERIOD,
                hidden=True,
            ),
            html.Div(id=CAUTIONS),
        ],
        id="rail",
        **ui.labelled("Settings"),
    )


def updates(shown: Run) -> Updates:
    """The props that make the rail say what is on screen."""
    result, data = shown.result, shown.result.data
    fixed = {"disabled": result.swept is None}
    boxes = [
        dmc.Checkbox(label=features.label(feature), value=feature, size="sm", **fixed)
        for feature in offered_features(data)
    ]
    windows = {"": "All history"} | {
        str(days): f"The last {count(days, 'day')}" for days in sorted({*_LOOKBACKS, data.lookback or _LOOKBACKS[0]})
    }
    doubts = [html.P(text) for text in cautions(result)]
    as_of = ui.held(data.as_of and data.as_of.isoformat())
    lookback = ui.held(str(data.lookback or "")) | {"data": ui.options(windows)}
    return [
        (
            ui.control_id("features"),
            ui.held(list(result.model.features)) | {"children": html.Div(boxes, className="boxes")},
        ),
        (ui.control_id("k"), ui.held(str(result.k)) | fixed),
        (VERDICT, {"children": wording.verdict(result.swept) if result.swept else "Set by the saved model."}),
        (ui.control_id("scaling"), ui.held(result.model.scaling) | fixed),
        (SCALING_HINT, {"children": wording.SCALINGS[result.model.scaling][1]}),
        (PERIOD, {"hidden": not data.as_of}),
        (ui.control_id("as_of"), as_of),
        (ui.control_id("lookback"), lookback | {"disabled": result.swept is None or not data.from_orders}),
        (CAUTIONS, {"children": ui.caution(*doubts, ui.go_to("See the receipt", "data")) if doubts else None}),
    ]


def register(page: Page) -> None:
    page.on_change("features")(lambda workspace, chosen: workspace.change(features=tuple(sorted(chosen))))
    page.on_change("k")(lambda workspace, k: workspace.change(k=int(k)))
    page.on_change("scaling")(lambda workspace, scaling: workspace.change(scaling=scaling))
    page.on_change("as_of")(lambda workspace, day: workspace.change(as_of=to_day(day or None)))
    # A saved model's segments mean nothing over another window.
    page.on_change("lookback")(lambda workspace, days: workspace.change(lookback=days or None, model=None, refit=False))
