"""Present: the story, a step at a time, over the whole screen. `assets/present.js` turns the steps."""

from typing import Any

from dash import html

from segmentation.common import charts
from segmentation.exports.story import IN_SHORT, Chapter, Story
from segmentation.ui import components as ui
from segmentation.ui import sections
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.findings import story_job

TAB = "story"
"""To `Page.draw` it is a tab like any other."""
STEPS = "steps"
_TYPE_SIZE = 15


def buttons() -> list[html.Button]:
    return [
        html.Button("Present", className="button present"),
        html.Button("Stop presenting (Esc)", id="stop-presenting", className="button stop-presenting"),
    ]


def layout() -> html.Div:
    controls = [
        html.Button("Explore the dashboard", id="explore", className="button link", title="With no customer named"),
        html.Button("←", id="step-back", className="button", **ui.labelled("Back")),
        html.Span(id="step", **ui.LIVE),
        html.Button("→", id="step-on", className="button", **ui.labelled("Next")),
        html.Button("Stop (Esc)", className="button stop-presenting"),
    ]
    return html.Div(
        [slow_area(STEPS), html.Nav(controls)], id=TAB, role="main", tabIndex=-1, **ui.labelled("The story")
    )


def register(page: Page) -> None:
    page.follow(TAB, STEPS, story_job, _steps)


def _steps(story: Story) -> html.Div:
    accent, logo = story.choices.accent, story.choices.logo
    bands = [html.Span(style={"flex": each.share, "background": each.colour}) for each in story.bands]
    cover = [
        html.H1(story.title),
        html.P(story.headline, className="main-finding"),
        html.P(story.scope),
        html.Div(bands, className="bands"),
        html.P([ui.segment_name(each.label, each.colour) for each in story.bands], className="key"),
    ]
    findings = html.Ol(list(map(html.Li, story.in_short)))
    steps = [
        html.Section(cover, className="step cover"),
        *[html.Section([ui.finding(IN_SHORT), findings], className="step in-short")] * bool(story.chapters),
        *(_step(story, chapter, chapter.title) for chapter in story.chapters),
        *(_step(story, chapter, f"Appendix · {chapter.title}") for chapter in story.appendix),
    ]
    shades = {
        "--brand": accent,
        "--on-light": charts.readable(accent),
        "--on-dark": charts.blend(accent, "#ffffff", 0.55),
    }
    mark = html.Img(src=f"data:image/png;base64,{logo}", alt="Logo") if logo else None
    return html.Div([*steps, mark], className="steps", style=shades)


def _step(story: Story, chapter: Chapter, kicker: str) -> html.Section:
    section = chapter.section
    actions = [
        html.Div(
            [
                html.P(f"{number}. {action.audience}", className="kicker"),
                html.H3(action.text),
                html.P(action.why, className="more why"),
                *(html.P([html.B(each.value), each.label]) for each in story.stakes(action)),
            ],
            className="panel action",
        )
        for number, action in enumerate(section.actions, 1)
    ]
    exhibits = [sections.exhibit(each, story.choices.accent, _TYPE_SIZE) for each in section.exhibits[:2]]
    parts: list[Any] = [
        html.P(kicker, className="kicker"),
        ui.finding(section.headline),
        section.lead and html.P(section.lead, className="more"),
        sections.key_figures(section),
        html.Div(actions or exhibits, className="shown"),
        section.notes and html.P(" ".join(section.notes), className="hint"),
    ]
    return html.Section([part for part in parts if part], className=f"step {chapter.name}-step")
