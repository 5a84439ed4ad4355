"""Who is held out depends on the campaign alone, and `holdout.csv` describes the lists that were made."""

import json
from itertools import count

import pandas as pd
import pytest

from segmentation import save, score, segment
from segmentation.campaigns import holdout_size
from segmentation.campaigns.audiences import Audience
from segmentation.campaigns.campaign import Campaign
from segmentation.common.resources import SAMPLE_ORDERS


@pytest.fixture(scope="module")
def mixed():
    """A third have only a phone number with no country code. Some share one, or a street, with a neighbour."""
    rows = [
        {
            "customer_id": f"c{i}",
            "recency_days": (5, 300)[i % 2],
            "frequency": (9, 1)[i % 2],
            "monetary": (2000, 20)[i % 2] + i / 10,
            "email": f"c{i}@example.com" if i % 3 else "",
            "phone": f"020 7946 {i - (i % 30 == 1):04}",
            "road": f"{i - (i % 20 == 1)} High St",
            "zip": "N1 9GU",
            "accepts_marketing": "yes" if i % 7 else "no",
        }
        for i in range(600)
    ]
    return segment(pd.DataFrame(rows), 2, columns={"street": "road"})


@pytest.fixture
def run(tmp_path, read_csv):
    folders = (tmp_path / str(i) for i in count())

    def made(result, *tools, **options):
        save(result, out := next(folders), tools, **{"holdout": 10} | options)
        lists = {tool: pd.concat(map(read_csv, (out / tool).iterdir())) for tool in tools}
        return read_csv(out / "holdout.csv"), lists, json.loads((out / "summary.json").read_bytes())["campaign"]

    return made


def held(groups):
    return set(groups.query("group == 'holdout'")["customer_id"])


def test_no_tool_country_or_tick_changes_who_is_held_out(mixed, run):
    first = held(run(mixed, "klaviyo")[0])
    for tools, options in (
        (["google"], {"phone_country": "GB"}),
        (["meta", "post"], {}),
        (["ids"], {"segments": ["VIP"]}),
        (["klaviyo"], {"audiences": {"Some": "monetary > 50"}, "top": 150}),
    ):
        groups = run(mixed, *tools, **options)[0]
        assert held(groups) == first & set(groups["customer_id"]) != set()


@pytest.mark.parametrize("tool", ["klaviyo", "google", "post", "ids"])
def test_the_holdout_file_and_the_counts_describe_the_list(mixed, run, tool):
    groups, lists, summary = run(mixed, tool, segments=["VIP"], phone_country="GB")
    compared = groups.query("reachable == 'yes'")["group"].value_counts()
    assert list(groups.columns) == ["customer_id", "segment", "group", "reachable"]
    assert (set(groups["segment"]), len(groups)) == ({"VIP"}, sum(summary["lists"][tool].values()))
    assert compared["campaign"] == len(lists[tool]) == summary["lists"][tool]["listed"]
    assert compared["holdout"] == summary["lists"][tool]["holdout"] > 0
    assert f"{compared['holdout']} held out, against {compared['campaign']} listed" in summary["notes"][-1]


def test_no_letter_goes_to_the_home_of_anyone_held_out_or_refusing(mixed, run):
    groups, lists, _ = run(mixed, "post", holdout=50)
    people = mixed.customers
    barred = people[people["customer_id"].isin(held(groups)) | (people["consent"] == "no")]
    assert sorted(lists["post"]["Street"]) == sorted(set(people["street"]) - set(barred["street"]))


def test_each_campaign_and_each_month_has_its_own_draw(shop, run):
    november = score(shop.model, SAMPLE_ORDERS, as_of="2025-11-30")
    draws = [
        held(run(*each, **named)[0]) for each, named in (((shop,), {}), ((november,), {}), ((shop,), {"campaign": "B"}))
    ]
    assert all(len(draws[0] & other) < 0.2 * len(other) for other in draws[1:])
    assert held(run(shop, campaign="Campaign 2025-12-31")[0]) == draws[0]


def test_a_table_with_no_date_draws_anew_when_its_figures_change(mixed, run):
    later = segment(mixed.customers[["customer_id", "frequency", "monetary"]].eval("monetary = monetary + 1"), 2)
    assert len(held(run(mixed)[0]) & held(run(later)[0])) < 20


def test_the_advice_rests_on_how_often_such_customers_order():
    """Weekly buyers always order. Of those with one old order, one in ten came back in the last month."""
    rows = [(f"w{i}", day, 10) for i in range(50) for day in pd.date_range("2025-01-07", "2025-12-30", freq="7D")]
    rows += [(f"o{i}", pd.Timestamp("2025-02-01"), 10) for i in range(4000)]
    rows += [(f"o{i}", pd.Timestamp("2025-12-15"), 10) for i in range(400)]
    result = segment(pd.DataFrame(rows, columns=["customer_id", "order_date", "amount"]), 2)
    lapsed = [Audience("Lapsed", "recency_days > 180")]
    small, large = (holdout_size.advice(Campaign.of(result, percent=p, audiences=lapsed)) for p in (5, 20))
    assert small.rate == pytest.approx(0.1, abs=0.001)
    # 2.8 * sqrt(0.15 * 0.85 * (1 / 540 + 1 / 3060)) is 0.047, and with 360 held out it is 0.056.
    assert (small.is_enough, small.suggested, large.is_enough) == (False, 15, True)
    assert "Hold out 15% to see a rise to 15 in 100" in small.explanation
