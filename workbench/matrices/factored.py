"""The canonical completion as a chain of regressions, for matrices too large to form."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.arguments import generator, real_array, whole_number
from workbench.arithmetic.floating import deviations, pivoted_root, unit_diagonal
from workbench.arithmetic.protocol import Matrix
from workbench.errors import InputError
from workbench.matrices.blocks import compact
from workbench.matrices.chordal.accuracy import float_chain, with_ridge
from workbench.matrices.chordal.steps import times
from workbench.matrices.input.entries import Mode, check_tolerance
from workbench.matrices.input.partial import Chordal, Partial, read_partial
from workbench.matrices.input.refusals import NoCovariance
from workbench.matrices.input.sparse import MAX_FACTORED_ENTRIES, from_diagonals, from_sparse
from workbench.matrices.notes import warn
from workbench.matrices.validity import MAX_REPAIRED_ROWS, answer

_UNSTEADY_ERROR = 1e-6  # in correlation; past this, errors may feed back along the chain
_COLUMNS_AT_ONCE = 64


class FactoredCompletion:
    """A completion in floating point, in memory proportional to its known entries.

    `F[i, j]` is an entry, `F[:, j]` a column and `F @ x` a product. `rank` and `error` are as in
    `Completion`.

    >>> chain = factor_band([[1.0] * 1000, [0.5] * 1000])
    >>> round(chain[0, 3], 12), chain.shape
    (0.125, (1000, 1000))
    """

    __array_ufunc__ = None  # so that `x @ F` comes here

    def __init__(self, partial: Chordal, tolerance: float | None) -> None:
        chain = float_chain(partial, tolerance)
        if chain.error > _UNSTEADY_ERROR or (chain.truncated and tolerance):
            chain = with_ridge(chain)
        warn(chain.notes)
        self.shape, self.rank, self.error = (len(partial), len(partial)), chain.rank, chain.error
        self._partial, self._steps, self._scale = partial, chain.steps, deviations(partial.variances)
        self._order, self._positions = partial.cliques.order, partial.cliques.positions

    def __repr__(self) -> str:
        return f"<FactoredCompletion of {self.shape[0]} rows and rank {self.rank}>"

    def __matmul__(self, vectors: Any) -> Matrix:
        vectors = real_array(vectors, "the vectors")
        if vectors.ndim not in (1, 2) or len(vectors) != self.shape[0]:
            raise InputError(
                f"cannot multiply a matrix of shape {self.shape} by one of shape {vectors.shape}"
            )
        return times(self._steps, vectors[self._order])[self._positions]

    def __rmatmul__(self, vectors: Any) -> Matrix:
        return (self @ real_array(vectors, "the vectors").T).T

    def __getitem__(self, key: tuple[Any, Any]) -> Any:
        """An entry, or the block on some rows and columns: each a number, a slice or a list."""
        if not isinstance(key, tuple) or len(key) != 2:
            raise IndexError("give a row and a column, as in F[i, j] or F[:, j]")
        down, across = (self._positions[index] for index in key)
        rows, columns = np.atleast_1d(down), np.atleast_1d(across)
        if len(rows) * len(columns) > MAX_FACTORED_ENTRIES:
            raise InputError(f"the block has more than {MAX_FACTORED_ENTRIES} entries")
        # Each column costs one product, so by symmetry the shorter side is taken for the columns.
        flipped = len(rows) < len(columns)
        many, few = (columns, rows) if flipped else (rows, columns)
        block = np.empty((len(many), len(few)))
        for start in range(0, len(few), _COLUMNS_AT_ONCE):
            some = few[start : start + _COLUMNS_AT_ONCE]
            known = self._partial.entries(some, many).T if len(many) else block[:, : len(some)]
            if np.isnan(known).any():
                picks = np.arange(self.shape[0])[:, None] == some
                known = np.where(np.isnan(known), times(self._steps, picks)[many], known)
            block[:, start : start + _COLUMNS_AT_ONCE] = known
        block = (block.T if flipped else block).reshape(np.shape(down) + np.shape(across))
        return block if block.ndim else float(block)

    def log_determinant(self) -> float:
        """The natural logarithm of the determinant; -inf for a singular completion.

        >>> round(factor_band([[1.0, 1.0, 1.0], [0.5, 0.5, 0.0]]).log_determinant(), 6)  # log(9/16)
        -0.575364
        """
        if self.rank < self.shape[0]:
            return -math.inf
        blocks = (unit_diagonal(step.residual) for step in self._steps)
        return math.fsum(np.linalg.slogdet(unit)[1] + 2 * np.log(scale).sum() for unit, scale in blocks)

    def sample(self, count: int = 1, seed: Any = None) -> Matrix:
        """Centred Gaussian vectors with this covariance, one in each row.

        >>> factor_band([[1.0] * 5, [0.5] * 5]).sample(3, seed=1).shape
        (3, 5)
        """
        count = whole_number(count, "the number of samples", 0, MAX_FACTORED_ENTRIES // self.shape[0])
        random, draws = generator(seed), np.empty((self.shape[0], count))
        for step, root in zip(self._steps, self._roots, strict=True):
            noise = root @ random.standard_normal((root.shape[1], count))
            draws[step.new] = step.weights.T @ draws[compact(step.basis)] + noise
        return draws[self._positions].T

    @cached_property
    def _roots(self) -> list[Matrix]:
        """For each step, L with L·Lᵀ equal to its residual."""
        scales = (self._scale[step.new, None] for step in self._steps)
        return [
            scale * pivoted_root(step.residual / scale / scale.T, 0.0)[0][:, : step.rank]
            for step, scale in zip(self._steps, scales, strict=True)
        ]


def factor_completion(partial: Any, *, tolerance: float | None = None) -> FactoredCompletion:
    """The canonical completion on a chordal pattern, without forming it.

    `partial` is as for `complete_matrix`, or a SciPy sparse matrix whose stored entries are the known ones.

    >>> from scipy import sparse
    >>> band = sparse.diags_array([1.0, 0.5], offsets=[0, -1], shape=(1000, 1000))
    >>> (factor_completion(band) @ np.ones(1000))[[0, 500]].round(9)
    array([2., 3.])
    """
    check_tolerance(tolerance)
    if hasattr(partial, "tocoo"):
        return _factor_stored(from_sparse(partial, Mode("float", tolerance=tolerance)), tolerance)
    checked = read_partial(partial, exact=False, tolerance=tolerance)
    return _factor_dense(replace(checked, values=checked.values.copy()))  # the caller may change the original


def factor_band(diagonals: Any, *, tolerance: float | None = None) -> FactoredCompletion:
    """`factor_completion` of a band, given as for `scipy.linalg.cholesky_banded(lower=True)`.

    `diagonals[k, j]` is the entry (j + k, j); the last k values of row k are ignored.

    >>> round(factor_band([[1.0, 2.0, 3.0], [1.0, 2.0, 0.0]])[0, 2], 12)
    1.0
    """
    check_tolerance(tolerance)
    return _factor_stored(from_diagonals(real_array(diagonals, "the diagonals")), tolerance)


def _factor_dense(partial: Partial) -> FactoredCompletion:
    def factor(valid: Partial) -> FactoredCompletion:
        return FactoredCompletion(valid.chordal("the factored form"), valid.mode.tolerance)

    return answer(partial, factor, strictly=True)


def _factor_stored(partial: Chordal, tolerance: float | None) -> FactoredCompletion:
    """Entries that may have to move are laid out in a square array, if there is room for one."""
    fits = len(partial) <= MAX_REPAIRED_ROWS
    if tolerance is None or not fits:
        try:
            return FactoredCompletion(partial, tolerance)
        except NoCovariance as refusal:
            if not fits:
                raise InputError(str(refusal), refusal.witness) from None
    values = partial.block(partial.cliques.positions)
    return _factor_dense(Partial(Mode("float", tolerance=tolerance), values, ~np.isnan(values)))
