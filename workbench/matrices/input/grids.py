"""The partial matrix of a kernel on a domain and a grid."""

from typing import Any

import numpy as np

from workbench.arithmetic.protocol import Matrix
from workbench.domains.grids import discretised
from workbench.errors import InputError
from workbench.kernels import kernel as read_kernel
from workbench.matrices.blocks import compact
from workbench.matrices.input.entries import MAX_EXACT_ROWS


def partial_matrix(kernel: Any, domain: Any, grid: Any, *, exact: bool = False) -> Matrix:
    """The values of a kernel at the pairs of grid points that lie in a domain.

    `grid` lists the points, or is the number of evenly spaced ones. The result is floats with NaN outside the
    domain or, if `exact`, SymPy numbers with None, which `complete_matrix` can also take to any `digits`. The
    kernel is never evaluated outside the domain.

    >>> partial_matrix("brownian", "0:2, 2:3", [1, 2, 3], exact=True)
    array([[1, 1, None],
           [1, 2, 2],
           [None, 2, 3]], dtype=object)
    """
    function, (mask, points) = read_kernel(kernel), discretised(domain, grid)
    if exact and len(points) > MAX_EXACT_ROWS:
        raise InputError(f"an exact matrix is limited to {MAX_EXACT_ROWS} rows")
    places = np.array(points, dtype=object if exact else float)
    values = np.full(mask.shape, None if exact else np.nan)
    evaluate = function.exact_matrix if exact else function.float_matrix
    for row in range(len(points)):
        columns = compact(np.flatnonzero(mask[row, : row + 1]))
        values[row, columns] = values[columns, row] = evaluate(places[row : row + 1], places[columns])[0]
    return values
