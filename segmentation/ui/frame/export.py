"""The drawer behind the header's Export button: every file that can be taken away, with a word on what it holds."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, html

from segmentation.common.formatting import count
from segmentation.common.sections import Section
from segmentation.errors import SegmentationError
from segmentation.exports import contents, saving
from segmentation.exports.findings import Findings
from segmentation.ui import components as ui
from segmentation.ui.frame import story_settings
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.findings import findings_of, for_story
from segmentation.ui.state.jobs import Job
from segmentation.ui.state.workspace import Workspace
from segmentation.ui.views.campaigns import lists
from segmentation.warehouse import DIALECTS

TAB = "export"
"""To `Page.draw` it is a tab like any other."""
EVERYONE, TABLES, TABLE, DIALECT, SAVE_SQL = "export-everyone", "export-tables", "sql-table", "sql-dialect", "sql-save"
_NAMES = {"duckdb": "DuckDB", "postgres": "PostgreSQL", "bigquery": "BigQuery", "rfm": "RFM"}


def button() -> html.Button:
    return html.Button("Export", id="open-export", className="button primary")


def layout() -> dmc.Drawer:
    stakeholders = ui.panel(
        "The story, for stakeholders",
        _offer(
            "With speaker's notes, and charts that you can edit.", ui.download("Slides (PPTX)", "slides", "primary")
        ),
        _offer("One file that opens offline, and prints to PDF.", ui.download("Report (HTML)", "report")),
        *story_settings.layout(),
        hint="The slides, the report and Present tell the same story. None of them names a customer.",
    )
    everyone = ui.panel(
        "Customers and figures",
        html.P(id=EVERYONE, className="hint"),
        _offer("One file, with each customer's segment.", ui.download("All customers (CSV)", "customers")),
        _offer("A CSV file for each segment.", ui.download("Every segment (zip)", "segments")),
        _offer("A summary, and a sheet for each segment.", ui.download("Workbook (Excel)", "excel")),
        slow_area(TABLES),
    )
    dialects = ui.options({dialect: _NAMES.get(dialect, dialect.title()) for dialect in DIALECTS})
    save_sql: Any = ui.download("Query (SQL)", "sql")
    save_sql.id = SAVE_SQL
    table = dmc.TextInput(id=TABLE, value="orders", label="Table", debounce=250)
    dialect = dmc.Select(id=DIALECT, value="postgres", data=dialects, label="Warehouse", allowDeselect=False)
    again = ui.panel(
        "Use these segments again",
        _offer("The segments' names and settings, for next month's export.", ui.download("Model (JSON)", "model")),
        _offer("A query that puts each customer in your warehouse in a segment.", save_sql),
        html.Div([table, dialect], className="side-by-side"),
    )
    return dmc.Drawer(
        html.Div([stakeholders, html.Div([everyone, again], className="stack")], className="side-by-side"),
        id=TAB,
        title="Export",
        position="right",
        size="64rem",
        opened=False,
        keepMounted=True,
        withinPortal=False,
        transitionProps={"duration": 0},
        closeButtonProps=ui.labelled("Close"),
        classNames={"content": "export"},
    )


def _offer(text: str, button: html.Button) -> html.Div:
    return html.Div([html.P(text), button], className="offer")


def _tables(found: list[tuple[contents.Analysis, Section]]) -> list[html.Div]:
    return [
        _offer(
            analysis.title, ui.download(f"{_NAMES.get(analysis.name, analysis.name.capitalize())} (CSV)", analysis.name)
        )
        for analysis, section in found
        if section.files
    ]


def register(page: Page) -> None:
    story_settings.register(page, TAB)
    page.app.clientside_callback(
        ClientsideFunction("exports", "opened"), Input(TAB, "opened"), prevent_initial_call=True
    )
    with_files = [analysis for analysis in contents.ANALYSES if analysis.has_files]

    def with_lists(workspace: Workspace) -> Findings:
        return replace(findings_of(workspace), campaign=lists.campaign_of(workspace))

    def offer(kind: str, write: Callable[[Findings, Path], object], find: Callable[[Workspace], Findings]) -> None:
        page.download(kind)(lambda workspace, _options, folder: write(find(workspace), folder))

    offer("customers", saving.write_customers, with_lists)
    offer("excel", saving.write_excel, with_lists)
    offer("report", saving.write_report, for_story)
    offer("slides", saving.write_slides, for_story)
    for analysis in with_files:
        offer(analysis.name, saving.EXPORTS[analysis.name], findings_of)

    @page.download("segments")
    def write_segments(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        saving.write_segments(with_lists(workspace), folder, options.get("only"))

    @page.download("sql")
    def write_sql(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        (folder / "segments.sql").write_text(_sql(workspace, options["table"], options["dialect"]), encoding="utf-8")

    @page.draw(TAB, Output(EVERYONE, "children"))
    def draw_everyone(workspace: Workspace) -> str:
        table = workspace.on_screen().result.data.table
        whatever = ", whether they agreed to marketing or not" if "consent" in table else ""
        return f"All {count(len(table), 'customer')}{whatever}. Lists to send are on the Campaigns tab."

    def tables_job(workspace: Workspace) -> Job[Any]:
        findings = findings_of(workspace)
        return workspace.task((TABLES, findings), lambda: contents.supported(with_files, findings))

    page.follow(TAB, TABLES, tables_job, _tables, quietly=True)

    @page.draw(
        TAB,
        Output(SAVE_SQL, "data-options"),
        Output(SAVE_SQL, "disabled"),
        Output(TABLE, "error"),
        Input(TABLE, "value"),
        Input(DIALECT, "value"),
    )
    def check_sql(workspace: Workspace, table: str, dialect: str) -> tuple[Any, ...]:
        options = json.dumps({"table": table, "dialect": dialect})
        try:
            _sql(workspace, table, dialect)
        except SegmentationError as error:
            return options, True, str(error)
        return options, False, None


def _sql(workspace: Workspace, table: str, dialect: str) -> str:
    from segmentation.warehouse.sql import model_sql  # sqlglot is slow to load

    return model_sql(workspace.on_screen().result.model, table.strip(), dialect)
