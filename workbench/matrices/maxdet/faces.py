"""What rational entries force on every completion, exactly, on any pattern: facial reduction.

A singular clique gives a linear relation that the variables obey in every completion. All are then combinations
of a basis, K = B·M·Bᵀ, and each known entry is a linear equation for M. Entries that those equations determine
are forced, and may close new cliques. If in the end some definite M solves the equations, then the greatest rank
of a completion is the size of the basis, and no other entry is forced.

Borwein and Wolkowicz, *Regularizing the abstract convex program* (1981); Drusvyatskiy, Pataki and Wolkowicz,
*Coordinate shadows of semidefinite and Euclidean distance matrices* (2015).
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np
from flint import fmpq
from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from workbench.arithmetic.protocol import Matrix
from workbench.arithmetic.rational import Rational
from workbench.domains.graphs import CLIQUES_SEARCHED, any_cliques
from workbench.errors import InputError
from workbench.matrices.blocks import complement
from workbench.matrices.input.partial import Partial
from workbench.matrices.input.refusals import NoCovariance, refusing_indefinite

MAX_FACE_TERMS = 3_000_000

# A sparse linear form: the coefficient of each index. Entry (a, b) of M, for a ≤ b, has the index a·rows + b.
Form = dict[int, fmpq]
CONSTANT = 2**62  # the index of the constant term, which is last in any order of elimination


class Unsettled(InputError):
    """The exact ranks of the completions could not be found."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            "cannot find exactly what the entries force: the pattern is not chordal, every completion is singular "
            f"or nearly so, and {reason}; floating point (exact=False) gives an estimate"
        )


class Face:
    """The matrices that have the known entries, and in which each of the `relations` Σ v_i X_i is zero.

    `loadings[i]` writes variable i in the `basis`. `partial` has the forced entries filled in.
    """

    def __init__(self, partial: Partial, relations: list[Form]) -> None:
        self.partial, self.size = partial, len(partial)
        dependent = solved(relations)
        self.relations = [{**combination, row: fmpq(-1)} for row, combination in dependent.items()]
        self.basis = complement(np.array(list(dependent), dtype=np.intp), self.size)
        self.loadings = [dependent.get(row, {row: fmpq(1)}) for row in range(self.size)]
        if sum(map(len, dependent.values())) * sum(map(len, self.loadings)) > MAX_FACE_TERMS:
            raise Unsettled(f"its equations have more than {MAX_FACE_TERMS} terms")
        pairs = [(i, j) for i in dependent for j in range(self.size) if j <= i or j not in dependent]
        self.dependent_holes: dict[int, Form] = {}
        equations = [
            combined([(1, self.entry(i, j)), (-partial.values[i, j], {CONSTANT: fmpq(1)})])
            for i, j in pairs
            if partial.known[i, j]
        ]
        self.dependent_holes = solved(equations)
        if CONSTANT in self.dependent_holes:
            raise NoCovariance(
                "no completion exists: the relations in its singular blocks contradict each other"
            )
        self._fill([*pairs, *(divmod(hole, self.size) for hole in self.dependent_holes)])

    def entry(self, i: int, j: int) -> Form:
        """K(i,j) in terms of the free holes of M."""
        return self.covariance(self.loadings[i], self.loadings[j])

    def covariance(self, v: Form, w: Form) -> Form:
        """vᵀ·M·w in terms of the free holes of M, for two combinations of the basis."""
        return combined((x * y, self._basis_entry(a, b)) for a, x in v.items() for b, y in w.items())

    def _basis_entry(self, a: int, b: int) -> Form:
        if self.partial.known[a, b]:
            return {CONSTANT: self.partial.values[a, b]}
        hole = min(a, b) * self.size + max(a, b)
        return self.dependent_holes.get(hole, {hole: fmpq(1)})

    def _fill(self, pairs: list[tuple[int, int]]) -> None:
        values, known = self.partial.values.copy(), self.partial.known.copy()
        for i, j in pairs:
            if not known[i, j] and (form := self.entry(i, j)).keys() <= {CONSTANT}:
                values[i, j] = values[j, i] = form.get(CONSTANT, fmpq(0))
                known[i, j] = known[j, i] = True
        self.partial = replace(self.partial, values=values, known=known)


def face_of_cliques(partial: Partial, relations: list[Form]) -> Face:
    """The face on which these relations hold, with all those that singular cliques add to them."""
    while True:
        face = Face(partial, relations + _clique_relations(partial))
        if face.partial.is_chordal or (face.partial.known == partial.known).all():
            return face
        partial, relations = face.partial, face.relations


def combined(terms: Iterable[tuple[fmpq | int, Form]]) -> Form:
    """A linear combination of forms."""
    total: Form = defaultdict(fmpq)
    for factor, form in terms:
        for index, coefficient in form.items():
            total[index] += factor * coefficient
    return {index: coefficient for index, coefficient in total.items() if coefficient}


def solved(equations: list[Form]) -> dict[int, Form]:
    """Solve the equations form = 0: each dependent index in terms of the free ones."""
    indices = sorted(set().union(*equations))
    column_of = {index: column for column, index in enumerate(indices)}
    rows = [
        {column_of[index]: QQ(int(x.p), int(x.q)) for index, x in form.items()} for form in equations if form
    ]
    echelon, pivots = DomainMatrix(dict(enumerate(rows)), (len(rows), len(indices)), QQ).rref()
    reduced = echelon.to_dod()
    return {
        indices[pivot]: {
            indices[column]: -fmpq(int(x.numerator), int(x.denominator))
            for column, x in reduced[row].items()
            if column != pivot
        }
        for row, pivot in enumerate(pivots)
    }


def _clique_relations(partial: Partial) -> list[Form]:
    exact, relations = Rational(), []
    for clique in islice(any_cliques(partial.known), CLIQUES_SEARCHED):
        rows = np.sort(clique)
        block: Matrix = partial.values[np.ix_(rows, rows)]
        with refusing_indefinite(rows):
            basis = exact.basis(block)
        weights = exact.eliminate(block, basis).weights
        for row, column in zip(np.delete(rows, basis).tolist(), weights.T, strict=True):
            relation = {index: x for index, x in zip(rows[basis].tolist(), column, strict=True) if x}
            relations.append({**relation, row: fmpq(-1)})
    return relations
