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
from workbench.continuum.separation import Separation, prove_separation
from workbench.continuum.setting import Setting
from workbench.domains.covers import Cover, union


@dataclass(frozen=True)
class Joining:
    """The completion of a setting on a cover, made in some `order`. It `is_whole` if K has values off the squares."""

    setting: Setting
    cover: Cover
    order: tuple[int, ...]
    is_whole: bool

    def derive(self, budget: Budget) -> Derived:
        derive = functools.partial(self._derive, budget)
        return in_cases(derive, self.setting.kernel, self.setting.known, self.setting.squares)

    def without_formulas(self, obstacle: Obstacle) -> Derived:
        return without_formulas(self.cover, obstacle)

    def covariance_proof(self, problem: Problem, times: Spans) -> Json | None:
        """That the completion, which is the problem's kernel, is a covariance: it separates across each overlap."""
        admission, intervals, found = admit(self.setting), self.cover.intervals, []
        for p in range(len(intervals) - 1):
            earlier = union(intervals[: p + 1], problem.known)
            separation = prove_separation(
                problem, intervals[p + 1 : p + 2], earlier, self.cover.shared(p), USUAL
            )
            if isinstance(separation, Obstacle):
                return None
            found.append(separation.proof)
        source = {"source": proofs.text(self.setting.kernel), "covariance": admission.proofs}
        hints = proofs.grid(problem.pieces.grid(intervals))
        return {
            "by": "completion",
            **source,
            "cover": proofs.intervals(intervals),
            **hints,
            "overlaps": found,
        }

    def _derive(self, budget: Budget, problem: Problem, values: Values, numbers: Iterator[int]) -> Derived:
        cover = Cover(tuple(interval.subs(values) for interval in self.cover.intervals), problem.known)
        found = or_obstacle(problem.check, functools.partial(self._join_all, problem, cover, budget, numbers))
        return without_formulas(cover, found) if isinstance(found, Obstacle) else found

    def _join_all(
        self, problem: Problem, cover: Cover, budget: Budget, numbers: Iterator[int], scope: Scope
    ) -> Derived:
        separations = self._separations(problem, cover)
        hints = _hints(problem, cover, set(separations))
        completion = CanonicalCompletion(
            proofs.intervals(cover.intervals), hints, SympyAdviser(problem), scope
        )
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

    def _separations(self, problem: Problem, cover: Cover) -> dict[int, Separation]:
        """The joins that leave K unchanged: it separates across them, and is unchanged on either side."""
        found: dict[int, Separation] = {}
        for done, p in enumerate(self.order if self.is_whole else ()):
            left, right = (_block(interval, set(self.order[:done])) for interval in (p, p + 1))
            if found.keys() >= {*left[:-1], *right[:-1]}:
                sides = (_times(cover, right), _times(cover, left))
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
    cover: Cover,
    completion: CanonicalCompletion,
    p: int,
    budget: Budget,
    obstacles: list[Obstacle],
) -> Json:
    """Predictors of the right block, as it has been completed so far. What the solvers meet is added to `obstacles`."""
    block, given = completion.block(p + 1), cover.shared(p)
    right = _times(cover, block)
    if not completion.is_kernel_on(block):
        regions = regions_of(
            [row for q in block[:-1] for row in completion.rows[q]], completion.scope.kernel, problem
        )
        problem = problem_for(as_piecewise(regions, problem.kernel, right), problem.known)
    stretches = predict(problem, given, right, budget, EXACT)
    obstacles += obstacles_in(stretches)
    return written(stretches, given, problem.pieces.grid([*right, *given]))


def _block(interval: int, joined: set[int]) -> range:
    """The numbers of the intervals that some joins connect with one."""
    first = last = interval
    while first - 1 in joined:
        first -= 1
    while last in joined:
        last += 1
    return range(first, last + 1)


def _times(cover: Cover, block: range) -> Spans:
    return union(cover.intervals[block.start : block.stop], cover.assumptions)


def _hints(problem: Problem, cover: Cover, unchanged: set[int]) -> Json:
    """The cuts and lags of the completion. A lag matters only if it fits where the kernel's own formulas are used."""
    blocks = {_block(interval, unchanged) for interval in range(len(cover))}
    lengths = (cover.intervals[block[-1]].high - cover.intervals[block[0]].low for block in blocks)
    return shifts_as_lags(problem, cover.intervals, problem.sample.sorted(lengths)[-1])


def shifts_as_lags(problem: Problem, times: Spans, longest_lag: sympy.Expr | None = None) -> Json:
    """A grid for formulas made of predictions, which may change at any sum of the kernel's lags."""
    grid = problem.pieces.grid(times, longest_lag)
    return proofs.grid(grid._replace(lags=tuple(x for x in grid.shifts if problem.sample.sign(x) > 0)))


def without_formulas(cover: Cover, obstacle: Obstacle) -> Derived:
    """The regions of the joins from left to right. Only across a gap is the formula known."""
    regions = []
    for p in range(len(cover) - 1):
        *before, last = union(cover.intervals[: p + 1], cover.assumptions)
        following, overlap = cover.intervals[p + 1], cover.overlaps[p]
        if overlap is None:
            regions += [
                Region(Segment.closed(x), Segment.closed(following), sympy.S.Zero) for x in (*before, last)
            ]
        else:
            later = Segment(overlap.high, following.high, False, True)
            regions += [Region(Segment.closed(x), later, sympy.S.Zero) for x in before]
            regions.append(Region(Segment(last.low, overlap.low, True, False), later, None))
    return Derived(regions, obstacle)
