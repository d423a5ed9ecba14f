"""Whatever a certificate says, the rules return a true ball or refuse; and near misses fall on the right side."""

import itertools

import flint
import numpy as np
import pytest

from tests.enclosures.asking import check, holds, problem, proof, scope, search, spans
from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import point
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.kinked.coercivity import prove_coercive, require_covariance
from workbench.checker.rules.kinked.mesh import Mesh
from workbench.checker.rules.kinked.negative import require_negative_variance
from workbench.checker.rules.kinked.projection import enclose_projection
from workbench.continuum.solvers.galerkin.coercivity import covariance_proof, negative_variance_proof
from workbench.formulas import parse

WATSON = "min(s,t)-(s+t)/2+H^2/2+1/12"
NUGGET = "Piecewise((1, Eq(s, t)), (0, True))"
# Each is a covariance on the first interval, and with the change none on the second.
NEAR_MISSES = [
    ("min(s,t)-s*t", "0:1", "min(s,t)-s*t*(1+1/10^30)", "0:1"),
    ("min(s,t)-s*t*(1-1/10^30)", "0:1", "min(s,t)-s*t", "0:1+1/10^30"),
    ("1-H", "0:2", "1-H", "0:2+1/10^30"),
    (WATSON, "0:1", f"{WATSON}-1/10^30", "0:1"),
    # The squared norm of 1 under exp(-H) on [0, 1] is 3/2. No grid of points sees this violation.
    ("exp(-H)-2/3+1/10^30", "0:1", "exp(-H)-2/3-1/10^30", "0:1"),
    ("(1+H)*exp(-H)-4/5+1/10^30", "0:1", "(1+H)*exp(-H)-4/5-1/10^30", "0:1"),
]


@pytest.mark.parametrize(
    ("kernel", "chain", "fields"),
    [
        ("exp(-5*H-9*H^2)*(1+s)*(1+t)", ["1/4:4/5"], {}),
        ("(1+1.7*H)*exp(-sqrt(3)*H)", ["1/4:3/5", "1/2:4/5"], {}),
        ("(1+4*H)*exp(-4*H)*cos(3*H)", ["1/4:1/2,3/5:4/5"], {}),
        ("max(0,1-2*H)*exp(-3*H)", ["1/4:17/20"], {"lags": ["1/2"], "cuts": ["7/20", "2/5", "7/10", "3/4"]}),
    ],
)
def test_coarse_certificates_give_wide_balls_that_hold_the_value(kernel, chain, fields):
    truth, accepted = search(kernel, chain=chain, digits=30).ball, 0
    for degree, split, accuracy in itertools.product((1, 2, 3, 5, 8, 12), (1, 2, 4, 8), (4, 8, 14, 60)):
        edited = proof(degree=degree, split=min(split, degree), accuracy=accuracy, **fields)
        try:
            ball = check(kernel, edited, chain=chain)
        except Rejected:
            continue
        accepted += 1
        assert ball.contains(truth), edited
    assert accepted >= 8


@pytest.mark.parametrize(
    "kernel", ["exp(-4*H-9*H^2)*exp(s+t)", "(1+1.6*H)*exp(-sqrt(3)*H)", "(1+3*H)*exp(-3*H)+s*t"]
)
def test_the_margins_lie_below_the_form_at_a_much_higher_degree(kernel):
    own, described = scope(kernel), proof(degree=60, split=7, divisions=[[1, ["1/3"]]])
    mesh = Mesh.read([[own.interval(["0", "1/2"])]], described, own)
    with working_precision(mesh.resolution.bits):
        space, split, low_margin, tail_margin, _ = prove_coercive(mesh, mesh.partition.members[0], described)
        form = np.array(mesh.matrix(space, 60).tolist(), dtype=float)
    margins = [float(low_margin if k < split else tail_margin) for _, k in space.coordinates(60)]
    assert np.linalg.eigvalsh(form - np.diag(margins))[0] > 0


@pytest.mark.parametrize(
    "edit",
    [
        {"by": "coercivity"},
        {"degree": 0},
        {"degree": 10**6},
        {"degree": 8.0},
        {"split": 9},
        {"accuracy": -1},
        {"accuracy": 10**9},
        {"divisions": [[3, ["1/2", "1/4"]]]},
        {"divisions": [[3, ["1/2", "1/2"]]]},
        {"divisions": [[3, ["3/2"]]]},
        {"divisions": [[3, ["1/pi"]]]},
        {"divisions": [[99, ["1/2"]]]},
        {"divisions": [[3, [f"{k}/1000" for k in range(1, 1000)]]]},
        {"cuts": [f"{k}/1000" for k in range(1000)]},
        {"cuts": ["1/0"]},
        {"cuts": ["s"]},
    ],
)
def test_a_malformed_certificate_is_refused(edit):
    with pytest.raises((Rejected, ValueError)):
        check("exp(-H)", proof(**edit))


@pytest.mark.parametrize(
    "edit", [{"cuts": ["1/2", "7"]}, {"lags": ["1/10", "0"]}, {"divisions": [[3, ["1/97"]]]}]
)
def test_needless_hints_change_nothing(edit):
    assert holds(check("exp(-H)", proof(**edit)), parse("exp(-7/10)"))


