"""The greatest standard deviation of X_s - X_t, or of X_s + X_t, over all completions.

Let the overlaps J_1, ..., J_k lie between s and t. A path starts at U_0 = X_s, passes through some U_p in the span of
X on each J_p, and stops at U_(k+1) = ±X_t. Each step Y_p = U_p - U_(p+1) lies in the span of one interval, so every
completion gives it the same length.

Theorem. The greatest ‖X_s ∓ X_t‖ over all completions is the least length d of a path.

Proof. It is at most d, by the triangle inequality. By the Hahn-Banach theorem, some linear functional of norm at most
1 on the span of each interval has the value d at X_s ∓ X_t. It is a function f with ‖f on I_p‖ ≤ 1 for each p. Then
K - f ⊗ f is a partial covariance; complete it, and add f ⊗ f back.

Lemma. Let Z_p lie in the span of the p-th interval, let M bound their lengths, and let e_p be the prediction of
Z_p - Z_(p-1) from J_p. Then M d ≥ Cov(Z_0, X_s) - Cov(Z_k, ±X_t) - (‖X_s‖ + d) Σ ‖e_p‖. For along any path the sum of
the Cov(Z_p, Y_p) is those first two terms plus Σ Cov(e_p, U_p), and ‖U_p‖ is at most ‖X_s‖ plus the path's length.

A proof gives a weight w_p for each step. The path that minimises Σ ‖Y_p‖²/w_p in Galerkin's spaces bounds d from
above, and Z_p = Y_p/w_p bound it from below. Both hold for any path, so the equations are solved with no error bounds.
"""

import collections
import itertools
from typing import Any

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, point
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.kinked.coordinates import Image, Space, Variable
from workbench.checker.rules.kinked.mesh import Mesh
from workbench.checker.rules.kinked.residuals import Galerkin
from workbench.checker.rules.norms.norm import as_ball

MAX_PATH_COORDINATES = 600
_Vector = flint.arb_mat


