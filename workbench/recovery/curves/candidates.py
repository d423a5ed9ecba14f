"""Find links worth trying: where the residuals of the present regressions are still correlated.

If the graph is right, the residuals of two points that it does not link are uncorrelated. All pairs are
scanned, a strip at a time, so that no points × points matrix of numbers is ever held.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtri

from workbench.recovery.arrays import Indices, Mask
from workbench.recovery.curves.regressions import Regressions
from workbench.recovery.curves.sample import FEWEST_TOGETHER, Sample

# About how many false candidates each scan lets through; the regressions then weed them out.
_FALSE_CANDIDATES = 0.3
# The most links at one point, which bounds the cost of its regression.
_HIGHEST_DEGREE = 80
# A thick line may cost half of the curves, or more while this many are left.
_ENOUGH_CURVES = 20
# Each scan sums stretches this many times as long as the one before.
_GROWTH = 4
# The lags in a strip and the points in a block of it: enough for matrix products to run at full speed.
_STRIP, _BLOCK = 384, 128


class Stretch(NamedTuple):
    """The links (t, t + lag) for start <= t < stop, and by how much their z-score passed its bar."""

    excess: float
    start: int
    stop: int
    lag: int


def correlated_stretches(
    sample: Sample, fit: Regressions, order: int, redundancy: float, inflation: float
) -> Iterator[Stretch]:
    """Scan every diagonal of the residual correlations with windows of 1, 4, 16, ... links."""
    size = sample.size
    residuals = fit.residuals.astype(np.float32)
    if sample.seen is None:
        used, scale = None, np.sqrt(max(float(np.median(fit.freedom)), 1) / inflation)
    else:
        used, scale = fit.used.astype(np.float32), np.sqrt(1 / inflation)
        residuals *= np.sqrt(fit.freedom)[:, None]
    linked_lags = fit.predictors - fit.targets
    for start in range(1, size, _STRIP):
        # A margin of `order` lags on each side lets a peak be told from its shoulder.
        lags = range(max(start - order, 1), min(start + _STRIP + order, size))
        z = _lagged_products(residuals, lags)
        z *= scale
        if used is not None:
            together = _lagged_products(used, lags)
            z /= np.sqrt(np.where(together >= FEWEST_TOGETHER, together, np.inf))
        is_linked = (linked_lags >= lags.start) & (linked_lags < lags.stop)
        z[fit.targets[is_linked], linked_lags[is_linked] - lags.start] = 0
        for stretch in _peaks(z, lags, size, order, redundancy):
            if start <= stretch.lag < start + _STRIP:
                yield stretch


def _lagged_products(rows: np.ndarray, lags: range) -> np.ndarray:
    """The inner product of row t with row t + lag, indexed by t and lag; 0 past the last row."""
    positions, width = len(rows) - lags.start, len(lags)
    products = np.empty((positions, width), dtype=rows.dtype)
    for top in range(0, positions, _BLOCK):
        height = min(_BLOCK, positions - top)
        partners = rows[top + lags.start : top + lags.start + height + width]
        block = np.zeros((height, height + width), dtype=rows.dtype)
        block[:, : len(partners)] = rows[top : top + height] @ partners.T
        # Row k of the block holds the wanted lags from its column k on.
        products[top : top + height] = sliding_window_view(block.ravel(), width)[:: height + width + 1]
    return products


def _peaks(z: np.ndarray, lags: range, size: int, order: int, redundancy: float) -> Iterator[Stretch]:
    """The windows down the columns of `z` whose sum is significant, and no smaller than at nearby lags."""
    window, step = 1, 1  # Windows of `window` links begin at every `step`-th position.
    sums = step_sums = z
    while True:
        tests = size**2 / window + size
        bar = -ndtri(_FALSE_CANDIDATES / tests)
        # A window that the edge of the square cuts short is worth a look down to a quarter of its length.
        least_sum = bar * np.sqrt(window / _GROWTH)
        row, column = np.divmod(np.flatnonzero(np.abs(sums) > least_sum), len(lags))
        start, lag = row * step, column + lags.start
        stop = np.minimum(start + window, size - lag)
        total = np.abs(sums[row, column])
        variance = 1 + (np.maximum(stop - start, 1) - 1) * redundancy
        excess = total / np.sqrt(variance) - bar
        nearby = np.clip(column[:, None] + np.arange(-order, order + 1), 0, len(lags) - 1)
        is_peak = (excess > 0) & (total >= np.abs(sums[row[:, None], nearby]).max(axis=1, initial=0))
        yield from map(Stretch, *(values[is_peak].tolist() for values in (excess, start, stop, lag)))
        if window >= size:
            return
        window *= _GROWTH
        while step < window // 2:
            step_sums, step = _add_next(step_sums, every=2), 2 * step
        sums = _add_next(step_sums, every=1)


def _add_next(rows: np.ndarray, every: int) -> np.ndarray:
    """Each `every`-th row plus the row after it."""
    sums, following = rows[::every].copy(), rows[1::every]
    sums[: len(following)] += following
    return sums


def missing_predictors(
    sample: Sample, fit: Regressions, inflation: float, among: Indices
) -> Iterator[Stretch]:
    """For each point `among` these, the one other point that best explains its residual.

    A link between two levels, such as the one that closes a periodic process, can leave the two residuals
    uncorrelated.
    """
    points, freedom = sample.points.astype(np.float32), fit.freedom
    bar = -ndtri(_FALSE_CANDIDATES / sample.size**2)
    for top in range(0, len(among), _BLOCK):
        targets = among[top : top + _BLOCK]
        rows = np.arange(len(targets))
        # The share of the residual that a point explains, counting only what that point adds to the target.
        novelty = 1.001 - np.square(points[targets] @ points.T)
        explained = np.square(fit.residuals[targets].astype(np.float32) @ points.T) / novelty
        explained[rows, targets] = 0
        explained[:, fit.determined] = 0
        best = explained.argmax(axis=1)
        z = np.sqrt(explained[rows, best] * freedom[targets] / inflation)
        for row in np.flatnonzero(z > bar):
            low, high = sorted((int(targets[row]), int(best[row])))
            yield Stretch(float(z[row] - bar), low, low + 1, high - low)


def affordable_links(sample: Sample, band: Regressions, order: int) -> tuple[int, int]:
    """The most links that a point may have, and how thick to make a candidate line.

    A line of a process of some order is that many points thick on each side. But with gaps every further link
    costs curves, so lines are tried thin if thick ones would leave too few.
    """
    curves = np.median(band.used.sum(axis=1))
    highest_degree = int(min((curves - 1) // 2, _HIGHEST_DEGREE))
    if sample.seen is None or sample.size == 1:
        return highest_degree, order
    neighbours_seen = np.count_nonzero(sample.seen[1:] & sample.seen[:-1]) / np.count_nonzero(
        sample.seen[:-1]
    )
    fewest = min(curves / 2, _ENOUGH_CURVES)
    affordable = [
        thickness
        for thickness in range(order + 1)
        if curves * neighbours_seen ** (2 * thickness + 1) >= fewest
    ]
    return highest_degree, max(affordable, default=0)


def add_candidates(
    links: Mask, tried: Mask, stretches: list[Stretch], thickness: int, highest_degree: int
) -> bool:
    """Add untried stretches to `links`, strongest first, `thickness` points to each side; say whether any was."""
    size = len(links)
    degree = np.array([np.count_nonzero(row) for row in links])
    degree_before = degree.sum()
    shifts = sorted(range(-thickness, thickness + 1), key=abs)
    for _, start, stop, lag in sorted(stretches, key=lambda stretch: (-stretch.excess, stretch)):
        if stop - start == 1 and (links[start, start + lag] or tried[start, start + lag]):
            continue
        points = np.arange(start, stop)
        points = points[~(links[points, points + lag] | tried[points, points + lag])]
        if not len(points):
            continue
        tried[points, points + lag] = True
        for shift in shifts:
            for low, high in ((points, points + lag + shift), (points - shift, points + lag)):
                inside = (low >= 0) & (low < high) & (high < size)
                low, high = low[inside], high[inside]
                new = ~links[low, high] & (np.maximum(degree[low], degree[high]) < highest_degree - 1)
                low, high = low[new], high[new]
                links[low, high] = links[high, low] = True
                degree[low] += 1
                degree[high] += 1
    return bool(degree.sum() > degree_before)
