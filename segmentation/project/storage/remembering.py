"""An analyst's choices for each file that is not a kept shop. Never any customer's data."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from segmentation.errors import SegmentationError
from segmentation.intake.filters.digests import conceal, from_version_1
from segmentation.project.project import Project
from segmentation.project.running import Run
from segmentation.project.storage import disk
from segmentation.project.storage.merging import merged

FORMAT_VERSION = 2
MOST_REMEMBERED = 2000
REMEMBERED = set(
    "choices features scaling k as_of lookback horizon model refit words since segments plan story".split()
)
"""The fields of a project that can hold nothing about any one customer."""


class Memory:
    """One tab's hold on what is remembered. Two tabs may each have their own K, but share what is typed."""

    cache = None

    def __init__(self, owner: str) -> None:
        self._owner, self._folder = owner, disk.home() / "choices"
        self._base = Project()

    def recall(self, project: Project) -> Project:
        """The project with what was last chosen for files of the same content."""
        try:
            content = json.loads(self._path_of(project).read_bytes())
            fields = content["project"] if "format_version" in content else _from_version_1(content)
            known = Project.model_validate_json(json.dumps(fields))
        except (OSError, ValueError, LookupError, TypeError, AttributeError, SegmentationError):
            return project
        return project.changed(**{name: getattr(known, name) for name in known.model_fields_set & REMEMBERED})

    def forget(self, digests: Iterable[str]) -> None:
        self._path(digests).unlink(missing_ok=True)

    @contextmanager
    def changing(self) -> Iterator[None]:
        yield

    def caught_up(self, project: Project) -> Project:
        """The project, with the words that another tab has typed for the same files."""
        if project.is_sample or not self._base.sources:
            return project
        return merged(self._base, project, self._base.changed(words=self._base.words | self.recall(project).words))

    def prepare(self, run: Run) -> None:
        """Nothing here is slow."""

    def save(self, run: Run) -> None:
        if run.project.is_sample:
            return
        try:
            path = self._path_of(run.project)
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with disk.locked(self._folder):
                if not path.exists():
                    for old in sorted(self._folder.glob("*.json"), key=os.path.getmtime)[:-MOST_REMEMBERED]:
                        old.unlink(missing_ok=True)
                project, read = self.caught_up(run.project), run.result.data.choices
                project = project.changed(choices=conceal(replace(project.choices, where=read.where), read.columns))
                fields = project.model_dump(mode="json", include=REMEMBERED)
                disk.write(path, json.dumps({"format_version": FORMAT_VERSION, "project": fields}).encode())
        except OSError as error:  # a full disk must not cost the analyst the result
            logging.getLogger("segmentation").warning("Cannot remember choices in %s: %s", self._folder, error)
        self._base = run.project

    def _path_of(self, project: Project) -> Path:
        return self._path(file.digest for file in project.sources)

    def _path(self, digests: Iterable[str]) -> Path:
        key = " ".join([self._owner, *sorted(digests)])
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """It had every segment's name and action, with a list of which of the two were typed."""
    words = {
        identity: {
            str(position): {part: {"name": name, "action": action}[part] for part in typed}
            for position, (name, action, typed) in enumerate(segments)
            if typed
        }
        for identity, segments in content["edits"].items()
    }
    return content["settings"] | {"words": words, "choices": from_version_1(content["settings"]["choices"])}
