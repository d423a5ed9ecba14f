"""The figures of docs/accuracy.md: `python -m benchmarks.accuracy [SECTION ...]`."""

import sys
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks import accuracy_cases as cases
from workbench.estimation import cut_fragments, estimate, pairwise_covariance, relative_error, simulate

METHODS = ("likelihood", "spectral")
# Choices in the default method were made on seeds 0 to 2, so the figures come from another.
SEED = 3
LONG_FILES = {
    "spnbmd": ("idnum", "age", "spnbmd"),
    "cd4_long": ("id", "month", "cd4"),
    "content_long": ("id", "agedays", "zlen"),
}


def errors(listed: Iterable[cases.Case]) -> pd.DataFrame:
    def error(case: cases.Case, method: str) -> float:
        fits = (estimate(sample, method=method) for sample in case.samples)
        return float(np.median([relative_error(fit.covariance(case.grid), case.truth) for fit in fits]))

    return pd.DataFrame({case.name: {method: error(case, method) for method in METHODS} for case in listed}).T


def recorded() -> pd.DataFrame:
    table = errors(cases.recorded())
    peers = pd.read_csv(cases.SHARED / "accuracy" / "peers.csv", index_col="case")
    table["mcfda-SP"], table["best package"] = peers["mcfda-SP"], peers.min(axis=1)
    table.loc["geometric mean"] = gmean(table)
    return table


def whole_curves() -> pd.DataFrame:
    """For the recorded real cases: the error of the sample covariance, had every subject been seen throughout."""
    random, table = np.random.default_rng(SEED), {}
    for name in ("adelaide_demand", "tecator"):
        curves = pd.read_csv(cases.SHARED / "data" / f"{name}_wide.csv").to_numpy()
        for design in ("dense", "sparse"):
            drawn = (random.choice(curves, cases.DESIGNS[design]["subjects"]) for _ in range(500))
            found = [relative_error(np.cov(sample.T), np.cov(curves.T)) for sample in drawn]
            table[f"{name}-{design}"] = {"whole curves": np.median(found)}
    return pd.DataFrame(table).T


def further() -> pd.DataFrame:
    table = errors(cases.further(tuple(cases.DESIGNS), seed=SEED))
    table.index = pd.MultiIndex.from_tuples(name.split("-") for name in table.index)
    default, spectral = (table[method].unstack().loc[[*cases.KERNELS, *cases.CURVES]] for method in METHODS)
    summary = {"geometric mean": gmean(default), "the same, spectral": gmean(spectral)}
    summary["worst ratio to spectral"] = (default / spectral).max().to_numpy()
    return pd.concat([default, pd.DataFrame(summary, index=default.columns).T])[list(cases.DESIGNS)]


def consistency() -> pd.DataFrame:
    grid, table = np.linspace(0, 1, 41), {}
    for name in ("jump", "ripple"):
        truth = cases.KERNELS[name](grid[:, None], grid)
        for subjects in (300, 3_000, 30_000):
            found = []
            for index in range(5):
                sample = simulate(truth, subjects, grid=grid, mean=np.sin, seed=(SEED, index))
                pairwise, counts = pairwise_covariance(
                    sample.pivot(index="id", columns="time", values="value")
                )
                matrices = (estimate(sample).covariance(grid), pairwise)
                found.append([relative_error(matrix, truth, counts >= subjects / 30) for matrix in matrices])
            table[f"{name}, {subjects:,}"] = np.median(found, axis=0)
    return pd.DataFrame(table, index=["likelihood", "pairwise"]).T


