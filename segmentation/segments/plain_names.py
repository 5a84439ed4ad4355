"""Names made of plain words, for the segments that earn none of the usual ones."""

import math
from collections.abc import Sequence
from itertools import combinations

from segmentation.common.formatting import capitalised
from segmentation.segments.standing import GAP, YEAR, Standing
from segmentation.shop.features import FORECAST_FEATURES, FREQUENCY, MONETARY, RECENCY, RFM, plain

_STANDS_OUT, _FAR_OUT = 0.5, 1.25  # standard deviations from the mean
_MANY_TIMES = 3
_ONE_TIME = "one-time buyers"
_HIDDEN, _PLAINLY, _FINELY, _BY_RANK = range(4)
"""How much a name says about a feature."""
_PLACES = ("", "second-", "third-", "fourth-", "fifth-")
_ENDS = {RECENCY: ("longest silence", "shortest silence"), FREQUENCY: ("most orders", "fewest orders")}


def describe(standings: Sequence[Standing], wanted: Sequence[int]) -> dict[int, str]:
    """Any two names differ in their words for a feature on which the two segments really lie apart."""

    def words(i: int, feature: str, level: int) -> str:
        return _rank(standings, i, feature) if level == _BY_RANK else _words(standings[i], feature, level)

    def differ(pair: tuple[int, int], feature: str, at_least: int) -> bool:
        first, second = (words(i, feature, max(levels[i][feature], at_least)) for i in pair)
        return first != second and (at_least > _HIDDEN or all(levels[i][feature] for i in pair))

    levels = {i: _first_levels(standings[i]) for i in wanted}
    pairs = {pair: _dividing(standings[pair[0]], standings[pair[1]]) for pair in combinations(wanted, 2)}
    while pair := next((p for p, real in pairs.items() if not any(differ(p, f, _HIDDEN) for f in real)), None):
        options = [
            (level == _BY_RANK, sum(not levels[i][feature] for i in pair), level, place, feature)
            for place, feature in enumerate(pairs[pair])
            for level in (_PLAINLY, _FINELY, _BY_RANK)
            if differ(pair, feature, level)
        ]
        *_, level, _, feature = min(options)
        for i in pair:
            levels[i][feature] = max(levels[i][feature], level)
    return {i: _name(standings[i], {f: words(i, f, level) for f, level in levels[i].items()}) for i in wanted}


def still_true(name: str, standings: Sequence[Standing]) -> bool:
    """Whether each claim in a description holds in one of the standings. A middling word or a rank claims nothing."""
    held = {_words(each, f) for each in standings for f in (*each.apart, *RFM)}
    claims = {"recent", "quiet", "lapsed", "higher spend", "lower spend", _ONE_TIME, "frequent buyers"}
    sides = ("high", "low", "higher", "lower")
    claims |= {f"{side} {plain(f)}" for f in standings[0].apart if f not in RFM for side in sides}
    parts = name.replace(f" {_ONE_TIME}", f", {_ONE_TIME}").split(", ")
    said = {part.casefold().removeprefix("very ").removeprefix("long ").removeprefix("much ") for part in parts}
    return said & {claim.casefold() for claim in claims} <= {word.casefold() for word in held}


def _first_levels(standing: Standing) -> dict[str, int]:
    apart = standing.apart
    ranked = sorted(apart, key=lambda feature: -abs(apart[feature]))
    shown = [f for f in ranked[:2] if abs(apart[f]) >= _STANDS_OUT]
    if standing.by_purchases:
        shown = [f for f in (RECENCY, MONETARY, *shown) if f in apart and f != FREQUENCY and _words(standing, f)]
        if (FREQUENCY in apart and len(set(shown)) < 2) or standing.one_time or standing.median(FREQUENCY) < 1:
            shown.append(FREQUENCY)
    order = [*RFM, *(feature for feature in apart if feature not in RFM)]
    return {feature: _PLAINLY if feature in shown else _HIDDEN for feature in order}


def _dividing(first: Standing, second: Standing) -> list[str]:
    """The features on which two segments are at least half as far apart as on any, the furthest first."""
    gaps = {feature: round(abs(first.apart[feature] - second.apart[feature]), 6) for feature in first.apart}
    return sorted((f for f in gaps if gaps[f] >= max(gaps.values()) / 2), key=lambda feature: -gaps[feature])


def _name(standing: Standing, words: dict[str, str]) -> str:
    when = words[RECENCY]
    if when and "silence" not in when and words[FREQUENCY] == _ONE_TIME:
        words = words | {RECENCY: f"{when} {_ONE_TIME}", FREQUENCY: ""}
    text = ", ".join(filter(None, words.values()))
    if not text:
        few = len(standing.apart) <= 2
        text = "average " + " and ".join(map(plain, standing.apart)) if few else "near the average"
    return capitalised(text)


def _words(standing: Standing, feature: str, level: int = _PLAINLY) -> str:
    """Nothing, where no word would hold for most of the segment."""
    finely, median = level == _FINELY, standing.median(feature)
    if level == _HIDDEN or math.isnan(median):
        return ""
    if feature == RECENCY:
        if standing.away:
            return "long lapsed" if finely and median > YEAR else "lapsed" if standing.lapsed else "quiet"
        return "" if not standing.recent else "very recent" if finely and median <= 7 else "recent"
    if feature == FREQUENCY:
        if standing.one_time or median < 1:
            return _ONE_TIME if median >= 1 else "no orders in the period"
        if standing.frequent:
            very = finely and median >= _MANY_TIMES * max(2, standing.usual(FREQUENCY))
            return "very " * very + "frequent buyers"
        if not standing.repeats:
            return "few orders"
        if finely and not 1 / GAP < median / max(standing.usual(FREQUENCY), 1) < GAP:
            return "more orders than most" if standing.above_usual(FREQUENCY) else "fewer orders than most"
        return "repeat buyers"
    if feature == MONETARY:
        if not standing.spend:
            return "no net spend" if standing.median(FREQUENCY) != 0 else ""
        much = finely and not 1 / _MANY_TIMES < standing.spend_ratio < _MANY_TIMES
        return "much " * much + f"{standing.spend} spend"
    return trait(standing, feature, finely=finely)


def _rank(standings: Sequence[Standing], position: int, feature: str) -> str:
    """The segment's place among all of them, which no other shares."""
    order = sorted(range(len(standings)), key=lambda i: standings[i].apart[feature])
    below = order.index(position)
    above = len(order) - 1 - below
    noun = "spend" if feature == MONETARY else plain(feature)
    high, low = _ENDS.get(feature, (f"highest {noun}", f"lowest {noun}"))
    return _PLACES[above] + high if above <= below else _PLACES[below] + low


def trait(standing: Standing, feature: str, *, finely: bool = False) -> str:
    """Such as "high annual income": far from the mean, with most of the segment on that side of the median."""
    apart, beyond = standing.apart[feature], standing.median(feature) - standing.usual(feature)
    if abs(apart) < _STANDS_OUT or apart * beyond < 0:
        return f"average {plain(feature)}"
    # The best chance in a shop may still be a poor one.
    far, high, low = ("much ", "higher", "lower") if feature in FORECAST_FEATURES else ("very ", "high", "low")
    return f"{far if finely and abs(apart) > _FAR_OUT else ''}{high if apart > 0 else low} {plain(feature)}"
