"""Completely monotone functions, which are the mixtures ∫ exp(-ux) dμ(u), and those whose derivative is one.

The second kind are Bernstein functions up to a constant. Sources: Miller and Samko, Completely monotonic
functions (2001); Schilling, Song and Vondraček, Bernstein Functions (2012), chapter 16.
"""

from collections.abc import Callable
from typing import NamedTuple

from workbench.checker.algebra.scope import whole
from workbench.checker.algebra.signs import ANY, NOT_NEGATIVE, POSITIVE, Signs, signs
from workbench.checker.algebra.terms import HALF, ONE, Term, node, number, require
from workbench.checker.rules.covariance.characteristic import MAX_ORDER, half_integer_matern
from workbench.checker.rules.covariance.hypergeometric import averaged_hypergeometric
from workbench.checker.rules.covariance.identities import require_same, require_sign
from workbench.checker.rules.covariance.square import Square, Step, unless_zero


class Monotone(NamedTuple):
    """A function of x, for x with a sign in `domain`. If `of_root`, then `formula` takes √x in place of x."""

    formula: Callable[[Term], Term]
    domain: Signs = NOT_NEGATIVE
    of_root: bool = False

    def spelled(self, text: str, x: Term, square: Square) -> Term:
        """The value at x, in terms of the certificate's spelling of x or of √x, which is verified."""
        if not self.of_root:
            return self.formula(square.restated(text, x))
        root = square.scope.formula(text, "s", "t")
        require_sign(root, NOT_NEGATIVE, square.pairs())
        require_same(root**2, x, square.pairs())
        return self.formula(root)


def completely_monotone(step: Step, square: Square) -> Monotone:
    """The step's `function`, once the conditions on its parameters are verified."""
    match step["function"]:
        case "exponential":
            return Monotone(lambda x: node("exp", -x), ANY)
        case "inverse_power":
            power = square.constant(step["power"], NOT_NEGATIVE)
            return Monotone(lambda x: x**-power, POSITIVE)
        case "matern":
            return _matern(square.constant(step["order"]), square)
        case "half_integer_matern":
            n = whole(step["order"], range(MAX_ORDER + 1))
            return Monotone(lambda root: half_integer_matern(root, n), of_root=True)
        case "erfc":
            return Monotone(lambda root: ONE - node("erf", root), of_root=True)
        case "scaled_erfc":
            return Monotone(lambda x: node("exp", x**2) * (ONE - node("erf", x)))
        case "exponential_integral":
            order = square.constant(step["order"])
            is_bounded = signs(order - 1, square.scope.region) == POSITIVE
            return Monotone(lambda x: node("expint", order, x), NOT_NEGATIVE if is_bounded else POSITIVE)
        case "hypergeometric":
            return _hypergeometric(step, square)
        case "gamma_ratio":
            shift = square.constant(step["shift"], NOT_NEGATIVE)
            return Monotone(lambda x: node("gamma", x) / node("gamma", x + shift), POSITIVE)
        case "inverse_bessel":
            # 0F1(; b; x) is a product of factors 1 + x/z with z > 0. It is sinh(r)/r for b = 3/2 and x = r²/4.
            lower, power = (square.constant(step[name], POSITIVE) for name in ("lower", "power"))
            return Monotone(lambda x: node("hyp0f1", lower, x) ** -power)
        case "dagum":
            power = square.exponent(step["power"], 1)
            return Monotone(lambda x: ONE - x**power * (x + 1) ** -power)
    raise ValueError(f"{step['function']!r:.30} is not a completely monotone function")


def bernstein(step: Step, square: Square) -> Monotone:
    """The step's `function`, whose derivative is completely monotone."""
    match step["function"]:
        case "power":
            power = square.exponent(step["power"], 1)
            return Monotone(lambda x: x**power)
        case "power_of_root":
            power = square.exponent(step["power"], 2)
            return Monotone(lambda root: root**power, of_root=True)
        case "log":
            return Monotone(lambda x: node("log", x), POSITIVE)
        case "atan":
            return Monotone(lambda root: node("atan", root), of_root=True)
        case "asinh":
            return Monotone(lambda root: node("log", root + (root**2 + 1) ** HALF), of_root=True)
    decreasing = completely_monotone(step, square)
    return decreasing._replace(formula=lambda x: -decreasing.formula(x))


def _matern(order: Term, square: Square) -> Monotone:
    """r^ν K_ν(r) at r = √x, for any real ν (DLMF 10.32.10). If ν > 0, it tends to 2^(ν-1) Γ(ν) at 0."""
    if signs(order, square.scope.region) != POSITIVE:
        return Monotone(lambda r: r**order * node("besselk", abs(order), r), POSITIVE, of_root=True)
    limit = number(2) ** (order - 1) * node("gamma", order)
    return Monotone(lambda r: unless_zero(r, r**order * node("besselk", order, r), limit), of_root=True)


def _hypergeometric(step: Step, square: Square) -> Monotone:
    """Averages over scales of 0F0(; ; -x) = exp(-x), or of 1F0(a; ; -x) = (1 + x)^-a."""
    function, upper_left, lower_left = averaged_hypergeometric(step, square)
    require(
        len(upper_left) <= 1 and not lower_left, "the function is no average of an exponential or a power"
    )
    return Monotone(lambda x: function(-x))
