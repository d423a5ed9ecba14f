"""The search for a functional L with L K(·, t) = f(t), which shows that ‖f‖² = L f.

It is the search for a predictor, with f in the place of K(s, ·). The density solves the same differential equation,
with f among the functions that force it.
"""

from collections.abc import Iterator
from typing import Any

import sympy

from workbench.continuum.limits import Budget
from workbench.continuum.norms.layout import Layout, Parts
from workbench.continuum.norms.singular import Forced
from workbench.continuum.obstacles import Cause, Obstacle, Obstructed, most_informative, or_obstacle
from workbench.continuum.piecewise.cells import Segment
from workbench.continuum.piecewise.separable import separate
from workbench.continuum.solvers.representers.density_equation import (
    candidates,
    density_operators,
    functions_of_s,
    jump,
)
from workbench.continuum.solvers.representers.equations import exact_weights
from workbench.continuum.solvers.representers.functionals import Atom, Density
from workbench.formulas.algebra import tidy
from workbench.formulas.vocabulary import s, t

# Derivatives up to this order are tried where the kernel is analytic.
_HIGHEST_DERIVATIVE = 6
_NONE_FITS = Obstacle(
    Cause.NOT_FOUND, "no functional of values, derivatives and densities gives the function"
)


def find_representer(layout: Layout, budget: Budget) -> Parts | Obstacle:
    """By the first list of candidates that suffices."""
    obstacles = [_NONE_FITS]
    for propose in (_at_cuts, _with_densities, _with_sections):
        found = or_obstacle(lambda propose=propose: _solved(layout, propose, budget))
        if not isinstance(found, Obstacle):
            return found
        obstacles.append(found)
    return most_informative(obstacles)


def _solved(layout: Layout, propose: Any, budget: Budget) -> Parts | Obstacle:
    parts = list(dict.fromkeys(propose(layout, budget)))
    sides = [probe.settled(separate(layout.path(probe.cell).xreplace({s: t}), t)) for probe in layout.probes]
    weights = exact_weights(layout.equations(parts, sides), layout.anywhere, budget.terms)
    return _NONE_FITS if weights is None else [(parts[index], weight) for index, weight in weights.items()]


def _at_cuts(layout: Layout, budget: Budget) -> list[Atom]:
    return layout.atoms()


def inner_points(layout: Layout, spare: int = 0) -> Iterator[Atom]:
    """Values inside each cell on which the kernel has finite rank: as many as the rank, and some to spare."""
    for cell in layout.open_cells:
        if layout.order(cell) is None:
            count = len(separate(layout.upper(cell), t)) + spare
            yield from (
                Atom(cell.low + (cell.high - cell.low) * k / (count + 1)) for k in range(1, count + 1)
            )


def _with_densities(layout: Layout, budget: Budget) -> list[Any]:
    densities = [density for cell in layout.open_cells for density in _densities(layout, cell, budget)]
    return [*layout.atoms(), *inner_points(layout), *densities]


def _densities(layout: Layout, cell: Segment, budget: Budget) -> list[Density | Forced]:
    if not layout.order(cell):
        return []
    sample, upper = layout.sample, layout.upper(cell)
    basis = functions_of_s([jump(upper)], cell, sample)
    if len(basis) > budget.rank:
        raise Obstructed("the exact norm is too long to be of use", Cause.TOO_LARGE)
    inside = sample.inside(s, cell)(s)
    formulas = [layout.problem.pieces.formula(inside, probe.sample(t)) for probe in layout.probes]
    annihilator, operator = density_operators(jump(upper), basis, budget.terms)
    paths = list(_paths_a_lag_away(layout, cell))
    if len(operator) > 1:
        functions = candidates(upper, [*formulas, *paths], cell, sample, budget.terms)
        return [Density(cell, function) for function in functions]
    # The equation for the density is then no differential one, and any function may force it.
    scaled = tuple(tidy(coefficient / operator[0]) for coefficient in annihilator)
    forced = (Forced(cell, scaled, path, layout.problem) for path in paths)
    return [
        *(Density(cell, function) for function in candidates(upper, formulas, cell, sample, budget.terms)),
        *(density for density in forced if not sample.inside(s, cell).is_zero(density.function)),
    ]


def _paths_a_lag_away(layout: Layout, cell: Segment) -> Iterator[sympy.Expr]:
    """The function on the cell, and on each cell that the kernel's lags lead to, moved back to this one."""
    inside = layout.sample.inside(s, cell)
    for shift in layout.grid.shifts:
        for other in layout.open_cells:
            if layout.sample.holds(other, inside(s + shift)):
                yield layout.path(other).xreplace({s: s + shift})


def _with_sections(layout: Layout, budget: Budget) -> list[Atom]:
    """For a function made of sections K(x, ·) of an analytic or a rough kernel. Its numbers suggest the times x."""
    if any(layout.order(cell) for cell in layout.open_cells):
        raise Obstructed(_NONE_FITS.reason)
    keys = [key for cell in layout.open_cells for key in separate(layout.path(cell), s)]
    sample, numbers = (
        layout.sample,
        {abs(x) for f in (layout.function, *keys) for x in f.atoms(sympy.Rational) if x},
    )
    guesses = sorted({sign * y for x in numbers for y in (x, x / 2, 2 * x, 4 * x) for sign in (1, -1)})
    places = [x for x in guesses if any(sample.holds(cell, sample(x)) for cell in layout.open_cells)]
    return [*map(Atom, places), *layout.atoms(_HIGHEST_DERIVATIVE)]
