"""Who is in each segment, how to select them in a CRM, and whether the segments predict anything."""

from typing import Any

import pandas as pd
from dash import Output, html

from segmentation.analyses.profiles import contrasts
from segmentation.analyses.profiles.figures import boxes
from segmentation.analyses.profiles.sections import shares
from segmentation.analyses.rules.wording import rule_table
from segmentation.segments.fitting import Segmentation
from segmentation.shop import features
from segmentation.ui import components as ui
from segmentation.ui import sections
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.workspace import Workspace
from segmentation.ui.views.segments import cross_table, purchases

TAB, TITLE = "segments", "Segments"
SHARES, RULES, PROFILES = "shares", "rules", "profiles"


def layout() -> list[Any]:
    return [
        html.Div(id=SHARES),
        purchases.layout(),
        slow_area(RULES),
        slow_area(PROFILES),
        *sections.areas(TAB),
        cross_table.layout(),
    ]


def register(page: Page) -> None:
    @page.draw(TAB, Output(SHARES, "children"))
    def draw(workspace: Workspace) -> html.Div:
        return sections.render(shares(workspace.on_screen().result))

    page.slow(TAB, RULES, rule_table, lambda _, table: sections.exhibit(table))
    page.slow(TAB, PROFILES, contrasts.spreads, _profiles)
    purchases.register(page, TAB)
    cross_table.register(page, TAB)


def _profiles(result: Segmentation, spreads: dict[str, pd.DataFrame]) -> html.Div:
    panels = [_spread(result, *each) for each in spreads.items()]
    return html.Div(panels, className="pair wide")


def _spread(result: Segmentation, feature: str, spread: pd.DataFrame) -> html.Section:
    written = spread.map(lambda value: features.amount(feature, value, result.data.currency))
    rows = [
        [name, row["median"], row["mean"], f"{row['q1']} to {row['q3']}"]
        for name, row in zip(ui.segment_names(result), written.to_dict("records"), strict=True)
    ]
    return ui.panel(
        features.measure(feature),
        ui.graph(boxes(result, feature, spread), 60 + 32 * result.k),
        ui.table(["Segment", "Median", "Mean", "Middle half"], rows),
        hint="A box holds the middle half of a segment, and its whiskers nine customers in ten.",
    )
