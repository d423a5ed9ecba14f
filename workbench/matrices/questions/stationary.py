"""The canonical completion of a Toeplitz band, which is again Toeplitz.

The regression of one variable on those just before it gives the Yule-Walker recursion, which extends the lags.
Dym and Gohberg, *Extensions of band matrices with band inverses* (1981).
"""

from typing import Any

import numpy as np

from workbench.arguments import whole_number
from workbench.arithmetic.protocol import Arithmetic, Matrix
from workbench.errors import InputError
from workbench.matrices.evaluation import evaluate
from workbench.matrices.input.containers import MAX_ROWS
from workbench.matrices.input.entries import MAX_EXACT_ROWS, read_entries, read_vector
from workbench.matrices.input.refusals import NoCovariance, refusing_indefinite

MAX_LAGS = 10_000_000
MAX_EXACT_LAGS = 10_000
_WORTH_A_FILTER = 200_000  # lags, hence floats; fewer are done before the filter is imported


def stationary_extension(lags: Any, size: int, **options: Any) -> Matrix:
    """The autocovariances at lags 0 to `size` - 1 of the autoregression that has the given first ones.

    Their Toeplitz matrix is the canonical completion of the band. `options` are `digits`, `exact` and
    `tolerance`, as for `complete_matrix`.

    >>> stationary_extension([4, 2, 0], 6)
    array([4, 2, 0, -2/3, -4/9, -2/27], dtype=object)
    """
    mode, (entries,) = read_entries(lags, **options)
    floats, order = mode.kind == "float", len(read_vector(entries, "the lags")) - 1
    size = whole_number(size, "the size", order + 1, MAX_LAGS if floats else MAX_EXACT_LAGS)
    if order >= (most := MAX_ROWS if floats else MAX_EXACT_ROWS):
        raise InputError(f"there are more than {most} given lags")
    rows = np.arange(order + 1)
    block = entries[np.abs(rows[:, None] - rows)]

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, None]:
        with refusing_indefinite(rows):
            definite = len(arithmetic.basis(block)) == len(rows)
            basis, weights, _ = arithmetic.regress(block, order, definite)
        result = arithmetic.zeros(size)
        result[: order + 1] = arithmetic.numbers(entries)
        if len(basis) and size > _WORTH_A_FILTER:
            result[order + 1 :] = _filtered(result[1 : order + 1], basis, weights[:, 0], size - order - 1)
        elif len(basis):
            for lag in range(order + 1, size):
                result[lag] = result[lag - order + basis] @ weights[:, 0]
        return result, None

    try:
        return evaluate(mode, compute, (entries[0], entries[0])).values
    except NoCovariance as refusal:  # lags are not moved, since the repaired matrix would not be Toeplitz
        raise InputError(str(refusal), refusal.witness) from None


def _filtered(latest: Matrix, basis: Matrix, weights: Matrix, count: int) -> Matrix:
    """The same recursion as a compiled filter."""
    from scipy.signal import lfilter, lfiltic

    recursion = np.eye(1, len(latest) + 1)[0]
    recursion[len(latest) - basis] = -weights
    return lfilter([1.0], recursion, np.zeros(count), zi=lfiltic([1.0], recursion, latest[::-1]))[0]
