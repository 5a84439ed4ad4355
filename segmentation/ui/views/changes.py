"""The model's state, whether it still holds, who moved between segments, and their sizes by month."""

from datetime import date
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Output, html

from segmentation.analyses.drift.checks import Check, Drift, drift
from segmentation.analyses.moves import change_figures, change_wording, past_segments
from segmentation.analyses.moves.migration import Changes, compare
from segmentation.common import formatting
from segmentation.common.formatting import count, percent
from segmentation.errors import SegmentationError
from segmentation.exports import saving
from segmentation.exports.findings import Findings
from segmentation.project.files import File, title_of
from segmentation.project.keywords import to_day
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model_file import load_model
from segmentation.shop import csv_files
from segmentation.ui import components as ui
from segmentation.ui.jobs import Job
from segmentation.ui.page import Page, slow_area
from segmentation.ui.views.campaign_lists import campaign_of
from segmentation.ui.workspace import Workspace

TAB, TITLE = "changes", "Changes"
DECISION, AGAINST, MOVES, MONTHS, MODEL, DRIFT = "decision", "against", "moves", "months", "model-state", "drift"
_SPANS = {1: "1 month", 3: "3 months", 12: "1 year"}
_NO_EARLIER = (
    "A customer table shows one moment, so there is nothing to compare it with yet. Open the customers.csv that "
    "you saved last time, or open the shop's order export, which can be wound back to any date."
)


def layout() -> list[Any]:
    return [
        slow_area(DECISION),
        html.Div(id=AGAINST, className="buttons"),
        slow_area(MOVES),
        html.Div(
            [
                ui.panel("Segment sizes by month", slow_area(MONTHS), hint=change_wording.WOUND_BACK),
                ui.panel("The model", html.Div(id=MODEL, className="stack"), slow_area(DRIFT)),
            ],
            className="pair",
        ),
    ]


