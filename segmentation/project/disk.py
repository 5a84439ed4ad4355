"""The analyst's own folder, and writing to it whole or not at all."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

import platformdirs

DRAFT = ".draft"


def home() -> Path:
    return Path(os.environ.get("SEGMENTATION_HOME") or platformdirs.user_state_dir("customer-segmentation", False))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One thread of one process at a time. SQLite's lock works on every system, and ends with a killed process."""
    try:
        with closing(sqlite3.connect(folder / "lock", timeout=300, isolation_level=None)) as lock:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            yield
    except sqlite3.OperationalError as error:
        raise OSError(None, str(error)) from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file for this user alone, which takes the place of `path` once all of it is on the disk."""
    draft = path.with_name(f"{path.name}{DRAFT}")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
