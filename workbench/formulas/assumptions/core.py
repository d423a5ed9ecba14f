"""What is assumed of parameters and symbolic ends, as nested bounds: each symbol's rest on earlier ones."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import sympy

from workbench.errors import InputError
from workbench.formulas.assumptions.bounds import Bound, Fact, possible_signs
from workbench.formulas.assumptions.elimination import Contradiction, NotNested, nested_bounds
from workbench.formulas.assumptions.samples import Values, central, on_boundary, spread
from workbench.formulas.printing import readable
from workbench.formulas.reader import Reader

MAX_PARAMETERS = 40
_DEEPEST_SPLIT = 12  # of cases within cases; linear inequalities in a few symbols need two or three
Assume: TypeAlias = "str | sympy.Basic | Iterable[str | sympy.Basic] | Assumptions | None"


class Case(NamedTuple):
    """The parameter values that satisfy `condition`, at which an expression has this `sign`.

    `values` gives the symbols that the case fixes, in terms of the others, of which `assumptions` speaks.
    """

    sign: int
    condition: sympy.Basic
    assumptions: "Assumptions"
    values: Values


@dataclass(frozen=True)
class Assumptions:
    """Parameters and the inequalities between them.

    >>> known = Assumptions.read("0 < a < b < 1, θ > 0")
    >>> a, b, θ = known.symbols
    >>> known.sign(1 - a), known.sign(a - θ), str(known)
    (1, None, '0 < a < 1, a < b < 1, 0 < θ')
    """

    symbols: tuple[sympy.Symbol, ...] = ()
    facts: tuple[Fact, ...] = ()

    @classmethod
    def read(cls, assume: Assume, symbols: Iterable[sympy.Symbol] = ()) -> "Assumptions":
        """From inequalities and bare names, as text or SymPy, and from what `symbols` say of themselves."""
        result = cls()
        for symbol in sorted(symbols, key=str):
            result = result._joined(cls((symbol,), _own_facts(symbol)))
        if isinstance(assume, Assumptions):
            return result & assume
        for item in [assume] if isinstance(assume, str | sympy.Basic) else assume or []:
            for statement in _statements(item) if isinstance(item, str) else [item]:
                parts = statement.args if isinstance(statement, sympy.And) else [statement]
                named = statement.free_symbols
                order = sorted(
                    named, key=lambda x: (item.find(x.name) if isinstance(item, str) else 0, x.name)
                )
                facts = [fact for part in parts if not part.is_Symbol for fact in _as_facts(part)]
                facts += [fact for symbol in order for fact in _own_facts(symbol)]
                result = result._joined(cls(tuple(order), tuple(facts)))
        return cls() & result

    def __and__(self, other: "Assumptions") -> "Assumptions":
        result = self._joined(other)
        result.bounds  # noqa: B018 (contradictions are refused at once)
        return result

    def _joined(self, other: "Assumptions") -> "Assumptions":
        """Both sets of facts, with symbols of the same name taken for one."""
        names = {symbol.name for symbol in self.symbols}
        symbols = (*self.symbols, *(symbol for symbol in other.symbols if symbol.name not in names))
        if reserved := [
            x.name for x in symbols if x.name in ("s", "t") or not x.name.isidentifier() or x.name[0] == "_"
        ]:
            raise InputError(f"{reserved[0]!r} cannot be the name of a parameter")
        if len(symbols) > MAX_PARAMETERS or len({symbol.name for symbol in symbols}) < len(symbols):
            raise InputError(f"parameters need different names, and at most {MAX_PARAMETERS} are supported")
        adopt = Assumptions(symbols).adopt
        facts = (*self.facts, *(Fact(adopt(margin), strict) for margin, strict in other.facts))
        return Assumptions(symbols, tuple(dict.fromkeys(facts)))

    def __str__(self) -> str:
        return ", ".join(map(str, self.bounds))

    def adopt(self, expression: sympy.Expr) -> sympy.Expr:
        """The expression in our own symbols, where it has others of the same names."""
        own = {symbol.name: symbol for symbol in self.symbols}
        renamed = {x: own[x.name] for x in expression.free_symbols if own.get(x.name, x) != x}
        return expression.xreplace(renamed) if renamed else expression

    def given(self, values: dict[sympy.Symbol, sympy.Expr]) -> "Assumptions":
        """What is still assumed once some symbols have values, which must satisfy the assumptions."""
        try:
            return Assumptions() & self._with(values)
        except Contradiction:
            shown = ", ".join(f"{symbol} = {value}" for symbol, value in values.items())
            raise InputError(f"{shown} is outside what is assumed: {self}") from None

    @functools.cached_property
    def bounds(self) -> tuple[Bound, ...]:
        """Ranges that allow exactly the assumed values. Their order may differ from that of `symbols`."""
        return nested_bounds(self.symbols, self.facts)

    def sign(self, expression: sympy.Expr) -> int | None:
        """The sign for all allowed values of the symbols, if that can be shown."""
        possible = self.signs(expression)
        return min(possible) if len(possible) == 1 else None

    def signs(self, expression: sympy.Expr) -> frozenset[int]:
        """A set that holds every sign which the expression takes at allowed values."""
        return possible_signs(expression, self.bounds)

    def cases(self, expression: sympy.Expr) -> list[Case]:
        """The allowed values, parted by the sign of an expression that is linear in the parameters.

        The cases are disjoint, none is empty, and together they hold exactly the allowed values. One sign may
        take several cases. Other expressions are parted where that is possible, and refused otherwise.

        >>> known = Assumptions.read("2/5 < w < 3/5")
        >>> for case in known.cases(2 * known.symbols[0] - 1):
        ...     print(case.sign, case.condition, case.values or case.assumptions, sep="; ")
        -1; w < 1/2; 2/5 < w < 1/2
        0; Eq(w, 1/2); {w: 1/2}
        1; w > 1/2; 1/2 < w < 3/5
        """
        if (sign := self.sign(expression)) is not None:
            return [Case(sign, sympy.true, self, {})]
        return list(self._parted(self.adopt(expression), _DEEPEST_SPLIT))

    def _parted(self, expression: sympy.Expr, depth: int) -> Iterator[Case]:
        """The cases of the three signs. The facts need not have nested bounds yet."""
        parts: list[tuple[Assumptions, Values]]
        for sign in (-1, 0, 1):
            if sign:
                narrowed = Assumptions(self.symbols, (*self.facts, Fact(sign * expression, True)))
                parts = [(narrowed, {})]
            else:
                parts = [(self._with(values), values) for values in self._zeros(expression)]
            for narrowed, values in parts:
                condition = sympy.Eq(*values.copy().popitem()) if values else _inequality(expression, sign)
                for case in narrowed._nested(depth):
                    both = sympy.And(condition, case.condition)
                    yield Case(sign, both, case.assumptions, _composed(values, case.values))

    def _nested(self, depth: int) -> Iterator[Case]:
        """The allowed values as cases that have nested bounds, none of them a single point. Signs are void."""
        try:
            bounds = self.bounds
        except Contradiction:
            return
        except NotNested as failure:
            if failure.undecided is None or not depth:
                raise
            yield from self._parted(failure.undecided, depth - 1)
            return
        fixed = next(({x.symbol: x.low} for x in bounds if x.low is not None and x.low == x.high), None)
        if fixed is None:
            yield Case(0, sympy.true, self, {})
        else:
            for case in self._with(fixed)._nested(depth):
                yield case._replace(values=_composed(fixed, case.values))

    def _zeros(self, expression: sympy.Expr) -> list[Values]:
        """The solutions of expression = 0, each as the value of one symbol."""
        for symbol in reversed(self.symbols):
            polynomial = expression.as_poly(symbol)
            if polynomial is None or polynomial.degree() < 1 or not polynomial.LC().is_number:
                continue
            if polynomial.degree() == 1:
                return [{symbol: sympy.expand(-polynomial.TC() / polynomial.LC())}]
            if all(coefficient.is_Rational for coefficient in polynomial.coeffs()):
                return [{symbol: root} for root in dict.fromkeys(polynomial.real_roots())]
        raise InputError(
            f"cannot part the values of the parameters by the sign of {readable(expression):.80}"
        )

    def _with(self, values: Values) -> "Assumptions":
        """The facts with values put in for some symbols; nothing is checked."""
        facts = tuple(Fact(sympy.expand(margin.xreplace(values)), strict) for margin, strict in self.facts)
        return Assumptions(tuple(x for x in self.symbols if x not in values), facts)

    def near_sample(self) -> "Assumptions":
        """A tiny box around the usual sample."""
        reach = sympy.Rational(1, 10**25)
        facts = (
            Fact(reach + sense * (x - value), True) for x, value in self.sample().items() for sense in (1, -1)
        )
        return Assumptions(self.symbols, tuple(facts))

    def sample(self, seed: int = 0, denominator: int = 9973) -> Values:
        """Allowed values of all symbols. A large denominator makes coincidences unlikely."""
        return central(self.bounds, seed, denominator)

    def generic_sample(self, seed: int = 0) -> Values:
        """Short allowed values that are no special case, as H = 1/2 or an exponent 1 would be.

        >>> Assumptions.read("0 < H < 1, p > 0").generic_sample()
        {H: 3/7, p: 12/11}
        """
        return central(self.bounds, seed, None)

    def boundary_samples(self, count: int = 32) -> list[Values]:
        """At most `count` allowed values at closed ends, and then at corners.

        >>> Assumptions.read("0 <= a <= b <= 1").boundary_samples()[:2]
        [{a: 0, b: 3/7}, {a: 1, b: 1}]
        """
        return _distinct(on_boundary(self.bounds), count)

    def spread_samples(self, count: int = 11) -> list[Values]:
        """At most `count` allowed values from all over the ranges, the tamest first.

        >>> Assumptions.read("θ > 0").spread_samples(3)
        [{θ: 3/4}, {θ: 6}, {θ: 1/6}]
        """
        return _distinct(spread(self.bounds), count)


def _distinct(candidates: Iterator[Values], count: int) -> list[Values]:
    return [dict(x) for x in dict.fromkeys(tuple(x.items()) for x in itertools.islice(candidates, count))]


def _composed(first: Values, then: Values) -> Values:
    return {symbol: sympy.expand(value.xreplace(then)) for symbol, value in first.items()} | then


def _inequality(expression: sympy.Expr, sign: int) -> sympy.Basic:
    """That the expression has this sign, as in w < 1/2 rather than 2w - 1 < 0."""
    constant, rest = expression.as_independent(*expression.free_symbols, as_Add=True)
    scale, rest = rest.as_content_primitive()
    return sympy.Rel(rest, -constant / scale, ">" if sign > 0 else "<").canonical


def _statements(text: str) -> list[sympy.Basic]:
    if not text.strip():
        return []
    # Here e and E name parameters, not Euler's number.
    reader = Reader(text.replace(" is real", ""), sympy.symbols("e E", real=True), free=True)
    nodes = reader.tree.parts if reader.tree.kind == "list" else [reader.tree]
    return [
        reader.value(node)
        if node.kind == "name" and node.value not in ("True", "False")
        else reader.condition(node)
        for node in nodes
    ]


def _as_facts(statement: sympy.Basic) -> list[Fact]:
    if statement is sympy.true:
        return []
    if statement is sympy.false:
        raise InputError("the assumptions contradict each other")
    if not statement.is_Relational or statement.rel_op in ("==", "!="):
        raise InputError(f"cannot assume {statement}: use inequalities such as 0 < a < b < 1")
    strict = statement.rel_op in ("<", ">")
    if isinstance(statement.lts, sympy.Abs):
        return [Fact(statement.gts + sense * statement.lts.args[0], strict) for sense in (1, -1)]
    return [Fact(statement.gts - statement.lts, strict)]


def _own_facts(symbol: sympy.Symbol) -> tuple[Fact, ...]:
    if symbol.is_integer or symbol.is_real is False:
        raise InputError(f"the parameter {symbol} must range over real numbers")
    if symbol.is_nonnegative or symbol.is_nonpositive:
        return (Fact(symbol if symbol.is_nonnegative else -symbol, symbol.is_zero is False),)
    return ()
