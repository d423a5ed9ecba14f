import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.estimation import cut_fragments, simulate
from workbench.estimation.data.surface import Surface

GRID = np.linspace(0, 1, 21)


def kernel(s, t):
    return np.exp(-2 * abs(s - t))


@pytest.fixture(scope="module")
def fit():
    return wb.estimate(simulate(kernel, 300, grid=GRID, noise=0.2, mean=np.sin))


def test_a_prediction_is_the_conditional_mean_and_variance(fit):
    times, values, at = np.array([0.31, 0.12, 0.33]), np.array([1.0, -0.5, 0.7]), np.array([0, 0.32, 0.9])
    joint = fit.covariance(np.r_[times, at])
    weights = np.linalg.solve(joint[:3, :3] + fit.noise_variance * np.eye(3), joint[:3, 3:])
    variance = (joint[3:, 3:] - joint[3:, :3] @ weights).diagonal()
    found = fit.predict([*times, 0.5], [*values, np.nan], at)
    assert np.allclose(found.mean, fit.mean(at) + (values - fit.mean(times)) @ weights)
    # The excess is the error of the estimated mean.
    excess = (found.sd / fit.choices["band_widening"]) ** 2 - variance
    assert (excess > 0).all() and (excess < 0.02).all()


def test_all_curves_at_once_are_the_single_predictions(fit):
    curves = fit.curves(GRID)
    assert np.allclose(curves.mean[17], fit.predict(*fit.fragments.of(17), GRID).mean)
    assert np.allclose(curves.sd[17], fit.predict(*fit.fragments.of(17), GRID).sd)
    assert np.allclose(fit.predict([], [], GRID).mean, fit.mean(GRID))


def test_thousands_of_visits_are_followed_closely(fit):
    times = np.linspace(0, 0.5, 5000)
    assert (
        abs(fit.predict(times, np.cos(4 * times), times[::500]).mean - np.cos(4 * times[::500])).max() < 0.05
    )


@pytest.mark.parametrize("design", [{}, {"points": (3, 6), "noise": 0.2}], ids=["dense", "sparse"])
def test_bands_cover_about_95_percent(design):
    whole = simulate(lambda s, t: np.maximum(0, 1 - abs(s - t)) + s * t, 900, grid=GRID, window=1)
    curves = whole["value"].to_numpy().reshape(900, -1)
    fragments, covered = cut_fragments(curves, GRID, **design), []
    fitted = wb.estimate(fragments[fragments["id"] <= 300])
    for id, rows in fragments[fragments["id"] > 300].groupby("id"):
        low, high = fitted.predict(rows["time"], rows["value"], GRID).band()
        covered.extend(((low <= curves[id - 1]) & (curves[id - 1] <= high))[~np.isin(GRID, rows["time"])])
    assert 0.92 < np.mean(covered) < 0.975


def test_support_counts_the_subjects_seen_at_both_times(fit):
    seen = np.zeros((300, 21), dtype=int)
    seen[fit.fragments.subject, np.searchsorted(GRID, fit.fragments.times)] = 1
    assert np.array_equal(fit.pair_counts(GRID), seen.T @ seen)


@pytest.mark.parametrize("grid", [None, 101])
def test_sparse_visits_support_a_band_as_wide_as_the_follow_up(grid):
    supported = wb.estimate(simulate(kernel, 200, grid=grid, points=4, window=0.3)).supported(GRID[1:-1])
    lag = abs(np.subtract.outer(range(19), range(19)))
    assert supported[lag <= 3].all() and not supported[lag >= 7].any()


def test_components_are_orthonormal_and_rebuild_the_covariance(fit):
    found = fit.components(len(fit.grid))
    products = np.trapezoid(found.functions[:, None] * found.functions, fit.grid)
    assert np.allclose(products, np.eye(len(products)))
    assert np.allclose(found.functions.T * found.variances @ found.functions, fit.covariance())
    assert 0.5 * found.variances[0] < fit.scores(1).var() < 1.1 * found.variances[0]


def test_the_bootstrap_finds_the_sampling_error_of_a_variance():
    fitted = wb.estimate(simulate(kernel, 200, grid=3, window=1), method="spectral")
    spread = fitted.bootstrap(200, at=[0.5], seed=1)
    assert spread.covariance.sd.item() == pytest.approx(np.sqrt(2 / 200), rel=0.3)
    assert spread.mean.sd.item() == pytest.approx(np.sqrt(1 / 200), rel=0.3)
    assert np.array_equal(fitted.bootstrap(3, seed=5).mean.sd, fitted.bootstrap(3, seed=5).mean.sd)


def test_between_nodes_brownian_motion_is_exact():
    grid, times = GRID**2, np.random.default_rng(0).random(50)
    surface = Surface(grid, np.minimum.outer(grid, grid), bridged=True)
    assert np.allclose(surface.on(times), np.minimum.outer(times, times))
    assert np.allclose(surface.between(times[:, None], times), np.minimum.outer(times, times))


def test_times_far_outside_the_data_are_refused(fit):
    with pytest.raises(wb.InputError, match="the time 12 is far outside"):
        fit.covariance([0.5, 12])


def test_score_errors_are_as_large_as_stated():
    curves = simulate(kernel, 500, grid=GRID, window=1)["value"].to_numpy().reshape(500, -1)
    fitted = wb.estimate(cut_fragments(curves, GRID, points=3, noise=0.2))
    truth = np.trapezoid((curves - fitted.mean(GRID))[:, None] * fitted.components(2, GRID).functions, GRID)
    assert np.std((fitted.scores(2) - truth) / fitted.score_sd(2), axis=0) == pytest.approx([1, 1], abs=0.2)


def test_the_bootstrap_finds_the_sampling_error_of_a_component():
    fitted = wb.estimate(simulate(np.minimum, 200, grid=11, window=1), method="spectral")
    spread, first = fitted.bootstrap(100, components=2), fitted.components(2)
    assert spread.component_variances.sd == pytest.approx(first.variances * np.sqrt(2 / 200), rel=0.3)
    assert (spread.component_functions.low <= first.functions + 1e-9).all()
    assert spread.component_functions.sd.max() < 0.3


def test_a_new_measurement_has_the_noise_in_its_band(fit):
    found = fit.predict([0.1], [1.0], [0.1, 0.8])
    low, high = found.band(0.9, measurement=True)
    assert (high - low) / 2 == pytest.approx(1.6448536 * np.sqrt(found.sd**2 + fit.noise_variance))


def test_new_subjects_are_predicted_as_single_ones(fit):
    table = pd.DataFrame({"id": ["b", "a", "b"], "time": [0.4, 0.1, 0.2], "value": [1.0, 2.0, 3.0]})
    found = fit.predict_subjects(table, GRID)
    assert found.ids.tolist() == ["a", "b"]
    assert np.allclose(found.mean[1], fit.predict([0.2, 0.4], [3, 1], GRID).mean)
