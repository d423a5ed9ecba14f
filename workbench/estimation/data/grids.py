"""The grid that a fit lives on, and moving between it and other times."""

import numpy as np

from workbench.estimation.data.arrays import Floats, Indices

SAME_TIME = 1e-11  # of the domain: times that differ by less differ by rounding
FEWEST_CELLS = 20  # no cell is longer than the domain over this
# An odd small number that moves thresholds off round values, so that rounding never decides a tie.
OFF_CENTRE = 1.23e-4


def distinct_times(times: Floats) -> tuple[Floats, Indices]:
    """The distinct times and how often each occurs; those that differ only by rounding are one."""
    distinct, counts = np.unique(times, return_counts=True)
    firsts = np.flatnonzero(np.diff(distinct, prepend=-np.inf) > SAME_TIME * np.ptp(distinct))
    return distinct[firsts], np.add.reduceat(counts, firsts)


def choose_grid(times: Floats, size: int, exact_up_to: int) -> Floats:
    """The distinct times if they are few, else about `size` nodes that are closer where times are many."""
    distinct, counts = distinct_times(times)
    if len(distinct) > exact_up_to:
        # Nodes are evenly spaced on a clock that runs half with time and half with the number of visits.
        share = np.cumsum(counts) - counts / 2
        position = _rescaled(distinct) + _rescaled(share)
        nodes = np.interp(np.linspace(0, 2, size), position, distinct)
        cell = nearest(nodes, distinct)
        totals = np.bincount(cell, counts)
        centres = np.bincount(cell, counts * distinct)[totals > 0] / totals[totals > 0]
        distinct = np.r_[distinct[0], centres[1:-1], distinct[-1]]
    # Wide gaps get nodes too, so that a curve is not taken to be straight where nobody was seen.
    pieces = np.ceil(np.diff(distinct) / np.ptp(distinct) * FEWEST_CELLS - 100 * OFF_CENTRE).clip(1)
    return np.interp(np.arange(pieces.sum() + 1), np.r_[0, np.cumsum(pieces)], distinct)


def nearest(grid: Floats, times: Floats) -> Indices:
    """The node nearest to each time."""
    return np.searchsorted(grid[:-1] + (0.5 + OFF_CENTRE) * np.diff(grid), times)


def locate(grid: Floats, times: Floats) -> tuple[Indices, Floats]:
    """For each time, its cell of the grid and how far along that cell it lies, from 0 to 1."""
    cell = np.searchsorted(grid[1:-1], times)
    return cell, ((times - grid[cell]) / np.diff(grid)[cell]).clip(0, 1)


def interpolate(grid: Floats, rows: Floats, times: Floats) -> Floats:
    """Linear interpolation of a matrix with one row a node."""
    cell, along = locate(grid, times)
    return rows[cell] * (1 - along[..., None]) + rows[cell + 1] * along[..., None]


def hat_functions(grid: Floats, times: Floats) -> Floats:
    """The weights of linear interpolation, with the nodes on a last axis."""
    return interpolate(grid, np.eye(len(grid)), times)


def trapezoid_weights(grid: Floats) -> Floats:
    return np.convolve(np.diff(grid), [0.5, 0.5])


def resample(grid: Floats, matrix: Floats, times: Floats) -> Floats:
    """Bilinear interpolation, which keeps a covariance a covariance."""
    return interpolate(grid, interpolate(grid, matrix, times).T, times)


def _rescaled(increasing: Floats) -> Floats:
    return (increasing - increasing[0]) / np.ptp(increasing)
