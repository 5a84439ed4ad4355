"""The frame around the views, and the one callback through which every change passes."""

import os
import secrets
import sys
from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props
from flask import g

from segmentation.analyses.overview import wording
from segmentation.common.resources import ASSETS
from segmentation.intake.files.opening import MAX_FILE_BYTES
from segmentation.project.files import File
from segmentation.project.project import SAMPLES
from segmentation.ui import components as ui
from segmentation.ui import rail
from segmentation.ui.jobs import explain
from segmentation.ui.page import Page, trigger
from segmentation.ui.server import guard, routes
from segmentation.ui.server.sessions import Sessions
from segmentation.ui.views import changes, choose_k, customers, data, export, overview, retention, segments
from segmentation.ui.workspace import Workspace

VIEWS = (
    overview,
    segments,
    customers,
    retention,
    changes,
    export,
    choose_k,  # from here on they stand quietly at the right
    data,
)
TITLE = "Customer Segmentation"

_THEME: Any = {
    "primaryColor": "brand",
    "primaryShade": 6,
    "defaultRadius": "md",
    "fontFamily": "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif",
    "colors": {"brand": "#eef0ff #dcdffd #b7bcf6 #9097f0 #6f77ea #5a63e6 #4a52d6 #3f46c4 #363cb0 #2b339c".split()},
}


def create_app(files: Sequence[str] = (), *, token: str | None = None, always_ask: bool = False) -> Dash:
    """The dashboard, opening on `files` or on the sample. `token` lets other computers in."""
    app = Dash(
        __name__,
        title=TITLE,
        update_title=None,
        assets_folder=str(ASSETS),
        enable_mcp=False,
        suppress_callback_exceptions=True,
        on_error=lambda error: set_props("message", {"children": explain(error)}),
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">').replace(
        "{%favicon%}", '<link rel="icon" href="assets/icon.svg">'
    )
    app.layout = _layout()
    page = Page(app, Sessions(files))
    for part in (rail, routes, *VIEWS):
        part.register(page)
    _register(page)
    if not token:
        token, always_ask = access_token()
        if not always_ask:
            print(f"From another computer, add ?token={token} to the address.", file=sys.stderr)
    guard.protect(app.server, token, always_ask=always_ask, script_hashes=app.csp_hashes())
    return app


def access_token() -> tuple[str, bool]:
    """The token, and whether it was set on purpose, in which case every visitor needs it."""
    chosen = os.environ.get("SEGMENTATION_TOKEN")
    return chosen or secrets.token_urlsafe(18), bool(chosen)


def _layout() -> dmc.MantineProvider:
    samples = dmc.Menu(
        [
            dmc.MenuTarget("Samples", boxWrapperProps={"component": "button", "className": "button quiet"}),
            dmc.MenuDropdown(
                [
                    dmc.MenuItem(title, **{"data-change": "sample", "data-value": sample})
                    for sample, title in (("orders", "Two years of orders"), ("rfm", "An RFM table of 200 customers"))
                ]
            ),
        ]
    )
    header = html.Header(
        [
            html.H1(TITLE),
            html.Div([html.Strong(id="file-name"), html.Span(id="badges"), html.Span(id="scope")], id="file"),
            html.Div(
                [
                    dmc.ColorSchemeToggle(
                        lightIcon="☀",
                        darkIcon="☾",
                        variant="subtle",
                        color="gray",
                        size="lg",
                        className="quiet",
                        **ui.labelled("Switch between light and dark"),
                    ),
                    samples,
                    ui.upload("Open file", "open", id="open"),
                    html.Button("Stop presenting (Esc)", id="stop-presenting", className="button"),
                    ui.go_to("Export", export.TAB, "primary"),
                ],
                id="actions",
            ),
        ],
        id="top",
    )
    tabs = dmc.Tabs(
        [
            dmc.TabsList([dmc.TabsTab(view.TITLE, value=view.TAB) for view in VIEWS]),
            *(
                dmc.TabsPanel(view.layout(), id=f"tabs-panel-{view.TAB}", value=view.TAB, className=f"view {view.TAB}")
                for view in VIEWS
            ),
        ],
        id="tabs",
        value=overview.TAB,
        keepMounted=False,  # until first opened: hidden graphs and the grid would slow the first screen
    )
    empty = html.Div([html.P(id="why-empty"), ui.upload("Open file", "open", "primary")], id="empty")
    status = html.Div(
        [
            html.Div(
                [html.Span(id="message", role="alert"), html.Button("Close", id="dismiss", className="button link")],
                id="problem",
            ),
            html.Div(
                [
                    html.Span(id="doing"),
                    html.Progress(id="done", max=1, **ui.labelled("Progress")),
                    html.Button("Cancel", id="cancel", className="button link"),
                ],
                id="status",
                role="status",
            ),
        ],
        id="toasts",
    )
    stores = [dcc.Store(id=name) for name in ("changes", "state", *(trigger(view.TAB) for view in VIEWS))]
    main = html.Main([tabs, export.present_button(), empty, status])
    frame = html.Div([header, rail.layout(), main, *stores], id="frame")
    return dmc.MantineProvider(frame, theme=_THEME, defaultColorScheme="auto")


