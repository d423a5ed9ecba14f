"""A formula as a sum of products: a simple function of one variable (a key) times a coefficient free of it.

Different keys are taken to be linearly independent, so equating their coefficients turns an identity into equations.
Every rewriting here holds wherever the formula is defined. Roots of products, whose splitting depends on signs, have
been split already where the kernel's branch was chosen.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable

import sympy

from workbench.continuum.obstacles import Cause, Obstructed
from workbench.formulas.algebra import factored
from workbench.formulas.field import as_exponentials
from workbench.formulas.vocabulary import s, t

Terms = dict[sympy.Expr, sympy.Expr]
_MOST_TERMS = 2000


def gather(products: Iterable[tuple[sympy.Expr, sympy.Expr]]) -> Terms:
    """The sum of pairs (key, coefficient)."""
    gathered = defaultdict(list)
    for key, coefficient in products:
        gathered[key].append(coefficient)
    if len(gathered) > _MOST_TERMS:
        raise Obstructed(f"the kernel has more than {_MOST_TERMS} terms", Cause.TOO_LARGE)
    sums = {key: sympy.Add(*coefficients) for key, coefficients in gathered.items()}
    return {key: total for key, total in sums.items() if total != 0}


def total(terms: Terms) -> sympy.Expr:
    """The terms as one formula again."""
    return sympy.Add(*(key * coefficient for key, coefficient in terms.items()))


@functools.lru_cache(maxsize=20_000)
def separate(formula: sympy.Expr, variable: sympy.Symbol) -> Terms:
    """The formula by its real keys in the variable. Obstructed if it is no finite sum of products."""
    parts = [term.as_independent(variable, as_Add=False) for term in sympy.Add.make_args(formula)]
    return gather((key, free * c) for free, own in parts for key, c in _real_terms(own, variable).items())


@functools.lru_cache(maxsize=20_000)
def _real_terms(formula: sympy.Expr, variable: sympy.Symbol) -> Terms:
    """The complex terms, with each exp(i x) written as cos x + i sin x."""
    products = []
    for key, coefficient in complex_terms(formula, variable).items():
        turning = [x for x in sympy.Mul.make_args(key) if isinstance(x, sympy.exp) and x.args[0].has(sympy.I)]
        if turning:
            modulus, angle = key / sympy.Mul(*turning), sympy.Add(*(x.args[0] / sympy.I for x in turning))
            sense, sine = sympy.sin(angle).as_coeff_Mul()
            products += [
                (modulus * sympy.cos(angle), coefficient),
                (modulus * sine, sense * sympy.I * coefficient),
            ]
        else:
            products.append((key, coefficient))
    return gather((key, factored(c) if c.has(sympy.I) else c) for key, c in gather(products).items())


@functools.lru_cache(maxsize=50_000)
def complex_terms(node: sympy.Expr, variable: sympy.Symbol) -> Terms:
    """Keys are products of powers, exponentials (complex for sines and cosines) and other functions."""
    if not node.has(variable):
        return {sympy.S.One: node}
    if node.is_Add:
        return gather(item for term in node.args for item in complex_terms(term, variable).items())
    if node.is_Mul:
        return _product([complex_terms(factor, variable) for factor in node.args], variable)
    if isinstance(node, sympy.sin | sympy.cos | sympy.sinh | sympy.cosh):
        return complex_terms(as_exponentials(node), variable)
    if isinstance(node, sympy.exp):
        parts = sympy.Add.make_args(sympy.expand(node.args[0], power_exp=False))
        key = sympy.Mul(*(sympy.exp(part) for part in parts if part.has(variable)))
        return {
            _alone(key, variable): sympy.exp(sympy.Add(*(part for part in parts if not part.has(variable))))
        }
    if node.is_Pow and not node.base.has(variable):
        return complex_terms(sympy.exp(node.exp * sympy.log(node.base), evaluate=False), variable)
    if node.is_Pow and node.exp.is_Rational and node.exp > 1 and node.base != variable:
        rest = [complex_terms(node.base ** (node.exp % 1), variable)]
        return _product([complex_terms(node.base, variable)] * int(node.exp) + rest, variable)
    if node.is_Pow and node.exp.is_Integer and len(base := complex_terms(node.base, variable)) == 1:
        return {key**node.exp: coefficient**node.exp for key, coefficient in base.items()}
    return {_alone(node, variable): sympy.S.One}


def _alone(key: sympy.Expr, variable: sympy.Symbol) -> sympy.Expr:
    """The key, which must not hold the other time."""
    if key.has(t if variable == s else s):
        raise Obstructed("the kernel is not a finite sum of products f(s) g(t) on each side of the diagonal")
    return key


def _product(factors: list[Terms], variable: sympy.Symbol) -> Terms:
    result = factors[0]
    for factor in factors[1:]:
        products = []
        for (key, coefficient), (other_key, other) in itertools.product(result.items(), factor.items()):
            joined = key * other_key
            terms = complex_terms(joined, variable) if _is_no_key(joined, variable) else {joined: sympy.S.One}
            products += [(new_key, scale * coefficient * other) for new_key, scale in terms.items()]
        result = gather(products)
    return result


def _is_no_key(product: sympy.Expr, variable: sympy.Symbol) -> bool:
    """Two radicals may multiply to a sum or leave a constant, and then the product must be separated again."""

    def opens(factor: sympy.Expr) -> bool:
        is_power_of_sum = factor.is_Pow and factor.base.is_Add and factor.exp.is_Rational and factor.exp > 1
        return bool(factor.is_Add or is_power_of_sum or not factor.has(variable))

    return product != 1 and any(map(opens, sympy.Mul.make_args(product)))


def over_common_denominator(columns: list[Terms], variable: sympy.Symbol) -> list[Terms]:
    """All times one function, so that keys such as 1 and 1/(1 + t) and t/(1 + t) show their dependence."""
    lowest: dict[sympy.Expr, sympy.Expr] = {}
    for factor in {x for column in columns for key in column for x in sympy.Mul.make_args(key)}:
        if factor.is_Pow and factor.base.is_Add and factor.exp.is_Rational and factor.exp < 0:
            lowest[factor.base] = min(lowest.get(factor.base, 0), sympy.floor(factor.exp))
    if not lowest:
        return columns
    scale = sympy.Mul(*(base**-exponent for base, exponent in lowest.items()))
    return [
        gather(
            (new, c * d) for key, c in column.items() for new, d in separate(key * scale, variable).items()
        )
        for column in columns
    ]


@functools.lru_cache(maxsize=20_000)
def exponential_form(key: sympy.Expr, variable: sympy.Symbol) -> tuple[int, sympy.Expr] | None:
    """(n, λ) if the complex key is xⁿ exp(λx)."""
    degree, rate = 0, sympy.S.Zero
    for factor in sympy.Mul.make_args(key):
        base, exponent = factor.as_base_exp()
        if base == variable and exponent.is_Integer and exponent > 0:
            degree += int(exponent)
        elif base is sympy.E and not (exponent / variable).has(variable):
            rate += exponent / variable
        elif factor != 1:
            return None
    return degree, rate
