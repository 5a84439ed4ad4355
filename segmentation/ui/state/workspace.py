"""Everything that the analyst can do to the project in one browser tab."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.project import adding, campaigning
from segmentation.project.files import File, title_of
from segmentation.project.project import Project, refitting
from segmentation.project.running import Run
from segmentation.project.storage import archive
from segmentation.project.storage.remembering import Memory
from segmentation.project.storage.shops import DELETED, Keeper, Shop, Shops
from segmentation.project.words import edited
from segmentation.segments.model import Model
from segmentation.shop.choices import Choices
from segmentation.ui.server.uploads import Upload, split_model
from segmentation.ui.state.attempts import Attempts, Notice, Outcome
from segmentation.ui.state.screen import Request, Screen

NOT_YOURS = (
    "Shops are kept only for whoever started the app. If that is you, open the link that it printed at its start, in "
    "this browser, and try again here. Anyone can save a project file."
)
_NOW_THE_DATA = Notice("The model is open. Now open the file of orders or customers to apply it to.")


class Workspace(Screen):
    def __init__(self, owner: str, shared: Callable[[Project], list[Run]]) -> None:
        super().__init__(Memory(owner), shared)
        self.owner, self.used = owner, time.monotonic()
        self.shops: Shops | None = None
        """None for a visitor who did not come through the start link."""
        self.heard: dict[str, int] = {}
        """The number of the latest change to each control, so that a late or repeated one is ignored."""
        self.incoming: tuple[str, Upload] | None = None
        self._waiting: tuple[Model, int] | None = None

    @property
    def project(self) -> Project:
        """The project on screen, with any changes that are still being worked out."""
        with self.lock:
            changes = [fields for request in self._line if request.kind == "change" for fields in request.parts]
            return reduce(lambda project, fields: project.changed(**fields), changes, self.on_screen().project)

    @property
    def shop(self) -> Shop | None:
        """The kept shop on screen."""
        return self.home.shop if isinstance(self.home, Keeper) else None

    @property
    def waiting_model(self) -> Model | None:
        """A model that was opened before its data."""
        return self._waiting[0] if self._waiting and self._waiting[1] == self.opened else None

    def change(self, **fields: Any) -> None:
        """Give fields of the project new values. It is then worked out again, saved and drawn."""
        with self.lock:
            self.project.changed(**fields)  # a value of the wrong kind is refused at once
            self.withdraw("open")
            changes = [*self.withdraw("change"), fields]
            self.submit(Request("change", lambda to: to.change(self.on_screen().project, changes), parts=changes))

    def edit(self, position: int, name: str | None = None, action: str | None = None) -> None:
        with self.lock:
            if position < (result := self.on_screen().result).k:
                self.change(words=edited(result, self.project.words, position, name, action))

    def reread(self, change: Callable[[Choices], Choices]) -> None:
        """Change how the file on the Data tab is read."""

        def reading(project: Project) -> Project:
            old, new, shown = project.choices, change(project.choices), self.shown
            other_part = (new.sheet, new.encoding) != (old.sheet, old.encoding)
            if other_part and self.stuck and shown and shown.project.sources == project.sources:
                project = shown.project  # a look at the wrong sheet costs nothing
            return project.changed(choices=change(project.choices))

        self._reread(reading)

    def open(self, files: tuple[File, ...]) -> None:
        """Open data, a model, both, or a project file. A saved model stays for the next file, if it suits it."""
        if any(archive.is_project_file(file.path) for file in files):
            return self._open_project_file(files)
        files, model = split_model(files)
        if model and not files:
            return self.freeze(model)
        project, memory = campaigning.opening(files), Memory(self.owner)

        def attempt(to: Attempts) -> Outcome:
            if project.is_sample:
                return to.read_under(project, model, None)
            return to.read_under(memory.recall(project), model or self.waiting_model, self._model_to_carry())

        return self._open(Request("open", attempt, memory))

    def freeze(self, model: Model) -> None:
        """Apply a saved model to the data that is open, or keep it for the data that comes next."""

        def attempt(to: Attempts) -> Outcome:
            project = self.runs[-1].project if self.runs else None
            if project:
                outcome = to.read(project.changed(choices=Choices() if project.model else project.choices).under(model))
                if outcome.run or not project.is_sample:
                    return outcome
            self._waiting = (model, self.opened)
            return Outcome(message=_NOW_THE_DATA)

        self.submit(Request("other", attempt) if not self.stuck else Request("reread", attempt))

    def refit(self) -> None:
        result = self.on_screen().result
        self.change(**refitting(result.model), lookback=result.data.lookback)

    def fit_afresh(self) -> None:
        """Let go of the saved model. Its filters stay, as the analyst's own."""

        def afresh(project: Project) -> Project:
            shown = None if self.stuck else self.shown
            where = (shown.result.data if shown else project).choices.where
            return project.changed(model=None, refit=False, choices=replace(project.choices, where=where))

        self._waiting = None
        self._reread(afresh)

    def add_export(self, files: tuple[File, ...]) -> None:
        def attempt(to: Attempts) -> Outcome:
            if (shown := self.on_screen()).project.is_sample:
                raise SegmentationError("This is the invented sample. Open your own export first, then add to it.")
            return to.read(adding.added(shown.project, shown.result, files))

        self.catch_up()
        self.submit(Request("other", attempt))

    def undo_addition(self) -> None:
        def attempt(to: Attempts) -> Outcome:
            project = self.on_screen().project
            outcome = to.read(adding.undone(project))
            return outcome.saying(Notice(f"{quoted(title_of(project.additions[-1].files))} is taken out again."))

        self.submit(Request("other", attempt))

    def keep(self) -> None:
        if not self.shops:
            raise SegmentationError(NOT_YOURS)
        if not self.shop and not any(isinstance(request.home, Keeper) for request in self._line):
            keeper = self.shops.new(self.on_screen().project.sources[0].path.name.partition(".")[0], self.owner)
            said = Notice("This shop is kept on this computer, and every change is now saved. Rename it under Shops.")
            self.submit(Request("other", lambda to: to.change(self.on_screen().project, []).saying(said), keeper))

    def open_shop(self, shop: Shop) -> None:
        keeper = Keeper(shop)
        self._open(Request("open", lambda to: to.read(keeper.stored), keeper))

    def catch_up(self) -> None:
        """Show what another tab or server has done to the kept shop."""
        if isinstance(self.home, Keeper) and not self.busy:
            if not self.home.shop.exists:
                self.close(DELETED)
            elif self.home.behind:
                self.change()

    def cancel(self) -> None:
        super().cancel()
        self.incoming = None

    def close(self, why: str) -> None:
        with self.lock:
            self.cancel()
            self._drop_tasks()
            self.shown, self.job, self.home = None, None, Memory(self.owner)
            self.tell(why)

    def _open(self, request: Request) -> None:
        with self.lock:
            self.withdraw("open")
            self.submit(request)

    def _open_project_file(self, files: tuple[File, ...]) -> None:
        if len(files) > 1:
            raise SegmentationError("Open a project file by itself. Then use Add an export for newer data.")
        said = Notice(archive.HOLDS_DATA)
        self._open(Request("open", lambda to: to.read(archive.read(files[0].path)).saying(said), Memory(self.owner)))

    def _reread(self, change: Callable[[Project], Project]) -> None:
        def attempt(to: Attempts) -> Outcome:
            project = self.stuck.run.project if self.stuck else self.on_screen().project
            text = self.shown and self.shown.text
            return to.read(reduce(lambda each, step: step(each), changes, project), text.headers if text else ())

        with self.lock:
            replaceable = self._line and self._line[-1].parts
            changes = [*(self.withdraw("reread") if replaceable else ()), change]
            self.submit(Request("reread", attempt, parts=changes))

    def _model_to_carry(self) -> Model | None:
        """A kept shop's model stays with its shop."""
        if self.stuck and isinstance(self.stuck.home, Memory) and self.stuck.run.project.model:
            return self.stuck.run.project.model
        return self.shown.result.model if self.shown and self.shown.project.model and not self.shop else None
