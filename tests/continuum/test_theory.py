"""The published reference values, and the traps that a symbolic argument can fall into."""

import numpy as np
import pytest
import sympy

import workbench as wb
from workbench.formulas import is_zero, s, t

TWO, THREE, POINT = "0:3/5, 2/5:1", "0:1/2, 1/4:3/4, 3/5:1", "0:1/2, 1/2:1"
R = sympy.Rational


@pytest.mark.parametrize(
    ("formula", "own", "two", "three"),
    [
        ("1 - abs(s-t)", 0.3, R(11, 30), 0.377528958),
        ("min(s,t) + s^2*t^2", 0.2324, R(5857, 23750), 0.248861523),
        ("exp(-abs(s-t)) + 1", 1.496585304, 1.474213072, 1.469822592),
        ("exp(-abs(s-t)) + exp(-2*abs(s-t))", 0.743182268, 0.732448514, 0.730232583),
    ],
)
def test_reference_values(formula, own, two, three):
    for kernel, expected in (
        (wb.kernel(formula), own),
        *((wb.complete(formula, c), v) for c, v in ((TWO, two), (THREE, three))),
    ):
        value = kernel("1/5", "9/10")
        assert value.is_number and not value.has(sympy.Float)
        assert value == expected if isinstance(expected, R) else abs(float(value) - expected) < 1e-9
        assert kernel(np.array([0.9]), np.array([0.2])) == pytest.approx(float(expected), abs=1e-9)
    assert wb.is_canonical(formula, TWO).status == "refuted"


def test_closed_form_with_symbolic_ends():
    a, b = sympy.symbols("a b")
    completion = wb.complete("min(s,t) + s^2*t^2", [(0, b), (a, 1)], assume=[a > 0, a < b, b < 1])
    published = s + s**2 * t**2 - (s**2 - s * a) * (t**2 - b**2) / (1 + a**3 + 4 * (b**3 - a**3) / 3)
    assert sympy.simplify(completion.regions[0].formula - published) == 0
    assert completion.proviso == ""


def test_a_derivative_the_process_does_not_have():
    verdict = wb.is_canonical("min(s,t) + s^2*t^2", TWO)
    assert verdict.status == "refuted"
    assert (
        wb.complete("min(s,t) + s^2*t^2", TWO)(verdict.witness.s, verdict.witness.t)
        == verdict.witness.projection
    )


def test_a_derivative_that_the_given_set_does_not_know():
    assert wb.complete("integrated_brownian", POINT)("1/5", "9/10") == R(143, 7500)
    assert wb.is_independent("integrated_brownian", "9/10", "1/5", given="1/2").status == "refuted"


def test_what_only_looks_analytic():
    assert wb.is_unique("exp(-sqrt((s-t)**2))", TWO).status == "refuted"
    with pytest.raises(wb.InputError, match=r"no finite real value at \(1, 1\)"):
        wb.is_unique("1/(1 - s*t)", TWO)
    assert wb.is_unique("1/(1 - s*t)", "0:3/5, 2/5:99/100").status == "proved"


@pytest.mark.parametrize("kernel", ["gaussian", "matern32"])
def test_a_one_point_overlap_is_not_enough(kernel):
    assert wb.is_canonical(kernel, TWO).status == "proved"
    assert wb.is_canonical(kernel, POINT).status == "refuted"


def test_a_vanishing_variance_breaks_the_markov_property():
    formula = "(s - 1/2)*(t - 1/2)*min(s,t)"
    assert wb.complete(formula, POINT)("1/5", "9/10") == 0
    assert wb.is_canonical(formula, POINT).status == "refuted"
    assert wb.is_canonical(formula, "0:a, a:1").status != "proved"


def test_a_hidden_zero_is_not_a_pivot():
    hidden = "(sin(s)^2 + cos(s)^2 - 1)*(sin(t)^2 + cos(t)^2 - 1)"
    assert wb.is_canonical(f"min(s,t) + {hidden}", TWO).status == "proved"
    assert wb.complete(f"(s-1/2)*(t-1/2) + {hidden}", POINT)(0, 1) == 0


def test_valid_on_each_square_but_not_on_the_whole():
    assert wb.is_canonical("1 - 3*abs(s-t)", TWO).status == "refuted"
    assert (
        np.linalg.eigvalsh(wb.complete("1 - 3*abs(s-t)", TWO).float_matrix(np.linspace(0, 1, 21))).min()
        > -1e-12
    )
    cut_off = "Piecewise((exp(-(s-t)^2), abs(s-t) <= 4/5), (0, True))"
    assert wb.is_canonical(cut_off, TWO).status == "refuted"
    assert wb.complete(cut_off, TWO)(0, 1) == sympy.exp(-1)


def test_one_sided_branches_on_both_sides_of_the_given_set():
    remaining = wb.condition("integrated_brownian", given="2/5:3/5")
    assert remaining("9/10", "9/10") == R(3, 10) ** 3 / 3
    # Between its known value and slope at 0 and at 2/5, the process is a clamped beam.
    assert remaining("1/5", "1/5") == R(1, 5) ** 6 / (3 * R(2, 5) ** 3)


