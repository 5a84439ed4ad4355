import numpy as np
import pandas as pd
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

import segmentation
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM


def cell(page, column, row=0):
    return page.text(f".ag-row[row-index='{row}'] [col-id='{column}']")


def counts(page, customers):
    page.until(lambda: page.text("#count").split(" ")[0] == f"{customers:,}", 10)


def test_the_list_keeps_what_was_asked_of_it(blank_page, tmp_path, read_csv):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"id": range(1, 201), "Age": rng.integers(18, 70, 200), "Income": rng.integers(15, 140, 200)})
    people["Birth year"], people["name"] = 2025 - people["Age"], ["Zoë Müller", *[f"Al {i}" for i in range(199)]]
    people.to_csv(tmp_path / "people.csv", index=False)
    page = blank_page.start(tmp_path / "people.csv").press("3").tab("Customers")
    page.click(page.find(".ag-header-cell[col-id=customer_id]")).until(lambda: cell(page, "customer_id", 1) == "2")
    assert cell(page, "Birth year") == str(people["Birth year"][0])

    older = people[people["Age"] > 50]
    page.add_condition("listed", "Age", "is more than", low="50").press("Age")
    counts(page, len(older))
    assert list(read_csv(page.download("Download these"))["customer_id"]) == list(map(str, older["id"]))

    name = page.tab("Overview").names[0]
    page.tab("Customers").choose(page.find("#only-segment"), name)
    before = page.text("#count")
    page.tab("Overview").type(page.find(".card .name textarea"), "Renamed").tab("Customers")
    page.until(lambda: cell(page, "segment") == "Renamed")
    assert page.text("#count") == before

    page.choose(page.find("#only-segment"), "All segments").click(page.find("#listed-chips button"))
    counts(page, 200)
    page.find("#search").send_keys("zoe muller")
    assert list(read_csv(page.download(page.find("#download-found")))["name"]) == ["Zoë Müller"]

    page.js("document.querySelector('.ag-row [col-id=customer_id]').focus()")
    ActionChains(page.driver).send_keys(Keys.ENTER).perform()
    page.until(lambda: "Customer 1" in page.text("#why"))
    ActionChains(page.driver).send_keys(Keys.TAB).perform()
    assert not page.js("return document.activeElement.closest('.grid')")

    page.add_condition("listed", "Age", "is more than", low="50").upload(SAMPLE_RFM).tab("Customers")
    counts(page, 200)


def test_the_what_if_and_a_click_on_a_point(page):
    fields = page.tab("Customers").driver.find_elements("css selector", "#what-if input")
    assert page.text("#lands").startswith("Regular")
    for field, value in zip(fields, ("5", "40", "2500.00"), strict=True):
        page.type(field, value)
    page.until(lambda: page.text("#lands").startswith("VIP"))
    assert page.press("4").texts("#what-if input")[:2] == ["5", "40"]
    page.type(page.find("#what-if input"), "-50").until(lambda: "below 0" in page.text("#lands"))

    page.tab("Overview").press("3").click(page.find("#rail input[value=frequency]"))
    point = page.find("#scatter .trace .point")
    ActionChains(page.driver).move_to_element(point).pause(0.4).click().perform()
    assert "Clearly “VIP”" in page.settle().text("#point")
    assert page.click(page.find("#point-close")).text("#point") == ""


def test_from_a_filter_through_the_rfm_grid_to_one_customer(blank_page, read_csv):
    result = segmentation.segment(SAMPLE_ORDERS, where="frequency >= 2 and monetary < 5000")
    page = blank_page.start().add_condition("filter", "Customer's orders", "is at least", low="2")
    page.add_condition("filter", "Customer's spend", "is less than", low="5000")
    assert page.texts("#filter-chips .chip > span") == ["Orders is at least 2", "Spend is less than $5,000"]
    assert page.text("#scope").startswith(f"{len(result.customers):,} customers")

    crossed = read_csv(page.tab("Segments").download("Download table"))
    assert list(crossed["customers"].astype(int)) == list(segmentation.cross_table(result).stack())
    best = segmentation.select(result, "r_score = 5 and fm_score = 5")
    page.click(page.find("#rfm-section .heatmap td:last-child button"))
    counts(page, len(best))
    page.click(page.find(".ag-row[row-index='0'] [col-id=customer_id]"))
    story = segmentation.customer(result, best["customer_id"][0])
    page.until(lambda: story.lead in page.text("#why") and page.texts("#why .js-plotly-plot"))
    assert page.figure("#why")[0]["y"] == list(story.table("orders")["amount"])

    page.click(page.find("#filter-chips button"))
    assert not page.text("#scope").startswith(f"{len(result.customers):,} customers")
