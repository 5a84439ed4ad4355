"""The part of the Export tab that chooses, counts and previews campaign lists."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import Input, Output, State, dcc, html, no_update
from numpy.typing import NDArray

from segmentation.campaigns import campaign_wording, destinations, holdout, places
from segmentation.campaigns.campaign import LISTED, Campaign
from segmentation.campaigns.campaign_wording import Reach
from segmentation.campaigns.destinations import TOOLS
from segmentation.errors import SegmentationError
from segmentation.exports import saving
from segmentation.exports.findings import Findings
from segmentation.segments.fitting import Segmentation
from segmentation.shop import csv_files
from segmentation.ui import components as ui
from segmentation.ui.page import Page, slow_area
from segmentation.ui.workspace import Workspace

TOOL, CHOSEN, CHOSEN_FOR, LISTS, PHONES = "export-tool", "export-chosen", "export-chosen-for", "export-lists", "phones"
_PERCENTS = {"": "None"} | {str(percent): f"{percent}% of each segment" for percent in (1, 2, 5, 10, 15, 20, 30, 50)}
_HASH_LENGTH = 64


@dataclass(frozen=True)
class Wishes:
    """Kept on the server, so that every download has the holdout that is on screen."""

    percent: float | None = None
    phone_country: str | None = None


@dataclass(frozen=True, eq=False)
class Outlook:
    """Every tool and every segment at once, so that choosing among them costs nothing."""

    tools: dict[str, tuple[Reach, list[pd.DataFrame]] | str]
    """The counts and each segment's first lines, or why the tool does not apply."""
    group_sizes: NDArray[np.intp] | None
    has_consent: bool


_wishes: WeakKeyDictionary[Workspace, Wishes] = WeakKeyDictionary()


def campaign_of(workspace: Workspace, names: list[str] | None = None) -> Campaign:
    wishes = _wishes.get(workspace, Wishes())
    return Campaign.of(workspace.on_screen().result, names, wishes.percent, wishes.phone_country)


def panel() -> html.Section:
    tools = ui.options({key: tool.title.split()[0] for key, tool in TOOLS.items()})
    country = ui.select("phone_country", "", {}, label="Default country for phone numbers", searchable=True)
    return ui.panel(
        "Campaign lists",
        dmc.SegmentedControl(
            id=TOOL, value="klaviyo", data=tools, color="brand", transitionDuration=0, **ui.labelled("Campaign tool")
        ),
        dmc.CheckboxGroup(id=CHOSEN, value=[], label="Segments", children=[]),
        dcc.Store(id=CHOSEN_FOR),
        html.Div(
            [
                ui.select("holdout", "", _PERCENTS, label="Hold out, to measure the campaign"),
                html.Div(country, id=PHONES, hidden=True),
            ],
            className="side-by-side",
        ),
        slow_area(LISTS),
        hint="A file for each segment, ready to import.",
        className="lists",
    )


