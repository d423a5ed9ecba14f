"""Timings of estimation, simulation and prediction, and of `workbench estimate`."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import accuracy_cases as cases
from benchmarks.harness import Row, measure, measure_command
from workbench import estimation
from workbench.estimation import estimate, simulate

KERNEL = cases.KERNELS["jump"]  # outside the models, so that every stage of the default runs
SPARSE = {"grid": None, "points": (3, 6), "noise": 0.2}
GRID = np.linspace(0, 1, 41)


def rows() -> Iterator[Row]:
    yield from _fits()
    yield from _questions()
    yield from _study_features()
    yield from _arrays()
    yield from _commands()


def _fits() -> Iterator[Row]:
    if (cases.SHARED / "accuracy").is_dir():
        costs = [measure(partial(estimate, case.samples[0]), 1, memory=False) for case in cases.recorded(1)]
        slowest = max(costs, key=lambda cost: cost.seconds)
        yield Row("estimate", "the slowest of the 12 accuracy cases", slowest, target="1 s")
    for subjects in (30, 300, 3000):
        frame = simulate(KERNEL, subjects, **SPARSE)
        for method in ("likelihood", "spectral"):
            yield Row(
                f"estimate, {method}",
                f"{subjects:,} sparse",
                measure(partial(estimate, frame, method=method)),
            )
    dense = simulate(KERNEL, 2000)
    spectral = measure(partial(estimate, dense, method="spectral"))
    pivoted = measure(lambda: dense.pivot(index="id", columns="time", values="value").cov())
    yield Row("estimate, spectral", "2,000 dense", spectral, "pandas pivot and cov, on Ω only", pivoted)
    long = simulate(KERNEL, 20, grid=3000, window=1, noise=0.1)
    yield Row("estimate", "20 curves of 3,000 points", measure(partial(estimate, long)), target="10 s")


def _questions() -> Iterator[Row]:
    for subjects in (30, 300, 3000):
        fit = estimate(simulate(KERNEL, subjects, grid=41, points=(3, 6), noise=0.2))
        size = f"{subjects:,} sparse"
        loop = measure(partial(_predict_one_by_one, fit))
        yield Row("Fit.curves", size, measure(partial(fit.curves, GRID)), "a NumPy solve a subject", loop)
        # A copy has not worked out its sampling error or any range yet.
        yield Row(
            "Fit.interval, with its range", size, measure(lambda fit=fit: replace(fit).interval(0.1, 0.9))
        )
        yield Row("Fit.scores", size, measure(fit.scores))
    for count in (10, 100, 1000):
        times = np.linspace(0, 1, count)
        yield Row("Fit.covariance", f"{count:,} times", measure(partial(fit.covariance, times)))
        yield Row("Fit.predict", f"{count:,} visits", measure(partial(fit.predict, times, np.sin(times))))
    with tempfile.TemporaryDirectory() as folder:
        yield Row("Fit.save", "41 nodes", measure(partial(fit.save, f"{folder}/fit.json")))
        yield Row("load_fit", "41 nodes", measure(partial(estimation.load_fit, f"{folder}/fit.json")))
    for nodes in (11, 41):
        fit = estimate(simulate(KERNEL, grid=nodes), method="spectral")
        yield Row("Fit.cross_check", f"{nodes} nodes, 50 digits", measure(fit.cross_check, memory=False))
    yield Row("Fit.bootstrap, spectral", "100 resamples of 200 dense", measure(fit.bootstrap))


def _study(subjects: int) -> pd.DataFrame:
    frame = simulate(cases.KERNELS["exponential"], subjects, **SPARSE)
    return frame.assign(arm=frame["id"] % 2, age=frame["id"] % 37)


def _study_features() -> Iterator[Row]:
    """Each against the plain fit of the same study, without even the search for outliers."""
    for subjects in (300, 3000):
        frame, size = _study(subjects), f"{subjects:,} sparse"
        plain, fit = measure(partial(estimate, frame, robust=False), 1, memory=False), estimate(frame)
        spoilt = frame.assign(value=frame["value"] + 8 * (frame.index % 50 == 0))
        tasks = {
            "estimate": partial(estimate, frame),
            "estimate, 2% outliers": partial(estimate, spoilt),
            "estimate, two covariates": partial(estimate, frame, covariates=["arm", "age"]),
            "estimate, skewed": partial(estimate, frame.assign(value=np.exp(frame["value"]))),
            "estimate, canonical": partial(estimate, frame, completion="canonical"),
            "compare_groups": partial(estimation.compare_groups, frame, "arm"),
            "Fit.validate": fit.validate,
            "Fit.predict_subjects": partial(fit.predict_subjects, frame),
        }
        for name, task in tasks.items():
            yield Row(name, size, measure(task, 1, memory=False), "estimate, robust=False", plain)


def _predict_one_by_one(fit: estimation.Fit) -> None:
    covariance, mean = fit.covariance(GRID), fit.mean(GRID)
    for subject in range(len(fit.fragments.ids)):
        times, values = fit.fragments.of(subject)
        seen = np.searchsorted(GRID, times)
        block = covariance[np.ix_(seen, seen)] + fit.noise_variance * np.eye(len(seen))
        weights = np.linalg.solve(block, covariance[seen])
        (
            mean + (values - mean[seen]) @ weights,
            covariance.diagonal() - (weights * covariance[seen]).sum(axis=0),
        )


def _arrays() -> Iterator[Row]:
    for subjects in (30, 300, 3000):
        ours = measure(partial(simulate, np.minimum, subjects, **SPARSE))
        loop = measure(partial(_draw_one_by_one, subjects))
        yield Row("simulate", f"{subjects:,} sparse", ours, "multivariate_normal a subject", loop)
    for size in (10, 100, 1000):
        grid = np.linspace(0.1, 1, size)
        curves = np.random.default_rng(0).standard_normal((500, size)).cumsum(axis=1)
        cut = partial(estimation.cut_fragments, curves, grid)
        yield Row("cut_fragments", f"500 × {size:,}", measure(cut))
        padded = cut().pivot(index="id", columns="time", values="value").to_numpy()
        ours, peer = (
            measure(partial(estimation.pairwise_covariance, padded)),
            measure(pd.DataFrame(padded).cov),
        )
        yield Row("pairwise_covariance", f"500 × {size:,}", ours, "pandas cov", peer)
        cover = [(step * size // 10, (step + 4) * size // 10 - 1) for step in range(7)]
        complete = partial(estimation.truncated_completion, np.minimum.outer(grid, grid), cover)
        yield Row("truncated_completion", f"{size:,} nodes, 7 intervals", measure(complete))


def _draw_one_by_one(subjects: int) -> None:
    random = np.random.default_rng(0)
    for _ in range(subjects):
        times = random.random(random.integers(3, 7))
        random.multivariate_normal(0 * times, np.minimum.outer(times, times))


def _commands() -> Iterator[Row]:
    inputs = {
        "300 sparse": (partial(simulate, KERNEL, 300, **SPARSE), ""),
        "3,000 sparse": (partial(simulate, KERNEL, 3000, **SPARSE), ""),
        "20 curves of 3,000 points": (partial(simulate, KERNEL, 20, grid=3000, window=1, noise=0.1), "10 s"),
        "a million measurements, dense": (partial(simulate, KERNEL, 62_000), "30 s, 2 GB"),
        "a million measurements, sparse": (partial(simulate, np.minimum, 223_000, **SPARSE), "30 s, 2 GB"),
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size, (make, target) in inputs.items():
            make().to_csv(folder / "data.csv", index=False, float_format="%.6f")
            cost = measure_command("estimate", folder / "data.csv", "-o", folder / "out")
            yield Row("workbench estimate -o", size, cost, target=target)
            if not target:
                stored, curves = folder / "out" / "fit.json", folder / "curves.csv"
                yield Row(
                    "workbench predict -o",
                    size,
                    measure_command("predict", stored, folder / "data.csv", "-o", curves),
                )
