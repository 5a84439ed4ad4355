import numpy as np
import pandas as pd
from selenium.webdriver import Keys

from segmentation.analyses.backtest.section import section
from segmentation.analyses.rules.wording import rule_table


def test_segments_tab_on_orders(blank_page, shop):
    page = blank_page.start()
    assert page.text("#rules") == ""  # a closed tab does no work
    page.tab("Segments")
    assert rule_table(shop).cells[0][1].text in page.text("#rules")
    assert page.texts("#profiles h2")[:3] == ["Days since last order", "Orders", "Spend"]
    assert section(shop).headline in page.text("#backtest-section")
    assert len(page.press("5").texts("#rules tbody tr")) == 5


def test_a_customer_table_is_told_what_a_back_test_needs(page):
    assert "order export" in page.tab("Segments").text("#backtest-section")


def test_choose_k_tab(page):
    page.tab("Choose K")
    assert page.texts("#k-table tbody th")[2].startswith("3 (shown)suggestedelbow")
    assert page.text("#k-table").count("Holds together") == 3
    assert page.text("#concerns") == ""
    page.find("#k-table [data-value='5']").send_keys(Keys.ENTER)
    page.until(lambda: page.settle().driver.switch_to.active_element.text == "5 (shown)")
    assert len(page.figure("#shapes")) == 5
    assert page.find("#rail input[value='5']").is_selected()


def test_the_film_steps_and_plays_to_its_end(page):
    assert "Start" in page.tab("Choose K").text("#film-caption")
    assert "Update" in page.press("Step on").press("Step on").text("#film-caption")
    assert "Assign" in page.press("Step back").text("#film-caption")
    page.press("Play").until(lambda: "Done" in page.text("#film-caption"))
    assert page.settle().text("#film-play") == "Play"


def test_noise_gets_a_warning(blank_page, tmp_path):
    pd.DataFrame(np.random.default_rng(0).random((400, 2)), columns=["age", "visits"]).to_csv(tmp_path / "noise.csv")
    page = blank_page.start(tmp_path / "noise.csv").tab("Choose K")
    page.until(lambda: page.text("#concerns"))
    assert "no natural gaps" in page.text("#concerns")
