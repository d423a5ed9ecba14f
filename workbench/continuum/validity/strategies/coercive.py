"""A term or factor with a kink and no parameters, which the numerical proof of coercivity can take."""

from collections.abc import Iterator

import sympy

from workbench.continuum.problem import problem_for
from workbench.continuum.proofs import Json, text
from workbench.continuum.solvers.galerkin import coercivity
from workbench.continuum.validity.forms import at
from workbench.continuum.validity.prover import Prover
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.vocabulary import s, t


def coercive_part(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    has_parameters = any(x.free_symbols - {s, t} for x in (formula, *prover.span))
    if has_parameters or prover.trial.vanishes(formula - at(formula, t, s)):
        return
    kernel = at(formula, sympy.Min(s, t), sympy.Max(s, t))
    if proof := coercivity.covariance_proof(problem_for(kernel, Assumptions()), prover.span):
        yield {"rule": "coercive", "kernel": text(kernel), "proof": proof}
