"""Markov kernels, for which K(s,t) = <s,t>_{u} whenever s < u < t, are their own canonical completion when no
overlap is empty."""

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, proved
from proofs_checks.support.examples import POINT, THREE, THREE_MEETING, TWO

claim = Claim("markov", __doc__)


@claim.check(SYMBOLIC)
def markov_families() -> None:
    """min(s,t), min(s,t) − st and exp(−θ|s−t|) for all θ > 0 are Markov, and are their own completion on two
    or three intervals with free ends, and across any one point."""
    for formula in ("min(s,t)", "min(s,t) - s*t", "exp(-θ*abs(s-t))"):
        K = wb.kernel(formula, assume="θ > 0" if "θ" in formula else None)
        proved(wb.is_independent(K, "0:u", "u:1", given="u", assume="0 < u < 1"))
        for cover, ends in (POINT, TWO, THREE, THREE_MEETING):
            proved(wb.is_canonical(K, cover, assume=ends))


@claim.control(EXACT, fails_on="refuted")
def empty_overlap() -> None:
    """Across a gap, Brownian motion is not recovered."""
    proved(wb.is_canonical("min(s,t)", "0:2/5, 3/5:1"))


@claim.control(EXACT, fails_on="refuted")
def vanishing_variance() -> None:
    """(s − ½)(t − ½) min(s,t) has the form u(min) v(max) but is not Markov at ½, and is not recovered
    there."""
    proved(wb.is_canonical("(s - 1/2)*(t - 1/2)*min(s,t)", "0:1/2, 1/2:1"))


@claim.control(EXACT, fails_on="refuted")
def second_order() -> None:
    """Integrated Brownian motion is Markov only with its derivative, and one point does not recover it."""
    proved(wb.is_canonical("integrated_brownian", "0:1/2, 1/2:1"))
