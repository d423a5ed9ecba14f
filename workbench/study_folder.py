"""A study and everything that it leaves in its folder."""

import json
import os
from pathlib import Path
from typing import Any

from workbench import files
from workbench.experiments import StudyResult, run_study
from workbench.experiments.reading import StudySource


def run_experiment(study: StudySource, output: str | os.PathLike[str], **options: Any) -> StudyResult:
    """Run or resume a study, and write its tables and plots to `output`, as `workbench experiment` does.

    The options are those of `workbench.experiments.run_study`.

    >>> import tempfile
    >>> study = dict(kind="graph", kernels="brownian", subjects=30, grid=20, cells=4, replicates=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     run_experiment(study, folder, workers=1), "results.csv" in os.listdir(folder)
    (StudyResult(2 runs, 0 failed), True)
    """
    result = run_study(study, output, **options)
    timings = result.table[[*result.factors, "replicate"]].assign(seconds=result.seconds)
    with files.results_folder(output) as folder:
        files.write_table(folder / "results.csv", result.table)
        files.write_table(folder / "summary.csv", result.summary)
        files.write_table(folder / "rates.csv", result.rates)
        files.write_table(folder / "timings.csv", timings)
        (folder / "study.json").write_text(json.dumps(result.manifest, indent=2) + "\n", encoding="utf-8")
        _draw(result, folder)
    return result


def _draw(result: StudyResult, folder: Path) -> None:
    from workbench.plots import experiments, style

    style.save(experiments.plot_study(result), folder / "summary.png")
    if "bias_off" in result.measures:
        style.save(experiments.plot_error_split(result), folder / "split.png")