def register(page: Page) -> None:
    page.draw(TAB, Output(AGAINST, "children"))(_against)
    page.draw(TAB, Output(MODEL, "children"))(lambda workspace: _model(workspace.on_screen().result))
    page.follow(TAB, MOVES, _changes_job, _moves)
    page.follow(TAB, DECISION, _drift_job, _decision, quietly=True, failed=lambda _: None)  # DRIFT says why
    page.follow(TAB, DRIFT, _drift_job, _drift)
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
    def moves(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        job = _changes_job(workspace)
        job.wait(None)
        if not (changes := job.result):
            raise SegmentationError(job.error)
        if not options:
            return saving.write_moves(Findings(changes.result, changes=changes), folder)
        source, target = options["cell"]
        [name] = csv_files.file_names([f"{changes.sources[source]} to {changes.targets[target]}"])
        csv_files.write_csv(campaign_of(workspace).with_holdout(changes.cell(source, target)), folder / f"{name}.csv")
        return None


def current(workspace: Workspace) -> tuple[Changes | None, Drift | None]:
    """What the analyst has on this tab, waiting for it if need be."""
    moves, verdict = _changes_job(workspace), _drift_job(workspace)
    moves.wait(None)
    verdict.wait(None)
    return moves.result, verdict.result


def badges(workspace: Workspace) -> list[Any]:
    """For the header: whether the model is frozen or being fitted, and the way out."""
    result, afresh = workspace.on_screen().result, ui.button("Fit afresh", "afresh", look="link")
    if workspace.waiting_model or (workspace.stuck and workspace.stuck.run.project.model):
        return [html.Span("Model open: now open the data", className="badge frozen"), afresh]
    if not result.swept:
        refit = ui.button("Refit and keep names", "refit", look="link")
        return [html.Span("Frozen model", className="badge frozen"), refit, afresh]
    state = html.Span("Refitted" if result.refit else "Fitted here", className="badge")
    return [state, ui.download("Save model", "model", "link"), *([afresh] if result.refit else [])]


def _comparison(workspace: Workspace) -> date | tuple[File, ...] | None:
    result = workspace.on_screen().result
    return workspace.project.comparison or (past_segments.usual_day(result) if result.data.from_orders else None)


def _changes_job(workspace: Workspace) -> Job[Changes]:
    def work() -> Changes:
        if isinstance(against, tuple):
            return compare(result, [file.path for file in against])
        if not against and not result.refit:
            raise SegmentationError(_NO_EARLIER)
        return compare(result, since=against)

    with workspace.lock:
        result, against = workspace.on_screen().result, _comparison(workspace)
        return workspace.task((MOVES, against, *result.model.names), work)


def _drift_job(workspace: Workspace) -> Job[Drift]:
    with workspace.lock:
        result = workspace.on_screen().result
        return workspace.task((DRIFT, *result.model.names), lambda: drift(result))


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
    title = title_of(against) if isinstance(against, tuple) else "An earlier customers.csv…"
    return [html.Span("Compare with", className="hint"), *parts, ui.upload(title, "previous", "chosen" * chosen)]


def _moves(changes: Changes) -> html.Div:
    height = 80 + 46 * max(4, len(changes.rows), len(changes.columns))
    flow = ui.panel("The flow", ui.graph(change_figures.flow(changes), height), hint="Faint bands stayed put.")
    table = ui.panel(
        "Every move",
        _table(changes),
        hint="Click a cell to download its customers. " + (change_wording.REVENUE if changes.money is not None else ""),
        aside=ui.download("Download all moves", "moves", "link"),
    )
    lead = [html.P(text) for text in (change_wording.balance(changes), *change_wording.details(changes))]
    return html.Div(
        [
            html.Div([ui.finding(change_wording.headline(changes)), *lead], className="lead"),
            html.Div([flow, table], className="beside", style={"--columns": str(len(changes.columns))}),
        ],
        className="stack",
    )


def _table(changes: Changes) -> html.Div:
    counts, (left, right) = changes.counts, change_figures.colours(changes)
    most = max((counts[i, j] for i in changes.rows for j in changes.columns if changes.same[i] != j), default=0)

    def cell(i: int, j: int) -> Any:
        if not counts[i, j]:
            return html.Span("–", className="nobody")
        figures = [html.B(f"{counts[i, j]:,}"), html.Span(change_wording.revenue(changes, i, j))]
        label = f"Download {count(int(counts[i, j]), 'customer')}: {changes.sources[i]} to {changes.targets[j]}"
        stayed = changes.same[i] == j
        button: Any = ui.download(figures, "moves", "stayed" if stayed else "moved", cell=[i, j])
        button.title = label
        return html.Div(button, style={} if stayed else {"--weight": f"{counts[i, j] / most:.2f}"})

    rows = [
        [ui.segment_name(changes.sources[i], left[i]), *(cell(i, j) for j in changes.columns), f"{counts[i].sum():,}"]
        for i in changes.rows
    ]
    totals = ["Total", *(f"{counts[:, j].sum():,}" for j in changes.columns), f"{counts.sum():,}"]
    head = ["From ↓ to →", *(ui.segment_name(changes.targets[j], right[j]) for j in changes.columns), "Total"]
    return ui.table(head, [*rows, totals], "moves")


def _months(result: Segmentation, sizes: pd.DataFrame) -> Any:
    return ui.graph(change_figures.by_month(result, sizes), 380 if result.frozen or result.k > 5 else 270)


def _model(result: Segmentation) -> list[Any]:
    buttons = [ui.download("Save model", "model", "primary" if result.swept else ""), ui.upload("Open model", "model")]
    buttons += [] if result.swept else [ui.button("Refit and keep names", "refit")]
    return [html.P(change_wording.state(result)), html.Div(buttons, className="buttons")]


def _drift(found: Drift) -> html.Div:
    def gauge(check: Check) -> html.Span:
        fill = html.Span(style={"width": f"{min(check.value / check.limit / 2, 1):.0%}"})
        words = f"{percent(check.value)}, {'over' if check.fires else 'limit'} {percent(min(check.limit, 1))}"
        return html.Span([html.Span(fill, className="track"), words], className=f"gauge {'over' * check.fires}")

    rows = [
        [[title, html.Span(what, className="hint")], gauge(check)]
        for title, what, check in change_wording.drift_rows(found)
    ]
    table = ui.table(["Since the saved model was fitted", "Shift"], rows, "checks")
    return html.Div([table, html.P(change_wording.SHIFT, className="hint")], className="stack")


def _decision(found: Drift) -> html.P:
    decision, _, reason = change_wording.drift_verdict(found).partition(":")
    return html.P(
        [html.B(f"{decision}:"), reason], className="decision" + " due" * (found.refit and not found.replaced)
    )
