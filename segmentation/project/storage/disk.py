"""The analyst's own folder, and writing to it whole or not at all."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

import platformdirs

from segmentation.common import progress

DRAFT = ".draft"


def home() -> Path:
    return Path(os.environ.get("SEGMENTATION_HOME") or platformdirs.user_state_dir("customer-segmentation", False))


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[None]:
    """One thread of one process at a time. SQLite's lock works on every system, and ends with a killed process."""
    try:
        with closing(sqlite3.connect(folder / "lock", timeout=0.2, isolation_level=None)) as lock:
            (folder / "lock").chmod(0o600)
            while not _take(lock):
                if not wait:
                    raise BlockingIOError
                progress.step("Waiting for another tab", 0.02)
            yield
    except sqlite3.Error as error:
        raise OSError(None, str(error)) from None


def _take(lock: sqlite3.Connection) -> bool:
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        return False
    return True


def write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file for this user alone, which takes the place of `path` once all of it is on the disk."""
    draft = path.with_name(f".{secrets.token_hex(4)}{DRAFT}")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
