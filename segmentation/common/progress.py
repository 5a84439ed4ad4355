"""Lets long work say where it is, and be cancelled, without a parameter on every function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from segmentation.errors import Cancelled


@dataclass
class Progress:
    text: str = "Working"
    fraction: float = 0.0
    cancelled: bool = False
    interrupt: Callable[[], None] | None = None

    def cancel(self) -> None:
        self.cancelled = True
        if interrupt := self.interrupt:
            interrupt()


_current: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def reporting_to(progress: Progress) -> Iterator[None]:
    token = _current.set(progress)
    try:
        yield
    finally:
        _current.reset(token)


def step(text: str, fraction: float) -> None:
    """Say what is being done and how far along it is. Raises `Cancelled` if it is no longer wanted."""
    if progress := _current.get():
        if progress.cancelled:
            raise Cancelled
        progress.text, progress.fraction = text, fraction


@contextmanager
def interruptible(interrupt: Callable[[], None]) -> Iterator[None]:
    """Run a block that never calls `step`, such as a query, with a way to stop it."""
    progress = _current.get() or Progress()
    progress.interrupt = interrupt
    try:
        if progress.cancelled:
            raise Cancelled
        yield
    finally:
        progress.interrupt = None
        if progress.cancelled:
            raise Cancelled
