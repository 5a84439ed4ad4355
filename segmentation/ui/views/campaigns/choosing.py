"""The part of the Campaigns tab in which audiences are ticked, built and counted."""

import json
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Output, html

from segmentation.analyses.customers.facts import Facts
from segmentation.campaigns import audiences, list_wording, ready
from segmentation.campaigns.address_book import LISTED, AddressBook
from segmentation.campaigns.audiences import Audience
from segmentation.campaigns.tools import TOOLS, lacking
from segmentation.errors import SegmentationError
from segmentation.project import campaigning
from segmentation.project.project import Project
from segmentation.shop.conditions import Group
from segmentation.shop.features import MONETARY
from segmentation.ui import components as ui
from segmentation.ui import groups
from segmentation.ui.condition_builder import Builder
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.jobs import Job
from segmentation.ui.state.workspace import Workspace
from segmentation.ui.views.campaigns.lists import change_plan, choices_in

ROWS, READY, EDITOR = "audience-rows", "audiences-ready", "audience-editor"
BUILDER = Builder("audience-condition", "audience:condition")
_SEGMENT, _AUDIENCE = "segment:", "audience:"
_FIELDS = ("ticks", "audience:name", "audience:top", "audience:by")


def add_audience(workspace: Workspace, audience: Audience) -> None:
    workspace.change(**campaigning.adding(workspace.project, audience))


def offer(text: str, audience: Audience, look: str = "") -> html.Button:
    wanted = json.dumps(vars(audience) | {"condition": str(audience.condition)})
    return ui.button(text, "add-audience", wanted, look)


def panel() -> html.Section:
    number: dict[str, Any] = {"hideControls": True, "allowNegative": False, "allowDecimal": False}
    fields = [
        ui.control(dmc.TextInput, "audience:name", "", label="Audience name", debounce=True),
        ui.control(
            dmc.NumberInput, "audience:top", "", label="Only the best", placeholder="All", debounce=True, **number
        ),
        ui.select("audience:by", None, {}, label="By"),
    ]
    editor = [
        html.Div(fields, className="terms private"),
        BUILDER.layout(),
        html.Div(
            [ui.button("Done", "edit-audience"), ui.button("Delete this audience", "delete-audience", look="link")],
            className="buttons",
        ),
    ]
    return ui.panel(
        "1. Choose who",
        ui.control(dmc.CheckboxGroup, "ticks", [], children=slow_area(ROWS), **ui.labelled("Who gets the campaign")),
        html.Div(editor, id=EDITOR, hidden=True),
        slow_area(READY),
        aside=offer("+ New audience", Audience("New audience")),
    )


