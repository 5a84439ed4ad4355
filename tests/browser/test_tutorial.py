"""The tutorial, step by step. `scripts/screenshots` keeps the pictures that this takes."""

import os
import re
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")


def test_the_tutorial_can_be_followed(blank_page, tmp_path):
    page, folder, taken = blank_page, Path(os.environ.get("PICTURES", tmp_path)), []

    def picture(name, top=None):
        if top:
            page.js("document.querySelector(arguments[0]).scrollIntoView({block: 'start'})", top)
        page.settle().driver.save_screenshot(folder / f"{name}.png")
        taken.append(name)

    page.resize(1280, 800)
    assert f'"{page.start().text(".view.overview .finding")}"' in TUTORIAL
    picture("overview")
    assert len(page.press("4").names) == 4
    assert page.press("3").names == ["VIP", "Regular", "Dormant"]

    page.tab("Segments").choose(page.find("#purchases-segment"), "Regular")
    assert "Next step: suggest" in page.text("#purchases")
    picture("products", ".buttons:has(#purchases-segment)")
    assert "order again within 90 days" in page.tab("Retention").text(".view.retention")
    picture("retention")
    assert "Can this be trusted?" in page.tab("Forecast").text(".view.forecast")
    picture("forecast")

    page.tab("Campaigns").press("+ Overdue VIPs").shown("Download and record")
    picture("campaigns")
    assert "invented" in page.text(".view.campaigns .section").lower()
    picture("result", ".view.campaigns .section")

    page.tab("Overview").press("Present")
    ActionChains(page.driver).send_keys(Keys.ARROW_RIGHT * 2).perform()
    picture("present")
    assert taken == re.findall(r"pictures/(\w+)\.png", TUTORIAL)
