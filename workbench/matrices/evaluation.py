"""Run one computation in the arithmetic that the entries and options call for.

A computation is written once, against `Arithmetic`. In floats it is repeated with other rounding if that is needed
to judge it; in fractions or formulas it runs once; in balls it is repeated with more bits until its digits are
certain.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from workbench.arithmetic.floating import EPSILON, Floating, deviations
from workbench.arithmetic.protocol import Arithmetic, Matrix
from workbench.errors import InputError
from workbench.matrices.input.entries import Mode
from workbench.matrices.notes import warn

if TYPE_CHECKING:
    from workbench.arithmetic.elimination import Rigorous

WARNING_ERROR = 1e-8  # in units of correlation
NO_CORRECT_DIGIT = 2.0  # the same: no two correlations differ by more
GUARD_DIGITS = 8  # carried beyond those asked for
SECOND_OPINION_MARGIN = 10  # one other rounding is a single draw, so its difference is multiplied by this
_SPARE_BITS = 64

# A computation returns an array of numbers, and any facts that are not numbers of the arithmetic.
Computation = Callable[[Arithmetic], tuple[Matrix, Any]]


class Outcome(NamedTuple):
    """The `values` as users get them, the computation's other `facts`, and what they rest on."""

    values: Matrix
    facts: Any
    error: float = 0.0
    assumptions: tuple[str, ...] = ()


def evaluate(mode: Mode, compute: Computation, variances: tuple[Any, Any] = (1.0, 1.0)) -> Outcome:
    """Compute, and warn if floating point has lost its accuracy.

    The error of a floating-point entry is measured against the geometric mean of its two `variances`.
    """
    if mode.kind != "float":
        return rigorous(mode, compute)
    first = Floating(mode.tolerance)
    with np.errstate(all="ignore"):
        values, facts = compute(first)

        def disagreement(second: Floating) -> float:
            difference = np.abs(compute(second)[0] - values) / deviations(variances[0])
            return float((difference / deviations(variances[1])).max(initial=0.0))

        error = estimated_error(first, disagreement)
    warn(accuracy_notes(error))
    return Outcome(values, facts, error)


def estimated_error(first: Floating, disagreement: Callable[[Floating], float]) -> float:
    """A cheap bound if that is small enough; otherwise how far a second opinion differs."""
    bound = EPSILON * first.amplification
    if bound <= WARNING_ERROR / 10 and not first.truncated:
        return bound
    try:
        difference = SECOND_OPINION_MARGIN * disagreement(first.second_opinion())
    except np.linalg.LinAlgError:
        difference = math.inf
    return max(difference, first.unresolved, EPSILON) if difference < NO_CORRECT_DIGIT else NO_CORRECT_DIGIT


def accuracy_notes(error: float) -> list[str]:
    if error <= WARNING_ERROR:
        return []
    loss = (
        f"may be wrong by about {error:.0e} in units of correlation"
        if error < 0.5
        else "may have no correct digit"
    )
    return [f"ill-conditioned blocks: the result {loss}; give exact entries and ask for digits to do better"]


def exact_arithmetic(mode: Mode) -> "Rigorous":
    from workbench import arithmetic

    if mode.kind == "rational":
        return arithmetic.Rational()
    from workbench.matrices.symbolic import Symbolic

    return Symbolic(mode.formulas)


def ball_arithmetic(mode: Mode) -> Any:
    from workbench.arithmetic import Ball

    if mode.kind == "rational":
        return Ball()
    from workbench.formulas import enclose, exact

    return Ball(exact_arithmetic(mode), lambda entry: enclose(exact(entry)).real)


def target_bits(digits: int) -> int:
    """The relative accuracy to which a ball must be known."""
    return math.ceil((digits + GUARD_DIGITS) * math.log2(10))


def rigorous(mode: Mode, compute: Computation, expected_loss: int = 0) -> Outcome:
    """Compute exactly, or to guaranteed digits, starting with `expected_loss` spare bits."""
    if mode.digits is not None:
        return _guaranteed(mode, compute, target_bits(mode.digits), expected_loss)
    exact = exact_arithmetic(mode)
    numbers, facts = compute(exact)
    return Outcome(exact.export(numbers), facts, assumptions=exact.assumed())


def _guaranteed(mode: Mode, compute: Computation, target: int, expected_loss: int) -> Outcome:
    """Raise the precision until every ball has `target` accurate bits.

    A ball that holds 0 has none. If more bits leave as many such balls, all narrow, the numbers are probably
    zero, which no precision can show; the computation is then done exactly.
    """
    from workbench.arithmetic.ball import MAX_BITS
    from workbench.arithmetic.precision import working_precision

    ball, bits = ball_arithmetic(mode), target + _SPARE_BITS + expected_loss
    earlier_count, tried_exactly = 0, False
    while bits <= MAX_BITS:
        try:
            with working_precision(bits):
                balls, facts = compute(ball)
        except ZeroDivisionError:
            bits *= 2
            continue
        accuracy = np.array([number.rel_accuracy_bits() for number in balls.ravel().tolist()], dtype=float)
        maybe_zero = balls.ravel()[accuracy <= 0]
        missing_bits = target - int(accuracy[accuracy > 0].min(initial=target))
        if not len(maybe_zero) and not missing_bits:
            with working_precision(target):
                return Outcome(ball.export(balls), facts)
        narrow = all(number.rad() * 2**target < 1 for number in maybe_zero)
        if not missing_bits and narrow and len(maybe_zero) == earlier_count and not tried_exactly:
            compute, tried_exactly = _settled_exactly(mode, compute, ball.exact), True
        else:
            bits = 2 * bits if len(maybe_zero) else bits + missing_bits + _SPARE_BITS
            earlier_count = len(maybe_zero)
    raise InputError(
        f"cannot guarantee {mode.digits} digits with {MAX_BITS} bits: an entry may be exactly zero"
    )


def _settled_exactly(mode: Mode, compute: Computation, exact: Arithmetic) -> Computation:
    """A computation that only encloses the exact result."""
    try:
        numbers, facts = compute(exact)
    except InputError:  # too large to do exactly; more bits may yet tell the entries from zero
        return compute
    entries = numbers if mode.kind == "rational" else exact.export(numbers)
    return lambda ball: (ball.numbers(entries), facts)
