"""Names for segments. A name is a claim, so each has a condition, and a plain description is the fallback."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from segmentation.common import formatting
from segmentation.segments.profiles import Profile
from segmentation.shop import features
from segmentation.shop.features import FREQUENCY, MONETARY, ORDER_FEATURES, RECENCY, RFM, TENURE

Kind = Literal["VIP", "Dormant", "Regular", "Loyal", "At risk", "New"]
VIP, DORMANT, REGULAR, LOYAL, AT_RISK, NEW = KINDS = get_args(Kind)
NOT_SEGMENTED, ARRIVED, VANISHED = RESERVED = ("Not segmented", "New customer", "Vanished")

LATELY_DAYS = 30
LONG_AGO_DAYS = 180
SHORT_TENURE_DAYS = 90
_A_WEEK = 7
_STANDS_OUT = 0.5  # standard deviations from the mean


@dataclass(frozen=True)
class Standing:
    """One segment's figures beside the other segments' and the median customer's.

    A comparison with a figure that the data lacks is false, so nothing is claimed about it.
    """

    own: Profile
    segments: Sequence[Profile]
    everyone: Profile
    apart: dict[str, float]
    """For each chosen feature, how many standard deviations the segment's centre is from the mean."""

    def median(self, feature: str) -> float:
        return self.own.median.get(feature, math.nan)

    def usual(self, feature: str) -> float:
        return self.everyone.median.get(feature, math.nan)

    def above_usual(self, feature: str) -> bool:
        return self.median(feature) > self.usual(feature)

    @property
    def by_purchases(self) -> bool:
        return any(feature in ORDER_FEATURES for feature in self.apart)

    @property
    def top_spender(self) -> bool:
        spends = [segment.mean.get(MONETARY, math.nan) for segment in self.segments if segment.customers]
        known = [spend for spend in spends if not math.isnan(spend)]
        own = self.own.mean.get(MONETARY, math.nan)
        return bool(known) and own >= max(known) and own > max(0, min(known))

    @property
    def spend(self) -> Literal["higher", "usual", "lower"] | None:
        """Beside the median customer, or beside the middle spending segment where most spent nothing in the period."""
        own, usual = self.median(MONETARY), self.usual(MONETARY)
        if not own > 0:
            return None
        if not usual > 0:
            usual = statistics.median(spend for each in self.segments if (spend := each.median[MONETARY]) > 0)
        return "higher" if own > 1.25 * usual else "lower" if own < 0.8 * usual else "usual"

    @property
    def away_longer(self) -> bool:
        return RECENCY in self.apart and self.above_usual(RECENCY) and self.median(RECENCY) > _A_WEEK

    @property
    def recent_days(self) -> float:
        latest = min((s.median.get(RECENCY, math.nan) for s in self.segments if s.customers), default=math.nan)
        return max(LATELY_DAYS, 3 * latest)

    @property
    def recent(self) -> bool:
        return self.median(RECENCY) <= min(self.recent_days, LONG_AGO_DAYS)

    @property
    def quiet(self) -> bool:
        return self.median(RECENCY) > self.recent_days

    @property
    def lapsed(self) -> bool:
        return self.median(RECENCY) > LONG_AGO_DAYS and self.median(RECENCY) >= 0.75 * self.usual(RECENCY)

    @property
    def newcomers(self) -> bool:
        young = self.median(TENURE) <= min(SHORT_TENURE_DAYS, self.usual(TENURE) / 2)
        # Within a look-back, one order can also be an old customer's.
        return self.recent and (young or (self.median(FREQUENCY) == 1 and not self.median(TENURE) > LONG_AGO_DAYS))


# The condition for each name, and which segment gets it when several meet the condition.
_CLAIMS: dict[Kind, tuple[Callable[[Standing], bool], Callable[[Standing], float]]] = {
    LOYAL: (
        lambda s: s.recent and s.above_usual(FREQUENCY) and s.median(FREQUENCY) >= 2,
        lambda s: s.median(FREQUENCY),
    ),
    AT_RISK: (
        lambda s: s.quiet and s.median(FREQUENCY) >= 2 and s.above_usual(MONETARY),
        lambda s: s.median(MONETARY),
    ),
    NEW: (lambda s: s.newcomers, lambda s: -s.median(RECENCY)),
}


