"""The search behind a completion: for each join, a proof that K is unchanged, or predictors from the overlap."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.closed_forms.completion import CanonicalCompletion
from workbench.continuum import proofs
from workbench.continuum.admission import admit
from workbench.continuum.closed_forms.adviser import SympyAdviser
from workbench.continuum.closed_forms.cases import Values, in_cases
from workbench.continuum.closed_forms.regions import Derived, Region, as_piecewise
from workbench.continuum.closed_forms.translation import regions_of
from workbench.continuum.limits import QUICK, USUAL, Budget
from workbench.continuum.obstacles import Cause, Obstacle, most_informative, or_obstacle
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.prediction import EXACT, obstacles_in, predict, written
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.proofs import Json
from workbench.continuum.reading import listed_cliques
from workbench.continuum.separation import Separation, prove_separation
from workbench.continuum.setting import Setting
from workbench.domains.covers import CliqueTree, compare
from workbench.formulas.assumptions import Assumptions


@dataclass(frozen=True)
class Joining:
    """The completion of a setting on a cover, made in some `order`. It `is_whole` if K has values off the squares."""

    setting: Setting
    cover: CliqueTree
    order: tuple[int, ...]
    is_whole: bool

    def derive(self, budget: Budget) -> Derived:
        derive = functools.partial(self._derive, budget)
        return in_cases(derive, self.setting.kernel, self.setting.known, self.setting.squares)

    def without_formulas(self, obstacle: Obstacle) -> Derived:
        return without_formulas(self.cover, obstacle)

    def covariance_proof(self, problem: Problem, times: Spans) -> Json | None:
        """That the completion, which is the problem's kernel, is a covariance: it separates across each overlap."""
        admission, cover, found = admit(self.setting), self.cover, []
        for p in range(len(cover) - 1):
            earlier = cover.times(range(p + 1))
            separation = prove_separation(problem, cover.cliques[p + 1], earlier, cover.shared(p), USUAL)
            if isinstance(separation, Obstacle):
                return None
            found.append(separation.proof)
        source = {"source": proofs.text(self.setting.kernel), "covariance": admission.proofs}
        hints = proofs.grid(problem.pieces.grid(_parts(cover)))
        return {
            "by": "completion",
            **source,
            "cover": listed_cliques(cover),
            **hints,
            "overlaps": found,
        }

    def _derive(self, budget: Budget, problem: Problem, values: Values, numbers: Iterator[int]) -> Derived:
        cover = self.cover.subs(values, problem.known)
        found = or_obstacle(problem.check, functools.partial(self._join_all, problem, cover, budget, numbers))
        return without_formulas(cover, found) if isinstance(found, Obstacle) else found

    def _join_all(
        self, problem: Problem, cover: CliqueTree, budget: Budget, numbers: Iterator[int], scope: Scope
    ) -> Derived:
        separations = self._separations(problem, cover)
        hints = _hints(problem, cover, set(separations))
        completion = CanonicalCompletion(listed_cliques(cover), hints, SympyAdviser(problem), scope)
        obstacles: list[Obstacle] = []
        for p in self.order:
            if p in separations:
                completion.join_by_separation(p, separations[p].proof)
            elif not cover.shared(p):
                completion.join_by_prediction(p, None)
            else:
                proof = or_obstacle(_prediction, problem, cover, completion, p, budget, obstacles)
                obstacles += [proof] if isinstance(proof, Obstacle) else []
                completion.join_by_prediction(p, None if isinstance(proof, Obstacle) else proof)
        rows = [row for p in self.order for row in completion.rows[p]]
        return with_obstacle(
            regions_of(rows, scope.kernel, problem, numbers), obstacles, completion.objections
        )

    def _separations(self, problem: Problem, cover: CliqueTree) -> dict[int, Separation]:
        """The joins that leave K unchanged: it separates across them, and is unchanged on either side."""
        found: dict[int, Separation] = {}
        for done, p in enumerate(self.order if self.is_whole else ()):
            left, right = (cover.block(clique, set(self.order[:done])) for clique in (cover.parent(p), p + 1))
            if all(clique - 1 in found for clique in (*left[1:], *right[1:])):
                sides = (cover.times(right), cover.times(left))
                if isinstance(
                    separation := prove_separation(problem, *sides, cover.shared(p), QUICK), Separation
                ):
                    found[p] = separation
        return found


