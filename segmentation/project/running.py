"""The one road from a project to its segments, which repeats only the steps that a change touches."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from segmentation.common import threads
from segmentation.forecast.model import HORIZON, check_horizon
from segmentation.intake.customer_table import CustomerTable
from segmentation.intake.doubts import accepting
from segmentation.intake.files.opening import read
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.order_file import History
from segmentation.intake.reading import understand
from segmentation.project.project import Project
from segmentation.project.storage.cache import Cache
from segmentation.project.words import identity, with_words
from segmentation.segments import fitting, points, refitting, scoring
from segmentation.segments.fitting import Segmentation
from segmentation.segments.points import Sweep
from segmentation.shop.customers import Customers

T = TypeVar("T")
_LARGE = 10**7
"""Bytes. A file of this size has enough customers for the sweep to need scikit-learn."""


def run(project: Project, *earlier: "Run") -> "Run":
    """Work a project out. A step whose inputs are the same is taken from an `earlier` run."""
    return Run(project).finish(*earlier)


class Run:
    """A project and what each step made of it. After an error it holds the steps that were reached."""

    result: Segmentation

    def __init__(self, project: Project, cache: Cache | None = None) -> None:
        self.project, self._cache = project, cache
        self.text: TextTable | None = None
        self.source: History | CustomerTable | None = None
        self.customers: Customers | None = None
        self.swept: Sweep | None = None
        self._done: dict[tuple[Hashable, ...], Any] = {}

    def finish(self, *earlier: "Run") -> "Run":
        def step(work: Callable[[], T], *inputs: Hashable) -> T:
            """`inputs` must name the step, and hold everything that `work` depends on."""
            known = [each._done[inputs] for each in earlier if inputs in each._done]
            self._done[inputs] = made = known[0] if known else work()
            return made

        def worded(result: Segmentation) -> Segmentation:
            return step(
                lambda: with_words(result, project.words), "words", result, repr(project.words.get(identity(result)))
            )

        def viewed(result: Segmentation) -> Segmentation:
            return step(
                lambda: _viewed(result, project, horizon), "view", result, horizon, project.forecast, project.comparison
            )

        project, model, given = self.project, self.project.model, self.project.choices
        spelling = (given.sheet, given.encoding, *((model.choices.sheet, model.choices.encoding) if model else ()))
        text = self.text = step(lambda: _read(project), "read", project.sources, project.frame, spelling)

        choices, meaning = given, _meaning(project)
        reading = step(lambda: self._understand(text), "understand", text, repr(choices), meaning)
        self._reading, self.source = reading, reading.source
        if choices.accept:  # it answers today's doubts, and not those about next month's file
            choices = accepting(replace(choices, accept=False), reading.source.accepted)
            project = self.project = project.changed(choices=choices)
            step(lambda: reading, "understand", text, repr(choices), meaning)
        window = (project.as_of, None if model else project.lookback)
        customers = self.customers = step(lambda: _add_up(project, reading), "add up", reading, window)

        frozen, horizon = None, _horizon(project)
        if model:
            placed = step(lambda: scoring.place(model, customers, reading.mismatches), "place", customers, repr(model))
            self.result = frozen = worded(placed)
            if not project.refit:
                self.result = viewed(frozen)
                return self
        features, scaling = project.features, project.scaling
        settings = (features, scaling, horizon if points.looks_ahead(features) else HORIZON)
        swept = self.swept = step(
            lambda: points.sweep(points.to_points(customers, *settings)), "sweep", customers, settings
        )
        k = swept.suggestion.k if project.k is None else project.k
        fitted = step(lambda: fitting.fit(swept, k), "fit", swept, k)
        if frozen:
            fitted = step(lambda: refitting.keep_names(frozen, fitted), "keep names", frozen, fitted)
        self.result = viewed(worded(fitted))
        return self

    def store(self, cache: Cache) -> None:
        """Let the next run of this project skip the parsing."""
        cache.store(self._inputs(), self._reading)

    def _inputs(self) -> str:
        return repr(([file.key for file in self.project.sources], self.project.choices, _meaning(self.project)))

    def _understand(self, text: TextTable) -> scoring.Reading:
        if self._cache and (stored := self._cache.load(self._inputs(), text)):
            return stored
        return _understand(self.project, text)

    @cached_property
    def size(self) -> tuple[int, int]:
        """Roughly how many bytes of memory and of temporary disk the run holds."""
        memory, disk = self.source.database.size() if self.source else (0, 0)
        disk += sum(file.path.stat().st_size for file in self.project.sources if file.folder)
        if self.text:
            disk += sum(path.stat().st_size for path in self.text.folder.path.iterdir())
            memory += sum(getattr(part.rows, "nbytes", 0) for part in self.text.parts)
        if self.customers:  # the scaled copy and the outputs double it
            memory += 2 * int(self.customers.table.memory_usage().sum())
        return memory, disk


def _horizon(project: Project) -> int:
    saved = project.model and project.model.forecast
    return check_horizon((saved.horizon if saved else HORIZON) if project.horizon is None else project.horizon)


def _viewed(result: Segmentation, project: Project, horizon: int) -> Segmentation:
    """The segments, with how far to look ahead from them and what to compare them with."""
    listed = result.can_forecast and project.forecast is None
    against = [file.path for file in project.previous] or project.since
    result = replace(result, horizon=horizon, lists_forecast=listed, against=against)
    return result.with_forecast() if project.forecast else result


def _meaning(project: Project) -> str | None:
    """What the reading of a file takes from a saved model."""
    model = project.model
    return repr((model.choices, model.features, model.lookback)) if model else None


def _read(project: Project) -> TextTable:
    model, given = project.model, project.choices
    return scoring.read_like(model, project.data, given) if model else read(project.data, given.sheet, given.encoding)


def _understand(project: Project, text: TextTable) -> scoring.Reading:
    model, given = project.model, project.choices
    if not model and sum(file.path.stat().st_size for file in project.sources if file.path.is_file()) > _LARGE:
        threads.load_sklearn_meanwhile()
    return scoring.understand_like(model, text, given) if model else scoring.Reading(understand(text, given), ())


def _add_up(project: Project, reading: scoring.Reading) -> Customers:
    if project.model:
        return scoring.customers_like(project.model, reading, project.as_of)
    return reading.source.customers(project.as_of, project.lookback)
