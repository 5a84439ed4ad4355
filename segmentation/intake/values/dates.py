"""Dates in any spelling. A column has few distinct days, so SQL drops the time and Python reads the rest."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, timedelta

from segmentation.common.formatting import day, quoted
from segmentation.errors import Answer, Doubt, Question, SegmentationError
from segmentation.shop.choices import ANSWERS
from segmentation.shop.vocabulary import squash

_MONTHS = (
    "jan|ene|gen", "feb|fev", "mar|maa|mrt|mrz|maer", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|out|ott", "nov", "dec|dez|dic",
)  # fmt: skip
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? *([AaPp]\.?[Mm]\b\.?)? *([A-Z]{1,5}\b)? *([+-]\d\d?:?(\d\d)?\b)?"
_CODE = r"[A-Za-z#]+[-_/]?\d+[-_/]\d+[-_/]\d"  # INV-2025-03-14
_IN_DIGITS = r"(19|20)\d{6}|\d+\. ?\d\d?\. ?\d\d(\d\d)?\.? *"
_SERIAL_ZERO = date(1899, 12, 30)
_EPOCH = date(1970, 1, 1)
_TYPO_SHARE = 0.02
ORDERS = {order: label.lower() for order, label in ANSWERS["date_order"].items()}


def day_text_sql(cell: str) -> str:
    """The cell without its time of day, so that a timestamp's day is the day as written."""
    return rf"""CASE
        WHEN {cell} LIKE '____-__-__%' THEN left({cell}, 10)
        WHEN {cell} LIKE '__.__.____' OR {cell} LIKE '__/__/____' THEN {cell}
        WHEN contains({cell}, ':') THEN regexp_replace({cell}, '{_TIME}', ' ')
        WHEN regexp_full_match({cell}, '\d{{5}}[.,]\d+') THEN left({cell}, 5)
        WHEN regexp_full_match({cell}, '(19|20)\d{{6}}(T?\d{{6}}Z?|\.0)') THEN left({cell}, 8)
        WHEN regexp_full_match({cell}, '1\d{{9}}(\d{{3}}|\.\d+)?')
            THEN CAST(DATE '1970-01-01' + CAST(CAST(left({cell}, 10) AS BIGINT) // 86400 AS INTEGER) AS VARCHAR)
        ELSE {cell} END"""


def parse_day(text: str, order: str) -> date | None:
    """Read one date. `order` matters only where the text itself leaves it open.

    >>> parse_day("03/01/25", "dmy"), parse_day("Oct 7, 2025", "dmy"), parse_day("31/31/2025", "dmy")
    (datetime.date(2025, 1, 3), datetime.date(2025, 10, 7), None)
    """
    if len(text) > 60:
        return None
    if re.fullmatch(r"[2-7]\d{4}", text):
        return _SERIAL_ZERO + timedelta(int(text))
    text = re.sub(r"^(\d+[./-]\w+[./-]\d+)[ ,T].*", r"\1", text)  # a time without a colon, such as 10h30
    packed = re.fullmatch(r"((?:19|20)\d\d)(0\d|1[0-2])(\d\d)|(\d\d)(\d\d)((?:19|20)\d\d)", text)
    parts = list(filter(None, packed.groups())) if packed else re.findall(r"\d+", text)
    words = [squash(word) for word in re.findall(r"[^\W\d_]{3,}", text)]
    months = [str(i) for word in words for i, names in enumerate(_MONTHS, 1) if re.match(names, word)]
    if len(parts) == 2 and months:  # the last month word, as "mar." may be a Tuesday
        order, parts = "dmy", [parts[0], months[-1], parts[1]]
    if len(parts) != 3 or any(len(part) not in (1, 2, 4) for part in parts) or re.match(_CODE, text):
        return None
    fields = dict(zip("ymd" if len(parts[0]) == 4 else order, parts, strict=True))
    year = int(fields["y"])
    if len(fields["y"]) == 2:
        year += 2000 if year < 70 else 1900
    try:
        found = date(year, int(fields["m"]), int(fields["d"]))
    except (ValueError, OverflowError):
        return None
    return found if found > _EPOCH else None  # systems write 1900 or 1970 for "no date"


def is_day(text: str) -> bool:
    """Whether a cell can only be a date. A bare number is one only under a header that says so."""
    text = re.sub(_TIME, " ", text[:80])
    if re.fullmatch(r"[-+]?[\d.,' ]+", text) and not re.fullmatch(_IN_DIGITS, text):
        return False
    return any(parse_day(text, order) for order in ORDERS)


def day_shaped(text: str) -> bool:
    """Whether a cell can be a date, counting spreadsheet serial numbers and Unix times."""
    return is_day(text) or bool(re.fullmatch(r"[2-7]\d{4}([.,]\d+)?|\d{8}(\.0|T?\d{6}Z?)?|1\d{9}(\d{3}|\.\d+)?", text))


