"""The noise variance that best explains the measurements, at their own times, under a given covariance."""

import numpy as np

from workbench.estimation.arrays import Floats
from workbench.estimation.fragments import Fragments
from workbench.estimation.surface import Surface

_RUN = 24  # longer fragments are cut into runs that count as independent
_MEASUREMENTS = 30_000


def likeliest_noise(surface: Surface, fragments: Fragments, residuals: Floats) -> float:
    position = np.arange(len(residuals)) - fragments.starts[fragments.subject]
    starts = np.flatnonzero(position % _RUN == 0)
    sizes = np.diff(starts, append=len(residuals))
    kept = slice(None, None, -(-len(residuals) // _MEASUREMENTS))
    starts, sizes = starts[kept], sizes[kept]
    spectra, squares = [], []
    for size in np.unique(sizes):
        rows = starts[sizes == size, None] + np.arange(size)
        times = fragments.times[rows]
        values, vectors = np.linalg.eigh(surface.between(times[:, :, None], times[:, None, :]))
        spectra.append(values.clip(0).ravel())
        squares.append(np.einsum("nij,ni->nj", vectors, residuals[rows]).ravel() ** 2)
    spectrum, square = np.concatenate(spectra), np.concatenate(squares)
    if not square.any():
        return 0.0
    trials = square.mean() * np.logspace(-9, 0, 19)
    for _ in range(3):
        variances = spectrum + trials[:, None]
        best = int((np.log(variances) + square / variances).sum(axis=1).argmin())
        noise = trials[best]
        trials = np.geomspace(trials[max(best - 1, 0)], trials[min(best + 1, len(trials) - 1)], 19)
    return float(noise)
