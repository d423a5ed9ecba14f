"""A covariance at all times, from its values on a grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.grids import locate, resample


@dataclass(frozen=True, eq=False)
class Surface:
    """The covariance of a curve that is straight between nodes, plus, if `bridged`, a Brownian bridge.

    Each bridge is as rough as the curve is at the nodes around it, so Brownian motion is reproduced exactly
    and a smooth curve gets next to nothing. Beyond the ends the curve is constant.
    """

    grid: Floats
    matrix: Floats
    bridged: bool = False

    def on(self, times: Floats) -> Floats:
        """The matrix at these times."""
        matrix = resample(self.grid, self.matrix, times)
        return (matrix + matrix.T) / 2 + self._bridge(times[:, None], times)

    def between(self, s: Floats, t: Floats) -> Floats:
        """Entry by entry, with broadcasting."""
        (row, down), (column, across) = locate(self.grid, s), locate(self.grid, t)
        flat, corner = self.matrix.ravel(), row * len(self.grid) + column
        below = corner + len(self.grid)
        upper = flat[corner] * (1 - across) + flat[corner + 1] * across
        lower = flat[below] * (1 - across) + flat[below + 1] * across
        return upper * (1 - down) + lower * down + self._bridge(s, t)

    def among(self, times: Floats) -> Floats:
        """A matrix for each row of times."""
        return self.between(times[:, :, None], times[:, None, :])

    def positive_part(self) -> "Surface":
        """The nearest covariance: negative eigenvalues become zero."""
        values, vectors = np.linalg.eigh(self.matrix)
        return Surface(self.grid, vectors * values.clip(0) @ vectors.T, self.bridged)

    def _bridge(self, s: Floats, t: Floats) -> Floats | float:
        if not self.bridged or len(self.grid) < 3:
            return 0.0
        (row, down), (column, across) = locate(self.grid, s), locate(self.grid, t)
        shape = np.minimum(down, across) - down * across
        return np.where(row == column, self._roughness[row] * shape, 0)

    @cached_property
    def _roughness(self) -> Floats:
        """For each cell, the variance that its bridge's Brownian motion gains over it.

        For Brownian motion of rate c, a node departs from the chord between its neighbours with variance
        c × (left step) × (right step) / (both steps). Each inner node gives such a rate; a cell takes the lesser.
        """
        steps = np.diff(self.grid)
        share = steps[1:] / (steps[1:] + steps[:-1])
        contrast = np.array([share, -np.ones_like(share), 1 - share])
        nodes = np.arange(3)[:, None] + np.arange(len(share))
        bends = np.einsum("in,ijn,jn->n", contrast, self.matrix[nodes[:, None], nodes], contrast)
        rates = np.pad(bends.clip(0) / (share * steps[:-1]), 1, mode="edge")
        return np.minimum(rates[1:], rates[:-1]) * steps
