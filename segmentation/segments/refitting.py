"""A fresh fit that takes over a saved model's names, colours and actions, as far as they are still true."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segmentation.errors import SegmentationError
from segmentation.segments import fitting, naming, plain_names, points
from segmentation.segments.colours import PALETTE
from segmentation.segments.fitting import Refitted, Segmentation
from segmentation.segments.model import Model
from segmentation.segments.naming import DORMANT, VIP, Kind
from segmentation.segments.scaling import Values
from segmentation.segments.standing import Standing
from segmentation.shop.features import MONETARY, RECENCY

_ABOUT_AS_LONG = 0.9
_LEEWAY = (1, 0.7, 1.4)  # the lines between the words move a little every month, and that is no reason to warn


def refit(frozen: Segmentation) -> Segmentation:
    """Fit scored customers anew, with the saved model's features, scaling and K, and keep its names."""
    if frozen.state != "frozen":
        raise SegmentationError("These segments were just fitted. Score data with a saved model, then refit that.")
    model = frozen.model
    horizon = frozen.days_ahead
    swept = points.sweep(points.to_points(frozen.data, model.features, model.scaling, horizon))
    named = keep_names(frozen, fitting.fit(swept, frozen.k))
    refitted = replace(named, horizon=horizon, against=frozen.against, project=frozen.project)
    return refitted.with_forecast() if frozen.lists_forecast else refitted


def keep_names(frozen: Segmentation, fitted: Segmentation) -> Segmentation:
    """`fitted`, with what its segments inherit from the frozen model's. Both hold the same customers."""
    old, standings = frozen.model.segments, fitted.standings
    matched = _match(frozen, fitted)
    typed = {j: old[i].name for j, i in matched.items() if "name" in old[i].edited}
    kinds = _kinds(frozen.model, fitted, matched, typed)
    names = naming.names(standings, [typed.get(j, kind) for j, kind in enumerate(kinds)])

    # A segment is the heir of the one whose name it bears, or else of the one whose place it has taken.
    heirs = {frozen.model.names.index(name): j for j, name in enumerate(names) if name in frozen.model.names}
    heirs |= {i: j for j, i in matched.items() if i not in heirs and j not in heirs.values()}
    colours = _colours({j: old[i].colour for i, j in heirs.items()}, [each.colour for each in fitted.model.segments])
    segments = tuple(
        replace(segment, name=name, kind=kind, colour=colour)
        for segment, name, kind, colour in zip(fitted.model.segments, names, kinds, colours, strict=True)
    )
    model = replace(fitted.model, segments=segments).inheriting({j: old[i] for i, j in heirs.items()})
    assert fitted.swept
    return replace(fitted, model=model, origin=Refitted(fitted.swept, frozen, heirs))


def _kinds(old: Model, fitted: Segmentation, matched: dict[int, int], typed: dict[int, str]) -> list[Kind | None]:
    """A segment keeps its kind while that holds. Only one spends the most, so VIP goes to whoever has earned it now."""
    earned = [segment.kind for segment in fitted.model.segments]
    kinds: list[Kind | None] = [kind if kind == VIP else None for kind in earned]
    for j, i in matched.items():
        kind = old.segments[i].kind
        if not kinds[j] and kind != VIP and _holds(kind, fitted.standings[j]):
            kinds[j] = kind
    kinds = [kind or (own if own not in kinds else None) for kind, own in zip(kinds, earned, strict=True)]
    taken = {name.casefold() for name in typed.values()}
    return [None if kind and j not in typed and kind.casefold() in taken else kind for j, kind in enumerate(kinds)]


def untrue_names(frozen: Segmentation) -> list[int]:
    """The segments whose customers no longer meet the condition for their name."""
    filled, untrue = [i for i, profile in enumerate(frozen.profiles) if profile.customers], []
    for i in filled if len(filled) > 1 else ():
        segment, nearly = frozen.model.segments[i], _with_leeway(frozen.standings[i])
        if segment.kind:
            true = any(_holds(segment.kind, standing) for standing in nearly)
        else:
            true = plain_names.still_true(segment.name, nearly)
        if not true and "name" not in segment.edited:
            untrue.append(i)
    return untrue


def _with_leeway(standing: Standing) -> Sequence[Standing]:
    own = standing.own
    nearby = [own.median | {f: own.median[f] * by} for f in (RECENCY, MONETARY) if f in own.median for by in _LEEWAY]
    return [replace(standing, own=replace(own, median=median)) for median in nearby] or [standing]


def _holds(kind: Kind | None, standing: Standing) -> bool:
    if kind == DORMANT:
        # Two segments that left at about the same time must not swap names, and all their customers, over a few days.
        return standing.away and standing.median(RECENCY) >= _ABOUT_AS_LONG * standing.longest_silence
    return kind is not None and naming.meets(kind, standing)


def _match(frozen: Segmentation, fitted: Segmentation) -> dict[int, int]:
    """For each new centre that takes an old one's place, the old one's position."""
    from scipy.optimize import linear_sum_assignment

    old, new = frozen.model, fitted.model
    shared = [feature for feature in old.features if feature in new.features]
    cells = fitted.labels.astype(np.intp) * (frozen.k + 1) + frozen.labels
    both = np.bincount(cells, minlength=(fitted.k + 1) * (frozen.k + 1)).reshape(fitted.k + 1, -1)[:-1, :-1]
    gaps = np.square(_layout(new, shared)[:, None] - _layout(old, shared)).sum(axis=2) if shared else -both
    # A pair that was merely left over, with each nearer to another and few customers in common, is no match.
    return {
        int(j): int(i)
        for j, i in zip(*linear_sum_assignment(gaps), strict=True)
        if gaps[j, i] <= max(gaps[j].min(), gaps[:, i].min()) or 3 * both[j, i] > both[j].sum()
    }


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
