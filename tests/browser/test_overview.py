import zipfile

import pandas as pd
from selenium.webdriver import ActionChains, Keys

from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM

REQUESTS = "return performance.getEntriesByType('resource').map(entry => entry.name)"
FITS = "const view = document.querySelector('.view.overview'); return view.scrollHeight <= view.clientHeight"
CUT = """return [...document.querySelectorAll(".card, .card textarea, .card .sentence, #scope, #top")]
    .filter((e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 2)
    .map((e) => e.value ?? e.innerText)"""


def test_opens_on_the_sample_already_segmented_and_asks_no_other_host(blank_page):
    page = blank_page.start()
    assert page.names == ["VIP", "Regular", "Dormant"]
    assert "Sample" in page.text("#badges")
    assert page.text("#headline").startswith("VIPs are")
    assert sum(len(trace["x"]) for trace in page.figure("#scatter")[:3]) == 5000
    assert all(url.startswith(page.address) for url in page.js(REQUESTS))


def test_upload_to_downloads_that_match_the_screen(page, shop, read_csv):
    page.upload(SAMPLE_ORDERS).press("3")
    page.type(page.control("name:0"), "Crème de la crème")
    assert "Crème de la crème" in page.text("#headline")

    one = page.download(page.find(".card .save"))
    assert one.name == "Crème de la crème.csv"
    assert one.read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(read_csv(one)["customer_id"]) == list(shop.customers.query("segment == 'VIP'")["customer_id"])

    everyone = read_csv(page.press("Export").download("All customers (CSV)"))
    assert everyone["segment"].value_counts().to_dict() == dict(
        zip(page.names, shop.segments["customers"], strict=True)
    )
    assert {"email", "consent"} <= set(everyone)
    with zipfile.ZipFile(page.download("Every segment (zip)")) as archive:
        assert sorted(archive.namelist()) == sorted(f"segments/{name}.csv" for name in page.names)


def test_features_redraw_the_sweep_and_fall_back_to_fewer_dimensions(page):
    assert round(page.figure("#elbow")[0]["y"][0]) == 600  # 200 customers, three features of variance 1
    page.press("Orders")
    assert round(page.figure("#elbow")[0]["y"][0]) == 400
    assert page.figure("#scatter")[0]["type"] == "scatter"
    page.press("Recency")
    assert sum(sum(bars["y"]) for bars in page.figure("#scatter")) == 200

    page.press("Spend")
    assert "at least one feature" in page.text("#message")
    assert page.find("input[value=monetary]").is_selected()
    assert page.figure("#scatter")[0]["type"] == "bar"


def test_a_click_on_k_takes_four_requests_and_keeps_the_camera(page):
    camera = "return document.querySelector('#scatter .js-plotly-plot')._fullLayout.scene._scene.getCamera().eye.x"
    start = page.js(camera)
    drag = ActionChains(page.driver).click_and_hold(page.find("#scatter .js-plotly-plot"))
    drag.move_by_offset(9, 0).pause(0.3).move_by_offset(80, 0).pause(0.3).release().perform()
    turned = page.settle().js(camera)
    page.js("performance.clearResourceTimings()")
    page.press("5")
    assert len(page.names) == 5
    assert len(page.js(REQUESTS)) == 4  # the change, the filters, the cards, the scatter
    assert abs(page.js(camera) - turned) < 0.01 < abs(turned - start)


def test_a_click_on_the_elbow_picks_k(page):
    point = page.driver.find_elements("css selector", "#elbow .point")[5]
    ActionChains(page.driver).move_to_element(point).pause(0.3).click().perform()
    assert len(page.settle().names) == 6
    assert page.find("input[value='6']").is_selected()


def test_rapid_changes_end_on_the_last_choice(page):
    page.js("""
        const picks = ["7", "2", "frequency", "10", "frequency", "recency_days", "3", "4"];
        const click = (value) => document.querySelector(`#rail input[value="${value}"]`).click();
        picks.forEach((value, i) => setTimeout(click, 40 * i, value));
    """)
    page.until(lambda: len(page.names) == 4)
    assert len(page.settle().names) == 4
    assert page.texts("#rail input:checked") == ["frequency", "monetary", "4"]
    assert round(page.figure("#elbow")[0]["y"][0]) == 400


def test_the_overview_fits_one_screen_at_every_k(page):
    for size in ((1440, 900), (1280, 720)):
        page.resize(*size)
        for k in ("3", "6", "10"):
            assert page.press(k).js(FITS)
            assert page.js(CUT) == []
    page.resize(1024, 768)
    assert page.settle().js(CUT) == []
    page.resize(390, 800)
    assert page.settle().js("return document.documentElement.scrollWidth") <= 390


def test_escape_undoes_typing_and_enter_keeps_the_focus(page):
    page.control("name:0").send_keys(" and friends", Keys.ESCAPE, Keys.TAB)
    assert page.settle().names[0] == "VIP"
    page.type(page.control("name:0"), "Stars")
    assert page.driver.switch_to.active_element == page.control("name:0")


def test_two_segments_cannot_share_a_name(page):
    page.type(page.control("name:1"), "vip")
    assert "already taken" in page.text("#message")
    assert page.names == ["VIP", "Regular", "Dormant"]


def test_an_edit_stays_with_its_segment(page):
    page.type(page.control("name:0"), "Stars").type(page.control("action:2"), "Send a postcard")
    assert page.press("2").names[0] == "Stars"
    assert page.press("10").press("3").names == ["Stars", "Regular", "Dormant"]
    assert page.texts(".card .action textarea")[2] == "Send a postcard"


def test_the_analysts_text_stays_text(page, tmp_path, read_csv):
    table = pd.read_csv(SAMPLE_RFM).rename(columns={"recency_days": "<i>age</i> %{x}", "frequency": "visits"})
    table.loc[:1, "customer_id"] = ["=1+1", "<b>x</b>"]
    table.to_csv(tmp_path / "<img src=x>.csv", index=False)
    page.upload(tmp_path / "<img src=x>.csv")
    page.type(page.control("name:0"), "<b>x</b>").type(page.control("name:1"), "../x").type(
        page.control("name:2"), "=1+1"
    )
    assert page.js("return document.querySelectorAll('#frame img, #headline b, #rail i').length") == 0
    assert "◆ <b>x</b>" in page.js(
        "return [...document.querySelectorAll('#scatter .annotation-text')].map(e => e.textContent)"
    )
    assert page.download(page.driver.find_elements("css selector", ".card .save")[1]).name == "x.csv"
    assert "'=1+1" in set(read_csv(page.press("Export").download("All customers (CSV)"))["customer_id"])


def test_the_as_of_date_and_the_look_back_follow_live(blank_page):
    page = blank_page.start()
    assert "to 15 Dec 2025" in page.click(page.control("as_of")).press("15").text("#scope")
    assert "to 31 Dec 2025" in page.click(page.find("[aria-label='Back to the latest order']")).text("#scope")
    page.choose(page.control("lookback"), "The last 90 days")
    assert "in the last 90 days" in page.text("#scope")
    assert "mostly have no order in the period" in page.text("#cards")
