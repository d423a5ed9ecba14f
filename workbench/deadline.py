"""A limit on wall time that holds whatever the work is doing, because the work runs in a child process.

It is a backstop. Searches end by budgets of work, which do not depend on the machine.
"""

import atexit
import copy
import math
import pickle
import time
from collections.abc import Callable
from typing import TypeVar

from workbench import worker
from workbench.errors import InputError

Result = TypeVar("Result")
_idle: list[worker.Worker] = []


class Deadline:
    """`seconds` from now, shared by all the jobs that are run under it. Starting a child is not counted.

    >>> import functools
    >>> Deadline(0.05).run(functools.partial(time.sleep, 10))
    Traceback (most recent call last):
    TimeoutError: the time limit of 0.05 s was reached
    """

    def __init__(self, seconds: float) -> None:
        if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
            raise InputError(f"the time limit must be a positive number of seconds, not {seconds!r}")
        self.seconds = seconds
        self._end = time.monotonic() + seconds
        self._whole: Deadline | None = None
        self._is_shared = True

    @classmethod
    def of(cls, limit: "float | Deadline") -> "Deadline":
        """A deadline that the caller shares among several calls, or a new one for this call alone."""
        if isinstance(limit, Deadline):
            return limit
        deadline = cls(limit)
        deadline._is_shared = False
        return deadline

    def for_later(self) -> "float | Deadline":
        """The limit for work that is put off until it is asked for: the shared deadline, or as many seconds afresh."""
        if self._whole is not None:
            return self._whole.for_later()
        return self if self._is_shared else self.seconds

    def remaining(self) -> float:
        return self._end - time.monotonic()

    def part(self, share: float) -> "Deadline":
        """An earlier deadline, which leaves the rest of the time to later work."""
        earlier = copy.copy(self)
        earlier._end, earlier._whole = time.monotonic() + share * self.remaining(), self
        return earlier

    def run(self, job: Callable[[], Result], pickler: type[pickle.Pickler] = pickle.Pickler) -> Result:
        """The result of a job that can be pickled, or TimeoutError."""
        if worker.is_child:
            return job()
        too_late = TimeoutError(f"the time limit of {self.seconds:g} s was reached")
        if self.remaining() <= 0:
            raise too_late
        child = self._free_worker()
        try:
            has_returned, outcome = child.run(job, max(self.remaining(), 0), pickler)
        except BaseException as error:
            child.stop()
            raise too_late if isinstance(error, TimeoutError) else error from None
        _idle.append(child)
        if not has_returned:
            raise outcome
        return outcome  # type: ignore[no-any-return]

    def _free_worker(self) -> worker.Worker:
        while True:
            try:
                child = _idle.pop()
            except IndexError:
                break
            if child.is_ready():
                return child
            child.stop()
        started = time.monotonic()
        child = worker.Worker()
        self._postpone(time.monotonic() - started)
        return child

    def _postpone(self, seconds: float) -> None:
        self._end += seconds
        if self._whole is not None:
            self._whole._postpone(seconds)


@atexit.register
def _stop_idle_workers() -> None:
    while _idle:
        _idle.pop().stop()
