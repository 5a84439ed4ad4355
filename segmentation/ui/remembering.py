"""An analyst's choices for each file, kept on disk. Never any customer's data."""

import hashlib
import logging
import os
import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import TypeAdapter, ValidationError

from segmentation.segments.fitting import Segmentation
from segmentation.ui.pipeline import Settings
from segmentation.ui.server.uploads import Upload

MOST_REMEMBERED = 2000

Edit = tuple[str, str, tuple[Literal["name", "action"], ...]]
Edits = dict[str, list[Edit]]
"""For each set of segments that was edited: every segment's name and action, and which of them were typed."""


@dataclass(frozen=True)
class Remembered:
    settings: Settings = field(default_factory=Settings)
    edits: Edits = field(default_factory=dict)


_FORMAT = TypeAdapter(Remembered)


def edits_of(result: Segmentation) -> Edits:
    segments = result.model.segments
    edited = any(segment.edited for segment in segments)
    return {_identity(result): [(each.name, each.action, each.edited) for each in segments]} if edited else {}


def with_edits(result: Segmentation, edits: Edits) -> Segmentation:
    """The result with the names and actions that these very segments had before."""
    if not (known := edits.get(_identity(result))):
        return result
    segments = tuple(
        replace(segment, name=name, action=action, edited=edited)
        for segment, (name, action, edited) in zip(result.model.segments, known, strict=True)
    )
    return replace(result, model=replace(result.model, segments=segments))


def _identity(result: Segmentation) -> str:
    sizes = [profile.customers for profile in result.profiles]
    return _digest(repr((result.model.features, sizes, result.model.centres.round(6).tolist())))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Memory:
    def __init__(self) -> None:
        home = os.environ.get("SEGMENTATION_HOME") or platformdirs.user_state_dir("customer-segmentation", False)
        self.folder = Path(home, "choices")

    def recall(self, owner: str, upload: Upload) -> Remembered:
        try:
            return _FORMAT.validate_json(self._path(owner, upload).read_bytes())
        except (OSError, ValidationError):
            return Remembered()

    def keep(self, owner: str, upload: Upload, remembered: Remembered) -> None:
        path, draft = self._path(owner, upload), self.folder / uuid.uuid4().hex
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                for old in sorted(self.folder.glob("*.json"), key=os.path.getmtime)[:-MOST_REMEMBERED]:
                    old.unlink(missing_ok=True)
            draft.write_bytes(_FORMAT.dump_json(remembered))
            draft.replace(path)
        except OSError as error:  # a full disk must not cost the analyst the result
            logging.getLogger("segmentation").warning("Cannot remember choices in %s: %s", self.folder, error)

    def _path(self, owner: str, upload: Upload) -> Path:
        return self.folder / f"{_digest(f'{owner} {upload.fingerprint}')}.json"
