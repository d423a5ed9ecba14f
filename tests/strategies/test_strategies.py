from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import Phase, find, given, settings

from workbench import strategies


def graph(mask):
    return nx.from_numpy_array(mask & ~np.eye(len(mask), dtype=bool))


@given(strategies.chordal_patterns(3, 9, connected=True))
def test_patterns_are_chordal(mask):
    assert 3 <= len(mask) <= 9 and (mask == mask.T).all() and mask.diagonal().all()
    assert nx.is_chordal(graph(mask)) and nx.is_connected(graph(mask))


@given(strategies.partial_covariances(strategies.chordal_patterns(max_size=5)))
def test_every_clique_is_a_covariance(partial):
    for clique in nx.find_cliques(graph(np.not_equal(partial, None))):
        block = partial[np.ix_(clique, clique)]
        assert all(type(entry) is Fraction for entry in block.flat)
        assert sympy.Matrix(block).is_positive_semidefinite


@given(strategies.covariances(definite=True, exact=False))
def test_definite(matrix):
    assert matrix.dtype == float and np.linalg.eigvalsh(matrix)[0] > 0


@given(strategies.covers(2, 5))
def test_covers(cover):
    assert tuple(cover.hull) == (0, 1) and 2 <= len(cover.intervals) <= 5 and None not in cover.overlaps


@given(strategies.kernels())
def test_kernels_are_covariances(kernel):
    values = np.linalg.eigvalsh(kernel.float_matrix(np.linspace(0, 1, 15)))
    assert values[0] >= -1e-12 * values[-1]


@given(strategies.kernels(rational=True))
def test_rational_kernels(kernel):
    assert kernel("1/3", "4/5").is_Rational


@pytest.mark.parametrize(
    ("strategy", "hard"),
    [
        (strategies.chordal_patterns(), lambda mask: not nx.is_connected(graph(mask))),
        (strategies.chordal_patterns(), lambda mask: max(map(len, nx.find_cliques(graph(mask)))) > 4),
        (strategies.covariances(2, exact=False), lambda matrix: np.linalg.matrix_rank(matrix) == 1),
        (strategies.covariances(2), lambda matrix: matrix.any() and not matrix.diagonal().all()),
        (strategies.covers(), lambda cover: any(span.low == span.high for span in cover.overlaps)),
    ],
)
def test_hard_examples_occur(strategy, hard):
    assert hard(find(strategy, hard, settings=settings(max_examples=300, phases=[Phase.generate])))
