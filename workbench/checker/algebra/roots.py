"""Powers and logarithms of products, taken factor by factor so that the zero test can match them.

(xy)^r = |x|^r |y|^r wherever the left side is real. So a factor is split off only where its sign is proved, and a
negative one is negated first.
"""

import functools
import operator
from typing import Any

import flint
from gmpy2 import mpq

from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE, Region, is_regular, signs
from workbench.checker.algebra.terms import ONE, Term, add, cached, mul, node, number, symbol

_HIGHEST_DEGREE_FACTORED = 16
Powers = list[tuple[Term, Term]]


def is_root(term: Term) -> bool:
    """Whether the term is a logarithm, or a power whose exponent is not a whole number."""
    return term.op == "log" or (term.op == "pow" and term.args[1].whole is None)


def split_root(op: str, arguments: list[Term], region: Region) -> Term:
    """The power or logarithm of arguments without branches, split if the sign of every factor is proved."""
    unsplit = node(op, *arguments)
    moduli: Powers = []
    sign_of_product = 1
    for base, exponent in factors(arguments[0]):
        possible = signs(base, region) if is_regular(base, region) else frozenset([-1, 1])
        if possible <= NOT_NEGATIVE and 1 in possible:
            moduli.append((base, exponent))
        elif -1 in possible and 1 not in possible and exponent.whole is not None:
            moduli.append((-base, exponent))
            sign_of_product *= -1 if exponent.whole % 2 else 1
        else:
            return unsplit
        may_vanish = 0 in possible
        if may_vanish and (op == "log" or exponent.value < 0 or signs(arguments[1], region) != POSITIVE):
            return unsplit
    if sign_of_product < 0:
        return unsplit
    if op == "log":
        return add(*(node("log", base) * exponent for base, exponent in moduli))
    return mul(*(base ** (exponent * arguments[1]) for base, exponent in moduli))


@cached
def factors(term: Term) -> Powers:
    """Bases with rational exponents whose product is the term. A polynomial is factored."""
    if term.op == "mul":
        return [power for argument in term.args for power in factors(argument)]
    if term.op == "pow" and term.args[1].whole is not None:
        return [(base, exponent * term.args[1]) for base, exponent in factors(term.args[0])]
    if term.op == "pow" and term.args[1].op == "number":
        return [(term.args[0], term.args[1])]
    if term.op == "add" and term.symbols and 1 < _degree(term) <= _HIGHEST_DEGREE_FACTORED:
        return _polynomial_factors(term)
    return [(term, ONE)]


def _degree(term: Term) -> float:
    """A bound on the degree of a polynomial with rational coefficients; infinity for any other term."""
    if term.op in ("number", "symbol"):
        return term.op == "symbol"
    if term.op in ("add", "mul"):
        return (max if term.op == "add" else sum)(_degree(argument) for argument in term.args)  # type: ignore[operator]
    if term.op == "pow" and (term.args[1].whole or 0) > 0:
        return _degree(term.args[0]) * int(term.args[1].value)
    return float("inf")


def _polynomial_factors(term: Term) -> Powers:
    names = sorted(term.symbols)
    ring = flint.fmpq_mpoly_ctx.get(("x", len(names)), "lex")

    def polynomial(part: Term) -> Any:
        if part.op == "number":
            return ring.constant(flint.fmpq(int(part.value.numerator), int(part.value.denominator)))
        if part.op == "symbol":
            return ring.gens()[names.index(part.value)]
        if part.op == "pow":
            return polynomial(part.args[0]) ** part.args[1].whole
        return functools.reduce(
            operator.add if part.op == "add" else operator.mul, map(polynomial, part.args)
        )

    def rational(value: flint.fmpq) -> Term:
        return number(mpq(int(value.p), int(value.q)))

    def monomial(exponents: Any) -> Term:
        return mul(*(symbol(name) ** int(exponent) for name, exponent in zip(names, exponents, strict=True)))

    content, irreducible = polynomial(term).factor()
    if sum(count for _, count in irreducible) <= 1:
        return [(term, ONE)]
    powers = [(rational(content), ONE)]
    for factor, count in irreducible:
        base = add(
            *(rational(coefficient) * monomial(exponents) for exponents, coefficient in factor.terms())
        )
        powers.append((base, number(int(count))))
    return powers
