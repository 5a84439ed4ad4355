import segmentation
from segmentation.analyses.forecast.section import section
from tests.forecast import shops


def test_from_a_card_to_the_overdue_and_on_to_better_segments(blank_page, tmp_path, read_csv):
    shops.drawn(3000).to_csv(orders := tmp_path / "orders.csv", index=False)
    page, expected = blank_page.start(orders), segmentation.segment(orders, horizon=30)
    page.until(lambda: all("≈" in said for said in page.texts(".card .ahead")))

    page.tab("Forecast").press("30 days")
    assert page.text("#forecast-section .finding") == section(expected).headline
    assert page.text("#forecast-horizon .chosen") == "30 days"
    assert "top tenth went on to bring" in page.text("#trust-section .finding")
    page.click(page.find('[title="List these customers: Overdue repeat customers"]'))
    listed, late = read_csv(page.download("Download these")), expected.customers.query("overdue == 'yes'")
    assert listed["customer_id"].tolist() == late["customer_id"].tolist()
    assert (listed["expected_spend"].astype(float) - late["expected_spend"].to_numpy()).abs().max() < 0.01

    page.tab("Forecast").type(page.control("horizon-typed"), "45")
    assert "in the next 45 days" in page.text("#forecast-section .finding")

    for feature in ("Average order", "Recency", "Orders", "Spend"):
        page.press(feature)
    assert page.tab("Segments").text("#backtest-section .finding").startswith("The usual RFM score")
    page.click(page.find('#backtest-section [data-change="offer"]'))
    assert page.text("#backtest-section .finding").startswith("The segments predicted")


def test_a_customer_table_says_what_a_forecast_needs(page):
    assert not page.texts(".card .ahead")
    assert page.tab("Forecast").text(".view.forecast").strip().startswith("A forecast needs dated orders")
