import pandas as pd
from selenium.webdriver.common.keys import Keys

from segmentation.common.resources import SAMPLE_ORDERS
from segmentation.project.storage.shops import Shops


def test_a_shop_is_kept_added_to_passed_on_and_deleted(page, tmp_path):
    orders = pd.read_csv(SAMPLE_ORDERS, dtype=str)
    orders[orders["order_date"] < "2025-12"].to_csv(tmp_path / "to november.csv", index=False)
    orders[orders["order_date"] >= "2025-11-15"].to_csv(tmp_path / "december.csv", index=False)
    link = f"{page.address}/?key={Shops().key()}"
    page.resize(1280, 720)
    page.driver.get(link)
    page.settle().upload(tmp_path / "to november.csv").press("Keep this shop").type(page.control("name:0"), "Stars")
    page.control("name:0").send_keys(" by mistake", Keys.ESCAPE, Keys.TAB)
    assert page.settle().names[0] == "Stars"

    page.upload(tmp_path / "december.csv", to="add")
    assert "since 30 Nov 2025" in page.text("#changes-section")
    assert page.js("return scope.scrollWidth <= scope.clientWidth && scope.innerText").endswith("31 Dec 2025")
    page.driver.refresh()
    assert page.settle().text("[role=tab][aria-selected=true]") == "Changes"
    page.driver.back()
    assert page.settle().text("[role=tab][aria-selected=true]") == "Overview"

    page.driver.delete_all_cookies()
    page.driver.get(page.address)
    assert "november" not in page.settle().press("Shops").text("body")
    page.driver.get(link)
    assert page.settle().press("Shops").press("Open").names[0] == "Stars"

    project = page.press("Shops").download("Save project file")
    assert page.press("Undo the last addition").text("#scope").endswith("30 Nov 2025")
    page.press("Shops").type(page.find(".shop-row.kept input"), "Corner shop")
    assert page.text("#file-name") == "Corner shop"
    page.click(page.find(".shop-row.kept summary")).press("Delete for good")
    assert Shops().all() == []
    assert "holds customers' data" in page.upload(project).text("#message")
    assert page.names[0] == "Stars"


def test_downloads_run_side_by_side_and_an_outage_is_said_until_it_ends(page):
    folder = page.downloads
    page.js("const f = fetch; window.fetch = (...a) => new Promise(go => setTimeout(go, 900)).then(() => f(...a))")
    page.shown("Save model").click()
    page.find(".card .save").click()
    page.until(lambda: {".csv", ".json"} <= {file.suffix for file in folder.iterdir()})

    page.settle().js("const f = fetch; window.fetch = () => (window.fetch = f) && Promise.reject(new TypeError())")
    page.shown("Save model").click()
    page.until(lambda: "broke off" in page.text("#message"))
    page.until(lambda: "The server is back" in page.text("#message"))
