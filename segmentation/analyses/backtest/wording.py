"""What the back-test found."""

from collections.abc import Sequence

from segmentation.analyses.backtest.arithmetic import DAYS, Backtest, Group
from segmentation.common import formatting
from segmentation.common.formatting import money, percent, percents

GINI = "The Gini is 0 when the groups say nothing about later spending, and nearer 1 the better they rank it."
BACKTEST_HEAD = ("Group at the cut-off", "Customers", "Bought again", "Spent per customer", "Share of revenue")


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
