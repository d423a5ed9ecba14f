"""On a finite set, every partial covariance on a pattern can be completed exactly when the pattern's graph is
chordal (Grone, Johnson, Sá and Wolkowicz, 1984). A clique tree takes the place of the cover."""

import itertools

import networkx as nx
import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, Claim, covariance, equal, require
from proofs_checks.support.examples import gram, restricted
from proofs_checks.support.requirements import known

claim = Claim("chordal", __doc__)


def graphs(chordal: bool) -> list[nx.Graph]:
    """Up to isomorphism, all on one to six vertices."""
    return [graph for graph in nx.graph_atlas_g()[1:209] if nx.is_chordal(graph) == chordal]


def frustrated(graph: nx.Graph, cycle: list[int]) -> np.ndarray:
    """Correlation 1 along the cycle, but −1 on the edge that closes it; 0 on the other edges."""
    K = sympy.eye(len(graph))
    for i, j in itertools.pairwise(cycle):
        K[i, j] = K[j, i] = 1
    K[cycle[0], cycle[-1]] = K[cycle[-1], cycle[0]] = -1
    cliques = list(nx.find_cliques(graph))
    for clique in cliques:
        covariance(K[clique, clique])
    return restricted(K, cliques)


def obstruction(partial: np.ndarray, cycle: list[int]) -> sympy.Expr:
    """The sum of Z times K, for a covariance Z that is zero at the holes: at least 0 if K has a
    completion."""
    unit = sympy.eye(len(partial))
    steps = [unit[:, i] - unit[:, j] for i, j in itertools.pairwise(cycle)]
    whole = unit[:, cycle[0]] - unit[:, cycle[-1]]
    Z = np.array(len(steps) * sum((step * step.T for step in steps), 0 * unit) - whole * whole.T)
    covariance(Z)
    equal(np.where(known(partial), 0, Z), 0, "Z touches a hole")
    return Z[known(partial)] @ partial[known(partial)]


@claim.check(EXACT)
def chordal_graphs() -> None:
    """Every chordal graph on up to six vertices, with one seeded partial covariance each, of rank 2, 3 or
    full: it is completed, and nothing remains across any separator of the clique tree."""
    for seed, graph in enumerate(graphs(chordal=True)):
        partial = restricted(gram(len(graph), (2, 3, 7)[seed % 3], seed), list(nx.find_cliques(graph)))
        star, tree = wb.complete_matrix(partial), wb.domains.clique_tree(graph)
        covariance(star, agreeing_with=partial)
        for one, other, separator in tree.edges(data="separator"):
            cut = nx.restricted_view(tree, [], [(one, other)])
            sides = [sorted(set().union(*nx.node_connected_component(cut, end))) for end in (one, other)]
            remaining = wb.matrices.schur_complement(star, sorted(separator))
            equal(remaining[np.ix_(*sides)], 0, "a covariance remains across a separator")


@claim.check(EXACT)
def other_graphs() -> None:
    """Every other graph on up to six vertices has a partial covariance that is proved to have no
    completion."""
    for graph in graphs(chordal=False):
        cycle = wb.domains.chordality(graph).cycle or []
        require(obstruction(frustrated(graph, cycle), cycle) < 0, "there may be a completion")


@claim.control(EXACT, fails_on="no completion exists")
def a_square() -> None:
    """On a cycle of four, correlations 1, 1, 1 and −1 cannot be completed."""
    cycle = [0, 1, 2, 3]
    value = obstruction(frustrated(nx.cycle_graph(4), cycle), cycle)
    require(value >= 0, f"no completion exists: a sum of variances would be {value}")
