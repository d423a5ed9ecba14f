"""The working precision of Arb and mpmath, which both keep in a global."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint
import mpmath

_LOCK = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Set the precision of Arb and mpmath inside the block, and put both back afterwards.

    Blocks may nest. Threads take turns, so that none computes at the precision of another.

    >>> with working_precision(200):
    ...     flint.ctx.prec, mpmath.mp.prec
    (200, 200)
    """
    with _LOCK:
        before = flint.ctx.prec, mpmath.mp.prec
        try:
            flint.ctx.prec = mpmath.mp.prec = bits
            yield
        finally:
            flint.ctx.prec, mpmath.mp.prec = before
