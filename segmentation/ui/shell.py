"""The app: puts the frame and the views together, behind the guard."""

import os
import secrets
import sys
from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, dcc, html, set_props

from segmentation.common.resources import ASSETS
from segmentation.ui import components as ui
from segmentation.ui import exchange, sections
from segmentation.ui.frame import currency, export, filter_bar, present, rail, shops
from segmentation.ui.page import Page, trigger
from segmentation.ui.server import guard, routes
from segmentation.ui.server.sessions import Sessions
from segmentation.ui.state.jobs import explain
from segmentation.ui.views import campaigns, changes, choose_k, customers, data, forecast, overview, retention, segments

VIEWS = (
    overview,
    segments,
    customers,
    forecast,
    retention,
    changes,
    campaigns,
    choose_k,  # from here on they stand quietly at the right
    data,
)
OVERLAYS = (export, present)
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
    for part in (rail, filter_bar, routes, sections, currency, *OVERLAYS, *VIEWS):
        part.register(page)
    shops.register(page)
    exchange.register(page)
    key = page.sessions.shops.key()
    if not token:
        token, always_ask = access_token()
        if not always_ask:
            print(f"From another computer, add ?token={token} to the address.", file=sys.stderr)
        if key:
            print(f"For your kept shops, add ?key={key} to the address. Keep that to yourself.", file=sys.stderr)
    guard.protect(app.server, token, key, always_ask=always_ask, script_hashes=app.csp_hashes())
    return app


def access_token() -> tuple[str, bool]:
    """The token, and whether it was set on purpose, in which case every visitor needs it."""
    chosen = os.environ.get("SEGMENTATION_TOKEN")
    return chosen or secrets.token_urlsafe(18), bool(chosen)


def _layout() -> dmc.MantineProvider:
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
                    *shops.buttons(),
                    ui.upload("Open file", "open", id="open"),
                    *present.buttons(),
                    export.button(),
                ],
                id="actions",
            ),
        ],
        id="top",
    )
    tabs = dmc.Tabs(
        [
            dmc.TabsList([dmc.TabsTab(view.TITLE, value=view.TAB) for view in VIEWS]),
            filter_bar.layout(),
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
    stores = [dcc.Store(id=name) for name in ("changes", "state", *(trigger(view.TAB) for view in VIEWS + OVERLAYS))]
    main = html.Main([tabs, empty, shops.layout(), export.layout(), status])
    frame = html.Div([header, rail.layout(), main, present.layout(), *stores], id="frame")
    return dmc.MantineProvider(frame, theme=_THEME, defaultColorScheme="auto")
