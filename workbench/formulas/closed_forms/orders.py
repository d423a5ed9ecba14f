"""The order to which a formula vanishes at x = 0, found by exact identities and not by truncated series.

The divided difference Df = (f(x) - f(0))/x of an analytic formula is again an analytic formula, by the product
rule and one identity for each function; for instance D exp(x) = 1F1(1; 2; x). Dividing by x in this way for as
long as the value at 0 vanishes gives f = x^m A(x) with A analytic.
"""

from collections.abc import Callable
from typing import NamedTuple

import sympy

from workbench.formulas.algebra import cancels, size
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import has_branches
from workbench.formulas.special import bessel_series, gamma, hypergeometric

_HIGHEST_ORDER = 12  # of a cancellation between terms
_LARGEST_FORMULA = 2000  # nodes; divided differences of products grow quickly
_FLAT = sympy.Integer(1000)  # an order that exp(-1/x) exceeds, as it does every order
_ZERO, _HALF, _ONE, _TWO = (sympy.Rational(x) for x in ("0", "1/2", "1", "2"))

# f(g) as a power of g times one hypergeometric series (DLMF 4.19, 4.24, 4.38, 6.6, 7.11).
_SERIES: dict[type, Callable[..., sympy.Expr]] = {
    sympy.sinc: lambda g: hypergeometric((), (3 * _HALF,), -(g**2) / 4),
    sympy.erf: lambda g: 2 * g / sympy.sqrt(sympy.pi) * hypergeometric((_HALF,), (3 * _HALF,), -(g**2)),
    sympy.erfi: lambda g: 2 * g / sympy.sqrt(sympy.pi) * hypergeometric((_HALF,), (3 * _HALF,), g**2),
    sympy.atan: lambda g: g * hypergeometric((_HALF, _ONE), (3 * _HALF,), -(g**2)),
    sympy.asin: lambda g: g * hypergeometric((_HALF, _HALF), (3 * _HALF,), g**2),
    sympy.asinh: lambda g: g * hypergeometric((_HALF, _HALF), (3 * _HALF,), -(g**2)),
    sympy.Si: lambda g: g * hypergeometric((_HALF,), (3 * _HALF, 3 * _HALF), -(g**2) / 4),
    sympy.besselj: lambda n, g: bessel_series(sympy.besselj, n, g),
    sympy.besseli: lambda n, g: bessel_series(sympy.besseli, n, g),
}
_IN_OTHER_FUNCTIONS = {
    sympy.tan: lambda g: sympy.sin(g) / sympy.cos(g),
    sympy.tanh: lambda g: sympy.sinh(g) / sympy.cosh(g),
    sympy.erfc: lambda g: 1 - sympy.erf(g),
    sympy.acos: lambda g: sympy.pi / 2 - sympy.asin(g),
}


class NoExpansion(ArithmeticError):
    """The rules here do not tell how the formula behaves at 0."""


class Factored(NamedTuple):
    """x^order times a `rest` that is analytic at 0, and is not known to vanish there."""

    order: sympy.Expr
    rest: sympy.Expr


class Leading(NamedTuple):
    """x^order (coefficient + o(1)) as x falls to 0; with no coefficient, O(x^(order - ε)) for all ε > 0."""

    order: sympy.Expr
    coefficient: sympy.Expr | None


