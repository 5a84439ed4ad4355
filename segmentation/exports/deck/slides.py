"""A slide for each chapter of the story."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pptx.enum.shapes import MSO_SHAPE
from pptx.oxml import parse_xml

from segmentation.common.sections import Bars, Dots, Exhibit, Heatmap, Lines, Plot, Section, Table
from segmentation.exports.deck import charts, layouts, tables, text_boxes
from segmentation.exports.deck.layouts import BOTTOM, GAP, LEFT, WIDTH, Box
from segmentation.exports.story import IN_SHORT, Chapter, Story

_SPACE, _CAPTION = 0.16, 0.5
_SHARES = (0.5, 0.42, 0.58)
"""Of the width, for the first of two exhibits."""


class _Slide:
    def __init__(self, deck: Any, story: Story, layout: str) -> None:
        self.slide = deck.slides.add_slide(deck.slide_layouts.get_by_name(layout))
        self.places = layouts.LAYOUTS[layout]
        if layouts.FOOTER in self.places:
            self._add_foot(story.title, len(deck.slides))

    def write(self, index: int, *paragraphs: str, box: Box | None = None, levels: Sequence[int] = range(9)) -> None:
        text_boxes.write(
            self.slide.placeholders[index], self.places[index], list(zip(levels, paragraphs, strict=False)), box
        )

    def finish(self, *notes: str) -> None:
        for shape in [shape for shape in self.slide.placeholders if shape.has_text_frame and not shape.text]:
            self.slide.shapes.element.remove(shape.element)
        self.slide.notes_slide.notes_text_frame.text = "\n".join(text_boxes.printable(note) for note in notes if note)

    def _add_foot(self, title: str, number: int) -> None:
        """python-pptx leaves the footer and the number on the layout."""
        for shape in self.slide.slide_layout.placeholders:
            if shape.placeholder_format.idx in (layouts.FOOTER, layouts.NUMBER):
                self.slide.shapes.clone_placeholder(shape)
                self.slide.shapes[-1].element.get_or_add_txBody()
        self.write(layouts.FOOTER, title)
        field = layouts.number_field(str(number))
        self.slide.placeholders[layouts.NUMBER].text_frame.paragraphs[0]._p.append(parse_xml(field))


def write_slides(story: Story, path: Path) -> None:
    deck = layouts.new_deck(story)
    _cover(deck, story)
    if story.chapters:
        _in_short(deck, story)
    for chapter in story.chapters:
        (_to_do if chapter.section.actions else _finding)(deck, story, chapter)
    if story.appendix:
        slide = _Slide(deck, story, layouts.DIVIDER)
        slide.write(layouts.TITLE, "Appendix")
        slide.write(layouts.LEAD, *(chapter.title for chapter in story.appendix), levels=[0] * len(story.appendix))
        slide.finish(
            "The slides that follow are for questions on how the figures were made, and how far to trust them."
        )
    for chapter in story.appendix:
        _finding(deck, story, chapter)
    deck.save(str(path))


def _cover(deck: Any, story: Story) -> None:
    slide, left = _Slide(deck, story, layouts.COVER), 0.9
    slide.write(layouts.TITLE, story.title)
    slide.write(layouts.CONTENTS[0], story.headline)
    slide.write(layouts.LEAD, story.scope)
    key = slide.slide.placeholders[layouts.NOTES].text_frame.paragraphs[0]
    for each in story.bands:
        size = 14 if sum(len(other.label) for other in story.bands) < 250 else 9
        text_boxes.add_run(key, "●\N{NO-BREAK SPACE}", size, each.colour)
        text_boxes.add_run(
            key, text_boxes.printable(each.label).replace(" ", "\N{NO-BREAK SPACE}") + "     ", size, layouts.MUTED
        )
        band = slide.slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *Box(left, 5.3, 11.5 * each.share, 0.16).emu)
        band.name = text_boxes.printable(each.label)
        text_boxes.paint(band.fill, each.colour)
        band.line.fill.background()
        band.element.remove(band.element.xpath("p:style")[0])  # the template's shadow
        left += 11.5 * each.share
    slide.finish(story.headline, story.scope, "The bar shows each segment's share of the customers.")


def _in_short(deck: Any, story: Story) -> None:
    slide, findings = _Slide(deck, story, layouts.LIST), story.in_short
    slide.write(layouts.TITLE, IN_SHORT)
    slide.write(layouts.CONTENTS[0], *findings, levels=[0] * len(findings))
    slide.finish("Each of these findings has a slide of its own, in this order.")


def _to_do(deck: Any, story: Story, chapter: Chapter) -> None:
    slide, section, said = _Slide(deck, story, layouts.TO_DO), chapter.section, []
    slide.write(layouts.KICKER, chapter.title)
    slide.write(layouts.TITLE, section.headline)
    for i, action in enumerate(section.actions):
        stakes = story.stakes(action)
        slide.write(layouts.CARDS[i], f"{i + 1}. {action.audience}", action.text, action.why)
        slide.write(
            layouts.FIGURES[i], *(part for each in stakes for part in (each.value, each.label)), levels=(0, 1) * 2
        )
        said.append(f"{action.audience} ({', '.join(f'{each.value} {each.label}' for each in stakes)}): {action.text}")
        said.append(action.why)
    slide.finish(*said, section.method)


def _finding(deck: Any, story: Story, chapter: Chapter) -> None:
    section = chapter.section
    boxes, body = _arrange(section)
    for number, exhibits in enumerate(_pages(section, body)):
        slide = _Slide(deck, story, layouts.TWO if len(exhibits) == 2 else layouts.ONE)
        slide.write(layouts.KICKER, chapter.title + ", continued" * bool(number))
        slide.write(layouts.TITLE, section.headline, box=boxes[layouts.TITLE])
        slide.write(layouts.LEAD, section.lead, box=boxes[layouts.LEAD])
        slide.write(layouts.NOTES, " ".join(section.notes), box=boxes[layouts.NOTES])
        for index, figure in zip(layouts.FIGURES, section.key_figures, strict=False):
            slide.write(index, figure.label, figure.value, figure.comparison, box=boxes[index])
        for content, caption, (shown, box) in zip(layouts.CONTENTS, layouts.CAPTIONS, exhibits, strict=False):
            slide.write(caption, shown.title, shown.hint, box=box._replace(top=box.top - _CAPTION, height=_CAPTION))
            _draw(slide.slide.placeholders[content], box, shown, story.choices.accent, len(exhibits) == 1)
        figures = (f"{each.label}: {each.value}, {each.comparison}".rstrip(", ") for each in section.key_figures)
        slide.finish(section.headline, section.lead, *figures, *section.notes, section.method)


def _arrange(section: Section) -> tuple[dict[int, Box], Box]:
    """Each text takes the height that it needs, up to a limit. The rest is for the exhibits."""
    places, boxes = layouts.LAYOUTS[layouts.ONE], {}
    top = places[layouts.TITLE].box.top
    for index, words in ((layouts.TITLE, section.headline), (layouts.LEAD, section.lead)):
        boxes[index] = Box(LEFT, top, WIDTH, min(text_boxes.needed(places[index], [(0, words)], WIDTH), 0.85))
        top += boxes[index].height + 0.06 * bool(words)
    if figures := section.key_figures[: len(layouts.FIGURES)]:
        row = Box(LEFT, top + 0.08, WIDTH, 0).columns(max(3, len(figures)), 0.2)
        lines = [list(enumerate((each.label, each.value, each.comparison))) for each in figures]
        height = min(max(text_boxes.needed(places[layouts.FIGURES[0]], each, row[0].width) for each in lines), 1.25)
        boxes |= {index: box._replace(height=height) for index, box in zip(layouts.FIGURES, row, strict=False)}
        top += 0.08 + height
    notes = min(text_boxes.needed(places[layouts.NOTES], [(0, " ".join(section.notes))], WIDTH), 0.6)
    boxes[layouts.NOTES] = Box(LEFT, BOTTOM - notes, WIDTH, notes)
    top += _SPACE + _CAPTION
    return boxes, Box(LEFT, top, WIDTH, BOTTOM - notes - 0.05 - top)


def _pages(section: Section, body: Box) -> list[list[tuple[Exhibit, Box]]]:
    """The first exhibit, with the second beside it if both can be read. A long table goes on over more slides."""
    drawable = (each.stand_in if isinstance(each, Plot) else each for each in section.exhibits)
    first, second, *_ = *filter(None, drawable), None, None
    for share in _SHARES:
        left = body._replace(width=(body.width - GAP) * share)
        right = body._replace(left=left.left + left.width + GAP, width=body.width - GAP - left.width)
        if first and second and _fits(first, left) and _fits(second, right):
            return [[(first, left), (second, right)]]
    if isinstance(first, Table):
        return [[(part, body)] for part in tables.pages(first, body)] or [[]]
    return [[(tables.trimmed(first, body) if isinstance(first, Heatmap) else first, body)] if first else []]


def _fits(shown: Exhibit, box: Box) -> bool:
    if isinstance(shown, Table):
        return tables.fit(shown, box) is not None
    return not isinstance(shown, Heatmap) or tables.trimmed(shown, box) is shown


def _draw(place: Any, box: Box, shown: Exhibit, accent: str, alone: bool) -> None:
    if isinstance(shown, Table):
        frame = tables.add_table(place, box, shown)
    elif isinstance(shown, Heatmap):
        frame = tables.add_heatmap(place, box, shown, accent)
    else:
        assert isinstance(shown, Bars | Lines | Dots)
        frame = charts.add_chart(place, box, shown, accent)
        if isinstance(shown, Dots) and not alone:
            frame.chart.has_legend = False  # the table beside it is the key
    frame.name = text_boxes.printable(shown.title)
    frame.element.xpath(".//p:cNvPr")[0].set("descr", frame.name)  # for a screen reader
