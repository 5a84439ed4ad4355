"""CSV and other text files, made ready for DuckDB to scan."""

import codecs
import csv
import mmap
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

import chardet

from segmentation.common.database import literal
from segmentation.common.formatting import quoted
from segmentation.errors import Question, SegmentationError
from segmentation.intake.files import layout
from segmentation.intake.files.text_table import EXPORT_AGAIN, Part, unclosed_quote

ENCODINGS = {
    "utf_8": "Unicode (UTF-8)",
    "utf_16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac_roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
_TOP_CHARACTERS = 2**19
_DETECTED = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]


@contextmanager
def decoded(path: Path, name: str, given: str | None) -> Iterator[TextIO]:
    """The file as text, in the `given` encoding or else in the one that is detected."""
    if not (encoding := given):
        data = path.read_bytes()
        # A longer list garbles ordinary Western files, as an order file is nearly all ASCII.
        found = chardet.detect(data, max_bytes=len(data), include_encodings=_DETECTED)
        del data
        if not (encoding := found["encoding"]):
            raise SegmentationError(f"{quoted(name)} is not text or a workbook. {EXPORT_AGAIN}")
    try:
        with path.open(encoding=encoding) as text:
            yield text
    except (UnicodeError, LookupError, csv.Error):
        if not given:
            raise Question.between(
                f"{quoted(name)} is not in a Unicode or Windows Western encoding. Which one was it saved in?",
                "encoding",
                dict(list(ENCODINGS.items())[3:]),
            ) from None
        raise SegmentationError(
            f"{quoted(name)} cannot be read as {quoted(given)}. Pick another encoding, or save the file as CSV UTF-8."
        ) from None


def encoding_of(text: TextIO) -> str:
    """As `ENCODINGS` spells it."""
    return codecs.lookup(text.encoding).name.replace("-", "_").removesuffix("_sig").replace("ascii", "utf_8")


def part(path: Path, text: TextIO, name: str, copy: Path) -> Part:
    """Describe the table in a text file. `copy` is where a tidied version may be written."""
    top, encoding = text.read(_TOP_CHARACTERS).lstrip("\ufeff"), encoding_of(text)
    separator, header = layout.find_separator(top)
    header.checked()
    # DuckDB silently returns nothing for mixed line ends or a quote in a title, and expands wildcards.
    awkward = _holds(path, b"\r") or header.first_row > 1 or re.search(r"[*?\[]", str(path.resolve()))
    if awkward or encoding != "utf_8" or separator in layout.ALIGNED:
        text.seek(0)
        path, separator = copy, _tidy(text, copy, separator, header)
    has_quotes = _holds(path, b'"')
    if has_quotes:
        _check_last_quote(path, separator)
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(len(header.names)))
    # Short rows can be padded in parallel only where no cell can hold a line break.
    scan = f"""read_csv({literal(str(path.resolve()))}, auto_detect = false, header = false,
        compression = 'none', hive_partitioning = false, skip = {header.first_row}, columns = {{{columns}}},
        delim = {literal(separator)}, quote = '"', escape = '"', null_padding = true,
        parallel = {not has_quotes}, store_rejects = true)"""
    return Part(name, header.names, scan, encoding=encoding)


def _tidy(source: TextIO, copy: Path, separator: str, header: layout.Header) -> str:
    """Write the data as UTF-8 with plain line ends, on the same line numbers. Returns its separator."""
    with copy.open("w", encoding="utf-8", newline="\n") as out:
        if separator not in layout.ALIGNED:
            rows = csv.reader(source, delimiter=separator, skipinitialspace=True)
            out.writelines("-\n" for _ in islice(rows, header.first_row))
            shutil.copyfileobj(source, out, 2**22)
            return separator
        above = ["", *islice(source, header.first_row)]
        spans = [cell.span() for cell in re.finditer(layout.ALIGNED[separator], above[-1].lstrip("\ufeff"))]
        spans = [(0, 1)] * (len(header.names) - len(spans)) + spans
        out.write("-\n" * header.first_row)
        out.writelines("\t".join(layout.under_headers(line, separator, spans)) + "\n" for line in source)
    return "\t"


def _holds(path: Path, byte: bytes) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(byte) >= 0


def _check_last_quote(path: Path, separator: str) -> None:
    """DuckDB reports a stray quote when it meets another, but drops the rows after the last one silently."""
    edges = (separator + "\n").encode()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        at = content.rfind(b'"')
        while at > 0 and content[at - 1] == content[at]:
            at = content.rfind(b'"', 0, at - 1)
        before, after = (
            content[max(at - 9, 0) : at].rstrip(b" ")[-1:],
            content[at + 1 : at + 9].lstrip(b" ")[:1],
        )
        if at >= 0 and before in edges and after not in edges:
            line = content[content.rfind(b"\n", 0, at) + 1 : at + 60].decode(errors="replace")
            raise unclosed_quote(content[:at].count(b"\n") + 1, line.partition("\n")[0])
