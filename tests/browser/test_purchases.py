"""What the segments buy, and whether customers come back."""

import pandas as pd

from segmentation.common.resources import SAMPLE_ORDERS


def test_an_analyst_learns_what_a_segment_buys_and_who_comes_back(blank_page, shop):
    lines = pd.read_csv(SAMPLE_ORDERS).query("status != 'cancelled'").merge(shop.customers[["customer_id", "segment"]])
    page = blank_page.start().tab("Segments")
    page.choose(page.find("#purchases-segment"), "Dormant").choose(page.find("#purchases-level"), "Category")
    best = lines.query("segment == 'Dormant'").groupby("category").agg({"amount": "sum", "customer_id": "nunique"})
    name, buyers = best["amount"].idxmax(), best["customer_id"][best["amount"].idxmax()]
    assert f"Dormant customers spend most on {name}" in page.text("#purchases")
    assert "lose money" in page.text("#profit-section").lower()
    page.click(page.find("#purchases .group"))
    assert f"{buyers:,} " in page.text(".view.customers")

    page.tab("Retention")
    assert "of first-time buyers order again within 90 days" in page.text("#retention-section")
    months = lines.query("amount > 0").assign(month=lambda rows: rows["order_date"].str[:7])
    january, february = (set(months["customer_id"][months["month"] == month]) for month in ("2024-01", "2024-02"))
    assert page.text("#cohorts .group") == f"{len(january & february) / len(january):.0%}"
    assert (
        "discount code"
        in page.choose(page.find("#retention-split-by"), "Discount code").text("#retention-split").lower()
    )
    assert page.press("Spend a customer").text("#cohorts .group").startswith("$")
    page.press("Share who ordered").click(page.find("#cohorts .group"))
    assert f"{len(january & february):,} " in page.text(".view.customers")

    page.driver.execute_script("window.segmentation.change('horizon', 60)")
    assert "60 days" in page.tab("Forecast").text("#forecast-section")
    assert not page.driver.find_elements("css selector", "#cohorts .group"), "a closed tab keeps nothing stale"
    assert page.tab("Retention").text("#cohorts .group") == f"{len(january & february) / len(january):.0%}"


def test_a_customer_table_is_told_what_retention_needs(page):
    assert "order export" in page.tab("Retention").text(".view.retention")
