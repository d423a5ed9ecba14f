"""The checker's formulas and regions, written in SymPy. Nothing is rearranged on the way."""

from collections.abc import Iterable, Mapping

import sympy

from workbench.checker.algebra import signs
from workbench.checker.algebra.terms import Term, named_within, node
from workbench.checker.rules.closed_forms.regions import Row
from workbench.continuum.closed_forms.regions import Region, mirrored
from workbench.continuum.piecewise.cells import Segment
from workbench.continuum.problem import Problem
from workbench.formulas.constants import Constant
from workbench.formulas.special import hypergeometric
from workbench.formulas.vocabulary import s, t

# Past this many names, their definitions are not printed, and SymPy is spared from sorting their terms.
MOST_DEFINITIONS_SHOWN = 12


class Translator:
    """`symbols` says what each of the checker's names stands for, and `pi` how to write π."""

    def __init__(self, symbols: Mapping[str, sympy.Expr], pi: sympy.Expr = sympy.pi) -> None:
        self._symbols, self._pi = symbols, pi
        self._known: dict[Term, sympy.Expr] = {}
        self._evaluate = True

    def name_constants(self, formulas: Iterable[Term], numbers: Iterable[int]) -> None:
        """Give the named constants of these formulas the next numbers, each after those that it uses."""
        constants = named_within(node("list", *formulas), self._known)
        self._evaluate = len(constants) <= MOST_DEFINITIONS_SHOWN
        for constant, number in zip(constants, numbers, strict=False):
            self._known[constant] = Constant(self(constant.args[0]), number)
        self._evaluate = True

    def __call__(self, term: Term) -> sympy.Expr:
        if term not in self._known:
            self._known[term] = self._translated(term)
        return self._known[term]

    def segment(self, segment: signs.Segment) -> Segment:
        return Segment(self(segment.low), self(segment.high), segment.has_low, segment.has_high)

    def _translated(self, term: Term) -> sympy.Expr:
        parts = [self(part) for part in term.args]
        match term.op:
            case "number":
                return sympy.Rational(int(term.value.numerator), int(term.value.denominator))
            case "symbol":
                return self._symbols[term.value]
            case "pi":
                return self._pi
            case "named":
                return parts[0]
            case "root":
                index, coefficients = term.value
                return sympy.CRootOf(sympy.Poly(coefficients[::-1], sympy.Symbol("x")), index)
            case "add" | "mul":
                kind = sympy.Add if term.op == "add" else sympy.Mul
                return (
                    kind(*parts)
                    if self._evaluate or not _holds_a_name(term)
                    else kind._from_args(tuple(parts), True)
                )
            case "pow":
                return parts[0] ** parts[1]
        if term.op.startswith("hyp"):
            upper_count = int(term.op[3])
            return hypergeometric(parts[:upper_count], parts[upper_count:-1], parts[-1])
        return getattr(sympy, term.op)(*parts)


def _holds_a_name(term: Term) -> bool:
    return term.op == "named" or any(map(_holds_a_name, term.args))


def parameters_of(problem: Problem) -> dict[str, sympy.Expr]:
    return {symbol.name: symbol for symbol in problem.known.symbols}


def regions_of(
    rows: list[Row], kernel: Term, problem: Problem, numbers: Iterable[int] | None = None
) -> list[Region]:
    """In the checker's rows s is the added time; in a region it is the earlier. With no `numbers`, none is named."""
    translated = Translator({**parameters_of(problem), "s": t, "t": s})
    if numbers is not None:
        formulas = (
            formula for row in rows for _, formula in row.patches if formula and formula is not kernel
        )
        translated.name_constants(formulas, numbers)
    regions = []
    for later, patches in rows:
        for earlier, formula in patches:
            expression = (
                None if formula is None else problem.kernel if formula is kernel else translated(formula)
            )
            old, new = translated.segment(earlier), translated.segment(later)
            sample = problem.sample.inside(t, new).inside(s, old)
            if sample(s) > sample(t):
                # A join of a junction tree may add times before those that were there.
                old = old._replace(low=mirrored(old.low), high=mirrored(old.high))
                is_own = formula is not None and formula is not kernel
                regions.append(Region(new, old, mirrored(expression) if is_own else expression))
            else:
                regions.append(Region(old, new, expression))
    return regions
