"""What the back-test found."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from segmentation.analyses.backtest.arithmetic import DAYS, Backtest, Outcome, backtest, gains
from segmentation.common.charts import INK
from segmentation.common.formatting import day, listed, money, percent
from segmentation.common.sections import SHARE, Cell, Lines, Offer, Section, Series, Table
from segmentation.segments.fitting import Segmentation
from segmentation.shop.features import plain


def section(result: Segmentation, tested: Backtest | None = None) -> Section:
    tested = tested or backtest(result)
    return Section(
        _finding(tested),
        lead=f"We drew the segments as of {day(tested.cutoff)}, from earlier orders only, and watched what followed."
        + (" Use them to describe customers, not to forecast." if not tested.has_signal else ""),
        exhibits=[
            _curves(tested),
            _table(f"The next {DAYS} days, by segment", "Segment then", tested.segments, tested),
            _table(f"The next {DAYS} days, by the usual RFM score", "RFM score", tested.score_groups, tested, True),
        ],
        method="The usual RFM score gives each customer 1 to 5 points each for Recency, Orders and Spend. The higher a "
        "curve runs, the better its groups told who would spend. The Gini puts that in one figure, from 0 (no better "
        f"than a random pick) to 1: {tested.gini:.2f} for the segments, and {tested.rfm_score_gini:.2f} for the score. "
        "The segments were drawn afresh, so their names may differ from today's.",
        offer=_offer(tested.better_features),
        summary={"verdict": verdict(tested), **asdict(tested), "cutoff": tested.cutoff.isoformat()},
    )


def verdict(tested: Backtest) -> str:
    """The finding with its figures, for the command line."""
    said = f"{_finding(tested)} Gini: {tested.gini:.2f} for the segments, {tested.rfm_score_gini:.2f} for the score."
    better = ",".join(tested.better_features)
    return said + (f" --features {better} --scaling log would have beaten it." if better else "")


def _offer(better: tuple[str, ...]) -> Offer | None:
    if not better:
        return None
    features = listed([plain(feature) for feature in better])
    return Offer(f"Segments drawn on {features} would have beaten the score.", f"Segment on {features}", better)


def _finding(tested: Backtest) -> str:
    lead, what = tested.gini - tested.rfm_score_gini, f"the next {DAYS} days' spending"
    if not tested.has_signal:
        return f"Neither the segments nor the usual RFM score predicted {what}."
    if tested.is_tie:
        return f"The segments predicted {what} about as well as the usual RFM score."
    if lead > 0:
        return f"The segments predicted {what} better than the usual RFM score."
    return f"The usual RFM score predicted {what} better than the segments."


def _curves(tested: Backtest) -> Lines:
    ours, usual = gains(tested.segments), gains(tested.score_groups)
    reached = np.union1d(ours[0], usual[0])
    return Lines(
        "Share of the later revenue reached",
        reached.tolist(),
        [
            Series("Segments", np.interp(reached, *ours).tolist()),
            Series("RFM score", np.interp(reached, *usual).tolist(), "#E69F00"),
            Series("A random pick", reached.tolist(), INK, dashed=True),
        ],
        SHARE,
        axis="Share of customers, best group first",
        x_unit=SHARE,
    )


def _table(title: str, corner: str, groups: Sequence[Outcome], tested: Backtest, detail: bool = False) -> Table:
    total = sum(group.spent for group in groups)
    rows: list[list[str | Cell]] = [
        [
            Cell(group.name, group.colour),
            f"{group.customers:,}",
            percent(group.bought_again),
            money(group.spent / group.customers, tested.currency),
            percent(group.spent / total),
        ]
        for group in groups
    ]
    return Table(title, [corner, "Customers", "Bought again", "Spent each", "Share of revenue"], rows, detail=detail)
