"""The folder and the pictures that `workbench estimate` writes. It is imported only when that command runs."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench import files
from workbench.cli.common import progress_bar, tell
from workbench.cli.estimate_results import Report
from workbench.errors import InputError
from workbench.estimation.data.arrays import one_of

USUAL_PREDICTION_ROWS = 500_000
MOST_GROUPS_IN_A_FIGURE = 6
LONGEST_FOLDER_NAME = 50


def check_picture(show: str, plot: Path | None, by: str | None, covariates: list[str]) -> None:
    """Refuse a picture that could not be drawn, before the work is done."""
    if one_of(show, "--show", ("fit", "components", "predictions", "effects")) == "fit":
        return
    if plot is None or by:
        raise InputError(f"--show {show} draws one fit: it needs --plot FILE, and does not go with --by")
    if show == "effects" and not covariates:
        raise InputError("--show effects needs --covariates")


def draw(path: Path, show: str, reports: dict[Any, Report]) -> None:
    """Draw the picture that `show` names. Only "fit" takes several groups."""
    from workbench.plots import estimation as pictures
    from workbench.plots import style

    first = next(iter(reports.values()))
    if show == "components":
        figure = pictures.plot_components(first.fit, spread=first.spread)
    elif show == "predictions":
        figure = pictures.plot_predictions(first.fit)
    elif show == "effects":
        figure = pictures.plot_effects(first.fit)
    else:
        figure = pictures.plot_fit({group: report.fit for group, report in reports.items()})
    style.save(figure, path)


def write_folder(output: Path, reports: dict[Any, Report], summary: dict[str, Any], all_curves: bool) -> None:
    """Write the results, with a folder of its own for each group."""
    together = len(reports) <= MOST_GROUPS_IN_A_FIGURE
    with files.results_folder(output) as folder, progress_bar("Writing") as progress:
        for done, (group, name) in enumerate(_folder_names(list(reports)).items()):
            progress(done, len(reports))
            (folder / name).mkdir(exist_ok=True)
            _write_fit(folder / name, reports[group])
            _write_subjects(folder / name, reports[group], all_curves)
            if not together:
                draw(folder / name / "figure.png", "fit", {group: reports[group]})
        (folder / "summary.json").write_text(
            json.dumps(summary, indent=2, ensure_ascii=False), encoding="utf-8"
        )
        if together:
            draw(folder / "figure.png", "fit", reports)


def _write_fit(folder: Path, report: Report) -> None:
    """The tables that describe the population."""
    fit, times, spread = report.fit, report.times, report.spread
    covariance = fit.covariance(times)
    curves = {"time": times, "mean": fit.mean(times), "variance": covariance.diagonal()}
    components = {"time": times} | _numbered(report.components.functions)
    matrices = {"covariance": covariance, "support": fit.pair_counts(times)}
    if fit.noise_shape is not None:
        curves["noise_variance"] = fit.noise(times)
    if spread:
        curves |= {f"mean_{name}": values for name, values in vars(spread.mean).items()}
        matrices |= {f"covariance_{name}": values for name, values in vars(spread.covariance).items()}
        for name, values in vars(spread.component_functions).items():
            components |= _numbered(values, f"_{name}")
    files.write_table(folder / "mean.csv", curves)
    files.write_table(folder / "components.csv", components)
    for name, matrix in matrices.items():
        files.write_matrix(folder / f"{name}.csv", matrix, labels=times.tolist())
    if len(fit.outliers):
        files.write_table(folder / "outliers.csv", fit.outliers.reset_index())
    if fit.coding:
        files.write_table(folder / "effects.csv", fit.effects(times))
    if "validation" in report.summary:
        files.write_table(folder / "validation.csv", pd.DataFrame(report.summary["validation"]))
    fit.save(folder / "fit.json")


def _write_subjects(folder: Path, report: Report, all_curves: bool) -> None:
    """The tables with a row, or a curve, for each subject."""
    fit, times, ids = report.fit, report.times, report.fragments.ids
    first = len(ids) if all_curves else USUAL_PREDICTION_ROWS // len(times)
    if first < len(ids):
        tell(f"note: only the first {first:,} subjects are predicted; --all-curves gives them all")
    predicted = fit.curves(times, first).table()
    # A band is written only where it does not follow from the mean and the standard deviation.
    ends = ["low", "high"] if fit.transform or fit.skewed else []
    files.write_table(folder / "predictions.csv", predicted[["id", "time", "mean", "sd", *ends]])
    files.write_table(folder / "scores.csv", {"id": ids[:first]} | _numbered(fit.scores(first=first).T))
    files.write_table(folder / "scores_sd.csv", {"id": ids[:first]} | _numbered(fit.score_sd(first=first).T))


def _folder_names(groups: list[Any]) -> dict[Any, str]:
    """A harmless name for each group, distinct even where the file system ignores case."""
    names: dict[Any, str] = {}
    for group in groups:
        name = "" if group is None else re.sub(r"[^\w-]", "_", str(group))[:LONGEST_FOLDER_NAME]
        while name.lower() in map(str.lower, names.values()):
            name += "_"
        names[group] = name
    return names


def _numbered(rows: np.ndarray, ending: str = "") -> dict[str, np.ndarray]:
    return {f"pc{number}{ending}": row for number, row in enumerate(rows, 1)}
