"""The runs of a study, and their seeds."""

import itertools
import math
from typing import NamedTuple

from workbench.errors import InputError
from workbench.experiments.fingerprints import digest
from workbench.experiments.schema import MAX_RUNS, MAX_VALUES_A_RUN, GraphStudy, Study
from workbench.experiments.trials import Estimators, Levels, Trial

# The key in a study's file for each factor that has another name in the results.
_KEYS = {"kernel": "kernels", "cover": "covers", "design": "designs", "method": "methods"}


class Run(NamedTuple):
    """One replicate at one level of each factor."""

    number: int
    levels: Levels
    replicate: int
    seed: int


def check_size(study: Study, estimators: Estimators) -> None:
    """Refuse a study that is past a limit. This is quick, so that it can come before any worker starts."""
    levels = [len(value) for key, value in study if isinstance(value, list) and key != "methods"]
    runs = study.replicates * math.prod(levels) * (len(study.methods) + len(estimators))
    if runs > MAX_RUNS:
        raise InputError(f"replicates: the study has {runs:,} runs, and the limit is {MAX_RUNS:,}")
    if max(study.subjects) * study.grid > MAX_VALUES_A_RUN:
        raise InputError(f"subjects: subjects × grid may be at most {MAX_VALUES_A_RUN:,}, which is the limit")


def checked_trial(study: Study, estimators: Estimators) -> Trial:
    """The trial that the study repeats, after refusing whatever would make all runs of some level fail."""
    trial: Trial
    if isinstance(study, GraphStudy):
        from workbench.experiments.graph_trial import GraphTrial

        trial = GraphTrial(study, estimators)
    else:
        from workbench.experiments.completion_trial import CompletionTrial

        trial = CompletionTrial(study, estimators)
    for name, estimator in estimators.items():
        if not isinstance(name, str) or not callable(estimator):
            raise InputError(f"estimators must map names to functions, which {name!r} does not")
    factors = trial.factors()
    for factor, levels in factors.items():
        if not levels:
            raise InputError("methods: give at least one, or an estimator of your own")
        if len(set(levels)) < len(levels):
            repeated = next(level for level in levels if levels.count(level) > 1)
            raise InputError(f"{_KEYS.get(factor, factor)}: {repeated!r} is listed twice")
    trial.check()
    return trial


def runs_of(study: Study, trial: Trial) -> list[Run]:
    """Every run. Methods share their data, and adding a level or a replicate changes no other run's seed."""
    factors, runs = trial.factors(), list[Run]()
    for combination in itertools.product(*factors.values()):
        levels = dict(zip(factors, combination, strict=True))
        data = [level for factor, level in levels.items() if factor not in ("method", "cells")]
        for replicate in range(study.replicates):
            # 48 bits, which a spreadsheet or a float holds exactly.
            seed = int(digest([study.seed, data, replicate])[:12], 16)
            runs.append(Run(len(runs), levels, replicate, seed))
    return runs
