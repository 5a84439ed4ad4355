"""Files from the browser, which are deleted once nothing refers to them."""

import shutil
from contextlib import suppress
from typing import IO

from werkzeug.exceptions import ClientDisconnected

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.intake.files.json_records import is_model
from segmentation.intake.files.opening import check_count, check_size
from segmentation.project.files import File
from segmentation.segments.model import Model
from segmentation.segments.model_file import load_model


class Upload:
    """The files that are sent together."""

    def __init__(self) -> None:
        self.files: tuple[File, ...] = ()
        self.bytes = 0

    def receive(self, name: str, size: int, stream: IO[bytes]) -> None:
        check_count(len(self.files) + 1)
        check_size(name, size)
        file = File.temporary(name)
        with file.path.open("wb") as out, suppress(ClientDisconnected):
            shutil.copyfileobj(stream, out, 2**22)
        if file.path.stat().st_size != size:
            raise SegmentationError(f"The upload of {quoted(name)} broke off. Open the file again.")
        self.files += (file,)
        self.bytes += size


def split_model(files: tuple[File, ...]) -> tuple[tuple[File, ...], Model | None]:
    """The files that hold data, and the model if one of the files is one."""
    models = [file for file in files if is_model(file.path)]
    if len(models) > 1:
        raise SegmentationError("Open one model at a time.")
    return tuple(file for file in files if file not in models), load_model(models[0].path) if models else None
