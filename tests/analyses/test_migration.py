from datetime import date
from string import ascii_lowercase

import pandas as pd
import pytest

import segmentation
from segmentation import SegmentationError, compare
from segmentation.analyses.moves import figures, past_segments, wording
from segmentation.analyses.moves.section import section
from segmentation.analyses.retention.months import months_of
from segmentation.analyses.retention.periods import period
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.intake.filters.digests import digest


def spenders(**spend):
    return pd.DataFrame({"customer_id": list(spend), "monetary": list(spend.values())})


@pytest.fixture(scope="module")
def then():
    """Centres at 100 and 10, so the border is at 55."""
    return segmentation.segment(spenders(a=90, b=100, c=110, d=5, e=10, f=15), 2, scaling="none")


def test_moves_worked_by_hand(then):
    now = segmentation.score(then.model, spenders(a=40, b=100, d=60, e=10, f=20, g=170))
    changes = compare(now, then.customers)
    assert changes.table.to_dict("index") == {
        "VIP": {"VIP": 1, "Regular": 1, "Vanished": 1},
        "Regular": {"VIP": 1, "Regular": 2, "Vanished": 0},
        "New customer": {"VIP": 1, "Regular": 0, "Vanished": 0},
    }
    assert changes.money[0].tolist() == [100, 40, 0, 110]
    assert sorted(changes.moves.to_numpy().tolist()) == [
        ["a", "VIP", "Regular"],
        ["c", "VIP", "Vanished"],
        ["d", "Regular", "VIP"],
        ["g", "New customer", "VIP"],
    ]
    assert wording.headline(changes) == "1 VIP slipped since the earlier list, worth 10% of revenue."
    assert wording.balance(changes) == (
        "Of 5 customers who were there both times, 2 (40%) changed segment. 1 customer joined, which makes 6 now. "
        "1 from then is not in this file."
    )
    assert sum(figures.flow(changes)["data"][0]["link"]["value"]) == 7


def test_a_refit_tells_the_customers_moves_from_the_models(then):
    # The new centres are 300 and 50. Only a would have moved under the old ones; b is no longer a VIP at 100.
    frozen = segmentation.score(then.model, spenders(a=40, b=100, c=290, d=310, e=10, f=50))
    changes = compare(segmentation.refit(frozen), then.customers)
    assert dict(zip(changes.moves["customer_id"], changes.moves["because"], strict=True)) == {
        "a": "the customer changed",
        "b": "the model changed",
        "d": "the customer changed",
    }
    assert wording.details(changes) == ["2 moved because they changed, and 1 because the model did."]
    assert wording.headline(changes).startswith("1 VIP slipped")


@pytest.mark.parametrize("typed", [{"VIP": "Gold"}, {"VIP": "Gold", "Regular": "VIP"}])
def test_a_rename_moves_nobody(rfm_sample, typed):
    later = pd.read_csv(SAMPLE_RFM)
    later.loc[0, ["recency_days", "frequency", "monetary"]] = [300, 1, 50]
    now = segmentation.score(rfm_sample.model, later)
    for old, new in typed.items():
        now = now.edit(old, name=new)
    changes = compare(now, rfm_sample.customers)
    assert changes.moves.to_numpy().tolist() == [["C0000", "Gold", "Dormant"]]
    assert "“Gold” was called “VIP” then." in wording.details(changes)


def test_a_rolling_export_says_whom_it_cannot_give_back():
    orders = pd.read_csv(SAMPLE_ORDERS, dtype=str)
    november = segmentation.segment(orders[orders["order_date"].between("2024-12-01", "2025-11-30")], 3)
    rolled = orders[orders["order_date"] >= "2025-01-01"]
    changes = compare(segmentation.score(november.model, rolled), since="2025-11-30")
    still = segmentation.score(november.model, rolled, as_of="2025-11-30")
    assert changes.missing == len(november.assigned) - len(still.assigned) > 0
    found = section(changes.result, changes)
    assert f"has no orders up to then for {changes.missing:,} of them" in found.notes[0]
    assert found.summary["vanished"] is None


