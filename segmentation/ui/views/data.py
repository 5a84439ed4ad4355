"""What was understood of the file, how to change it, and the receipt."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import Output, html

from segmentation.analyses.moves import change_wording
from segmentation.analyses.overview import wording
from segmentation.common.formatting import count
from segmentation.intake.files.delimited import ENCODINGS
from segmentation.intake.files.opening import ALL_SHEETS
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.order_file import History
from segmentation.intake.roles import columns
from segmentation.intake.statuses import no_sale_statuses
from segmentation.project.running import Run
from segmentation.shop import csv_files
from segmentation.shop.choices import ANSWERS, ROLES, Choices, Roles
from segmentation.ui import components as ui
from segmentation.ui.attempts import Stuck
from segmentation.ui.page import Page
from segmentation.ui.workspace import Workspace

TAB, TITLE = "data", "Data"
TOP, COLUMNS, READING = "data-top", "data-columns", "data-reading"
_TITLES = {
    "date_order": "Dates",
    "decimal": "Numbers",
    "amount_is": "The amount is",
    "overlap": "Rows in two files",
    "zero_is": "Customer 0 is",
}


def layout() -> list[Any]:
    return [
        html.Div(id=TOP, className="stack"),
        html.Div([html.Div(id=COLUMNS), html.Div(id=READING, className="stack")], className="split"),
    ]


def register(page: Page) -> None:
    @page.draw(TAB, Output(TOP, "children"), Output(COLUMNS, "children"), Output(READING, "children"))
    def draw(workspace: Workspace) -> tuple[Any, ...]:
        stuck, run = workspace.stuck, _run(workspace)
        top = _problem(stuck, workspace.shown) if stuck else _receipt(workspace.on_screen())
        if not run.text:
            return top, None, None
        return top, _columns(run.text, _roles(run)), _reading(run, run.text)

    @page.on_change("choice")
    def choose(workspace: Workspace, value: str | None, option: str) -> None:
        workspace.reread(lambda choices: choices.answered(option, value or None))

    @page.on_change("role")
    def give_role(workspace: Workspace, role: str, position: str) -> None:
        run = _run(workspace)
        if run.text:
            header, found = run.text.headers[int(position)], _roles(run)
            workspace.reread(lambda choices: choices.with_role(header, role, found))

    @page.on_change("statuses")
    def count_statuses(workspace: Workspace, counted: list[str]) -> None:
        skipped = tuple(status for status in _statuses(_run(workspace)) if status not in counted)
        workspace.reread(lambda choices: replace(choices, count_status=tuple(counted), skip_status=skipped))

    page.on_change("forget")(lambda workspace, _: workspace.reread(lambda _: Choices()))

    @page.download("left-out")
    def left_out(workspace: Workspace, options: dict[str, Any], folder: Path) -> None:
        data = workspace.on_screen().result.data
        if data.source:
            csv_files.write_csv(
                data.source.left_out(data.as_of, options.get("reason"), data.lookback), folder / "left-out-rows.csv"
            )


def _run(workspace: Workspace) -> Run:
    return workspace.stuck.run if workspace.stuck else workspace.on_screen()


def _roles(run: Run) -> Roles:
    if run.source:
        return run.source.choices.columns
    return columns.find_roles(run.text, run.project.choices.columns)[0] if run.text else {}


def _statuses(run: Run) -> dict[str, int]:
    return run.source.statuses if isinstance(run.source, History) else {}


def _problem(stuck: Stuck, shown: Run | None) -> html.Section:
    asked = stuck.question
    answers = (
        [ui.button(text, f"choice:{asked.option}", v, "primary") for v, text in asked.answers.items()] if asked else []
    )
    afresh = ui.button("Fit afresh, without the saved model", "afresh") if stuck.run.project.model else None
    back = ui.button(f"Go back to {shown.project.title} as it was", "cancel", look="link") if shown else None
    return ui.panel(
        f"{'A question' if answers else 'Something to fix'} in {stuck.run.project.title}",
        html.P(stuck.problem, id="question", role="alert"),
        html.Div([*answers, afresh, back], className="buttons"),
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
        html.Li(note) for note in (*(data.source.notes if data.source else ()), *change_wording.cautions(shown.result))
    ]
    return [
        ui.finding(wording.receipt_sentence(data)),
        ui.panel(
            "Receipt",
            html.Div(
                [
                    ui.table(["Rows of the file", "Rows", "Money", "Left out"], rows, "receipt"),
                    html.Ul(notes, className="notes"),
                ],
                className="split",
            ),
            hint="What is used and what is left out add up to the file, to the cent. Money is net of refunds.",
        ),
    ]


def _columns(text: TextTable, roles: Roles) -> html.Section:
    role_of = {header: role for role, headers in reversed(roles.items()) for header in headers}
    numeric = [] if columns.is_order_file(roles) else columns.numeric_columns(text, roles)
    rows = [
        [
            header,
            ui.select(
                f"role:{position}",
                role_of.get(header, ""),
                {"": "Other feature" if header in numeric else "No role"} | ROLES,
                size="xs",
                className="given" if header in role_of else "",
                **ui.labelled(f"Role of {header}"),
            ),
            html.Span(" · ".join(list(dict.fromkeys(text.sample[header]))[:3])[:120], className="values private"),
        ]
        for position, header in enumerate(text.headers)
    ]
    hint = "Give two columns the same amount role to add them up, such as online and offline spend."
    return ui.panel("Columns", ui.table(["Column", "Role", "Values in the file"], rows, "words"), hint=hint)


def _reading(run: Run, text: TextTable) -> list[Any]:
    given = run.project.choices
    found, part = run.source.choices if run.source else given, text.parts[0]
    controls = []
    if part.sheets:
        sheets = {sheet: sheet for sheet in part.sheets} | {ALL_SHEETS: "All with the same columns"}
        controls.append(ui.select("choice:sheet", given.sheet or part.sheet, sheets, label="Sheet"))
    if part.encoding:
        controls.append(ui.select("choice:encoding", part.encoding, ENCODINGS, label="Encoding"))
    controls += [
        ui.select(
            f"choice:{option}", getattr(found, option) or "", {"": "As the file shows"} | ANSWERS[option], label=title
        )
        for option, title in _TITLES.items()
        if getattr(found, option) or option in ("date_order", "decimal")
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
    forget = ui.button("Undo my changes", "forget", look="link") if given != Choices() else None
    panels = [ui.panel("How the file is read", html.Div(controls, className="fields"), aside=forget)]
    if statuses := _statuses(run):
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
        panels.append(ui.panel("Statuses that count as a sale", group))
    return panels
