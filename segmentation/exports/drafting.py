"""Changes an output folder all at once or not at all."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from segmentation.common import scratch
from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError

_PREFIX = ".writing-"
_NEW, _OLD = "new", "old"


@dataclass
class Draft:
    path: Path
    """Where the new files are written."""
    obsolete: list[Path] = field(default_factory=list)
    """The files that must go from the output folder, relative to it."""


@contextmanager
def drafting(out: Path) -> Iterator[Draft]:
    """A draft whose files move to `out` if all goes well. Otherwise `out` stays as it was."""
    # Not a temporary folder: on Windows, files made in one keep its owner-only rights when they are moved.
    work = out / scratch.owned_name(_PREFIX)
    made: list[Path] = []
    try:
        made = [folder for folder in (out, *out.parents) if not folder.exists()]
        for left in scratch.abandoned(out, _PREFIX):
            _undo(left, out)
        (work / _NEW).mkdir(parents=True)
        try:
            yield (draft := Draft(work / _NEW))
            _swap(work, out, draft.obsolete)
        finally:
            _undo(work, out)
    except OSError as error:
        raise SegmentationError(_why(error, out)) from None
    finally:
        for folder in made:
            with suppress(OSError):  # it holds the new files
                folder.rmdir()


def _files(folder: Path) -> list[Path]:
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _swap(work: Path, out: Path, obsolete: list[Path]) -> None:
    """Every old file is set aside before a new one moves in, so one that is open elsewhere stops the swap in time."""
    new = _files(work / _NEW)
    for file in (*new, *obsolete):
        if (out / file).is_file():
            _move(out / file, work / _OLD / file)
    (arriving := work / "arriving").write_text("\n".join(map(Path.as_posix, new)), encoding="utf-8")
    for file in new:
        _move(work / _NEW / file, out / file)
    arriving.replace(work / "done")


def _undo(work: Path, out: Path) -> None:
    """Take back a swap that did not end, in this run or in one that was killed, and delete the work folder."""
    if not (work / "done").exists():
        if (arriving := work / "arriving").exists():
            for file in map(Path, arriving.read_text(encoding="utf-8").splitlines()):
                if not (work / _NEW / file).exists():  # it has arrived
                    (out / file).unlink(missing_ok=True)
            arriving.unlink()
        for file in _files(work / _OLD):
            _move(work / _OLD / file, out / file)
    shutil.rmtree(work, ignore_errors=True)


def _why(error: OSError, out: Path) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"The disk is full, so nothing in {out} was changed. Free some space, or pick another folder."
    if error.errno == errno.ENAMETOOLONG:
        return f"The name of the output folder, {quoted(str(out))}, is too long. Pick a shorter one."
    file = Path(error.filename or out)
    what = file if _PREFIX not in str(file) else out
    return (
        f"Cannot write to {what}: {error.strerror}. Nothing was changed. "
        "Close any of the folder's files that are open, as in Excel, or pick another folder."
    )
