"""The usual baseline: a linear mixed model with a spline mean and a random intercept and slope.

The measurements of a subject are y = X β + Z b + noise, with Z = (1, t), b ~ N(0, σ² G) and noise ~ N(0, σ² I)
(Laird and Ware, 1982). G maximises the restricted likelihood, out of which β and σ² are profiled.
"""

from dataclasses import dataclass

import numpy as np

from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.fragments import Fragments

SPLINE_FUNCTIONS = 6  # cubic, with two knots at the terciles of the times: a common choice in practice
NEGLIGIBLE = 1e-10  # relative size below which a singular value or a residual sum of squares counts as zero


@dataclass(frozen=True, eq=False)
class MixedModel:
    """A fitted model. `random_covariance` is G, for times that are rescaled to [-1, 1] by `ends`."""

    ends: tuple[float, float]
    knots: Floats  # of the mean's spline, with those at the ends repeated as its degree requires
    coefficients: Floats  # of the spline's functions, and then of the covariates' terms
    random_covariance: Floats
    noise_variance: float

    def forecast(self, seen: Fragments, at: Floats, terms: Floats) -> tuple[Floats, Floats]:
        """The means and variances of new measurements. `at` is subject × time; `terms` has one more axis."""
        residuals = seen.values - self._mean(seen.times, seen.covariates)
        lines, ahead = _lines(seen.times, self.ends), _lines(at, self.ends)
        posterior = _posterior(self.random_covariance, _sums(seen, lines, lines))
        effects = posterior @ _sums(seen, lines, residuals[:, None])
        spread = np.sum(ahead @ posterior * ahead, axis=2)
        return self._mean(at, terms) + (ahead @ effects)[:, :, 0], self.noise_variance * (1 + spread)

    def _mean(self, times: Floats, terms: Floats) -> Floats:
        splines = _splines(self.knots, times.clip(*self.ends))
        count = splines.shape[-1]
        return splines @ self.coefficients[:count] + terms @ self.coefficients[count:]


def fit_mixed_model(data: Fragments) -> MixedModel:
    """The model that maximises the restricted likelihood. Covariates enter the mean with constant effects."""
    from scipy.optimize import minimize

    ends = float(data.times.min()), float(data.times.max())
    knots = _knots(data.times)
    left, singular, right = np.linalg.svd(np.hstack([_splines(knots, data.times), data.covariates]), False)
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
    return MixedModel(ends, knots, coefficients, covariance, noise)


def _knots(times: Floats) -> Floats:
    distinct = np.unique(times)
    count = min(SPLINE_FUNCTIONS, len(distinct))
    degree = min(3, count - 1)
    return np.pad(np.quantile(distinct, np.linspace(0, 1, count - degree + 1)), degree, mode="edge")


def _splines(knots: Floats, times: Floats) -> Floats:
    """The B-splines at these times, on a last axis."""
    from scipy.interpolate import BSpline  # slow to import, and most fits never get here

    degree = int(np.sum(knots == knots[0])) - 1
    return BSpline(knots, np.eye(len(knots) - degree - 1), degree)(times)


def _lines(times: Floats, ends: tuple[float, float]) -> Floats:
    """The rows of Z, on a last axis."""
    return np.stack([np.ones_like(times), 2 * (times - ends[0]) / (ends[1] - ends[0]) - 1], axis=-1)


def _sums(data: Fragments, left: Floats, right: Floats) -> Floats:
    """For each subject, its rows of `left`, transposed, times its rows of `right`."""
    return np.add.reduceat(left[:, :, None] * right[:, None, :], data.starts)


def _posterior(covariance: Floats, grams: Floats) -> Floats:
    """Var(b given y) / σ² = (G⁻¹ + ZᵀZ)⁻¹, in a form that allows a singular G."""
    return np.linalg.inv(np.eye(2) + covariance @ grams) @ covariance
