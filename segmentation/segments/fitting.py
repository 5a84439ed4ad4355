"""Customers and settings become one immutable `Segmentation`, which every output renders."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation import clustering
from segmentation.common.formatting import count
from segmentation.errors import SegmentationError
from segmentation.intake.digests import conceal
from segmentation.segments import advice, colours, labelling, profiles
from segmentation.segments.labelling import NOT_SEGMENTED, Standing
from segmentation.segments.model import Baseline, Model, Segment, distribution
from segmentation.segments.points import MAX_K, Points, Sweep
from segmentation.segments.profiles import Profile
from segmentation.segments.scaling import Values
from segmentation.shop.customers import Customers
from segmentation.shop.features import MONETARY, ORDER_FEATURES, RECENCY, RFM

REFUNDS_ONLY = "Refunds only"


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    points: Points
    model: Model
    assigned: NDArray[np.int8]
    """The position in `model.segments` of each row of `points.scaled`."""
    profiles: tuple[Profile, ...]
    swept: Sweep | None
    """None when the model is frozen: it was fitted earlier, and only applied to these customers."""
    refit: "Refit | None" = field(default=None, kw_only=True)
    mismatches: tuple[str, ...] = field(default=(), kw_only=True)
    """Where this data could not be read as the saved model's was."""

    def __repr__(self) -> str:
        sizes = ", ".join(
            f"{name} {each.customers:,}" for name, each in zip(self.model.names, self.profiles, strict=True)
        )
        return f"<Segmentation: {sizes}>"

    @property
    def data(self) -> Customers:
        return self.points.data

    @property
    def k(self) -> int:
        return len(self.model.segments)

    @property
    def frozen(self) -> "Segmentation | None":
        """These customers in a saved model's segments, where there is a saved model."""
        return self.refit.frozen if self.refit else None if self.swept else self

    @property
    def not_segmented(self) -> int:
        return len(self.data.table) - len(self.assigned)

    @cached_property
    def labels(self) -> NDArray[np.int8]:
        """The segment's position for every row of `data.table`; `k` for those not segmented."""
        labels = np.full(len(self.data.table), self.k, np.int8)
        labels[self.points.rows] = self.assigned
        return labels

    @cached_property
    def standings(self) -> list[Standing]:
        return standings_of(self.points, self.model.centres, self.profiles)

    @cached_property
    def customers(self) -> pd.DataFrame:
        """Every customer once, with their segment, their features and what the file said about them."""
        table = self.data.table
        shown = [f for f in self.data.features if f in RFM or f in self.model.features]
        unused = ORDER_FEATURES if self.data.from_orders else ()
        rest = [column for column in table.columns[1:] if column not in shown and column not in unused]
        rest.sort(key=lambda column: column in self.data.features)
        customers = table[["customer_id", *shown, *rest]]
        customers.insert(1, "segment", pd.Categorical.from_codes(self.labels, [*self.model.names, NOT_SEGMENTED]))
        if self.not_segmented:
            customers["not_segmented_because"] = self._why_not_segmented()
        else:
            customers["segment"] = customers["segment"].cat.remove_categories(NOT_SEGMENTED)
        return customers

    @cached_property
    def segments(self) -> pd.DataFrame:
        """A row for each segment. Shares are of the segmented customers and their revenue."""
        revenue = self.points.everyone.revenue
        rows = []
        for segment, profile, standing in zip(self.model.segments, self.profiles, self.standings, strict=True):
            row = {
                "name": segment.name,
                "customers": profile.customers,
                "share": profile.customers / len(self.assigned),
            }
            if revenue is not None and profile.revenue is not None:
                row |= {
                    "revenue": profile.revenue,
                    "revenue_share": profile.revenue / revenue if revenue > 0 else math.nan,
                }
            row |= {f"median_{feature}": value for feature, value in profile.median.items()}
            row |= {f"mean_{feature}": value for feature, value in profile.mean.items()}
            rows.append(row | {"description": advice.sentence(standing), "action": segment.action})
        return pd.DataFrame(rows)

    @cached_property
    def sweep(self) -> pd.DataFrame:
        """Inertia and silhouette for each K. Empty when the model is frozen."""
        fits = self.swept.fits if self.swept else {}
        rows = [(k, fit.inertia, math.nan if fit.silhouette is None else fit.silhouette) for k, fit in fits.items()]
        return pd.DataFrame(rows, columns=["k", "inertia", "silhouette"])

    def edit(self, segment: str, *, name: str | None = None, action: str | None = None) -> "Segmentation":
        """The same segments, with one renamed or given another action."""
        return replace(self, model=self.model.edit(self.model.position(segment), name, action))

    def _why_not_segmented(self) -> pd.Categorical:
        needed = [RECENCY] if self.data.from_orders else list(self.model.features)
        rows = np.flatnonzero(self.labels == self.k)
        codes = np.full(len(self.labels), -1, np.int8)
        codes[rows] = self.data.table[needed].iloc[rows].isna().to_numpy().argmax(axis=1)
        reasons = [f"{feature} is blank or not a finite number" for feature in needed]
        return pd.Categorical.from_codes(codes, [REFUNDS_ONLY] if self.data.from_orders else reasons)


