"""The part of the Segments tab that holds the segments against the analyst's own groups."""

from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, html

from segmentation.analyses.rfm import crossing
from segmentation.analyses.rfm.crossing import Crossed
from segmentation.shop import csv_files
from segmentation.shop.conditions.wording import title
from segmentation.ui import components as ui
from segmentation.ui import groups, sections
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.jobs import Job
from segmentation.ui.state.workspace import Workspace

AGAINST, CROSSED = "cross-against", "crossed"
_AUDIENCES = " audiences"  # a header never starts with a space
_HINT = (
    "For rules of your own, such as 3 orders and 500 spent, make audiences on the Campaigns tab. For a column of "
    "old segments that is not listed here, give it the role Category on the Data tab."
)


def layout() -> html.Div:
    against = dmc.Select(id=AGAINST, label="Compare the segments with", allowDeselect=False, w=320)
    return html.Div([against, slow_area(CROSSED), html.P(_HINT, className="hint")], className="stack")


def register(page: Page, tab: str) -> None:
    @page.draw(tab, Output(AGAINST, "data"), Output(AGAINST, "value"), State(AGAINST, "value"))
    def offer(workspace: Workspace, chosen: str | None) -> tuple[Any, ...]:
        offered = {column: title(column) for column in crossing.columns(groups.facts(workspace))}
        offered[_AUDIENCES] = "Your audiences"
        return ui.options(offered), chosen if chosen in offered else next(iter(offered))

    def draw(found: tuple[str, Crossed] | None) -> Any:
        if not found:
            return ui.note("You have no audiences yet.")
        against, crossed = found
        save = ui.download("Download table", "cross-table", against=against)
        lead = html.Div([ui.finding(crossed.finding()), save], className="buttons picking")
        return html.Div([lead, sections.exhibit(crossed.heatmap())], className="stack private")

    page.follow(tab, CROSSED, _job, draw, Input(AGAINST, "value"))

    @page.download("cross-table")
    def download(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        if found := _cross(workspace, options["against"]):
            csv_files.write_csv(found[1].download(), folder / "segments-against-groups.csv")


def _job(workspace: Workspace, against: str | None) -> Job[tuple[str, Crossed] | None]:
    shown, facts = workspace.on_screen(), groups.facts(workspace)
    return workspace.task((CROSSED, facts, against, shown.project.audiences), lambda: _cross(workspace, against))


def _cross(workspace: Workspace, against: str | None) -> tuple[str, Crossed] | None:
    audiences = {each.name: each.condition for each in workspace.on_screen().project.audiences}
    wanted = audiences if against == _AUDIENCES else against
    return (against, crossing.cross(groups.facts(workspace), wanted)) if against and wanted else None
