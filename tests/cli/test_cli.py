import json
import os

import pandas as pd
import pytest
from click.testing import CliRunner

from segmentation.cli import main
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.exports import saving


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def fit(out):
    return lambda file, *options: CliRunner().invoke(
        main, ["fit", str(file), "--out", str(out), *options], catch_exceptions=False
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if ".writing-" not in str(path)}


def test_fit_writes_three_files_that_agree(fit, out, read_csv):
    done = fit(SAMPLE_ORDERS, "--k", "3", "--backtest")
    assert sorted(path.name for path in out.iterdir()) == ["customers.csv", "model.json", "summary.json"]
    customers, summary = read_csv(out / "customers.csv"), json.loads((out / "summary.json").read_bytes())
    assert list(customers)[:5] == ["customer_id", "segment", "recency_days", "frequency", "monetary"]
    assert {each["name"]: each["customers"] for each in summary["segments"]} == customers[
        "segment"
    ].value_counts().to_dict()
    assert (summary["k"], summary["suggested_k"], summary["as_of"]) == (3, 3, "2025-12-31")
    assert [row["k"] for row in summary["sweep"]] == list(range(1, 11))
    paid = pd.read_csv(SAMPLE_ORDERS).query("status != 'cancelled'")["amount"].sum()
    assert summary["receipt"]["amount_used"] == round(paid, 2) == round(customers["monetary"].astype(float).sum(), 2)
    assert f"{paid:,.2f}" in done.output
    assert f"{summary['backtest']['gini']:.2f}" in done.output


def test_segment_files_replace_an_earlier_runs_but_not_the_analysts_own(fit, out):
    fit(SAMPLE_RFM, "--k", "6", "--export", "segments")
    (out / "segments" / "mine.csv").write_text("keep")
    fit(SAMPLE_RFM, "--k", "3", "--export", "segments")
    assert sorted(path.stem for path in (out / "segments").iterdir()) == ["Dormant", "Regular", "VIP", "mine"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is an image"),
        (b"name,town\nAda,Leeds\nBen,York\n", "no numeric column"),
        (b"customer,date,amount\na,01/02/2025,5\nb,03/04/2025,6\n", "--date-order dmy"),
        (b"customer,date,amount,total\na,2025-01-01,5,6\nb,2025-01-02,6,8\n", "--column amount=total"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(fit, out, tmp_path, content, said):
    (tmp_path / "in.csv").write_bytes(content)
    done = fit(tmp_path / "in.csv")
    assert (done.exit_code, done.stdout, out.exists()) == (1, "", False)
    assert said in done.stderr


def test_the_input_is_never_overwritten(fit, out):
    out.mkdir()
    (out / "customers.csv").write_bytes(SAMPLE_RFM.read_bytes())
    assert "overwrite your input" in fit(out / "customers.csv").stderr
    assert contents(out) == {out / "customers.csv": SAMPLE_RFM.read_bytes()}


def test_a_full_disk_leaves_the_earlier_output_whole(fit, out, monkeypatch):
    fit(SAMPLE_RFM, "--k", "3")
    before = contents(out)

    def full(*_):
        raise OSError(28, os.strerror(28))

    monkeypatch.setitem(saving.EXPORTS, "segments", full)
    assert "The disk is full" in fit(SAMPLE_RFM, "--k", "5", "--export", "segments").stderr
    assert contents(out) == before


def test_text_stays_text_through_our_own_file(fit, out, tmp_path, read_csv):
    ids = ["=1+1", "<b>x</b>", "../x", 'Zoë, "Z"', "-5", "+44 20 7946 0000", "@home", "007"]
    pd.DataFrame({"customer_id": ids, "monetary": range(1, 9)}).to_csv(tmp_path / "in.csv", index=False)
    fit(tmp_path / "in.csv", "--k", "2")
    written = {"'=1+1", "'@home", *ids} - {"=1+1", "@home"}
    assert set(read_csv(out / "customers.csv")["customer_id"]) == written
    fit((out / "customers.csv").rename(tmp_path / "again.csv"), "--k", "2")
    assert set(read_csv(out / "customers.csv")["customer_id"]) == written


def test_exports_left_from_an_earlier_run_are_kept_and_named(fit, out):
    fit(SAMPLE_RFM, "--export", "excel")
    for _ in range(2):
        assert "out of date: segments.xlsx." in fit(SAMPLE_RFM, "--k", "5").output
    assert (out / "segments.xlsx").exists()
