"""Run one computation in the arithmetic that the entries and options call for."""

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
GUARD_DIGITS = 8
SECOND_OPINION_MARGIN = 10

# A computation returns an array of numbers, and any facts that are not numbers of the arithmetic.
Computation = Callable[[Arithmetic], tuple[Matrix, Any]]


class Outcome(NamedTuple):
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
    return max(difference, first.unresolved, EPSILON) if difference < 2 else 2.0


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
    return math.ceil((digits + GUARD_DIGITS) * math.log2(10))


def rigorous(mode: Mode, compute: Computation, expected_loss: int = 0) -> Outcome:
    """Compute exactly, or to guaranteed digits, starting with `expected_loss` spare bits."""
    if mode.digits is not None:
        return _guaranteed(mode, compute, target_bits(mode.digits), expected_loss)
    exact = exact_arithmetic(mode)
    numbers, facts = compute(exact)
    assumed = tuple(f"{formula} > 0" for formula in getattr(exact, "assumptions", ()))
    return Outcome(exact.export(numbers), facts, assumptions=assumed)


def _guaranteed(mode: Mode, compute: Computation, target: int, expected_loss: int) -> Outcome:
    from workbench.arithmetic.ball import MAX_BITS
    from workbench.arithmetic.precision import working_precision

    ball, bits = ball_arithmetic(mode), target + 64 + expected_loss
    earlier_doubts, settled = 0, False
    while bits <= MAX_BITS:
        try:
            with working_precision(bits):
                balls, facts = compute(ball)
        except ZeroDivisionError:
            bits *= 2
            continue
        accuracy = np.array([number.rel_accuracy_bits() for number in balls.ravel().tolist()], dtype=float)
        doubtful = balls.ravel()[accuracy <= 0]  # these may be zero, and then no precision is enough
        doubts, narrow = len(doubtful), all((number.rad() * 2**target) < 1 for number in doubtful)
        missing = target - int(accuracy[accuracy > 0].min(initial=target))
        if not doubts and not missing:
            with working_precision(target):
                return Outcome(ball.export(balls), facts)
        if not missing and narrow and doubts == earlier_doubts and not settled:
            compute, settled = _settled_exactly(mode, compute, ball.exact), True
        else:
            bits, earlier_doubts = 2 * bits if doubts else bits + missing + 64, doubts
    raise InputError(
        f"cannot guarantee {mode.digits} digits with {MAX_BITS} bits: an entry may be exactly zero"
    )


def _settled_exactly(mode: Mode, compute: Computation, exact: Arithmetic) -> Computation:
    try:
        numbers, facts = compute(exact)
    except InputError:  # too large to do exactly; more bits may yet tell the entries from zero
        return compute
    entries = numbers if mode.kind == "rational" else exact.export(numbers)
    return lambda ball: (ball.numbers(entries), facts)
