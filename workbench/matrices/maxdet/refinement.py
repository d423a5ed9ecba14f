"""Guaranteed digits of a maximum-determinant completion."""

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

_SPARE_BITS = 192


def refine(mode: Mode, entries: Matrix, holes: Matrix, unit: Matrix) -> tuple[Matrix, list[str]]:
    """Refine the floating-point correlations `unit`. Returns mpmath numbers, and any note on them.

    The inverse is computed at high precision and each correction in floating point. The digits are then
    proved: the log-determinant is self-concordant, so if Newton's decrement is at most λ < 1, no
    correlation is further than λ/(1 - λ) from the maximiser's.
    """
    ball, target, newton = (
        ball_arithmetic(mode),
        target_bits(mode.digits or 1),
        DenseNewton(DenseProblem(np.where(holes, np.nan, unit)), unit),
    )
    goal, most, notes = target + 32, 4 * target + 4 * len(unit) + 256, []
    guess = each(arb, unit[holes].astype(object))
    while True:
        with working_precision(goal + _SPARE_BITS):
            matrix = ball.numbers(np.where(holes, 0, entries))
            roots = matrix.diagonal() ** 0.5
            scale = np.outer(roots, roots)
            correlations = matrix / scale
            correlations[holes] = guess
            radius = _converge(ball, correlations, holes, newton, goal)
            guess = correlations[holes]
            matrix[holes] = (guess + arb(0, radius)) * scale[holes]
        accuracy = np.array([number.rel_accuracy_bits() for number in matrix.flat], float).reshape(unit.shape)
        if accuracy.min() >= target:
            break
        if mode.kind == "rational" and (exact := _rational_maximum(entries, holes, matrix, goal)) is not None:
            with working_precision(goal):
                matrix = ball.numbers(exact)
            break
        if goal >= most and not ((accuracy > 0) & (accuracy < target)).any():
            matrix[accuracy <= 0] = arb(0)
            notes.append(
                f"{np.count_nonzero(accuracy <= 0)} entries shown as 0 are below 1e-{int(goal * 0.3) - 1} in "
                "units of correlation, but are not proved to be zero"
            )
            break
        goal = min(2 * goal, max(most, goal + target))
    with working_precision(target):
        return ball.export(matrix), notes


def _converge(ball: Ball, matrix: Matrix, holes: Matrix, newton: DenseNewton, goal: int) -> Any:
    """Improve the holes in place until their proved error, which is returned, is below 2^-goal."""
    identity, earlier, bits = to_flint(arb_mat, np.eye(len(matrix), dtype=int)), arb("inf"), goal
    while True:
        with working_precision(bits + _SPARE_BITS):
            gradient = from_flint(to_flint(arb_mat, matrix).mid().solve(identity, algorithm="approx"))[holes]
        size = np.abs(gradient).max()
        if size < arb(2) ** -(goal + 8) / len(matrix) ** 2:
            if bits == goal:
                break
            bits = goal
            continue
        if not size < earlier / 2:
            raise _too_singular()
        target = np.zeros(holes.shape)
        target[holes] = (gradient / size).astype(float)
        step = newton.problem.spread(newton.solve(target[newton.problem.holes]))
        matrix[holes] = each(arb.mid, matrix[holes] + step[holes] * size)
        # The next step gains at most a float's worth of bits, so it needs little more precision than that.
        earlier, bits = size, min(goal, 128 + max(0, -int(float(size.log_base(2)))))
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
