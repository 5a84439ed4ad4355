import json
import os
from pathlib import Path

ROWS = [f"c{i},{i % 5 + 1},{i * i + 1},{'Ann Example' if i % 4 else 'Bo Sample'}" for i in range(20)]
TABLE = "\n".join(["id,frequency,monetary,Betreuer", *ROWS]).encode()


def remembered():
    (path,) = Path(os.environ["SEGMENTATION_HOME"]).rglob("choices/*.json")
    return path


def chips(analyst):
    return analyst.says("filter", "data")["condition"]


def test_a_name_under_any_header_comes_back_and_is_never_stored(visit):
    analyst = visit().upload(TABLE).change("filters", "Betreuer <> 'Bo Sample'")
    assert "sample" not in remembered().read_text().lower()
    again = visit(analyst.client).upload(TABLE)
    assert (again.says("scope"), chips(again)) == ("15 customers", """not "Betreuer" = 'Bo Sample'""")


def test_a_filter_that_the_release_remembered_still_applies(visit):
    analyst = visit().upload(TABLE)
    choices = {"exclude_column": "Betreuer", "exclude_values": ["ann example"]}
    remembered().write_text(json.dumps({"settings": {"choices": choices}, "edits": {}}))
    assert visit(analyst.client).upload(TABLE).says("scope") == "5 customers"
    assert "example" not in remembered().read_text().lower()


def test_a_filter_that_leaves_nobody_is_refused_and_the_chips_stay(visit):
    analyst = visit().upload(TABLE).change("filters", "frequency > 1")
    before = chips(analyst)
    analyst.change("filters", f"{before} and monetary > 1000")
    assert "No rows are left" in analyst.says("message")
    assert (analyst.says("scope"), chips(analyst)) == ("16 customers", before)
