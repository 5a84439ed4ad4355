"""Asks for the currency where the file names none, until the analyst has answered."""

from dataclasses import replace
from typing import Any

from segmentation.common.formatting import SIGNS
from segmentation.shop.features import MONETARY
from segmentation.ui import components as ui
from segmentation.ui.page import Page
from segmentation.ui.state.workspace import Workspace

_NONE = "none"
_OTHERS = "AED AUD CAD CHF CNY CZK DKK HKD HUF IDR ILS KRW MXN MYR NGN NOK NZD PHP PLN RON SAR SEK SGD THB TRY UAH ZAR"


def question(workspace: Workspace, place: str) -> Any:
    shown = workspace.on_screen()
    if shown.result.currency or MONETARY not in shown.result.data.features or shown.project.story.no_currency:
        return None
    answers = {code: f"{code} ({sign})" for code, sign in SIGNS.items()} | {_NONE: "Show no currency"}
    return ui.select(
        f"currency:{place}",
        None,
        answers | {code: code for code in _OTHERS.split()},
        placeholder="Which currency is this?",
        searchable=True,
        nothingFoundMessage="Type any other on the Data tab",
        size="xs",
        className="ask-currency",
        **ui.labelled("Which currency is this?"),
    )


def register(page: Page) -> None:
    @page.on_change("currency")
    def answer(workspace: Workspace, code: str | None, _place: str) -> None:
        project = workspace.project
        if code == _NONE:
            workspace.change(story=project.story.changed(no_currency=True))
        elif code:
            workspace.change(choices=replace(project.choices, currency=code))
