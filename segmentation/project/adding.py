"""Next month's export joins a project, under the segments as they stand, and can be taken out again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from segmentation.analyses.moves import past_segments
from segmentation.common import progress
from segmentation.common.formatting import count, day, quoted
from segmentation.errors import SegmentationError
from segmentation.project.files import File, title_of
from segmentation.project.project import Addition, Project
from segmentation.project.running import Run
from segmentation.project.words import identity, identity_of, with_typed
from segmentation.segments.fitting import Segmentation
from segmentation.shop import csv_files
from segmentation.shop.customers import Customers
from segmentation.shop.features import MONETARY
from segmentation.shop.ids import positions

_QUIET_DAYS, _MANY_BUYERS = 7, 30


def not_yet_in(project: Project, files: tuple[File, ...]) -> tuple[File, ...]:
    known = {file.digest for file in project.sources}
    return tuple({file.digest: file for file in files if file.digest not in known}.values())


def added(project: Project, result: Segmentation, files: tuple[File, ...]) -> Project:
    """Orders join the history. A customer table shows one moment, so it takes the place of the last one."""
    if not (new := not_yet_in(project, files)):
        raise SegmentationError(f"{quoted(title_of(files))} is already in this shop, so nothing was added.")
    replaced = () if result.data.from_orders else project.sources
    before = {name: getattr(project, name) for name in Addition.RESTORED}
    addition = Addition(files=new, replaced=replaced, segments=identity(result), **before)
    return project.under(result.model).changed(
        sources=(*(file for file in project.sources if file not in replaced), *new),
        additions=(*project.additions, addition),
        choices=replace(project.choices, overlap=project.choices.overlap or "once"),
        as_of=None,
        since=None,
        previous=(),
    )


def compared(before: Segmentation, done: Run) -> Project:
    """The project after an addition, compared with the segments as the analyst last saw them.

    Their day stands for them, unless the export has changed the past: a late refund, or the rest of that day.
    """
    if (seen_on := before.data.as_of) and done.result.data.from_orders:
        with suppress(SegmentationError):  # the export has no later order
            then = past_segments.on_day(done.result, seen_on)
            rows = positions(before.data.table["customer_id"], then.ids)
            if len(rows) == len(then.ids) and (rows >= 0).all() and (then.labels[rows] == before.labels).all():
                return done.project.changed(since=seen_on)
    if "customer" not in before.data.choices.columns:
        return done.project
    earlier = File.temporary("The list before the last export.csv")
    csv_files.write_csv(before.customers.filter(["customer_id", "segment", MONETARY]), earlier.path)
    return done.project.changed(previous=(earlier,))


def report(before: Run, after: Run) -> str:
    old, new = before.result.data, after.result.data
    said = f"{quoted(title_of(after.project.additions[-1].files))} is added"
    if new.from_orders and new.last_day and old.last_day and new.last_day <= old.last_day:
        said += f", with no order after {day(old.last_day)}"
    if before.project.as_of is None:
        newcomers = len(new.table) - _known(new.table["customer_id"], old)
        said += f". It brings {count(newcomers, 'new customer')}"
    return " ".join([f"{said}.", *doubts(old, new)])


def doubts(old: Customers, new: Customers) -> Iterator[str]:
    """Signs that the export was joined rather than added, that a month was skipped, or that it is another shop's."""
    earlier_joins, joins = (each.source.text.matches if each.source else () for each in (old, new))
    for match in joins[len(earlier_joins) :]:
        yield f"{match.sentence} If it holds newer orders, export it with the same columns as before."
    if not (new.orders and old.last_day and new.last_day):
        return
    progress.step("Checking the export", 0.9)
    later, earlier = new.orders.between_sql(old.last_day, new.last_day), new.orders.between_sql(None, old.last_day)
    first, longest = new.orders.database.row(
        f"""SELECT (SELECT min(day) FROM ({later})), max(gap)
        FROM (SELECT day - lag(day) OVER (ORDER BY day) AS gap FROM ({earlier}) GROUP BY day)"""
    )
    buyers = new.orders.frame(f"SELECT DISTINCT customer FROM ({later})")["customer"]
    if first and (first - old.last_day).days > max(_QUIET_DAYS, 1.5 * (longest or 0)):
        yield f"There is no order between {day(old.last_day)} and {day(first)}. If an export is missing, add it too."
    if len(buyers) >= _MANY_BUYERS and not old.choices.where and not _known(buyers, old):
        yield "None of its customers has ordered before. Check that it is this shop's, with the same kind of ids."


def _known(ids: pd.Series, among: Customers) -> int:
    return int((positions(ids, among.table["customer_id"]) >= 0).sum())


def undone(project: Project) -> Project:
    """The project as it was before its last addition, with the names typed since."""
    if not project.additions:
        raise SegmentationError("No export was added, so there is nothing to undo.")
    *earlier, last = project.additions
    words = project.words
    if project.model and (typed := words.get(identity_of(project.model))):
        words = with_typed(words, last.segments, typed)
    return project.changed(
        sources=(*last.replaced, *(file for file in project.sources if file not in last.files)),
        additions=earlier,
        words=words,
        **{name: getattr(last, name) for name in Addition.RESTORED},
    )
