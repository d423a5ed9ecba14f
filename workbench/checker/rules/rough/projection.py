"""An enclosure of Cov(X_s, P_1 ... P_k X_t), where P_i is best linear prediction from the set W_i.

Theorem. Let u_0 = X_s and v_(k+1) = X_t. Let u_i and v_i be in the span of X on W_i, within d_i of P_i u_(i-1) and
within e_i of P_i v_(i+1). Then the covariance is within Σ_i (d_1 + ... + d_i) e_i of

    Cov(u_0, v_1) + Σ_i Cov(u_i, v_(i+1) - v_i).

Proof. Telescoping, it is Cov(u_0, v_1) + Σ_i Cov(P_i ... P_1 X_s, P_i v_(i+1) - v_i). Projections contract, so
P_i ... P_1 X_s is within d_1 + ... + d_i of u_i; and P_i may be dropped beside u_i. Only neighbouring sets meet in a
covariance, so the kernel need be a covariance only on each two neighbours together. That is assumed here.
"""

import itertools
import math
from typing import Any

from flint import arb, arb_mat, fmpq

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Segment, point
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.rough.discretisation import Discretisation, Sizes
from workbench.checker.rules.rough.hull import Hull
from workbench.checker.rules.rough.interpolation import Interpolation
from workbench.checker.rules.rough.prediction import Combination, GivenSet, covariance
from workbench.checker.rules.rough.question import Question, meeting_hull, meets, posed, value_at

MAX_MODES = 160
MAX_DEGREE = 400
MAX_LINE_DEGREE = 6000
MAX_RADIUS = 16
MAX_SET_MODES = 800
MAX_CHAIN_MODES = 3200
MAX_PIECES = 100
# The precision is what interpolation can deliver, plus enough for the cancellation in a series and a kernel's scales.
_BITS_A_UNIT_OF_CUT = 3
_SPARE_BITS = 128
_MOST_DELIVERED_BITS = 1600


def enclose_projection(
    first: Term, second: Term, chain: list[list[Segment]], proof: dict[str, Any], scope: Scope
) -> arb:
    """A ball that holds Cov(X_first, P_1 ... P_k X_second), where P_i predicts from `chain[i - 1]`.

    >>> scope = Scope.read("(s^(3/2) + t^(3/2) - abs(s - t)^(3/2))/2", [])
    >>> fine = {"degree": 40, "radius": "5"}
    >>> proof = {"by": "rough", "modes": 20, "square": fine, "line": fine, "cut": 6, "origin": None}
    >>> times, given = map(scope.constant, ["1/5", "9/10"]), scope.intervals([["2/5", "3/5"]])
    >>> enclose_projection(*times, [given], proof, scope).str(8, radius=False)
    '0.17939138'
    """
    require(proof["by"] == "rough", "the proof is by another rule")
    require(sum(map(len, chain)) <= MAX_PIECES, "the given sets have too many pieces")
    origin = None if proof["origin"] is None else scope.constant(proof["origin"])
    question = posed(first, second, chain, origin, scope)
    sizes = _read_sizes(proof, scope)
    modes = [sum(1 if piece.is_point else sizes.section for piece in given) for given in question.chain]
    require(
        max(modes, default=0) <= MAX_SET_MODES and sum(modes) <= MAX_CHAIN_MODES,
        "the given sets have too many modes",
    )
    delivered = max(x.degree * math.log2(float(x.radius)) for x in (sizes.square, sizes.line))
    bits = _SPARE_BITS + _BITS_A_UNIT_OF_CUT * sizes.cut + min(math.ceil(delivered), _MOST_DELIVERED_BITS)
    with working_precision(bits):
        ball = _enclosure(question, sizes) * enclose(question.factor, {}, {})
    require(ball.is_finite(), "the enclosure is not finite")
    return ball


def _read_sizes(proof: dict[str, Any], scope: Scope) -> Sizes:
    return Sizes(
        modes=whole(proof["modes"], range(1, MAX_MODES + 1)),
        square=_read_interpolation(proof["square"], MAX_DEGREE, scope),
        line=_read_interpolation(proof["line"], MAX_LINE_DEGREE, scope),
        cut=whole(proof["cut"], range(1, MAX_MODES + 1)),
    )


def _read_interpolation(described: dict[str, Any], most: int, scope: Scope) -> Interpolation:
    radius = scope.constant(described["radius"])
    require(radius.op == "number" and 1 < radius.value <= MAX_RADIUS, "the radius is out of range")
    exact = fmpq(int(radius.value.numerator), int(radius.value.denominator))
    return Interpolation(whole(described["degree"], range(1, most + 1)), exact)


def _enclosure(question: Question, sizes: Sizes) -> arb:
    times = question.first, question.second
    if not question.chain:
        return enclose(value_at(question.kernel, *times), {}, {})
    chain = _Chain(question, sizes)
    forward, forward_errors = chain.predictions(question.first, chain.sets)
    backward, backward_errors = chain.predictions(question.second, chain.sets[::-1])
    backward, backward_errors = backward[::-1], backward_errors[::-1]
    # Now forward[i] is u_i and backward[i] is v_(i+1).
    value = chain.covariance(forward[0], backward[0])
    for u, (v, next_v) in zip(forward[1:], itertools.pairwise(backward), strict=True):
        value += chain.covariance(u, next_v) - chain.covariance(u, v)
    error = sum(d * e for d, e in zip(itertools.accumulate(forward_errors), backward_errors, strict=True))
    # With an origin every u_i and v_i has mass 1, so the margin's part of the sum telescopes to this.
    margins = sum(enclose(value_at(question.margin, time, time), {}, {}) for time in times)
    return value + margins + arb(0, 1) * error


class _Chain:
    """The given sets in their modes. Two that meet are compared through their hull, and others directly."""

    def __init__(self, question: Question, sizes: Sizes) -> None:
        hull = meeting_hull(question.chain)
        require(hull is None or not question.vanishes, "given sets that meet cannot have an origin")
        segments = [point(question.first), point(question.second), *itertools.chain(*question.chain)]
        self.discretisation = Discretisation(question.kernel, [*segments, hull] if hull else segments, sizes)
        pieces = self.discretisation.pieces
        self.sets = [
            GivenSet([pieces[x] for x in given], self.discretisation, question.vanishes)
            for given in question.chain
        ]
        self.hull = Hull(pieces[hull], self.discretisation) if hull else None

    def _hull_for(self, *sets: GivenSet | Combination) -> Hull | None:
        return self.hull if meets(*([piece.segment for piece in x.pieces] for x in sets)) else None

    def covariance(self, first: Combination, second: Combination) -> arb:
        hull = self._hull_for(first, second)
        return hull.covariance(first, second) if hull else covariance(first, second, self.discretisation)

    def predictions(self, time: Term, sets: list[GivenSet]) -> tuple[list[Combination], list[arb]]:
        """X at the time and its predictions from each set in turn, with the error that each step adds."""
        start = self.discretisation.pieces[point(time)]
        combinations, errors = [Combination([start], arb_mat([[1 / start.constant]]))], []
        for given in sets:
            target = combinations[-1]
            hull = self._hull_for(given, target)
            prediction, error = hull.predict(given, target) if hull else given.predict(target)
            combinations.append(prediction)
            errors.append(error)
        return combinations, errors
