import json
from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from pptx import Presentation

import segmentation
from segmentation import SegmentationError
from segmentation.campaigns import records
from segmentation.campaigns.results import measuring
from segmentation.campaigns.results.section import section
from segmentation.cli import main

RELEASED = Path(__file__).parents[1] / "fixtures" / "holdout_v1.csv"
SENT = "2025-04-01"


def groups(listed=400, held=100, segment="All", first=0):
    ids = [f"{i:05}" for i in range(first, first + listed + held)]
    group = ["campaign"] * listed + ["holdout"] * held
    return pd.DataFrame({"customer_id": ids, "segment": segment, "group": group, "reachable": "yes"})


def orders(people, *buyers, day="2025-04-10", last="2025-05-31"):
    """Everyone has an old order. Each range of buyers spends 50 on the day."""
    rows = [(customer, "2025-01-15", 20.0) for customer in people["customer_id"]]
    rows += [(f"{i:05}", day, 50.0) for each in buyers for i in each] + [("other", last, 20.0)]
    return pd.DataFrame(rows, columns=["customer_id", "order_date", "amount"])


def test_a_result_worked_by_hand(tmp_path):
    people = groups()
    sales = orders(people, range(120), range(400, 410))
    edges = [
        ("00200", "2025-03-31", 50),
        ("00201", "2025-05-01", 50),
        ("00000", SENT, 50),
        ("00001", "2025-04-30", -50),
    ]
    pd.concat([sales, pd.DataFrame(edges, columns=sales.columns)]).to_csv(tmp_path / "orders.csv", index=False)
    people.to_csv(tmp_path / "holdout.csv", index=False)
    files = [str(tmp_path / name) for name in ("holdout.csv", "orders.csv")]
    options = ["--sent", SENT, "--cost", "1000", "--export", "report,slides", "--out", str(tmp_path / "out")]
    run = CliRunner().invoke(main, ["measure", *files, *options])
    found = json.loads((tmp_path / "out/summary.json").read_bytes())["campaign"]
    # 30% against 10%. Wilson's intervals are 0.2572 to 0.3466, and 0.0552 to 0.1744.
    assert [found["lift"], found["lift_low"], found["lift_high"]] == pytest.approx([0.2, 0.1142, 0.2647], abs=1e-4)
    assert (found["verdict"], found["early"]) == ("worked", False)
    assert [found["extra_orders"], found["extra_revenue"], found["revenue_after_cost"]] == [81, 4000, 3000]
    assert found["extra_revenue_low"] < 4000 < found["extra_revenue_high"]
    assert [found["listed"]["by_day"][day] for day in (0, 8, 9, 29)] == [1 / 400, 1 / 400, 0.3, 0.3]
    assert "about 80 more customers ordered, and it added about 4,000" in found["headline"]
    assert found["headline"] in run.output
    assert "about 80 more customers ordered" in (tmp_path / "out/report.html").read_text("utf-8")
    slides = Presentation(str(tmp_path / "out/slides.pptx")).slides
    assert found["headline"] in [slide.shapes.title.text for slide in slides]


def test_profit_is_what_is_left_after_the_goods_and_the_campaign():
    sales = orders(people := groups(), range(120), range(400, 410))
    sales["kept"] = sales["amount"] * 0.2
    told = section(segmentation.measure(people, sales, sent=SENT, cost=1000, columns={"profit": "kept"}))
    assert told.summary["profit_after_cost"] == -200
    assert "It has probably not earned back what it cost." in told.notes
    assert "cheaper" in told.actions[0].text


@pytest.mark.parametrize(
    ("buyers", "verdict", "said"),
    [((40, 35), "harmed", "did harm"), ((44, 10), "unclear", "would have been needed"), ((0, 0), "unclear", "chance")],
)
def test_the_other_verdicts(buyers, verdict, said):
    result = segmentation.measure(groups(), orders(groups(), range(buyers[0]), range(400, 400 + buyers[1])), sent=SENT)
    told = section(result)
    assert result.verdict == verdict
    assert said in " ".join([told.headline, *told.notes])


