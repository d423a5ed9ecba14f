"""Suggestions to the checker as it works out closed forms: antiderivatives, and shorter ways to write a formula."""

import contextlib
import functools
import itertools

import sympy

from workbench.checker.algebra.pieces import branch
from workbench.checker.algebra.reading import read
from workbench.checker.algebra.signs import Region
from workbench.checker.algebra.terms import Rejected, Term
from workbench.checker.rules.closed_forms.advice import LONGEST_SPELLED_OUT, spelled_size
from workbench.continuum import proofs
from workbench.continuum.closed_forms.translation import Translator, parameters_of
from workbench.continuum.obstacles import Obstacle, or_obstacle
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.representers.antiderivatives import any_primitive
from workbench.formulas.algebra import tidy
from workbench.formulas.constants import HELD_PI, size
from workbench.formulas.vocabulary import s, t

# Simplifying takes milliseconds, and nobody reads hundreds of formulas: only the first ones are simplified.
_CONSTANTS_SIMPLIFIED, _FORMULAS_SIMPLIFIED = 60, 60
# Sizes count nodes. A formula longer than the first is not tried, and one that stays longer than the second is better
# shown with names for its constants.
_LONGEST_TRIED, _LONGEST_READABLE = 800, 120
_MOST_SIGN_CHOICES = 16
_V = sympy.Symbol("_v", real=True)


class SympyAdviser:
    """For one completion or conditioning of the problem's kernel."""

    def __init__(self, problem: Problem) -> None:
        parameters = parameters_of(problem)
        self._names = frozenset([*parameters, "s", "t", "_v"])
        self._kernel = read(problem.header["kernel"], self._names)
        self._has_parameters = bool(parameters)
        self._translated = Translator({**parameters, "s": s, "t": t}, HELD_PI)
        # Antiderivatives are taken in s.
        self._integrand = Translator({**parameters, "_v": s, "t": t}, HELD_PI)
        self._constants_seen, self._formulas_seen = itertools.count(), itertools.count()
        self.antiderivatives = functools.cache(self._antiderivatives)

    def shorter_constant(self, constant: Term) -> Term:
        is_worth_it = constant.symbols or next(self._constants_seen) < _CONSTANTS_SIMPLIFIED
        if not is_worth_it or spelled_size(constant) > LONGEST_SPELLED_OUT:
            return constant
        return self._read(tidy(self._translated(constant)), constant)

    def shorter_formula(self, formula: Term, region: Region) -> Term:
        """Cancelled and factored, or written as K plus a correction, if that is short enough to read."""
        longest = LONGEST_SPELLED_OUT if self._has_parameters else _LONGEST_TRIED
        if next(self._formulas_seen) >= _FORMULAS_SIMPLIFIED or spelled_size(formula) > longest:
            return formula
        whole = self._translated(formula)
        brief = tidy(whole)
        with contextlib.suppress(Rejected):
            # K plus a correction often reads best.
            own = self._translated(branch(self._kernel, region))
            brief = min(brief, own + tidy(whole - own), key=size)
        return (
            self._read(brief, formula)
            if self._has_parameters or size(brief) <= _LONGEST_READABLE
            else formula
        )

    def _antiderivatives(self, integrand: Term) -> list[Term]:
        """One for each choice of signs under its logarithms."""
        found = or_obstacle(any_primitive, self._integrand(integrand))
        if isinstance(found, Obstacle):
            return []
        logarithms = sorted((x for x in found.atoms(sympy.log) if x.has(s)), key=sympy.default_sort_key)
        choices = itertools.islice(itertools.product((1, -1), repeat=len(logarithms)), _MOST_SIGN_CHOICES)
        flips = (
            {x: sympy.log(sign * x.args[0]) for x, sign in zip(logarithms, signs, strict=True)}
            for signs in choices
        )
        return [read(proofs.text(found.xreplace(flip).xreplace({s: _V})), self._names) for flip in flips]

    def _read(self, suggestion: sympy.Expr, otherwise: Term) -> Term:
        try:
            return read(proofs.text(suggestion), self._names)
        except (ValueError, Rejected):
            return otherwise  # The suggestion is outside the checker's language, or past its limits.
