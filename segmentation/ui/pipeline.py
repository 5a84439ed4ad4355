"""From what the analyst asks for to what is shown, repeating only the steps that a change touches."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, TypeVar

from segmentation.errors import SegmentationError
from segmentation.intake.customer_table import CustomerTable
from segmentation.intake.digests import conceal, reveal
from segmentation.intake.files.opening import read
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.order_file import History
from segmentation.intake.reading import understand
from segmentation.segments import fitting, points, refitting, scoring
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model
from segmentation.segments.model_file import load_model
from segmentation.segments.scaling import Scaling
from segmentation.shop.choices import Choices
from segmentation.shop.customers import Customers
from segmentation.ui.server.uploads import Upload

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    """None means the default: the usual features, the suggested K, the latest order, all history."""

    choices: Choices = field(default_factory=Choices)
    features: tuple[str, ...] | None = None
    scaling: Scaling = "log"
    k: int | None = None
    as_of: date | None = None
    lookback: int | None = None


@dataclass(frozen=True)
class Request:
    upload: Upload
    settings: Settings = field(default_factory=Settings)
    model: Model | None = None
    """A saved model. It is frozen, unless `refit` asks for a new fit that keeps its names."""
    refit: bool = False


def split_model(upload: Upload) -> tuple[Upload, Model | None]:
    """The files that hold data, and the model if one of the files is a `.json`."""
    models = [path for path in upload.paths if path.suffix.lower() == ".json"]
    if not models:
        return upload, None
    if len(models) > 1:
        raise SegmentationError("Open one model at a time. Data must be CSV, Excel or Parquet, not JSON.")
    data = copy.copy(upload)  # a copy keeps the files alive
    data.paths = [path for path in upload.paths if path not in models]
    return data, load_model(models[0])


class Steps:
    """The result of each step for one request. A step whose inputs are the same is taken from `earlier`."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.text: TextTable | None = None
        self.source: History | CustomerTable | None = None
        self.memory = self.disk = 0
        """Roughly how many bytes the results hold."""
        self._done: dict[tuple[object, ...], Any] = {}

    def run(self, *earlier: "Steps") -> Segmentation:
        upload, settings, model = self.request.upload, self.request.settings, self.request.model
        given, inputs = settings.choices, list[object]()

        def once(key: tuple[object, ...], work: Callable[[], T]) -> T:
            known = [steps._done[key] for steps in earlier if key in steps._done]
            self._done[key] = result = known[0] if known else work()
            return result

        def step(more: tuple[object, ...], work: Callable[[], T]) -> T:
            inputs.extend(more)
            return once(tuple(inputs), work)

        spelling = (model.choices.sheet, model.choices.encoding) if model else (None, None)
        text = self.text = step((upload, given.sheet, given.encoding, spelling), lambda: _read(self.request))
        self.disk = upload.bytes + sum(path.stat().st_size for path in text.folder.path.iterdir())
        self.memory = sum(getattr(part.rows, "nbytes", 0) for part in text.parts)
        # The Data tab shows the request's filter, which must have real values in place of saved digests.
        filtered = scoring.with_filter(model, text, given) if model else given
        choices = once((text, repr(filtered)), lambda: reveal(filtered, text))
        self.request = replace(self.request, settings=replace(settings, choices=choices))

        meaning = model and repr((model.choices, model.features, model.lookback))
        reading = step((repr(choices), meaning), lambda: _understand(self.request, text))
        source = self.source = reading.source
        held, spilled = step((None,), source.database.size)
        self.memory, self.disk = self.memory + held, self.disk + spilled
        customers = step((settings.as_of, settings.lookback), lambda: _customers(self.request, reading))
        self.memory += 2 * int(customers.table.memory_usage().sum())  # the scaled copy and the outputs double it
        frozen = None
        if model:
            frozen = once((customers, repr(model)), lambda: scoring.place(model, customers, reading.mismatches))
        if frozen and not self.request.refit:
            return frozen
        swept = step(
            (settings.features, settings.scaling),
            lambda: points.sweep(points.to_points(customers, settings.features, settings.scaling)),
        )
        fitted = step((settings.k or swept.suggestion.k,), lambda: fitting.fit(swept, settings.k))
        return refitting.keep_names(frozen, fitted) if frozen else fitted


def _read(request: Request) -> TextTable:
    model, paths, given = request.model, request.upload.paths, request.settings.choices
    return scoring.read_like(model, paths, given) if model else read(paths, given.sheet, given.encoding)


def _understand(request: Request, text: TextTable) -> scoring.Reading:
    model, given = request.model, request.settings.choices
    return scoring.understand_like(model, text, given) if model else scoring.Reading(understand(text, given), ())


def _customers(request: Request, reading: scoring.Reading) -> Customers:
    model, as_of, lookback = request.model, request.settings.as_of, request.settings.lookback
    return scoring.customers_like(model, reading, as_of) if model else reading.source.customers(as_of, lookback)


@dataclass(frozen=True, eq=False)
class Shown:
    """The analysis on screen."""

    steps: Steps
    result: Segmentation

    @property
    def request(self) -> Request:
        return self.steps.request

    @property
    def settings_to_keep(self) -> Settings:
        """The settings, with nobody's id or address in them."""
        settings = self.request.settings
        return replace(settings, choices=conceal(settings.choices, self.result.data.choices.columns))


@dataclass(frozen=True, eq=False)
class Stuck:
    """A file that waits on the Data tab for an answer or a change, while the analysis on screen stays."""

    steps: Steps
    problem: str
    option: str | None
    answers: dict[str, str]
