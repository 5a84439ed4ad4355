"""Whether first-time buyers come back, how soon, and how each month's newcomers went on."""

from dataclasses import asdict
from datetime import timedelta

import pandas as pd

from segmentation.analyses.products.facts import column_of
from segmentation.analyses.retention.cohorts import cohort_table
from segmentation.analyses.retention.months import first_of, month_code, month_name, months_of, span
from segmentation.analyses.retention.periods import month_table
from segmentation.analyses.retention.second_order import DAYS, FEWEST, SecondOrders
from segmentation.common.charts import INK
from segmentation.common.formatting import count, listed, percent
from segmentation.common.sections import SHARE, Action, Bars, Heatmap, Lines, Section, Series, Table, Unit
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import Condition, Group, compare
from segmentation.shop.conditions.wording import title as titled
from segmentation.shop.features import MONETARY, TENURE
from segmentation.shop.filters import FIGURES
from segmentation.shop.lines import NEVER
from segmentation.shop.order_dates import FIRST_ORDER

_MOST_COHORTS, _MOST_MONTHS, _FEWEST_DUE = 36, 13, 10
_METHOD = (
    "A first-time buyer has come back when they order on a later day. Shares count only those who have had the time. "
    "Rising or falling is said only when the gap is beyond chance, at 95%. The curve is a Kaplan-Meier estimate, so "
    "recent customers count for as long as they were seen. Old customers look new in an export's first months, which "
    "last until four in five gaps between orders have passed, and from three to twelve months."
)


def section(result: Segmentation) -> Section:
    """Whether first-time buyers come back. Its tables are `cohorts`, `second_orders` and `months`."""
    second = _second_orders(result)
    months, trend, rate = second.months, second.trend, second.rate(second.counted)
    summary = {
        "days": DAYS,
        **asdict(rate),
        "trend": trend and trend.direction,
        "half_by_day": second.half_by,
        "early_months": [month_code(month) for month in months.early],
    }
    cohorts = _by_cohort(second)
    bars = [cohorts] * (len(cohorts.categories) > 1)
    return Section(
        _headline(second),
        lead=_lead(second),
        exhibits=[*bars, *([_curve(second, detail=bool(bars))] if second.half_by else [])],
        notes=[*_notes(second), *_picked(result)],
        method=_METHOD,
        summary=summary,
        files={
            "cohorts": lambda: cohort_table(months),
            "second_orders": lambda: _curves(result, second),
            "months": lambda: month_table(months, MONETARY in result.data.features),
        },
        actions=_due(result, second),
    )


def splits(result: Segmentation) -> list[str]:
    """The details of a first order by which the curve can be split. Broad kinds of product come first."""
    orders = result.data.orders
    return [*reversed(orders.products), *orders.categories] if orders else []


def split_name(result: Segmentation, title: str) -> str:
    return titled("product" if column_of(result, title) == "product" else title)


def split(result: Segmentation, title: str) -> Section:
    groups = _second_orders(result).split(title)
    what = split_name(result, title).lower()
    if not groups:
        raise SegmentationError(f"No {what} has {FEWEST} first-time buyers who have had {DAYS} days to come back.")
    better, worse = ([g.name or f"no {what}" for g in groups if g.against_others == side] for side in (1, -1))
    found = [f"{more} often after {listed(of, 'or', 3)}" for more, of in (("more", better), ("less", worse)) if of]
    days = _days(max(len(group.curve) for group in groups))
    series = [
        Series(group.name or "None", [float(group.curve[day]) if day < len(group.curve) else None for day in days])
        for group in groups
    ]
    verdicts = ("No clear gap", "Better", "Worse")
    rows = [
        [g.name or "None", f"{g.rate.customers:,}", percent(g.rate.share), verdicts[g.against_others]] for g in groups
    ]
    return Section(
        f"First-time buyers come back {', and '.join(found)}."
        if found
        else f"The first order's {what} makes no clear difference.",
        exhibits=[
            Lines("Share who have ordered again", days, series, SHARE, axis="Days after the first order"),
            Table(
                f"By the first order's {what}",
                [split_name(result, title), "Buyers", f"Back in {DAYS} days", "Against the rest"],
                rows,
            ),
        ],
    )


def heatmap(result: Segmentation, spend: bool = False) -> Heatmap:
    """Each cohort's share who ordered in a month, or else its spend a customer so far."""
    months = months_of(result)
    table = cohort_table(months)
    if table.empty:
        raise SegmentationError("No calendar month is over yet, so there are no cohorts. Export a longer period.")
    spend = spend and MONETARY in result.data.features
    table["value"] = (table.groupby("cohort")["revenue"].cumsum() if spend else table["active"]) / table["customers"]
    sizes = table.groupby("cohort")["customers"].first()
    cohorts = [month for month in months.ended if month_code(month) in sizes][-_MOST_COHORTS:]
    grid = table.pivot(index="cohort", columns="month", values="value").loc[[month_code(month) for month in cohorts]]
    grid = grid.dropna(axis=1, how="all").iloc[:, int(not spend and grid.shape[1] > 1) : _MOST_MONTHS]
    return Heatmap(
        "Spend a customer so far" if spend else "Share who ordered in each later month",
        [f"{month_name(m)}{'*' * (m in months.early)} ({sizes[month_code(m)]:,})" for m in cohorts],
        [f"+{since}" if since else "Same" for since in grid.columns],
        grid.to_numpy().tolist(),
        Unit("money", result.data.currency) if spend else SHARE,
        corner="First order (buyers)",
        groups=[[_cell(month, None if spend else since) for since in grid.columns] for month in cohorts],
        hint="Columns are the months since the first order. Click a figure for its customers."
        + " * May hold old customers who only look new." * (cohorts[0] in months.early),
    )


