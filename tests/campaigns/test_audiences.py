import json
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest
from click.testing import CliRunner

import segmentation
from segmentation import Audience, Project, Question, SegmentationError, save, save_project, score, segment
from segmentation.analyses.customers.facts import Facts
from segmentation.campaigns import audiences, places, ready
from segmentation.campaigns.plan import Plan
from segmentation.cli import main
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.project import campaigning
from segmentation.project.carrying import handed_on
from segmentation.project.running import run
from segmentation.project.words import edited
from segmentation.shop.conditions import Group, parse


def test_the_best_500_are_500_after_consent_and_the_holdout(shop, tmp_path, read_csv):
    two = ["--audience", "Quiet=recency_days >= 60", "--audience", "Often=frequency > 2"]
    options = ["--top", "500", "--by", "monetary", "--holdout", "20", "--campaign", "Spring", "--export", "ids,klaviyo"]
    CliRunner().invoke(main, ["fit", str(SAMPLE_ORDERS), "--k", "3", "--out", str(tmp_path), *two, *options])
    quiet, often = (read_csv(tmp_path / "ids" / name)["customer_id"].tolist() for name in ("Quiet.csv", "Often.csv"))
    held = read_csv(tmp_path / "customers.csv").query("holdout == 'yes'")["customer_id"]
    people = shop.customers[~shop.customers["customer_id"].isin(held)].query("consent == 'yes'")
    people = people.sort_values("monetary", ascending=False, kind="stable")
    assert quiet == people.query("recency_days >= 60")["customer_id"][:500].tolist()
    assert often == people.query("frequency > 2 and customer_id not in @quiet")["customer_id"][:500].tolist()
    assert sorted(file.name for file in (tmp_path / "klaviyo").iterdir()) == ["Often.csv", "Quiet.csv"]
    groups = read_csv(tmp_path / "holdout.csv").query("reachable == 'yes'")
    assert set(groups.query("group == 'campaign'")["customer_id"]) == {*quiet, *often}
    assert 200 < (groups["group"] == "holdout").sum() < 300
    assert "in several audiences" in " ".join(json.loads((tmp_path / "summary.json").read_bytes())["campaign"]["notes"])


def test_an_audience_tags_its_list_and_leaves_each_customer_their_segment(shop, tmp_path, read_csv):
    save(shop, tmp_path, ["klaviyo", "mailchimp"], audiences=[Audience("Recent", top=900, by="recency_days")])
    klaviyo = read_csv(tmp_path / "klaviyo/Recent.csv").merge(shop.customers, left_on="Email", right_on="email")
    assert list(klaviyo["Customer Segment"]) == list(klaviyo["segment"])
    assert klaviyo["recency_days"].is_monotonic_increasing
    assert set(read_csv(tmp_path / "mailchimp/Recent.csv")["Tags"]) == {"Recent"}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"audiences": {"A": "spennd > 5"}}, "In the audience “A”"),
        ({"audiences": {"A": "segment = 'Regulr'"}}, "Regular"),
        ({"audiences": {"A": "monetary < -1e9"}}, "no customer is in them"),
        ({"audiences": {"A": "frequency > 1", "a": "frequency > 2"}}, "Two audiences are called"),
        ({"audiences": {" ": "frequency > 1"}}, "needs a name"),
        ({"top": 0}, "from 1 up"),
        ({"by": "monetary"}, "The best how many"),
        ({"top": 5, "by": "email"}, "not a number"),
    ],
)
def test_a_wrong_audience_is_refused(shop, tmp_path, options, said):
    with pytest.raises(SegmentationError, match=said):
        save(shop, tmp_path / "out", ["klaviyo"], **options)
    assert not (tmp_path / "out").exists()


def test_letters_go_once_to_each_whole_address(tmp_path, read_csv):
    head = ["customer_id", "order_date", "amount", "name", "line 1", "line 2", "city", "zip", "country"]
    rows = [
        ("ann", "2025-01-01", 90, "Ann Lee", "1 Old Rd", "Flat 2", "Leeds", "LS1", "UK"),
        ("ann", "2025-02-01", 90, "Ann Lee", "5 Elm St", "", "Boston", "2134", "USA"),
        ("ann", "2025-03-01", 90, "Ann Lee", "", "", "Paris", "75001", "France"),
        ("bob", "2025-03-01", 50, "Bob Lee", "5 ELM ST.", "", "Boston", "02134-1234", "USA"),
        ("cy", "2025-03-01", 40, "=Cy Ng", "5 Elm St", "Unit 3", "Boston", "02134", "USA"),
        ("di", "2025-03-01", 30, "Di Roe", "9 Nowhere", "", "", "", ""),
    ]
    result = segment(pd.DataFrame(rows, columns=head), 2, columns={"street": ["line 1", "line 2"]})
    save(result, tmp_path, ["post"], audiences={"All": "true"})
    assert read_csv(tmp_path / "post/All.csv").to_numpy().tolist() == [
        ["Ann", "Lee", "5 Elm St", "Boston", "", "02134", "USA", "ann"],
        ["Cy", "Ng", "5 Elm St, Unit 3", "Boston", "", "02134", "USA", "cy"],
    ]


