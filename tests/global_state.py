"""A script for test_promises.py: use each part of the library, and fail if any global setting has changed."""

import contextlib
import decimal
import os
import random
import signal
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

# Several of these add warnings filters as they load, which is not the workbench's doing.
import flint
import joblib  # noqa: F401
import matplotlib
import mpmath
import networkx  # noqa: F401
import numpy as np
import pandas  # noqa: F401
import scipy.linalg
import scipy.sparse
import scipy.special  # noqa: F401
import sympy  # noqa: F401
from threadpoolctl import threadpool_info

import workbench as wb

COVER = "0:3/5,2/5:1"
PARTIAL = [[3, 1, None], [1, 3, 1], [None, 1, 3]]
STUDY = {"kind": "graph", "kernels": "brownian", "subjects": 30, "grid": 12, "cells": 3, "replicates": 2}


def settings():
    return {
        "precision": (mpmath.mp.prec, mpmath.iv.prec, flint.ctx.prec, decimal.getcontext().prec),
        "seeds": (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]),
        "numpy": (np.geterr(), np.get_printoptions()),
        "back end": (matplotlib.rcParams._get("backend"), "matplotlib.pyplot" in sys.modules),
        "style": {name: matplotlib.rcParams[name] for name in matplotlib.rcParams if name != "backend"},
        "warnings": list(warnings.filters),
        "threads": ({pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}, flint.ctx.threads),
        "signals": (signal.getsignal(signal.SIGINT), signal.pthread_sigmask(signal.SIG_BLOCK, [])),
        "interpreter": (sys.getrecursionlimit(), sys.get_int_max_str_digits(), os.getcwd(), dict(os.environ)),
    }


def proving():
    verdict = wb.is_canonical("exp(-abs(s-t)) + 1", COVER)
    return verdict.status, wb.recheck(verdict.certificate or verdict.refutation).valid


def evaluating():
    return wb.kernel("matern32").evalf("1/5", "1/2", 80), wb.complete("triangle", COVER)("1/5", "9/10")


def completing():
    drawn = wb.matrices.random_completion(PARTIAL, seed=1)
    return wb.complete_matrix(PARTIAL, digits=60).tolist(), drawn.tolist()


def refusing():
    with contextlib.suppress(wb.InputError):
        wb.complete_matrix([[1, 2], [2, 1]], digits=40)


def estimating():
    from workbench.plots.estimation import plot_fit

    fit = wb.estimate(wb.estimation.simulate("brownian", 40, grid=6, seed=0))
    return fit.covariance().round(6).tolist(), len(plot_fit(fit).axes)


def recovering():
    return wb.recovery.precision_norms([[1, 1, 1], [1, 2, 2], [1, 2, 3]], 3, digits=40).tolist()


def studying():
    return wb.experiments.run_study(STUDY, workers=1).table["f1"].tolist()


def making_cases():
    return wb.fixtures.random_cases("band", count=1, size=4)[0].exact_expected


if __name__ == "__main__":
    jobs = [proving, evaluating, completing, refusing, estimating, recovering, studying, making_cases]
    mpmath.mp.prec, flint.ctx.prec = 77, 91
    before, results = settings(), []

    def check(name):
        changed = {key: value for key, value in settings().items() if value != before[key]}
        assert not changed, f"{name} changed {changed}"

    for job in jobs:
        results.append(job())
        check(job.__name__)
    with ThreadPoolExecutor(len(jobs)) as pool:
        assert list(pool.map(lambda job: job(), jobs)) == results
    check("working in threads")
