"""The separation equation K(u,v) = <u,v>_W, for a whole matrix and a graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.arithmetic.floating import deviations
from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix
from workbench.domains.elimination import components
from workbench.domains.graphs import adjacency
from workbench.errors import InputError
from workbench.matrices.completion import canonical
from workbench.matrices.conditioning import conditioned, covariance_rank
from workbench.matrices.entries import read_rows
from workbench.matrices.evaluation import WARNING_ERROR, evaluate
from workbench.matrices.links import outside
from workbench.matrices.partial import Partial, read_whole


@dataclass(frozen=True)
class Equation:
    """Whether an equation `holds` at every pair; if not, a `pair` of rows and the `gap` between its sides.

    >>> bool(is_canonical([[2, 1], [1, 2]], np.eye(2, dtype=bool)))
    False
    """

    holds: bool
    pair: tuple[int, int] | None = None
    gap: Any = 0
    assumptions: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.holds


def separation_equation(matrix: Any, pattern: Any, given: Any, **options: Any) -> Equation:
    """Whether K(u,v) = <u,v>_W for all u and v that the rows `given` separate in a mask or graph.

    In floating point a gap of 1e-8 in correlation, or of `tolerance` if that is larger, counts as none.

    >>> import networkx as nx
    >>> separation_equation([[2, 1, 1], [1, 2, 1], [1, 1, 2]], nx.path_graph(3), given=[1])
    Equation(holds=False, pair=(0, 2), gap=1/2, assumptions=())
    """
    whole = read_whole(matrix, **options)
    mask, rows = read_pattern(pattern, len(whole)), np.unique(read_rows(given, len(whole), "given"))
    rest, part_of = outside(rows, len(whole)), np.full(len(whole), -1)
    part_of[rest] = 0
    for part, members in enumerate(components(mask, part_of == 0)):
        part_of[members] = part
    i, j = np.nonzero(np.triu(part_of[rest, None] != part_of[rest]))
    return vanishing(whole, rest[i], rest[j], lambda arithmetic: conditioned(arithmetic, whole, rows)[i, j])


def is_canonical(matrix: Any, pattern: Any, **options: Any) -> Equation:
    """Whether a covariance is the canonical completion of its own entries on a chordal mask or graph.

    That is so exactly when the separation equation holds for every W. The gap is the entry less its
    completion.

    >>> import networkx as nx
    >>> is_canonical([[1, 1, 1], [1, 2, 2], [1, 2, 3]], nx.path_graph(3)).holds
    True
    """
    whole = read_whole(matrix, **options)
    mask = read_pattern(pattern, len(whole))
    chordal = Partial(whole.mode, whole.values, mask).chordal("the canonical completion")
    i, j = np.nonzero(np.triu(~mask))

    def gaps(arithmetic: Arithmetic) -> Matrix:
        covariance_rank(arithmetic, whole)
        return arithmetic.numbers(whole.values[i, j]) - canonical(arithmetic, chordal)[0][i, j]

    return vanishing(whole, i, j, gaps)


def read_pattern(pattern: Any, size: int) -> Matrix:
    """A mask. A graph's nodes are row numbers if they are 0 to size - 1, and otherwise stand in row order."""
    mask, nodes = adjacency(pattern)
    if len(mask) != size:
        raise InputError(f"the pattern has {len(mask)} vertices but the matrix has {size} rows")
    order = np.argsort(nodes) if set(nodes) == set(range(size)) else np.arange(size)
    return mask[np.ix_(order, order)]


def vanishing(matrix: Partial, rows: Indices, columns: Indices, gaps: Any) -> Equation:
    """Whether the numbers `gaps(arithmetic)`, which belong to these entries of the matrix, are all zero."""

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, Matrix]:
        numbers = gaps(arithmetic)
        return numbers, arithmetic.nonzero_sizes(numbers)

    variances = matrix.values.diagonal()[rows], matrix.values.diagonal()[columns]
    values, sizes, error, assumptions = evaluate(matrix.mode, compute, variances)
    if matrix.mode.kind == "float":
        sizes = sizes / deviations(variances[0]) / deviations(variances[1])
        sizes[sizes <= max(WARNING_ERROR, error, matrix.mode.tolerance or 0)] = 0
    if not sizes.any():
        return Equation(True, assumptions=assumptions)
    worst = int(sizes.argmax())
    return Equation(False, (int(rows[worst]), int(columns[worst])), values.item(worst), assumptions)
