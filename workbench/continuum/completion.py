"""The canonical completion in closed form: one join at a time, each by the representers on its overlap."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any

import sympy

from workbench.arguments import whole_number
from workbench.checker import queries
from workbench.continuum import proofs
from workbench.continuum.budget import TIME_LIMIT, searching
from workbench.continuum.evidence import Evidence, completion_evidence
from workbench.continuum.functionals import Functional, Probe
from workbench.continuum.partial import PartialCovariance, on_cover
from workbench.continuum.patched import Found, Patched
from workbench.continuum.piecewise.cells import NoClosedForm, Segment
from workbench.continuum.piecewise.separable import separate
from workbench.continuum.primitives import is_exponential
from workbench.continuum.regions import Patchwork, Region, Sweep, as_piecewise
from workbench.continuum.search import Predictor, Search, Spans, search_for
from workbench.continuum.setting import Setting
from workbench.domains.covers import Cover, Span, union
from workbench.errors import InputError
from workbench.formulas.algebra import tidy
from workbench.formulas.assumptions import Assume
from workbench.formulas.constants import Constant, size
from workbench.formulas.vocabulary import JUMPING, s, t
from workbench.kernels.core import Kernel


class Completion(Patched):
    """K⋆, a kernel on the union of the `cover`. Off Ω it has one formula on each of its `regions`.

    >>> print(complete("1 - abs(s-t)", "0:3/5, 2/5:1"))
    K⋆(s,t), for s ≤ t:
      on Ω:
        1 - abs(s - t)
      0 ≤ s < 2/5, 3/5 < t ≤ 1:
        ...
    """

    name, elsewhere_is = "K⋆", "on Ω"

    def __init__(self, source: Kernel, cover: Cover, found: Found) -> None:
        kernel, self._source = cover.assumptions.adopt(source.expression), source
        super().__init__(found, kernel, union(cover.intervals, cover.assumptions), cover.assumptions)
        self.cover = cover

    def subs(self, **values: Any) -> "Completion":
        """The completion for these values of some parameters, worked out afresh in case they are special.

        >>> complete("1 - abs(s-t)", "0:b, a:1").subs(a="2/5", b="3/5")("1/5", "9/10")
        11/30
        """
        chosen = self._parameter_values(values)
        intervals = [interval.subs(chosen) for interval in self.cover.intervals]
        squares = self._source.formulas if isinstance(self._source, PartialCovariance) else [self._elsewhere]
        kernels = [Kernel(formula, self.assumptions).subs(**values) for formula in squares]
        return complete(kernels if len(kernels) > 1 else kernels[0], intervals, kernels[0].assumptions)

    def approximate(self, first: Any, second: Any, points: int = 65) -> Evidence:
        """High-precision values on four refining grids, the finest with about `points` on each overlap.

        >>> round(float(complete("fractional_brownian", "0:3/5, 2/5:1").approximate(0.2, 0.9)), 3)
        0.17...
        """
        x, y, sizes = self._grid_request(first, second, points)
        if not (self._holds(x) and self._holds(y)):
            self._outside(x, y)
        return completion_evidence(Kernel(self._elsewhere), self.cover, x, y, sizes)


def complete(
    kernel: Any,
    cover: Any = None,
    assume: Assume = None,
    order: Sequence[int] | None = None,
    time_limit: float = TIME_LIMIT,
) -> Completion:
    """The canonical completion of a kernel's restriction to the squares of a cover.

    `kernel` may be a list with one kernel for each square. `order` lists the overlaps, from 0, in the order in
    which to join across them; the result does not depend on it. Where no closed form is found, evaluating raises
    NoClosedForm, and `approximate` gives numbers.

    >>> complete("min(s,t) + s**2*t**2", "0:3/5, 2/5:1")("1/5", "9/10")
    5857/23750
    """
    source, omega, setting = on_cover(kernel, cover, assume)
    joins = [
        whole_number(p, "an overlap in the order", 0)
        for p in (range(len(omega) - 1) if order is None else order)
    ]
    if sorted(joins) != list(range(len(omega) - 1)):
        raise InputError(f"the order must list each of the overlaps 0 to {len(omega) - 2} once")
    assumed = setting.admit(time_limit).assumed + (
        source.unproved if isinstance(source, PartialCovariance) else ()
    )
    filling = _Filling(setting, omega, not isinstance(source, PartialCovariance))
    try:
        searching(time_limit, lambda: filling.join_all(joins))
    except NoClosedForm as obstacle:
        filling.obstacle = filling.obstacle or str(obstacle)
    for p in joins:
        if p not in filling.regions:
            filling.regions[p] = filling.uniform(p, None)
    regions = [region for p in joins for region in filling.regions[p]]
    return Completion(source, omega, Found(regions, filling.obstacle, filling.is_generic, assumed))


class _Filling:
    def __init__(self, setting: Setting, cover: Cover, is_whole: bool) -> None:
        self.setting, self.cover, self.is_whole = setting, cover, is_whole
        self.regions: dict[int, list[Region]] = {}
        self.obstacle, self.is_generic = "", False
        # Joins across which the completion is the kernel itself.
        self._unchanged: set[int] = set()
        self._verified: set[Span] = set()

    @functools.cached_property
    def sweep(self) -> Sweep:
        return Sweep(self.setting.search.sample, continuous=not self.setting.kernel.has(*JUMPING))

    def _block(self, interval: int, across: Any) -> range:
        """The intervals already joined to one."""
        first = last = interval
        while first - 1 in across:
            first -= 1
        while last in across:
            last += 1
        return range(first, last + 1)

    def _spans(self, block: range) -> Spans:
        return union(self.cover.intervals[block.start : block.stop], self.cover.assumptions)

    def _regions_of(self, block: range) -> list[Region]:
        return [region for p in block[:-1] for region in self.regions[p]]

    def _beyond_overlap(self, p: int) -> tuple[list[Segment], list[Segment]]:
        left, right = ([*map(Segment.closed, self._spans(self._block(q, self.regions)))] for q in (p, p + 1))
        for shared in self.cover.shared(p):
            left[-1:] = [Segment(left[-1].low, shared.low, True, False)] * (left[-1].low != shared.low)
            right[:1] = [Segment(shared.high, right[0].high, False, True)] * (right[0].high != shared.high)
        return left, right

    def uniform(self, p: int, formula: sympy.Expr | None) -> list[Region]:
        left, right = self._beyond_overlap(p)
        return [Region(x, y, formula) for x in left for y in right]

    def join_all(self, order: list[int]) -> None:
        for p in order:
            self._join(p)

    def _join(self, p: int) -> None:
        left, right, given = (
            self._block(p, self.regions),
            self._block(p + 1, self.regions),
            self.cover.shared(p),
        )
        if self.is_whole and self._unchanged >= {*left[:-1], *right[:-1]}:
            with contextlib.suppress(NoClosedForm):
                self.setting.search.separation(self._spans(right), self._spans(left), given)
                self.regions[p] = self.uniform(p, self.setting.kernel)
                self._unchanged.add(p)
                return
        try:
            self.regions[p] = self._by_prediction(p, left, right) if given else self.uniform(p, sympy.S.Zero)
        except NoClosedForm as obstacle:
            self.obstacle, self.regions[p] = self.obstacle or str(obstacle), self.uniform(p, None)
        self.obstacle = self.obstacle or self.sweep.obstacle

    def _by_prediction(self, p: int, left: range, right: range) -> list[Region]:
        base, given = self.setting.search, self.cover.shared(p)
        if any(region.formula is None for region in self._regions_of(right)):
            raise NoClosedForm("it depends on a region with no closed form")
        search = search_for(
            as_piecewise(self._regions_of(right), base.kernel, self._spans(right)), base.known
        )
        # The kernel's own formulas are used on each square, and across joins that left it unchanged.
        blocks = {self._block(q, self._unchanged) for q in (*left, *right)}
        hulls = [
            Span(self.cover.intervals[block[0]].low, self.cover.intervals[block[-1]].high) for block in blocks
        ]
        for hull in set(hulls) - self._verified:
            base.require(queries.has_pieces, proofs.ends(hull), proofs.grid(base.pieces.grid([hull])))
            self._verified.add(hull)
        longest = base.sample.sorted(high - low for low, high in hulls)[-1]
        grid = base.pieces.grid(self.cover.intervals[left.start : right.stop], longest)
        filled, earlier = Patchwork(base.pieces, self._regions_of(left)), self._beyond_overlap(p)[0]
        found: list[Region] = []
        for predictor in search.predictors(self._spans(right), given):
            value = self._rule(search, predictor, self._spans(right), given)
            found += self.sweep.regions(filled, grid, predictor.target, earlier, value)
        return found

    def _rule(self, search: Search, predictor: Predictor, right: Spans, given: Spans) -> Any:
        try:
            functional, is_generic = search.confirm(predictor, given)
            self.is_generic |= is_generic
            return functools.partial(self._applied, functional)
        except NoClosedForm as obstacle:
            try:
                search.by_analyticity(right, right, given)
            except NoClosedForm:
                raise obstacle from None
            return functools.partial(self._continued, given[0], right[-1].high)

    def _applied(self, functional: Functional, probe: Probe) -> sympy.Expr:
        formula = self.sweep.applied(functional, probe)
        own = self.setting.search.pieces.formula(probe.sample(s), probe.sample(t))
        with contextlib.suppress(NoClosedForm):
            # K plus a correction often reads best. Sums of exponentials are defined everywhere, so it is safe.
            if self.is_whole and not formula.has(Constant) and all(map(is_exponential, _both_factors(own))):
                return min(formula, own + tidy(formula - own), key=size)
        return formula

    def _continued(self, shared: Span, end: sympy.Expr, probe: Probe) -> sympy.Expr:
        """An analytic process has analytic covariances, so the formula on the overlap holds beyond it."""
        last = [
            cell for cell in probe.sample.cells(Segment(*shared), probe.grid.around(t)) if not cell.is_point
        ][-1]
        formula = probe.kernel.formula(probe.sample.inside(s, last)(s), probe.sample(t))
        path = proofs.segment(Segment(last.low, end, False, True))
        across = (
            probe.cell
            if probe.cell.is_point or not self.sweep.continuous
            else Segment(*probe.cell[:2], True, True)
        )
        self.setting.search.require(queries.continues, proofs.text(formula), proofs.segment(across), path)
        return formula


def _both_factors(formula: sympy.Expr) -> list[sympy.Expr]:
    return [
        f for key, coefficient in separate(formula, t).items() for f in (coefficient, key.xreplace({t: s}))
    ]
