"""Why this many segments, how well they hold, and how k-means finds them."""

from typing import Any

from dash import ClientsideFunction, Input, Output, State, dcc, html

from segmentation.analyses.diagnostics import choices_of_k, lloyd_figures
from segmentation.analyses.diagnostics.choices_of_k import Option
from segmentation.analyses.diagnostics.silhouettes import silhouette_shapes
from segmentation.analyses.diagnostics.suitability import concerns
from segmentation.analyses.diagnostics.wording import ADVICE, STABILITY, holds
from segmentation.analyses.overview import wording
from segmentation.common.formatting import number, percent
from segmentation.segments.fitting import Segmentation
from segmentation.ui import components as ui
from segmentation.ui.page import Page, slow_area
from segmentation.ui.state.workspace import Workspace

TAB, TITLE = "choose-k", "Choose K"
FINDING, CONCERNS, TABLE, SHAPES = "k-verdict", "concerns", "k-table", "shapes"
FILM, STEP, PLAY, BACK, FORWARD, CLOCK = "film", "film-step", "film-play", "film-back", "film-forward", "film-clock"
INTRO, CAPTION, CLOUD, FALL = "film-intro", "film-caption", "film-cloud", "film-inertia"


def layout() -> list[Any]:
    buttons = [
        html.Button("Play", id=PLAY, className="button primary"),
        html.Button("Step back", id=BACK, className="button"),
        html.Button("Step on", id=FORWARD, className="button"),
        html.P(id=CAPTION, **ui.LIVE),
    ]
    return [
        html.Div(id=FINDING, className="lead"),
        slow_area(CONCERNS),
        slow_area(TABLE),
        ui.panel(
            "Silhouette of each customer",
            ui.graph(id=SHAPES, height=320),
            hint="Near 1, a customer is far nearer their own segment than any other. At 0 they are on a border.",
        ),
        ui.panel(
            "How it works",
            html.P(id=INTRO, className="hint"),
            html.Div(buttons, className="buttons"),
            html.Div([ui.graph(id=CLOUD, height=340), ui.graph(id=FALL, height=340)], className="split"),
            dcc.Store(id=FILM),
            dcc.Store(id=STEP, data=0),
            dcc.Interval(id=CLOCK, interval=800, disabled=True),
        ),
    ]


def register(page: Page) -> None:
    @page.draw(
        TAB, Output(FINDING, "children"), Output(SHAPES, "figure"), Output(FILM, "data"), Output(INTRO, "children")
    )
    def draw(workspace: Workspace) -> tuple[Any, ...]:
        result = workspace.on_screen().result
        film = lloyd_figures.film(result)
        verdict, grounds = f"The saved model has {result.k} segments.", None
        if result.swept:
            verdict, grounds = wording.verdict(result.swept), html.P(wording.evidence(result.swept))
        return [ui.finding(verdict), grounds], silhouette_shapes(result), film, film["intro"]

    page.slow(
        TAB,
        CONCERNS,
        _concerns,
        lambda _, found: [ui.caution(ADVICE[each]) for each in found],
        quietly=True,
    )
    page.slow(TAB, TABLE, choices_of_k.options, _tables)
    page.app.clientside_callback(
        ClientsideFunction("film", "show"),
        [Output(CLOUD, "figure"), Output(FALL, "figure"), Output(CAPTION, "children")],
        [Output(STEP, "data"), Output(CLOCK, "disabled"), Output(PLAY, "children")],
        [
            Input(FILM, "data"),
            Input(CLOCK, "n_intervals"),
            *(Input(button, "n_clicks") for button in (PLAY, BACK, FORWARD)),
        ],
        [State(STEP, "data"), State(CLOCK, "disabled")],
        prevent_initial_call=True,
    )


def _concerns(result: Segmentation) -> list[Any]:
    return concerns(result.points.scaled, result.swept.fits, result.k) if result.swept else []


def _tables(result: Segmentation, options: list[Option]) -> html.Div:
    def row(option: Option) -> list[Any]:
        shown: dict[str, Any] = {"aria-current": str(option.k == result.k).lower()}
        label = ui.button(f"{option.k}{' (shown)' * (option.k == result.k)}", "k", str(option.k), "link", **shown)
        return [
            [label if option.k > 1 else "1", *(html.Span(mark, className="badge") for mark in option.marks)],
            number(option.inertia),
            number(option.drop),
            "–" if option.silhouette is None else f"{option.silhouette:.2f}",
            f"{option.smallest:,} · {percent(option.smallest / len(result.assigned))}",
            percent(option.least_stable) if option.k > 1 else "–",
        ]

    own = next(option for option in options if option.k == result.k).stability
    held = [[name, percent(score), holds(score)] for name, score in zip(ui.segment_names(result), own, strict=True)]
    head = ["K", "Inertia", "Drop", "Silhouette", "Smallest segment", "Least stable"]
    return html.Div(
        [
            ui.panel(
                "Every K compared", ui.table(head, map(row, options)), hint=f"{wording.INERTIA} {wording.SILHOUETTE}"
            ),
            ui.panel(
                f"Stability at K = {result.k}",
                ui.table(["Segment", "Stability", "Verdict"], held),
                hint=STABILITY,
            ),
        ],
        className="split",
    )
