"""Every file that can be taken away, with a word on what it holds."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, html

from segmentation.common.formatting import count
from segmentation.errors import SegmentationError
from segmentation.exports import saving
from segmentation.exports.findings import Findings
from segmentation.ui import components as ui
from segmentation.ui import sections
from segmentation.ui.page import Page
from segmentation.ui.views import campaign_lists, changes
from segmentation.ui.workspace import Workspace
from segmentation.warehouse import DIALECTS

TAB, TITLE = "export", "Export"
EVERYONE, TABLE, DIALECT, SQL, SAVE_SQL = "export-everyone", "sql-table", "sql-dialect", "sql", "sql-save"
_DIALECT_NAMES = {"duckdb": "DuckDB", "postgres": "PostgreSQL", "bigquery": "BigQuery"}


def present_button() -> html.Button:
    """`assets/present.js` does the rest."""
    return html.Button("Present", className="button present")


def layout() -> list[Any]:
    stakeholders = ui.panel(
        "For stakeholders",
        _offer(
            "Segments, rules, actions, scatter and evidence. It opens offline and prints to PDF.",
            ui.download("Report (HTML)", "report"),
        ),
        _offer(
            "The same story as a short deck, with charts that you can edit.", ui.download("Slides (PPTX)", "slides")
        ),
        _offer("The dashboard in larger type, without the controls or anyone's identity.", present_button()),
        hint="None of these names a customer.",
    )
    everyone = ui.panel(
        "Customer lists",
        html.Div(id=EVERYONE, className="stack"),
        _offer("One file, with each customer's segment.", ui.download("All customers (CSV)", "customers")),
        _offer("A CSV file for each segment.", ui.download("Every segment (zip)", "segments")),
        _offer(
            "A summary, and a sheet for each segment. Ids keep their zeros.", ui.download("Workbook (Excel)", "excel")
        ),
    )
    dialects = ui.options({dialect: _DIALECT_NAMES.get(dialect, dialect.title()) for dialect in DIALECTS})
    save_sql: Any = ui.download("Query (SQL)", "sql")
    save_sql.id = SAVE_SQL
    table = dmc.TextInput(id=TABLE, value="orders", label="Table", debounce=250)
    dialect = dmc.Select(id=DIALECT, value="postgres", data=dialects, label="Dialect", allowDeselect=False)
    ways = [
        _offer("The centres, names and settings, for next month's export.", ui.download("Model (JSON)", "model")),
        _offer("One SELECT that puts each customer in your warehouse in a segment.", save_sql),
        html.Div([table, dialect], className="side-by-side"),
    ]
    query = html.Pre(id=SQL, tabIndex=0, className="private", **ui.labelled("The query"))
    return [
        ui.finding("Take the lists to your campaign, and the story to your stakeholders."),
        html.Div([everyone, stakeholders], className="pair"),
        ui.panel("Use these segments again", html.Div([html.Div(ways, className="stack"), query], className="again")),
    ]


def _offer(text: str, button: html.Button) -> html.Div:
    return html.Div([html.P(text), button], className="offer")


def register(page: Page) -> None:
    sections.register(page)

    def findings(workspace: Workspace) -> Findings:
        campaign = campaign_lists.campaign_of(workspace)
        return Findings(campaign.result, campaign=campaign, campaigns=workspace.on_screen().project.campaigns)

    def with_evidence(workspace: Workspace) -> Findings:
        found = findings(workspace)
        moves, drift = changes.current(workspace)
        return replace(found, changes=moves, drift=drift)

    def offer(kind: str, write: Callable[[Findings, Path], object], find: Callable[[Workspace], Findings]) -> None:
        page.download(kind)(lambda workspace, _options, folder: write(find(workspace), folder))

    offer("customers", saving.write_customers, findings)
    offer("excel", saving.write_excel, findings)
    offer("report", saving.write_report, with_evidence)
    offer("slides", saving.write_slides, with_evidence)

    @page.download("segments")
    def write_segments(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        saving.write_segments(findings(workspace), folder, options.get("only"))

    @page.download("sql")
    def write_sql(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        (folder / "segments.sql").write_text(_sql(workspace, options["table"], options["dialect"]), encoding="utf-8")

    @page.draw(TAB, Output(EVERYONE, "children"))
    def draw_everyone(workspace: Workspace) -> list[Any]:
        campaign = campaign_lists.campaign_of(workspace)
        customers = campaign.result.customers
        columns = [*customers.columns, *(["holdout"] if campaign.percent else [])]
        whatever = ", whether they agreed to marketing or not" if campaign.has_consent else ""
        return [
            html.P(f"All {count(len(customers), 'customer')}{whatever}, with these columns:"),
            html.Div([html.Code(column) for column in columns], className="columns"),
        ]

    @page.draw(
        TAB,
        Output(SQL, "children"),
        Output(SAVE_SQL, "data-options"),
        Output(SAVE_SQL, "disabled"),
        Output(TABLE, "error"),
        Input(TABLE, "value"),
        Input(DIALECT, "value"),
    )
    def draw_sql(workspace: Workspace, table: str, dialect: str) -> tuple[Any, ...]:
        options = json.dumps({"table": table, "dialect": dialect})
        try:
            return _sql(workspace, table, dialect), options, False, None
        except SegmentationError as error:
            return None, options, True, str(error)


def _sql(workspace: Workspace, table: str, dialect: str) -> str:
    from segmentation.warehouse.sql import model_sql  # sqlglot is slow to load

    return model_sql(workspace.on_screen().result.model, table.strip(), dialect)
