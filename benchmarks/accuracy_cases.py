"""Accuracy cases: the recorded ones, and further kernels, real curves and designs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import gamma, kv

from workbench.estimation import cut_fragments, simulate

SHARED = Path(__file__).resolve().parents[2] / "shared"


@dataclass(frozen=True)
class Case:
    name: str
    truth: np.ndarray  # on an even grid from 0 to 1
    samples: list[pd.DataFrame]

    @property
    def grid(self) -> np.ndarray:
        return np.linspace(0, 1, len(self.truth))


def matern(order: float, length: float):
    def kernel(s, t):
        lag = np.sqrt(2 * order) * abs(s - t) / length + 1e-12
        return 2 ** (1 - order) / gamma(order) * lag**order * kv(order, lag)

    return kernel


def finite_rank(*functions):
    return lambda s, t: sum(function(s) * function(t) for function in functions)


def gibbs(s, t):
    left, right = 0.08 + 0.4 * s, 0.08 + 0.4 * t
    return np.sqrt(2 * left * right / (left**2 + right**2)) * np.exp(-((s - t) ** 2) / (left**2 + right**2))


# The default method has a model for the first three and for fourier3, and none for the rest.
KERNELS = {
    "exponential": lambda s, t: np.exp(-abs(s - t) / 0.3),
    "fractional": lambda s, t: (s**0.6 + t**0.6 - abs(s - t) ** 0.6) / 2,
    "periodic": lambda s, t: np.exp(-2 * np.sin(np.pi * (s - t) / 0.7) ** 2),
    "matern1_modulated": lambda s, t: np.sqrt((1 + 3 * s**2) * (1 + 3 * t**2)) * matern(1, 0.5)(s, t),
    "tent": lambda s, t: np.maximum(0, 1 - abs(s - t) / 0.7),
    "gibbs": gibbs,
    "fourier3": finite_rank(
        np.ones_like, lambda t: np.sin(2 * np.pi * t), lambda t: 0.6 * np.cos(2 * np.pi * t)
    ),
    "sines": finite_rank(*(lambda t, k=k: np.sin(k * np.pi * t) / k for k in range(1, 6))),
    "bumps": finite_rank(*(lambda t, c=c: np.exp(-(((t - c) / 0.25) ** 2)) for c in (0.1, 0.5, 0.8))),
    "brownian_plus": lambda s, t: np.minimum(s, t) + 0.5 * np.cos(3 * s) * np.cos(3 * t),
    "jump": lambda s, t: matern(1.5, 0.5)(s, t) + 0.7 * (s > 0.51) * (t > 0.51),
    "ripple": lambda s, t: np.exp(-abs(s - t)) + 0.4 * np.sin(25 * s) * np.sin(25 * t),
}
CURVES = ("growth", "canadian_temp", "medfly25", "ecb_yield", "phoneme")
DENSE, SPARSE = {"subjects": 200}, {"subjects": 300, "points": (3, 6), "noise": 0.2}
DESIGNS = {
    "dense": DENSE,
    "sparse": SPARSE,
    "short": {"subjects": 400, "window": 0.2, "points": (2, 5), "noise": 0.1},
    "few": {"subjects": 50, "window": 0.6, "noise": 0.3},
    "many": {"subjects": 2000, "window": 0.3, "points": (4, 10), "noise": 0.2},
}


def recorded(samples: int = 5) -> Iterator[Case]:
    for folder in sorted(path for path in (SHARED / "accuracy").iterdir() if path.is_dir()):
        frames = [pd.read_csv(folder / f"{index}.csv") for index in range(samples)]
        yield Case(folder.name, np.loadtxt(folder / "truth.csv", delimiter=","), frames)


def further(
    designs: tuple[str, ...] = ("dense", "sparse"), samples: int = 5, seed: int = 0
) -> Iterator[Case]:
    for number, name in enumerate([*KERNELS, *CURVES]):
        for design in designs:
            seeds = [(seed, number, list(DESIGNS).index(design), index) for index in range(samples)]
            truth, frames = (_gaussian if name in KERNELS else _real)(name, DESIGNS[design], seeds)
            yield Case(f"{name}-{design}", truth, frames)


def curves_of(name: str) -> np.ndarray:
    """The whole curves of a wide file, thinned to about 50 times, which are taken to be evenly spaced."""
    curves = pd.read_csv(SHARED / "data" / f"{name}_wide.csv").to_numpy()
    return curves[:, :: max(1, curves.shape[1] // 50)]


def _gaussian(name: str, design: dict, seeds: list) -> tuple[np.ndarray, list[pd.DataFrame]]:
    grid = np.linspace(0, 1, 41)
    truth = KERNELS[name](grid[:, None], grid)
    options = design | {"noise": design.get("noise", 0) * np.sqrt(truth.diagonal().mean())}
    options |= {"grid": None if "points" in design else grid, "mean": lambda t: t + np.sin(2 * np.pi * t)}
    return truth, [simulate(KERNELS[name], **options, seed=seed) for seed in seeds]


def _real(name: str, design: dict, seeds: list) -> tuple[np.ndarray, list[pd.DataFrame]]:
    curves = curves_of(name)
    truth, grid = np.cov(curves.T, bias=True), np.linspace(0, 1, curves.shape[1])
    options = design | {"noise": design.get("noise", 0) * np.sqrt(truth.diagonal().mean())}
    return truth, [cut_fragments(curves, grid, **options, seed=seed) for seed in seeds]
