"""What a step may require. A requirement is met, contradicted, or left open; only the first passes."""

from typing import Any

import numpy as np
import sympy

import workbench as wb


class Contradicted(Exception):
    """A requirement was shown to be false, which is what a control looks for.

    >>> isinstance(Contradicted("1 is not 2"), Inconclusive)
    False
    """


class Inconclusive(Exception):
    """A requirement was neither established nor shown to be false. It fails checks and controls alike."""


def require(condition: Any, failure: str) -> None:
    """Like `assert`, but `python -O` keeps it. None means undecided.

    >>> require(1 > 2, "one is not the larger")
    Traceback (most recent call last):
    proofs_checks.support.requirements.Contradicted: one is not the larger
    """
    if condition is None:
        raise Inconclusive(f"it could not be decided whether {failure}")
    if not condition:
        raise Contradicted(failure)


def equal(left: Any, right: Any, failure: str) -> None:
    """Require two exact numbers, formulas or arrays to be identical. An array may be compared with a scalar.

    >>> x = sympy.Symbol("x")
    >>> equal((x + 1) ** 2, x**2 + 2 * x + 1, "the square is wrong")
    """
    first, second = (np.array(side, dtype=object) for side in (left, right))
    if (second.ndim and first.shape != second.shape) or not first.size:
        raise Inconclusive(f"arrays of shapes {first.shape} and {second.shape} cannot be compared")
    for one, other in np.broadcast(first, second):
        gap = sympy.S.Zero + one - other
        if any(isinstance(side, float) for side in (one, other)) or gap.has(sympy.Float):
            raise Inconclusive("floating-point numbers cannot be compared exactly")
        if gap != 0:
            require(wb.formulas.is_zero(gap), f"{failure}: {one!s:.80} is not {other!s:.80}")


def proved(verdict: wb.Verdict, trust_covariance: bool = False) -> None:
    """Require a proof that the independent checker accepts. A refutation must be accepted too.

    The kernel must be proved to be a covariance, unless the step says why it is and passes `trust_covariance`.

    >>> proved(wb.is_canonical("min(s,t)", "0:a, a:1", assume="0 < a < 1"))
    """
    if verdict.status == "undecided":
        raise Inconclusive(f"undecided: {verdict.claim}. {verdict.reason}")
    report = wb.recheck(verdict.certificate or verdict.refutation or {})
    if not report.valid:
        raise Inconclusive(f"the checker rejects the certificate: {report.failure}")
    assumed = [assumption for finding in report.findings for assumption in finding.assumptions]
    if assumed and not trust_covariance:
        raise Inconclusive(f"the verdict assumes that {assumed[0]}")
    require(verdict.status == "proved", f"refuted: {verdict.claim}. {verdict.reason}")


def is_covariance(matrix: Any) -> bool:
    """Whether a rational matrix is symmetric and positive semidefinite; SymPy decides, not the workbench."""
    square = sympy.Matrix(matrix)
    # Real roots are all non-negative exactly when the characteristic polynomial's signs alternate.
    signs = (value * (-1) ** k for k, value in enumerate(square.to_DM(sympy.QQ).charpoly()))
    return square == square.T and all(value >= 0 for value in signs)


def covariance(matrix: Any, agreeing_with: Any = None) -> None:
    """Require a rational matrix to be a covariance, with the known entries of `agreeing_with` if it is given.

    >>> covariance([[1, 1], [1, 2]], agreeing_with=[[1, None], [None, 2]])
    """
    if agreeing_with is not None:
        partial = np.array(agreeing_with, dtype=object)
        equal(np.array(matrix)[known(partial)], partial[known(partial)], "a known entry has changed")
    require(is_covariance(matrix), f"{np.array(matrix).tolist()} is not a covariance")


def known(partial: np.ndarray) -> np.ndarray:
    """The pattern of a partial matrix whose holes are None."""
    return np.vectorize(lambda entry: entry is not None)(partial)
