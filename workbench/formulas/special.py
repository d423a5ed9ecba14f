"""Special functions: the few that formulas keep, and the identities that write all others in them.

Formulas follow the NIST Digital Library of Mathematical Functions (DLMF).
"""

from collections.abc import Callable
from typing import Any

import sympy

from workbench.errors import InputError

MAX_HYPERGEOMETRIC_PARAMETERS = 6
MAX_ORDER = 100
# Written out, a Legendre polynomial of this degree keeps about nine digits in floating point.
MAX_POLYNOMIAL_DEGREE = 20


class hyper(sympy.hyper):
    """SymPy's pFq, made to know that it is real, that it is 1 at 0, and that it is a number at a number."""

    is_extended_real = True

    @classmethod
    def eval(cls, upper: Any, lower: Any, z: sympy.Expr) -> sympy.Expr | None:
        if any(b.is_Integer and b <= 0 for b in lower):
            return sympy.nan
        return sympy.S.One if z == 0 or 0 in upper else None

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def fdiff(self, argindex: int = 3) -> sympy.Expr:
        return (
            super().fdiff(argindex).replace(lambda node: type(node) is sympy.hyper, lambda f: hyper(*f.args))
        )


def hypergeometric(upper: Any, lower: Any, z: sympy.Expr) -> sympy.Expr:
    """pFq(upper; lower; z), written out if it is a polynomial, a power or an exponential."""
    if any(b.is_Integer and b <= 0 for b in lower):
        raise InputError("a lower parameter of a hypergeometric function cannot be 0, -1, -2, ...")
    if degrees := [-a for a in upper if a.is_Integer and a <= 0]:
        return sympy.Add(
            *(
                sympy.Mul(*(sympy.rf(a, k) for a in upper), z**k)
                / sympy.Mul(*(sympy.rf(b, k) for b in lower), sympy.factorial(k))
                for k in range(_checked_degree(min(degrees)) + 1)
            )
        )
    if len(upper) > len(lower) + 1:
        raise InputError("the hypergeometric series diverges: it has too many upper parameters")
    if max(len(upper), len(lower)) > MAX_HYPERGEOMETRIC_PARAMETERS:
        raise InputError(
            f"a hypergeometric function has at most {MAX_HYPERGEOMETRIC_PARAMETERS} parameters in each list"
        )
    function = hyper(tuple(map(checked_order, upper)), tuple(map(checked_order, lower)), z)
    if isinstance(function, hyper) and not function.bq:
        return (1 - z) ** -function.ap[0] if function.ap else sympy.exp(z)
    return function


def checked_order(order: sympy.Expr) -> sympy.Expr:
    """The order or a parameter of a special function, if it is within the limit."""
    if abs(order.as_coeff_Add()[0]) > MAX_ORDER:
        raise InputError(f"the order {order!s:.30} of a special function is past the limit of {MAX_ORDER}")
    return order


def _checked_degree(degree: sympy.Integer) -> sympy.Integer:
    if degree > MAX_POLYNOMIAL_DEGREE:
        raise InputError(
            f"the degree {degree} of a named polynomial is past the limit of {MAX_POLYNOMIAL_DEGREE}"
        )
    return degree


def bessel_series(kind: Any, order: sympy.Expr, x: sympy.Expr) -> sympy.Expr:
    """besselj or besseli as a power times an entire function (DLMF 10.16.9, 10.39.9)."""
    sense = -1 if kind is sympy.besselj else 1
    return x**order / (2**order * gamma(order + 1)) * hypergeometric((), (order + 1,), sense * x**2 / 4)


def _first_kind(kind: Any) -> Callable[..., sympy.Expr]:
    # Unless the order is whole, SymPy would bring complex factors out of a negative-looking argument.
    return lambda order, x: (
        kind(order, x) if checked_order(order).is_Integer else bessel_series(kind, order, x)
    )


def _bessel_k(order: sympy.Expr, x: sympy.Expr) -> sympy.Expr:
    """Elementary if the order is half an odd number (DLMF 10.49.12)."""
    if not (checked_order(order).is_Rational and order.q == 2):
        return sympy.besselk(abs(order) if order.is_Rational else order, x)
    n, factorial = int(abs(order)), sympy.factorial
    terms = (factorial(n + k) / (factorial(k) * factorial(n - k) * 2**k) * x ** (n - k) for k in range(n + 1))
    return sympy.sqrt(sympy.pi / 2) * sympy.exp(-x) * sympy.Add(*terms) / x ** abs(order)


def _lower_gamma(a: sympy.Expr, x: sympy.Expr) -> sympy.Expr:
    """DLMF 8.5.1."""
    return x**a / a * hypergeometric((a,), (a + 1,), -x)


