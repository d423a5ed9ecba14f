"""Norms and ranges of every catalogue kernel, each in a new process, beside the same question on a grid.

A grid proves nothing, and on 201 points has two to five digits.
"""

import functools
from collections.abc import Iterator

import numpy as np

import workbench as wb
from benchmarks.harness import Row, measure, measure_command, measure_fresh
from workbench.kernels.catalogue import CATALOGUE

TWO, THREE = "0:3/5, 2/5:1", "0:1/2, 1/4:3/4, 3/5:1"
GRID = np.linspace(0, 1, 201)
QUESTIONS = {
    "norm of t²": "wb.squared_norm({name!r}, 't^2', on='0:1')",
    "range, two intervals": f"wb.entry_range({{name!r}}, '1/5', '9/10', cover={TWO!r})",
    "range, three intervals": f"wb.entry_range({{name!r}}, '1/5', '9/10', cover={THREE!r})",
}
# The first search starts the child process, which is no part of any question.
SETUP = "import contextlib, workbench as wb; wb.squared_norm('1', '1')"


def _range_on_a_grid(name: str) -> None:
    wb.entry_range(wb.matrices.partial_matrix(name, THREE, GRID), 40, 180)


def rows() -> Iterator[Row]:
    for work, question in QUESTIONS.items():
        statement = f"with contextlib.suppress(wb.NoClosedForm): {question}"
        costs = {name: measure_fresh(SETUP, statement.format(name=name)) for name in CATALOGUE}
        ordered = sorted(costs, key=lambda name: costs[name].seconds)
        for which, name in (("median", ordered[len(ordered) // 2]), ("slowest", ordered[-1])):
            yield Row(work, f"{which}: {name}", costs[name], target="2 s")
    for name in ("brownian", "matern32", "1/(1 + abs(s-t))"):
        ours = measure_fresh(SETUP, QUESTIONS["range, three intervals"].format(name=name))
        grid = measure(functools.partial(_range_on_a_grid, name), memory=False)
        yield Row("range, three intervals", name, ours, "cone programme on 201 points", grid)
    yield Row("workbench norm", "brownian", measure_command("norm", "brownian", "t^2"))
