"""Rational entries on a pattern that is not chordal, where floats find no clearly definite completion.

`faces` takes out the relations that singular cliques show. A cycle can force further ones, as when its angles add
up exactly. They appear at the end of the central path, in the inverse, and count only once they are proved in
fractions. What cannot be settled is refused.
"""

from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from workbench.arithmetic.floating import pivoted_root
from workbench.arithmetic.precision import working_precision
from workbench.arithmetic.protocol import Matrix, mapped
from workbench.arithmetic.rational import Rational
from workbench.matrices.chordal.completion import canonical
from workbench.matrices.input.partial import Partial
from workbench.matrices.input.refusals import NoCovariance
from workbench.matrices.maxdet.central_path import NoCompletion, PathEnd, follow_path
from workbench.matrices.maxdet.faces import Face, Form, Unsettled, face_of_cliques, solved
from workbench.matrices.maxdet.on_face import Budget, FaceProblem, as_fraction

_DEPTHS = (30, 100, 280)  # decades of the shift, tried in turn; the last is near the end of the floats
_CLEARLY_DEFINITE = 1e-6  # the least eigenvalue with which floating point is trusted on a face
_SETTLED_ERROR = 1e-9
# Guesses to try. The inverse errs by the shift or a root of it, and a denominator by the root of that.
_EXPOSED = (1e-13, 1e-4)  # of its largest entry: smaller directions are taken to vanish with the shift
_DENOMINATOR_EXPONENTS = (0.1, 0.22, 0.45)
_WEIGHT_GROWTH = 20
_RANGE_GAP = 1e-15  # in correlation
_MOST_RANGE_STEPS = 300


class Settled(NamedTuple):
    """The smallest face that holds all completions. Unless its pattern is chordal, the maximiser on it too."""

    face: Face
    problem: FaceProblem | None = None
    end: PathEnd | None = None


def settle(partial: Partial, budget: Budget) -> Settled:
    """Find that face, or raise `Unsettled`."""
    if partial.mode.kind != "rational":
        raise Unsettled("the entries are not all rational")
    face = face_of_cliques(partial, [])
    while not face.partial.is_chordal:
        for decades in _DEPTHS:
            problem = FaceProblem(face, decades, budget)
            with working_precision(problem.bits):
                end = _path_end(problem)
                if not end.shift and end.error < _SETTLED_ERROR and _is_definite(problem, end.unknowns):
                    return Settled(face, problem, end)
                if not problem.is_precise:
                    raise Unsettled("too many entries are left unknown for high precision")
                if relations := _exposed_relations(problem, end):
                    break
        else:
            raise Unsettled("no rational relation among the variables explains it")
        face = face_of_cliques(face.partial, face.relations + relations)
    return Settled(face)


def maximiser(settled: Settled) -> tuple[Matrix, int]:
    """The completion in which M has the greatest determinant, as fractions, and its rank."""
    face, exact = settled.face, Rational()
    if settled.problem is None or settled.end is None:
        matrix, steps = canonical(exact, face.partial.chordal())
        return matrix, sum(step.rank for step in steps)
    loadings = np.array([[form.get(a, fmpq(0)) for a in face.basis.tolist()] for form in face.loadings])
    on_basis = settled.problem.exact_matrix(settled.end.unknowns)
    return exact.multiply(exact.multiply(loadings, on_basis), loadings.T), len(face.basis)


def extreme_correlation(settled: Settled, i: int, j: int, sign: int) -> tuple[float, float]:
    """The greatest (`sign` 1) or least (-1) correlation of two rows, and a bound on its error.

    The maximiser of weight · correlation + log det M lies within (rows of M) / weight of it.
    """
    face, problem, end = settled
    assert problem is not None and end is not None
    with working_precision(problem.bits):
        deviations = arb(face.partial.values[i, i] * face.partial.values[j, j]).sqrt()
        objective = sign * mapped(arb, problem.gradient(face.entry(i, j))) / deviations
        objective = objective if problem.is_precise else objective.astype(float)
        unknowns, weight, reached, gap = end.unknowns, 1.0, end.unknowns, 2.0
        for _ in range(_MOST_RANGE_STEPS):
            try:
                newton = problem.newton(unknowns, 0.0)
                step = newton.centring(weight * objective)
                stretches = newton.stretches(step)
                if stretches.decrement() < 0.5:
                    reached, gap = unknowns, 2 * len(face.basis) / weight
                    weight *= _WEIGHT_GROWTH
                else:
                    unknowns = unknowns + stretches.best_length(weight * float(objective @ step)) * step
            except np.linalg.LinAlgError:
                break
            if gap < _RANGE_GAP:
                break
        entry = maximiser(settled._replace(end=end._replace(unknowns=reached)))[0][i, j]
        return float(arb(entry) / deviations), gap


def _path_end(problem: FaceProblem) -> PathEnd:
    try:
        return follow_path(problem)
    except NoCompletion as failure:
        raise NoCovariance(
            "no completion exists: however the holes are filled, an eigenvalue is negative, by about "
            f"{-failure.value:.1e}"
        ) from None


def _is_definite(problem: FaceProblem, unknowns: Matrix) -> bool:
    if problem.is_precise:
        return Rational().surely_definite(problem.exact_matrix(unknowns))
    return problem.least_eigenvalue(unknowns) > _CLEARLY_DEFINITE


def _exposed_relations(problem: FaceProblem, end: PathEnd) -> list[Form]:
    """The columns of a rational N such that N·S·Nᵀ, for a definite S, is orthogonal to every M of the face.

    Then M·N = 0 in every completion. N·S·Nᵀ is guessed from the inverse at the end of the path. If no guess
    can be proved, there are no columns.
    """
    if end.shift:
        inverse = problem.newton(end.unknowns, end.shift).inverse
        inverse, basis = inverse / max(inverse.diagonal()), problem.face.basis.tolist()
        for cut, exponent in product(_EXPOSED, _DENOMINATOR_EXPONENTS):
            pivots = pivoted_root(inverse.astype(float), cut)[1]
            middle, longest = inverse[np.ix_(pivots, pivots)], max(1, int(end.shift**-exponent))
            columns = _simplest(problem.arithmetic.solve(middle, inverse[pivots]), longest) / problem.units
            relations = [{a: x for a, x in zip(basis, column, strict=True) if x} for column in columns]
            if _has_definite_multiplier(problem.face, relations, _simplest(middle, longest)):
                return relations
    return []


def _simplest(balls: Matrix, longest: int) -> Matrix:
    """The nearest fractions with denominators up to `longest`."""
    return mapped(lambda ball: fmpq(*as_fraction(ball).limit_denominator(longest).as_integer_ratio()), balls)


def _has_definite_multiplier(face: Face, relations: list[Form], guess: Matrix) -> bool:
    """Whether some definite S near `guess` has Σ S(k,l) · Cov(relation k, relation l) = 0 all over the face."""
    pairs = list(combinations_with_replacement(range(len(relations)), 2))
    equations: dict[int, Form] = {}
    for number, (k, m) in enumerate(pairs):
        for index, coefficient in face.covariance(relations[k], relations[m]).items():
            equations.setdefault(index, {})[number] = coefficient * (1 if k == m else 2)
    multiplier = guess.copy()
    for number, form in solved(list(equations.values())).items():
        multiplier[pairs[number]] = sum((x * guess[pairs[free]] for free, x in form.items()), fmpq(0))
    return Rational().surely_definite(np.where(np.tri(len(guess), dtype=bool), multiplier.T, multiplier))
