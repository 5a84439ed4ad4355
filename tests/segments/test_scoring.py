import json

import pandas as pd
import pytest
from click.testing import CliRunner

import segmentation
from segmentation import SegmentationError, score
from segmentation.analyses.drift import wording
from segmentation.cli import main
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM


@pytest.fixture(scope="module")
def orders():
    return pd.read_csv(SAMPLE_ORDERS, dtype=str)


def segments(result):
    return dict(zip(result.customers["customer_id"], result.customers["segment"], strict=True))


def test_scoring_the_training_file_gives_the_fitted_segments():
    fitted = segmentation.segment(SAMPLE_ORDERS, 5, lookback=365, columns={"status": None})
    scored = score(fitted.model, SAMPLE_ORDERS)
    pd.testing.assert_frame_equal(scored.customers, fitted.customers)
    assert (fitted.state, scored.state, scored.model) == ("fitted", "frozen", fitted.model)
    assert scored.mismatches == ("The model does not use “status”, so it is ignored.",)


def test_a_status_column_that_the_export_has_gained_is_used(shop, orders):
    model = segmentation.segment(orders.drop(columns="status"), 3).model
    scored = score(model, orders)
    assert scored.data.receipt == shop.data.receipt != score(model, orders, columns={"status": None}).data.receipt
    assert scored.mismatches == ("“status” is new since the model was saved, and is used: see the receipt.",)


def test_a_model_of_orders_scores_our_own_customer_list(tmp_path):
    fitted = segmentation.segment(SAMPLE_ORDERS, 4, features=["recency_days", "frequency", "tenure_days"])
    segmentation.save(fitted, tmp_path)
    assert segments(score(tmp_path / "model.json", tmp_path / "customers.csv")) == segments(fitted)


def test_a_model_of_a_table_scores_orders(rfm_sample):
    assert len(score(rfm_sample.model, SAMPLE_ORDERS).customers) == 5000


def test_renamed_headers_are_followed_and_reported(shop, orders):
    scored = score(shop.model, orders.rename(columns={"amount": "Order total", "order_date": "Created at"}))
    assert segments(scored) == segments(shop)
    assert "The file has no “amount”, so “Order total” stands in for it." in scored.mismatches


@pytest.mark.parametrize("column", ["amount", "order_date", "order_id", "status", "customer_id"])
def test_a_missing_column_is_named(shop, orders, column):
    with pytest.raises(SegmentationError, match=f"needs the column “{column}”"):
        score(shop.model, orders.drop(columns=column))


def test_a_missing_column_can_be_replaced_or_done_without(shop, orders):
    changed = orders.rename(columns={"amount": "x"}).drop(columns="currency")
    assert segments(score(shop.model, changed, columns={"amount": "x", "currency": None})) == segments(shop)


def test_a_missing_feature_is_named(rfm_sample):
    with pytest.raises(SegmentationError, match="needs “Orders”"):
        score(rfm_sample.model, pd.read_csv(SAMPLE_RFM).drop(columns="frequency"))


def test_another_currency_is_refused_and_a_mix_keeps_the_models(shop, orders):
    euros = orders.assign(currency="EUR", order_id="e" + orders["order_id"])
    with pytest.raises(SegmentationError, match="in USD and this file's are in EUR"):
        score(shop.model, euros)
    assert segments(score(shop.model, pd.concat([orders, euros]))) == segments(shop)


def test_the_models_spelling_only_settles_what_would_be_asked():
    def file(*days):
        return pd.DataFrame({"customer": list("abcc"), "order date": days, "amount": [10, 200, 30, 40]})

    model = segmentation.segment(file("13/01/2024", "02/02/2024", "03/03/2024", "04/03/2024"), 2).model
    unclear = score(model, file("01/02/2024", "02/02/2024", "03/03/2024", "04/03/2024"))
    month_first = score(model, file("01/13/2024", "02/02/2024", "03/03/2024", "04/03/2024"))
    assert (str(unclear.data.as_of), str(month_first.data.as_of)) == ("2024-03-04", "2024-04-03")


