"""Setting up the story, presenting it, and adding an analysis to it."""

import json

from PIL import Image
from pptx import Presentation
from selenium.webdriver import ActionChains, Keys

import segmentation
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.common.sections import Bars, Section, Series
from segmentation.exports import contents

STEP = ".step[data-current]"


def keys(page, *pressed):
    ActionChains(page.driver).send_keys(*pressed).perform()
    return page.settle()


def test_from_the_analysts_choices_to_present_and_the_deck(page, tmp_path):
    page.choose(page.control("currency:overview"), "EUR (€)")
    assert "€" in page.text("#cards")
    assert page.press("Export").texts(".ask-currency") == []
    Image.new("RGB", (60, 20), "red").save(tmp_path / "logo.png")
    page.type(page.control("story-title"), "Acme").type(page.control("story-accent"), "#0b7a75")
    page.upload(tmp_path / "logo.png", to="logo").press("How were the segments found?")
    page.choose(page.control("to-do-audience:0"), "Dormant").type(page.control("to-do:0"), "Send a postcard")
    slides = Presentation(page.download("Slides (PPTX)")).slides
    titles = [slide.shapes.title.text for slide in slides if slide.shapes.title.text != "Appendix"]
    assert titles[0] == "Acme"

    keys(page, Keys.ESCAPE).press("Present")
    assert page.js("return Boolean(document.fullscreenElement)")
    assert page.js("return [...document.querySelectorAll('.step :is(h1, .finding)')].map(e => e.textContent)") == titles
    assert page.find(".steps > img").is_displayed()
    assert page.find(".steps").value_of_css_property("border-left-color") == "rgba(11, 122, 117, 1)"
    keys(page, Keys.LEFT, Keys.RIGHT, Keys.RIGHT, Keys.RIGHT)
    assert [trace["type"] for trace in page.figure(STEP)][:3] == ["scatter3d"] * 3
    assert keys(page, Keys.RIGHT, Keys.RIGHT).texts(f"{STEP} h3")[0] == "Send a postcard"
    assert "What data was used?" in keys(page, Keys.END).text(STEP)
    assert keys(page, Keys.ESCAPE).find("#rail").is_displayed()


def test_presenting_shows_nothing_from_the_file(blank_page, read_csv, tmp_path):
    orders = read_csv(SAMPLE_ORDERS)[:3000]
    for column in ("customer_id", "email", "first_name", "last_name"):
        orders[column] = "zqx" + orders[column]
    orders.loc[0, "status"] = "12 zqx street"
    orders.to_csv(file := tmp_path / "zqx.csv", index=False)
    segmentation.segment(file, accept=True).customers.to_csv(earlier := tmp_path / "zqx earlier.csv", index=False)
    (bad := tmp_path / "zqx bad.json").write_text("zqx@example.com")
    page = blank_page.start(SAMPLE_RFM).upload(file).press("Accept and go on")
    page.tab("Changes").upload(earlier, to="previous").upload(bad, to="model")
    assert page.text("#message")

    page.press("Present")
    assert "zqx" not in page.js("return document.querySelector('#story').innerHTML").lower()
    page.press("Explore the dashboard")
    seen = """const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
        while (walker.nextNode()) {
            const { parentElement: holder, data } = walker.currentNode;
            if (holder.checkVisibility() && getComputedStyle(holder).fontSize != "0px") found.push(data);
        }
        return found.filter((text) => /zqx/i.test(text))"""
    for tab in page.text("[role=tablist]").splitlines():
        assert page.tab(tab).js(seen) == [], tab
    page.driver.refresh()
    page.until(lambda: page.js("return 'ready' in document.documentElement.dataset"))
    assert "zqx" not in json.dumps(page.tab("Overview").figure("#scatter"))

    page.tab("Changes").click(page.control("since"))
    assert not keys(page, Keys.ESCAPE).find("#rail").is_displayed()  # that only closed the calendar
    assert page.press("Stop presenting (Esc)").js(seen)


def test_a_new_analysis_is_one_line(blank_page, rfm_sample, tmp_path, monkeypatch):
    def section(result):
        sizes = Bars("Sizes", result.model.names, [Series("Customers", list(result.segments["customers"]))])
        return Section(f"There are {result.k} crowds.", exhibits=[sizes], summary={"crowds": result.k})

    line = contents.Analysis("crowds", "Crowds", lambda f: section(f.result), tab="segments", in_summary=bool)
    monkeypatch.setattr(contents, "ANALYSES", [*contents.ANALYSES, line])

    page = blank_page.start(SAMPLE_RFM).tab("Segments")
    assert "There are 3 crowds." in page.text("#crowds-section")
    assert page.figure("#crowds-section")[0]["x"] == [60, 80, 60]
    segmentation.save(rfm_sample, tmp_path, ["report", "slides"])
    assert "<h2>There are 3 crowds.</h2>" in (tmp_path / "report.html").read_text("utf-8")
    assert "There are 3 crowds." in [slide.shapes.title.text for slide in Presentation(tmp_path / "slides.pptx").slides]
    assert json.loads((tmp_path / "summary.json").read_bytes())["crowds"]["crowds"] == 3
