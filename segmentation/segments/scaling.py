"""Puts features in different units on one footing, so that distance means something."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from segmentation.shop.features import MONEY, RFM

Scaling = Literal["log", "standard", "minmax", "none"]
SCALINGS: tuple[Scaling, ...] = get_args(Scaling)
Values = NDArray[np.float64]

_SKEWED = 1.0
_HUGE = 1e60  # beyond this, squared distances could overflow
Finite = Annotated[float, Field(gt=-_HUGE, lt=_HUGE)]
Positive = Annotated[float, Field(gt=1 / _HUGE, lt=_HUGE)]


@dataclass(frozen=True)
class Scale:
    """One feature's `(log1p(max(x, 0) / log_unit) - shift) / spread`, with no log where there is no unit."""

    feature: Annotated[str, Field(min_length=1)]
    log_unit: Positive | None
    shift: Finite
    spread: Positive

    def apply(self, values: Values) -> Values:
        return (_logged(values, self.log_unit) - self.shift) / self.spread

    def undo(self, scaled: Values) -> Values:
        values = scaled * self.spread + self.shift
        return np.expm1(values) * self.log_unit if self.log_unit else values


def fit_scale(feature: str, values: Values, scaling: Scaling) -> Scale:
    """
    >>> fit_scale("age", np.array([20.0, 40.0]), "standard")
    Scale(feature='age', log_unit=None, shift=30.0, spread=10.0)
    """
    if scaling == "none":
        return Scale(feature, None, 0.0, 1.0)
    if scaling == "minmax":
        return Scale(feature, None, float(values.min()), float(np.ptp(values)) or 1.0)
    unit = None
    if scaling == "log" and values.max() > 0 and (feature in (*RFM, *MONEY) or is_skewed(values)):
        # A unit taken from the data makes the segments the same in cents, dollars or yen.
        unit = float(np.median(values[values > 0])) / 4
    logged = _logged(values, unit)
    return Scale(feature, unit, float(logged.mean()), float(logged.std()) or 1.0)


def is_skewed(values: Values) -> bool:
    """Whether the values are never negative and have a long tail, so that a log suits them."""
    centred = values - values.mean()
    squares = centred * centred
    return bool(values.min() >= 0 and (squares * centred).mean() > _SKEWED * squares.mean() ** 1.5)


def scale(scales: tuple[Scale, ...], table: pd.DataFrame) -> Values:
    """A row for each customer and a column for each feature."""
    return np.column_stack([each.apply(table[each.feature].to_numpy(float)) for each in scales])


def _logged(values: Values, unit: float | None) -> Values:
    return np.log1p(np.maximum(values, 0) / unit) if unit else values
