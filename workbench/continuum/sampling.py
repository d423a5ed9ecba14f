"""Sample paths of the centred Gaussian process of any kernel, completed or conditioned."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arguments import generator, whole_number
from workbench.continuum.closed_forms.patched import Patched
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.reading import times_of
from workbench.errors import InputError
from workbench.kernels.core import Kernel, float_points
from workbench.kernels.sources import kernel as read_kernel
from workbench.matrices import AccuracyWarning, read_covariance

MAX_SAMPLED_TIMES = 5000
MAX_SAMPLED_VALUES = 100_000_000
_ROUNDING = 1e-11  # of the largest variance: what evaluating a formula in floating point may lose


def sample_paths(kernel: Any, times: Any = 201, count: int = 1, seed: Any = None) -> NDArray[np.float64]:
    """`count` paths, one in each row, at a list of times or at so many even ones over the kernel's domain.

    A completion or conditional covariance with no closed form is taken on a fine grid, and a warning says so.

    >>> import workbench as wb
    >>> bridge = wb.condition("brownian", given="1")
    >>> paths = sample_paths(bridge, [0, 0.5, 1], count=4, seed=0)
    >>> paths.shape, paths[:, -1].tolist()
    ((4, 3), [0.0, 0.0, 0.0, 0.0])
    """
    source = kernel if isinstance(kernel, Kernel) else read_kernel(kernel)
    points = even_times(source, times) if isinstance(times, int) else float_points(times)
    count = whole_number(count, "count", 1)
    if points.ndim != 1 or not 0 < len(points) <= MAX_SAMPLED_TIMES:
        raise InputError(f"give a list of at most {MAX_SAMPLED_TIMES:,} times, which is the limit")
    if count * len(points) > MAX_SAMPLED_VALUES:
        raise InputError(f"the paths would have more than {MAX_SAMPLED_VALUES:,} values, which is the limit")
    if isinstance(source, Patched) and not source.has_closed_form:
        warnings.warn(
            f"{source.name} has no closed form, and is taken on a fine grid", AccuracyWarning, stacklevel=2
        )
    matrix = source.matrix_on_a_grid(points) if isinstance(source, Patched) else source.float_matrix(points)
    variances = np.diagonal(matrix)
    varying = np.flatnonzero(np.abs(variances) > _ROUNDING * np.abs(variances).max())
    paths = np.zeros((count, len(points)))
    if len(varying):
        block = matrix[np.ix_(varying, varying)]
        covariance = read_covariance(
            block, exact=False, tolerance=_ROUNDING * variances.max() / variances[varying].min()
        )
        mean = np.zeros(len(varying))
        draws = generator(seed).multivariate_normal(mean, covariance.floats(), count, "ignore", method="eigh")
        paths[:, varying] = draws
    return paths


def even_times(kernel: Kernel, count: int, on: Spans = ()) -> NDArray[np.float64]:
    """Those of so many even times that lie in a set, which is by default the kernel's domain."""
    if kernel.parameters:
        raise InputError(
            f"sample paths need values for the parameters, as in .subs({kernel.parameters[0]}=1)"
        )
    domain = [(float(low), float(high)) for low, high in on or times_of(kernel)]
    grid = np.linspace(
        domain[0][0], domain[-1][1], whole_number(count, "the number of times", 2, MAX_SAMPLED_TIMES)
    )
    return grid[np.any([(low <= grid) & (grid <= high) for low, high in domain], axis=0)]
