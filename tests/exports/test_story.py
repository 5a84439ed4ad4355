"""The story, as the report and the deck tell it."""

import html
import io
import json
import re
import zipfile
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image
from pptx import Presentation

import segmentation
from segmentation import SegmentationError
from segmentation.analyses.overview import wording
from segmentation.cli import main
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.common.sections import SHARE, Action, Bars, Heatmap, KeyFigure, Lines, Section, Series, Table
from segmentation.common.story_choices import StoryChoices, ToDo, read_logo
from segmentation.exports import contents, saving, story
from segmentation.exports.findings import Findings


@dataclass
class Told:
    report: str
    plots: list[dict[str, Any]]
    deck: Any
    slides: str
    everything: str
    """Every byte of both but Plotly itself and the font."""


def told(findings, folder):
    saving.write_report(findings, folder)
    saving.write_slides(findings, folder)
    page = (folder / "report.html").read_text("utf-8")
    plots = re.search(r'<script id="figures"[^>]*>(.*?)</script>', page)[1]
    words = html.unescape(page[page.index("<body>") : page.index("<script>")])
    deck = Presentation(folder / "slides.pptx")
    texts = "\n".join(text for slide in deck.slides for text in slide.element.xpath(".//a:t/text()"))
    everything = words + plots + unpacked((folder / "slides.pptx").read_bytes())
    return Told(words, list(json.loads(plots).values()), deck, texts, everything)


def unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [archive.read(name) for name in archive.namelist() if not name.endswith((".png", ".jpeg", ".bin"))]
    return "".join(unpacked(part) if part[:2] == b"PK" else part.decode("latin-1") for part in parts)


def charts_of(deck):
    return {shape.name: shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart}


def assert_tidy(deck):
    for slide in deck.slides:
        boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes]
        assert all(right <= deck.slide_width and bottom <= deck.slide_height for _, _, right, bottom in boxes)
        for a, b in combinations(boxes, 2):
            assert min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])) < 100, (
                slide.shapes.title.text
            )


def test_the_report_and_the_deck_tell_the_same_story(shop, tmp_path):
    findings = Findings(shop)
    both, tale = told(findings, tmp_path), story.tell(findings)
    assert tale.chapters[0].name == "business"
    assert tale.chapters[-1].name == story.TO_DO
    assert {"choice", "backtest", "data", "method"} <= {chapter.name for chapter in tale.appendix}
    main, appendix = ([chapter.section.headline for chapter in part] for part in (tale.chapters, tale.appendix))
    assert [slide.shapes.title.text for slide in both.deck.slides] == [
        "Customer review",
        "In short",
        *main,
        "Appendix",
        *appendix,
    ]
    assert re.findall("<h2[^>]*>(.*)</h2>", both.report) == [*main, "Appendix", *appendix]
    receipt = [cell[1:] for row in wording.receipt_rows(shop.data) for cell in row]
    for words in (wording.headline(shop), *shop.segments["action"], *receipt):
        assert words in both.report
        assert words in both.slides

    cloud = next(plot for plot in both.plots if "scene" in plot["layout"])
    assert [len(trace["z"]) for trace in cloud["data"][:3]] == list(shop.segments["customers"])
    charts = charts_of(both.deck)
    assert list(charts["Share of revenue"].plots[0].categories) == shop.model.names
    assert charts["Share of revenue"].series[0].values == pytest.approx(list(shop.segments["revenue_share"]))
    assert {series.name for series in charts["Customers by segment"].series} == set(shop.model.names)
    assert_tidy(both.deck)
    for slide in both.deck.slides:
        assert slide.notes_slide.notes_text_frame.text
        assert all(shape.is_placeholder for shape in slide.shapes) or slide.slide_layout.name == "Cover"
    in_short = both.deck.slides[1].placeholders[1].text_frame.text
    assert re.fullmatch(r"(?s)(.*) The total was [^.]* in the test\.(.*)", in_short).expand(r"\1\2").split("\n") == main


