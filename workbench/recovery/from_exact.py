"""The graph of a matrix of exact numbers, or of a kernel on one grid, in exact or ball arithmetic."""

from collections.abc import Callable
from functools import partial

import mpmath
import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from workbench.arithmetic import working_precision
from workbench.arithmetic.ball import to_mpmath
from workbench.arithmetic.protocol import each
from workbench.arithmetic.rational import from_flint, to_flint
from workbench.errors import InputError
from workbench.formulas import enclose, exact
from workbench.recovery import checks, published
from workbench.recovery.floating import Scaled
from workbench.recovery.neighbours import Floats, Indices
from workbench.recovery.partition import Partition, runs, spread
from workbench.recovery.precise import MAX_PRECISE_POINTS, BallInverse, invert_balls
from workbench.recovery.result import RecoveredGraph, RidgePath

# Where entries are irrational, a partial correlation that is 0 to this many places is taken for 0.
ZERO_DIGITS = 30
_BITS = (256, 512)
MAX_DIGITS = 1000


class ExactSource:
    """A covariance whose entries `balls` encloses at any precision; `fractions` holds rational ones."""

    def __init__(
        self, balls: Callable[[], np.ndarray], weights: np.ndarray, fractions: np.ndarray | None = None
    ) -> None:
        if len(weights) > MAX_PRECISE_POINTS:
            raise InputError(
                f"high precision handles {MAX_PRECISE_POINTS} grid points, not {len(weights)}: "
                "give the covariance as a matrix of floats"
            )
        self._enclose, self._balls, self._fractions = balls, dict[int, np.ndarray](), fractions
        self._inverses: dict[object, BallInverse | None] = {}
        self.weights = each(exact, weights)
        with working_precision(_BITS[0]):
            matrix = each(lambda ball: 0.0 if ball.contains(0) else float(ball), self.balls(_BITS[0]))
        self.scaled = Scaled.of(checks.square_matrix(matrix), self.weights.astype(float))
        checks.require_symmetric(self.scaled.correlation, 0.0)
        checks.require_semidefinite(self.scaled.correlation, 0.0)

    @classmethod
    def of_entries(cls, entries: np.ndarray, weights: np.ndarray) -> "ExactSource":
        values = each(exact, entries)
        if not all(value.is_Rational for value in values.flat):
            return cls(partial(each, enclose, values), weights)
        fractions = each(lambda value: fmpq(value.p, value.q), values)
        return cls(partial(each, arb, fractions), weights, fractions)

    def balls(self, bits: int) -> np.ndarray:
        if bits not in self._balls:
            self._balls[bits] = self._enclose()
        return self._balls[bits]

    def inverse(self, ridge: object) -> BallInverse | None:
        """The inverse over the varying points; None if it is singular, or too nearly so for the precision."""
        if ridge not in self._inverses:
            inverses = (self._inverse_at(bits, ridge, ZERO_DIGITS) for bits in _BITS)
            self._inverses[ridge] = next(filter(None, inverses), None)
        return self._inverses[ridge]

    def norms(self, ridge: float, cell_of: Indices) -> Floats:
        if not (inverse := self.inverse(ridge)):
            raise _singular(ridge)
        with working_precision(_BITS[-1]):
            kept = cell_of[self.scaled.varying]
            return spread(inverse.norms(runs(kept)), kept, cell_of[-1] + 1)

    def norms_to_digits(self, ridge: object, cell_of: Indices, digits: int) -> np.ndarray:
        kept = cell_of[self.scaled.varying]
        for doubling in range(5):
            bits = (4 * digits + 128) << doubling
            if inverse := self._inverse_at(bits, ridge, digits + ZERO_DIGITS):
                with working_precision(bits):
                    blocks = inverse.operator_blocks(runs(kept))
                    if all(_is_accurate(block, digits + 5) for block in blocks.values()):
                        norms = np.full((len(runs(kept)),) * 2, mpmath.mpf(0))
                        for (i, j), block in blocks.items():
                            midpoints = mpmath.matrix(each(to_mpmath, from_flint(block)).tolist())
                            norms[i, j] = norms[j, i] = max(mpmath.svd_r(midpoints, compute_uv=False))
                        return each(mpmath.mpf, spread(norms, kept, cell_of[-1] + 1))
        raise _singular(ridge)

    def graph(
        self, partition: Partition, ridge: float | None, threshold: float | None, singular: bool = False
    ) -> RecoveredGraph:
        largest = float(self.scaled.variances().max())
        singular = singular or not self.inverse(0.0)
        used = (
            float(f"{published.SINGULAR_RIDGE * largest:.1g}") if singular and ridge is None else ridge or 0.0
        )
        norms = self.norms(used, partition.cell_of)
        cut = (published.half_weakest_step(norms) if used else 0.0) if threshold is None else threshold
        notes = self.scaled.notes() + (published.ridge_note(True),) * singular
        path: RidgePath = {}
        for share in published.PRECISE_RIDGE_LADDER if singular else ():
            step = float(f"{share * largest:.1g}")
            if self.inverse(step):
                path[step] = self.norms(step, partition.cell_of)
        adjacency = published.above(norms, cut)
        return RecoveredGraph(
            "published" if used or threshold is not None else "zeros",
            norms,
            adjacency,
            used,
            cut,
            partition,
            self.scaled.matrix,
            notes,
            singular,
            _ridge_path=path.copy,
        )

    def _inverse_at(self, bits: int, ridge: object, digits: int) -> BallInverse | None:
        # W^½ K W^½ + ridge·I is K + ridge·W⁻¹ with each point rescaled, which no norm notices.
        shifts = exact(ridge) / self.weights[self.scaled.varying]
        varying = np.ix_(self.scaled.varying, self.scaled.varying)
        with working_precision(bits):
            inverse = invert_balls(self.balls(bits)[varying] + np.diag(each(enclose, shifts)), digits)
            if not inverse or self._fractions is None or not all(shift.is_Rational for shift in shifts):
                return inverse
            if not any(entry.contains(0) for entry in inverse.precision.flat):
                return inverse
            shifted = self._fractions[varying] + np.diag(each(lambda shift: fmpq(shift.p, shift.q), shifts))
            return BallInverse(inverse.matrix, each(arb, from_flint(to_flint(fmpq_mat, shifted).inv())))


def _is_accurate(block: arb_mat, digits: int) -> bool:
    allowed = max(entry.abs_lower() for entry in block.entries()) * arb(10) ** -digits
    return all(entry.rad() <= allowed for entry in block.entries())


def _singular(ridge: object) -> InputError:
    return InputError(
        f"with a ridge of {ridge} the covariance is singular, or too nearly so: use a larger ridge"
    )
