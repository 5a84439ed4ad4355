"""Names for segments. A name is a claim, so each has a condition, and a plain description is the fallback."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, get_args

from segmentation.segments.plain_names import describe
from segmentation.segments.standing import Standing
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, RFM

Kind = Literal["VIP", "Dormant", "Regular", "Loyal", "At risk", "New"]
VIP, DORMANT, REGULAR, LOYAL, AT_RISK, NEW = KINDS = get_args(Kind)
NOT_SEGMENTED, ARRIVED, VANISHED = RESERVED = ("Not segmented", "New customer", "Vanished")


def _regular(standing: Standing) -> bool:
    repeats = standing.repeats or FREQUENCY not in standing.own.median
    return repeats and not standing.lapsed and not (standing.away and standing.valuable) and not standing.longest_away


def _from_the_usual(standing: Standing) -> float:
    gaps = [
        (standing.median(feature) - usual) / (abs(standing.median(feature)) + abs(usual) or 1)
        for feature in RFM
        if not math.isnan(usual := standing.usual(feature))
    ]
    return sum(gap * gap for gap in gaps)


# The condition for each name, and which segment gets it when several meet the condition.
_CLAIMS: dict[Kind, tuple[Callable[[Standing], bool], Callable[[Standing], float]]] = {
    VIP: (lambda s: s.top_spender, lambda s: 0),
    DORMANT: (lambda s: s.longest_away, lambda s: s.median(RECENCY)),
    AT_RISK: (lambda s: s.away and s.repeats and s.valuable, lambda s: s.median(MONETARY)),
    LOYAL: (lambda s: s.recent and s.frequent, lambda s: s.median(FREQUENCY)),
    NEW: (lambda s: s.newcomers, lambda s: -s.median(RECENCY)),
    REGULAR: (_regular, lambda s: -_from_the_usual(s)),
}
_OF_THREE = (VIP, DORMANT, REGULAR, AT_RISK, LOYAL, NEW)


def kinds(standings: Sequence[Standing]) -> list[Kind | None]:
    """Which of the six names each segment has earned, if any."""
    earned: list[Kind | None] = [None] * len(standings)
    if not standings[0].by_purchases:
        return earned
    for kind in _OF_THREE if len(standings) == 3 else _CLAIMS:
        holds, merit = _CLAIMS[kind]
        if free := [i for i, each in enumerate(standings) if not earned[i] and each.own.customers and holds(each)]:
            earned[max(free, key=lambda i: merit(standings[i]))] = kind
    return earned


def meets(kind: Kind, standing: Standing) -> bool:
    """Whether a segment meets the condition for a name, whoever else does."""
    return _CLAIMS[kind][0](standing)


def names(standings: Sequence[Standing], given: Sequence[str | None]) -> list[str]:
    """A unique name for every segment: the one `given`, or the shortest description that tells it apart."""
    described = describe(standings, [i for i, name in enumerate(given) if not name])
    chosen = {name.casefold() for name in given if name}
    found = []
    for i, name in enumerate(given):
        if not name:
            # Only a typed name, or two features with one label, can be in the way.
            name = described[i] if described[i].casefold() not in chosen else f"{described[i]} ({i + 1})"
            chosen.add(name.casefold())
        found.append(name)
    return found
