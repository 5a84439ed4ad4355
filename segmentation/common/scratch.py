"""Where customer data lies while it is worked on."""

import shutil
import tempfile
import weakref
from pathlib import Path


class PrivateFolder:
    """A temporary folder for this user alone, deleted when nothing refers to it any more, or at exit."""

    def __init__(self) -> None:
        self.name = tempfile.mkdtemp(prefix="segmentation-")
        self.path = Path(self.name)
        self.cleanup = weakref.finalize(self, shutil.rmtree, self.name, ignore_errors=True)
