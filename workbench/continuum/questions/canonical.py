"""Is a kernel its own canonical completion?

It is exactly when the separation equation holds across each overlap (Waghmare and Panaretos 2022).
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from workbench.continuum import proofs
from workbench.continuum.admission import negative_variance
from workbench.continuum.limits import QUICK, TIME_LIMIT, Budget
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.partial import PartialCovariance
from workbench.continuum.questions.question import Equation, Outcome, Question, decide
from workbench.continuum.questions.unproved import without_proof
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.questions.witnesses import Witness, witness_proof
from workbench.continuum.reading import listed_cliques, on_cliques, setting_of
from workbench.continuum.separation import discrepancies, prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, formula, say
from workbench.deadline import Deadline
from workbench.domains.covers import CliqueTree
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume


def is_canonical(
    kernel: Any,
    cover: Any,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Verdict:
    """`completing.is_canonical`, for a cover or a junction tree."""
    deadline = Deadline.of(time_limit)
    source, omega = on_cliques(kernel, cover, assume, deadline)
    if isinstance(source, PartialCovariance):
        raise InputError("a partial covariance has no values off its squares to compare with its completion")
    first_join = next(iter(joins_of(omega)), None)
    if (verdict := without_proof(source, canonical_in_words(True), first_join)) is not None:
        return verdict
    return decide(
        Canonical(setting_of(source, omega.assumptions, omega.cliques, assume_covariance), omega), deadline
    )


def joins_of(cover: CliqueTree) -> list[Equation]:
    """For each overlap: the next clique against all earlier ones, given the overlap."""
    return [
        Equation(cover.cliques[p + 1], cover.times(range(p + 1)), cover.shared(p))
        for p in range(len(cover) - 1)
    ]


def canonical_in_words(is_true: bool) -> Sentence:
    return say("$K$ is {}its own canonical completion", "" if is_true else "not ")


@dataclass(frozen=True)
class Canonical(Question):
    cover: CliqueTree
    name = "canonical"
    theorem = say(
        "By the separation theorem of Waghmare and Panaretos (2022), $K$ is its own canonical completion exactly if, "
        "for each overlap, $s$ on one side of it and $t$ on the other, $K(s,t)$ is the covariance of $X(t)$ with the "
        "best linear prediction of $X(s)$ from the overlap."
    )

    def claim(self, is_true: bool = True) -> Sentence:
        return canonical_in_words(is_true)

    def domain(self) -> Sentence:
        return say("Let the cover be ${}$.", self.cover)

    def fields(self) -> proofs.Json:
        return {"cover": listed_cliques(self.cover)}

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        found = []
        for join in joins_of(self.cover):
            separation = prove_separation(self.setting.problem, *join, budget)
            if isinstance(separation, Obstacle):
                return separation
            found.append(separation)
        reason = say(
            "The separation equation holds across every overlap: the prediction of $X(s)$ has the covariance $K(s,t)$ "
            "with every $X(t)$ of an earlier clique."
            if found
            else "The cover is one clique."
        )
        predictors = tuple(predictor for separation in found for predictor in separation.predictors)
        return Outcome({"overlaps": [separation.proof for separation in found]}, reason, predictors)

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        # As long as the earlier joins leave K unchanged, the projection is K⋆ itself.
        is_completion = True
        for p, join in enumerate(joins_of(self.cover)):
            equation = join.at(instance)
            if isinstance(prove_separation(instance.problem, *equation, budget), Obstacle):
                for taken_from, discrepancy in discrepancies(instance.problem, *equation, budget):
                    witness = Witness.of(discrepancy, instance)
                    name = formula("K⋆({}, {})" if is_completion else "⟨{}, {}⟩_W", witness.s, witness.t)
                    proof = {"overlap": p, **witness_proof(discrepancy, taken_from)}
                    yield Outcome(proof, witness.comparison(name), (discrepancy.predictor,), witness)
                is_completion = False
        if not is_completion:
            yield from self._as_no_covariance(instance)

    def open_equation(self) -> Equation | None:
        joins, problem = joins_of(self.cover), self.setting.problem
        unproved = (join for join in joins if isinstance(prove_separation(problem, *join, QUICK), Obstacle))
        return next(unproved, joins[0] if joins else None)

    def _as_no_covariance(self, instance: Setting) -> Iterator[Outcome]:
        times = instance.spans(self.cover.times())
        with contextlib.suppress(InputError):  # K need not even be defined off the squares.
            if (witness := negative_variance(instance, times, thorough=False)) is not None:
                proof = {key: witness.to_json()[key] for key in ("points", "vector")}
                yield Outcome(
                    proof, say("$K⋆$ is a covariance, but $K$ is not: {}.", witness), witness=witness
                )
