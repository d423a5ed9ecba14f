"""K = Σ φ_i(s) φ_i(t) is its own canonical completion, and the only completion, when the φ_i are linearly
independent on every overlap. Without that condition it can fail."""

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, proved
from proofs_checks.support.examples import THREE, THREE_MEETING, TWO

claim = Claim("finite-rank", __doc__)


def recovered_uniquely(K: wb.kernels.Kernel, cover: str, ends: str | None = None) -> None:
    proved(wb.is_canonical(K, cover, assume=ends))
    proved(wb.is_unique(K, cover, assume=ends))


@claim.check(SYMBOLIC)
def polynomials() -> None:
    """p·st + q·s²t² for all p, q > 0, and the rank-four Legendre kernel, on two or three intervals with free
    ends."""
    quadratic = wb.finite_rank(["t", "t^2"], variances=["p", "q"], assume="p > 0, q > 0")
    for K in (quadratic, wb.kernel("legendre")):
        for cover, ends in (TWO, THREE, THREE_MEETING):
            recovered_uniquely(K, cover, ends)


@claim.check(SYMBOLIC)
def with_a_kink() -> None:
    """The features 1, t and |t − ½|, of which the last is not analytic, on two intervals whose overlap has ½
    inside."""
    recovered_uniquely(wb.finite_rank(["1", "t", "abs(t - 1/2)"]), "0:b, a:1", "0 < a < 1/2, 1/2 < b < 1")


@claim.control(EXACT, fails_on="refuted")
def feature_hidden_from_the_overlap() -> None:
    """A feature that vanishes on the overlap, but not on either side, is lost."""
    recovered_uniquely(wb.finite_rank(["1", "max(0, abs(t - 1/2) - 1/10)"]), "0:3/5, 2/5:1")


@claim.control(EXACT, fails_on="refuted")
def one_point() -> None:
    """t and t² are dependent on one point, and st + s²t² is not recovered across it."""
    recovered_uniquely(wb.finite_rank(["t", "t^2"]), "0:1/2, 1/2:1")
