"""A file that is not Unicode does not say which alphabet it is in. The figures never show that, but names do."""

from contextlib import suppress
from itertools import islice

import numpy as np

from segmentation.campaigns.campaign import Campaign
from segmentation.campaigns.tools import Tool
from segmentation.errors import Answer, Doubt
from segmentation.intake.files.delimited import ENCODINGS
from segmentation.intake.reading import ASSUMED_ENCODING, WESTERN_NAMES

_WRITTEN_OUT = ("first_name", "last_name", "name", "street", "city", "state")
_NOT_ASCII = r"[^\x00-\x7f]"
_SHOWN = 4


def doubt(campaign: Campaign, tool: Tool) -> Doubt | None:
    """Asks how a few accented names of the lists are spelt, unless the analyst has named the encoding."""
    data = campaign.result.data
    guessed = data.source and any(part.encoding == ASSUMED_ENCODING for part in data.source.text.parts)
    answered = data.choices.encoding or campaign.result.model.choices.encoding == ASSUMED_ENCODING
    if not guessed or answered or tool.way == "id":
        return None
    rows = np.concatenate(campaign.listed(tool.way))
    columns = [column for column in _WRITTEN_OUT[: 3 if tool.way == "email" else None] if column in data.table]
    found = [data.table[column].iloc[rows].dropna() for column in columns]
    accented = [name for each in found for name in each[each.str.contains(_NOT_ASCII)].unique()[:1000]]
    if not accented:
        return None
    odd = [name for name in accented if _looks_garbled(name)]
    if not odd and WESTERN_NAMES in (*data.choices.confirm, *campaign.result.model.choices.confirm):
        return None
    examples = list(islice(dict.fromkeys([*odd, *accented]), _SHOWN))
    readings: dict[str, str] = {}
    for encoding in dict.fromkeys([ASSUMED_ENCODING, *(each for each in ENCODINGS if not each.startswith("utf"))]):
        with suppress(UnicodeError):
            names = [name[:40].encode(ASSUMED_ENCODING).decode(encoding) for name in examples]
            if encoding == ASSUMED_ENCODING or all(map(_is_letters, names)):
                readings.setdefault(", ".join(names), encoding)
    answers = (
        Answer(names, {"encoding": encoding}, ENCODINGS[encoding], proposed=encoding == ASSUMED_ENCODING and not odd)
        for names, encoding in readings.items()
    )
    text = "The file does not say which alphabet it is in, and these names would go on the lists. Which are right?"
    return Doubt("encoding", text, tuple(answers))


def _is_letters(name: str) -> bool:
    return all(each.isascii() or each.isalpha() or each in "’‘´–°\xa0" for each in name)


def _looks_garbled(name: str) -> bool:
    """Western names have no signs among their letters, and no long runs of accents.

    >>> [_looks_garbled(name) for name in ("Zoë", "Conceição", "£ukasz", "Èâàí", "Yýldýz")]
    [False, False, True, True, True]
    """
    runs = any(not any(map(str.isascii, name[at : at + 3])) for at in range(len(name) - 2))
    return runs or not _is_letters(name) or bool(set(name) & set("ýÝþÞð"))  # how Turkish letters read
