"""The graph of a matrix of exact numbers, or of a kernel on one grid, in exact or ball arithmetic.

Two cells are independent given the rest exactly when their block of the precision matrix is 0. For rational
entries that is decided exactly; for others, to `ZERO_DIGITS` places.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import mpmath
import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from workbench.arithmetic import working_precision
from workbench.arithmetic.ball import to_mpmath
from workbench.arithmetic.protocol import each
from workbench.arithmetic.rational import from_flint, to_flint
from workbench.errors import InputError
from workbench.formulas import enclose, exact
from workbench.recovery.arrays import Floats, Indices
from workbench.recovery.partition import Partition, runs, spread
from workbench.recovery.precision import published
from workbench.recovery.precision.balls import MAX_PRECISE_POINTS, ZERO_DIGITS, BallInverse, invert_balls
from workbench.recovery.precision.floating import DenseCovariance, constant_points_note
from workbench.recovery.precision.graph import MatrixGraph
from workbench.recovery.result import RidgePath

if TYPE_CHECKING:
    from workbench.matrices import Partial

MAX_DIGITS = 1000
# A matrix that neither precision can invert to ZERO_DIGITS places counts as singular.
_BITS = (256, 512)
# For norms to given digits: how often the precision may double, and the digits held in reserve.
_DOUBLINGS, _GUARD_DIGITS = 5, 5


class ExactSource:
    """A covariance whose entries `enclosures` gives at the working precision; `fractions` holds rational ones."""

    def __init__(
        self, enclosures: Callable[[], np.ndarray], weights: np.ndarray, fractions: np.ndarray | None = None
    ) -> None:
        require_few_points(len(weights))
        self._enclosures, self._fractions = enclosures, fractions
        self._balls: dict[int, np.ndarray] = {}
        self._inverses: dict[object, BallInverse | None] = {}
        self.weights = each(exact, weights)
        self.matrix = each(
            lambda ball: 0.0 if ball.contains(0) else float(ball), self.balls(_BITS[0])
        ).astype(float)
        floats = DenseCovariance.of(self.matrix, self.weights.astype(float))
        self.varying, self.largest_variance = floats.varying, float(floats.variances.max())

    @classmethod
    def of_matrix(cls, given: "Partial", weights: np.ndarray) -> "ExactSource":
        """From a checked covariance matrix with exact entries."""
        given.floats()  # Refuses symbols, and numbers that floating point cannot show.
        if given.mode.kind == "rational":
            return cls(partial(each, arb, given.values), weights, given.values)
        return cls(partial(each, enclose, given.values), weights)

    def balls(self, bits: int) -> np.ndarray:
        if bits not in self._balls:
            with working_precision(bits):
                self._balls[bits] = self._enclosures()
        return self._balls[bits]

    def inverse(self, ridge: object) -> BallInverse | None:
        """The inverse over the varying points; None if it is singular, or too nearly so for the precision."""
        if ridge not in self._inverses:
            attempts = (self._inverse_at(bits, ridge, ZERO_DIGITS) for bits in _BITS)
            self._inverses[ridge] = next(filter(None, attempts), None)
        return self._inverses[ridge]

    def norms(self, ridge: float, cell_of: Indices) -> Floats:
        """The norms of the precision blocks, as floats."""
        if not (inverse := self.inverse(ridge)):
            raise _singular(ridge)
        with working_precision(_BITS[-1]):
            kept = cell_of[self.varying]
            return spread(inverse.norms(runs(kept)), kept, cell_of[-1] + 1)

    def norms_to_digits(self, ridge: object, cell_of: Indices, digits: int) -> np.ndarray:
        """The norms of the precision blocks, as mpmath numbers."""
        kept = cell_of[self.varying]
        cells = runs(kept)
        for doubling in range(_DOUBLINGS):
            bits = (4 * digits + 128) << doubling
            if not (inverse := self._inverse_at(bits, ridge, digits + ZERO_DIGITS)):
                continue
            with working_precision(bits):
                blocks = inverse.operator_blocks(cells)
                if not all(_is_accurate(block, digits + _GUARD_DIGITS) for block in blocks.values()):
                    continue
                norms = np.full((len(cells), len(cells)), mpmath.mpf(0))
                for (i, j), block in blocks.items():
                    midpoints = mpmath.matrix(each(to_mpmath, from_flint(block)).tolist())
                    norms[i, j] = norms[j, i] = max(mpmath.svd_r(midpoints, compute_uv=False))
                return each(mpmath.mpf, spread(norms, kept, cell_of[-1] + 1))
        raise _singular(ridge)

    def singular_ridge(self) -> float:
        """The ridge at which the norms of a singular covariance are taken, if none is asked for."""
        return published.one_digit(published.SINGULAR_RIDGE * self.largest_variance)

    def graph(
        self, partition: Partition, ridge: float | None, threshold: float | None, is_singular: bool = False
    ) -> MatrixGraph:
        """The graph on this grid. `is_singular` says that the process is, even if the matrix has an inverse."""
        is_singular = is_singular or not self.inverse(0.0)
        if ridge is None:
            ridge = self.singular_ridge() if is_singular else 0.0
        norms = self.norms(ridge, partition.cell_of)
        is_published = bool(ridge) or threshold is not None
        if threshold is None:
            threshold = published.half_weakest_step(norms) if ridge else 0.0
        notes = constant_points_note(self.varying)
        return MatrixGraph(
            method="published" if is_published else "zeros",
            scores=norms,
            adjacency=published.above(norms, threshold),
            threshold=threshold,
            partition=partition,
            notes=(*notes, published.SINGULAR_NOTE) if is_singular else notes,
            depends_on_ridge=is_singular,
            matrix=self.matrix,
            block_norms=norms,
            ridge_used=ridge,
            compute_path=(self._ridge_path(partition.cell_of) if is_singular else {}).copy,
        )

    def _ridge_path(self, cell_of: Indices) -> RidgePath:
        ridges = [
            published.one_digit(share * self.largest_variance) for share in published.PRECISE_RIDGE_LADDER
        ]
        return {ridge: self.norms(ridge, cell_of) for ridge in ridges if self.inverse(ridge)}

    def _inverse_at(self, bits: int, ridge: object, digits: int) -> BallInverse | None:
        # W^½ K W^½ + ridge·I is K + ridge·W⁻¹ with each point rescaled, which no norm notices.
        shifts = exact(ridge) / self.weights[self.varying]
        varying = np.ix_(self.varying, self.varying)
        with working_precision(bits):
            inverse = invert_balls(self.balls(bits)[varying] + np.diag(each(enclose, shifts)), digits)
            if not inverse or self._fractions is None or not all(shift.is_Rational for shift in shifts):
                return inverse
            if not any(entry.contains(0) for entry in inverse.precision.flat):
                return inverse
            # Only the rational inverse tells a zero from a number that is too small for the balls.
            shifted = self._fractions[varying] + np.diag(each(lambda shift: fmpq(shift.p, shift.q), shifts))
            return BallInverse(inverse.matrix, each(arb, from_flint(to_flint(fmpq_mat, shifted).inv())))


def require_few_points(size: int) -> None:
    """Refuse a grid that is too large for exact or high-precision work."""
    if size > MAX_PRECISE_POINTS:
        raise InputError(
            f"high precision handles {MAX_PRECISE_POINTS} grid points, not {size}: "
            "give the covariance as a matrix of floats"
        )


def _is_accurate(block: arb_mat, digits: int) -> bool:
    allowed = max(entry.abs_lower() for entry in block.entries()) * arb(10) ** -digits
    return all(entry.rad() <= allowed for entry in block.entries())


def _singular(ridge: object) -> InputError:
    return InputError(
        f"with a ridge of {ridge} the covariance is singular, or too nearly so: use a larger ridge"
    )
