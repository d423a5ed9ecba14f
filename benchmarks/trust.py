"""Whether the default estimate can be trusted where its models fail: `python -m benchmarks.trust [SECTION ...]`.

These are the figures of docs/accuracy.md on mixtures, ranges, outliers, covariates, groups and real studies.
"""

import sys

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks import accuracy_cases as cases
from benchmarks.accuracy import markdown
from workbench.estimation import compare_groups, estimate, relative_error, simulate

# Choices in the default method were made on other seeds than these: of simulations, and of splits into folds.
SEED, FIRST_SPLIT = 4, 20
GRID = np.linspace(0, 1, 21)
SHORT_WINDOWS = {"grid": None, "window": 0.3, "points": (3, 6), "noise": 0.3}
PAIRS = [(0.1, 0.5), (0.25, 0.85), (0.05, 0.95)]
PAIR_ON_OMEGA = (0.45, 0.6)
STUDIES = cases.SHARED / "data" / "longitudinal"


def stationary(correlation):
    return lambda s, t: correlation(abs(s - t))


# The models hold the first two. No model holds the others.
MIXTURES = {
    "two Gaussians": stationary(lambda h: np.exp(-(h**2) / 0.02) + 0.7 * np.exp(-(h**2) / 0.5)),
    "Gaussian + constant": stationary(lambda h: np.exp(-(h**2) / 0.03) + 0.5),
    "three scales": stationary(lambda h: 0.4 * np.exp(-(h**2) / 0.005) + np.exp(-(h**2) / 0.05) + 0.6),
    "Gaussian + Brownian": lambda s, t: np.exp(-((s - t) ** 2) / 0.02) + np.minimum(s, t) + 0.2,
    "Matérn + lines": lambda s, t: cases.matern(2.5, 0.12)(s, t) + 0.4 + 0.8 * s * t,
    "tent + exponential": stationary(lambda h: np.maximum(0, 1 - h / 0.2) + 0.8 * np.exp(-h / 1.5)),
}
KINDS = {
    "Gaussian": stationary(lambda h: np.exp(-(h**2) / 0.2)),
    "Brownian": np.minimum,
    "cosine": stationary(lambda h: np.cos(2 * np.pi * h / 0.9)),
    "bumps": cases.KERNELS["bumps"],
    "periodic": cases.KERNELS["periodic"],
    "jump": cases.KERNELS["jump"],
}


def _correlation(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))


def _bounds(fit, kernel, pairs) -> list[list[float]]:
    """For each pair: whether the range holds the truth, whether the interval does, and their ratio of widths."""
    found = []
    for s, t in pairs:
        (least, most), (low, high), truth = fit.entry_range(s, t), fit.interval(s, t), kernel(s, t)
        found.append([least <= truth <= most, low <= truth <= high, (high - low) / (most - least)])
    return found


def mixtures(samples: int = 3, sizes: tuple[int, ...] = (1_500, 5_000)) -> pd.DataFrame:
    table = {}
    for number, (name, kernel) in enumerate(MIXTURES.items()):
        truth, row, bounds = _correlation(kernel(GRID[:, None], GRID)), {}, []
        for subjects in sizes:
            errors = []
            for index in range(samples):
                fit = estimate(simulate(kernel, subjects, **SHORT_WINDOWS, seed=(SEED, number, index)))
                gaps = (_correlation(fit.covariance(GRID)) - truth)[~fit.supported(GRID)]
                errors.append(np.sqrt(np.mean(gaps**2)))
                bounds += _bounds(fit, kernel, PAIRS)
            row[f"worst error, {subjects:,}"] = max(errors)
        table[name] = row | dict(zip(("range", "interval", "width"), np.mean(bounds, axis=0), strict=True))
    return pd.DataFrame(table).T


def ranges(samples: int = 4) -> pd.DataFrame:
    table = {}
    for number, (name, kernel) in enumerate(KINDS.items()):
        off, on = [], []
        for design in ("dense", "sparse"):
            options = cases.DESIGNS[design] | {"grid": 41 if design == "dense" else None}
            for index in range(samples):
                fit = estimate(simulate(kernel, **options, seed=(SEED, number, index)))
                off += _bounds(fit, kernel, PAIRS[1:])
                on += _bounds(fit, kernel, [PAIR_ON_OMEGA])
        table[name] = [*np.mean(off, axis=0), *np.mean(on, axis=0)[:2]]
    return pd.DataFrame(table, index=["range", "interval", "width", "range on Ω", "interval on Ω"]).T


