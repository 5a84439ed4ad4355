"""The deck's theme and layouts. Slides take their look from these, so that a company's theme can replace it."""

import base64
import io
import re
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches

from segmentation.common.charts import readable
from segmentation.exports.story import Story

INK, MUTED, LINE, WASH = "#191c28", "#5b6277", "#dfe2ea", "#f4f5f8"
LEFT, WIDTH, GAP, BOTTOM = 0.6, 12.13, 0.4, 6.95
COVER, LIST, DIVIDER = "Cover", "List", "Divider"
ONE, TWO, TO_DO = "Finding", "Finding in two parts", "Things to do"
TITLE, KICKER, LEAD, NOTES, FOOTER, NUMBER = 0, 13, 14, 15, 11, 12
CONTENTS, CAPTIONS, FIGURES, CARDS = (1, 2), (16, 17), (20, 21, 22, 23), (30, 31, 32)


class Box(NamedTuple):
    """In inches."""

    left: float
    top: float
    width: float
    height: float

    @property
    def emu(self) -> list[Any]:
        return [Inches(side) for side in self]

    def columns(self, count: int, gap: float = GAP) -> list["Box"]:
        width = (self.width - gap * (count - 1)) / count
        return [self._replace(left=self.left + i * (width + gap), width=width) for i in range(count)]


class Type(NamedTuple):
    size: int
    colour: str = "tx1"
    """One of the theme's: tx1 is the ink, tx2 the muted ink, accent2 the accent as text."""
    bold: bool = False
    before: int = 0
    hang: float = 0
    """Room at the left, in which each paragraph gets its number."""


class Place(NamedTuple):
    """A placeholder. A paragraph's level picks its type."""

    name: str
    kind: str
    box: Box
    levels: tuple[Type, ...]
    anchor: str = "t"
    padding: float = 0
    """With padding comes a background."""


def _row(top: float, height: float) -> Box:
    return Box(LEFT, top, WIDTH, height)


_FOOT = {
    FOOTER: Place("Footer", "ftr", Box(LEFT, 7.05, 9, 0.25), (Type(10, "tx2"),)),
    NUMBER: Place("Slide number", "sldNum", Box(11.73, 7.05, 1, 0.25), (Type(10, "tx2"),)),
}
_HEAD = _FOOT | {
    TITLE: Place("Finding", "title", _row(0.72, 0.85), (Type(22, bold=True),)),
    KICKER: Place("Topic", "body", Box(LEFT, 0.38, 10, 0.28), (Type(13, "accent2", True),)),
}
_CAPTION = (Type(14, bold=True), Type(11, "tx2"))
_CARD = (Type(14, "accent2", True), Type(20, bold=True, before=8), Type(14, "tx2", before=10))
_FIGURE = (Type(12, "tx2"), Type(22, bold=True), Type(11, "tx2"))


def _finding(parts: int) -> dict[int, Place]:
    places = _HEAD | {
        LEAD: Place("More on the finding", "body", _row(1.6, 0.45), (Type(14, "tx2"),)),
        NOTES: Place("Notes", "body", _row(6.6, 0.35), (Type(11, "tx2"),), "b"),
    }
    for index, box in zip(FIGURES, _row(2.1, 1.0).columns(4, 0.2), strict=True):
        places[index] = Place("Key figure", "body", box, _FIGURE, padding=0.12)
    for content, caption, box in zip(CONTENTS, CAPTIONS, _row(3.7, 2.8).columns(parts), strict=False):
        places[caption] = Place("Caption", "body", box._replace(top=3.25, height=0.45), _CAPTION)
        places[content] = Place("Chart or table", "obj", box, (Type(16),))
    return places


LAYOUTS = {
    COVER: {
        TITLE: Place("Title", "ctrTitle", Box(0.9, 1.7, 11.5, 1.5), (Type(44, bold=True),), "b"),
        CONTENTS[0]: Place("Main finding", "subTitle", Box(0.9, 3.4, 11.5, 1.15), (Type(26, "accent2"),)),
        LEAD: Place("Period", "body", Box(0.9, 4.6, 11.5, 0.55), (Type(16, "tx2"),), "b"),
        NOTES: Place("Segments", "body", Box(0.9, 5.6, 11.5, 1.1), (Type(14, "tx2"),)),
    },
    LIST: _HEAD | {CONTENTS[0]: Place("Findings", "obj", _row(1.6, 5.2), (Type(20, before=16, hang=0.55),))},
    ONE: _finding(1),
    TWO: _finding(2),
    TO_DO: _HEAD
    | {
        index: Place("Thing to do", "body", box, _CARD, padding=0.25)
        for index, box in zip(CARDS, _row(1.6, 3.1).columns(3, 0.25), strict=True)
    }
    | {
        index: Place("Size and money", "body", box, (Type(28, bold=True, before=6), Type(14, "tx2")), padding=0.25)
        for index, box in zip(FIGURES, _row(4.7, 2.05).columns(3, 0.25), strict=False)
    },
    DIVIDER: _FOOT
    | {
        TITLE: Place("Title", "title", Box(0.9, 1.5, 11.5, 1.2), (Type(40, bold=True),), "b"),
        LEAD: Place("Contents", "body", Box(0.9, 3.0, 11.5, 3.7), (Type(18, "tx2", before=6),)),
    },
}
_NUMBERS = (
    '<a:buClr><a:schemeClr val="accent2"/></a:buClr><a:buFont typeface="+mj-lt"/><a:buAutoNum type="arabicPeriod"/>'
)
_TYPES = {COVER: "title", LIST: "obj", ONE: "obj", TWO: "twoObj", TO_DO: "cust", DIVIDER: "secHead"}


