"""Guaranteed digits for kernels with a kink, beside mpmath on extrapolated grids, which guarantees none.

The baseline is given every advantage: it is told the true value, and stops at the fewest grids that reach the digits,
with whichever of two expansions of the error reaches them first. All times are CPU times, ours in a new process.
"""

import itertools
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import mpmath
from mpmath import cos, exp, pi, sin, sqrt

from benchmarks.harness import Cost, Row

Function = Callable[[mpmath.mpf, mpmath.mpf], mpmath.mpf]
_MOST_GRIDS = 70


class Question(NamedTuple):
    """The canonical completion at two times, across the overlaps in the `chain`."""

    formula: str
    first: str
    second: str
    chain: list[list[str]]
    digits: int


def _stationary(function: Callable[[mpmath.mpf], mpmath.mpf]) -> Function:
    return lambda x, y: function(abs(x - y))


KERNELS: dict[str, Function] = {
    "min(s,t)*exp(-(s-t)^2)": lambda x, y: min(x, y) * exp(-((x - y) ** 2)),
    "1/(1+|s-t|)": _stationary(lambda h: 1 / (1 + h)),
    "exp(-|s-t|)*cos(3*(s-t))+exp(-2*|s-t|)": _stationary(lambda h: exp(-h) * cos(3 * h) + exp(-2 * h)),
    "exp(-|s-t|-2*sin(pi*(s-t))^2)": _stationary(lambda h: exp(-h - 2 * sin(pi * h) ** 2)),
    "(1+17/10*|s-t|)*exp(-sqrt(3)*|s-t|)": _stationary(lambda h: (1 + 17 * h / 10) * exp(-sqrt(3) * h)),
    "(1+|s-t|)*exp(-|s-t|)+exp(-(s-t)^2)": _stationary(lambda h: (1 + h) * exp(-h) + exp(-(h**2))),
    "(1+|s-t|+(s-t)^2/3)*exp(-|s-t|)+1": _stationary(lambda h: (1 + h + h**2 / 3) * exp(-h) + 1),
}
# Reads a question, and prints the CPU seconds of the search or, if a proof is given, of the recheck.
_PROGRAM = """
import json, sys, time
from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.kinked import projection as rule
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.galerkin.projection import enclose_projection
from workbench.domains.covers import Span
from workbench.formulas import Assumptions, parse
kernel, first, second, chain, digits, proof = json.load(sys.stdin)
problem = Problem(parse(kernel), Assumptions())
times, sets = (parse(first), parse(second)), [(Span(*map(parse, ends)),) for ends in chain]
start = time.process_time()
if proof:
    scope = Scope.read(problem.header["kernel"], [])
    sets = [scope.intervals([ends]) for ends in chain]
    ball = rule.enclose_projection(scope.constant(first), scope.constant(second), sets, proof, scope)
else:
    ball, proof = enclose_projection(problem, *times, sets, digits)
print(json.dumps([time.process_time() - start, ball.mid().str(digits + 5, radius=False), proof]))
"""


def _ours(question: Question, proof: object = None) -> tuple[Cost, str, object]:
    answer = subprocess.check_output(
        [sys.executable, "-c", _PROGRAM], input=json.dumps([*question, proof]), text=True
    )
    seconds, value, proof = json.loads(answer)
    return Cost(seconds), value, proof


def _on_a_grid(kernel: Function, question: Question, step: Fraction) -> mpmath.mpf:
    """The answer with each set of the chain replaced by a grid."""
    times, weights = [mpmath.mpmathify(Fraction(question.second))], [1]
    for ends in reversed(question.chain):
        low, high = map(Fraction, ends)
        grid = mpmath.linspace(mpmath.mpmathify(low), mpmath.mpmathify(high), int((high - low) / step) + 1)
        block = mpmath.matrix([[kernel(x, y) for x in grid] for y in grid])
        covariances = [mpmath.fdot(weights, [kernel(x, y) for y in times]) for x in grid]
        times, weights = grid, mpmath.cholesky_solve(block, covariances)
    first = mpmath.mpmathify(Fraction(question.first))
    return mpmath.fdot(weights, [kernel(first, y) for y in times])


def _extrapolated(values: list[mpmath.mpf], power: int) -> mpmath.mpf:
    """The value at 0 of the polynomial in step^power through the results for the coarsest step divided by 1, 2, ..."""
    places = [n**power for n in range(1, len(values) + 1)]
    weights = (mpmath.fprod(mpmath.mpf(x) / (x - y) for y in places if y != x) for x in places)
    return mpmath.fdot(weights, values)


def _baseline(question: Question, truth: str, coarsest: Fraction) -> tuple[str, Cost]:
    """What it takes to solve on the grids; the extrapolation is not charged for."""
    with mpmath.workdps(2 * question.digits + 30):
        values, seconds = [], 0.0
        for count in range(1, _MOST_GRIDS + 1):
            start = time.process_time()
            values.append(_on_a_grid(KERNELS[question.formula], question, coarsest / count))
            seconds += time.process_time() - start
            error = min(abs(_extrapolated(values, power) - mpmath.mpf(truth)) for power in (1, 2))
            if error < mpmath.mpf(10) ** -question.digits:
                return f"mpmath on {count} grids", Cost(seconds)
    return f"mpmath on {_MOST_GRIDS} grids, which is not enough", Cost(seconds)


def rows() -> Iterator[Row]:
    for formula, digits in itertools.product(KERNELS, (20, 50)):
        question = Question(formula, "1/5", "9/10", [["2/5", "3/5"]], digits)
        cost, value, proof = _ours(question)
        baseline = _baseline(question, value, Fraction(1, 5))
        yield Row(formula.replace("|", "\\|"), f"{digits} digits", cost, *baseline, target="10×")
        if digits == 20:
            yield Row("its recheck", "20 digits", _ours(question, proof)[0], "the search", cost, "1×")
    for count in (5, 9, 17):
        steps = 5 * (count - 1)
        overlaps = [[f"{2 * k + 2}/{steps}", f"{2 * k + 3 * (count - 1)}/{steps}"] for k in range(count - 1)]
        question = Question("1/(1+|s-t|)", "0", "1", overlaps, 20)
        cost, value, _ = _ours(question)
        yield Row(
            "1/(1+\\|s-t\\|)",
            f"20 digits, {count} intervals",
            cost,
            *_baseline(question, value, Fraction(2, steps)),
            target="10×",
        )
