import io
import zipfile

import pandas as pd

import segmentation
from segmentation.common.resources import SAMPLE_ORDERS
from segmentation.project.storage.shops import Shops


def test_from_an_export_to_a_verdict_across_a_restart(blank_page, tmp_path, read_csv):
    def enter():
        page.driver.get(f"{page.address}/?key={Shops().key()}")
        return page.settle()

    page = blank_page
    page.resize(1280, 720)
    orders = pd.read_csv(SAMPLE_ORDERS, dtype=str)
    before, december = (orders[(orders["order_date"] >= "2025-12") == late] for late in (False, True))
    before.to_csv(first := tmp_path / "to november.csv", index=False)
    page.start(first)
    enter().tab("Campaigns").press("+ New audience")
    page.type(page.control("audience:name"), "Quiet")
    page.add_condition("audience-condition", "Recency", "is more than", low="90")
    page.type(page.control("audience:top"), "500").type(page.control("plan:name"), "Winter")
    page.choose(page.control("plan:tool"), "Mailchimp").choose(page.control("plan:holdout"), "30%")
    page.type(page.control("plan:cost"), "250")
    assert page.text("#campaign-headline").startswith("500 customers can go to Mailchimp.")

    same = {"holdout": 30, "audiences": {"Quiet": "recency_days > 90"}, "top": 500, "campaign": "Winter"}
    segmentation.save(segmentation.segment(first), tmp_path / "same", ["mailchimp"], **same)
    with zipfile.ZipFile(page.download("Download and record")) as archive:
        assert archive.namelist() == ["holdout.csv", "mailchimp/Quiet.csv"]
        assert all(archive.read(name) == (tmp_path / "same" / name).read_bytes() for name in archive.namelist())
        mailed = read_csv(io.BytesIO(archive.read("mailchimp/Quiet.csv")))["Email Address"]
    assert "“Winter” is recorded, as sent on 1 Dec 2025" in page.text("#campaigns-waiting")
    assert "500 of " in page.text("#audience-rows")
    assert ("record is lost when the app stops" in page.text("#campaign-lists"), Shops().all()) == (True, [])
    assert "not kept" not in page.click(page.find("#campaign-lists [data-change=keep]")).text("#campaign-lists")

    page.stop()
    page.start()
    won = before.drop_duplicates("email", keep="last").set_index("email", drop=False).loc[mailed[::4]]
    won = won.assign(order_id=range(90_000, 90_125), order_date="2025-12-05", amount=60, cost=30, status="paid")
    pd.concat([december, won]).to_csv(tmp_path / "december.csv", index=False)
    enter().upload(tmp_path / "december.csv", to="add").tab("Campaigns")
    outside = segmentation.measure(
        tmp_path / "same/holdout.csv", [first, tmp_path / "december.csv"], sent="2025-12-01", campaign="Winter"
    )
    assert (outside.verdict, outside.lift_low < 0.22 < outside.lift_high) == ("worked", True)
    said = page.text("#campaign-result")
    assert f"“Winter” worked: about {round(outside.lift * 500)} more customers ordered" in said
    assert "Profit after its cost of $250" in said
    assert [len(line["x"]) for line in page.figure("#campaign-result")] == [30, 30]
    assert "Quiet" in page.text("#audience-rows")
    assert page.control("plan:name").get_attribute("value") == "Campaign 2025-12-31"
    assert "“Winter” worked" in page.press("Export").download("Report (HTML)").read_text("utf-8")


def test_the_sample_has_an_invented_result_and_a_listed_group_becomes_an_audience(blank_page, shop, read_csv):
    page = blank_page.start().tab("Campaigns")
    assert "“Autumn offer (invented)” worked" in page.text("#campaign-result")
    dormant = shop.customers.query("segment == 'Dormant'")
    page.press(f"{len(dormant):,}").press("Make an audience")
    assert f" of {len(dormant):,} customers can go to Klaviyo." in page.text("#campaign-headline")
    with zipfile.ZipFile(page.download("Download for Klaviyo")) as archive:
        held = len(read_csv(io.BytesIO(archive.read("holdout.csv"))).query("reachable == 'yes' and group == 'holdout'"))
    assert f"{held} in the holdout of" in page.text("#campaign-lists")
    assert page.control("plan:holdout").get_attribute("value").endswith("%")
    page.press("Delete this audience").press("+ Best 500 by expected spend")
    assert page.text("#campaign-headline").startswith("500 customers can go to Klaviyo.")