def kinds(standings: Sequence[Standing]) -> list[Kind | None]:
    """Which of the six names each segment has earned, if any."""
    earned: list[Kind | None] = [None] * len(standings)
    if not standings[0].by_purchases:
        return earned

    def give(kind: Kind, holds: Callable[[Standing], bool], merit: Callable[[Standing], float]) -> None:
        free = [i for i, standing in enumerate(standings) if not earned[i] and holds(standing)]
        if free:
            earned[max(free, key=lambda i: merit(standings[i]))] = kind

    give(VIP, lambda s: s.top_spender, lambda s: 0)
    give(DORMANT, lambda s: s.away_longer, lambda s: s.median(RECENCY))
    if not (len(standings) == 3 and earned.count(None) == 1):
        for kind, (holds, merit) in _CLAIMS.items():
            give(kind, holds, merit)
    give(REGULAR, lambda s: True, lambda s: -_from_the_usual(s))
    return earned


def meets(kind: Kind, standing: Standing) -> bool:
    """Whether a segment meets the condition for VIP, Regular, Loyal, At risk or New, whoever else does."""
    return standing.top_spender if kind == VIP else kind == REGULAR or _CLAIMS[kind][0](standing)


def _from_the_usual(standing: Standing) -> float:
    gaps = [
        (standing.median(feature) - usual) / (abs(standing.median(feature)) + abs(usual) or 1)
        for feature in RFM
        if not math.isnan(usual := standing.usual(feature))
    ]
    return sum(gap * gap for gap in gaps)


def names(standings: Sequence[Standing], given: Sequence[str | None]) -> list[str]:
    """A unique name for every segment: the one `given`, or the shortest description that tells it apart."""
    options = [[name] if name else _descriptions(standing) for standing, name in zip(standings, given, strict=True)]
    depth = [0] * len(options)
    while True:
        chosen = [option[level] for option, level in zip(options, depth, strict=True)]
        folded = [name.casefold() for name in chosen]
        clashing = [i for i, name in enumerate(folded) if folded.count(name) > 1 and not given[i]]
        deeper = [i for i in clashing if depth[i] + 1 < len(options[i])]
        if not deeper:
            return [f"{name} ({i + 1})" if i in clashing else name for i, name in enumerate(chosen)]
        for i in deeper:
            depth[i] += 1


def _descriptions(standing: Standing) -> list[str]:
    """Ever more detailed descriptions of a segment."""
    ranked = sorted(standing.apart, key=lambda feature: -abs(standing.apart[feature]))
    marked = [
        feature for feature in standing.apart if feature in ranked[:2] and abs(standing.apart[feature]) >= _STANDS_OUT
    ]
    traits = _purchase_traits(standing) if standing.by_purchases else []
    traits += [trait(feature, standing.apart[feature]) for feature in marked if feature not in RFM or not traits]
    if not traits:
        traits = ["average " + " and ".join(map(plain, standing.apart)) if len(ranked) <= 2 else "near the average"]
    options = [traits[:2], traits[:3]]
    if standing.by_purchases and not math.isnan(days := standing.median(RECENCY)):
        options.append([*traits[:2], formatting.count(round(days), "day")])
    elif not standing.by_purchases:
        options.append(
            [
                trait(feature, standing.apart[feature], finely=True)
                for feature in standing.apart
                if feature in ranked[:2]
            ]
        )
        options.append(
            [
                trait(feature, standing.apart[feature], finely=True)
                for feature in standing.apart
                if feature in ranked[:3]
            ]
        )
    if not any(feature in features.MONEY for feature in ranked[:1]):  # a name must not depend on the currency
        options.append([*traits[:2], f"{plain(ranked[0])} near {formatting.number(standing.median(ranked[0]))}"])
    return [text[0].upper() + text[1:] for option in options if (text := ", ".join(option))]


def _purchase_traits(standing: Standing) -> list[str]:
    traits = []
    if not math.isnan(standing.median(RECENCY)):
        traits.append("recent" if standing.recent else "lapsed" if standing.lapsed else "quiet")
    if standing.spend:
        traits.append(f"{standing.spend} spend")
    if not math.isnan(orders := standing.median(FREQUENCY)):
        traits.append(
            {0.0: "no orders in the period", 1.0: "one order"}.get(orders) or formatting.count(orders, "order")
        )
    return traits


def trait(feature: str, apart: float, *, finely: bool = False) -> str:
    """
    >>> trait("Annual_Income", 1.1), trait("Age", -1.4, finely=True)
    ('high annual income', 'very low age')
    """
    if abs(apart) < _STANDS_OUT:
        return f"average {plain(feature)}"
    return f"{'very ' if finely and abs(apart) > 1.25 else ''}{'high' if apart > 0 else 'low'} {plain(feature)}"


def plain(feature: str, title: Callable[[str], str] = features.label) -> str:
    """A feature's name inside a sentence: without its unit, and in lower case unless it is an acronym."""
    label = title(feature)
    words = (label.partition("(")[0] or label).split()
    return " ".join(word if word.isupper() and len(word) <= 4 else word.lower() for word in words)[:40]
