"""A formula as a linear combination: a dictionary from functions of the times to their constant coefficients.

Completion is linear, so this shape keeps a formula's length the same from one join to the next. Each rewriting here
is an identity wherever the formula is defined.
"""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from workbench.checker.algebra.terms import ONE, ZERO, Term, add, cached, mul, node, number, require

Form = dict[Term, Term]
Product = tuple[Term, Term, Term]  # A function, times two constants.
TIMES = frozenset(["s", "t", "_v"])
_MOST_TERMS = 5000


def gathered(products: Iterable[Product]) -> Form:
    """The sum of the products. Rational numbers, which are most of the work, are added without making terms of them."""
    rational: dict[Term, Any] = {}
    others = defaultdict(list)
    for function, first, second in products:
        is_rational = first.op == second.op == "number"
        rational[function] = rational.get(function, 0) + (first.value * second.value if is_rational else 0)
        if not is_rational:
            others[function].append(first if second is ONE else first * second)
    require(len(rational) <= _MOST_TERMS, "a formula is too large to multiply out")
    sums = {function: _sum(total, others.get(function, [])) for function, total in rational.items()}
    return {function: total for function, total in sums.items() if total is not ZERO}


def _sum(rational: Any, others: list[Term]) -> Term:
    terms = [number(rational), *others] if rational or not others else others
    return add(*terms) if len(terms) > 1 else terms[0]


def scaled(form: Form, factor: Term = ONE) -> Iterator[Product]:
    return ((function, coefficient, factor) for function, coefficient in form.items())


def products(left: Form, right: Form) -> Iterator[Product]:
    return ((_product_of(f, g), c, d) for f, c in left.items() for g, d in right.items())


def as_term(form: Form) -> Term:
    return add(*(function * coefficient for function, coefficient in form.items()))


@cached
def as_form(term: Term) -> Form:
    """Of a formula without branches. Products, exponentials, sines and cosines of sums are multiplied out."""
    if not term.symbols & TIMES:
        return {} if term is ZERO else {ONE: term}
    if term.op == "add":
        return gathered(product for part in term.args for product in scaled(as_form(part)))
    if term.op == "mul":
        return _multiplied(term.args)
    if term.op == "pow" and term.args[0].op != "symbol" and (term.args[1].whole or 0) > 1:
        return _multiplied([term.args[0]] * int(term.args[1].value))
    if term.op in ("exp", "sin", "cos"):
        return _by_addition_theorem(term.op, as_form(term.args[0]))
    return {term: ONE}


def _multiplied(factors: Iterable[Term]) -> Form:
    return functools.reduce(lambda left, right: gathered(products(left, right)), map(as_form, factors))


def _by_addition_theorem(op: str, argument: Form) -> Form:
    if len(argument) <= 1:
        call = node(op, as_term(argument))
        return {call: ONE} if call.symbols & TIMES else {ONE: call}
    first, *rest = (function * coefficient for function, coefficient in argument.items())
    x, y = first, add(*rest)
    if op == "exp":
        return as_form(node("exp", x) * node("exp", y))
    if op == "sin":
        return as_form(node("sin", x) * node("cos", y) + node("cos", x) * node("sin", y))
    return as_form(node("cos", x) * node("cos", y) - node("sin", x) * node("sin", y))


@cached
def _product_of(first: Term, second: Term) -> Term:
    """The product of two functions, with powers of one base joined, and exponentials in the same times joined."""
    exponents: dict[Term, Any] = defaultdict(int)
    growths: dict[frozenset[str], list[Term]] = defaultdict(list)
    for factor in (*factors_of(first), *factors_of(second)):
        if factor.op == "exp":
            growths[factor.symbols & TIMES].append(factor.args[0])
        elif factor.op == "pow" and factor.args[1].op == "number":
            exponents[factor.args[0]] += factor.args[1].value
        else:
            exponents[factor] += 1
    powers = (base ** number(exponent) for base, exponent in exponents.items())
    exponentials = (node("exp", growth) for parts in growths.values() if (growth := add(*parts)) is not ZERO)
    return mul(*powers, *exponentials)


def factors_of(function: Term) -> tuple[Term, ...]:
    return function.args if function.op == "mul" else () if function is ONE else (function,)
