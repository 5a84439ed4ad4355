"""Every K of the sweep, side by side."""

import math
from dataclasses import dataclass, replace

import numpy as np

from segmentation import clustering
from segmentation.analyses.diagnostics.stability import stability
from segmentation.common import progress
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.segments.scaling import Values

FEWEST_TO_RESAMPLE = 20


@dataclass(frozen=True)
class Option:
    k: int
    inertia: float
    drop: float
    """How much less inertia there is than at the previous K."""
    silhouette: float | None
    smallest: int
    stability: Values
    """Of each segment. At the K on screen, in the order of its segments."""
    marks: tuple[str, ...]

    @property
    def least_stable(self) -> float:
        return min(self.stability[~np.isnan(self.stability)], default=math.nan)


def options(result: Segmentation) -> list[Option]:
    if not result.swept:
        raise SegmentationError("The model is frozen, so no other K was tried. Refit it to compare them.")
    scaled, suggestion = result.points.scaled, result.swept.suggestion
    fits = result.swept.fits | {result.k: replace(result.swept.fits[result.k], centers=result.model.centres)}
    scores = {k: np.full(k, np.nan) for k in fits}
    if len(scaled) >= FEWEST_TO_RESAMPLE:
        scores = stability(scaled, fits, lambda done: progress.step("Refitting on resamples", done))
    marked = {"suggested": suggestion.k, "elbow": suggestion.elbow, "best silhouette": suggestion.best_silhouette}
    return [
        Option(
            k,
            fit.inertia,
            fits[k - 1].inertia - fit.inertia if k - 1 in fits else math.nan,
            fit.silhouette,
            int(np.bincount(clustering.nearest(scaled, fit.centers), minlength=k).min()),
            scores[k],
            tuple(mark for mark, at in marked.items() if at == k),
        )
        for k, fit in fits.items()
    ]
