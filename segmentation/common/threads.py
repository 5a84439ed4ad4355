"""Keeps native code to the calling thread: its own threads crawl when another core is busy."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache, cached_property
from importlib import import_module
from typing import Any, TypeVar

from threadpoolctl import OpenBLASController, ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")
CORES = min(os.cpu_count() or 1, 4)
_lock, _loading, _blas_limit, _callers = threading.Lock(), threading.Lock(), ExitStack(), 0


class shared_property(cached_property[T]):
    """Worked out once, however many threads ask at the same time. The plain one either repeats the work, or makes
    every instance wait for one lock, by the version of Python."""

    def __get__(self, instance: Any, owner: type | None = None) -> T:  # type: ignore[override]
        if instance is None:
            return self  # type: ignore[return-value]
        known = vars(instance)
        with known.setdefault(f"{self.attrname} lock", threading.Lock()):
            if self.attrname not in known:
                known[self.attrname] = self.func(instance)
            return known[self.attrname]


@contextmanager
def one_thread() -> Iterator[None]:
    """For NumPy and SciPy. BLAS has one limit for the process, so the last caller to leave lifts it."""
    global _callers
    with _lock:
        if not _callers:
            OpenBLASController.clear_controlling_thread(force=True)  # or only the thread that set it last may
            _blas_limit.enter_context(_pools("blas", "scipy.spatial").limit(limits=1))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                OpenBLASController.clear_controlling_thread(force=True)
                _blas_limit.close()


@contextmanager
def one_sklearn_thread() -> Iterator[None]:
    """OpenMP's limit is each thread's own."""
    with one_thread(), _pools("openmp", "sklearn.cluster").limit(limits=1):
        yield


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`map`, on a few threads. It pays where the work is in large NumPy calls."""
    with ThreadPoolExecutor(CORES) as pool:
        caller = copy_context()  # which holds the way to cancel
        return list(pool.map(lambda item: caller.copy().run(work, item), items))


def load_sklearn_meanwhile() -> None:
    """Loading it while DuckDB reads a large file saves most of a second."""
    import_module("concurrent.futures.process")  # which it needs, and which cannot load once the program is ending
    threading.Thread(target=_pools, args=("openmp", "sklearn.cluster")).start()


@cache
def _pools(kind: str, library: str) -> ThreadpoolController:
    with _loading:  # two threads that import SciPy at once can each see it half done
        import_module(library)  # the controller sees only what is loaded
    return ThreadpoolController().select(user_api=kind)