def _spoilt(frame: pd.DataFrame, random: np.random.Generator) -> dict[str, pd.DataFrame]:
    one = np.arange(len(frame)) == random.integers(len(frame))
    shifts = (random.random(len(frame)) < 0.02) * random.choice([-8, 8], len(frame))
    spread = (frame["value"] - estimate(frame).mean(frame["time"])).std()
    return {
        "lost decimal point": frame.assign(value=frame["value"] * np.where(one, 100, 1)),
        "code of −99": frame.assign(value=frame["value"].mask(one, -99)),
        "mistyped time": frame.assign(time=frame["time"] * np.where(one, 10, 1)),
        "2% off by 8 sd": frame.assign(value=frame["value"] + spread * shifts),
    }


def outliers(samples: int = 3) -> pd.DataFrame:
    """The largest relative squared change of the covariance."""
    bone = pd.read_csv(cases.SHARED / "data" / "spnbmd.csv")[["idnum", "age", "spnbmd"]]
    sparse = {"grid": None, "points": (3, 6), "noise": 0.2, "mean": np.sin}
    sources = {
        "exponential, sparse": lambda seed: simulate(cases.KERNELS["exponential"], 300, **sparse, seed=seed),
        "Gaussian, sparse": lambda seed: simulate(KINDS["Gaussian"], 300, **sparse, seed=seed),
        "Brownian, dense": lambda seed: simulate(np.minimum, 200, seed=seed),
        "bone density": lambda seed: bone.set_axis(["id", "time", "value"], axis=1),
    }
    table = {}
    for name, source in sources.items():
        changes = []
        for index in range(samples):
            frame = source((SEED, index))
            clean = estimate(frame)
            grid = np.linspace(*np.quantile(frame["time"], [0, 1]), 30)
            fits = {"robust=False, clean": estimate(frame, robust=False)}
            fits |= {
                fault: estimate(bad)
                for fault, bad in _spoilt(frame, np.random.default_rng((SEED, index))).items()
            }
            changes.append(
                {
                    fault: relative_error(fit.covariance(grid), clean.covariance(grid))
                    for fault, fit in fits.items()
                }
            )
        table[name] = pd.DataFrame(changes).max()
    return pd.DataFrame(table).T


def covariates(samples: int = 40) -> pd.DataFrame:
    """The coverage of the bands of effects, and the share of tests that reject at 5%."""
    covered, rejected = [], {}
    for index in range(samples):
        frame = simulate(
            cases.KERNELS["exponential"], 200, grid=None, points=(3, 6), noise=0.3, seed=(SEED, index)
        )
        arm, dose = frame["id"] % 3 == 0, np.random.default_rng((SEED, index)).normal(size=len(frame))
        treated = frame.assign(
            arm=arm, dose=dose, value=frame["value"] + arm * np.sin(5 * frame["time"]) + dose / 2
        )
        bands = estimate(treated, covariates=["arm", "dose"]).effects(GRID)
        truth = np.r_[np.sin(5 * GRID), np.full(len(GRID), 0.5)]
        covered.append(((bands["low"] <= truth) & (truth <= bands["high"])).groupby(bands["term"]).mean())
        differences = {"none": 0, "mean, by 0.4 sd": 0.4 * arm, "sd, by a third": arm * frame["value"] / 3}
        for name, difference in differences.items():
            found = compare_groups(
                frame.assign(arm=arm, value=frame["value"] + difference), "arm", permutations=199
            )
            rejected.setdefault(f"difference: {name}", []).append(
                [found.mean_p_value, found.covariance_p_value]
            )
    table = pd.DataFrame({name: np.mean(np.array(p) <= 0.05, axis=0) for name, p in rejected.items()}).T
    bands = pd.DataFrame([np.mean(covered, axis=0)], index=["coverage of effects: arm, dose"])
    return pd.concat([table, bands]).set_axis(["mean", "covariance"], axis=1)


def studies(splits: int = 3) -> pd.DataFrame:
    """Squared errors against the mixed model's, and the coverage of bands, over several splits into folds."""
    table = {}
    for file in sorted(STUDIES.glob("*.csv")):
        fit = estimate(pd.read_csv(file))
        found = [fit.validate(seed=FIRST_SPLIT + split) for split in range(splits)]
        squares = sum(each["rmse"] ** 2 for each in found)
        table[file.stem] = (squares / squares["mixed model"]).drop("mixed model").to_dict() | {
            "coverage": np.mean([each["coverage"]["fit"] for each in found]),
            "forecasts": found[0]["forecasts"]["fit"],
            "outliers": len(fit.outliers),
        }
    frame = pd.DataFrame(table).T
    coverage = np.average(frame["coverage"], weights=frame["forecasts"])
    frame.loc["all"] = [*gmean(frame.iloc[:, :3]), coverage, *frame.iloc[:, -2:].sum()]
    return frame


if __name__ == "__main__":
    sections = {section.__name__: section for section in (mixtures, ranges, outliers, covariates, studies)}
    for chosen in sys.argv[1:] or sections:
        print(f"## {chosen}\n\n{markdown(sections[chosen]())}\n", flush=True)
