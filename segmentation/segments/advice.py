"""A sentence on each segment and what to do about it. Both come from its figures, never from its name."""

import math

from segmentation.common import formatting
from segmentation.segments.labelling import LATELY_DAYS, LONG_AGO_DAYS, Standing, trait
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY


def sentence(standing: Standing) -> str:
    if not standing.own.customers:
        return "Nobody is in this segment."
    if not standing.by_purchases:
        ranked = sorted(standing.apart, key=lambda feature: -abs(standing.apart[feature]))[:3]
        return f"Beside other customers: {formatting.listed([trait(f, standing.apart[f]) for f in ranked])}."
    text = formatting.listed([part for part in (_when(standing), _how_often(standing), _how_much(standing)) if part])
    return f"{text[:1].upper()}{text[1:]}."


def action(standing: Standing) -> str:
    if not standing.by_purchases:
        return "Test an offer made for this group"
    valuable = standing.top_spender or (standing.spend == "higher" and standing.median(FREQUENCY) != 1)
    away = standing.quiet or standing.median(RECENCY) > LONG_AGO_DAYS
    if away and valuable:
        return "Win back in person: they were worth a lot"
    if standing.lapsed:
        return "Win back once, then mail less"
    if standing.top_spender:
        return "Reward: early access, no discount needed"
    if standing.newcomers:
        return "Welcome: guide them to their next order"
    if standing.median(FREQUENCY) == 1:
        return "Prompt a second order"
    if standing.recent and standing.above_usual(FREQUENCY):
        return "Keep close: loyalty perks and referrals"
    return "Remind: prompt the next order" if away else "Grow: suggest the next product"


def _when(standing: Standing) -> str | None:
    days = standing.median(RECENCY)
    if math.isnan(days):
        return None
    if days <= LATELY_DAYS:
        return "bought lately"
    size, unit = (7, "week") if days < 60 else (30.44, "month") if days < 700 else (365.25, "year")
    return f"last bought {formatting.count(round(days / size), unit)} ago"


def _how_often(standing: Standing) -> str | None:
    orders = standing.median(FREQUENCY)
    if math.isnan(orders):
        return None
    if orders <= 1:
        return "mostly ordered once" if orders == 1 else "mostly have no order in the period"
    often = orders >= 4 and standing.above_usual(FREQUENCY)
    return "ordered often" if often else "ordered more than once"


def _how_much(standing: Standing) -> str | None:
    if standing.top_spender:
        return "spent the most"
    words = {"higher": "spent more than most", "usual": "spent about the usual", "lower": "spent less than most"}
    return words[standing.spend] if standing.spend and standing.usual(MONETARY) > 0 else None
