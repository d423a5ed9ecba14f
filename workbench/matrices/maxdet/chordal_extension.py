"""Newton's equations for a sparse pattern, with unknowns only where a chordal extension adds edges.

Once those entries are filled, the canonical completion has the greatest determinant, and its logarithm is
Σ log det (clique) - Σ log det (separator). So the gradient and the Hessian are sums over small blocks, and a step
takes time in proportion to the rows.

Dahl, Vandenberghe and Roychowdhury, *Covariance selection for nonchordal graphs via chordal embedding* (2008).
"""

from collections import defaultdict
from itertools import chain
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from workbench.arithmetic.protocol import Indices, Matrix
from workbench.matrices.chordal.completion import complete_chordal
from workbench.matrices.input.entries import Mode
from workbench.matrices.input.partial import Partial
from workbench.matrices.maxdet.central_path import Stretches
from workbench.matrices.maxdet.dense import LEAST_FLOAT_SHIFT, hessian, require_no_proof

# When the extension beats the dense equations, from timings of rings, grids and random graphs.
_MOST_MEAN_DEGREE = 100
_MOST_HESSIAN_TERMS = 3e7
_DENSE_COST = 0.5  # of a step, for each cube of the rows, in units of one term of the sparse Hessian


class _Blocks(NamedTuple):
    """Cliques (`sign` 1) or separators (-1) of one size, which have equally many added edges.

    For each block, `rows` are its rows, and `i`, `j` the places within it of the `unknowns` that it holds.
    """

    sign: int
    rows: Indices
    i: Indices
    j: Indices
    unknowns: Indices
    known: Matrix  # the entries, with 0 at the unknowns

    @property
    def places(self) -> tuple[Indices, Indices, Indices]:
        return np.arange(len(self.rows))[:, None], self.i, self.j

    def spread(self, step: Matrix, diagonal: float) -> Matrix:
        """The change to each block from a step and a change to the diagonal."""
        half = np.zeros(self.known.shape)
        half[self.places] = step[self.unknowns]
        return half + half.mT + diagonal * np.eye(self.rows.shape[1])


def sparse_problem(correlations: Matrix) -> "SparseProblem | None":
    """The problem on an extension by minimum degree, or None if the dense equations are cheaper."""
    known, size = ~np.isnan(correlations), len(correlations)
    if known.sum() > min(_MOST_MEAN_DEGREE, size / 3) * size:
        return None
    extension = known.copy()
    for bag in nx.approximation.treewidth_min_degree(nx.Graph(np.argwhere(np.triu(known, 1)).tolist()))[1]:
        extension[np.ix_(list(bag), list(bag))] = True
    cliques = Partial(Mode("float"), correlations, extension).chordal().cliques
    signed_blocks = chain(
        ((1, cliques.clique(k)) for k in range(len(cliques))),
        ((-1, rows) for rows in cliques.separators if len(rows)),
    )
    alike, terms = defaultdict(list), 0
    for sign, positions in signed_blocks:
        rows = np.sort(cliques.order[positions])
        i, j = np.nonzero(np.triu(~known[np.ix_(rows, rows)]))
        alike[sign, len(rows), len(i)].append((rows, i, j))
        if (terms := terms + len(i) ** 2) > min(_MOST_HESSIAN_TERMS, _DENSE_COST * size**3):
            return None
    return SparseProblem(correlations, extension, [(key[0], members) for key, members in alike.items()])


