"""The completion of greatest determinant, by following the central path with Newton's method.

With a large enough shift added to the diagonal, any filling of the holes is definite. The maximiser is followed
as the shift falls. Either the shift reaches zero; or it only tends to zero, and all completions are singular; or
it stalls, and the inverse becomes a proof that there is no completion.

Vandenberghe, Boyd and Wu, *Determinant maximization with linear matrix inequality constraints* (1998).
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.optimize import brentq

from workbench.arithmetic.floating import EPSILON
from workbench.arithmetic.protocol import Matrix
from workbench.matrices.evaluation import NO_CORRECT_DIGIT
from workbench.matrices.report import Progress

# The usual settings of a long-step barrier method; none is critical.
_CLEAR_START = 0.05  # a least eigenvalue with which the first filling needs no shift
_CENTRED = 0.9  # Newton's decrement; below 1, the predicted inverse is definite
_QUADRATIC = 1e-2  # a decrement from which each step should at least halve it
_TO_BOUNDARY = 0.85  # the share of the way to a singular matrix that lowering the shift may go
_LONGEST_STEP = 4.0
_SMALL_STRETCH = 0.05  # below this, the full step is as good as the best
_MOST_CENTRING_STEPS = 40
_STEPS_PER_DECADE = 25  # of the shift


class Stretches(NamedTuple):
    """The eigenvalues of a change, relative to the matrix or to its blocks.

    A multiple t of the change adds Σ sign · log(1 + t · value) to the log-determinant.
    """

    values: Matrix
    signs: Matrix | float = 1.0

    def decrement(self) -> float:
        """The length of the change in the metric of the Hessian."""
        return float(np.sqrt(abs(np.sum(self.signs * self.values**2))))

    def best_length(self, slope: float = 0.0) -> float:
        """The t that maximises the gain in log-determinant plus `slope` · t."""
        if np.abs(self.values).max(initial=0.0) < _SMALL_STRETCH:
            return 1.0

        def derivative(t: float) -> float:
            return slope + float(np.sum(self.signs * self.values / (1 + t * self.values)))

        longest = (1 - 1e-6) / max(-self.values.min(), 1 / _LONGEST_STEP)
        if not derivative(0) > 0:
            raise np.linalg.LinAlgError("rounding has spoilt Newton's step")
        return longest if derivative(longest) >= 0 else brentq(derivative, 0, longest, rtol=1e-4)


class Newton(Protocol):
    """Newton's equations at one definite filling. A step is a change to the vector of unknowns."""

    def centring(self) -> Matrix:
        """The step towards an inverse that vanishes at the holes."""

    def lowering(self) -> Matrix:
        """The step that, to first order, keeps the inverse at the holes when the shift falls by 1."""

    def stretches(self, step: Matrix, fall: float = 0.0) -> Stretches:
        """Those of a step together with a fall of the shift."""


class Problem(Protocol):
    """A partial matrix with a diagonal of about 1, whose holes depend on a vector of unknowns."""

    zeros: Matrix  # the unknowns at the start
    least_shift: float  # below which the arithmetic cannot follow the path

    def least_eigenvalue(self, unknowns: Matrix) -> float: ...

    def newton(self, unknowns: Matrix, shift: float) -> Newton:
        """Raises `LinAlgError` unless the shifted matrix is definite."""

    def require_possible(self, newton: Any, step: Matrix) -> None:
        """Raise `NoCompletion` if the inverse that a centring step predicts rules out a completion."""


class NoCompletion(ArithmeticError):
    """`proof` is semidefinite, has trace 1 and vanishes at the holes; its products with the entries sum to
    the negative `value`. For a covariance that sum cannot be negative.
    """

    def __init__(self, proof: Matrix, value: float) -> None:
        super().__init__("no completion exists")
        self.proof, self.value = proof, value


class PathEnd(NamedTuple):
    """`unknowns` with which all eigenvalues exceed -`shift`; they maximise the determinant if that is 0."""

    unknowns: Matrix
    shift: float
    error: float


def follow_path(problem: Problem, progress: Progress = None) -> PathEnd:
    """The last point of the path that the arithmetic could reach."""
    unknowns = problem.zeros
    lowest = problem.least_eigenvalue(unknowns)
    shift = 0.0 if lowest > _CLEAR_START else (1 - 5 * lowest) / 4
    best = PathEnd(unknowns, shift, NO_CORRECT_DIGIT)
    centring_steps, earlier_decrement = 0, np.inf
    for count in range(int(-np.log10(problem.least_shift) * _STEPS_PER_DECADE)):
        if progress:
            progress(count, count + 10)
        try:
            newton = problem.newton(unknowns, shift)
            step = newton.centring()
            stretches = newton.stretches(step)
            decrement = stretches.decrement()
            if not shift:
                best = PathEnd(unknowns, 0.0, _largest(step) if decrement < 1 else NO_CORRECT_DIGIT)
                converged = best.error < 2 * EPSILON and decrement < np.sqrt(EPSILON)
                if converged or (earlier_decrement < _QUADRATIC and decrement > earlier_decrement / 2):
                    break
            if not shift or decrement > _CENTRED:
                if (centring_steps := centring_steps + 1) > _MOST_CENTRING_STEPS:
                    break
                unknowns, earlier_decrement = unknowns + stretches.best_length() * step, decrement
                continue
            unknowns = unknowns + step / (1 + decrement**2)
            best = PathEnd(unknowns, shift, max(shift, _largest(unknowns - best.unknowns)))
            problem.require_possible(newton, step)
            if shift <= problem.least_shift:
                break
            unknowns, shift = _lowered(problem, unknowns, shift)
            centring_steps, earlier_decrement = 0, np.inf
        except np.linalg.LinAlgError:
            break
    return best


def _lowered(problem: Problem, unknowns: Matrix, shift: float) -> tuple[Matrix, float]:
    """Move along the tangent of the path: to a shift of 0 if that is safe, and otherwise most of the way out."""
    newton = problem.newton(unknowns, shift)
    tangent = shift * newton.lowering()
    contraction = -newton.stretches(tangent, fall=shift).values.min()
    length = _TO_BOUNDARY / max(contraction, _TO_BOUNDARY)
    return unknowns + length * tangent, shift * (1 - length)


def _largest(step: Matrix) -> float:
    return float(np.abs(step.astype(float)).max(initial=0.0))
