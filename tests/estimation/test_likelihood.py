from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean, multivariate_normal
from threadpoolctl import threadpool_info, threadpool_limits

import workbench as wb
from workbench.estimation import pairwise_covariance, relative_error, simulate
from workbench.estimation.data.tables import from_table
from workbench.estimation.likelihood import shapes, tuning
from workbench.estimation.likelihood.models import Features, Model
from workbench.estimation.likelihood.patterns import Patterns

GRID = np.linspace(0, 1, 41)


def exponential(s, t):
    return np.exp(-3 * abs(s - t))


def jump(s, t):
    return np.exp(-4 * (s - t) ** 2) + (s > 0.51) * (t > 0.51)


def ripple(s, t):
    return np.minimum(s, t) + 0.1 * np.sin(90 * s * s) * np.sin(90 * t * t)


def loaded(frame, grid):
    fragments = from_table(frame, "id", "time", "value")
    patterns = Patterns(fragments, grid)
    patterns.load(fragments.values, 0.0, np.zeros((len(grid),) * 2))
    return patterns


@pytest.mark.parametrize("points", [None, (1, 6)])
def test_the_batched_likelihood_is_the_sum_of_the_subjects_densities(points):
    frame = simulate(exponential, 60, points=points, noise=0.3)
    patterns = loaded(frame, GRID)
    covariance = patterns.at_pairs(exponential(GRID[:, None], GRID))
    expected = 0
    for _, rows in frame.groupby("id"):
        times = rows["time"].to_numpy()
        matrix = exponential(times[:, None], times) + 0.1 * np.eye(len(times))
        expected += multivariate_normal(cov=matrix).logpdf(rows["value"]) + len(times) * np.log(2 * np.pi) / 2
    at = patterns.evaluate(covariance, 0.1)
    # Each dummy visit that pads a pattern adds -1/2.
    dummies = sum(batch.weight @ (batch.share == 0).sum(axis=1) for batch in patterns.batches)
    assert at.log_likelihood + dummies / 2 == pytest.approx(expected)
    direction = np.random.default_rng(0).standard_normal(len(covariance))
    by_pair, by_noise = patterns.gradient(at)
    moved = patterns.evaluate(covariance + 1e-8 * direction, 0.1 + 1e-8).log_likelihood
    assert (moved - at.log_likelihood) / 1e-8 == pytest.approx(by_pair @ direction + by_noise, rel=1e-3)


@pytest.mark.parametrize(
    "model",
    [
        Model((shapes.MATERN52, shapes.POWERED), rank=2),
        Model((shapes.PERIODIC, shapes.ROUGH_WAVE, shapes.RATIONAL)),
        Model((shapes.FRACTIONAL, shapes.BRIDGE, shapes.INTEGRATED, shapes.LINES)),
        Model((), rank=3, basis="Fourier"),
    ],
    ids=lambda model: model.name,
)
def test_models_are_covariances_with_the_stated_derivatives(model):
    features, random = Features.everywhere(GRID), np.random.default_rng(0)
    parameters = model.centre + 0.3 * model.deviations * random.standard_normal(len(model.centre))
    assert np.linalg.eigvalsh(model.matrix(parameters, features))[0] > -1e-10
    step = 1e-5 * random.standard_normal(len(parameters))
    change = (
        model.covariance(parameters + step, features) - model.covariance(parameters - step, features)
    ) / 2
    assert np.allclose(
        model.jacobian(parameters, features) @ step[:-1], change, atol=1e-4 * abs(change).max()
    )


def test_the_recorded_cases_meet_the_target(shared):
    errors, peers = {}, pd.read_csv(shared / "accuracy" / "peers.csv", index_col="case")
    for case in peers.index:
        truth = np.loadtxt(shared / "accuracy" / case / "truth.csv", delimiter=",")
        fits = [wb.estimate(pd.read_csv(shared / "accuracy" / case / f"{index}.csv")) for index in range(5)]
        grid = np.linspace(0, 1, len(truth))
        errors[case] = np.median([relative_error(fit.covariance(grid), truth) for fit in fits])
    assert gmean(list(errors.values())) <= 0.009
    assert (pd.Series(errors) <= peers.min(axis=1)).all()


@pytest.mark.parametrize("kernel", [jump, ripple])
def test_with_many_fragments_it_matches_the_pairwise_covariance_on_omega(kernel):
    truth, ratios = kernel(GRID[:, None], GRID), []
    for seed in range(3):
        frame = simulate(kernel, 20_000, mean=np.sin, seed=seed)
        pairwise, counts = pairwise_covariance(frame.pivot(index="id", columns="time", values="value"))
        fit = wb.estimate(frame)
        ours, theirs = (
            relative_error(each, truth, counts > 500) for each in (fit.covariance(GRID), pairwise)
        )
        ratios.append(ours / theirs)
    assert gmean(ratios) < 1
    assert fit.choices["free_entries"] > 100 and fit.indefiniteness < 1e-12


def test_mean_noise_and_covariance_of_sparse_irregular_data():
    design, errors = {"grid": None, "points": (1, 6), "noise": 0.3, "mean": lambda t: 50 + np.sin(6 * t)}, []
    for seed in range(3):
        fit = wb.estimate(simulate(exponential, 1000, **design, seed=seed))
        assert fit.noise_variance == pytest.approx(0.09, rel=0.2)
        assert abs(fit.mean(GRID) - 50 - np.sin(6 * GRID)).max() < 0.25
        errors.append(relative_error(fit.covariance(GRID), exponential(GRID[:, None], GRID)))
    assert np.median(errors) < 0.01
    assert np.linalg.eigvalsh(fit.covariance(np.random.default_rng(0).uniform(-0.05, 1.05, 300)))[0] > -1e-10


def test_long_fragments_dealt_into_pieces_give_about_the_same_fit(monkeypatch):
    frame = simulate(exponential, 100, grid=21, window=0.7, points=12, noise=0.2)
    whole = wb.estimate(frame)
    monkeypatch.setattr(tuning, "AFFORDABLE_ENTRIES", 1)
    dealt = wb.estimate(frame)
    assert dealt.choices["independent_pieces"] == 200
    assert relative_error(dealt.covariance(), whole.covariance()) < 0.02


def test_threads_get_the_same_fit_and_leave_global_state_alone():
    frame = simulate(exponential, 40, grid=11)
    state = np.random.get_state()[1].copy()
    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        before = threadpool_info()
        first, second = pool.map(wb.estimate, [frame, frame])
        assert threadpool_info() == before
    assert np.array_equal(first.matrix, second.matrix) and np.array_equal(np.random.get_state()[1], state)


def test_progress_only_moves_forward():
    steps = []
    frame = simulate(jump, 200, grid=15).assign(group=lambda table: table["id"] % 2)
    wb.estimate(frame, by="group", progress=lambda done, total: steps.append(done / total))
    assert steps == sorted(steps) and steps[-1] == 1 and len(steps) > 6
