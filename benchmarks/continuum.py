"""Exact verdicts and completions. No other program gives them; the baseline is the grid that it replaces."""

import csv
import functools
import json
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mpmath
import numpy as np
import sympy

import workbench as wb
from benchmarks.harness import Cost, Row, measure, measure_command, measure_fresh
from workbench.kernels import CATALOGUE


def _cover(count: int) -> str:
    """Evenly spaced intervals of length 3/5."""
    steps = 5 * (count - 1)
    return ",".join(f"{2 * k}/{steps}:{2 * k + 3 * (count - 1)}/{steps}" for k in range(count))


def _fresh(call: str) -> Cost:
    """In a new process, because representers are remembered."""
    return measure_fresh(
        "import workbench as wb; [getattr(wb.continuum, name) for name in wb.continuum.__all__], wb.complete",
        call,
    )


def _one_entry_on_a_grid() -> object:
    with mpmath.workdps(50):
        grid = mpmath.linspace(0.4, 0.6, 65)
        block = mpmath.matrix([[min(x, y) + (x * y) ** 2 for x in (0.2, 0.9, *grid)] for y in grid])
        return block[:, 0].T * mpmath.lu_solve(block[:, 2:], block[:, 1])


def _literature() -> Iterator[Row]:
    """The median and the worst over the kernels of the literature that are covariances."""
    with (Path(__file__).parent.parent / "tests" / "continuum" / "kernels.csv").open(
        encoding="utf-8"
    ) as table:
        valid = [row for row in csv.DictReader(table) if row["canonical"] != "no covariance"]
    calls = {
        "is_canonical": lambda row: f"wb.is_canonical({row['formula']!r}, {row['cover']!r})",
        "complete, then the table's digits (at most 20)": lambda row: (
            f"wb.complete({row['formula']!r}, {row['cover']!r}).evalf('1/5', '9/10', {min(int(row['digits']), 20)})"
        ),
    }
    for work, call in calls.items():
        seconds = [_fresh(call(row)).seconds for row in valid]
        yield Row(work, f"median of {len(valid)} kernels", Cost(statistics.median(seconds)))
        yield Row(work, f"worst of {len(valid)} kernels", Cost(max(seconds)))


def rows() -> Iterator[Row]:
    for count, target in ((2, "2 s"), (17, "10 s")):
        cover = _cover(count)
        for name in CATALOGUE:
            cost = _fresh(f"wb.is_canonical({name!r}, {cover!r}), wb.is_unique({name!r}, {cover!r})")
            yield Row(f"both verdicts: {name}", f"{count} intervals", cost, target=target)
    formula, grid = "min(s,t) + s^2*t^2", measure(_one_entry_on_a_grid, memory=False)
    for count in (2, 3, 30):
        baseline = ("one entry on a grid of 65 points, in mpmath", grid) if count == 2 else ()
        yield Row(
            "complete",
            f"{count} intervals",
            _fresh(f"wb.complete({formula!r}, {_cover(count)!r}).regions"),
            *baseline,
        )
    for name in ("triangle", formula, "exponential_plus_constant", "two_exponentials"):
        for count in (20, 40):
            cost = _fresh(f"wb.complete({name!r}, {_cover(count)!r}).regions")
            yield Row(f"closed form: {name}", f"{count} intervals", cost, target="3 s" if count == 40 else "")
    yield from _literature()
    for name, given in (("matern52", "0:1/2"), ("damped_cosine", "0:1/2"), ("two_exponentials", "-oo:0")):
        yield Row(f"predictor: {name}", given, _fresh(f"wb.predictor({name!r}, 1, {given!r})"), target="2 s")
    yield Row(
        "is_equal", "", _fresh("wb.is_equal(wb.condition('brownian', '1'), 'brownian_bridge')"), target="2 s"
    )
    for count in (1, 2, 10):
        given = ",".join(f"{2 * k + 1}/{2 * count + 1}:{2 * k + 2}/{2 * count + 1}" for k in range(count))
        yield Row("condition", f"given {count} intervals", _fresh(f"wb.condition({formula!r}, {given!r})"))
        yield Row(
            "is_independent",
            f"given {count} intervals",
            _fresh(f"wb.is_independent('matern32', 0, 1, {given!r})"),
        )
    kernel = wb.kernel("matern52")
    for size in (20, 200, 2000):
        points = np.linspace(0, 1, size)

        def lambdified(x: np.ndarray = points) -> object:
            return sympy.lambdify((wb.formulas.s, wb.formulas.t), kernel.expression)(x[:, None], x)

        ours = measure(functools.partial(kernel.float_matrix, points))
        yield Row("float_matrix", f"{size} points", ours, "sympy.lambdify", measure(lambdified))
    yield from _commands(formula)


def _commands(formula: str) -> Iterator[Row]:
    yield Row("workbench --help", "", measure_command("--help"), target="0.3 s")
    yield Row("workbench kernels", "", measure_command("kernels"))
    yield Row(
        "workbench separate",
        "",
        measure_command("separate", "matern52", "--at", "1/5,9/10", "--given", "2/5:3/5"),
    )
    with tempfile.TemporaryDirectory() as folder:
        for count in (2, 3, 30):
            yield Row(
                "workbench verify",
                f"{count} intervals",
                measure_command("verify", formula, "--cover", _cover(count)),
            )
            proof = Path(folder) / "proof.json"
            proof.write_text(json.dumps(wb.is_canonical("matern32", _cover(count)).certificate))
            yield Row("workbench recheck", f"{count} intervals", measure_command("recheck", proof))
