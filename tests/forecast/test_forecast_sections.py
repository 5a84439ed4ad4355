"""What is said of a forecast, and its test on the shop's own orders."""

import json
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import segmentation
from segmentation.analyses.customers.facts import Facts
from segmentation.analyses.drift.wording import cautions
from segmentation.analyses.forecast import section as forecast
from segmentation.analyses.forecast import trust
from segmentation.cli import main
from segmentation.common.sections import Table
from tests.forecast import shops


def test_the_test_is_the_forecast_of_one_horizon_earlier():
    orders = shops.drawn(2000)
    tested = forecast.tested_for(segmentation.segment(orders, 3, horizon=60))
    assert tested.cutoff == orders["order_date"].max().date() - timedelta(60)
    then = segmentation.segment(orders, 3, horizon=60, as_of=tested.cutoff).customers.set_index("customer_id")
    later = orders[orders["order_date"].dt.date > tested.cutoff].groupby("customer_id")["amount"].sum()
    actual = later.reindex(then["expected_spend"].sort_values(ascending=False).index, fill_value=0)
    assert (tested.forecast, tested.actual) == pytest.approx((then["expected_spend"].sum(), actual.sum()))
    assert tested.top_tenth == pytest.approx(actual[: len(actual) // 10].sum() / actual.sum(), abs=0.01)
    assert tested.has_signal
    assert abs(tested.error) < 0.15


def test_every_group_lists_as_many_as_it_says(shop):
    found, facts = forecast.section(shop), Facts(shop)
    assert "New customers are not included" in found.lead
    assert [action.customers for action in found.actions] == [facts.count(a.group.condition) for a in found.actions]
    [table] = [each for each in found.exhibits if isinstance(each, Table) and not each.private]
    late = [row[-1] for row in table.cells if row[-1].group]
    assert [cell.text for cell in late] == [f"{facts.count(cell.group.condition):,}" for cell in late]
    assert f"{facts.count('overdue = ' + repr('yes')):,} repeat customers are overdue" in found.headline


def test_without_a_signal_nobody_is_recommended():
    result = segmentation.segment(shops.alike(500, 600, 3000), 3)
    found = forecast.section(result)
    assert "could not tell who would buy" in found.lead
    assert not found.actions
    assert "Most promising" not in [figure.label for figure in found.key_figures]
    assert "pick nobody by it" in trust.section(result).headline
    assert forecast.on_cards(result)[0] == []
    segmented_on_it = segmentation.segment(shops.alike(500, 600, 3000), 3, features="expected_spend")
    assert "could not tell who would buy" in cautions(segmented_on_it)[0]


def test_a_short_history_is_said_to_be_untested():
    found = forecast.section(segmentation.segment(shops.drawn(days=120), 3))
    assert "untested" in found.lead
    assert "needs 150 days" in found.lead
    assert found.key_figures[0].comparison == "not tested"


def test_two_years_allow_for_the_season():
    steady = shops.drawn(3000, 1096)
    doubled = steady.assign(amount=steady["amount"] * np.where(steady["order_date"].dt.quarter == 4, 2, 1))
    with_season, without = (
        forecast.tested_for(segmentation.segment(orders, 3))
        for orders in (doubled, doubled[doubled["order_date"] >= "2024-03-01"])
    )
    assert without.error < -0.3
    assert abs(with_season.error) < 0.15
    autumn = segmentation.segment(doubled, 3, as_of="2025-09-30")
    assert "more than the customers' habits suggested" in forecast.section(autumn).notes[0]


def test_the_command_line_gives_the_figures_with_their_error(tmp_path, read_csv):
    shops.drawn().to_csv(orders := tmp_path / "orders.csv", index=False)
    plain, ahead = (
        CliRunner().invoke(main, ["fit", str(orders), "--out", str(tmp_path / out), *more])
        for out, more in (("plain", []), ("ahead", ["--forecast", "--horizon", "30"]))
    )
    assert "should spend" not in plain.output
    assert "in the next 30 days" in ahead.output
    assert "Tested on the last 30 days, the total was" in ahead.output
    before, after = (read_csv(tmp_path / out / "customers.csv") for out in ("plain", "ahead"))
    pd.testing.assert_frame_equal(after.drop(columns=["chance_to_order", "expected_spend", "overdue"]), before)
    said = json.loads((tmp_path / "ahead" / "summary.json").read_text())["forecast"]
    assert said["expected_spend"] == pytest.approx(after["expected_spend"].astype(float).sum(), abs=1)
    assert said["overdue"] == (after["overdue"] == "yes").sum()