def test_every_country_is_known_by_its_codes_and_names():
    written = "GRC, HUN, SGP, Ελλάδα, Polska, Russian Federation, Czech Republic, Ivory Coast".split(", ")
    assert list(map(places.country_code, written)) == ["GR", "HU", "SG", "GR", "PL", "RU", "CZ", "CI"]
    assert all(places.country_code(name) == code for code, name in places.countries().items())


def test_the_tools_own_advice_is_passed_on(shop, tmp_path):
    save(shop, tmp_path, ["meta", "google"], top=99)
    notes = " ".join(json.loads((tmp_path / "summary.json").read_bytes())["campaign"]["notes"])
    assert "Meta advises against lists of under 100 people, such as “Best 99”" in notes
    assert "Google needs consent to advertising" in notes


@pytest.mark.parametrize(
    ("name", "encoding", "accepted"),
    [("Łukasz", "cp1250", False), ("Иван", "cp1251", False), ("Yıldız", "cp1254", False), ("Zoë", "cp1252", True)],
)
def test_names_from_a_file_that_is_not_unicode_are_confirmed_first(tmp_path, read_csv, name, encoding, accepted):
    lines = [f"c{i},{i + 1},{10 * i + 5},c{i}@example.com,{'Ann' if i else name}" for i in range(30)]
    file, out = tmp_path / "shop.csv", tmp_path / "out"
    file.write_text("\n".join(["customer_id,frequency,monetary,email,first_name", *lines]), encoding)
    save(result := segment(file, 2), out, ["ids"])
    with pytest.raises(Question, match="which alphabet") as asked:
        save(result, out, ["klaviyo"])
    assert asked.value.answers[encoding] == name
    command = ["fit", str(file), "--k", "2", "--export", "klaviyo", "--out", str(out)]
    assert f"--encoding {encoding}" in CliRunner().invoke(main, command).output
    assert CliRunner().invoke(main, [*command, "--accept"]).exit_code == (not accepted)
    confirmed = segment(file, 2, encoding=encoding)
    for each in (confirmed, score(confirmed.model, file)):  # the answer holds for next month's export
        save(each, out, ["klaviyo"], audiences={"All": "true"})
        assert name in set(read_csv(out / "klaviyo/All.csv")["First Name"])


def test_ready_audiences_suit_the_data(shop, rfm_sample):
    for_orders, for_table = ([each.name for each in ready.ready_audiences(Facts(r))] for r in (shop, rfm_sample))
    assert {"First-time buyers due a second order", "Lapsed big spenders"} <= set(for_orders)
    assert not any("First-time" in name or "500" in name for name in for_table)


def test_an_audience_follows_its_segment_through_a_rename():
    before = run(Project.of(SAMPLE_ORDERS, k=3, audiences=(Audience("Best", "segment = 'vip' and frequency > 5"),)))
    after = run(before.project.changed(words=edited(before.result, {}, 0, "Gold", None)), before)
    assert str(handed_on(before, after).audiences[0].condition) == "segment = 'Gold' and frequency > 5"


def test_a_record_survives_its_file_and_never_changes(shop):
    project = campaigning.with_keywords(Project(plan=Plan(cost=80)), 10, audiences={"Big": "monetary > 500"})
    project = project.changed(**campaigning.recording(project, campaigning.campaign_of(project, shop, ["klaviyo"])))
    [record] = Project.model_validate_json(project.model_dump_json()).campaigns
    people, wanted = record.people(), shop.customers.query("monetary > 500 and consent == 'yes'")
    assert (record, record.cost, set(people["customer_id"])) == (project.campaigns[0], 80, set(wanted["customer_id"]))
    assert record.sent > date(2025, 12, 30)
    assert campaigning.recording(project, campaigning.campaign_of(project, shop, ["meta"]))["campaigns"] == (record,)
    for change in ({"holdout": 20}, {"audiences": {"Big": "monetary > 400"}}):
        other = campaigning.with_keywords(project, **change)
        with pytest.raises(SegmentationError, match="a record never changes"):
            campaigning.recording(other, campaigning.campaign_of(other, shop, ["klaviyo"]))


def test_a_group_that_names_a_customer_does_not_lend_the_audience_its_title():
    groups = [Group("Zoë Müller", parse(text)) for text in ("customer_id = 'C1'", "last_name = 'x' and frequency > 1")]
    assert {audiences.of_group(group).name for group in groups} == {"Chosen customers"}
    assert audiences.of_group(Group("Long title " * 9, parse("frequency > 1"))).name == "Long title " * 5 + "Long"


