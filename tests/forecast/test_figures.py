"""Each customer's chance to order, expected spend and whether they are overdue."""

from dataclasses import astuple, replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import segmentation
from segmentation import SegmentationError
from segmentation.analyses.forecast import section, trust
from segmentation.common.database import Database
from segmentation.forecast.formulas import figures_sql, habits_sql
from segmentation.forecast.model import Buying, ForecastModel, Season, Spending
from tests.forecast import shops

FIGURES = ["chance_to_order", "expected_spend", "overdue"]
MODEL = ForecastModel(100, date(2025, 1, 1), Buying(1, 100, 1, 3), Spending(2, 3, 20), shop_gap=20)


def figures(orders, **settings):
    found = segmentation.segment(orders, 2, forecast=True, accept=True, **settings)
    return found.customers.set_index("customer_id").sort_index()[FIGURES]


def by_hand(model, *rows):
    """Each row is a customer, days before the as-of date, and an amount."""
    given = pd.DataFrame(rows, columns=["customer", "age", "net"])
    listed = "SELECT customer, DATE '2025-01-01' - CAST(age AS INTEGER) AS day, net, net >= 0 AS purchase FROM given"
    habits = habits_sql(listed, "DATE '2025-01-01'")
    return Database(given=given).frame(figures_sql(model, f"({habits})")).set_index("customer_id").sort_index()


def test_worked_by_hand():
    # One repeat day, t = 50, T = 100 and 100 spent: two orders of a day are one purchase, and a refund is none.
    rows = [("a", 100, 60), ("a", 50, 30), ("a", 50, 20), ("a", 10, -10), ("a", -1, 999)]
    alive = 1 / (1 + 1 / 4 * (200 / 150) ** 2)
    orders = alive * (1 - (200 / (200 + 100 / 6)) ** 2) * 6
    found = by_hand(MODEL, *rows).loc["a"]
    assert found["chance_to_order"] == pytest.approx(alive * (1 - (200 / 300) ** 2))
    assert found["expected_spend"] == pytest.approx(orders * 2 * (20 + 100) / (2 * 2 + 3 - 1))
    in_season = by_hand(replace(MODEL, season=Season(2, 3)), *rows).loc["a"]
    assert in_season["chance_to_order"] == pytest.approx(alive * (1 - (200 / 400) ** 2))
    assert in_season["expected_spend"] == pytest.approx(3 * found["expected_spend"])


def test_overdue_by_their_own_rhythm():
    # Two purchases 40 days apart, with the shop's 20, make a usual gap of 30.
    ages = {"late": (131, 91), "just in time": (130, 90), "once": (200,), "gone": (406, 366), "daily": range(14, 60)}
    found = by_hand(MODEL, *((who, age, 5) for who, each in ages.items() for age in each))
    assert found.index[found["overdue"] == "yes"].tolist() == ["late"]


def test_the_fit_finds_the_parameters_again():
    slow = (1.2, 80.0, 0.8, 3.0)  # so that two orders seldom fall on one day
    model = segmentation.segment(shops.drawn(20_000, 690, buying=slow), 2, forecast=True).model.forecast
    assert astuple(model.buying) == pytest.approx(slow, rel=0.15)
    assert astuple(model.spending) == pytest.approx(shops.SPENDING, rel=0.15)


def test_later_orders_row_order_and_the_currency_unit_change_nothing():
    orders, day = shops.drawn(days=900), "2025-01-31"
    earlier = orders[orders["order_date"] <= day]
    expected = figures(earlier, as_of=day)
    pd.testing.assert_frame_equal(figures(orders.sample(frac=1, random_state=0), as_of=day), expected, check_exact=True)
    in_yen = figures(earlier.assign(amount=earlier["amount"] * 1000), as_of=day)
    pd.testing.assert_frame_equal(in_yen.assign(expected_spend=in_yen["expected_spend"] / 1000), expected, rtol=1e-6)


ODD = {
    "giant": lambda o: pd.concat([o, shops.orders(["x"] * 500, np.arange(500), np.full(500, 1e9))]),
    "some free": lambda o: o.assign(amount=o["amount"].where(o.index % 3 > 0, 0)),
    "all free": lambda o: o.assign(amount=0.0),
    "refunds": lambda o: pd.concat([o, o[::3].assign(amount=-90.0), o[:1].assign(customer_id="x", amount=-5.0)]),
    "alike": lambda _: shops.orders(np.arange(601) // 12 % 50, np.arange(601) % 12 * 30, np.full(601, 10.0)),
}


@pytest.mark.parametrize("shop", ODD)
@pytest.mark.parametrize("horizon", [30, 365])
def test_odd_shops_give_sound_figures(shop, horizon, tmp_path):
    orders = pd.concat([ODD[shop](shops.drawn()), shops.orders(["y"], np.array([3]), np.array([0.0]))])
    confirmed = segmentation.segment(orders, 2, horizon=horizon, accept=True, columns={"amount": "amount"})
    assert confirmed.customers["chance_to_order"].between(0, 1).all()
    assert confirmed.customers["expected_spend"].between(0, 1e13).all()
    segmentation.save(confirmed, tmp_path, ["report"])  # JSON refuses NaN and infinity
    assert segmentation.load_model(tmp_path / "model.json") == confirmed.model


def test_orders_without_amounts_have_no_expected_spend():
    result = segmentation.segment(shops.drawn().drop(columns="amount"), 2, forecast=True, accept=True)
    assert [column for column in FIGURES if column in result.customers] == ["chance_to_order", "overdue"]
    assert "of today's customers should order in the next 90 days" in section.section(result).headline
    assert "of the buyers" in trust.section(result).headline


def test_the_files_own_column_keeps_apart_from_ours():
    orders = shops.drawn().assign(overdue="invoice")
    found = segmentation.segment(orders, 2, forecast=True, columns={"category": "overdue"})
    assert set(found.customers["overdue (in file)"]) == {"invoice"}
    assert len(segmentation.select(found, "overdue = 'yes'")) == (found.customers["overdue"] == "yes").sum() > 0


def test_a_filter_on_customers_does_not_change_their_figures():
    kept = figures(shops.drawn(), where="recency_days > 90")
    pd.testing.assert_frame_equal(kept, figures(shops.drawn()).loc[kept.index])


@pytest.mark.parametrize(
    ("orders", "settings", "said"),
    [
        (shops.drawn(days=45), {}, "at least 60 days of order history, and this covers 45"),
        (shops.drawn(25), {}, "at least 20 repeat buyers"),
        (shops.drawn(), {"horizon": 29}, "from 30 to 365 days, not 29"),
        (pd.DataFrame({"recency": range(9), "frequency": range(1, 10)}), {}, "needs dated orders"),
    ],
)
def test_it_says_what_is_missing(orders, settings, said):
    with pytest.raises(SegmentationError, match=said):
        figures(orders, **settings)
