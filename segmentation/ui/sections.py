"""A `Section` on the page."""

from functools import partial
from typing import Any

from dash import html

from segmentation.common import plotting
from segmentation.common.charts import ACCENT
from segmentation.common.sections import Cell, Exhibit, Heatmap, KeyFigure, Offer, Section, Table
from segmentation.exports import contents
from segmentation.ui import components as ui
from segmentation.ui import groups
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.findings import findings_of
from segmentation.ui.state.jobs import Job
from segmentation.ui.state.workspace import Workspace


def areas(tab: str) -> list[html.Div]:
    """Where the analyses that name this tab are drawn."""
    return [slow_area(_area(analysis)) for analysis in contents.ANALYSES if analysis.tab == tab]


def register(page: Page) -> None:
    def job_of(analysis: contents.Analysis, workspace: Workspace) -> Job[Section]:
        with workspace.lock:
            findings = findings_of(workspace)
            return workspace.task((analysis.name, findings), lambda: analysis.of(findings))

    @page.on_change("offer")
    def take(workspace: Workspace, features: str) -> None:
        shown = workspace.on_screen().result
        settings = {"features": tuple(features.split(",")), "scaling": "log", "k": shown.k}
        workspace.change(**settings, lookback=shown.data.lookback, refit=shown.frozen is not None)

    for analysis in contents.ANALYSES:
        if analysis.tab:
            page.follow(analysis.tab, _area(analysis), partial(job_of, analysis), render)


def _area(analysis: contents.Analysis) -> str:
    return f"{analysis.name}-section"


def render(section: Section) -> html.Div:
    parts = [
        html.Div([ui.finding(section.headline), section.lead and html.P(section.lead)], className="lead"),
        section.offer and _offer(section.offer),
        key_figures(section),
        section.exhibits and html.Div([exhibit(each) for each in section.exhibits], className="exhibits"),
        *(html.P(note, className="hint") for note in section.notes),
        section.method and method(section.method),
    ]
    return html.Div([part for part in parts if part], className="stack section")


def _offer(offer: Offer) -> html.Div:
    button = ui.button(offer.label, "offer", ",".join(offer.features), "primary")
    return html.Div([html.Span(offer.reason), button], className="buttons")


def method(text: str) -> html.Details:
    return html.Details([html.Summary("How this is worked out"), html.P(text)], className="method")


def key_figures(section: Section) -> html.Div | None:
    def tile(figure: KeyFigure) -> html.Div:
        value = html.B(_cell(Cell(figure.value, group=figure.group)))
        return html.Div([html.Span(figure.label), value, html.Span(figure.comparison, className="hint")])

    return html.Div(list(map(tile, section.key_figures)), className="key-figures") if section.key_figures else None


def exhibit(shown: Exhibit, accent: str = ACCENT, type_size: int = 12) -> html.Section:
    """One chart or table, in a panel."""
    body: Any
    if isinstance(shown, Table):
        body = ui.table(shown.head, [list(map(_cell, row)) for row in shown.cells], "words" * shown.words)
    elif isinstance(shown, Heatmap):
        body = _heatmap(shown, accent)
    else:
        assert isinstance(shown, plotting.Chart)
        figure = plotting.figure(shown, accent)
        layout = figure["layout"] | {"font": figure["layout"]["font"] | {"size": type_size}}
        body = ui.graph(figure | {"layout": layout}, plotting.height(shown))
    return ui.panel(
        shown.title, body, hint=shown.hint, className="wide " * plotting.is_wide(shown) + "private" * shown.private
    )


def _heatmap(chart: Heatmap, accent: str) -> html.Div:
    def cell(i: int, j: int, heat: float | None) -> html.Span | None:
        if heat is None:
            return None
        said = _cell(Cell(chart.unit.write(chart.values[i][j]), group=chart.groups and chart.groups[i][j]))
        said = [html.Small(chart.captions[i][j]), said] if chart.captions else said
        return html.Span(said, className="heat", style={"--share": f"{55 * heat:.0f}%", "--heat": accent})

    rows = [
        [name, *(cell(i, j, heat) for j, heat in enumerate(row))]
        for i, (name, row) in enumerate(zip(chart.rows, plotting.heat(chart), strict=True))
    ]
    return ui.table([chart.corner, *chart.columns], rows, "heatmap")


def _cell(cell: Cell) -> Any:
    said = ui.segment_name(cell.text, cell.colour) if cell.colour else cell.text
    return groups.link(said, cell.group, "group") if cell.group else said
