import numpy as np
import pandas as pd
import pytest

import segmentation
from segmentation.analyses.customers.facts import Facts
from segmentation.analyses.products import profit, section
from segmentation.analyses.products.origins import origins
from segmentation.analyses.products.sales import Sales
from segmentation.common.resources import SAMPLE_ORDERS

WHO = ["order_id", "customer_id", "order_date"]


def fit(rows, more, **options):
    return segmentation.segment(pd.DataFrame(rows, columns=[*WHO, *more]), k=2, **options)


def by_product(result, column="revenue"):
    return Sales(result, next(iter(result.data.orders.products))).table().groupby("product")[column].sum().to_dict()


def texts(table):
    return [[cell.text for cell in row] for row in table.cells]


@pytest.mark.parametrize("lookback", [None, 200])
def test_the_sample_s_products_equal_pandas_and_add_up(lookback):
    result = segmentation.segment(SAMPLE_ORDERS, k=3, lookback=lookback)
    lines = pd.read_csv(SAMPLE_ORDERS, parse_dates=["order_date"]).query("status != 'cancelled'")
    lines = lines[(lines["order_date"].max() - lines["order_date"]).dt.days < (lookback or 10**6)]
    lines = lines.merge(result.customers[["customer_id", "segment"]].astype(str))
    lines = lines.assign(buyer=lines["customer_id"].where(lines["amount"] >= 0), profit=lines["amount"] - lines["cost"])
    expected = lines.groupby(["segment", "product"]).agg(
        revenue=("amount", "sum"), buyers=("buyer", "nunique"), profit=("profit", "sum")
    )
    found = section.section(result).table("products").set_index(["segment", "product"]).sort_index()
    assert found.index.tolist() == expected.index.tolist()
    assert np.allclose(found[list(expected)], expected)
    assert found["revenue"].sum() == pytest.approx(result.customers["monetary"].sum())


@pytest.mark.parametrize("repeated", [True, False])
def test_an_order_s_total_is_shared_by_quantity_times_price(repeated):
    rows = [
        [1, "A", "2025-01-05", 44, "Mug", 1, 10, "Web"],
        [1, "A", "2025-01-05", 44 if repeated else None, "Tea", 2, 15, None],
        [2, "B", "2025-02-05", 20, "Mug", 1, None, "App"],
        [2, "B", "2025-02-05", 20 if repeated else None, "Jug", 1, 5, None],
        [3, "C", "2025-03-05", 7, "Tea", 1, 7, "App"],
    ]
    roles = {"amount": "total", "quantity": "quantity", "price": "price", "product": "product", "category": "channel"}
    options = {"amount_is": "order"} if repeated else {}
    result = fit(rows, ["total", "product", "quantity", "price", "channel"], columns=roles, **options)
    # 44 goes 10 to 30. Order 2 lacks a price, so it is shared evenly.
    assert by_product(result) == pytest.approx({"Mug": 11 + 10, "Tea": 33 + 7, "Jug": 10})
    assert by_product(result, "buyers") == {"Mug": 2, "Tea": 2, "Jug": 1}
    channels = section.section(result).table("origins").groupby("value")["revenue"].sum()
    assert channels.to_dict() == pytest.approx({"Web": 44, "App": 27})


def test_postage_and_unnamed_lines_are_in_the_file_and_in_no_ranking():
    bought = [("POSTAGE", 90), (None, 80), ("Postage scale", 5)]
    rows = [[i, f"C{i}", f"2025-01-{i + 1:02}", name, amount + i] for i in range(6) for name, amount in bought]
    result = fit(rows, ["product", "amount"])
    assert by_product(result) == {"POSTAGE": 555, "(not named)": 495, "Postage scale": 45}
    told = section.of_segment(result, 0)
    assert "Postage scale" in told.headline
    assert {row[0] for table in told.exhibits for row in texts(table)} == {"Postage scale"}


def test_a_category_of_the_line_is_never_a_customer_s_attribute():
    bought = [("2025-01-01", "Store", 90), ("2025-02-01", "Web", 10)]
    rows = [
        [f"{i}-{day}", f"C{i}", day, channel, "North", amount * i]
        for i in range(1, 9)
        for day, channel, amount in bought
    ]
    result = fit(rows, ["channel", "region", "amount"])
    assert "channel" not in result.customers
    assert set(result.customers["region"]) == {"North"}
    [table] = origins(result, 0)
    assert [(row[0], row[3]) for row in texts(table)] == [("Store", "90%"), ("Web", "10%")]


def test_the_next_product_is_the_one_that_goes_with_it(shop):
    sales = Sales(shop, "product")
    pairs = {
        sales.names[p.product]: sales.names[p.other] for p in sales.companions(1, list(range(1, len(sales.names))))
    }
    assert pairs["Pour-over kit"] == "Paper filters"
    assert "House blend" not in pairs  # the sample ties nothing to it
    assert "Next step: suggest Mug to the" in section.of_segment(shop, 1).lead


