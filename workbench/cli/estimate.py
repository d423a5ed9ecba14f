"""`workbench estimate`: the mean and whole covariance of curves that were seen in fragments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli import estimate_input as reading
from workbench.cli.common import JsonOption, PlotOption, SheetOption, print_json, progress_bar, tell
from workbench.cli.estimate_input import HeaderOption, PointsOption, WideOption, option
from workbench.cli.options import folder_option, listed, listed_names, real
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.estimation import Fit


def estimate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A long table: one row a measurement.")],
    id: Annotated[str | None, option("COLUMN", "The column of subjects (default id).")] = None,
    time: Annotated[str | None, option("COLUMN", "The column of times (default time).")] = None,
    value: Annotated[str | None, option("COLUMN", "The column of values (default value).")] = None,
    wide: WideOption = False,
    header: HeaderOption = None,
    sheet: SheetOption = None,
    by: Annotated[str | None, option("COLUMN", "Fit the groups of this column apart.")] = None,
    compare: Annotated[
        str | None, option("COLUMN", "Test whether its groups share a mean, and a covariance on Ω.")
    ] = None,
    covariates: Annotated[list[str] | None, option("A,B", "Columns that the mean depends on.")] = None,
    categories: Annotated[
        list[str] | None, option("A,B", "Such columns whose numbers stand for groups.")
    ] = None,
    transform: Annotated[
        str | None,
        option("NAME", "Fit the log, log1p or sqrt of the values; none keeps predictions linear too."),
    ] = None,
    noise: Annotated[str | None, option("NAME", "constant, or varying with time or level.")] = None,
    completion: Annotated[str | None, option("NAME", "Off Ω: blend, models or canonical.")] = None,
    models: Annotated[list[str] | None, option("A,B", "Only these models, or families of them.")] = None,
    robust: Annotated[
        bool | None, typer.Option("--robust/--no-robust", help="Treat outliers; the default method does.")
    ] = None,
    output: Annotated[Path | None, folder_option("Write tables, the fit and a figure.")] = None,
    points: PointsOption = 51,
    all_curves: Annotated[
        bool, typer.Option("--all-curves", help="Predict every subject, however long the table gets.")
    ] = False,
    entry: Annotated[
        list[str] | None, option("S,T", "Report this entry, its interval and its range; may be repeated.")
    ] = None,
    validate: Annotated[
        bool, typer.Option("--validate", help="Forecast held-out visits, beside simple baselines.")
    ] = False,
    bootstrap: Annotated[
        int | None, option("N", "Find the sampling error from N resamples of subjects.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the bootstrap, the folds and the permutations.")] = 0,
    method: Annotated[
        str, option("NAME", "likelihood, or spectral: the published estimator.")
    ] = "likelihood",
    cover: Annotated[str | None, option("A:B,C:D", "Spectral: the cover, in units of time.")] = None,
    ranks: Annotated[str | None, option("N[,N...]", "Spectral: one rank, one a join, or full.")] = None,
    fraction: Annotated[float | None, option("X", "Spectral: the variance fraction (default 0.95).")] = None,
    smoothing: Annotated[str | None, option("NAME", "Spectral: pairwise or local-linear.")] = None,
    bandwidth: Annotated[float | None, option("X", "Spectral: of the smoother, in units of time.")] = None,
    partial: Annotated[
        Path | None, option("FILE", "Spectral: your own estimate on Ω, a matrix labelled with its times.")
    ] = None,
    cross_check: Annotated[
        int | None, option("DIGITS", "Spectral: repeat the fit in high precision.")
    ] = None,
    plot: PlotOption = None,
    show: Annotated[
        str, option("NAME", "What --plot draws: fit, components, predictions or effects.")
    ] = "fit",
    as_json: JsonOption = False,
) -> None:
    """Estimate the mean and whole covariance of curves from their fragments."""
    from workbench import estimation
    from workbench.cli import estimate_files
    from workbench.cli.estimate_results import Questions, Report

    if cross_check is not None and method != "spectral":
        raise InputError("--cross-check repeats the published estimator: add --method spectral")
    if by and compare not in (None, by):
        raise InputError("--by and --compare must name the same column")
    reading.check_layout(wide, header, time, value)
    entries = [listed(text, real, "--entry takes two times, such as 10,20", 2) for text in entry or []]
    explaining = list(dict.fromkeys(listed_names(covariates) + listed_names(categories)))
    estimate_files.check_picture(show, plot, by, explaining)
    options: dict[str, Any] = {
        "cover": cover,
        "fraction": fraction,
        "smoothing": smoothing,
        "bandwidth": bandwidth,
    }
    options |= {"method": method, "ranks": _ranks(ranks)} | (_read_partial(partial) if partial else {})
    options |= {
        "noise": noise,
        "completion": completion,
        "models": listed_names(models) or None,
        "robust": robust,
    }

    names = {"id": id or "id", "time": time or "time", "value": value or "value"}
    grouping = by or compare
    others = [name for name in explaining if name != grouping]
    if wide:
        table, notes = reading.read_wide(file, id, grouping, others, header, sheet)
    else:
        table, notes = reading.read_long(file, names, grouping, others, sheet)
    for name in listed_names(categories):
        table[name] = table[name].astype("category")
    if plot and by and table[by].nunique() > estimate_files.MOST_GROUPS_IN_A_FIGURE:
        raise InputError(
            f"--plot shows up to {estimate_files.MOST_GROUPS_IN_A_FIGURE} groups; with -o each gets its own figure"
        )
    common: dict[str, Any] = names | {"transform": transform}
    with progress_bar("Estimating") as progress:
        found = estimation.estimate(
            table, **common, by=by, covariates=explaining or None, progress=progress, **options
        )
    fits: dict[Any, Fit] = found if by else {None: found}
    for note in notes:
        tell(f"note: {note}")
    for group, fit in fits.items():
        for note in fit.notes:
            tell(f"note: {note}" if group is None else f"note ({group}): {note}")

    questions = Questions(points, entries, bootstrap, validate, seed, cross_check)
    reports = {group: Report(fit, questions, notes) for group, fit in fits.items()}
    summary = {"by": by, "groups": {group: each.summary for group, each in reports.items()}}
    summary = summary if by else reports[None].summary
    texts = [(f"{by} = {group}\n" if by else "") + report.text() for group, report in reports.items()]
    if compare:
        tested = estimation.compare_groups(
            table, compare, **common, covariates=others, robust=robust is not False, seed=seed
        )
        summary["comparison"] = vars(tested)
        texts.append(f"groups of {compare}: {tested}")
    if output:
        estimate_files.write_folder(output, reports, summary, all_curves)
    if plot:
        estimate_files.draw(plot, show, reports)
    if as_json:
        print_json(summary)
    else:
        print("\n\n".join(texts))


def _ranks(text: str | None) -> Any:
    if text is None or text == "full":
        return text
    ranks = listed(text, int, "--ranks takes whole numbers separated by commas, or full")
    return ranks[0] if len(ranks) == 1 else ranks


def _read_partial(file: Path) -> dict[str, Any]:
    from workbench import files

    matrix = files.read_matrix(file, labels=True)
    times = listed(",".join(matrix.labels or ()), real, f"the labels of {file} must be its times")
    return {"partial": matrix.values, "times": times}
