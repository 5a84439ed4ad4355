import numpy as np
import pandas as pd
from selenium.webdriver import ActionChains

from segmentation.analyses.backtest.section import section
from segmentation.analyses.rules.wording import rule_lines


def first_id(page):
    return page.text(".ag-row[row-index='0'] [col-id=c0]")


def test_segments_tab_on_orders(blank_page, shop):
    page = blank_page.start()
    assert page.text("#rules") == ""  # a closed tab does no work
    page.tab("Segments")
    assert rule_lines(shop).rules[0][0] in page.text("#rules")
    assert page.texts("#profiles h2") == [
        "Days since last order",
        "Orders",
        "Spend",
        "Days since first order",
        "Country",
        "Channel",
    ]
    assert section(shop).headline in page.text("#backtest-section")
    assert len(page.press("5").texts("#rules tbody tr")) == 5


def test_a_customer_table_is_told_what_a_back_test_needs(page):
    assert "order export" in page.tab("Segments").text("#backtest-section")


def test_choose_k_tab(page):
    page.tab("Choose K")
    assert page.texts("#k-table tbody th")[2].startswith("3 (shown)suggestedelbow")
    assert page.text("#k-table").count("Holds together") == 3
    assert page.text("#concerns") == ""
    page.click(page.find("#k-table [data-value='5']"))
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


def test_the_grid_searches_sorts_explains_and_downloads(page, read_csv, rfm_sample):
    page.tab("Customers").until(lambda: page.text("#found").startswith("200 customers"))
    page.type(page.find("#search"), "c015").until(lambda: page.text("#found").startswith("10 customers"))
    wanted = list(
        rfm_sample.customers.query("customer_id.str.startswith('C015')").sort_values("recency_days")["customer_id"]
    )
    page.click(page.find(".ag-header-cell[col-id=c2] .ag-header-cell-text")).until(lambda: first_id(page) == wanted[0])
    assert list(read_csv(page.download("Download these"))["customer_id"]) == wanted

    page.click(page.find(".ag-row[row-index='0'] [col-id=c0]"))
    assert page.text("#why").split()[:3] == ["Customer", wanted[0], "Dormant"]
    assert "“Regular”" in page.text("#why")
    page.choose(page.find("#only-segment"), "VIP").until(lambda: page.text("#found").startswith("0 customers"))
    page.choose(page.find("#only-segment"), "Dormant").until(lambda: first_id(page) == wanted[0])


def test_the_grid_follows_k_and_lists_the_unusual(blank_page, tmp_path):
    spends = [*np.linspace(1, 10, 50), *np.linspace(100, 110, 50), 135]
    pd.DataFrame({"id": range(101), "age": spends}).round(2).to_csv(tmp_path / "far.csv", index=False)
    page = blank_page.start(tmp_path / "far.csv").tab("Customers").press("Only unusual")
    page.until(lambda: page.text("#found").startswith("1 customer") and first_id(page) == "100")
    page.press("Only unusual").press("10")
    page.until(lambda: page.text(".ag-row[row-index='0'] [col-id=c1]") not in ("", "High age"))
    assert page.text("#found").startswith("101 customers")


def test_where_would_this_customer_land(page):
    fields = page.tab("Customers").driver.find_elements("css selector", "#what-if input")
    assert page.text("#lands").startswith("Regular")
    for field, value in zip(fields, ("5", "40", "4000"), strict=True):
        page.type(field, value)
    page.until(lambda: page.text("#lands").startswith("VIP"))


def test_a_click_on_a_point_says_why(page):
    page.press("Orders")
    point = page.find("#scatter .trace .point")
    ActionChains(page.driver).move_to_element(point).pause(0.4).click().perform()
    assert page.settle().text("#point").split()[2] == "VIP"
    assert page.click(page.find("#point-close")).text("#point") == ""
