"""Customers and settings become one immutable `Segmentation`, which every output renders."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation import clustering
from segmentation.common.formatting import count
from segmentation.errors import SegmentationError
from segmentation.forecast.model import HORIZON
from segmentation.forecast.outlook import Outlook, features_of, outlook_of
from segmentation.intake.files.opening import Data
from segmentation.intake.filters.digests import conceal
from segmentation.segments import advice, colours, naming
from segmentation.segments.model import Baseline, Model, Segment, distribution
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.segments.points import MAX_K, Points, Sweep
from segmentation.segments.profiles import Profile
from segmentation.segments.scaling import Values
from segmentation.segments.standing import Standing
from segmentation.segments.totals import Totals, standings_of
from segmentation.shop.customers import Customers
from segmentation.shop.features import EXPECTED_SPEND, FORECAST_FEATURES, MONETARY, ORDER_FEATURES, RECENCY, RFM
from segmentation.shop.ids import positions
from segmentation.shop.order_dates import order_dates

REFUNDS_ONLY = "Refunds only"
State = Literal["fitted", "frozen", "refitted"]


@dataclass(frozen=True, eq=False)
class Fitted:
    """The segments were found in these customers."""

    state: ClassVar[State] = "fitted"
    sweep: Sweep


@dataclass(frozen=True, eq=False)
class Frozen:
    """The segments are a saved model's, and were only applied to these customers."""

    state: ClassVar[State] = "frozen"
    mismatches: tuple[str, ...] = ()
    """Where this data could not be read as the model's was."""


@dataclass(frozen=True, eq=False)
class Refitted:
    """The segments were found in these customers, and take the place of a saved model's."""

    state: ClassVar[State] = "refitted"
    sweep: Sweep
    frozen: "Segmentation"
    """The same customers, in the saved model's segments."""
    heirs: dict[int, int]
    """For each saved segment that lives on, its position among the new ones."""


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation(Totals):
    points: Points
    assigned: NDArray[np.int8]
    """The position in `model.segments` of each row of `points.scaled`."""
    origin: Fitted | Frozen | Refitted
    against: date | Data | None = field(default=None, kw_only=True)
    """The earlier day or customer list that moves are counted from, where one was chosen."""
    horizon: int = field(default=HORIZON, kw_only=True)
    """The days that `outlook` looks ahead, unless the segments' own features have fixed them."""
    lists_forecast: bool = field(default=False, kw_only=True)
    project: Any = field(default=None, kw_only=True)
    """The `Project` that a public function made this from, so that it can be saved."""

    @property
    def state(self) -> State:
        return self.origin.state

    @property
    def data(self) -> Customers:
        return self.points.data

    @property
    def swept(self) -> Sweep | None:
        """The fits at every K. A frozen model tried none."""
        return None if isinstance(self.origin, Frozen) else self.origin.sweep

    @property
    def refit(self) -> Refitted | None:
        return self.origin if isinstance(self.origin, Refitted) else None

    @property
    def frozen(self) -> "Segmentation | None":
        """These customers in a saved model's segments, where there is a saved model."""
        return self.refit.frozen if self.refit else self if self.state == "frozen" else None

    @property
    def mismatches(self) -> tuple[str, ...]:
        origin = (self.frozen or self).origin
        return origin.mismatches if isinstance(origin, Frozen) else ()

    @property
    def can_forecast(self) -> bool:
        """At a glance, with nothing worked out."""
        return bool(self.data.orders and (self.model.uses_forecast or features_of(self.data)))

    @property
    def forecast_features(self) -> tuple[str, ...]:
        return FORECAST_FEATURES[: 1 + (MONETARY in self.data.features)] if self.can_forecast else ()

    @property
    def days_ahead(self) -> int:
        return self.model.forecast.horizon if self.model.forecast and self.model.uses_forecast else self.horizon

    @property
    def outlook(self) -> Outlook:
        """The forecast for these customers, or an error that says what is missing. It is worked out on first use."""
        fixed = self.model.forecast if self.model.uses_forecast else None
        return outlook_of(self.data, fixed or self.horizon)

    def with_forecast(self) -> "Segmentation":
        """The same segments, with the forecast in `customers`, and in the model for its SQL."""
        return replace(self, lists_forecast=True, model=replace(self.model, forecast=self.outlook.model))

    @cached_property
    def labels(self) -> NDArray[np.int8]:
        """The segment's position for every row of `data.table`; `k` for those not segmented."""
        labels = np.full(len(self.data.table), self.k, np.int8)
        labels[self.points.rows] = self.assigned
        return labels

    @cached_property
    def customers(self) -> pd.DataFrame:
        """Every customer once, with their segment, their features and what the file said about them."""
        table = self.data.table
        shown = [f for f in self.data.features if f in RFM or f in self.model.features]
        unused = (*ORDER_FEATURES, *FORECAST_FEATURES) if self.data.from_orders else ()
        rest = [column for column in table.columns[1:] if column not in shown and column not in unused]
        rest.sort(key=lambda column: column in self.data.features)
        customers = table[["customer_id", *shown, *rest]]
        if self.lists_forecast:
            figures = self.outlook.figures.set_axis(table.index)
            customers = pd.concat([customers.drop(columns=figures.columns, errors="ignore"), figures], axis=1)
        customers.insert(1, "segment", pd.Categorical.from_codes(self.labels, [*self.model.names, NOT_SEGMENTED]))
        if self.not_segmented:
            customers["not_segmented_because"] = self._why_not_segmented()
        else:
            customers["segment"] = customers["segment"].cat.set_categories(self.model.names)
        return customers.assign(**order_dates(table, self.data.as_of))

    @cached_property
    def sweep(self) -> pd.DataFrame:
        """Inertia and silhouette for each K. Empty when the model is frozen."""
        rows = [(k, fit.inertia, fit.silhouette) for k, fit in (self.swept.fits if self.swept else {}).items()]
        return pd.DataFrame(rows, columns=["k", "inertia", "silhouette"]).astype({"silhouette": float})

    def edit(self, segment: str, *, name: str | None = None, action: str | None = None) -> "Segmentation":
        """The same segments, with one renamed or given another action."""
        model = self.model.edit(self.model.position(segment), name, action)
        names = dict(zip(self.model.names, model.names, strict=True))
        return replace(self, model=model, project=self.project and self.project.with_names(names))

    def _why_not_segmented(self) -> pd.Categorical:
        needed = [RECENCY, *self.model.features] if self.data.from_orders else self.model.features
        needed = list(dict.fromkeys(needed))
        rows = np.flatnonzero(self.labels == self.k)
        codes = np.full(len(self.labels), -1, np.int8)
        codes[rows] = self.data.table[needed].iloc[rows].isna().to_numpy().argmax(axis=1)
        reasons = [f"{feature} is blank or not a finite number" for feature in needed]
        reasons[0] = REFUNDS_ONLY if self.data.from_orders else reasons[0]
        return pd.Categorical.from_codes(codes, reasons).remove_unused_categories()


