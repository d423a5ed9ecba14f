"""Reading and writing tables, beside pandas (which checks no layout and keeps no exact text)."""

import csv
import sys
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, measure, measure_program
from workbench import files


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path, random = Path(folder, "table.csv"), np.random.default_rng(0)
        for size in (10, 600, 2000):
            yield from _matrix_rows(path, size, random)
        for count in (100, 100_000, 1_000_000):
            yield from _long_rows(path, count, random)
        for shape in ((10, 200, 5, 0), (3_000, 700, 5, 0), (3_000, 700, 17, 0), (3_000, 700, 5, 0.3)):
            yield _wide_row(path, *shape, random)


def _beside(work: str, size: str, ours, name: str, theirs) -> Row:
    return Row(work, size, measure(ours, memory=False), name, measure(theirs, memory=False))


def _matrix_rows(path: Path, size: int, random: np.random.Generator) -> Iterator[Row]:
    matrix, label = random.normal(size=(size, size)), f"n = {size:,}"
    matrix[abs(np.subtract.outer(range(size), range(size))) > 0.6 * size] = np.nan
    yield _beside(
        "files.write_matrix",
        label,
        lambda: files.write_matrix(path, matrix),
        "DataFrame.to_csv",
        lambda: pd.DataFrame(matrix).to_csv(path, header=False, index=False),
    )
    yield _beside(
        "files.read_matrix",
        label,
        lambda: files.read_matrix(path),
        "pandas.read_csv",
        lambda: pd.read_csv(path, header=None).to_numpy(),
    )
    yield Row(
        "files.read_matrix, in a new process",
        label,
        measure_program(
            sys.executable, "-c", "import sys, workbench as wb; wb.files.read_matrix(sys.argv[1])", path
        ),
        "pandas.read_csv",
        measure_program(
            sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1], header=None)", path
        ),
    )
    if size <= 600:
        yield _beside(
            "files.read_matrix, exact",
            label,
            lambda: files.read_matrix(path, exact=True),
            "csv and Fraction",
            lambda: [
                [Fraction(x) if x else None for x in row] for row in csv.reader(path.read_text().split())
            ],
        )


def _long_rows(path: Path, count: int, random: np.random.Generator) -> Iterator[Row]:
    times, values = random.uniform(9, 26, count).round(2), random.normal(size=count)
    frame, label = pd.DataFrame({"id": np.arange(count) // 5, "t": times, "y": values}), f"{count:,} rows"
    yield _beside(
        "files.write_table",
        label,
        lambda: files.write_table(path, frame),
        "DataFrame.to_csv",
        lambda: frame.to_csv(path, index=False),
    )
    yield _beside(
        "files.read_long",
        label,
        lambda: files.read_long(path, id="id", time="t", value="y"),
        "pandas.read_csv",
        lambda: pd.read_csv(path, dtype={"id": "category"}),
    )


def _wide_row(
    path: Path, count: int, points: int, decimals: int, blank: float, random: np.random.Generator
) -> Row:
    columns = random.normal(size=(points, count)).round(decimals)
    columns[random.random(columns.shape) < blank] = np.nan
    files.write_table(path, dict(enumerate(columns)))
    label = f"{count:,} curves of {points}, {decimals} decimals" + (f", {blank:.0%} blank" if blank else "")
    return _beside(
        "files.read_wide", label, lambda: files.read_wide(path), "pandas.read_csv", lambda: pd.read_csv(path)
    )
