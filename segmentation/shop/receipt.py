"""Accounts for every row and every cent of the file."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from segmentation.common.formatting import count, quoted

BROKEN = "Does not fit the header's columns"
LATER = "After the as-of date"


@dataclass(frozen=True)
class LeftOut:
    reason: str
    rows: int
    amount: Decimal


@dataclass(frozen=True)
class Match:
    """How the rows of one table met those of another. With no `other`, the table is not used."""

    table: str
    rows: int
    other: str | None = None
    by: str = ""
    matched: int = 0
    other_unmatched: int = 0

    @property
    def sentence(self) -> str:
        """
        >>> Match("“lines”", 10, "“orders”", "order_id", 9, 2).sentence
        '9 of 10 rows of “lines” found a match in “orders” by “order_id”. 2 rows there have none.'
        """
        if not self.other:
            return f"Not used: {self.table}, with {count(self.rows, 'row')}."
        said = f"{self.matched:,} of {count(self.rows, 'row')} of {self.table} found a match in {self.other}"
        idle = f" {count(self.other_unmatched, 'row')} there {'has' if self.other_unmatched == 1 else 'have'} none."
        return said + f" by {quoted(self.by)}" * bool(self.by) + "." + idle * bool(self.other_unmatched)


@dataclass(frozen=True)
class Receipt:
    rows: int
    amount: Decimal
    rows_used: int
    amount_used: Decimal
    left_out: tuple[LeftOut, ...]

    @classmethod
    def of(cls, totals: list[tuple[str | None, int, Decimal]]) -> "Receipt":
        """From the rows and exact money for each reason. The rows that are used have no reason.

        >>> receipt = Receipt.of([(None, 2, Decimal("1.004")), ("No date", 1, Decimal("2.004"))])
        >>> str(receipt.amount), str(receipt.amount_used), str(receipt.left_out[0].amount)
        ('3.01', '1.00', '2.01')
        """
        whole = _cents(sum((amount for _, _, amount in totals), Decimal()))
        rows_used, used = next(
            ((rows, _cents(amount)) for reason, rows, amount in totals if not reason), (0, Decimal())
        )
        lines = [LeftOut(reason, rows, _cents(amount)) for reason, rows, amount in totals if reason and rows]
        lines.sort(key=lambda line: (-abs(line.amount), -line.rows, line.reason))
        if lines:  # rounding each line can lose a cent, which the largest takes back
            lines[0] = replace(lines[0], amount=whole - used - sum(line.amount for line in lines[1:]))
        return cls(sum(rows for _, rows, _ in totals), whole, rows_used, used, tuple(lines))


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
