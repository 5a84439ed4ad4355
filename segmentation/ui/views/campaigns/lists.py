"""The part of the Campaigns tab that counts, previews, downloads and records the lists."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, html, no_update

from segmentation.campaigns import alphabet, holdout_size, list_files, list_wording, places
from segmentation.campaigns.campaign import Campaign, usual_name
from segmentation.campaigns.plan import Plan
from segmentation.campaigns.tools import TOOLS
from segmentation.common import formatting
from segmentation.common.formatting import count
from segmentation.errors import Doubt, SegmentationError
from segmentation.project import campaigning
from segmentation.project.keywords import to_day
from segmentation.project.project import Project
from segmentation.ui import components as ui
from segmentation.ui import groups
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.workspace import Workspace

HEADLINE, LISTS, PHONES = "campaign-headline", "campaign-lists", "phones"
_CONTROLS = ("tool", "holdout", "phone_country", "name", "sent", "days", "cost")
"""Each sets the field of `Plan` that has its name."""
_HASH_LENGTH = 64


def campaign_of(workspace: Workspace) -> Campaign:
    """Every segment with the holdout that is on screen, for the downloads that list everyone."""
    shown = workspace.on_screen()
    plan = campaigning.plan_of(shown.project, shown.result)
    return Campaign.of(shown.result, percent=plan.holdout, name=plan.name)


def change_plan(workspace: Workspace, **fields: Any) -> None:
    plan = campaigning.plan_of(workspace.project, workspace.on_screen().result)
    workspace.change(plan=replace(plan, **fields))


def panel() -> html.Section:
    def field(kind: Any, name: str, label: str, **props: Any) -> Any:
        return html.Div(ui.control(kind, f"plan:{name}", None, label=label, **props))

    number: dict[str, Any] = {"debounce": True, "hideControls": True, "allowNegative": False}
    fields = [
        field(dmc.Select, "tool", "Send with", data=_tools(), allowDeselect=False),
        field(dmc.Select, "holdout", "Hold out", allowDeselect=False),
        field(dmc.DatePickerInput, "sent", "Send date", **ui.CALENDAR),
        field(dmc.TextInput, "name", "Campaign name", debounce=True),
        field(dmc.NumberInput, "days", "Days to count", allowDecimal=False, **number),
        field(dmc.NumberInput, "cost", "Cost, in all", placeholder="Optional", thousandSeparator=",", **number),
    ]
    country = field(dmc.Select, "phone_country", "Default country for phone numbers", searchable=True)
    return ui.panel(
        "2. Download the lists",
        html.Div(fields, className="terms", id="campaign-terms"),
        html.Div(country, id=PHONES, hidden=True),
        slow_area(LISTS),
    )


def _tools() -> list[dict[str, str]]:
    return ui.options({key: tool.label for key, tool in TOOLS.items()})


def register(page: Page, tab: str) -> None:
    @page.on_change("plan")
    def set_field(workspace: Workspace, given: Any, field: str) -> None:
        change_plan(workspace, **{field: _read(field, given)})

    @page.on_change("list-encoding")
    def set_encoding(workspace: Workspace, encoding: str) -> None:
        workspace.reread(lambda choices: replace(choices, encoding=encoding))

    @page.on_change("record")
    def record(workspace: Workspace, key: str) -> None:
        workspace.change(**campaigning.recording(workspace.project, _planned(workspace, workspace.project, key)))

    def write_lists(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        project = workspace.on_screen().project
        campaign = _planned(workspace, project, options["tool"])
        if options.get("recorded"):  # where the record was refused, so are its lists
            campaigning.recording(project, campaign)
        list_files.write_lists(campaign, options["tool"], folder)
        list_files.write_holdout(campaign, folder)

    for key in TOOLS:
        page.download(key)(write_lists)

    @page.draw(
        tab,
        *(Output(ui.control_id(f"plan:{name}"), prop) for name in _CONTROLS for prop in ("value", "data-was")),
        Output(ui.control_id("plan:holdout"), "data"),
        Output(ui.control_id("plan:phone_country"), "data"),
        Output(ui.control_id("plan:sent"), "minDate"),
        Output(PHONES, "hidden"),
    )
    def draw_controls(workspace: Workspace) -> list[Any]:
        shown = workspace.on_screen()
        plan, data = campaigning.plan_of(shown.project, shown.result), shown.result.data
        key, share = plan.tool_for(data), "" if plan.holdout is None else f"{plan.holdout:g}"
        by_phone = TOOLS[key].way == "ads" and "phone" in data.table
        name, cost = plan.name or usual_name(shown.result), "" if plan.cost is None else plan.cost
        values = (key, share, plan.phone_country or "", name, str(plan.send_date(data)), plan.days, cost)
        percents = sorted({*holdout_size.PERCENTS, *filter(None, [plan.holdout])})
        return [
            *(each for value in values for each in ui.held(value).values()),
            ui.options({"": "As suggested", "0": "Nobody"} | {f"{percent:g}": f"{percent:g}%" for percent in percents}),
            ui.options({"": "Not set"} | (places.countries() if by_phone else {})),
            data.newest_order and str(data.newest_order),
            not by_phone,
        ]

    poll = f"{LISTS}-poll"

    @page.draw(
        tab,
        Output(LISTS, "children"),
        Output(HEADLINE, "children"),
        Output(poll, "max_intervals"),
        Input(poll, "n_intervals"),
    )
    def draw_lists(workspace: Workspace, polls: int | None) -> tuple[Any, ...]:
        with workspace.lock:
            project = workspace.on_screen().project
            key = (LISTS, bool(workspace.shop), *choices_in(workspace))
            job = workspace.task(key, lambda: _lists(workspace, project))
        if not job.wait():
            return ui.working(job.progress), no_update, (polls or 0) + 1
        return (*(job.result or (ui.note(job.error), "No list can be made yet.")), no_update)


def choices_in(workspace: Workspace) -> tuple[Any, ...]:
    """All that the lists depend on, beside the segments' members."""
    shown = workspace.on_screen()
    project = shown.project
    return (*shown.result.model.names, project.segments, project.audiences, project.plan, project.campaigns)