@pytest.mark.parametrize(
    ("previous", "message"),
    [
        (pd.DataFrame({"customer_id": ["a"], "monetary": [1]}), "no column “segment”"),
        (pd.DataFrame({"customer_id": ["a", "a"], "segment": "VIP"}), "more than once"),
        (pd.DataFrame({"customer_id": ["x"], "segment": "VIP"}), "same shop"),
    ],
)
def test_an_unusable_earlier_list_is_refused(then, previous, message):
    with pytest.raises(SegmentationError, match=message):
        compare(then, previous)


def test_ids_survive_our_own_csv(tmp_path):
    result = segmentation.segment(spenders(**{"007": 1, "7": 2, "=x": 50, "-1": 60, "Zoë": 70}), 2)
    segmentation.save(result, tmp_path)
    assert compare(result, tmp_path / "customers.csv").moves.empty


def test_an_earlier_date_is_the_same_as_scoring_on_that_date(shop):
    scored = segmentation.score(shop.model, SAMPLE_ORDERS, as_of="2025-06-30")
    changes = compare(shop, since="2025-06-30")
    pd.testing.assert_frame_equal(changes.table, compare(shop, scored.customers).table)
    for counts, result in ((changes.table.sum(axis=1), scored), (changes.table.sum(), shop)):
        assert counts[shop.model.names].tolist() == result.segments["customers"].tolist()


@pytest.mark.parametrize("day", [date(2023, 12, 31), date(2025, 12, 31)])
def test_a_date_outside_the_history_is_refused(shop, day):
    with pytest.raises(SegmentationError, match="must be from 1 Jan 2024"):
        compare(shop, since=day)


def test_a_table_cannot_be_wound_back(then):
    with pytest.raises(SegmentationError, match="order export"):
        past_segments.sizes_by_month(then)


@pytest.mark.parametrize("ids", ["unique", "none", "lines", "over several days"])
def test_monthly_sizes_match_scoring_each_month(ids, monkeypatch):
    monkeypatch.setattr(past_segments, "_AT_ONCE", 150)
    orders = pd.read_csv(SAMPLE_ORDERS, dtype=str).query("customer_id < 'C0400'")
    if ids == "none":
        orders = orders.drop(columns="order_id")
    elif ids == "lines":
        orders = pd.concat([orders, orders.assign(amount="5"), orders[::9].assign(order_id=None)])
    elif ids != "unique":
        orders = orders.assign(order_id=orders["customer_id"] + orders["order_date"].str[:7])
    result = segmentation.segment(orders, 4, lookback=200, amount_is="line")
    sizes = past_segments.sizes_by_month(result)
    assert (len(sizes), sizes.index[0]) == (12, date(2025, 1, 31))
    for day in sizes.index[::4]:
        scored = segmentation.score(result.model, orders, as_of=day)
        assert sizes.loc[day].tolist() == scored.segments["customers"].tolist()


def test_long_ids_that_duckdb_hashes_alike_stay_apart():
    ids = [f"shopper{a}-number{b}" for a in ascii_lowercase for b in ascii_lowercase]
    orders = pd.DataFrame(
        {"customer_id": [*ids, *["big"] * len(ids), "late"], "order_id": [*map(str.upper, ids), *ids, "z"]}
    )
    orders = orders.assign(order_date=["2025-01-01"] * 2 * len(ids) + ["2025-03-31"], amount=range(1, len(orders) + 1))
    lines, real = pd.concat([orders, orders.assign(amount=1)]), f"large-customer-{digest('big')[-6:]}"
    result = segmentation.segment(lines, 2, amount_is="line", confirm=real, accept=True)
    assert past_segments.sizes_by_month(result).sum(axis=1).tolist() == [677, 677, 678]
    assert len(segmentation.customer(result, "big").table("orders")) == 676
    assert period(months_of(result), range(660, 661)).orders == 2 * 676
    stems = segmentation.customer(result, "big").exhibits[0].figure["data"][0]
    assert stems["hovertext"] == ["1 Jan 2025: 676 orders of 686,478.00 in all"]
