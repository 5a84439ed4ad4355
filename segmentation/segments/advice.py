"""A sentence on each segment and what to do about it. Both come from its standing, never from its name."""

import math

from segmentation.common import formatting
from segmentation.common.formatting import capitalised
from segmentation.segments.plain_names import trait
from segmentation.segments.standing import LATELY_DAYS, LONG_AGO_DAYS, Standing
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY


def sentence(standing: Standing) -> str:
    if not standing.own.customers:
        return "Nobody is in this segment."
    parts = [_when(standing), _how_often(standing), _how_much(standing)] if standing.by_purchases else []
    if text := formatting.listed([part for part in parts if part]):
        return f"{capitalised(text)}."
    ranked = sorted(standing.apart, key=lambda feature: -abs(standing.apart[feature]))[:3]
    return f"Beside other customers: {formatting.listed([trait(standing, feature) for feature in ranked])}."


def action(standing: Standing) -> str:
    if not standing.by_purchases:
        return "Test an offer made for this group"
    if standing.away and standing.valuable:
        return "Win back in person: they were worth a lot"
    if standing.top_spender:
        return "Reward: early access, no discount needed"
    if standing.lapsed or standing.longest_away:
        return "Win back once, then mail less"
    if standing.newcomers:
        return "Welcome: guide them to their next order"
    if standing.mostly_once:
        return "Prompt a second order"
    if standing.recent and standing.frequent:
        return "Keep close: loyalty perks and referrals"
    silent = standing.away or standing.median(RECENCY) > LONG_AGO_DAYS
    return "Remind: prompt the next order" if silent else "Grow: offer something they have not tried"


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
    if orders < 1:
        return "mostly have no order in the period"
    if standing.repeats:
        return "ordered often" if orders >= 4 and standing.frequent else "ordered more than once"
    return "mostly ordered once" if standing.mostly_once else "placed few orders"


def _how_much(standing: Standing) -> str | None:
    if standing.top_spender:
        return "spent the most"
    words = {"higher": "spent more than most", "usual": "spent about the usual", "lower": "spent less than most"}
    return words[standing.spend] if standing.spend and standing.usual(MONETARY) > 0 else None
