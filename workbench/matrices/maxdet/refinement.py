"""Guaranteed digits of a maximum-determinant completion.

The inverse is computed at high precision and each correction in floating point. The digits are then proved: the
log-determinant is self-concordant, so if Newton's decrement is at most λ < 1, no correlation is further than
λ/(1 - λ) from the maximiser's (Nesterov, *Introductory Lectures on Convex Optimization*, theorem 4.1.13).
"""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from workbench.arithmetic.ball import Ball
from workbench.arithmetic.precision import working_precision
from workbench.arithmetic.protocol import Matrix, each
from workbench.arithmetic.rational import Rational, from_flint, to_flint
from workbench.errors import InputError
from workbench.matrices.evaluation import ball_arithmetic, target_bits
from workbench.matrices.input.entries import Mode
from workbench.matrices.maxdet.dense import DenseNewton, DenseProblem

_SPARE_BITS = 192  # of working precision, beyond the accuracy aimed at
_BITS_AHEAD = 128  # a correction gains at most a float's worth of bits, so it needs little more than that


def refine(mode: Mode, entries: Matrix, holes: Matrix, unit: Matrix) -> tuple[Matrix, list[str]]:
    """Refine the floating-point correlations `unit`. Returns mpmath numbers, and any note on them."""
    ball, target = ball_arithmetic(mode), target_bits(mode.digits or 1)
    newton = DenseNewton(DenseProblem(np.where(holes, np.nan, unit)), unit)
    # The proof bounds absolute errors, so small entries need a higher goal. One that may be 0 needs an end.
    goal, highest_goal, notes = target + 32, 4 * target + 4 * len(unit) + 256, []
    guess = each(arb, unit[holes].astype(object))
    while True:
        with working_precision(goal + _SPARE_BITS):
            matrix = ball.numbers(np.where(holes, 0, entries))
            roots = matrix.diagonal() ** 0.5
            scale = np.outer(roots, roots)
            correlations = matrix / scale
            correlations[holes] = guess
            _converge(correlations, holes, newton, goal)
            guess, radius = correlations[holes], _proved_error(ball, correlations, holes, goal)
            matrix[holes] = (guess + arb(0, radius)) * scale[holes]
        accuracy = np.array([number.rel_accuracy_bits() for number in matrix.flat], float).reshape(unit.shape)
        if accuracy.min() >= target:
            break
        if mode.kind == "rational" and (exact := _rational_maximum(entries, holes, matrix, goal)) is not None:
            with working_precision(goal):
                matrix = ball.numbers(exact)
            break
        maybe_zero = accuracy <= 0
        if goal >= highest_goal and (accuracy[~maybe_zero] >= target).all():
            matrix[maybe_zero] = arb(0)
            notes.append(
                f"{np.count_nonzero(maybe_zero)} entries shown as 0 are below 1e-{int(goal * 0.3) - 1} in "
                "units of correlation, but are not proved to be zero"
            )
            break
        goal = min(2 * goal, max(highest_goal, goal + target))
    with working_precision(target):
        return ball.export(matrix), notes


def _converge(matrix: Matrix, holes: Matrix, newton: DenseNewton, goal: int) -> None:
    """Improve the holes in place until the inverse there is well below 2^-goal."""
    identity, earlier_size, bits = to_flint(arb_mat, np.eye(len(matrix), dtype=int)), arb("inf"), goal
    while True:
        with working_precision(bits + _SPARE_BITS):
            inverse = from_flint(to_flint(arb_mat, matrix).mid().solve(identity, algorithm="approx"))
        gradient = inverse[newton.problem.holes]
        size = np.abs(gradient).max()
        if size < arb(2) ** -(goal + 8) / len(matrix) ** 2:
            if bits == goal:
                return
            bits = goal
            continue
        if not size < earlier_size / 2:
            raise _too_singular()
        step = newton.problem.spread(newton.solve((gradient / size).astype(float)))
        matrix[holes] = each(arb.mid, matrix[holes] + step[holes] * size)
        earlier_size, bits = size, min(goal, _BITS_AHEAD + max(0, -int(float(size.log_base(2)))))


def _proved_error(ball: Ball, matrix: Matrix, holes: Matrix, goal: int) -> Any:
    """Twice a bound on Newton's decrement: the norm of the gradient G in the whole space, √trace(G·X·G·X)."""
    gradient = from_flint(to_flint(arb_mat, matrix).inv())
    gradient[~holes] = arb(0)
    product = to_flint(arb_mat, gradient) * to_flint(arb_mat, matrix)
    decrement = (product * product).trace().abs_upper().sqrt()
    with working_precision(goal + _SPARE_BITS + 4 * len(matrix)):
        if not (decrement < 0.5 and ball.surely_definite(matrix)):
            raise _too_singular()
    return (2 * decrement).upper()


def _too_singular() -> InputError:
    return InputError(
        "cannot guarantee digits: the pattern is not chordal and its completion is nearly singular"
    )


def _rational_maximum(entries: Matrix, holes: Matrix, balls: Matrix, bits: int) -> Matrix | None:
    """The maximiser exactly, if the holes are simple fractions, as where symmetry makes them zero."""
    guess = entries.copy()
    for place in zip(*np.nonzero(holes), strict=True):
        mantissa, exponent = balls[place].mid().man_exp()
        near = (int(mantissa) * Fraction(2) ** int(exponent)).limit_denominator(2 ** (bits // 3))
        guess[place] = fmpq(near.numerator, near.denominator)
        with working_precision(2 * bits):
            if not balls[place].overlaps(arb(guess[place])):
                return None
    if (guess == guess.T).all() and Rational().surely_definite(guess):
        return guess if (from_flint(to_flint(fmpq_mat, guess).inv())[holes] == 0).all() else None
    return None
