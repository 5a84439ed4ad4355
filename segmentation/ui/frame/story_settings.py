"""The analyst's say over the story: its title and look, its sections, and the three things to do."""

import re
from typing import Any

import dash_mantine_components as dmc
from dash import Output, html

from segmentation.common.story_choices import COLOUR, MAX_TITLE, MAX_TO_DO, TITLE, read_logo
from segmentation.exports import story
from segmentation.exports.story import Story
from segmentation.ui import components as ui
from segmentation.ui.frame import currency
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.findings import story_job
from segmentation.ui.state.workspace import Workspace

LOOK, CONTENT = "story-look", "story-content"
_SWATCHES = ["#5a63e6", "#0b5cad", "#0b7a75", "#2f7d32", "#c2410c", "#b42346", "#22273a"]


def layout() -> list[Any]:
    return [html.Div(id=LOOK, className="stack"), slow_area(CONTENT)]


def register(page: Page, tab: str) -> None:
    page.draw(tab, Output(LOOK, "children"))(_look)
    page.follow(tab, CONTENT, story_job, _content)
    page.on_change("story-title")(lambda workspace, title: _choose(workspace, title=title))
    page.on_change("no-logo")(lambda workspace, _: _choose(workspace, logo=""))
    page.on_upload("logo", lambda workspace, files: _choose(workspace, logo=read_logo(files[0].path)))
    page.on_change("suggested-to-do")(lambda workspace, _: _choose(workspace, to_do=()))

    @page.on_change("story-accent")
    def colour(workspace: Workspace, typed: str) -> None:
        if re.fullmatch(COLOUR, typed):  # it is sent at each key
            _choose(workspace, accent=typed)

    @page.on_change("story-section")
    def tick(workspace: Workspace, wanted: list[str], name: str) -> None:
        others = [each for each in workspace.project.story.leave_out if each != name]
        _choose(workspace, leave_out=others if wanted else [*others, name])

    @page.on_change("to-do-audience")
    def pick(workspace: Workspace, audience: str, position: str) -> None:
        _set_to_do(workspace, int(position), audience, "")

    @page.on_change("to-do")
    def reword(workspace: Workspace, text: str, position: str) -> None:
        _set_to_do(workspace, int(position), None, text)


def _choose(workspace: Workspace, **choices: Any) -> None:
    workspace.change(story=workspace.project.story.changed(**choices))


def _set_to_do(workspace: Workspace, position: int, audience: str | None, text: str) -> None:
    """Editing one fixes all three, in the order in which they are shown."""
    job, choices = story_job(workspace), workspace.project.story
    job.wait(None)
    words = {each.audience: each.text for each in choices.to_do}
    shown = [each.audience for each in story.things_to_do(job.result.suggestions, choices)] if job.result else []
    if position < len(shown):
        if audience in shown:
            shown[shown.index(audience)] = shown[position]
        shown[position] = audience or shown[position]
        words |= {} if audience else {shown[position]: text}
        _choose(workspace, to_do=[{"audience": each, "text": words.get(each, "")} for each in shown])


def _look(workspace: Workspace) -> list[Any]:
    choices = workspace.on_screen().project.story
    title = ui.control(
        dmc.TextInput,
        "story-title",
        choices.title,
        label="Title",
        placeholder=f"Such as: Your shop, {TITLE.lower()}",
        debounce=True,
        inputProps={"maxLength": MAX_TITLE},
    )
    accent = ui.control(
        dmc.ColorInput,
        "story-accent",
        choices.accent,
        label="Accent colour",
        swatches=_SWATCHES,
        withPicker=False,
        withEyeDropper=False,
        closeOnColorSwatchClick=True,
        w=170,
    )
    logo: list[Any] = [ui.upload("Change the logo" if choices.logo else "Add a logo", "logo")]
    if choices.logo:
        logo += [
            html.Img(src=f"data:image/png;base64,{choices.logo}", alt="Logo"),
            ui.button("Remove", "no-logo", look="link"),
        ]
    return [currency.question(workspace, "export"), title, html.Div([accent, *logo], className="buttons look")]


def _content(told: Story) -> html.Div:
    present = {chapter.name for chapter in (*told.chapters, *told.appendix)}
    boxes = [
        ui.control(
            dmc.CheckboxGroup,
            f"story-section:{name}",
            [name] * (name in present),
            children=dmc.Checkbox(label=title, value=name, size="xs"),
        )
        for name, title in story.titles().items()
        if name in present or name in told.choices.leave_out
    ]
    parts = [html.Fieldset([html.Legend("Sections", className="label"), html.Div(boxes, className="chapters")])]
    if story.TO_DO in present:
        reset = ui.button("Back to the suggestions", "suggested-to-do", look="link") if told.choices.to_do else None
        parts.append(html.Fieldset([html.Legend("Things to do", className="label"), *_to_do(told), reset]))
    return html.Div(parts, className="stack")


def _to_do(told: Story) -> list[html.Div]:
    audiences = {action.audience: action.audience for action in told.suggestions}
    return [
        html.Div(
            [
                ui.select(
                    f"to-do-audience:{i}", action.audience, audiences, size="xs", **ui.labelled(f"Audience {i + 1}")
                ),
                ui.control(
                    dmc.Textarea,
                    f"to-do:{i}",
                    action.text,
                    size="xs",
                    debounce=True,
                    autosize=True,
                    inputProps={"maxLength": MAX_TO_DO},
                    **ui.labelled(f"Thing to do {i + 1}"),
                ),
                html.P(" · ".join(f"{each.value} {each.label}" for each in told.stakes(action)), className="hint"),
            ],
            className="to-do",
        )
        for i, action in enumerate(story.things_to_do(told.suggestions, told.choices))
    ]