def factored_at_zero(f: sympy.Expr, x: sympy.Symbol) -> Factored:
    """f as a power of x times an analytic formula. A fractional power needs a positive symbol x."""
    if not f.has(x):
        return Factored(_ZERO, f)
    if f.is_Mul:
        orders, rests = zip(*(factored_at_zero(factor, x) for factor in f.args), strict=True)
        return Factored(sympy.Add(*orders), sympy.Mul(*rests))
    if f.is_Pow and not f.exp.has(x):
        order, rest = factored_at_zero(f.base, x)
        if order != 0 and not (f.exp.is_Integer or x.is_positive):
            raise NoExpansion
        return Factored(sympy.expand(order * f.exp), rest**f.exp)
    order = _ZERO
    if f.is_Add and not _is_analytic(f, x):
        terms = [factored_at_zero(term, x) for term in f.args]
        if not all((term.order - terms[0].order).is_Integer for term in terms):
            raise NoExpansion
        order = terms[0].order + min(term.order - terms[0].order for term in terms)
        f = sympy.Add(*(x ** (term.order - order) * term.rest for term in terms))
    elif not _is_analytic(f, x):
        return _call_with_analytic_arguments(f, x)
    if not cancels(_at_zero(f, x)):
        return Factored(order, f)
    for more in range(1, _HIGHEST_ORDER + 1):
        f = _divided_difference(f, x)
        if size(f) > _LARGEST_FORMULA:
            break
        if not cancels(_at_zero(f, x)):
            return Factored(order + more, f)
    raise NoExpansion


def _call_with_analytic_arguments(f: sympy.Expr, x: sympy.Symbol) -> Factored:
    """A function whose argument has a removable singularity of its own."""
    if has_branches(f) or not f.is_Function:
        raise NoExpansion
    order, rest = factored_at_zero(f.args[-1], x)
    filled = f.func(*f.args[:-1], x**order * rest)
    if not _is_analytic(filled, x):
        raise NoExpansion
    return factored_at_zero(filled, x)


def singular_part(f: sympy.Basic) -> sympy.Expr | None:
    """The argument at whose zeros the outermost operation of f is not analytic, if it has one."""
    if f.is_Pow:
        return None if f.exp.is_Integer and f.exp > 0 else f.base
    return f.args[-1] if isinstance(f, (sympy.log, sympy.besselk, sympy.bessely, sympy.expint)) else None


def _is_analytic(f: sympy.Basic, x: sympy.Symbol) -> bool:
    """Whether no part of f is seen to have a branch, a pole or a root at x = 0."""
    if not f.has(x):
        return True
    if has_branches(f) or not all(_is_analytic(part, x) for part in f.args):
        return False
    singular = singular_part(f)
    return singular is None or not cancels(_at_zero(singular, x))


