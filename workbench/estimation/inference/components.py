"""Principal components: the eigenpairs of a covariance's integral operator."""

from dataclasses import dataclass

import numpy as np

from workbench.arguments import whole_number
from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.grids import interpolate, trapezoid_weights

EXPLAINED = 0.99  # of the variance, by the components that are given when no number is asked for
NEAR_PEAK = 0.9  # of a function's greatest size: with two equal peaks, the first decides its sign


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


def principal_components(grid: Floats, matrix: Floats, count: int | None, at: Floats) -> Components:
    """The leading eigenpairs, with the integral taken by the trapezoid rule on the grid."""
    roots = np.sqrt(trapezoid_weights(grid))
    values, vectors = np.linalg.eigh(matrix * np.outer(roots, roots))
    values, functions = values[::-1].clip(0), vectors[:, ::-1] / roots[:, None]
    fractions = values / (values.sum() or 1)
    if count is None:
        count = int((np.cumsum(fractions) < EXPLAINED).sum()) + 1 if values.any() else 0
    whole_number(count, "the number of components", 0, len(grid))
    functions = functions[:, :count]
    # The sign is arbitrary: make each function positive where it first comes near its greatest size.
    peaks = (abs(functions) > NEAR_PEAK * abs(functions).max(axis=0)).argmax(axis=0)
    functions = functions * np.sign(functions[peaks, np.arange(count)])
    return Components(at, interpolate(grid, functions, at).T, values[:count], fractions[:count])
