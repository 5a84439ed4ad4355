"""Where a customer with typed figures would land."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, html, no_update

from segmentation.analyses.customers.membership import typed_figures
from segmentation.errors import SegmentationError
from segmentation.shop import features
from segmentation.ui import components as ui
from segmentation.ui import customer_story
from segmentation.ui.page import Page
from segmentation.ui.state.workspace import Workspace

FIELDS, LANDS = "what-if", "lands"


def layout() -> html.Section:
    return ui.panel(
        "Where would this customer land?",
        html.Div(id=FIELDS, className="fields"),
        html.Div(id=LANDS, className="stack", **ui.LIVE),
    )


def register(page: Page, tab: str) -> None:
    fields = {FIELDS: ALL}

    @page.draw(
        tab, Output(FIELDS, "children"), State(fields, "id"), State(fields, "value"), State(fields, "data-usual")
    )
    def draw(workspace: Workspace, ids: list[dict[str, str]], values: list[Any], usual: list[float]) -> Any:
        result = workspace.on_screen().result
        medians = {feature: round(result.points.everyone.median[feature], 2) for feature in result.model.features}
        if [(each[FIELDS], was) for each, was in zip(ids, usual, strict=True)] == list(medians.items()):
            return no_update
        typed = {each[FIELDS]: value for each, value, was in zip(ids, values, usual, strict=True) if value != was}
        return [
            dmc.NumberInput(
                id={FIELDS: feature},
                label=features.measure(feature),
                value=typed.get(feature, median),
                debounce=200,
                size="xs",
                hideControls=True,
                thousandSeparator=",",
                **{"data-usual": median},
            )
            for feature, median in medians.items()
        ]

    @page.draw(tab, Output(LANDS, "children"), Input(fields, "value"), State(fields, "id"))
    def land(workspace: Workspace, values: list[Any], ids: list[dict[str, str]]) -> Any:
        result = workspace.on_screen().result
        try:
            return customer_story.verdict(
                result, typed_figures({i[FIELDS]: value for i, value in zip(ids, values, strict=True)})
            )
        except SegmentationError as error:
            return ui.note(str(error))
