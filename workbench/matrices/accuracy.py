"""The floating-point links of a partial matrix, and how far they can be trusted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.arithmetic.floating import Floating, deviations, unit_diagonal
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.matrices.evaluation import accuracy_notes, estimated_error
from workbench.matrices.links import Link, clique_links
from workbench.matrices.partial import Chordal, compact
from workbench.matrices.sharing import runs, shared_links

_CLEARLY_DEFINITE = 16  # times the rank tolerance; closer calls are left to the pivoted factorisation


class Plan(NamedTuple):
    """Links of `partial`, whose variances were raised by the fraction `ridge`, and their estimated error."""

    partial: Chordal
    links: list[Link]
    error: float
    ridge: float = 0.0

    @property
    def notes(self) -> list[str]:
        steadied = (
            f"to keep the result a covariance, it was computed with variances larger by {self.ridge:.0e}"
        )
        return accuracy_notes(self.error) + ([f"{steadied} of themselves"] if self.ridge else [])


def plan(partial: Chordal, variances: Matrix, tolerance: float | None) -> Plan:
    """`variances` are in the order of the clique sequence."""
    first = Floating(tolerance)
    with np.errstate(all="ignore"):
        links = _links(first, partial)
        error = estimated_error(first, lambda second: _difference(links, _links(second, partial), variances))
    return Plan(partial, links, error)


def steadied(original: Plan, variances: Matrix) -> Plan:
    """The plan with the least ridge that makes every block definite.

    Dropping small directions, clique after clique, can feed errors back without bound. The completion of
    definite blocks is always a covariance, so with a ridge no eigenvalue falls below minus that ridge. Links
    are not merged, because each clique then corrects the rounding of those before it.
    """
    partial, scale = original.partial, deviations(variances)
    ridge = Floating().cut(max(len(link.given) + link.residual.shape[0] for link in original.links))
    while True:

        def raised(rows: Indices, columns: Indices, ridge: float = ridge) -> Matrix:
            unit = partial.entries(rows, columns) / scale[rows, None] / scale[columns]
            return unit * (1 + ridge * (rows[:, None] == columns))

        unit, links = replace(partial, entries=raised), []
        for run in runs(partial.cliques):
            if (found := shared_links(Floating(), unit, run, margin=0, merge=False)) is None:
                break
            links += [_rescaled(link, scale) for link in found]
        else:
            break
        ridge *= 8
    with np.errstate(all="ignore"):
        error = original.error + _difference(original.links, links, variances)
    inflated = replace(partial, entries=lambda i, j: partial.entries(i, j) * (1 + ridge * (i[:, None] == j)))
    return Plan(inflated, links, error if error < 2 else 2.0, ridge)


def _rescaled(link: Link, scale: Matrix) -> Link:
    weights = link.weights / scale[link.basis, None] * scale[link.new]
    return link._replace(weights=weights, residual=link.residual * scale[link.new, None] * scale[link.new])


def is_covariance(matrix: Matrix, slack: float) -> bool:
    """Whether the correlations have no eigenvalue below -`slack`."""
    from scipy.linalg.lapack import dpotrf

    unit = unit_diagonal(matrix)[0]
    np.fill_diagonal(unit, 1 + slack)
    return bool(np.isfinite(unit).all()) and not dpotrf(unit.T, lower=1, clean=0, overwrite_a=1)[1]


def _links(arithmetic: Floating, partial: Chordal) -> list[Link]:
    return [
        link
        for run in runs(partial.cliques)
        for link in shared_links(arithmetic, partial, run, _CLEARLY_DEFINITE)
        or clique_links(arithmetic, partial, run)
    ]


def times(links: list[Link], vectors: Matrix) -> Matrix:
    """The completed matrix times some columns, by one sweep backwards and one forwards."""
    result = np.array(vectors, dtype=float)
    bases = [compact(link.basis) for link in links]
    for link, basis in zip(reversed(links), reversed(bases), strict=True):
        result[basis] += link.weights @ result[link.new]
    for link, basis in zip(links, bases, strict=True):
        result[link.new] = link.residual @ result[link.new] + link.weights.T @ result[basis]
    return result


def _difference(one: list[Link], other: list[Link], variances: Matrix) -> float:
    """The largest difference between two completions' correlations, in the rows that probes single out."""
    scale = deviations(variances)[:, None]

    def applied(vectors: Matrix) -> Matrix:
        return np.abs(times(one, vectors / scale) - times(other, vectors / scale)) / scale

    worst = applied(np.random.default_rng(0).standard_normal((len(scale), 4))).argmax(axis=0)
    return float(applied(np.arange(len(scale))[:, None] == worst).max())
