"""The first screen: the finding, a card for each segment, the scatter, and the plots that pick K."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Input, Output, State, ctx, dcc, html
from dash.exceptions import PreventUpdate

from segmentation.analyses.forecast import section as forecast
from segmentation.analyses.overview import k_plots, scatter, wording
from segmentation.analyses.overview.wording import Card
from segmentation.common import charts
from segmentation.common.formatting import money, percent
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import MAX_ACTION, MAX_NAME
from segmentation.shop import features
from segmentation.ui import components as ui
from segmentation.ui import customer_story
from segmentation.ui.frame import currency
from segmentation.ui.page import Page, trigger
from segmentation.ui.state.workspace import Workspace

TAB, TITLE = "overview", "Overview"
AHEAD = "card-ahead"
HEADLINE, CARDS, SCATTER, SAMPLED, ELBOW, SILHOUETTE = "headline", "cards", "scatter", "sampled", "elbow", "silhouette"
AXES, AXES_FOR = ("axis-x", "axis-y", "axis-z"), "axes-for"
POINT, CLOSE, PICKED, CAMERA = "point", "point-close", "picked", "camera"
ASIDE = "overview-aside"
ROOMY_K = 3


def layout() -> list[Any]:
    axes = [
        dmc.Select(
            id=axis, size="xs", leftSection=axis[-1].upper(), allowDeselect=False, **ui.labelled(f"{axis[-1]} axis")
        )
        for axis in AXES
    ]
    return [
        html.Div([ui.finding(None, id=HEADLINE), html.Div(id=ASIDE)], className="lead"),
        html.Div(id=CARDS),
        ui.panel(
            "Customers by segment",
            ui.graph(id=SCATTER, height="100%"),
            html.P(id=SAMPLED, className="hint"),
            html.Div(
                [html.Button("Close", id=CLOSE, className="button link"), html.Div(id=POINT, className="stack")],
                id="point-card",
            ),
            aside=html.Div([*axes, *(dcc.Store(id=store) for store in (AXES_FOR, PICKED, CAMERA))], className="axes"),
            className="cloud",
        ),
        _curve("Elbow", ELBOW, wording.INERTIA, "Look for the bend."),
        _curve("Silhouette", SILHOUETTE, wording.SILHOUETTE, "Higher is better."),
    ]


def register(page: Page) -> None:
    page.on_change("name")(lambda workspace, name, position: workspace.edit(int(position), name=name))
    page.on_change("action")(lambda workspace, action, position: workspace.edit(int(position), action=action))
    for plot in (ELBOW, SILHOUETTE):
        page.app.clientside_callback(
            ClientsideFunction("page", "pickK"),
            Output(plot, "clickData"),
            Input(plot, "clickData"),
            prevent_initial_call=True,
        )

    for function, event, store in (("turned", "relayoutData", CAMERA), ("picked", "clickData", PICKED)):
        page.app.clientside_callback(
            ClientsideFunction("scatter", function),
            Output(store, "data"),
            Input(SCATTER, event),
            prevent_initial_call=True,
        )

    @page.draw(
        TAB,
        Output(HEADLINE, "children"),
        Output(ASIDE, "children"),
        Output(CARDS, "children"),
        Output(CARDS, "className"),
        Output(ELBOW, "figure"),
        Output(SILHOUETTE, "figure"),
        Output(POINT, "children", allow_duplicate=True),
    )
    def draw(workspace: Workspace) -> tuple[Any, ...]:
        result = workspace.on_screen().result
        cards: list[Any] = [_card(result, position, card) for position, card in enumerate(wording.cards(result))]
        if (aside := currency.question(workspace, TAB)) is None:
            aside = html.Span("Figures are for a typical customer.", className="hint")
        look = "cards roomy" if result.k <= ROOMY_K else "cards in-rows"
        if result.k > ROOMY_K:
            cards = [_head(result), *cards]
        return wording.headline(result), aside, cards, look, k_plots.elbow(result), k_plots.silhouette(result), None

    # After the cards, because the first screen must not wait for a forecast.
    @page.after(TAB, Input(CARDS, "className"), Output({AHEAD: ALL}, "children"))
    def look_ahead(workspace: Workspace) -> list[Any]:
        result = workspace.on_screen().result
        if len(ctx.outputs_list) != result.k or not _looks_ahead(result):  # other cards are on their way
            raise PreventUpdate
        spends, said = workspace.kept((AHEAD, result.days_ahead), lambda: forecast.on_cards(result))
        title, colours = _ahead(result), [segment.colour for segment in result.model.segments]
        if not sum(spends):
            return [_bar(title, 0, "", "–", colour, said) for colour in colours]
        shares = [spend / sum(spends) for spend in spends]
        amounts = [f"≈{money(spend, result.currency, short=True)}" for spend in spends]
        return [_bar(title, *each, said) for each in zip(shares, amounts, map(percent, shares), colours, strict=True)]

    # After the cards, because drawing in 3D holds up the browser.
    @page.after(
        TAB,
        Input(CARDS, "className"),
        Output(SCATTER, "figure"),
        Output(SAMPLED, "children"),
        Output(AXES_FOR, "data"),
        *(Output(axis, prop) for prop in ("value", "data") for axis in AXES),
        *(Input(axis, "value") for axis in AXES),
        State(AXES_FOR, "data"),
        State(CAMERA, "data"),
        State(trigger(TAB), "data"),
    )
    def draw_scatter(
        workspace: Workspace, x: str, y: str, z: str, axes_for: list[str] | None, camera: Any, cause: dict[str, Any]
    ) -> tuple[Any, ...]:
        result = workspace.on_screen().result
        offered = [*result.points.profiled, *result.model.features]
        picked = [axis for axis in (x, y, z) if axis in offered]
        axes = (
            picked if picked and (axes_for == offered or ctx.triggered_id in AXES) else list(result.model.features[:3])
        )
        labels = {feature: features.label(feature) for feature in offered}
        choices = [ui.options(labels | ({"": "None"} if position else {})) for position in range(3)]
        figure = scatter.scatter(result, axes, identities=not cause.get("presenting"), camera=camera)
        return figure, scatter.caption(result, axes), offered, *[*axes, "", ""][:3], *choices

    @page.after(TAB, Input(CLOSE, "n_clicks"), Output(POINT, "children"), Input(PICKED, "data"))
    def explain(workspace: Workspace, picked: dict[str, int]) -> Any:
        return (
            customer_story.of_row(workspace.on_screen().result, picked["row"]) if ctx.triggered_id == PICKED else None
        )


def _curve(title: str, plot: str, meaning: str, in_brief: str) -> html.Section:
    """A low window has room only for the brief hint."""
    aside = html.Span(
        [html.Span(f"{in_brief} ", className="brief"), "Click to pick K."], className="hint", title=meaning
    )
    return ui.panel(title, ui.graph(id=plot, height="100%"), hint=meaning, aside=aside, className="curve")


def _looks_ahead(result: Segmentation) -> bool:
    return features.EXPECTED_SPEND in result.forecast_features


def _ahead(result: Segmentation) -> str:
    return f"Next {result.days_ahead} days"


def _bar(title: str, share: float, amount: str, percent: str, colour: str, hint: str | None = None) -> list[html.Span]:
    fill = html.Span(style={"width": f"{min(share, 1) if share > 0 else 0:.1%}", "background": colour})
    figures = [html.Span([amount, html.I(" · ")]), html.B(percent)] if amount else percent
    return [html.Span(title, title=hint), html.Span(fill, className="track"), html.Span(figures, title=hint)]


def _head(result: Segmentation) -> html.Div:
    """Over the cards when they are rows. Each card keeps its own labels for a screen reader."""
    shares = ["Customers", *["Revenue"] * ("revenue" in result.segments)]
    shares += [_ahead(result)] * _looks_ahead(result)
    typical = [features.label(feature) for feature in wording.typical_features(result)]
    parts = [
        html.Span("Segment", className="name"),
        html.Div(list(map(html.Span, shares)), className="shares"),
        html.Div(list(map(html.Span, typical)), className="typical"),
        html.Span("What to do", className="action"),
    ]
    hidden: dict[str, Any] = {"aria-hidden": "true"}
    return html.Div(parts, className="card-head", **hidden)


def _card(result: Segmentation, position: int, card: Card) -> html.Article:
    def editable(part: str, value: str, most: int) -> Any:
        props = {
            "aria-label": f"{part.capitalize()} of segment {position + 1}",
            "inputProps": {"maxLength": most},
        }
        return ui.control(
            dmc.Textarea,
            f"{part}:{position}",
            value,
            debounce=True,
            autosize=True,
            variant="unstyled",
            className=f"editable {part}",
            **props,
        )

    def bar(title: str, share: float, amount: str, percent: str) -> html.Div:
        return html.Div(_bar(title, share, amount, percent, card.colour), className="share")

    row = result.segments.iloc[position]
    bars = [bar("Customers", row["share"], card.customers, card.share)]
    if card.revenue and card.revenue_share:
        bars.append(bar("Revenue", row["revenue_share"], card.revenue, card.revenue_share))
    if _looks_ahead(result):
        waiting = _bar(_ahead(result), 0, "", "…", card.colour)
        bars.append(html.Div(waiting, id={AHEAD: position}, className="share ahead"))
    return html.Article(
        [
            html.Span(
                position + 1,
                className="number",
                style={"background": card.colour, "color": charts.ink_on(card.colour)},
            ),
            editable("name", card.name, MAX_NAME),
            ui.download("CSV", "segments", "link save", f"Download {card.name} as CSV", only=[position]),
            html.P(card.sentence, className="sentence"),
            html.Div(bars, className="shares"),
            html.Div([html.Div([html.B(value), html.Span(what)]) for value, what in card.typical], className="typical"),
            editable("action", card.action, MAX_ACTION),
        ],
        className="card",
        title=card.sentence,
    )
