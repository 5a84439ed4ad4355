"""Everything needed to put a customer in a named segment, and nothing about any one customer."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from segmentation import clustering
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.forecast.model import ForecastModel
from segmentation.intake.order_file import MAX_LOOKBACK
from segmentation.segments.naming import RESERVED, Kind
from segmentation.segments.points import MAX_FEATURES, MAX_K
from segmentation.segments.scaling import Finite, Scale, Scaling, Values, scale
from segmentation.shop.choices import Choices
from segmentation.shop.features import FORECAST_FEATURES

FORMAT_VERSION = 2
MAX_NAME = 80
MAX_ACTION = 200
_MOST_BANDS, _FEWEST_IN_BAND, _MOST_MEASURED = 20, 10, 50_000

# The constraints are checked when a file is opened.
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, lt=10**12)]


@dataclass(frozen=True)
class Segment:
    name: Annotated[str, Field(pattern=r"^\PC*[^\pC\s]\PC*$")]
    colour: Annotated[str, Field(pattern="^#[0-9A-Fa-f]{6}$")]
    action: Annotated[str, Field(pattern=r"^\PC*$")]
    centre: tuple[Finite, ...]
    """In scaled units, in the order of the model's features."""
    kind: Kind | None = None
    """Which of the rule-given names, such as VIP, the segment has earned."""
    edited: tuple[Literal["name", "action"], ...] = ()


@dataclass(frozen=True)
class Distribution:
    """The share of customers whose value of a feature is at most each edge."""

    feature: str
    edges: tuple[Finite, ...]
    up_to: tuple[Share, ...]


def distribution(feature: str, values: Values) -> Distribution:
    """The edges are rounded and lie well inside the crowd, so that none gives away one customer's value.

    >>> distribution("age", np.arange(1.0, 41.0))
    Distribution(feature='age', edges=(11.0, 20.0, 30.0), up_to=(0.275, 0.5, 0.75))
    """
    values = np.sort(values[:: 1 + len(values) // _MOST_MEASURED])
    bands = min(_MOST_BANDS, len(values) // _FEWEST_IN_BAND)
    exact = np.quantile(values, np.arange(1, bands) / bands) if bands > 1 else np.array([])
    # Two digits, or more where the values lie far from zero, as years do.
    width = float(np.ptp(exact)) if len(exact) else 0.0
    edges = sorted({_rounded(edge, min(abs(edge), width) or abs(edge)) for edge in exact.tolist()})
    up_to = np.searchsorted(values, edges, side="right") / len(values)
    return Distribution(feature, tuple(edges), tuple(up_to.round(4).tolist()))


def _rounded(value: float, size: float) -> float:
    return round(value, 1 - math.floor(math.log10(size))) if size else value


@dataclass(frozen=True)
class Baseline:
    """The customers that the model was fitted on, in summary. Drift is judged against it."""

    customers: Count
    as_of: date | None
    history_days: Count | None
    shares: tuple[Share, ...]
    distributions: tuple[Distribution, ...]


@dataclass(frozen=True)
class Model:
    segments: Annotated[tuple[Segment, ...], Field(min_length=2, max_length=MAX_K)]
    scaling: Scaling
    scales: Annotated[tuple[Scale, ...], Field(min_length=1, max_length=MAX_FEATURES)]
    lookback: Annotated[int, Field(ge=1, le=MAX_LOOKBACK)] | None
    choices: Choices
    baseline: Baseline
    forecast: ForecastModel | None = None
    """Where one is a feature, or was asked for."""

    @property
    def uses_forecast(self) -> bool:
        return self.forecast is not None and any(feature in FORECAST_FEATURES for feature in self.features)

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(each.feature for each in self.scales)

    @property
    def names(self) -> list[str]:
        return [segment.name for segment in self.segments]

    @property
    def centres(self) -> Values:
        return np.array([segment.centre for segment in self.segments])

    def assign(self, customers: pd.DataFrame) -> NDArray[np.int8]:
        """The position of each customer's segment. Every feature must have a value."""
        return clustering.nearest(scale(self.scales, customers), self.centres)

    def position(self, name: str) -> int:
        folded = [known.casefold() for known in self.names]
        if name.casefold() not in folded:
            raise SegmentationError(f"There is no segment {quoted(name)}. The segments are: {'; '.join(self.names)}.")
        return folded.index(name.casefold())

    def edit(self, position: int, name: str | None = None, action: str | None = None) -> "Model":
        """The model with one segment renamed, or given another action."""
        old = self.segments[position]
        name = old.name if name is None else " ".join(name.split())
        action = old.action if action is None else " ".join(action.split())
        if not name or not name.isprintable():
            raise SegmentationError("A segment needs a name, in ordinary characters. Type one.")
        if not action.isprintable():
            raise SegmentationError("Type the action in ordinary characters.")
        if (name != old.name and len(name) > MAX_NAME) or len(action) > MAX_ACTION:
            raise SegmentationError(f"Keep the name to {MAX_NAME} characters, and the action to {MAX_ACTION}.")
        others = [*RESERVED, *self.names[:position], *self.names[position + 1 :]]
        if name.casefold() in map(str.casefold, others):
            raise SegmentationError(f"The name {quoted(name)} is already taken. Each segment needs its own name.")
        edited = set(old.edited)
        if name != old.name:
            edited.add("name")
        if action != old.action:
            edited.add("action")
        new = replace(old, name=name, action=action, edited=tuple(sorted(edited)))
        return replace(self, segments=(*self.segments[:position], new, *self.segments[position + 1 :]))

    def inheriting(self, heirs: Mapping[int, Segment]) -> "Model":
        """The model with what was typed for other segments, given by the position that inherits it."""
        names = {j: old.name for j, old in heirs.items() if "name" in old.edited}
        # Names may be swapped, but one that another segment goes on using is not taken from it.
        while clashes := [
            j
            for j in names
            if names[j].casefold() in {n.casefold() for i, n in enumerate(self.names) if i not in names}
        ]:
            del names[clashes[0]]
        segments = list(self.segments)
        for j, old in heirs.items():
            edited = tuple(part for part in old.edited if part != "name" or j in names)
            action = old.action if "action" in edited else segments[j].action
            segments[j] = replace(segments[j], name=names.get(j, segments[j].name), action=action, edited=edited)
        return replace(self, segments=tuple(segments))

    def to_json(self) -> str:
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False, default=str) + "\n"
