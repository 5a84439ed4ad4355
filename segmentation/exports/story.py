"""What the report and the deck say. Nothing in it names a customer, or the file."""

import contextlib
import re
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from segmentation.analyses.backtest.arithmetic import Backtest, backtest
from segmentation.analyses.moves import change_wording
from segmentation.analyses.moves.migration import Changes
from segmentation.analyses.overview import wording
from segmentation.analyses.overview.wording import Card
from segmentation.analyses.rules.wording import RuleLines, rule_lines
from segmentation.common import progress
from segmentation.common.formatting import listed
from segmentation.errors import SegmentationError
from segmentation.exports.findings import Findings
from segmentation.segments.fitting import Segmentation
from segmentation.segments.labelling import plain
from segmentation.shop import features, vocabulary
from segmentation.shop.receipt import Receipt

QUICK_ROWS = 1_000_000
"""Up to this many rows, winding the orders back is quick enough to do without being asked."""
_MOST_MOVES = 8

_SCALED = {
    "log": "Long-tailed features were put on a log scale, so that a few huge accounts do not decide the result, "
    "and then each was given the same spread.",
    "standard": "Each feature was given the same spread (z-scores).",
    "minmax": "Each feature was stretched to run from 0 to 1.",
    "none": "The features were not scaled, so the one with the largest numbers counts most.",
}


@dataclass(frozen=True, eq=False)
class Story:
    result: Segmentation
    headline: str
    scope: str
    cautions: list[str]
    cards: list[Card]
    rules: RuleLines
    why_k: str
    backtest: Backtest | None
    changes: Changes | None
    receipt_sentence: str
    receipt: list[tuple[str, ...]]
    """The heading, then the lines."""
    method: str


def tell(findings: Findings) -> Story:
    result = _anonymous(findings.result)
    tested = findings.backtest
    if not tested and result.data.receipt.rows <= QUICK_ROWS:
        with contextlib.suppress(SegmentationError):  # the data does not allow one
            tested = backtest(findings.result)
    progress.step("Writing the story", 0.75)
    columns = 3 if features.MONETARY in result.data.features else 2
    return Story(
        result,
        wording.headline(result),
        wording.scope(result.data),
        change_wording.cautions(result),
        wording.cards(result),
        rule_lines(result),
        _why_k(findings),
        tested,
        findings.changes,
        wording.receipt_sentence(result.data),
        [row[:columns] for row in [("Receipt", "Rows", "Money"), *wording.receipt_rows(result.data)]],
        _method(result),
    )


def short(name: str) -> str:
    return name if len(name) <= 30 else f"{name[:29]}…"


def largest_moves(changes: Changes) -> list[tuple[str, ...]]:
    """The heading, then the moves that the most customers made."""
    cells = [(int(i), int(j)) for i, j in np.argwhere(changes.counts) if changes.same[i] != j]
    cells.sort(key=lambda cell: -changes.counts[cell])
    rows = [
        (
            f"{short(changes.sources[i])} → {short(changes.targets[j])}",
            f"{changes.counts[i, j]:,}",
            change_wording.revenue(changes, i, j) or "",
        )
        for i, j in cells[:_MOST_MOVES]
    ]
    return [row[: 2 if changes.money is None else 3] for row in [("Largest moves", "Customers", "Spent"), *rows]]


def _why_k(findings: Findings) -> str:
    result = findings.result
    if not result.swept:
        verdict = f" {change_wording.drift_verdict(findings.drift)}" if findings.drift else ""
        return change_wording.state(result) + verdict
    chosen = "" if result.k == result.swept.suggestion.k else f"{result.k} segments were chosen. "
    return chosen + wording.verdict(result.swept)


def _method(result: Segmentation) -> str:
    measures = listed([plain(feature, features.measure) for feature in result.model.features])
    logged = any(scale.log_unit for scale in result.model.scales)
    scaled = _SCALED["standard" if result.model.scaling == "log" and not logged else result.model.scaling]
    refunds = " Spend is net of refunds." if result.data.from_orders else ""
    fitted = (
        f"K-means then found {result.k} centres, and each customer belongs to the nearest."
        if result.swept
        else f"Each customer belongs to the nearest of the {result.k} centres that k-means found on earlier data."
    )
    return (
        f"Each customer is described by {measures}.{refunds} {scaled} {fitted} "
        f"Nobody was removed as an outlier. {wording.MEDIANS} The rules only approximate the segments."
    )


def _anonymous(result: Segmentation) -> Segmentation:
    """The result with a receipt whose reasons quote nothing from the file but known statuses and currency codes.

    In a row whose cells have slipped, the status or the currency can be someone's address.
    """
    receipt = result.data.receipt
    totals: dict[str, tuple[int, Decimal]] = {}
    for line in receipt.left_out:
        title, _, quote = line.reason.partition(": ")
        known = quote in (*vocabulary.NO_SALE, *vocabulary.REFUNDED) or re.fullmatch("[A-Z]{3}|[$€£¥₹]|", quote)
        reason = line.reason if known else f"{title}: other"
        rows, amount = totals.get(reason, (0, Decimal()))
        totals[reason] = (rows + line.rows, amount + line.amount)
    if list(totals) == [line.reason for line in receipt.left_out]:
        return result
    lines = [(None, receipt.rows_used, receipt.amount_used), *((reason, *total) for reason, total in totals.items())]
    data = replace(result.data, receipt=Receipt.of(lines))
    return replace(result, points=replace(result.points, data=data))
