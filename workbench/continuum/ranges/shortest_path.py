"""The search for the weights of a shortest path, for the checker's rule `norms/geodesic`.

Let E(w) be the least Σ ‖Y_p‖²/w_p over paths. It is convex, and twice the least length is the minimum of E(w) + Σ w_p,
at which each w_p is the length of a step. A step may have length 0, so Newton's method is run with a barrier.
"""

import math

import flint
import sympy

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.definite import NotDefinite
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.norms.geodesic import Paths
from workbench.continuum.bounds import Bounds
from workbench.continuum.norms.certifying import checked
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.galerkin.meshes import Draft, start
from workbench.domains.covers import Span

_SPARE_BITS = 10  # of the lengths, over the digits asked for
_SPARE_MODEL_BITS = 24
_FIRST_DEGREE = 6  # at which the weights are found cheaply, to be corrected at higher ones
_MOST_MESHES, _MOST_NEWTON_STEPS, _MOST_HALVINGS = 8, 80, 30
_REWEIGHTINGS, _LEAST_FIRST_WEIGHT = 3, 1e-3
# The Hessian is kept for as long as each step divides the gap by this.
_GOOD_PROGRESS = 4
Weights = list[flint.arb]


def shortest_paths(
    problem: Problem, first: sympy.Expr, second: sympy.Expr, chain: list[Spans], digits: int
) -> Json | Obstacle:
    """A proof that encloses the least lengths from X(first) to ±X(second), as narrowly as the budget allows."""
    draft = start(problem, "galerkin", [(Span(first, first),), *chain, (Span(second, second),)])
    if isinstance(draft, Obstacle):
        return draft
    bits = math.ceil(digits * math.log2(10)) + _SPARE_BITS
    return checked(problem, lambda scope: _refined(draft, bits, scope))


def _refined(draft: Draft, bits: int, scope: Scope) -> Json:
    (first,), *chain, (second,) = draft.sets
    # A step of length 0 has a weight of about 2^-bits, by whose square the errors of the models are divided.
    draft.accuracy = 2 * bits + _SPARE_MODEL_BITS
    draft.fit_cells()
    draft.set_degree(_FIRST_DEGREE)
    descents = {"low": _Descent(1, len(chain) + 1), "high": _Descent(-1, len(chain) + 1)}
    best, best_bits = None, -math.inf
    for _ in range(_MOST_MESHES):
        try:
            paths = Paths(first.low, second.low, chain, draft.proof, scope)
        except NotDefinite:
            if draft.strengthen():
                continue
            break
        except Rejected:
            if best is None:
                raise
            break
        with working_precision(paths.bits):
            weights = {end: descent.minimise(paths, bits) for end, descent in descents.items()}
            lengths = [paths.distance(weights[end], descent.sign) for end, descent in descents.items()]
            gained = min(_bits_of(length, paths.scale) for length in lengths)
        if gained <= best_bits:
            break
        best_bits = gained
        best = {**draft.proof, **{end: [str(Bounds.of(w).middle) for w in x] for end, x in weights.items()}}
        if gained >= bits - _SPARE_BITS / 2:
            break
        # The bits gained are about proportional to the degree.
        draft.set_degree(math.ceil(draft.degree * min(bits / max(gained, 1), 3)) + 1)
    if best is None:
        raise Rejected("the kernel was not proved coercive on the overlaps")
    return best


def _bits_of(length: flint.arb, scale: flint.arb) -> float:
    if not length.is_finite():
        return -math.inf
    return float((scale / length.rad()).log().mid()) / math.log(2) if length.rad() else math.inf


class _Descent:
    """The weights of a path to `sign` · X_t. They and the Hessian are kept from one mesh to the next."""

    def __init__(self, sign: int, steps: int) -> None:
        self.sign, self._steps = sign, steps
        self._weights: Weights = []
        self._hessian: flint.arb_mat | None = None

    def minimise(self, paths: Paths, bits: int) -> Weights:
        scale, enough = paths.scale, flint.arb(2) ** -bits
        weights = self._weights or self._first_weights(paths)
        value, slopes = self._objective(paths, weights)
        gap = _gap(weights, slopes, scale)
        for _ in range(_MOST_NEWTON_STEPS):
            if not gap > enough:
                break
            is_fresh = self._hessian is None
            if self._hessian is None:
                self._hessian = self._differences(paths, weights, slopes, bits)
            barrier = (gap * gap.min(flint.arb(0.01)).sqrt()).max(enough / 4).mid() * scale / self._steps
            direction = _newton_direction(self._hessian, weights, slopes, barrier)
            for halving in range(_MOST_HALVINGS if is_fresh else 1):
                floor = gap.min(flint.arb(0.1))
                tried = [
                    (w + d / 2**halving).max(w * floor).mid() for w, d in zip(weights, direction, strict=True)
                ]
                new_value, new_slopes = self._objective(paths, tried)
                if new_value - value < barrier * sum(
                    (new / old).log() for new, old in zip(tried, weights, strict=True)
                ):
                    weights, value, slopes = tried, new_value, new_slopes
                    break
            else:
                if is_fresh:
                    break
            gap, before = _gap(weights, slopes, scale), gap
            if not gap < before / _GOOD_PROGRESS:
                self._hessian = None
        self._weights = weights
        return weights

    def _first_weights(self, paths: Paths) -> Weights:
        """From equal weights, each is replaced a few times by its step's length, which always lowers the objective."""
        weights, least = [paths.scale / self._steps] * self._steps, paths.scale * _LEAST_FIRST_WEIGHT
        for _ in range(_REWEIGHTINGS):
            squares = paths.rough_squares(paths.least_energy(weights, self.sign))
            weights = [abs(square).sqrt().max(least).mid() for square in squares]
        return weights

    def _objective(self, paths: Paths, weights: Weights) -> tuple[flint.arb, Weights]:
        """E(w) + Σ w_p, and its gradient."""
        squares = paths.rough_squares(paths.least_energy(weights, self.sign))
        value = sum((square / w + w for square, w in zip(squares, weights, strict=True)), flint.arb(0))
        return value.mid(), [(1 - square / (w * w)).mid() for square, w in zip(squares, weights, strict=True)]

    def _differences(self, paths: Paths, weights: Weights, slopes: Weights, bits: int) -> flint.arb_mat:
        """The Hessian, by finite differences."""
        rows = []
        for p, weight in enumerate(weights):
            step = weight * flint.arb(2) ** -bits
            _, moved = self._objective(paths, [*weights[:p], (weight + step).mid(), *weights[p + 1 :]])
            rows.append([(after - before) / step for after, before in zip(moved, slopes, strict=True)])
        return flint.arb_mat(rows).transpose().mid()


def _gap(weights: Weights, slopes: Weights, scale: flint.arb) -> flint.arb:
    """How far the weights are from the minimum, where no slope is negative and those of positive weights are 0."""
    return max((slope * w / scale).max(-slope).mid() for w, slope in zip(weights, slopes, strict=True))


def _newton_direction(
    hessian: flint.arb_mat, weights: Weights, slopes: Weights, barrier: flint.arb
) -> Weights:
    """Towards w_p · slope_p = barrier, for each p."""
    matrix = flint.arb_mat(hessian)
    for p, (weight, slope) in enumerate(zip(weights, slopes, strict=True)):
        matrix[p, p] += slope.max(barrier / weight) / weight
    sides = flint.arb_mat([[barrier / w - slope] for w, slope in zip(weights, slopes, strict=True)])
    return list(matrix.mid().solve(sides.mid(), nonstop=True, algorithm="approx").mid().entries())
