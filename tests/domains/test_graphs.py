"""Chordality, cliques and separators, against networkx and against the definitions."""

from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.matrices.cases import band_mask, chordal_mask, graph_of
from workbench import domains


@st.composite
def graphs(draw, largest=12):
    random, size = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(2, largest))
    mask = (
        chordal_mask(random, size) if random.random() < 0.5 else random.random((size, size)) < random.random()
    )
    return nx.relabel_nodes(graph_of(mask), lambda row: ("vertex", row))


def separated(graph, given, u, v):
    return u in given or v in given or not nx.has_path(graph.subgraph(set(graph) - set(given)), u, v)


@settings(max_examples=200)
@given(graphs())
def test_chordality_and_cliques(graph):
    verdict, cliques = domains.chordality(graph), domains.maximal_cliques(graph)
    assert bool(verdict) == nx.is_chordal(graph) == bool(domains.chordality(nx.to_numpy_array(graph)))
    assert sorted(map(sorted, cliques)) == sorted(map(sorted, nx.find_cliques(graph)))
    if verdict:
        tree = domains.clique_tree(graph)
        assert set(tree) == set(cliques) and nx.is_forest(tree)
        assert all(nx.is_connected(tree.subgraph(c for c in tree if vertex in c)) for vertex in graph)
        assert all(separator == a & b for a, b, separator in tree.edges(data="separator"))
    else:
        cycle = verdict.cycle
        assert len(cycle) >= 4 and graph.subgraph(cycle).number_of_edges() == len(set(cycle)) == len(cycle)
        assert all(graph.has_edge(*edge) for edge in pairwise([*cycle, cycle[0]]))
        with pytest.raises(wb.InputError, match="no chord"):
            domains.clique_tree(graph)


@given(graphs(), st.randoms(use_true_random=False))
def test_separation(graph, random):
    given = random.sample(list(graph), random.randrange(len(graph)))
    for u, v in combinations(graph, 2):
        verdict = domains.separates(graph, given, u, v)
        assert bool(verdict) == separated(graph, given, u, v)
        if not verdict:
            assert nx.is_path(graph, verdict.path) and not set(verdict.path) & set(given)
            assert (verdict.path[0], verdict.path[-1]) == (u, v)


@settings(max_examples=40)
@given(graphs(largest=7))
def test_minimal_separators_by_exhaustion(graph):
    everything = set()
    for u, v in combinations(graph, 2):
        others = set(graph) - {u, v}
        subsets = (frozenset(each) for size in range(len(graph)) for each in combinations(others, size))
        separating = [each for each in subsets if separated(graph, each, u, v)]
        minimal = {each for each in separating if not any(other < each for other in separating)}
        assert sorted(map(sorted, domains.minimal_separators(graph, u, v))) == sorted(map(sorted, minimal))
        everything |= minimal
    assert sorted(map(sorted, domains.minimal_separators(graph))) == sorted(map(sorted, everything))


@given(graphs())
def test_serrated_mask_is_the_union_of_the_squares(graph):
    mask = nx.to_numpy_array(graph, dtype=bool) | np.eye(len(graph), dtype=bool)
    expected = [
        [mask[min(i, j) : max(i, j) + 1, min(i, j) : max(i, j) + 1].all() for j in range(len(mask))]
        for i in range(len(mask))
    ]
    assert domains.serrated_mask(mask).tolist() == expected


def test_a_large_shuffled_band_and_one_missing_edge():
    mask, order = band_mask(600, 100), np.random.default_rng(0).permutation(600)
    assert len(domains.maximal_cliques(mask[np.ix_(order, order)])) == 500
    mask[300, 310] = mask[310, 300] = False
    assert {300, 310} < set(domains.chordality(mask).cycle)


@pytest.mark.parametrize(
    "graph",
    [nx.DiGraph([(0, 1)]), nx.Graph(), [[1, 2], [2, 1]], [[1, 0]], [[1, 1, 0], [0, 1, 0], [1, 0, 1]], "text"],
)
def test_bad_graphs_are_refused(graph):
    with pytest.raises(wb.InputError):
        domains.chordality(graph)


def test_an_unknown_vertex_is_refused():
    with pytest.raises(wb.InputError, match="not a vertex"):
        domains.separates(nx.path_graph(3), [7], 0, 2)


def test_separators_are_found_only_as_they_are_asked_for():
    grid = nx.grid_2d_graph(20, 20)  # which has far too many to list
    some = domains.minimal_separators(grid, (0, 0), (19, 19))[:200]
    assert len(set(some)) == 200
    for separator in some[::20]:
        assert separated(grid, separator, (0, 0), (19, 19))
        assert not any(separated(grid, separator - {vertex}, (0, 0), (19, 19)) for vertex in separator)
    assert len(domains.minimal_separators(nx.cycle_graph(60))) == 60 * 57 // 2


def test_answers_about_graphs_are_verdicts():
    verdicts = domains.chordality(nx.cycle_graph(4)), domains.separates(nx.path_graph(3), [1], 0, 2)
    assert [(isinstance(each, wb.Verdict), each.status) for each in verdicts] == [
        (True, "refuted"),
        (True, "proved"),
    ]
