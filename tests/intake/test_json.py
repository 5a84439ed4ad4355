import gzip
import json

import pandas as pd
import pytest

import segmentation
from segmentation.common.resources import SAMPLE_RFM
from segmentation.errors import SegmentationError
from segmentation.intake.files import json_records

FLAT = [
    {"order_id": 71, "customer_id": "007", "order_date": "2025-03-01", "amount": 26.5},
    {"order_id": 72, "customer_id": "007", "order_date": "2025-03-15", "amount": 10.5},
    {"order_id": 73, "customer_id": 12345678901234567891, "order_date": "2025-03-25", "amount": 30},
]
RIGHT = {"007": (10, 2, 37), "12345678901234567891": (0, 1, 30)}
ITEMS = [
    [{"sku": "Mug", "quantity": 2, "price": "10.50"}, {"sku": "Tea", "quantity": 1, "price": "5.50"}],
    [{"sku": "Mug", "quantity": 1, "price": "10.50"}],
    [{"sku": "Pot", "quantity": 1, "price": "15.00"}, {"sku": "Pot", "quantity": 1, "price": "15.00"}],
]
NESTED = [
    {
        "order_id": order["order_id"],
        "created_at": f"{order['order_date']}T23:30:00-05:00",
        "customer": {"id": order["customer_id"], "total_spent": "999.00", "created_at": "2019-01-13"},
        "tags": ["gift", "web"],
        "note": None,
        "line_items": [item | {"tax_lines": [{"price": "1.00"}, {"price": "0.50"}]} for item in items],
    }
    for order, items in zip(FLAT, ITEMS, strict=True)
]
WITH_TOTALS = [order | {"total": flat["amount"]} for order, flat in zip(NESTED, FLAT, strict=True)]
BY_CUSTOMER = [
    {
        "id": customer,
        "lifetime_total": 999.5,
        "orders": [
            {"id": o["order_id"], "date": o["order_date"], "total": o["amount"], "items": items}
            for o, items in zip(FLAT, ITEMS, strict=True)
            if str(o["customer_id"]) == customer
        ],
    }
    for customer in RIGHT
]
CHARGES = [
    {"id": f"ch_{o['order_id']}", "object": "charge", "customer": o["customer_id"], "currency": "usd"}
    | {"created": int(pd.Timestamp(o["order_date"]).timestamp()), "status": "succeeded"}
    | {"amount": int(100 * o["amount"]) + 250, "amount_captured": int(100 * o["amount"]) + 250, "amount_refunded": 250}
    for o in FLAT
]
SQUARE = [
    {"order_id": o["order_id"], "customer_id": o["customer_id"], "created_at": o["order_date"]}
    | {key: {"amount": int(100 * o["amount"]), "currency": "USD"} for key in ("amount_money", "total_money")}
    for o in FLAT
]
FRAME = pd.DataFrame(FLAT).astype({"customer_id": str})
FILES = {
    "a list": json.dumps(FLAT),
    "lines": "\ufeff" + "\r\n".join(map(json.dumps, WITH_TOTALS)) + "\r\n\r\n",
    "packed lines": gzip.compress("\n".join(map(json.dumps, FLAT)).encode()),
    "UTF-16": json.dumps(FLAT, indent=2).encode("utf-16"),
    "wrapped twice": json.dumps({"meta": {"page": 1, "links": [{"rel": "next"}]}, "result": {"data": FLAT}}),
    "GraphQL": json.dumps({"data": {"orders": {"edges": [{"node": order} for order in FLAT]}}}),
    "pages": json.dumps({"orders": FLAT[:1]}, indent=1) + json.dumps({"orders": FLAT[1:]}, indent=1),
    "by id": json.dumps({f"o{order['order_id']}": order for order in FLAT}),
    "priced items": json.dumps({"orders": NESTED}),
    "totals and items": json.dumps({"orders": WITH_TOTALS}),
    "MongoDB": "\n".join(
        json.dumps(o | {"order_date": {"$date": o["order_date"]}, "amount": {"$numberDecimal": str(o["amount"])}})
        for o in FLAT
    ),
    "Stripe, in cents": json.dumps({"object": "list", "data": CHARGES}),
    "Square, in cents": json.dumps({"payments": SQUARE}),
    "orders under customers": json.dumps({"customers": BY_CUSTOMER}),
    **{f"pandas {orient}": FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table")},
}


@pytest.mark.parametrize("kind", FILES)
def test_every_layout_gives_the_same_customers(intake, kind):
    assert intake.rfm(FILES[kind]) == RIGHT


def test_overlapping_exports_with_items_count_once(intake):
    assert intake.rfm([intake.file(json.dumps(orders)) for orders in (NESTED[:2], NESTED[1:])]) == RIGHT


def test_nested_refunds_are_taken_off(intake):
    orders = [WITH_TOTALS[0] | {"refunds": [{"id": 9, "total": "-5.50"}]}, *WITH_TOTALS[1:]]
    assert intake.rfm(json.dumps(orders))["007"] == (10, 2, 31.5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(FLAT, indent=1)[:-30], "cut short or damaged, at line 17"),
        (FILES["lines"].strip()[:-5], "cut short or damaged, at line 3"),
        ('{"orders": []}', "no list of orders or customers"),
        ("[]", "no list of orders or customers"),
        ('{"a":' * 5000 + "1" + "}" * 5000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_refusals_name_the_cause(intake, content, message):
    with pytest.raises(SegmentationError, match=message):
        intake.source(content)


def test_one_document_has_a_limit(intake, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_DOCUMENT_CHARACTERS", 100)
    with pytest.raises(SegmentationError, match="JSON Lines"):
        intake.source(FILES["a list"])
    assert intake.rfm(FILES["lines"]) == RIGHT


def test_a_model_is_told_from_data_by_its_content(intake):
    model = intake.file(segmentation.segment(SAMPLE_RFM, 3).model.to_json(), ".txt")
    assert json_records.is_model(model)
    assert not json_records.is_model(intake.file(json.dumps({"format_version": 2, "orders": FLAT}), ".json"))
    with pytest.raises(SegmentationError, match="is a saved model"):
        intake.source(model)
