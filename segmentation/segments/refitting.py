"""A fresh fit that takes over a saved model's names, colours and actions, as far as they are still true."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segmentation.errors import SegmentationError
from segmentation.segments import fitting, labelling, points
from segmentation.segments.colours import PALETTE
from segmentation.segments.fitting import Refitted, Segmentation
from segmentation.segments.labelling import DORMANT, VIP, Kind, Standing
from segmentation.segments.model import Model
from segmentation.segments.scaling import Values
from segmentation.shop.features import RECENCY

_ABOUT_AS_LONG = 0.9
_LEEWAY = (1, 0.7, 1.4)  # the line between recent and not moves a little every month, and is no reason to warn


def refit(frozen: Segmentation) -> Segmentation:
    """Fit scored customers anew, with the saved model's features, scaling and K, and keep its names."""
    if frozen.state != "frozen":
        raise SegmentationError("These segments were just fitted. Score data with a saved model, then refit that.")
    model = frozen.model
    swept = points.sweep(points.to_points(frozen.data, model.features, model.scaling))
    return replace(keep_names(frozen, fitting.fit(swept, frozen.k)), project=frozen.project)


def keep_names(frozen: Segmentation, fitted: Segmentation) -> Segmentation:
    """`fitted`, with what its segments inherit from the frozen model's. Both hold the same customers."""
    old, standings = frozen.model.segments, fitted.standings
    matched = _match(frozen.model, fitted.model)
    earned = [segment.kind for segment in fitted.model.segments]
    # Only one segment spends the most, so VIP goes to whoever has earned it now.
    kinds: list[Kind | None] = [kind if kind == VIP else None for kind in earned]
    for j, i in matched.items():
        if not kinds[j] and old[i].kind != VIP and _holds(old[i].kind, standings[j], standings):
            kinds[j] = old[i].kind
    kinds = [kind or (own if own not in kinds else None) for kind, own in zip(kinds, earned, strict=True)]
    names = labelling.names(standings, kinds)

    # A segment is the heir of the one whose name it bears, or else of the one whose place it has taken.
    titles = [segment.kind or segment.name for segment in old]
    heirs = {titles.index(name): j for j, name in enumerate(names) if name in titles}
    heirs |= {i: j for j, i in matched.items() if i not in heirs and j not in heirs.values()}
    colours = _colours({j: old[i].colour for i, j in heirs.items()}, [each.colour for each in fitted.model.segments])
    segments = tuple(
        replace(segment, name=name, kind=kind, colour=colour)
        for segment, name, kind, colour in zip(fitted.model.segments, names, kinds, colours, strict=True)
    )
    # Typed words are as true as the name that they replaced.
    typed = {j: old[i] for i, j in heirs.items() if old[i].kind in (None, kinds[j])}
    model = replace(fitted.model, segments=segments).inheriting(typed)
    assert fitted.swept
    return replace(fitted, model=model, origin=Refitted(fitted.swept, frozen, heirs))


def untrue_names(frozen: Segmentation) -> list[int]:
    """The segments whose customers no longer meet the condition for their name."""
    filled = [i for i, profile in enumerate(frozen.profiles) if profile.customers]
    standings, untrue = [frozen.standings[i] for i in filled], []
    for i, standing, name in zip(
        filled, standings, labelling.names(standings, labelling.kinds(standings)), strict=True
    ):
        segment = frozen.model.segments[i]
        if segment.kind:
            true = any(_holds(segment.kind, _aged(standing, by), standings) for by in _LEEWAY)
        else:
            plainest = labelling.names([standing], [None])[0].casefold()
            true = name == segment.name or segment.name.casefold().replace("very ", "").startswith(plainest)
        if not true and len(filled) > 1 and "name" not in segment.edited:
            untrue.append(i)
    return untrue


def _aged(standing: Standing, factor: float) -> Standing:
    medians = standing.own.median | {RECENCY: standing.median(RECENCY) * factor}
    return replace(standing, own=replace(standing.own, median=medians))


def _holds(kind: Kind | None, standing: Standing, standings: Sequence[Standing]) -> bool:
    if kind == DORMANT:
        # Two segments that left at about the same time must not swap names, and all their customers, over a few days.
        longest = max((each.median(RECENCY) for each in standings if not each.top_spender), default=0)
        return standing.median(RECENCY) >= _ABOUT_AS_LONG * max(longest, standing.usual(RECENCY))
    return kind is not None and labelling.meets(kind, standing)


def _match(old: Model, new: Model) -> dict[int, int]:
    """For each new centre that takes an old one's place, the old one's position."""
    from scipy.optimize import linear_sum_assignment

    shared = [feature for feature in old.features if feature in new.features]
    if not shared:
        return {}
    gaps = np.square(_layout(new, shared)[:, None] - _layout(old, shared)).sum(axis=2)
    pairs = zip(*linear_sum_assignment(gaps), strict=True)
    # A pair that was merely left over, with each nearer to another, is no match.
    return {int(j): int(i) for j, i in pairs if gaps[j, i] <= max(gaps[j].min(), gaps[:, i].min())}


def _layout(model: Model, features: Sequence[str]) -> Values:
    """Where each centre lies among its own model's customers, which a change of prices does not move."""
    centres, shares = model.centres[:, [model.features.index(f) for f in features]], np.array(model.baseline.shares)
    centred = centres - shares @ centres
    return centred / (np.sqrt(shares @ np.square(centred).sum(axis=1)) or 1.0)


def _colours(inherited: dict[int, str], own: list[str]) -> list[str]:
    given = dict(inherited)
    for j, colour in enumerate(own):
        if j not in given:
            given[j] = next(spare for spare in (colour, *PALETTE[::-1]) if spare not in given.values())
    return [given[j] for j in range(len(own))]
