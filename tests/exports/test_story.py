"""The report and the deck."""

import html
import io
import json
import re
import zipfile
from itertools import combinations

import pandas as pd
import pytest
from pptx import Presentation

import segmentation
from segmentation.analyses.backtest.arithmetic import backtest
from segmentation.analyses.backtest.wording import backtest_verdict
from segmentation.analyses.moves import change_wording
from segmentation.analyses.overview import wording
from segmentation.analyses.rules.wording import rule_lines
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.exports import story
from segmentation.exports.findings import Findings


def told(result, folder, **found):
    """The report's words and figures, and the deck with its words."""
    segmentation.save(result, folder, ["report", "slides"], **found)
    page = (folder / "report.html").read_text("utf-8")
    plots = json.loads(re.search(r'<script id="figures"[^>]*>(.*?)</script>', page)[1])
    deck = Presentation(folder / "slides.pptx")
    texts = [text for slide in deck.slides for text in slide.element.xpath(".//a:t/text()")]
    return html.unescape(page[: page.index("<script>")]), plots, deck, "\n".join(texts)


def unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [archive.read(name) for name in archive.namelist()]
    return "".join(unpacked(part) if part[:2] == b"PK" else part.decode("latin-1") for part in parts)


def test_the_report_and_the_deck_tell_the_analysis(shop, tmp_path):
    changes = segmentation.compare(shop, since="2025-09-30")
    page, plots, deck, slides = told(shop, tmp_path, changes=changes)
    sentences = [
        wording.headline(shop),
        wording.verdict(shop.swept),
        backtest_verdict(backtest(shop)),
        change_wording.headline(changes),
        *shop.segments["action"],
        *(rule for rule, _ in rule_lines(shop).rules),
        *(cell for row in wording.receipt_rows(shop.data) for cell in row),
    ]
    assert [sentence for sentence in sentences if sentence not in page or sentence not in slides] == []
    assert [len(trace["z"]) for trace in plots["scatter"]["data"][:3]] == list(shop.segments["customers"])
    charts = [shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart]
    values = {chart.chart_title.text_frame.text: list(chart.series[0].values) for chart in charts}
    assert list(charts[0].plots[0].categories) == shop.model.names
    assert values["Share of revenue"] == pytest.approx(list(shop.segments["revenue_share"]))
    assert values["Spend"] == pytest.approx(list(shop.segments["median_monetary"]))
    assert values["Inertia by number of segments"] == pytest.approx(list(shop.sweep["inertia"]))
    assert sum(values["Customers gained or lost"]) == changes.arrived
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9, abs=0.001)


def test_neither_holds_an_identity(tmp_path, read_csv):
    orders = read_csv(SAMPLE_ORDERS)
    for column in ("customer_id", "email", "first_name", "last_name", "channel"):
        orders[column] = "zqx" + orders[column]
    orders.loc[0, "status"], orders.loc[1, "currency"] = "zqx asked", "zqx@example.com"
    orders.to_csv(file := tmp_path / "zqx orders.csv", index=False)
    result = segmentation.segment(file, k=3, currency="USD", skip_status="zqx asked")
    assert sum("zqx" in line.reason.lower() for line in result.data.receipt.left_out) == 2
    result.customers.to_csv(earlier := tmp_path / "zqx earlier.csv", index=False)
    page, plots, _, _ = told(result, tmp_path, changes=segmentation.compare(result, earlier))
    assert "zqx" not in (page + json.dumps(plots) + unpacked((tmp_path / "slides.pptx").read_bytes())).lower()
    assert not any({"text", "ids"} & set(trace) for trace in plots["scatter"]["data"])
    assert "Status: other" in page


@pytest.mark.parametrize("k", [2, 10])
def test_no_shape_leaves_its_slide_or_covers_another(k, tmp_path):
    result = segmentation.segment(SAMPLE_ORDERS, k=k)
    for i, name in enumerate(result.model.names):
        result = result.edit(name, name=f"={i} " + "long " * 15 + "xy", action="Do much. " * 22)
    _, _, deck, slides = told(result, tmp_path)
    assert all(name in slides for name in result.model.names)
    assert "<f>" not in unpacked((tmp_path / "slides.pptx").read_bytes())
    for slide in deck.slides:
        boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes if s != slide.shapes.title]
        assert all(right <= deck.slide_width and bottom <= deck.slide_height for _, _, right, bottom in boxes)
        for a, b in combinations(boxes, 2):
            assert min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])) < 10


@pytest.mark.parametrize("features", [["height"], ["height", "width"]])
def test_a_table_without_money_has_a_story(features, tmp_path):
    table = pd.DataFrame({"height": range(40), "width": [i * 7 % 11 for i in range(40)]})
    page, plots, _, slides = told(segmentation.segment(table, k=3, features=features), tmp_path)
    assert plots["scatter"]["data"][0]["type"] == ("bar" if len(features) == 1 else "scatter")
    assert not re.search(r"(?i)revenue|back-test|\bnan\b", page + slides)


def test_a_frozen_model_with_an_empty_segment_has_a_story(rfm_sample, tmp_path, read_csv):
    result = segmentation.score(rfm_sample.model, read_csv(SAMPLE_RFM)[:140])
    drift = segmentation.drift(result)
    page, plots, _, slides = told(result, tmp_path, drift=drift)
    for text in (page, slides):
        assert "Nobody is in this segment." in text
        assert change_wording.drift_verdict(drift) in text
        assert not re.search(r"(?i)\bnan\b", text)
    assert "elbow" not in plots


def test_a_large_file_has_a_backtest_only_when_it_is_at_hand(shop, monkeypatch):
    monkeypatch.setattr(story, "QUICK_ROWS", 100)
    tested = backtest(shop)
    assert (story.tell(Findings(shop)).backtest, story.tell(Findings(shop, tested)).backtest) == (None, tested)
