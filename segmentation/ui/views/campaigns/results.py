"""The part of the Campaigns tab that shows what each recorded campaign earned."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, html

from segmentation.campaigns.records import Record
from segmentation.campaigns.results import measuring, section
from segmentation.common import formatting
from segmentation.common.sections import Section
from segmentation.shop.customers import Customers
from segmentation.ui import components as ui
from segmentation.ui import sections
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.jobs import Job
from segmentation.ui.state.workspace import Workspace

NEWS, WHICH, RESULT, WAITING = "campaign-news", "campaign-shown", "campaign-result", "campaigns-waiting"
_ANCHOR = "campaign-earned"
_NONE = "Record a campaign when you download its lists. Once you add a later export, its result appears here."


def panel() -> html.Section:
    which = dmc.Select(id=WHICH, allowDeselect=False, w=340, **ui.labelled("Campaign"))
    head = html.Header([html.H2("3. See what it earned", id=_ANCHOR), which], className="panel-head")
    return html.Section([head, html.Div(id=WAITING, className="stack"), slow_area(RESULT)], className="stack")


def register(page: Page, tab: str) -> None:
    @page.on_change("forget-campaign")
    def forget(workspace: Workspace, name: str) -> None:
        workspace.change(campaigns=tuple(each for each in workspace.project.campaigns if each.name != name))

    @page.draw(
        tab,
        Output(WHICH, "data"),
        Output(WHICH, "value"),
        Output(WHICH, "display"),
        Output(WAITING, "children"),
        State(WHICH, "data"),
        State(WHICH, "value"),
    )
    def draw_campaigns(workspace: Workspace, before: Any, chosen: str | None) -> tuple[Any, ...]:
        shown = workspace.on_screen()
        records, begun = shown.project.campaigns, _begun(workspace)
        options = ui.options({each.name: f"{each.name}, {formatting.day(each.sent)}" for each in begun})
        waiting = [_waiting(each, shown.result.data) for each in records if each not in begun]
        return (
            options,
            chosen if options == before else begun[0].name if begun else None,
            "block" if begun[1:] else "none",
            waiting if records else ui.note(_NONE),
        )

    def job_of(workspace: Workspace, name: str | None = None) -> Job[tuple[str, Section] | None]:
        with workspace.lock:
            shown, begun = workspace.on_screen(), _begun(workspace)
            record = next((each for each in begun if each.name == name), begun[0] if begun else None)
            records, data = shown.project.campaigns, shown.result.data

            def tell() -> tuple[str, Section] | None:
                return (record.name, section.section(measuring.measure(record, data, records))) if record else None

            return workspace.task((RESULT, record, records), tell)

    page.follow(tab, RESULT, job_of, _result, Input(WHICH, "value"))
    page.follow(tab, NEWS, job_of, _news, quietly=True, failed=lambda error: error)


def _begun(workspace: Workspace) -> list[Record]:
    """The campaigns that the orders reach, the latest first."""
    shown = workspace.on_screen()
    orders = shown.result.data.orders
    begun = [each for each in shown.project.campaigns if orders and measuring.has_begun(each, orders)]
    return sorted(begun, key=lambda each: each.sent)[::-1]


def _waiting(record: Record, data: Customers) -> html.Div:
    needed = "Add a later export" if data.orders else "It takes an export of dated orders"
    said = (
        f"{formatting.quoted(record.name)} is recorded, as sent on {formatting.day(record.sent)}. {needed} to see its "
        f"result, which is complete on {formatting.day(record.last_day)}."
    )
    return html.Div([html.P(said), _forget(record.name)], className="note waiting")


def _result(found: tuple[str, Section] | None) -> html.Div | None:
    return found and html.Div([sections.render(found[1]), _forget(found[0])], className="stack")


def _news(found: tuple[str, Section] | None) -> list[Any] | None:
    return found and [f"{found[1].headline} ", html.A("See its result", href=f"#{_ANCHOR}")]


def _forget(name: str) -> html.Details:
    sure = ui.button(f"Delete {formatting.quoted(name)} for good", "forget-campaign", name)
    return html.Details([html.Summary("Delete this record"), sure], className="method")
