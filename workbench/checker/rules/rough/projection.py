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
from typing import Any, NamedTuple

from flint import arb, fmpq

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import S, T, at, branch, compare, contains
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Segment, pinned, point
from workbench.checker.algebra.terms import ZERO, Rejected, Term, add, require
from workbench.checker.algebra.zeros import is_zero
from workbench.checker.rules.rough.discretisation import Discretisation, Sizes
from workbench.checker.rules.rough.prediction import Combination, GivenSet, covariance
from workbench.checker.rules.rough.splitting import multiplied_out

MAX_MODES = 160
MAX_DEGREE = 320
MAX_RADIUS = 16
MAX_SET_MODES = 800
MAX_PIECES = 100
# Interpolation through monomials loses log2(1 + √2) bits a degree. The spare bits cover the scales of a kernel.
_LOST_BITS_A_DEGREE = 1.3
_SPARE_BITS = 128


class Question(NamedTuple):
    """Cov(X_first, P_1 ... P_k X_second) for the kernel `kernel`(s, t) + `margin`(s) + `margin`(t).

    If `vanishes`, there is one set and X is 0 at a point of it. Otherwise the margin is 0.
    """

    kernel: Term
    first: Term
    second: Term
    chain: list[list[Segment]]
    vanishes: bool = False
    margin: Term = ZERO


def enclose_projection(
    first: Term, second: Term, chain: list[list[Segment]], proof: dict[str, Any], scope: Scope
) -> arb:
    """A ball that holds Cov(X_first, P_1 ... P_k X_second), where P_i predicts from `chain[i - 1]`.

    >>> scope = Scope.read("(s^(3/2) + t^(3/2) - abs(s - t)^(3/2))/2", [])
    >>> proof = {"by": "rough", "modes": 20, "degree": 40, "radius": "5", "cut": 6, "origin": None}
    >>> times, given = map(scope.constant, ["1/5", "9/10"]), scope.intervals([["2/5", "3/5"]])
    >>> enclose_projection(*times, [given], proof, scope).str(8, radius=False)
    '0.17939138'
    """
    require(proof["by"] == "rough", "the proof is by another rule")
    origin = None if proof["origin"] is None else scope.constant(proof["origin"])
    question = posed(first, second, chain, origin, scope)
    sizes = _read_sizes(proof, scope)
    require(sum(map(len, chain)) <= MAX_PIECES, "the given sets have too many pieces")
    for given in chain:
        modes = sum(1 if segment.is_point else sizes.section for segment in given)
        require(modes <= MAX_SET_MODES, "a given set has too many modes")
    bits_a_degree = _LOST_BITS_A_DEGREE + math.log2(float(sizes.radius))
    with working_precision(_SPARE_BITS + math.ceil(sizes.degree * bits_a_degree)):
        ball = _enclosure(question, sizes)
    require(ball.is_finite(), "the enclosure is not finite")
    return ball


def _read_sizes(proof: dict[str, Any], scope: Scope) -> Sizes:
    radius = scope.constant(proof["radius"])
    require(radius.op == "number" and 1 < radius.value <= MAX_RADIUS, "the radius is out of range")
    return Sizes(
        modes=whole(proof["modes"], range(1, MAX_MODES + 1)),
        degree=whole(proof["degree"], range(1, MAX_DEGREE + 1)),
        radius=fmpq(int(radius.value.numerator), int(radius.value.denominator)),
        cut=whole(proof["cut"], range(1, MAX_MODES + 1)),
    )


def posed(
    first: Term, second: Term, chain: list[list[Segment]], origin: Term | None, scope: Scope
) -> Question:
    """The question without parameters, and without the sets and points that do nothing.

    The `origin`, if there is one, must be a given time at which the variance is 0.
    """
    kernel, first, second = (pinned(term, scope.region) for term in (scope.kernel, first, second))
    chain = [[_pinned_segment(segment, scope) for segment in given] for given in chain]
    times = [first, second, *(end for given in chain for segment in given for end in segment[:2])]
    require(
        kernel.symbols <= {"s", "t"} and not any(time.symbols for time in times),
        "an enclosure needs a value for every parameter",
    )
    for given in chain:
        require(all(compare(x.high, y.low, ()) < 0 for x, y in itertools.pairwise(given)), "pieces overlap")
    if has_no_variance(kernel, first) or has_no_variance(kernel, second):
        return Question(ZERO, first, second, [])
    while chain and _holds(chain[0], first):
        chain = chain[1:]
    while chain and _holds(chain[-1], second):
        chain = chain[:-1]
    if origin is None or not chain:
        chain = [[x for x in given if not (x.is_point and has_no_variance(kernel, x.low))] for given in chain]
        return Question(kernel, first, second, chain)
    require(
        len(chain) == 1 and _holds(chain[0], origin) and has_no_variance(kernel, origin),
        "the origin is not a time without variance in the only given set",
    )
    summands = multiplied_out(kernel)
    margin = add(*(summand for summand in summands if summand.symbols == {"s"}))
    return Question(add(*summands) - margin - at(margin, T, S), first, second, chain, True, margin)


def _pinned_segment(segment: Segment, scope: Scope) -> Segment:
    low, high = (pinned(end, scope.region) for end in segment[:2])
    require(segment.has_low and segment.has_high and compare(low, high, ()) <= 0, "a piece is not closed")
    return Segment(low, high, True, True) if compare(low, high, ()) else point(low)


def _holds(given: list[Segment], time: Term) -> bool:
    return any(contains(segment, point(time), ()) for segment in given)


def value_at(formula: Term, first: Term, second: Term) -> Term:
    return at(branch(formula, ((S, point(first)), (T, point(second)))), first, second)


def has_no_variance(kernel: Term, time: Term) -> bool:
    """True only if the variance at the time is exactly 0."""
    try:
        return is_zero(value_at(kernel, time, time))
    except Rejected:
        return False


def _enclosure(question: Question, sizes: Sizes) -> arb:
    kernel, first, second, chain, vanishes, margin = question
    if not chain:
        return enclose(value_at(kernel, first, second), {}, {})
    if not all(chain):
        return arb(0)
    discretisation = Discretisation(kernel, [point(first), point(second), *itertools.chain(*chain)], sizes)
    sets = [GivenSet([discretisation.pieces[x] for x in given], discretisation, vanishes) for given in chain]
    forward, forward_errors = _predictions(first, sets, discretisation)
    backward, backward_errors = (x[::-1] for x in _predictions(second, sets[::-1], discretisation))
    # Now forward[i] is u_i and backward[i] is v_(i+1).
    value = covariance(forward[0], backward[0], discretisation)
    for u, (v, next_v) in zip(forward[1:], itertools.pairwise(backward), strict=True):
        value += covariance(u, next_v, discretisation) - covariance(u, v, discretisation)
    error = sum(d * e for d, e in zip(itertools.accumulate(forward_errors), backward_errors, strict=True))
    margins = sum(enclose(value_at(margin, time, time), {}, {}) for time in (first, second))
    return value + margins + arb(0, 1) * error


def _predictions(
    time: Term, sets: list[GivenSet], discretisation: Discretisation
) -> tuple[list[Combination], list[arb]]:
    """X at the time and its predictions from each set in turn, with the error that each step adds."""
    target = discretisation.pieces[point(time)]
    combinations, errors = [Combination([target], target.weights.inv())], []
    for given in sets:
        prediction, error = given.predict(combinations[-1])
        combinations.append(prediction)
        errors.append(error)
    return combinations, errors