def new_deck(story: Story) -> Any:
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Inches(13.333), Inches(7.5)
    deck.element.sldSz.attrib.pop("type")  # the template says that it is 4:3
    master = deck.slide_master
    _set_theme(master, story.choices.accent)
    for layout in list(deck.slide_layouts)[len(LAYOUTS) :]:
        deck.slide_layouts.remove(layout)
    _furnish(master, _FOOT | {TITLE: _HEAD[TITLE], 1: Place("Text", "body", _row(1.8, 5), (Type(16),))})
    _add_bar(master)
    for layout, (name, places) in zip(deck.slide_layouts, LAYOUTS.items(), strict=True):
        layout.name = name
        layout.element.set("type", _TYPES[name])
        _furnish(layout, places)
        if story.choices.logo:
            _add_logo(layout, story.choices.logo, Box(9.4, 0.6, 3, 1) if name == COVER else Box(10.93, 0.2, 1.8, 0.44))
    about = deck.core_properties
    about.title, about.author, about.last_modified_by, about.comments = story.title, "", "", ""
    about.created = about.modified = datetime.now(UTC).replace(tzinfo=None)
    return deck


def _set_theme(master: Any, accent: str) -> None:
    """python-pptx has no way into a theme but its bytes."""
    colours = {"dk1": INK, "lt1": "#ffffff", "dk2": MUTED, "lt2": WASH, "accent1": accent, "accent2": readable(accent)}
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = theme.blob.decode().replace('<a:latin typeface="Calibri"/>', '<a:latin typeface="Arial"/>')
    for name, colour in colours.items():
        xml = re.sub(
            f"(?s)<a:{name}>.*?</a:{name}>", f'<a:{name}><a:srgbClr val="{colour[1:]}"/></a:{name}>', xml, count=1
        )
    theme._blob = xml.encode()


def _furnish(page: Any, places: dict[int, Place]) -> None:
    for shape in list(page.shapes):
        page.shapes.element.remove(shape.element)
    for index, place in sorted(places.items(), key=lambda item: (item[0] != TITLE, item[1].box.top)):
        page.shapes.element.insert_element_before(parse_xml(_placeholder(index, place)), "p:extLst")


def _placeholder(index: int, place: Place) -> str:
    levels = "".join(
        f"""<a:lvl{level}pPr marL="{Inches(look.hang)}" indent="{-Inches(look.hang)}"
        algn="{"r" if index == NUMBER else "l"}"><a:spcBef><a:spcPts val="{look.before * 100}"/></a:spcBef>
        {_NUMBERS if look.hang else "<a:buNone/>"}
        <a:defRPr sz="{look.size * 100}" b="{look.bold:d}">{_fill(look.colour)}</a:defRPr></a:lvl{level}pPr>"""
        for level, look in enumerate(place.levels, 1)
    )
    insets = " ".join(f'{side}Ins="{Inches(place.padding)}"' for side in "ltrb")
    words = number_field("‹#›") if index == NUMBER else f"<a:r><a:t>{place.name}</a:t></a:r>"
    kind = "" if place.kind == "obj" else f'type="{place.kind}"'
    return f"""<p:sp {nsdecls("p", "a")}><p:nvSpPr><p:cNvPr id="{index + 2}" name="{place.name}"/>
        <p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph {kind} idx="{index}"/></p:nvPr></p:nvSpPr>
        <p:spPr>{_frame(place.box)}{_fill("bg2") if place.padding else ""}</p:spPr>
        <p:txBody><a:bodyPr {insets} anchor="{place.anchor}"><a:normAutofit/></a:bodyPr>
        <a:lstStyle>{levels}</a:lstStyle><a:p>{words}</a:p></p:txBody></p:sp>"""


def number_field(shown: str) -> str:
    guid = "{C1FF6DA9-008F-8B48-92A6-B652298478BF}"
    return f'<a:fld {nsdecls("a")} id="{guid}" type="slidenum"><a:t>{shown}</a:t></a:fld>'


def _add_bar(master: Any) -> None:
    bar = f"""<p:sp {nsdecls("p", "a")}><p:nvSpPr><p:cNvPr id="90" name="Accent"/><p:cNvSpPr/><p:nvPr userDrawn="1"/>
        </p:nvSpPr><p:spPr>{_frame(Box(0, 0, 0.14, 7.5))}{_fill("accent1")}</p:spPr></p:sp>"""
    master.shapes.element.insert_element_before(parse_xml(bar), "p:extLst")


def _add_logo(layout: Any, logo: str, room: Box) -> None:
    image, relation = layout.part.get_or_add_image_part(io.BytesIO(base64.b64decode(logo)))
    across, down = image.image.size
    scale = min(room.width / across, room.height / down)
    box = Box(room.left + room.width - across * scale, room.top, across * scale, down * scale)
    layout.shapes.element.add_pic(91, "Logo", "Logo", relation, *box.emu)


def _frame(box: Box) -> str:
    left, top, width, height = box.emu
    place = f'<a:xfrm><a:off x="{left}" y="{top}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
    return f'{place}<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'


def _fill(colour: str) -> str:
    return f'<a:solidFill><a:schemeClr val="{colour}"/></a:solidFill>'
