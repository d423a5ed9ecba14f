"""A Toeplitz band completes to a Toeplitz matrix, the autoregressive extension (Carathéodory's problem). On
the line (Krein's problem) the band |s−t| ≤ δ is not serrated; serrated domains approach it from inside."""

import itertools

import sympy

import workbench as wb
from proofs_checks import EXACT, NUMERICAL, SYMBOLIC, Claim, equal, require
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
    band of width δ − h."""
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


@claim.check(SYMBOLIC)
def the_delay_equation() -> None:
    """From the band δ = 1/3 on [0, 1], the completion of 1 − |s−t| is a function F of the lag, is continuous, and
    solves F′(h) = −(F(h) + F(h − δ))/(2 − δ) on both steps."""
    (s, t), h, width = (wb.formulas.s, wb.formulas.t), sympy.Symbol("h", real=True), sympy.Rational(1, 3)
    regions, before = wb.complete("1 - abs(s-t)", wb.domains.band(width)).regions, 1 - h
    for step, formula in enumerate(dict.fromkeys(region.formula for region in regions), 1):
        F = formula.subs({s: 0, t: h})
        equal(formula, F.subs(h, t - s), "K⋆ is not stationary")
        equal(F.subs(h, step * width), before.subs(h, step * width), "F jumps")
        equal(F.diff(h), -(F + before.subs(h, h - width)) / (2 - width), "F is no solution")
        before = F


def approaches_the_band(covers: list[wb.domains.Cover]) -> None:
    limit = wb.complete("1 - abs(s-t)", wb.domains.band("1/2"))(0, 1)
    gaps = [abs(wb.complete("1 - abs(s-t)", cover)(0, 1) - limit) for cover in covers]
    require(
        all(finer < 0.6 * coarser for coarser, finer in itertools.pairwise(gaps)), "the gap does not close"
    )


@claim.check(NUMERICAL)
def the_completions_converge() -> None:
    """For 1 − |s−t| and δ = ½, the exact K⋆(0, 1) from covers with steps 1/4, 1/8 and 1/16 nears that from the band,
    by a factor below 0.6 each time."""
    approaches_the_band([wb.domains.largest_serrated(wb.domains.band("1/2"), grid=n + 1) for n in (4, 8, 16)])


@claim.control(NUMERICAL, fails_on="the gap does not close")
def a_narrower_band() -> None:
    """Covers that fill only the band δ = ¼ do not approach the completion from δ = ½."""
    approaches_the_band(
        [wb.domains.largest_serrated(wb.domains.band("1/4"), grid=n + 1) for n in (8, 16, 32)]
    )


@claim.control(EXACT, fails_on="is not the Toeplitz extension")
def not_a_band() -> None:
    """Toeplitz entries on a serrated pattern that is no band need not complete to a Toeplitz matrix."""
    stays_toeplitz([sympy.Integer(lag) for lag in (4, 2, -1)], 5, cliques=[[0, 1, 2], [2, 3, 4]])
