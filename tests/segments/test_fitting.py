import filecmp
import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_blobs

import segmentation
from segmentation import SegmentationError, segment
from segmentation.analyses.overview import wording
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.segments import fitting


@pytest.fixture
def table():
    return pd.read_csv(SAMPLE_RFM)


def invented(seed, customers=300):
    rng = np.random.default_rng(seed)
    orders = rng.geometric(rng.uniform(0.15, 0.8), customers)
    return pd.DataFrame(
        {
            "customer_id": [f"c{i}" for i in range(customers)],
            "recency": (rng.exponential(rng.uniform(40, 600), customers) / orders).astype(int),
            "frequency": orders,
            "monetary": (orders * rng.lognormal(4, rng.uniform(0.3, 1.3), customers)).round(2),
        }
    )


def segment_of(result):
    return dict(zip(result.customers["customer_id"], result.customers["segment"], strict=True))


def test_the_samples_are_what_their_script_makes(tmp_path):
    runpy.run_path(str(SAMPLE_RFM.with_name("make_samples.py")))["write"](tmp_path)
    names = [path.name for path in SAMPLE_RFM.parent.glob("sample_*")]
    assert filecmp.cmpfiles(SAMPLE_RFM.parent, tmp_path, names, shallow=False)[1:] == ([], [])


def test_the_defaults_find_the_groups_that_the_sample_was_drawn_from(rfm_sample):
    assert rfm_sample.swept.suggestion.k == 3
    found = rfm_sample.customers.sort_values("customer_id")["segment"].tolist()
    assert found == ["VIP"] * 60 + ["Regular"] * 80 + ["Dormant"] * 60


def test_the_textbook_figures_under_standard_scaling():
    result = segment(SAMPLE_RFM, 3, scaling="standard")
    means = result.segments.round({"mean_recency_days": 0, "mean_frequency": 1, "mean_monetary": 0})
    assert means[["name", "customers", "mean_recency_days", "mean_frequency", "mean_monetary"]].to_numpy().tolist() == [
        ["VIP", 54, 16, 29.7, 2909],
        ["Regular", 101, 67, 7.9, 439],
        ["Dormant", 45, 257, 1.9, 79],
    ]
    at_three = result.sweep.set_index("k").loc[3]
    assert (round(at_three["inertia"], 3), round(at_three["silhouette"], 4)) == (137.907, 0.5666)


def test_three_blobs_in_a_table_without_rfm_get_descriptions():
    points, _ = make_blobs(500, centers=3, random_state=23)
    result = segment(pd.DataFrame(points, columns=["Income", "Visits"]), scaling="standard")
    assert sorted(result.segments["customers"]) == [166, 167, 167]
    assert all("income" in name.lower() or "visits" in name.lower() for name in result.model.names)


def test_profiles_by_hand():
    spends = pd.DataFrame({"id": list("abcdef"), "monetary": [1, 2, 6, 1000, 1100, 1500]})
    result = segment(spends, 2)
    columns = ["name", "customers", "share", "revenue", "median_monetary", "mean_monetary"]
    assert result.segments[columns].to_numpy().tolist() == [
        ["VIP", 3, 0.5, 3600, 1100, 1200],
        ["Regular", 3, 0.5, 9, 2, 3],
    ]
    assert wording.headline(result) == "VIPs are 50% of customers and bring >99% of revenue."


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.integers(2, 10), st.sampled_from(["log", "standard", "minmax"]))
def test_neither_row_order_nor_the_currency_unit_changes_a_segment(seed, k, scaling):
    table = invented(seed)
    other = table.sample(frac=1, random_state=seed).assign(monetary=lambda t: (t["monetary"] * 100).round())
    assert segment_of(segment(other, k, scaling=scaling)) == segment_of(segment(table, k, scaling=scaling))


def test_there_is_no_dormant_without_recency(table):
    result = segment(table.drop(columns="recency_days"), 3)
    assert "VIP" in result.model.names
    assert not {"Dormant", "Loyal", "At risk", "New"} & set(result.model.names)


def test_vips_who_have_not_bought_lately_are_told_so(table):
    vip = segment(table.assign(recency_days=table["recency_days"] + 350), 3).segments.iloc[0]
    assert vip["description"].startswith("Last bought 12 months ago")
    assert vip["action"].startswith("Win back")


def test_a_named_segment_keeps_its_colour_as_k_changes(shop):
    pairs = {(s.kind, s.colour) for k in range(2, 11) for s in fitting.fit(shop.swept, k).model.segments if s.kind}
    assert len(pairs) == len({kind for kind, _ in pairs})


def test_blanks_and_infinities_stay_as_not_segmented(table):
    table = table.astype({"frequency": float, "monetary": float})
    table.loc[0, "monetary"], table.loc[1, "frequency"] = np.inf, np.nan
    result = segment(table, 3)
    aside = result.customers.query("segment == 'Not segmented'").set_index("customer_id")["not_segmented_because"]
    assert aside.to_dict() == {
        "C0000": "monetary is blank or not a finite number",
        "C0001": "frequency is blank or not a finite number",
    }
    assert (len(result.customers), result.segments["customers"].sum()) == (200, 198)
    assert wording.data_cautions(result)[0].startswith("2 customers are not segmented")


