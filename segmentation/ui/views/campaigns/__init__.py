"""The Campaigns tab: choose who, download the lists, and see what the campaign earned."""

from typing import Any

from dash import html

from segmentation.ui import components as ui
from segmentation.ui.page import Page, slow_area
from segmentation.ui.views.campaigns import choosing, lists, results

TAB, TITLE = "campaigns", "Campaigns"


def layout() -> list[Any]:
    lead = [
        ui.finding("\xa0", id=lists.HEADLINE),
        html.Div(slow_area(results.NEWS), className="hint"),
    ]
    return [
        html.Div(lead, className="lead"),
        html.Div([choosing.panel(), lists.panel()], className="pair"),
        results.panel(),
    ]


def register(page: Page) -> None:
    for part in (choosing, lists, results):
        part.register(page, TAB)
