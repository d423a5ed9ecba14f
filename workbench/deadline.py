"""A time limit for pure-Python work that holds in any thread and needs no signal handler."""

import ctypes
import math
import threading
from collections.abc import Callable
from typing import TypeVar

from workbench.errors import InputError

Result = TypeVar("Result")


class _Interrupt(BaseException):
    """Not an Exception, so that no `except Exception` in a library swallows it."""


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """The result of `work`, or TimeoutError once it has run for `seconds`.

    >>> within(0.05, lambda: all(True for _ in iter(int, 1)))
    Traceback (most recent call last):
    TimeoutError: the time limit of 0.05 s was reached
    """
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds!r}")
    worker = ctypes.c_ulong(threading.get_ident())
    finished, turn = threading.Event(), threading.Lock()
    running = True

    class Expired(_Interrupt):
        """One class a call, so that nested limits do not catch each other's."""

    def watch() -> None:
        pause = min(seconds, threading.TIMEOUT_MAX)
        while not finished.wait(pause):
            with turn:
                if running:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(Expired))
            # Python discards an exception that arrives inside a destructor, so it is sent again.
            pause = 0.25

    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return work()
        finally:
            running = False
            # An exception already sent arrives within this call, and so cannot escape into the caller's code.
            # (Withdrawing it instead makes Python 3.11 loop for ever under a profiler or debugger.)
            with turn:
                finished.set()
    except Expired:
        raise TimeoutError(f"the time limit of {seconds:g} s was reached") from None
    finally:
        finished.set()
