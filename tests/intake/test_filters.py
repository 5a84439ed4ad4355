"""Filters, against the same sums in pandas, and from the file to the model and its SQL."""

import json
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from segmentation import SegmentationError, backtest, load_model, score, segment
from segmentation.analyses.moves.past_segments import sizes_by_month
from segmentation.cli import main
from segmentation.warehouse.sql import model_sql


@pytest.fixture(scope="module")
def orders():
    rng, size = np.random.default_rng(0), 900
    return pd.DataFrame(
        {
            "customer_id": rng.integers(1000, 1150, size),
            "order_date": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 500, size), "D"),
            "amount": rng.lognormal(3, 1, size).round(2),
            "Country": rng.choice(["France", "Germany", "Ireland", None], size),
            "Betreuer": rng.choice(["Ann Example", "ΝΙΚΟΣ", "Bo Sample"], size),
            "Weight": rng.choice([0.5, 1, 2.25, np.nan], size),
        }
    )


def spend(result):
    return result.customers.set_index("customer_id")["monetary"].round(2).to_dict()


def spend_of(rows):
    return rows.groupby(rows["customer_id"].astype(str))["amount"].sum().round(2).to_dict()


def total(rows):
    return rows.groupby("customer_id")["amount"].transform("sum")


CASES = [
    ("country in ('france', 'Germany')", lambda o: o[o.Country.isin(["France", "Germany"])]),
    ("Country <> 'France' and Weight >= 1", lambda o: o[(o.Country != "France") & (o.Weight >= 1)]),
    ("Weight = 0.5 or Country is null", lambda o: o[(o.Weight == 0.5) | o.Country.isna()]),
    ("order_date between '2024-03-01' and '2024-12-31'", lambda o: o[o.order_date.between("2024-03-01", "2024-12-31")]),
    ("customer_id not in (1001, 1002)", lambda o: o[~o.customer_id.isin([1001, 1002])]),
    ("Betreuer not contains 'example' and Betreuer <> 'ΝΙΚΟΣ'", lambda o: o[o.Betreuer == "Bo Sample"]),
    ("Betreuer like 'ann%' or Betreuer like '%sample'", lambda o: o[o.Betreuer != "ΝΙΚΟΣ"]),
    ("Spend < 100 and Country = 'France'", lambda o: o[o.Country == "France"].loc[lambda f: total(f) < 100]),
    ("first_order < '2024-02-01'", lambda o: o[o.groupby("customer_id").order_date.transform("min") < "2024-02-01"]),
]


@pytest.mark.parametrize(("where", "keep"), CASES)
def test_a_filter_holds_in_the_fit_the_receipt_the_model_and_its_sql(orders, tmp_path, where, keep):
    fitted, kept = segment(orders, 2, where=where), keep(orders)
    assert spend(fitted) == spend_of(kept)
    receipt = fitted.data.receipt
    assert (receipt.rows, receipt.rows_used) == (len(orders), len(kept))
    assert receipt.amount_used == Decimal(f"{kept.amount.sum():.2f}")
    assert len(fitted.data.source.left_out(None)) == len(orders) - len(kept)

    saved = fitted.model.to_json()
    (tmp_path / "model.json").write_text(saved, encoding="utf-8")
    model = load_model(tmp_path / "model.json")
    assert spend(score(model, orders)) == spend(fitted)
    sql = model_sql(model, "orders", "duckdb")
    placed = duckdb.connect().register("orders", orders).sql(sql).df().set_index("customer_id")["segment"]
    assert placed.to_dict() == fitted.customers.set_index("customer_id")["segment"].to_dict()
    for private in ("example", "sample", "νικο", '"1001"'):
        assert private not in (saved + sql).lower()


def test_each_filter_has_its_line_in_the_receipt(orders):
    result = segment(orders, 2, where=["Weight > 0.5", "Weight < 2", "frequency > 1"], exclude={"Country": "Ireland"})
    left = orders[(orders.Weight == 1) & (orders.Country != "Ireland")]
    assert {
        line.reason.removeprefix("Left out by your filter on "): line.rows for line in result.data.receipt.left_out
    } == {
        "Weight": (~(orders.Weight > 0.5)).sum(),
        "Weight (2)": (orders.Weight > 2).sum(),
        "Country": ((orders.Weight == 1) & (orders.Country == "Ireland")).sum(),
        "Orders": (left.groupby("customer_id").order_date.transform("nunique") == 1).sum(),
    }


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"where": "Country = 'Frnace'"}, "Did you mean “France”"),
        ({"exclude": {"Country": ["Ireland", "Germny"]}}, "Did you mean “Germany”"),
        ({"where": "Country = 'Peru'"}, "No row has “Peru” in “Country”"),
        ({"where": "Contry = 'France'"}, "Did you mean “Country”"),
        ({"where": "segment = 'VIP'"}, "or in an audience"),
        ({"where": "Country > 3"}, "holds text"),
        ({"where": "order_date > 2024"}, "with a date"),
        ({"where": "monetary > 'much'"}, "with a number"),
        ({"where": "Country = 'France' or monetary > 5"}, "by and, not by or"),
        ({"where": "monetary > 1e9"}, "No rows are left"),
    ],
)
def test_a_slip_stops_the_run(orders, keywords, message):
    with pytest.raises(SegmentationError, match=message):
        segment(orders, 2, **keywords)