def test_neither_holds_an_identity(tmp_path, read_csv):
    orders = read_csv(SAMPLE_ORDERS)[:4000]
    for column in ("customer_id", "email", "first_name", "last_name"):
        orders[column] = "zqx" + orders[column]
    orders.loc[0, "status"], orders.loc[1, "currency"] = "zqx asked", "zqx@example.com"
    orders.to_csv(file := tmp_path / "zqx orders.csv", index=False)
    result = segmentation.segment(file, k=3, currency="USD", skip_status="zqx asked")
    assert sum("zqx" in line.reason.lower() for line in result.data.receipt.left_out) == 2
    result.customers.to_csv(earlier := tmp_path / "zqx earlier.csv", index=False)
    both = told(Findings(result, changes=segmentation.compare(result, earlier)), tmp_path)
    assert "zqx" not in both.everything.lower()
    assert "Left out: status: other" in both.report


def test_a_filter_is_owned_up_to_and_not_quoted(tmp_path, read_csv):
    table = read_csv(SAMPLE_RFM).assign(owner=["Zqx Smith", "Ann Jones"] * 100)
    both = told(Findings(segmentation.segment(table, where="owner != 'Zqx Smith'", accept=True)), tmp_path)
    assert "100 customers · filtered" in both.report
    assert "zqx" not in both.everything.lower()


@pytest.mark.parametrize("k", [2, 10])
def test_no_shape_leaves_its_slide_or_covers_another(k, tmp_path):
    result = segmentation.segment(SAMPLE_RFM, k=k)
    for i, name in enumerate(result.model.names):
        result = result.edit(name, name=f"={i} " + "long " * 15 + "xy", action="Do much. " * 22)
    both = told(Findings(result), tmp_path)
    assert all(name in both.slides for name in result.model.names)
    assert "<f>" not in both.everything
    assert_tidy(both.deck)


@pytest.mark.parametrize("features", [["height"], ["height", "width"]])
def test_a_table_without_money_has_a_story(features, tmp_path):
    table = pd.DataFrame({"height": range(40), "width": [i * 7 % 11 for i in range(40)]})
    both = told(Findings(segmentation.segment(table, k=3, features=features)), tmp_path)
    assert "Three things to do now" in both.slides
    assert not re.search(r"(?i)revenue|predict|\bnan\b", both.report + both.slides)


def test_a_frozen_model_with_an_empty_segment_has_a_story(rfm_sample, tmp_path, read_csv):
    both = told(Findings(segmentation.score(rfm_sample.model, read_csv(SAMPLE_RFM)[:140])), tmp_path)
    for text in (both.report, both.slides):
        assert "Nobody is in this segment." in text
        assert "Two things to do now" in text
        assert "Why this many segments" not in text
        assert not re.search(r"(?i)\bnan\b", text)


def test_a_segment_of_refunds_keeps_its_revenue_bar_and_is_explained():
    table = pd.DataFrame({"monetary": [-11, -10, -9, 49, 50, 51, 59, 60, 61.0]})
    tale = story.tell(Findings(segmentation.segment(table, k=3, scaling="none")))
    shares = tale.chapters[0].section
    assert shares.exhibits[1].series[0].labels == ["60% · 180", "50% · 150", "-10% · -30"]
    assert "got back 30 more than it spent" in shares.notes[0]


def test_the_analyst_sets_the_title_the_look_and_the_sections(rfm_sample, tmp_path):
    Image.new("RGB", (2000, 500), "red").save(tmp_path / "logo.jpg")
    choices = StoryChoices(
        title="Acme <b>& Sons", logo=read_logo(tmp_path / "logo.jpg"), accent="#0B7A75", leave_out=("picture", "method")
    )
    both = told(Findings(rfm_sample, story=choices), tmp_path)
    assert both.deck.slides[0].shapes.title.text == "Acme <b>& Sons"
    assert "Acme &lt;b&gt;&amp; Sons" in (tmp_path / "report.html").read_text("utf-8")
    assert '<a:accent1><a:srgbClr val="0B7A75"/>' in both.everything
    assert choices.logo in both.report
    for layout in both.deck.slide_layouts:
        [logo] = [shape for shape in layout.shapes if shape.name == "Logo"]
        assert logo.width / logo.height == pytest.approx(4, rel=0.01)
    assert not re.search("segments differ|segments found", both.report + both.slides)


