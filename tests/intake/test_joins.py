"""Related tables. Every shop here is the same one, so every reading must give `RIGHT`."""

import json
import random
from datetime import date

import pandas as pd
import pytest

import segmentation
from segmentation.errors import Question, SegmentationError


def shop(seed=0):
    rng = random.Random(seed)
    products = pd.DataFrame({"product_id": range(1, 9), "product_name": [f"Tea {c}" for c in "ABCDEFGH"]})
    products["price"] = [round(rng.uniform(3, 40), 2) for _ in range(8)]
    customers = pd.DataFrame({"customer_id": range(1, 31)})
    customers["email"] = [f"buyer{i}@example.com" for i in range(1, 31)]
    customers["signup_date"] = [f"2020-01-{i:02}" for i in range(1, 31)]
    customers["age"] = [20 + i * 7 % 50 for i in range(30)]
    customers["accepts_marketing"] = ["no" if i % 3 == 0 else "yes" for i in range(30)]
    orders = pd.DataFrame({"order_id": range(1, 121), "customer_id": [rng.randint(1, 27) for _ in range(120)]})
    orders["order_date"] = [str(date.fromordinal(739_000 + 3 * i + rng.randint(0, 2))) for i in range(120)]
    rows = [(o, p, rng.randint(1, 3)) for o in range(1, 121) for p in rng.sample(range(1, 9), rng.randint(1, 3))]
    lines = pd.DataFrame(rows, columns=["order_id", "product_id", "quantity"])
    lines["amount"] = (lines["quantity"] * lines["product_id"].map(products.set_index("product_id")["price"])).round(2)
    orders["total"] = orders["order_id"].map(lines.groupby("order_id")["amount"].sum().round(2))
    return orders, lines, products, customers


ORDERS, LINES, PRODUCTS, CUSTOMERS = shop()
BARE = ORDERS.drop(columns="total")
TOTALS = ORDERS[["order_id", "total"]]
_DAYS = pd.to_datetime(ORDERS["order_date"])
RIGHT = {
    str(customer): ((_DAYS.max() - _DAYS[own.index].max()).days, len(own), round(own["total"].sum(), 2))
    for customer, own in ORDERS.groupby("customer_id")
}
# Each order is paid in two equal halves, which must not pass for a repeated total.
PAYMENTS = pd.concat([ORDERS.assign(amount=ORDERS["total"] / 2)[["order_id", "amount"]]] * 2)
GERMAN = {
    "order_id": "Bestellnr", "customer_id": "Kundennr", "order_date": "Bestelldatum", "product_id": "Artikelnr",
    "quantity": "Menge", "price": "Preis", "product_name": "Bezeichnung", "email": "E-Mail",
}  # fmt: skip
SHOPS = {
    "totals and lines": {"orders": ORDERS, "order_items": LINES},
    "money on the lines": {"orders": BARE, "order_items": LINES},
    "the total again on each line": {"orders": BARE, "order_items": LINES.drop(columns="amount").merge(TOTALS)},
    "prices in a list": {"orders": BARE, "order_items": LINES.drop(columns="amount"), "products": PRODUCTS},
    "customers": {"customers": CUSTOMERS, "orders": ORDERS},
    "payments and lines": {"orders": BARE, "order_items": LINES, "payments": PAYMENTS},
    "payments": {"orders": BARE, "payments": PAYMENTS},
    "every table has an id": {
        "customers": CUSTOMERS.rename(columns={"customer_id": "id"}),
        "orders": BARE.rename(columns={"order_id": "id"}),
        "order_lines": LINES.drop(columns="amount").rename_axis("id").reset_index(),
        "products": PRODUCTS.rename(columns={"product_id": "id", "product_name": "name"}),
    },
    "german": {
        "Kunden": CUSTOMERS.rename(columns=GERMAN),
        "Artikel": PRODUCTS.rename(columns=GERMAN),
        "Positionen": LINES.drop(columns="amount").rename(columns=GERMAN),
        "Bestellungen": BARE.rename(columns=GERMAN),
    },
    "names that say nothing": {"a": LINES.drop(columns="amount"), "b": PRODUCTS, "c": CUSTOMERS, "d": BARE},
    "a file for each half year": {"orders 1": BARE[:60], "orders 2": BARE[60:], "lines": LINES},
    "a customer listed twice": {"orders": ORDERS, "customers": pd.concat([CUSTOMERS, CUSTOMERS[:2]])},
}


@pytest.fixture
def files(tmp_path):
    def write(tables):
        for name, table in tables.items():
            table.to_csv(tmp_path / f"{name}.csv", index=False)
        return [tmp_path / f"{name}.csv" for name in tables]

    return write


