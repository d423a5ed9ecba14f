"""Principal components: the eigenpairs of a covariance's integral operator."""

from dataclasses import dataclass

import numpy as np

from workbench.arguments import whole_number
from workbench.estimation.arrays import Floats
from workbench.estimation.grids import interpolate

EXPLAINED = 0.99


@dataclass(frozen=True, eq=False)
class Components:
    """`functions` (one a row, at `times`, of unit L² norm), their `variances` and shares of the total.

    >>> grid = np.linspace(0, 1, 101)
    >>> brownian = principal_components(grid, np.minimum.outer(grid, grid), 2, grid)
    >>> brownian.variances.round(3), brownian.fractions.round(2)
    (array([0.405, 0.045]), array([0.81, 0.09]))
    """

    times: Floats
    functions: Floats
    variances: Floats
    fractions: Floats


def trapezoid_weights(grid: Floats) -> Floats:
    return np.convolve(np.diff(grid), [0.5, 0.5])


def principal_components(grid: Floats, matrix: Floats, count: int | None, at: Floats) -> Components:
    roots = np.sqrt(trapezoid_weights(grid))
    values, vectors = np.linalg.eigh(matrix * np.outer(roots, roots))
    values, functions = values[::-1].clip(0), vectors[:, ::-1] / roots[:, None]
    fractions = values / (values.sum() or 1)
    if count is None:
        count = int((np.cumsum(fractions) < EXPLAINED).sum()) + 1 if values.any() else 0
    whole_number(count, "the number of components", 0, len(grid))
    functions = functions[:, :count]
    # The sign is arbitrary: make each function positive where it first comes near its greatest size.
    peaks = (abs(functions) > 0.9 * abs(functions).max(axis=0)).argmax(axis=0)
    functions = functions * np.sign(functions[peaks, np.arange(count)])
    return Components(at, interpolate(grid, functions, at).T, values[:count], fractions[:count])
