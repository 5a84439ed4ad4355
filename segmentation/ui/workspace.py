"""One browser tab's project. The latest request wins, and a request that fails changes nothing on screen."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from segmentation.common import progress
from segmentation.errors import Cancelled, SegmentationError
from segmentation.project.carrying import handed_on
from segmentation.project.files import File
from segmentation.project.project import Project, refitting
from segmentation.project.remembering import Memory
from segmentation.project.running import Run, run
from segmentation.project.words import edited
from segmentation.segments.model import Model
from segmentation.shop.choices import Choices
from segmentation.ui import attempts
from segmentation.ui.attempts import Outcome, Stuck
from segmentation.ui.jobs import Job, explain
from segmentation.ui.server.uploads import Upload, split_model

T = TypeVar("T")
_MOST_TASKS = 32


class Workspace:
    def __init__(self, owner: str, start: Callable[[], Run]) -> None:
        self.shown: Run | None = None
        self.stuck: Stuck | None = None
        self.message: str | None = None
        self.version = 0
        self.used = time.monotonic()
        self.lock = threading.RLock()
        self.heard: dict[str, int] = {}
        """The number of the latest change to each control, so that a late or repeated one is ignored."""
        self.incoming: tuple[str, Upload] | None = None
        self.waiting_model: Model | None = None
        """A model that was opened before its data."""
        self.job: Job[None] | None = None
        self.opening = False
        """Whether the work in hand is on other data than that on screen."""
        self._memory, self._start = Memory(owner), start
        self._wanted: Project | None = None
        self._changes: list[dict[str, Any]] = []
        self._tried: list[Run] = []
        self._tasks: dict[Hashable, Job[Any]] = {}

    @property
    def busy(self) -> bool:
        return self._wanted is not None

    @property
    def project(self) -> Project:
        """The project on screen, with any changes that are still being worked out."""
        return self._wanted if self._wanted and not self.opening else self.on_screen().project

    @property
    def runs(self) -> list[Run]:
        """The one on screen, and the one that waits on the Data tab."""
        shown, stuck = self.shown, self.stuck
        return [*([shown] if shown else []), *([stuck.run] if stuck else [])]

    def on_screen(self) -> Run:
        if not (shown := self.shown):
            raise SegmentationError("No analysis is open. Open a file first.")
        return shown

    def change(self, **fields: Any) -> None:
        """Give fields of the project new values. It is then worked out again, saved and drawn."""
        with self.lock:
            project, base = self.project.changed(**fields), self.on_screen().project
            if self._wanted and not self.opening and not self._changes:  # on top of another reading
                return self._reread(project)
            changes = [*self._changes, fields]
            self._submit(project, lambda earlier: attempts.change(base, changes, earlier), changes)
            return None

    def edit(self, position: int, name: str | None = None, action: str | None = None) -> None:
        with self.lock:
            result, words = self.on_screen().result, self.project.words
            if position < result.k:
                self.change(words=edited(result, words, position, name, action))

    def reread(self, change: Callable[[Choices], Choices]) -> None:
        """Change how the file on the Data tab is read."""
        with self.lock:
            project = self._wanted or self._on_data_tab().project
            choices = change(project.choices)
            other_part = (choices.sheet, choices.encoding) != (project.choices.sheet, project.choices.encoding)
            if other_part and self.stuck and self.shown and self.shown.project.sources == project.sources:
                project = self.shown.project  # a look at the wrong sheet costs nothing
                choices = change(project.choices)
            self._reread(project.changed(choices=choices))

    def open(self, files: tuple[File, ...]) -> None:
        """Open data, a model, or both. A saved model stays for the next file, if it suits that file."""
        files, model = split_model(files)
        if model and not files:
            return self.freeze(model)
        project = Project(sources=files)
        asked_for = None if project.is_sample and not model else model or self.waiting_model
        in_use = self.shown.result.model if self.shown and self.shown.project.model else None
        carried = None if project.is_sample else (self.stuck and self.stuck.run.project.model) or in_use
        memory = self._memory
        return self._submit(project, lambda earlier: attempts.open_files(project, memory, asked_for, carried, earlier))

    def freeze(self, model: Model) -> None:
        """Apply a saved model to the data that is open, or keep it for the data that comes next."""
        with self.lock:
            if not (self.stuck or self.shown):
                return self._hold(model)
            project = self._on_data_tab().project
            return self._reread(project.changed(choices=Choices() if project.model else project.choices).under(model))

    def refit(self) -> None:
        result = self.on_screen().result
        self.change(**refitting(result.model), lookback=result.data.lookback)

    def fit_afresh(self) -> None:
        """Let go of the saved model."""
        with self.lock:
            self.waiting_model = None
            self._reread(self._on_data_tab().project.changed(model=None, refit=False))

    def cancel(self) -> None:
        """Stop the work in hand, and give up on a file that is stuck."""
        with self.lock:
            if self.job:
                self.job.progress.cancel()
            self.job = self.stuck = self.incoming = None
            self._rest()
            self.tell(None)

    def close(self, why: str) -> None:
        with self.lock:
            self.cancel()
            self._drop_tasks()
            self.shown = None
            self.tell(why)

    def tell(self, message: str | None) -> None:
        self.message = message
        self.version += 1

    def task(self, key: Hashable, work: Callable[[], T]) -> Job[T]:
        """Slower work on the segments on screen, done once however often it is asked for.

        The key must hold every field of the project that the work reads, as only new segments end a task.
        """
        with self.lock:
            if key not in self._tasks:
                if len(self._tasks) >= _MOST_TASKS:
                    self._tasks.pop(next(iter(self._tasks))).progress.cancel()
                self._tasks[key] = Job(work)
            return self._tasks[key]

    def forget_task(self, key: Hashable) -> Job[Any] | None:
        return self._tasks.pop(key, None)

    def _on_data_tab(self) -> Run:
        return self.stuck.run if self.stuck else self.on_screen()

    def _reread(self, project: Project) -> None:
        text = self.shown and self.shown.text
        self._submit(project, lambda earlier: attempts.read(project, earlier, text.headers if text else ()))

    def _submit(
        self, project: Project, attempt: Callable[[list[Run]], Outcome], changes: Sequence[dict[str, Any]] = ()
    ) -> None:
        with self.lock:
            before = self.job
            if before:
                before.progress.cancel()
            self._wanted, self._changes, self.message = project, list(changes), None
            self.opening = not self.shown or project.sources != self.shown.project.sources
            self.job = Job(lambda: self._work(project, attempt, before))

    def _work(self, project: Project, attempt: Callable[[list[Run]], Outcome], before: Job[None] | None) -> None:
        if before:
            before.wait(None)  # rapid changes queue up and give way, so they never pile onto the processor
        try:
            progress.step("Starting", 0.02)
            shown = None if self.opening else self.shown
            # The attempt adds its runs to this list, so that the steps of one that gives way are not lost.
            earlier = self._tried = [*self.runs, *self._tried[-1:]]
            if not all(file.folder for file in project.sources):
                earlier.insert(0, self._start())
            outcome = attempt(earlier)
            if (done := outcome.run) and shown:
                if not done.project.is_sample:  # another tab may have typed names since
                    done = run(done.project.changed(words=self._memory.words(done.project, shown.project)), done)
                done = run(handed_on(shown, done), done)
        except Cancelled:
            raise
        except Exception as error:
            outcome, done = Outcome(message=explain(error)), None
        with self.lock:
            progress.step("Drawing", 1)
            stuck = outcome.stuck or (self.stuck if self._changes or not done else None)
            self._rest()
            if done:
                self._show(done, shown)
            if outcome.stuck and (model := project.model) and project.is_sample:
                return self._hold(model)
            self.stuck = stuck
            return self.tell(outcome.message)

    def _show(self, done: Run, before: Run | None) -> None:
        if not before or before.result.assigned is not done.result.assigned:
            self._drop_tasks()
            self.waiting_model = None
        self.shown = done
        if not done.project.is_sample:
            self._memory.keep(done, before)

    def _hold(self, model: Model) -> None:
        self.waiting_model = model
        self.tell("The model is open. Now open the file of orders or customers to apply it to.")

    def _rest(self) -> None:
        self._wanted, self._changes, self._tried, self.opening = None, [], [], False

    def _drop_tasks(self) -> None:
        for job in self._tasks.values():
            job.progress.cancel()
        self._tasks = {}
