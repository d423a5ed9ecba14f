"""Antiderivatives in s: by formula for exponential polynomials, and otherwise by a guess or by SymPy."""

import functools

import sympy

from workbench.continuum.obstacles import Cause, Obstructed
from workbench.continuum.piecewise.cells import Sample
from workbench.continuum.piecewise.separable import complex_terms, exponential_form
from workbench.errors import InputError
from workbench.formulas.algebra import cancels, factored, tidy
from workbench.formulas.constants import released, size
from workbench.formulas.vocabulary import check_vocabulary, s

_LARGEST_INTEGRAND = 60  # nodes


def is_exponential(function: sympy.Expr) -> bool:
    """Whether the function is a sum of terms sⁿ exp(λs), with λ perhaps complex."""
    return all(exponential_form(key, s) for key in complex_terms(function, s))


def primitive(function: sympy.Expr, inside: Sample) -> sympy.Expr:
    """An antiderivative that is real near the sample's value of s."""
    result = any_primitive(function)
    flips = {x: sympy.log(-x.args[0]) for x in result.atoms(sympy.log) if x.has(s) and inside(x.args[0]) < 0}
    return result.xreplace(flips)


@functools.lru_cache(maxsize=20_000)
def any_primitive(function: sympy.Expr) -> sympy.Expr:
    """An antiderivative, whose logarithms may have arguments of the wrong sign."""
    if not is_exponential(function):
        function = factored(function)
    if not is_exponential(function):
        return _by_sympy(function)
    parts = []
    for key, coefficient in complex_terms(function, s).items():
        degree, rate = exponential_form(key, s) or (0, 0)
        if cancels(rate):
            parts.append(coefficient * s ** (degree + 1) / (degree + 1))
        else:
            powers = (sympy.ff(degree, k) * (-1) ** k / (s**k * rate ** (k + 1)) for k in range(degree + 1))
            parts += [coefficient * key * power for power in powers]
    result = sympy.Add(*parts)
    return tidy(result) if result.has(sympy.I) else result


def _by_sympy(function: sympy.Expr) -> sympy.Expr:
    """The first candidate that is in our vocabulary and differentiates back."""
    constant, varying = function.as_independent(s, as_Add=False)
    for attempt in (_by_substitution, _by_integrate):
        try:
            result = attempt(varying)
            check_vocabulary(released(result))
            if cancels(result.diff(s) - varying):
                return constant * result
        except (InputError, NotImplementedError, sympy.PolynomialError):
            continue
    raise Obstructed("an integral has no elementary closed form")


def _by_integrate(function: sympy.Expr) -> sympy.Expr:
    if size(function) > _LARGEST_INTEGRAND:
        raise Obstructed("an integrand is too large for a closed form to be sought", Cause.TOO_LARGE)
    # SymPy's heuristic and Meijer G integrators can run for minutes; its rules and Risch's algorithm end soon.
    return sympy.integrate(function, s, conds="none", meijerg=False, heurisch=False)


def _by_substitution(function: sympy.Expr) -> sympy.Expr:
    """For g'(s) exp(g(s)) and for sums of powers, which a time change leaves and SymPy is slow to see."""
    parts = []
    for term in sympy.Add.make_args(sympy.expand(function, power_exp=False)):
        growth = tidy(term.diff(s) / term)
        guesses = [term * s, *([term / growth] if growth != 0 else [])]
        ratios = [(guess, tidy(guess.diff(s) / term)) for guess in guesses]
        parts.append(
            next((guess / ratio for guess, ratio in ratios if ratio != 0 and not ratio.has(s)), sympy.nan)
        )
    return sympy.Add(*parts)
