import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.recovery import processes as p

OTHERS = {
    "exponential": (p.exponential(200), 20),
    "bridge": (p.bridge(200), 20),
    "second order": (p.windowed(200, 1), 20),
    "short window": (p.windowed(200, 0.3), 20),
    "window off the cells": (p.windowed(150, 0.38), 14),
    "seasonal": (p.autoregressive(200, {1: 0.6, 60: 0.3}), 20),
    "periodic": (p.periodic(120), 12),
    "mirrored": (p.mirrored(200), 20),
    "a point a cell": (p.autoregressive(30, {1: 1.2, 2: -0.5}), 30),
}


def mean_f1(covariance, cells, curves, truth=None):
    truth = p.pattern(covariance, cells) if truth is None else truth
    graphs = [wb.recover_graph(p.draw(covariance, curves, seed), cells) for seed in range(3)]
    return np.mean([p.f1(found.adjacency, truth) for found in graphs])


@pytest.mark.parametrize(("curves", "target"), [(100, 0.85), (400, 0.95)])
def test_accuracy_on_the_standard_processes(curves, target):
    standard = p.brownian(200), p.windowed(200), p.tent(200)
    assert np.mean([mean_f1(covariance, 20, curves) for covariance in standard]) >= target


@pytest.mark.parametrize("name", OTHERS)
def test_accuracy_on_other_processes(name):
    assert mean_f1(*OTHERS[name], curves=100) >= 0.93


def test_measurement_noise_does_not_hide_a_line():
    clean = p.windowed(200)
    assert mean_f1(clean + 1e-6 * np.eye(200), 20, 400, p.pattern(clean, 20)) >= 0.9


def test_heavy_tailed_steps_still_make_a_chain():
    curves = np.random.default_rng(0).standard_t(3, (100, 200)).cumsum(axis=1)
    assert np.array_equal(wb.recover_graph(curves, 20).adjacency, p.band(20))


def serially_dependent(generator, shape):
    return np.linalg.cholesky(p.exponential(shape[0], shape[0] / 3)) @ generator.standard_normal(shape)


@pytest.mark.parametrize(
    "noise",
    [
        lambda generator, shape: generator.standard_normal(shape),
        lambda generator, shape: generator.standard_t(3, shape),
        lambda generator, shape: generator.standard_normal(shape) * generator.gamma(2, size=(shape[0], 1)),
        serially_dependent,
        lambda generator, shape: generator.choice(generator.standard_normal(shape), shape[0]),
    ],
)
@pytest.mark.parametrize("shape", [(30, 100), (300, 60)])
def test_white_noise_has_no_edges(noise, shape):
    graphs = [wb.recover_graph(noise(np.random.default_rng(seed), shape), 10) for seed in range(10)]
    assert sum(found.graph.number_of_edges() > 0 for found in graphs) <= 1


@pytest.mark.parametrize("curves", [100, 1000])
@pytest.mark.parametrize(
    "edges", [[(0, 3), (3, 6), (1, 5), (2, 7), (4, 5)], [(0, 2), (2, 4), (5, 7), (1, 6)]]
)
def test_lines_do_not_run_on_from_one_channel_into_the_next(edges, curves):
    covariance, truth = p.channels(edges)
    graphs = [wb.recover_graph(p.draw(covariance, curves, seed), 8) for seed in range(10)]
    assert sum(np.array_equal(found.adjacency, truth) for found in graphs) >= 9


def test_independent_smooth_channels_are_not_joined():
    covariance = np.kron(np.eye(6), p.exponential(10, 1))
    graphs = [wb.recover_graph(p.draw(covariance, 100, seed), 6) for seed in range(10)]
    assert sum(found.graph.number_of_edges() for found in graphs) <= 1


def test_neighbours_that_a_third_point_explains_are_not_joined():
    steps = np.random.default_rng(0).standard_normal((2000, 8))
    steps[:, 1:] += 2 * steps[:, :1]
    assert list(wb.recover_graph(steps).graph.edges) == [(0, point) for point in range(1, 8)]


