"""K has the band |s−t| ≤ δ as a graph exactly when the separation equation holds across [a, a+δ] for every a."""

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, equal, proved, require

claim = Claim("band-graph", __doc__)


@claim.check(SYMBOLIC)
def every_interval_and_the_band() -> None:
    """The integral of Brownian motion over a window of ½ separates across [a, a+½] for every a, and has that
    band. It then separates across other sets that part the band, such as an interval with a point beside it."""
    kernel = "windowed_brownian(w=1/2)"
    proved(wb.is_independent(kernel, "0:a", "a+1/2:1", given="a:a+1/2", assume="0 < a < 1/2"))
    proved(wb.has_graph(kernel, wb.domains.band("1/2")))
    proved(wb.is_independent(kernel, "1/10", "9/10", given="1/20, 1/4:3/4"))


@claim.check(EXACT)
def on_a_grid() -> None:
    """On 7 points, a covariance that is completed across each two neighbours has an inverse that is 0 off the
    band of width 2, which is the finite form of having that graph."""
    lags = abs(np.subtract.outer(np.arange(7), np.arange(7)))
    known = [[sympy.Rational(1, 1 + int(lag)) if lag <= 2 else None for lag in row] for row in lags]
    inverse = np.array(sympy.Matrix(wb.complete_matrix(known)).inv())
    equal(inverse[lags > 2], 0, "the inverse has an entry off the band")


@claim.control(EXACT, fails_on="refuted")
def one_interval_is_not_enough() -> None:
    """Brownian motion with a random kink at 7/10 separates across [0.1, 0.35], but not across every interval of
    that length, and lacks the band."""
    kernel = "min(s,t) + max(0, s - 7/10)*max(0, t - 7/10)"
    proved(wb.is_independent(kernel, "0:1/10", "7/20:1", given="1/10:7/20"))
    proved(wb.has_graph(kernel, wb.domains.band("1/4")))


@claim.caveat(EXACT)
def continuity_is_needed() -> None:
    """Let X be one variable on [0, ¼) and [½, 1], and 0 between. Every [a, a+¼] holds a time at which X is not 0,
    and so separates. But [¼, ½) parts the band too, and X is 0 on it. The workbench does not prove this band."""
    is_on = "Piecewise((0, ({0} >= 1/4) & ({0} < 1/2)), (1, True))"
    kernel = f"{is_on.format('s')} * {is_on.format('t')}"
    trusted = {"assume_covariance": True}  # It is f(s) f(t).
    proved(wb.is_independent(kernel, "0:1/4", "1/2:1", given="1/4:1/2", **trusted), trust_covariance=True)
    require(not wb.is_independent(kernel, "1/5", "1/2", given="1/4:49/100", **trusted), "the gap separates")
    require(
        wb.has_graph(kernel, wb.domains.band("1/4"), **trusted).status != "proved",
        "the band is called a graph",
    )
