"""Completions from a band, beside what a researcher would do instead: complete ever finer grids in floating point.

The baseline doubles the grid and takes one step of Richardson's extrapolation. It is told the true value, so that it
stops as soon as it has 8 digits; it gives no estimate of its error.
"""

import functools
from collections.abc import Iterator

import numpy as np

import workbench as wb
from benchmarks.harness import Row, measure, measure_fresh

CLOSED_FORMS = ("triangle", "exponential_plus_constant", "two_exponentials", "matern32")
DIGITS_ONLY = ("1/(1 + abs(s-t))", "min(s,t) + s^2*t^2", "fractional_brownian")
BASELINE_VISIT = "0:3/5; 0, 2/5:1"
# Steps in a tenth of the time axis. If the last grid falls short, its time is still the one reported.
GRID_STEPS = (2, 4, 8, 16, 32, 64, 128, 256)


def _on_a_grid(kernel: wb.Kernel, steps: int) -> float:
    """K⋆(1/5, 9/10) from the band of width 1/2, by one regression for each new time."""
    covariance, window = kernel.float_matrix(np.linspace(0.2, 0.9, 7 * steps + 1)), 5 * steps
    with_first = covariance[0].copy()
    for new in range(window + 1, len(covariance)):
        past = slice(new - window, new)
        with_first[new] = with_first[past] @ np.linalg.solve(covariance[past, past], covariance[past, new])
    return float(with_first[-1])


def _extrapolated(kernel: wb.Kernel, truth: float) -> None:
    coarse = _on_a_grid(kernel, 1)
    for steps in GRID_STEPS:
        fine = _on_a_grid(kernel, steps)
        if min(abs(limit / truth - 1) for limit in (2 * fine - coarse, (4 * fine - coarse) / 3)) < 1e-8:
            return
        coarse = fine


def rows() -> Iterator[Row]:
    # In new processes, because answers are remembered.
    setup = "import workbench as wb; wb.is_canonical('min(s,t)', '0:1, 1:2'); band = wb.domains.band"
    for name in CLOSED_FORMS:
        for domain in ("band('1/2')", "band('1/10')", repr(BASELINE_VISIT)):
            ours = measure_fresh(setup, f"wb.complete({name!r}, {domain}).regions")
            yield Row(f"complete {name}", domain, ours, target="2 s")
        for question in ("is_canonical", "is_unique"):
            ours = measure_fresh(setup, f"wb.{question}({name!r}, band('1/2'))")
            yield Row(f"{question} {name}", "band('1/2')", ours, target="2 s")
    for formula in DIGITS_ONLY:
        completion = wb.complete(formula, wb.domains.band("1/2"))
        digits = functools.partial(completion.approximate, "1/5", "9/10")
        grids = measure(functools.partial(_extrapolated, wb.kernel(formula), float(digits())), memory=False)
        yield Row(
            f"approximate {formula}", "10 digits", measure(digits, memory=False), "8 digits from grids", grids
        )
