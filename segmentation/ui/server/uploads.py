"""The files that an analysis is made from."""

import hashlib
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import IO

from werkzeug.exceptions import ClientDisconnected

from segmentation.common.formatting import listed, quoted
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.common.scratch import PrivateFolder
from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import check_count, check_size
from segmentation.shop.csv_files import file_names

SAMPLES = {"orders": SAMPLE_ORDERS, "rfm": SAMPLE_RFM}


class Upload:
    """Files on this computer, or files from the browser, which are deleted once nothing refers to them."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self.id = uuid.uuid4().hex
        self.paths = list(paths)
        self.bytes = 0
        self._folders: list[PrivateFolder] = []

    @property
    def title(self) -> str:
        return listed([path.name for path in self.paths], most=2)

    @property
    def is_sample(self) -> bool:
        return self.paths[0] in SAMPLES.values()

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same content, whatever the files are called."""
        digests = []
        for path in self.paths:
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        return " ".join(sorted(digests))

    def receive(self, name: str, size: int, stream: IO[bytes]) -> None:
        check_count(len(self.paths) + 1)
        check_size(name, size)
        self._folders.append(PrivateFolder())
        parts = PureWindowsPath(name).name.rsplit(".", 2)
        path = self._folders[-1].path / (".".join(file_names([part])[0] for part in parts if part) or "file")
        with path.open("wb") as out, suppress(ClientDisconnected):
            shutil.copyfileobj(stream, out, 2**22)
        if path.stat().st_size != size:
            raise SegmentationError(f"The upload of {quoted(name)} broke off. Open the file again.")
        self.paths.append(path)
        self.bytes += size
