import numpy as np
import pandas as pd
import pytest

from segmentation.analyses.rules.rule_search import round_thresholds
from segmentation.analyses.rules.rules import find_rules
from segmentation.clustering import nearest, sweep
from segmentation.shop.conditions import parse


def customers(n):
    rng = np.random.default_rng(0)
    orders = rng.geometric(0.3, n)
    spend = (orders * rng.lognormal(5, 0.7, n)).round(2)
    return pd.DataFrame({"days": rng.integers(1, 400, n) // orders, "orders": orders, "spend": spend})


def test_a_rule_that_made_the_segment_is_found_again():
    table = customers(5_000)
    rules = find_rules(table, ((table.orders >= 4) & (table.spend >= 600)).to_numpy(np.int8))
    assert rules.by_segment[1].condition == parse("orders >= 4 and spend >= 600")
    assert set(rules.by_segment[0].condition.parts) == set(parse("orders < 4 or spend < 600").parts)
    assert rules.agreement == 1


def test_the_figures_by_hand():
    # One of the four customers with one order belongs with the four who have two.
    rules = find_rules(pd.DataFrame({"orders": [1] * 4 + [2] * 4}), np.array([0] * 3 + [1] * 5))
    low, high = rules.by_segment.values()
    assert (low.finds, low.right, high.finds, high.right) == (1, 3 / 4, 4 / 5, 1)
    assert rules.agreement == 7 / 8


@pytest.mark.parametrize("k", [2, 3, 10])
def test_every_segment_gets_a_short_rule_measured_on_all_customers(k):
    table = customers(20_000)
    X = np.log1p(table.to_numpy())
    labels = nearest(X, sweep(X, [k])[k].centers)
    rules = find_rules(table, labels)
    caught = []
    for segment in range(k):
        rule = rules.by_segment[segment]
        assert str(rule.condition).count(" or ") <= 1
        assert len(list(rule.condition.comparisons())) <= 4
        caught.append(table.eval(str(rule.condition).replace('"', "")).to_numpy())
        own = labels == segment
        assert (rule.finds, rule.right) == pytest.approx((caught[-1][own].mean(), own[caught[-1]].mean()))
        assert (own & caught[-1]).sum() / (own | caught[-1]).sum() > 0.5
    exactly_own = (np.sum(caught, axis=0) == 1) & (np.argmax(caught, axis=0) == labels)
    assert rules.agreement == pytest.approx(exactly_own.mean())


def test_a_segment_of_two_among_many_gets_a_rule():
    table = customers(100_000)
    table.loc[[5, 77_777], "spend"] = [2_345_678, 3e6]
    assert find_rules(table, (table.spend > 1e6).to_numpy(np.int8)).agreement == 1


def test_one_segment_is_everyone():
    rules = find_rules(customers(10), np.zeros(10, dtype=np.int8))
    assert (rules.by_segment[0].condition, rules.agreement) == (parse("true"), 1)


def test_thresholds_are_round_and_fit_the_feature():
    labels = np.array([0, 0, 1])
    assert round_thresholds(np.array([1.0, 2, 3]), labels).tolist() == [2, 3]
    assert round_thresholds(np.array([2020.0, 2021, 2022]), labels).tolist() == [2021, 2022]
    assert round_thresholds(np.array([0.0, 0.3137, 0.9]), labels).tolist() == [0.3, 0.35, 0.9]
