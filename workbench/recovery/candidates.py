"""Find links worth trying: where the residuals of the present regressions are still correlated."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtri

from workbench.recovery.neighbours import Mask, Regressions, Sample

# About how many false candidates each scan lets through; the regressions then weed them out.
_FALSE_CANDIDATES = 0.3
MAX_DEGREE = 80


class Stretch(NamedTuple):
    """The links (t, t + lag) for start <= t < stop, and by how much their z-score passed its bar."""

    excess: float
    start: int
    stop: int
    lag: int


def correlated_stretches(
    fit: Regressions, freedom: float, order: int, redundancy: float, inflation: float
) -> Iterator[Stretch]:
    """Scan every diagonal of the residual correlations with windows of 1, 4, 16, ... links."""
    size = len(fit.residuals)
    residuals = fit.residuals.astype(np.float32)
    # Read with rows one longer than they were written, the upper triangle becomes [position, lag].
    padded = np.zeros((size + 1, size), dtype=np.float32)
    padded[:size] = np.triu(residuals @ residuals.T, 1)
    sums = sliding_window_view(padded.ravel(), size)[:: size + 1].copy()
    sums[fit.first, fit.second - fit.first] = 0
    scale = np.sqrt(max(freedom - float(np.median(fit.degree)), 1) / inflation)
    width = step = 1
    windows = sums
    while True:
        bar = -ndtri(_FALSE_CANDIDATES / (size**2 / width + size))
        row, lag = np.divmod(np.flatnonzero(np.abs(windows) > bar * np.sqrt(width / 4) / scale), size)
        start = row * step
        stop = np.minimum(start + width, size - lag)
        length = np.maximum(stop - start, 1)
        total = np.abs(windows[row, lag])
        excess = scale * total / np.sqrt(length * redundancy - (redundancy - 1)) - bar
        nearby = np.clip(lag[:, None] + np.arange(-order, order + 1), 0, size - 1)
        peak = (excess > 0) & (total >= np.abs(windows[row[:, None], nearby]).max(axis=1, initial=0))
        yield from map(Stretch, *(values[peak].tolist() for values in (excess, start, stop, lag)))
        if width >= size:
            return
        width *= 4
        while step < width // 2:
            sums, step = _add_next(sums, every=2), 2 * step
        windows = _add_next(sums, every=1)


def missing_predictors(sample: Sample, fit: Regressions, inflation: float) -> Iterator[Stretch]:
    """For each point, the one other point that best explains its residual.

    A link between two levels, such as the one that closes a periodic process, can leave the two residuals
    uncorrelated.
    """
    size = len(fit.residuals)
    gain = fit.residuals.astype(np.float32) @ sample.points.astype(np.float32).T
    gain *= gain
    room = np.square(sample.correlation, dtype=np.float32)
    gain /= np.subtract(1.001, room, out=room)
    np.fill_diagonal(gain, 0)
    gain[:, fit.determined] = 0
    best = gain.argmax(axis=1)
    z = np.sqrt(gain[np.arange(size), best] * np.maximum(sample.freedom - fit.degree, 0) / inflation)
    excess = z + ndtri(_FALSE_CANDIDATES / size**2)
    for point in np.flatnonzero(excess > 0):
        low, high = sorted((int(point), int(best[point])))
        yield Stretch(float(excess[point]), low, low + 1, high - low)


def add_candidates(links: Mask, tried: Mask, stretches: list[Stretch], order: int, freedom: int) -> bool:
    """Add untried stretches to `links`, strongest first, each `order` points thick; say whether any was."""
    size, most = len(links), min(freedom // 2, MAX_DEGREE)
    degree = np.count_nonzero(links, axis=1)
    before = degree.sum()
    shifts = sorted(range(-order, order + 1), key=abs)
    for _, start, stop, lag in sorted(stretches, key=lambda stretch: (-stretch.excess, stretch)):
        if stop - start == 1 and (links[start, start + lag] or tried[start, start + lag]):
            continue
        points = np.arange(start, stop)
        points = points[~(links[points, points + lag] | tried[points, points + lag])]
        tried[points, points + lag] = True
        for shift in shifts if len(points) else ():
            for low, high in ((points, points + lag + shift), (points - shift, points + lag)):
                inside = (low >= 0) & (low < high) & (high < size)
                low, high = low[inside], high[inside]
                new = ~links[low, high] & (np.maximum(degree[low], degree[high]) < most - 1)
                low, high = low[new], high[new]
                links[low, high] = links[high, low] = True
                degree[low] += 1
                degree[high] += 1
    return bool(degree.sum() > before)


def _add_next(rows: np.ndarray, every: int) -> np.ndarray:
    """Each `every`-th row plus the row after it."""
    sums, following = rows[::every].copy(), rows[1::every]
    sums[: len(following)] += following
    return sums