@pytest.mark.parametrize("study", ["life_expectancy", "sleep", "orthodont", "milk"])
def test_neighbours_are_joined_in_real_studies(shared, study):
    found = wb.recover_graph(pd.read_csv(shared / "data" / "longitudinal" / f"{study}.csv"))
    assert found.adjacency.diagonal(1).all()


def test_many_points_need_no_matrix_of_all_pairs():
    curves = np.random.default_rng(0).standard_normal((60, 3000)).cumsum(axis=1)
    wb.recover_graph(curves[:, :50]).rebuild()
    tracemalloc.start()
    found = wb.recover_graph(curves)
    assert found.follow_up < 400 and found.rebuild().distance < 1e-6 and found.norms.all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000**2 * 8


def test_norms_of_few_curves_match_the_formula():
    curves, times = p.draw(p.tent(60), 9), np.arange(60.0) ** 1.2
    curves[:, 7] = 0
    found = wb.recover_graph(curves, times=times, breakpoints=[5, 80], ridge=1e-3, threshold=1)
    parts = np.split(np.arange(60), np.searchsorted(times, [5, 80]))
    weights = np.gradient(times) / np.gradient(times).mean()
    assert np.allclose(
        found.norms, p.whole_matrix_formula(np.cov(curves.T), parts, 1e-3, weights)[2], rtol=1e-8
    )


def test_the_result_is_consistent_and_reports_its_choices():
    found = wb.recover_graph(p.draw(p.tent(100), 60), cells=10)
    assert found.method == "tests" and found.ridge > 0 and found.threshold > 0 and found.curves == 60
    assert np.array_equal(found.adjacency, found.scores > found.threshold)
    assert np.array_equal(found.scores, found.scores.T) and found.adjacency.diagonal().all()
    assert np.allclose(found.confidence, 1 - 10**-found.scores)
    assert set(found.graph.edges) == set(map(tuple, np.argwhere(np.triu(found.adjacency, 1))))
    assert np.allclose(pickle.loads(pickle.dumps(found)).norms, found.norms)


def test_units_means_and_the_order_of_curves_and_columns_do_not_matter():
    curves, generator = p.draw(p.windowed(100), 80), np.random.default_rng(1)
    found = wb.recover_graph(curves, 10)
    columns = generator.permutation(100)
    changed = (1e7 * curves * (1 + p.grid(100)) + 1e6)[generator.permutation(80)][:, columns]
    again = wb.recover_graph(changed, 10, times=1990 + columns / 12)
    assert np.array_equal(again.adjacency, found.adjacency)
    assert np.allclose(again.confidence, found.confidence, atol=1e-3)


def test_points_and_cells_of_zero_variance_are_left_out():
    curves = np.c_[np.full((50, 10), 0.1), p.draw(p.brownian(40), 50)]
    curves[:, 25] = 7
    found = wb.recover_graph(curves, 5)
    assert list(found.graph.edges) == [(1, 2), (2, 3), (3, 4)]
    assert "11 of the 50 points have zero variance" in found.notes[0]
    assert np.isfinite(found.norms).all()


@pytest.mark.parametrize("decimals", [None, 5])
def test_rounding_errors_in_analytic_curves_are_not_drawn(decimals):
    waves = np.cos(np.outer([0, 1, 2, 3], 2 * p.grid(100)))
    curves = np.random.default_rng(0).standard_normal((300, 4)) @ waves
    found = wb.recover_graph(curves.round(decimals) if decimals else curves, 10)
    assert np.array_equal(found.adjacency, p.band(10)) and found.depends_on_ridge


