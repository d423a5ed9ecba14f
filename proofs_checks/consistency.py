"""The truncated estimator converges to K⋆ in L² as the estimate on Ω converges, if each N(p) tends slowly
enough to the rank of J. A fixed variance fraction is not consistent."""

from collections.abc import Callable
from typing import Any

import numpy as np

import workbench as wb
from proofs_checks import NUMERICAL, Claim, require

claim = Claim("consistency", __doc__)
GRID, COVER, ROWS = np.linspace(0, 1, 201), "0:3/5, 2/5:1", [(0, 120), (80, 200)]
SIZES = [1e-2, 1e-3, 1e-4, 1e-5]  # of the error in each entry of the estimate on Ω


def converges(formula: str, rule: Callable[[float], dict[str, Any]]) -> None:
    """Require the squared L² distance from K⋆, a median of five, to fall at least threefold at each step."""
    K, star = (kernel.float_matrix(GRID) for kernel in (wb.kernel(formula), wb.complete(formula, COVER)))
    noises = np.random.default_rng(0).normal(size=(5, *K.shape))

    def error(size: float, noise: np.ndarray) -> float:
        estimate = wb.estimation.truncated_completion(K + size * (noise + noise.T), ROWS, **rule(size))
        return wb.estimation.relative_error(estimate.matrix, star)

    errors = np.array([np.median([error(size, noise) for noise in noises]) for size in SIZES])
    shown = ", ".join(f"{value:.1e}" for value in errors)
    require((errors[1:] < errors[:-1] / 3).all(), f"the errors do not keep falling: {shown}")


@claim.check(NUMERICAL)
def growing_rank() -> None:
    """min(s,t) and 1 − |s−t| on 201 points and two intervals, with errors of size ε = 1e-2 to 1e-5 on Ω and N
    about ε^(−1/3)/2: the squared distance from K⋆ falls at least threefold at each step."""
    for formula in ("min(s,t)", "1 - abs(s-t)"):
        converges(formula, lambda size: {"ranks": round(size ** (-1 / 3) / 2)})


@claim.control(NUMERICAL, fails_on="do not keep falling")
def fixed_fraction() -> None:
    """With 90% of the variance, the distance stalls."""
    converges("min(s,t)", lambda size: {"fraction": 0.9})
