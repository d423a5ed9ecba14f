"""Seeded fragments: drawn from a Gaussian process, or cut from whole curves."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.arguments import generator, whole_number
from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, Indices, floats, positive, vector

MAX_SIMULATED = 100_000_000  # subjects × times
MAX_SIMULATED_TIMES = 5_000  # of one grid or subject, whose covariance is factorised
KERNEL_BATCH = 100  # times that are passed to the kernel at once
ROUNDING = 1e-8  # of the largest entry or eigenvalue: a kernel that is further from a covariance is refused

Points = int | tuple[int, int] | None


def simulate(
    kernel: Any,
    subjects: int = 200,
    *,
    window: float = 0.4,
    grid: int | ArrayLike | None = 41,
    points: Points = None,
    noise: float = 0.0,
    mean: Callable[[Floats], ArrayLike] | None = None,
    domain: tuple[float, float] = (0, 1),
    design: Sequence[ArrayLike] | None = None,
    seed: Any = 0,
) -> pd.DataFrame:
    """Gaussian fragments, as a long table with the columns id, time and value.

    `kernel` is anything `workbench.kernel` takes, a vectorised function k(s, t), or a matrix on `grid`. Each
    subject is seen in a random window of length `window`, at `points` (a number or a range; by default all)
    of the times of `grid`: a count of even steps over `domain`, an array, or None for continuous times.
    `design`, one array of times a subject, replaces all that. `noise` is a standard deviation.

    >>> frame = simulate(np.minimum, 300, grid=None, points=(3, 6), noise=0.2, seed=1)
    >>> list(frame.columns), frame["id"].nunique()
    (['id', 'time', 'value'], 300)
    """
    random = generator(seed)
    ends = vector(domain, "the domain")
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError("the domain must be a pair (low, high) with low < high")
    if design is not None:
        visits = [vector(times, "a subject's times") for times in design]
        sizes = np.array([len(times) for times in visits], dtype=np.intp)
        times = np.concatenate([[], *visits])
        values = _draw_apart(kernel, times, sizes, random)
    elif grid is None:
        if points is None:
            raise InputError("continuous times (grid=None) need points, such as points=(3, 6)")
        starts, length = _windows(subjects, window, ends, _bounds(points)[1], random)
        sizes = random.integers(*_bounds(points), size=subjects, endpoint=True)
        times = np.repeat(starts, sizes) + length * random.random(sizes.sum())
        times = times[np.lexsort((times, np.repeat(np.arange(subjects), sizes)))]
        values = _draw_apart(kernel, times, sizes, random)
    else:
        if np.ndim(grid) == 0:
            grid = np.linspace(ends[0], ends[1], whole_number(grid, "grid", 2, MAX_SIMULATED_TIMES))
        nodes = vector(grid, "the grid")
        rows, columns = _visits(nodes, subjects, window, points, random)
        curves = random.standard_normal((subjects, len(nodes))) @ _root(_on_grid(kernel, nodes))
        times, values, sizes = nodes[columns], curves[rows, columns], np.bincount(rows, minlength=subjects)
    if mean is not None:
        values = values + floats(mean(times), "the mean")
    return _table(np.repeat(np.arange(len(sizes)), sizes), times, values, noise, random)


def cut_fragments(
    curves: ArrayLike,
    times: ArrayLike,
    subjects: int | None = None,
    *,
    window: float = 0.4,
    points: Points = None,
    noise: float = 0.0,
    seed: Any = 0,
) -> pd.DataFrame:
    """Fragments cut from whole curves, one a row, by the design of `simulate`.

    Each curve is used once, or `subjects` of them are drawn with replacement.

    >>> cut_fragments(np.ones((5, 11)), np.arange(11), window=4, points=2).shape
    (10, 3)
    """
    random = generator(seed)
    whole, nodes = floats(curves, "curves"), vector(times, "times")
    if whole.ndim != 2 or whole.shape[1] != len(nodes) or not whole.size:
        raise InputError(f"curves must have one row a curve and {len(nodes)} columns, one a time")
    rows, columns = _visits(nodes, len(whole) if subjects is None else subjects, window, points, random)
    source = np.arange(len(whole)) if subjects is None else random.integers(len(whole), size=subjects)
    return _table(rows, nodes[columns], whole[source[rows], columns], noise, random)


def relative_error(estimate: ArrayLike, truth: ArrayLike, mask: ArrayLike | None = None) -> float:
    """Σ (estimate − truth)² / Σ truth², over all entries or those of `mask`.

    >>> relative_error([[1, 0], [0, 2]], [[1, 0], [0, 1]])
    0.5
    """
    found, exact = floats(estimate, "the estimate"), floats(truth, "the truth")
    chosen = np.ones(exact.shape, dtype=bool) if mask is None else np.asarray(mask, dtype=bool)
    if not found.shape == exact.shape == chosen.shape:
        raise InputError("the estimate, the truth and the mask must have one shape")
    if not exact[chosen].any():
        raise InputError("the truth is zero, so no error can be relative to it")
    return float(np.sum((found - exact)[chosen] ** 2) / np.sum(exact[chosen] ** 2))


def _bounds(points: Any) -> tuple[int, int]:
    low, high = points if np.shape(points) == (2,) else (points, points)
    return whole_number(low, "points", 1), whole_number(high, "points", low, MAX_SIMULATED_TIMES)


def _windows(
    subjects: int, window: float, span: Floats, width: int, random: np.random.Generator
) -> tuple[Floats, float]:
    """The start of each subject's window, and their length."""
    whole_number(subjects, "subjects", 1, MAX_SIMULATED // max(width, 1))
    length = min(positive(window, "window"), np.ptp(span))
    first, last = span.min(), span.max() - length
    # Windows that overhang an end are moved inside, or nobody would be seen at the ends themselves.
    return np.clip(random.uniform(first - length / 4, last + length / 4, subjects), first, last), length


def _visits(
    nodes: Floats, subjects: int, window: float, points: Points, random: np.random.Generator
) -> tuple[Indices, ...]:
    """The subject and the node of each visit."""
    if not len(nodes):
        raise InputError("the grid is empty")
    starts, length = _windows(subjects, window, nodes, len(nodes), random)
    seen = abs(nodes - starts[:, None] - length / 2) <= length / 2 * (1 + 1e-9)
    if points is not None:
        sizes = random.integers(*_bounds(points), size=subjects, endpoint=True)
        lots = np.where(seen, random.random(seen.shape), np.inf)
        seen &= lots <= np.sort(lots)[np.arange(subjects), np.minimum(sizes, len(nodes)) - 1, None]
    return np.nonzero(seen)


def _matrix_function(kernel: Any) -> Callable[[Floats], Floats]:
    if callable(kernel) and not hasattr(kernel, "float_matrix"):
        return lambda times: kernel(times[:, None], times) + np.zeros((len(times), len(times)))
    if np.ndim(kernel) == 2:
        raise InputError("a covariance matrix needs its grid; other designs need a kernel")
    from workbench import kernels

    return kernels.kernel(kernel).float_matrix


def _on_grid(kernel: Any, nodes: Floats) -> Floats:
    whole_number(len(nodes), "the grid's size", 1, MAX_SIMULATED_TIMES)
    if callable(kernel) or np.ndim(kernel) != 2:
        return _matrix_function(kernel)(nodes)
    from workbench.matrices import read_covariance

    checked = read_covariance(kernel, exact=False)
    for note in checked.notes:
        warnings.warn(note, stacklevel=3)
    matrix = checked.floats()
    if matrix.shape != (len(nodes), len(nodes)):
        raise InputError(
            f"the covariance matrix is of shape {matrix.shape}, but the grid has {len(nodes)} times"
        )
    return matrix


def _draw_apart(kernel: Any, times: Floats, sizes: Indices, random: np.random.Generator) -> Floats:
    """Values for subjects who each have times of their own."""
    matrix_at = _matrix_function(kernel)
    values = random.standard_normal(len(times))
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes[sizes > 0]):
        whole_number(size, "a subject's number of times", 1, MAX_SIMULATED_TIMES)
        rows = starts[sizes == size, None] + np.arange(size)
        # One call of the kernel serves several subjects: theirs are its diagonal blocks.
        for batch in np.array_split(rows, min(len(rows), rows.size // KERNEL_BATCH + 1)):
            joint = matrix_at(times[batch.ravel()]).reshape(*batch.shape, *batch.shape)
            values[batch] = np.einsum("nij,nj->ni", _root(np.einsum("ninj->nij", joint)), values[batch])
    return values


def _root(matrices: Floats) -> Floats:
    """The symmetric square root, which does not depend on how LAPACK signs its eigenvectors."""
    size = abs(matrices).max()
    if not np.isfinite(size) or abs(matrices - matrices.mT).max() > ROUNDING * size:
        raise InputError("the kernel is not finite and symmetric at the simulated times")
    values, vectors = np.linalg.eigh(matrices)
    if values.min() < -ROUNDING * abs(values).max():
        raise InputError(f"the kernel is not a covariance: it has the eigenvalue {values.min():.3g}")
    return vectors * np.sqrt(np.maximum(values, 0))[..., None, :] @ vectors.mT


def _table(
    rows: Indices, times: Floats, values: Floats, noise: float, random: np.random.Generator
) -> pd.DataFrame:
    if noise != 0:
        values = values + positive(noise, "noise, unless 0,") * random.standard_normal(len(values))
    return pd.DataFrame({"id": rows + 1, "time": times, "value": values})
