"""What the command line prints."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from segmentation.analyses.drift import wording as drift_wording
from segmentation.analyses.drift.checks import Drift
from segmentation.analyses.moves import wording as move_wording
from segmentation.analyses.moves.migration import Changes
from segmentation.analyses.overview import wording
from segmentation.common.formatting import listed
from segmentation.segments.fitting import Segmentation
from segmentation.segments.totals import Totals
from segmentation.shop.customers import Customers
from segmentation.shop.features import MONETARY


def report(result: Segmentation, files: Sequence[Path], more: Sequence[str] = ()) -> str:
    summary = json.loads(files[-1].read_bytes())
    earlier = summary["earlier_files"]
    return text_of(
        [wording.headline(result), wording.scope(result.data)],
        segment_table(result),
        [wording.verdict(result.swept), wording.evidence(result.swept)]
        if result.swept and not result.refit
        else [drift_wording.state(result)],
        receipt_table(result.data, "In the file"),
        [*(result.data.source.notes if result.data.source else ()), *wording.data_cautions(result)],
        forecast_lines(summary),
        summary.get("campaign", {}).get("notes", ()),
        *([each["headline"], *each["cautions"]] for each in summary.get("campaigns", {}).get("results", ())),
        more,
        [f"Wrote {file}" for file in files],
        [f"Left from an earlier run, and so out of date: {listed(earlier)}."] if earlier else [],
    )


def forecast_lines(summary: dict[str, Any]) -> list[str]:
    return [summary["forecast"][part] for part in ("headline", "caution")] if "forecast" in summary else []


def text_of(*blocks: Sequence[str]) -> str:
    text = "\n\n".join("\n".join(block) for block in blocks if block)
    # The analyst's own text must not be able to steer a terminal.
    return "".join(character for character in text if character.isprintable() or character == "\n")


def segment_table(result: Totals) -> list[str]:
    rows = [["Segment", "Customers", "Share", "Revenue", "Share"]] + [
        [card.name, card.customers, card.share, card.revenue or "", card.revenue_share or ""]
        for card in wording.cards(result)
    ]
    return aligned([row[:3] if result.everyone.revenue is None else row for row in rows])


def receipt_table(data: Customers, whole: str) -> list[str]:
    (_, *total), *lines = wording.receipt_rows(data)
    return aligned([["Receipt", "Rows", "Money" if MONETARY in data.features else ""], [whole, *total], *lines])


def scoring_lines(changes: Changes | None, drift: Drift) -> list[str]:
    """What `score` adds to the report."""
    lines = [*drift.frozen.mismatches, drift_wording.verdict(drift)]
    if changes:
        table = changes.table
        rows = [[str(name), *(f"{customers:,}" for customers in row)] for name, row in table.iterrows()]
        lines += ["", move_wording.headline(changes), move_wording.balance(changes)]
        lines += [*move_wording.details(changes), *aligned([["From, to", *table.columns], *rows])]
    return lines


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows]
    return ["  ".join(row).rstrip() for row in padded]
