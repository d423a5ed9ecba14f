"""Running the two searches on a case, and an independent test of a formula's Gram matrix."""

import functools

import mpmath
import sympy

import workbench as wb
from workbench.arithmetic.precision import working_precision
from workbench.continuum.limits import SEARCH_BITS
from workbench.continuum.problem import problem_for
from workbench.continuum.validity.search import covariance_proof, find_negative_variance
from workbench.domains.covers import Span
from workbench.formulas.parsing import exact
from workbench.formulas.vocabulary import s, t

DIGITS = 80


def posed(case):
    kernel = wb.kernel(case.formula, assume=case.assume or None)
    known = kernel.assumptions
    ends = ([known.adopt(exact(x, known.symbols)) for x in span.split(":")] for span in case.on.split(","))
    return problem_for(kernel.expression, known), tuple(Span(x[0], x[-1]) for x in ends)


@functools.cache
def proof_of(case):
    with working_precision(SEARCH_BITS):
        return covariance_proof(*posed(case))


def witness_of(case):
    with working_precision(SEARCH_BITS):
        return find_negative_variance(*posed(case), False) or find_negative_variance(*posed(case), True)


def in_mpmath(formula):
    """SymPy's own translation, which shares nothing with the product's evaluators."""
    return sympy.lambdify((s, t), formula, "mpmath")


def is_semidefinite(entry, points):
    """By Cholesky's method at DIGITS digits, on the matrix raised by far less than any fault under test."""
    with mpmath.workdps(DIGITS):
        times = [mpmath.mpf(sympy.N(point, DIGITS)) for point in points]
        matrix = mpmath.matrix([[mpmath.re(entry(x, y)) for y in times] for x in times])
        margin = (mpmath.mnorm(matrix, 1) or 1) * mpmath.mpf(10) ** (-DIGITS // 2)
        try:
            mpmath.cholesky(matrix + margin * mpmath.eye(len(times)), tol=0)
        except ValueError:
            return False
        return True


def scattered(low, high):
    """Both ends, a spread between them, and a cluster that shows a fault at the diagonal."""
    shares = [
        0,
        1,
        *(sympy.Rational(k, 16) for k in (2, 5, 7, 11, 14)),
        *(sympy.Rational(k, 4096) for k in (900, 901, 902)),
    ]
    return [low + (high - low) * share for share in shares]