@dataclass(frozen=True, eq=False)
class Refit:
    """The saved model that a fit replaces."""

    frozen: Segmentation
    """The same customers, in the saved model's segments."""
    heirs: dict[int, int]
    """For each saved segment that lives on, its position among the new ones."""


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
    lead = MONETARY if MONETARY in points.profiled else points.features[0]
    order = np.argsort([each.mean[lead] * (1 if lead == RECENCY else -1) for each in found], kind="stable")
    assigned = np.argsort(order).astype(np.int8)[assigned]
    centres, found = centres[order], tuple(found[i] for i in order)

    paints = colours.by_descent([each.centers for fewer, each in swept.fits.items() if 2 <= fewer <= k])
    segments = named_segments(points, centres, found, [paints[i] for i in order])
    shares = tuple(each.customers / len(assigned) for each in found)
    distributions = tuple(distribution(f, data.table[f].to_numpy()[points.rows]) for f in points.features)
    baseline = Baseline(len(assigned), data.as_of, data.history_days, shares, distributions)
    choices = conceal(data.choices, data.choices.columns)
    model = Model(segments, points.scaling, points.scales, data.lookback, choices, baseline)
    return Segmentation(points, model, assigned, found, swept)


def named_segments(
    points: Points, centres: Values, found: tuple[Profile, ...], paints: list[str]
) -> tuple[Segment, ...]:
    """`paints` are for data in which no segment earns one of the usual names, each of which has its own colour."""
    standings = standings_of(points, centres, found)
    kinds = labelling.kinds(standings)
    names = labelling.names(standings, kinds)
    paints = colours.by_kind(kinds) if any(kinds) else paints
    return tuple(
        Segment(names[i], paints[i], advice.action(standing), tuple(centres[i].tolist()), kinds[i])
        for i, standing in enumerate(standings)
    )


def apply(model: Model, points: Points) -> Segmentation:
    """Put customers, scaled as the model's were, in its segments."""
    assigned = clustering.nearest(points.scaled, model.centres)
    return Segmentation(points, model, assigned, _profiles(points, assigned, len(model.segments)), None)


def carry_edits(before: Segmentation, after: Segmentation) -> Segmentation:
    """Hand edited names and actions on to the segments that are mostly the same people."""
    if not any(segment.edited for segment in before.model.segments):
        return after
    old, new = before.labels, after.labels
    if before.data is not after.data:
        rows = pd.Index(before.data.table["customer_id"]).get_indexer(after.data.table["customer_id"])
        old, new = old[rows[rows >= 0]], new[rows >= 0]
    heirs = {}
    for i, segment in enumerate(before.model.segments):
        shared = np.bincount(new[old == i], minlength=after.k + 1)[: after.k]
        j = int(shared.argmax())
        same_people = shared[j] > 0.6 * max(before.profiles[i].customers, after.profiles[j].customers)
        if same_people and not after.model.segments[j].edited:
            heirs[j] = segment
    return replace(after, model=after.model.inheriting(heirs))


def standings_of(points: Points, centres: Values, found: tuple[Profile, ...]) -> list[Standing]:
    mean, spread = points.mean_and_spread
    return [
        Standing(
            own,
            found,
            points.everyone,
            dict(zip(points.features, ((centre - mean) / spread).tolist(), strict=True)),
        )
        for own, centre in zip(found, centres, strict=True)
    ]


def _profiles(points: Points, assigned: NDArray[np.int8], k: int) -> tuple[Profile, ...]:
    table = points.data.table
    return tuple(profiles.profile(table, points.profiled, points.rows[assigned == i]) for i in range(k))