def test_the_command_line_says_which_values_are_in_no_row(orders, tmp_path):
    orders.to_csv(tmp_path / "orders.csv", index=False)
    options = ["--where", "Country in ('France', 'Peru')", "--where", "Weight <> 7", "--exclude", "customer_id=1151"]
    ran = CliRunner().invoke(main, ["fit", str(tmp_path / "orders.csv"), "--out", str(tmp_path / "out"), *options])
    assert ran.exit_code == 0
    for absent in ("“Peru” in “Country”", "“7” in “Weight”", "“1151” in “customer_id”"):
        assert f"No row has {absent}" in " ".join(ran.output.split())


def test_a_models_filters_stack_with_new_ones_unless_on_the_same_column(orders):
    model = segment(orders, 2, where="Country <> 'Ireland' and Weight = 1").model
    assert spend(score(model, orders, where="country = 'Ireland'")) == spend_of(
        orders[(orders.Country == "Ireland") & (orders.Weight == 1)]
    )
    assert score(model, orders.replace("Ireland", "Iceland")).data.receipt.rows_used == (orders.Weight == 1).sum()
    assert "“Weight”, which this file lacks" in score(model, orders.drop(columns="Weight")).mismatches[0]


def test_earlier_days_are_filtered_by_the_figures_of_that_day(orders):
    result = segment(orders, 2, where="frequency >= 4")

    def regulars(day):
        return (orders[orders.order_date <= str(day)].groupby("customer_id").order_date.nunique() >= 4).sum()

    tested, sizes = backtest(result), sizes_by_month(result, 3)
    assert sum(group.customers for group in tested.segments) == regulars(tested.cutoff)
    assert list(sizes.sum(axis=1)) == [regulars(day) for day in sizes.index]


def test_an_order_with_one_total_counts_while_any_of_its_lines_is_kept():
    lines = pd.DataFrame(
        [
            ("A", "a", "2025-01-01", 30, "France", "Pen"),
            ("A", "a", "2025-01-01", None, None, "Mug"),
            ("B", "b", "2025-01-02", 7, "France", "Mug"),
            ("C", "c", "2025-01-03", 9, "France", "Pen"),
            ("D", "d", "2025-01-04", 50, "Spain", "Mug"),
            ("D", "d", "2025-01-04", None, None, "Mug"),
        ],
        columns=["order_id", "customer_id", "order_date", "total", "country", "product"],
    )
    result = segment(lines, 2, where="product = 'Mug' and country <> 'Spain'", accept=True)
    assert spend(result) == {"a": 30, "b": 7}
    assert result.not_segmented == 0


def test_a_customer_table_is_filtered_by_columns_and_figures():
    table = pd.DataFrame(
        {
            "customer_id": list("abcde"),
            "Last order date": pd.date_range("2025-01-01", periods=5, freq="10D"),
            "Total spent": [5, 50, 60, 700, 80],
            "Joined": ["2020-01-05", "2021-01-05", "2022-01-05", "2023-01-05", "2024-01-05"],
        }
    )
    fitted = segment(table, 2, where="recency_days > 0 and monetary > 5 and Joined < '2025-01-01'", accept=True)
    assert spend(fitted) == {"b": 50, "c": 60, "d": 700}
    assert fitted.data.receipt.amount_used == 810
    placed = duckdb.connect().register("people", table).sql(model_sql(fitted.model, "people", "duckdb")).df()
    assert set(placed["customer_id"]) == set("bcd")


def test_a_filter_of_version_1_still_applies_and_loses_its_plain_names(orders, tmp_path):
    content = json.loads(segment(orders, 2).model.to_json()) | {"format_version": 1}
    del content["choices"]["where"]
    content["choices"] |= {"exclude_column": "Betreuer", "exclude_values": ["ann example", ""]}
    (tmp_path / "model.json").write_text(json.dumps(content))
    model = load_model(tmp_path / "model.json")
    assert spend(score(model, orders)) == spend_of(orders[orders.Betreuer != "Ann Example"])
    assert "ann example" not in model.to_json()
