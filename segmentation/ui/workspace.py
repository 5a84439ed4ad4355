"""One browser tab's analysis. The latest request wins, and a request that fails changes nothing on screen."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from datetime import date
from typing import Any, TypeVar

from segmentation.common import progress
from segmentation.errors import Cancelled, Question, SegmentationError
from segmentation.segments.fitting import Segmentation, carry_edits
from segmentation.segments.model import Model
from segmentation.shop.choices import Choices
from segmentation.ui.jobs import Job, explain
from segmentation.ui.pipeline import Request, Settings, Shown, Steps, Stuck, split_model
from segmentation.ui.remembering import Edits, Memory, Remembered, edits_of, with_edits
from segmentation.ui.server.uploads import Upload

T = TypeVar("T")
_MOST_TASKS = 16


class Workspace:
    def __init__(self, owner: str, memory: Memory, start: Callable[[], Steps]) -> None:
        self.shown: Shown | None = None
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
        self.comparison: date | Upload | None = None
        """What the Changes tab compares with: a day, an earlier customer list, or None for the usual day."""
        self.job: Job[None] | None = None
        self._owner, self._memory, self._start = owner, memory, start
        self._wanted: Request | None = None
        self._tried: Steps | None = None
        self._edits: Edits = {}
        self._tasks: dict[Hashable, Job[Any]] = {}

    @property
    def busy(self) -> bool:
        return self._wanted is not None

    @property
    def opening(self) -> bool:
        """Whether the work in hand is on another file than the one on screen."""
        wanted, shown = self._wanted, self.shown
        return wanted is not None and (shown is None or wanted.upload is not shown.request.upload)

    def on_screen(self) -> Shown:
        if not (shown := self.shown):
            raise SegmentationError("No analysis is open. Open a file first.")
        return shown

    def open(self, upload: Upload) -> None:
        """Open data, a model, or both. A frozen model stays for the next file."""
        try:
            upload, model = split_model(upload)
        except SegmentationError as error:
            return self.tell(str(error))
        if model and not upload.paths:
            return self.freeze(model)
        if not model and not upload.is_sample:
            frozen = self.shown.result.model if self.shown and not self.shown.result.swept else None
            model = self.waiting_model or (self.stuck.steps.request.model if self.stuck else None) or frozen
        return self._submit(Request(upload, model=model), recall=True)

    def freeze(self, model: Model) -> None:
        """Apply a saved model to the data that is open, or keep it for the data that comes next."""
        with self.lock:
            if not (held := self.stuck or self.shown):
                return self._hold(model)
            request = held.steps.request
            choices = Choices() if request.model else request.settings.choices
            settings = Settings(choices, as_of=request.settings.as_of)
            return self._submit(Request(request.upload, settings, model), rereading=True)

    def refit(self) -> None:
        with self.lock:
            shown = self.on_screen()
            result, model = shown.result, shown.result.model
            settings = replace(shown.request.settings, features=model.features, scaling=model.scaling, k=result.k)
            self._submit(Request(shown.request.upload, replace(settings, lookback=result.data.lookback), model, True))

    def fit_afresh(self) -> None:
        """Let go of the saved model."""
        with self.lock:
            self.waiting_model = None
            request = (self.stuck or self.on_screen()).steps.request
            self._submit(Request(request.upload, request.settings), rereading=True)

    def compare_with(self, comparison: date | Upload | None) -> None:
        self.comparison = comparison
        self.tell(None)

    def change(self, **settings: Any) -> None:
        """Change the features, K and so on of the analysis on screen."""
        with self.lock:
            request = self._wanted if self._wanted and not self.opening else self.on_screen().request
            if "lookback" in settings:  # a saved model's segments mean nothing over another window
                request = replace(request, model=None, refit=False)
            self._submit(replace(request, settings=replace(request.settings, **settings)))

    def reread(self, change: Callable[[Choices], Choices]) -> None:
        """Change how the file on the Data tab is read."""
        with self.lock:
            request = self._wanted or (self.stuck.steps.request if self.stuck else self.on_screen().request)
            settings = replace(request.settings, choices=change(request.settings.choices))
            self._submit(replace(request, settings=settings), rereading=True)

    def edit(self, position: int, name: str | None = None, action: str | None = None) -> None:
        with self.lock:
            shown = self.on_screen()
            if position < shown.result.k:
                result = replace(shown.result, model=shown.result.model.edit(position, name, action))
                self._edits |= edits_of(result)
                self._show(replace(shown, result=result), self.stuck)

    def cancel(self) -> None:
        """Stop the work in hand, and give up on a file that is stuck."""
        with self.lock:
            if self.job:
                self.job.progress.cancel()
            self.job = self._wanted = self._tried = self.stuck = self.incoming = None
            self.tell(None)

    def close(self, why: str) -> None:
        with self.lock:
            self.cancel()
            self._drop_tasks()
            self.shown, self._edits, self.comparison = None, {}, None
            self.tell(why)

    def tell(self, message: str | None) -> None:
        self.message = message
        self.version += 1

    def task(self, key: Hashable, work: Callable[[], T]) -> Job[T]:
        """Slower work on the analysis on screen, done once however often it is asked for."""
        with self.lock:
            if key not in self._tasks:
                if len(self._tasks) >= _MOST_TASKS:
                    self._tasks.pop(next(iter(self._tasks))).progress.cancel()
                self._tasks[key] = Job(work)
            return self._tasks[key]

    def forget_task(self, key: Hashable) -> Job[Any] | None:
        return self._tasks.pop(key, None)

    def _submit(self, request: Request, *, recall: bool = False, rereading: bool = False) -> None:
        with self.lock:
            before = self.job
            if before:
                before.progress.cancel()
            self._wanted, self.message = request, None
            self.job = Job(lambda: self._work(request, before, recall, rereading))

    def _work(self, request: Request, before: Job[None] | None, recall: bool, rereading: bool) -> None:
        if before:
            before.wait(None)  # rapid changes queue up and give way, so they never pile onto the processor
        steps, edits = Steps(request), self._edits if not self.opening else {}
        try:
            progress.step("Starting", 0.02)
            earlier = [held.steps for held in (self.shown, self.stuck) if held] + ([self._tried] if self._tried else [])
            if request.upload.is_sample or not request.upload.bytes:
                earlier.append(self._start())
            if recall and not request.model and request.upload.paths[0].is_file():
                remembered = self._memory.recall(self._owner, request.upload)
                request, edits = replace(request, settings=remembered.settings), remembered.edits
            attempts = [request.settings]
            if recall or rereading:  # another reading may not have the features, or the dates, that were chosen
                attempts.append(Settings(request.settings.choices, scaling=request.settings.scaling))
            for settings in attempts:
                steps = self._tried = Steps(replace(request, settings=settings))
                try:
                    result = steps.run(*earlier)
                    break
                except SegmentationError:
                    if settings is attempts[-1] or not steps.source:
                        raise
                    earlier.append(steps)
            self._succeed(steps, result, edits, keep_stuck=not (recall or rereading))
        except Cancelled:
            raise
        except Exception as error:
            self._fail(steps, error, on_data_tab=recall or rereading)

    def _succeed(self, steps: Steps, result: Segmentation, edits: Edits, *, keep_stuck: bool) -> None:
        result = with_edits(result, edits) if result.swept else result
        with self.lock:
            progress.step("Drawing", 1)
            if self.opening:
                self.comparison = None
            elif self.shown and self.shown.request.model is steps.request.model:
                before = self.shown.result
                if not result.swept:  # the same frozen model, with any names typed since it was opened
                    result = replace(result, model=before.model)
                elif before.swept:
                    result = carry_edits(before, result)
            self.waiting_model = None
            self._edits, self._wanted, self._tried = edits, None, None
            self._drop_tasks()
            self._show(Shown(steps, result), self.stuck if keep_stuck else None)

    def _fail(self, steps: Steps, error: Exception, *, on_data_tab: bool) -> None:
        with self.lock:
            progress.step("Stopping", 1)
            self._wanted = self._tried = None
            asked = error if isinstance(error, Question) else None
            if on_data_tab and steps.request.model and steps.request.upload.is_sample:
                self._hold(steps.request.model)
            elif on_data_tab and (steps.text or asked):
                self.stuck = Stuck(
                    steps, explain(error), asked.option if asked else None, asked.answers if asked else {}
                )
                self.tell(None)
            else:
                self.tell(explain(error))

    def _hold(self, model: Model) -> None:
        self.waiting_model = model
        self.tell("The model is open. Now open the file of orders or customers to apply it to.")

    def _show(self, shown: Shown, stuck: Stuck | None) -> None:
        self.shown, self.stuck = shown, stuck
        self.tell(None)
        if not shown.request.upload.is_sample and not shown.request.model:
            remembered = Remembered(shown.settings_to_keep, self._edits | edits_of(shown.result))
            self._memory.keep(self._owner, shown.request.upload, remembered)

    def _drop_tasks(self) -> None:
        for job in self._tasks.values():
            job.progress.cancel()
        self._tasks = {}
