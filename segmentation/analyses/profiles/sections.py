"""Who the customers are: each segment's share, the picture of them, and what each one needs."""

import math
import re
from dataclasses import replace

from segmentation.analyses.overview import scatter, wording
from segmentation.common.formatting import capitalised, count, listed, money, percent
from segmentation.common.sections import SHARE, Action, Bars, Cell, Plot, Section, Series, Table
from segmentation.segments.fitting import Segmentation
from segmentation.shop import features
from segmentation.shop.conditions import Group, compare
from segmentation.shop.features import MONETARY, plain

_VERB, _LONGEST_PLAN = re.compile(r"(Reward|Win back|Welcome|Keep|Remind|Grow)\b"), 120


def group_of(name: str) -> Group:
    return Group(name, compare("segment", "in", name))


def name_cells(result: Segmentation) -> list[Cell]:
    return [Cell(segment.name, segment.colour, group_of(segment.name)) for segment in result.model.segments]


def shares(result: Segmentation) -> Section:
    table, cards = result.segments, wording.cards(result)
    charts = [("Share of customers", table["share"], [f"{card.share} · {card.customers}" for card in cards])]
    if "revenue" in table and table["revenue_share"].notna().all():
        labels = [f"{card.revenue_share} · {card.revenue}" for card in cards]
        charts.append(("Share of revenue", table["revenue_share"], labels))
    if (top := wording.top_segment(result)) is not None:
        headline = (
            f"{percent(top['revenue_share'])} of revenue, {money(top['revenue'], result.currency, short=True)}, "
            f"comes from the {count(top['customers'], 'customer')} in “{top['name']}”."
        )
    else:
        top = table.loc[table["customers"].idxmax()]
        headline = (
            f"The largest of the {result.k} segments is “{top['name']}”, with {count(top['customers'], 'customer')}."
        )
    colours, most = [card.colour for card in cards], max(values.max() for _, values, _ in charts)
    return Section(
        headline,
        exhibits=[
            Bars(
                title,
                result.model.names,
                [Series(title, list(values), labels=labels)],
                SHARE,
                colours=colours,
                up_to=most,
            )
            for title, values, labels in charts
        ],
        notes=wording.public_cautions(result),
    )


def picture(result: Segmentation) -> Section:
    axes, shown = result.model.features[:3], wording.typical_features(result)
    cloud = scatter.scatter(result, axes, identities=False)
    names = name_cells(result)
    if not scatter.has_room_for_names(result):
        names = [replace(name, text=f"{number}. {name.text}") for number, name in enumerate(names, 1)]
    rows: list[list[str | Cell]] = [
        [name, *(features.amount(feature, profile.median[feature], result.currency) for feature in shown)]
        for name, profile in zip(names, result.profiles, strict=True)
    ]
    return Section(
        _contrast(result),
        exhibits=[
            Plot("Customers by segment", cloud, scatter.flat(result), 440, hint=scatter.caption(result, axes)),
            Table("The typical customer", ["Segment", *map(features.measure, shown)], rows, hint=wording.MEDIANS),
        ],
        method="Customers who are alike lie close together in the picture, and each colour is a segment.",
    )


def _contrast(result: Segmentation) -> str:
    """The widest difference between two segments."""
    feature = MONETARY if MONETARY in result.model.features else result.model.features[0]
    medians = result.segments[f"median_{feature}"]
    (low, bottom), (high, top) = (
        (features.amount(feature, medians[i], result.currency), f"“{result.model.names[i]}”")
        for i in (medians.idxmin(), medians.idxmax())
    )
    if feature == MONETARY:
        return f"The typical customer in {top} has spent {high}; in {bottom}, {low}."
    return f"Typical {plain(feature, features.measure)} runs from {low} in {bottom} to {high} in {top}."


def _plan(cards: list[wording.Card]) -> str:
    """In a line, where the advice is short enough: "Reward “VIP”, grow “Regular” and win back “Dormant”."."""
    verbs = [_VERB.match(card.action) for card in cards]
    line = listed([f"{verb[0].lower()} “{card.name}”" for verb, card in zip(verbs, cards, strict=True) if verb])
    if all(verbs) and len(line) <= _LONGEST_PLAN:
        return f"{capitalised(line)}."
    if (approaches := len({card.action for card in cards})) in (1, len(cards)):
        return f"Each of the {len(cards)} segments calls for its own approach."
    return f"The {len(cards)} segments call for {approaches} different approaches."


def advice(result: Segmentation) -> Section:
    cards, lookback = wording.cards(result), result.data.lookback
    rows: list[list[str | Cell]] = [
        [name, card.sentence, card.action] for name, card in zip(name_cells(result), cards, strict=True)
    ]
    spent = f"spent in the last {count(lookback, 'day')}" if lookback else "spent so far"
    return Section(
        _plan(cards),
        exhibits=[Table("Segment by segment", ["Segment", "Who they are", "What to do"], rows, words=True)],
        actions=[
            Action(
                card.action,
                card.name,
                profile.customers,
                None if profile.revenue is None or math.isnan(profile.revenue) else profile.revenue,
                spent,
                group_of(card.name),
                why=card.sentence,
            )
            for card, profile in zip(cards, result.profiles, strict=True)
        ],
    )
