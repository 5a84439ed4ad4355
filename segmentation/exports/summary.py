"""The content of `summary.json`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from segmentation.analyses.drift.wording import cautions
from segmentation.analyses.overview import wording
from segmentation.exports import contents
from segmentation.exports.findings import Findings
from segmentation.segments.totals import Totals
from segmentation.shop.customers import Customers


def summary(findings: Findings, export: Sequence[str] = ()) -> dict[str, Any]:
    result = findings.result
    content = figures(result, result.data, cautions(result), frozen=not result.swept)
    if result.swept:
        content |= {"suggested_k": result.swept.suggestion.k, "sweep": records(result.sweep)}
    wanted = [each for each in contents.ANALYSES if each.name in export or each.in_summary(findings)]
    for analysis, section in contents.supported(wanted, findings):
        content[analysis.name] = {"headline": section.headline, **section.summary}
    return content


def figures(result: Totals, data: Customers, cautions: list[str], *, frozen: bool) -> dict[str, Any]:
    """What every summary opens with, from a file or a warehouse."""
    return {
        "k": result.k,
        "as_of": data.as_of and data.as_of.isoformat(),
        "lookback": data.lookback,
        "currency": data.currency,
        "features": result.model.features,
        "scaling": result.model.scaling,
        "headline": wording.headline(result),
        "frozen": frozen,
        "cautions": cautions,
        "segments": records(result.segments),
        "not_segmented": result.not_segmented,
        "receipt": asdict(data.receipt),
    }


def records(table: pd.DataFrame) -> Any:
    """Rows as plain values, with null for what is missing."""
    return json.loads(table.to_json(orient="records"))
