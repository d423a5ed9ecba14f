"""What is assumed of parameters and symbolic ends, as nested bounds: each symbol's rest on earlier ones."""

import ast
import functools
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import sympy

from workbench.errors import InputError
from workbench.formulas.algebra import tidy
from workbench.formulas.decisions import sign
from workbench.formulas.printing import latex, readable
from workbench.formulas.reader import Reader

MAX_PARAMETERS = 40
Assume: TypeAlias = "str | sympy.Basic | Iterable[str | sympy.Basic] | Assumptions | None"


class Fact(NamedTuple):
    """margin > 0, or margin ≥ 0 if not strict."""

    margin: sympy.Expr
    strict: bool


@dataclass(frozen=True)
class Bound:
    symbol: sympy.Symbol
    low: sympy.Expr | None = None
    high: sympy.Expr | None = None
    has_low: bool = False
    has_high: bool = False

    def __str__(self) -> str:
        return self._written(readable, "≤", " is real")

    def latex(self) -> str:
        return self._written(latex, "\\le", " \\text{ is real}")

    def _written(self, show: Callable[[sympy.Expr], str], weak: str, unbounded: str) -> str:
        below = "" if self.low is None else f"{show(self.low)} {weak if self.has_low else '<'} "
        above = "" if self.high is None else f" {weak if self.has_high else '<'} {show(self.high)}"
        return below + show(self.symbol) + (above if above or below else unbounded)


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
            result &= cls((symbol,), _own_facts(symbol))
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
                result &= cls(tuple(order), (*facts, *(fact for x in order for fact in _own_facts(x))))
        return result

    def __and__(self, other: "Assumptions") -> "Assumptions":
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
        result = Assumptions(symbols, tuple(dict.fromkeys(facts)))
        result.bounds  # noqa: B018 (contradictions are refused at once)
        return result

    def __str__(self) -> str:
        return ", ".join(map(str, self.bounds))

    def adopt(self, expression: sympy.Expr) -> sympy.Expr:
        """The expression in our own symbols, where it has others of the same names."""
        own = {symbol.name: symbol for symbol in self.symbols}
        renamed = {x: own[x.name] for x in expression.free_symbols if own.get(x.name, x) != x}
        return expression.xreplace(renamed) if renamed else expression

    def given(self, values: dict[sympy.Symbol, sympy.Expr]) -> "Assumptions":
        """What is still assumed once some symbols have values, which must satisfy the assumptions."""
        facts = tuple(Fact(margin.xreplace(values), strict) for margin, strict in self.facts)
        try:
            return Assumptions() & Assumptions(tuple(x for x in self.symbols if x not in values), facts)
        except InputError:
            shown = ", ".join(f"{symbol} = {value}" for symbol, value in values.items())
            raise InputError(f"{shown} is outside what is assumed: {self}") from None

    @functools.cached_property
    def bounds(self) -> tuple[Bound, ...]:
        facts, limits = list(self.facts), []
        for symbol in reversed(self.symbols):
            lows, highs, facts = _solve_for(symbol, facts)
            # What makes room for this symbol is assumed of the earlier ones (Fourier and Motzkin).
            room = [Fact(high - low, True) for low, _ in lows for high, _ in highs]
            facts = list(dict.fromkeys(facts + room))
            limits.append((symbol, lows, highs))
        if any(sign(margin) not in ((1,) if strict else (0, 1)) for margin, strict in facts):
            raise InputError("the assumptions contradict each other")
        bounds: tuple[Bound, ...] = ()
        for symbol, lows, highs in reversed(limits):
            (low, has_low), (high, has_high) = _tightest(lows, 1, bounds), _tightest(highs, -1, bounds)
            bounds += (Bound(symbol, low, high, has_low, has_high),)
        return bounds

    def sign(self, expression: sympy.Expr) -> int | None:
        """The sign for all allowed values of the symbols, if that can be shown."""
        possible = _signs(expression, self.bounds)
        return next(iter(possible)) if len(possible) == 1 else None

    def near_sample(self) -> "Assumptions":
        """A tiny box around the usual sample."""
        reach = sympy.Rational(1, 10**25)
        facts = (
            Fact(reach + sense * (x - value), True) for x, value in self.sample().items() for sense in (1, -1)
        )
        return Assumptions(self.symbols, tuple(facts))

    def sample(self, seed: int = 0, denominator: int = 9973) -> dict[sympy.Symbol, sympy.Expr]:
        """Allowed values of all symbols. A large denominator makes coincidences unlikely."""
        draws = random.Random(seed)
        values: dict[sympy.Symbol, sympy.Expr] = {}
        for bound in self.bounds:
            share = sympy.Rational(draws.randint(denominator // 4 + 1, denominator * 2 // 3), denominator)
            low, high = (None if end is None else end.xreplace(values) for end in (bound.low, bound.high))
            if low is not None and high is not None:
                values[bound.symbol] = low + share * (high - low)
            else:
                values[bound.symbol] = 2 * share + (low or 0) if high is None else high - 2 * share
        return values


def _statements(text: str) -> list[sympy.Basic]:
    if not text.strip():
        return []
    reader = Reader(text.replace(" is real", ""), (), free=True)
    nodes = reader.tree.elts if isinstance(reader.tree, ast.Tuple) else [reader.tree]
    for node in ast.walk(reader.tree):
        if isinstance(node, ast.Name) and node.id in ("e", "E"):
            reader.symbols[node.id] = sympy.Symbol(node.id, real=True)
    return [reader.value(node) if isinstance(node, ast.Name) else reader.condition(node) for node in nodes]


def _as_facts(statement: sympy.Basic) -> list[Fact]:
    if statement is sympy.true:
        return []
    if statement is sympy.false:
        raise InputError("the assumptions contradict each other")
    if not statement.is_Relational or statement.rel_op in ("==", "!="):
        raise InputError(f"cannot assume {statement}: use inequalities such as 0 < a < b < 1")
    return [Fact(statement.gts - statement.lts, statement.rel_op in ("<", ">"))]


def _own_facts(symbol: sympy.Symbol) -> tuple[Fact, ...]:
    if symbol.is_integer or symbol.is_real is False:
        raise InputError(f"the parameter {symbol} must range over real numbers")
    if symbol.is_nonnegative or symbol.is_nonpositive:
        return (Fact(symbol if symbol.is_nonnegative else -symbol, symbol.is_zero is False),)
    return ()


def _solve_for(symbol: sympy.Symbol, facts: list[Fact]) -> tuple[list[Fact], list[Fact], list[Fact]]:
    """Lower limits, upper limits, and the facts that do not involve the symbol."""
    lows: list[Fact] = []
    highs: list[Fact] = []
    others: list[Fact] = []
    for margin, strict in facts:
        if not margin.has(symbol):
            others.append(Fact(margin, strict))
            continue
        slope = margin.diff(symbol)
        if not slope.is_number or not sign(slope):
            raise InputError(f"cannot assume {readable(margin)} > 0: it must be linear in {symbol}")
        (lows if sign(slope) == 1 else highs).append(Fact(sympy.expand(symbol - margin / slope), strict))
    return lows, highs, others


def _tightest(limits: list[Fact], sense: int, earlier: tuple[Bound, ...]) -> tuple[sympy.Expr | None, bool]:
    if not limits:
        return None, False
    for limit, strict in sorted(limits, key=lambda fact: not fact.strict):
        allowed = [{1} if other.strict and not strict else {0, 1} for other in limits]
        if all(
            _signs(sense * (limit - other.margin), earlier) <= ok
            for other, ok in zip(limits, allowed, strict=True)
        ):
            return limit, not strict
    shown = " and ".join(readable(limit) for limit, _ in limits[:2])
    raise InputError(f"the assumptions do not say which of {shown} is larger: write them as one chain")


@functools.lru_cache(maxsize=20_000)
def _signs(expression: sympy.Expr, bounds: tuple[Bound, ...]) -> frozenset[int]:
    """The signs that the expression may take: a linear one is judged by its values at the ends."""
    present = [index for index, bound in enumerate(bounds) if bound.symbol in expression.free_symbols]
    slope = expression.diff(bounds[present[-1]].symbol) if present else None
    if slope is None or slope.has(bounds[present[-1]].symbol):
        known = sign(expression)
        return frozenset((-1, 0, 1) if known is None else (known,))
    bound, earlier = bounds[present[-1]], bounds[: present[-1]]
    if bound.low is None and bound.high is None:
        return frozenset((-1, 0, 1))
    low, high = (
        _signs(sense * slope if end is None else tidy(expression.xreplace({bound.symbol: end})), earlier)
        for sense, end in ((-1, bound.low), (1, bound.high))
    )
    vanishes = (
        0 in low & high
        or {-1, 1} <= low | high
        or (bound.has_low and 0 in low)
        or (bound.has_high and 0 in high)
    )
    return (low | high) - {0} | ({0} if vanishes else set())
