"""Which formula without branches a kernel has at a point, and the grid outside which that cannot change."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import flint
import sympy

from workbench.continuum.obstacles import Cause, Obstructed
from workbench.continuum.piecewise.cells import Sample, Segment, sign_of
from workbench.continuum.piecewise.gates import breaks, roots_in
from workbench.formulas.algebra import cancels
from workbench.formulas.branches import choose
from workbench.formulas.constants import HELD_PI
from workbench.formulas.evaluation import enclose
from workbench.formulas.vocabulary import s, t

_MOST_CUTS = 300
# One-sided formulas are read at this distance from a point. It lies far above the search's rounding errors.
BESIDE = 2.0**-300
_NEAR = 1024 * BESIDE


class Grid(NamedTuple):
    """Formulas change only at the cuts and where t - s is a shift: 0, a lag, or a sum of lags with signs."""

    cuts: tuple[sympy.Expr, ...]
    lags: tuple[sympy.Expr, ...]
    shifts: tuple[sympy.Expr, ...]

    def around(self, variable: sympy.Symbol) -> list[sympy.Expr]:
        """Where a formula may change in one time, while the other is the variable."""
        return [*self.cuts, *(variable + shift for shift in self.shifts)]


class Pieces:
    """The branches of a kernel's `expression`, at a `sample` of its parameters."""

    def __init__(self, expression: sympy.Expr, sample: Sample) -> None:
        self.expression, self.sample = expression, sample
        # A decision tree: each inner node is (gate, {sign: subtree}), and each leaf is a formula.
        self._tree: dict[int, Any] = {}
        self.cuts, self.lags, self.gates_in_parameters = breaks(expression)

    def formula(self, x: flint.arb, y: flint.arb) -> sympy.Expr:
        """The formula without branches that holds at s = x, t = y, with its roots of products split."""
        values = {**self.sample.values, s: x, t: y}
        found = self._tree.get(0)
        while isinstance(found, tuple):
            gate, subtrees = found
            found = subtrees.get(self._sign(gate, values))
        if found is not None:
            return found
        subtrees, last_sign = self._tree, 0

        def decide(gate: sympy.Expr) -> int:
            """The gate's sign here, which is also entered in the tree."""
            nonlocal subtrees, last_sign
            subtrees = subtrees.setdefault(last_sign, (gate, {}))[1]
            last_sign = self._sign(gate, values)
            return last_sign

        formula = _with_roots_split(choose(self.expression, decide), decide).xreplace({sympy.pi: HELD_PI})
        subtrees[last_sign] = formula
        return formula

    def _sign(self, gate: sympy.Expr, values: dict[sympy.Symbol, flint.arb]) -> int:
        """A tie is believed only on a cut or a lag. Anywhere else, the precision has run out."""
        if sign := sign_of(enclose(gate, values)):
            return sign
        gap = abs(values[t] - values[s])
        on_lag = gap < _NEAR or any(abs(gap - abs(self.sample(lag))) < _NEAR for lag in self.lags)
        on_cut = any(abs(values[x] - self.sample(cut)) < _NEAR for cut in self.cuts for x in (s, t))
        if on_lag or on_cut or cancels(gate) or (enclose(gate, values).is_zero() and not gate.is_Add):
            return 0
        raise Obstructed("two branches of the kernel are too close to tell apart")

    def grid(self, segments: Iterable[Any], longest_lag: sympy.Expr | None = None) -> Grid:
        """The cuts and lags that matter on the hull of the segments."""
        sample = self.sample
        ends = sample.sorted(end for segment in segments for end in segment[:2])
        hull, length = Segment(ends[0], ends[-1], True, True), ends[-1] - ends[0]
        lags = sample.sorted(lag * sample.sign(lag) for lag in self.lags if sample.sign(lag))
        lags = [lag for lag in lags if sample.order(lag, longest_lag or length) < 0]
        cuts = self._closure([*ends, *self.cuts], lags, hull)
        shifts = self._closure([sympy.S.Zero], lags, Segment(-length, length)) or (sympy.S.Zero,)
        return Grid(cuts, tuple(lags), shifts)

    def _closure(
        self, places: list[sympy.Expr], lags: list[sympy.Expr], within: Segment
    ) -> tuple[sympy.Expr, ...]:
        """All that is reached from the places by steps of a lag, either way, without leaving the segment."""
        found: set[sympy.Expr] = set()
        new = places
        while new := [
            x for x in dict.fromkeys(new) if x not in found and self.sample.holds(within, self.sample(x))
        ]:
            found.update(new)
            if lags and len(found) > _MOST_CUTS:
                raise Obstructed(
                    f"the kernel changes its formula at more than {_MOST_CUTS} points", Cause.TOO_LARGE
                )
            new = [x + sense * lag for x in new for lag in lags for sense in (1, -1)]
        # Of two spellings of one time, that of the caller is kept.
        in_order_of_preference = [
            *(x for x in places if x in found),
            *sorted(found, key=sympy.default_sort_key),
        ]
        return tuple(self.sample.sorted(in_order_of_preference))


def _with_roots_split(formula: sympy.Expr, decide: Callable[[sympy.Expr], int]) -> sympy.Expr:
    """Each (xy)^r as |x|^r |y|^r, and likewise each logarithm, with the signs of x and y that `decide` gives."""
    split = {}
    for root in sorted(roots_in(formula), key=sympy.default_sort_key):
        if not (factors := _factors_in_one_time_each(root.args[0])):
            continue
        signs = [decide(base) for base, _ in factors]
        negatives = sum(exponent for (_, exponent), sign in zip(factors, signs, strict=True) if sign < 0)
        if 0 in signs or negatives % 2:
            continue  # The root is 0 here, or is not real.
        moduli = [(sign * base, exponent) for (base, exponent), sign in zip(factors, signs, strict=True)]
        if root.is_Pow:
            split[root] = sympy.Mul(*(base ** (exponent * root.exp) for base, exponent in moduli))
        else:
            split[root] = sympy.Add(*(exponent * sympy.log(base) for base, exponent in moduli))
    return formula.xreplace(split)


@functools.lru_cache(maxsize=5000)
def _factors_in_one_time_each(product: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """Bases with whole exponents, if the formula is a product of several that each hold at most one time."""
    factors: list[sympy.Expr] = []
    for factor in sympy.Mul.make_args(product):
        is_polynomial = factor.is_Add and factor.is_polynomial(s, t)
        factors += sympy.Mul.make_args(sympy.factor(factor)) if is_polynomial else [factor]
    powers = [x.args if x.is_Pow and x.exp.is_Integer else (x, sympy.S.One) for x in factors]
    is_separable = not any(base.has(s) and base.has(t) for base, _ in powers)
    in_time = [base for base, _ in powers if base.has(s, t)]
    return powers if is_separable and len(in_time) > 1 else []
