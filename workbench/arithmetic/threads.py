"""One BLAS thread: on small matrices more only wait for each other, and split sums round differently."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401 (SciPy has a BLAS of its own, which is found only once it is loaded)
from threadpoolctl import ThreadpoolController

_IN_CHARGE = threading.Lock()
_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold the limit for the block, unless another block already does.

    Only the thread that set a limit can lift it, so it is never handed on. Nor do threads wait for their turn,
    since a user's estimator may start threads of its own inside the block.
    """
    if not _IN_CHARGE.acquire(blocking=False):
        yield
        return
    try:
        with _thread_pools().limit(limits=1):
            yield
    finally:
        _IN_CHARGE.release()
