"""Everything that the analyst decided, as one value."""

import json
import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, InstanceOf, PlainSerializer, PlainValidator, ValidationError

from segmentation.campaigns.audiences import Audience, renamed
from segmentation.campaigns.plan import Plan
from segmentation.campaigns.records import Record
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.common.story_choices import StoryChoices
from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import Data
from segmentation.project.files import File, Frame, title_of
from segmentation.project.keywords import choices_from, to_day
from segmentation.project.words import Words, identity_of
from segmentation.segments.model import Model
from segmentation.segments.model_file import model_from
from segmentation.segments.scaling import Scaling
from segmentation.shop.choices import Choices

SAMPLES = {"orders": SAMPLE_ORDERS, "rfm": SAMPLE_RFM}


def _model(given: Any) -> Model:
    return given if isinstance(given, Model) else model_from(given, "in the project")


SavedModel = Annotated[
    Model, PlainValidator(_model), PlainSerializer(lambda model: json.loads(model.to_json()), when_used="json")
]
"""In a project a model is as in its own file: with its version, and with the same checks."""


class Addition(BaseModel):
    """An export that was added, and what undoing it brings back."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    RESTORED: ClassVar = ("choices", "as_of", "model", "refit", "since", "previous")

    files: tuple[File, ...]
    replaced: tuple[File, ...]
    segments: str
    """The `identity` of the segments before it."""
    choices: Choices
    as_of: date | None
    model: SavedModel | None
    refit: bool
    since: date | None
    previous: tuple[File, ...]


class Project(BaseModel):
    """Every field has a default, so that a project saved before the field existed still opens.

    A field has the same name as its keyword in Python and its option on the command line.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    # The data, and how it is read and filtered
    sources: tuple[File, ...] = ()
    frame: InstanceOf[Frame] | None = Field(default=None, exclude=True)
    choices: Choices = Choices()
    additions: tuple[Addition, ...] = ()

    # The settings. None means the usual features, the suggested K, the latest order and all history.
    features: tuple[str, ...] | None = None
    scaling: Scaling = "log"
    k: int | None = None
    as_of: date | None = None
    lookback: int | None = None

    # The forecast's columns are on the lists: always, never, or wherever the data allows.
    forecast: bool | None = None
    horizon: int | None = None

    # A saved model. It is frozen, unless `refit` asks for a new fit that keeps its names.
    model: SavedModel | None = None
    refit: bool = False
    words: Words = {}
    seen: SavedModel | None = None
    """The segments as they were when the project was stored, whatever another release or computer would fit."""

    # What the segments are compared with: a day, or an earlier customer list
    since: date | None = None
    previous: tuple[File, ...] = ()

    # The lists. `segments` names those that are ticked, and None is all of them.
    segments: tuple[str, ...] | None = None
    audiences: tuple[Audience, ...] = ()
    plan: Plan = Plan()
    campaigns: tuple[Record, ...] = ()

    story: StoryChoices = StoryChoices()

    @classmethod
    def of(cls, data: Data, **keywords: Any) -> "Project":
        """From the keywords of a public function. Each names a field of the project, or of `Choices`."""
        reading = {name: keywords.pop(name) for name in list(keywords) if name not in cls.model_fields}
        if isinstance(features := keywords.get("features"), str):
            keywords["features"] = [features]
        keywords |= {"choices": choices_from(**reading), "as_of": to_day(keywords.get("as_of"))}
        if keywords.get("horizon") is not None:
            keywords["forecast"] = True
        if isinstance(data, pd.DataFrame):
            return cls().changed(frame=Frame(data), **keywords)
        return cls().changed(sources=files_of(data), **keywords)

    def changed(self, **fields: Any) -> "Project":
        """The project with other values in some fields."""
        try:
            return Project(**(dict(self) | fields))
        except ValidationError as error:
            first = error.errors()[0]
            why = first["msg"].removeprefix("Value error, ").replace("Input", "It", 1)
            raise SegmentationError(f"{first['loc'][0]} cannot be {first['input']!r}. {why}.") from None

    def under(self, model: Model) -> "Project":
        """The project under a frozen model, with the model's own names. Its settings stay, for a later fit afresh."""
        words = {known: typed for known, typed in self.words.items() if known != identity_of(model)}
        return self.changed(model=model, refit=False, words=words)

    def with_names(self, names: Mapping[str, str]) -> "Project":
        """The project with its audiences and ticks on the same people, after segments have been renamed."""
        ticked = self.segments and tuple(names.get(name, name) for name in self.segments)
        return self.changed(audiences=tuple(renamed(each, names) for each in self.audiences), segments=ticked)

    @property
    def data(self) -> Data:
        return self.frame.table if self.frame else [file.path for file in self.sources]

    @property
    def comparison(self) -> date | tuple[File, ...] | None:
        return self.previous or self.since

    @property
    def title(self) -> str:
        return title_of(self.sources)

    @property
    def is_sample(self) -> bool:
        return len(self.sources) == 1 and self.sources[0].path in SAMPLES.values()


def refitting(model: Model) -> dict[str, Any]:
    """The fields that ask for a new fit with a model's features, scaling and K, which keeps its names."""
    fields = {"refit": True, "features": model.features, "scaling": model.scaling, "k": len(model.segments)}
    return fields | ({"horizon": model.forecast.horizon} if model.forecast and model.uses_forecast else {})


def files_of(paths: Any) -> tuple[File, ...]:
    """One path, or several."""
    return tuple(File(Path(path)) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))
