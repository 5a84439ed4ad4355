"""The checks that need more of a file than `marked`: its other columns, or the order of its rows."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date

from segmentation.common import formatting
from segmentation.common.database import Database, literal
from segmentation.common.formatting import count, percent, quoted
from segmentation.errors import Answer, Doubt
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.orders.checks import Day
from segmentation.intake.orders.counting import NO_AMOUNT
from segmentation.intake.roles import headings
from segmentation.intake.values.numbers import is_number
from segmentation.shop.choices import Choices, has_money

_NOT_MONEY = r"(?i).*(\bid|id$|code|zip|post|phone|year|date|number|\bno\b|\bnr\b|point|weight)"
_FEWEST_DAYS = 12
_OTHER_UNIT = 30
_TURNS: tuple[Callable[[date], tuple[int, int, int]], ...] = (
    lambda day: (day.year, day.day, day.month),
    lambda day: (2000 + day.day, day.year % 100, day.month),  # 01/02/25, month first, taken for 25 Feb 2001
    lambda day: (2000 + day.day, day.month, day.year % 100),
)


def mostly_zero(text: TextTable, database: Database, days: list[Day], choices: Choices) -> Iterator[Doubt]:
    """An amount that most rows lack, beside a column that they have, is a tip or a fee and not the sale."""
    if "amount" not in choices.columns:
        return
    blank = database.row(f"SELECT count(*) FROM marked WHERE amount IS NULL AND reason = {literal(NO_AMOUNT)}")[0]
    rows = sum(each.rows for each in days) + blank
    empty = rows - sum(each.paid_rows for each in days)
    if rows < 10 or 2 * empty <= rows:
        return
    header, taken = choices.columns["amount"][0], {h for headers in choices.columns.values() for h in headers}
    prices = choices.columns.get("price", ())
    sizes = {
        other: _size(text.sample[other])
        for other in text.headers
        if (other in prices or other not in taken)
        and not re.match(_NOT_MONEY, other)
        and text.mostly(other, is_number, 0.9)
    }
    best = max(sizes, key=sizes.__getitem__, default=None)
    if best and sizes[best] > _size(text.sample[header]):
        effect = choices.effect(rows, sum(each.net for each in days))
        yield Doubt(
            "mostly-zero",
            f"{quoted(header)} is zero or blank on {percent(empty / rows)} of the rows, and {quoted(best)} holds more "
            "money. Which is what the customer paid?",
            (
                Answer(
                    f"The amount is {quoted(best)}",
                    {"column:amount": (), "column:price": (best,)} if best in prices else {"column:amount": (best,)},
                    f"such as {', '.join(list(dict.fromkeys(text.sample[best]))[:3])}",
                    proposed=True,
                ),
                Answer(f"The amount is {quoted(header)}", effect=effect),
            ),
        )


def empty_amount(text: TextTable, choices: Choices) -> Iterator[Doubt]:
    """Orders may have no money, but a column for it with nothing in it is a failed export."""
    empty = (header for header in text.headers if headings.names("amount", header) and not text.sample[header])
    if not has_money(choices.columns) and (header := next(empty, None)):
        yield Doubt(
            "empty-amount",
            f"{quoted(header)} is empty. Export the file again with its amounts, or go on without money.",
            (Answer("Go on without money", effect="segments rest on recency and orders", proposed=True),),
        )


def other_units(database: Database, choices: Choices, sample: str) -> Iterator[Doubt]:
    """One of several files may be in cents, or in a currency that it does not name."""
    usual = database.rows(
        f"""SELECT CAST(median(amount) AS DOUBLE) FROM marked WHERE reason IS NULL AND amount > 0 AND {sample}
        GROUP BY file HAVING count(*) >= 10 ORDER BY 1"""
    )
    if usual and usual[-1][0] > _OTHER_UNIT * usual[0][0]:
        low, high = (choices.money(usual[end][0]) for end in (0, -1))
        yield Doubt(
            "other-units",
            f"A typical amount is {low} in one file and {high} in another. If one is in cents or in another currency, "
            "they cannot be added up: export them alike.",
            (Answer("They are in the same money", effect="all amounts are added as they are"),),
        )


def _size(values: Sequence[str]) -> tuple[bool, float]:
    """Whether a column is written like money, and roughly its sum. Numbers under one are rates."""
    wholes = [re.sub(r"\D", "", re.sub(r"[.,]\d\d?\D*$|\.\d{4,}$", "", value)) for value in values]
    cents = sum(bool(re.search(r"[.,]\d\d\D*$", value)) for value in values) > len(values) / 2
    total = float(sum(int(whole[:15] or 0) for whole in wholes))
    return cents and total > 0, total


def turned_dates(database: Database, choices: Choices, sample: str) -> Iterator[Doubt]:
    """A spreadsheet reads the dates up to the 12th in its own order, and leaves the others. Order numbers show it."""
    by_order = "order" in choices.columns
    number = r"TRY_CAST(regexp_extract(order_id, '(\d+)\D*$', 1) AS DOUBLE)" if by_order else "NULL"
    for place, against in ((number, "the order numbers"), ("line", "the order of the rows")):
        found = database.rows(
            f"""SELECT day, count(*), min({"order_id" if by_order else "NULL"}) FROM marked
            WHERE day NOTNULL AND CASE WHEN {sample} THEN {place} END NOTNULL
            GROUP BY day ORDER BY median({place}), day"""
        )
        for ordered in (found, found[::-1]) if place == "line" else (found,):
            if astray := _turned([day for day, *_ in ordered]):
                day, _, order = next(each for each in ordered if each[0] in astray)
                example = f"Order {quoted(order)} says" if order else "One says"
                yield Doubt(
                    "dates-out-of-order",
                    f"The dates in {quoted(choices.columns['date'][0])} run against {against}, on "
                    f"{count(len(astray), 'day')}. {example} {formatting.day(day)}, where "
                    f"{formatting.day(astray[day])} would fit. A spreadsheet has probably swapped day, month or year: "
                    "export the file again, and open it here without saving it in Excel.",
                    (Answer("The dates are right as they are", effect="no date is changed"),),
                )
                return


def _turned(days: list[date]) -> dict[date, date]:
    """The days that fall into line once they are turned back, if that puts nearly all of them in line."""
    if len(days) < _FEWEST_DAYS or (as_written := len(_longest_run([[day] for day in days]))) > 0.95 * len(days):
        return {}
    for turn in _TURNS:
        readings = [[day] for day in days]
        for reading in readings:
            with suppress(ValueError):
                reading.append(date(*turn(reading[0])))
        run = _longest_run(readings)
        # Any two runs of days fall into line once one of them is scattered over the years, which mends nothing.
        scattered = max(run.values()) - min(run.values()) > 1.5 * (max(days) - min(days))
        if len(run) >= 0.9 * len(days) and len(run) - as_written >= max(3, 0.05 * len(days)) and not scattered:
            return {days[place]: day for place, day in sorted(run.items()) if day != days[place]}
    return {}


def _longest_run(readings: list[list[date]]) -> dict[int, date]:
    """The most places whose dates can rise from first to last, each with the one of its readings that does."""
    ends: list[date] = []
    chains: list[tuple] = []
    for place, days in enumerate(readings):
        for day in sorted(set(days), reverse=True):  # the later one first, so that a place is never used twice
            length = bisect_right(ends, day)
            ends[length : length + 1] = [day]
            chains[length : length + 1] = [(place, day, chains[length - 1] if length else None)]
    run, link = {}, chains[-1]
    while link:
        place, run[place], link = link
    return run
