"""Finds swapped dates and files in cents, in the table `lines`.

An answer says to mend what the evidence shows, so one that is remembered does no harm to next month's sound file.
"""

from bisect import bisect_right
from datetime import date

from segmentation.common import formatting
from segmentation.common.database import Database
from segmentation.common.formatting import count, listed, quoted
from segmentation.errors import Answer, Doubt
from segmentation.intake.values.mends import TURNS, Mends, Turn, turned
from segmentation.shop.choices import Choices

_FEWEST_DAYS = 12
_OTHER_UNIT = 30


def find_harm(database: Database, names: list[str], choices: Choices, sample: str) -> tuple[Mends, list[Doubt]]:
    """The mends that the choices allow, and doubts about the rest.

    `names` are the files', and `sample` is SQL for the rows to look at.
    """
    turn, about_dates = _turned_dates(database, choices, sample) if choices.swapped_dates != "keep" else (None, None)
    several = len(names) > 1 and choices.file_in_cents != "keep"
    in_cents, about_units = _other_units(database, names, choices, sample) if several else ((), None)
    mends = Mends(turn if choices.swapped_dates else None, in_cents if choices.file_in_cents else ())
    doubts = (not mends.in_cents and about_units, not mends.turn and about_dates)
    return mends, [doubt for doubt in doubts if doubt]


def mend_notes(mends: Mends, names: list[str]) -> list[str]:
    notes = ["The dates that a spreadsheet had swapped are turned back."] * bool(mends.turn)
    return notes + [
        f"The money in {quoted(names[file])} is in cents, and is divided by 100." for file in mends.in_cents
    ]


def _other_units(
    database: Database, names: list[str], choices: Choices, sample: str
) -> tuple[tuple[int, ...], Doubt | None]:
    """One of several files may be in cents, or in a currency that it does not name."""
    found = database.rows(
        f"""SELECT file, CAST(median(amount) AS DOUBLE) AS usual, bool_and(amount = round(amount)) FROM lines
        WHERE fault IS NULL AND amount > 0 AND {sample} GROUP BY file HAVING count(*) >= 10 ORDER BY usual, file"""
    )
    large = [(file, usual / found[0][1], whole) for file, usual, whole in found if usual > _OTHER_UNIT * found[0][1]]
    if not large:
        return (), None
    low, high = (choices.money(found[end][1]) for end in (0, -1))
    files = tuple(sorted(file for file, *_ in large))
    shown, may_be_cents = listed([quoted(names[file]) for file in files]), all(whole for *_, whole in large)
    is_likely = all(50 < times < 200 for _, times, _ in large)
    effect = f"a typical amount there is {choices.money(found[-1][1] / 100)}"
    divided = [Answer(f"Divide the money in {shown} by 100", {"file_in_cents": "divide"}, effect, is_likely)]
    return files * may_be_cents, Doubt(
        "other-units",
        f"A typical amount is {low} in {quoted(names[found[0][0]])} and {high} in {quoted(names[found[-1][0]])}. "
        "Is one in cents? If it is in another currency, they cannot be added up: export them alike.",
        (*divided * may_be_cents, Answer("They are in the same money", effect="all amounts are added as they are")),
    )


def _turned_dates(database: Database, choices: Choices, sample: str) -> tuple[Turn | None, Doubt | None]:
    """A spreadsheet reads the dates up to the 12th in its own order, and leaves the others. Order numbers show it."""
    by_order = "order" in choices.columns
    number = r"TRY_CAST(regexp_extract(order_id, '(\d+)\D*$', 1) AS DOUBLE)" if by_order else "NULL"
    for place, against in ((number, "the order numbers"), ("line", "the order of the rows")):
        found = database.rows(
            f"""SELECT day, min({"order_id" if by_order else "NULL"}) FROM lines
            WHERE day NOTNULL AND CASE WHEN {sample} THEN {place} END NOTNULL
            GROUP BY day ORDER BY median({place}), day"""
        )
        for ordered in (found, found[::-1]) if place == "line" else (found,):
            turn, astray = _turn([day for day, _ in ordered])
            if not astray:
                continue
            day, order = next(each for each in ordered if each[0] in astray)
            answers = [Answer("The dates are right as they are", effect="no date is changed")]
            if turn:
                first, *_, last = sorted(turned(each, turn) for each, _ in ordered)
                effect = f"the orders run from {formatting.day(first)} to {formatting.day(last)}, in order"
                answers.insert(0, Answer("Turn the dates back", {"swapped_dates": "restore"}, effect, proposed=True))
            return turn, Doubt(
                "dates-out-of-order",
                f"The dates in {quoted(choices.columns['date'][0])} run against {against}, on "
                f"{count(len(astray), 'day')}. {f'Order {quoted(order)}' if order else 'One'} says "
                f"{formatting.day(day)}, where {formatting.day(astray[day])} would fit. A spreadsheet has probably "
                "swapped day, month or year. The surest way is to export the file again, and to open it here "
                "without saving it in Excel.",
                tuple(answers),
            )
    return None, None


def _turn(days: list[date]) -> tuple[Turn | None, dict[date, date]]:
    """The days that fall into line once they are turned back, if that puts nearly all of them in line.

    The turn comes with them if it can be made on every date alike. Otherwise only part of the file was harmed.
    """
    if len(days) < _FEWEST_DAYS or (as_written := len(_longest_run([[day] for day in days]))) > 0.95 * len(days):
        return None, {}
    for turn in TURNS:
        run = _longest_run([[day, turned(day, turn)] for day in days])
        # Any two runs of days fall into line once one of them is scattered over the years, which mends nothing.
        scattered = max(run.values()) - min(run.values()) > 1.5 * (max(days) - min(days))
        if len(run) >= 0.9 * len(days) and len(run) - as_written >= max(3, 0.05 * len(days)) and not scattered:
            alike = len(_longest_run([[turned(day, turn)] for day in days])) >= 0.98 * len(run)
            return turn if alike else None, {days[i]: day for i, day in sorted(run.items()) if day != days[i]}
    return None, {}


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
