from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.estimation import simulate
from workbench.estimation.data.tables import from_table
from workbench.estimation.spectral.smoothing import smooth_products

GRID = np.linspace(0, 1, 21)
KERNELS = [np.minimum, lambda s, t: np.exp(-3 * abs(s - t)), lambda s, t: np.exp(-4 * (s - t) ** 2)]


def spectral(data=None, **options):
    return wb.estimate(data, method="spectral", **options)


def test_on_its_cover_the_fit_is_the_pairwise_covariance():
    frame = simulate(np.minimum, 150, grid=GRID)
    fit = spectral(frame)
    wide = frame.pivot(index="id", columns="time", values="value")
    inside = fit.supported(GRID)
    assert fit.choices["smoothing"] == "pairwise" and 0.3 < inside.mean() < 0.7
    assert np.allclose(fit.covariance(GRID)[inside], wide.cov().to_numpy()[inside])
    assert np.allclose(fit.mean(GRID), wide.mean())
    values = np.linalg.eigvalsh(fit.covariance(GRID))
    assert fit.indefiniteness == pytest.approx(np.linalg.norm(values[values < 0]) / np.linalg.norm(values))


def test_the_exact_covariance_and_full_ranks_give_the_exact_completion():
    truth = 1 - abs(GRID[:, None] - GRID)
    fit = spectral(partial=truth, times=GRID, cover="0:3/5, 2/5:1", ranks="full")
    assert fit.covariance([0.2, 0.9])[0, 1] == pytest.approx(11 / 30, abs=1e-12)
    assert fit.indefiniteness == 0


def test_one_triangle_of_a_band_is_enough_and_finds_its_own_cover():
    times = GRID[1:] ** 2
    truth = np.minimum.outer(times, times)
    lag = np.subtract.outer(range(20), range(20))
    fit = spectral(partial=np.where((lag >= 0) & (lag <= 6), truth, np.nan), times=times, ranks="full")
    assert np.allclose(fit.covariance(times), truth)


def test_the_smoother_is_weighted_least_squares_on_off_diagonal_products():
    frame = simulate(np.minimum, 40, grid=None, points=(1, 5), noise=0.3)
    pairs = frame.merge(frame, on="id").query("time_x != time_y")
    offsets = pairs[["time_x", "time_y"]].to_numpy() - [0.4, 0.55]
    roots = np.exp(-(offsets**2).sum(axis=1) / (4 * 0.1**2))
    design = np.column_stack([np.ones(len(pairs)), offsets]) * roots[:, None]
    expected = np.linalg.lstsq(design, pairs["value_x"] * pairs["value_y"] * roots)[0][0]
    fragments = from_table(frame, "id", "time", "value")
    assert smooth_products(fragments, fragments.values, GRID, 0.1)[8, 11] == pytest.approx(expected, rel=1e-6)


def test_sparse_data_are_smoothed_and_the_noise_is_set_apart():
    fit = spectral(simulate(lambda s, t: 1 + s * t, 4000, grid=None, points=4, noise=0.5))
    assert fit.choices["smoothing"] == "local-linear"
    assert fit.noise_variance == pytest.approx(0.25, abs=0.04)
    assert abs(fit.covariance(GRID) - 1 - np.outer(GRID, GRID)).mean() < 0.15


@given(
    kernel=st.sampled_from(KERNELS),
    steps=st.lists(st.floats(0.2, 1), min_size=6, max_size=12),
    truncation=st.sampled_from([{"ranks": 1}, {"ranks": 3}, {"ranks": "full"}, {"fraction": 0.9}]),
    level=st.sampled_from([0, 1e3]),
    seed=st.integers(0, 10**6),
)
def test_floating_point_stays_within_the_tolerance_of_mpmath(kernel, steps, truncation, level, seed):
    grid = np.cumsum(steps) / sum(steps)
    frame = simulate(kernel, 40, grid=grid, window=0.6, mean=lambda t: level + t, seed=seed)
    check = spectral(frame, smoothing="pairwise", **truncation).cross_check(digits=40)
    assert check.start == "measurements" and check.difference <= check.tolerance
    if truncation == {"ranks": 1}:
        assert check.tolerance < 1e-6


def test_the_cross_check_notices_a_wrong_entry():
    fit = spectral(simulate(np.minimum, 80, grid=11), ranks=1)
    assert fit.cross_check(30).agrees
    assert not replace(fit, matrix=fit.matrix + 1e-8 * np.eye(11)[::-1]).cross_check(30).agrees


def test_the_cross_check_does_not_vouch_for_ranks_at_the_level_of_rounding():
    truth = np.exp(-((GRID[:, None] - GRID) ** 2))
    assert not spectral(partial=truth, times=GRID, cover="0:0.7, 0.3:1", ranks="full").cross_check().agrees


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cover": "0:0.8, 0.6:1"}, "no estimate"),
        ({"cover": "0:0.3, 0.2:0.5"}, "leaves out the time 0.55"),
        ({"smoothing": "splines"}, "pairwise"),
        ({"bandwidth": -1}, "above 0"),
        ({"partial": np.eye(3)}, "3 rows"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(wb.InputError, match=message):
        spectral(simulate(np.minimum, 100, grid=GRID), **options)
