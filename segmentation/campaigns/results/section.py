"""A campaign's result in words and charts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from segmentation.campaigns import holdout_size
from segmentation.campaigns.holdout_size import in_100
from segmentation.campaigns.records import Record
from segmentation.campaigns.results.measuring import CampaignResult, Effect, measure
from segmentation.campaigns.results.ranges import Gap
from segmentation.common import charts, formatting
from segmentation.common.formatting import about, count, listed, money, quoted
from segmentation.common.sections import SHARE, Action, KeyFigure, Lines, Section, Series, Table
from segmentation.errors import SegmentationError
from segmentation.shop.customers import Customers

_VERDICTS = {"worked": "It worked", "harmed": "It did harm", "unclear": "Cannot tell"}
INVENTED = "This campaign is invented, like the sample shop. Its groups were made up, to show what a result is like."
_METHOD = (
    "Everyone who was on a list is compared with everyone who was held out and would have been, whether or not they "
    "opened anything, over the same days from the send date. The groups are compared within each segment, and "
    "weighted by its size. Ranges are 95% intervals: Newcombe's for the share who ordered, and a bootstrap for orders "
    "and money. The verdict goes by the share who ordered, unless revenue clearly says otherwise. Revenue is net of "
    "refunds."
)


def section(result: CampaignResult) -> Section:
    record, effect = result.record, result.effect
    groups = [Series("Listed", result.listed.by_day)]
    groups += [Series("Held out", result.held.by_day, charts.INK, dashed=True)] if effect else []
    days = [formatting.day(record.sent + timedelta(day)).rsplit(" ", 1)[0] for day in range(result.days)]
    return Section(
        _headline(result),
        lead=_lead(result),
        key_figures=_gains(result, effect) if effect else _sales(result),
        exhibits=[Lines("The share who had ordered, day by day", days, groups, SHARE), _table(result)],
        notes=[*[INVENTED] * record.invented, *result.cautions, *_notes(result)],
        method=_METHOD,
        summary=summary(result),
        actions=[replace(action, why=_headline(result)) for action in _actions(result)],
    )


def summary(result: CampaignResult) -> dict[str, Any]:
    record, effect = result.record, result.effect
    content: dict[str, Any] = {
        "name": record.name,
        "verdict": result.verdict,
        "lift": result.lift,
        "lift_low": result.lift_low,
        "lift_high": result.lift_high,
        "headline": _headline(result),
        "sent": record.sent.isoformat(),
        "days": record.days,
        "days_measured": result.days,
        "early": result.is_early,
        "cost": record.cost,
        "currency": result.currency,
    }
    for title, sales in (("listed", result.listed), ("held_out", result.held)):
        content[title] = vars(sales) | {"revenue": round(sales.revenue, 2)}
    if effect:
        gains = {"extra_orders": (effect.orders, 0.0), "extra_revenue": (effect.revenue, 0.0)}
        gains |= {"extra_profit": (effect.profit, 0.0)} if effect.profit else {}
        if record.cost is not None:
            gains[f"{'profit' if effect.profit else 'revenue'}_after_cost"] = (
                effect.profit or effect.revenue,
                record.cost,
            )
        for title, (gap, cost) in gains.items():
            for end, value in zip(("", "_low", "_high"), _totals(gap, effect, cost), strict=True):
                content[title + end] = round(value, 2)
    return content | {"cautions": [*result.cautions, *_notes(result)]}


def _headline(result: CampaignResult) -> str:
    name, effect, so_far = quoted(result.record.name), result.effect, " so far" * result.is_early
    if not effect:
        spent = money(result.listed.revenue, result.currency)
        return (
            f"After {name}, {count(result.listed.buyers, 'customer')} spent {spent}{so_far}. Its effect is not known."
        )
    if result.verdict == "unclear":
        shares = f"{_share(effect.buyers.listed)} of those listed ordered, and {_share(effect.buyers.held)}"
        return f"Cannot tell{' yet' * result.is_early} whether {name} worked: {shares} of those held out."
    worked, said = result.verdict == "worked", []
    if effect.buyers.sign:
        people = round(abs(effect.buyers.value) * effect.listed)
        said.append(f"about {people:,} {'more' if worked else 'fewer'} customer{'s' * (people != 1)} ordered")
    if effect.revenue.sign:
        amount = _money(abs(effect.revenue.value) * effect.listed, result.currency)
        said.append(f"it {'added' if worked else 'lost'} about {amount} of revenue")
    return f"{name} {'worked' if worked else 'did harm'}{so_far}: {', and '.join(said)}."


def _lead(result: CampaignResult) -> str:
    record = result.record
    audiences = f" in {listed(record.audiences, most=3)}" if record.audiences else ""
    held = f", with {result.held.customers:,} held out" if result.effect else ""
    people, days = count(result.listed.customers, "customer"), count(result.days, "day")
    return f"Sent on {formatting.day(record.sent)} to {people}{audiences}{held}, and measured over {days}."


def _gains(result: CampaignResult, effect: Effect) -> list[KeyFigure]:
    def figure(label: str, gap: Gap, write: Callable[[float], str], cost: float = 0) -> KeyFigure:
        value, low, high = map(write, _totals(gap, effect, cost))
        return KeyFigure(label, value, f"likely from {low} to {high}")

    def amount(value: float) -> str:
        return _money(value, result.currency)

    buyers, cost = effect.buyers, result.record.cost
    gap = f"likely {_more(buyers.low)} to {_more(buyers.high)} in 100"
    figures = [
        KeyFigure("Listed who ordered", _share(buyers.listed), f"against {_share(buyers.held)} held out: {gap}"),
        figure("Extra orders", effect.orders, lambda value: f"{round(value):,}"),
        figure("Extra revenue", effect.revenue, amount),
    ]
    if cost is not None:
        label = f"{'Profit' if effect.profit else 'Revenue'} after its cost of {money(cost, result.currency)}"
        figures.append(figure(label, effect.profit or effect.revenue, amount, cost))
    elif effect.profit:
        figures.append(figure("Extra profit", effect.profit, amount))
    return figures


def _sales(result: CampaignResult) -> list[KeyFigure]:
    sales, cost = result.listed, result.record.cost
    return [
        KeyFigure("Listed who ordered", _share(sales.by_day[-1])),
        KeyFigure("Their orders", f"{sales.orders:,}"),
        KeyFigure("Their revenue", money(sales.revenue, result.currency)),
        *([] if cost is None else [KeyFigure("Cost", money(cost, result.currency))]),
    ]


def _table(result: CampaignResult) -> Table:
    groups = {"Listed": result.listed} | ({"Held out": result.held} if result.effect else {})
    rows = [
        ["Customers", *(f"{each.customers:,}" for each in groups.values())],
        ["Who ordered", *(f"{each.buyers:,}" for each in groups.values())],
        ["Orders", *(f"{each.orders:,}" for each in groups.values())],
        ["Revenue", *(money(each.revenue, result.currency) for each in groups.values())],
        ["Revenue a customer", *(money(each.revenue / each.customers, result.currency) for each in groups.values())],
    ]
    return Table("The two groups" if result.effect else "Those listed", ["", *groups], rows)


def _notes(result: CampaignResult) -> list[str]:
    if not (effect := result.effect):
        return ["With no holdout to compare, these are their sales and not its effect: many would have ordered anyway."]
    buyers, revenue, notes = effect.buyers, effect.revenue, []
    if result.verdict != "unclear":
        if not revenue.sign:
            notes.append("The change in buyers is clear. The money is less sure, as a few large orders can swing it.")
    elif buyers.sign:
        notes.append(f"{'More' if buyers.sign > 0 else 'Fewer'} customers ordered, but revenue went the other way.")
    else:
        gap = max(abs(buyers.value), holdout_size.worth_seeing(buyers.held) / 2)
        everyone = result.listed.customers + result.held.customers
        size = holdout_size.needed(buyers.held, gap, result.held.customers / everyone)
        notes.append("The gap between the groups could be chance.")
        if size > everyone:
            notes[-1] += f" To be sure of {_more(gap)} buyers in 100, about {size:,} customers would have been needed."
        else:
            notes[-1] += f" The groups were large enough to show {_more(gap)} buyers in 100."
    if result.verdict == "worked" and _totals(effect.profit or revenue, effect, result.record.cost or 0)[0] < 0:
        notes.append("It has probably not earned back what it cost.")
    if result.record.cost is not None and not effect.profit:
        notes.append("The file has no profit or cost column, so what the goods cost is not taken off.")
    return notes


def _actions(result: CampaignResult) -> list[Action]:
    record, effect, name = result.record, result.effect, quoted(result.record.name)
    people = (listed(record.audiences, most=3) or record.name, result.listed.customers)
    if result.is_early:
        return []
    if not effect:
        return [Action(f"Hold some customers out of the next campaign like {name}, to learn what it adds", *people)]
    if result.verdict == "unclear":
        return [Action(f"Test {name} again on more customers before spending more on it", *people)]
    revenue = effect.revenue.value * effect.listed if effect.revenue.sign else None
    if result.verdict == "harmed":
        return [
            Action(f"Stop {name}, or change its offer", *people, revenue and -revenue, "of revenue lost", urgency=2)
        ]
    if _totals(effect.profit or effect.revenue, effect, record.cost or 0)[0] < 0:
        return [Action(f"Make {name} cheaper before repeating it: it won buyers, but not its cost", *people, urgency=1)]
    return [Action(f"Run {name} again, with a new holdout", *people, revenue, "of extra revenue last time", urgency=1)]


def _totals(gap: Gap, effect: Effect, cost: float) -> list[float]:
    return [each * effect.listed - cost for each in (gap.value, gap.low, gap.high)]


def _money(value: float, currency: str | None) -> str:
    """An estimate has no more than three digits."""
    return money(round(about(value, 3)), currency)


def _more(gap: float) -> str:
    """
    >>> _more(0.061), _more(-0.153)
    ('6.1 more', '15 fewer')
    """
    return f"{in_100(abs(gap)).split()[0]} {'fewer' if gap < 0 else 'more'}"


def _share(share: float) -> str:
    return f"{share:.1%}"


def latest(records: Sequence[Record], data: Customers) -> Section:
    """For the report: the last campaign that these orders can measure, with a line on each of the earlier ones."""
    results = []
    for record in sorted(records, key=lambda record: record.sent)[::-1]:
        with suppress(SegmentationError):
            results.append(measure(record, data, records))
    if not results:
        raise SegmentationError("No recorded campaign has a result in these orders yet.")
    told = section(results[0])
    exhibits = [told.exhibits[0], _all(results)] if results[1:] else told.exhibits
    return replace(told, exhibits=exhibits, summary={"results": [summary(each) for each in results]})


def _all(results: Sequence[CampaignResult]) -> Table:
    def row(result: CampaignResult) -> list[str]:
        effect = result.effect
        extra = _money(effect.revenue.value * effect.listed, result.currency) if effect and effect.revenue.sign else "–"
        return [result.record.name, formatting.day(result.record.sent), verdict(result), extra]

    return Table(
        "Every campaign", ["Campaign", "Sent", "Verdict", "Extra revenue"], [row(each) for each in results[:8]]
    )


def verdict(result: CampaignResult) -> str:
    return _VERDICTS[result.verdict] + ", so far" * result.is_early if result.effect else "No holdout"
