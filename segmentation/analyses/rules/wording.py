"""Each segment's rule, as a sentence."""

from dataclasses import dataclass

from segmentation.analyses.rules.rules import Condition, find_rules
from segmentation.common.formatting import money, percent
from segmentation.segments.fitting import Segmentation
from segmentation.shop import features
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, TENURE, plain

AGREEMENT = "Match is the customers in both the rule and the segment, out of those in either."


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
