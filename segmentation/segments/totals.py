"""The segments in figures. A warehouse has these for all of its customers, and rows for only a sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from segmentation.segments import advice
from segmentation.segments.model import Model
from segmentation.segments.profiles import Profile
from segmentation.segments.scaling import Values
from segmentation.segments.standing import Standing


@dataclass(frozen=True, eq=False, repr=False)
class Totals:
    model: Model
    profiles: tuple[Profile, ...]
    everyone: Profile
    """The segmented customers together."""
    not_segmented: int
    currency: str | None
    apart: Values
    """For each segment and feature, how many standard deviations its centre is from the mean."""

    def __repr__(self) -> str:
        sizes = (f"{name} {each.customers:,}" for name, each in zip(self.model.names, self.profiles, strict=True))
        return f"<{type(self).__name__}: {', '.join(sizes)}>"

    @property
    def k(self) -> int:
        return len(self.model.segments)

    @cached_property
    def standings(self) -> list[Standing]:
        return standings_of(self.profiles, self.everyone, self.model.features, self.apart)

    @cached_property
    def segments(self) -> pd.DataFrame:
        """A row for each segment. Shares are of the segmented customers and their revenue."""
        revenue, rows = self.everyone.revenue, []
        for segment, profile, standing in zip(self.model.segments, self.profiles, self.standings, strict=True):
            row = {
                "name": segment.name,
                "customers": profile.customers,
                "share": profile.customers / self.everyone.customers,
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


def standings_of(found: Sequence[Profile], everyone: Profile, features: Sequence[str], apart: Values) -> list[Standing]:
    return [
        Standing(own, found, everyone, dict(zip(features, row, strict=True)))
        for own, row in zip(found, apart.tolist(), strict=True)
    ]
