"""Run what a study has not yet done, and gather all of it."""

import os
import platform
from collections.abc import Callable
from contextlib import closing
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib

from workbench.arguments import whole_number
from workbench.arithmetic.threads import one_blas_thread
from workbench.errors import InputError
from workbench.experiments import plan
from workbench.experiments.fingerprints import fingerprint
from workbench.experiments.journal import JOURNAL_VERSION, Identity, open_journal
from workbench.experiments.reading import StudySource, load_study
from workbench.experiments.results import StudyResult
from workbench.experiments.trials import Estimators, Trial
from workbench.experiments.workers import Outcome, on_cluster, on_cores, starting_workers

MAX_WORKERS = 1024
_PACKAGES = ("covariance-workbench", "numpy", "scipy", "pandas", "sympy", "joblib")


def run_study(
    study: StudySource,
    output: str | os.PathLike[str] | None = None,
    *,
    estimators: Estimators | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> StudyResult:
    """Run a study on `workers` processes (by default one a core), or on the Dask cluster at `scheduler`.

    With the folder `output`, each run is saved as it ends and a second call resumes;
    `workbench.run_experiment` also writes tables and plots there. `estimators` adds methods of your own by
    name: `f(frame, grid, cover)` returns the covariance on the grid, or in a graph study `f(curves, cells)`
    returns the adjacency.

    >>> study = dict(kernels="brownian", covers="0:0.6, 0.4:1", subjects=40, replicates=2, methods=[])
    >>> zero = lambda frame, grid, cover: 0 * grid * grid[:, None]
    >>> run_study(study, estimators={"zero": zero}, workers=1).table["error"].round(9).tolist()
    [1.0, 1.0]
    """
    if workers is not None:
        if scheduler:
            raise InputError("a number of workers does not go with a scheduler")
        workers = whole_number(workers, "workers", 1, MAX_WORKERS)
    checked, estimators = load_study(study), dict(estimators or {})
    plan.check_size(checked, estimators)
    cores = 1 if scheduler else workers or joblib.cpu_count()
    with starting_workers(cores, checked.kind), one_blas_thread():
        trial = plan.checked_trial(checked, estimators)
    runs = plan.runs_of(checked, trial)
    fingerprints = {name: fingerprint(estimator) for name, estimator in estimators.items()}
    identity = Identity(
        study=checked.model_dump(mode="json", exclude_none=True),
        estimators=[(name, digests.bytecode) for name, digests in fingerprints.items()],
    )
    report = progress or (lambda done, total: None)
    with open_journal(None if output is None else Path(output), identity, fingerprints) as journal:
        outcomes = journal.outcomes(len(runs), trial.measures)
        resumed = len(outcomes)
        report(resumed, len(runs))
        # Replicate by replicate, so that progress is even and a method that fails shows early.
        waiting = sorted((run for run in runs if run.number not in outcomes), key=lambda run: run.replicate)
        if waiting:
            journal.add_versions(_versions())
            arrivals = on_cluster(waiting, trial, scheduler) if scheduler else on_cores(waiting, trial, cores)
            with closing(arrivals):
                for outcome in arrivals:
                    journal.record(outcome)
                    outcomes[outcome.number] = outcome
                    report(len(outcomes), len(runs))
        manifest = {
            "version": JOURNAL_VERSION,
            **identity.model_dump(mode="json"),
            "versions": journal.versions(),
        }
    return _gathered(trial, runs, [outcomes[run.number] for run in runs], manifest, resumed)


def _gathered(
    trial: Trial, runs: list[plan.Run], ordered: list[Outcome], manifest: dict[str, Any], resumed: int
) -> StudyResult:
    """The result of a finished study, from the outcome of each run in order."""
    import pandas as pd

    table = pd.DataFrame([run.levels | {"replicate": run.replicate, "seed": run.seed} for run in runs])
    table[list(trial.measures)] = pd.DataFrame(
        [one.measures for one in ordered], columns=trial.measures, dtype=float
    )
    table["status"] = ["failed" if outcome.failure else "ok" for outcome in ordered]
    table["failure"] = [outcome.failure for outcome in ordered]
    seconds = pd.Series([outcome.seconds for outcome in ordered], dtype=float, name="seconds")
    return StudyResult(
        table, tuple(trial.factors()), trial.measures, trial.errors, manifest, seconds, resumed
    )


def _versions() -> dict[str, str]:
    machine = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    return machine | {package: metadata.version(package) for package in _PACKAGES}
