"""A kernel as the solvers see it: its formula, its branches, and a way to ask the checker about it."""

import functools
from collections.abc import Callable
from typing import TypeVar

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected
from workbench.continuum import proofs
from workbench.continuum.limits import SEARCH_BITS
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.branches import Pieces
from workbench.continuum.piecewise.cells import Sample
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.evaluation import enclose

Verified = TypeVar("Verified")


class Problem:
    """The formula `kernel`, with what is `known` of its parameters. Use it at `SEARCH_BITS` of precision.

    Solvers work at one `sample` of the parameters, which is quick and proves nothing. What they propose, `check`
    proves for all allowed values.
    """

    def __init__(self, kernel: sympy.Expr, known: Assumptions) -> None:
        self.kernel, self.known = kernel, known
        with working_precision(SEARCH_BITS):
            self.sample = Sample({symbol: enclose(value) for symbol, value in known.sample().items()})
        self.pieces = Pieces(kernel, self.sample)
        self.header = proofs.header(kernel, known)

    def check(self, rule: Callable[[Scope], Verified]) -> Verified | Obstacle:
        """What one of the checker's rules returns for this kernel, or the checker's objection."""
        try:
            return rule(Scope.read(self.header["kernel"], self.header["parameters"]))
        except Rejected as rejection:
            return Obstacle(Cause.NOT_CONFIRMED, f"the checker could not confirm it: {rejection}")
        except InputError:
            raise
        except (ValueError, SyntaxError, RecursionError, MemoryError):
            return Obstacle(
                Cause.TOO_LARGE, "a formula is too large for the checker, or outside its language"
            )


@functools.lru_cache(maxsize=64)
def problem_for(kernel: sympy.Expr, known: Assumptions) -> Problem:
    """Questions about one kernel share what has been worked out about it."""
    return Problem(kernel, known)
