"""Exact linear relations in a process, such as X(0) = 0, X(c-) = X(c+), X(0) = X(1) or ∫ X = 0.

Theorem. Let a symmetric form A have k independent vectors v with A v = 0, and be positive definite on the vectors
that vanish in some k coordinates. Then those vectors and the v together span the whole space, as they meet only in 0.
So A is semidefinite, and the k coordinates are redundant: leaving them out loses no random variable.

We list the end values and end derivatives of the parts of a set from left to right, and then the integral over the
set. They are independent as functionals, by Hermite interpolation. So relations that give different ones in terms of
earlier ones are independent. Each is proved as an identity: its covariance with X_t is 0 for every t in the set.
"""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import S, T, at
from workbench.checker.algebra.terms import ONE, ZERO, Term, add, cached, derivative, number, substitute
from workbench.checker.rules.kinked.partition import Partition, vanishes_along

# The highest degree of a polynomial kernel whose integral is tried.
_HIGHEST_DEGREE = 16
# A weight is guessed from its double, which settles a fraction with parts up to this size.
_LARGEST_GUESS = 10**5
_GUESS_BITS = 256


class EndValue(NamedTuple):
    """X at a point, or the limit of its derivative of some `order` at the `place` where a stretch ends."""

    part: int
    place: Term
    order: int


class Relation(NamedTuple):
    """The sum of the end values, each times its weight, is 0; with none listed, the integral over the set is 0."""

    weights: tuple[tuple[EndValue, Term], ...]


def relations(partition: Partition, members: tuple[int, ...]) -> list[Relation]:
    """The relations that are proved on a set. The first end value in each is given by the others."""
    points = (part for part in members if partition.parts[part].is_point)
    junctions = {partition.parts[part].low for part in points if {part - 1, part + 1} <= {*members}}
    found, free = [], list[EndValue]()
    for value in _end_values(partition, members):
        guesses = (Relation(((value, ONE), *rest)) for rest in _guesses(value, free, junctions, partition))
        if proved := next((guess for guess in guesses if _holds(guess, partition, members)), None):
            found.append(proved)
        else:
            free.append(value)
    return found + ([Relation(())] if _integral_vanishes(partition, members) else [])


def _guesses(
    value: EndValue, free: list[EndValue], junctions: set[Term], partition: Partition
) -> Iterator[list[tuple[EndValue, Term]]]:
    """Combinations of earlier end values that may cancel this one, the likeliest first. Nothing rests on them."""
    here = [other for other in free if other.place is value.place]
    yield from ([(other, -ONE)] for other in here if other.order == value.order)
    yield []
    if value.place not in junctions:
        for other in free:
            if other.order == value.order and other not in here and other.place not in junctions:
                yield from ([(other, -ONE)], [(other, ONE)])
    elif here:
        # Where a scale or a clock changes abruptly, the derivatives on the right are combinations of those on the left.
        with working_precision(_GUESS_BITS):
            gram = flint.arb_mat([[_between(x, y, partition) for y in here] for x in here])
            weights = gram.solve(flint.arb_mat([[_between(x, value, partition)] for x in here]), nonstop=True)
        if all(abs(weight) < _LARGEST_GUESS for weight in weights.entries()):
            simple = (
                Fraction(float(weight)).limit_denominator(_LARGEST_GUESS) for weight in weights.entries()
            )
            yield [(other, -number(weight)) for other, weight in zip(here, simple, strict=True)]


def _end_values(partition: Partition, members: tuple[int, ...]) -> Iterator[EndValue]:
    for part in members:
        segment = partition.parts[part]
        orders = range(1 if segment.is_point else partition.kink(part).order)
        yield from (EndValue(part, end, order) for end in dict.fromkeys(segment[:2]) for order in orders)


def _covariance(part: int, value: EndValue, partition: Partition) -> Term:
    """Of X_s, for s in the part, with an end value. At the high end of a stretch, t is above any halving line."""
    formulas = partition.formulas(part, value.part)
    formula = formulas.above if value.place is partition.parts[value.part].high else formulas.below
    return substitute(derivative(formula, T, value.order), (T, value.place))


def _between(first: EndValue, second: EndValue, partition: Partition) -> flint.arb:
    """The covariance of two end values."""
    formula = derivative(_covariance(first.part, second, partition), S, first.order)
    return enclose(substitute(formula, (S, first.place)), {}, {})


def _holds(relation: Relation, partition: Partition, members: tuple[int, ...]) -> bool:
    def total(part: int) -> Term:
        return _weighted_sum(
            tuple((_covariance(part, value, partition), weight) for value, weight in relation.weights)
        )

    return all(vanishes_along(total(part), partition.parts[part]) for part in members)


@cached
def _weighted_sum(terms: tuple[tuple[Term, Term], ...]) -> Term:
    return add(*(term * weight for term, weight in terms))


def _integral_vanishes(partition: Partition, members: tuple[int, ...]) -> bool:
    """Whether K(s, t) is a polynomial in t on each stretch, whose integral over the set is 0 for every s in it."""
    stretches = [part for part in members if not partition.parts[part].is_point]
    for part in members:
        integrals = []
        for stretch in stretches:
            above, below, lag = partition.formulas(part, stretch)
            low, high = partition.parts[stretch][:2]
            line = low if lag is None else S + lag
            first, second = polynomial_integral(below, low, line), polynomial_integral(above, line, high)
            if first is None or second is None:
                return False
            integrals += [first, second]
        if not vanishes_along(add(*integrals), partition.parts[part]):
            return False
    return bool(stretches)


@functools.lru_cache(maxsize=4096)
def _degree(term: Term) -> int:
    """A bound on the degree in t; more than the highest degree tried if the term is no polynomial in t."""
    if "t" not in term.symbols or term is T:
        return int(term is T)
    if term.op in ("add", "mul"):
        return (max if term.op == "add" else sum)(map(_degree, term.args))
    if term.op == "pow" and (term.args[1].whole or 0) > 0:
        return _degree(term.args[0]) * int(term.args[1].value)
    return _HIGHEST_DEGREE + 1


def polynomial_integral(polynomial: Term, low: Term, high: Term) -> Term | None:
    """The integral over t, by Taylor's formula at the low end; None if the formula is no polynomial in t."""
    if low is high:
        return ZERO
    if _degree(polynomial) > _HIGHEST_DEGREE:
        return None
    slopes = (at(derivative(polynomial, T, k), S, low) for k in range(_degree(polynomial) + 1))
    return add(*(slope * (high - low) ** (k + 1) / math.factorial(k + 1) for k, slope in enumerate(slopes)))
