"""Writes and prints the result of one campaign."""

from collections.abc import Sequence
from pathlib import Path

from segmentation.campaigns.results.measuring import CampaignResult
from segmentation.campaigns.results.section import section, summary
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.exports import console, saving
from segmentation.exports.drafting import drafting
from segmentation.exports.findings import Findings
from segmentation.segments import fitting, points

_EXPORTS = ("report", "slides")


def check_exports(export: Sequence[str]) -> None:
    if unknown := [name for name in export if name not in _EXPORTS]:
        raise SegmentationError(f"A result has no export {quoted(unknown[0])}. Pick from {', '.join(_EXPORTS)}.")


def save_result(result: CampaignResult, out: Path, export: Sequence[str] = ()) -> list[Path]:
    """`summary.json`, and the report or slides of the shop's segments with this result in them."""
    if saving.earlier_files(out):
        raise SegmentationError(f"{out} holds another run's summary.json, which would be lost. Pick another folder.")
    with drafting(out) as draft:
        saving.write_json({"campaign": summary(result)}, draft.path / saving.SUMMARY)
        if export:
            segments = fitting.fit(points.sweep(points.to_points(result.data, None, "log")))
            findings = Findings(segments, campaigns=(result.record,))
            for name in export:
                saving.EXPORTS[name](findings, draft.path)
        return [out / path.name for path in sorted(draft.path.iterdir())]


def report(result: CampaignResult, files: Sequence[Path]) -> str:
    told, source = section(result), result.data.source
    return console.text_of(
        [told.headline, told.lead],
        [f"{each.label}: {each.value}{f' ({each.comparison})' * bool(each.comparison)}" for each in told.key_figures],
        [*told.notes, *(f"{action.text}." for action in told.actions)],
        console.receipt_table(result.data, "In the file"),
        source.notes if source else (),
        [f"Wrote {file}" for file in files],
    )
