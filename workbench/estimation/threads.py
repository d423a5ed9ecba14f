"""One BLAS thread for work on small matrices, where more threads only wait for each other."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

_LOCK = threading.Lock()
_LIMIT = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is global, so the first thread to enter sets it and the last to leave lifts it."""
    global _users
    with _LOCK:
        if not _users:
            _LIMIT.enter_context(threadpool_limits(1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users:
                _LIMIT.close()
