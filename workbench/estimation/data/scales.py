"""Scales on which skewed measurements are nearer to Gaussian, and the way back from them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats

QUADRATURE_POINTS = 16  # of Gauss and Hermite's rule: six digits of E exp(X), for a deviation of up to 2


@dataclass(frozen=True)
class Scale:
    """The function log(y + shift) or √y of a measurement y ≥ 0.

    A logarithm that the data chose holds only while y + shift is between its `knees`, and goes on as a straight line
    beyond them. So it takes any value, and a forecast far above the data does not grow exponentially. One that
    the user chose has no knees, and refuses what it cannot take.
    """

    kind: Literal["log", "sqrt"]
    shift: float = 0.0
    knees: tuple[float, float] | None = None

    def __str__(self) -> str:
        return f"{self.kind}(value + {self.shift:.3g})" if self.shift else f"{self.kind}(value)"

    def forward(self, values: Floats) -> Floats:
        """The measurements on this scale."""
        moved = values + self.shift
        if self.knees:
            within = moved.clip(*self.knees)
            return np.log(within) + (moved / within - 1)
        for value in values[moved <= 0 if self.kind == "log" else moved < 0][:1]:
            remedy = '; "log1p" and "sqrt" allow zeros' if value == 0 else ""
            raise InputError(f"the transform {self} cannot take the value {value:g}{remedy}")
        return np.log(moved) if self.kind == "log" else np.sqrt(moved)

    def log_slope(self, values: Floats) -> Floats:
        """The logarithm of the derivative of a scale with knees, which puts likelihoods on one footing."""
        assert self.knees
        return -np.log((values + self.shift).clip(*self.knees))

    def back(self, levels: Floats, noise: Floats | float = 0.0) -> Floats:
        """The expected measurement when, on this scale, it is `levels` plus Gaussian noise of this variance.

        The lower knee is there for values that the logarithm cannot take, so nothing is predicted below zero.
        """
        if self.kind == "sqrt":
            return levels.clip(0) ** 2 + noise
        raised = levels + noise / 2
        if not self.knees:
            return np.exp(raised) - self.shift
        within = np.minimum(raised, np.log(self.knees[1]))
        return (np.exp(within) * (1 + raised - within) - self.shift).clip(0)

    def back_moments(
        self, levels: Floats, variances: Floats, noise: Floats | float = 0.0
    ) -> tuple[Floats, Floats]:
        """The mean and standard deviation of `back(X, noise)`, for a Gaussian X with these means and variances."""
        points, weights = np.polynomial.hermite_e.hermegauss(QUADRATURE_POINTS)
        deviations, centre = np.sqrt(variances), self.back(levels, noise)
        first, second = np.zeros((2, *levels.shape))
        for point, weight in zip(points, weights / weights.sum(), strict=True):
            departure = self.back(levels + point * deviations, noise) - centre
            first += weight * departure
            second += weight * departure**2
        return centre + first, np.sqrt((second - first**2).clip(0))


TRANSFORMS = {"log": Scale("log"), "log1p": Scale("log", 1.0), "sqrt": Scale("sqrt"), "none": None}