@pytest.mark.parametrize(
    ("kernel", "fields", "reason"),
    [
        ("exp(-H)+s", {}, "not symmetric"),
        ("max(0,1-10*H)", {}, "one branch"),
        ("exp(-H)*(1+abs(s-1/2))*(1+abs(t-1/2))", {}, "one branch"),
        ("exp(-H)+Piecewise((1, Eq(s, 1/2) & Eq(t, 1/2)), (0, True))", {}, "one branch"),
        (f"exp(-H)-{NUGGET}/10^30", {}, "not continuous"),
        ("exp(10^12*(s+t)-H)", {}, "too large"),
        ("exp(-H)+1/(1+10^4*H^2)", {}, "analytic far enough"),
        ("exp(-H)+1/(10^20*(1+10^12*(s+t-1.0123)^2))", {}, "analytic far enough"),
        ("exp(-H)+sqrt(s-2/5)*sqrt(t-2/5)", {}, "defined|analytic"),
        ("(1+H)*exp(-H)+max(0,H-1/10)/10^30", {"lags": ["1/10"], "cuts": ["1/2"]}, "rougher at a lag"),
        ("max(0,1-10*H)", {"lags": ["1/10"], "cuts": ["1/2"], "divisions": [[3, ["1/2"]]]}, "do not match"),
    ],
)
def test_a_failed_hypothesis_is_refused(kernel, fields, reason):
    with pytest.raises(Rejected, match=reason):
        check(kernel, proof(**fields))


def test_parameters_must_have_values():
    parameters = [{"name": "a", "low": "0", "high": None, "has_low": False, "has_high": False}]

    def ball(values):
        own = Scope.read("exp(-a*abs(s-t))", parameters, values)
        sets = [own.intervals([["1/4", "a/4"]]), [point(own.constant("3/4"))]]
        return enclose_projection(own.constant("0"), own.constant("1"), sets, proof(), own)

    assert ball({"a": "2"}).rad() < 1e-8 and holds(ball({"a": "2"}), parse("exp(-2)"))
    with pytest.raises(Rejected):
        ball(None)


@pytest.mark.parametrize(
    ("kernel", "span"),
    [
        ("1/(1+H)", "0:10"),
        ("min(s,t)*exp(-H^2)", "0:1"),
        ("(1+1.732*H)*exp(-sqrt(3)*H)", "0:1/5"),
        ("(1+H+H^2/3)*exp(-H)+1", "-1:1"),
        ("exp(-H)/10^6+exp(-H^2)", "0:1"),
        ("1/720-H^2*(1-H)^2/24", "0:1"),
        ("max(0,1-2*H)", "0:2"),
        (f"exp(-H-H^2)+{NUGGET}", "0:1"),
    ],
)
def test_covariances_are_proved(kernel, span):
    found = covariance_proof(problem(kernel), *spans(span))
    assert require_covariance(scope(kernel).interval(span.split(":")), found, scope(kernel)) is None


@pytest.mark.parametrize(("valid", "valid_on", "invalid", "invalid_on"), NEAR_MISSES)
def test_a_hair_decides_between_a_covariance_and_none(valid, valid_on, invalid, invalid_on):
    good, bad = problem(valid), problem(invalid)
    proved, refuted = (
        covariance_proof(good, *spans(valid_on)),
        negative_variance_proof(bad, *spans(invalid_on)),
    )
    assert (
        negative_variance_proof(good, *spans(valid_on)) is covariance_proof(bad, *spans(invalid_on)) is None
    )
    good_interval, bad_interval = (scope(valid).interval(on.split(":")) for on in (valid_on, invalid_on))
    require_covariance(good_interval, proved, scope(valid))
    assert require_negative_variance(bad_interval, refuted, scope(invalid)) < 0
    for accuracy in (8, 32, proved["accuracy"], 200):
        with pytest.raises(Rejected):
            require_covariance(bad_interval, {**proved, "accuracy": accuracy}, scope(invalid))
        with pytest.raises(Rejected):
            require_negative_variance(good_interval, {**refuted, "accuracy": accuracy}, scope(valid))


@pytest.mark.parametrize(
    "kernel",
    [
        # The clock runs backwards on an interval of length 2e-10 only.
        "1+(min(s,t)-0.5123)^3-3*min(s,t)/10^20",
        # Only polynomials of a very high degree have a negative variance.
        "(1+1.7321*H)*exp(-sqrt(3)*H)",
        "exp(-H)-cos(40*H)/100",
        # The kink at the lag outweighs that on the diagonal.
        "2-H-3*max(0,H-1/2)",
    ],
)
def test_no_certificate_proves_an_invalid_kernel(kernel):
    own = scope(kernel)
    for degree, cells in itertools.product((1, 3, 10, 24), (1, 3)):
        divisions = [[part, [f"{k}/{cells}" for k in range(1, cells)]] for part in (1, 3)]
        fields = {"degree": degree, "split": degree, "divisions": divisions, "cuts": ["1/2"], "lags": ["1/2"]}
        with pytest.raises(Rejected):
            require_covariance(own.interval(["0", "1"]), proof("coercivity", **fields), own)


def test_the_precision_is_restored():
    before = flint.ctx.prec
    check("exp(-H)", proof())
    assert flint.ctx.prec == before
