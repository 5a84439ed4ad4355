"""What today's customers should do next, who is overdue, and how the forecast did in its test."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, html

from segmentation.forecast.model import LONGEST, SHORTEST
from segmentation.ui import components as ui
from segmentation.ui import sections
from segmentation.ui.page import Page
from segmentation.ui.state.workspace import Workspace

TAB, TITLE = "forecast", "Forecast"
HORIZON, TRUST = "forecast-horizon", "forecast-trust"
_SPANS = (SHORTEST, 60, 90, 180, LONGEST)


def layout() -> list[Any]:
    ahead, trust = sections.areas(TAB)
    heading = html.H2("Can this be trusted?")
    return [html.Div(id=HORIZON, className="buttons"), ahead, html.Div([heading, trust], id=TRUST, hidden=True)]


def register(page: Page) -> None:
    @page.draw(TAB, Output(HORIZON, "children"), Output(TRUST, "hidden"))
    def draw(workspace: Workspace) -> tuple[list[Any], bool]:
        result = workspace.on_screen().result
        if not result.can_forecast:
            return [], True
        days = result.days_ahead
        if result.state == "frozen" and result.model.uses_forecast:
            return [html.Span(f"The saved model looks {days} days ahead.", className="hint")], False
        spans = [_span(span, days) for span in _SPANS]
        return [html.Span("Look ahead", className="hint"), *spans, _other(days)], False

    page.on_change("horizon")(lambda workspace, days: workspace.change(horizon=days))
    page.on_change("horizon-typed")(lambda workspace, days: days and workspace.change(horizon=days))


def _span(span: int, days: int) -> html.Button:
    pressed: dict[str, Any] = {"aria-pressed": str(span == days).lower()}
    return ui.button(f"{span} days", "horizon", str(span), "chosen" * (span == days), **pressed)


def _other(days: int) -> dmc.NumberInput:
    looks = {"min": SHORTEST, "max": LONGEST, "allowDecimal": False, "hideControls": True, "debounce": True, "w": 110}
    typed = "" if days in _SPANS else days
    return ui.control(
        dmc.NumberInput,
        "horizon-typed",
        typed,
        placeholder="Other",
        suffix=" days",
        **looks,
        **ui.labelled("Days ahead"),
    )
