"""A Toeplitz band completes to a Toeplitz matrix, the autoregressive extension (Carathéodory's problem). On
the line (Krein's problem) the band |s−t| ≤ δ is not serrated; serrated domains approach it from inside."""

import itertools

import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, equal, require
from proofs_checks.support.examples import Cliques, restricted

claim = Claim("stationary", __doc__)


def toeplitz(lags: list[sympy.Expr]) -> sympy.Matrix:
    return sympy.Matrix(len(lags), len(lags), lambda i, j: lags[abs(i - j)])


def autoregression(lags: list[sympy.Expr], size: int) -> list[sympy.Expr]:
    """The lags continued by the Yule–Walker equations."""
    past, longer = toeplitz(lags[:-1]), [*lags]
    weights = (past.inv(method="ADJ") if past.free_symbols else past.pinv()) * sympy.Matrix(lags[1:])
    while len(longer) < size:
        longer.append(sum(weight * lag for weight, lag in zip(weights, reversed(longer), strict=False)))
    return longer


def stays_toeplitz(lags: list[sympy.Expr], size: int, cliques: Cliques | None = None) -> None:
    extension = autoregression(lags, size)
    band = [list(range(first, first + len(lags))) for first in range(size - len(lags) + 1)]
    star = wb.complete_matrix(restricted(toeplitz(extension), cliques or band))
    equal(star, toeplitz(extension), "K⋆ is not the Toeplitz extension")
    equal(wb.matrices.stationary_extension(lags, size), extension, "the extension is another")


@claim.check(SYMBOLIC)
def two_lags() -> None:
    """Every positive definite Toeplitz band of one or two lags, on six points."""
    for count in (2, 3):
        stays_toeplitz(list(sympy.symbols(f"c:{count}", real=True)), 6)


@claim.check(EXACT)
def longer_bands() -> None:
    """A band of four lags, and a singular one of three, on 12 points."""
    for lags in ([10, 6, 1, -2, -3], [2, 1, -1, -2]):
        stays_toeplitz([sympy.Integer(lag) for lag in lags], 12)


@claim.check(EXACT)
def from_inside() -> None:
    """δ = ½ on [0, 1]: covers with steps h = 1/4 to 1/32 lie in the band, miss a point of it, and hold the
    band of width δ − h. That their completions converge is not checked."""
    half = sympy.S.Half
    for steps in (4, 8, 16, 32):
        step = sympy.Rational(1, steps)
        intervals = wb.domains.largest_serrated(wb.domains.band(half), grid=steps + 1).intervals
        require(all(high - low <= half for low, high in intervals), "a square leaves the band")
        s, t = step / 2, step / 2 + half
        require(not any(low <= s and t <= high for low, high in intervals), "the point is covered")
        # A pair that lies in no square straddles an overlap, so it is further apart than that is long.
        lengths = [left.high - right.low for left, right in itertools.pairwise(intervals)]
        equal([intervals[0].low, intervals[-1].high, min(lengths)], [0, 1, half - step], "it falls short")


@claim.control(EXACT, fails_on="is not the Toeplitz extension")
def not_a_band() -> None:
    """Toeplitz entries on a serrated pattern that is no band need not complete to a Toeplitz matrix."""
    stays_toeplitz([sympy.Integer(lag) for lag in (4, 2, -1)], 5, cliques=[[0, 1, 2], [2, 3, 4]])
