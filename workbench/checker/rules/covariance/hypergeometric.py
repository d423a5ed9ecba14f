"""An upper parameter a > 0 and a lower parameter b ≥ a average a hypergeometric function over scales.

By Euler's integral (DLMF 16.5.2), F(a, …; b, …; x) is the mean of F(…; …; ux), for u of a beta distribution.
Averaging keeps a function positive definite, and keeps it completely monotone.
"""

from collections.abc import Callable

from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE
from workbench.checker.algebra.terms import Term, node
from workbench.checker.rules.covariance.square import Square, Step


def averaged_hypergeometric(
    step: Step, square: Square
) -> tuple[Callable[[Term], Term], list[Term], list[Term]]:
    """pFq with positive parameters, and the upper and lower parameters of the function that it averages.

    The step lists the `pairs` (a, b) that average, which are taken out of its `upper` and `lower` parameters.
    """
    upper, lower = ([square.constant(text, POSITIVE) for text in step[name]] for name in ("upper", "lower"))
    upper_left, lower_left = list(upper), list(lower)
    for pair in step["pairs"]:
        a, b = map(square.constant, pair)
        square.require_constant(b - a, NOT_NEGATIVE)
        upper_left.remove(a)
        lower_left.remove(b)
    return lambda x: node(f"hyp{len(upper)}f{len(lower)}", *upper, *lower, x), upper_left, lower_left
