"""Quick numerical tests of formulas for s < t in an interval, at one sample of the parameters.

They prove nothing. They spare the checker most of the hopeless proposals.
"""

import functools
import itertools

import flint
import numpy as np
import sympy

from workbench.continuum.piecewise.cells import Sample, sign_of
from workbench.domains.covers import Span
from workbench.formulas.algebra import tidy
from workbench.formulas.constants import size
from workbench.formulas.evaluation import enclose
from workbench.formulas.vocabulary import s, t

# Places in the interval, in no special relation. Two are close, so that a short support shows.
_PLACES = (0.0131, 0.1873, 0.3407, 0.3529, 0.5711, 0.7193, 0.8867, 0.9851)
_PAIRS = ((2, 3), (1, 4), (0, 5), (4, 7))
_BESIDE_DIAGONAL = 2.0**-60  # stands in for the diagonal where a formula is 0/0 on it
_ROUNDING = 1e-12  # of eigenvalues in double precision, relative to the largest entry


class Triangle:
    """A few times of the span, and the `parameters` at their sample values."""

    def __init__(self, sample: Sample, span: Span) -> None:
        self.parameters = sample.values
        low, high = sample(span.low), sample(span.high)
        self.times = [(low + (high - low) * place).mid() for place in _PLACES]
        self.work = 0  # nodes of the formulas whose matrix was formed
        self._gram = functools.cache(self._gram_matrix)

    def value(self, formula: sympy.Expr, x: flint.arb, y: flint.arb) -> flint.arb:
        return enclose(formula, {**self.parameters, s: x, t: y}).real

    def values(self, formula: sympy.Expr) -> list[flint.arb]:
        return [self.value(formula, self.times[i], self.times[j]) for i, j in _PAIRS]

    def sign(self, formula: sympy.Expr) -> int | None:
        """The sign, if it is the same at all the pairs tried."""
        signs = {sign_of(value) for value in self.values(formula)}
        return signs.pop() if len(signs) == 1 else None

    def vanishes(self, formula: sympy.Expr) -> bool:
        return all(value.is_finite() and value.contains(0) for value in self.values(formula))

    def is_constant(self, formula: sympy.Expr) -> bool:
        first, *others = self.values(formula)
        return all(value.is_finite() and first.is_finite() and value.overlaps(first) for value in others)

    def simplified(self, formula: sympy.Expr) -> sympy.Expr:
        """The formula without s and t, if they seem to cancel and can be made to."""
        if not formula.has(s, t) or not self.is_constant(formula):
            return formula
        return sympy.S.Zero if self.vanishes(formula) else tidy(formula)

    def has_rank_one(self, formula: sympy.Expr) -> bool:
        """Whether the formula seems to be u(s) v(t)."""
        a, b, c, d = (self.value(formula, x, y) for x in self.times[1:3] for y in self.times[3:5])
        return bool((a * d).overlaps(b * c))

    def may_be_covariance(self, formula: sympy.Expr) -> bool:
        matrix = self._gram(formula)
        return matrix is not None and np.linalg.eigvalsh(matrix)[0] > -_ROUNDING

    def may_be_variogram(self, formula: sympy.Expr) -> bool:
        matrix = self._gram(formula)
        if matrix is None:
            return False
        of_increments = np.diff(np.diff(matrix, axis=0), axis=1)
        return bool(np.linalg.eigvalsh(of_increments)[-1] < _ROUNDING)

    def _gram_matrix(self, formula: sympy.Expr) -> np.ndarray | None:
        """With its largest entry scaled to 1. None if an entry is not defined."""
        entries = {}
        self.work += size(formula)
        for (i, x), (j, y) in itertools.combinations_with_replacement(enumerate(self.times), 2):
            entry = self.value(formula, x, y)
            if i == j and not (entry.is_finite() and entry.rad() < _BESIDE_DIAGONAL):
                entry = self.value(formula, x, x + _BESIDE_DIAGONAL * (self.times[1] - self.times[0]))
            if not entry.is_finite():
                return None
            entries[i, j] = entries[j, i] = flint.arb(0) if entry.contains(0) else entry.mid()
        largest, count = max(map(abs, entries.values())), range(len(self.times))
        return np.array(
            [[float(entries[i, j] / largest) if largest > 0 else 0.0 for j in count] for i in count]
        )
