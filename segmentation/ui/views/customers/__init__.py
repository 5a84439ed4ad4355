"""Every customer in a grid that stays on the server, each one's story, and where a new one would land."""

from pathlib import Path
from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, dcc, html, no_update
from flask import request

from segmentation.analyses.customers.listing import POSITION, Listing
from segmentation.analyses.forecast.section import tested_for
from segmentation.analyses.moves.migration import PREVIOUS
from segmentation.common.formatting import count
from segmentation.errors import SegmentationError
from segmentation.shop import csv_files
from segmentation.ui import components as ui
from segmentation.ui import customer_story, groups
from segmentation.ui.condition_builder import Builder
from segmentation.ui.page import Page
from segmentation.ui.state.workspace import Workspace
from segmentation.ui.views.campaigns.lists import campaign_of
from segmentation.ui.views.customers import grid_columns, what_if

TAB, TITLE = "customers", "Customers"
GRID, FOUND, WHY, NAMES = "grid", "found", "why", "listed-names"
HEADING, COUNT, SAVE = "listed-title", "count", "download-found"
WORDS, SEGMENT, ONLY_UNUSUAL = "search", "only-segment", "only-unusual"
LISTED = Builder("listed")
_DOWNLOAD: dict[str, Any] = groups.LISTED | {"data-download": "filtered"}
_TO_CAMPAIGNS: dict[str, Any] = groups.LISTED | {"data-tab": "campaigns"}
_PICK = "Click a row, or a point on the Overview, to see that customer's story and why they are in their segment."


def layout() -> list[Any]:
    tools = [
        dmc.TextInput(id=WORDS, placeholder="Search ids, names, e-mail…", debounce=250, **ui.labelled("Search")),
        dmc.Select(id=SEGMENT, value="", allowDeselect=False, **ui.labelled("Segment")),
        dmc.Tooltip(
            dmc.Checkbox(id=ONLY_UNUSUAL, label="Only unusual", checked=False),
            label="Customers who are unlike the rest of any segment. They are flagged, never removed.",
        ),
    ]
    grid = dag.AgGrid(
        id=GRID,
        rowModelType="infinite",
        dashGridOptions={
            "rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True},
            "suppressFieldDotNotation": True,
            "maxBlocksInCache": 20,
            "maxConcurrentDatasourceRequests": 4,
            "rowHeight": 32,
            "headerHeight": 36,
        },
        style={"height": "100%"},
    )
    buttons = [
        html.Span(id=COUNT, **ui.LIVE),
        ui.button("Make an audience", "audience-of-listed", **_TO_CAMPAIGNS),
        html.Button("Download these", id=SAVE, className="button", **_DOWNLOAD),
    ]
    return [
        ui.panel(
            html.Span("Every customer", id=HEADING, className="private"),
            html.Div(tools, className="buttons tools"),
            LISTED.layout(),
            html.Div(grid, className="grid private"),
            html.P("The list is hidden while presenting.", className="note while-presenting"),
            dcc.Store(id=NAMES),
            aside=html.Div(buttons, id=FOUND, className="buttons"),
        ),
        html.Div(
            [html.Section(ui.note(_PICK), id=WHY, className="panel story", **ui.LIVE), what_if.layout()],
            className="stack",
        ),
    ]


def register(page: Page) -> None:
    LISTED.register(page, groups.facts)
    what_if.register(page, TAB)

    @page.draw(
        TAB,
        Output(GRID, "columnDefs"),
        Output(SEGMENT, "data"),
        Output(SEGMENT, "value"),
        Output(LISTED.id, "data"),
        Output(NAMES, "data"),
        Output(SAVE, "children"),
        State(SEGMENT, "value"),
        State(LISTED.id, "data"),
        State(NAMES, "data"),
    )
    def draw(workspace: Workspace, segment: str, listed: dict[str, Any], before: dict[str, str] | None) -> Any:
        facts = groups.facts(workspace)
        # A segment is known by its centre, so that what is asked about it follows a new name.
        now = {repr(each.centre): each.name for each in facts.result.model.segments}
        renamed = {name: now[centre] for centre, name in (before or {}).items() if now.get(centre, name) != name}
        names, segment = list(facts.column("segment").cat.categories), renamed.get(segment, segment)
        asked = LISTED.condition(listed).renamed("segment", renamed).renamed(PREVIOUS, renamed)
        if facts.result.can_forecast:  # so that the first click on a row need not wait for it
            workspace.task(("forecast test", facts.result.horizon), lambda: tested_for(facts.result))
        return (
            grid_columns.columns(facts),
            ui.options({"": "All segments"} | {name: name for name in names}),
            segment if segment in names else "",
            LISTED.data(asked) if renamed else no_update,
            now,
            "Download these, ignoring consent" if "consent" in facts.kinds else "Download these",
        )

    page.app.clientside_callback(
        ClientsideFunction("grid", "list"),
        Input(GRID, "columnDefs"),
        Input(LISTED.id, "data"),
        Input(WORDS, "value"),
        Input(SEGMENT, "value"),
        Input(ONLY_UNUSUAL, "checked"),
        prevent_initial_call=True,
    )
    page.app.clientside_callback(ClientsideFunction("grid", "follow"), Input("state", "data"))

    @page.app.server.post("/rows/<analysis>")
    def rows(analysis: str) -> Any:
        asked = request.get_json()
        try:
            listing = Listing.asked(groups.facts(page.workspace(analysis)), asked["query"])
            found, block = listing.facts.count(listing.condition), listing.block(asked["startRow"], asked["endRow"])
        except SegmentationError as error:
            return {"error": str(error)}
        title = asked["query"].get("title") or ("Chosen customers" if listing.condition.terms else "Every customer")
        return {"rows": block, "count": found, "said": count(found, "customer"), "title": title}

    @page.draw(TAB, Output(WHY, "children"), Input(GRID, "selectedRows"))
    def explain(workspace: Workspace, selected: list[dict[str, Any]] | None) -> Any:
        facts = groups.facts(workspace)
        ids = facts.column("customer_id")
        row = selected[0][POSITION] if selected else len(ids)
        if selected and row < len(ids) and ids.iloc[row] == selected[0]["customer_id"]:
            return customer_story.of_row(facts.result, row)
        return ui.note(_PICK)

    @page.download("filtered")
    def download(workspace: Workspace, query: dict[str, Any], folder: Path) -> None:
        found = Listing.asked(groups.facts(workspace), query).table()
        csv_files.write_csv(campaign_of(workspace).with_holdout(found), folder / "customers-filtered.csv")
