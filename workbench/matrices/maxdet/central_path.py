"""The completion of greatest determinant on any pattern, in floating point.

With a large enough shift added to the diagonal, zeros complete the matrix. The maximiser is followed by
Newton's method as the shift falls. Either the shift reaches zero; or it only tends to zero, and all
completions are singular; or it stalls, and the inverse becomes a proof that there is no completion.
"""

from typing import NamedTuple

import numpy as np

from workbench.arithmetic.floating import EPSILON
from workbench.arithmetic.protocol import Matrix
from workbench.matrices.maxdet.newton import Newton
from workbench.matrices.report import Progress

_MAX_STEPS = 300
_MAX_CENTRING_STEPS = 40
_LEAST_SHIFT = 1e-12


class Maximum(NamedTuple):
    """Correlations whose eigenvalues all exceed -`shift`; they maximise the determinant if that is 0."""

    matrix: Matrix
    shift: float
    error: float


class NoCompletion(ArithmeticError):
    """`proof` is semidefinite, has trace 1 and vanishes at the holes; its products with the entries sum to
    the negative `value`. For a covariance that sum cannot be negative.
    """

    def __init__(self, proof: Matrix, value: float) -> None:
        super().__init__("no completion exists")
        self.proof, self.value = proof, value


def maximise(unit: Matrix, holes: Matrix, slack: float, progress: Progress = None) -> Maximum:
    """Complete a unit-diagonal matrix. An eigenvalue that must lie below -`slack` raises `NoCompletion`."""
    known, identity = np.where(holes, 0.0, unit), np.eye(len(unit))
    lowest = np.linalg.eigvalsh(known)[0]
    shift = 0.0 if lowest > 0.05 else 0.25 - 1.25 * lowest
    filled, best = known, Maximum(known, shift, 2.0)
    centring_steps, earlier = 0, np.inf
    for count in range(_MAX_STEPS):
        if progress:
            progress(count, count + 10)
        try:
            newton = Newton(filled + shift * identity, holes)
            step = newton.centring()
            stretches = np.linalg.eigvalsh(newton.whitened(step))
            decrement, centring_steps = float(np.linalg.norm(stretches)), centring_steps + 1
            if centring_steps > _MAX_CENTRING_STEPS:
                break
            if not shift:
                best = Maximum(filled, 0.0, float(np.abs(step).max()) if decrement < 1 else 2.0)
                # Convergence is quadratic until rounding stops it.
                if best.error < 2 * EPSILON or (earlier < 1e-2 and decrement > earlier / 2):
                    break
            if not shift or decrement > 0.9:
                filled, earlier = filled + _best_length(stretches) * step, decrement
                continue
            filled = filled + step / (1 + decrement**2)
            best = Maximum(filled, shift, max(shift, float(np.abs(filled - best.matrix).max())))
            if shift <= _LEAST_SHIFT or (_is_refuted(newton, step, known, slack) and shift <= 2 * slack):
                break
            newton = Newton(filled + shift * identity, holes)
            lowering = shift * newton.lowering()
            length = min(1.0, 0.85 / max(-np.linalg.eigvalsh(newton.whitened(lowering))[0], 0.85))
            filled, shift = filled + length * lowering * holes, shift * (1 - length)
            centring_steps, earlier = 0, np.inf
        except np.linalg.LinAlgError:
            break
    return best


def _best_length(stretches: Matrix) -> float:
    """The length that maximises Σ log(1 + length · stretch), the gain in log-determinant along a step."""
    if np.abs(stretches).max() < 0.05:
        return 1.0
    low, high = 0.0, min(4.0, 1 / max(-stretches[0], 0.25))
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if np.sum(stretches / (1 + middle * stretches)) > 0 else (low, middle)
    return low


def _is_refuted(newton: Newton, step: Matrix, known: Matrix, slack: float) -> bool:
    """Whether the inverse that Newton's step predicts rules out a completion; beyond `slack`, raise."""
    proof = (newton.inverse - newton.inverse @ step @ newton.inverse) * ~newton.holes
    proof = (proof + proof.T) / (2 * proof.trace())
    if np.vdot(proof, known) >= 0:
        return False
    # A margin on the diagonal keeps the proof semidefinite whatever the rounding in its eigenvalues.
    proof += (max(-np.linalg.eigvalsh(proof)[0], 0) + 8 * len(proof) * EPSILON) * np.eye(len(proof))
    proof /= proof.trace()
    if (value := float(np.vdot(proof, known))) < -slack:
        raise NoCompletion(proof, value)
    return value < 0