def test_products_bought_at_random_suggest_nothing_and_few_buyers_are_not_typical():
    rng = np.random.default_rng(3)
    who = np.repeat(np.arange(600), rng.geometric(0.15, 600))
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 300, len(who)), "D")
    rows = [
        [i, f"C{c}", day, f"Item {rng.integers(40)}", 10.0] for i, (c, day) in enumerate(zip(who, days, strict=True))
    ]
    rows.append([len(rows), f"C{np.bincount(who).argmin()}", days[0], "Yacht", 30.0])
    result = fit(rows, ["product", "amount"])
    sales = Sales(result, "product")
    assert section.section(result).actions == []
    yacht = sales.names.index("Yacht")
    assert sales.lift[:, yacht].max() > 3 > 1.5 > sales.typical[:, yacht].max()


@pytest.mark.parametrize(("of", "header"), [("line", "cost"), ("unit", "cost"), ("unit", "Unit Cost")])
def test_a_cost_is_the_line_s_or_one_unit_s(of, header):
    rows = [
        [i, f"C{i % 4}", f"2025-01-{i + 1:02}", q, 10.5, 6.0 * (q if of == "line" else 1)]
        for i, q in enumerate([1, 2, 5, 3, 4, 1, 2, -1])
    ]
    result = fit(rows, ["quantity", "unit_price", header])
    assert result.customers.set_index("customer_id")["profit"].to_dict() == {
        "C0": 22.5,
        "C1": 13.5,
        "C2": 31.5,
        "C3": 9,
    }


def test_an_order_s_cost_on_each_of_its_lines_counts_once():
    rows = [[i, f"C{i}", f"2025-01-{i:02}", name, 100.0 * i, 60.0 * i] for i in range(1, 7) for name in ("Mug", "Tea")]
    result = fit(rows, ["product", "order_total", "cost"])
    assert result.customers["profit"].sum() == 40 * 21
    assert by_product(result, "profit") == {"Mug": 420, "Tea": 420}


def test_a_sale_at_a_loss_is_a_purchase_and_a_blank_profit_is_unknown():
    rows = [
        [1, "A", "2025-01-01", 1000.0, -50.0],
        [2, "A", "2025-03-01", 1000.0, 10.0],
        [3, "B", "2025-01-02", 1000.0, 440.0],
        [4, "B", "2025-03-01", 1000.0, None],
        [5, "C", "2025-01-03", 10.0, 5.0],
    ]
    result = fit(rows, ["amount", "profit"])
    assert result.customers.set_index("customer_id").loc["A", ["frequency", "profit"]].tolist() == [2, -40]
    told = profit.section(result)
    assert texts(told.exhibits[1])[0][1:] == ["4,000", "400", "13%", "1 of 2"]
    assert told.notes == ["1,000 of revenue has no cost, and is left out of the profit and the margin."]


def test_a_customer_table_says_what_it_lacks(rfm_sample):
    with pytest.raises(segmentation.SegmentationError, match="needs dated orders"):
        section.section(rfm_sample)


@pytest.mark.parametrize(("level", "lookback"), [("product", None), ("category", 120)])
def test_each_group_opens_the_customers_that_it_counts(level, lookback):
    result = segmentation.segment(SAMPLE_ORDERS, k=3, lookback=lookback)
    facts, told = Facts(result), section.of_segment(result, 0, level)
    for table in [told.exhibits[1], *origins(result, 0)]:
        rows = [row for row in table.cells if row[0].group]
        assert [f"{facts.count(row[0].group.condition):,}" for row in rows] == [row[1].text for row in rows] != []
    [action] = section.section(result).actions
    assert facts.count(action.group.condition) == action.customers


@pytest.mark.parametrize("repeated", [True, False])
def test_a_product_that_is_filtered_out_gets_none_of_its_order_s_total(repeated):
    rows = [
        [1, "A", "2025-01-05", 44, "Mug", 1, 10],
        [1, "A", "2025-01-05", 44 if repeated else None, "Tea", 2, 15],
        [2, "B", "2025-02-05", 20, "Mug", 2, 10],
        [3, "C", "2025-03-05", 7, "Tea", 1, 7],
    ]
    options = {"columns": {"amount": "total"}, "where": "product <> 'Mug'"} | (
        {"amount_is": "order"} if repeated else {}
    )
    result = fit(rows, ["total", "product", "quantity", "price"], **options)
    assert {name: money for name, money in by_product(result).items() if money} == {"Tea": 51}
    assert segmentation.select(result, "product = 'Mug'").empty
    assert "only some lines of 1 order" in " ".join(result.data.source.notes)
