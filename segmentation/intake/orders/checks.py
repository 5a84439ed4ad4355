"""Checks on the result of a reading, before it is shown. Each is portable SQL on `marked`.

One pass adds up each day. The dearer queries run only when those totals leave room for a fault.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise

from segmentation.common import formatting
from segmentation.common.formatting import count, percent, quoted
from segmentation.errors import Answer, Doubt
from segmentation.intake.cell_sql import Queries
from segmentation.intake.filters.digests import digest
from segmentation.shop.choices import Choices, has_money

_FEWEST_ROWS, _FEWEST_CUSTOMERS = 20, 20
"""Among fewer, anything may be the largest by far."""
_LARGEST_LOOKED_AT = 8
_LONG_SILENCE, _NEARLY_A_YEAR, _MOST_STRAYS = 90, 270, 5
_ABSURD = 100
"""Times the largest usual amount. No order is that large."""


@dataclass(frozen=True)
class Day:
    day: date
    rows: int
    net: float
    moved: float
    """Money in either direction."""
    largest: float
    paid_rows: int
    negative_rows: int


def daily_totals(database: Queries) -> list[Day]:
    found = database.rows(
        """SELECT day, COUNT(*), SUM(net), SUM(ABS(net)), MAX(ABS(net)), COUNT(amount) - COUNT(NULLIF(amount, 0)),
            COUNT(CASE WHEN amount < 0 THEN 1 END)
        FROM marked WHERE reason IS NULL GROUP BY day ORDER BY day"""
    )
    return [
        Day(day, rows, float(net or 0), float(moved or 0), float(largest or 0), rows - zeros, negative)
        for day, rows, net, moved, largest, zeros, negative in found
    ]


def mostly_negative(days: list[Day], choices: Choices) -> Iterator[Doubt]:
    """No shop refunds more often than it sells."""
    negative, paid = sum(each.negative_rows for each in days), sum(each.paid_rows for each in days)
    net = sum(each.net for each in days)
    if not choices.sales_are and negative >= _FEWEST_ROWS / 2 and 2 * negative > paid and net < 0:
        yield Doubt(
            "sales_are",
            f"{negative:,} of the {paid:,} amounts are negative, as in some ledgers. Are those the sales?",
            (
                Answer(
                    "Sales are negative here",
                    {"sales_are": "negative"},
                    f"{count(negative, 'row')} are purchases, and the spend is {choices.money(-net)}",
                    proposed=negative > 0.8 * paid,
                ),
                Answer("They are refunds", {"sales_are": "positive"}, f"the spend is {choices.money(net)}"),
            ),
        )


def stray_days(database: Queries, days: list[Day], choices: Choices) -> Iterator[Doubt]:
    """One mistyped year makes every customer look gone if it is late, and the shop look old if it is early."""
    # A shop's first orders may well be months apart, so only a gap of about a year tells at that end.
    early = _beyond_a_gap(days[::-1], _MOST_STRAYS, _NEARLY_A_YEAR)
    if late := _beyond_a_gap(days, early, _LONG_SILENCE):
        yield _stray_day(database, days[-late:], days[-late - 1].day, choices)
    if early:
        yield _stray_day(database, days[early - 1 :: -1], days[early].day, choices)


def _beyond_a_gap(days: list[Day], passed_over: int, shortest: int) -> int:
    """How many of the last days lie far from the rest. The first gaps, which may be strays' too, are `passed_over`."""
    rows = sum(each.rows for each in days)
    gaps = [abs((later.day - earlier.day).days) for earlier, later in pairwise(days)]
    for start in range(max(10, len(days) - _MOST_STRAYS), len(days) * (rows >= _FEWEST_ROWS)):
        is_far = gaps[start - 1] > max(shortest, 3 * max(gaps[passed_over : start - 1]))
        if is_far and sum(each.rows for each in days[start:]) <= max(10, 0.02 * rows):
            return len(days) - start
    return 0


