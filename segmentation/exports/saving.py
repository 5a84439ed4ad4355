"""Writes an output folder, so that a failure leaves the earlier output whole."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from segmentation.analyses.backtest.arithmetic import Backtest
from segmentation.analyses.drift.checks import Drift
from segmentation.analyses.moves.migration import Changes
from segmentation.campaigns import list_files, list_wording
from segmentation.campaigns.records import Record
from segmentation.campaigns.tools import TOOLS
from segmentation.common.formatting import listed, quoted
from segmentation.errors import SegmentationError
from segmentation.exports import contents, story
from segmentation.exports.drafting import drafting
from segmentation.exports.findings import Findings
from segmentation.exports.summary import summary
from segmentation.exports.workbook.book import write_workbook
from segmentation.project import campaigning
from segmentation.project.project import Project
from segmentation.segments.fitting import Segmentation
from segmentation.shop import csv_files

SUMMARY = Path("summary.json")


def write_customers(findings: Findings, folder: Path) -> None:
    csv_files.write_csv(findings.lists.customers, folder / "customers.csv")


def write_segments(findings: Findings, folder: Path, only: Iterable[int] | None = None) -> None:
    result = findings.result
    customers = findings.lists.customers.drop(columns="not_segmented_because", errors="ignore")
    names = csv_files.file_names(result.model.names)
    for position in findings.lists.positions if only is None else only:
        csv_files.write_csv(customers[result.labels == position], folder / "segments" / f"{names[position]}.csv")


def write_model(findings: Findings, folder: Path) -> None:
    (folder / "model.json").write_text(findings.result.model.to_json(), encoding="utf-8")


def write_moves(findings: Findings, folder: Path) -> None:
    if findings.changes:
        moves = findings.changes.moves
        csv_files.write_csv(moves[["customer_id", "from", "to"]], folder / "moves.csv")
        if "because" in moves:
            csv_files.write_csv(moves, folder / "moves_because.csv")


def write_excel(findings: Findings, folder: Path) -> None:
    sections = contents.supported([each for each in contents.ANALYSES if each.has_files and each.in_workbook], findings)
    sheets = {name: make() for _, section in sections for name, make in section.files.items()}
    write_workbook(findings.result, findings.lists.customers, sheets, folder / "segments.xlsx")


def write_files(analysis: contents.Analysis, findings: Findings, folder: Path) -> None:
    for name, make in analysis.of(findings).files.items():
        csv_files.write_csv(make(), folder / f"{name}.csv")


def write_report(findings: Findings, folder: Path) -> None:
    from segmentation.exports import report  # like python-pptx below, Jinja loads only when it is needed

    report.write_report(story.tell(findings), folder / "report.html")


def write_slides(findings: Findings, folder: Path) -> None:
    from segmentation.exports.deck import slides

    slides.write_slides(story.tell(findings), folder / "slides.pptx")


def write_lists(tool: str, findings: Findings, folder: Path) -> None:
    list_files.write_lists(findings.lists, tool, folder)


def write_holdout(findings: Findings, folder: Path) -> None:
    list_files.write_holdout(findings.lists, folder)


EXPORTS: dict[str, Callable[[Findings, Path], object]] = {
    "segments": write_segments,
    "excel": write_excel,
    "report": write_report,
    "slides": write_slides,
    **{each.name: partial(write_files, each) for each in contents.ANALYSES if each.has_files},
    **{tool: partial(write_lists, tool) for tool in TOOLS},
}


def check_exports(export: Sequence[str]) -> None:
    if unknown := [quoted(name) for name in export if name not in EXPORTS]:
        raise SegmentationError(f"There is no export {listed(unknown, 'or')}. Pick from {', '.join(EXPORTS)}.")


def save(
    result: Segmentation,
    out: str | PathLike[str],
    export: Sequence[str] = (),
    *,
    holdout: float | None = None,
    segments: Sequence[str] | None = None,
    phone_country: str | None = None,
    audiences: campaigning.Audiences | None = None,
    top: int | None = None,
    by: str | None = None,
    campaign: str | None = None,
    title: str | None = None,
    logo: str | PathLike[str] | None = None,
    accent: str | None = None,
    leave_out: Sequence[str] | None = None,
    backtest: Backtest | None = None,
    changes: Changes | None = None,
    drift: Drift | None = None,
    campaigns: Sequence[Record] | None = None,
) -> list[Path]:
    """Write `customers.csv`, `model.json`, `summary.json` and each export into `out`. Returns the files.

    `holdout` is a percentage. `segments` names those that get a list. `phone_country` is for numbers that have none.
    `audiences` maps names to conditions, and gets lists in place of the segments. Each holds its `top` so many `by` a
    column. The `campaign`'s name decides who is held out.
    The report and the slides take a `title`, a `logo` file, an `accent` colour, and the sections to `leave_out`.
    `backtest`, `changes` and `drift` are what the functions for them returned. `campaigns` default to the project's.
    """
    export, out = [export] if isinstance(export, str) else export, Path(out)
    check_exports(export)
    project = campaigning.with_keywords(
        result.project or Project(), holdout, segments, phone_country, audiences, top, by, campaign
    )
    lists = campaigning.campaign_of(project, result, export)
    sent = project.campaigns if campaigns is None else campaigns
    choices = story.with_keywords(project.story, title, logo, accent, leave_out)
    findings = Findings(result, backtest, changes, drift, campaign=lists, campaigns=sent, story=choices)
    with drafting(out) as draft:
        writers = [
            write_customers,
            write_model,
            write_moves,
            write_holdout,
            *(EXPORTS[name] for name in dict.fromkeys(export)),
        ]
        for write in writers:
            write(findings, draft.path)
        files = sorted(path.relative_to(draft.path) for path in draft.path.rglob("*") if path.is_file())
        inputs = result.data.source.text.paths if result.data.source else ()
        for file in (*files, SUMMARY):
            if (out / file).resolve() in inputs:
                raise SegmentationError(f"The output would overwrite your input, {out / file}. Pick another folder.")
        # A list for a segment that no longer exists must not lie beside the new ones. Other files may hold edits.
        rewritten = {file.parts[0] for file in files if len(file.parts) == 2} | {"moves.csv", "moves_because.csv"}
        earlier = [file for file in earlier_files(out) if file not in files and (out / file).resolve() not in inputs]
        kept = [file for file in earlier if file.parts[0] not in rewritten]
        _check_one_campaign(out, files, kept)
        named = {"files": [*map(Path.as_posix, files)], "earlier_files": [*map(Path.as_posix, kept)]}
        write_json(
            summary(findings, export) | named | list_wording.summary(lists, project.plan.days), draft.path / SUMMARY
        )
        draft.obsolete += set(earlier) - set(kept)
    return [out / file for file in (*files, SUMMARY)]


def _check_one_campaign(out: Path, files: list[Path], kept: list[Path]) -> None:
    """Lists must not lie beside a holdout that they were not made with, and an old holdout may still be needed."""
    new, old = ({file.parts[0] for file in each} & {*TOOLS, "holdout.csv"} for each in (files, kept))
    if new and old and "holdout.csv" in new | old:
        raise SegmentationError(
            f"{out} holds {listed(sorted(old))} from an earlier campaign, whose holdout would not match this one's. "
            "Pick another folder."
        )


def write_json(content: dict[str, Any], path: Path) -> None:
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False, default=float)
    path.write_text(text + "\n", encoding="utf-8")


def earlier_files(out: Path) -> list[Path]:
    """The files that an earlier run says it wrote. Anything else is the analyst's own."""
    try:
        earlier = json.loads((out / SUMMARY).read_bytes())
        named = [Path(file) for file in (*earlier["files"], *earlier["earlier_files"])]
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [file for file in named if len(file.parts) in (1, 2) and ".." not in file.parts and (out / file).is_file()]
