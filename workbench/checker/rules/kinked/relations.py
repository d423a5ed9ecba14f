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
from typing import NamedTuple

from workbench.checker.algebra.pieces import S, T, at
from workbench.checker.algebra.terms import ZERO, Term, add, cached, derivative, substitute
from workbench.checker.rules.kinked.partition import Partition, vanishes_along

# The highest degree of a polynomial kernel whose integral is tried.
_HIGHEST_DEGREE = 16


class EndValue(NamedTuple):
    """X at a point, or the limit of its derivative of some `order` at the `place` where a stretch ends."""

    part: int
    place: Term
    order: int


class Relation(NamedTuple):
    """The sum of `weight` times each end value is 0; with none listed, the integral over the set is 0."""

    weights: tuple[tuple[EndValue, int], ...]


def relations(partition: Partition, members: tuple[int, ...]) -> list[Relation]:
    """The relations that are proved on a set. The first end value in each is given by the others."""
    listed = list(_end_values(partition, members))
    inner = {
        part for part in members if partition.parts[part].is_point and {part - 1, part + 1} <= {*members}
    }
    inner_places = {partition.parts[part].low for part in inner}
    found, free = [], list[EndValue]()
    for value in listed:
        alike = [other for other in reversed(free) if other.order == value.order]
        candidates: list[tuple[tuple[EndValue, int], ...]]
        candidates = [((value, 1), (other, -1)) for other in alike if other.place is value.place]
        candidates.append(((value, 1),))
        if value.place not in inner_places:
            far_ends = [x for x in alike if x.place is not value.place and x.place not in inner_places]
            candidates += [((value, 1), (other, sign)) for other in far_ends for sign in (-1, 1)]
        proved = next((x for x in map(Relation, candidates) if _holds(x, partition, members)), None)
        if proved:
            found.append(proved)
        else:
            free.append(value)
    return found + ([Relation(())] if _integral_vanishes(partition, members) else [])


def _end_values(partition: Partition, members: tuple[int, ...]) -> Iterator[EndValue]:
    for part in members:
        segment = partition.parts[part]
        orders = range(1 if segment.is_point else partition.kink(part).order)
        yield from (EndValue(part, end, order) for end in dict.fromkeys(segment[:2]) for order in orders)


def _holds(relation: Relation, partition: Partition, members: tuple[int, ...]) -> bool:
    def covariance(value: EndValue, part: int) -> Term:
        """With X_s, for s in the part. At the high end of a stretch, t is above any halving line."""
        formulas = partition.formulas(part, value.part)
        formula = formulas.above if value.place is partition.parts[value.part].high else formulas.below
        return substitute(derivative(formula, T, value.order), (T, value.place))

    def total(part: int) -> Term:
        return _weighted_sum(tuple((covariance(value, part), weight) for value, weight in relation.weights))

    return all(vanishes_along(total(part), partition.parts[part]) for part in members)


@cached
def _weighted_sum(terms: tuple[tuple[Term, int], ...]) -> Term:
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
