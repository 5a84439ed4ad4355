"""What is left on disk when a run is stopped or cannot write, and what differs on Windows."""

import errno
import gzip
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from segmentation.cli import main
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.errors import Question

# A run that stops in a query which never ends, with its output half written.
STALLED = """
from segmentation import cli
from segmentation.common.database import Database
from segmentation.exports import saving

def stall(*_):
    database = Database()
    print(flush=True)
    database.run("SELECT sum(hash(i)) FROM range(1000000000000) AS numbers(i)")

saving.EXPORTS["segments"] = stall
cli.main()
"""
ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP") and os.name == "posix"]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def program(*arguments, code="from segmentation import cli; cli.main()", **settings):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, env=os.environ | settings, **pipes)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.is_file() and ".writing-" not in str(path)}


@pytest.fixture
def out(tmp_path):
    """A folder with an earlier run's files."""
    run("fit", SAMPLE_RFM, "--out", tmp_path / "out", "--k", "3", "--export", "segments,excel")
    return tmp_path / "out"


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


@pytest.mark.parametrize("number", [*ENDING, None])
def test_a_stopped_run_leaves_the_old_output_and_no_customers(out, scratch, number):
    before, fit = contents(out), ("fit", SAMPLE_RFM, "--out", out, "--k", "5")
    with program(*fit, "--export", "segments", code=STALLED, TMPDIR=str(scratch)) as process:
        process.stdout.readline()
        assert list(out.glob(".writing-*/new/customers.csv"))
        assert list(scratch.iterdir())
        process.send_signal(number) if number else process.kill()
        said = process.communicate()[1]
    assert contents(out) == before
    if number:
        assert (process.returncode, said) == (128 + number, b"")
    else:  # a killed run cannot tidy up, so the next one does
        with program(*fit, TMPDIR=str(scratch)) as process:
            process.communicate()
    assert [*out.glob(".writing-*"), *scratch.iterdir()] == []


def test_a_workbook_that_is_open_in_excel_changes_nothing(out, monkeypatch):
    before, replace = contents(out), Path.replace

    def as_on_windows(source, target):
        if out / "segments.xlsx" in (source, target):
            raise PermissionError(errno.EACCES, "Access is denied", str(out / "segments.xlsx"))
        return replace(source, target)

    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", as_on_windows)
    with (out / "segments.xlsx").open("rb"):
        done = run("fit", SAMPLE_RFM, "--out", out, "--k", "5", "--export", "segments,excel")
    assert "segments.xlsx" in done.stderr
    assert "Nothing was changed" in done.stderr
    assert (contents(out), list(out.glob(".writing-*"))) == (before, [])


@pytest.mark.parametrize("stored", [gzip.compress, lambda rows: rows.replace(b"\n", b"\r\n")], ids=["gz", "crlf"])
def test_a_full_disk_is_named_while_a_file_is_unpacked(tmp_path, monkeypatch, stored):
    (tmp_path / "in").write_bytes(stored(SAMPLE_RFM.read_bytes()))
    opened = Path.open

    def full(path, mode="r", *more, **options):
        if "w" in mode:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return opened(path, mode, *more, **options)

    monkeypatch.setattr(Path, "open", full)
    assert "The disk is full" in run("fit", tmp_path / "in", "--out", tmp_path / "out").stderr


def test_names_that_are_too_long_are_refused(tmp_path):
    for file, out in ((SAMPLE_RFM, tmp_path / ("o" * 300)), (tmp_path / ("f" * 300), tmp_path / "out")):
        done = run("fit", file, "--out", out)
        assert (done.exit_code, done.stderr[:6], list(tmp_path.iterdir())) == (1, "Error:", [])


def test_output_is_not_drafted_in_a_folder_with_owner_only_rights(tmp_path, monkeypatch):
    """On Windows a file keeps the rights of the folder that it was made in."""
    made, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: (made.append((str(path), mode)), mkdir(path, mode)))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    run("fit", SAMPLE_RFM, "--out", tmp_path / "out")
    assert {mode for path, mode in made if str(tmp_path / "out") in path} == {0o777}


def test_what_is_sent_to_a_file_is_utf8_in_any_code_page(out):
    model = out / "model.json"
    model.write_text(model.read_text("utf-8").replace('"name": "VIP"', '"name": "Złoci → 金"'), "utf-8")
    score = ("score", model, SAMPLE_RFM, "--previous", out / "customers.csv", "--out", out.parent / "next")
    for arguments in (score, ("sql", model, "--dialect", "postgres", "--table", "customers")):
        with program(*arguments, PYTHONIOENCODING="cp1252") as process:
            assert "Złoci → 金" in process.communicate()[0].decode("utf-8")


def test_a_star_stands_for_files_only_where_files_are_meant(tmp_path, monkeypatch):
    header, *rows = SAMPLE_ORDERS.read_text("utf-8").splitlines(keepends=True)
    (folder := tmp_path / "shop [1]").mkdir()
    (folder / "a.csv").write_text("".join([header, *rows[:2000]]), "utf-8")
    (folder / "b.csv").write_text("".join([header, *rows[2000:]]), "utf-8")
    assert run("fit", folder / "*.csv", "--out", tmp_path / "both", "--k", "3").exit_code == 0
    run("fit", SAMPLE_ORDERS, "--out", tmp_path / "whole", "--k", "3")
    assert (tmp_path / "both/customers.csv").read_bytes() == (tmp_path / "whole/customers.csv").read_bytes()

    given = {}
    monkeypatch.setattr("click.Group.main", lambda _, **options: given.update(options))
    main()
    assert given == {"windows_expand_args": False}


def test_an_answer_can_be_pasted_into_the_command_prompt(monkeypatch):
    question = Question.between("Which?", "column:amount", {"Total paid": "Total paid"})
    monkeypatch.setattr(sys, "platform", "win32")
    assert '--column amount="Total paid"' in question.for_command_line
