"""The searches on kernels whose validity the literature settles."""

import json

import mpmath
import pytest
import sympy

from tests.validity import known_kernels
from tests.validity.known_kernels import cases
from tests.validity.searching import in_mpmath, posed, proof_of, witness_of
from workbench.checker.rules.covariance.negative_variance import require_negative_variance
from workbench.checker.rules.covariance.proofs import proved_on
from workbench.continuum import proofs
from workbench.continuum.obstacles import Obstacle
from workbench.errors import InputError

VALID = [*known_kernels.ANALYTIC, *known_kernels.ROUGH, *known_kernels.KINKED, *known_kernels.FAMILIES]


def name(case):
    return f"{case.formula} on {case.on}"


@pytest.mark.parametrize("case", VALID, ids=name)
def test_a_covariance_is_proved(case):
    proof = proof_of(case)
    assert proof is not None
    stored = json.loads(json.dumps(proof))
    assert not isinstance(posed(case)[0].check(lambda scope: proved_on(stored, scope)), Obstacle)


@pytest.mark.parametrize("case", known_kernels.NOT_COVARIANCES, ids=name)
def test_a_formula_that_is_no_covariance_is_refuted(case):
    (problem, times), witness = posed(case), witness_of(case)
    assert proof_of(case) is None

    def check(scope):
        return require_negative_variance(witness.to_json(), scope.intervals(proofs.intervals(times)), scope)

    assert problem.check(check) is None
    with mpmath.workdps(400):
        entry = in_mpmath(problem.kernel)
        points, vector = (
            [mpmath.mpf(sympy.N(x, 400)) for x in xs] for xs in (witness.points, witness.vector)
        )
        weighted = list(zip(points, vector, strict=True))
        variance = mpmath.fsum(c * d * entry(x, y) for x, c in weighted for y, d in weighted)
        assert variance < 0
        assert abs(variance / mpmath.mpf(witness.value) - 1) < 1e-3


@pytest.mark.parametrize(
    "case",
    cases("""
    exp(-h^p); 0:1; 0<p<2.001
    exp(-h)+c*exp(-2*h); 0:1; c>-0.5001
    1-c*h; 0:1; 0<c<2.0001
    min(s,t)-c*s*t; 0:1; 0<c<1.0001
    min(s,t)^p*max(s,t)^q; 0:1; p>0, q>0
    (1+c*h)*exp(-h); 0:1; 0<c<1.0001
    s^(2*H)+t^(2*H)-h^(2*H); 0:1; 0<H<1.0001
    1/(1-c*s*t); 0:1; 0<c<=1
    1-h; 0:b; b>0
    c*exp(-h^2); 0:1; c>-1/1000
    hyp0f1(b,-h^2); 0:1; b>0.49
    max(0,1-h/w)^2*(1+2*h/w); 0:1; w>0
    """),
    ids=name,
)
def test_a_family_with_one_invalid_member_is_not_proved(case):
    assert proof_of(case) is None


@pytest.mark.parametrize(
    ("listed", "valid"),
    [
        ("exp(-h^3); 0, 1", True),
        ("exp(-h^3); 0, 1/2, 1", False),
        ("1-h; 0, 2", True),
        ("1-h; 0, 2+10^(-30)", False),
        ("tanh(1+s*t); 1/2", True),
        ("s+t-s*t; 0, 2", False),
        ("1-h^2*(h-1)^2*(h-2)^2; 0, 1, 2", True),
        ("1-c*h^3; 0, 1; 0<c<1", True),
    ],
)
def test_a_finite_set_is_decided_by_its_matrix(listed, valid):
    (case,) = cases(listed)
    assert (proof_of(case) is not None) == valid
    assert valid or witness_of(case) is not None


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ("s*t + Piecewise((1, Eq(s - t, 1)), (0, True))", "not symmetric"),
        ("1/(s*t)", "no finite real value"),
        ("1/((s-1/3)*(t-1/3))", "no finite real"),
    ],
)
def test_an_undefined_or_asymmetric_formula_is_refused(listed, message):
    (case,) = cases(listed)
    assert proof_of(case) is None
    with pytest.raises(InputError, match=message) as refusal:
        witness_of(case)
    assert "point" in refusal.value.witness
