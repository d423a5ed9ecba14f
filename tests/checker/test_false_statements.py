"""False statements that a second reader tried to get past the checker, each beside a true neighbour."""

import mpmath
import pytest

import workbench as wb
from tests.checker.written import atom, certificate, parameter
from workbench.checker.algebra.pieces import require_equal
from workbench.checker.algebra.reading import read
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, is_regular, signs
from workbench.checker.algebra.terms import ONE, ZERO, Rejected, symbol
from workbench.checker.certificates import report_on
from workbench.checker.rules.representer import V, integral

NUGGET = "Piecewise((1, Eq(s, t)), (0, True))"


def built(kernel, construction, on=("0", "1")):
    proof = {"on": list(on), "cuts": [], "lags": [], "construction": construction}
    return report_on(certificate(kernel, "covariance", proof, on=[list(on)]))


@pytest.mark.parametrize("kernel", ["(s - t)/sinh(s - t)", "(s - t)^2/(1 - cos(s - t))", "(s - t)/(s - t)"])
def test_zero_over_zero_on_the_diagonal_is_not_a_variance_of_zero(kernel):
    proof = {"points": ["0", "1"], "vector": ["1", "-1"]}
    assert not report_on(certificate(kernel, "not covariance", proof, on=[["0", "1"]]))
    assert report_on(certificate("(s - t)*sinh(s - t)", "not covariance", proof, on=[["0", "1"]]))


@pytest.mark.parametrize(
    ("formula", "is_defined"),
    [
        ("s/(a - 1)", True),
        ("1/((a - 1)*exp(s))", True),
        ("1/(a*exp(s) - exp(s + 1))", True),
        ("s*sqrt(a - 1)", True),
        ("1/(s - a)", False),
        ("1/((a - 1)*(s - a))", False),
        ("1/(a*exp(s) - exp(2*s))", False),
        ("sqrt(s - a)", False),
        ("s/(sin(1)^2 + cos(1)^2 - 1)", False),
    ],
)
def test_generic_values_except_no_zero_that_moves_with_time(formula, is_defined):
    scope = Scope.read("1", [parameter("a", "0", "5")])
    term, times = read(formula, frozenset("sa")), (symbol("s"), Segment(ZERO, ONE))
    assert not is_regular(term, (*scope.region, times))
    assert is_regular(term, (*scope.for_generic_values().region, times)) == is_defined


def test_no_sign_is_carried_across_an_excepted_value():
    """The formula is negative at both ends and falls wherever it is defined, but is positive right of its pole."""
    scope = Scope.read("1", [parameter("a", "0", "5")]).for_generic_values()
    region = (*scope.region, (symbol("s"), Segment(ZERO, ONE)))
    assert signs(read("1/(a - 1) - s - 1", frozenset("sa")), region) >= {-1, 1}


def test_an_observed_limit_is_not_stated_as_a_value():
    """X(1-) has no nugget, and leaves X(2) the variance 2. The value X(1) leaves 5/2."""
    nothing = {"by": "representer", "atoms": [], "densities": []}
    residual = "Piecewise((0, t <= 1), (2, Eq(t, 2)), (t - 1, True))"
    proof = {
        "on": [["0", "2"]],
        "cuts": ["1"],
        "lags": [],
        "step": nothing,
        "weights": ["1"],
        "residual": residual,
    }
    observed = [{"atoms": [atom("1", "1", side="left")], "densities": []}]
    claim = {"at": "2", "given": [], "observed": observed, "variance": "2"}
    (finding,) = report_on(certificate(f"min(s, t) + {NUGGET}", "predictor", proof, **claim)).findings
    assert "(1, from the left)" in finding.statement


@pytest.mark.parametrize("power", ["1/4", "1/2", "3/2", "19/10"])
def test_the_constant_of_the_power_law_is_the_least(power):
    """On finitely many points the least constant is 1/(1ᵀ D⁻¹ 1) for D = |x - y|ᵅ, and rises to that on [-1, 1]."""
    level = f"gamma((1 + {power})/2)*gamma(1 - ({power})/2)/sqrt(pi)"
    step = {"rule": "power_law", "clock": "s", "power": power}
    assert built(f"{level} - abs(s - t)^({power})", step, ("-1", "1"))
    assert not built(f"{level} - abs(s - t)^({power})", step, ("-1", "1001/1000"))
    alpha, count = mpmath.fraction(*map(int, power.split("/"))), 30
    points = [mpmath.cospi(mpmath.mpf(k) / count) for k in range(count + 1)]
    distances = mpmath.matrix([[abs(x - y) ** alpha for y in points] for x in points])
    on_the_points = 1 / sum(mpmath.lu_solve(distances, mpmath.ones(count + 1, 1)))
    stated = mpmath.gamma((1 + alpha) / 2) * mpmath.gamma(1 - alpha / 2) / mpmath.sqrt(mpmath.pi)
    assert 0.98 * stated < on_the_points < stated


@pytest.mark.parametrize(
    "antiderivative", ["exp(_v*sqrt(a*b))/sqrt(a*b)", "exp(_v*sqrt(a)*sqrt(b))/sqrt(a*b)"]
)
def test_an_antiderivative_may_split_its_roots_or_not(antiderivative):
    scope = Scope.read("1", [parameter("a", "0"), parameter("b", "0")])
    piece, integrand = (*scope.region, (V, Segment(ZERO, ONE))), scope.formula("exp(_v*sqrt(a*b))", "_v")
    value = integral(integrand, [scope.formula(antiderivative, "_v")], piece)
    require_equal(value, scope.formula("(exp(sqrt(a*b)) - 1)/sqrt(a*b)"), [scope.region], "another value")
    with pytest.raises(Rejected):
        integral(integrand, [scope.formula(f"-{antiderivative}", "_v")], piece)


def test_an_observation_that_is_known_already_changes_nothing():
    assert wb.predictor("brownian", at=1, given="integral(0:1), integral(0:1)").variance * 4 == 1
    assert wb.predictor("brownian", at=1, given="integral(0:1/2), 0:1/2").variance * 2 == 1


@pytest.mark.parametrize(
    ("formula", "has_high", "taken"),
    [
        ("1 - 1/a", False, {-1}),
        ("1 - 1/a", True, {-1, 0}),
        ("2 - 1/a", False, {-1, 0, 1}),
        ("1/a - 1/(1 - a)", False, {-1, 0, 1}),
    ],
)
def test_a_pole_at_one_end_leaves_the_sign_to_the_other(formula, has_high, taken):
    region = ((symbol("a"), Segment(ZERO, ONE, has_high=has_high)),)
    assert signs(read(formula, frozenset("a")), region) == taken


def test_a_limit_on_the_diagonal_must_hold_for_every_parameter():
    """The formula tends to 0 on the diagonal if a > 0, but is the constant 1 if a = 0."""
    formula = "abs(s-t)^(3/2)/(a*abs(s-t) + abs(s-t)^(3/2))"
    assert wb.kernel(formula, assume="a > 0").subs(a=1)(1, 1) == 0
    assert wb.kernel(formula, assume="a >= 0").subs(a=0)(1, 1) == 1