def _at_zero(f: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    value = f.xreplace({x: _ZERO})
    if value.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        raise NoExpansion
    return value


def _divided_difference(f: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """(f(x) - f(0))/x, as a formula that does not divide by x."""
    if f == x or not f.has(x):
        return _ONE if f == x else _ZERO
    if f.is_Add:
        return sympy.Add(*(_divided_difference(term, x) for term in f.args))
    if f.is_Mul:
        # With a factor that vanishes first, the product rule leaves one term.
        first, *others = sorted(f.args, key=lambda factor: _at_zero(factor, x) != 0)
        rest, start = sympy.Mul(*others), _at_zero(first, x)
        return _divided_difference(first, x) * rest + (start and start * _divided_difference(rest, x))
    if f.is_Pow and f.exp.has(x):
        return _divided_difference(sympy.exp(f.exp * sympy.log(f.base), evaluate=False), x)
    if type(f) in _IN_OTHER_FUNCTIONS:
        return _divided_difference(_IN_OTHER_FUNCTIONS[type(f)](*f.args), x)
    if not f.is_Pow and any(parameter.has(x) for parameter in f.args[:-1]):
        raise NoExpansion
    g = f.base if f.is_Pow else f.args[-1]
    start = _ZERO if cancels(_at_zero(g, x)) else _at_zero(g, x)
    if type(f) in _SERIES and start == 0:
        return _divided_difference(_SERIES[type(f)](*f.args), x)
    return _chord_slope(f, g, start) * _divided_difference(g, x)


def _chord_slope(f: sympy.Expr, g: sympy.Expr, start: sympy.Expr) -> sympy.Expr:
    """(F(g) - F(start))/(g - start), where f is F(g)."""
    step, middle = g - start, (g + start) / 2
    if f.is_Pow and f.exp.is_Integer:
        n = abs(int(f.exp))
        slope = sympy.Add(*(g**k * start ** (n - 1 - k) for k in range(n)))
        return slope if f.exp > 0 else -slope / (g * start) ** n
    if f.is_Pow:
        return f.exp * start ** (f.exp - 1) * hypergeometric((1 - f.exp, _ONE), (_TWO,), -step / start)
    match f:
        case sympy.exp():
            return sympy.exp(start) * hypergeometric((_ONE,), (_TWO,), step)
        case sympy.log():
            return hypergeometric((_ONE, _ONE), (_TWO,), -step / start) / start
        case sympy.sin():
            return sympy.sinc(g) if start == 0 else sympy.cos(middle) * sympy.sinc(step / 2)
        case sympy.cos():
            return -sympy.sin(middle) * sympy.sinc(step / 2)
        case sympy.sinh():
            return _sinhc(g) if start == 0 else sympy.cosh(middle) * _sinhc(step / 2)
        case sympy.cosh():
            return sympy.sinh(middle) * _sinhc(step / 2)
        case sympy.hyper() if start == 0:
            upper, lower = [*(a + 1 for a in f.ap), _ONE], [*(b + 1 for b in f.bq), _TWO]
            return sympy.Mul(*f.ap) / sympy.Mul(*f.bq) * hypergeometric(upper, lower, g)
    raise NoExpansion


def _sinhc(g: sympy.Expr) -> sympy.Expr:
    """sinh(g)/g."""
    return hypergeometric((), (3 * _HALF,), g**2 / 4)


def leading_term(f: sympy.Expr, x: sympy.Symbol, known: Assumptions) -> Leading:
    """How f behaves as the positive symbol x falls to 0, where it may hold logarithms and Bessel's K."""
    try:
        order, rest = factored_at_zero(f, x)
        return Leading(order, _at_zero(rest, x))
    except NoExpansion:
        pass
    if f.is_Mul:
        orders, coefficients = zip(*(leading_term(factor, x, known) for factor in f.args), strict=True)
        return Leading(sympy.Add(*orders), None if None in coefficients else sympy.Mul(*coefficients))
    if f.is_Add:
        return _leading_of_sum([leading_term(term, x, known) for term in f.args], known)
    if f.is_Pow and not f.exp.has(x):
        order, coefficient = leading_term(f.base, x, known)
        if coefficient is not None or known.sign(f.exp) == 1:
            return Leading(sympy.expand(order * f.exp), None if coefficient is None else coefficient**f.exp)
    elif isinstance(f, (sympy.log, sympy.exp, sympy.besselk, sympy.expint)):
        return _leading_of_call(f, leading_term(f.args[-1], x, known), x, known)
    raise NoExpansion


def _leading_of_sum(terms: list[Leading], known: Assumptions) -> Leading:
    for order, _ in terms:
        gaps = [known.sign(term.order - order) for term in terms]
        if set(gaps) <= {0, 1}:
            lowest = [term.coefficient for term, gap in zip(terms, gaps, strict=True) if gap == 0]
            is_known = None not in lowest and not cancels(sympy.Add(*lowest))
            return Leading(order, sympy.Add(*lowest) if is_known else None)
    raise NoExpansion


def _leading_of_call(f: sympy.Expr, argument: Leading, x: sympy.Symbol, known: Assumptions) -> Leading:
    order, coefficient = argument
    direction = known.sign(order)
    if isinstance(f, sympy.exp) and direction == 1:
        return Leading(_ZERO, _ONE)
    if coefficient is None or any(parameter.has(x) for parameter in f.args[:-1]):
        raise NoExpansion
    if isinstance(f, sympy.exp) and direction == -1 and known.sign(coefficient) == -1:
        return Leading(_FLAT, None)
    if isinstance(f, sympy.log) or (direction == 1 and f.args[0] == int(isinstance(f, sympy.expint))):
        # log, K_0 and E_1 grow like a logarithm.
        return Leading(_ZERO, None)
    if isinstance(f, sympy.besselk) and direction == 1 and (side := known.sign(f.order)):
        nu = side * f.order  # DLMF 10.30.2
        return Leading(sympy.expand(-order * nu), 2 ** (nu - 1) * gamma(nu) * coefficient**-nu)
    raise NoExpansion
