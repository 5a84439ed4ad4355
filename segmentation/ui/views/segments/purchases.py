"""The part of the Segments tab where one segment is picked, to see what it buys and where it comes from."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, html

from segmentation.analyses.products import section as products
from segmentation.analyses.products.origins import origins
from segmentation.common.sections import Section
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions.wording import title
from segmentation.ui import components as ui
from segmentation.ui import sections
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.workspace import Workspace

SEGMENT, LEVEL, PRODUCTS, ORIGINS = "purchases-segment", "purchases-level", "purchases", "origins"


def layout() -> html.Div:
    pickers = [
        dmc.Select(id=SEGMENT, label="What does this segment buy?", value="0", allowDeselect=False, w=320),
        dmc.Select(id=LEVEL, label="Products by", allowDeselect=False, w=200),
    ]
    return html.Div(
        [html.Div(pickers, className="buttons"), slow_area(PRODUCTS), slow_area(ORIGINS)], className="stack"
    )


def register(page: Page, tab: str) -> None:
    outputs = [Output(picker, prop) for picker in (SEGMENT, LEVEL) for prop in ("data", "value")]

    @page.draw(tab, *outputs, Output(LEVEL, "display"), State(SEGMENT, "value"), State(LEVEL, "value"))
    def offer(workspace: Workspace, segment: str, level: str | None) -> tuple[Any, ...]:
        result = workspace.on_screen().result
        levels = products.levels(result)
        return (
            ui.options({str(position): name for position, name in enumerate(result.model.names)}),
            str(_position(result, segment)),
            ui.options({each: title(each) for each in levels}),
            level if level in levels else next(iter(levels), None),
            "block" if levels[1:] else "none",
        )

    page.slow(
        tab,
        PRODUCTS,
        _purchases,
        lambda _, section: section and sections.render(section),
        Input(SEGMENT, "value"),
        Input(LEVEL, "value"),
    )
    page.slow(
        tab,
        ORIGINS,
        lambda result, segment: list(origins(result, _position(result, segment))),
        lambda _, tables: html.Div([sections.exhibit(table) for table in tables], className="exhibits"),
        Input(SEGMENT, "value"),
    )


def _purchases(result: Segmentation, segment: str, level: str | None) -> Section | None:
    if not level and products.levels(result):  # the picker is about to get one, and would ask for the same again
        return None
    return products.of_segment(result, _position(result, segment), level)


def _position(result: Segmentation, picked: str) -> int:
    """The pick may be from a larger K."""
    return int(picked) if int(picked) < result.k else 0
