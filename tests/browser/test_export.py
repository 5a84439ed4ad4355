import json

import openpyxl
from pptx import Presentation

import segmentation
from segmentation.analyses.overview import wording


def test_every_other_file_downloads(page, rfm_sample):
    page.press("Export")
    assert openpyxl.load_workbook(page.download("Workbook (Excel)")).sheetnames[1:] == rfm_sample.model.names
    assert Presentation(page.download("Slides (PPTX)")).slides[0].placeholders[1].text == wording.headline(rfm_sample)
    assert len(json.loads(page.download("Model (JSON)").read_bytes())["segments"]) == 3
    page.type(page.find("#sql-table"), "crm.people").choose(page.find("#sql-dialect"), "BigQuery")
    page.until(lambda: "crm.people" in page.find("#sql-save").get_attribute("data-options"))
    expected = segmentation.model_sql(rfm_sample.model, "crm.people", "bigquery")
    assert page.download("Query (SQL)").read_text("utf-8") == expected


def test_the_report_opens_offline(blank_page):
    page, name = blank_page.start(), "</script><img src=x>"
    page.type(page.find(".card .name textarea"), name).press("Export")
    page.driver.get(page.download("Report (HTML)").as_uri())
    page.until(
        lambda: page.js("return document.querySelector('#picture canvas') && document.querySelector('#backtest svg')")
    )
    assert name in page.text("#advice")
    # The page's policy refuses any request, and says so in the console, which must stay empty.
    assert page.js("return [performance.getEntriesByType('resource').length, document.images.length]") == [0, 0]