def test_segments_are_compared_within_themselves():
    """Pooled, those listed would seem far better, only because most of them are VIPs."""
    people = pd.concat([groups(900, 100, "VIP"), groups(500, 500, "Dormant", 1000), groups(50, 0, "New", 2000)])
    sales = orders(people, range(450), range(900, 950), range(1000, 1025), range(1500, 1525), range(2000, 2050))
    result = segmentation.measure(people, sales, sent=SENT)
    assert (result.lift, result.verdict) == (pytest.approx(0), "unclear")
    assert "Left out: 50 customers" in result.cautions[0]


def test_with_no_holdout_there_are_sales_and_no_claim():
    told = section(segmentation.measure(groups(held=0), orders(groups(), range(120)), sent=SENT))
    assert (told.summary["lift"], told.summary["verdict"]) == (None, "unclear")
    assert "120 customers spent 6,000. Its effect is not known." in told.headline


def test_a_window_that_is_not_over_is_said_to_be_early():
    told = section(segmentation.measure(groups(), orders(groups(), range(120), last="2025-04-12"), sent=SENT))
    assert "so far" in told.headline
    assert "It is early: the orders cover 12 of the 30 days" in told.notes[0]


def test_ids_that_lost_their_zeros_in_a_spreadsheet_still_match(tmp_path):
    sales = orders(people := groups(), range(120), range(400, 410))
    people.assign(customer_id=range(500))[1:].to_csv(tmp_path / "holdout.csv", sep=";", index=False)
    result = segmentation.measure(tmp_path / "holdout.csv", sales, sent=SENT)
    assert (result.listed.buyers, result.held.buyers, result.cautions) == (119, 10, ())


def test_ids_that_partly_match_are_counted():
    result = segmentation.measure(groups(), orders(groups()[:300], range(120)), sent=SENT)
    assert "200 of the campaign's 500 ids match none" in result.cautions[0]


@pytest.mark.parametrize(
    ("people", "options", "said"),
    [
        (groups(first=9000), {}, "ids do not match"),
        (groups(), {"sent": "2025-06-01"}, "Add a later export"),
        (groups(), {"sent": "2024-06-01"}, "reaches back to 1 Jun 2024"),
        (groups(), {"sent": "1/4/2025"}, "year-month-day"),
        (groups(), {"days": 0}, "1 to 730"),
        (groups(), {"cost": float("nan")}, "0 or more"),
        (groups(), {"segments": "VIP"}, "no segment “VIP”"),
        (groups().drop(columns="group"), {}, "no column “group”"),
        (groups().assign(group="control"), {}, "campaign or holdout, not “control”"),
        (pd.concat([groups()] * 2), {}, "more than once"),
        (groups().assign(reachable="no"), {}, "nothing to measure"),
    ],
)
def test_what_cannot_be_measured_is_refused(people, options, said):
    with pytest.raises(SegmentationError, match=said):
        segmentation.measure(people, orders(groups(), range(120)), **{"sent": SENT} | options)


def test_a_holdout_file_of_the_first_release_is_measured(read_csv):
    people = read_csv(RELEASED)
    buyers = people.query("group == 'campaign' or reachable == 'no'")["customer_id"]
    sales = pd.concat([orders(people), pd.DataFrame({"customer_id": buyers, "order_date": SENT, "amount": 50.0})])
    result, reachable = segmentation.measure(RELEASED, sales, sent=SENT), people.query("reachable == 'yes'")
    assert (result.lift, result.verdict) == (pytest.approx(1), "worked")
    assert result.listed.customers + result.held.customers == len(reachable) < len(people)
    vips = segmentation.measure(RELEASED, sales, sent=SENT, segments="vip")
    assert vips.listed.customers == len(reachable.query("segment == 'VIP' and group == 'campaign'"))


def test_another_campaign_to_the_same_people_is_named():
    data = segmentation.segment(orders(groups(), range(120)), 2).data
    record = segmentation.measure(groups(), orders(groups()), sent=SENT).record
    other = records.Record("Easter", date(2025, 4, 20), records.pack(record.people()[350:]))
    [caution] = measuring.measure(record, data, [record, other, replace(other, sent=date(2025, 5, 1))]).cautions
    assert "“Easter” overlapped: it went to 50 of these customers" in caution
