"""What must hold on PostgreSQL and on Spark alike."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

import segmentation
from segmentation import segment_warehouse
from segmentation.analyses.forecast.section import section
from segmentation.errors import Question, SegmentationError
from segmentation.segments import fitting, naming, points
from segmentation.segments.model_file import load_model
from segmentation.warehouse.sql import model_sql
from tests.warehouse import shops


@pytest.mark.parametrize("case", shops.CASES)
def test_the_select_and_the_job_both_equal_python(engine, case):
    make, settings = shops.CASES[case]
    result = segmentation.segment(make(), **settings)
    engine.load(make(), "orders")
    shops.assert_same(engine.frame(model_sql(result.model, "orders", engine.dialect, settings.get("as_of"))), result)

    outcome = segment_warehouse(engine.source, "orders", into="segments", **settings)
    shops.assert_same(engine.frame("SELECT * FROM segments"), result)
    assert outcome.model.choices == replace(result.model.choices, decimal=None, date_order=None)
    assert outcome.summary["receipt"]["rows"] == len(make())
    assert outcome.summary["receipt"] == asdict(result.data.receipt)
    assert outcome.summary["not_segmented"] == result.not_segmented
    pd.testing.assert_frame_equal(outcome.segments, result.segments)
    assert engine.tables() == {"orders", "segments"}


def test_the_forecasts_totals_and_its_test_are_those_of_the_file(engine):
    engine.load(shops.orders(), "orders")
    outcome = segment_warehouse(engine.source, "orders", 3, forecast=True)
    found, said = outcome.summary["forecast"], section(segmentation.segment(shops.orders(), 3))
    assert said.headline in outcome.report
    assert said.lead in outcome.report
    assert found["segments"] == [pytest.approx(each) for each in said.summary["segments"]]
    assert found["test"]["error"] == pytest.approx(said.summary["test"]["error"])


def test_a_tie_goes_to_the_first_segment(engine):
    table, result = shops.tied()
    engine.load(table, "customers")  # which is also the name of a step
    shops.assert_same(engine.frame(model_sql(result.model, "customers", engine.dialect)), result)


def test_names_stay_data(engine):
    frame, result = shops.odd()
    table = 'my "odd"; `table`\'s %s'
    engine.load(frame, table)
    shops.assert_same(engine.frame(model_sql(result.model, table, engine.dialect)), result)
    outcome = segment_warehouse(engine.source, table, 3, columns=result.model.choices.columns)
    assert outcome.segments["customers"].tolist() == result.segments["customers"].tolist()


def test_with_a_sample_the_figures_and_names_are_still_everyones(engine, tmp_path):
    table = shops.orders()
    engine.load(table, "orders")
    outcome = segment_warehouse(engine.source, "orders", 6, sample=100, out=tmp_path / "out")
    assert engine.tables() == {"orders"}
    assert {file.name for file in (tmp_path / "out").iterdir()} == {"model.json", "segments.sql", "summary.json"}

    model, data = load_model(tmp_path / "out" / "model.json"), segmentation.segment(table).data
    everyone = fitting.apply(model, points.to_frozen_points(data, model.scaling, model.scales))
    pd.testing.assert_frame_equal(outcome.segments, everyone.segments)
    assert [segment.kind for segment in model.segments] == naming.kinds(everyone.standings)
    assert model.baseline.customers == len(everyone.assigned)
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert summary["customers"] == len(data.table) > 300
    assert summary["sweep_customers"] <= 100
    assert "come from a sample" in outcome.report
    shops.assert_same(engine.frame((tmp_path / "out" / "segments.sql").read_text()), everyone)


def test_the_sample_is_the_same_on_each_engine_and_in_any_row_order(postgres, spark):
    postgres.load(shops.orders(), "orders")
    spark.load(shops.orders().sample(frac=1, random_state=0), "orders")
    first, second = (segment_warehouse(engine.source, "orders", sample=150).model for engine in (postgres, spark))
    np.testing.assert_allclose(first.centres, second.centres, rtol=1e-9)


def test_a_table_is_replaced_only_when_asked(engine):
    engine.load(shops.customers(), "customers")
    segment_warehouse(engine.source, "customers", 2, into="segments")
    with pytest.raises(SegmentationError, match="already exists"):
        segment_warehouse(engine.source, "customers", 3, into="segments")
    with pytest.raises(SegmentationError, match="is being read"):
        segment_warehouse(engine.source, "segments", into="segments", replace=True)
    engine.run("CREATE VIEW shown AS SELECT 1 AS one")
    with pytest.raises(SegmentationError, match="not a plain table"):
        segment_warehouse(engine.source, "customers", into="shown", replace=True)
    assert engine.frame("SELECT * FROM segments")["segment"].nunique() == 3  # with "Not segmented"
    segment_warehouse(engine.source, "customers", 3, into="segments", replace=True, features=["monetary", "age years"])
    assert engine.frame("SELECT * FROM segments")["segment"].nunique() == 4
    assert engine.tables() == {"customers", "segments", "shown"}


def test_a_failure_while_writing_leaves_the_old_table_and_no_files(engine, monkeypatch, tmp_path):
    engine.load(shops.customers(), "customers")
    segment_warehouse(engine.source, "customers", into="segments")
    before = engine.frame("SELECT * FROM segments ORDER BY customer_id")
    broken = "SELECT CAST(customer_id AS INTEGER) AS customer_id FROM distances"
    monkeypatch.setattr("segmentation.warehouse.sql.result_sql", lambda *_: broken)
    with pytest.raises(SegmentationError, match="stopped the job"):
        segment_warehouse(engine.source, "customers", into="segments", replace=True, out=tmp_path / "out")
    pd.testing.assert_frame_equal(engine.frame("SELECT * FROM segments ORDER BY customer_id"), before)
    assert engine.tables() == {"customers", "segments"}
    assert not (tmp_path / "out").exists()


def unsure_totals():
    table = shops.orders().dropna().drop_duplicates("order_id").query("amount > 0 and status == 'paid'")
    return pd.concat([table, table.head(2)])


def two_dates():
    table = shops.orders().rename(columns={"order_date": "alpha"})
    return table.assign(beta=table["alpha"] + pd.Timedelta(days=1))


@pytest.mark.parametrize("make", [shops.repeated_totals, unsure_totals, two_dates])
def test_it_asks_what_it_would_ask_of_a_file(engine, make):
    engine.load(make(), "orders")
    with pytest.raises(Question) as asked:
        segment_warehouse(engine.source, "orders")
    with pytest.raises(Question) as of_a_file:
        segmentation.segment(make())
    assert (asked.value.text, list(asked.value.answers)) == (of_a_file.value.text, list(of_a_file.value.answers))


def test_dates_as_iso_text_keep_the_day_as_written(engine):
    table = shops.orders()
    table["order_date"] = table["order_date"].dt.strftime("%Y-%m-%dT%H:%M:%S+13:00")
    engine.load(table, "orders")
    shops.assert_same(engine.frame(segment_warehouse(engine.source, "orders").sql), segmentation.segment(table))


def test_refusals(engine):
    table = shops.orders().dropna()
    engine.load(table, "orders")
    engine.load(table.head(0), "nothing")
    engine.load(table.assign(order_date=table["order_date"].dt.strftime("%d/%m/%Y")), "text_dates")
    engine.load(table.astype({"amount": str}), "text_amounts")
    engine.load(pd.concat([shops.customers(), shops.customers().head(1)]), "twice")
    for name, settings, said in [
        ("order", {}, "There is no table “order”"),
        ("nowhere.orders", {}, "There is no table"),
        ("nothing", {}, "has no rows"),
        ("orders", {"columns": {"amount": "total"}}, "The table has no column “total”"),
        ("orders", {"as_of": "2001-01-01"}, "before the first order"),
        ("orders", {"skip_status": ["paid", "shipped"], "exclude": {"status": ""}}, "No rows are left"),
        ("text_dates", {}, "“order_date” is not stored as dates"),
        ("text_amounts", {}, "“amount” is not stored as numbers"),
        ("twice", {}, "“C0” is listed twice"),
        ("twice", {"forecast": True}, "needs dated orders"),
    ]:
        with pytest.raises(SegmentationError, match=said):
            segment_warehouse(engine.source, name, **settings)
