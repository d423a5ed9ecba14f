"""Studies on two cores beside one, and the cost of the study machinery beside a bare loop."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, measure, measure_command
from workbench.experiments import load_study, plan, run_study

STUDY = """
kind = "graph"
kernels = ["brownian", "windowed_brownian", "tent"]
subjects = [400]
grid = 600
replicates = {}
"""


def _bare_loop(file):
    study = load_study(file)
    trial = plan.checked_trial(study, {})
    return [trial.measure(run.levels, run.seed) for run in plan.runs_of(study, trial)]


def _journalled(file):
    with tempfile.TemporaryDirectory() as folder:
        return run_study(file, folder, workers=1)


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for replicates in (1, 10, 100):
            file, size = folder / f"{replicates}.toml", f"{3 * replicates} runs"
            file.write_text(STUDY.format(replicates))
            if replicates < 100:
                ours, bare = (
                    measure(partial(_journalled, file)),
                    measure(partial(_bare_loop, file), memory=False),
                )
                yield Row("run_study, one worker", size, ours, "a loop that saves nothing", bare)
            if replicates > 1:
                one, two = (
                    measure_command(
                        "experiment", file, "-o", folder / f"{replicates}-{workers}", "-j", workers
                    )
                    for workers in (1, 2)
                )
                yield Row(
                    "workbench experiment, two workers",
                    size,
                    two,
                    "one worker",
                    one,
                    "1.7×" * (replicates == 100),
                )
