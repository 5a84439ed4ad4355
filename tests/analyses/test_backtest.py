from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from segmentation import SegmentationError, backtest, segment
from segmentation.analyses.backtest.section import verdict
from segmentation.analyses.ranking import cut, rfm_score
from segmentation.common.resources import SAMPLE_ORDERS


def two_kinds():
    """Ten keen customers, of whom eight return for 100, and thirty who bought once, of whom two return for 100."""
    rows = [(f"keen{i}", f"2025-{month:02}-01", 500) for i in range(10) for month in (5, 6, 7, 8, 9)]
    rows += [(f"once{i}", "2025-01-01", 10) for i in range(30)]
    rows += [(f"keen{i}", "2025-12-31", 100) for i in range(8)] + [(f"once{i}", "2025-10-03", 100) for i in range(2)]
    rows += [("once5", "2025-11-01", -10), ("newcomer", "2025-11-01", 999)]
    return pd.DataFrame(rows, columns=["customer", "date", "amount"])


def test_by_hand():
    found = backtest(segment(two_kinds(), 2))
    assert found.cutoff == date(2025, 10, 2)
    assert [(g.name, g.customers, g.bought_again, g.spent) for g in found.segments] == [
        ("VIP", 10, 0.8, 800),
        ("Lapsed one-time buyers, usual spend", 30, pytest.approx(2 / 30), 200),  # a refund takes nobody below zero
    ]
    # A quarter of the customers brought 80%, and with two groups the Gini is the difference.
    assert (found.gini, found.rfm_score_gini) == pytest.approx((0.55, 0.55))
    assert "about as well" in verdict(found)


def test_nothing_after_the_cut_off_reaches_the_fit(shop):
    orders, found = pd.read_csv(SAMPLE_ORDERS).drop(columns="email"), backtest(shop)
    later = orders["order_date"] > found.cutoff.isoformat()
    rng = np.random.default_rng(0)
    orders.loc[later, "customer_id"] = rng.choice(orders["customer_id"].unique(), later.sum())
    orders.loc[later, "amount"] *= 50
    scrambled = backtest(segment(orders, 3))
    wound_back = segment(orders[~later], 3, as_of=found.cutoff)

    def sizes(groups):
        return {group.name: group.customers for group in groups}

    assert (
        sizes(scrambled.segments)
        == sizes(found.segments)
        == dict(wound_back.segments[["name", "customers"]].to_numpy())
    )
    assert sizes(scrambled.score_groups) == sizes(found.score_groups)
    assert verdict(scrambled).startswith("Neither")
    assert found.gini > 0.3


def test_the_cuts_keep_ties_together_as_pandas_ranks_do():
    values = np.random.default_rng(1).geometric(0.4, 333)
    assert cut(values, 5).tolist() == np.ceil(pd.Series(values).rank(pct=True) * 5).tolist()
    table = pd.DataFrame({"recency_days": [1, 2, 3, 4, 5], "frequency": [5, 4, 3, 2, 1], "monetary": [9, 7, 5, 1, 3]})
    assert rfm_score(table).tolist() == [15, 12, 9, 5, 4]


def test_the_verdict_admits_when_the_plain_score_wins(shop):
    assert verdict(replace(backtest(shop), gini=0.4, rfm_score_gini=0.48)).startswith("The usual RFM score")


def test_it_says_why_it_cannot_apply(rfm_sample):
    with pytest.raises(SegmentationError, match="needs dated orders"):
        backtest(rfm_sample)
    with pytest.raises(SegmentationError, match="too short"):
        backtest(segment(SAMPLE_ORDERS, 3, as_of="2024-05-01"))
