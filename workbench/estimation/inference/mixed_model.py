"""The usual baseline: a linear mixed model with a spline mean and a random intercept and slope.

The measurements of a subject are y = X β + Z b + noise, with Z = (1, t), b ~ N(0, σ² G) and noise ~ N(0, σ² I)
(Laird and Ware, 1982). G maximises the restricted likelihood, out of which β and σ² are profiled.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline
from scipy.optimize import minimize

from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.fragments import Fragments

SPLINE_FUNCTIONS = 6  # cubic, with two knots at the terciles of the times: a common choice in practice
NEGLIGIBLE = 1e-10  # relative size below which a singular value or a residual sum of squares counts as zero


@dataclass(frozen=True, eq=False)
class MixedModel:
    """A fitted model. `random_covariance` is G, for times that are rescaled to [-1, 1] by `ends`."""

    ends: tuple[float, float]
    spline: BSpline  # one column for each function of the mean
    coefficients: Floats
    random_covariance: Floats
    noise_variance: float

    def forecast(self, seen: Fragments, at: Floats, covariates: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of one more measurement of each subject, at its time in `at`."""
        fixed = _fixed_design(self.spline, seen.times.clip(*self.ends), seen.covariates)
        residuals = seen.values - fixed @ self.coefficients
        lines = _lines(seen.times, self.ends)
        posterior = _posterior(self.random_covariance, _sums(seen, lines, lines))
        effects = (posterior @ _sums(seen, lines, residuals[:, None]))[:, :, 0]
        ahead = _lines(at, self.ends)
        means = _fixed_design(self.spline, at.clip(*self.ends), covariates) @ self.coefficients
        spread = np.einsum("ni,nij,nj->n", ahead, posterior, ahead)
        return means + (ahead * effects).sum(axis=1), self.noise_variance * (1 + spread)


def fit_mixed_model(data: Fragments) -> MixedModel:
    """The model that maximises the restricted likelihood. Covariates enter the mean with constant effects."""
    ends = float(data.times.min()), float(data.times.max())
    spline = _spline_basis(data.times)
    left, singular, right = np.linalg.svd(_fixed_design(spline, data.times, data.covariates), False)
    rank = int(np.sum(singular > NEGLIGIBLE * singular[0]))
    # With orthonormal columns, and the least squares fit taken out, the normal equations lose no digits.
    basis = left[:, :rank]
    least_squares = data.values @ basis
    columns = np.column_stack([basis, data.values - basis @ least_squares])
    lines = _lines(data.times, ends)
    grams, crosses, products = _sums(data, lines, lines), _sums(data, lines, columns), columns.T @ columns
    freedom = max(len(data.values) - rank, 1)

    def profile(root: Floats) -> tuple[float, Floats, Floats, float]:
        """-2 × the restricted log likelihood at the G with this Cholesky factor, then G, β and σ²."""
        factor = np.array([[root[0], 0], [root[1], root[2]]])
        covariance = factor @ factor.T
        explained = _posterior(covariance, grams) @ crosses
        normal = products - crosses.reshape(-1, rank + 1).T @ explained.reshape(-1, rank + 1)
        shift = np.linalg.solve(normal[:-1, :-1], normal[:-1, -1])
        squares = max(normal[-1, -1] - shift @ normal[:-1, -1], NEGLIGIBLE * products[-1, -1], 1e-300)
        volumes = np.linalg.slogdet(np.eye(2) + grams @ covariance)[1].sum()
        deviance = volumes + np.linalg.slogdet(normal[:-1, :-1])[1] + freedom * np.log(squares)
        return deviance, covariance, shift, squares / freedom

    best = minimize(lambda root: profile(root)[0], [1, 0, 1], method="L-BFGS-B", bounds=[(-1e3, 1e3)] * 3)
    _, covariance, shift, noise = profile(best.x)
    coefficients = right[:rank].T @ ((least_squares + shift) / singular[:rank])
    return MixedModel(ends, spline, coefficients, covariance, noise)


def _spline_basis(times: Floats) -> BSpline:
    distinct = np.unique(times)
    count = min(SPLINE_FUNCTIONS, len(distinct))
    degree = min(3, count - 1)
    knots = np.quantile(distinct, np.linspace(0, 1, count - degree + 1))
    return BSpline(np.pad(knots, degree, mode="edge"), np.eye(count), degree)


def _fixed_design(spline: BSpline, times: Floats, covariates: Floats) -> Floats:
    return np.column_stack([spline(times), covariates])


def _lines(times: Floats, ends: tuple[float, float]) -> Floats:
    """The rows of Z."""
    return np.column_stack([np.ones_like(times), 2 * (times - ends[0]) / (ends[1] - ends[0]) - 1])


def _sums(data: Fragments, left: Floats, right: Floats) -> Floats:
    """For each subject, its rows of `left`, transposed, times its rows of `right`."""
    return np.add.reduceat(left[:, :, None] * right[:, None, :], data.starts)


def _posterior(covariance: Floats, grams: Floats) -> Floats:
    """Var(b given y) / σ² = (G⁻¹ + ZᵀZ)⁻¹, in a form that allows a singular G."""
    return np.linalg.inv(np.eye(2) + covariance @ grams) @ covariance
