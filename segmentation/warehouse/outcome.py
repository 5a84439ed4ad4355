"""What a job in the warehouse hands back, prints and saves."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from segmentation.analyses.overview import wording
from segmentation.common import formatting
from segmentation.common.formatting import count, quoted
from segmentation.exports import console, saving
from segmentation.exports.summary import figures, records
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model
from segmentation.segments.totals import Totals
from segmentation.shop.customers import Customers


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    model: Model
    segments: pd.DataFrame
    """A row for each segment, from every customer."""
    sweep: pd.DataFrame
    """Inertia and silhouette for each K, on the sample."""
    sql: str
    """The SELECT that gives each customer's segment."""
    summary: dict[str, Any]
    report: str

    def __repr__(self) -> str:
        return f"<Outcome: {', '.join(f'{row.name} {row.customers:,}' for row in self.segments.itertuples())}>"


def outcome_of(
    sample: Segmentation, totals: Totals, sql: str, notes: tuple[str, ...], into: str | None, more: dict[str, Any]
) -> Outcome:
    """The sweep is the sample's. Every other figure is of all the customers."""
    data, swept = sample.data, sample.swept
    assert swept
    summary = {
        **figures(totals, data, wording.left_out_cautions(totals, data), frozen=False),
        "suggested_k": swept.suggestion.k,
        "sweep": records(sample.sweep),
        "customers": totals.everyone.customers + totals.not_segmented,
        "sweep_customers": len(sample.assigned),
        "into": into,
        **more,
    }
    report = _report(totals, data, summary, [wording.verdict(swept), *notes])
    return Outcome(totals.model, totals.segments, sample.sweep, sql, summary, report)


def _report(totals: Totals, data: Customers, summary: dict[str, Any], notes: list[str]) -> str:
    into = summary["into"]
    scope = count(summary["customers"], "customer") + (f", as of {formatting.day(data.as_of)}" if data.as_of else "")
    scope += f", with orders and spend in the last {count(data.lookback, 'day')}." if data.lookback else "."
    if len(data.table) < summary["customers"]:
        scope += f" K and the centres come from a sample of {summary['sweep_customers']:,}; the figures, from everyone."
    return console.text_of(
        [summary["headline"], scope],
        console.segment_table(totals),
        console.receipt_table(data, "In the table"),
        console.forecast_lines(summary),
        [*notes, *summary["cautions"]],
        [f"Each customer's segment is in the table {quoted(into)}." if into else _READ_ONLY],
    )


_READ_ONLY = "Nothing was written to the warehouse. For each customer's segment, run segments.sql there, or add --into."


def write(outcome: Outcome, folder: Path) -> None:
    (folder / "model.json").write_text(outcome.model.to_json(), encoding="utf-8")
    (folder / "segments.sql").write_text(outcome.sql, encoding="utf-8")
    saving.write_json(outcome.summary, folder / saving.SUMMARY)
