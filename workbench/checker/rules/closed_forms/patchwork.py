"""The covariance of X_t with a functional of the process, from the covariances that are known so far.

By linearity it is the functional applied to v ↦ K(v, t). Where the functional takes a derivative, the process has one
in mean square, so that function is differentiable from that side and its formula on the next cell may be used.
"""

import functools
from collections.abc import Iterator

from workbench.checker.algebra.pieces import Grid, S, T, at, branch, cells, compare, contains
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Region, Segment, is_regular, point
from workbench.checker.algebra.terms import ONE, Rejected, Term, derivative, mul, require, substitute
from workbench.checker.rules.closed_forms.advice import Adviser, Shortener, verified
from workbench.checker.rules.closed_forms.forms import (
    TIMES,
    Form,
    Product,
    as_form,
    as_term,
    factors_of,
    gathered,
    products,
    scaled,
)
from workbench.checker.rules.closed_forms.regions import Row
from workbench.checker.rules.junction_tree import Cliques
from workbench.checker.rules.representer import Atom, Density, Functional, V, beside, integral, without_s


class Patchwork:
    """The scope's kernel on the squares of a `cover` (everywhere, if None), and the `rows` of formulas beyond them."""

    def __init__(self, scope: Scope, cover: Cliques | None, grid: Grid, adviser: Adviser) -> None:
        self.scope, self.cover, self.grid, self.adviser = scope, cover, grid, adviser
        self.rows: list[Row] = []
        self._shortened = Shortener(adviser, scope.region)
        self._last_integrals: dict[tuple[Term, Region], tuple[frozenset[Segment], Form]] = {}
        self._forms: dict[Term, Form] = {}
        for method in ("_weight", "_on_cell", "_definite"):
            setattr(self, method, functools.cache(getattr(self, method)))

    def covariance(self, functional: Functional, region: Region) -> Form:
        """L_v K(v, t), on a region whose last two variables are s and t."""
        parts = [(atom.weight, self._at_atom(atom, region)) for atom in functional.atoms]
        parts += [
            (density.weight, self._against_density(density, region)) for density in functional.densities
        ]
        return gathered(product for weight, form in parts for product in products(self._weight(weight), form))

    def written(self, form: Form, region: Region) -> Term:
        """A brief formula for the form on the region."""
        form = self._shortened(form)
        plain = as_term(form)
        require(is_regular(plain, region), "a closed form is not proved to be defined")
        self._forms[plain] = form
        return verified(self.adviser.shorter_formula(plain, region), plain, region)

    def cells_of(self, support: Segment, region: Region) -> list[Segment]:
        """The open cells of v on each of which K(v, t) has one formula, from left to right."""
        return [cell for cell in cells(support.interior, *self._cuts(region)) if not cell.is_point]

    def form_on(self, piece: Region) -> Form:
        """K(v, t), on a region whose last two variables are t and v."""
        # In a cover v is always the time that was added later. In a junction tree it may be t.
        for later, earlier in ((V, T), (T, V)):
            for row in self.rows:
                if self._lies_in(later, row.later, piece):
                    for times, formula in row.patches:
                        low, high = (_renamed(end, later, earlier) for end in times[:2])
                        if self._lies_in(earlier, times._replace(low=low, high=high), piece):
                            return self._of_patch(formula, later, earlier, piece)
            if self._is_in_a_square(piece):
                return self._of_kernel(piece)
        raise Rejected("a cell is not proved to lie in one region")

    def _is_in_a_square(self, piece: Region) -> bool:
        return self.cover is None or any(
            all(any(self._lies_in(time, part, piece) for part in clique) for time in (T, V))
            for clique in self.cover.cliques
        )

    def _of_patch(self, formula: Term | None, later: Term, earlier: Term, piece: Region) -> Form:
        if formula is None:
            raise Rejected("it depends on a region with no closed form")
        if formula is self.scope.kernel:
            return self._of_kernel(piece)
        form = self._forms.get(formula) or self._shortened(as_form(formula))
        return {_renamed(function, later, earlier): coefficient for function, coefficient in form.items()}

    def _of_kernel(self, piece: Region) -> Form:
        """Most kernels have one formula for all t < v, which is then proved once and not for each pair of cells."""
        (_, earlier), (_, later) = piece[-2:]
        if self._below_diagonal is not None and not _moves(earlier) and not _moves(later):
            order = compare(earlier.high, later.low, self.scope.region)
            is_below = order < 0 or (order == 0 and not (earlier.has_high and later.has_low))
            if is_below and all(self.scope.holds([self._hull], cell) for cell in (earlier, later)):
                return self._below_diagonal
        return as_form(branch(at(self.scope.kernel, V, T), piece))

    @functools.cached_property
    def _hull(self) -> Segment:
        times = self.cover.times() if self.cover else [point(ONE)]
        return Segment(times[0].low, times[-1].high, True, True)

    @functools.cached_property
    def _below_diagonal(self) -> Form | None:
        """The kernel's formula for all t < v between the first square and the last, if it has just one."""
        if self._hull.is_point:
            return None
        triangle = (
            *self.scope.region,
            (V, self._hull._replace(has_low=False)),
            (T, Segment(self._hull.low, V, True)),
        )
        try:
            return as_form(branch(at(self.scope.kernel, V, T), triangle))
        except Rejected:
            return None

    def _lies_in(self, variable: Term, segment: Segment, piece: Region) -> bool:
        cell = piece[-1 if variable is V else -2][1]
        if _moves(cell) or _moves(segment):
            return contains(segment, point(variable), piece)
        return contains(segment, cell, self.scope.region)

    def _cuts(self, region: Region) -> tuple[tuple[Term, ...], Region]:
        """Where to cut v, and the region on which to order the cuts. Without lags, neither depends on t."""
        return (self.grid.around(T), region) if self.grid.lags else (self.grid.cuts, self.scope.region)

    def _weight(self, weight: Term) -> Form:
        return self._shortened(as_form(weight))

    def _at_atom(self, atom: Atom, region: Region) -> Form:
        place, order = atom.place, atom.order
        cell = point(place)
        if "s" not in place.symbols:
            region = without_s(region)
            cell = beside(place, atom.side, *self._cuts(region)) if atom.side else cell
        elif atom.side:
            cell = beside(place, atom.side, self.grid.around(T), region)
        terms: list[Product] = []
        for function, coefficient in self.form_on((*region, (V, cell))).items():
            is_smooth = not atom.side or is_regular(function, (*region, (V, point(place))), V)
            require(is_smooth, f"the kernel is not smooth beside {place}")
            terms += scaled(as_form(substitute(derivative(function, V, order), (V, place))), coefficient)
        return self._shortened(gathered(terms))

    def _against_density(self, density: Density, region: Region) -> Form:
        """Successive overlaps share most of their cells, so the last integral is corrected if that is less work."""
        function, region = density.function, without_s(region)
        listed = self.cells_of(density.support, region)
        earlier_cells, earlier_total = self._last_integrals.get((function, region), (frozenset(), {}))
        if len(earlier_cells.symmetric_difference(listed)) >= len(listed):
            earlier_cells, earlier_total = frozenset(), {}
        terms = list(scaled(earlier_total))
        for cell in (cell for cell in listed if cell not in earlier_cells):
            terms += scaled(self._on_cell(function, (*region, (V, cell))))
        for cell in sorted(earlier_cells.difference(listed), key=lambda cell: cell.low.serial):
            terms += scaled(self._on_cell(function, (*region, (V, cell))), -ONE)
        total = self._shortened(gathered(terms))
        self._last_integrals[function, region] = frozenset(listed), total
        return total

    def _on_cell(self, density: Term, piece: Region) -> Form:
        """The integral of density(v) K(v, t) over the piece's cell of v."""

        def terms() -> Iterator[Product]:
            for function, coefficient in self.form_on(piece).items():
                in_v = mul(*(factor for factor in factors_of(function) if "_v" in factor.symbols))
                rest = mul(*(factor for factor in factors_of(function) if "_v" not in factor.symbols))
                depends_on_t = "t" in in_v.symbols or _moves(piece[-1][1])
                where = piece if depends_on_t else (*self.scope.region, piece[-1])
                yield from products({rest: coefficient}, self._definite(density * in_v, where))

        return gathered(terms())

    def _definite(self, integrand: Term, piece: Region) -> Form:
        value = integral(branch(integrand, piece), self.adviser.antiderivatives(integrand), piece)
        return self._shortened(as_form(value))


def _renamed(term: Term, later: Term, earlier: Term) -> Term:
    """A row's formula, with other names for its times s and t."""
    return substitute(term, (S, later), (T, earlier)) if "s" in term.symbols or earlier is V else term


def _moves(segment: Segment) -> bool:
    return not (TIMES.isdisjoint(segment.low.symbols) and TIMES.isdisjoint(segment.high.symbols))
