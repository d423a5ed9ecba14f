from fractions import Fraction as F
from itertools import product

import flint
import mpmath
import numpy as np
import pytest

import workbench as wb
from tests.recovery import processes as p


def assert_limiting_graph(found, lags, points=()):
    """Cells that a line crosses are joined, each point is drawn, and nothing else is but what touches."""
    cells = len(found.scores)
    drawn = set()
    for i, j in product(range(cells), repeat=2):
        nearest = min(abs(abs(i - j) - lag * cells) for lag in [0, *lags])
        near = {at for at in points if 0 <= at[0] * cells - min(i, j) <= 1 >= at[1] * cells - max(i, j) >= 0}
        if found.adjacency[i, j]:
            assert nearest <= 1 or near, (i, j)
            drawn |= near
        else:
            assert nearest >= 1, (i, j)
    assert drawn == set(points)


@pytest.mark.parametrize("kernel", ["min(s,t)", "exp(-abs(s-t))", "matern52"])
def test_markov_kernels_of_any_order_are_tridiagonal(kernel):
    before = flint.ctx.prec, mpmath.mp.prec
    found = wb.recover_graph(kernel=kernel, cells=20)
    assert np.array_equal(found.adjacency, p.band(20)) and np.array_equal(found.scores > 0, p.band(20))
    assert (flint.ctx.prec, mpmath.mp.prec) == before


@pytest.mark.parametrize(("width", "lags"), [("1/2", [F(1, 2)]), ("1/3", [F(1, 3), F(2, 3), 1])])
def test_the_windowed_integral(width, lags):
    for found in wb.recover_graph(kernel=f"windowed_brownian(w={width})", cells=[10, 20]):
        assert_limiting_graph(found, [lag for lag in lags if lag < 1])


def test_the_tent():
    w = F(7, 10)
    found = wb.recover_graph(kernel="max(0, 1 - abs(s-t)/0.7)", cells=20)
    assert_limiting_graph(found, [w], [(0, 1 - w), (0, 1), (1 - w, w), (w, 1)])


def test_a_faint_dependence_is_not_zero():
    assert wb.recover_graph(kernel="min(s,t) + s^2*t^2/10^12", cells=5).adjacency.all()


def test_given_times_give_the_pattern_of_that_grid():
    times = [F(k, 12) for k in range(13)]
    assert np.array_equal(wb.recover_graph(kernel="brownian", times=times, cells=4).adjacency, p.band(4))
    assert wb.recover_graph(kernel="matern32", times=times, cells=4).adjacency.all()


def test_an_interval_and_breakpoints():
    found = wb.recover_graph(kernel="brownian", interval="1:3", breakpoints=[1.2, 2])
    assert found.boundaries.tolist() == [1, 1.2, 2, 3] and found.intervals == [(1, 2), (1.2, 3)]


@pytest.mark.parametrize("kernel", ["exp(-(s-t)^2)", "s*t + 1", "1/(1 + 100*(s-t)^2)"])
def test_analytic_kernels_depend_on_the_ridge(kernel):
    with pytest.warns(wb.recovery.RidgeWarning):
        found = wb.recover_graph(kernel=kernel, cells=10)
    assert found.depends_on_ridge and min(found.ridge_path) < 1e-20
    ridge = max(found.ridge_path)
    expected = p.whole_matrix_formula(found.covariance, np.split(np.arange(100), 10), ridge)[2]
    assert np.allclose(found.ridge_path[ridge], expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kernel": "max(s,t)"}, "not a covariance"),
        ({"kernel": "brownian", "interval": "1:0"}, "interval"),
        ({"kernel": "brownian", "cells": 101}, "1/100"),
        ({"kernel": "brownian", "breakpoints": [0.5, 2]}, "must lie in"),
        ({"kernel": "brownian", "times": range(1, 602)}, "600"),
        ({"kernel": "s*t", "ridge": 0}, "singular"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(wb.InputError, match=message):
        wb.recover_graph(**arguments)
