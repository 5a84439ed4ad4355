"""Working a project out for the page: what to give up, and what to ask, when it cannot be had as it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from segmentation.errors import Question, SegmentationError
from segmentation.project.carrying import loosened
from segmentation.project.project import Project
from segmentation.project.remembering import Memory
from segmentation.project.running import Run
from segmentation.segments.model import Model
from segmentation.shop.vocabulary import squash
from segmentation.ui.jobs import explain


@dataclass(frozen=True, eq=False)
class Stuck:
    """A file that waits on the Data tab for an answer or a change, while the analysis on screen stays."""

    run: Run
    error: SegmentationError

    @property
    def question(self) -> Question | None:
        return self.error if isinstance(self.error, Question) else None

    @property
    def problem(self) -> str:
        return explain(self.error)


@dataclass(frozen=True)
class Outcome:
    run: Run | None = None
    stuck: Stuck | None = None
    message: str | None = None


def change(project: Project, changes: Sequence[dict[str, Any]], earlier: list[Run]) -> Outcome:
    """Make all the changes at once. If that fails make them in turn, so that a bad one costs no other."""
    together = {name: value for fields in changes for name, value in fields.items()}
    if not (error := _attempt(project.changed(**together), earlier)):
        return Outcome(earlier[-1])
    done = None
    for fields in changes if len(changes) > 1 else ():
        if not _attempt(project.changed(**fields), earlier):
            done = earlier[-1]
            project = done.project
    return Outcome(done, message=explain(error))


def read(project: Project, earlier: list[Run], headers_before: Sequence[str] = ()) -> Outcome:
    """Read the data anew, with as many of the analyst's choices as it allows."""
    given_up: list[str | None] = []
    while error := _attempt(project, earlier):
        failed = earlier[-1]
        if not (looser := loosened(failed, headers_before)):
            answerable = failed.text or isinstance(error, Question)
            return Outcome(stuck=Stuck(failed, error)) if answerable else Outcome(message=explain(error))
        project = looser[0]
        given_up.append(looser[1])
    return Outcome(earlier[-1], message=" ".join(filter(None, dict.fromkeys(given_up))) or None)


def open_files(
    project: Project, memory: Memory, asked_for: Model | None, carried: Model | None, earlier: list[Run]
) -> Outcome:
    """Open files as they were last left, under a model that was `asked_for`, or `carried` from the last file."""
    project = project if project.is_sample else memory.recall(project)
    model = asked_for or (None if project.model else carried)
    outcome = read(project.under(model) if model else project, earlier)
    if model and outcome.stuck and _is_another_shop(model, outcome.stuck):
        said = "The saved model does not suit this file, so its segments were found afresh."
        back = "" if asked_for else " The model and its names come back with the earlier file."
        return replace(read(project, earlier), message=said + back)
    return outcome


def _is_another_shop(model: Model, stuck: Stuck) -> bool:
    """Whether no answer on the Data tab would make the model suit. A renamed column or two can be put right there."""
    if not stuck.run.text:
        return False
    needed = {squash(header) for headers in model.choices.columns.values() for header in headers}
    shared = needed & set(map(squash, stuck.run.text.headers))
    return 2 * len(shared) <= len(needed) or type(stuck.error) is SegmentationError


def _attempt(project: Project, earlier: list[Run]) -> SegmentationError | None:
    """Add a run of the project to `earlier`, and return what stopped it."""
    earlier.append(Run(project))
    try:
        earlier[-1].finish(*earlier[:-1])
    except SegmentationError as error:
        error.__context__ = error.__cause__ = None  # tracebacks would keep the files alive after they are closed
        return error.with_traceback(None)
    return None
