"""Numbers in any spelling, as DuckDB SQL. Only a value such as 1.234 needs to know the decimal mark."""

import re

from segmentation.common.formatting import SIGNS
from segmentation.shop.vocabulary import CURRENCY_CODES

MONEY_TYPE = "DECIMAL(18, 6)"

_SPACES = " \u00a0\u202f\u2009"
_MINUS = "−–-"
_CURRENCY = (
    rf"(?:[a-z]{{0,3}}[$€£¥₹₩₽₺₪₫฿₱₦₴]|{CURRENCY_CODES}|(?:kr|s?fr|rs|rp|r)\.?|zł|kč|ft|lei|rm|円|元|euros?|dollars?)"
)
_UNIT = rf"(?:{_CURRENCY}|%|days?|orders?|tage?|jours?|d[ií]as?|giorni|dagen)"


def _spelling(decimal: str, thousands: str) -> str:
    gap = f"[{_SPACES}]*"
    groups = rf"[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}'’]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    digits = rf"(?:(?:{groups}|\d+)(?:[{decimal}](?:\d*|[{_MINUS}]))?|[{decimal}]\d+)"
    before = rf"[(+{_MINUS}]?{gap}(?:{_CURRENCY}{gap}[(+{_MINUS}]?)?{gap}"
    return rf"(?i){before}{digits}{gap}[){_MINUS}]?{gap}(?:{_UNIT})?\)?"


_DURATION = r"\d+ days?,? \d\d?:\d\d:\d\d(\.\d+)?"  # as pandas writes a recency; the whole days count
SPELLINGS = {"point": _spelling(".", ","), "comma": _spelling(",", ".")}
LEDGER_SIDE = r"(?i)([.,]\d\d) ?(CR|DR)\.?$"


def is_number(text: str) -> bool:
    """
    >>> [is_number(text) for text in ("1 234,56 €", "($0.95)", "1e3", "12k", "C12")]
    [True, True, True, False, False]
    """
    patterns = (r"[-+]?\d+([.,]\d+)?[eE][-+]?\d+", _DURATION, *SPELLINGS.values())
    text = re.sub(LEDGER_SIDE, r"\1", text[:50]) if text[-1:] in "Rr." else text
    return len(text) < 50 and any(re.fullmatch(pattern, text) for pattern in patterns)


def decimal_mark_of(text: str) -> str | None:
    """The decimal mark that a value proves, if any."""
    fitting = [mark for mark, pattern in SPELLINGS.items() if len(text) < 50 and re.fullmatch(pattern, text)]
    return fitting[0] if len(fitting) == 1 else None


def to_float(text: str, decimal: str) -> float:
    """A cell's number, or NaN. It serves to judge a column: what is counted is read by `number_sql`.

    >>> to_float("(1.234,50 €)", "comma"), to_float("$1,234.50", "point"), to_float("20%", "point")
    (-1234.5, 1234.5, 20.0)
    """
    mark = "." if (decimal_mark_of(text) or decimal) == "point" else ","
    digits = re.sub(rf"[A-Za-z]\.|[^0-9{mark}]", "", text).replace(",", ".")
    if not (is_number(text) and re.fullmatch(r"\d+\.?\d*|\.\d+", digits)):
        return float("nan")
    return -float(digits) if re.search(rf"\(|(?<![.,])[{_MINUS}]", text) else float(digits)


def fits_sql(cell: str, decimal: str) -> str:
    pattern = SPELLINGS[decimal].replace("'", "''")
    return f"regexp_full_match({cell}, '{pattern}')"


def ambiguous_sql(cell: str) -> str:
    """True for 1.234 and 1,234. LIKE goes first because it is far cheaper than the patterns."""
    return f"""CASE WHEN {cell} LIKE '%.___%' OR {cell} LIKE '%,___%'
        THEN regexp_matches({cell}, '\\d[.,]\\d{{3}}')
        AND {fits_sql(cell, "point")} AND {fits_sql(cell, "comma")} END"""


def number_sql(cell: str, decimal: str, sql_type: str) -> str:
    """The cell's value, or NULL. A value that fits only the other decimal mark is read by that one."""

    def dressed(mark: str) -> str:
        sign = "." if mark == "point" else ","
        digits = rf"replace(regexp_replace({cell}, '[A-Za-z]\.|[^0-9{sign}]', '', 'g'), ',', '.')"
        negative = rf"regexp_matches(regexp_replace({cell}, '\d[.,][{_MINUS}]', ''), '[({_MINUS}]')"  # 5.- is five
        value = f"TRY_CAST({digits} AS {sql_type})"
        return f"WHEN {fits_sql(cell, mark)} THEN CASE WHEN {negative} THEN -{value} ELSE {value} END"

    plain = f"TRY_CAST({cell} AS {sql_type})"
    # Accounting formats write zero as a dash.
    dash = f"WHEN regexp_full_match({cell}, '(?i){_CURRENCY}? *[{_MINUS}] *{_CURRENCY}?') THEN 0"
    days = f"WHEN regexp_full_match({cell}, '{_DURATION}') THEN TRY_CAST(split_part({cell}, ' ', 1) AS {sql_type})"
    if decimal == "point":
        return f"COALESCE({plain}, CASE {dressed('point')} {dressed('comma')} {dash} {days} END)"
    swapped = f"CASE WHEN NOT contains({cell}, '.') THEN TRY_CAST(replace({cell}, ',', '.') AS {sql_type}) END"
    return f"COALESCE({swapped}, CASE {dressed('comma')} {dressed('point')} {dash} {days} END, {plain})"


def currency_mark_sql(cell: str) -> str:
    """What is left of an amount without its digits and sign. Of `$5 CAD` that is `$ CAD`."""
    return f"trim(regexp_replace({cell}, '[0-9.,()+''’{_SPACES}{_MINUS}]+', ' ', 'g'))"


def currency_of(mark: str) -> str | None:
    """
    >>> currency_of("€"), currency_of("usd"), currency_of("$"), currency_of("$ CAD"), currency_of("about")
    ('EUR', 'USD', '$', 'CAD', None)
    """
    mark = max(mark.split(" "), key=len)
    if not re.fullmatch(f"(?i){_CURRENCY}", mark):
        return None
    # Many currencies share $ and ¥, so these stay as they are written.
    codes = {sign: code for code, sign in SIGNS.items() if sign not in "$¥"}
    codes |= {"US$": "USD", "EURO": "EUR", "EUROS": "EUR"} | dict.fromkeys(["FR", "FR.", "SFR", "SFR."], "CHF")
    return codes.get(mark.upper(), mark.upper() if re.fullmatch(CURRENCY_CODES, mark.upper()) else mark)
