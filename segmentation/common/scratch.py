"""Where customer data lies while it is worked on, and how it is removed even after a killed run."""

import os
import platform
import re
import secrets
import shutil
import tempfile
import weakref
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

_PREFIX = "segmentation-"
# A folder may be shared with other computers, whose process ids mean nothing here.
_COMPUTER = f"{zlib.crc32(platform.node().encode()):08x}"


class PrivateFolder:
    """A temporary folder for this user alone, deleted when nothing refers to it any more, or at exit."""

    def __init__(self) -> None:
        _remove_abandoned()
        self.name = tempfile.mkdtemp(prefix=owned_name(_PREFIX))
        self.path = Path(self.name)
        self.cleanup = weakref.finalize(self, shutil.rmtree, self.name, ignore_errors=True)


def owned_name(prefix: str) -> str:
    """A new name for a folder, which says what process it belongs to."""
    return f"{prefix}{_COMPUTER}-{os.getpid()}-{secrets.token_hex(4)}"


def abandoned(parent: Path, prefix: str) -> list[Path]:
    """The folders in `parent` with an `owned_name` whose process is gone."""
    found = []
    with suppress(OSError):
        for path in parent.iterdir():
            owner = re.fullmatch(rf"{re.escape(prefix)}{_COMPUTER}-(\d{{1,9}})-\w+", path.name)
            if owner and not psutil.pid_exists(int(owner[1])):
                found.append(path)
    return found


@cache
def _remove_abandoned() -> None:
    """Once in a run, delete the private folders that killed runs have left behind."""
    for folder in abandoned(Path(tempfile.gettempdir()), _PREFIX):
        shutil.rmtree(folder, ignore_errors=True)
