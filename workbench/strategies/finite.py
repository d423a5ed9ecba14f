"""Patterns and matrices. They shrink towards few rows, few edges and small whole numbers."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays


@st.composite
def chordal_patterns(
    draw: st.DrawFn, min_size: int = 1, max_size: int = 8, connected: bool = False
) -> np.ndarray:
    """Symmetric boolean masks with a true diagonal. Every chordal graph can occur, in every row order.

    >>> from hypothesis import find
    >>> int(find(chordal_patterns(connected=True), lambda mask: not mask.all()).sum())
    7
    """
    size = draw(st.integers(min_size, max_size))
    mask, cliques = np.eye(size, dtype=bool), [[0]]
    for vertex in range(1, size):
        # Joining a new vertex to part of a clique keeps the graph chordal.
        clique = draw(st.just(cliques[-1]) | st.sampled_from(cliques))
        count = draw(st.integers(int(connected), len(clique)) | st.just(len(clique)))
        cliques.append([*draw(st.permutations(clique))[:count], vertex])
        mask[np.ix_(cliques[-1], cliques[-1])] = True
    order = draw(st.permutations(range(size)))
    return mask[np.ix_(order, order)]


@st.composite
def covariances(
    draw: st.DrawFn, min_size: int = 1, max_size: int = 8, definite: bool = False, exact: bool = True
) -> np.ndarray:
    """Positive semidefinite matrices of any rank, zero variances included; or positive `definite` ones.

    Entries are Fractions or, unless `exact`, floats that hold them without rounding.

    >>> from hypothesis import find
    >>> find(covariances(definite=True, exact=False), lambda matrix: len(matrix) == 2).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    size = draw(st.integers(min_size, max_size))
    rank = draw(st.integers(min(1, size), size))
    factor = draw(arrays(int, (size, rank), elements=st.integers(-3, 3), fill=st.nothing()))
    units = 2.0 ** draw(arrays(int, size, elements=st.integers(-2, 2)))
    matrix = (factor @ factor.T + definite * np.eye(size)) * np.outer(units, units)
    return np.vectorize(Fraction, otypes=[object])(matrix) if exact else matrix


@st.composite
def partial_covariances(
    draw: st.DrawFn,
    patterns: st.SearchStrategy[np.ndarray] | None = None,
    definite: bool = False,
    exact: bool = True,
) -> np.ndarray:
    """Covariances known only on one of `patterns` (by default, chordal ones); elsewhere None or NaN.

    >>> from hypothesis import find
    >>> find(partial_covariances(definite=True, exact=False), lambda K: np.isnan(K).any()).tolist()
    [[1.0, nan], [nan, 1.0]]
    """
    mask = draw(chordal_patterns() if patterns is None else patterns)
    matrix = draw(covariances(len(mask), len(mask), definite, exact))
    matrix[~mask] = None if exact else np.nan
    return matrix
