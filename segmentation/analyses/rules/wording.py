"""Each segment's rule, as a sentence."""

from segmentation.analyses.profiles.sections import name_cells
from segmentation.analyses.rules.rules import find_rules
from segmentation.common.formatting import capitalised, money, percent
from segmentation.common.sections import Cell, Table
from segmentation.segments.fitting import Segmentation
from segmentation.shop import features
from segmentation.shop.conditions import Condition, Group
from segmentation.shop.features import FREQUENCY, MONETARY, RECENCY, TENURE, plain


def rule_table(result: Segmentation) -> Table:
    found = find_rules(result.data.table[list(result.model.features)].iloc[result.points.rows], result.assigned)
    counted = FREQUENCY in result.model.features and not (result.data.table[FREQUENCY] % 1).any()
    rows: list[list[str | Cell]] = []
    for position, name in enumerate(name_cells(result)):
        if not (rule := found.by_segment.get(position)):
            rows.append([name, "Nobody is in this segment.", "–", "–"])
            continue
        text = "; or ".join(
            " and ".join(_comparison(each, result.currency, counted) for each in way.terms) or "everyone"
            for way in (rule.condition.parts if rule.condition.test == "or" else [rule.condition])
        )
        said = Cell(capitalised(text), group=Group(f"Picked by the rule for {name.text}", rule.condition))
        rows.append([name, said, f"{percent(rule.finds)} of them", percent(1 - rule.right)])
    return Table(
        "Each segment as a rule for your CRM",
        ["Segment", "Rule", "It finds", "Wrong picks"],
        rows,
        words=True,
        hint=f"Short rules only come close. These get {percent(found.agreement)} of customers exactly right.",
    )


def _comparison(comparison: Condition, currency: str | None, whole_orders: bool) -> str:
    feature, threshold, below = comparison.column, float(comparison.values[0]), comparison.test == "<"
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
