"""The model's state, whether it still holds, who moved between segments, and their sizes by month."""

from datetime import date
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Output, html

from segmentation.analyses.drift import section as drift
from segmentation.analyses.drift import wording
from segmentation.analyses.moves import figures, past_segments
from segmentation.analyses.moves.migration import changes_of
from segmentation.common import formatting
from segmentation.common.sections import Section
from segmentation.exports import saving
from segmentation.exports.findings import Findings
from segmentation.project.files import File, title_of
from segmentation.project.keywords import to_day
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model_file import load_model
from segmentation.ui import components as ui
from segmentation.ui import sections
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.jobs import Job
from segmentation.ui.state.workspace import Workspace

TAB, TITLE = "changes", "Changes"
DECISION, AGAINST, MONTHS, MODEL, DRIFT = "decision", "against", "months", "model-state", "drift"
_SPANS = {1: "1 month", 3: "3 months", 12: "1 year"}
_WOUND_BACK = "Today's segments, applied to the orders up to each date."


def layout() -> list[Any]:
    return [
        slow_area(DECISION),
        html.Div(id=AGAINST, className="buttons"),
        *sections.areas(TAB),
        html.Div(
            [
                ui.panel("Segment sizes by month", slow_area(MONTHS), hint=_WOUND_BACK),
                ui.panel("The model", html.Div(id=MODEL, className="stack")),
            ],
            className="pair",
        ),
        slow_area(DRIFT),
    ]


def register(page: Page) -> None:
    page.draw(TAB, Output(AGAINST, "children"))(_against)
    page.draw(TAB, Output(MODEL, "children"))(lambda workspace: _model(workspace.on_screen().result))
    page.follow(TAB, DECISION, _drift_job, _decision, quietly=True, failed=lambda _: None)
    page.follow(TAB, DRIFT, _drift_job, _checks, quietly=True, failed=lambda _: None)
    page.slow(TAB, MONTHS, past_segments.sizes_by_month, _months)

    page.on_change("since")(lambda workspace, day: workspace.change(since=to_day(day or None), previous=()))
    page.on_upload("previous", lambda workspace, files: workspace.change(previous=files))
    page.on_upload("model", lambda workspace, files: workspace.freeze(load_model(files[0].path)))
    page.on_change("refit")(lambda workspace, _: workspace.refit())
    page.on_change("afresh")(lambda workspace, _: workspace.fit_afresh())

    @page.download("model")
    def model(workspace: Workspace, _options: dict[str, Any], folder: Path) -> None:
        saving.write_model(Findings(workspace.on_screen().result), folder)

    @page.download("moves")
    def moves(workspace: Workspace, _options: dict[str, Any], folder: Path) -> None:
        result = workspace.on_screen().result
        saving.write_moves(Findings(result, changes=changes_of(result)), folder)


def badges(workspace: Workspace) -> list[Any]:
    """For the header: whether the model is frozen or being fitted, and the way out."""
    result, afresh = workspace.on_screen().result, ui.button("Fit afresh", "afresh", look="link")
    if workspace.waiting_model or (workspace.stuck and workspace.stuck.run.project.model):
        return [html.Span("Model open: now open the data", className="badge frozen"), afresh]
    if result.state == "frozen":
        refit = ui.button("Refit and keep names", "refit", look="link")
        return [html.Span("Frozen model", className="badge frozen"), refit, afresh]
    save = ui.download("Save model", "model", "link")
    return [html.Span("Refitted", className="badge"), save, afresh] if result.state == "refitted" else [save]


def _comparison(workspace: Workspace) -> date | tuple[File, ...] | None:
    result = workspace.on_screen().result
    return workspace.project.comparison or (past_segments.usual_day(result) if result.data.from_orders else None)


def _drift_job(workspace: Workspace) -> Job[Section]:
    with workspace.lock:
        result = workspace.on_screen().result
        return workspace.task((DRIFT, *result.model.names), lambda: drift.section(result))


def _against(workspace: Workspace) -> list[Any]:
    result, against = workspace.on_screen().result, _comparison(workspace)
    day, parts = against.isoformat() if isinstance(against, date) else None, list[Any]()
    if result.data.from_orders:
        said = formatting.day(against) if isinstance(against, date) else "An earlier date"
        props = ui.CALENDAR | {"placeholder": said, "miw": 130} | ui.labelled(f"Compare with {said}")
        parts.append(ui.control(dmc.DatePickerInput, "since", day, **props))
        for months, span in _SPANS.items():
            if (then := past_segments.months_back(result, months)) != result.data.first_day:
                look = "chosen" if then == against else ""
                parts.append(ui.button(f"{span} earlier", "since", then.isoformat(), look))
    chosen = isinstance(against, tuple)
    title = title_of(against) if isinstance(against, tuple) else "A customers.csv…"
    parts.append(ui.upload(title, "previous", "chosen private" * chosen))
    moves = ui.download("Download moves", "moves", "link") if against or result.refit else None
    return [html.Span("Compare with", className="hint"), *parts, moves]


def _months(result: Segmentation, sizes: pd.DataFrame) -> Any:
    return ui.graph(figures.by_month(result, sizes), 380 if result.k > 5 else 270)


def _model(result: Segmentation) -> list[Any]:
    buttons = [ui.download("Save model", "model", "primary" if result.swept else ""), ui.upload("Open model", "model")]
    buttons += [] if result.swept else [ui.button("Refit and keep names", "refit")]
    return [html.P(wording.state(result)), html.Div(buttons, className="buttons")]


def _checks(found: Section) -> html.Div:
    return html.Div([*map(sections.exhibit, found.exhibits), sections.method(found.method)], className="stack")


def _decision(found: Section) -> html.P:
    due = found.summary["refit"] and found.headline.startswith("Refit")
    return html.P([html.B(found.headline), f" {found.lead}"], className="decision" + " due" * due)
