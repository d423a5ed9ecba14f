"""A kernel given region by region on a stated domain: what completing and conditioning return."""

import contextlib
import functools
import itertools
from collections.abc import Iterable
from typing import Any, Protocol

import flint
import mpmath
import numpy as np
import sympy
from numpy.typing import NDArray

from workbench.arguments import whole_number
from workbench.arithmetic.precision import working_precision
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.regions import Derived, Region, as_piecewise
from workbench.continuum.closed_forms.translation import MOST_DEFINITIONS_SHOWN
from workbench.continuum.limits import QUICK, Budget, attempt, budget_for
from workbench.continuum.obstacles import Cause, NoClosedForm, Obstacle
from workbench.continuum.setting import Derivation
from workbench.deadline import Deadline
from workbench.domains.covers import Span
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.constants import Constant, constants_in
from workbench.formulas.evaluation import enclose, to_digits
from workbench.formulas.printing import latex, prose_to_latex, readable
from workbench.kernels.core import MAX_DIGITS, Kernel

MAX_GRID_POINTS = 513
MAX_ENCLOSED_AT_ONCE = 100
# On each given interval of a result that is taken on a grid. A kinked kernel is then right to about four digits.
_POINTS_OF_A_FINE_GRID = 129
DIGITS_TIME_LIMIT = 120.0
_BITS_FOR_DISPLAY = 8192
_GENERIC = (
    "proved for generic parameters; values at which a denominator of the best linear prediction vanishes, "
    "or a root in it is not real, were not ruled out"
)


class Search(Protocol):
    """How the regions of one result are found."""

    def derive(self, budget: Budget) -> Derived:
        """The regions with their formulas. It runs in the child process."""

    def without_formulas(self, obstacle: Obstacle) -> Derived:
        """The regions, when the search as a whole has failed."""


def _searched(search: Search, budget: Budget, deadline: Deadline) -> Derived:
    found = attempt(deadline, search.derive, budget)
    return search.without_formulas(found) if isinstance(found, Obstacle) else found


