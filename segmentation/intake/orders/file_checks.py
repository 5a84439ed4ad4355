"""The checks that need more of a file than `marked`: its other columns."""

import re
from collections.abc import Iterator, Sequence

from segmentation.common.database import Database, literal
from segmentation.common.formatting import percent, quoted
from segmentation.errors import Answer, Doubt
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.orders.checks import Day
from segmentation.intake.orders.counting import NO_AMOUNT
from segmentation.intake.roles import headings
from segmentation.intake.values.numbers import is_number
from segmentation.shop.choices import Choices, has_money

_NOT_MONEY = r"(?i).*(\bid|id$|code|zip|post|phone|year|date|number|\bno\b|\bnr\b|point|weight)"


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


def _size(values: Sequence[str]) -> tuple[bool, float]:
    """Whether a column is written like money, and roughly its sum. Numbers under one are rates."""
    wholes = [re.sub(r"\D", "", re.sub(r"[.,]\d\d?\D*$|\.\d{4,}$", "", value)) for value in values]
    cents = sum(bool(re.search(r"[.,]\d\d\D*$", value)) for value in values) > len(values) / 2
    total = float(sum(int(whole[:15] or 0) for whole in wholes))
    return cents and total > 0, total
