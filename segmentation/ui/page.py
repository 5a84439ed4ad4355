"""What a view uses to wire itself in: drawing, slow drawing, changes and downloads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.exceptions import PreventUpdate
from flask import g

from segmentation.errors import SegmentationError
from segmentation.project.files import File
from segmentation.segments.fitting import Segmentation
from segmentation.ui import components
from segmentation.ui.server.sessions import Sessions
from segmentation.ui.state.jobs import Job
from segmentation.ui.state.workspace import Workspace

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Writer = Callable[[Workspace, dict[str, Any], Path], object]


def trigger(tab: str) -> str:
    """The store that changes when a tab is open and out of date. A closed tab therefore does no work."""
    return f"{tab}-trigger"


def slow_area(area: str) -> html.Div:
    """Where `Page.slow` draws."""
    return html.Div(
        [html.Div(id=area, className="slow"), dcc.Interval(id=f"{area}-poll", interval=20, max_intervals=0)]
    )


@dataclass
class Page:
    app: Dash
    sessions: Sessions
    handlers: dict[str, Callable[..., object]] = field(default_factory=dict)
    downloads: dict[str, Writer] = field(default_factory=dict)

    def workspace(self, analysis: str) -> Workspace:
        return self.sessions.get(g.owner, analysis, keeps=g.keeps)

    def draw(self, tab: str, *wiring: Output | Input | State) -> Callable[[F], F]:
        """Call `function(workspace, *inputs, *states)` for its outputs whenever the tab needs drawing."""
        return self.after(tab, Input(trigger(tab), "data"), *wiring)

    def after(self, tab: str, cause: Input, *wiring: Output | Input | State) -> Callable[[F], F]:
        """Like `draw`, but when `cause` changes. Its value is not passed on."""

        def register(function: F) -> F:
            def callback(_cause: Any, *values: Any) -> Any:
                workspace = values[-1] and self.workspace(values[-1]["analysis"])
                if not workspace or not (workspace.shown or (workspace.stuck and tab == "data")):
                    raise PreventUpdate
                return function(workspace, *values[:-1])

            outputs = [part for part in wiring if isinstance(part, Output)]
            rest = [part for part in wiring if not isinstance(part, Output)]
            self.app.callback(*outputs, cause, *rest, State(trigger(tab), "data"), prevent_initial_call=True)(callback)
            return function

        return register

    def slow(
        self,
        tab: str,
        area: str,
        compute: Callable[..., T],
        render: Callable[[Segmentation, T], Any],
        *inputs: Input,
        quietly: bool = False,
    ) -> None:
        """Fill a `slow_area` with `render(result, compute(result, *inputs))`, showing progress meanwhile.

        If `compute` raises a `SegmentationError`, the area says why the view does not apply.
        """

        def job_of(workspace: Workspace, *values: Any) -> Job[tuple[Segmentation, T]]:
            with workspace.lock:
                result = workspace.on_screen().result
                key = (area, *result.model.names, *map(repr, values))
                return workspace.task(key, lambda: (result, compute(result, *values)))

        self.follow(tab, area, job_of, lambda found: render(*found), *inputs, quietly=quietly)

    def follow(
        self,
        tab: str,
        area: str,
        job_of: Callable[..., Job[Any]],
        render: Callable[[Any], Any],
        *inputs: Input,
        quietly: bool = False,
        failed: Callable[[str], Any] = components.note,
    ) -> None:
        """Fill a `slow_area` from the job that `job_of(workspace, *inputs)` gives, which a download may share."""
        poll = f"{area}-poll"

        @self.draw(tab, Output(area, "children"), Output(poll, "max_intervals"), Input(poll, "n_intervals"), *inputs)
        def draw(workspace: Workspace, polls: int | None, *values: Any) -> tuple[Any, Any]:
            if not (job := job_of(workspace, *values)).wait():
                return None if quietly else components.working(job.progress), (polls or 0) + 1
            return failed(job.error) if job.error else render(job.result), no_update

    def on_change(self, control: str) -> Callable[[F], F]:
        """Call `function(workspace, value)` when a `components.control` changes or a `components.button` is pressed.

        A control called `name:3` calls the function for `name`, with "3" as a third argument.
        """

        def register(function: F) -> F:
            self.handlers[control] = function
            return function

        return register

    def on_upload(self, control: str, function: Callable[[Workspace, tuple[File, ...]], object]) -> None:
        """Call a function with the files that a `components.upload` has sent."""

        @self.on_change(control)
        def arrived(workspace: Workspace, batch: str) -> None:
            incoming, workspace.incoming = workspace.incoming, None
            if not incoming or incoming[0] != batch or not incoming[1].files:
                raise SegmentationError("The upload did not arrive. Open the file again.")
            function(workspace, incoming[1].files)

    def download(self, kind: str) -> Callable[[Writer], Writer]:
        """Call `function(workspace, options, folder)` to write the files for a `components.download`."""

        def register(function: Writer) -> Writer:
            self.downloads[kind] = function
            return function

        return register