@pytest.mark.parametrize(
    "spelling",
    ["(s+t-|s-t|)/2", "Piecewise((s, s < t), (t, True))", "s + t - max(s,t)", "(s + t - sqrt(s^2 - 2*s*t + t^2))/2",
     "sqrt(min(s^2, t^2))", "s*Heaviside(t-s) + t*Heaviside(s-t)", "log(min(exp(s), exp(t)))"],
)  # fmt: skip
def test_spelling_does_not_matter(spelling):
    assert wb.is_canonical(spelling, THREE).status == "proved"


@pytest.mark.parametrize("size", ["1e-12", "1e-60"])
def test_a_tiny_perturbation_is_seen(size):
    assert wb.is_canonical(f"min(s,t) + {size}*s^2*t^2", TWO).status == "refuted"


def test_a_perturbation_below_the_search_precision_is_never_proved():
    assert wb.is_canonical("exp(-abs(s-t)) + 1e-400*s^2*t^2", TWO).status != "proved"


def test_finite_rank_with_a_degenerate_overlap():
    kernel = wb.finite_rank(["1", "max(0, 2/5 - t) + max(0, t - 3/5)"])
    assert wb.complete(kernel, TWO)(0, 1) == 1
    assert [wb.is_canonical(kernel, TWO).status, wb.is_unique(kernel, TWO).status] == ["refuted", "refuted"]


def test_uniqueness_names_the_interval():
    kernel = wb.finite_rank(["t", "max(0, t - 4/5)"])
    assert wb.is_unique(kernel, THREE).determined_by == (R(3, 5), 1)


def test_any_order_of_joins():
    cover = "0:2/5, 1/5:3/5, 1/2:4/5, 7/10:1"
    values = {
        wb.complete("min(s,t) + s^2*t^2", cover, order=order)(0.1, 0.95)
        for order in ([0, 1, 2], [2, 1, 0], [0, 2, 1])
    }
    assert len(values) == 1


def test_a_completion_is_its_own_completion():
    assert wb.is_canonical(wb.complete("triangle", THREE), THREE).status == "proved"


def test_gaps_complete_to_zero():
    completion = wb.complete("exponential", "0:1/4, 1/2:1")
    assert completion(0, 1) == 0
    assert wb.is_canonical("exponential", "0:1/4, 1/2:1").status == "refuted"
    with pytest.raises(wb.InputError, match="outside"):
        completion("1/3", 1)


def test_a_reciprocal_process_needs_both_sides():
    assert wb.is_independent("triangle", "2/5:3/5", "0:1/5, 4/5:1", given="1/5, 4/5").status == "proved"
    assert wb.is_independent("triangle", "1/2", "9/10", given="4/5").status == "refuted"


def test_the_windowed_integral_is_recovered_once_its_graph_is_covered():
    assert wb.is_canonical("windowed_brownian", "0:4/5, 1/5:1").status == "proved"
    assert wb.is_canonical("windowed_brownian", TWO).status == "refuted"


def test_special_parameter_values_are_not_passed_over():
    completion = wb.complete("(s-c)*(t-c)*min(s,t)", POINT, assume="0 < c < 1")
    assert "generic" in completion.proviso and "generic" in str(completion)
    with pytest.raises(wb.NoClosedForm, match="special parameters"):
        wb.is_canonical(completion, POINT)
    assert completion.subs(c="1/2")("1/5", "9/10") == 0
    assert wb.is_canonical("(s-c)*(t-c)*min(s,t)", POINT, assume="0 < c < 1").status != "proved"


def test_a_generic_formula_is_not_given_where_its_predictor_has_a_pole_among_the_times():
    """For a in the overlap, X(a) is the random constant itself, so K⋆ = K. The formula for a > 1 does not show it."""
    kernel = "(s-a)*(t-a)*min(s,t) + 1"
    assert not wb.complete(kernel, TWO, assume="0 < a < 5").has_closed_form
    beyond = wb.complete(kernel, TWO, assume="2 < a < 5")
    assert (
        beyond.proviso == "" and abs(beyond("1/5", "9/10").subs(beyond.parameters[0], 3) - 2.134041039) < 1e-9
    )


def test_two_exponentials_with_symbolic_rates():
    completion = wb.complete("exp(-a*abs(s-t)) + exp(-b*abs(s-t))", TWO, assume="a > 0, b > 0")
    value = completion("1/5", "9/10").subs(dict(zip(completion.parameters, (1, 2), strict=True)))
    assert abs(value - 0.732448514) < 1e-8


def test_a_jump_in_the_kernel():
    completion = wb.complete("min(s,t) + Piecewise((1, (s >= 1/4) & (t >= 1/4)), (0, True))", POINT)
    for x, covariance in (("1/5", R(1, 5)), ("1/4", R(5, 4)), ("1/3", R(4, 3))):
        assert is_zero(completion(x, 1) - covariance)