def register(page: Page, tab: str) -> None:
    def wish(workspace: Workspace, **change: Any) -> None:
        _wishes[workspace] = replace(_wishes.get(workspace, Wishes()), **change)
        workspace.tell(None)

    @page.on_change("holdout")
    def set_holdout(workspace: Workspace, given: str | None) -> None:
        holdout.check_percent(percent := float(given or 0))
        wish(workspace, percent=percent or None)

    @page.on_change("phone_country")
    def set_country(workspace: Workspace, given: str | None) -> None:
        wish(workspace, phone_country=places.known_country(given) if given else None)

    @page.draw(
        tab,
        *(Output(ui.control_id(name), prop) for name in ("holdout", "phone_country") for prop in ("value", "data-was")),
        Output(ui.control_id("phone_country"), "data"),
        Output(PHONES, "hidden"),
        Output(CHOSEN, "children"),
        Output(CHOSEN, "value"),
        Output(CHOSEN_FOR, "data"),
        State(CHOSEN, "value"),
        State(CHOSEN_FOR, "data"),
    )
    def draw_controls(workspace: Workspace, chosen: list[str], chosen_for: Any) -> tuple[Any, ...]:
        campaign = campaign_of(workspace)
        result, has_phones = campaign.result, "phone" in campaign.result.data.table
        boxes = [dmc.Checkbox(label=name, value=str(i), size="sm") for i, name in enumerate(ui.segment_names(result))]
        segments = repr([segment.centre for segment in result.model.segments])
        return (
            *ui.held(f"{campaign.percent:g}" if campaign.percent else "").values(),
            *ui.held(campaign.phone_country or "").values(),
            ui.options({"": "Not set"} | (places.countries() if has_phones else {})),
            not has_phones,
            html.Div(boxes, className="buttons"),
            chosen if chosen_for == segments else [str(i) for i in range(result.k)],
            segments,
        )

    poll = f"{LISTS}-poll"

    @page.draw(
        tab,
        Output(LISTS, "children"),
        Output(poll, "max_intervals"),
        Input(poll, "n_intervals"),
        Input(TOOL, "value"),
        Input(CHOSEN, "value"),
    )
    def draw_lists(workspace: Workspace, polls: int | None, key: str, chosen: list[str]) -> tuple[Any, Any]:
        with workspace.lock:
            campaign = campaign_of(workspace)
            result = campaign.result
            job = workspace.task((LISTS, *result.model.names, _wishes.get(workspace)), lambda: _outlook(campaign))
        if not job.wait():
            return ui.working(job.progress), (polls or 0) + 1
        positions = [position for position in range(result.k) if str(position) in chosen]
        return _lists(result, job.result, key, positions) if job.result else ui.note(job.error), no_update

    def write_lists(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        campaign = campaign_of(workspace, options["segments"])
        destinations.write_lists(campaign, options["tool"], folder)
        saving.write_holdout(Findings(campaign.result, campaign=campaign), folder)

    for key in TOOLS:
        page.download(key)(write_lists)
    page.download("holdout")(lambda workspace, _, folder: destinations.write_holdout(campaign_of(workspace), folder))


def _outlook(campaign: Campaign) -> Outlook:
    tools: dict[str, tuple[Reach, list[pd.DataFrame]] | str] = {}
    for key, tool in TOOLS.items():
        try:
            tools[key] = Reach.of(campaign, tool), destinations.previews(campaign, tool)
        except SegmentationError as error:
            tools[key] = str(error)
    return Outlook(tools, campaign_wording.group_sizes(campaign) if campaign.percent else None, campaign.has_consent)


def _lists(result: Segmentation, outlook: Outlook, key: str, positions: list[int]) -> html.Div:
    if not positions:
        return html.Div(ui.note("Tick at least one segment."))
    found, sizes = outlook.tools[key], outlook.group_sizes
    parts = [ui.note(found)] if isinstance(found, str) else _tool(result, outlook, key, positions, *found)
    if sizes is not None:
        said = html.P(campaign_wording.holdout_sentence(sizes, positions))
        parts.append(html.Div([said, ui.download("Who is in which group (CSV)", "holdout", "link")], className="held"))
    return html.Div(parts, className="stack")


def _tool(
    result: Segmentation, outlook: Outlook, key: str, positions: list[int], reach: Reach, lines: list[pd.DataFrame]
) -> list[Any]:
    tool, names, sizes = TOOLS[key], ui.segment_names(result), outlook.group_sizes
    head = ["Segment", *campaign_wording.HEADINGS]
    rows = [[names[i], *(f"{n:,}" for n in reach.tally[i])] for i in positions]
    if sizes is not None:
        head.append("Can detect")
        rows = [[*row, campaign_wording.points(*sizes[i]) or "too few"] for row, i in zip(rows, positions, strict=True)]
    chosen = [result.model.names[i] for i in positions]
    button: Any = ui.download(f"Download for {tool.title.split()[0]}", key, "primary", tool=key, segments=chosen)
    shown = next((i for i in positions if reach.tally[i, LISTED]), None)
    button.disabled = shown is None
    cautions = [None if outlook.has_consent else campaign_wording.NO_CONSENT_COLUMN, reach.phone_caution(positions)]
    parts = [
        html.Div([html.P(reach.sentence(tool, positions), className="verdict"), button], className="offer"),
        *(ui.caution(text) for text in cautions if text),
        ui.table(head, rows),
        *([html.P(campaign_wording.CONSENT, className="hint")] if outlook.has_consent else []),
    ]
    if shown is not None:
        title = f"{csv_files.file_names(result.model.names)[shown]}.csv"
        parts.append(first_lines(title + (", hashed with SHA-256" if tool.for_ads else ""), lines[shown]))
    return parts


def first_lines(title: str, lines: pd.DataFrame) -> html.Div:
    """The top of a file, with each hash cut short."""
    rows = [[f"{cell[:6]}…" if len(cell) == _HASH_LENGTH else cell for cell in row] for row in lines.to_numpy()]
    table = ui.table(list(lines.columns), rows, "words")
    return html.Div([html.P(title, className="hint"), table], className="first-lines private")
