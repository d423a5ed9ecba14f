"""What a verdict carries, and how searches end."""

import json
import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sympy

import workbench as wb
from workbench.kernels import CATALOGUE

TWO = "0:3/5, 2/5:1"


@pytest.mark.parametrize("name", CATALOGUE)
def test_catalogue_verdicts_recheck_and_assume_nothing(name):
    for verdict in (wb.is_canonical(name, TWO), wb.is_unique(name, TWO)):
        assert verdict.assumptions == ()
        assert wb.recheck(json.loads(json.dumps(verdict.certificate or verdict.refutation))).valid


def test_an_undecided_verdict_has_evidence_and_no_truth_value():
    verdict = wb.is_canonical(lambda s, t: min(s, t), TWO)
    assert len(verdict.evidence.values) == 4 and "not proof" in repr(verdict)
    assert verdict.certificate is None
    with pytest.raises(TypeError, match="undecided"):
        bool(verdict)


def test_no_closed_form_means_no_silent_approximation():
    completion = wb.complete("fractional_brownian", TWO)
    assert completion("1/2", "1/2") == sympy.sqrt(2) / 4
    for attempt in (
        lambda: completion(0.2, 0.9),
        lambda: completion.float_matrix(np.linspace(0, 1, 50)),
        lambda: completion.expression,
    ):
        with pytest.raises(wb.NoClosedForm):
            attempt()
    assert completion.float_matrix([0.2, 0.9])[0, 1] == pytest.approx(0.179391382008752718, rel=1e-15)
    grid, kernel = np.linspace(0.4, 0.6, 65), wb.kernel("fractional_brownian")
    expected = kernel(0.2, grid) @ np.linalg.solve(kernel.float_matrix(grid), kernel(grid, 0.9))
    assert float(completion.approximate(0.2, 0.9)) == pytest.approx(expected, rel=1e-9)


def test_the_time_limit_ends_a_search_in_any_thread():
    hard = " + ".join(f"exp(-{k}*abs(s-t))" for k in range(1, 5))
    start = time.monotonic()
    with ThreadPoolExecutor() as pool:
        verdict = pool.submit(wb.is_canonical, hard, TWO, time_limit=0.01).result(timeout=60)
    assert verdict.status == "undecided" and "time limit" in verdict.reason
    assert time.monotonic() - start < 60


def test_a_covariance_is_proved_or_refuted():
    assert wb.is_canonical("1/(1 + (s-t)^2) * (1 + s*t)", TWO).assumptions == ()
    with pytest.raises(wb.InputError, match="not a covariance") as refusal:
        wb.is_canonical("exp(-(s-t)^4)", TWO)
    points, vector = (np.array(refusal.value.witness[key], dtype=float) for key in ("points", "vector"))
    assert vector @ np.exp(-(np.subtract.outer(points, points) ** 4)) @ vector < 0


@pytest.mark.parametrize(
    "formula", ["exp(-abs(s-t)^2.01)", "exp(-(s-t)^2) - 1e-25*cos(40*(s-t))", "min(s,t) - 2*s*t"]
)
def test_subtle_indefiniteness_is_refused(formula):
    with pytest.raises(wb.InputError, match="not a covariance"):
        wb.complete(formula, TWO)


def test_parameters_from_sympy_symbols():
    x, y, rate = *sympy.symbols("s t"), sympy.Symbol("theta", positive=True)
    verdict = wb.is_canonical(sympy.exp(-rate * abs(x - y)), TWO)
    assert (verdict.status, verdict.assumptions) == ("proved", ("0 < theta",))
    refuted = wb.is_canonical(sympy.exp(-rate * abs(x - y)) + 1, TWO)
    assert refuted.status == "refuted" and refuted.witness.parameters["theta"] > 0


def test_a_different_formula_on_each_square():
    squares = ["min(s,t)", "min(s,t) + max(0, min(s,t) - 3/5)"]
    assert wb.complete(squares, TWO)("1/5", 1) == sympy.Rational(1, 5)
    assert wb.complete(squares, TWO)(1, 1) == sympy.Rational(7, 5)
    assert wb.is_unique(squares, TWO).status == "refuted"
    with pytest.raises(wb.InputError, match="disagree on the overlap"):
        wb.complete(["min(s,t)", "min(s,t) + 1e-30*s*t"], TWO)


def test_conditioning_on_nothing_and_beyond_the_default_times():
    assert wb.condition("brownian", given="")("1/2", 1) == sympy.S.Half
    assert wb.condition("gaussian", given="2/5:3/5")(5, 7) == 0
    assert wb.condition("brownian", given="2:3")(np.array([1.0, 4.0]), np.array([1.0, 5.0])).tolist() == [
        0.5,
        1.0,
    ]


def test_results_survive_pickling_and_display():
    completion = pickle.loads(pickle.dumps(wb.complete("two_exponentials", TWO)))
    assert float(completion(0.2, 0.9)) == pytest.approx(0.732448514, abs=1e-9)
    assert completion._repr_latex_().isascii() and wb.is_unique("brownian", TWO).latex().isascii()


def test_a_result_is_not_extended_beyond_its_domain():
    remaining = wb.condition("brownian", given="1/2")
    with pytest.raises(wb.InputError, match="no finite real value"):
        wb.is_independent(remaining, 2, 3)
    with pytest.raises(wb.InputError, match="no finite real value"):
        (wb.complete("triangle", "0:1/4, 1/2:1") + 0)(0.3, 0.9)
    assert wb.is_independent(remaining, "1/4", "3/4").status == "proved"


def test_what_the_search_cannot_tell_apart_is_left_open():
    with pytest.raises(wb.NoClosedForm):
        wb.condition("brownian", "0:1/2, 1/2+1e-250:1")("1/2 + 1e-250/2", "1/2 + 1e-250/2")


def test_formulas_that_disagree_at_one_point():
    spike = "Piecewise((1, Eq(s, 1/sqrt(5)) & Eq(t, 1/sqrt(5))), (0, True))"
    with pytest.raises(wb.InputError, match="disagree"):
        wb.complete(["1 + s*t", f"1 + s*t + {spike}"], TWO)


def test_values_for_the_parameters_of_a_partial_covariance():
    completion = wb.complete(["a*min(s,t)", "a*min(s,t)"], "0:1/2, 1/2:1", assume="a > 0")
    assert completion.subs(a=2)(0.3, 0.9) == sympy.Rational(3, 5)


@pytest.mark.parametrize(
    "formula", ["1/((s^2 - 1/7)*(t^2 - 1/7))", "tan(2*s)*tan(2*t)", "1/((s - 1/7)*(t - 1/7))"]
)
def test_a_pole_between_grid_points_is_refused(formula):
    with pytest.raises(wb.InputError, match="no finite real value"):
        wb.is_unique(formula, TWO)
