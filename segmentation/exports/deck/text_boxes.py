"""Words and colours on a slide. PowerPoint does not shrink text when it opens a file, so it is measured here."""

from collections.abc import Sequence
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Pt

from segmentation.exports.deck.layouts import INK, MUTED, Box, Place

ACCENT = "accent"
"""Stands for the theme's accent, wherever a colour is asked for."""
_THEMED = {ACCENT: MSO_THEME_COLOR.ACCENT_1, INK: MSO_THEME_COLOR.TEXT_1, MUTED: MSO_THEME_COLOR.TEXT_2}
_ARIAL = {0.23: "ijl'’", 0.28: " ftI.,:;!/·", 0.34: "r-()“”", 0.5: "cksvxyz", 0.75: "w&", 0.9: "mMW%@…→—"}
_EMS = {letter: width for width, letters in _ARIAL.items() for letter in letters}
_SPARE, _BOLD, _LINE_HEIGHT = 1.03, 1.09, 1.2

Paragraphs = Sequence[tuple[int, str]]
"""Each has its level in a placeholder, and its words."""


def printable(text: str) -> str:
    """XML has no place for control characters."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def width_of(text: str, size: float, bold: bool = False) -> float:
    """On one line, in inches."""
    # Chinese and Japanese letters, and emoji, are square.
    ems = sum(_EMS.get(letter) or (1 if letter >= "\u2e80" else 0.7 if letter.isupper() else 0.56) for letter in text)
    return ems * size * (_BOLD if bold else _SPARE) / 72


def height_of(text: str, width: float, size: float, bold: bool = False) -> float:
    lines, used = 1, 0.0
    for word in text.split():
        if used and used + width_of(word, size, bold) > width:
            lines, used = lines + 1, 0
        broken, used = divmod(used + width_of(word, size, bold), width)
        lines, used = lines + int(broken), used + width_of(" ", size)
    return lines * size * _LINE_HEIGHT / 72


def needed(place: Place, paragraphs: Paragraphs, width: float, scale: float = 1) -> float:
    """The height that a placeholder needs."""
    looks = [(place.levels[level], words) for level, words in paragraphs if words]
    inner = width - 2 * place.padding
    heights = [
        height_of(words, inner - look.hang, look.size * scale, look.bold) + look.before / 72 for look, words in looks
    ]
    return sum(heights) + 2 * place.padding if heights else 0


def write(shape: Any, place: Place, paragraphs: Paragraphs, box: Box | None = None) -> None:
    """Fill a placeholder. It keeps its layout's position unless given a `box`, and its type if the words fit."""
    if box:
        shape.left, shape.top, shape.width, shape.height = box.emu
    box, scale = box or place.box, 1.0
    while scale > 0.4 and needed(place, paragraphs, box.width, scale) > box.height + 0.01:
        scale -= 0.05
    frame = shape.text_frame
    for i, (level, words) in enumerate(each for each in paragraphs if each[1]):
        paragraph = frame.add_paragraph() if i else frame.paragraphs[0]
        paragraph.level, paragraph.text = level, printable(words)
        for run in paragraph.runs if scale < 1 else ():
            run.font.size = Pt(int(place.levels[level].size * scale))


def tint(target: Any, colour: str) -> None:
    if colour in _THEMED:
        target.theme_color = _THEMED[colour]
    else:
        digits = colour.removeprefix("#")
        target.rgb = RGBColor.from_string(digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


def paint(fill: Any, colour: str) -> None:
    fill.solid()
    tint(fill.fore_color, colour)


def add_run(paragraph: Any, words: str, size: int, colour: str = INK, *, bold: bool = False) -> None:
    run = paragraph.add_run()
    run.text, run.font.size, run.font.bold = words, Pt(size), bold
    tint(run.font.color, colour)
