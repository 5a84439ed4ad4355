import csv
import gc
import io
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from segmentation.common.resources import SAMPLE_ORDERS
from segmentation.intake.files import opening
from segmentation.project import files
from segmentation.ui.server import sessions


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The names of the uploads that are on disk, once their threads have let go of them."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def names():
        time.sleep(0.2)
        return sorted(path.name for path in tmp_path.rglob("*.csv"))

    gc.disable()  # a file must go when it is replaced, not when the collector next runs
    yield names
    gc.enable()


def test_one_browser_never_reaches_anothers_data(visit, table):
    owner = visit().upload(table("secret"))
    other = visit(analysis=owner.analysis)
    assert other.state["empty"]
    assert "No analysis is open" in other.download("customers")
    assert "secret1," in owner.download("customers")


def test_many_analysts_at_once_each_get_their_own_result(visit, table):
    def work(number):
        analyst = visit().upload(table(f"own{number}x", 20 + number)).change("k", str(2 + number % 4))
        rows = list(csv.reader(analyst.download("customers").splitlines()[1:]))
        return {row[0].split("x")[0] for row in rows}, len(rows), len({row[1] for row in rows})

    visit()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [({f"own{n}"}, 20 + n, 2 + n % 4) for n in range(8)]


def test_a_late_request_does_not_undo_a_newer_one(visit):
    assert visit().send([2, "k", "5"]).send([1, "k", "4"]).says("k", "value") == "5"


def test_a_download_of_an_analysis_that_has_changed_is_refused(visit):
    first = visit()
    visit(first.client, first.analysis).change("k", "5")
    assert "The analysis changed" in first.download("customers")


def test_choices_come_back_after_a_restart_for_their_owner_alone(visit, start, table):
    before = (
        visit().upload(table("private")).change("k", "4").change("features", ["monetary"]).change("name:0", "Stars")
    )
    client = start().test_client()
    client.set_cookie("segmentation_owner", before.client.get_cookie("segmentation_owner").value)

    gone = visit(client, before.analysis)
    assert gone.state["empty"]
    assert "restarted" in gone.says("why-empty")
    gone.upload(table("private"), "renamed.csv")
    assert (gone.says("k", "value"), gone.says("features", "value")) == ("4", ["monetary"])
    assert gone.download("customers") == before.download("customers")
    assert "Stars" not in visit().upload(table("private")).download("customers")
    kept = [path.read_text() for path in Path(os.environ["SEGMENTATION_HOME"]).rglob("*.json")]
    assert kept
    assert "private" not in "".join(kept)


def test_an_upload_is_deleted_when_it_is_replaced_or_refused(stored, visit, table):
    analyst = visit().upload(table("a"), "first.csv")
    assert stored() == ["first.csv"]
    analyst.change("k", "4").download("customers")
    analyst.upload(table("b"), "../../second.csv").upload(b"", "empty.csv")
    assert stored() == ["second.csv"]


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [("IDLE_HOURS", 0, "without use"), ("MEMORY_BUDGET", 1, "make room"), ("DISK_BUDGET", 200, "make room")],
)
def test_an_evicted_owner_is_told_and_never_shown_the_sample(stored, visit, table, monkeypatch, limit, value, said):
    first, second = visit().upload(table("a"), "first.csv"), visit()
    with monkeypatch.context() as patch:
        patch.setattr(sessions, limit, value)
        second.client.put(f"/upload/{second.analysis}/1?name=second.csv", data=table("b"))
    assert first.send().state["empty"]
    assert said in first.says("why-empty")
    assert "first.csv" not in stored()


def test_data_is_said_to_be_deleted_only_when_it_is(stored, visit, monkeypatch):
    uploaded, given = visit().upload(SAMPLE_ORDERS.read_bytes(), "orders.csv"), visit()
    uploaded.change("k", "4").download("customers")
    monkeypatch.setattr(sessions, "IDLE_HOURS", 0)
    given.client.put(f"/upload/{given.analysis}/1?name=x", data=b"x")
    assert "Its data is deleted" in uploaded.send().says("why-empty")
    assert "orders.csv" not in stored()
    assert "deleted" not in given.send().says("why-empty")  # the file on the command line is the analyst's own


def test_a_file_past_the_limit_or_a_dropped_upload_leaves_the_analysis(stored, visit, table, monkeypatch):
    analyst = visit().upload(table("a"))
    url = f"/upload/{analyst.analysis}/9?name=next.csv"
    dropped = analyst.client.put(
        url, input_stream=io.BytesIO(b"id,monetary\na,1"), environ_overrides={"CONTENT_LENGTH": "999"}
    )
    assert "broke off" in dropped.json["error"]
    monkeypatch.setattr(opening, "MAX_FILE_BYTES", 10)
    assert "larger than the limit" in analyst.client.put(url, data=table("b")).json["error"]
    assert "did not arrive" in analyst.change("open", "9").says("message")
    assert analyst.says("file-name") == "mine.csv"
    assert stored() == ["mine.csv"]


def test_a_full_disk_is_named_and_leaves_the_analysis(visit, table, monkeypatch):
    analyst = visit().upload(table("a"))

    def full():
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(files, "PrivateFolder", full)
    assert os.strerror(28) in analyst.client.put(f"/upload/{analyst.analysis}/9?name=x.csv", data=b"x").json["error"]
    assert "a1," in analyst.send().download("customers")


def test_a_long_read_can_be_cancelled(visit, table, monkeypatch):
    from segmentation.common import progress
    from segmentation.common.database import Database
    from segmentation.project import running

    analyst, ended = visit(), []

    def endless(*_):
        try:
            progress.step("Reading", 0.1)
            Database().run("SELECT sum(hash(i)) FROM range(10000000000000) AS numbers(i)")
        finally:
            ended.append(True)

    monkeypatch.setattr(running, "read", endless)
    analyst.client.put(f"/upload/{analyst.analysis}/1?name=slow.csv", data=table("a"))
    with ThreadPoolExecutor(1) as pool:
        opening = pool.submit(analyst.change, "open", "1")
        while not analyst.state.get("busy"):
            time.sleep(0.05)
        assert analyst.state["text"] == "Reading"
        analyst.change("cancel", "")
        opening.result()
    while not ended:
        time.sleep(0.05)
    assert analyst.says("file-name") == "sample_rfm.csv"
