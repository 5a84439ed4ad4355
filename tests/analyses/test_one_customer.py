from datetime import date

import pandas as pd
import pytest

import segmentation
from segmentation.analyses.moves.past_segments import on_day
from segmentation.common.resources import SAMPLE_ORDERS


@pytest.fixture(scope="module")
def small():
    lines = [
        ("1", "o'neil", "2025-01-10", "Mug", 10),
        ("1", "o'neil", "2025-01-10", "Pen", 2),
        ("2", "o'neil", "2025-03-05", "Mug", 20),
        ("3", "o'neil", "2025-03-07", "Mug", -10),
        ("4", "b", "2025-02-01", "Pen", 2),
        ("5", "c", "2025-03-20", "Pen", 4),
        ("6", "d", "2025-03-20", "Pen", -2),
    ]
    table = pd.DataFrame(lines, columns=["order_id", "customer_id", "order_date", "product", "line_total"])
    return segmentation.segment(table, 2, features="monetary", accept=True, columns={"product": "product"})


def test_a_story_by_hand(small):
    story = segmentation.customer(small, "O'Neil")
    assert story.table("orders").to_numpy().tolist() == [
        [date(2025, 1, 10), "order", 12],
        [date(2025, 3, 5), "order", 20],
        [date(2025, 3, 7), "refund", -10],
    ]
    assert story.table("products").to_numpy().tolist() == [["Mug", 2, 20], ["Pen", 1, 2]]
    assert list(story.table("months")["as_of"]) == [date(2025, 1, 31), date(2025, 2, 28), date(2025, 3, 20)]
    assert story.exhibits[0].title == "2 orders and 1 refund, 22 in all"
    assert "22 spent" in story.lead


def test_refunds_only_a_table_and_a_stranger(small, rfm_sample):
    assert list(segmentation.customer(small, "d").table("months")["segment"]) == ["Not segmented"]
    assert "“VIP”" in segmentation.customer(rfm_sample, rfm_sample.customers["customer_id"][0]).lead
    with pytest.raises(segmentation.SegmentationError, match="no customer “e”"):
        segmentation.customer(small, "e")


@pytest.mark.parametrize("settings", [{}, {"lookback": 180}, {"features": ["expected_spend", "recency_days"]}])
def test_a_story_agrees_with_the_list_and_with_winding_everyone_back(settings):
    result = segmentation.segment(SAMPLE_ORDERS, 4, **settings)
    day = (pd.Timestamp(result.data.as_of) - pd.offsets.MonthEnd(4)).date()
    earlier = on_day(result, day)
    then = dict(zip(earlier.ids, (earlier.names[label] for label in earlier.labels), strict=True))
    for row in result.customers.sample(6, random_state=0).itertuples():
        story = segmentation.customer(result, row.customer_id)
        months, orders = story.table("months").set_index("as_of")["segment"], story.table("orders")
        assert (months.iloc[-1], months.get(day)) == (row.segment, then.get(row.customer_id))
        if not result.data.lookback:
            assert (orders["kind"] == "order").sum() == row.frequency
            assert orders["amount"].sum() == pytest.approx(row.monetary)
