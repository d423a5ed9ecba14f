"""Regress each grid point on its neighbours in a graph of points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

# Correlations carry rounding errors near 1e-16; this much on the diagonal keeps small systems solvable.
ROUNDING_FLOOR = 1e-13
# A point with less than this share of its variance unexplained is a function of its neighbours.
DETERMINED = 20 * ROUNDING_FLOOR
MAX_ORDER = 12
_BATCH_ENTRIES = 2_000_000


@dataclass(frozen=True)
class Sample:
    """Centred curves with one row a grid point, each row scaled to length 1."""

    points: Floats
    correlation: Floats
    rounding: Floats  # The share of each point's variance that comes from rounding its values.

    @property
    def freedom(self) -> int:
        return self.points.shape[1] - 1


@dataclass(frozen=True)
class Regressions:
    """One regression a point. Link k joins the points `first[k] < second[k]` and has the z-score `z[k]`."""

    first: Indices
    second: Indices
    z: Floats
    degree: Indices
    determined: Mask
    residuals: Floats  # Rows of length 1, or 0 for a determined point.

    @property
    def mostly_determined(self) -> bool:
        return bool(self.determined.mean() > 0.5)


def normal_score(correlation: Floats, freedom: Floats | float) -> Floats:
    """A sample correlation as a standard normal variable (Wallace's approximation to Student's t)."""
    unexplained = np.maximum(1 - correlation**2, 1e-15)
    return np.sign(correlation) * np.sqrt(np.maximum(freedom - 0.5, 0) * -np.log(unexplained))


def markov_order(sample: Sample) -> int:
    """How many preceding points predict a typical point, by Akaike's criterion; at least 1."""
    size = len(sample.points)
    most = min(MAX_ORDER, max(1, sample.freedom // 8), size - 1)
    windows = np.arange(most, size)[:, None] - np.r_[1 : most + 1, 0]
    last_rows = np.linalg.cholesky(_local_correlations(sample, windows))[:, -1]
    unexplained = np.maximum(np.cumsum(last_rows[:, ::-1] ** 2, axis=1)[:, ::-1], DETERMINED)
    gains = -(sample.freedom - 1.5 - np.arange(most)) * np.diff(np.log(unexplained)).mean(axis=0)
    return max(1, int(np.argmax(np.r_[0, np.cumsum(gains - 2)])))


def regress(sample: Sample, links: Mask) -> Regressions:
    """Fit every point on the points linked to it, all points of one degree at a time."""
    size = len(links)
    rows, columns = np.divmod(np.flatnonzero(links), size)
    degree = np.bincount(rows, minlength=size)
    starts = np.r_[0, np.cumsum(degree)]
    slopes, z, unexplained = np.empty(len(rows)), np.empty(len(rows)), np.ones(size)
    for count in np.unique(degree):
        alike = np.flatnonzero(degree == count)
        for points in np.array_split(alike, 1 + len(alike) * count**2 // _BATCH_ENTRIES):
            slots = starts[points, None] + np.arange(count)
            precision = np.linalg.inv(_local_correlations(sample, np.c_[points, columns[slots]]))
            diagonal = np.einsum("kii->ki", precision)
            slopes[slots] = -precision[:, 0, 1:] / diagonal[:, :1]
            partial = slopes[slots] * np.sqrt(diagonal[:, :1] / diagonal[:, 1:])
            z[slots] = normal_score(partial, sample.freedom - count)
            unexplained[points] = 1 / diagonal[:, 0]
    rounding = sample.rounding + np.bincount(rows, slopes**2 * sample.rounding[columns], size)
    # Fitting shrinks what is left, by the share of the degrees of freedom that it uses.
    determined = unexplained < DETERMINED + 2 * rounding * (1 - degree / sample.freedom)
    residuals = sample.points - csr_array((slopes, columns, starts), shape=links.shape) @ sample.points
    residuals /= np.where(determined, np.inf, np.sqrt(np.einsum("ij,ij->i", residuals, residuals)))[:, None]
    z = (z + z[np.argsort(columns, kind="stable")]) / 2  # Each link is in two regressions.
    upper = rows < columns
    return Regressions(rows[upper], columns[upper], z[upper], degree, determined, residuals)


def _local_correlations(sample: Sample, windows: Indices) -> Floats:
    blocks = sample.correlation[windows[:, :, None], windows[:, None, :]]
    return blocks + ROUNDING_FLOOR * np.eye(windows.shape[1])
