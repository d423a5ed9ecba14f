"""An approximate best linear prediction from a set W, and a bound on its distance from the true one.

Theorem. Let Y be a random variable and L a combination of the modes of W. Let r_n = Cov(Y - L, ℓ_n), and let θ be
a lower bound on the variance of Σ x_n ℓ_n for |x| = 1. Then ‖P_W Y - L‖ ≤ |r| / √θ.

Proof. The difference lies in the closed span of the modes, so its norm is the largest Cov(Y - L, Σ x_n ℓ_n) =
Σ x_n r_n over combinations of variance 1; and those have |x| ≤ 1/√θ.

If X vanishes at a point of W, every combination equals one that annihilates constants. Suppose also that
K(s, t) = G(s, t) + f(s) + f(t), and that Y and L both take the value 1 on the function 1. Then the theorem holds
with G in the place of K, even after any constant is added to G or any multiple of the modes' masses to r. This is
ordinary kriging, and it spares us the singularity of f at that point.
"""

from typing import NamedTuple

from flint import arb, arb_mat

from workbench.checker.algebra.definite import norm_bound
from workbench.checker.rules.rough.coercivity import Tail, variance_floor
from workbench.checker.rules.rough.discretisation import Discretisation, Piece

# How much larger than the rest of G the constant is that makes it positive definite. Any value is sound.
_LEVEL = 2**20


class Combination(NamedTuple):
    """A combination of the modes of some pieces, with one column of `weights`."""

    pieces: list[Piece]
    weights: arb_mat

    @property
    def length(self) -> arb:
        return norm_bound(self.weights.entries())


def covariance(first: Combination, second: Combination, discretisation: Discretisation) -> arb:
    block = discretisation.between(first.pieces, second.pieces)
    value = (first.weights.transpose() * (block.matrix * second.weights))[0, 0]
    return value + arb(0, 1) * block.error * first.length * second.length


class GivenSet:
    """Predicts from the pieces of a set, by ordinary kriging if the process `vanishes` at one of its points."""

    def __init__(self, pieces: list[Piece], discretisation: Discretisation, vanishes: bool) -> None:
        self.pieces, self.discretisation, self.vanishes = pieces, discretisation, vanishes
        own = discretisation.between(pieces, pieces)
        # The section, and a bound on all that it lacks but the powers' entries beyond it.
        self.matrix, self.error = own.matrix, own.error + own.beyond
        self.masses = arb_mat([[mass] for piece in pieces for mass in piece.masses])
        self.trial: list[int] = []
        self.far_norms: dict[int, arb] = {}
        self.tails: list[Tail] = []
        start = 0
        for piece in pieces:
            low = range(start, start + min(piece.size, discretisation.sizes.modes))
            self.trial += low
            start += piece.size
            if piece.rough is not None:
                far_norms = piece.rough.far_norms()
                self.far_norms.update(zip(low, far_norms, strict=True))
                below, above = piece.rough.powers.high_mode_range(len(low))
                self.tails.append(Tail(low, range(low.stop, start), below, above, norm_bound(far_norms)))
        self.floor = variance_floor(self.matrix + self._constant_kernel(), self.error, self.tails)

    def _constant_kernel(self) -> arb_mat:
        level = arb(0)
        if self.vanishes:
            least_mass = min(piece.masses[0].mid() for piece in self.pieces)
            level = (_LEVEL * norm_bound(self.matrix.entries()) / least_mass**2).mid()
        return self.masses * level * self.masses.transpose()

    def predict(self, target: Combination) -> tuple[Combination, arb]:
        """A combination of this set's low modes, and a bound on its distance from the best prediction."""
        cross = self.discretisation.between(self.pieces, target.pieces)
        return self.fit(cross.matrix * target.weights, (cross.error + cross.beyond) * target.length)

    def fit(self, wanted: arb_mat, error: arb) -> tuple[Combination, arb]:
        """As `predict`, for a variable whose covariances with all the modes are within `error` of those `wanted`."""
        weights, multiplier = self._solve(wanted)
        prediction = Combination(self.pieces, weights)
        in_section = norm_bound((wanted - self.matrix * weights - self.masses * multiplier).entries())
        residual = norm_bound([in_section, self.beyond_section(weights)])
        return prediction, (residual + error + self.error * prediction.length) / self.floor.sqrt()

    def beyond_section(self, weights: arb_mat) -> arb:
        """A bound on the norm of the covariances of the low part of a combination with the far modes."""
        return sum((abs(weights[n, 0]) * size for n, size in self.far_norms.items()), arb(0))

    def _solve(self, wanted: arb_mat) -> tuple[arb_mat, arb]:
        """Weights that nearly solve the normal equations, and the multiplier of the constraint on their mass.

        Nothing rests on their accuracy. The mass is made exactly 1, so the first weight is then a ball.
        """
        rows = [[self.matrix[m, n] for n in self.trial] for m in self.trial]
        right = [[wanted[n, 0]] for n in self.trial]
        if self.vanishes:
            masses = [self.masses[n, 0] for n in self.trial]
            rows = [*([*row, mass] for row, mass in zip(rows, masses, strict=True)), [*masses, arb(0)]]
            right.append([arb(1)])
        solution = arb_mat(rows).solve(arb_mat(right), nonstop=True, algorithm="approx").mid().entries()
        weights = arb_mat(wanted.nrows(), 1)
        for n, weight in zip(self.trial, solution, strict=False):
            weights[n, 0] = weight
        if not self.vanishes:
            return weights, arb(0)
        weights[0, 0] += (1 - (self.masses.transpose() * weights)[0, 0]) / self.masses[0, 0]
        return weights, solution[-1]
