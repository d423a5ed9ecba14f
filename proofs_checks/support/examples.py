"""The covers and matrices that several claims are tested on."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import sympy

# Covers of [0, 1] with free ends, each with the order of those ends.
POINT = "0:a, a:1", "0 < a < 1"
TWO = "0:b, a:1", "0 < a < b < 1"
THREE = "0:b, a:d, c:1", "0 < a < b < c < d < 1"
THREE_MEETING = "0:b, a:d, c:1", "0 < a < c < b < d < 1"

Cliques = Sequence[Sequence[int]]
# Finite covers, as lists of rows. In the second of SERRATED the overlaps meet; in the third one is empty.
FOUR_POINTS = [[0, 1, 2], [1, 2, 3]]
SERRATED = [
    [[0, 1, 2], [1, 2, 3], [3, 4, 5]],
    [[0, 1, 2], [1, 2, 3], [2, 3, 4], [3, 4, 5]],
    [[0, 1], [2, 3, 4], [3, 4, 5]],
]


def overlaps(cliques: Cliques) -> list[list[int]]:
    return [sorted({*left} & {*right}) for left, right in itertools.pairwise(cliques)]


def restricted(matrix: sympy.Matrix, cliques: Cliques) -> np.ndarray:
    """The entries on the squares of the cliques, with None elsewhere."""
    partial = np.full(matrix.shape, None)
    for clique in cliques:
        partial[np.ix_(clique, clique)] = matrix.extract(clique, clique)
    return partial


def generic(size: int) -> sympy.Matrix:
    """The symmetric matrix whose entries are the symbols k00, k01, …"""
    return sympy.Matrix(size, size, lambda i, j: sympy.Symbol(f"k{min(i, j)}{max(i, j)}", real=True))


def gram(size: int, rank: int, seed: int) -> sympy.Matrix:
    """A covariance with whole entries and at most that rank; a rank above the size makes it definite."""
    factor = np.random.RandomState(seed).randint(-2, 3, (size, rank))
    return sympy.Matrix(factor @ factor.T + (rank > size) * np.eye(size, dtype=int))


def instances(ranks: Sequence[int] = (1, 2, 3, 7)) -> Iterator[tuple[Cliques, sympy.Matrix]]:
    """Each cover of SERRATED with a covariance of each rank on its six points."""
    for seed, (cliques, rank) in enumerate(itertools.product(SERRATED, ranks)):
        yield cliques, gram(6, rank, seed)


def determinant(matrix: sympy.Matrix) -> sympy.Expr:
    """By a method that never has to decide whether a pivot is zero."""
    return matrix.det(method="laplace")
