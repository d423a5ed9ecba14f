"""What every benchmark shares: a timer, a command runner and the row it reports."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None


@dataclass(frozen=True)
class Row:
    work: str
    size: str
    ours: Cost
    baseline_name: str = ""
    baseline: Cost | None = None
    target: str = ""


def measure(work: Callable[[], object], repeats: int = 3, memory: bool = True) -> Cost:
    """The best of `repeats` timings (one, past a second), and the peak allocation of a further, traced run."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
        if best > 1:
            break
    if not memory:
        return Cost(best)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(best, peak / 1e6)


# A child inherits its parent's peak memory, so a small go-between starts the command and reports on it.
_GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3)
"""


def measure_program(*command: object) -> Cost:
    """Wall time and peak resident memory of a program in a new process."""
    report = subprocess.check_output([sys.executable, "-c", _GO_BETWEEN, *map(str, command)], text=True)
    return Cost(*map(float, report.split()))


def measure_command(*arguments: object) -> Cost:
    return measure_program(sys.executable, "-m", "workbench", *arguments)


def measure_fresh(setup: str, statement: str) -> Cost:
    """The time of a statement's first run in a new process, after `setup`, and that process's peak memory."""
    with tempfile.NamedTemporaryFile("r") as note:
        seconds = f"timeit.timeit({statement!r}, {setup!r}, number=1)"
        whole = measure_program(
            sys.executable, "-c", f"import timeit; open({note.name!r}, 'w').write(str({seconds}))"
        )
        return Cost(float(note.read()), whole.megabytes)
