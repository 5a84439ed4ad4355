"""The forecast's figures as features, and the models that keep them."""

from pathlib import Path

import pandas as pd
import pytest

import segmentation
from segmentation import SegmentationError
from segmentation.analyses.backtest.section import section as backtest
from segmentation.analyses.moves import past_segments
from segmentation.forecast.model import Buying, Spending
from tests.forecast import shops
from tests.segments.test_names import check

BOTH, THEN = ["chance_to_order", "expected_spend"], "2024-03-31"
VERSION_2 = Path(__file__).parents[1] / "fixtures" / "model_v2.json"


@pytest.fixture(scope="module")
def fitted():
    return segmentation.segment(shops.drawn(), 3, features=BOTH, as_of=THEN, horizon=60)


def test_a_saved_model_scores_with_its_own_forecast(fitted, tmp_path):
    segmentation.save_model(fitted.model, path := tmp_path / "model.json")
    again = segmentation.score(path, shops.drawn(), as_of=THEN, forecast=True)
    pd.testing.assert_frame_equal(again.customers, fitted.customers)
    later = segmentation.score(path, shops.drawn(), forecast=True)
    assert later.outlook.model == later.model.forecast == fitted.model.forecast
    refitted = segmentation.refit(later).model.forecast
    assert refitted.horizon == 60
    assert segmentation.save(later, tmp_path / "out", ["slides"], drift=segmentation.drift(later))
    assert refitted.buying != fitted.model.forecast.buying
    with pytest.raises(SegmentationError, match="forecast of 60 days"):
        segmentation.score(path, shops.drawn(), horizon=90)


def test_a_few_customers_can_be_scored_frozen(fitted, tmp_path):
    few = shops.drawn().query("customer_id < 'C11'")
    scored = segmentation.score(fitted.model, few, as_of=THEN, forecast=True)
    own = fitted.customers[fitted.customers["customer_id"] < "C11"]
    assert scored.customers[BOTH].to_numpy() == pytest.approx(own[BOTH].to_numpy())
    segmentation.save(scored, tmp_path, drift=segmentation.drift(scored))


def test_the_most_promising_segment_comes_first(fitted):
    assert fitted.segments["mean_expected_spend"].is_monotonic_decreasing


def test_winding_back_gives_the_segments_of_that_day(fitted):
    later, sizes = segmentation.score(fitted.model, shops.drawn()), fitted.segments["customers"].tolist()
    assert segmentation.compare(later, since=THEN).table.sum(axis=1)[fitted.model.names].tolist() == sizes
    assert past_segments.sizes_by_month(later).loc[fitted.data.as_of].tolist() == sizes


def test_version_2_still_opens_and_gives_the_same_figures():
    """Never write this fixture again: it stands for the files that people have kept."""
    model = segmentation.load_model(VERSION_2)
    assert (model.forecast.buying, model.forecast.spending) == (Buying(1, 100, 1, 3), Spending(2, 3, 20))
    orders = pd.DataFrame({"customer_id": "a", "order_date": ["2024-01-01", "2024-02-20"], "amount": [60, 40]})
    scored = segmentation.score(model, orders, as_of="2024-04-10").customers
    assert scored[BOTH].iloc[0].tolist() == pytest.approx([5 / 13, 24.5790], abs=1e-4)  # as in test_worked_by_hand


def test_a_model_without_its_forecast_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(VERSION_2.read_text().replace('"forecast": {', '"other": {'))
    with pytest.raises(SegmentationError, match="lacks the forecast"):
        segmentation.load_model(tmp_path / "model.json")


@pytest.mark.parametrize("features", [BOTH, BOTH[:1], BOTH[1:], ["recency_days", "expected_spend"]])
def test_names_stay_true(features):
    for k in (2, 3, 5, 8):
        check(segmentation.segment(shops.drawn(seed=k), k, features=features))


def test_the_back_test_offers_features_that_beat_the_score():
    orders = shops.drawn(3000)
    weak = segmentation.segment(orders, 3, features=["average_order"])
    offered = segmentation.backtest(segmentation.segment(orders, 3, features=backtest(weak).offer.features))
    assert offered.gini > offered.rfm_score_gini
    assert not offered.better_features