@pytest.mark.parametrize("case", SHOPS)
def test_no_join_repeats_or_loses_money(intake, files, case):
    assert intake.rfm(files(SHOPS[case]), accept=True) == RIGHT


def test_sheets_are_joined_as_files_are(intake, tmp_path):
    with pd.ExcelWriter(tmp_path / "shop.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Notes")
        for name, table in SHOPS["german"].items():
            table.to_excel(book, sheet_name=name, index=False)
    assert intake.rfm(tmp_path / "shop.xlsx") == RIGHT


def test_nested_lines_are_joined_too(intake):
    lines = LINES.groupby("order_id")[["product_id", "quantity", "amount"]]
    orders = [
        order | {"items": lines.get_group(order["order_id"]).to_dict("records")} for order in BARE.to_dict("records")
    ]
    assert intake.rfm(intake.file(json.dumps({"orders": orders}), ".json")) == RIGHT


def test_the_receipt_gives_the_matches(intake, files):
    notes = intake.source(files(SHOPS["customers"])).notes
    said = "120 of 120 rows of “orders.csv” found a match in “customers.csv” by “customer_id”."
    assert f"{said} {30 - len(RIGHT)} rows there have none." in notes


def test_lines_that_find_no_price_are_asked_about(intake, files):
    tables = SHOPS["prices in a list"] | {"products": PRODUCTS[:6]}
    unpriced = (LINES["product_id"] > 6).sum()
    with pytest.raises(Question, match=f"The other {unpriced} rows did not, and their money may be missing"):
        intake.source(files(tables))
    model = segmentation.segment(files(tables), 2, accept=True).model
    segmentation.score(model, files(tables))
    with pytest.raises(Question, match="their money may be missing"):
        segmentation.score(model, files(tables | {"products": PRODUCTS[:3]}))


def test_a_broken_line_of_a_joined_file_is_in_the_receipt(intake, files):
    orders, lines = files(SHOPS["money on the lines"])
    lines.write_text(lines.read_text() + "7,1,1,5.00,too,many\n")
    assert intake.reasons([orders, lines]) == {"Does not fit the header's columns": (1, 0)}


def test_a_customer_file_brings_contacts_consent_and_numbers(files):
    paths = files({"orders": ORDERS, "customers": CUSTOMERS.rename(columns={"age": "Age (years)"})})
    assert segmentation.segment(paths, 3).model.features == ("recency_days", "frequency", "monetary")
    result = segmentation.segment(paths, 3, features=["monetary", "Age (years)"])
    found = result.customers.set_index("customer_id")[["email", "consent", "Age (years)"]]
    assert found.loc["1"].tolist() == ["buyer1@example.com", "no", 20]
    assert found.loc["2"].tolist() == ["buyer2@example.com", "yes", 27]
    assert len(segmentation.compare(result, since="2025-01-01").moves) > 0
    assert segmentation.score(result.model, paths).customers.equals(result.customers)
    over_50 = segmentation.segment(paths, 2, where='"Age (years)" > 50').customers
    assert set(over_50["customer_id"]) == set(found.index[found["Age (years)"] > 50])


def test_a_refusal_stands_where_a_customer_file_disagrees_with_itself(intake, files):
    twice = pd.concat([CUSTOMERS, CUSTOMERS[1:2].assign(accepts_marketing="no")])
    table = intake.customers(files({"orders": ORDERS, "customers": twice}), accept=True).table
    assert table.set_index("customer_id").loc["2", "consent"] == "no"


def test_tables_that_share_nothing_are_refused(intake, files):
    weather = pd.DataFrame({"town": ["Leeds", "York", "Hull"], "rain": [1.5, 2.5, 0.25]})
    with pytest.raises(SegmentationError, match="does not list its customers, orders or products"):
        intake.source(files({"orders": ORDERS, "weather": weather}))


def test_two_shops_with_the_same_order_ids_cannot_share_their_lines(intake, files):
    other = BARE.assign(order_date=BARE["order_date"].to_numpy()[::-1])
    with pytest.raises(SegmentationError, match="different days under one id"):
        intake.source(files({"orders a": BARE, "orders b": other, "lines": LINES}), accept=True)


def test_two_periods_in_different_layouts_are_not_forced_together(intake, files):
    lines = LINES.merge(BARE).merge(PRODUCTS)
    priced = lines.drop(columns="amount").rename(columns={"price": "unit_price"}).query("order_id <= 90")
    summed = lines.drop(columns=["price", "quantity"]).query("order_id > 80")
    for later in (ORDERS[80:], summed):
        with pytest.raises(SegmentationError, match=r"the same (columns|kind)"):
            intake.source(files({"spring": priced, "summer": later}), accept=True)
