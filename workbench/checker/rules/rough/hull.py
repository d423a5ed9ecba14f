"""Covariances between combinations on two intervals that meet, through the modes of one interval that holds both.

A combination v of one interval's modes expands in those of the hull. Its coefficients x within the section are
exact, because the later modes annihilate polynomials of lower degree. The rest y is known only by its norm. With
the notation of `coercivity`, let A be the hull's section, and let c = Σ |x_m| far_m + κ |middle of x| bound the norm
of the far part of Ax.

Theorem. Let g = 1 - below - error. Then g |y|² - 2c |y| ≤ Var v - xᵀAx + error |x|², which bounds |y|. And
Cov(v, v′) is within c |y′| + c′ |y| + (1 + above) |y| |y′| + error |x + y| |x′ + y′| of xᵀAx′.

Proof. Expand the variance of x + y, and the covariance, and bound each block.

Theorem. The polynomial whose modes are Ax is the covariance with a variable that is within
√(1 + above + error) |y| + (c + error |x|)/√θ of v. Proof: the first term bounds the variable y. The second bounds
the variable whose covariances with the modes are the far part of Ax and the error, as in `prediction`.

The ends of the smaller interval are singular points inside the hull, so |y|² falls only as 1/N: few digits result.
"""

import functools
from typing import NamedTuple

from flint import arb, arb_mat

from workbench.checker.algebra.definite import norm_bound
from workbench.checker.rules.rough.discretisation import Discretisation, Piece
from workbench.checker.rules.rough.interpolation import Interpolation, place
from workbench.checker.rules.rough.prediction import Combination, GivenSet, covariance


class _Expanded(NamedTuple):
    """x, and bounds on c, on |y| and on |x + y|."""

    section: arb_mat
    coupling: arb
    rest: arb
    length: arb


class Hull:
    """The modes of an interval, as a common language for combinations on single intervals inside it."""

    def __init__(self, piece: Piece, discretisation: Discretisation) -> None:
        self.piece, self.discretisation = piece, discretisation
        self.given = GivenSet([piece], discretisation, vanishes=False)
        (self.tail,) = self.given.tails
        self._interpolation = Interpolation(piece.size, discretisation.sizes.square.radius)
        self._to_chebyshev = piece.of_chebyshev(piece.size).solve(
            arb_mat(piece.size, piece.size, 1), nonstop=True
        )
        self._restriction = functools.cache(self._computed_restriction)

    def _computed_restriction(self, inner: Piece) -> arb_mat:
        """The matrix that takes the Chebyshev coefficients of a polynomial on the hull to its modes on `inner`."""
        centre, end = (place(self.piece.segment, arb(z)) for z in (0, 1))
        angles = [
            ((place(inner.segment, z) - centre) / (end - centre)).acos() for z in self._interpolation.nodes
        ]
        values = arb_mat([[(k * angle).cos() for k in range(inner.size)] for angle in angles])
        return inner.of_chebyshev(inner.size) * self._interpolation.transform * values

    def _expanded(self, combination: Combination) -> _Expanded:
        (inner,) = combination.pieces
        row = combination.weights.transpose() * self._restriction(inner) * self._to_chebyshev
        x, matrix, error = row.transpose(), self.given.matrix, self.given.error
        middle = norm_bound(x[n, 0] for n in self.tail.middle)
        coupling = self.given.beyond_section(x) + (self.tail.below + self.tail.above) / 2 * middle
        length, gap = norm_bound(x.entries()), 1 - self.tail.below - error
        variance = covariance(combination, combination, self.discretisation)
        excess = (variance - (row * matrix * x)[0, 0] + error * length**2).abs_upper()
        rest = ((coupling + (coupling.abs_upper() ** 2 + gap * excess).abs_upper().sqrt()) / gap).abs_upper()
        return _Expanded(x, coupling, rest, norm_bound([length, rest]))

    def covariance(self, first: Combination, second: Combination) -> arb:
        u, v = self._expanded(first), self._expanded(second)
        matrix, error = self.given.matrix, self.given.error
        radius = u.coupling * v.rest + v.coupling * u.rest + (1 + self.tail.above) * u.rest * v.rest
        radius += error * u.length * v.length
        return (u.section.transpose() * matrix * v.section)[0, 0] + arb(0, 1) * radius

    def predict(self, given: GivenSet, target: Combination) -> tuple[Combination, arb]:
        """As `GivenSet.predict`, through a variable near the target whose covariances are a polynomial."""
        v, (inner,) = self._expanded(target), given.pieces
        matrix, error = self.given.matrix, self.given.error
        wanted = self._restriction(inner) * (self._to_chebyshev * (matrix * v.section))
        prediction, distance = given.fit(wanted, arb(0))
        distance += (1 + self.tail.above + error).sqrt() * v.rest
        return prediction, distance + (v.coupling + error * v.length) / self.given.floor.sqrt()
