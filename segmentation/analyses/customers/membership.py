"""Why a customer is in their segment, and who fits none of them well."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation import clustering
from segmentation.common.formatting import listed
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model
from segmentation.segments.scaling import scale
from segmentation.shop.features import FREQUENCY, RECENCY, TENURE, label

_FAR_OUT = 3  # quartile ranges above the upper quartile: Tukey's outer fence
_distances: WeakKeyDictionary[Segmentation, tuple[NDArray[np.float64], float]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Placement:
    segment: int
    runner_up: int
    depth: float
    """0 on the border with the runner-up, and 1 as far from that border as the segment's own centre."""
    distance: float
    """From the segment's centre, in scaled units."""


def typed_figures(typed: Mapping[str, str | float | None]) -> dict[str, float]:
    """The numbers that were typed for a customer, if somebody could have them."""
    values = {}
    for feature, value in typed.items():
        with suppress(ValueError):
            values[feature] = float(str(value))
    if negative := [label(f) for f in (RECENCY, FREQUENCY, TENURE) if values.get(f, 0) < 0]:
        raise SegmentationError(f"{listed(negative)} cannot be below 0.")
    if values.get(TENURE, math.inf) < values.get(RECENCY, 0):
        raise SegmentationError("The first order cannot come after the last one. Give it at least as many days.")
    return values


def place(model: Model, values: Mapping[str, float | None]) -> Placement:
    """Where a customer with these values, in real units, would land."""
    given = {feature: values.get(feature) for feature in model.features}
    if missing := [label(f) for f, value in given.items() if value is None or not math.isfinite(value)]:
        raise SegmentationError(f"Give a number for {listed(missing)}.")
    centres = model.centres
    distances = clustering.distances(scale(model.scales, pd.DataFrame([given])), centres)[0]
    own, other = map(int, np.argsort(distances, kind="stable")[:2])
    apart = np.square(centres[own] - centres[other]).sum()
    return Placement(own, other, float((distances[other] ** 2 - distances[own] ** 2) / apart), float(distances[own]))


def unusual(result: Segmentation) -> NDArray[np.bool_]:
    """For every row of the customer table, whether it is far from even the nearest centre."""
    distances, fence = _spread(result)
    flags = np.zeros(len(result.labels), bool)
    flags[result.points.rows] = distances > fence
    return flags


def is_unusual(result: Segmentation, placed: Placement) -> bool:
    return placed.distance > _spread(result)[1]


def _spread(result: Segmentation) -> tuple[NDArray[np.float64], float]:
    """Each customer's distance from their centre, and the distance beyond which one is unusual."""
    if result not in _distances:
        squares = np.zeros(len(result.assigned))
        for column, centres in zip(result.points.scaled.T, result.model.centres.T, strict=True):
            squares += np.square(column - centres[result.assigned])
        distances = np.sqrt(squares)
        low, high = np.quantile(distances, [0.25, 0.75])
        # Where most customers are identical the quartiles meet, and would make everyone else unusual.
        _distances[result] = distances, max(high + _FAR_OUT * (high - low), 3 * math.sqrt(squares.mean()), 1e-6)
    return _distances[result]
