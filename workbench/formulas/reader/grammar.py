"""Tokens to a syntax tree, by recursive descent, from the loosest binding to the tightest:

    a if c else b;   or;   and;   not;   comparisons;   + -;   * / % and products without a sign;
    signs in front;   ∧ ∨;   ^;   ! and the positive part;   numbers, names, calls and brackets.

Where people disagree on the binding, as in 1/2s or e^-2s, the text is refused.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from workbench.errors import InputError
from workbench.formulas.reader.names import RELATIONS, function_named, resolved
from workbench.formulas.reader.tokens import Token

MAX_DEPTH = 50

_CLOSING = {"(": ")", "[": "]", "{": "}", "|(": ")|", "⌊": "⌋", "⌈": "⌉", "|": "|"}
_FUNCTION_OF_BRACKET = {"|(": "abs", "|": "abs", "⌊": "floor", "⌈": "ceiling"}
_CALL_BRACKETS = ("(", "[", "{")
_STARTS_OF_FACTORS = ("number", "name", "√", "∑", "∫", "\\frac", "\\binom", "𝟙", "cases", *_CLOSING)


@dataclass(frozen=True)
class Node:
    """A part of a formula, typed between `start` and `end`.

    | kind     | value                             | parts                         |
    |----------|-----------------------------------|-------------------------------|
    | number   | its digits                        |                               |
    | name     | the name                          | its arguments, if it has any  |
    | call     | a key of `names.function_named`   | the arguments                 |
    | keyword  | the name in name=value            | the value                     |
    | list     |                                   | the items                     |
    | terms    | a sign, + or -, for each part     | the terms                     |
    | factors  | a sign, * or /, for each part     | the factors                   |
    | compare  | the relations, parted by spaces   | the sides                     |
    | lattice  | min for ∧ or max for ∨            | the operands                  |
    """

    kind: str
    value: str
    parts: tuple["Node", ...]
    start: int
    end: int
    bracketed: bool = False

    @property
    def is_condition(self) -> bool:
        return self.kind == "compare" or (
            self.kind == "call" and self.value in ("and", "or", "not", *RELATIONS)
        )


class Parser:
    """`kernels` are names that take keywords. If `free`, any name is a symbol, and products need a sign."""

    def __init__(
        self, text: str, tokens: list[Token], symbols: Collection[str], kernels: Collection[str], free: bool
    ) -> None:
        self.text, self.tokens, self.symbols, self.kernels, self.free = text, tokens, symbols, kernels, free
        self.position = self.depth = self.open_integrals = 0
        self.open_brackets = [""]
        # Mathematica defines how a product without a sign binds, so there nothing is ambiguous.
        self.is_mathematica = bool(re.search(r"\b[A-Z][a-z]\w*\[", text))

    def whole(self) -> Node:
        """The whole text; several parts with commas between them make a list."""
        items, has_comma = self._items("end")
        return self._node("list", "", items, 0) if has_comma else replace(items[0], bracketed=True)

    # Moving through the tokens

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def _ahead(self, steps: int) -> Token:
        return self.tokens[min(self.position + steps, len(self.tokens) - 1)]

    def _take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.position += self.next.kind != "end"
        return self._ahead(-1)

    def _expect(self, kind: str) -> Token:
        if token := self._take(kind):
            return token
        if self.next.kind == "end":
            raise self._error(f"{'something' if kind == 'name' else repr(kind)} is missing at the end")
        raise self._error(f"{self.text[self.next.start : self.next.end]!r} is out of place")

    def _error(self, cause: str) -> InputError:
        return InputError(f"syntax error in {' '.join(self.text.split())!r:.80}: {cause}")

    def _ambiguous(self, start: int) -> InputError:
        typed = " ".join(self.text[start : self.next.end].split())
        return InputError(f"{typed[-60:]!r} can be read in two ways: add brackets, and write products with *")

    def _node(self, kind: str, value: str, parts: list[Node], start: int) -> Node:
        return Node(kind, value, tuple(parts), start, self._ahead(-1).end)

    def _deeper(self, read: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(f"the formula is nested deeper than the limit of {MAX_DEPTH}")
        node = read()
        self.depth -= 1
        return node

    @property
    def _touches(self) -> bool:
        """Whether no space comes before the next token."""
        return self._ahead(-1).end >= self.next.start

    # Conditions

    def _expression(self) -> Node:
        node = self._joined("or")
        if self.open_brackets[-1] != "cases" and self._take("if"):
            condition = self._joined("or")
            self._expect("else")
            return self._node("call", "where", [condition, node, self._deeper(self._expression)], node.start)
        return node

    def _joined(self, connective: str) -> Node:
        parts: list[Node] = []
        while not parts or self._take_connective(connective, parts[-1]):
            parts.append(self._joined("and") if connective == "or" else self._comparison())
        return self._node("call", connective, parts, parts[0].start) if parts[1:] else parts[0]

    def _take_connective(self, connective: str, left: Node) -> bool:
        if left.is_condition and self._take("|" if connective == "or" else "&"):
            if connective == "or" and self._touches and self.next.kind == "|":
                self._take("|")
            return True
        return bool(self._take(connective))

    def _comparison(self) -> Node:
        if sign := self._take("not", "!"):
            return self._node("call", "not", [self._deeper(self._comparison)], sign.start)
        sides, relations = [self._terms()], []
        while relation := self._take(*RELATIONS.values()):
            relations.append(relation.kind)
            sides.append(self._terms())
        if any(
            re.search(r"∧|∨|\\(wedge|vee|land|lor)", self.text[x.start : x.end]) and not x.bracketed
            for x in sides[1:-1]
        ):
            raise self._ambiguous(sides[0].start)
        return self._node("compare", " ".join(relations), sides, sides[0].start) if relations else sides[0]

    # Arithmetic

    def _terms(self) -> Node:
        signs, parts = "+", [self._factors()]
        while sign := self._take("+", "-"):
            signs += sign.kind
            parts.append(self._factors())
        return self._node("terms", signs, parts, parts[0].start) if parts[1:] else parts[0]

    def _factors(self) -> Node:
        start = self.next.start
        signs, parts = "*", [self._lattice()]
        while True:
            if sign := self._take("*", "/"):
                signs += sign.kind
            elif not self.free and self._take("%"):
                whole = self._node("factors", signs, parts, start)
                signs, parts = "*", [self._node("call", "mod", [whole, self._deeper(self._lattice)], start)]
                if self._starts_factor(parts[-1]) or self.next.kind == "%":
                    raise self._ambiguous(start)
                continue
            elif self._starts_factor(parts[-1]):
                self._check_unsigned_product(signs, parts)
                signs += "*"
            else:
                return self._node("factors", signs, parts, start) if parts[1:] else parts[0]
            parts.append(self._lattice())

    def _starts_factor(self, left: Node) -> bool:
        """Whether the next token begins a factor, and does not end an absolute value or an integral."""
        if self.next.kind == "|":
            is_or = left.is_condition or (self._ahead(1).kind == "|" and not self._touches)
            return self.open_brackets[-1] != "|" and not is_or
        return self.next.kind in _STARTS_OF_FACTORS and not self._is_differential

    def _check_unsigned_product(self, signs: str, parts: list[Node]) -> None:
        # 2a is a product even among free names, but "5 kg" and "0 < a < 1 b > 0" are not.
        is_multiple = parts[-1].kind == "number" and self._touches and len(self.next.value) == 1
        if self.next.kind == "number" or (self.free and not (is_multiple and self.next.kind == "name")):
            raise self._error(
                f"nothing joins {self.next.value!r:.30} to what is before it; write products with *"
            )
        if self.next.kind == "|" and self._ahead(1).kind in ("+", "-"):
            raise self._ambiguous(parts[0].start)
        if signs[-1] == "/" and not self.is_mathematica:
            top = parts[-2].parts[0] if parts[-2].value in ("+", "-") else parts[-2]
            is_fraction = top.kind == parts[-1].kind == "number"
            if not is_fraction or (self._touches and self.next.kind not in _CLOSING):
                raise self._ambiguous(parts[-2].start)

    def _lattice(self) -> Node:
        if leading := self._take("+", "-"):
            return self._node("terms", leading.kind, [self._deeper(self._lattice)], leading.start)
        parts = [self._signed()]
        sign = self.next.kind
        while sign in ("∧", "∨") and self._take(sign):
            parts.append(self._signed())
        return (
            self._node("lattice", "min" if sign == "∧" else "max", parts, parts[0].start)
            if parts[1:]
            else parts[0]
        )

    def _signed(self) -> Node:
        if sign := self._take("+", "-"):
            return self._node("terms", sign.kind, [self._deeper(self._signed)], sign.start)
        return self._power()

    def _power(self) -> Node:
        is_exponent = self._ahead(-1).kind == "^"
        base = self._atom()
        start = base.start
        if not self.free and self._take("!"):
            base = self._node("call", "factorial", [base], start)
        if not is_exponent:
            base = self._positive_part(base, "_")
        if base.bracketed and not is_exponent:
            base = self._positive_part(base, "^")
        if not self._take("^"):
            return base
        first = self.next
        exponent = self._deeper(self._signed)
        if (
            first.kind not in ("(", "{")
            and self._starts_factor(exponent)
            and self._may_extend(base, exponent)
        ):
            raise self._ambiguous(start)
        # (x)^2_+ is the square of the positive part.
        return self._node("call", "pow", [self._positive_part(base, "_"), exponent], start)

    def _may_extend(self, base: Node, exponent: Node) -> bool:
        """Whether the next factor may be meant as part of an exponent without brackets, as in e^-2s and s^2H."""
        if self.is_mathematica:
            return False
        if base.value in ("e", "E") or exponent.kind == "terms":
            return True
        name = self.next.value if self.next.kind == "name" else None
        if self.text[self.next.start] == "\\" or (exponent.kind == "number" and self._ahead(1).kind == "^"):
            return False
        if exponent.kind != "number":
            return self._touches and name is not None and not function_named(name)
        return (
            self._touches
            and name not in (None, "s", "t", "x", "y", "h", "e")
            and not function_named(name or "")
        )

    def _positive_part(self, base: Node, mark: str) -> Node:
        """max(0, x) if `mark` and a plus sign follow x."""
        kinds = [self._ahead(k).kind for k in range(4)]
        if kinds == [mark, "{", "+", "}"]:
            self.position += 4
        elif kinds[:2] == [mark, "+"] and (mark == "_" or kinds[2] not in _STARTS_OF_FACTORS):
            self.position += 2
        elif kinds[:2] == [mark, "+"] and kinds[2] != "number":
            self.position += 2
            raise self._ambiguous(base.start)
        else:
            return base
        return self._node("call", "max", [_number("0", base), base], base.start)

    # Atoms

    def _atom(self) -> Node:
        token = self.next
        if token.kind in _CLOSING:
            return self._deeper(self._bracket)
        if token.kind not in _STARTS_OF_FACTORS:
            self._expect("name")
        self.position += 1
        if token.kind == "number":
            return self._node("number", token.value, [], token.start)
        readers = {
            "name": self._named,
            "√": self._root,
            "\\frac": self._fraction,
            "\\binom": self._fraction,
            "∑": self._sum,
            "∫": self._integral,
            "𝟙": self._indicator,
            "cases": self._cases,
        }
        return self._deeper(lambda: readers[token.kind](token))

    def _items(self, closing: str, keywords: bool = False) -> tuple[list[Node], bool]:
        """What stands before the closing bracket, and whether there was a comma."""
        items: list[Node] = []
        has_comma = False
        while self.next.kind != closing or (closing == "|" and not items):
            start = self.next.start
            if keywords and self.next.kind == "name" and self._ahead(1).value == "=":
                name = self.next.value
                self.position += 2
                items.append(self._node("keyword", name, [self._expression()], start))
            else:
                items.append(replace(self._expression(), bracketed=True))
            if not self._take(","):
                break
            has_comma = True
        self._expect(closing)
        return items, has_comma

    def _enclosed(self, keywords: bool = False) -> tuple[list[Node], bool]:
        """The items between the next bracket and its partner."""
        self.open_brackets.append(self.next.kind)
        self.position += 1
        result = self._items(_CLOSING[self.open_brackets[-1]], keywords)
        self.open_brackets.pop()
        return result

    def _bracket(self) -> Node:
        opening = self.next
        items, has_comma = self._enclosed()
        if opening.kind in _FUNCTION_OF_BRACKET:
            return self._node("call", _FUNCTION_OF_BRACKET[opening.kind], items, opening.start)
        if has_comma or not items:
            return self._node("list", "", items, opening.start)
        return replace(items[0], start=opening.start, end=self._ahead(-1).end)

    def _named(self, token: Token) -> Node:
        name, is_called = token.value, self.next.kind in ("(", "[")
        is_symbol = resolved(name, self.symbols) is not None
        key = function_named(name)
        if name.lower() in self.kernels and (is_called or not is_symbol) and not (key and is_called):
            return self._node(
                "name", name, self._enclosed(keywords=True)[0] if is_called else [], token.start
            )
        if self.next.kind == "_" and not is_symbol and name in ("J", "I", "K", "Y", "δ"):
            return self._subscripted(token)
        if key is None or (not is_called and (is_symbol or self.free)):
            return self._node("name", name, [], token.start)
        if is_symbol and key != "gamma":
            raise InputError(
                f"{name} is both a parameter and a function: write products with *, or rename it"
            )
        # sin^2(x) is the square of sin(x).
        power = self._latex_argument() if self._take("^") else None
        if power is not None and power.kind != "number":
            raise self._ambiguous(token.start)
        call = self._node("call", key, self._arguments(token), token.start)
        return call if power is None else self._node("call", "pow", [call, power], token.start)

    def _arguments(self, function: Token) -> list[Node]:
        """In brackets, or one atom without them if nothing that follows could belong to it, as in log|s - t|."""
        if self.next.kind in _CALL_BRACKETS:
            is_grouping = self.next.kind == "{"
            items = self._enclosed()[0]
            return (
                list(items[0].parts) if is_grouping and len(items) == 1 and items[0].kind == "list" else items
            )
        if self.next.kind not in _STARTS_OF_FACTORS:
            raise self._error(f"{function.value} needs its argument in brackets")
        argument = self._atom()
        another_function = self.next.kind == "name" and function_named(self.next.value)
        if self.next.kind in ("^", "/", "*") or (self._starts_factor(argument) and not another_function):
            raise self._ambiguous(function.start)
        return [argument]

    # LaTeX's own forms

    def _latex_argument(self) -> Node:
        """A group in braces or one symbol, perhaps with a minus sign."""
        if sign := self._take("-"):
            return self._node("terms", "-", [self._deeper(self._latex_argument)], sign.start)
        if name := self._take("name"):
            return self._node("name", name.value, [], name.start)
        return self._atom()

    def _fraction(self, token: Token) -> Node:
        digits = self.next
        if digits.kind == "number" and re.fullmatch("[0-9]{2}", digits.value):
            self.tokens[self.position : self.position + 1] = [digits._replace(value=x) for x in digits.value]
        parts = [self._latex_argument(), self._latex_argument()]
        if token.kind == "\\binom":
            return self._node("call", "binomial", parts, token.start)
        # As a call it is one factor, which makes \frac{a}{b}c unambiguous.
        return self._node("call", "rational", parts, token.start)

    def _root(self, token: Token) -> Node:
        degree = self._bracket() if self.next.kind == "[" and token.value != "√" else _number("2", token)
        radicand = self._latex_argument()
        if not radicand.bracketed and self._touches and self.next.kind == "name" and token.value == "√":
            raise self._ambiguous(token.start)
        exponent = self._node("call", "rational", [_number("1", token), degree], token.start)
        return self._node("call", "pow", [radicand, exponent], token.start)

    def _subscripted(self, token: Token) -> Node:
        """δ_{s,t}, I_{s=t}, or a Bessel function such as K_ν(x)."""
        self._expect("_")
        subscript = self._latex_argument()
        if token.value == "δ":
            return self._node("call", "kroneckerdelta", list(subscript.parts), token.start)
        if token.value == "I" and subscript.is_condition:
            return self._node("call", "indicator", [subscript], token.start)
        return self._node(
            "call", f"bessel{token.value.lower()}", [subscript, *self._arguments(token)], token.start
        )

    def _indicator(self, token: Token) -> Node:
        self._take("_")
        return self._node("call", "indicator", [self._atom()], token.start)

    def _limits(self) -> list[Node]:
        self._expect("_")
        lower = self._latex_argument()
        self._expect("^")
        return [lower, self._latex_argument()]

    def _sum(self, token: Token) -> Node:
        lower, upper = self._limits()
        if (lower.kind, lower.value) != ("compare", "=="):
            raise self._error("a sum starts as in \\sum_{k=1}^{n}")
        limits = self._node("list", "", [*lower.parts, upper], token.start)
        return self._node("call", "sum", [self._factors(), limits], token.start)

    @property
    def _is_differential(self) -> bool:
        return bool(self.open_integrals) and self.next.value == "d" and self._ahead(1).kind == "name"

    def _integral(self, token: Token) -> Node:
        ends = self._limits()
        self.open_integrals += 1
        integrand = self._terms()
        if not self._is_differential:
            raise self._error("an integral ends with its variable, as in du")
        self.open_integrals -= 1
        self.position += 1
        limits = self._node("list", "", [self._latex_argument(), *ends], token.start)
        return self._node("call", "integral", [integrand, limits], token.start)

    def _cases(self, token: Token) -> Node:
        self.open_brackets.append("cases")
        pairs = []
        while not self._take("end cases"):
            formula = self._terms()
            self._take(",")
            self._expect("&")
            self._take("if")
            pairs.append(self._node("list", "", [formula, self._joined("or")], formula.start))
            self._take(",")
            self._take("\\\\")
        self.open_brackets.pop()
        return self._node("call", "piecewise", pairs, token.start)


def _number(digits: str, place: Node | Token) -> Node:
    return Node("number", digits, (), place.start, place.end)
