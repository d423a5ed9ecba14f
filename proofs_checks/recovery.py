"""If K has the graph Ω̃, is known on Ω̄, and a serrated Ω lies between them, then K is the canonical
completion of its restriction to Ω. For a limiting graph, Ω must contain a neighbourhood of it."""

import itertools

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, equal, proved
from proofs_checks.support.examples import SERRATED, THREE, TWO, Cliques, restricted

claim = Claim("recovery", __doc__)
EDGES = [(0, 1), (0, 2), (1, 3), (2, 3), (3, 5), (4, 5)]  # with a chordless cycle


def with_graph(edges: list[tuple[int, int]]) -> sympy.Matrix:
    """A covariance on six points whose inverse is zero off these edges, so that they are its graph."""
    precision = 20 * sympy.eye(6)
    for weight, (i, j) in enumerate(edges, start=1):
        precision[i, j] = precision[j, i] = (-1) ** weight * weight
    return precision.inv()


def recovered(K: sympy.Matrix, cliques: Cliques) -> None:
    equal(wb.complete_matrix(restricted(K, cliques)), K, "K is not recovered")


@claim.check(SYMBOLIC)
def the_diagonal() -> None:
    """Integrated Brownian motion and Matérn 3/2, whose limiting graph is the diagonal, on two or three
    intervals with free ends."""
    for name, (cover, ends) in itertools.product(["integrated_brownian", "matern32"], [TWO, THREE]):
        proved(wb.is_canonical(name, cover, assume=ends))


@claim.check(EXACT)
def the_diagonal_and_two_lines() -> None:
    """The integral of Brownian motion over a window of ½, whose limiting graph also has the lines |s−t| = ½,
    on two covers that hold a neighbourhood of them."""
    for cover in ("0:4/5, 1/5:1", "0:3/4, 1/8:7/8, 1/4:1"):
        proved(wb.is_canonical("windowed_brownian(w=1/2)", cover))


@claim.check(EXACT)
def the_shortest_follow_up() -> None:
    """With a window of 2/5 the least limiting graph has lines at the lags 2/5 and 4/5. A cover that holds a
    neighbourhood of both recovers K."""
    graph = wb.limiting_graph("windowed_brownian(w=2/5)", on="0:1")
    proved(graph.verdict)
    equal(graph.follow_up, sympy.Rational(4, 5), "the graph has another reach")
    proved(wb.is_canonical("windowed_brownian(w=2/5)", "0:19/20, 1/20:1"))


@claim.check(EXACT)
def a_finite_graph() -> None:
    """One covariance on six points whose graph is not chordal, from two serrated patterns that hold the
    graph, and from known entries that are not serrated."""
    K, graph = with_graph(EDGES), np.eye(6, dtype=bool)
    for cliques in SERRATED[:2]:
        recovered(K, cliques)
    graph[tuple(np.transpose(EDGES))] = True
    partial = restricted(K, [*SERRATED[0], [0, 5]])
    equal(wb.matrices.recover_from_graph(partial, graph), K, "K is not recovered")


@claim.control(EXACT, fails_on="K is not recovered")
def an_edge_outside() -> None:
    """One edge outside Ω defeats it."""
    recovered(with_graph([*EDGES, (1, 4)]), SERRATED[0])


@claim.control(EXACT, fails_on="refuted")
def a_corner_outside() -> None:
    """The triangle's limiting graph has the corners of the square, and a cover that misses only them fails."""
    proved(wb.is_canonical("1 - abs(s-t)", "0:99/100, 1/100:1"))


@claim.control(EXACT, fails_on="refuted")
def no_neighbourhood() -> None:
    """Two squares that meet at a point hold the diagonal but no neighbourhood of it, and Matérn 3/2 is not
    recovered."""
    proved(wb.is_canonical("matern32", "0:1/2, 1/2:1"))