def held_out() -> pd.DataFrame:
    table = {}
    for name, trials in _real_trials():
        misses: dict[str, list[float]] = {"likelihood": [], "spectral": [], "mean alone": []}
        covered = []
        for training, subjects in trials:
            fits = {method: estimate(training, method=method) for method in METHODS}
            for times, values, at, truth in subjects:
                predicted = {method: fit.predict(times, values, at) for method, fit in fits.items()}
                for method in METHODS:
                    misses[method].extend(predicted[method].mean - truth)
                default = fits["likelihood"]
                misses["mean alone"].extend(default.mean(at) - truth)
                low, high = predicted["likelihood"].band(measurement=True)
                covered.extend((low <= truth) & (truth <= high))
        table[name] = {method: np.sqrt(np.mean(np.square(miss))) for method, miss in misses.items()}
        table[name]["coverage"] = np.mean(covered)
    return pd.DataFrame(table).T


def _real_trials() -> Iterator[tuple[str, list]]:
    """Five folds of subjects. A test subject's later half, or all of its curve off the window, is hidden."""
    random = np.random.default_rng(SEED)
    for name, columns in LONG_FILES.items():
        frame = pd.read_csv(cases.SHARED / "data" / f"{name}.csv")[list(columns)].dropna()
        frame = frame.set_axis(["id", "time", "value"], axis=1).sort_values("time")
        fold, trials = random.permutation(frame["id"].nunique())[pd.factorize(frame["id"])[0]] % 5, []
        for index in range(5):
            subjects = []
            for _, rows in frame[fold == index].groupby("id"):
                seen, hidden = np.array_split(rows[["time", "value"]].to_numpy(), 2)
                subjects += [(*seen.T, *hidden.T)] * (len(hidden) > 0)
            trials.append((frame[fold != index], subjects))
        yield name, trials
    for name in (*cases.CURVES, "adelaide_demand", "tecator"):
        curves = random.permutation(cases.curves_of(name))[:400]
        grid, trials = np.linspace(0, 1, curves.shape[1]), []
        fragments = cut_fragments(curves, grid, seed=SEED)
        for index in range(5):
            subjects = []
            for id, rows in fragments[fragments["id"] % 5 == index].groupby("id"):
                hidden = ~np.isin(grid, rows["time"])
                subjects.append((rows["time"], rows["value"], grid[hidden], curves[id - 1, hidden]))
            trials.append((fragments[fragments["id"] % 5 != index], subjects))
        yield name, trials


def coverage() -> pd.DataFrame:
    grid, table = np.linspace(0, 1, 41), {}
    for name, kernel in cases.KERNELS.items():
        unit, shares = np.sqrt(kernel(grid, grid).mean()), {}
        for design in ("dense", "sparse", "few"):
            options = cases.DESIGNS[design] | {"noise": cases.DESIGNS[design].get("noise", 0) * unit}
            fitted, covered = options.pop("subjects"), []
            for index in range(5):
                whole = simulate(kernel, fitted + 100, window=1, mean=np.sin, seed=(SEED, index))
                curves = whole["value"].to_numpy().reshape(-1, len(grid))
                fragments = cut_fragments(curves, grid, **options, seed=(SEED, index, 1))
                fit = estimate(fragments[fragments["id"] <= fitted])
                for id, rows in fragments[fragments["id"] > fitted].groupby("id"):
                    hidden = ~np.isin(grid, rows["time"])
                    low, high = fit.predict(rows["time"], rows["value"], grid[hidden]).band(0.95)
                    covered.extend((low <= curves[id - 1, hidden]) & (curves[id - 1, hidden] <= high))
            shares[design] = np.mean(covered)
        table[name] = shares
    found = pd.DataFrame(table).T
    found.loc["mean"] = found.mean()
    return found


def markdown(table: pd.DataFrame) -> str:
    rows = [["", *table.columns], ["---"] * (table.shape[1] + 1)]
    rows += [[name, *(f"{number:.3g}" for number in row)] for name, row in table.iterrows()]
    return "\n".join("| " + " | ".join(row) + " |" for row in rows)


if __name__ == "__main__":
    sections = {
        section.__name__: section
        for section in (recorded, whole_curves, further, consistency, held_out, coverage)
    }
    for chosen in sys.argv[1:] or sections:
        print(f"## {chosen}\n\n{markdown(sections[chosen]())}\n", flush=True)