def _read(field: str, given: Any) -> Any:
    """A control's value. One that was emptied goes back to the usual."""
    if given is None or not str(given).strip():
        return getattr(Plan(), field)
    if field == "sent":
        return to_day(given[:10], "send date")
    try:
        return {"holdout": float, "cost": float, "days": int}.get(field, str)(given)
    except ValueError:
        raise SegmentationError(f"{formatting.quoted(str(given))} is not a number. Type one.") from None


def _planned(workspace: Workspace, project: Project, key: str) -> Campaign:
    if project.segments == () and not campaigning.ticked(project):
        raise SegmentationError("Tick at least one segment or audience.")
    campaign = campaigning.campaign_of(project, workspace.on_screen().result, [key], groups.facts(workspace))
    if project.plan.holdout is None:
        return replace(campaign, percent=holdout_size.starting_percent(campaign, project.plan.days) or None)
    return campaign


def _lists(workspace: Workspace, project: Project) -> tuple[html.Div, str]:
    result = workspace.on_screen().result
    plan = campaigning.plan_of(project, result)
    key = plan.tool_for(result.data)
    campaign, tool = _planned(workspace, project, key), TOOLS[key]
    filled = [position for position, rows in enumerate(campaign.listed(tool.way)) if len(rows)]
    doubt = alphabet.doubt(campaign, tool)
    left_out = f"{list_wording.left_out(campaign, tool)} {list_wording.overlap(campaign)}".strip()
    parts: list[Any] = [
        html.P(left_out) if left_out else None,
        _advice(holdout_size.advice(campaign, plan.days)) if filled else None,
        *(html.Div(ui.caution(said), className="private") for said in list_wording.cautions(campaign, key)),
        _question(doubt) if doubt else _downloads(project, campaign, key) if filled else None,
        _not_kept(workspace) if project.campaigns and not (workspace.shop or project.is_sample) else None,
    ]
    if filled:
        title = list_files.file_names(campaign)[filled[0]] + ", hashed with SHA-256" * (tool.way == "ads")
        parts.append(_first_lines(title, list_files.first_lines(campaign, tool, filled[0])))
    return html.Div([part for part in parts if part], className="stack"), list_wording.headline(campaign, tool)


def _advice(advice: holdout_size.Advice) -> html.Div:
    take = advice.suggested if not advice.is_enough else None
    button = ui.button(f"Hold out {take}%", "plan:holdout", str(take), "link") if take else None
    return html.Div([html.P([html.B(advice.verdict), " ", advice.explanation]), button], className="advice")


def _question(doubt: Doubt) -> html.Div:
    answers = [
        ui.button(answer.label, "list-encoding", str(answer.settings["encoding"]), title=answer.effect)
        for answer in doubt.answers
    ]
    return ui.caution(html.P(doubt.text), html.Div(answers, className="buttons private"))


def _downloads(project: Project, campaign: Campaign, key: str) -> html.Div:
    words = f"Download for {TOOLS[key].title}"
    # A download settles a suggested holdout, so that the next tool's lists leave out the same people.
    plain = ui.button(words, "plan:holdout", f"{campaign.percent or 0:g}", **_downloading(key))
    files = count(len(campaign.audiences), "list") + " and holdout.csv" * bool(campaign.percent)
    if "customer" not in campaign.result.data.choices.columns:
        return html.Div([plain], className="buttons")
    if any(each.name.casefold() == campaign.name.casefold() for each in project.campaigns):
        buttons = [ui.download(words, key, "primary", tool=key, recorded=True)]
        hint = "A campaign of this name is recorded, and its record never changes. For a new one, type a new name."
    else:
        recording = ui.button("Download and record", "record", key, "primary", **_downloading(key, recorded=True))
        buttons, hint = [recording, plain], f"You get {files}. Record the campaign to see later what it earned."
    return html.Div([html.Div(buttons, className="buttons"), html.P(hint, className="hint")], className="send")


def _not_kept(workspace: Workspace) -> html.Div:
    if workspace.shops:
        step = "Keeping it stores the record and the customers' data on this computer"
        button = ui.button("Keep this shop", "keep")
    else:
        step, button = "A project file holds the record", ui.download("Save project file", "project")
    return ui.caution(html.P(f"This shop is not kept, so a new record is lost when the app stops. {step}."), button)


def _downloading(key: str, **options: Any) -> dict[str, Any]:
    """Props for a button that makes its change first, and then downloads."""
    return {"data-download": key, "data-options": json.dumps({"tool": key, **options})}


def _first_lines(title: str, lines: pd.DataFrame) -> html.Details:
    """The top of a file, with each hash cut short."""
    rows = [[f"{cell[:6]}…" if len(cell) == _HASH_LENGTH else cell for cell in row] for row in lines.to_numpy()]
    table = html.Div(ui.table(list(lines.columns), rows, "words"), className="first-lines")
    return html.Details([html.Summary(f"The first lines of {title}"), table], className="method private")
