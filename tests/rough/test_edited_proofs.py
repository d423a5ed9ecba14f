"""Whatever sizes a proof names, the checker either rejects it or gives a ball that holds the true value."""

import pytest

from tests.rough.asking import check, fractional, proof, search
from workbench.checker.algebra.terms import Rejected


@pytest.mark.parametrize(
    ("formula", "chain", "origin"),
    [
        (fractional("1/2"), "2/5:3/5", "0"),
        (fractional("7/4"), "3/10:2/5;3/5:3/4", None),
        (fractional("1/2"), "3/10:1/2;2/5:7/10", None),
        (f"min(s,t) + 3*{fractional('6/5')}", "2/5:3/5", None),
        ("exp(-2*abs(s-t)^(1/3))", "2/5:3/5", None),
        ("1/(1 + 3*abs(s-t)^(1/2))", "2/5:3/5", None),
        ("abs(s-t)*besselk(1, 9*abs(s-t))", "2/5:3/5", None),
    ],
)
def test_coarse_proofs_hold_the_value(formula, chain, origin):
    fine = check(formula, proof(40, 80, "3", 34 if origin is None else 6, origin), chain)
    accepted = []
    # Few modes, a low degree, an early cut and too wide an ellipse, each with the others generous.
    for modes, degree, radius, cut in [
        *((modes, 56, "3", cut) for modes, cut in ((5, 4), (9, 6), (12, 8), (20, 16), (24, 28))),
        *((20, degree, radius, 16) for degree, radius in ((12, "4"), (24, "4"), (40, "2"), (12, "9"))),
    ]:
        try:
            accepted.append(check(formula, proof(modes, degree, radius, cut, origin), chain))
        except Rejected:
            continue
    assert accepted
    assert all(ball.overlaps(fine) for ball in accepted)


def test_a_found_proof_gives_the_same_ball_again():
    found = search(fractional("3/2"), digits=20)
    again = check(fractional("3/2"), found.proof)
    assert (again.mid(), again.rad()) == (found.ball.mid(), found.ball.rad())


def test_a_family_is_checked_at_a_value():
    hurst = [{"name": "H", "low": "0", "high": "1", "has_low": False, "has_high": False}]
    ball = check(fractional("2*H"), proof(origin="0"), parameters=hurst, values={"H": "3/4"})
    assert abs(ball - 0.179391382008752718) < 1e-15
    with pytest.raises(Rejected, match="a value for every parameter"):
        check(fractional("2*H"), proof(), parameters=hurst)


@pytest.mark.parametrize(
    ("formula", "edits", "chain", "objection"),
    [
        (fractional("3/2"), {"radius": "6"}, "2/5:3/5", "not proved analytic"),
        (fractional("3/2"), {"radius": "1"}, "2/5:3/5", "out of range"),
        (fractional("3/2"), {"origin": "1/2"}, "2/5:3/5", "variance at the origin"),
        (fractional("3/2"), {"modes": 3}, "2/5:3/5", "too few modes"),
        (fractional("3/2"), {}, "2/5:3/5,1/2:7/10", "overlap"),
        (fractional("3/2"), {}, "2/5:3/5;1/2", "meet"),
        ("exp(-abs(s-t)^(3/2))", {"cut": 3}, "2/5:3/5", "cut too early"),
        # The variance at 0 is 0, but the formula is no covariance near there.
        (f"{fractional('3/2')} + s + t", {"origin": "0"}, "2/5:3/5", "not 0 at the origin"),
        ("exp(-abs(s-t)^(5/2))", {}, "2/5:3/5", "leading power"),
        # A pole 1e-9 off the interval, and a bump of width 1e-9 on it: both fall between any sample points.
        (
            f"{fractional('3/2')} + 1/10^40/((s-1/2)^2 + (t-1/2)^2 + 1/10^18)",
            {},
            "2/5:3/5",
            "not proved analytic",
        ),
        (f"{fractional('3/2')} + max(0, 1/10^9 - abs(s + t - 1))", {}, "2/5:3/5", "branch"),
        (
            "exp(-abs(s-t)^(3/2)) - 1/2*cos(40*(s-t))",
            {"modes": 40, "degree": 70},
            "2/5:3/5",
            "positive definite",
        ),
    ],
)
def test_false_premises_are_rejected(formula, edits, chain, objection):
    with pytest.raises(Rejected, match=objection):
        check(formula, proof(**edits), chain)


@pytest.mark.parametrize("edits", [{"modes": 10**6}, {"degree": 0}, {"cut": "9"}, {"modes": True}])
def test_sizes_are_bounded(edits):
    with pytest.raises(ValueError, match="whole number"):
        check(fractional("3/2"), proof(**edits))


@pytest.mark.parametrize("modes", [6, 12, 24])
def test_the_modes_beyond_the_section_are_not_forgotten_for_a_near_time(modes):
    fine = search(fractional("1/2"), first="61/100", second="61/100", digits=12).ball
    coarse = proof(modes, degree=4, radius="3/2", cut=3, origin="0", line_degree=150)
    assert check(fractional("1/2"), coarse, first="61/100", second="61/100").contains(fine)
