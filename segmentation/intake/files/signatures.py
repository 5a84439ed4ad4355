"""Files that are no table, told by their content so that the message can say what they are."""

import re
import zipfile

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files.text_table import EXPORT_AGAIN

_BYTES = {
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0|....ftyp(hei|avif|mif)",
    "a video or a sound": rb"RIFF....(WAVE|AVI )|....ftyp|ID3[\0-\x04]|OggS\0",
    "a PDF": rb"%PDF",
    "a database": rb"SQLite format|........DUCK|\0\x01\0\0Standard ",
    "an archive other than .zip or .gz": rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "an empty archive": rb"PK\x05\x06",
}
_TEXTS = {
    "an image": r"(<[?!][^>]*>\s*)*<svg\b",
    "a web page or XML": r"<(\?xml|!doctype|!--|html|head|body|table|meta|div|style)|<\w+[^>]*>\s*<.*</|MIME-Version:",
    "a document": r"\{\\rtf",
    "a database script": r"((--|/\*)[^\n]*\s+)*(CREATE (TABLE|DATABASE)|INSERT INTO|DROP TABLE|SET \w+ ?=|PRAGMA) ",
}
_MEMBERS = {
    "a document": r"ppt/presentation\.xml|word/document\.xml",
    "a saved project": r"project\.json",
    "an Apple Numbers or Pages file": r"Index/Document\.iwa",
}


def check_bytes(start: bytes, name: str) -> None:
    _refuse(name, [kind for kind, pattern in _BYTES.items() if re.match(pattern, start, re.DOTALL)])


def check_text(top: str, name: str) -> None:
    _refuse(name, [kind for kind, pattern in _TEXTS.items() if re.match(pattern, top.lstrip(), re.DOTALL | re.I)])
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", top)) > len(top) / 20:
        raise SegmentationError(f"{quoted(name)} is not text or a workbook. {EXPORT_AGAIN}")


def check_archive(archive: zipfile.ZipFile, name: str) -> None:
    members = archive.namelist()
    _refuse(name, [kind for kind, pattern in _MEMBERS.items() if any(re.fullmatch(pattern, m) for m in members)])
    if "mimetype" in members and b"spreadsheet" not in archive.read("mimetype"):
        _refuse(name, ["a document"])


def _refuse(name: str, kinds: list[str]) -> None:
    if kinds:
        advice = "Open it with `segmentation run`, or in the dashboard." if "project" in kinds[0] else EXPORT_AGAIN
        raise SegmentationError(f"{quoted(name)} is {kinds[0]}, not a table. {advice}")
