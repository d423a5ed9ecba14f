"""The one table of the functions that a term may call, with all that the checker knows of each.

The last argument of a function is its variable, and any before it are its parameters. Other functions, such as
besselj or erfc, are written in these when a formula is read. Formulas follow the NIST Digital Library of
Mathematical Functions (DLMF).
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import flint

MAX_HYPERGEOMETRIC_PARAMETERS = 6
_HALF = Fraction(1, 2)


class Margin(NamedTuple):
    """A term that must be positive for a function to be analytic.

    The function is still continuous where the term is 0 if `may_vanish_if` is given and is positive.
    """

    term: Any
    may_vanish_if: Any = None


@dataclass(frozen=True)
class Function:
    """A function that is real and analytic wherever its `margins` are positive.

    - `ball(*arguments)` encloses the principal value, on real or on complex balls.
    - `slope(call, *arguments)` is the derivative in the variable, where `call(name, *arguments)` makes a term.
    - `is_holomorphic(z)` says that a complex ball misses the branch cuts. A pole shows as an infinite ball.
    - `denominators` are the positions of the parameters that must not be 0, -1, -2, ...
    - `parity` is 1 for an even function and -1 for an odd one, and `at_zero` is the value at 0.
    - `sign` is "positive", "argument" (that of the variable) or None, on the real points where it is defined.
    """

    ball: Callable[..., Any]
    slope: Callable[..., Any] | None
    arity: int = 1
    margins: Callable[..., list[Margin]] = lambda *arguments: []
    is_holomorphic: Callable[[flint.acb], bool] = lambda z: True
    denominators: range = range(0)
    parity: int | None = None
    at_zero: int | None = None
    sign: str | None = None


def misses_negative_axis(z: flint.acb) -> bool:
    """Whether a complex ball has no point in (-∞, 0]."""
    return bool(z.real > 0 or z.imag > 0 or z.imag < 0)


def _misses_outer_real_axis(z: flint.acb) -> bool:
    """Whether a complex ball has no point in (-∞, -1] or [1, ∞)."""
    return misses_negative_axis(1 - z) and misses_negative_axis(1 + z)


def _positive_variable(*arguments: Any) -> list[Margin]:
    return [Margin(arguments[-1])]


def _bessel_k(order: Any, x: Any) -> Any:
    if isinstance(x, flint.arb) and x > 0 and not x.is_exact():
        # It decreases (DLMF 10.37), and its values at the ends give a far tighter ball than Arb's own.
        return x.lower().bessel_k(order).union(x.upper().bessel_k(order))
    return x.bessel_k(order)


def _hypergeometric(p: int, q: int) -> Function:
    """pFq (DLMF 16.2): entire if p ≤ q; if p = q + 1, cut along [1, ∞) and continuous at 1 if Σb > Σa."""

    def ball(*arguments: Any) -> Any:
        *parameters, z = arguments
        if (p, q) in ((0, 1), (1, 1), (2, 1)):
            return getattr(z, f"hypgeom_{p}f{q}")(*parameters)
        return z.hypgeom(parameters[:p], parameters[p:])

    def slope(call: Callable[..., Any], *arguments: Any) -> Any:
        *parameters, z = arguments
        result = call(f"hyp{p}f{q}", *(parameter + 1 for parameter in parameters), z)
        for position, parameter in enumerate(parameters):
            result = result * parameter if position < p else result / parameter
        return result

    def margins(*arguments: Any) -> list[Margin]:
        *parameters, z = arguments
        return [] if p <= q else [Margin(1 - z, may_vanish_if=sum(parameters[p:]) - sum(parameters[:p]))]

    return Function(
        ball,
        slope,
        arity=p + q + 1,
        margins=margins,
        is_holomorphic=lambda z: p <= q or misses_negative_axis(1 - z),
        denominators=range(p, p + q),
        at_zero=1,
    )


FUNCTIONS: dict[str, Function] = {
    "exp": Function(lambda x: x.exp(), lambda call, x: call("exp", x), at_zero=1, sign="positive"),
    "log": Function(
        lambda x: x.log(),
        lambda call, x: x**-1,
        margins=_positive_variable,
        is_holomorphic=misses_negative_axis,
    ),
    "sin": Function(lambda x: x.sin(), lambda call, x: call("cos", x), parity=-1, at_zero=0),
    "cos": Function(lambda x: x.cos(), lambda call, x: -call("sin", x), parity=1, at_zero=1),
    "atan": Function(
        lambda x: x.atan(),
        lambda call, x: (x**2 + 1) ** -1,
        is_holomorphic=lambda z: _misses_outer_real_axis(z * flint.acb(0, 1)),
        parity=-1,
        at_zero=0,
        sign="argument",
    ),
    "asin": Function(
        lambda x: x.asin(),
        lambda call, x: (1 - x**2) ** -_HALF,
        margins=lambda x: [Margin(1 - x, may_vanish_if=1), Margin(x + 1, may_vanish_if=1)],
        is_holomorphic=_misses_outer_real_axis,
        parity=-1,
        at_zero=0,
        sign="argument",
    ),
    "erf": Function(
        lambda x: x.erf(),
        lambda call, x: call("exp", -(x**2)) * call("pi") ** -_HALF * 2,
        parity=-1,
        at_zero=0,
        sign="argument",
    ),
    "erfi": Function(
        lambda x: x.erfi(),
        lambda call, x: call("exp", x**2) * call("pi") ** -_HALF * 2,
        parity=-1,
        at_zero=0,
        sign="argument",
    ),
    # sin(x)/x is 0F1(; 3/2; -x²/4), whose derivative does not divide by x.
    "sinc": Function(
        lambda x: x.sinc(),
        lambda call, x: -x / 3 * call("hyp0f1", Fraction(5, 2), -(x**2) / 4),
        parity=1,
        at_zero=1,
    ),
    "gamma": Function(lambda x: x.gamma(), None, margins=_positive_variable, sign="positive"),
    "besselk": Function(
        _bessel_k,
        lambda call, order, x: -(call("besselk", order - 1, x) + call("besselk", order + 1, x)) / 2,
        arity=2,
        margins=_positive_variable,
        is_holomorphic=misses_negative_axis,
        sign="positive",
    ),
    "bessely": Function(
        lambda order, x: x.bessel_y(order),
        lambda call, order, x: (call("bessely", order - 1, x) - call("bessely", order + 1, x)) / 2,
        arity=2,
        margins=_positive_variable,
        is_holomorphic=misses_negative_axis,
    ),
    # The integral of exp(-x u) u^(-order) over u > 1 (DLMF 8.19).
    "expint": Function(
        lambda order, x: x.expint(order),
        lambda call, order, x: -call("expint", order - 1, x),
        arity=2,
        margins=lambda order, x: [Margin(x, may_vanish_if=order - 1)],
        is_holomorphic=misses_negative_axis,
        sign="positive",
    ),
    **{
        f"hyp{p}f{q}": _hypergeometric(p, q)
        for q in range(MAX_HYPERGEOMETRIC_PARAMETERS + 1)
        for p in range(min(q + 1, MAX_HYPERGEOMETRIC_PARAMETERS) + 1)
    },
}
