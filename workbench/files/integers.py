"""Printing integers of any length. By default Python refuses those of more than 4,300 digits."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def long_integers() -> Iterator[None]:
    """Lift Python's limit within the block, and put it back afterwards.

    >>> with long_integers():
    ...     len(str(10**5000))
    5001
    """
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)
