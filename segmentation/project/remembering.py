"""An analyst's choices for each file that is not a kept shop. Never any customer's data."""

import hashlib
import json
import logging
import os
from pathlib import Path
from typing import Any

from segmentation.intake.digests import conceal
from segmentation.project import disk
from segmentation.project.merging import merged
from segmentation.project.project import Project
from segmentation.project.running import Run
from segmentation.project.words import Words

FORMAT_VERSION = 2
MOST_REMEMBERED = 2000
REMEMBERED = set("choices features scaling k as_of lookback model refit words since segments story".split())
"""The fields of a project that can hold nothing about any one customer."""


class Memory:
    def __init__(self, owner: str) -> None:
        self._owner, self._folder = owner, disk.home() / "choices"

    def recall(self, project: Project) -> Project:
        """The project with what was last chosen for files of the same content."""
        try:
            known = Project.model_validate_json(json.dumps(self._read(project)))
        except ValueError:
            return project
        return project.changed(**{name: getattr(known, name) for name in known.model_fields_set})

    def words(self, project: Project, before: Project) -> Words:
        """The project's words, with those that another tab has typed for the same files since `before`."""
        return merged(before.words, project.words, before.words | self.recall(project).words)

    def keep(self, run: Run, before: Run | None) -> None:
        """Store what changed since `before`, beside whatever another tab has stored meanwhile."""
        path = self._path(run.project)
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with disk.locked(self._folder):
                if not path.exists():
                    for old in sorted(self._folder.glob("*.json"), key=os.path.getmtime)[:-MOST_REMEMBERED]:
                        old.unlink(missing_ok=True)
                mine, theirs = _content(run), self._read(run.project)
                words = merged(_content(before)["words"] if before else {}, mine["words"], theirs.get("words", {}))
                content = {"format_version": FORMAT_VERSION, "project": mine | {"words": words}}
                with disk.replacing(path) as file:
                    file.write(json.dumps(content).encode())
        except OSError as error:  # a full disk must not cost the analyst the result
            logging.getLogger("segmentation").warning("Cannot remember choices in %s: %s", self._folder, error)

    def _read(self, project: Project) -> dict[str, Any]:
        try:
            content = json.loads(self._path(project).read_bytes())
            return dict(content["project"]) if "format_version" in content else _from_version_1(content)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return {}

    def _path(self, project: Project) -> Path:
        key = " ".join([self._owner, *sorted(file.digest for file in project.sources)])
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


def _content(run: Run) -> dict[str, Any]:
    concealed = conceal(run.project.choices, run.result.data.choices.columns)
    return run.project.changed(choices=concealed).model_dump(mode="json", include=REMEMBERED)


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
    return content["settings"] | {"words": words}
