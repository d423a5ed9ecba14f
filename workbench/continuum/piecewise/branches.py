"""Where a kernel changes its formula, and which formula holds at a point."""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

import flint
import sympy

from workbench.continuum.piecewise.cells import NoClosedForm, Sample, Segment, sign_of
from workbench.formulas.algebra import cancels, factored
from workbench.formulas.branches import choose, has_branches
from workbench.formulas.constants import HELD_PI
from workbench.formulas.evaluation import enclose
from workbench.formulas.vocabulary import BRANCHING, s, t

_MOST_CUTS = 300
_MOST_FORMS = 256
_NEAR = 2.0**-290


class Grid(NamedTuple):
    """Formulas change only at the cuts and where t - s is a shift: 0, a lag, or a sum of lags with signs."""

    cuts: tuple[sympy.Expr, ...]
    lags: tuple[sympy.Expr, ...]
    shifts: tuple[sympy.Expr, ...]

    def around(self, variable: sympy.Symbol) -> list[sympy.Expr]:
        return [*self.cuts, *(variable + shift for shift in self.shifts)]


class Pieces:
    def __init__(self, expression: sympy.Expr, sample: Sample) -> None:
        self.expression, self.sample = expression, sample
        # A decision tree: each inner node is (gate, {sign: subtree}), and each leaf is a formula.
        self._tree: dict[int, Any] = {}
        self.cuts, self.lags = breaks(expression)

    def formula(self, x: flint.arb, y: flint.arb) -> sympy.Expr:
        """The formula without branches that holds at s = x, t = y."""
        values = {**self.sample.values, s: x, t: y}
        found = self._tree.get(0)
        while isinstance(found, tuple):
            found = found[1].get(self._sign(found[0], values))
        if found is not None:
            return found
        node, key = self._tree, 0

        def decide(gate: sympy.Expr) -> int:
            nonlocal node, key
            node, key = node.setdefault(key, (gate, {}))[1], self._sign(gate, values)
            return key

        formula = choose(self.expression, decide).xreplace({sympy.pi: HELD_PI})
        node[key] = formula
        return formula

    def _sign(self, gate: sympy.Expr, values: dict[sympy.Symbol, flint.arb]) -> int:
        """A tie is believed only on a cut or a lag. Anywhere else, the precision has run out."""
        if sign := sign_of(enclose(gate, values)):
            return sign
        gap = abs(values[t] - values[s])
        on_lag = gap < _NEAR or any(abs(gap - abs(self.sample(lag))) < _NEAR for lag in self.lags)
        if on_lag or any(abs(values[x] - self.sample(cut)) < _NEAR for cut in self.cuts for x in (s, t)):
            return 0
        if cancels(gate) or (enclose(gate, values).is_zero() and not gate.is_Add):
            return 0
        raise NoClosedForm("two branches of the kernel are too close to tell apart")

    def grid(self, segments: Iterable[Any], longest_lag: sympy.Expr | None = None) -> Grid:
        """The cuts and lags that matter on the hull of the segments."""
        sample = self.sample
        ends = sample.sorted(end for segment in segments for end in segment[:2])
        hull, length = Segment(ends[0], ends[-1], True, True), ends[-1] - ends[0]
        lags = sample.sorted(lag * sign_of(sample(lag)) for lag in self.lags if sign_of(sample(lag)))
        lags = [lag for lag in lags if sample.order(lag, longest_lag or length) < 0]
        cuts = self._closure([*ends, *self.cuts], lags, hull)
        return Grid(
            cuts,
            tuple(lags),
            self._closure([sympy.S.Zero], lags, Segment(-length, length)) or (sympy.S.Zero,),
        )

    def _closure(
        self, places: list[sympy.Expr], lags: list[sympy.Expr], within: Segment
    ) -> tuple[sympy.Expr, ...]:
        found: set[sympy.Expr] = set()
        new = places
        while new := [
            x for x in dict.fromkeys(new) if x not in found and self.sample.holds(within, self.sample(x))
        ]:
            found.update(new)
            if lags and len(found) > _MOST_CUTS:
                raise NoClosedForm(f"the kernel changes its formula at more than {_MOST_CUTS} points")
            new = [x + sense * lag for x in new for lag in lags for sense in (1, -1)]
        return tuple(
            self.sample.sorted(
                [*(x for x in places if x in found), *sorted(found, key=sympy.default_sort_key)]
            )
        )


