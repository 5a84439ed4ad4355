"""What one browser tab has on screen, and the line of requests that will change it.

Requests are worked out in turn. One that fails changes nothing, on screen or on disk.
"""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from segmentation.common import progress
from segmentation.errors import Cancelled, SegmentationError
from segmentation.project.carrying import kept_waiting
from segmentation.project.project import Project
from segmentation.project.running import Run
from segmentation.ui.state import preparing
from segmentation.ui.state.attempts import Attempts, Home, Outcome, Stuck
from segmentation.ui.state.jobs import Job, explain

T = TypeVar("T")
Kind = Literal["change", "reread", "open", "other"]
_MOST_TASKS = 32
_PREPARING = "preparing"
QUIET_SECONDS = 1.5
"""For the page to draw itself, and for a next change, before anything is prepared."""


@dataclass(eq=False)
class Request:
    kind: Kind
    attempt: Callable[[Attempts], Outcome]
    home: Home | None = None
    """Where it is saved, if not with the project that it changes."""
    parts: Sequence[Any] = ()
    """What a later request of its kind must also do, to take its place."""
    job: Job[None] | None = None


class Screen:
    def __init__(self, home: Home, shared: Callable[[Project], list[Run]]) -> None:
        self.shown: Run | None = None
        self.stuck: Stuck | None = None
        self.home = home
        self.message: str | None = None
        self.version = time.time_ns() // 1000  # so that a page never takes a restarted server's for one it has drawn
        self.opened = 0
        """How many times other data has taken the place of that on screen."""
        self.lock = threading.RLock()
        self.job: Job[None] | None = None
        """That of the latest request. It ends after all the earlier ones."""
        self._shared = shared
        self._line: list[Request] = []
        self._tried: list[Run] = []
        self._tasks: dict[Hashable, Job[Any]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._line)

    @property
    def opening(self) -> bool:
        """Whether the work in hand is on other data than that on screen."""
        return any(map(self._opens, self._line))

    @property
    def doing(self) -> progress.Progress:
        job = self._line[0].job if self._line else None
        return job.progress if job else progress.Progress()

    @property
    def runs(self) -> list[Run]:
        """The one on screen, and the one that waits on the Data tab."""
        shown, stuck = self.shown, self.stuck
        return [*([shown] if shown else []), *([stuck.run] if stuck else [])]

    def on_screen(self) -> Run:
        if not (shown := self.shown):
            raise SegmentationError("No analysis is open. Open a file first.")
        return shown

    def tell(self, message: str | None) -> None:
        self.message = message
        self.version += 1

    def submit(self, request: Request) -> None:
        with self.lock:
            if not self._line:
                self.message = None
            if preparation := self.forget_task(_PREPARING):
                preparation.progress.cancel()
            before = self.job
            self._line.append(request)
            self.job = request.job = Job(lambda: self._work(request, before))

    def withdraw(self, kind: Kind) -> Sequence[Any]:
        """Stop the latest request if it is of this kind, and return its parts. So rapid changes never pile up."""
        if not self._line or self._line[-1].kind != kind:
            return ()
        request = self._line.pop()
        if request.job:
            request.job.progress.cancel()
        return request.parts

    def cancel(self) -> None:
        """Stop the work in hand, and give up on a file that is stuck."""
        with self.lock:
            while self._line:
                self.withdraw(self._line[-1].kind)
            self.stuck, self._tried = None, []
            self.tell(None)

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

    def kept(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of a `task`, once it is there."""
        job = self.task(key, work)
        job.wait(None)
        if job.result is None:
            raise SegmentationError(job.error)
        return job.result

    def forget_task(self, key: Hashable) -> Job[Any] | None:
        return self._tasks.pop(key, None)

    def _opens(self, request: Request) -> bool:
        elsewhere = self.stuck and self.stuck.home is not self.home
        return request.kind == "open" or bool(request.kind == "reread" and elsewhere)

    def _work(self, request: Request, before: Job[None] | None) -> None:
        if before:
            before.wait(None)
        with self.lock:
            progress.step("Starting", 0.02)
            home = request.home or (self.stuck.home if self.stuck and request.kind == "reread" else self.home)
            shown = None if self._opens(request) else self.shown
            # The last attempt may have given way to this one, and its steps need not be done again.
            self._tried = [*self.runs, *self._tried[-1:]]
            attempts = Attempts(home, self._tried, self._shared)
        try:
            with home.changing():
                outcome = attempts.settle(request.attempt(attempts), shown)
                if outcome.run:
                    home.prepare(outcome.run)
                with self.lock:  # what is saved is what is shown
                    progress.step("Drawing", 1)
                    if outcome.run:
                        home.save(outcome.run)
                        self._show(outcome.run, shown, home, request.kind)
                    self.stuck = outcome.stuck or self.stuck
                    self._end(request, outcome.message)
        except Cancelled:
            raise
        except Exception as error:
            with self.lock:
                progress.step("Stopping", 1)
                self._end(request, explain(error) + (" Nothing was changed." if isinstance(error, OSError) else ""))

    def _show(self, done: Run, before: Run | None, home: Home, kind: Kind) -> None:
        if not before or before.result.assigned is not done.result.assigned:
            self._drop_tasks()
        if (stuck := self.stuck if kind == "change" else None) and before and stuck.home is home:
            stuck.run.project = kept_waiting(stuck.run.project, before, done)
        self.shown, self.stuck, self.home = done, stuck, home
        self.opened += not before

    def _end(self, request: Request, message: str | None) -> None:
        self._line = [waiting for waiting in self._line if waiting is not request]
        self._tried = []
        self.tell(message or self.message)
        if self.shown and not self._line and (steps := list(preparing.steps(self.shown.result))):
            self.task(_PREPARING, lambda: self._prepare(steps))

    def _prepare(self, steps: list[Callable[[], object]]) -> None:
        """Any request cancels this, and it gives way to whatever an open tab is waiting for."""
        time.sleep(QUIET_SECONDS)
        for step in steps:
            for key, job in list(self._tasks.items()):
                if key != _PREPARING:
                    job.wait(None)
            progress.step("Preparing", 0.5)
            with suppress(SegmentationError):  # the tab that needs it says why
                step()

    def _drop_tasks(self) -> None:
        for job in self._tasks.values():
            job.progress.cancel()
        self._tasks = {}
