"""Is the completion unique?

It is exactly when the process on one interval of the cover determines all the rest (Waghmare and Panaretos 2022): each
interval before it is determined by its right overlap, and each one after it by its left overlap. In a junction tree,
each other clique is determined by the overlap that leads towards the one.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from workbench.continuum import proofs
from workbench.continuum.bounds import Bounds
from workbench.continuum.contractions.two import two_completions
from workbench.continuum.limits import QUICK, TIME_LIMIT, Budget
from workbench.continuum.obstacles import Obstacle, most_informative
from workbench.continuum.partial import PartialCovariance
from workbench.continuum.questions.question import Equation, Outcome, Question, decide
from workbench.continuum.questions.unproved import without_proof
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.questions.witnesses import Witness, witness_proof
from workbench.continuum.reading import listed_cliques, on_cliques, setting_of
from workbench.continuum.separation import Separation, discrepancies, prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.predictor import Discrepancy
from workbench.continuum.wording.sentences import Sentence, interval, listed, number, say
from workbench.deadline import Deadline
from workbench.domains.covers import CliqueTree
from workbench.formulas.assumptions import Assume


def is_unique(
    kernel: Any,
    cover: Any = None,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Verdict:
    """`completing.is_unique`, for a cover or a junction tree."""
    deadline = Deadline.of(time_limit)
    source, omega = on_cliques(kernel, cover, assume, deadline)
    first_join = _beside(omega, 0, 1) if len(omega) > 1 else None
    if (verdict := without_proof(source, unique_in_words(True), first_join)) is not None:
        return verdict
    question = Unique(setting_of(source, omega.assumptions, omega.cliques, assume_covariance), omega)
    verdict = decide(question, deadline, source.unproved if isinstance(source, PartialCovariance) else ())
    find = functools.partial(two_completions, source, omega, verdict, deadline.for_later())
    return replace(verdict, find_completions=find)


def unique_in_words(is_true: bool) -> Sentence:
    return say("The completion is {}unique", "" if is_true else "not ")


def _beside(cover: CliqueTree, p: int, clique: int) -> Equation:
    """That the overlap numbered p determines one of the two cliques that it joins."""
    return Equation(cover.cliques[clique], None, cover.shared(p))


@dataclass(frozen=True)
class Unique(Question):
    cover: CliqueTree
    name = "unique"
    theorem = say(
        "By the uniqueness theorem of Waghmare and Panaretos (2022), the completion is unique exactly if, for some "
        "clique of the cover, no variance remains on any other clique given the overlap that leads towards it."
    )

    def claim(self, is_true: bool = True) -> Sentence:
        return unique_in_words(is_true)

    def domain(self) -> Sentence:
        return say("Let the cover be ${}$.", self.cover)

    def fields(self) -> proofs.Json:
        return {"cover": listed_cliques(self.cover)}

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        r = self._first_candidate(self.setting, budget)
        found = []
        for p, clique in self._outer_cliques(r):
            separation = self._determined(p, clique, self.setting, budget)
            if isinstance(separation, Obstacle):
                own = self._determined(r - 1, r, self.setting, budget)
                return most_informative(x for x in (separation, own) if isinstance(x, Obstacle))
            found.append(separation)
        determining = self.cover.cliques[r]
        return Outcome(
            {"determined_by": r, "overlaps": [separation.proof for separation in found]},
            say("The process on {} determines it everywhere.", listed(determining)),
            tuple(predictor for separation in found for predictor in separation.predictors),
            determined_by=determining[0] if len(determining) == 1 else None,
        )

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        """A variance remains on a clique that faces away from the candidate, and on one that faces away from that."""
        cover, r = self.cover, self._first_candidate(instance, budget)
        for p, first, left in self._remaining(self._outer_cliques(r), instance, budget):
            behind = set(cover.side(p, first))
            facing = [(q, q + 1) for q in range(r - 1, -1, -1) if behind.isdisjoint(cover.side(q, q + 1))]
            for q, _, right in self._remaining(facing, instance, budget):
                witnesses = (Witness.of(left, instance), Witness.of(right, instance))
                which = {"is_later": True} if first == p + 1 else {}
                yield Outcome(
                    {
                        "left": {"overlap": p, **which, **witness_proof(left)},
                        "right": {"overlap": q, **witness_proof(right)},
                    },
                    say(
                        "{}, and {}; what remains of the two can be correlated at will.",
                        *map(_variance, witnesses),
                    ),
                    (left.predictor, right.predictor),
                    witnesses,
                )

    def open_equation(self) -> Equation | None:
        r = max(self._first_candidate(self.setting, QUICK), 1)
        return _beside(self.cover, r - 1, r) if len(self.cover) > 1 else None

    def _determined(self, p: int, clique: int, instance: Setting, budget: Budget) -> Separation | Obstacle:
        outer, _, given = _beside(self.cover, p, clique).at(instance)
        return prove_separation(instance.problem, outer, outer, given, budget)

    def _first_candidate(self, instance: Setting, budget: Budget) -> int:
        """The first clique that could determine the process: all later ones add nothing to their overlaps."""
        r = len(self.cover) - 1
        while r > 0 and isinstance(self._determined(r - 1, r, instance, budget), Separation):
            r -= 1
        return r

    def _outer_cliques(self, r: int) -> list[tuple[int, int]]:
        """The number of each overlap, with that of the clique beside it that is the further from clique r."""
        towards_first = set()
        while r > 0:
            towards_first.add(r - 1)
            r = self.cover.parent(r - 1)
        return [
            (p, self.cover.parent(p) if p in towards_first else p + 1) for p in range(len(self.cover) - 1)
        ]

    def _remaining(
        self, pairs: list[tuple[int, int]], instance: Setting, budget: Budget
    ) -> Iterator[tuple[int, int, Discrepancy]]:
        """For these overlaps, each with a clique beside it: times of the clique at which a variance remains."""
        for p, clique in pairs:
            if not isinstance(self._determined(p, clique, instance, budget), Separation):
                equation = _beside(self.cover, p, clique).at(instance)
                for _, discrepancy in discrepancies(instance.problem, *equation, budget):
                    yield p, clique, discrepancy


def _variance(witness: Witness) -> Sentence:
    remainder = witness.remainder
    amount = (
        say("in ${}$", interval(remainder))
        if isinstance(remainder, Bounds)
        else say("${}$", number(remainder))
    )
    return say("$X({})$ has variance {} given $X$ on {}", witness.s, amount, listed(witness.given))
