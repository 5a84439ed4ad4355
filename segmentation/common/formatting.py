"""Numbers, money and dates as an analyst writes them."""

import math
from collections.abc import Sequence
from datetime import date

SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "BRL": "R$"}


def number(value: float) -> str:
    """Whole from 100 up, three significant digits below.

    >>> number(2975.4), number(7.94), number(2.0), number(0.01234)
    ('2,975', '7.94', '2', '0.0123')
    """
    if math.isnan(value):
        return "–"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:.3g}"


def about(value: float, digits: int = 2) -> float:
    """As many digits as an estimate knows.

    >>> about(2_194_521), about(8.46), about(2_194_521, 3)
    (2200000.0, 8.5, 2190000.0)
    """
    return float(f"{value:.{digits}g}")


def compact(value: float) -> str:
    """
    >>> compact(6_300_000), compact(12_345), compact(999_999), compact(950)
    ('6.3M', '12.3k', '1M', '950')
    """
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size * 0.9995:
            return f"{number(value / size)}{letter}"
    return number(value)


def money(value: float, currency: str | None, *, cents: bool = False, short: bool = False) -> str:
    """A sign appears only when the file or the analyst gave a currency.

    >>> money(-2975.4, "GBP"), money(12.5, None), money(1200, "CHF", cents=True), money(0.004, None)
    ('-£2,975', '12.50', 'CHF 1,200.00', '0.004')
    """
    if math.isnan(value):
        return "–"
    size = abs(value)
    if cents or (not short and 0.01 <= size < 100 and size != round(size)):
        digits = f"{size:,.2f}"
    else:
        digits = compact(size) if short else number(size)
    sign = SIGNS.get(currency or "", currency or "")
    return f"{'-' if value < 0 else ''}{sign}{' ' if sign.isalpha() else ''}{digits}"


def percent(share: float) -> str:
    """Never rounds some to none, or most to all.

    >>> percent(0.244), percent(0.001), percent(0.999), percent(0)
    ('24%', '<1%', '>99%', '0%')
    """
    if math.isnan(share):
        return "–"
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{_whole_percent(share)}%"


def _whole_percent(share: float) -> int:
    return math.floor(share * 100 + 0.5)  # `round` would take 32.5 down


def count(amount: float, noun: str) -> str:
    """
    >>> count(1, "order"), count(1200, "row")
    ('1 order', '1,200 rows')
    """
    return f"{number(amount)} {noun}{'' if amount == 1 else 's'}"


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def listed(items: Sequence[str], last: str = "and", most: int = 8) -> str:
    """
    >>> listed(["a", "b", "c"]), listed(["a", "b", "c"], most=1)
    ('a, b and c', 'a and 2 more')
    """
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(text: str) -> str:
    """A value from the analyst's file, short enough for a message."""
    text = " ".join(text.split())
    return f"“{text[:57]}…”" if len(text) > 60 else f"“{text}”"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def cut_short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def shortened(name: str, most: int = 30) -> str:
    """Cut in the middle, since long names often differ at the end.

    >>> shortened("Lapsed buyers of high spend", 20)
    'Lapsed buy…igh spend'
    """
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - (most + 1) // 2 :]}"


def customers_of(segment: str) -> str:
    """
    >>> customers_of("VIP"), customers_of("Quiet, low spend")
    ('VIP customers', '“Quiet, low spend” customers')
    """
    return f"{f'“{segment}”' if ' ' in segment else segment} customers"
