"""Perform runs in this process, in joblib's worker processes or on a Dask cluster."""

import importlib
import logging
import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from workbench.arithmetic.threads import one_blas_thread
from workbench.errors import InputError
from workbench.experiments.plan import Run
from workbench.experiments.trials import Trial

# Enough that a worker never waits for its next run.
_QUEUED_A_WORKER = 2
_CONNECT_SECONDS = 10
_SECONDS_BETWEEN_LOOKS = 0.2
_FAILURE_CHARACTERS = 500


class Outcome(NamedTuple):
    """What became of a run: its measures or, if there are none, why it failed."""

    number: int
    measures: dict[str, float]
    failure: str
    seconds: float | None


def perform(run: Run, trial: Trial, parent: int | None = None) -> Outcome:
    """Do one run, and record any error as its failure. `parent` is the process that started this worker."""
    if parent is not None:
        _follow(parent)
    start = time.perf_counter()
    with one_blas_thread():
        try:
            measures, failure = trial.measure(run.levels, run.seed), ""
        except (Exception, SystemExit) as error:
            measures, failure = {}, " ".join(f"{type(error).__name__}: {error}".split())[:_FAILURE_CHARACTERS]
    return Outcome(run.number, measures, failure, time.perf_counter() - start)


@contextmanager
def starting_workers(workers: int, kind: str) -> Iterator[None]:
    """Have joblib's processes import what this kind of study needs while the block does the same here."""
    from joblib import Parallel, delayed

    def start() -> None:
        with suppress(Exception):  # Whatever is wrong will show again when the runs begin.
            _shield_children()
            Parallel(workers, backend="loky")(delayed(_prepare)(kind, os.getpid()) for _ in range(workers))

    starter = threading.Thread(target=start if workers > 1 else None)
    starter.start()
    try:
        yield
        starter.join()
    except BaseException:
        # A worker would notice that it is not wanted only after its imports, which take seconds.
        while starter.is_alive():
            for child in multiprocessing.active_children():
                if child.name.startswith("LokyProcess"):
                    child.terminate()
            starter.join(0.05)
        raise
    finally:
        starter.join()


def on_cores(runs: list[Run], trial: Trial, workers: int) -> Generator[Outcome]:
    """The outcomes as they arrive from this machine. A run that kills its worker fails, and the rest go on."""
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    waiting, suspects = {run.number: run for run in runs}, 0
    while waiting:
        # After a crash, the runs that may have caused it go one at a time, to see which one did.
        batch = [next(iter(waiting.values()))] if suspects else list(waiting.values())
        try:
            for outcome in _in_pool(batch, trial, workers):
                del waiting[outcome.number]
                yield outcome
            suspects -= 1
        except TerminatedWorkerError:
            if suspects:
                yield Outcome(waiting.pop(batch[0].number).number, {}, "the worker process died", None)
            suspects = 0 if suspects else _QUEUED_A_WORKER * workers


def on_cluster(runs: list[Run], trial: Trial, address: str) -> Generator[Outcome]:
    """The outcomes as they arrive from the Dask cluster whose scheduler is at `address`."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise InputError("a scheduler needs Dask: install covariance-workbench[dask]") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        futures = {client.submit(perform, run, trial, pure=False): run.number for run in runs}
        for future in as_completed(futures, loop=client.loop):
            number = futures.pop(future)
            try:
                yield future.result()
            except KilledWorker:
                yield Outcome(number, {}, "the worker process died", None)
            except (CancelledError, OSError) as error:
                # Closing ends the client's attempt to reconnect, which it would log with a traceback.
                with silence_logging_cmgr(logging.CRITICAL):
                    client.close()
                raise InputError(
                    f"lost the Dask scheduler at {address}; runs that were saved in a folder resume from there"
                ) from error
            future.release()


def _in_pool(runs: list[Run], trial: Trial, workers: int) -> Iterator[Outcome]:
    """The outcomes from one pool of processes, which raises an error if any of them dies."""
    from joblib import Parallel, delayed

    # A batch of several would be lost whole if the study were killed.
    pool = Parallel(
        workers,
        backend="loky",
        return_as="generator_unordered",
        batch_size=1,
        pre_dispatch=_QUEUED_A_WORKER * workers,
    )
    outcomes = pool(delayed(perform)(run, trial, os.getpid()) for run in runs)
    try:
        for outcome in outcomes:  # noqa: UP028 (`yield from` would close it before the warning is silenced)
            yield outcome
    except GeneratorExit:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # That tasks were cancelled.
            outcomes.close()
        raise


def _shield_children() -> None:
    """Keep Ctrl-C from the processes that this thread starts, which would print a traceback while importing."""
    if hasattr(signal, "pthread_sigmask"):
        from multiprocessing import resource_tracker

        from joblib.externals.loky.backend import resource_tracker as loky_tracker

        # Starting a tracker lifts the mask, so they go first.
        resource_tracker.ensure_running()
        loky_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _prepare(kind: str, parent: int) -> None:
    _follow(parent)
    importlib.import_module(f"workbench.experiments.{kind}_trial")
    importlib.import_module("workbench.kernels.sources")


@cache
def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end this worker if the parent is killed."""

    def watch() -> None:
        import psutil

        # Not os.getppid, which on Windows goes on naming a parent that has died.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    if os.getpid() != parent and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        threading.Thread(target=watch, daemon=True).start()