class SparseProblem:
    """Correlations with NaN at the holes, and a chordal `extension` of their pattern."""

    least_shift = LEAST_FLOAT_SHIFT

    def __init__(
        self,
        correlations: Matrix,
        extension: Matrix,
        alike: list[tuple[int, list[tuple[Indices, Indices, Indices]]]],
    ) -> None:
        self.correlations, self.extension, size = correlations, extension, len(correlations)
        self.added = np.flatnonzero(np.triu(extension & np.isnan(correlations)))
        self.zeros, self.blocks = np.zeros(len(self.added)), []
        for sign, members in alike:
            rows, i, j = map(np.array, zip(*members, strict=True))
            flat_places = np.take_along_axis(rows, i, axis=1) * size + np.take_along_axis(rows, j, axis=1)
            known = np.nan_to_num(correlations[rows[:, :, None], rows[:, None, :]])
            self.blocks.append(_Blocks(sign, rows, i, j, self.added.searchsorted(flat_places), known))

    def completion(self, unknowns: Matrix, shift: float = 0.0) -> Matrix:
        """The canonical completion on the extension, computed with the shift that makes it definite."""
        values = self.correlations.copy()
        values.flat[self.added] = values.T.flat[self.added] = unknowns
        np.fill_diagonal(values, 1 + shift)
        matrix = complete_chordal(Partial(Mode("float"), values, self.extension)).matrix
        np.fill_diagonal(matrix, 1)
        return matrix

    def least_eigenvalue(self, unknowns: Matrix) -> float:
        """That of the cliques, which is the greatest that a completion with these unknowns can have."""
        filled = (blocks.known + blocks.spread(unknowns, 0) for blocks in self.blocks if blocks.sign > 0)
        return float(min(np.linalg.eigvalsh(stack).min() for stack in filled))

    def newton(self, unknowns: Matrix, shift: float) -> "SparseNewton":
        return SparseNewton(self, unknowns, shift)

    def require_possible(self, newton: "SparseNewton", step: Matrix) -> None:
        inverses = zip(self.blocks, newton.inverses, strict=True)
        parts = [(blocks, blocks.sign * (p - p @ blocks.spread(step, 0) @ p)) for blocks, p in inverses]
        if sum(np.vdot(part, blocks.known) for blocks, part in parts) < 0:
            predicted = np.zeros(self.correlations.shape)
            for blocks, part in parts:
                np.add.at(predicted, (blocks.rows[:, :, None], blocks.rows[:, None, :]), part)
            require_no_proof(predicted, self.correlations)


class SparseNewton:
    """The Hessian assembled from the blocks, and factored by SuperLU."""

    def __init__(self, problem: SparseProblem, unknowns: Matrix, shift: float) -> None:
        self.blocks, self.count = problem.blocks, len(unknowns)
        self.whiteners = [
            np.linalg.inv(np.linalg.cholesky(blocks.known + blocks.spread(unknowns, shift)))
            for blocks in self.blocks
        ]
        self.inverses = [whitener.mT @ whitener for whitener in self.whiteners]
        terms, rows, columns = [], [], []
        for blocks, inverse in zip(self.blocks, self.inverses, strict=True):
            terms.append(blocks.sign * hessian(inverse, (blocks.i, blocks.j)).ravel())
            rows.append(np.repeat(blocks.unknowns, blocks.i.shape[1], axis=1).ravel())
            columns.append(np.tile(blocks.unknowns, blocks.i.shape[1]).ravel())
        system = sparse.csc_array((np.concatenate(terms), (np.concatenate(rows), np.concatenate(columns))))
        try:
            self.factor = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        except RuntimeError as error:  # SuperLU's word for a singular matrix
            raise np.linalg.LinAlgError(error) from error

    def centring(self) -> Matrix:
        return self._solve(self.inverses)

    def lowering(self) -> Matrix:
        return self._solve([inverse @ inverse for inverse in self.inverses])

    def stretches(self, step: Matrix, fall: float = 0.0) -> Stretches:
        values, signs = [], []
        for blocks, whitener in zip(self.blocks, self.whiteners, strict=True):
            values.append(np.linalg.eigvalsh(whitener @ blocks.spread(step, -fall) @ whitener.mT).ravel())
            signs.append(np.full(len(values[-1]), blocks.sign))
        return Stretches(np.concatenate(values), np.concatenate(signs))

    def _solve(self, stacks: list[Matrix]) -> Matrix:
        """The step for the right-hand side that these blocks add up to."""
        target = np.zeros(self.count)
        for blocks, stack in zip(self.blocks, stacks, strict=True):
            np.add.at(target, blocks.unknowns, blocks.sign * stack[blocks.places])
        return self.factor.solve(target)
