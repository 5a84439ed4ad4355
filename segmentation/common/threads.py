"""Keeps native code to the calling thread: its own threads crawl when another core is busy."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock, _blas_limit, _callers = threading.Lock(), ExitStack(), 0


@contextmanager
def one_thread() -> Iterator[None]:
    """OpenMP's limit is each thread's own. BLAS has one for the process, so the last caller to leave lifts it."""
    global _callers
    with _lock:
        if not _callers:
            _blas_limit.enter_context(_pools("blas").limit(limits=1))
        _callers += 1
    try:
        with _pools("openmp").limit(limits=1):
            yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _blas_limit.close()


@cache
def _pools(kind: str) -> ThreadpoolController:
    import sklearn.cluster  # noqa: F401  (the controller sees only libraries that are loaded)

    return ThreadpoolController().select(user_api=kind)