def _decimal(constant: Constant, digits: int) -> str:
    """For display. A constant of a delay equation may be 0 although nothing simplifies it to that."""
    with working_precision(_BITS_FOR_DISPLAY):
        if abs(enclose(constant)) < flint.arb(2) ** (-_BITS_FOR_DISPLAY // 2):
            return "0.0"
    return str(mpmath.nstr(to_digits(constant, digits), digits))


def fine_grid(spans: Iterable[Span], times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Even points on each of the intervals, and those of the times that lie in one."""
    ends = [(float(low), float(high)) for low, high in spans]
    evenly = [np.linspace(low, high, _POINTS_OF_A_FINE_GRID) for low, high in ends]
    return np.unique(
        np.concatenate([[], *evenly, *(times[(low <= times) & (times <= high)] for low, high in ends)])
    )


class Patched(Kernel):
    """`regions` hold the formulas for s ≤ t. `obstacle` says why some have none.

    A `proviso`, if there is one, limits the values of the parameters for which the formulas are known to hold.
    `assumed` lists what was taken on trust.
    """

    name, elsewhere_is = "K", "elsewhere"
    notes = ()
    has_enclosures = True  # Whether digits can be guaranteed where there is no closed form.
    derivation: Derivation | None = None

    def __init__(
        self,
        search: Search | Derived,
        elsewhere: sympy.Expr,
        domain: tuple[Span, ...],
        known: Assumptions,
        deadline: Deadline,
        assumed: tuple[str, ...] = (),
    ) -> None:
        self.domain, self.assumptions, self.assumed, self._elsewhere = domain, known, assumed, elsewhere
        self._found = search if isinstance(search, Derived) else _searched(search, QUICK, deadline)
        # A longer search is put off until a formula is asked for, since digits may be had sooner without it.
        is_too_large = self._found.obstacle is not None and self._found.obstacle.cause is Cause.TOO_LARGE
        self._put_off = search if is_too_large and not isinstance(search, Derived) else None
        self._time_limit, self._time_left = deadline.seconds, deadline.remaining()

    @property
    def _derived(self) -> Derived:
        if (search := self._put_off) is not None:
            deadline = Deadline(self._time_limit).part(self._time_left / self._time_limit)
            self._found, self._put_off = _searched(search, budget_for(deadline), deadline), None
        return self._found

    @property
    def regions(self) -> tuple[Region, ...]:
        return tuple(self._derived.regions)

    @property
    def proviso(self) -> str:
        return _GENERIC if self._derived.is_generic else ""

    @property
    def obstacle(self) -> str:
        return "" if self.has_closed_form else str(self._derived.obstacle)

    def evalf(
        self, first: Any, second: Any, digits: int = 15, time_limit: float = DIGITS_TIME_LIMIT
    ) -> mpmath.mpf:
        """The value with `digits` certain significant digits, with or without a closed form.

        If fewer can be proved, as for most rough kernels, NoClosedForm says how many; `enclose` gives those.

        >>> import workbench as wb
        >>> completion = wb.complete("1/(1 + abs(s-t))", "0:3/5, 2/5:1")
        >>> mpmath.nstr(completion.evalf("1/5", "9/10", digits=20), 20)
        '0.5694867196569341422'
        """
        if self._put_off is None:
            with contextlib.suppress(NoClosedForm):
                return super().evalf(first, second, digits)
        bounds = self.enclose(first, second, digits, time_limit)
        if bounds.digits < digits:
            raise NoClosedForm(
                f"only {bounds.digits} of the {digits} digits could be proved: the value lies in {bounds}; "
                "ask for fewer, or use .enclose(s, t)"
            )
        return bounds.to_mpmath(digits)

    def enclose(
        self, first: Any, second: Any, digits: int = 15, time_limit: float = DIGITS_TIME_LIMIT
    ) -> Bounds:
        """Bounds that are certain to hold the value. They fix `digits` digits, or as many as can be proved.

        >>> import workbench as wb
        >>> bounds = wb.complete("1/(1 + abs(s-t))", "0:3/5, 2/5:1").enclose("1/5", "9/10", digits=6)
        >>> 0.5694867 < bounds.low < bounds.high < 0.5694868
        True
        """
        digits, deadline = whole_number(digits, "digits", 1, MAX_DIGITS), Deadline(time_limit)
        x, y = self._numerical_point(first), self._numerical_point(second)
        if self._put_off is not None and self._holds(x) and self._holds(y):
            found = self._enclosed(x, y, digits, deadline)
            if isinstance(found, Bounds) and found.digits >= digits:
                return found
        try:
            return Bounds.around(self._exact(x, y), digits)
        except NoClosedForm:
            found = self._enclosed(x, y, digits, deadline)
        if isinstance(found, Obstacle):
            raise NoClosedForm(
                f"no digits could be proved at ({x}, {y}): {found}; .approximate(s, t) gives evidence"
            )
        return found

    def matrix_on_a_grid(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """The values at all pairs in floating point. With no closed form they are those of a fine grid."""
        if self.has_closed_form or self.parameters:
            return self.float_matrix(times)
        return self._on_a_grid(times)

    def _on_a_grid(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        raise NoClosedForm(f"no closed form was found: {self.obstacle}")

    def _enclosed(self, x: sympy.Expr, y: sympy.Expr, digits: int, deadline: Deadline) -> Bounds | Obstacle:
        """The value at two times at which there is no closed form."""
        raise NotImplementedError

    @property
    def has_closed_form(self) -> bool:
        return self._derived.obstacle is None or all(region.formula is not None for region in self.regions)

    @functools.cached_property
    def _expression(self) -> sympy.Expr:  # type: ignore[override]
        return as_piecewise(self.regions, self._elsewhere, self.domain)

    @property
    def expression(self) -> sympy.Expr:
        if not self.has_closed_form:
            raise NoClosedForm(f"no closed form was found: {self.obstacle}")
        if self.proviso:
            raise NoClosedForm(
                "the formulas may fail for special parameters; give values with .subs(...) first"
            )
        return self._expression

    @functools.cached_property
    def constants(self) -> list[Constant]:
        """The named numbers c1, c2, ... that the formulas use, each with its exact `definition`."""
        return constants_in(*self._formulas())

    def __str__(self) -> str:
        lines = [f"  {self.elsewhere_is}:", f"    {self._shown_elsewhere()}"]
        for formula, same in itertools.groupby(self.regions, key=lambda region: region.formula):
            missing = f"no closed form found ({self.obstacle}); {self._way_to_digits()}"
            lines += [
                ", and\n".join(f"  {region}" for region in same) + ":",
                f"    {missing if formula is None else readable(formula)}",
            ]
        if self._is_unchanged():
            lines = ["  everywhere:", f"    {self._shown_elsewhere()}"]
        if self.constants:
            lines += ["  where", *(f"    {name} = {value}" for name, value in self._definitions(readable))]
        lines += [f"  ({self.proviso})"] if self.proviso else []
        lines += [f"  Assumed: {assumption}." for assumption in self.assumed]
        which = f" and {self.assumptions}" if self.parameters else ""
        return "\n".join([f"{self.name}(s,t), for s ≤ t{which}:", *lines])

    __repr__ = __str__

    def latex(self) -> str:
        """A formula for mathematics mode, with amsmath."""
        name = "K_\\star" if self.name == "K⋆" else "K_W"
        if self._is_unchanged():
            return f"{name}(s,t) = {'K(s,t)' if self._elsewhere != 0 else 0}"
        elsewhere = "0" if self._elsewhere == 0 else "K(s,t)"
        rows = [f"{elsewhere} & \\text{{{prose_to_latex(self.elsewhere_is)}}}"]
        for region in self.regions:
            formula = "\\text{no closed form found}" if region.formula is None else latex(region.formula)
            rows.append(
                f"{elsewhere if region.formula == self._elsewhere else formula} & {region.description(True)}"
            )
        lines = [f"{name}(s,t) &= \\begin{{cases}}\n" + " \\\\\n".join(rows) + "\n\\end{cases}"]
        lines += [f"{constant} &= {value}" for constant, value in self._definitions(latex)]
        lines += ["& \\text{(for generic parameters)}"] if self.proviso else []
        return "\\begin{aligned}\n" + " \\\\\n".join(lines).replace("…", "\\ldots") + "\n\\end{aligned}"

    def to_json(self) -> dict[str, Any]:
        regions = [
            {
                "s": region.s.inequality("s"),
                "t": region.t.inequality("t"),
                "when": None if region.when is sympy.true else readable(region.when),
                "formula": None if region.formula is None else readable(region.formula),
                "latex": None if region.formula is None else latex(region.formula),
            }
            for region in self.regions
        ]
        constants = [
            {
                "name": readable(c),
                "exact": readable(c.definition),
                "decimal": _decimal(c, 30),
            }
            for c in self.constants
        ]
        found = {
            "closed_form": self.has_closed_form,
            "obstacle": self.obstacle or None,
            "proviso": self.proviso or None,
            "assumptions": list(self.assumed),
        }
        return {**found, "regions": regions, "elsewhere": self._shown_elsewhere(), "constants": constants}

    def _numerical_point(self, point: Any) -> sympy.Expr:
        value = self._point(point)
        if self.parameters or value.free_symbols:
            raise InputError("numerical values need numbers for the parameters and the ends")
        return value

    def _grid_request(self, first: Any, second: Any, points: int) -> tuple[sympy.Expr, sympy.Expr, list[int]]:
        """The two times, and the sizes of four grids of which each halves the step of the last."""
        x, y = self._numerical_point(first), self._numerical_point(second)
        points = whole_number(points, "points", 9, MAX_GRID_POINTS)
        return x, y, [(points - 1) // share + 1 for share in (8, 4, 2, 1)]

    def _way_to_digits(self) -> str:
        """What to do where there is no closed form."""
        is_certain = self.has_enclosures and self._elsewhere is not sympy.nan
        method = ".evalf(s, t)" if is_certain else ".approximate(s, t)"
        return f"in Python, {'.subs(...)' if self.parameters else ''}{method} gives digits"

    def _shown_elsewhere(self) -> str:
        return readable(self._elsewhere)

    def _is_unchanged(self) -> bool:
        return all(region.formula == self._elsewhere for region in self.regions)

    def _formulas(self) -> list[sympy.Expr]:
        return [region.formula for region in self.regions if region.formula is not None]

    def _definitions(self, show: Any) -> list[tuple[str, str]]:
        """Exact where they are few; otherwise the decimals of those that appear, with the rest in the JSON."""
        if len(self.constants) <= MOST_DEFINITIONS_SHOWN:
            return [(show(c), f"{show(c.definition)} = {_decimal(c, 15)}…") for c in self.constants]
        shown = set().union(*(formula.atoms(Constant) for formula in self._formulas()))
        return [(show(c), f"{_decimal(c, 20)}…") for c in self.constants if c in shown]

    def _holds(self, point: sympy.Expr) -> bool:
        """False only if the point is certainly outside the domain."""
        sign = self.assumptions.sign
        return any(sign(point - low) != -1 and sign(high - point) != -1 for low, high in self.domain)

    def _exact(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        if not (self._holds(x) and self._holds(y)):
            return self._outside(x, y)
        value = super()._exact(x, y)
        # With parameters the value has cases, of which some may have no formula.
        return self._where_undefined(x, y) if value.has(sympy.nan) and not self.has_closed_form else value

    def _outside(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        raise InputError(f"({x}, {y}) is outside the kernel's domain, {', '.join(map(str, self.domain))}")

    def _where_undefined(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        if self.has_closed_form:
            return super()._where_undefined(x, y)
        raise NoClosedForm(
            f"no closed form was found at ({x}, {y}): {self.obstacle}; {self._way_to_digits()}"
        )

    def _ball(self, x: Any, y: Any) -> Any:
        return enclose(self._exact(x[0], y[0]))

    def _floats(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
        x, y = self._snapped(x), self._snapped(y)
        if not self.parameters and not self.has_closed_form:
            with np.errstate(all="ignore"):
                missing = np.count_nonzero(np.isnan(self._float_formula(x, y)))
            if missing > MAX_ENCLOSED_AT_ONCE:
                raise NoClosedForm(
                    f"no closed form was found ({self.obstacle}), and at most {MAX_ENCLOSED_AT_ONCE} values are "
                    "enclosed at once; .matrix_on_a_grid(times) approximates many"
                )
        return super()._floats(x, y)

    def _snapped(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Times that miss the domain by rounding alone are put on its edge."""
        if self.parameters:
            return points
        for end in (float(end) for span in self.domain for end in span):
            points = np.where(np.abs(points - end) <= 4 * np.spacing(abs(end)), end, points)
        return points

    def _float_formula(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
        inside = [np.any([(float(a) <= z) & (z <= float(b)) for a, b in self.domain], axis=0) for z in (x, y)]
        return np.where(inside[0] & inside[1], super()._float_formula(x, y), np.nan)
