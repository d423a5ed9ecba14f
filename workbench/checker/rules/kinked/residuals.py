"""Approximating a random variable by its covariances with a set, and bounding the error from the residual.

Theorem. Let e be in the closed span of X on a set, and let r list its covariances with the coordinates. Its variance is
the supremum over u of 2 ⟨r, u⟩ - ⟨A u, u⟩. So if ⟨A u, u⟩ ≥ c ‖v‖² + c' ‖w‖², it is at most ‖r_v‖²/c + ‖r_w‖²/c'.

This holds for the error of any approximation, so Galerkin's equations are solved with no error bounds.
"""

from typing import Any, NamedTuple

import flint

from workbench.checker.algebra.definite import norm_bound
from workbench.checker.algebra.terms import require
from workbench.checker.rules.kinked.coercivity import prove_coercive
from workbench.checker.rules.kinked.coordinates import Image, Variable
from workbench.checker.rules.kinked.mesh import Mesh

MAX_ITERATIONS = 300


class Approximation(NamedTuple):
    """A `variable` within `distance` of the one sought, and the covariances of their difference with the space."""

    variable: Variable
    residual: Image
    distance: flint.arb


class Estimate(NamedTuple):
    """A value lies within `remainder` of the ball `main`, and so in `ball`. It was made from the `approximations`."""

    main: flint.arb
    remainder: flint.arb
    approximations: list[Approximation]
    ball: flint.arb

    @classmethod
    def of(cls, main: flint.arb, remainder: flint.arb, approximations: list[Approximation]) -> "Estimate":
        """The estimate, with its ball at the present precision."""
        require(main.is_finite() and remainder.is_finite(), "the enclosure is not finite")
        return cls(main, remainder, approximations, main + flint.arb(0, remainder.upper()))


class Galerkin:
    """Galerkin's equations on a set, which making them proves coercive."""

    def __init__(self, mesh: Mesh, members: tuple[int, ...], proof: dict[str, Any]) -> None:
        self.mesh, self._coercive = mesh, prove_coercive(mesh, members, proof)
        self.space = self._coercive.space
        self._coordinates = self.space.coordinates(mesh.resolution.degree)
        self._low = [
            position for position, (_, k) in enumerate(self._coordinates) if k < self._coercive.split
        ]

    def represent(self, image: Image) -> Approximation:
        """An approximation of the variable in the space that has these covariances with it."""
        wanted = [image.covariances[site][k] for site, k in self._coordinates]
        variable = self.mesh.variable(self.space, self._solve(wanted) if wanted else [])
        residual = image - self.mesh.image(variable, self.space.sites)
        return Approximation(variable, residual, self.distance_from(residual))

    def distance_from(self, residual: Image) -> flint.arb:
        """The theorem's bound on the standard deviation of a variable with these covariances."""
        space, split, low_margin, tail_margin, _ = self._coercive
        low = norm_bound(residual.covariances[site][k] for site, k in space.coordinates(split))
        tail = norm_bound(x for all_of in residual.covariances.values() for x in all_of.coeffs()[split:])
        parts = ((low, low_margin), (tail, tail_margin))
        return norm_bound((size + residual.error) / margin.sqrt() for size, margin in parts)

    def _solve(self, wanted: list[flint.arb]) -> list[flint.arb]:
        """Conjugate gradients, preconditioned by the factor at low degrees and by the diagonal at the others."""
        matrix, factor = self.mesh.matrix(self.space, self.mesh.resolution.degree), self._coercive.factor
        diagonal, transposed = [matrix[k, k] for k in range(len(wanted))], factor.transpose()

        def preconditioned(vector: flint.arb_mat) -> flint.arb_mat:
            entries = vector.entries()
            result = [entry / pivot for entry, pivot in zip(entries, diagonal, strict=True)]
            low = factor * (transposed * _column([entries[position] for position in self._low]))
            for position, entry in zip(self._low, low.entries(), strict=True):
                result[position] = entry
            return _column(result)

        residual, solution = _column(wanted), flint.arb_mat(len(wanted), 1)
        direction = preconditioned(residual)
        energy = _dot(residual, direction)
        enough = energy * self._coercive.low_margin.min(1) * flint.arb(2) ** -self.mesh.resolution.accuracy
        for _ in range(MAX_ITERATIONS):
            moved = (matrix * direction).mid()
            if not (energy > enough and (curvature := _dot(direction, moved)) > 0):
                break
            step = (energy / curvature).mid()
            solution, residual = (solution + direction * step).mid(), (residual - moved * step).mid()
            correction = preconditioned(residual)
            energy, before = _dot(residual, correction), energy
            direction = (correction + direction * (energy / before)).mid()
        return list(solution.entries())


def _column(entries: list[flint.arb]) -> flint.arb_mat:
    return flint.arb_mat(len(entries), 1, entries).mid()


def _dot(first: flint.arb_mat, second: flint.arb_mat) -> flint.arb:
    return (first.transpose() * second)[0, 0].mid()
