"""Whether customers come back, and how the business is doing."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, html

from segmentation.analyses.retention import section as retention
from segmentation.segments.fitting import Segmentation
from segmentation.shop.features import MONETARY
from segmentation.ui import components as ui
from segmentation.ui import sections
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.workspace import Workspace

TAB, TITLE = "retention", "Retention"
MORE, MEASURE, COHORTS = "retention-more", "cohort-measure", "cohorts"
SPLITTING, SPLIT_BY, SPLIT = "retention-splitting", "retention-split-by", "retention-split"
_MEASURES = {"active": "Share who ordered", "spend": "Spend a customer"}


def layout() -> list[Any]:
    measure = dmc.SegmentedControl(id=MEASURE, value="active", data=[], size="xs", **ui.labelled("Show cohorts as"))
    split_by = dmc.Select(id=SPLIT_BY, label="Does the first order matter? Split by", allowDeselect=False, w=320)
    cohorts = [
        html.Div([ui.finding("Each month's first-time buyers"), measure], className="buttons picking"),
        slow_area(COHORTS),
    ]
    splitting = html.Div([split_by, slow_area(SPLIT)], id=SPLITTING, className="stack")
    business, verdict, *others = sections.areas(TAB)
    return [verdict, html.Div([business, *others, *cohorts, splitting], id=MORE, className="stack", hidden=True)]


def register(page: Page) -> None:
    shown = (Output(MORE, "hidden"), Output(SPLITTING, "hidden"), Output(MEASURE, "data"))

    @page.draw(TAB, *shown, Output(SPLIT_BY, "data"), Output(SPLIT_BY, "value"), State(SPLIT_BY, "value"))
    def offer(workspace: Workspace, chosen: str | None) -> tuple[Any, ...]:
        result = workspace.on_screen().result
        splits = retention.splits(result)
        measures = ui.options(_MEASURES)[: 1 + (MONETARY in result.data.features)]
        choices = ui.options({each: retention.split_name(result, each) for each in splits})
        return (
            not result.data.orders,
            not splits,
            measures,
            choices,
            chosen if chosen in splits else next(iter(splits), None),
        )

    def split(result: Segmentation, by: str) -> Any:
        return retention.split(result, by) if by in retention.splits(result) else None

    page.slow(
        TAB,
        COHORTS,
        lambda result, measure: retention.heatmap(result, measure == "spend"),
        lambda _, heatmap: sections.exhibit(heatmap),
        Input(MEASURE, "value"),
    )
    page.slow(TAB, SPLIT, split, lambda _, found: found and sections.render(found), Input(SPLIT_BY, "value"))