def register(page: Page, tab: str) -> None:
    BUILDER.register(page, groups.facts)

    @page.on_change("add-audience")
    def add(workspace: Workspace, wanted: str) -> None:
        add_audience(workspace, Audience(**json.loads(wanted)))

    @page.on_change("audience-of-listed")
    def add_listed(workspace: Workspace, query: str) -> None:
        add_audience(workspace, audiences.of_group(groups.listed(workspace, query)))

    @page.on_change("ticks")
    def tick(workspace: Workspace, ticks: list[str]) -> None:
        """A campaign goes to whole segments or to audiences: the first tick of one kind clears the other."""
        project, names = workspace.project, workspace.on_screen().result.model.names
        segments = tuple(name for name in names if _SEGMENT + name in ticks)
        chosen = tuple(each.name for each in project.audiences if _AUDIENCE + each.name in ticks)
        if segments and chosen:
            segments, chosen = (segments, ()) if campaigning.ticked(project) else ((), chosen)
        everyone = chosen or len(segments) == len(names)
        workspace.change(segments=None if everyone else segments, plan=replace(project.plan, audiences=chosen))

    page.on_change("edit-audience")(lambda workspace, name: change_plan(workspace, editing=name or None))
    page.on_change("delete-audience")(lambda workspace, _: workspace.change(**campaigning.editing(workspace.project)))

    @page.on_change("audience")
    def edit(workspace: Workspace, given: Any, field: str) -> None:
        if not (audience := campaigning.being_edited(workspace.project)):
            return
        if field == "top":
            changed = replace(audience, top=int(given)) if given else replace(audience, top=None, by=None)
        else:
            changed = replace(audience, **{field: given})
        workspace.change(**campaigning.editing(workspace.project, changed))

    @page.draw(
        tab,
        *(Output(ui.control_id(name), prop) for name in _FIELDS for prop in ("value", "data-was")),
        Output(ui.control_id("audience:by"), "data"),
        Output(ui.control_id("audience:by"), "disabled"),
        Output(BUILDER.id, "data", allow_duplicate=True),
        Output(EDITOR, "hidden"),
    )
    def draw_controls(workspace: Workspace) -> list[Any]:
        shown, facts = workspace.on_screen(), groups.facts(workspace)
        project, edited = shown.project, campaigning.being_edited(shown.project)
        ticks = [_AUDIENCE + each.name for each in campaigning.ticked(project)]
        segments = project.segments if project.segments is not None else () if ticks else shown.result.model.names
        audience = edited or Audience("None")
        values = [*ticks, *(_SEGMENT + name for name in segments)], audience.name, audience.top or ""
        numbers = {title: label for title, label in facts.offered.items() if facts.kinds[title] == "number"}
        return [
            *(each for v in (*values, audience.by or audiences.usual_ranking(facts)) for each in ui.held(v).values()),
            ui.options(numbers),
            not audience.top,
            BUILDER.data(audience.condition),
            not edited,
        ]

    def count_rows(workspace: Workspace) -> Job[html.Div]:
        with workspace.lock:
            project = workspace.on_screen().project
            return workspace.task((ROWS, *choices_in(workspace)), lambda: _rows(project, groups.facts(workspace)))

    def find_ready(workspace: Workspace) -> Job[list[Audience]]:
        with workspace.lock:
            names = workspace.on_screen().result.model.names
            return workspace.task((READY, *names), lambda: ready.ready_audiences(groups.facts(workspace)))

    page.follow(tab, ROWS, count_rows, lambda table: table)
    page.follow(tab, READY, find_ready, _ready, quietly=True)


def _rows(project: Project, facts: Facts) -> html.Div:
    result, data = facts.result, facts.result.data
    tool, has_money = TOOLS[project.plan.tool_for(data)], MONETARY in data.features
    reachable = None
    if not lacking(data, tool):
        reachable = AddressBook.of(data).outcomes(tool.way, result.labels, project.plan.phone_country) == LISTED

    def row(audience: Audience, label: Any, tick: str, *more: Any) -> list[Any]:
        box = [dmc.Checkbox(label=label, value=tick + audience.name, size="sm"), *more]
        try:
            rows = audiences.members(audience, facts).rows if audience.top else facts.rows(audience.condition)
        except SegmentationError as error:
            return [[*box, html.P(str(error), className="problem private")], *"–" * (2 + has_money)]
        size: Any = groups.link(f"{len(rows):,}", Group(audience.name, audience.condition))
        if audience.top:
            rows = (rows if reachable is None else rows[reachable[rows]])[: audience.top]
            size = html.Span([f"{len(rows):,} of ", size])
        revenue = [list_wording.spent(data, rows)] if has_money else []
        return [box, size, *revenue, "–" if reachable is None else f"{reachable[rows].sum():,}"]

    def described(audience: Audience) -> html.P:
        edit = ui.button("Edit", "edit-audience", audience.name, "link", **ui.labelled(f"Edit {audience.name}"))
        return html.P([list_wording.described(audience, data.currency), " ", edit], className="hint private")

    segments = zip(result.model.names, ui.segment_names(result), strict=True)
    rows = [row(audiences.of_segment(name), label, _SEGMENT) for name, label in segments]
    rows += [row(each, each.name, _AUDIENCE, described(each)) for each in project.audiences]
    return ui.table(["Segment or audience", "Customers", *["Revenue"] * has_money, "Reachable"], rows, "who")


def _ready(found: list[Audience]) -> html.Div | None:
    buttons = [offer(f"+ {audience.name}", audience, "add") for audience in found]
    return html.Div([html.Span("Ready to use:", className="hint"), *buttons], className="buttons") if found else None
