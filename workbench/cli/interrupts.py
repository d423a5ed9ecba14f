"""Ctrl-C inside compiled code, where Python would notice it only when the call returns."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ends_at_once() -> Iterator[None]:
    """Let Ctrl-C end the process with no cleaning up. The block must write no file and start no process."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    if sys.stderr.isatty():
        from rich.console import Console

        # A progress bar hides the cursor, and would have no chance to put it back.
        Console(stderr=True).show_cursor()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