def _curves(result: Segmentation, second: SecondOrders) -> pd.DataFrame:
    curves = [("", "Everyone", second.curve)]
    curves += [(title, group.name, group.curve) for title in splits(result) for group in second.split(title)]
    tables = [
        pd.DataFrame({"by": by, "value": value, "day": range(len(curve)), "ordered_again": curve.round(4)})
        for by, value, curve in curves
    ]
    return pd.concat(tables, ignore_index=True)


def _cell(cohort: int, since: int | None) -> Group:
    def during(column: str, month: int) -> Condition:
        return compare(column, "between", first_of(month), first_of(month + 1) - timedelta(1))

    title, first = f"First bought in {month_name(cohort)}", during("first_order", cohort)
    if since is None:
        return Group(title, first)
    return Group(f"{title}, ordered in {month_name(cohort + since)}", first & during("ordered_on", cohort + since))


def _second_orders(result: Segmentation) -> SecondOrders:
    second = SecondOrders(months_of(result))
    if not second.counted.any():
        raise SegmentationError("Nobody has bought yet, so nobody can come back.")
    return second


def _headline(second: SecondOrders) -> str:
    rate, trend = second.rate(second.counted), second.trend
    if not rate.customers:
        return f"It is too early to tell who comes back: no first-time buyer has had {DAYS} days."
    said = f"{percent(rate.share)} of first-time buyers order again within {DAYS} days"
    return f"{said}, and that is {trend.direction}." if trend else f"{said}. There is too little history for a trend."


def _lead(second: SecondOrders) -> str:
    rate, trend = second.rate(second.counted), second.trend
    parts = [f"That is {rate.returned:,} of {count(rate.customers, 'customer')}."] * bool(rate.customers)
    if trend:
        parts.append(
            f"It was {percent(trend.then.share)} for those who first bought in {span(trend.before)}, and "
            f"{percent(trend.now.share)} for {span(trend.after)}"
            + (", a gap that could be chance." if trend.direction == "steady" else ".")
        )
    if second.half_by:
        parts.append(f"Half of those who come back do so by day {second.half_by}.")
    return " ".join(parts)


def _notes(second: SecondOrders) -> list[str]:
    early, trend, notes = second.months.early, second.trend, []
    if second.with_early:
        notes.append("This counts the export's first months, where old customers look new, so it may be too high.")
    elif early:
        notes.append(
            f"First orders in {span(early)} are not counted: at the start of the data, old customers look new."
        )
    if trend and not trend.same_season and trend.direction != "steady":
        notes.append("The two groups came in different seasons, which may explain some of the gap.")
    return notes


def _picked(result: Segmentation) -> list[str]:
    said = (
        "Your filter picks customers by what they went on to buy, so these shares describe them and not the shop. "
        "Take it off to see whether retention is getting better."
    )
    hindsight = (FIGURES.get(column) for term in result.data.choices.where for column in term.columns)
    return [said] * any(figure not in (None, FIRST_ORDER, TENURE) for figure in hindsight)


def _by_cohort(second: SecondOrders) -> Bars:
    months = second.months
    rates = {month: rate for month, rate in second.by_cohort.items() if rate.customers}
    shown = [month for month in rates if second.with_early or month in months.settled][-_MOST_COHORTS:]
    return Bars(
        f"Back within {DAYS} days, by month of first order",
        [month_name(month) for month in shown],
        [Series("Ordered again", [rates[month].share for month in shown], INK if second.with_early else None)],
        SHARE,
        upright=True,
    )


def _curve(second: SecondOrders, detail: bool) -> Lines:
    days = sorted({*_days(len(second.curve)), second.half_by or 0})
    return Lines(
        "Share who have ordered again",
        days,
        [Series("Ordered again", second.curve[days].tolist())],
        SHARE,
        axis="Days after the first order",
        marked=days.index(second.half_by or 0),
        hint="The latest buyers count too, so it can differ from the bars.",
        detail=detail,
    )


def _days(length: int) -> list[int]:
    return sorted({*range(0, length, 1 + length // 200), length - 1})


def _due(result: Segmentation, second: SecondOrders) -> list[Action]:
    """One-time buyers who have reached the day by which half of the returners were back, and not yet twice that."""
    if not (half := second.half_by) or second.rate(second.counted).returned < FEWEST:
        return []
    due = (second.wait == NEVER) & (half <= second.watched) & (second.watched <= 2 * half)
    first_days = [second.months.end - timedelta(days) for days in (2 * half, half)]
    condition = compare("first_order", "between", *first_days) & compare("came_back", "in", "no")
    group = Group("First-time buyers due a second order", condition)
    spent = float(result.data.lines.revenue[due[result.data.lines.customer]].sum())
    text = f"Invite the first-time buyers of {half} to {2 * half} days ago to order again"
    why = f"Half of those who come back do so by day {half}, and these have not yet."
    action = Action(text, group.title, int(due.sum()), spent or None, "spent on their first order", group, 1, why)
    return [action] * bool(due.sum() >= _FEWEST_DUE)