def test_a_ridge_and_a_threshold_give_the_published_estimator():
    curves, times = p.draw(p.tent(30), 20), np.arange(30.0) ** 1.3
    found = wb.recover_graph(curves, times=times, breakpoints=[20, 50], ridge=0.01, threshold=8)
    parts = [np.flatnonzero((low <= times) & (times < high)) for low, high in [(0, 20), (20, 50), (50, 99)]]
    weights = np.gradient(times) / np.gradient(times).mean()
    norms = p.whole_matrix_formula(np.cov(curves.T), parts, 0.01, weights)[2]
    assert found.method == "published" and np.allclose(found.scores, norms, rtol=1e-8)
    assert np.array_equal(found.adjacency, (norms > 8) | np.eye(3, dtype=bool))


def test_the_setting_that_is_left_out_is_chosen():
    curves = p.draw(p.exponential(60), 400)
    assert np.array_equal(wb.recover_graph(curves, 10, ridge=1e-3).adjacency, p.band(10))
    assert wb.recover_graph(curves, 10, threshold=5).ridge == wb.recover_graph(curves, 10).ridge


@pytest.mark.parametrize("count", [30, 200])
def test_the_ridge_is_near_the_best_for_new_curves(count):
    covariance = p.brownian(60)
    curves = p.draw(covariance, count)

    def loss(ridge):
        fitted = np.cov(curves.T) + ridge * np.eye(60)
        return np.linalg.slogdet(fitted)[1] + np.trace(np.linalg.solve(fitted, covariance))

    best = min(np.geomspace(1e-6, 1, 61), key=loss)
    assert best / 2 < wb.recover_graph(curves, 6).ridge < best * 2


def test_several_resolutions_and_threads_agree_with_single_calls():
    curves = p.draw(p.windowed(60), 100)
    with ThreadPoolExecutor(2) as pool:
        singles = list(pool.map(lambda cells: wb.recover_graph(curves, cells), [4, 12]))
    for one, single in zip(wb.recover_graph(curves, [4, 12]), singles, strict=True):
        assert np.array_equal(one.scores, single.scores)


@pytest.mark.parametrize("shape", [(4, 1), (4, 2), (5, 3), (4, 50), (9, 7)])
def test_the_smallest_inputs_give_a_result(shape):
    found = wb.recover_graph(np.random.default_rng(0).standard_normal(shape))
    assert np.isfinite(found.scores).all() and found.graph.number_of_edges() == 0


GOOD = p.draw(p.brownian(6), 8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"curves": GOOD, "cells": 7}, "more cells"),
        ({"curves": GOOD, "cells": 2.5}, "whole number"),
        ({"curves": GOOD[0]}, "single curve"),
        ({"curves": GOOD[:1]}, "single curve"),
        ({"curves": GOOD[:3]}, "too few"),
        ({"curves": np.where(np.eye(8, 6), np.nan, GOOD)}, "support no pair"),
        ({"curves": np.ma.masked_greater(GOOD, 0), "ridge": 1}, "gaps"),
        ({"curves": GOOD * np.inf}, "infinite"),
        ({"curves": GOOD * 1e200}, "unit"),
        ({"curves": GOOD * 1j}, "real numbers"),
        ({"curves": [[1, 2], [3]]}, "one length"),
        ({"curves": np.ones((5, 4))}, "zero variance"),
        ({"curves": GOOD, "times": [1, 2, 2, 3, 4, 5]}, "twice"),
        ({"curves": GOOD, "times": [1, 2]}, "6 finite"),
        ({"curves": GOOD, "breakpoints": [1.2, 1.4]}, "no grid point"),
        ({"curves": GOOD, "breakpoints": [3, 1]}, "increasing"),
        ({"curves": GOOD, "breakpoints": [3], "cells": 2}, "not both"),
        ({"curves": GOOD, "ridge": -1}, "ridge"),
        ({"curves": GOOD[:4], "ridge": 0}, "singular"),
        ({"curves": GOOD, "covariance": np.eye(6)}, "exactly one"),
        ({"curves": np.zeros((4, 10_001))}, "limit"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(wb.InputError, match=message):
        wb.recover_graph(**arguments)
