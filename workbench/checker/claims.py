"""The claims that a certificate can make: for each, the rule that proves it and the sentence that states it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import require
from workbench.checker.rules import best_predictor, equality
from workbench.checker.rules.bands import claims as bands
from workbench.checker.rules.covariance.negative_variance import require_negative_variance
from workbench.checker.rules.derived import is_covariance_on_each
from workbench.checker.rules.graphs import claims as graphs
from workbench.checker.rules.junction_tree import Cliques
from workbench.checker.rules.kinked import negative as kinked
from workbench.checker.rules.norms import claims as norms
from workbench.checker.rules.prediction import require_separated
from workbench.checker.rules.separation import require_canonical, require_not_canonical
from workbench.checker.rules.serrated import read_cover
from workbench.checker.rules.uniqueness import require_not_unique, require_unique
from workbench.checker.rules.witness import require_dependent
from workbench.checker.statements import ClaimRule, Established, shown

Json = dict[str, Any]


@dataclass(frozen=True)
class _AboutCover:
    rule: Callable[[Cliques, Json], set[str]]
    statement: str

    def __call__(self, claim: Json, scope: Scope) -> Established:
        cover = read_cover(claim["cover"], scope)
        grounds = self.rule(cover, claim["proof"])
        statement = f"{self.statement} on the cover {cover}"
        if self.rule is require_unique:
            statement += f": X on {shown(cover.listed[claim['proof']['determined_by']])} determines it"
        return Established(statement, grounds, cover.cliques, "each square of the cover")


@dataclass(frozen=True)
class _AboutThreeSets:
    rule: Callable[[list[Segment], list[Segment], list[Segment], Json, Scope], set[str]]

    def __call__(self, claim: Json, scope: Scope) -> Established:
        first, second, given = (scope.intervals(claim[key]) for key in ("first", "second", "given"))
        require(first and second, "the claim is about no points")
        grounds = self.rule(first, second, given, claim["proof"], scope)
        statement = (
            f"X on {shown(claim['first'])} and X on {shown(claim['second'])} are {claim['claim']} "
            f"given X on {shown(claim['given'])}"
        )
        return Established(statement, grounds, [[*first, *second, *given]], "these sets together")


def _covariance(claim: Json, scope: Scope) -> Established:
    times = scope.intervals(claim["on"])
    require(times, "the claim is about no points")
    require(is_covariance_on_each([times], [claim["proof"]], scope), "the proof is about other times")
    return Established(
        f"K is a covariance on {shown(claim['on'])}", {"rules that build covariances, each verified"}
    )


def _not_covariance(claim: Json, scope: Scope) -> Established:
    proof, times = claim["proof"], scope.intervals(claim["on"])
    if "points" in proof:
        require_negative_variance(proof, times, scope)
    else:
        interval = scope.interval(proof["on"])
        require(scope.holds(times, interval), "the proof is about other times")
        kinked.require_negative_variance(interval, proof, scope)
    ground = "a linear functional whose variance is rigorously negative"
    return Established(f"K is not a covariance on {shown(claim['on'])}", {ground})


CLAIMS: dict[str, ClaimRule] = {
    "canonical": _AboutCover(require_canonical, "K is its own canonical completion"),
    "not canonical": _AboutCover(require_not_canonical, "K is not its own canonical completion"),
    "unique": _AboutCover(require_unique, "the completion of K is unique"),
    "not unique": _AboutCover(require_not_unique, "the completion of K is not unique"),
    "independent": _AboutThreeSets(require_separated),
    "not independent": _AboutThreeSets(require_dependent),
    "covariance": _covariance,
    "not covariance": _not_covariance,
    "predictor": best_predictor.require_claim,
    "equal": equality.require_equal_claim,
    "not equal": equality.require_different_claim,
    **graphs.CLAIMS,
    **norms.CLAIMS,
    **bands.CLAIMS,
}