def _register(page: Page) -> None:
    app, controls = page.app, ui.control_id(ALL)  # type: ignore[arg-type]
    app.clientside_callback(
        ClientsideFunction("page", "changed"), Input(controls, "value"), State(controls, "data-was")
    )
    app.clientside_callback(ClientsideFunction("page", "answered"), Input("state", "data"), Input("tabs", "value"))
    page.on_upload("open", Workspace.open)
    page.on_change("sample")(lambda workspace, sample: workspace.open((File(SAMPLES[sample]),)))
    page.on_change("cancel")(lambda workspace, _: workspace.cancel())

    @app.callback(Output("state", "data"), Input("changes", "data"), prevent_initial_call=True)
    def apply(sent: dict[str, Any]) -> dict[str, Any]:
        analysis = sent["analysis"] or page.sessions.new(g.owner)
        workspace = page.workspace(analysis)
        for number, control, value in sorted(sent["changes"], key=lambda change: change[0]):
            _apply(page, workspace, number, control, value)
        job = workspace.job
        if job and job.wait():
            page.sessions.evict()
        return {"analysis": analysis, "asked": sent["asked"], "limit": MAX_FILE_BYTES, **_state(workspace)}


def _apply(page: Page, workspace: Workspace, number: int, control: str, value: Any) -> None:
    with workspace.lock:
        if number > workspace.heard.get(control, 0):
            workspace.heard[control] = number
            name, _, argument = control.partition(":")
            try:
                page.handlers[name](workspace, value, *filter(None, [argument]))
            except Exception as error:
                workspace.tell(explain(error))


def _state(workspace: Workspace) -> dict[str, Any]:
    with workspace.lock:
        job, shown, message = workspace.job, workspace.shown, workspace.message
        if job and workspace.busy:
            return {
                "busy": True,
                "opening": workspace.opening,
                "text": job.progress.text,
                "fraction": job.progress.fraction,
            }
        state = {"version": workspace.version, "stuck": workspace.stuck and id(workspace.stuck), "empty": not shown}
    updates: rail.Updates = [("message", {"children": message if shown else None})]
    if not shown:
        updates += [
            ("why-empty", {"children": message or "Open an order export or a customer table, or drop it here."})
        ]
        updates += [(name, {"children": None}) for name in ("file-name", "badges", "scope")]
        return state | {"updates": updates}
    project = shown.project
    badges = [html.Span("Sample: invented data", className="badge sample")] if project.is_sample else []
    updates += [
        ("file-name", {"children": project.title}),
        ("badges", {"children": [*badges, *changes.badges(workspace)]}),
        ("scope", {"children": wording.scope(shown.result.data)}),
        *rail.updates(shown),
    ]
    return state | {"updates": updates, "own": not project.is_sample, "file": str(hash(project.sources))}
