"""Working a project out for the page: what to give up, and what to ask, when it cannot be had as it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from segmentation.errors import Question, SegmentationError
from segmentation.project import adding, carrying
from segmentation.project.project import Project
from segmentation.project.running import Run, run
from segmentation.project.storage.remembering import Memory
from segmentation.project.storage.shops import Keeper
from segmentation.segments.model import Model
from segmentation.shop.vocabulary import squash
from segmentation.ui.state.jobs import explain

Home = Memory | Keeper
"""Where a tab's project is saved."""


class Notice(str):
    """A message that reports no problem."""


@dataclass(frozen=True, eq=False)
class Stuck:
    """A file that waits on the Data tab for an answer or a change, while the analysis on screen stays."""

    run: Run
    error: SegmentationError
    home: Home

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

    def saying(self, message: str | None) -> "Outcome":
        """With a message for the case that all went well."""
        return replace(self, message=self.message or message) if self.run else self


@dataclass(frozen=True)
class Attempts:
    home: Home
    runs: list[Run]
    """Earlier runs, to which each attempt is added."""
    shared: Callable[[Project], list[Run]]
    """Other tabs' runs on the same files."""

    def change(self, project: Project, changes: Sequence[dict[str, Any]]) -> Outcome:
        """Make all the changes at once. If that fails make them in turn, so that a bad one costs no other."""
        together = {name: value for fields in changes for name, value in fields.items()}
        if not (error := self._try(self.home.caught_up(project.changed(**together)))):
            return Outcome(self.runs[-1])
        done = None
        for fields in changes if len(changes) > 1 else ():
            if not self._try(self.home.caught_up(project.changed(**fields))):
                done, project = self.runs[-1], project.changed(**fields)
        return Outcome(done, message=explain(error))

    def read(self, project: Project, headers_before: Sequence[str] = ()) -> Outcome:
        """Read the data anew, with as many of the analyst's choices as it allows."""
        project, given_up = self.home.caught_up(project), list[str | None]()
        while error := self._try(project):
            failed = self.runs[-1]
            if not (looser := carrying.loosened(failed, headers_before)):
                answerable = failed.text or isinstance(error, Question)
                return Outcome(stuck=Stuck(failed, error, self.home)) if answerable else Outcome(message=explain(error))
            project = looser[0]
            given_up.append(looser[1])
        return Outcome(self.runs[-1], message=" ".join(filter(None, dict.fromkeys(given_up))) or None)

    def read_under(self, project: Project, asked_for: Model | None, carried: Model | None) -> Outcome:
        """Read new files under a model that was `asked_for`, or else `carried` from the last file, if it suits them."""
        model = asked_for or (None if project.model else carried)
        outcome = self.read(project.under(model) if model else project)
        if model and outcome.stuck and _is_another_shop(model, outcome.stuck):
            said = "The saved model does not suit this file, so it is not used here."
            back = "" if asked_for else " The model and its names come back with the earlier file."
            return replace(self.read(project), message=said + back)
        return outcome

    def settle(self, outcome: Outcome, before: Run | None) -> Outcome:
        """Give a new run what it takes over from the one on screen, or from the day that it was stored."""
        if not (done := outcome.run):
            return outcome
        if done.project.seen:
            done = run(carrying.restored(done), done)
        if before:
            done = run(carrying.handed_on(before, done), done)
            if len(done.project.additions) > len(before.project.additions):
                done = run(adding.compared(before.result, done), done)
                outcome = outcome.saying(Notice(f"{adding.report(before, done)} This can be undone under Shops."))
        return replace(outcome, run=done)

    def _try(self, project: Project) -> SegmentationError | None:
        """Add a run of the project to `runs`, and return what stopped it."""
        self.runs.append(Run(project, self.home.cache))
        try:
            self.runs[-1].finish(*self.runs[:-1], *self.shared(project))
        except SegmentationError as error:
            error.__context__ = error.__cause__ = None  # tracebacks would keep the files alive after they are closed
            return error.with_traceback(None)
        return None


def _is_another_shop(model: Model, stuck: Stuck) -> bool:
    """Whether no answer on the Data tab would make the model suit. A renamed column or two can be put right there."""
    if not stuck.run.text:
        return False
    needed = {squash(header) for headers in model.choices.columns.values() for header in headers}
    shared = needed & set(map(squash, stuck.run.text.headers))
    return 2 * len(shared) <= len(needed) or type(stuck.error) is SegmentationError
