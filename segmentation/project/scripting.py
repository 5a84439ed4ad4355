"""Projects without a browser: saving a result as one, opening one, and running it on newer data."""

from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import Data, check_count
from segmentation.intake.preview import announce
from segmentation.project import adding, archive, running
from segmentation.project.files import File, Frame
from segmentation.project.keywords import choices_from, to_day, with_answers
from segmentation.project.project import Project, files_of, refitting
from segmentation.project.words import words_of
from segmentation.segments.fitting import Segmentation


def save_project(result: Segmentation, path: str | PathLike[str]) -> None:
    """Write one file with a result's data and everything that was decided. It holds customers' data."""
    if not isinstance(project := result.project, Project):
        raise SegmentationError("Only a result of segment, score, refit or run can be saved as a project.")
    if result.refit and not project.refit:
        project = project.under(result.refit.frozen.model).changed(**refitting(result.model))
    if project.frame:
        project = project.changed(frame=None, sources=(project.frame.as_file(),))
    archive.write(project.changed(words=project.words | words_of(result), seen=result.model), Path(path))


def load_project(path: str | PathLike[str]) -> Project:
    """The project in a file from `save_project` or from the dashboard."""
    return archive.read(Path(path))


def run(
    project: Project | str | PathLike[str], data: Data = (), *, as_of: date | str | None = None, **reading: Any
) -> Segmentation:
    """Put a project's customers in its segments, after adding the newer exports in `data`. Nothing is refitted.

    The other keywords answer questions about `data`, as in `score`. The project's file is not changed.
    """
    project = project if isinstance(project, Project) else load_project(project)
    given, day = choices_from(**reading), to_day(as_of)
    if project.frame:
        project = project.changed(frame=None, sources=(project.frame.as_file(),))
    done = running.run(project.under(project.seen).changed(seen=None) if project.seen else project)
    project = done.project.under(done.result.model)
    if files := adding.not_yet_in(project, _files(data)):
        project = adding.added(project, done.result, files)
    project = project.changed(choices=with_answers(project.choices, given), as_of=day or project.as_of)
    done = running.run(project, done)
    return result_of(running.run(adding.compared(done), done))


def result_of(done: running.Run) -> Segmentation:
    """What a public function returns."""
    if done.source:
        announce(done.source)
    return replace(done.result, project=done.project)


def _files(data: Data) -> tuple[File, ...]:
    files = (Frame(data).as_file(),) if isinstance(data, pd.DataFrame) else files_of(data)
    check_count(len(files) or 1)
    for file in files:
        if not file.path.is_file():
            raise SegmentationError(f"There is no file at {file.path}. Check its name and folder.")
    return files
