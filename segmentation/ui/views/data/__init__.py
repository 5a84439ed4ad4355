"""What was understood of the file, how to change it, and the receipt."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, html

from segmentation.analyses.drift.wording import cautions
from segmentation.analyses.overview import wording
from segmentation.common.formatting import count, quoted
from segmentation.intake.files.delimited import ENCODINGS
from segmentation.intake.files.opening import ALL_SHEETS
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.order_file import History
from segmentation.intake.orders.statuses import kind_headers, no_sale_statuses, status_word
from segmentation.intake.roles import assigning
from segmentation.project.running import Run
from segmentation.shop import csv_files
from segmentation.shop.choices import ANSWERS, Choices
from segmentation.ui import components as ui
from segmentation.ui.page import Page
from segmentation.ui.state.attempts import Stuck
from segmentation.ui.state.workspace import Workspace
from segmentation.ui.views.data import check_reading, column_roles

TAB, TITLE = "data", "Data"
TOP, READING = "data-top", "data-reading"
_TITLES = {
    "date_order": "Dates",
    "decimal": "Numbers",
    "amount_is": "The amount is",
    "cost_is": "The cost or profit is",
    "discount_is": "The discount is",
    "no_currency": "Rows that name no currency",
    "shared_email": "Ids under one e-mail address",
    "leading_zeros": "00027 or #27 in one file, 27 in another",
    "swapped_dates": "Dates that a spreadsheet swapped",
    "file_in_cents": "A file in cents",
    "overlap": "Rows that stand twice",
    "sales_are": "Sales are",
    "zero_is": "Customer 0 is",
}


def layout() -> list[Any]:
    return [
        html.Div(id=TOP, className="stack"),
        html.Div([column_roles.layout(), html.Div(id=READING, className="stack")], className="split"),
    ]


def register(page: Page) -> None:
    check_reading.register(page)

    @page.draw(TAB, Output(TOP, "children"), Output(READING, "children"))
    def draw(workspace: Workspace) -> tuple[Any, ...]:
        stuck, run, found = workspace.stuck, _run(workspace), _found(workspace)
        top = _problem(stuck, workspace.shown) if stuck else _receipt(workspace.on_screen())
        return top, _reading(run, run.text, found, _statuses(workspace)) if run.text else None

    @page.draw(
        TAB,
        Output(column_roles.TABLE, "children"),
        Output(column_roles.PANEL, "hidden"),
        Input(column_roles.SEARCH, "value"),
    )
    def list_columns(workspace: Workspace, search: str | None) -> tuple[Any, bool]:
        text = _run(workspace).text
        return column_roles.listing(text, _found(workspace).columns, search or "") if text else None, not text

    @page.on_change("choice")
    def choose(workspace: Workspace, value: str | None, option: str) -> None:
        workspace.reread(lambda choices: choices.answered(option, value or None))

    @page.on_change("role")
    def give_role(workspace: Workspace, role: str, position: str) -> None:
        run = _run(workspace)
        if run.text:
            header, found = run.text.headers[int(position)], _found(workspace).columns
            name, beside = role.removesuffix(column_roles.BESIDE), role.endswith(column_roles.BESIDE)
            workspace.reread(lambda choices: choices.with_role(header, name, found, beside=beside))

    @page.on_change("statuses")
    def count_statuses(workspace: Workspace, counted: list[str]) -> None:
        skipped = tuple(status for status in _statuses(workspace) if status not in counted)
        workspace.reread(lambda choices: replace(choices, count_status=tuple(counted), skip_status=skipped))

    page.on_change("forget")(lambda workspace, _: workspace.reread(lambda choices: Choices(where=choices.where)))

    @page.download("left-out")
    def left_out(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        data = workspace.on_screen().result.data
        if data.source:
            csv_files.write_csv(
                data.source.left_out(data.as_of, options.get("reason"), data.lookback), folder / "left-out-rows.csv"
            )


def _run(workspace: Workspace) -> Run:
    return workspace.stuck.run if workspace.stuck else workspace.on_screen()


def _found(workspace: Workspace) -> Choices:
    """How the file on the Data tab is read, as far as that is known."""
    run, question = _run(workspace), workspace.stuck and workspace.stuck.question
    if question and question.preview:
        return question.preview.choices
    if run.source:
        return run.source.choices
    given = run.project.choices
    return replace(given, columns=assigning.find_roles(run.text, given.columns)[0]) if run.text else given


def _statuses(workspace: Workspace) -> dict[str, int]:
    run, question = _run(workspace), workspace.stuck and workspace.stuck.question
    if isinstance(run.source, History):
        return run.source.statuses
    if question or not run.text:  # which statuses count is not known before the file has been read through
        return question.preview.statuses if question and question.preview else {}
    rows = Counter[str]()
    for header in kind_headers(_found(workspace).columns):
        for value, held in run.text.values(header).items():
            rows[status_word(value)] += held
    return {status: held for status, held in rows.items() if status}


def _problem(stuck: Stuck, shown: Run | None) -> html.Section:
    afresh = ui.button("Fit afresh, without the saved model", "afresh") if stuck.run.project.model else None
    back = ui.button(f"Go back to {shown.project.title} as it was", "cancel", look="link") if shown else None
    if stuck.question:
        return check_reading.screen(stuck.question, stuck.run, [afresh, back])
    return ui.panel(
        f"Something to fix in {stuck.run.project.title}",
        html.P(stuck.problem, id="question", role="alert"),
        html.Div([afresh, back], className="buttons"),
        hint="The other tabs still show the earlier analysis." if shown else None,
        className="question",
    )


def _receipt(shown: Run) -> list[Any]:
    data = shown.result.data
    reasons = [line.reason for line in data.receipt.left_out]
    links = [
        None,
        *(ui.download("Download rows", "left-out", "link", f"Download rows: {r}", reason=r) for r in reasons),
        None,
    ]
    rows = [[*row, link] for row, link in zip(wording.receipt_rows(data), links, strict=True)]
    notes = [
        html.Li(note, className="private")
        for note in (*(data.source.notes[1:] if data.source else ()), *cautions(shown.result))
    ]
    return [
        ui.finding(wording.receipt_sentence(data)),
        ui.panel(
            "Receipt",
            html.Div(
                [
                    ui.table(["What became of the rows", "Rows", "Money", "Left out"], rows, "receipt"),
                    html.Ul(notes, className="notes"),
                ],
                className="split",
            ),
            hint="Every row is either used or left out for a reason. The money adds up to the cent, after refunds.",
        ),
    ]


def _reading(run: Run, text: TextTable, found: Choices, statuses: dict[str, int]) -> list[Any]:
    given, part = run.project.choices, text.parts[0]
    overlap = run.source.overlap if isinstance(run.source, History) else None
    controls = []
    if part.sheets:
        sheets = {sheet: sheet for sheet in part.sheets} | {ALL_SHEETS: "All with the same columns"}
        controls.append(ui.select("choice:sheet", given.sheet or part.sheet, sheets, label="Sheet"))
    if part.encoding:
        controls.append(ui.select("choice:encoding", part.encoding, ENCODINGS, label="Encoding"))
    controls += [
        ui.select(
            f"choice:{option}", getattr(found, option) or "", {"": "Found from the file"} | ANSWERS[option], label=title
        )
        for option, title in _TITLES.items()
        if getattr(found, option)
        or option in ("date_order", "decimal")
        or (option == "overlap" and overlap and overlap.files)
    ]
    controls.append(
        ui.control(
            dmc.TextInput,
            "choice:currency",
            found.currency or "",
            label="Currency",
            debounce=True,
            placeholder="Not stated. Type a code such as GBP",
        )
    )
    forget = ui.button("Undo my changes", "forget", look="link") if given != Choices(where=given.where) else None
    panels = [ui.panel("How the file is read", html.Div(controls, className="fields"), aside=forget)]
    if overlap and overlap.disagreements:
        files = {name: name for name in overlap.files}
        winner = ui.select("choice:prefer_file", overlap.files[0], files, label="The file that wins")
        hint = f"The files disagree on {count(overlap.disagreements, 'order')}. {quoted(overlap.files[0])} won."
        panels.append(ui.panel("Orders in two files", winner, hint=hint))
    if statuses:
        skipped = no_sale_statuses(found)
        boxes = [
            dmc.Checkbox(label=f"{status} ({count(rows, 'row')})", value=status) for status, rows in statuses.items()
        ]
        counted = [status for status in statuses if status not in skipped]
        group = ui.control(
            dmc.CheckboxGroup,
            "statuses",
            counted,
            children=html.Div(boxes, className="boxes"),
            **ui.labelled("Statuses"),
        )
        panels.append(ui.panel("Statuses that count", group))
    return panels
