"""The one callback through which every change passes, and the state that the page gets back."""

import secrets
from typing import Any

from dash import ALL, ClientsideFunction, Input, Output, State, html

from segmentation.analyses.overview import wording
from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import MAX_FILE_BYTES
from segmentation.ui import components as ui
from segmentation.ui.frame import filter_bar, rail, shops
from segmentation.ui.page import Page
from segmentation.ui.state.attempts import Notice
from segmentation.ui.state.jobs import explain
from segmentation.ui.state.workspace import Workspace
from segmentation.ui.views import changes


def register(page: Page) -> None:
    app, controls = page.app, ui.control_id(ALL)  # type: ignore[arg-type]
    app.clientside_callback(
        ClientsideFunction("page", "changed"), Input(controls, "value"), State(controls, "data-was")
    )
    app.clientside_callback(ClientsideFunction("page", "answered"), Input("state", "data"), Input("tabs", "value"))
    page.on_upload("open", Workspace.open)
    page.on_change("cancel")(lambda workspace, _: workspace.cancel())

    @app.callback(Output("state", "data"), Input("changes", "data"), prevent_initial_call=True)
    def apply(sent: dict[str, Any]) -> dict[str, Any]:
        analysis = sent["analysis"] or secrets.token_hex(8)
        workspace = page.workspace(analysis)
        with workspace.lock:
            _resume(page, workspace, sent)
            for number, control, value in sorted(sent["changes"], key=lambda change: change[0]):
                _apply(page, workspace, number, control, value)
        job = workspace.job
        if job and job.wait():
            page.sessions.evict()
        return {"analysis": analysis, "asked": sent["asked"], "limit": MAX_FILE_BYTES, **_state(workspace)}


def _resume(page: Page, workspace: Workspace, sent: dict[str, Any]) -> None:
    """Start a new tab, or open its kept shop again after a restart, or show what other tabs did to that shop."""
    try:
        if not sent["analysis"]:
            page.sessions.start(workspace)
        elif sent.get("shop") and workspace.shops and not workspace.job:
            page.sessions.start(workspace, sent["shop"])
        elif sent.get("returned"):
            workspace.catch_up()
    except SegmentationError as error:
        workspace.tell(str(error))


def _apply(page: Page, workspace: Workspace, number: int, control: str, value: Any) -> None:
    if number > workspace.heard.get(control, 0):
        workspace.heard[control] = number
        name, _, argument = control.partition(":")
        try:
            page.handlers[name](workspace, value, *filter(None, [argument]))
        except Exception as error:
            workspace.tell(explain(error))


def _state(workspace: Workspace) -> dict[str, Any]:
    with workspace.lock:
        if workspace.busy:
            doing = workspace.doing
            return {"busy": True, "opening": workspace.opening, "text": doing.text, "fraction": doing.fraction}
        shown, message, shop = workspace.shown, workspace.message, workspace.shop
        state = {"version": workspace.version, "stuck": workspace.stuck and id(workspace.stuck), "empty": not shown}
        updates: rail.Updates = [
            ("message", {"children": message if shown else None}),
            ("problem", {"className": "notice" * isinstance(message, Notice)}),
            *shops.updates(workspace),
        ]
        if not shown:
            updates += [
                ("why-empty", {"children": message or "Open an order export or a customer table, or drop it here."})
            ]
            updates += [(name, {"children": None}) for name in ("file-name", "badges", "scope")]
            return state | {"updates": updates}
        project = shown.project
        badges = [html.Span("Sample: invented data", className="badge sample")] if project.is_sample else []
        updates += [
            ("file-name", {"children": shop.name if shop else project.title}),
            ("badges", {"children": [*badges, *changes.badges(workspace)]}),
            ("scope", {"children": "Kept · " * bool(shop) + wording.scope(shown.result.data)}),
            *rail.updates(shown),
            *filter_bar.updates(workspace),
        ]
        about = {"file": workspace.opened, "shop": shop and shop.id, "additions": len(project.additions)}
        return state | about | {"updates": updates, "own": not project.is_sample}
