"""The sentences on why the segments can be trusted, or not. The page, the report and the deck share them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from segmentation.analyses.backtest.arithmetic import DAYS, Backtest, Group
from segmentation.analyses.customers.membership import Placement
from segmentation.analyses.rules.rules import Condition, find_rules
from segmentation.common import formatting
from segmentation.common.formatting import money, percent, percents
from segmentation.segments.fitting import Segmentation
from segmentation.segments.labelling import plain
from segmentation.segments.model import Model
from segmentation.shop import features
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, TENURE

GINI = "The Gini is 0 when the groups say nothing about later spending, and nearer 1 the better they rank it."
AGREEMENT = "Match is the customers in both the rule and the segment, out of those in either."
STABILITY = "Stability is how much of a segment comes back together when the customers are resampled and fitted again."
BACKTEST_HEAD = ("Group at the cut-off", "Customers", "Bought again", "Spent per customer", "Share of revenue")
CONCERNS = {
    "long thin groups": "The data's natural groups are long and thin, and k-means cuts across such groups. "
    "Try other features or another scaling.",
    "very uneven groups": "The groups are very uneven in size or spread, and k-means tends to split large ones and "
    "swallow small ones. The log scaling often helps.",
    "no structure": "These features show no natural gaps. The segments are bands of one crowd: "
    "fine for planning a campaign, but their borders are arbitrary.",
}
_FIRM, _LOOSE = 0.85, 0.6
_NEAR_BORDER = 0.2


@dataclass(frozen=True)
class RuleLines:
    rules: list[tuple[str, str]]
    """For each segment, its rule and how well that matches."""
    overall: str


def rule_lines(result: Segmentation) -> RuleLines:
    found = find_rules(result.data.table[list(result.model.features)].iloc[result.points.rows], result.assigned)
    counted = FREQUENCY in result.model.features and not (result.data.table[FREQUENCY] % 1).any()
    lines = []
    for position in range(result.k):
        if not (rule := found.by_segment.get(position)):
            lines.append(("Nobody is in this segment.", "–"))
            continue
        terms = [
            " and ".join(_condition(each, result.data.currency, counted) for each in term) or "everyone"
            for term in rule.any_of
        ]
        text = "; or ".join(terms)
        lines.append((text[0].upper() + text[1:], percent(rule.agreement)))
    return RuleLines(
        lines, f"Together these rules put {percent(found.agreement)} of customers in their own segment and no other."
    )


def _condition(condition: Condition, currency: str | None, whole_orders: bool) -> str:
    feature, threshold, below = condition.feature, condition.threshold, condition.operator == "<"
    amount = f"{threshold:,.12g}"  # a threshold is never rounded again: the rule as written is the rule as measured
    if feature in features.MONEY:
        amount = money(threshold, currency, cents=threshold % 1 != 0) if round(threshold, 2) == threshold else amount
    if feature in (RECENCY, TENURE):
        order = "last order" if feature == RECENCY else "first order"
        days = f"{amount} day{'' if threshold == 1 else 's'}"
        return f"{order} under {days} ago" if below else f"{order} at least {days} ago"
    if feature == FREQUENCY:
        if below and whole_orders:
            return {1: "no orders", 2: "at most 1 order"}.get(int(threshold), f"at most {threshold - 1:,.0f} orders")
        return f"under {amount} orders" if below else f"{amount} or more orders"
    if feature == MONETARY:
        return f"under {amount} spent" if below else f"{amount} or more spent"
    return f"{plain(feature)} under {amount}" if below else f"{plain(feature)} {amount} or more"


def contrast(result: Segmentation) -> str:
    """The widest difference between two segments, as a sentence."""
    feature = MONETARY if MONETARY in result.model.features else result.model.features[0]
    medians = result.segments[f"median_{feature}"]
    ends = [
        f"{features.amount(feature, medians[i], result.data.currency)} in “{result.model.names[i]}”"
        for i in (medians.idxmin(), medians.idxmax())
    ]
    return f"Typical {plain(feature, features.measure)} runs from {ends[0]} to {ends[1]}."


def backtest_verdict(backtest: Backtest) -> str:
    ours, usual = backtest.gini, backtest.rfm_score_gini
    figures = f"(Gini {ours:.2f} against {usual:.2f})"
    if max(ours, usual) < backtest.chance:
        return (
            f"Neither the segments nor the usual RFM score predicted who spent in the next {DAYS} days {figures}. "
            "Use the segments to describe customers, not to forecast them."
        )
    if abs(ours - usual) < backtest.chance / 3:
        return f"The segments predicted the next {DAYS} days' spending about as well as the usual RFM score {figures}."
    if ours > usual:
        return f"The segments predicted the next {DAYS} days' spending better than the usual RFM score {figures}."
    return (
        f"The usual RFM score predicted the next {DAYS} days' spending better than the segments "
        f"(Gini {usual:.2f} against {ours:.2f})."
    )


def backtest_method(backtest: Backtest) -> str:
    return (
        f"Customers were segmented afresh as of {formatting.day(backtest.cutoff)}, "
        f"from earlier orders only, so the names may differ from today's. {GINI}"
    )


def backtest_rows(backtest: Backtest, groups: Sequence[Group] | None = None) -> list[tuple[str, ...]]:
    """Rows under `BACKTEST_HEAD`, for the segments unless other groups are given."""
    groups = groups or backtest.segments
    total = sum(group.spent for group in groups)
    shares = percents(group.spent / total for group in groups)
    return [
        (g.name, f"{g.customers:,}", percent(g.bought_again), money(g.spent / g.customers, backtest.currency), share)
        for g, share in zip(groups, shares, strict=True)
    ]


def holds(stability: float) -> str:
    if math.isnan(stability):
        return "Too small to test"
    return "Holds together" if stability >= _FIRM else "Its borders shift" if stability >= _LOOSE else "Does not hold"


def placement(model: Model, placed: Placement) -> str:
    own, other = model.names[placed.segment], model.names[placed.runner_up]
    if placed.depth < _NEAR_BORDER:
        return f"Near the border: a small change would make them “{other}”, the next nearest segment."
    if placed.depth >= 1:
        return f"Deep inside “{own}”: farther from the next nearest segment, “{other}”, than its centre is."
    return (
        f"Inside “{own}”, {percent(1 - placed.depth)} of the way from its centre to the border with “{other}”, "
        "the next nearest segment."
    )
