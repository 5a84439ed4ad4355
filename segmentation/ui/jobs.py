"""Work on a thread of its own, so that the server keeps answering."""

import logging
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from segmentation.common.progress import Progress, reporting_to
from segmentation.errors import Cancelled, SegmentationError

T = TypeVar("T")

PATIENCE = 0.4
"""Seconds that a request waits for a job before it answers with the progress so far."""


def explain(error: Exception) -> str:
    """What the analyst is told about any error."""
    if isinstance(error, SegmentationError):
        return getattr(error, "text", str(error))
    if isinstance(error, OSError | MemoryError):
        cause = getattr(error, "strerror", None) or "out of memory"
        return f"This computer could not do that ({cause}). Free some disk space or memory, and try again."
    logging.getLogger("segmentation").error("Unexpected error", exc_info=error)
    return "That failed through a fault of ours. The server's window has the details, for a bug report."


class Job(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.progress = Progress()
        self.result: T | None = None
        self.error: str | None = None
        self._done = threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def wait(self, seconds: float | None = PATIENCE) -> bool:
        """Whether the job has ended, or ends in that time."""
        return self._done.wait(seconds)

    def _run(self, work: Callable[[], T]) -> None:
        try:
            with reporting_to(self.progress):
                self.result = work()
        except Cancelled:
            self.error = "Cancelled."
        except Exception as error:
            self.error = explain(error)
        finally:
            self._done.set()
