"""The Campaigns tab: choose who, download the lists, and see what the campaign earned."""

from typing import Any

from dash import html

from segmentation.ui import components as ui
from segmentation.ui.page import Page, slow_area
from segmentation.ui.views import campaign_audiences, campaign_lists, campaign_results

TAB, TITLE = "campaigns", "Campaigns"


def layout() -> list[Any]:
    lead = [
        ui.finding("\xa0", id=campaign_lists.HEADLINE),
        html.Div(slow_area(campaign_results.NEWS), className="hint"),
    ]
    return [
        html.Div(lead, className="lead"),
        html.Div([campaign_audiences.panel(), campaign_lists.panel()], className="pair"),
        campaign_results.panel(),
    ]


def register(page: Page) -> None:
    for part in (campaign_audiences, campaign_lists, campaign_results):
        part.register(page, TAB)
