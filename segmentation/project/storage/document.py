"""A project as JSON, in a kept shop and in a project file alike. Nothing in it is taken on trust."""

import json
import re
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.project.files import File, safe_name
from segmentation.project.project import Project

NAME = "project.json"
FORMAT_VERSION = 1
MAX_BYTES = 100 * 10**6


class Damaged(SegmentationError):
    def __init__(self, title: str, fault: str) -> None:
        super().__init__(f"The project {quoted(title)} is damaged: {fault}. Use another copy, or save it again.")


def written(project: Project) -> tuple[bytes, list[File]]:
    """The JSON, and the files that must be stored beside it."""
    files: list[File] = []
    content = {"format_version": FORMAT_VERSION, "project": project.model_dump(mode="json", context=files.append)}
    text = json.dumps(content, indent=1, allow_nan=False).encode()
    if len(text) > MAX_BYTES:
        raise SegmentationError(f"Without its files a project holds at most {MAX_BYTES / 1e6:g} MB. Remove a campaign.")
    return text, files


def parsed(text: bytes, title: str, find: Callable[[str, str], File]) -> Project:
    """`find` gives the file with a digest and a name, neither of which can lead to another folder."""

    def file_of(entry: Any) -> File:
        match entry:
            case {"sha256": str(digest), "name": str(name)} if re.fullmatch("[0-9a-f]{64}", digest):
                if not re.search(r"[/\\]", name):
                    return find(digest, safe_name(name))
        raise ValueError

    try:
        content = json.loads(text)
        version, fields = content["format_version"], content.get("project")
    except (ValueError, RecursionError, LookupError, TypeError):
        raise Damaged(title, f"its {NAME} cannot be read") from None
    if type(version) is not int or version < 1:
        raise Damaged(title, "it has no valid format_version")
    if version > FORMAT_VERSION:
        raise SegmentationError(
            f"{quoted(title)} was saved by a newer release, in format version {version}. This one opens versions up "
            f"to {FORMAT_VERSION}. Update Customer Segmentation."
        )
    try:
        project = Project.model_validate_json(json.dumps(fields), context=file_of)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "project"
        raise Damaged(title, f"{quoted(place)} is not valid") from None
    if not project.sources:
        raise Damaged(title, "it names no data")
    return project
