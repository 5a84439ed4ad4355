"""The quoting that keeps users' text out of SQL."""

from collections.abc import Iterable
from datetime import date


def literal(value: str | date) -> str:
    if isinstance(value, date):
        return f"CAST('{value.isoformat()}' AS DATE)"
    return "'" + value.replace("\0", "").replace("'", "''") + "'"


def lowered(text: str) -> str:
    """Letter by letter, as SQL lowers text: Python alone has a final sigma, and two letters for İ."""
    return "".join(letter.lower()[0] for letter in text)


def literals(values: Iterable[str]) -> str:
    return ", ".join(map(literal, values))


def double(value: float) -> str:
    """Without an exponent, engines take a number for a decimal, and round what is computed from it."""
    written = repr(float(value))
    return written if "e" in written else f"{written}e0"


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'
