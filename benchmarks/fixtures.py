"""Making, storing and checking fixtures. No other tool does this, so few rows have a baseline."""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, measure, measure_command
from workbench import files, fixtures


def rows() -> Iterator[Row]:
    once = partial(measure, repeats=1, memory=False)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield Row(
            "workbench fixtures export",
            "standard",
            measure_command("fixtures", "export", folder),
            target="60 s",
        )
        cases = fixtures.load_cases(folder)
        adapter = [sys.executable, str(folder / "adapters/workbench_adapter.py")]
        checked = measure_command("fixtures", "check", folder, "--run", shlex.join(adapter))
        yield Row("workbench fixtures check", "standard", checked)
        for some in (cases[:10], cases, cases * 10):
            requests = "".join(
                json.dumps({"id": c.id, "operation": c.operation, "input": c.input}) + "\n" for c in some
            )
            yield Row(
                "fixtures.check_program",
                f"{len(some):,} cases",
                once(partial(fixtures.check_program, some, adapter)),
                "the program alone, on a pipe",
                once(
                    partial(subprocess.run, adapter, input=requests.encode(), capture_output=True, check=True)
                ),
            )
        converging = measure_command("fixtures", "converge", folder, "--run", shlex.join(adapter))
        yield Row("workbench fixtures converge", "standard", converging)
        zero_fill = {"complete_serrated": lambda partial, cover: np.nan_to_num(partial)}
        diagnosed = once(lambda: fixtures.check_functions(cases, zero_fill).findings)
        yield Row("fixtures.check_functions, with its diagnosis", "72 failures", diagnosed)
        yield Row("fixtures.save_cases", "standard", measure(lambda: fixtures.save_cases(cases, folder)))
        yield Row(
            "fixtures.load_cases",
            "standard",
            measure(lambda: fixtures.load_cases(folder)),
            "json.loads, with no validation",
            measure(lambda: [json.loads(file.read_text()) for file in folder.glob("*.cases.json")]),
        )
        for format in ("csv", "npz", "mat"):
            writing = partial(files.write_case_arrays, cases, folder / format, format)
            yield Row(f"files.write_case_arrays, {format}", "standard", once(writing))
        made = measure_command("fixtures", "make", folder / "mine", "--family", "chordal")
        yield Row("workbench fixtures make", "10 cases, n = 8", made)
    for size in (4, 10, 100):
        yield Row(
            "fixtures.random_cases", f"n = {size}", once(partial(fixtures.random_cases, "band", 1, size=size))
        )
        making = partial(fixtures.kernel_cases, "matern32", "0:3/5, 2/5:1", size + 1)
        yield Row("fixtures.kernel_cases", f"n = {size + 1}", once(making))
