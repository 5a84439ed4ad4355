"""The printed SQL, run on DuckDB. tests/warehouse runs the same cases on PostgreSQL and Spark."""

import re
import sys
from datetime import date

import duckdb
import pandas as pd
import pytest
import sqlglot
from click.testing import CliRunner
from sqlglot import exp

import segmentation
from segmentation.analyses.overview.wording import data_cautions
from segmentation.cli import main
from segmentation.common.database import name
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.errors import SegmentationError
from segmentation.warehouse import DIALECTS
from segmentation.warehouse.dialects import table_parts
from segmentation.warehouse.sql import model_sql
from tests.warehouse import shops


def run(sql, frame, table="orders"):
    with duckdb.connect() as connection:
        connection.execute(f"SET TimeZone = '{shops.ZONE}'")
        connection.register("frame", frame)
        connection.execute(f"CREATE TABLE {name(table)} AS FROM frame")
        connection.execute(f"CREATE VIEW segments AS {sql}")
        return connection.sql("FROM segments").df()


@pytest.fixture(scope="module")
def fitted():
    return segmentation.segment(shops.orders(), lookback=180)


@pytest.mark.parametrize("case", shops.CASES)
def test_every_customer_gets_the_segment_that_python_gives(case):
    make, settings = shops.CASES[case]
    result = segmentation.segment(make(), **settings)
    shops.assert_same(run(model_sql(result.model, "orders", "duckdb", settings.get("as_of")), make()), result)


def test_costs_are_not_asked_of_a_table_unless_profit_is_used():
    result = segmentation.segment(shops.costed(), 3)
    shops.assert_same(run(model_sql(result.model, "orders", "duckdb"), shops.orders()), result)


def test_a_customer_without_a_known_profit_is_not_said_to_have_only_refunds():
    result = segmentation.segment(shops.costed(), 3, features=["profit"])
    bought = result.customers[result.customers["recency_days"].notna()]
    assert set(bought["not_segmented_because"].dropna()) == {"profit is blank or not a finite number"}
    assert "or no known profit" in " ".join(data_cautions(result))


def test_features_worked_by_hand(fitted):
    rows = [
        ("A", 7.0, "2024-01-01", 100.0, "paid"),  # before the look-back
        ("B", 7.0, "2024-12-01", 30.0, "paid"),
        ("B", None, None, 10.0, None),  # filled from the order's other line
        ("C", 7.0, "2024-12-31", -5.0, "paid"),  # a refund, and the latest row
        ("D", 7.0, "2025-02-01", 900.0, "cancelled"),
        ("E", 8.0, "2024-12-30", -1.0, "paid"),
        ("F", None, "2024-12-30", 50.0, "paid"),
    ]
    table = pd.DataFrame(rows, columns=shops.orders().columns).astype({"order_date": "datetime64[s]"})
    found = run(model_sql(fitted.model, "orders", "duckdb"), table).set_index("customer_id")
    assert sorted(found.index) == ["7", "8"]
    assert found.loc["7", ["recency_days", "frequency", "monetary"]].tolist() == [30, 1, 35]
    assert found.loc["8", "segment"] == "Not segmented"


@pytest.mark.parametrize("path", [SAMPLE_ORDERS, SAMPLE_RFM])
def test_a_model_fitted_on_a_file_reads_the_same_rows_in_a_table(path):
    result = segmentation.segment(path)
    shops.assert_same(run(model_sql(result.model, "orders", "duckdb"), duckdb.read_csv(path).df()), result)


def test_a_tie_goes_to_the_first_segment():
    table, result = shops.tied()
    found = run(model_sql(result.model, "orders", "duckdb"), table)
    assert found.sort_values("customer_id")["segment"].tolist() == ["At 10", "At 10", "At 20", "At 30", "At 30"]
    shops.assert_same(found, result)


def test_a_table_without_ids_is_numbered_by_its_values():
    table = pd.DataFrame({"income": [30, 10, 20, 90], "age": [5, 6, 7, 8]})
    found = run(model_sql(segmentation.segment(table, 2).model, "orders", "duckdb"), table)
    assert dict(zip(found["customer_id"], found["income"], strict=True)) == {"1": 10, "2": 20, "3": 30, "4": 90}


@pytest.mark.parametrize("table", ['my "odd"; table\'s', "cells", "customers", "lines"])
def test_names_stay_data(table):
    frame, result = shops.odd()
    shops.assert_same(run(model_sql(result.model, table, "duckdb"), frame, table), result)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_one_select_that_names_the_table_once(dialect):
    result = shops.odd()[1]
    sql = model_sql(result.model, "Shop.It's; odd", dialect)
    [select] = sqlglot.parse(sql, dialect)
    assert isinstance(select, exp.Select)
    assert select.named_selects == ["customer_id", "segment", "recency_days", "frequency", "monetary"]
    assert [(table.db, table.name) for table in select.find_all(exp.Table) if table.db] == [("Shop", "It's; odd")]
    assert {shops.ODD_NAMES[0], shops.ODD_NAMES[2]} <= {text.name for text in select.find_all(exp.Literal)}


def test_snowflake_gets_plain_names_as_it_stores_them(fitted):
    assert 'FROM "SHOP"."Orders"' in model_sql(fitted.model, "shop.Orders", "snowflake")


def test_table_names():
    assert table_parts("parquet.`/data/a.b``c`") == ["parquet", "/data/a.b`c"]
    for wrong in ("", "a..b", "a.", "a.b.c.d"):
        with pytest.raises(SegmentationError, match="Name the table"):
            table_parts(wrong)


def test_refusals(fitted):
    with pytest.raises(SegmentationError, match="dialect must be"):
        model_sql(fitted.model, "orders", "oracle")
    with pytest.raises(SegmentationError, match="as a variable"):
        model_sql(fitted.model, "${env:HOME}", "spark")
    with pytest.raises(SegmentationError, match="BigQuery does not allow"):
        model_sql(fitted.model, "a\\", "bigquery")
    with pytest.raises(SegmentationError, match="without dates"):
        model_sql(segmentation.segment(SAMPLE_RFM).model, "orders", "duckdb", date(2025, 1, 1))


def test_the_command_prints_the_select(fitted, tmp_path):
    (tmp_path / "model.json").write_text(fitted.model.to_json(), encoding="utf-8")
    done = CliRunner().invoke(main, ["sql", str(tmp_path / "model.json"), "--dialect", "duckdb", "--table", "orders"])
    shops.assert_same(run(done.stdout, shops.orders()), fitted)


@pytest.mark.parametrize(
    ("url", "driver", "said"),
    [
        ("postgresql://me:secret@127.0.0.1/shop", "psycopg", "pip install '.[postgres]'"),
        ("local[1]", "pyspark", "pip install '.[spark]'"),
        ("mysql://me:secret@127.0.0.1/shop", "psycopg", "The address must be"),
    ],
)
def test_a_missing_driver_or_unknown_address_is_named(url, driver, said, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, driver, None)
    done = CliRunner().invoke(main, ["warehouse", url, "--table", "orders", "--out", str(tmp_path / "out")])
    assert done.exit_code == 1
    assert said in done.stderr
    assert "secret" not in done.output
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("dialect", ["spark", "databricks"])
def test_spark_counts_days_by_the_calendar(fitted, dialect):
    sql = " ".join(model_sql(fitted.model, "orders", dialect).split())
    assert "DATEDIFF(" in sql
    assert not re.search(r"DATEDIFF\( ?DAY,", sql)