def learn_order(
    header: str, rows_by_text: dict[str, int], chosen: str | None, beside: Mapping[str, list[str]]
) -> str | None:
    """Day or month first, decided once from the whole column. None when it makes no difference.

    `rows_by_text` is in the order in which the file first has each date. `beside` has some of every column's cells.
    """
    doubtful = [text for text in rows_by_text if not re.match(r"\d{4}\D", text)]
    readings = {text: (parse_day(text, "dmy"), parse_day(text, "mdy")) for text in doubtful}
    only = {
        "dmy": [text for text, (dmy, mdy) in readings.items() if dmy and not mdy],
        "mdy": [text for text, (dmy, mdy) in readings.items() if mdy and not dmy],
    }
    both = [(text, dmy, mdy) for text, (dmy, mdy) in readings.items() if dmy and mdy and dmy != mdy]
    if chosen == "ymd" or (not chosen and _year_comes_first(header, rows_by_text)):
        return "ymd"
    rows = {order: sum(rows_by_text[text] for text in texts) for order, texts in only.items()}
    likely, other = sorted(rows, key=lambda order: -rows[order])
    if rows[other] > _TYPO_SHARE * rows[likely] and not chosen:
        raise Question.between(
            f"{quoted(header)} mixes dates that are day first, such as {quoted(only['dmy'][0])}, with dates that "
            f"are month first, such as {quoted(only['mdy'][0])}. Export it again with one date format, or pick "
            "one and the rows that do not fit it are left out.",
            "date_order",
            {"dmy": "Day first", "mdy": "Month first"},
        )
    if rows[likely]:
        if chosen == other and rows[other] <= _TYPO_SHARE * rows[likely]:
            raise SegmentationError(
                f"The dates in {quoted(header)} cannot be {ORDERS[other]}: one is {quoted(only[likely][0])}. "
                f"Set the date order to {ORDERS[likely]} ({likely})."
            )
        return chosen or likely
    if both and not chosen:
        raise Question(_day_or_month(header, both[0][0], list(rows_by_text), beside))
    return chosen


def _day_or_month(header: str, example: str, texts: list[str], beside: Mapping[str, list[str]]) -> Doubt:
    days = {order: [found for text in texts if (found := parse_day(text, order))] for order in ("dmy", "mdy")}
    in_line = [order for order, own in days.items() if own in (sorted(own), sorted(own, reverse=True))]
    # A spreadsheet that took the dates for text has sorted them by their first number.
    by_date = len(texts) > 5 and texts not in (sorted(texts), sorted(texts, reverse=True))
    cells = [cell for values in beside.values() for cell in values[:100]]
    slashed = [parts for cell in cells if (parts := re.match(r"(\d\d?)[/.-](\d\d?)[/.-]\d\d", cell))]
    witnesses = (
        [order for order, own in days.items() if max(own) <= date.today()],
        in_line * by_date,  # exports are sorted by date
        [order for order, at in (("dmy", 1), ("mdy", 2)) if any(12 < int(parts[at]) < 32 for parts in slashed)],
        ["dmy"] * ("." in example or any(re.fullmatch(r"\d+,\d\d|.*[€£₹].*|EUR|GBP", cell) for cell in cells)),
    )
    likely = next((orders[0] for orders in witnesses if len(orders) == 1), None)
    answers = (
        Answer(
            f"{day(parse_day(example, order) or own[0])}: {ORDERS[order]}",
            {"date_order": order},
            f"the dates run from {day(min(own))} to {day(max(own))}{', in order' * (in_line == [order])}",
            proposed=order == likely,
        )
        for order, own in days.items()
    )
    text = f"Every date in {quoted(header)} fits both day first and month first. Which date is {quoted(example)}?"
    return Doubt("date_order", text, tuple(answers))


def _year_comes_first(header: str, texts: Iterable[str]) -> bool:
    """25-03-14 also reads as a day in 2014, but no shop has few days and many years."""
    short = [found for text in texts if (found := re.fullmatch(r"(\d\d)\D\d\d\D(\d\d) *", text))]
    first, last = ({int(found[group]) for found in short} for group in (1, 2))
    if len(last) > max(12, 2 * len(first)):
        return True
    if short and max(first) - min(first) < 5 and max(last) - min(last) > 10 and max(last) <= 31:
        readings = {order: parse_day(short[0][0], order) for order in ORDERS}
        raise Question.between(
            f"The dates in {quoted(header)} may start with the day or the year. Which date is {quoted(short[0][0])}?",
            "date_order",
            {order: f"{day(found)}: {ORDERS[order]}" for order, found in readings.items() if found} or ORDERS,
            "ymd",  # a few years and many days, rather than a few days over many years
        )
    return False