def breaks(expression: sympy.Expr) -> tuple[list[sympy.Expr], list[sympy.Expr]]:
    """The times and the lags at which some gate of the formula may change sign."""
    cuts, lags = [], []
    forms = {form for gate in _gates(expression) for form in _forms(gate)}
    for form in sorted(forms, key=sympy.default_sort_key):
        for factor in sympy.Mul.make_args(form if _is_linear(form) else factored(form)):
            factor = factor.base if factor.is_Pow and factor.exp.is_number else factor
            times = factor.free_symbols & {s, t}
            if len(times) == 1:
                cuts += _roots(factor, *times)
            elif times and _is_linear(factor) and factor.diff(s) + factor.diff(t) == 0:
                lags.append(sympy.expand(factor.xreplace({s: 0, t: 0}) / factor.diff(s)))
    return cuts, lags


def poles(expression: sympy.Expr) -> list[sympy.Expr]:
    """Times at which a denominator vanishes on the diagonal."""
    below = [x.base for x in expression.atoms(sympy.Pow) if x.exp.is_negative]
    below += [sympy.cos(x.args[0]) for x in expression.atoms(sympy.tan)]
    diagonals = (
        form.xreplace({t: s}) for x in sorted(below, key=sympy.default_sort_key) for form in _forms(x)
    )
    factors = (x.base if x.is_Pow else x for form in diagonals for x in sympy.Mul.make_args(form))
    return [root for factor in dict.fromkeys(factors) if factor.has(s) for root in _roots(factor, s)]


def _gates(expression: sympy.Expr) -> set[sympy.Expr]:
    gates = {relation.lhs - relation.rhs for relation in expression.atoms(sympy.core.relational.Relational)}
    for node in expression.atoms(*BRANCHING):
        if isinstance(node, sympy.Min | sympy.Max):
            gates.update(a - b for a, b in itertools.combinations(node.args, 2))
        elif not isinstance(node, sympy.Piecewise):
            gates.add(node.args[0])
    # A root or a logarithm is not smooth where its argument vanishes.
    return gates | {
        power.base
        for power in expression.atoms(sympy.Pow)
        if not power.exp.is_Integer and _is_linear(power.base)
    }


def _forms(node: sympy.Expr) -> set[sympy.Expr]:
    """Every formula without branches that the node may come to."""
    if not has_branches(node):
        return {node}
    if isinstance(node, sympy.Min | sympy.Max):
        return set().union(*map(_forms, node.args))
    if isinstance(node, sympy.Piecewise):
        return set().union(*(_forms(formula) for formula, _ in node.args))
    if isinstance(node, sympy.Abs):
        return {sense * form for form in _forms(node.args[0]) for sense in (1, -1)}
    if isinstance(node, BRANCHING):
        return {sympy.S.NegativeOne, sympy.S.Zero, sympy.S.One}
    choices = itertools.islice(itertools.product(*map(_forms, node.args)), _MOST_FORMS)
    return {node.func(*choice) for choice in choices}


def _is_linear(form: sympy.Expr) -> bool:
    return not has_branches(form) and all(
        term.as_independent(s, t, as_Add=False)[1] in (s, t, 1) for term in sympy.Add.make_args(form)
    )


def _roots(factor: sympy.Expr, time: sympy.Symbol) -> list[sympy.Expr]:
    if _is_linear(factor):
        return [sympy.expand(-factor.xreplace({time: 0}) / factor.diff(time))]
    if factor.is_positive or not (factor.is_Add or isinstance(factor, sympy.sin | sympy.cos)):
        return []
    try:
        return [
            root
            for root in sympy.solve(factor, time, cubics=False, quartics=False)
            if root.is_real and not root.has(sympy.CRootOf, sympy.LambertW, sympy.I)
        ]
    except (NotImplementedError, TypeError):
        return []
