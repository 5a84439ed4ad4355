"""Every customer in a grid that stays on the server, why each is where they are, and where a new one would land."""

from pathlib import Path
from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Input, Output, State, html
from flask import request

from segmentation.analyses.customers.directory import UNUSUAL, Directory
from segmentation.common.formatting import count
from segmentation.errors import SegmentationError
from segmentation.shop import csv_files, features
from segmentation.ui import components as ui
from segmentation.ui import why
from segmentation.ui.page import Page
from segmentation.ui.views.campaign_lists import campaign_of
from segmentation.ui.workspace import Workspace

TAB, TITLE = "customers", "Customers"
GRID, FOUND, WHY, FIELDS, LANDS = "grid", "found", "why", "what-if", "lands"
COUNT, SAVE = "count", "download-found"
WORDS, SEGMENT, ONLY_UNUSUAL = "search", "only-segment", "only-unusual"
_PICK = "Click a row, or a point on the Overview, to see why that customer is in their segment."


def layout() -> list[Any]:
    tools = [
        dmc.TextInput(id=WORDS, placeholder="Search ids, names, e-mail…", debounce=250, **ui.labelled("Search")),
        dmc.Select(id=SEGMENT, value="", allowDeselect=False, **ui.labelled("Segment")),
        dmc.Checkbox(id=ONLY_UNUSUAL, label="Only unusual", checked=False),
    ]
    grid = dag.AgGrid(
        id=GRID,
        rowModelType="infinite",
        defaultColDef={"filter": True, "filterParams": {"maxNumConditions": 1}, "minWidth": 118, "flex": 1},
        dashGridOptions={
            "rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True},
            "maxBlocksInCache": 20,
            "maxConcurrentDatasourceRequests": 4,
            "rowHeight": 32,
            "headerHeight": 36,
        },
        style={"height": "100%"},
    )
    save: Any = ui.download("Download these", "filtered", query={})
    save.id = SAVE
    hint = "An unusual customer is far from the centre of every segment. They are flagged, never removed."
    return [
        ui.panel(
            "Every customer",
            html.Div(tools, className="buttons tools"),
            html.Div(grid, className="grid private"),
            html.P("The list is hidden while presenting.", className="note while-presenting"),
            hint=hint,
            aside=html.Div([html.Span(id=COUNT), save], id=FOUND, className="buttons"),
        ),
        html.Div(
            [
                ui.panel("Why this segment?", html.Div(ui.note(_PICK), id=WHY, className="stack", **ui.LIVE)),
                ui.panel(
                    "Where would this customer land?",
                    html.Div(id=FIELDS, className="fields"),
                    html.Div(id=LANDS, className="stack"),
                ),
            ],
            className="stack",
        ),
    ]


def register(page: Page) -> None:
    @page.draw(
        TAB,
        Output(GRID, "columnDefs"),
        Output(SEGMENT, "data"),
        Output(SEGMENT, "value"),
        Output(FIELDS, "children"),
        State(SEGMENT, "value"),
    )
    def draw(workspace: Workspace, segment: str) -> tuple[Any, ...]:
        result = workspace.on_screen().result
        names = list(result.customers["segment"].cat.categories)
        fields = [
            dmc.NumberInput(
                id={FIELDS: i},
                label=features.measure(feature),
                value=round(result.points.everyone.median[feature], 2),
                debounce=200,
                size="xs",
                hideControls=True,
                thousandSeparator=",",
            )
            for i, feature in enumerate(result.model.features)
        ]
        choices = ui.options({"": "All segments"} | {name: name for name in names})
        return _columns(_directory(workspace)), choices, segment if segment in names else "", fields

    page.app.clientside_callback(
        ClientsideFunction("grid", "filter"),
        Input(GRID, "columnDefs"),
        Input(WORDS, "value"),
        Input(SEGMENT, "value"),
        Input(ONLY_UNUSUAL, "checked"),
        prevent_initial_call=True,
    )

    @page.app.server.post("/rows/<analysis>")
    def rows(analysis: str) -> Any:
        asked = request.get_json()
        try:
            directory = _directory(page.workspace(analysis))
            found, block = (
                directory.count(asked["query"]),
                directory.page(asked["query"], asked["startRow"], asked["endRow"]),
            )
        except SegmentationError as error:
            return {"error": str(error)}
        return {"rows": block, "count": found, "said": count(found, "customer")}

    @page.draw(TAB, Output(WHY, "children"), Input(GRID, "selectedRows"))
    def explain(workspace: Workspace, selected: list[dict[str, Any]] | None) -> Any:
        result = workspace.on_screen().result
        ids = result.data.table["customer_id"]
        row = selected[0]["position"] if selected else len(ids)
        return (
            why.of_row(result, row)
            if selected and row < len(ids) and ids.iloc[row] == selected[0]["c0"]
            else ui.note(_PICK)
        )

    @page.draw(TAB, Output(LANDS, "children"), Input({FIELDS: ALL}, "value"))
    def what_if(workspace: Workspace, typed: list[Any]) -> Any:
        result = workspace.on_screen().result
        values = [value if isinstance(value, int | float) else None for value in typed]
        try:
            return why.of_values(result, dict(zip(result.model.features, values, strict=False)))[:2]
        except SegmentationError as error:
            return ui.note(str(error))

    @page.download("filtered")
    def download(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        found = _directory(workspace).matching(options["query"])
        csv_files.write_csv(campaign_of(workspace).with_holdout(found), folder / "customers-filtered.csv")


def _directory(workspace: Workspace) -> Directory:
    with workspace.lock:
        result = workspace.on_screen().result
        job = workspace.task((GRID, *result.model.names), lambda: Directory(result))
    job.wait(None)
    if not job.result:
        raise SegmentationError(job.error)
    return job.result


def _columns(directory: Directory) -> list[dict[str, Any]]:
    def column(field: str, title: str) -> dict[str, Any]:
        heading = "Customer" if title == "customer_id" else features.label(title)
        look: dict[str, Any] = {"field": field, "headerName": heading[:1].upper() + heading[1:], "cellDataType": False}
        if field not in directory.numeric:
            return look | {"filter": "agTextColumnFilter"}
        spec = ",.2f" if title in features.MONEY else ",.4~f"
        written = {"function": f"params.value == null ? '' : d3.format('{spec}')(params.value)"}
        return look | {"filter": "agNumberColumnFilter", "type": "rightAligned", "valueFormatter": written}

    columns = [column(*each) for each in directory.fields.items()]
    columns.insert(
        2 + len([f for f in directory.numeric if directory.fields[f] in features.ORDER_FEATURES]),
        column(UNUSUAL, UNUSUAL),
    )
    return columns
