"""The integral of a density against the function itself, which is the last step to its norm."""

from typing import Any, NamedTuple

import sympy

from workbench.continuum.norms.singular import UNDEFINED, Forced
from workbench.continuum.piecewise.cells import Sample, Segment
from workbench.continuum.solvers.representers.antiderivatives import primitive
from workbench.continuum.solvers.representers.functionals import differentiated
from workbench.formulas.vocabulary import s

_U = sympy.Dummy("u", positive=True)


class Integral(NamedTuple):
    """The integrand is the derivative of the `antiderivative`, plus a `remainder` that is left to quadrature."""

    antiderivative: sympy.Expr
    remainder: sympy.Expr = sympy.S.Zero


def singular_ends(path: sympy.Expr, cell: Segment) -> list[tuple[sympy.Expr, int]]:
    """The ends at which a root or a logarithm in the formula has its branch point, each with the side of the cell."""
    roots = [x for x in path.atoms(sympy.Pow, sympy.log) if not (x.is_Pow and x.exp.is_Integer)]
    slopes = [sympy.log(x.args[0]).diff(s) for x in roots if x.args[0].has(s)]
    ends = ((cell.low, 1), (cell.high, -1))
    return [(end, side) for end, side in ends if any(x.xreplace({s: end}).has(*UNDEFINED) for x in slopes)]


def against(density: Any, path: sympy.Expr, inside: Sample) -> Integral:
    """For a path that is analytic up to the ends, Obstructed unless there is a closed form."""
    ends = singular_ends(path, density.on)
    if not ends:
        return Integral(primitive(density.function * path, inside))
    boundary, rest = _balanced(density, path)
    closed = _of_powers(rest, *ends[0]) if len(ends) == 1 else None
    return Integral(boundary, rest) if closed is None else Integral(boundary + closed)


def _balanced(density: Any, path: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """By parts, until no factor has more than half of the derivatives. What is left then has a convergent integral."""
    if not isinstance(density, Forced):
        return sympy.S.Zero, density.function * path
    half, boundary, rest = len(density.operator) // 2, [], []
    for k, a in enumerate(density.operator):
        moved = max(k - half, 0)
        boundary += [
            (-1) ** i * differentiated(a * path, s, i) * differentiated(density.path, s, k - 1 - i)
            for i in range(moved)
        ]
        rest.append(
            (-1) ** moved * differentiated(a * path, s, moved) * differentiated(density.path, s, k - moved)
        )
    return sympy.Add(*boundary), sympy.Add(*rest)


def _of_powers(integrand: sympy.Expr, end: sympy.Expr, side: int) -> sympy.Expr | None:
    """An antiderivative, if the integrand is a sum of terms c u^α log(u)^k in the distance u from the end."""
    parts = []
    for term in sympy.Add.make_args(sympy.expand(integrand.xreplace({s: end + side * _U}))):
        rest, logarithms = term.as_coeff_exponent(sympy.log(_U))
        is_a_power = not any(part.has(_U) for part in rest.as_coeff_exponent(_U))
        if not (is_a_power and logarithms.is_Integer and logarithms >= 0):
            return None
        parts.append(sympy.integrate(term, _U, conds="none"))
    return side * sympy.Add(*parts).xreplace({_U: side * (s - end)})
