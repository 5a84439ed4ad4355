"""A kept shop's data as it was understood, so that opening it does not parse every row again.

It can always be made anew from the shop's files, so one that is missing, stale or damaged is simply not used.
"""

import dataclasses
import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

import duckdb
from pydantic import TypeAdapter

from segmentation import intake, shop
from segmentation.common import progress
from segmentation.common.database import Database, literal
from segmentation.errors import SegmentationError
from segmentation.intake.customer_table import CustomerTable
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.order_file import History
from segmentation.project.storage.disk import DRAFT
from segmentation.segments import scoring

FEWEST_ROWS = 100_000
"""A smaller file is read as quickly as its cache."""
_KINDS = {kind.__name__: kind for kind in (History, CustomerTable)}
_UNUSABLE = (OSError, ValueError, LookupError, duckdb.Error, SegmentationError)


class Cache:
    """`inputs` is everything that a reading depends on. Its user holds the shop's lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, inputs: str, text: TextTable) -> scoring.Reading | None:
        if not (path := self._path(inputs)).exists():
            return None
        progress.step("Opening the shop", 0.3)
        try:
            database = Database()
            database.run(f"ATTACH {literal(str(path))} AS kept (READ_ONLY)")
            database.run("CREATE TABLE marked AS FROM kept.marked")
            about = json.loads(database.row("FROM kept.about")[0])
            database.run("DETACH kept")
            kind = _KINDS[about["kind"]]
            fields = {name: codec.validate_json(about["fields"][name]) for name, codec in _codecs(kind).items()}
            return scoring.Reading(kind(text=text, database=database, **fields), tuple(about["mismatches"]))
        except _UNUSABLE:
            self.clear()
            return None

    def store(self, inputs: str, reading: scoring.Reading) -> None:
        source, path = reading.source, self._path(inputs)
        if path.exists():
            return
        self.clear()
        database, draft = source.database, path.with_suffix(DRAFT)
        if database.row("SELECT count(*) FROM marked")[0] < FEWEST_ROWS:
            return
        progress.step("Saving the shop", 0.95)
        fields = {
            name: codec.dump_json(getattr(source, name)).decode() for name, codec in _codecs(type(source)).items()
        }
        about = json.dumps({"kind": type(source).__name__, "fields": fields, "mismatches": reading.mismatches})
        try:
            with suppress(*_UNUSABLE):
                self._folder.mkdir(mode=0o700, exist_ok=True)
                database.run(
                    f"""ATTACH {literal(str(draft))} AS kept; CREATE TABLE kept.marked AS FROM marked;
                    CREATE TABLE kept.about AS SELECT {literal(about)} AS about; DETACH kept"""
                )
                draft.chmod(0o600)
                draft.replace(path)
        finally:
            with progress.reporting_to(progress.Progress()), suppress(*_UNUSABLE):  # even when cancelled
                database.run("DETACH DATABASE IF EXISTS kept")
            self.clear(but=path)

    def clear(self, but: Path | None = None) -> None:
        with suppress(OSError):
            for path in set(self._folder.iterdir()) - {but}:
                path.unlink()

    def _path(self, inputs: str) -> Path:
        return self._folder / f"{hashlib.sha256(_code() + inputs.encode()).hexdigest()[:32]}.duckdb"


def _codecs(kind: Any) -> dict[str, TypeAdapter[Any]]:
    hints = get_type_hints(kind)
    names = [field.name for field in dataclasses.fields(kind) if field.name not in ("text", "database")]
    return {name: TypeAdapter(hints[name]) for name in names}


@cache
def _code() -> bytes:
    """Any change to how files are read makes every cache stale."""
    files = [path for package in (intake, shop) for path in sorted(Path(package.__path__[0]).rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in (*files, Path(scoring.__file__)))).digest()
