"""A kernel, what is assumed of its parameters, and the sets of times on which it has to be a covariance."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import sympy

from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.proofs import Json
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import substitute

Values = tuple[tuple[sympy.Symbol, sympy.Expr], ...]
# How many sets of values a family is tried at: generic ones, then those at closed ends, then ones far apart.
_GENERIC, _ON_THE_BOUNDARY, _SPREAD = 2, 8, 5


class Derivation(Protocol):
    """How the workbench made a kernel from another one. It is hashable."""

    def covariance_proof(self, problem: Problem, times: Spans) -> Json | None:
        """A proof, by the theorem behind the construction, that the problem's kernel is a covariance on the times."""


@dataclass(frozen=True)
class Setting:
    """The `kernel` has to be a covariance on each of the `squares`; `is_asserted` if the user says that it is.

    In an instance of a family, the parameters have been given `values`.
    """

    kernel: sympy.Expr
    known: Assumptions
    squares: tuple[Spans, ...]
    derivation: Derivation | None = None
    is_asserted: bool = field(default=False, compare=False)
    values: Values = field(default=(), compare=False)

    @property
    def problem(self) -> Problem:
        return problem_for(self.kernel, self.known)

    def spans(self, spans: Spans) -> Spans:
        """A set of times of the family, in this instance."""
        return tuple(span.subs(dict(self.values)) for span in spans)

    def instances(self) -> Iterator["Setting"]:
        """The setting with numbers for its parameters. The first numbers are special in no way."""
        if not self.known.symbols:
            yield self
            return
        samples = itertools.chain(
            map(self.known.generic_sample, range(_GENERIC)),
            self.known.boundary_samples(_ON_THE_BOUNDARY),
            self.known.spread_samples(_SPREAD),
        )
        yield from map(self.instance, dict.fromkeys(tuple(sample.items()) for sample in samples))

    def instance(self, values: Values) -> "Setting":
        squares = tuple(tuple(span.subs(dict(values)) for span in square) for square in self.squares)
        return Setting(
            substitute(self.kernel, dict(values)), Assumptions(), squares, None, self.is_asserted, values
        )