def with_obstacle(regions: list[Region], of_solvers: list[Obstacle], objections: list[str]) -> Derived:
    """The regions, with the reason why some have no formula: a solver's obstacle, or else the checker's objection."""
    if all(region.formula is not None for region in regions):
        return Derived(regions)
    if of_solvers:
        return Derived(regions, most_informative(of_solvers))
    return Derived(
        regions, Obstacle(Cause.NOT_CONFIRMED, f"the checker could not confirm it: {objections[0]}")
    )


def _prediction(
    problem: Problem,
    cover: CliqueTree,
    completion: CanonicalCompletion,
    p: int,
    budget: Budget,
    obstacles: list[Obstacle],
) -> Json:
    """Predictors of the right block, as it has been completed so far. What the solvers meet is added to `obstacles`."""
    block, given = completion.block(p + 1), cover.shared(p)
    right = cover.times(block)
    if not completion.is_kernel_on(block):
        regions = regions_of(completion.rows_within(block), completion.scope.kernel, problem)
        problem = problem_for(as_piecewise(regions, problem.kernel, right), problem.known)
    stretches = predict(problem, given, right, budget, EXACT)
    obstacles += obstacles_in(stretches)
    return written(stretches, given, problem.pieces.grid([*right, *given]))


def _parts(cover: CliqueTree) -> Spans:
    return tuple(part for clique in cover.cliques for part in clique)


def _hints(problem: Problem, cover: CliqueTree, unchanged: set[int]) -> Json:
    """The cuts and lags of the completion. A lag matters only if it fits where the kernel's own formulas are used."""
    blocks = {cover.block(clique, unchanged) for clique in range(len(cover))}
    lengths = (times[-1].high - times[0].low for times in map(cover.times, blocks))
    return shifts_as_lags(problem, _parts(cover), problem.sample.sorted(lengths)[-1])


def shifts_as_lags(problem: Problem, times: Spans, longest_lag: sympy.Expr | None = None) -> Json:
    """A grid for formulas made of predictions, which may change at any sum of the kernel's lags."""
    grid = problem.pieces.grid(times, longest_lag)
    return proofs.grid(grid._replace(lags=tuple(x for x in grid.shifts if problem.sample.sign(x) > 0)))


def without_formulas(cover: CliqueTree, obstacle: Obstacle) -> Derived:
    """The regions of the joins in their own order. Only across an empty overlap is the formula known."""
    regions, known = [], cover.assumptions
    linked = {p for p in range(len(cover) - 1) if cover.shared(p)}
    for p in range(len(cover) - 1):
        reached = [q for q in cover.block(p + 1, linked) if q <= p]
        unreached = [q for q in range(p + 1) if q not in reached]
        for numbers, formula in ((unreached, sympy.S.Zero), (reached, None)):
            for old in _outside(cover.times(numbers), cover.shared(p), known):
                for new in _outside(cover.cliques[p + 1], cover.shared(p), known):
                    is_later = compare(old.high, new.low, known) <= 0
                    regions.append(Region(old, new, formula) if is_later else Region(new, old, formula))
    return Derived(regions, obstacle)


def _outside(times: Spans, overlap: Spans, known: Assumptions) -> Iterator[Segment]:
    """What remains of the times without the overlap, each part of which lies in one of theirs or apart from them."""
    for low, high in times:
        has_low = True
        for hole in overlap:
            if compare(low, hole.high, known) <= 0 and compare(hole.low, high, known) <= 0:
                if compare(low, hole.low, known) < 0:
                    yield Segment(low, hole.low, has_low, False)
                low, has_low = hole.high, False
        if has_low or compare(low, high, known) < 0:
            yield Segment(low, high, has_low, True)
