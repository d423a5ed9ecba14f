import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.recovery import processes as p
from workbench.recovery.serrated import smallest_cliques


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=6))
def test_the_domain_is_the_smallest_serrated_one(edges):
    adjacency, needed, covered = (np.eye(8, dtype=bool) for _ in range(3))
    for low, high in map(sorted, edges):
        adjacency[low, high] = adjacency[high, low] = needed[low : high + 1, low : high + 1] = True
    ranges = smallest_cliques(adjacency)
    for first, last in ranges:
        covered[first : last + 1, first : last + 1] = True
    assert np.array_equal(covered, needed) and (np.diff(ranges, axis=0) > 0).all()


def test_a_covariance_is_rebuilt_from_the_domain_of_its_graph():
    covariance = p.windowed(100)
    found = wb.recover_graph(covariance=covariance, times=p.grid(100), cells=10)
    rebuilt = found.rebuild()
    assert found.follow_up == 0.7 and not rebuilt.known[0, -1]
    assert rebuilt.distance < 1e-8 and np.allclose(rebuilt.covariance, covariance)
    assert [(float(span.low), float(span.high)) for span in found.cover.intervals] == found.intervals


def test_the_distance_shows_what_too_narrow_a_graph_loses():
    covariance = p.tent(40)
    rebuilt = wb.recover_graph(covariance=covariance, cells=4, threshold=1e9).rebuild()
    lost = covariance * (1 - np.kron(np.eye(4), np.ones((10, 10))))
    assert np.isclose(rebuilt.distance, np.linalg.norm(lost) / np.linalg.norm(covariance))


@pytest.mark.parametrize("count", [15, 300])
def test_the_sample_covariance_is_rebuilt_as_a_matrix_would_be(count):
    curves = p.draw(p.exponential(30), count)
    rebuilt, sample = wb.recover_graph(curves, 6).rebuild(), np.cov(curves.T)
    completed = wb.complete_matrix(np.where(rebuilt.known, sample, np.nan))
    assert not rebuilt.known.all() and np.allclose(rebuilt.covariance, completed)
    assert np.isclose(rebuilt.distance, np.linalg.norm(completed - sample) / np.linalg.norm(sample))


@pytest.mark.parametrize("count", [100, 1000])
def test_the_follow_up_rebuilds_a_covariance_whose_edges_are_too_faint_to_find(count):
    truth = 1 + p.exponential(100, 10)
    # The standard error of a sample covariance of Gaussian curves.
    error = np.sqrt((np.trace(truth) ** 2 + np.sum(truth**2)) / count)
    for seed in range(3):
        rebuilt = wb.recover_graph(p.draw(truth, count, seed), 10).rebuild()
        assert np.linalg.norm(wb.complete_matrix(np.where(rebuilt.known, truth, np.nan)) - truth) < error
        assert 0.7 < rebuilt.sampling_error * np.linalg.norm(truth) / error < 1.4


@pytest.mark.parametrize("covariance", [p.exponential(100, 10), p.brownian(100), p.windowed(100, 1)])
def test_the_follow_up_of_a_markov_process_is_not_widened(covariance):
    graphs = [wb.recover_graph(p.draw(covariance, 200, seed), 10, times=p.grid(100)) for seed in range(5)]
    assert [found.follow_up for found in graphs] == [0.2] * 5


def test_too_few_curves_make_the_distance_meaningless():
    assert "any graph" in wb.recover_graph(p.draw(p.brownian(100), 12), 5).rebuild().notes[0]


def test_the_region_holds_the_adjacent_cells():
    found = wb.recover_graph(covariance=p.tent(40), times=p.grid(40), cells=8)
    middles = (found.boundaries[1:] + found.boundaries[:-1]) / 2
    assert np.array_equal(wb.domains.pattern(found.region, grid=middles), found.adjacency)
