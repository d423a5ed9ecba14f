"""The clock stops any work, and the child process leaves nothing behind."""

import functools
import math
import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import flint
import psutil
import pytest

import workbench as wb
from workbench.deadline import Deadline


def test_one_long_call_into_flint_is_stopped():
    child = Deadline(60).run(os.getpid)
    with pytest.raises(TimeoutError, match=r"0\.2 s"):
        Deadline(0.2).run(functools.partial(flint.fmpz.factor, flint.fmpz(2**2001 - 1) * (2**1999 - 1) + 2))
    assert child != os.getpid() and not psutil.pid_exists(child)
    assert Deadline(60).run(functools.partial(math.comb, 4, 2)) == 6


def test_an_error_in_the_work_reaches_the_caller():
    with pytest.raises(ValueError, match=r"math domain|nonnegative"):
        Deadline(60).run(functools.partial(math.sqrt, -1))


def test_a_child_that_died_between_jobs_is_replaced():
    child = psutil.Process(Deadline(60).run(os.getpid))
    child.kill()
    while child.status() != psutil.STATUS_ZOMBIE:
        pass
    assert Deadline(60).run(os.getpid) != child.pid


def test_a_child_that_is_killed_at_work_is_an_error_and_no_verdict():
    with pytest.raises(MemoryError, match="was ended"):
        Deadline(60).run(functools.partial(signal.raise_signal, signal.SIGKILL))


def test_threads_and_forked_callers_get_children_of_their_own():
    ours = Deadline(60).run(os.getpid)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(Deadline(60).run, [os.getpid]) != ours
    with ThreadPoolExecutor(2) as pool:
        verdicts = pool.map(
            lambda kernel: wb.is_canonical(kernel, "0:3/5, 2/5:1").status, ["brownian", "triangle"]
        )
    assert list(verdicts) == ["proved", "refuted"]
