"""The command line, and what is particular to one engine."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
from click.testing import CliRunner
from psycopg.rows import dict_row

import segmentation
from segmentation import segment_warehouse
from segmentation.cli import main
from segmentation.errors import SegmentationError
from segmentation.shop.choices import Choices
from segmentation.warehouse.dialects import translate, with_steps
from segmentation.warehouse.engine import connect
from segmentation.warehouse.postgres import Postgres
from segmentation.warehouse.table_reading import read
from segmentation.warehouse.table_roles import look_at
from tests.warehouse import shops


def warehouse(url, out, *options):
    return CliRunner().invoke(main, ["warehouse", url, "--table", "orders", "--out", str(out), *options])


def test_from_orders_to_a_table_and_a_view_on_postgres(postgres, url, tmp_path):
    postgres.load(shops.orders(), "orders")
    into, result = 'it\'s "new"; --', segmentation.segment(shops.orders(), lookback=90)
    done = warehouse(url, tmp_path, "--lookback", "90", "--into", into)
    assert done.exit_code == 0, done.output
    shops.assert_same(postgres.frame(f"SELECT * FROM {postgres.quote(into)}"), result)
    assert urlsplit(url).password not in done.output + "".join(file.read_text() for file in tmp_path.iterdir())

    printed = CliRunner().invoke(main, ["sql", str(tmp_path / "model.json"), "--dialect=postgres", "--table=orders"])
    postgres.run(f"CREATE MATERIALIZED VIEW segments AS {printed.stdout}")
    postgres.run("CREATE UNIQUE INDEX ON segments (customer_id)")
    postgres.run("INSERT INTO orders VALUES ('N1', 77, '2025-03-01', 10, 'paid')")
    postgres.run("REFRESH MATERIALIZED VIEW CONCURRENTLY segments")
    assert postgres.frame("SELECT customer_id FROM segments WHERE recency_days < 30")["customer_id"].tolist() == ["77"]


def test_a_replaced_table_keeps_its_views_and_indexes(postgres):
    postgres.load(shops.orders(), "orders")
    segment_warehouse(postgres.source, "orders", 2, into="segments")
    postgres.run("CREATE UNIQUE INDEX ON segments (customer_id)")
    postgres.run("CREATE VIEW names AS SELECT DISTINCT segment FROM segments")
    outcome = segment_warehouse(postgres.source, "orders", 4, into="segments", replace=True)
    assert set(postgres.frame("SELECT * FROM names")["segment"]) == {*outcome.model.names, "Not segmented"}


def test_without_into_the_transaction_cannot_write(postgres):
    postgres.load(shops.orders(), "raw")
    postgres.run("CREATE VIEW orders AS SELECT * FROM raw WHERE current_setting('transaction_read_only') = 'on'")
    assert segment_warehouse(postgres.source, "orders").summary["receipt"]["rows"] == len(shops.orders())


def test_a_callers_transaction_stays_theirs(postgres, url):
    postgres.load(shops.orders(), "orders")
    with psycopg.connect(url, row_factory=dict_row) as connection:
        connection.execute("DELETE FROM orders WHERE amount < 0")
        assert segment_warehouse(connection, "orders", into="segments").summary["not_segmented"] == 0
        connection.rollback()
    assert postgres.tables() == {"orders"}


def test_what_comes_back_is_bounded_and_holds_no_order(postgres, monkeypatch):
    postgres.load(shops.orders(40_000), "orders")
    answers, ask = [], Postgres.rows
    monkeypatch.setattr(Postgres, "rows", lambda *given: answers.append(ask(*given)) or answers[-1])
    segment_warehouse(postgres.source, "orders", sample=200)
    look, *others = answers
    assert len(look) <= 5 * 2000
    assert {len(row) for row in look} == {3}  # a column's place, one value and its count
    assert sorted(map(len, others))[-2:] == [200, 700]  # the sample, and a total for each day


def test_a_nan_amount_is_no_amount(postgres):
    postgres.load(shops.orders(), "orders")
    postgres.run("UPDATE orders SET amount = 'NaN' WHERE amount IS NULL")
    shops.assert_same(
        postgres.frame(segment_warehouse(postgres.source, "orders").sql), segmentation.segment(shops.orders())
    )


@pytest.mark.parametrize(
    ("password", "said"),
    [
        ("hunter2", "password authentication failed"),
        *((p, "cannot be read") for p in ("a@hunter2", "hunter2/x", "hunter2%")),
    ],
)
def test_a_wrong_password_is_not_repeated(url, tmp_path, password, said):
    done = warehouse(url.replace(urlsplit(url).password, password), tmp_path / "out")
    assert done.exit_code == 1
    assert said in done.stderr
    assert "hunter2" not in done.output
    assert not (tmp_path / "out").exists()


def test_a_spark_master_that_is_not_there(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{silent.getsockname()[1]}"
        command = [Path(sys.executable).with_name("segmentation"), "warehouse", master, "--table=t", "--out", tmp_path]
        said = subprocess.run(command, capture_output=True, text=True).stderr
    assert said.startswith(f"Error: Cannot start Spark on {master}.")
    assert "Connection refused" in said


def test_a_server_that_is_not_there(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        done = warehouse(f"postgresql://me:hunter2@127.0.0.1:{silent.getsockname()[1]}/shop", tmp_path)
    assert "Cannot connect to PostgreSQL" in done.stderr
    assert "hunter2" not in done.output


def test_a_bad_folder_is_refused_before_the_table_is_written(postgres, tmp_path):
    postgres.load(shops.orders(), "orders")
    (tmp_path / "customers.csv").touch()
    for out, said in ((tmp_path, "holds a customers.csv"), (tmp_path / "customers.csv", "Cannot write")):
        with pytest.raises(SegmentationError, match=said):
            segment_warehouse(postgres.source, "orders", out=out, into="segments")
    assert postgres.tables() == {"orders"}


def test_the_command_starts_spark_and_reads_parquet(tmp_path):
    shops.priced().to_parquet(tmp_path / "orders.parquet")
    (tmp_path / "spark-defaults.conf").write_text("spark.sql.shuffle.partitions 2\n")
    command = [Path(sys.executable).with_name("segmentation"), "warehouse", "local[2]", "--out", "out"]
    done = subprocess.run(
        [*command, "--table", f"parquet.`{tmp_path / 'orders.parquet'}`"],
        cwd=tmp_path,
        env=os.environ | {"SPARK_CONF_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    segments = json.loads((tmp_path / "out" / "summary.json").read_text())["segments"]
    assert [each["customers"] for each in segments] == segmentation.segment(shops.priced()).segments[
        "customers"
    ].tolist()


def test_spark_adds_up_the_orders_once(spark):
    spark.load(shops.orders(), "orders")
    with connect(spark.source, writing=False) as engine:
        found = read(*look_at(engine, "orders", Choices()), None, None, 100)
        query = translate(with_steps(found.everyone, "SELECT * FROM customers"), "spark")
        assert "InMemoryRelation" in spark.source.sql(f"EXPLAIN {query}").first()[0]
