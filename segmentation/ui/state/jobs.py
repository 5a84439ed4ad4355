"""Work on other threads, so that the server keeps answering."""

import logging
from collections.abc import Callable
from concurrent import futures
from typing import Generic, TypeVar
from weakref import WeakSet

from segmentation.common.progress import Progress, reporting_to
from segmentation.errors import Cancelled, SegmentationError

T = TypeVar("T")

PATIENCE = 0.4
"""Seconds that a request waits for a job before it answers with the progress so far."""

_jobs: WeakSet["Job"] = WeakSet()


def explain(error: Exception) -> str:
    """What the analyst is told about any error."""
    if isinstance(error, SegmentationError):
        return getattr(error, "text", str(error))
    if isinstance(error, OSError | MemoryError):
        cause = getattr(error, "strerror", None) or "out of memory"
        return f"This computer could not do that ({cause}). Free some disk space or memory, and try again."
    logging.getLogger("segmentation").error("Unexpected error", exc_info=error)
    return "That failed through a fault of ours. The server's window has the details, for a bug report."


def cancel_all() -> None:
    """Python waits for the jobs before it exits."""
    for job in list(_jobs):
        job.progress.cancel()


class Job(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.progress = Progress()
        self.result: T | None = None
        self.error: str | None = None
        thread = futures.ThreadPoolExecutor(1, "job")  # jobs wait for one another, so none may have to queue
        self._future = thread.submit(self._run, work)
        thread.shutdown(wait=False)
        _jobs.add(self)

    def wait(self, seconds: float | None = PATIENCE) -> bool:
        """Whether the job has ended, or ends in that time."""
        return bool(futures.wait([self._future], seconds).done)

    def _run(self, work: Callable[[], T]) -> None:
        # Only the words of an error are kept: its traceback would keep the customers' files alive.
        try:
            with reporting_to(self.progress):
                self.result = work()
        except Cancelled:
            self.error = "Cancelled."
        except Exception as error:
            self.error = explain(error)
