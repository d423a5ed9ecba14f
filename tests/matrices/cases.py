"""Random partial covariances, the three arithmetics, and oracles that share no code with the package."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import mpmath
import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import strategies as st


@dataclass(frozen=True)
class Arithmetic:
    name: str
    options: dict
    error: float

    def given(self, entries):
        """Exact entries, with None for unknown, as this arithmetic's users would pass them."""
        return np.array(entries, dtype=float if self.name == "float" else object)

    def assert_equal(self, found, expected):
        """Exactly; to 40 significant digits of each entry; or to rounding, relative to the largest entry."""
        found, expected = np.array(found, dtype=object), np.array(expected, dtype=object)
        assert found.shape == expected.shape
        largest = max((abs(x) for x in expected.flat), default=0)
        for ours, theirs in zip(found.flat, expected.flat, strict=True):
            assert isinstance(
                ours, {"float": float, "exact": sympy.Rational, "digits": mpmath.mpf}[self.name]
            )
            scale = max(largest, 1) if self.name == "float" else abs(theirs)
            assert abs(rational(ours) - rational(theirs)) <= self.error * scale, (ours, theirs)


ARITHMETICS = [
    Arithmetic("exact", {}, 0),
    Arithmetic("digits", {"digits": 40}, 1e-40),
    Arithmetic("float", {}, 1e-9),
]
everywhere = pytest.mark.parametrize("arithmetic", ARITHMETICS, ids=lambda each: each.name)


def rational(number):
    if isinstance(number, mpmath.mpf):
        return sympy.Rational(*map(int, mpmath.libmp.to_rational(number._mpf_)))
    return sympy.Rational(number)


def chordal_mask(random, size):
    """Each vertex joins part of an earlier clique, possibly none of it; then the vertices are shuffled."""
    mask, cliques = np.eye(size, dtype=bool), [[0]]
    for vertex in range(1, size):
        base = cliques[-1 if random.random() < 0.6 else random.integers(len(cliques))]
        cliques.append([*(other for other in base if random.random() < 0.75), vertex])
        mask[np.ix_(cliques[-1], cliques[-1])] = True
    order = random.permutation(size)
    return mask[np.ix_(order, order)]


def band_mask(size, width):
    return np.abs(np.subtract.outer(np.arange(size), np.arange(size))) <= width


def cycle_mask(size):
    return band_mask(size, 1) | ~band_mask(size, size - 2)


@st.composite
def covariances(draw, definite=False, largest=7):
    """An exact covariance of any rank, with constants and duplicates, and a chordal mask."""
    random, size = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(3, largest))
    factor = random.integers(-2, 3, (size, random.integers(1, size + 2)))
    if random.random() < 0.3:
        factor[random.integers(size)] = factor[random.integers(size)] * random.integers(2)
    gram = factor @ factor.T + definite * np.eye(size, dtype=int)
    return gram.astype(object) * Fraction(1, int(random.integers(1, 8))), chordal_mask(random, size)


def hidden(matrix, mask):
    return np.where(mask, matrix, None if matrix.dtype == object else np.nan)


def graph_of(mask):
    return nx.from_numpy_array(np.triu(mask, 1))


def projected(matrix, given):
    """<s,t>_W by SymPy's pseudoinverse."""
    whole, given = sympy.Matrix(matrix), list(given)
    return whole[:, given] * whole[given, given].pinv() * whole[given, :] if given else 0 * whole


def canonical(matrix, mask):
    """Fill one entry at a time, from the common neighbours of its rows, once those separate them."""
    result, graph = sympy.Matrix(np.where(mask, matrix, 0)), graph_of(mask)
    while missing := [pair for pair in combinations(graph, 2) if not graph.has_edge(*pair)]:
        for u, v in missing:
            common = sorted(nx.common_neighbors(graph, u, v))
            if not nx.has_path(graph.subgraph(set(graph) - set(common)), u, v):
                rows = [*common, u, v]
                result[u, v] = result[v, u] = projected(result[rows, rows], range(len(common)))[-2, -1]
                graph.add_edge(u, v)
                break
    return np.array(result.tolist(), dtype=object)


def least_eigenvalue(matrix):
    """Of the correlations."""
    values = np.array(matrix, dtype=float)
    scale = np.sqrt(np.where(values.diagonal() > 0, values.diagonal(), 1))
    return np.linalg.eigvalsh(values / scale / scale[:, None])[0]


def definite_floats(random, size):
    factor = random.standard_normal((size, size + 3)) + random.standard_normal(size + 3)
    return factor @ factor.T / size + 0.1 * np.eye(size)


def ring(*correlations):
    size = len(correlations)
    partial = hidden(np.eye(size, dtype=int).astype(object), np.eye(size, dtype=bool))
    for k, correlation in enumerate(correlations):
        partial[k, (k + 1) % size] = partial[(k + 1) % size, k] = correlation
    return partial


def random_mask(random, size, density):
    upper = np.triu(random.random((size, size)) < density) | cycle_mask(size)
    return upper | upper.T
