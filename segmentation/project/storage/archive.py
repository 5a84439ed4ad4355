"""The project file: a zip of `project.json` and the files that it names, each under its digest."""

import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from segmentation.common import progress
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from segmentation.project.files import File
from segmentation.project.project import Project
from segmentation.project.storage import disk, document
from segmentation.project.storage.document import Damaged

SUFFIX = ".shop"
HOLDS_DATA = "A project file holds customers' data. Keep it, and pass it on, as carefully as the export itself."
_MOST_MEMBERS = 1000
_BLOCK = 2**22


def is_project_file(path: Path) -> bool:
    """Told by its start, so that one that is cut short is still refused as a project."""
    try:
        with path.open("rb") as file:
            start = file.read(30 + len(document.NAME))
        if path.suffix.lower() == SUFFIX or (start.startswith(b"PK") and start.endswith(document.NAME.encode())):
            return True
        with zipfile.ZipFile(path) as archive:
            return document.NAME in archive.namelist()
    except (OSError, ValueError, zipfile.BadZipFile, NotImplementedError):
        return False


def check_target(path: Path) -> None:
    """A project takes the place of nothing but a project, so that a slip on the command line costs no export."""
    with suppress(OSError):  # nothing is there
        if path.is_dir() or (path.stat().st_size and not is_project_file(path)):
            raise SegmentationError(f"{path} exists, and is not a project file. Give the project another name.")


def write(project: Project, path: Path) -> None:
    check_target(path)
    try:
        text, files = document.written(project)
        members = {f"files/{file.digest}": file for file in files}
        _check_sizes(path.name, [file.path.stat().st_size for file in members.values()])
        path.parent.mkdir(parents=True, exist_ok=True)
        with disk.replacing(path) as out, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(document.NAME, text)
            for done, (member, file) in enumerate(members.items()):
                progress.step("Packing the project", done / len(members))
                with archive.open(member, "w", force_zip64=True) as packed:
                    file.copy_to(packed)
    except OSError as error:
        raise SegmentationError(f"Cannot save the project as {path}: {error.strerror}. Pick another place.") from None


def read(path: Path) -> Project:
    """The project, with its files unpacked into private temporary folders. No name in the zip is used as a path."""
    if not path.is_file():
        raise SegmentationError(f"There is no project file at {path}. Check its name and folder.")
    if not is_project_file(path):
        raise SegmentationError(f"{quoted(path.name)} is not a project file. Make one with `fit --save-project`.")
    try:
        with zipfile.ZipFile(path) as archive:
            return _unpacked(archive, path.name)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError):
        raise Damaged(path.name, "it is cut short, changed, or not a project file") from None
    except OSError as error:
        raise SegmentationError(f"Cannot unpack the project {quoted(path.name)}: {error.strerror}.") from None


def _unpacked(archive: zipfile.ZipFile, title: str) -> Project:
    members = {member.filename: member for member in archive.infolist()}
    if document.NAME not in members:
        raise Damaged(title, f"it has no {document.NAME}")
    for name, member in members.items():
        if name[:1] in "/\\" or ".." in name or ":" in name:
            raise Damaged(title, f"the path {quoted(name)} leads outside it")
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Damaged(title, "it was packed anew, with a password or in another way")
    # A member never gives more than its stated size.
    _check_sizes(title, [member.file_size for member in members.values()], members[document.NAME].file_size)
    files: dict[tuple[str, str], File] = {}

    def unpack(digest: str, name: str) -> File:
        if (digest, name) not in files:
            if not (member := members.get(f"files/{digest}")):
                raise Damaged(title, f"it lacks its file {quoted(name)}")
            _check_sizes(title, [member.file_size, *(file.path.stat().st_size for file in files.values())])
            progress.step(f"Unpacking {name}", 0.03)
            file = files[digest, name] = File.temporary(name)
            with archive.open(member) as packed, file.path.open("wb") as out:
                shutil.copyfileobj(packed, out, _BLOCK)
            if file.digest != digest:
                raise Damaged(title, f"its file {quoted(name)} was changed")
        return files[digest, name]

    with archive.open(document.NAME) as text:
        return document.parsed(text.read(document.MAX_BYTES), title, unpack)


def _check_sizes(title: str, sizes: list[int], of_document: int = 0) -> None:
    too_large = max(sizes) > MAX_FILE_BYTES or sum(sizes) > MAX_UNPACKED_BYTES or of_document > document.MAX_BYTES
    if too_large or len(sizes) > _MOST_MEMBERS:
        raise SegmentationError(
            f"The project {quoted(title)} is larger than the limit: {MAX_UNPACKED_BYTES / 1e9:g} GB in all, "
            f"{MAX_FILE_BYTES / 1e9:g} GB a file, {_MOST_MEMBERS:,} files, and {document.MAX_BYTES / 1e6:g} MB of "
            "choices. Make it from fewer columns or a shorter period."
        )