def test_klaviyo_gets_the_forecast_where_the_customer_list_has_it(tmp_path, read_csv):
    result = segment(SAMPLE_ORDERS, 3, forecast=True)
    save(result, tmp_path, ["klaviyo"], top=50, by="expected_spend")
    best = read_csv(tmp_path / "klaviyo/Best 50.csv").merge(result.customers, left_on="Email", right_on="email")
    assert best["Expected Spend"].astype(float).tolist() == pytest.approx(best["expected_spend"].tolist(), abs=0.01)
    assert best["expected_spend"].is_monotonic_decreasing
    assert best["Overdue"].tolist() == best["overdue"].tolist()


def test_a_forecast_that_could_not_be_tested_is_not_offered_and_is_warned_of(tmp_path):
    orders = pd.read_csv(SAMPLE_ORDERS).query("order_date >= '2025-09'")
    result = segment(orders, 3)
    assert "Best 500 by spend" in [each.name for each in ready.ready_audiences(Facts(result))]
    save(result, tmp_path, ["ids"], top=50, by="expected_spend")
    assert "no better than chance" in (tmp_path / "summary.json").read_text("utf-8")


def test_a_saved_project_keeps_its_audiences_and_tells_its_campaigns_result(tmp_path, read_csv):
    orders = pd.read_csv(SAMPLE_ORDERS, dtype=str)
    november = segment(orders.query("order_date < '2025-12'"), 3)
    project = campaigning.with_keywords(november.project, 20, audiences={"Quiet": "recency_days > 90"}, campaign="Dec")
    project = project.changed(**campaigning.recording(project, campaigning.campaign_of(project, november, ["ids"])))
    save_project(replace(november, project=project), tmp_path / "a.shop")
    orders.query("order_date >= '2025-12'").to_csv(tmp_path / "dec.csv", index=False)
    files = [str(tmp_path / name) for name in ("a.shop", "dec.csv")]
    options = ["--export", "ids", "--out", str(tmp_path / "out")]
    said = CliRunner().invoke(main, ["run", *files, *options], catch_exceptions=False).output
    summary = json.loads((tmp_path / "out/summary.json").read_bytes())
    assert "Cannot tell whether “Dec” worked" in said
    assert (summary["campaigns"]["results"][0]["name"], summary["campaign"]["name"]) == ("Dec", "Campaign 2025-12-31")
    today = read_csv(tmp_path / "out/customers.csv")
    wanted = today[today["recency_days"].astype(float) > 90].query("consent == 'yes' and holdout == 'no'")
    assert set(read_csv(tmp_path / "out/ids/Quiet.csv")["customer_id"]) == set(wanted["customer_id"])


def test_an_audience_that_gets_no_list_says_why(shop, tmp_path):
    save(shop, tmp_path, audiences={"Often": "frequency > 2"})
    assert "No list was written for “Often”" in (tmp_path / "summary.json").read_text("utf-8")
    with pytest.raises(SegmentationError, match="No row has “VPI”"):
        save(shop, tmp_path, ["ids"], audiences={"Best": "segment = 'VPI'"})


def test_a_saved_campaign_s_name_does_not_draw_next_month_s_holdout(tmp_path):
    orders = pd.read_csv(SAMPLE_ORDERS, dtype=str)
    for month, rows in orders[orders["order_date"] >= "2025-11"].groupby(orders["order_date"].str[5:7]):
        rows.to_csv(tmp_path / f"{month}.csv", index=False)

    def name_after(*arguments):
        CliRunner().invoke(main, [*map(str, arguments), "--out", str(tmp_path / "out")])
        return json.loads((tmp_path / "out/summary.json").read_bytes())["campaign"]["name"]

    kept = tmp_path / "kept.shop"
    name_after("fit", tmp_path / "11.csv", "--holdout", 10, "--campaign", "Autumn", "--save-project", kept)
    assert name_after("run", kept) == "Autumn"
    assert name_after("run", kept, tmp_path / "12.csv") == "Campaign 2025-12-31"


@pytest.mark.parametrize(
    ("chosen", "file"), [(["--audience", "Best=segment = 'VIP'"], "Best.csv"), (["--segment", "VIP"], "Stars.csv")]
)
def test_a_rename_in_python_keeps_a_project_s_lists_on_the_same_people(tmp_path, chosen, file):
    first, kept = tmp_path / "first", tmp_path / "kept.shop"
    options = [SAMPLE_RFM, "--out", first, "--export", "ids", "--save-project", kept, *chosen]
    CliRunner().invoke(main, ["fit", *map(str, options)])
    save(segmentation.run(kept).edit("VIP", name="Stars"), tmp_path, ["ids"])
    [before] = (first / "ids").iterdir()
    assert (tmp_path / "ids" / file).read_bytes() == before.read_bytes()
