"""Checks on the result of a reading, before it is shown. Each is portable SQL on `marked`.

One pass adds up each day. The dearer queries run only when those totals leave room for a fault.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from segmentation.common import formatting
from segmentation.common.formatting import count, percent, quoted
from segmentation.errors import Answer, Doubt
from segmentation.intake.cell_sql import Queries
from segmentation.intake.digests import digest
from segmentation.shop.choices import Choices, has_money

_FEWEST_ROWS, _FEWEST_CUSTOMERS = 20, 20
"""Among fewer, anything may be the largest by far."""
_LARGEST_LOOKED_AT = 8
_LONG_SILENCE = 90
_ABSURD = 100
"""Times the largest usual amount. Below that, one wholesale order is as likely as a slip."""


@dataclass(frozen=True)
class Day:
    day: date
    rows: int
    net: float
    moved: float
    """Money in either direction."""
    largest: float
    paid_rows: int


def daily_totals(database: Queries) -> list[Day]:
    found = database.rows(
        """SELECT day, COUNT(*), SUM(net), SUM(ABS(net)), MAX(ABS(net)), COUNT(amount) - COUNT(NULLIF(amount, 0))
        FROM marked WHERE reason IS NULL GROUP BY day ORDER BY day"""
    )
    return [
        Day(day, rows, float(net or 0), float(moved or 0), float(largest or 0), rows - zeros)
        for day, rows, net, moved, largest, zeros in found
    ]


def stray_days(database: Queries, days: list[Day], choices: Choices) -> Iterator[Doubt]:
    """Recency counts up to the last order, so one mistyped year makes every customer look gone."""
    rows = sum(each.rows for each in days)
    gaps = [(later.day - earlier.day).days for earlier, later in pairwise(days)]
    for start in range(max(10, len(days) - 5), len(days)):
        late, gap, usual = days[start:], gaps[start - 1], max(gaps[: start - 1])
        late_rows = sum(each.rows for each in late)
        if rows < _FEWEST_ROWS or gap <= max(_LONG_SILENCE, 3 * usual) or late_rows > max(10, 0.02 * rows):
            continue
        last, before = late[-1].day, days[start - 1].day
        [(order,)] = database.rows(
            f"SELECT MIN({_order_sql(choices)}) FROM marked WHERE reason IS NULL AND day = CAST('{last}' AS DATE)"
        )
        effect = _effect(late_rows, sum(each.net for each in late), choices)
        yield Doubt(
            f"late-date-{last}",
            f"{_named(order)} is dated {formatting.day(last)}, while all but {count(late_rows, 'row')} end on "
            f"{formatting.day(before)}. Is that date a mistake?",
            (
                Answer(
                    f"Leave out what is dated after {formatting.day(before)}",
                    {"skip_day": tuple(str(each.day) for each in late)},
                    f"{effect} left out",
                    proposed=True,
                ),
                Answer(
                    "The date is right", effect=f"every recency grows by up to {count((last - before).days, 'day')}"
                ),
            ),
        )
        return


def stray_amounts(database: Queries, days: list[Day], choices: Choices) -> Iterator[Doubt]:
    """A few rows that dwarf all the others and hold much of the money. An order and its reversal cancel out."""
    moved = sum(each.moved for each in days)
    if (
        not moved
        or sum(each.paid_rows for each in days) < _FEWEST_ROWS
        or max(each.largest for each in days) < 0.02 * moved
    ):
        return
    largest = database.rows(
        f"""SELECT net, amount, day, customer, {_order_sql(choices)} FROM marked WHERE reason IS NULL AND net <> 0
        ORDER BY ABS(net) DESC, day, customer LIMIT {_LARGEST_LOOKED_AT}"""
    )
    sizes = [abs(float(net)) for net, *_ in largest]
    for few in range(len(sizes) - 1, 0, -1):
        share, jump = sum(sizes[:few]) / moved, sizes[few - 1] / sizes[few]
        if not ((share > 0.1 and jump > 10) or (share > 0.5 and jump > 5)):
            continue
        for net, amount, day, customer, order in largest[:few]:
            if not any(other == -net and buyer == customer for other, _, _, buyer, _ in largest):
                effect, absurd = _effect(1, float(net), choices), abs(float(net)) > _ABSURD * sizes[few]
                yield Doubt(
                    f"large-amount-{day}-{abs(net):.0f}",
                    f"{_named(order)}, of {formatting.day(day)}, is for {_money(float(net), choices)}: "
                    f"{percent(abs(float(net)) / moved)} of all the money, where the largest usual amount is "
                    f"{_money(sizes[few], choices)}. Is that a mistake?",
                    (
                        Answer(
                            "Leave it out", {"skip_amount": (f"{amount.normalize():f}",)}, f"{effect} left out", absurd
                        ),
                        Answer("The amount is right", effect=f"{effect} kept"),
                    ),
                )
        return


def outsized_customers(database: Queries, days: list[Day], choices: Choices, sample: str = "TRUE") -> Iterator[Doubt]:
    """One id for all walk-ins, or the shop's own account. `sample` is SQL for the rows to take a first look at."""
    rows, moved = sum(each.rows for each in days), sum(each.moved for each in days)
    by_money = has_money(choices.columns)
    for among in dict.fromkeys([sample, "TRUE"]):
        top = database.rows(
            f"""SELECT customer, n, spend, size / NULLIF(SUM(size) OVER (), 0), COUNT(*) OVER (), largest FROM (
                SELECT customer, COUNT(*) AS n, COALESCE(SUM(net), 0) AS spend, COALESCE(MAX(ABS(net)), 0) AS largest,
                    CAST({"ABS(COALESCE(SUM(net), 0))" if by_money else "COUNT(*)"} AS DOUBLE) AS size
                FROM marked WHERE reason IS NULL AND {among} GROUP BY customer
            ) AS customers ORDER BY size DESC, customer LIMIT 3"""
        )
        if not top or top[0][4] < _FEWEST_CUSTOMERS or not top[0][3]:
            return
        owing = [each for each in top if each[2] < 0 and each[3] > 0.1]
        # One large row has had its own question.
        dwarfing = top[:1] if top[0][3] > 0.4 and top[0][3] > 10 * top[1][3] else []
        if not (found := [each for each in owing or dwarfing if 2 * each[5] <= abs(each[2]) or among != "TRUE"]):
            return
    for customer, own_rows, spend, *_ in found:
        effect = _effect(own_rows, float(spend), choices)
        share = (
            f"{percent(abs(float(spend)) / moved)} of the money" if by_money else f"{percent(own_rows / rows)} of all"
        )
        yield Doubt(
            f"large-customer-{digest(customer)[-6:]}",
            f"The customer {quoted(customer)} has {effect}: {share}. It may stand for all walk-in buyers, or for "
            "the shop itself. Is it one real customer?",
            (
                Answer("It is one customer", effect=f"{effect} kept", proposed=spend >= 0),
                Answer("Leave it out", {"skip_customer": (customer,)}, f"{effect} left out"),
            ),
        )


def _order_sql(choices: Choices) -> str:
    return "order_id" if "order" in choices.columns else "CAST(NULL AS VARCHAR)"


def _named(order: str | None) -> str:
    return f"Order {quoted(order)}" if order else "A row"


def _money(amount: float, choices: Choices) -> str:
    return formatting.money(amount, choices.currency, cents=True)


def _effect(rows: int, amount: float, choices: Choices) -> str:
    return count(rows, "row") + (f", {_money(amount, choices)}" if has_money(choices.columns) else "")