def fit(swept: Sweep, k: int | None = None) -> Segmentation:
    """Name and profile the sweep's fit at `k`, or at the suggested K."""
    k = swept.suggestion.k if k is None else k
    if k not in range(2, MAX_K + 1):
        raise SegmentationError(f"K must be a whole number from 2 to {MAX_K}, not {k}.")
    if k not in swept.fits:
        raise SegmentationError(
            f"On these features there are only {count(max(swept.fits), 'distinct customer')}, too few for "
            f"{k} segments. Pick a K of {max(swept.fits)} or less, or add features."
        )
    points, data, centres = swept.points, swept.points.data, swept.fits[k].centers
    assigned = clustering.nearest(points.scaled, centres)
    found = _profiles(points, assigned, k)
    # Best first, so that a segment's position never depends on the number that k-means gave it.
    lead = next((f for f in (EXPECTED_SPEND, MONETARY) if f in points.profiled), points.features[0])
    order = np.argsort([each.mean[lead] * (1 if lead == RECENCY else -1) for each in found], kind="stable")
    assigned = np.argsort(order).astype(np.int8)[assigned]
    centres, found = centres[order], tuple(found[i] for i in order)

    paints = colours.by_descent([each.centers for fewer, each in swept.fits.items() if 2 <= fewer <= k])
    standings = standings_of(found, points.everyone, points.features, points.apart(centres))
    segments = named_segments(standings, centres, [paints[i] for i in order])
    shares = tuple(each.customers / len(assigned) for each in found)
    distributions = tuple(distribution(f, data.table[f].to_numpy()[points.rows]) for f in points.features)
    baseline = Baseline(len(assigned), data.as_of, data.history_days, shares, distributions)
    choices = conceal(data.choices, data.choices.columns)
    model = Model(segments, points.scaling, points.scales, data.lookback, choices, baseline, points.forecast)
    return _segmentation(model, found, points, assigned, Fitted(swept))


def named_segments(standings: Sequence[Standing], centres: Values, paints: list[str]) -> tuple[Segment, ...]:
    """`paints` are for data in which no segment earns one of the usual names, each of which has its own colour."""
    kinds = naming.kinds(standings)
    names = naming.names(standings, kinds)
    paints = colours.by_kind(kinds) if any(kinds) else paints
    return tuple(
        Segment(names[i], paints[i], advice.action(standing), tuple(centres[i].tolist()), kinds[i])
        for i, standing in enumerate(standings)
    )


def apply(model: Model, points: Points, mismatches: tuple[str, ...] = ()) -> Segmentation:
    """Put customers, scaled as the model's were, in its segments."""
    assigned = clustering.nearest(points.scaled, model.centres)
    return _segmentation(model, _profiles(points, assigned, len(model.segments)), points, assigned, Frozen(mismatches))


def carry_edits(before: Segmentation, after: Segmentation) -> Segmentation:
    """Hand edited names and actions on to the segments that are mostly the same people."""
    if not any(segment.edited for segment in before.model.segments):
        return after
    old, new = before.labels, after.labels
    if before.data is not after.data:
        rows = positions(after.data.table["customer_id"], before.data.table["customer_id"])
        old, new = old[rows[rows >= 0]], new[rows >= 0]
    heirs = {}
    for i, segment in enumerate(before.model.segments):
        shared = np.bincount(new[old == i], minlength=after.k + 1)[: after.k]
        j = int(shared.argmax())
        same_people = shared[j] > 0.6 * max(before.profiles[i].customers, after.profiles[j].customers)
        if same_people and not after.model.segments[j].edited:
            heirs[j] = segment
    return replace(after, model=after.model.inheriting(heirs))


def _segmentation(
    model: Model, found: tuple[Profile, ...], points: Points, assigned: NDArray[np.int8], origin: Fitted | Frozen
) -> Segmentation:
    data, apart = points.data, points.apart(model.centres)
    unplaced = len(data.table) - len(assigned)
    return Segmentation(model, found, points.everyone, unplaced, data.currency, apart, points, assigned, origin)


def _profiles(points: Points, assigned: NDArray[np.int8], k: int) -> tuple[Profile, ...]:
    return tuple(points.profile(points.rows[assigned == i]) for i in range(k))
