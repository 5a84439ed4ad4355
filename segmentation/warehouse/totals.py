"""A fit on the sample, with its figures and names taken again from every customer."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import pandas as pd

from segmentation.segments.fitting import Segmentation, named_segments
from segmentation.segments.points import Points
from segmentation.segments.profiles import Profile
from segmentation.shop.features import MONETARY
from segmentation.warehouse import sql, steps
from segmentation.warehouse.engine import Remote


@dataclass(frozen=True, eq=False, kw_only=True)
class _AllPoints(Points):
    whole: Profile

    @cached_property
    def everyone(self) -> Profile:
        return self.whole


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Totals(Segmentation):
    """For the sentences and the table of segments only: whatever it holds row by row is still the sample."""

    unplaced: int

    @property
    def not_segmented(self) -> int:
        return self.unplaced

    @cached_property
    def segments(self) -> pd.DataFrame:
        table = super().segments
        return table.assign(share=table["customers"] / self.points.everyone.customers)


def over_everyone(fitted: Segmentation, customers: Remote) -> Totals:
    """A name is a claim about a segment's medians, so it is earned on the engine's figures, not the sample's."""
    found, whole, unplaced = _profiles(fitted, customers)
    points = _AllPoints(**_fields(fitted.points), whole=whole)
    segments = named_segments(points, fitted.model.centres, found, [each.colour for each in fitted.model.segments])
    shares = tuple(each.customers / whole.customers for each in found)
    baseline = replace(fitted.model.baseline, customers=whole.customers, shares=shares)
    model = replace(fitted.model, segments=segments, baseline=baseline)
    return Totals(**_fields(replace(fitted, points=points, model=model, profiles=found)), unplaced=unplaced)


def _profiles(fitted: Segmentation, customers: Remote) -> tuple[tuple[Profile, ...], Profile, int]:
    """Each segment's profile, that of all of them together, and how many customers are in none."""
    features, profiled, k = fitted.data.features, fitted.points.profiled, fitted.k
    columns = [steps.stored(features)[feature] for feature in profiled]
    figures = [f"{figure}(CAST({column} AS DOUBLE))" for figure in ("MEDIAN", "AVG") for column in columns]
    revenue = "COALESCE(SUM(CAST(monetary AS DECIMAL(38, 6))), 0)" if MONETARY in profiled else "NULL"
    place = sql.nearest_sql(fitted.model, features, [str(i) for i in range(k + 1)])
    rows = Remote(customers.engine, customers.steps | sql.distance_steps(fitted.model, features)).rows(
        f"""SELECT placed, place, COUNT(*), {revenue}, {", ".join(figures)}
        FROM (SELECT *, place < {k} AS placed FROM (SELECT *, {place} AS place FROM distances) AS places) AS flagged
        GROUP BY placed, ROLLUP (place)"""
    )
    found = {}
    for placed, position, size, money, *values in rows:
        numbers = [math.nan if value is None else float(value) for value in values]
        median, mean = (dict(zip(profiled, numbers[start:], strict=False)) for start in (0, len(profiled)))
        found[placed, position] = Profile(size, median, mean, None if money is None else float(money))
    blank = dict.fromkeys(profiled, math.nan)
    nobody = Profile(0, blank, blank, 0.0 if MONETARY in profiled else None)
    segments = tuple(found.get((True, i), nobody) for i in range(k))
    return segments, found[True, None], found.get((False, k), nobody).customers


def _fields(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in fields(instance)}
