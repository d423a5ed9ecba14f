from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.estimation import simulate

GRID = np.linspace(0, 1, 11)


def exponential(s, t):
    return np.exp(-2 * abs(s - t))


def sharp_range(matrix, overlap, row, column):
    """With two intervals: what the overlap explains, give or take the two conditional deviations."""
    explained = matrix[:, overlap] @ np.linalg.solve(matrix[overlap, overlap], matrix[overlap])
    radius = np.sqrt((matrix - explained)[row, row] * (matrix - explained)[column, column])
    return explained[row, column] + np.array([-radius, radius])


def drawn(matrix, cliques, subjects):
    curves = np.random.default_rng(0).multivariate_normal(np.zeros(len(matrix)), matrix, subjects)
    seen = np.array([np.isin(range(len(matrix)), clique) for clique in cliques])
    return np.where(seen[np.arange(subjects) % len(cliques)], curves, np.nan)


def test_without_sampling_error_the_range_is_that_of_two_conditional_variances():
    fit = replace(wb.estimate(simulate(exponential, design=[GRID[:7], GRID[4:]] * 60)), kept=None)
    matrix = fit.covariance(GRID)
    assert fit.entry_range(0.9, 0.1) == pytest.approx(sharp_range(matrix, slice(4, 7), 1, 9), abs=1e-5)
    assert fit.entry_range(0.1, 0.2) == pytest.approx((matrix[1, 2],) * 2)


def test_the_range_holds_the_sharp_one_and_tends_to_it():
    truth, gaps = exponential(GRID[:, None], GRID), []
    for subjects in (200, 20_000):
        fit = wb.estimate(drawn(truth, [range(7), range(4, 11)], subjects), times=GRID)
        gaps.append((fit.entry_range(0.1, 0.9) - sharp_range(truth, slice(4, 7), 1, 9)) * [-1, 1])
    assert np.min(gaps) > 0 and gaps[1].max() < 0.05 < gaps[0].min()


def test_on_omega_the_range_is_a_confidence_interval():
    curves = drawn(np.array([[1, 0.5], [0.5, 1]]), [[0, 1]], 2000)
    low, high = wb.estimate(curves).entry_range(0, 1)
    assert low < np.cov(curves.T)[0, 1] < high
    assert 1.96 < (high - low) / 2 / np.sqrt(1.25 / 2000) < 2.7


@pytest.mark.parametrize("method", ["likelihood", "spectral"])
def test_a_smooth_fit_does_not_narrow_the_range(method):
    """On Ω this kernel is much like a periodic one, which is above 1.4 at lag 0.8."""

    def mixture(lag):
        return np.exp(-(lag**2) / 0.02) + 0.7 * np.exp(-(lag**2) / 0.5)

    frame = simulate(lambda s, t: mixture(s - t), 1500, grid=None, window=0.3, points=(3, 6), noise=0.3)
    fit = wb.estimate(frame, method=method)
    least, most = fit.entry_range(0.1, 0.9)
    assert least < mixture(0.8) < 1.4 < most
    if method == "likelihood":
        low, high = fit.interval(0.1, 0.9)
        assert least < low < mixture(0.8) < high < most and high - low < 0.6 * (most - least)
        errors = (fit.covariance(GRID) - mixture(GRID[:, None] - GRID))[~fit.supported(GRID)] / 1.7
        assert np.sqrt(np.mean(errors**2)) < 0.25 and fit.choices["models"].get("periodic", 0) < 0.05


def test_noise_that_cannot_be_told_apart_decides_nothing():
    curves = drawn(np.array([[1, 0.5, 0.5], [0.5, 1, 0.9], [0.5, 0.9, 1]]), [[0, 1], [0, 2]], 6000)
    fit = wb.estimate(curves)
    assert fit.noise_variance == 0 and any("cannot be told apart" in note for note in fit.notes)
    assert fit.entry_range(1, 2) == pytest.approx((-0.5, 1), abs=0.2)
    observed = pd.DataFrame(curves).cov().to_numpy()
    assert np.allclose(fit.covariance([0, 1, 2]), np.where(np.isnan(observed), 0.25, observed), atol=0.05)


def test_visits_that_scatter_about_a_schedule_show_no_more():
    curves = drawn(np.array([[1, 0.5, 0.5], [0.5, 1, 0.9], [0.5, 0.9, 1]]), [[0, 1], [0, 2]], 6000)
    times = np.arange(3) + np.random.default_rng(0).uniform(-0.1, 0.1, curves.shape)
    fit = wb.estimate(curves, times=times)
    assert fit.entry_range(1, 2) == pytest.approx((-0.5, 1), abs=0.2) and "were moved" in fit.notes[0]


def test_the_canonical_completion_has_an_inverse_that_vanishes_off_omega():
    frame = simulate(lambda s, t: exponential(s, t) + 1, 200, grid=GRID)
    fit, blended = (wb.estimate(frame, completion=name) for name in ("canonical", "models"))
    supported, precision = fit.supported(GRID), np.linalg.inv(fit.covariance(GRID))
    assert abs(precision[~supported]).max() < 1e-5 * precision.max()
    assert np.allclose(fit.covariance(GRID)[supported], blended.covariance(GRID)[supported])
    assert abs(fit.matrix[0, -1] - blended.matrix[0, -1]) > 0.01


@pytest.mark.parametrize("smoothing", ["pairwise", "local-linear"])
def test_a_spectral_fit_supports_no_time_that_nobody_was_seen_at(smoothing):
    fit = wb.estimate(simulate(exponential, 100, grid=6, window=1), method="spectral", smoothing=smoothing)
    assert fit.supported([0.2, 0.3, 0.4, 0.5]).diagonal().tolist() == [True, False, True, False]
