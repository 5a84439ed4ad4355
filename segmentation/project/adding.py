"""Next month's export joins a project, under the segments as they stand, and can be taken out again."""

from segmentation.common.formatting import count, day, quoted
from segmentation.errors import SegmentationError
from segmentation.project.files import File, title_of
from segmentation.project.project import Addition, Project
from segmentation.project.running import Run
from segmentation.project.words import identity, identity_of
from segmentation.segments.fitting import Segmentation
from segmentation.shop import csv_files


def not_yet_in(project: Project, files: tuple[File, ...]) -> tuple[File, ...]:
    known = {file.digest for file in project.sources}
    return tuple({file.digest: file for file in files if file.digest not in known}.values())


def added(project: Project, result: Segmentation, files: tuple[File, ...]) -> Project:
    """Orders join the history. A customer table shows one moment, so it takes the place of the last one."""
    if not (new := not_yet_in(project, files)):
        raise SegmentationError(f"{quoted(title_of(files))} is already in this shop, so nothing was added.")
    replaced, since, previous = project.sources, None, tuple[File, ...]()
    if result.data.from_orders:
        replaced, since = (), result.data.last_day
    else:
        previous = (File.temporary("the last export.csv"),)
        csv_files.write_csv(result.customers, previous[0].path)
    before = {name: getattr(project, name) for name in Addition.RESTORED}
    addition = Addition(files=new, replaced=replaced, segments=identity(result), **before)
    return project.under(result.model).changed(
        sources=(*(file for file in project.sources if file not in replaced), *new),
        additions=(*project.additions, addition),
        as_of=None,
        since=since,
        previous=previous,
    )


def compared(done: Run) -> Project:
    """The project after an addition, compared with the usual day if the export brought no later orders."""
    since, as_of = done.project.since, done.result.data.as_of
    return done.project.changed(since=None) if since and as_of and since >= as_of else done.project


def report(before: Run, after: Run) -> str:
    old, new = before.result.data, after.result.data
    said = f"{quoted(title_of(after.project.additions[-1].files))} is added"
    if new.from_orders and new.last_day and old.last_day and new.last_day <= old.last_day:
        said += f", with no order after {day(old.last_day)}"
    if before.project.as_of is None:
        newcomers = int((~new.table["customer_id"].isin(old.table["customer_id"])).sum())
        said += f". It brings {count(newcomers, 'new customer')}"
    return f"{said}. This can be undone under Shops."


def undone(project: Project) -> Project:
    """The project as it was before its last addition, with the names typed since."""
    if not project.additions:
        raise SegmentationError("No export was added, so there is nothing to undo.")
    *earlier, last = project.additions
    words = project.words
    if project.model and (typed := words.get(identity_of(project.model))):
        had = words.get(last.segments, {})
        words = words | {last.segments: {i: had.get(i, {}) | typed.get(i, {}) for i in had | typed}}
    return project.changed(
        sources=(*last.replaced, *(file for file in project.sources if file not in last.files)),
        additions=earlier,
        words=words,
        **{name: getattr(last, name) for name in Addition.RESTORED},
    )
