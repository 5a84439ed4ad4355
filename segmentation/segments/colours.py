"""A colour for each segment that stays with it as K changes."""

from collections.abc import Sequence

import numpy as np

from segmentation.segments.naming import KINDS
from segmentation.segments.scaling import Values

# Seven are from Okabe and Ito's palette for colour-blind readers, with grey for their black.
PALETTE = (
    *("#E69F00", "#8C8FA3", "#0072B2", "#009E73", "#D55E00", "#56B4E9"),
    *("#CC79A7", "#7B5CD6", "#999933", "#A63D5F"),
)
_OF_KIND = dict(zip(KINDS, PALETTE, strict=False))
_UNNAMED = (*PALETTE[6:], *PALETTE[5::-1])
_PLAIN = (PALETTE[2], PALETTE[0], *PALETTE[3:], PALETTE[1])


def by_kind(kinds: Sequence[str | None]) -> list[str]:
    """Each of the six names has its own colour. The other segments share out the rest."""
    taken = {_OF_KIND[kind] for kind in kinds if kind}
    spare = (colour for colour in _UNNAMED if colour not in taken)
    return [_OF_KIND[kind] if kind else next(spare) for kind in kinds]


def by_descent(centres_by_k: Sequence[Values]) -> list[str]:
    """Colours for the last set of centres, handed on from each K to the nearest centres at the next."""
    from scipy.optimize import linear_sum_assignment

    before, colours = centres_by_k[0], list(_PLAIN[: len(centres_by_k[0])])
    for centres in centres_by_k[1:]:
        old, new = linear_sum_assignment(np.square(before[:, None] - centres).sum(axis=2))
        kept = {int(j): colours[i] for i, j in zip(old, new, strict=True)}
        spare = (colour for colour in _PLAIN if colour not in kept.values())
        before, colours = centres, [kept.get(j) or next(spare) for j in range(len(centres))]
    return colours
