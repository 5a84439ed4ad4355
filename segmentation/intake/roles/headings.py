"""What a header says about its column. The words are data, in `words/`, and each role has named tiers of them."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from segmentation.intake.roles.phrases import Phrases
from segmentation.shop.choices import ROLES
from segmentation.shop.vocabulary import CURRENCY_CODES

HINT = "hint"
_UNLESS = "unless"
"""Not a tier: what a header must not say, if it is matched by a phrase with other words around it."""

_WITH_TAX = (
    r"\b(in[ck]l?|e[xk]s?[ck]?l?|zzgl|con|sin|com|sem|bez|z|s)(uding)?\W+"
    r"(vat|tax(es)?|gst|mwst|ust|btw|iva|tva|moms|mva|alv|dph)\b\W*"
)
_CHANGES_MEANING = r"(?i).*(month|week|year|score|rank|tax|vat|ship|deliver|discount|fee|refunded|%).*"


def data_file(path: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / path).read_text(encoding="utf-8"))


@cache
def topics() -> dict[str, dict[str, list[str]]]:
    """The phrases of each role, and of what is easily taken for one, tier by tier."""
    return data_file("words/orders.toml") | data_file("words/money.toml") | data_file("words/customers.toml")


@cache
def _phrases() -> Phrases:
    return Phrases(data_file("words/lists.toml"), topics())


@lru_cache(maxsize=2**13)
def meanings(header: str) -> dict[str, tuple[str, ...]]:
    """The topics that a header fits, each with its tiers, best first."""
    found: set[tuple[str, str]] = set()
    for spelling in set(_spellings(header)) if re.search(r"[^\W\d_]|#", header) else ():
        matched = _phrases().matching(spelling)
        ruled_out = {phrase.meaning[0] for phrase in matched if phrase.meaning[1] == _UNLESS}
        found |= {phrase.meaning for phrase in matched if not (phrase.is_loose and phrase.meaning[0] in ruled_out)}
    tiers = {topic: tuple(t for t in topics()[topic] if (topic, t) in found and t != _UNLESS) for topic, _ in found}
    return {topic: own for topic, own in tiers.items() if own}


@lru_cache(maxsize=8)
def by_topic(headers: tuple[str, ...]) -> dict[tuple[str, str], list[str]]:
    """The headers for each topic and the best of its tiers that they fit."""
    found: dict[tuple[str, str], list[str]] = {}
    for header in headers:
        for topic, tiers in meanings(header).items():
            found.setdefault((topic, tiers[0]), []).append(header)
    return found


def _spellings(header: str) -> Iterator[str]:
    """The header, and the same without a remark, a unit or a path that leaves its meaning alone.

    >>> list(_spellings("Total incl. VAT"))[-1], list(_spellings("total_EUR"))[-1]
    ('Total', 'total')
    >>> list(_spellings("line/partner_id/name"))[-1], list(_spellings("data.total"))[-1]
    ('partner name', 'total')
    """
    header = re.sub(r"^(\w+)\[(.+)\]$", r"\1.\2", header[:120]).replace("#", " no ").replace("%", " pct ")
    yield header
    bare = re.sub(f"(?i){_WITH_TAX}", "", header.replace("_", " ")).strip()
    bare = re.sub(r"[(\[（].*?([)\]）]|$)", lambda found: found[0] * bool(re.match(_CHANGES_MEANING, found[0])), bare)
    bare = re.sub(rf"(?i) (in |en |em )?({CURRENCY_CODES}|utc|gmt|ttc|[$€£])$", "", bare.strip())
    yield bare
    *parents, leaf = re.split(r"(?<=\w)[/.](?=\w)", bare)
    if parents:
        parent = re.sub(r" ids?$", "", parents[-1])
        yield f"{parent} {leaf}"
        if tier("wrapper", parent) == "neutral" or (fits("wrapper", parent) and not fits("needs_its_parent", leaf)):
            yield leaf


def tier(topic: str, header: str) -> str | None:
    """The best of a topic's tiers that a header fits.

    >>> tier("amount", "Net Sales"), tier("amount", "dollar_value"), tier("amount", "Total Tax")
    ('net_sales', 'hint', None)
    """
    return next(iter(meanings(header).get(topic, ())), None)


def fits(topic: str, header: str, *tiers: str) -> bool:
    """Whether a header fits one of these tiers of a topic, or else any."""
    own = meanings(header).get(topic, ())
    return any(name in own for name in tiers) if tiers else bool(own)


def names(role: str, header: str) -> bool:
    """Whether a header plainly says that its column has a role."""
    return tier(role, header) not in (None, HINT)


def is_known(header: str) -> bool:
    return len(header) > 1 and any(role in ROLES and tiers[0] != HINT for role, tiers in meanings(header).items())


def says_nothing(header: str) -> bool:
    """Whether a header leaves open what its column is. That it holds some id or other does not settle it."""
    return not meanings(header).keys() - {"label", "needs_its_parent", "own_id", "of_one_unit", "converted"}


def is_row_number(header: str, headers: tuple[str, ...]) -> bool:
    """Whether a header is that of an index. In a file with no header, every column has a made-up one."""
    return (header == "Column 1" and "Column 2" not in headers) or header == "#" or fits("row_number", header)


def in_cents(header: str) -> bool:
    """
    >>> [in_cents(header) for header in ("amount_cents", "AmountInCents", "Achats récents", "Total Expence")]
    [True, True, False, False]
    """
    return bool(re.search(r"(?i).[(_ ](cents|pence)\)?$", header)) or fits("in_cents", header)


def is_converted(header: str) -> bool:
    """Whether a header says that its money has been brought into one currency."""
    code = rf"(?i:[\W_]({CURRENCY_CODES}))\W*$|[a-z]({CURRENCY_CODES})$|(usd|eur|gbp)$"
    return fits("converted", header) or bool(re.search(code, header))


def is_label(header: str) -> bool:
    """Ids, row numbers and old scores are numbers that measure nothing."""
    is_id = fits("customer", header, "unique_id", "id") or fits("order", header, "id", "invoice_id")
    return is_id or any(fits(topic, header) for topic in ("label", "zip", "phone"))