def test_a_constant_feature_is_named_and_left_out_by_default(table):
    result = segment(table.assign(frequency=1), 3)
    assert result.model.features == ("recency_days", "monetary")
    assert "Orders" in wording.data_cautions(result)[0]


@pytest.mark.parametrize(
    ("change", "options", "said"),
    [
        (lambda t: t.assign(frequency=1), {"features": ["frequency", "monetary"]}, "Orders is constant"),
        (lambda t: t.head(3), {"k": 4}, "only 3 distinct customers"),
        (lambda t: t.head(1), {}, "at least two distinct customers"),
        (lambda t: t, {"features": []}, "at least one feature"),
        (lambda t: t, {"features": ["age"]}, "no numeric feature “age”"),
        (lambda t: t, {"k": 11}, "from 2 to 10"),
        (lambda t: t, {"scaling": "robust"}, "'log', 'standard', 'minmax' or 'none'"),
        (lambda t: t, {"as_of": "31/12/2025"}, "year-month-day"),
        (lambda t: pd.concat([t, t.head(1)]), {}, "“C0000” is listed twice"),
        (lambda t: t[["customer_id"]], {}, "no numeric column"),
    ],
)
def test_bad_input_names_its_cause(table, change, options, said):
    with pytest.raises(SegmentationError, match=said):
        segment(change(table), **options)


@pytest.mark.parametrize("customers", [2, 3, 4, 11])
def test_a_handful_of_customers_still_get_segments(table, customers):
    result = segment(table.sample(customers, random_state=0))
    assert result.segments["customers"].sum() == customers
    assert wording.verdict(result.swept).startswith(f"{result.k} is suggested")


@pytest.mark.parametrize("name", ["regular", "Not segmented", "New customer", "  "])
def test_a_name_must_be_its_own(rfm_sample, name):
    with pytest.raises(segmentation.SegmentationError, match="name"):
        rfm_sample.edit("VIP", name=name)


def test_an_edit_carries_only_to_mostly_the_same_people(rfm_sample):
    edited = rfm_sample.edit("VIP", name="Stars").edit("Regular", name="Middle", action="Call them")
    assert fitting.carry_edits(edited, fitting.fit(edited.swept, 2)).model.names[0] == "Stars"
    assert "Middle" not in fitting.carry_edits(edited, fitting.fit(edited.swept, 10)).model.names


def test_a_look_back_that_empties_most_customers_gives_no_false_claim():
    result = segment(SAMPLE_ORDERS, 6, lookback=30)
    for row in result.segments.itertuples():
        assert row.median_monetary > 0 or "spend" not in row.name
        assert row.median_frequency >= 2 or row.name != "Loyal"
    assert any("no orders in the period" in name for name in result.model.names)


@pytest.mark.parametrize("spend", [0, 50, -5])
def test_where_all_spent_the_same_nobody_spent_the_most(table, spend):
    result = segment(table.assign(monetary=spend), 3)
    assert "VIP" not in result.model.names
    assert not result.segments["description"].str.contains("the most").any()


def test_refunds_do_not_make_a_share_of_revenue_above_the_whole(table):
    assert "revenue" not in wording.headline(segment(table.assign(monetary=table["monetary"] - 500), 3))


def test_a_blank_spend_is_unknown_and_not_zero(table):
    result = segment(
        table.assign(monetary=table["monetary"].where(table.index < 140)), 3, features=["recency", "frequency"]
    )
    assert (result.model.names[0], wording.cards(result)[2].revenue) == ("VIP", "–")
    assert "spend of 60 customers is blank" in wording.data_cautions(result)[0]


def test_whole_numbers_alone_are_not_taken_for_ten_separate_groups():
    suggestion = segment(SAMPLE_ORDERS, features=["frequency"]).swept.suggestion
    assert suggestion.k == suggestion.elbow


def test_a_later_as_of_date_adds_no_history(shop):
    assert segment(SAMPLE_ORDERS, as_of="2026-12-31").data.history_days == shop.data.history_days == 731


def test_typed_names_may_take_each_others_place(rfm_sample):
    edited = rfm_sample.edit("Dormant", name="Lost").edit("Regular", name="Dormant")
    assert fitting.carry_edits(edited, rfm_sample).model.names == ["VIP", "Dormant", "Lost"]


def test_the_share_of_money_left_out_is_of_the_whole_file_whatever_the_as_of_date():
    rows = [("a", "2025-01-01", 10), ("b", "2025-01-02", 20), (None, "2025-06-01", 25), ("c", "2025-06-02", 45)]
    result = segment(pd.DataFrame(rows, columns=["customer", "date", "amount"]), 2, as_of="2025-01-31")
    assert wording.data_cautions(result)[0] == (
        "1 row, with 25% of the money, is not counted because no customer is named."
    )
