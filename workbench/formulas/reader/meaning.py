"""The formula or the condition that a syntax tree stands for."""

import difflib
import itertools
import keyword
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import sympy

from workbench.errors import InputError
from workbench.formulas.branches import substitute
from workbench.formulas.magnitudes import check_number, decimal_value
from workbench.formulas.reader.grammar import MAX_DEPTH, Node, Parser
from workbench.formulas.reader.names import INFINITIES, OF_TREES, OF_VALUES, RELATIONS, resolved, spelled_out
from workbench.formulas.reader.tokens import Token, bound_names, tokens
from workbench.formulas.vocabulary import CONSTANTS, LAG, check_vocabulary, s, t, takes

MAX_WRITTEN_TERMS = 200
# A named kernel makes its formula from the values given by position and by name.
NamedKernel = Callable[[list[sympy.Expr], dict[str, sympy.Expr]], sympy.Expr]
_TRUTHS = {"True": sympy.true, "otherwise": sympy.true, "else": sympy.true, "False": sympy.false}


class Reader:
    """One text, in which the given symbols may be named. With `free`, any other name is a real symbol.

    `symbols` may map names to what they stand for. `kernels` are named formulas, as in matern(nu=1).
    """

    def __init__(
        self,
        text: str,
        symbols: Iterable[sympy.Symbol] | Mapping[str, sympy.Expr],
        free: bool = False,
        kernels: Mapping[str, NamedKernel] | None = None,
    ) -> None:
        self.text, self.free, self.kernels = text, free, kernels or {}
        self.symbols = dict(symbols) if isinstance(symbols, Mapping) else {str(x): x for x in symbols}
        self._written_terms = 0
        try:
            self.tree = Parser(text, list(self._tokens()), self.symbols, self.kernels, free).whole()
        except RecursionError:
            raise InputError(f"the formula is nested deeper than the limit of {MAX_DEPTH}") from None

    def _tokens(self) -> Iterator[Token]:
        found = tokens(self.text)
        known = {*self.symbols, *bound_names(found)}
        for token, following in itertools.pairwise(found):
            is_keyword = following.value == "=" and bool(self.kernels)
            if token.kind == "name" and token.value.lower() not in self.kernels and not is_keyword:
                yield from spelled_out(token, following, known, split=not self.free)
            else:
                yield token
        yield found[-1]

    def value(self, node: Node) -> sympy.Expr:
        """The formula that a node stands for."""
        result = self._value(node)
        if result.is_number and node.kind != "number" and not result.has(sympy.Sum, sympy.Integral):
            check_number(result, self._typed(node))
        return result

    def _value(self, node: Node) -> sympy.Expr:
        if node.is_condition and node is not self.tree:
            # As in NumPy, a condition counts as 1 where it holds and 0 elsewhere.
            return self._indicator([node])
        match node.kind:
            case "number":
                return decimal_value(node.value)
            case "name":
                return self._name(node)
            case "terms":
                terms = zip(node.value, map(self.value, node.parts), strict=True)
                return sympy.Add(*(-term if sign == "-" else term for sign, term in terms))
            case "factors":
                factors = list(zip(node.value, map(self.value, node.parts), strict=True))
                if ("/", 0) in factors:
                    raise InputError(f"{self._typed(node):.60} divides by zero")
                return sympy.Mul(*(1 / factor if sign == "/" else factor for sign, factor in factors))
            case "lattice":
                return self._lattice(node)
            case "call" if not node.is_condition:
                return self._call(node)
        raise InputError(f"{self._typed(node)!r:.60} is not allowed in a formula")

    def condition(self, node: Node) -> Any:
        """The condition that a node stands for."""
        if node.kind == "name" and node.value in _TRUTHS:
            return _TRUTHS[node.value]
        if node.is_condition and node.value in ("and", "or"):
            return (sympy.And if node.value == "and" else sympy.Or)(*map(self.condition, node.parts))
        if node.is_condition and node.value == "not" and len(node.parts) == 1:
            return sympy.Not(self.condition(node.parts[0]))
        if node.kind == "compare" or (node.is_condition and node.value in RELATIONS and len(node.parts) == 2):
            sides = itertools.pairwise(map(self.value, node.parts))
            relations = RELATIONS.get(node.value, node.value).split()
            return sympy.And(*(_relation(*pair, x) for pair, x in zip(sides, relations, strict=True)))
        raise InputError(f"{self._typed(node)!r:.60} is not a condition such as s < t")

    def _typed(self, node: Node) -> str:
        return " ".join(self.text[node.start : node.end].split())

    def _name(self, node: Node) -> sympy.Expr:
        name = node.value
        symbol = resolved(name, self.symbols)
        if symbol is not None and not node.parts and (symbol == name or not (self.free or name in CONSTANTS)):
            return self.symbols[symbol]
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name.lower() in self.kernels:
            by_position = [self.value(part) for part in node.parts if part.kind != "keyword"]
            by_name = {part.value: self.value(part.parts[0]) for part in node.parts if part.kind == "keyword"}
            if len(by_position) + len(by_name) < len(node.parts):
                raise InputError(f"{self._typed(node):.60} gives a parameter twice")
            return self.kernels[name.lower()](by_position, by_name)
        is_word = name.isidentifier() and not keyword.iskeyword(name)
        if self.free and is_word and name.lower() not in (*INFINITIES, "nan"):
            return self.symbols.setdefault(name, sympy.Symbol(name, real=True))
        raise InputError(self._why_unknown(node))

    def _why_unknown(self, node: Node) -> str:
        typed = self._typed(node).strip("()[]{} ") or node.value
        if not self.symbols or self.free or node.value.lower() in (*INFINITIES, "nan"):
            return f"{typed!r:.40} is not a finite number"
        kernel = difflib.get_close_matches(node.value.lower(), list(self.kernels), n=1, cutoff=0.75)
        if kernel:
            return f"unknown kernel {typed!r:.40}; did you mean {kernel[0]}?"
        if len(node.value) > 1 and self.text[node.end :].lstrip().startswith(("(", "[", "{", "\\left")):
            close = difflib.get_close_matches(node.value.lower(), [*OF_VALUES, *OF_TREES], n=1, cutoff=0.7)
            if close or node.value.isascii():
                return f"unknown function {typed!r:.40}" + (f"; did you mean {close[0]}?" if close else "")
        if node.value in ("h", "r", "τ") and "s" in self.symbols and self.kernels:
            return (
                f"unknown name {typed!r}; beside s and t, write the lag as abs(s-t), or declare {typed} > 0"
            )
        return f"unknown name {typed!r:.40}; declare a parameter by an assumption, such as {typed:.40} > 0"

    def _lattice(self, node: Node) -> sympy.Expr:
        """s∧t or s∨t. Among other operations, only operands that mirror each other show how far it reaches."""
        operands = [self.value(part) for part in node.parts]
        mirrored = {substitute(operand, {s: t, t: s}) for operand in operands}
        if not node.bracketed and not (mirrored == set(operands) and any(x.has(s) for x in operands)):
            raise InputError(
                f"how far {self._typed(node)!r:.60} reaches can be read in two ways: add brackets"
            )
        return _extreme(node.value, operands)

    def _call(self, node: Node) -> sympy.Expr:
        key, parts = node.value, list(node.parts)
        if key in ("sum", "integral"):
            return self._sum_or_integral(node)
        if key in ("piecewise", "where", "indicator", "hyper"):
            readers = {"piecewise": self._piecewise, "where": self._where, "indicator": self._indicator}
            return readers.get(key, self._hypergeometric)(parts)
        if key in ("min", "max") and len(parts) == 1 and parts[0].kind == "list":
            parts = list(parts[0].parts)
        values = [self.value(part) for part in parts]
        if key in ("min", "max") and len(values) >= 2:
            return _extreme(key, values)
        if key == "gamma" and len(values) == 2:
            key = "uppergamma"
        if key in ("min", "max") or len(values) not in takes(OF_VALUES[key]):
            wanted = "two or more" if key in ("min", "max") else " or ".join(map(str, takes(OF_VALUES[key])))
            raise InputError(
                f"{self._typed(node):.60} has {len(values)} argument(s), and {key} takes {wanted}"
            )
        if key in ("rational", "mod") and values[1] == 0:
            raise InputError(f"{self._typed(node):.60} divides by zero")
        if key.startswith("bessel") and values[0].has(s, t, LAG) and not values[1].has(s, t, LAG):
            raise InputError(f"in {self._typed(node):.60} the order must come first, as in {key}(1, |s - t|)")
        return OF_VALUES[key](*values)

    def _hypergeometric(self, parts: list[Node]) -> sympy.Expr:
        if len(parts) != 3:
            raise InputError("hyper takes two lists and a value, as in hyper([1, 1], [2], z)")
        upper, lower = (
            [self.value(x) for x in (part.parts if part.kind == "list" else [part])] for part in parts[:2]
        )
        return OF_VALUES["hyper"](upper, lower, self.value(parts[2]))

    def _indicator(self, parts: list[Node]) -> sympy.Expr:
        if len(parts) != 1:
            raise InputError("an indicator takes one condition")
        return _piecewise([(sympy.S.One, self.condition(parts[0])), (sympy.S.Zero, sympy.true)])

    def _where(self, parts: list[Node]) -> sympy.Expr:
        if len(parts) != 3:
            raise InputError("where and If take a condition and two values")
        return _piecewise(
            [(self.value(parts[1]), self.condition(parts[0])), (self.value(parts[2]), sympy.true)]
        )

    def _piecewise(self, parts: list[Node]) -> sympy.Expr:
        last: list[tuple[sympy.Expr, Any]] = []
        in_braces = bool(parts) and re.match(r"\{\s*\{", self._typed(parts[0])) and "cases" not in self.text
        if in_braces and len(parts) in (1, 2) and parts[0].kind == "list" and parts[0].parts:
            # Mathematica's form, in which the value is 0 where no condition holds.
            last = [(self.value(parts[1]) if parts[1:] else sympy.S.Zero, sympy.true)]
            parts = list(parts[0].parts) if parts[0].parts[0].kind == "list" else parts[:1]
        if not parts or any(part.kind != "list" or len(part.parts) != 2 for part in parts):
            raise InputError("Piecewise takes pairs, as in Piecewise((s, s < t), (t, True))")
        return _piecewise([*((self.value(x.parts[0]), self.condition(x.parts[1])) for x in parts), *last])

    def _sum_or_integral(self, node: Node) -> sympy.Expr:
        """A short finite sum written out; otherwise SymPy's Sum or Integral, not evaluated."""
        limits = node.parts[-1].parts if len(node.parts) == 2 and node.parts[-1].kind == "list" else ()
        if len(limits) != 3 or limits[0].kind != "name":
            raise InputError(
                f"write {node.value.capitalize()}(formula, (variable, from, to)), not {self._typed(node):.60}"
            )
        name, (low, high) = limits[0].value, map(self._limit, limits[1:])
        if name in self.symbols:
            raise InputError(f"{name} is already in use, so {self._typed(node):.60} needs another variable")

        def body(variable: sympy.Expr) -> sympy.Expr:
            self.symbols[name] = variable
            try:
                return self.value(node.parts[0])
            finally:
                del self.symbols[name]

        if node.value == "integral":
            variable = sympy.Dummy(name, real=True)
            return sympy.Integral(body(variable), (variable, low, high))
        if not all(end.is_Integer or end.is_infinite for end in (low, high)) or not low <= high:
            raise InputError(f"{self._typed(node):.60} must run upwards, between whole numbers or infinities")
        if self._written_terms + high - low < MAX_WRITTEN_TERMS:
            self._written_terms += high - low + 1
            return sympy.Add(*(body(sympy.Integer(k)) for k in range(low, high + 1)))
        variable = sympy.Dummy(name, integer=True)
        return sympy.Sum(body(variable), (variable, low, high))

    def _limit(self, node: Node) -> sympy.Expr:
        """An end of a sum or an integral, which may be infinite."""
        if node.kind == "terms" and len(node.parts) == 1:
            return self._limit(node.parts[0]) * (-1 if node.value == "-" else 1)
        return sympy.oo if node.kind == "name" and node.value.lower() in INFINITIES else self.value(node)


def _extreme(key: str, values: list[sympy.Expr]) -> sympy.Expr:
    # SymPy would spend long on comparing formulas with each other, to no use.
    return (sympy.Min if key == "min" else sympy.Max)(*values, evaluate=all(x.is_Rational for x in values))


def _piecewise(pieces: list[tuple[sympy.Expr, Any]]) -> sympy.Expr:
    return sympy.Piecewise(*pieces, evaluate=False)


def _relation(left: sympy.Expr, right: sympy.Expr, operator: str) -> Any:
    check_vocabulary(left - right, sums=True)
    return sympy.Rel(left, right, operator)
