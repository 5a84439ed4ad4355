import numpy as np
import pandas as pd
import pytest

import segmentation
from segmentation import SegmentationError
from segmentation.analyses.drift.wording import verdict
from segmentation.common.resources import SAMPLE_ORDERS


def population(seed, size, prices=1):
    chance = np.random.default_rng(seed)
    orders = chance.geometric(0.3, size)
    spend = orders * chance.lognormal(3.5, 0.6, size) * prices
    days = chance.exponential(200 / orders).round()
    return pd.DataFrame({"recency_days": days, "frequency": orders, "monetary": spend.round(2)})


def drift(model, data):
    return segmentation.drift(segmentation.score(model, data))


@pytest.mark.parametrize(("size", "k"), [(60, 2), (200, 3), (200, 8), (3000, 4)])
def test_a_fresh_sample_of_the_same_people_is_quiet(size, k):
    model = segmentation.segment(population(0, size), k).model
    verdicts = [verdict(drift(model, population(seed, size))) for seed in range(1, 5)]
    assert all(verdict.startswith("Keep the model: ") for verdict in verdicts), verdicts


@pytest.mark.parametrize("scaling", ["log", "standard"])
@pytest.mark.parametrize(("prices", "way"), [(3, "up"), (1 / 3, "down")])
def test_other_prices_call_for_a_refit(scaling, prices, way):
    found = drift(segmentation.segment(population(0, 500), 3, scaling=scaling).model, population(1, 500, prices))
    assert found.refit is True
    assert [shift.feature for shift in found.shifts if shift.fires] == ["monetary"]
    assert verdict(found).startswith("Refit: ")
    assert f"spend went {way} (typically from about " in verdict(found)


def test_a_small_rise_in_prices_is_quiet():
    assert not drift(segmentation.segment(population(0, 3000), 3).model, population(1, 3000, 1.2)).refit


def test_a_change_that_a_refit_would_not_act_on_is_no_reason_for_one():
    """Three groups so far apart that, half a year older, they are still the same three."""
    rows = [(r + i % 9, f, m + i) for r, f, m in ((5, 30, 9000), (60, 5, 400), (400, 1, 10)) for i in range(100)]
    then = pd.DataFrame(rows, columns=["recency_days", "frequency", "monetary"])
    older = then.assign(recency_days=then["recency_days"] + 180 * (then["frequency"] == 1))
    found = drift(segmentation.segment(then, 3).model, older)
    assert found.changed
    assert verdict(found).startswith("Keep the model: a refit would move nobody")


def test_a_handful_of_customers_gives_no_verdict_to_refit():
    found = drift(segmentation.segment(population(0, 60), 2).model, population(1, 2, 100))
    assert verdict(found).startswith("Keep the model: with only 2 customers")


def test_a_much_shorter_history_is_noticed_unless_the_look_back_fits_in_it(shop):
    orders = pd.read_csv(SAMPLE_ORDERS, dtype=str)
    quarter = orders[orders["order_date"] >= "2025-10-01"]
    assert "covers 92 days of history and the model's covered 731" in verdict(drift(shop.model, quarter))
    assert drift(segmentation.segment(orders, 3, lookback=90).model, quarter).spans is None


def test_drift_needs_a_saved_model(shop):
    with pytest.raises(SegmentationError, match="Open a saved model"):
        segmentation.drift(shop)