def _stray_day(database: Queries, strays: list[Day], edge: date, choices: Choices) -> Doubt:
    """`strays` end with the farthest, and `edge` is the usual day nearest to them."""
    farthest, rows = strays[-1].day, sum(each.rows for each in strays)
    [(order,)] = database.rows(
        f"SELECT MIN({_order_sql(choices)}) FROM marked WHERE reason IS NULL AND day = CAST('{farthest}' AS DATE)"
    )
    when, ends, side, grows = (
        ("late", "end", "after", "every recency") if farthest > edge else ("early", "start", "before", "the history")
    )
    return Doubt(
        f"{when}-date-{farthest}",
        f"{_named(order)} is dated {formatting.day(farthest)}, while all but {count(rows, 'row')} {ends} on "
        f"{formatting.day(edge)}. Is that date a mistake?",
        (
            Answer(
                f"Leave out what is dated {side} {formatting.day(edge)}",
                {"skip_day": tuple(str(each.day) for each in strays)},
                f"{choices.effect(rows, sum(each.net for each in strays))} left out",
                proposed=True,
            ),
            Answer("The date is right", effect=f"{grows} grows by up to {count(abs((farthest - edge).days), 'day')}"),
        ),
    )


def stray_amounts(database: Queries, days: list[Day], choices: Choices) -> Iterator[Doubt]:
    """A few rows that dwarf all the others and hold much of the money. An order and its reversal cancel out."""
    moved = sum(each.moved for each in days)
    if (
        not moved
        or sum(each.paid_rows for each in days) < _FEWEST_ROWS
        or max(each.largest for each in days) < 0.02 * moved
    ):
        return
    found = database.rows(
        f"""SELECT net, amount, COUNT(*), MIN(customer) FROM marked WHERE reason IS NULL AND net <> 0
        GROUP BY net, amount ORDER BY ABS(net) DESC, net, amount LIMIT {_LARGEST_LOOKED_AT}"""
    )
    sizes = [abs(float(net)) for net, *_ in found]
    for few in range(len(sizes) - 1, 0, -1):
        large, jump = found[:few], sizes[few - 1] / sizes[few]
        share = sum(abs(float(net)) * rows for net, _, rows, _ in large) / moved
        rare = sum(rows for _, _, rows, _ in large) < _LARGEST_LOOKED_AT or jump > _ABSURD
        if rare and ((share > 0.1 and jump > 10) or (share > 0.5 and jump > 5)):
            reversed_ = {(-net, rows, customer) for net, _, rows, customer in found}
            for net, amount, rows, customer in large:
                if (net, rows, customer) not in reversed_:
                    yield _large_amount(database, amount, rows, float(net), sizes[few], moved, choices)
            return


def _large_amount(
    database: Queries, amount: Decimal, rows: int, net: float, usual: float, moved: float, choices: Choices
) -> Doubt:
    written, effect = f"{amount.normalize():f}", choices.effect(rows, rows * net)
    [(day, order)] = database.rows(
        f"""SELECT day, {_order_sql(choices)} FROM marked WHERE reason IS NULL AND amount = {written}
        ORDER BY 1, 2 LIMIT 1"""
    )
    others = f", like {count(rows - 1, 'other row')}" if rows > 1 else ""
    # A slip loses its decimal mark, or is a code or a row of nines. A wholesale order has cents like any other.
    is_real = 0 < net < _ABSURD / 3 * usual and amount % 1 != 0 and len(set(written) - {"."}) > 1
    return Doubt(
        f"large-amount-{day}-{abs(net):.0f}",
        f"{_named(order)}, of {formatting.day(day)}, is for {choices.money(net)}{others}: "
        f"{percent(rows * abs(net) / moved)} of all the money, where the largest usual amount is "
        f"{choices.money(usual)}. Is that a mistake?",
        (
            Answer("Leave it out", {"skip_amount": (written,)}, f"{effect} left out", proposed=not is_real),
            Answer("The amount is right", effect=f"{effect} kept", proposed=is_real),
        ),
    )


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
        effect = choices.effect(own_rows, float(spend))
        share = (
            f"{percent(abs(float(spend)) / moved)} of the money" if by_money else f"{percent(own_rows / rows)} of all"
        )
        # A wholesale buyer has large rows. The till has very many ordinary ones.
        is_real = spend >= 0 and own_rows < 0.3 * rows
        yield Doubt(
            f"large-customer-{digest(customer)[-6:]}",
            f"The customer {quoted(customer)} has {effect}: {share}. It may stand for all walk-in buyers, or for "
            "the shop itself. Is it one real customer?",
            (
                Answer("It is one customer", effect=f"{effect} kept", proposed=is_real),
                Answer("Leave it out", {"skip_customer": (customer,)}, f"{effect} left out", proposed=not is_real),
            ),
        )


def _order_sql(choices: Choices) -> str:
    return "order_id" if "order" in choices.columns else "CAST(NULL AS VARCHAR)"


def _named(order: str | None) -> str:
    return f"Order {quoted(order)}" if order else "A row"