def test_a_refit_keeps_names_colours_and_actions_when_prices_triple(shop, orders):
    model = shop.edit("VIP", name="Gold", action="Call them").model
    frozen = score(model, orders.assign(amount=orders["amount"].astype(float) * 3))
    refitted = segmentation.refit(frozen)
    assert [(s.name, s.colour, s.action) for s in refitted.model.segments] == [
        (s.name, s.colour, s.action) for s in model.segments
    ]
    assert refitted.labels.tolist() == shop.labels.tolist() != frozen.labels.tolist()
    assert wording.state(refitted).endswith("Every name is kept.")


def test_a_name_that_stops_being_true_is_noticed_and_not_kept():
    def table(days):
        groups = [(5, 30, 5000), (days, 12, 900), (60, 3, 150), (400, 1, 20), (20, 1, 30)]
        rows = [(r + i % 3, f, m + i) for r, f, m in groups for i in range(20)]
        return pd.DataFrame(rows, columns=["recency_days", "frequency", "monetary"])

    model = segmentation.segment(table(15), 5).model
    assert model.names[1] == "Loyal"
    frozen = score(model, table(150))
    assert wording.cautions(frozen) == ["The name “Loyal” no longer fits its customers. Give a name that does."]
    refitted = segmentation.refit(frozen)
    assert refitted.model.names == [model.names[0], "At risk", *model.names[2:]]
    assert wording.state(refitted).endswith("“Loyal” is now “At risk”.")


def test_the_monthly_command(tmp_path, read_csv):
    def run(*arguments):
        outcome = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert outcome.exit_code == 0, outcome.output
        return outcome.output

    then, now = tmp_path / "then", tmp_path / "now"
    run("fit", SAMPLE_ORDERS, "--as-of", "2025-11-30", "--out", then)
    said = run("score", then / "model.json", SAMPLE_ORDERS, "--previous", then / "customers.csv", "--out", now)
    summary, moves = json.loads((now / "summary.json").read_text()), read_csv(now / "moves.csv")
    assert summary["drift"]["refit"] is False
    assert summary["changes"]["headline"] in said
    assert (now / "model.json").read_text() == (then / "model.json").read_text()
    before, after = (read_csv(out / "customers.csv").set_index("customer_id")["segment"] for out in (then, now))
    expected = {(who, before.get(who, "New customer"), to) for who, to in after.items() if before.get(who) != to}
    assert list(moves.columns) == ["customer_id", "from", "to"]
    assert set(moves.itertuples(index=False, name=None)) == expected

    assert "Every name is kept" in run("score", then / "model.json", SAMPLE_ORDERS, "--refit", "--out", now)
    assert set(read_csv(now / "moves_because.csv")["because"]) == {"the model changed"}
    run("score", now / "model.json", SAMPLE_ORDERS, "--out", now)
    assert not (now / "moves.csv").exists()


def test_two_long_gone_segments_do_not_swap_names_over_a_few_days():
    def table(small, large):
        groups = [(5, 30, 5000), (20, 8, 900), (large, 1, 90), (small, 1, 5)]
        rows = [(r + i % 3, f, m + i / 10) for r, f, m in groups for i in range(20)]
        return pd.DataFrame(rows, columns=["recency_days", "frequency", "monetary"])

    model = segmentation.segment(table(303, 300), 4).model
    assert segmentation.segment(table(330, 333), 4).model.names != model.names
    assert segmentation.refit(segmentation.score(model, table(330, 333))).model.names == model.names


@pytest.mark.parametrize("typed", ["Core", "At risk"])
def test_a_typed_name_stays_with_its_heir_when_the_name_under_it_no_longer_holds(typed):
    def table(days):
        groups = [(5, 30, 5000), (days, 12, 900), (days * 2, 3, 400), (400, 1, 20), (20, 1, 30)]
        rows = [(r + i % 3, f, m + i) for r, f, m in groups for i in range(20)]
        return pd.DataFrame(rows, columns=["recency_days", "frequency", "monetary"])

    fitted = segmentation.segment(table(15), 5)
    assert fitted.model.names[1:3] == ["Loyal", "Regular"]
    model = fitted.edit("Loyal", name="Fans", action="Call").edit("Regular", name=typed).model
    refitted = segmentation.refit(score(model, table(90))).model
    assert (refitted.names[:3], refitted.segments[1].action) == (["VIP", "Fans", typed], "Call")
