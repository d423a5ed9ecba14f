from fractions import Fraction as F
from itertools import product

import flint
import mpmath
import numpy as np
import pytest

import workbench as wb
from tests.recovery import processes as p
from workbench.recovery.kernel import pairs, questions
from workbench.verdict import Verdict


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
def test_the_windowed_integral(no_proofs, width, lags):
    for found in wb.recover_graph(kernel=f"windowed_brownian(w={width})", cells=[10, 20]):
        assert_limiting_graph(found, [lag for lag in lags if lag < 1])


def test_the_tent():
    w = F(7, 10)
    found = wb.recover_graph(kernel="max(0, 1 - abs(s-t)/0.7)", cells=20)
    assert_limiting_graph(found, [w], [(0, 1 - w), (0, 1), (1 - w, w), (w, 1)])


@pytest.mark.parametrize("kernel", ["triangle", "tent(w=2/5)", "windowed_brownian(w=2/5)", "exponential + 1"])
def test_the_picture_of_a_proved_graph_is_the_one_that_the_evidence_gives(kernel, request):
    proved = wb.recover_graph(kernel=kernel, cells=[7, 9])
    request.getfixturevalue("no_proofs")
    for found, seen in zip(proved, wb.recover_graph(kernel=kernel, cells=[7, 9]), strict=True):
        assert found.settled.all() and np.array_equal(found.adjacency, seen.adjacency)


@pytest.fixture
def no_proofs(monkeypatch):
    """Leave the numerical evidence on its own."""
    undecided = Verdict("independent", "undecided", "no search was made")
    monkeypatch.setattr(questions, "is_independent", lambda *sets, **options: undecided)
    monkeypatch.setattr(questions.Questions, "limiting_graph", None)


@pytest.mark.parametrize("power", [12, 60])
def test_a_faint_dependence_is_not_zero(power):
    found = wb.recover_graph(kernel=f"min(s,t) + s^2*t^2/10^{power}", cells=5)
    assert found.adjacency.all() and found.settled.all()


@pytest.mark.parametrize(
    ("kernel", "width"),
    [
        (wb.kernel("matern52"), 1),
        (wb.kernel("matern52") + 1, 9),
        (wb.kernel("matern32") + "s*t/10^9", 9),
        (wb.kernel("integrated_brownian") + "1 + s*t", 1),
        (wb.kernel("fractional_brownian"), 9),
        (wb.kernel("gaussian"), 1),
    ],
)
def test_evidence_alone_tells_a_faint_edge_from_a_leak_and_is_marked(no_proofs, kernel, width):
    found = wb.recover_graph(kernel=kernel, cells=10)
    assert np.array_equal(found.adjacency, p.band(10, width))
    assert np.array_equal(found.settled, p.band(10)) and "36 pairs of cells are not settled" in found.notes[0]


@pytest.mark.parametrize(
    "kernel", ["1 - abs(s-t)", "max(0, 1 - abs(s-t)/0.47)", "min(s,t) + max(0,s-0.45)^2*max(0,t-0.45)^2"]
)
def test_evidence_alone_agrees_with_the_exact_answer_for_every_pair(no_proofs, kernel):
    found = wb.recover_graph(kernel=kernel, cells=6)
    for i, j in zip(*np.triu_indices(6, 2), strict=True):
        rest = ", ".join(f"{k}/6:{k + 1}/6" for k in range(6) if k not in (i, j))
        verdict = wb.is_independent(kernel, f"{i}/6:{i + 1}/6", f"{j}/6:{j + 1}/6", given=rest)
        assert verdict.status == ("refuted" if found.adjacency[i, j] else "proved"), (i, j)


def test_a_constant_added_to_matern_joins_every_pair():
    found = wb.recover_graph(kernel=wb.kernel("matern52") + 1)
    assert found.graph.number_of_edges() == 190 and found.follow_up == 1


def test_every_proof_can_be_asked_for(monkeypatch):
    monkeypatch.setattr(pairs, "_EFFORT", 0)
    monkeypatch.setattr(questions.Questions, "limiting_graph", None)
    assert not wb.recover_graph(kernel="triangle", cells=8).settled.all()
    assert wb.recover_graph(kernel="triangle", cells=8, prove_all=True).settled.all()


def test_a_process_that_repeats_is_not_taken_for_markov():
    """Each half determines the other, so any two cells are independent given the rest, yet nothing separates."""
    found = wb.recover_graph(kernel="min(abs(s-1/2), abs(t-1/2))", cells=6)
    assert found.follow_up >= 5 / 6 and not found.settled.all()


def test_independent_halves_are_not_joined():
    found = wb.recover_graph(kernel="(abs(s) + abs(t) - abs(s-t))/2", interval="-1:1", cells=4)
    assert list(found.graph.edges) == [(0, 1), (2, 3)]


@pytest.mark.parametrize("kernel", ["1 - abs(s-t)", "exp(-abs(s-t)) + 1"])
def test_the_graph_of_a_canonical_completion_gives_back_its_cover(kernel):
    found = wb.recover_graph(kernel=wb.complete(kernel, "0:3/5, 2/5:1"), cells=5)
    assert found.intervals == [(0, 0.6), (0.4, 1)]


def test_a_kernel_with_no_value_at_the_ends_of_its_interval():
    found = wb.recover_graph(kernel="(min(s,t) - s*t)/sqrt(s*(1-s)*t*(1-t))", cells=5)
    assert np.array_equal(found.adjacency, p.band(5))


def test_parameters():
    markov = wb.recover_graph(kernel="exp(-θ*abs(s-t))", assume="θ > 0", cells=4)
    assert np.array_equal(markov.adjacency, p.band(4)) and markov.settled.all()
    assert wb.recover_graph(kernel="min(s,t) + c*s^2*t^2", assume="c >= 0", cells=4).adjacency.all()


def test_given_times_give_the_pattern_of_that_grid():
    times = [F(k, 12) for k in range(13)]
    assert np.array_equal(wb.recover_graph(kernel="brownian", times=times, cells=4).adjacency, p.band(4))
    assert wb.recover_graph(kernel="matern32", times=times, cells=4).adjacency.all()


def test_an_interval_and_breakpoints():
    found = wb.recover_graph(kernel="brownian", interval="1:3", breakpoints=[1.2, 2])
    assert found.boundaries.tolist() == [1, 1.2, 2, 3] and found.intervals == [(1, 2), (1.2, 3)]


ANALYTIC = ["exp(-(s-t)^2)", "s*t + 1", "1/(1 + 100*(s-t)^2)"]


@pytest.mark.parametrize("kernel", ANALYTIC)
def test_analytic_kernels_have_the_diagonal(kernel):
    found = wb.recover_graph(kernel=kernel, cells=10)
    assert np.array_equal(found.adjacency, p.band(10)) and found.settled.all() and not found.depends_on_ridge


@pytest.mark.parametrize("kernel", ANALYTIC)
def test_the_published_estimator_of_an_analytic_kernel_depends_on_the_ridge(kernel):
    with pytest.warns(wb.recovery.RidgeWarning):
        found = wb.recover_graph(kernel=kernel, cells=10, threshold=1)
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
        ({"kernel": "max(0, 1 - abs(s-t)/w)", "assume": "1/2 < w < 1"}, "move with w"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(wb.InputError, match=message):
        wb.recover_graph(**arguments)
