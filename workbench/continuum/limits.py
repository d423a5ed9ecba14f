"""How a search is bounded: by a budget of work, which is the same on every machine, and then by the clock."""

import functools
import pickle
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.continuum.obstacles import Cause, Obstacle, or_obstacle
from workbench.deadline import Deadline

TIME_LIMIT = 20.0
SEARCH_BITS = 640
Result = TypeVar("Result")


class Budget(NamedTuple):
    """What the search for a density may spend.

    `rank` bounds the number of products f(s) g(t) in the kernel's jump across the diagonal, `densities` the candidates
    on a cell, and `terms` the terms of any polynomial that comes up as the weights are solved for. Unless it
    `integrates`, it keeps to polynomials times real exponentials.
    """

    rank: int
    densities: int
    terms: int
    integrates: bool


# Measured on the kernels of the literature. Within the first, a closed form costs about as much as an enclosure; within
# the second, a few seconds. Two exponentials have rank 4, and three have rank 6.
QUICK = Budget(rank=4, densities=3, terms=60, integrates=False)
USUAL = Budget(rank=6, densities=8, terms=2400, integrates=True)


def budget_for(deadline: Deadline) -> Budget:
    """A user who allows more time than usual is granted more work too."""
    scale = max(deadline.seconds / TIME_LIMIT, 1)
    rank, densities, terms = (round(amount * scale) for amount in USUAL[:3])
    return Budget(rank, densities, terms, integrates=True)


def attempt(deadline: Deadline, job: Callable[..., Result], *arguments: Any) -> Result | Obstacle:
    """Run a search in the child process, at the search's precision. It ends in its result or in an obstacle."""
    try:
        return deadline.run(functools.partial(_searching, job, *arguments), _FormulaPickler)
    except TimeoutError as error:
        return Obstacle(Cause.OUT_OF_TIME, str(error))


def _searching(job: Callable[..., Result], *arguments: Any) -> Result | Obstacle:
    with working_precision(SEARCH_BITS):
        return or_obstacle(job, *arguments)


class _FormulaPickler(pickle.Pickler):
    """Sends formulas as they are written. SymPy would otherwise simplify each again on arrival, which is slow."""

    _KEPT = (
        sympy.Pow,
        sympy.Min,
        sympy.Max,
        sympy.Abs,
        sympy.exp,
        sympy.Piecewise,
        sympy.core.relational.Relational,
    )

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, sympy.Add | sympy.Mul):
            return _joined, (type(value), value.args)
        if isinstance(value, self._KEPT):
            return _unevaluated, (type(value), value.args)
        return NotImplemented


def _joined(kind: Any, arguments: tuple[sympy.Expr, ...]) -> sympy.Expr:
    return kind._from_args(arguments, True)


def _unevaluated(kind: Any, arguments: tuple[sympy.Basic, ...]) -> sympy.Basic:
    return kind(*arguments, evaluate=False)