class Paths:
    """The paths from X at `first` to ±X at `second` through Galerkin's spaces on a `chain` of sets."""

    def __init__(
        self, first: Term, second: Term, chain: list[list[Segment]], proof: dict[str, Any], scope: Scope
    ) -> None:
        self.mesh = mesh = Mesh.read([[point(first)], *chain, [point(second)]], proof, scope)
        self.bits = 2 * mesh.resolution.bits
        with working_precision(mesh.resolution.bits):
            (start,), *sets, (stop,) = mesh.partition.members
            self._galerkins = [Galerkin(mesh, members, proof) for members in sets]
            self._ends = [mesh.sites(part)[0] for part in (start, stop)]
            ends = [Space([site], collections.Counter(), []) for site in self._ends]
            self._spaces = [ends[0], *(galerkin.space for galerkin in self._galerkins), ends[1]]
            self._coordinates = [space.coordinates(mesh.resolution.degree) for space in self._spaces]
            size = sum(map(len, self._coordinates))
            require(size <= MAX_PATH_COORDINATES, "a path has too many coordinates")
            self._own = [self._covariances(p, p) for p in range(len(self._spaces))]
            self._next = [self._covariances(p, p + 1) for p in range(len(self._spaces) - 1)]

    @property
    def scale(self) -> flint.arb:
        """About the larger standard deviation of the two ends."""
        return flint.arb(2) ** -min(site.scale for site in self._ends)

    def least_energy(self, weights: list[flint.arb], sign: int) -> list[_Vector]:
        """The coordinates of U_0, ..., U_(k+1) that about minimise Σ ‖Y_p‖²/w_p, by block elimination."""
        start, stop = (_Vector([[flint.arb(2) ** -site.scale]]) for site in self._ends)
        # Once those before it are eliminated, U_p = offset + slope · U_(p+1).
        offsets, slopes = [start], [_Vector(1, self._own[1].nrows())]
        for p, (before, after) in enumerate(itertools.pairwise(weights), start=1):
            pull = self._next[p - 1].transpose() / before
            matrix = (self._own[p] * (1 / before + 1 / after) - pull * slopes[-1]).mid()
            offsets.append(_solution(matrix, pull * offsets[-1]))
            slopes.append(_solution(matrix, self._next[p] / after))
        path = [stop * sign]
        for offset, slope in zip(offsets[::-1], slopes[::-1], strict=True):
            path.append((offset + slope * path[-1]).mid())
        return path[::-1]

    def rough_squares(self, path: list[_Vector]) -> list[flint.arb]:
        """Each ‖Y_p‖² in the models of the kernel, for the search."""
        own = [_form(u, matrix, u) for u, matrix in zip(path, self._own, strict=True)]
        return [
            (own[p] + own[p + 1] - 2 * _form(path[p], matrix, path[p + 1])).mid()
            for p, matrix in enumerate(self._next)
        ]

    def distance(self, weights: list[flint.arb], sign: int) -> flint.arb:
        """A ball around the least length d of a path to sign · X_t."""
        require(len(weights) == len(self._next) and all(w > 0 for w in weights), "each step needs a weight")
        path = [
            self.mesh.variable(space, vector.entries())
            for space, vector in zip(self._spaces, self.least_energy(weights, sign), strict=True)
        ]
        steps = [_combined([(1, u), (-1, v)]) for u, v in itertools.pairwise(path)]
        lengths = [self._length(step) for step in steps]
        longest = sum(lengths, flint.arb(0)).upper()
        shortest = self._lower_bound(path, steps, lengths, weights, longest)
        return longest.union(shortest if shortest > 0 else flint.arb(0))

    def _lower_bound(
        self,
        path: list[Variable],
        steps: list[Variable],
        lengths: list[flint.arb],
        weights: list[flint.arb],
        longest: flint.arb,
    ) -> flint.arb:
        """The lemma, with each 1/w_p rounded to an exact number."""
        factors = [(1 / weight).mid() for weight in weights]
        forces = [_combined([(factor, step)]) for factor, step in zip(factors, steps, strict=True)]
        most = max((length * factor).upper() for length, factor in zip(lengths, factors, strict=True))
        work = self._covariance(forces[0], path[0]) - self._covariance(forces[-1], path[-1])
        slips = sum(
            galerkin.distance_from(self._image(after, galerkin) - self._image(before, galerkin))
            for galerkin, (before, after) in zip(self._galerkins, itertools.pairwise(forces), strict=True)
        )
        return ((work - (self._length(path[0]) + longest) * slips) / most).lower()

    def _image(self, variable: Variable, galerkin: Galerkin) -> Image:
        return self.mesh.image(variable, galerkin.space.sites)

    def _covariance(self, first: Variable, second: Variable) -> flint.arb:
        return self.mesh.image(first, list(second)).paired_with(second)

    def _length(self, variable: Variable) -> flint.arb:
        """An upper bound on the standard deviation."""
        return abs(self._covariance(variable, variable)).upper().sqrt().upper()

    def _covariances(self, p: int, q: int) -> flint.arb_mat:
        rows, columns = self._coordinates[p], self._coordinates[q]
        tables = {
            (x, y): self.mesh.block(x, y).table for x in self._spaces[p].sites for y in self._spaces[q].sites
        }
        entries = [tables[x, y][i][k] for x, i in rows for y, k in columns]
        return flint.arb_mat(len(rows), len(columns), entries).mid()


def greatest_deviations(
    first: Term, second: Term, chain: list[list[Segment]], proof: dict[str, Any], scope: Scope
) -> list[flint.arb]:
    """Balls around the least lengths of the paths to X_t and to -X_t through these sets."""
    paths = Paths(first, second, chain, proof, scope)
    with working_precision(paths.bits):
        weights = ([as_ball(scope.constant(w)).mid() for w in proof[end]] for end in ("low", "high"))
        return [paths.distance(listed, sign) for listed, sign in zip(weights, (1, -1), strict=True)]


def _combined(terms: list[tuple[Any, Variable]]) -> Variable:
    """A linear combination of variables, which may share sites."""
    total: Variable = {}
    for factor, variable in terms:
        for site, column in variable.items():
            total[site] = total[site] + column * factor if site in total else column * factor
    return total


def _solution(matrix: flint.arb_mat, sides: flint.arb_mat) -> flint.arb_mat:
    if not matrix.nrows() or not sides.ncols():
        return sides
    return matrix.solve(sides.mid(), nonstop=True, algorithm="approx").mid()


def _form(left: _Vector, matrix: flint.arb_mat, right: _Vector) -> flint.arb:
    return (left.transpose() * (matrix * right))[0, 0]