def test_the_command_line_sets_the_look_and_a_project_keeps_it(tmp_path):
    Image.new("RGB", (20, 5), "red").save(logo := tmp_path / "logo.png")
    look = ["--title", "Acme", "--logo", logo, "--accent", "#0B7A75", "--leave-out", "picture,method"]
    for words in (["fit", SAMPLE_RFM, *look, "--save-project", tmp_path / "shop"], ["run", tmp_path / "shop"]):
        out = tmp_path / words[0]
        done = CliRunner().invoke(main, [*map(str, words), "--export", "report", "--out", str(out)])
        assert done.exit_code == 0, done.output
        report = (out / "report.html").read_text("utf-8")
        assert all(part in report for part in ("<h1>Acme</h1>", "--accent: #0B7A75", read_logo(logo)))
        assert '<section id="picture">' not in report


def test_bad_choices_are_refused(tmp_path):
    (tmp_path / "logo.svg").write_text("<svg onload='alert(1)'/>")
    with pytest.raises(SegmentationError, match="PNG, JPEG"):
        read_logo(tmp_path / "logo.svg")
    with pytest.raises(SegmentationError, match="six digits"):
        StoryChoices().changed(accent="red; background: url(x)")
    with pytest.raises(SegmentationError, match=r"no section “pictures”.*picture,"):
        story.with_keywords(StoryChoices(), leave_out="pictures")


def test_things_to_do_follow_the_figures_and_keep_the_analysts_words():
    offered = [Action(f"Do {name}", name, 10) for name in "abcd"]
    picks = (ToDo(audience="d", text="Ring them"), ToDo(audience="gone", text="Write"), ToDo(audience="b"))
    assert [each.text for each in story.things_to_do(offered, StoryChoices())] == ["Do a", "Do b", "Do c"]
    assert [each.text for each in story.things_to_do(offered, StoryChoices(to_do=picks))] == [
        "Ring them",
        "Do b",
        "Do a",
    ]


def test_money_that_slips_away_comes_first_unless_it_is_a_handful_of_people(rfm_sample, monkeypatch):
    offered = [
        Action("Do", "standing", 900, 9000),
        Action("Do", "handful", 2, 800, urgency=2),
        Action("Do", "small chance", 50, 100, urgency=1),
        Action("Do", "large chance", 50, 700, urgency=1),
        Action("Do", "slipping", 20, 50, urgency=2),
    ]
    monkeypatch.setattr(contents, "ANALYSES", [contents.Analysis("a", "A", lambda _: Section("So.", actions=offered))])
    chosen = story.tell(Findings(rfm_sample)).chapters[-1].section.actions
    assert [each.audience for each in chosen] == ["slipping", "large chance", "small chance"]


@pytest.mark.parametrize(
    "shown",
    [
        Bars("Shown", ["a", "b"], [Series("x", [1, None]), Series("y", [-2, 3])], stacked=True),
        Bars("Shown", list(map(str, range(40))), [Series("x", [0] * 40)], upright=True),
        Lines("Shown", [0, 5, 9], [Series("x", [None, 0.1, 0.2])], SHARE, marked=1),
        Heatmap(
            "Shown", ["Jan 2020"] * 60, list(map(str, range(60))), [[0.5] * (60 - i) + [None] * i for i in range(60)]
        ),
        Table("Shown", ["Name", "Words"], [["a\x00", "many words " * 20]] * 30, words=True),
    ],
    ids=lambda shown: type(shown).__name__,
)
def test_every_kind_of_exhibit_fits_on_a_full_slide(shown, rfm_sample, tmp_path, monkeypatch):
    figures = [KeyFigure("Revenue", "£1.2M", "up 4% on the same months of the year before")] * 4
    full = Section("Finding " * 20, lead="Lead " * 60, key_figures=figures, exhibits=[shown], notes=["Note " * 60])
    monkeypatch.setattr(contents, "ANALYSES", [contents.Analysis("full", "Full", lambda _: full)])
    both = told(Findings(rfm_sample), tmp_path)
    assert any(shape.has_chart or shape.has_table for shape in both.deck.slides[2].shapes)
    assert "<h3>Shown</h3>" in both.report
    assert_tidy(both.deck)
