"""A condition on the page: a chip for each of its terms, and a form that adds one."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from segmentation.errors import SegmentationError
from segmentation.shop.conditions import EVERYONE, Condition, Kind, all_of, compare, parse, sentence
from segmentation.ui import components as ui
from segmentation.ui.page import Page
from segmentation.ui.state.workspace import Workspace

_BLANKS = {"blank": "is blank", "not blank": "is not blank"}
_TESTS = {
    "text": {"in": "is", "not in": "is not", "contains": "contains", "not contains": "does not contain", **_BLANKS},
    "number": {
        **{">": "is more than", ">=": "is at least", "<": "is less than", "<=": "is at most"},
        **{"between": "is between", "in": "is", "not in": "is not", **_BLANKS},
    },
    "date": {"between": "is between", ">=": "is on or after", "<=": "is on or before", "in": "is", **_BLANKS},
    "flag": {"yes": "is yes", "no": "is no"},
}
_FIELDS = ("values", "words", "low", "high", "first", "last")
_INSIDE: dict[str, Any] = {"comboboxProps": {"withinPortal": False}}  # or a click on an option would close the form


class Columns(Protocol):
    """What a condition may be about."""

    @property
    def kinds(self) -> Mapping[str, Kind]: ...
    @property
    def offered(self) -> Mapping[str, str]: ...
    def values(self, title: str, words: str) -> Mapping[str, int]: ...
    def check(self, condition: Condition) -> list[str]: ...


@dataclass(frozen=True)
class Builder:
    """Its store, `id`, holds the condition: `data` writes that, and `condition` reads it."""

    id: str
    control: str = ""
    """If given, each edit also goes, as text, to the function that `Page.on_change` has under this name."""
    say: Callable[[Condition, str | None], str] = sentence

    @staticmethod
    def data(condition: Condition, **more: Any) -> dict[str, Any]:
        return {"condition": str(condition), **more}

    @staticmethod
    def condition(data: dict[str, Any] | None) -> Condition:
        return parse(data["condition"]) if data else EVERYONE

    def layout(self, add: str = "Add a condition", hint: str = "", condition: Condition = EVERYONE) -> html.Div:
        part = self._part
        number: dict[str, Any] = {"hideControls": True, "thousandSeparator": ",", "allowedDecimalSeparators": ["."]}
        fields = [
            dmc.MultiSelect(
                id=part("values"),
                label="Any of",
                placeholder="Type to find a value",
                searchable=True,
                filter={"function": "asGiven"},
                nothingFoundMessage="No such value",
                className="private",
                # Beside the form, as it stays open for more picks and would cover the Add button.
                comboboxProps=_INSIDE["comboboxProps"] | {"position": "right-start", "offset": 20},
            ),
            dmc.TextInput(id=part("words"), label="Text", className="private"),
            dmc.NumberInput(id=part("low"), label="Number", **number),
            dmc.NumberInput(id=part("high"), label="and", **number),
            dmc.TextInput(id=part("first"), label="Date", inputProps={"type": "date"}),
            dmc.TextInput(id=part("last"), label="and", inputProps={"type": "date"}),
        ]
        typed = dmc.TextInput(
            id=part("typed"), placeholder="frequency >= 3 or monetary > 500", **ui.labelled("Condition")
        )
        form = [
            html.P(hint, className="hint") if hint else None,
            dmc.Select(id=part("column"), label="Column", searchable=True, allowDeselect=False, **_INSIDE),
            dmc.Select(id=part("test"), label="Condition", allowDeselect=False, **_INSIDE),
            *(
                html.Div(field, id=part(f"{name}-box"), hidden=True)
                for name, field in zip(_FIELDS, fields, strict=True)
            ),
            html.Details([html.Summary("Or type it, with and, or and not"), typed]),
            html.P(id=part("problem"), role="alert", className="problem private"),
            html.Button("Add", id=part("add"), className="button primary"),
        ]
        adder = dmc.Popover(
            [
                dmc.PopoverTarget(f"+ {add}", boxWrapperProps={"component": "button", "className": "button add"}),
                dmc.PopoverDropdown(html.Div(form, className="builder-form")),
            ],
            id=part("form"),
            position="bottom-start",
            shadow="md",
            trapFocus=True,
            returnFocus=True,
            keepMounted=True,  # a button that is mounted anew counts its clicks from 0, and Dash misses the next
        )
        store = dcc.Store(id=self.id, data=self.data(condition))
        return html.Div([html.Div(id=part("chips"), className="chips"), adder, store], className="builder")

    def register(self, page: Page, columns_of: Callable[[Workspace], Columns]) -> None:
        part, value = self._part, Output(self.id, "data", allow_duplicate=True)
        column, test = part("column"), part("test")

        def on(*wiring: Any) -> Callable[[Callable[..., Any]], None]:
            """The function gets the workspace first. The form rests while no analysis is open."""

            def register(function: Callable[..., Any]) -> None:
                @page.app.callback(*wiring, State("state", "data"), prevent_initial_call=True)
                def callback(*values: Any) -> Any:
                    if not values[-1] or not (workspace := page.workspace(values[-1]["analysis"])).shown:
                        raise PreventUpdate
                    return function(workspace, *values[:-1])

            return register

        @on(Output(part("chips"), "children"), Input(self.id, "data"))
        def chips(workspace: Workspace, data: dict[str, Any]) -> list[html.Span]:
            currency = workspace.on_screen().result.data.currency
            return [self._chip(term, currency) for term in dict.fromkeys(self.condition(data).terms)]

        @on(value, Input({part("remove"): ALL}, "n_clicks"), State(self.id, "data"))
        def remove(_: Workspace, clicks: list[int | None], data: dict[str, Any]) -> Any:
            if not ctx.triggered[0]["value"]:
                raise PreventUpdate
            gone = ctx.triggered_id[part("remove")]
            return self._edited(all_of(term for term in self.condition(data).terms if _key(term) != gone))

        @on(Output(column, "data"), Output(column, "value"), Input(part("form"), "opened"))
        def offer_columns(workspace: Workspace, opened: bool) -> Any:
            return (ui.options(columns_of(workspace).offered), no_update) if opened else (no_update, None)

        @on(Output(test, "data"), Output(test, "value"), *self._fields(Output), Input(column, "value"))
        def offer_tests(workspace: Workspace, title: str | None) -> Any:
            tests = _TESTS[columns_of(workspace).kinds[title]] if title else {}
            return ui.options(tests), next(iter(tests), None), [], *[""] * (len(_FIELDS) - 1)

        @on(*(Output(part(f"{name}-box"), "hidden") for name in _FIELDS), Input(test, "value"), State(column, "value"))
        def show_fields(workspace: Workspace, chosen: str | None, title: str | None) -> Any:
            shown = _fields_of(columns_of(workspace).kinds[title], chosen) if title and chosen else ()
            return [name not in shown for name in _FIELDS]

        values = part("values")

        @on(Output(values, "data"), Input(values, "searchValue"), Input(column, "value"), State(values, "value"))
        def offer_values(workspace: Workspace, words: str | None, title: str | None, picked: list[str] | None) -> Any:
            columns = columns_of(workspace)
            found = columns.values(title, words or "") if title and columns.kinds[title] == "text" else {}
            labels = {each: f"{each} ({size:,})" for each, size in found.items()}
            return ui.options(labels | {each: each for each in picked or () if ctx.triggered_id == values})

        @on(
            value,
            Output(part("form"), "opened"),
            Output(part("problem"), "children"),
            Output(part("typed"), "value"),
            Input(part("add"), "n_clicks"),
            Input(part("typed"), "n_submit"),
            State(self.id, "data"),
            *(State(each, "value") for each in (part("typed"), column, test)),
            *self._fields(State),
        )
        def add(workspace: Workspace, _: int, __: int, data: dict[str, Any], typed: str | None, *form: Any) -> Any:
            columns = columns_of(workspace)
            try:
                added = parse(typed) if typed and typed.strip() else _filled_in(columns, *form)
                columns.check(added)
            except SegmentationError as error:
                return no_update, no_update, str(error), no_update
            return self._edited(all_of(dict.fromkeys((self.condition(data) & added).terms))), False, None, ""

        page.app.clientside_callback(ClientsideFunction("builder", "edited"), Input(self.id, "data"))

    def _part(self, name: str) -> str:
        return f"{self.id}-{name}"

    def _fields(self, wire: type[Output] | type[State]) -> list[Any]:
        return [wire(self._part(name), "value") for name in _FIELDS]

    def _edited(self, condition: Condition) -> dict[str, Any]:
        return self.data(condition, control=self.control)

    def _chip(self, term: Condition, currency: str | None) -> html.Span:
        said = self.say(term, currency)
        remove = html.Button("×", id={self._part("remove"): _key(term)}, **ui.labelled(f"Remove: {said}"))
        return html.Span([html.Span(said, className="private"), remove], className="chip")


def _key(term: Condition) -> str:
    """A chip is known by what it says, so that two quick clicks never remove its neighbour."""
    return hashlib.sha256(str(term).encode()).hexdigest()[:16]


def _fields_of(kind: Kind, test: str) -> tuple[str, ...]:
    if kind == "flag" or test in _BLANKS:
        return ()
    if kind == "text":
        return ("words",) if "contains" in test else ("values",)
    return {"number": ("low", "high"), "date": ("first", "last")}[kind][: 1 + (test == "between")]


def _filled_in(columns: Columns, title: str | None, test: Any, *fields: Any) -> Condition:
    if not title or not test:
        raise SegmentationError("Pick a column first.")
    kind = columns.kinds[title]
    if kind == "flag":
        return compare(title, "in", test)
    given = [fields[_FIELDS.index(name)] for name in _fields_of(kind, test)]
    if not any(each in (None, "", []) for each in given):
        with suppress(ValueError):  # a field gives "2500.00" as text, and "-" while a number is being typed
            values = [each for one in given for each in (one if isinstance(one, list) else [one])]
            values = sorted(map(float, values)) if kind == "number" else sorted(values)
            found = compare(title, test.removeprefix("not "), *values)
            return ~found if test.startswith("not ") else found
    raise SegmentationError("Fill in the value to compare with.")
