"""Real-analytic kernels are their own canonical completion when every overlap contains an interval. The
completion is then unique."""

import mpmath

import workbench as wb
from proofs_checks import ENCLOSURE, EXACT, SYMBOLIC, Claim, proved, require
from proofs_checks.support.examples import THREE, THREE_MEETING, TWO

claim = Claim("analytic", __doc__)


@claim.check(SYMBOLIC)
def analytic_families() -> None:
    """exp(−θ(s−t)²) and cos(θ(s−t)) for all θ > 0, on two or three intervals with free ends. The certificates
    check analyticity, and then rest on the identity theorem."""
    for formula in ("exp(-θ*(s-t)^2)", "cos(θ*(s-t))"):
        K = wb.kernel(formula, assume="θ > 0")
        for cover, ends in (TWO, THREE, THREE_MEETING):
            proved(wb.is_canonical(K, cover, assume=ends))
            proved(wb.is_unique(K, cover, assume=ends))


@claim.check(ENCLOSURE)
def without_the_identity_theorem() -> None:
    """Without that theorem: for exp(−(s−t)²) with the overlap [2/5, 3/5], K⋆(0,1) is within 1e-19 of
    K(0,1)."""
    # For finite F inside W, both K(s,t) and <s,t>_W lie within σ_F(s) σ_F(t) of <s,t>_F.
    points = ["0", "1", *(f"{80 + k}/200" for k in range(0, 41, 2))]
    K = wb.kernel("exp(-(s-t)^2)").exact_matrix(points)
    remaining = wb.matrices.schur_complement(K, range(2, len(points)), digits=10)
    bound = 2 * mpmath.sqrt(remaining[0, 0] * remaining[1, 1])
    require(bound * (1 + 1e-8) < 1e-19, f"the bound is {bound}")


@claim.control(EXACT, fails_on="refuted")
def one_point() -> None:
    """A one-point overlap does not recover exp(−(s−t)²)."""
    proved(wb.is_canonical("exp(-(s-t)^2)", "0:1/2, 1/2:1"))


@claim.control(EXACT, fails_on="refuted")
def not_analytic() -> None:
    """1 − √((s−t)²) only looks analytic, and is not recovered."""
    # It is the triangle 1 − |s−t|, a covariance.
    proved(wb.is_canonical("1 - sqrt((s-t)^2)", "0:3/5, 2/5:1"))
