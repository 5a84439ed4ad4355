"""A name, a sentence and an action are claims. Each is checked here against the segment's own customers."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import segmentation
from segmentation.segments import fitting, points, refitting
from segmentation.segments.scaling import SCALINGS
from segmentation.shop.features import ORDER_FEATURES, RFM


def invented_orders(chance):
    """From a grocer to a furniture shop, young or old, and from mostly one-time buyers to hardly any."""
    days, gap, leaving = chance.choice([70, 365, 900]), chance.choice([6, 40, 200]), chance.uniform(0.03, 0.7)
    orders = chance.geometric(leaving, 250)
    who = np.repeat(np.arange(len(orders)), orders)
    waits = pd.Series(chance.exponential(gap * chance.gamma(3, 1 / 3, len(orders))[who])).groupby(who).cumsum()
    day = chance.uniform(-gap, days * chance.choice([0.3, 1]), len(orders))[who] + waits
    amount = chance.lognormal(3.5, chance.uniform(0.2, 1.2), len(orders))[who] * chance.gamma(5, 0.2, len(who))
    table = pd.DataFrame({"customer_id": who + 1, "day": day.astype(int), "amount": amount.round(2)})
    table = table[table["day"].between(0, days)]
    return table.assign(order_date=pd.Timestamp("2022-01-01") + pd.to_timedelta(table.pop("day"), "D"))


def cases(seed):
    chance = np.random.default_rng(seed)
    data = segmentation.segment(invented_orders(chance), 2, lookback=[None, None, 60][seed % 3]).data
    if seed % 4 == 0:
        data = segmentation.segment(data.table[["customer_id", *RFM]], 2).data
    known = [feature for feature in data.features if feature in ORDER_FEATURES]
    for chosen in (RFM, *(chance.choice(known, size, replace=False).tolist() for size in (1, 2))):
        swept = points.sweep(points.to_points(data, chosen, str(chance.choice(SCALINGS))))
        yield from (fitting.fit(swept, k) for k in swept.fits if k > 1)


def check(result):
    table = result.data.table.iloc[result.points.rows]
    usual, days = table[list(RFM)].median(), {}
    for i, row in enumerate(result.segments.itertuples()):
        members, name = table[result.assigned == i], row.name.lower()
        silent, orders, spend = (members[feature] for feature in RFM)
        days[name] = silent.median()
        if re.match("dormant|at risk|quiet|(long )?lapsed", name) or row.action.startswith("Win back"):
            assert silent.median() > min(usual["recency_days"], 180)
            assert "lately" not in row.description
        if name in ("dormant", "at risk"):
            assert row.action.startswith("Win back")
        if name in ("regular", "loyal", "new") or "recent" in name:
            assert not row.action.startswith("Win back")
        if name in ("regular", "loyal", "at risk") or re.search("repeat|frequent", name):
            assert orders.median() > 1
            assert (orders > 1).mean() > 0.5
        if name == "new":
            assert ((orders <= 1) & (members.get("tenure_days", silent) <= 90)).mean() >= 0.6
        if "one-time" in name:
            assert (orders <= 1).mean() >= 0.6
        if name in ("vip", "at risk") or "higher spend" in name:
            assert (spend > usual["monetary"]).mean() >= 0.5
        if name == "vip":
            assert row.mean_monetary == result.segments["mean_monetary"].max()
        assert re.fullmatch(r"[A-Z][A-Za-z ,-]+", row.name), "names differ in words, not in figures"
        assert re.fullmatch(r"[A-Z].{8,}\.", row.description)
    assert len(days) == len({segment.colour for segment in result.model.segments}) == result.k
    for fresh, gone in combinations(sorted(days, key=days.get), 2):
        if re.match("(very )?recent|loyal", fresh) and re.match("dormant|at risk|quiet|(long )?lapsed", gone):
            assert days[gone] >= 1.5 * days[fresh]


@pytest.mark.parametrize("seed", range(8))
def test_every_claim_holds_for_any_shop_k_features_and_scaling(seed):
    for result in cases(seed):
        check(result)
        assert refitting.untrue_names(fitting.apply(result.model, result.points)) == []


def groups(*rows):
    """Twenty customers around each recency, frequency and spend."""
    return pd.DataFrame([(r + i % 3, f, m + i / 10) for r, f, m in rows for i in range(20)], columns=list(RFM))


def test_good_customers_who_bought_more_lately_than_most_are_not_won_back():
    result = segmentation.segment(groups((8, 20, 5000), (37, 4, 1400), (60, 1, 300), (220, 1, 100)), 4)
    assert result.model.names == ["VIP", "Loyal", "New", "Dormant"]
    assert [action.startswith("Win back") for action in result.segments["action"]] == [False, False, False, True]


def test_one_time_buyers_are_called_what_they_are():
    result = segmentation.segment(groups((8, 20, 5000), (120, 1, 300), (400, 1, 100)), 3)
    assert result.model.names == ["VIP", "One-time buyers, usual spend", "Dormant"]


def test_nobody_is_dormant_where_everybody_bought_this_fortnight():
    assert "Dormant" not in segmentation.segment(groups((1, 20, 5000), (4, 6, 600), (11, 2, 100)), 3).model.names


def test_slow_buyers_who_are_on_time_are_not_at_risk():
    def shop(gap):
        habits = [(2, 10, 20, 200), (100, gap, 4, 300), (20, 30, 3, 20), (30, 30, 2, 5), (400, 1, 1, 10)]
        rows = [
            (f"{kind}-{i}", pd.Timestamp("2025-12-31") - pd.Timedelta(days=silent + i % 3 + n * every), amount + i / 10)
            for kind, (silent, every, orders, amount) in enumerate(habits)
            for i in range(20)
            for n in range(orders)
        ]
        return segmentation.segment(pd.DataFrame(rows, columns=["customer", "date", "amount"]), 5).model.names[1]

    assert (shop(gap=15), shop(gap=120)) == ("At risk", "Repeat buyers, higher spend")
