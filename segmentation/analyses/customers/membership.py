"""Why a customer is in their segment, and who fits none of them well."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation import clustering
from segmentation.common.formatting import listed
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model
from segmentation.segments.scaling import scale
from segmentation.shop.features import label

_FAR_OUT = 3  # quartile ranges above the upper quartile: Tukey's outer fence


@dataclass(frozen=True)
class Placement:
    segment: int
    runner_up: int
    depth: float
    """0 on the border with the runner-up, and 1 as far from that border as the segment's own centre."""


def place(model: Model, values: Mapping[str, float | None]) -> Placement:
    """Where a customer with these values, in real units, would land."""
    given = {feature: values.get(feature) for feature in model.features}
    if missing := [label(f) for f, value in given.items() if value is None or not math.isfinite(value)]:
        raise SegmentationError(f"Give a number for {listed(missing)}.")
    centres = model.centres
    distances = clustering.distances(scale(model.scales, pd.DataFrame([given])), centres)[0]
    own, other = map(int, np.argsort(distances, kind="stable")[:2])
    apart = np.square(centres[own] - centres[other]).sum()
    return Placement(own, other, float((distances[other] ** 2 - distances[own] ** 2) / apart))


def unusual(result: Segmentation) -> NDArray[np.bool_]:
    """For every row of the customer table, whether it is far from even the nearest centre."""
    squares = np.zeros(len(result.assigned))
    for column, centres in zip(result.points.scaled.T, result.model.centres.T, strict=True):
        squares += np.square(column - centres[result.assigned])
    distances = np.sqrt(squares)
    low, high = np.quantile(distances, [0.25, 0.75])
    flags = np.zeros(len(result.labels), bool)
    # Where most customers are identical the quartiles meet, and would make everyone else unusual.
    flags[result.points.rows] = distances > max(high + _FAR_OUT * (high - low), 3 * math.sqrt(squares.mean()))
    return flags
