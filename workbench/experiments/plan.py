"""The runs of a study, their seeds, and what identifies the study."""

import hashlib
import inspect
import itertools
import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.experiments.schema import MAX_RUNS, MAX_VALUES_A_RUN, GraphStudy, Study
from workbench.experiments.trials import Estimators, Levels, Trial

_KEYS = {"kernel": "kernels", "cover": "covers", "design": "designs", "method": "methods"}


class Run(NamedTuple):
    number: int
    levels: Levels
    replicate: int
    seed: int


def checked_trial(study: Study, estimators: Estimators) -> Trial:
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
    if (runs := study.replicates * math.prod(map(len, factors.values()))) > MAX_RUNS:
        raise InputError(f"replicates: the study has {runs:,} runs, and the limit is {MAX_RUNS:,}")
    if max(study.subjects) * study.grid > MAX_VALUES_A_RUN:
        raise InputError(f"subjects: subjects × grid may be at most {MAX_VALUES_A_RUN:,}")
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
            seed = int(_digest([study.seed, data, replicate])[:12], 16)
            runs.append(Run(len(runs), levels, replicate, seed))
    return runs


def identity(study: Study, estimators: Estimators) -> dict[str, Any]:
    """What must be the same for two sets of results to belong together."""
    fingerprints = [[name, _digest(_description(estimator))[:16]] for name, estimator in estimators.items()]
    return {"study": study.model_dump(mode="json", exclude_none=True), "estimators": fingerprints}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _description(value: Any, depth: int = 0) -> object:
    """An estimator's code and the settings bound to it, without what varies from one process to the next."""
    inner: Callable[[Any], object] = partial(_description, depth=depth + 1)
    if value is None or isinstance(value, int | float | str | bytes | np.generic):
        return repr(value)
    if isinstance(value, np.ndarray) and value.dtype != object:
        return hashlib.sha256(value.tobytes()).hexdigest()
    if depth > 8:
        return None
    if isinstance(value, tuple):
        return list(map(inner, value))
    if isinstance(value, partial):
        return inner((value.func, value.args, tuple(value.keywords.items())))
    if inspect.iscode(value):
        return inner((value.co_code, value.co_consts, value.co_names))
    if inspect.ismethod(value):
        return inner((value.__func__, _settings(value.__self__)))
    if inspect.isfunction(value):
        enclosed = tuple(cell.cell_contents for cell in value.__closure__ or ())
        keywords = tuple((value.__kwdefaults__ or {}).items())
        return inner((value.__code__, value.__defaults__, keywords, enclosed))
    if depth == 0:
        return inner((type(value).__call__, _settings(value)))
    return type(value).__name__  # Lists and other objects may be state that the runs themselves change.


def _settings(instance: object) -> tuple[Any, ...]:
    return tuple(getattr(instance, "__dict__", {}).items())
