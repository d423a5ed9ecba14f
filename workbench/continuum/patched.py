"""A kernel given region by region on a stated domain: what completing and conditioning return."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy
from numpy.typing import NDArray

from workbench.arguments import whole_number
from workbench.continuum.piecewise.cells import NoClosedForm
from workbench.continuum.regions import Region, as_piecewise
from workbench.domains.covers import Span
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.constants import Constant, constants_in, released, renumbering
from workbench.formulas.evaluation import enclose, to_digits
from workbench.formulas.printing import latex, prose_to_latex, readable
from workbench.kernels.core import Kernel

MAX_GRID_POINTS = 513
_MOST_DEFINITIONS_SHOWN = 12
_GENERIC = (
    "proved for generic parameters; values at which a denominator of the best linear prediction vanishes, "
    "or a root in it is not real, were not ruled out"
)


class Found(NamedTuple):
    regions: Sequence[Region]
    obstacle: str = ""
    is_generic: bool = False
    assumed: tuple[str, ...] = ()


class Patched(Kernel):
    """`regions` hold the formulas for s ≤ t. `obstacle` says why some have none.

    A `proviso`, if there is one, limits the values of the parameters for which the formulas are known to hold.
    `assumed` lists what was taken on trust.
    """

    name, elsewhere_is = "K", "elsewhere"

    def __init__(
        self, found: Found, elsewhere: sympy.Expr, domain: tuple[Span, ...], known: Assumptions
    ) -> None:
        regions, obstacle, is_generic, self.assumed = found
        regions = [x._replace(formula=x.formula and released(x.formula)) for x in regions]
        self.regions, self.domain, self.assumptions = tuple(regions), domain, known
        self.proviso = _GENERIC if is_generic else ""
        if not elsewhere.has(Constant) and len(self.constants) <= _MOST_DEFINITIONS_SHOWN:
            renamed = renumbering(*self._formulas())
            self.regions = tuple(
                x._replace(formula=x.formula and x.formula.xreplace(renamed)) for x in regions
            )
        self._elsewhere = elsewhere
        self.obstacle = "" if self.has_closed_form else obstacle

    @property
    def has_closed_form(self) -> bool:
        return all(region.formula is not None for region in self.regions)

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

    @property
    def constants(self) -> list[Constant]:
        """The named numbers c1, c2, ... that the formulas use, each with its exact `definition`."""
        return constants_in(*self._formulas())

    def __str__(self) -> str:
        lines = [f"  {self.elsewhere_is}:", f"    {readable(self._elsewhere)}"]
        for region in self.regions:
            formula = (
                f"no closed form found ({self.obstacle})"
                if region.formula is None
                else readable(region.formula)
            )
            lines += [f"  {region}:", f"    {formula}"]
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
        rows = [f"{self._known(latex, 'K(s,t)')} & \\text{{{prose_to_latex(self.elsewhere_is)}}}"]
        for region in self.regions:
            formula = "\\text{no closed form found}" if region.formula is None else latex(region.formula)
            rows.append(f"{formula} & {region.s.inequality('s', True)},\\ {region.t.inequality('t', True)}")
        lines = [f"{name}(s,t) &= \\begin{{cases}}\n" + " \\\\\n".join(rows) + "\n\\end{cases}"]
        lines += [f"{constant} &= {value}" for constant, value in self._definitions(latex)]
        lines += ["& \\text{(for generic parameters)}"] if self.proviso else []
        return "\\begin{aligned}\n" + " \\\\\n".join(lines).replace("…", "\\ldots") + "\n\\end{aligned}"

    def to_json(self) -> dict[str, Any]:
        regions = [
            {
                "s": region.s.inequality("s"),
                "t": region.t.inequality("t"),
                "formula": None if region.formula is None else readable(region.formula),
                "latex": None if region.formula is None else latex(region.formula),
            }
            for region in self.regions
        ]
        constants = [
            {
                "name": readable(c),
                "exact": readable(c.definition),
                "decimal": mpmath.nstr(to_digits(c, 30), 30),
            }
            for c in self.constants
        ]
        found = {
            "closed_form": self.has_closed_form,
            "obstacle": self.obstacle or None,
            "proviso": self.proviso or None,
            "assumptions": list(self.assumed),
        }
        return {**found, "regions": regions, "elsewhere": readable(self._elsewhere), "constants": constants}

    def _grid_request(self, first: Any, second: Any, points: int) -> tuple[sympy.Expr, sympy.Expr, list[int]]:
        if self.parameters:
            raise InputError("numerical values need numbers for the parameters and the ends")
        points = whole_number(points, "points", 9, MAX_GRID_POINTS)
        return self._point(first), self._point(second), [(points - 1) // share + 1 for share in (8, 4, 2, 1)]

    def _known(self, show: Any, name: str) -> str:
        return name if self._elsewhere.has(sympy.Piecewise) else str(show(self._elsewhere))

    def _formulas(self) -> list[sympy.Expr]:
        return [region.formula for region in self.regions if region.formula is not None]

    def _definitions(self, show: Any) -> list[tuple[str, str]]:
        """Exact where they are few; otherwise the decimals of those that appear, with the rest in the JSON."""
        if len(self.constants) <= _MOST_DEFINITIONS_SHOWN:
            return [
                (show(c), f"{show(c.definition)} = {mpmath.nstr(to_digits(c, 15), 15)}…")
                for c in self.constants
            ]
        shown = set().union(*(formula.atoms(Constant) for formula in self._formulas()))
        return [(show(c), f"{mpmath.nstr(to_digits(c, 20), 20)}…") for c in self.constants if c in shown]

    def _holds(self, point: sympy.Expr) -> bool:
        """False only if the point is certainly outside the domain."""
        sign = self.assumptions.sign
        return any(sign(point - low) != -1 and sign(high - point) != -1 for low, high in self.domain)

    def _exact(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        return super()._exact(x, y) if self._holds(x) and self._holds(y) else self._outside(x, y)

    def _outside(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        raise InputError(f"({x}, {y}) is outside the kernel's domain, {', '.join(map(str, self.domain))}")

    def _where_undefined(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        if self.has_closed_form:
            return super()._where_undefined(x, y)
        raise NoClosedForm(
            f"no closed form was found at ({x}, {y}): {self.obstacle}; .approximate(s, t) gives numbers"
        )

    def _ball(self, x: Any, y: Any) -> Any:
        return enclose(self._exact(x[0], y[0]))

    def _floats(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
        return super()._floats(self._snapped(x), self._snapped(y))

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
