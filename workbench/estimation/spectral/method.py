"""The published estimator: an estimate on Ω, a cover inside it, and the truncated completion."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, Indices, floats, positive, vector
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import distinct_times, nearest
from workbench.estimation.data.noise import likeliest_noise
from workbench.estimation.data.support import NEAR, pair_counts, support_counts
from workbench.estimation.data.surface import Surface
from workbench.estimation.moments import Moments
from workbench.estimation.spectral.covers import cover_from_counts, cover_inside, given_cover
from workbench.estimation.spectral.pairwise import padded_curves, pairwise_covariance
from workbench.estimation.spectral.smoothing import smooth_curve, smooth_products
from workbench.estimation.spectral.truncation import (
    DEFAULT_FRACTION,
    Ranks,
    cover_mask,
    quadrature_weights,
    truncated_completion,
)

USUAL_PAIRWISE_TIMES = 1_000  # more only on request
MAX_PAIRWISE_TIMES = 4_000
MAX_PAIRWISE_CELLS = 50_000_000  # subjects × times
SMOOTHING_NODES = 51
# Times count as common if subjects were seen at this share of those in their span, or neighbours share so many.
WELL_FILLED, MANY_SHARED = 0.75, 100
# The bandwidth, as a share of the domain, at so many subjects. It falls at the usual rate for a surface.
BANDWIDTH, BANDWIDTH_SUBJECTS, BANDWIDTH_RATE = 0.05, 300, 1 / 6
GIVEN_MEAN_BANDWIDTH = 1 / 20  # of the domain, for the mean that goes with a given estimate on Ω


@dataclass(eq=False)
class _OnOmega:
    """The first step's result; `matrix` is NaN off Ω."""

    grid: Floats
    mean: Floats
    matrix: Floats
    counts: Indices
    choices: dict[str, Any]
    noise: float = 0.0
    notes: list[str] = field(default_factory=list)


def fit_spectral(
    fragments: Fragments | None,
    *,
    cover: Any = None,
    ranks: Ranks = None,
    fraction: float | None = None,
    smoothing: str | None = None,
    bandwidth: float | None = None,
    partial: Any = None,
    times: Any = None,
) -> Moments:
    """The estimate on Ω is `partial` at `times` if that is given, and is otherwise made from the fragments."""
    if partial is None and fragments is not None:
        start = _from_data(fragments, smoothing, bandwidth)
    elif smoothing is None and bandwidth is None:
        start = _given(partial, times, fragments)
    else:
        raise InputError("an estimate on Ω that is given is not smoothed: leave out smoothing and bandwidth")
    grid, choices, known = start.grid, start.choices, ~np.isnan(start.matrix)
    if cover is not None:
        intervals = given_cover(cover, grid, known)
    elif partial is not None:
        intervals = cover_inside(known)
    else:
        fewest = 2 if choices["smoothing"] == "pairwise" else 1
        intervals, choices["subjects_per_pair"] = cover_from_counts(start.counts * known, fewest)
    weights = quadrature_weights(grid)
    done = truncated_completion(start.matrix, intervals, weights=weights, ranks=ranks, fraction=fraction)
    choices |= {"nodes": len(grid), "cover": grid[np.array(intervals)].tolist(), "ranks": list(done.ranks)}
    if ranks is None:
        choices["fraction"] = fraction or DEFAULT_FRACTION
    if any(not len(values) for values in done.eigenvalues):
        start.notes.append(
            "some neighbouring intervals do not overlap, so the covariance across them is zero"
        )
    choices["prediction_noise"], domain = 0.0, (float(grid[0]), float(grid[-1]))
    if fragments is not None:
        residuals = fragments.values - np.interp(fragments.times, grid, start.mean)
        valid = Surface(grid, done.matrix).positive_part()
        choices["prediction_noise"] = max(start.noise, likeliest_noise(valid, fragments, residuals))
        domain = min(domain[0], fragments.domain[0]), max(domain[1], fragments.domain[1])
    counts = start.counts
    if fragments is not None and choices["smoothing"] == "local-linear":
        # The smoother reaches further than the data do.
        counts = _visited_counts(fragments, grid)
    return Moments(
        method="spectral",
        domain=domain,
        grid=grid,
        mean_values=start.mean,
        mean_covariance=np.zeros_like(done.matrix),
        matrix=done.matrix,
        counts=counts * cover_mask(intervals, len(grid)),
        noise_variance=start.noise,
        choices=choices,
        notes=tuple(start.notes),
        common_times=choices["smoothing"] != "local-linear",
    )


def _visited_counts(fragments: Fragments, grid: Floats) -> Indices:
    """The subjects behind each pair of the smoother's nodes, counting only the visits near one."""
    distance = abs(grid[nearest(grid, fragments.times)] - fragments.times)
    return support_counts(fragments.where(distance <= NEAR * np.ptp(fragments.times)), grid)


