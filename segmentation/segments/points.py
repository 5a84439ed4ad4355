"""Customers as scaled points, and the sweep over K on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from segmentation import clustering
from segmentation.clustering.suggested_k import Suggestion, suggest
from segmentation.common import progress
from segmentation.common.formatting import count, listed, number, quoted
from segmentation.errors import SegmentationError
from segmentation.forecast.model import HORIZON, ForecastModel
from segmentation.forecast.outlook import features_of, with_features
from segmentation.intake.roles.figures import starting_features
from segmentation.segments.profiles import Profile, habits, profile, shop_gap
from segmentation.segments.scaling import SCALINGS, Scale, Scaling, Values, fit_scale
from segmentation.shop import features
from segmentation.shop.customers import Customers
from segmentation.shop.features import FORECAST_FEATURES, RECENCY, RFM
from segmentation.shop.vocabulary import squash

MAX_K = 10
MAX_FEATURES = 50


@dataclass(frozen=True, eq=False)
class Points:
    data: Customers
    scaling: Scaling
    scales: tuple[Scale, ...]
    rows: NDArray[np.intp]
    """The rows of `data.table` that can be placed. `scaled` has a row for each."""
    scaled: Values
    forecast: ForecastModel | None = None
    """The one behind the features that look ahead."""

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(each.feature for each in self.scales)

    @property
    def profiled(self) -> tuple[str, ...]:
        """The features that describe a segment: RFM where the data has it, and whatever was chosen."""
        known = features.ORDER_FEATURES if self.data.from_orders else RFM
        return tuple(
            f for f in self.data.features if f in self.features or (f in known and f != features.AVERAGE_ORDER)
        )

    @cached_property
    def everyone(self) -> Profile:
        return self.profile(self.rows)

    @cached_property
    def shop_gap(self) -> float | None:
        return shop_gap(self.data.table) if self.data.from_orders and not self.data.lookback else None

    @cached_property
    def _habits(self) -> dict[str, NDArray[np.bool_]]:
        return habits({feature: self.data.table[feature].to_numpy() for feature in self.profiled}, self.shop_gap)

    def profile(self, rows: NDArray[np.intp]) -> Profile:
        return profile(self.data.table, self.profiled, rows, self._habits)

    @cached_property
    def mean_and_spread(self) -> tuple[Values, Values]:
        columns = self.scaled.T
        return np.array([column.mean() for column in columns]), np.array([column.std() or 1.0 for column in columns])

    def apart(self, centres: Values) -> Values:
        """How many standard deviations each centre is from the mean."""
        mean, spread = self.mean_and_spread
        return (centres - mean) / spread


@dataclass(frozen=True, eq=False)
class Sweep:
    points: Points
    fits: dict[int, clustering.Fit]
    suggestion: Suggestion


def default_features(data: Customers) -> tuple[str, ...]:
    """Recency, frequency and monetary where the data has two of them, else a handful of its other numbers."""
    varied = [feature for feature in data.features if data.table[feature].min() < data.table[feature].max()]
    rfm = [feature for feature in varied if feature in RFM]
    if not varied:
        raise SegmentationError(
            f"There is nothing to tell {'this one customer' if len(data.table) == 1 else 'these customers'} apart by: "
            "every numeric column is constant or blank. Use a file with at least two distinct customers."
        )
    return tuple(rfm if len(rfm) >= 2 or (rfm and data.from_orders) else starting_features(data.table, varied))


def offered_features(data: Customers) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*data.features, *features_of(data))))


def find_features(data: Customers, wanted: Sequence[str]) -> tuple[str, ...]:
    """The features that the analyst means, by our name, its label or the file's header, in the data's order."""
    known = {squash(features.label(feature)): feature for feature in data.features}
    for role, feature in zip(("recency", "frequency", "monetary"), RFM, strict=True):
        known |= {squash(header): feature for header in data.choices.columns.get(role, ())}
    known |= {squash(feature): feature for feature in data.features}
    found = {name: name if name in data.features else known.get(squash(name)) for name in wanted}
    if missing := [quoted(name) for name, feature in found.items() if not feature]:
        raise SegmentationError(
            f"The data has no numeric feature {listed(missing, 'or')}. It has {listed(data.features, most=30)}."
        )
    if not 0 < len(found) <= MAX_FEATURES:
        raise SegmentationError(f"Pick {f'at most {MAX_FEATURES} features' if found else 'at least one feature'}.")
    return tuple(feature for feature in data.features if feature in found.values())


def looks_ahead(chosen: Sequence[str] | None) -> bool:
    return not {*map(squash, chosen or ())}.isdisjoint(map(squash, FORECAST_FEATURES))


def to_points(
    data: Customers, chosen: Sequence[str] | None = None, scaling: Scaling = "log", horizon: int = HORIZON
) -> Points:
    """Scale the chosen features by their own spread. The forecast's are worked out here, if they are chosen."""
    if scaling not in SCALINGS:
        raise SegmentationError(f"The scaling must be {listed(SCALINGS, 'or')}, not {quoted(scaling)}.")
    data, forecast = with_features(data, horizon) if data.orders and looks_ahead(chosen) else (data, None)
    chosen = default_features(data) if chosen is None else find_features(data, chosen)
    rows, columns = _placeable(data, chosen)
    for feature, values in zip(chosen, columns, strict=True):
        if values.min() == values.max():
            raise SegmentationError(
                f"{features.label(feature)} is constant: it is {number(values[0])} for every customer, so it cannot "
                "tell them apart. Pick other features."
            )
    scales = tuple(fit_scale(feature, values, scaling) for feature, values in zip(chosen, columns, strict=True))
    return replace(_points(data, scaling, scales, rows, columns), forecast=forecast)


def to_frozen_points(data: Customers, scaling: Scaling, scales: tuple[Scale, ...]) -> Points:
    """Scale customers as an earlier fit did."""
    return _points(data, scaling, scales, *_placeable(data, [each.feature for each in scales]))


def sweep(points: Points) -> Sweep:
    progress.step("Trying each number of segments", 0.85)
    fits = clustering.sweep(points.scaled, range(1, MAX_K + 1))
    if len(fits) < 2:
        raise SegmentationError("Once scaled, these customers cannot be told apart. Pick other features or scaling.")
    return Sweep(points, fits, suggest(fits))


def _placeable(data: Customers, chosen: Sequence[str]) -> tuple[NDArray[np.intp], list[Values]]:
    columns = [data.table[feature].to_numpy(float) for feature in chosen]
    bought = [data.table[RECENCY].to_numpy(float)] if data.from_orders else []
    rows = np.flatnonzero(np.logical_and.reduce([np.isfinite(values) for values in (*columns, *bought)]))
    if not len(rows):
        raise SegmentationError(
            f"None of the {count(len(data.table), 'customer')} has "
            + ("a purchase: every amount is negative. Check which column is the amount." if bought else
               f"a value for each of {listed([features.label(f) for f in chosen])}. Pick features with fewer blanks.")
        )  # fmt: skip
    return rows, columns if len(rows) == len(data.table) else [values[rows] for values in columns]


def _points(
    data: Customers,
    scaling: Scaling,
    scales: tuple[Scale, ...],
    rows: NDArray[np.intp],
    columns: list[Values],
) -> Points:
    scaled = np.empty((len(rows), len(scales)))
    for position, (each, values) in enumerate(zip(scales, columns, strict=True)):
        scaled[:, position] = each.apply(values)
    return Points(data, scaling, scales, rows, scaled)
