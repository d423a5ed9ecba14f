"""The recursive search for a construction: strategies propose steps, and the checker accepts one or none."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import sympy
from sympy.polys.polyerrors import BasePolynomialError

from workbench.checker.algebra.pieces import S, T, branch
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, signs
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.covariance.constructions import square_of
from workbench.checker.rules.covariance.identities import require_same
from workbench.checker.rules.covariance.square import is_diagonal
from workbench.continuum import proofs
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json, text
from workbench.continuum.validity.triangle import Triangle
from workbench.domains.covers import Span
from workbench.formulas.branches import choose
from workbench.formulas.constants import size
from workbench.formulas.vocabulary import s, t

MAX_WORK = 30_000  # nodes of the formulas that one search may test; twice what any kernel in the tests takes
_GROWTH = 4  # times the kernel's size, past which a part of it is taken to lead nowhere
_SMALL = 60  # nodes; a formula of this size is always looked at
_COST_OF_STRATEGIES = 10  # in numerical tests of the same formula
# How the checker, or the algebra that prepares a proposal, says that it cannot go on.
GIVING_UP = (
    Rejected,
    ArithmeticError,
    TypeError,
    ValueError,
    RecursionError,
    NotImplementedError,
    BasePolynomialError,
)
Strategy = Callable[["Prover", sympy.Expr], Iterable[Json]]


class Strategies(NamedTuple):
    """The `direct` ones take a formula apart. The `detours` rewrite it, and could go on for ever."""

    direct: Sequence[Strategy]
    detours: Sequence[Strategy]


class Repertoire(NamedTuple):
    covariance: Strategies
    variogram: Strategies


class Prover:
    """Finds steps for formulas that are meant for s < t in the `span`. `hints` say where formulas change.

    No chain of steps takes more than `detours` detours. The caller raises that number while nothing is found.
    """

    def __init__(
        self, problem: Problem, scope: Scope, span: Span, hints: Json, repertoire: Repertoire
    ) -> None:
        self.problem, self.span, self.hints, self.repertoire = problem, span, hints, repertoire
        self.square = square_of({"on": proofs.ends(span), **hints}, scope)
        self.trial = Triangle(problem.sample, span)
        self.detours = 0
        self._largest = _SMALL + _GROWTH * size(problem.kernel)
        self._found: dict[tuple[bool, sympy.Expr], Json] = {}
        self._failed_with: dict[tuple[bool, sympy.Expr], int] = {}

    def covariance_on(self, span: Span, formula: sympy.Expr) -> Json | None:
        """The same as `covariance` for another interval, without detours and out of the same budget."""
        other = Prover(self.problem, self.square.scope, span, self.hints, self.repertoire)
        other.trial.work = self.trial.work
        found = other.covariance(formula)
        self.trial.work = other.trial.work
        return found

    def covariance(self, formula: sympy.Expr) -> Json | None:
        """A step that the checker accepts as a covariance, and that equals the formula off the diagonal."""
        return self._search(formula, is_variogram=False)

    def variogram(self, formula: sympy.Expr) -> Json | None:
        return self._search(formula, is_variogram=True)

    def _search(self, formula: sympy.Expr, is_variogram: bool) -> Json | None:
        key = (is_variogram, formula)
        if key in self._found or self._failed_with.get(key, -1) >= self.detours:
            return self._found.get(key)
        # Set first, so that a strategy that comes back to the same formula finds nothing.
        self._failed_with[key] = self.detours
        is_plausible = self.trial.may_be_variogram if is_variogram else self.trial.may_be_covariance
        if self.trial.work > MAX_WORK or size(formula) > self._largest or not is_plausible(formula):
            return None
        self.trial.work += _COST_OF_STRATEGIES * size(formula)
        strategies = self.repertoire.variogram if is_variogram else self.repertoire.covariance
        found = self._first_accepted(formula, strategies.direct, is_variogram)
        if found is None and self.detours:
            self.detours -= 1
            found = self._first_accepted(formula, strategies.detours, is_variogram)
            self.detours += 1
        if found is not None:
            self._found[key] = found
        return found

    def _first_accepted(
        self, formula: sympy.Expr, strategies: Sequence[Strategy], is_variogram: bool
    ) -> Json | None:
        for strategy in strategies:
            with contextlib.suppress(*GIVING_UP):
                for step in strategy(self, formula):
                    if self.accepts(step, formula, is_variogram):
                        return step
        return None

    def accepts(self, step: Json, formula: sympy.Expr, is_variogram: bool) -> bool:
        """Whether the checker verifies the step, and that it builds the formula off the diagonal."""
        try:
            built = self.square.variogram(step) if is_variogram else self.square.covariance(step)
            off_diagonal = (region for region in self.square.pairs() if not is_diagonal(region))
            wanted = self.square.scope.formula(text(formula), "s", "t")
            require_same(built, wanted, off_diagonal, self.square.correlations)
        except GIVING_UP:
            return False
        return True

    def anchors(self) -> list[sympy.Expr]:
        """Times of the interval at which a process is likely to start, or to be pinned."""
        sample, (low, high) = self.problem.sample, self.span
        inside = [
            x for x in (sympy.S.Zero, *self.problem.pieces.cuts) if sample(low) < sample(x) < sample(high)
        ]
        return list(dict.fromkeys([low, high, *inside]))

    def above_diagonal(self, formula: sympy.Expr) -> sympy.Expr:
        """The formula for s < t: with the branches taken that hold throughout, and roots of products split."""
        chosen = choose(formula, self._lasting_sign)
        chosen = chosen.replace(sympy.acos, lambda x: sympy.pi / 2 - sympy.asin(x))
        return self.split_roots(chosen)

    def _lasting_sign(self, gate: sympy.Expr) -> int | None:
        if self.trial.sign(gate) is None:
            return None
        low, high = self.square.interval[:2]
        region = (*self.square.scope.region, (S, Segment(low, high)), (T, Segment(S, high)))
        try:
            possible = signs(branch(self.square.scope.formula(text(gate), "s", "t"), region), region)
        except GIVING_UP:
            return None
        return None if {-1, 1} <= possible else sum(possible)

    def split_roots(self, formula: sympy.Expr) -> sympy.Expr:
        """With fractional powers and logarithms of products taken factor by factor, each made positive."""

        def is_root(node: sympy.Basic) -> bool:
            return isinstance(node, sympy.log) or (
                node.is_Pow and not node.exp.is_Integer and not node.exp.has(s, t)
            )

        def split(root: sympy.Expr) -> sympy.Expr:
            powers = self._positive_factors(root.args[0])
            if powers is None:
                return root
            if isinstance(root, sympy.log):
                return sympy.Add(*(exponent * sympy.log(base) for base, exponent in powers))
            return sympy.Mul(*(base ** (exponent * root.exp) for base, exponent in powers))

        return formula.replace(is_root, split)

    def _positive_factors(self, product: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]] | None:
        powers = []
        for factor in sympy.Mul.make_args(product):
            base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
            if not (sign := self.trial.sign(base)):
                return None
            content, primitive = (sign * base).primitive() if base.is_Add else (sympy.S.One, sign * base)
            powers += [(x, exponent) for x in (content, primitive) if x != 1]
        return powers