def _from_data(fragments: Fragments, smoothing: str | None, bandwidth: float | None) -> _OnOmega:
    """The pairwise covariance where times are common, and otherwise the smooth of the products."""
    if smoothing not in (None, "pairwise", "local-linear"):
        raise InputError(f'smoothing must be "pairwise" or "local-linear", not {smoothing!r}')
    if smoothing == "pairwise" and bandwidth is not None:
        raise InputError("the pairwise covariance has no bandwidth")
    if smoothing == "local-linear" or bandwidth is not None:
        return _local_linear(fragments, bandwidth)
    grid, visits = distinct_times(fragments.times)
    fits = len(grid) <= MAX_PAIRWISE_TIMES and len(grid) * len(fragments.ids) <= MAX_PAIRWISE_CELLS
    if smoothing is None:
        first, last = (nearest(grid, ends) for ends in fragments.spans)
        filled = len(fragments.times) / np.sum(last - first + 1)
        common = np.median(visits) >= 2 and (
            filled >= WELL_FILLED or np.median(visits) * filled >= MANY_SHARED
        )
        if not (fits and common and len(grid) <= USUAL_PAIRWISE_TIMES):
            return _local_linear(fragments, None)
    if not fits:
        raise InputError(
            f"the pairwise covariance takes up to {MAX_PAIRWISE_TIMES:,} times and {MAX_PAIRWISE_CELLS:,} "
            f'subjects × times; there are {len(grid):,} times: use the smoothing "local-linear"'
        )
    curves = padded_curves(fragments, grid)
    shared = np.sum(~np.isnan(curves), axis=0) >= 2
    if shared.sum() < 2:
        raise InputError('fewer than two times are shared by two subjects: use the smoothing "local-linear"')
    notes = ["the pairwise covariance does not separate noise: any noise is part of its diagonal"]
    if not shared.all():
        notes.append(f"left out {np.sum(~shared):,} times at which only one subject was seen")
    matrix, counts = pairwise_covariance(curves[:, shared])
    mean = np.nanmean(curves[:, shared], axis=0)
    return _OnOmega(grid[shared], mean, matrix, counts, {"smoothing": "pairwise"}, notes=notes)


def _local_linear(fragments: Fragments, bandwidth: float | None) -> _OnOmega:
    times = fragments.times
    grid = np.linspace(times.min(), times.max(), SMOOTHING_NODES)
    if bandwidth is None:
        share = BANDWIDTH * (BANDWIDTH_SUBJECTS / len(fragments.ids)) ** BANDWIDTH_RATE
        bandwidth = np.ptp(grid) * max(share, 1 / SMOOTHING_NODES)
    bandwidth = positive(bandwidth, "bandwidth")
    counts = pair_counts(fragments, grid, max(NEAR, 2 * bandwidth / np.ptp(grid)))
    seen = counts.diagonal() > 0
    grid, counts = grid[seen], counts[np.ix_(seen, seen)]
    offset = fragments.values.mean()
    mean = offset + smooth_curve(times, fragments.values - offset, grid, bandwidth)
    residuals = fragments.values - np.interp(times, grid, mean)
    matrix = np.where(counts > 0, smooth_products(fragments, residuals, grid, bandwidth), np.nan)
    reached = ~np.isnan(matrix.diagonal())
    if reached.sum() < 2:
        raise InputError("too few pairs of visits to smooth: try another bandwidth, or the default method")
    notes = [f"left out {np.sum(~reached)} nodes near which nobody has two visits"] * (not reached.all())
    block = np.ix_(reached, reached)
    grid, mean, matrix, counts = grid[reached], mean[reached], matrix[block], counts[block]
    # Squares hold the noise and the smooth does not. The middle half of the domain is free of edge effects.
    excess = smooth_curve(times, residuals**2, grid, bandwidth) - matrix.diagonal()
    noise = float(np.mean(excess[len(grid) // 4 : len(grid) - len(grid) // 4]))
    notes += [f"the noise variance came out as {noise:.3g} and is reported as 0"] * (noise < 0)
    choices = {"smoothing": "local-linear", "bandwidth": bandwidth}
    return _OnOmega(grid, mean, matrix, counts, choices, max(noise, 0.0), notes)


def _given(partial: Any, times: Any, fragments: Fragments | None) -> _OnOmega:
    matrix = floats(partial, "the estimate on Ω")
    if matrix.ndim != 2 or not 2 <= len(matrix) == matrix.shape[1] <= MAX_PAIRWISE_TIMES:
        raise InputError(f"the estimate on Ω must be a square matrix of 2 to {MAX_PAIRWISE_TIMES:,} rows")
    if times is None:
        times = np.arange(len(matrix)) if fragments is None else distinct_times(fragments.times)[0]
    grid = vector(times, "times")
    if len(grid) != len(matrix) or (np.diff(grid) <= 0).any():
        raise InputError(
            f"the estimate on Ω has {len(matrix)} rows, so times must be as many increasing numbers"
        )
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    for time in grid[np.isnan(matrix.diagonal())][:1]:
        raise InputError(f"the estimate on Ω has no variance at the time {time:g}")
    start = _OnOmega(grid, np.zeros(len(grid)), matrix, 1 - np.isnan(matrix), {"smoothing": "given"})
    if fragments is None:
        start.notes.append("there are no measurements, so the mean is taken to be zero")
    else:
        start.choices["bandwidth"] = bandwidth = float(np.ptp(grid) * GIVEN_MEAN_BANDWIDTH)
        start.mean = smooth_curve(fragments.times, fragments.values, grid, bandwidth)
    return start
