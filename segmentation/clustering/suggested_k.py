"""Which K to suggest, from the elbow and the silhouette of a sweep."""

from collections.abc import Mapping
from dataclasses import dataclass

from segmentation.clustering.kmeans import Fit

SEPARATE = 0.7  # the silhouette from which groups count as clearly separate
# ... if every segment reaches this too. A few huge accounts against the rest score 0.9, and are no group.
WEAKEST_SEPARATE = 0.5
# A drop below this share of the inertia at the smallest K is noise, and never makes a sharp elbow.
NEGLIGIBLE_DROP = 0.005
# On one crowd of customers the bends wander between 1 and 2.5 from week to week, and the silhouette by about 0.02.
SHARPER, SHARP, CLEARER = 1.25, 3.0, 0.03


@dataclass(frozen=True)
class Suggestion:
    """`separate` says whether the silhouette shows clearly separate groups at `k`."""

    k: int
    elbow: int | None
    best_silhouette: int | None
    separate: bool


def suggest(fits: Mapping[int, Fit]) -> Suggestion:
    """The elbow, unless the silhouette shows clearly separate groups at another K."""
    scores = {k: fit.silhouette for k, fit in sorted(fits.items()) if fit.silhouette is not None}
    best = max(scores, key=scores.__getitem__, default=None)
    elbow = _elbow(fits)
    clear = best and _separate(fits[best]) and (best <= (elbow or best) or _gains_much(fits, best))
    k = (best if clear else elbow) or best or max(fits)
    return Suggestion(k, elbow, best, _separate(fits[k]))


def _gains_much(fits: Mapping[int, Fit], k: int) -> bool:
    """On whole numbers the silhouette rises with K until each value stands alone, with no groups behind it."""
    return k - 1 not in fits or fits[k - 1].inertia > 2 * fits[k].inertia > 1e-9 * fits[min(fits)].inertia


def _separate(fit: Fit) -> bool:
    weakest = fit.weakest_silhouette
    return (fit.silhouette or 0) >= SEPARATE and (weakest is None or weakest >= WEAKEST_SEPARATE)


def _elbow(fits: Mapping[int, Fit]) -> int | None:
    """The smallest K of 3 or more that no larger one clearly beats. A bend is a drop in inertia over the next drop."""
    drops = {k: fits[k - 1].inertia - fits[k].inertia for k in sorted(fits) if k - 1 in fits}
    floor = NEGLIGIBLE_DROP * fits[min(fits)].inertia
    bends = {k: drop / max(drops[k + 1], floor) for k, drop in drops.items() if k >= 3 and k + 1 in drops}
    elbow = min(bends, default=None)
    for k, bend in bends.items():
        if elbow and bend >= SHARPER * bends[elbow]:
            clearer = (fits[k].silhouette or 0) - (fits[elbow].silhouette or 0) >= CLEARER
            elbow = k if clearer or bend >= SHARP else elbow
    return elbow
