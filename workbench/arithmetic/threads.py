"""One BLAS thread: on small matrices more only wait for each other, and split sums round differently."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import scipy.linalg  # noqa: F401 (SciPy has a BLAS of its own, which is found only once it is loaded)
from threadpoolctl import ThreadpoolController

_LOCK = threading.Lock()
_LIMIT = ExitStack()
_thread_pools = cache(ThreadpoolController)
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is global, so the first thread to enter sets it and the last to leave lifts it."""
    global _users
    with _LOCK:
        if not _users:
            _LIMIT.enter_context(_thread_pools().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users:
                _LIMIT.close()
