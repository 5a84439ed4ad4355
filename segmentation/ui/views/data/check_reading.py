"""“Check the reading”: every open question about a file on one screen, beside what the proposed answers give."""

import json
from typing import Any

from dash import html

from segmentation.common.formatting import cut_short
from segmentation.errors import Answer, Doubt, Question
from segmentation.intake.doubts import accepting
from segmentation.intake.preview import Preview, Worked
from segmentation.intake.roles.assigning import is_order_file
from segmentation.project.running import Run
from segmentation.shop.choices import ROLES, TABLE_ROLES
from segmentation.ui import components as ui
from segmentation.ui.page import Page
from segmentation.ui.state.workspace import Workspace

_WIDEST_CELL = 40


def register(page: Page) -> None:
    @page.on_change("accept")
    def accept(workspace: Workspace, _: str) -> None:
        doubts = _doubts(workspace)
        workspace.reread(lambda choices: accepting(choices, doubts))

    @page.on_change("answer")
    def answer(workspace: Workspace, chosen: str) -> None:
        offered = {_value(doubt, each): doubt.settings(each) for doubt in _doubts(workspace) for each in doubt.answers}
        if chosen in offered:  # a second click finds the question gone
            workspace.reread(lambda choices: choices.given(offered[chosen]))

    @page.on_change("pick")
    def pick(workspace: Workspace, header: str, role: str) -> None:
        if question := workspace.stuck and workspace.stuck.question:
            found = question.preview.choices.columns
            workspace.reread(
                lambda choices: (
                    choices.with_role(header, role, found) if header else choices.answered(f"column:{role}", ())
                )
            )


def screen(question: Question, run: Run, ways_out: list[Any]) -> html.Section:
    preview: Preview | None = question.preview
    proposed = sum(bool(doubt.proposal) for doubt in question.doubts)
    complete = proposed == len(question.doubts)
    accept = ui.button("Accept and go on" if complete else "Accept what is proposed", "accept", look="primary")
    unsettled = "Answer the question to go on." if len(question.doubts) == 1 else "Answer the questions to go on."
    head = html.Header(
        [
            html.Div(
                [
                    html.H2(f"Check the reading of {run.project.title}"),
                    html.P((preview and preview.outcome) or unsettled, className="finding"),
                ]
            ),
            html.Div([accept if proposed else None, *ways_out], className="ways"),
        ]
    )
    doubts = html.Div([_doubt(doubt) for doubt in question.doubts], id="question", className="stack", role="alert")
    evidence = []
    if preview and run.text:
        evidence = [_first_rows(preview, run.text.headers), _worked(preview.worked) if preview.worked else None]
    return html.Section([head, html.Div([doubts, html.Div(evidence, className="stack")])], className="check-reading")


def _doubts(workspace: Workspace) -> tuple[Doubt, ...]:
    return question.doubts if (question := workspace.stuck and workspace.stuck.question) else ()


def _value(doubt: Doubt, answer: Answer) -> str:
    return json.dumps([doubt.key, answer.label])


def _doubt(doubt: Doubt) -> html.Div:
    answers = [
        ui.button(
            [
                html.Span(answer.label, className="what"),
                html.Span("Proposed", className="badge") if answer.proposed else None,
                html.Span(answer.effect, className="hint") if answer.effect else None,
            ],
            "answer",
            _value(doubt, answer),
            "answer proposed" if answer.proposed else "answer",
        )
        for answer in sorted(doubt.answers, key=lambda answer: not answer.proposed)
    ]
    return html.Div([html.P(doubt.text), *answers], className="panel doubt private")


def _first_rows(preview: Preview, headers: tuple[str, ...]) -> html.Section:
    roles = preview.choices.columns
    main = ("date", "price" if "price" in roles and "amount" not in roles else "amount")
    picks = [
        ui.select(
            f"pick:{role}",
            roles[role][0] if roles.get(role) else "",
            {"": "None"} | {header: header for header in headers},
            label=ROLES[role],
            size="xs",
            searchable=True,
        )
        for role in ("customer", *(main if is_order_file(roles) else TABLE_ROLES))
    ]
    role_of = {header: role for role, own in reversed(roles.items()) for header in own}
    head = [
        [html.Span(ROLES[role_of[header]], className="badge") if header in role_of else None, html.Div(header)]
        for header in preview.first_rows
    ]
    rows = zip(*preview.first_rows.values(), strict=True)
    return ui.panel(
        "The file's first rows",
        html.Div(picks, className="picks"),
        ui.table(head, [[cut_short(cell, _WIDEST_CELL) for cell in row] for row in rows], "words first-rows private"),
    )


def _worked(worked: Worked) -> html.Section:
    rows = [[*(cut_short(cell, _WIDEST_CELL) for cell in cells), counts] for *cells, counts in worked.rows]
    figures = [html.Div([html.Dt(title), html.Dd(value)]) for title, value in worked.figures.items()]
    return ui.panel(
        f"One customer, worked through: {worked.customer}",
        html.Dl(figures),
        ui.table([*worked.headers, "Counts as"], rows, "words"),
        html.P(f"The figures include their {worked.more_rows:,} earlier rows.", className="hint")
        if worked.more_rows
        else None,
        className="worked private",
    )
