"""The pieces that views are made of. The `data-` attributes are read by `assets/page.js`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from segmentation.common.charts import CONFIG, Figure, blank
from segmentation.common.progress import Progress
from segmentation.segments.fitting import Segmentation

# A calendar, and no typing: a typed 01/10 would be read month first.
CALENDAR: dict[str, Any] = {"valueFormat": "D MMM YYYY"}
LIVE: dict[str, Any] = {"aria-live": "polite"}


def control_id(name: str) -> dict[str, str]:
    return {"control": name}


def held(value: Any) -> dict[str, Any]:
    """A control's value, with a copy by which the page tells the analyst's changes from ours."""
    return {"value": value, "data-was": json.dumps(value)}


def control(kind: Any, name: str, value: Any, **props: Any) -> Any:
    """A Mantine input whose changes go to the function registered with `Page.on_change`."""
    return kind(id=control_id(name), **held(value), **props)


def options(labels: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"value": value, "label": label} for value, label in labels.items()]


def select(name: str, value: str | None, labels: Mapping[str, str], **props: Any) -> dmc.Select:
    return control(dmc.Select, name, value, data=options(labels), allowDeselect=False, **props)


def labelled(text: str) -> dict[str, Any]:
    """Props that name an element for screen readers."""
    return {"aria-label": text}


def _button(text: Any, look: str, data: dict[str, str], **props: Any) -> html.Button:
    props |= {f"data-{key}": value for key, value in data.items()}
    return html.Button(text, className=f"button {look}", **props)


def button(text: Any, name: str, value: str = "", look: str = "", **props: Any) -> html.Button:
    """`look` is empty, `primary` or `link`."""
    return _button(text, look, {"change": name, "value": value}, **props)


def upload(text: Any, name: str, look: str = "", **props: Any) -> html.Button:
    return _button(text, look, {"upload": name}, **props)


def download(text: Any, kind: str, look: str = "", label: str | None = None, **wanted: Any) -> html.Button:
    props = labelled(label) if label else {}
    return _button(text, look, {"download": kind, "options": json.dumps(wanted)}, **props)


def go_to(text: Any, tab: str, look: str = "link") -> html.Button:
    return _button(text, look, {"tab": tab})


def panel(title: Any, *children: Any, hint: Any = None, aside: Any = None, className: str = "") -> html.Section:
    head = html.Header([html.H2(title), aside], className="panel-head")
    return html.Section(
        [head, html.P(hint, className="hint") if hint else None, *children], className=f"panel {className}"
    )


def graph(figure: Figure | None = None, height: int | str = 280, **props: Any) -> dcc.Graph:
    return dcc.Graph(figure=figure or blank(), config=CONFIG, responsive=True, style={"height": height}, **props)


def table(head: Sequence[Any], rows: Iterable[Sequence[Any]], className: str = "") -> html.Div:
    """The first column is a label, and the others are figures, unless `className` has `words`."""
    body = [html.Tr([html.Th(row[0], scope="row"), *map(html.Td, row[1:])]) for row in rows]
    grid = html.Table([html.Thead(html.Tr([html.Th(title, scope="col") for title in head])), html.Tbody(body)])
    return html.Div(grid, className=f"table {className}", tabIndex=0)


def segment_name(name: str, colour: str) -> html.Span:
    return html.Span([html.Span(className="dot", style={"background": colour}), name], className="segment-name")


def segment_names(result: Segmentation) -> list[html.Span]:
    return [segment_name(segment.name, segment.colour) for segment in result.model.segments]


def finding(text: Any, **props: Any) -> html.H2:
    return html.H2(text, className="finding", **props)


def note(text: Any) -> html.P:
    return html.P(text, className="note")


def caution(*children: Any) -> html.Div:
    return html.Div(list(children), className="caution")


def working(progress: Progress) -> html.Div:
    bar = html.Progress(value=f"{progress.fraction:.2f}", max=1, **labelled(progress.text))
    return html.Div([html.Span(f"{progress.text}…"), bar], className="working")
