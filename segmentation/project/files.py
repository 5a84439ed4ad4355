"""A file that a project refers to. Any field of this type is stored with the project."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import IO, Any

import pandas as pd
from pydantic_core import core_schema

from segmentation.common import progress
from segmentation.common.formatting import listed, quoted
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import SegmentationError
from segmentation.shop.csv_files import file_names


@dataclass(frozen=True)
class File:
    path: Path
    folder: PrivateFolder | None = field(default=None, compare=False, repr=False)
    """The temporary folder that holds the file, and lasts for as long as anything refers to it."""

    @classmethod
    def temporary(cls, name: str) -> "File":
        """A place to write a file, which is deleted once nothing refers to it."""
        folder = PrivateFolder()
        return cls(folder.path / safe_name(name), folder)

    @classmethod
    def known(cls, path: Path, digest: str) -> "File":
        file = cls(path)
        vars(file)["digest"] = digest
        return file

    @property
    def key(self) -> tuple[str, str]:
        """What it is stored under."""
        return self.digest, safe_name(self.path.name)

    def copy_to(self, out: IO[bytes]) -> None:
        copied = hashlib.sha256()
        with self.path.open("rb") as file:
            while block := file.read(2**22):
                progress.step(f"Saving {self.path.name}", 0.9)
                copied.update(block)
                out.write(block)
        if copied.hexdigest() != self.digest:
            raise SegmentationError(f"{quoted(self.path.name)} has changed since it was read. Open it again.")

    @cached_property
    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        """In JSON a file is its name and digest. The context is a function that stores it, or finds it again."""

        def find(value: Any, info: core_schema.ValidationInfo) -> File:
            if isinstance(value, cls):
                return value
            if not info.context:
                raise ValueError("it is not a file")
            return info.context(value)

        def store(file: File, info: core_schema.SerializationInfo) -> dict[str, str]:
            if info.context:
                info.context(file)
            return {"name": safe_name(file.path.name), "sha256": file.digest}

        stored = core_schema.plain_serializer_function_ser_schema(store, info_arg=True, when_used="json")
        return core_schema.with_info_plain_validator_function(find, serialization=stored)


@dataclass(frozen=True, eq=False)
class Frame:
    """A DataFrame in the place of files. It is the same source only if it is the same object."""

    table: pd.DataFrame

    def as_file(self) -> File:
        """Parquet keeps numbers and dates as they are. Its columns each have one type, so a mixed one becomes text."""
        file, table = File.temporary("DataFrame.parquet"), self.table.rename(columns=str)
        mixed = [name for name, kind in table.dtypes.items() if kind == "object"]
        table.astype(dict.fromkeys(mixed, "str")).to_parquet(file.path)
        return file


def title_of(files: Sequence[File]) -> str:
    return listed([file.path.name for file in files], most=2)


def safe_name(name: str) -> str:
    """A file's name, with nothing in it that could lead to another folder.

    >>> safe_name("../../march orders.csv.gz"), safe_name("C:\\\\x.csv"), safe_name("")
    ('march orders.csv.gz', 'x.csv', 'file')
    """
    parts = PureWindowsPath(name).name.rsplit(".", 2)
    return ".".join(file_names([part])[0] for part in parts if part) or "file"
