"""The shops that the analyst keeps, a folder each.

A shop is its `project.json`. The files that it names are stored first, and it is replaced last and in one step, so a
shop is always as it was before a change or after it.
"""

import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from segmentation.analyses.overview import wording
from segmentation.errors import SegmentationError
from segmentation.project.files import File
from segmentation.project.project import Project
from segmentation.project.running import Run
from segmentation.project.storage import disk, document
from segmentation.project.storage.cache import Cache
from segmentation.project.storage.merging import merged

MAX_NAME = 80
DELETED = "This shop is no longer kept. It was deleted, perhaps in another tab."


@dataclass(frozen=True)
class Shop:
    """What the list shows of a shop. It lies beside the project, so that a damaged shop can be seen and deleted."""

    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def exists(self) -> bool:
        return (self.folder / document.NAME).exists()

    @property
    def name(self) -> str:
        return self._text("name") or "Unnamed shop"

    @property
    def scope(self) -> str:
        return self._text("scope")

    @property
    def kept_by(self) -> str:
        """The browser whose remembered choices it began with, so that they go when it does."""
        return self._text("kept-by")

    @property
    def used(self) -> float:
        with suppress(OSError):
            return (self.folder / "name").stat().st_mtime
        return 0

    def rename(self, name: str) -> None:
        name, used = " ".join(name.split()), self.used
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise SegmentationError(f"A shop needs a name of at most {MAX_NAME} ordinary characters. Type one.")
        if not self.folder.exists():
            raise SegmentationError(DELETED)
        disk.write(self.folder / "name", name.encode())
        if used:
            os.utime(self.folder / "name", (used, used))

    def touch(self) -> None:
        with suppress(OSError):
            os.utime(self.folder / "name")

    def digests(self) -> list[str]:
        """Those of its exports, oldest first."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            sources = json.loads((self.folder / document.NAME).read_bytes())["project"]["sources"]
            return [str(source["sha256"]) for source in sources]
        return []

    def delete(self) -> None:
        try:
            (self.folder / document.NAME).unlink(missing_ok=True)
            shutil.rmtree(self.folder)
        except OSError as error:
            if self.folder.exists():
                raise SegmentationError(
                    f"Part of the shop could not be deleted ({error.strerror}). The rest goes at the next start."
                ) from None

    def _text(self, file: str) -> str:
        with suppress(OSError, ValueError):
            return (self.folder / file).read_text("utf-8")
        return ""


class Shops:
    def __init__(self) -> None:
        self.folder = disk.home() / "shops"

    def key(self) -> str | None:
        """The secret in the start link. It is on disk, so that the link outlasts a restart and suits any port."""
        path = self.folder / "key"
        with suppress(OSError, ValueError):
            if not path.exists():
                for each in (disk.home(), self.folder):
                    each.mkdir(mode=0o700, parents=True, exist_ok=True)
                with disk.locked(self.folder):
                    if not path.exists():
                        disk.write(path, secrets.token_urlsafe(24).encode())
            return path.read_text("ascii").strip() or None
        return None

    def all(self) -> list[Shop]:
        """The last one used comes first."""
        shops = [Shop(path.parent) for path in self.folder.glob(f"*/{document.NAME}")]
        return sorted(shops, key=lambda shop: shop.used, reverse=True)

    def get(self, shop_id: str) -> Shop:
        if not re.fullmatch("[0-9a-f]{16}", shop_id) or not (shop := Shop(self.folder / shop_id)).exists:
            raise SegmentationError(DELETED)
        return shop

    def new(self, name: str, owner: str) -> "Keeper":
        """Nothing is stored until its first project is saved."""
        return Keeper(Shop(self.folder / secrets.token_hex(8)), self._unused(name[: MAX_NAME - 4]), owner)

    def _unused(self, name: str) -> str:
        taken = {shop.name for shop in self.all()}
        return next(each for each in (name, *(f"{name} {n}" for n in range(2, len(taken) + 2))) if each not in taken)

    def tidy(self) -> None:
        """Delete what a killed server left of a shop that it was making or deleting."""
        for folder in self.folder.glob("[0-9a-f]" * 16):
            with suppress(OSError):
                if not Shop(folder).exists:
                    with disk.locked(folder, wait=False):
                        unfinished = not Shop(folder).exists
                    if unfinished:
                        shutil.rmtree(folder)


class Keeper:
    """One tab's hold on a kept shop. Every change is made, and saved, inside `changing`."""

    def __init__(self, shop: Shop, new_name: str | None = None, owner: str = "") -> None:
        self.shop, self.cache = shop, Cache(shop.folder / "cache")
        self.is_new = new_name is not None
        self._new_name, self._owner = new_name or "", owner
        self._base: Project | None = None
        """The project as this tab last saw it on disk."""
        self._theirs: Project | None = None
        self._seen = self._read = self._next = b""
        """The JSON that this tab last saw, that is on disk now, and that is about to be."""
        self._files: dict[tuple[str, str], File] = {}
        """This tab's files, which stand for their stored copies, so that nothing is read again."""
        self._next_files = self._files

    @property
    def behind(self) -> bool:
        """Whether another tab or server has changed the shop."""
        with suppress(OSError):
            return (self.shop.folder / document.NAME).read_bytes() != self._seen
        return not self.is_new

    @property
    def stored(self) -> Project:
        """The project on disk, for the tab to open."""
        return document.parsed(self._read, self.shop.name, self._find)

    @contextmanager
    def changing(self) -> Iterator[None]:
        folder = self.shop.folder
        if self.is_new:
            for each in (folder.parent, folder):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)
        elif not self.shop.exists:
            raise SegmentationError(DELETED)
        try:
            with disk.locked(folder):
                self._load()
                try:
                    yield
                finally:
                    self._sweep()
        finally:
            if not self.shop.exists:  # it was never saved, or was deleted meanwhile
                shutil.rmtree(folder, ignore_errors=True)

    def caught_up(self, project: Project) -> Project:
        """The project, with what others have saved since this tab last looked."""
        return merged(self._base, project, self._theirs) if self._base and self._theirs else project

    def prepare(self, run: Run) -> None:
        """The slow part of saving, which changes nothing yet."""
        self._next, files = document.written(run.project.changed(seen=run.result.model))
        self._next_files = {file.key: file for file in files}
        for file in files:
            if not (path := self._path(*file.key)).exists():
                for each in (path.parent.parent, path.parent):
                    each.mkdir(mode=0o700, exist_ok=True)
                with disk.replacing(path) as out:
                    file.copy_to(out)
        if self.is_new:
            self.shop.rename(self._new_name)
            disk.write(self.shop.folder / "kept-by", self._owner.encode())
        run.store(self.cache)

    def save(self, run: Run) -> None:
        if run.project != self._theirs:
            if not (self.is_new or self.shop.exists):
                raise SegmentationError(DELETED)
            disk.write(self.shop.folder / document.NAME, self._next)
            self._read = self._next
        self._base, self._seen, self._files, self.is_new = run.project, self._read, self._next_files, False
        self.shop.touch()
        if (scope := wording.scope(run.result.data)) != self.shop.scope:
            with suppress(OSError):
                disk.write(self.shop.folder / "scope", scope.encode())

    def _load(self) -> None:
        if not self.is_new:
            self._read = (self.shop.folder / document.NAME).read_bytes()
            self._theirs = self._base if self._read == self._seen else self.stored.changed(seen=None)

    def _find(self, digest: str, name: str) -> File:
        if not (path := self._path(digest, name)).is_file():
            raise document.Damaged(self.shop.name, f"it lacks its file {name}")
        return self._files.get((digest, name)) or File.known(path, digest)

    def _path(self, digest: str, name: str) -> Path:
        return self.shop.folder / "files" / digest[:32] / name

    def _sweep(self) -> None:
        """Delete the files that the project no longer names, and those of a change that failed or was killed."""
        named = self._read.decode(errors="replace")
        with suppress(OSError):
            for folder in self.shop.folder.glob("files/*"):
                if folder.name not in named:
                    shutil.rmtree(folder)
            for draft in self.shop.folder.glob(f"**/*{disk.DRAFT}"):
                draft.unlink(missing_ok=True)
