"""Projects without a browser: saving a result as one, opening one, and running it on newer data."""

import logging
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Unpack

import pandas as pd

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.announcing import announce
from segmentation.intake.files.opening import Data, check_count
from segmentation.project import adding, running
from segmentation.project.files import File, Frame, title_of
from segmentation.project.keywords import Reading, choices_from, spelled_out, to_day, with_answers
from segmentation.project.project import Project, files_of, refitting
from segmentation.project.storage import archive
from segmentation.project.words import words_of
from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model

LOG = logging.getLogger("segmentation")


def save_project(result: Segmentation, path: str | PathLike[str]) -> None:
    """Write one file with a result's data and everything that was decided. It holds customers' data."""
    if not isinstance(project := result.project, Project):
        raise SegmentationError("Only a result of segment, score, refit or run can be saved as a project.")
    if result.refit and not project.refit:
        project = project.under(result.refit.frozen.model).changed(**refitting(result.model))
    if project.frame:
        project = project.changed(frame=None, sources=(project.frame.as_file(),))
    words = project.words | words_of(result)
    archive.write(project.changed(words=words, seen=result.model, forecast=project.forecast or None), Path(path))


def load_project(path: str | PathLike[str]) -> Project:
    """The project in a file from `save_project` or from the dashboard."""
    return archive.read(Path(path))


@spelled_out
def run(
    project: Project | str | PathLike[str],
    data: Data = (),
    *,
    as_of: date | str | None = None,
    forecast: bool = False,
    horizon: int | None = None,
    **reading: Unpack[Reading],
) -> Segmentation:
    """Put a project's customers in its segments, after adding the newer exports in `data`. Nothing is refitted.

    The keywords are those of `score`. `compare(result)` then says who moved. The project's file is not changed.
    """
    project = project if isinstance(project, Project) else load_project(project)
    given, day, files = choices_from(**reading), to_day(as_of), _files(data)
    if project.frame:
        project = project.changed(frame=None, sources=(project.frame.as_file(),))
    before = running.run(_as_seen(project).changed(forecast=False))
    asked = {"forecast": bool(forecast or project.forecast)} | (
        {} if horizon is None else {"forecast": True, "horizon": horizon}
    )
    project = before.project.under(before.result.model)
    check_horizon_of(before.result.model, horizon)
    if new := adding.not_yet_in(project, files):
        # The saved name was last month's campaign's, and would hold the same people out again.
        project = adding.added(project, before.result, new).changed(plan=replace(project.plan, name=None))
    elif files:
        LOG.warning("%s is already in this project, so nothing was added.", quoted(title_of(files)))
    project = project.changed(choices=with_answers(project.choices, given), as_of=day or project.as_of, **asked)
    done = running.run(project, before)
    if new:
        done = running.run(adding.compared(before.result, done), done)
        LOG.warning(adding.report(before, done))
    return result_of(done)


def check_horizon_of(model: Model, horizon: int | None) -> None:
    if model.forecast and model.uses_forecast and horizon not in (None, model.forecast.horizon):
        raise SegmentationError(
            f"This model's segments rest on a forecast of {model.forecast.horizon} days. Leave the horizon out, "
            "or fit a new model."
        )


def _as_seen(project: Project) -> Project:
    """The segments that were saved, whatever another release or computer would fit."""
    return project.under(project.seen).changed(seen=None) if project.seen else project


def result_of(done: running.Run) -> Segmentation:
    """What a public function returns."""
    if done.source:
        announce(done.source.notes)
    return replace(done.result, project=done.project)


def _files(data: Data) -> tuple[File, ...]:
    files = (Frame(data).as_file(),) if isinstance(data, pd.DataFrame) else files_of(data)
    check_count(len(files) or 1)
    for file in files:
        if not file.path.is_file():
            raise SegmentationError(f"There is no file at {file.path}. Check its name and folder.")
    return files
