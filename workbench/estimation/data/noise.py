"""The noise variance that best explains the measurements, at their own times, under a given covariance."""

import numpy as np

from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.surface import Surface

LONGEST_RUN = 24  # longer fragments are cut into runs that count as independent: noise shows at short lags
MEASUREMENTS_USED = 30_000  # these give a variance to about 1%
SMALLEST_SHARE = 1e-9  # of the residuals' variance, where the search begins
TRIALS, ZOOMS = 19, 3  # a grid search, as the likelihood may have two peaks; it ends within about 1%


def likeliest_noise(
    surface: Surface, fragments: Fragments, residuals: Floats, shape: Floats | None = None
) -> float:
    """The τ for which `surface`, with independent noise of variance τ × `shape`, is likeliest."""
    roots = np.ones_like(residuals) if shape is None else np.sqrt(shape)
    step = -(-len(residuals) // MEASUREMENTS_USED)
    spectra, squares = [], []
    # In the eigenvectors of a run's covariance, its residuals are independent with variances eigenvalue + τ.
    for stack in fragments.runs(LONGEST_RUN):
        rows = stack[::step]
        scaled = surface.among(fragments.times[rows]) / (roots[rows][:, :, None] * roots[rows][:, None, :])
        values, vectors = np.linalg.eigh(scaled)
        spectra.append(values.clip(0).ravel())
        squares.append(np.einsum("nij,ni->nj", vectors, residuals[rows] / roots[rows]).ravel() ** 2)
    spectrum, square = np.concatenate(spectra), np.concatenate(squares)
    if not square.any():
        return 0.0
    trials = square.mean() * np.geomspace(SMALLEST_SHARE, 1, TRIALS)
    for _ in range(ZOOMS):
        variances = spectrum + trials[:, None]
        best = int((np.log(variances) + square / variances).sum(axis=1).argmin())
        noise = trials[best]
        trials = np.geomspace(trials[max(best - 1, 0)], trials[min(best + 1, TRIALS - 1)], TRIALS)
    return float(noise)