def _upper_gamma(a: sympy.Expr, x: sympy.Expr) -> sympy.Expr:
    """DLMF 8.2.3, or 8.19.1 where Γ(a) is not defined."""
    if checked_order(a).is_Rational and a <= 0:
        return x**a * sympy.expint(1 - a, x)
    return sympy.uppergamma(a, x) if (2 * a).is_Integer else sympy.gamma(a) - _lower_gamma(a, x)


def gamma(x: sympy.Expr) -> sympy.Expr:
    """Γ(x), unless SymPy would multiply out a huge factorial."""
    if x.is_Rational and abs(x) > 2 * MAX_ORDER:
        raise InputError(f"the argument of gamma acts as an exponent past the limit of {2 * MAX_ORDER}")
    # The checker knows Γ to the right of 0 only.
    return gamma(x + 1) / x if x.is_Rational and x < 0 and not x.is_Integer else sympy.gamma(x)


def _binomial(n: sympy.Expr, k: sympy.Expr) -> sympy.Expr:
    if k.is_Integer:
        return sympy.ff(n, checked_order(k)) / sympy.factorial(k) if k >= 0 else sympy.S.Zero
    return gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1))


def _polylog(order: sympy.Expr, z: sympy.Expr) -> sympy.Expr:
    """Σ z^k / k^order (DLMF 25.12.10)."""
    if not (order.is_Integer and 1 <= order < MAX_HYPERGEOMETRIC_PARAMETERS):
        raise InputError(f"polylog takes a whole order from 1 to {MAX_HYPERGEOMETRIC_PARAMETERS - 1}")
    ones, twos = [sympy.S.One] * (order + 1), [sympy.S(2)] * order
    return -sympy.log(1 - z) if order == 1 else z * hypergeometric(ones, twos, z)


def _polynomial(family: Any) -> Callable[..., sympy.Expr]:
    def written_out(degree: sympy.Expr, x: sympy.Expr) -> sympy.Expr:
        if not (degree.is_Integer and degree >= 0):
            raise InputError(f"the degree of {family.__name__} must be a whole number that is not negative")
        variable = sympy.Dummy()
        return family(_checked_degree(degree), variable).xreplace({variable: x})

    return written_out


_POLYNOMIALS = (
    sympy.legendre, sympy.chebyshevt, sympy.chebyshevu, sympy.hermite, sympy.laguerre, sympy.bernoulli,
)  # fmt: skip
_HALF, _ONE = sympy.S.Half, sympy.S.One

# SymPy's function, and how to write it in the functions that the evaluators and the checker know.
REWRITTEN: dict[Any, Callable[..., sympy.Expr]] = {
    sympy.hyper: hypergeometric,
    sympy.besselj: _first_kind(sympy.besselj),
    sympy.besseli: _first_kind(sympy.besseli),
    sympy.besselk: _bessel_k,
    sympy.bessely: lambda order, x: sympy.bessely(checked_order(order), x),
    sympy.expint: lambda order, x: sympy.expint(checked_order(order), x),
    sympy.lowergamma: _lower_gamma,
    sympy.uppergamma: _upper_gamma,
    sympy.gamma: gamma,
    sympy.factorial: lambda n: gamma(n + 1),
    sympy.binomial: _binomial,
    sympy.beta: lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    sympy.polylog: _polylog,
    sympy.elliptic_k: lambda m: sympy.pi / 2 * hyper((_HALF, _HALF), (_ONE,), m),
    sympy.elliptic_e: lambda m: sympy.pi / 2 * hyper((-_HALF, _HALF), (_ONE,), m),
    sympy.cot: lambda x: sympy.cos(x) / sympy.sin(x),
    sympy.sec: lambda x: 1 / sympy.cos(x),
    sympy.csc: lambda x: 1 / sympy.sin(x),
    sympy.coth: lambda x: sympy.cosh(x) / sympy.sinh(x),
    sympy.sech: lambda x: 1 / sympy.cosh(x),
    sympy.csch: lambda x: 1 / sympy.sinh(x),
    sympy.atanh: lambda x: (sympy.log(1 + x) - sympy.log(1 - x)) / 2,
    sympy.acosh: lambda x: sympy.log(x + sympy.sqrt(x - 1) * sympy.sqrt(x + 1)),
    sympy.ceiling: lambda x: -sympy.floor(-x),
    sympy.frac: lambda x: x - sympy.floor(x),
    sympy.Mod: lambda x, period: x - period * sympy.floor(x / period),
    sympy.KroneckerDelta: lambda x, y: sympy.Piecewise((1, sympy.Eq(x, y)), (0, True)),
    **{family: _polynomial(family) for family in _POLYNOMIALS},
}
