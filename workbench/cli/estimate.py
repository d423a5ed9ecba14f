"""`workbench estimate`: the mean and whole covariance of curves that were seen in fragments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.common import JsonOption, PlotOption, print_json, progress_bar, tell
from workbench.cli.options import folder_option, listed, real
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.estimation import Fit

MAX_POINTS = 1_000


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def estimate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A long table: one row a measurement.")],
    id: Annotated[str | None, _option("COLUMN", "The column of subjects (default id).")] = None,
    time: Annotated[str | None, _option("COLUMN", "The column of times (default time).")] = None,
    value: Annotated[str | None, _option("COLUMN", "The column of values (default value).")] = None,
    wide: Annotated[
        bool, typer.Option("--wide", help="FILE has one row a subject and times as header.")
    ] = False,
    header: Annotated[
        bool | None,
        typer.Option("--header/--no-header", help="Whether a wide FILE has one, if that is unclear."),
    ] = None,
    by: Annotated[str | None, _option("COLUMN", "Fit the groups of this column apart.")] = None,
    output: Annotated[
        Path | None,
        folder_option("Write tables, the fit and a figure."),
    ] = None,
    points: Annotated[int, typer.Option(min=2, max=MAX_POINTS, help="Times in the written tables.")] = 51,
    all_curves: Annotated[
        bool, typer.Option("--all-curves", help="Predict every subject, however long the table gets.")
    ] = False,
    entry: Annotated[
        list[str] | None,
        _option("S,T", "Report this entry and its range over all completions; may be repeated."),
    ] = None,
    bootstrap: Annotated[
        int | None, _option("N", "Find the sampling error from N resamples of subjects.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the bootstrap.")] = 0,
    method: Annotated[
        str, _option("NAME", "likelihood, or spectral: the published estimator.")
    ] = "likelihood",
    cover: Annotated[str | None, _option("A:B,C:D", "Spectral: the cover, in units of time.")] = None,
    ranks: Annotated[str | None, _option("N[,N...]", "Spectral: one rank, one a join, or full.")] = None,
    fraction: Annotated[float | None, _option("X", "Spectral: the variance fraction (default 0.95).")] = None,
    smoothing: Annotated[str | None, _option("NAME", "Spectral: pairwise or local-linear.")] = None,
    bandwidth: Annotated[float | None, _option("X", "Spectral: of the smoother, in units of time.")] = None,
    partial: Annotated[
        Path | None, _option("FILE", "Spectral: your own estimate on Ω, a matrix labelled with its times.")
    ] = None,
    cross_check: Annotated[
        int | None, _option("DIGITS", "Spectral: repeat the fit in high precision.")
    ] = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Estimate the mean and whole covariance of curves from their fragments."""
    from workbench import estimation
    from workbench.cli import estimate_results as results

    if cross_check is not None and method != "spectral":
        raise InputError("--cross-check repeats the published estimator: add --method spectral")
    entries = [listed(text, real, "--entry takes two times, such as 10,20", 2) for text in entry or []]
    options = {"cover": cover, "fraction": fraction, "smoothing": smoothing, "bandwidth": bandwidth}
    options |= {"method": method, "ranks": _ranks(ranks)} | (_read_partial(partial) if partial else {})
    if wide and (time or value):
        raise InputError("a wide table has no column of times or values: leave out --time and --value")
    if header is not None and not wide:
        raise InputError("--header and --no-header go only with --wide")
    names = {"id": id or "id", "time": time or "time", "value": value or "value"}
    table, notes = _read_wide(file, id, by, header) if wide else _read_long(file, names, by)
    if plot and by and table[by].nunique() > results.MOST_GROUPS_IN_A_FIGURE:
        raise InputError(
            f"--plot shows up to {results.MOST_GROUPS_IN_A_FIGURE} groups; with -o each gets its own figure"
        )
    with progress_bar("Estimating") as progress:
        found = estimation.estimate(table, **names, by=by, progress=progress, **options)  # type: ignore[arg-type]
    fits: dict[Any, Fit] = found if by else {None: found}
    for note in notes:
        tell(f"note: {note}")
    reports = {}
    for group, fit in fits.items():
        for note in fit.notes:
            tell(f"note: {note}" if group is None else f"note ({group}): {note}")
        reports[group] = results.Report(fit, points, entries, bootstrap, seed, cross_check)
    summaries = {
        group: report.summary | {"notes": [*notes, *report.fit.notes]} for group, report in reports.items()
    }
    summary = {"by": by, "groups": summaries} if by else summaries[None]
    if output or plot:
        results.write(reports, summary, output, plot, names, all_curves)
    if as_json:
        print_json(summary)
    else:
        headings = {group: f"{by} = {group}\n" if by else "" for group in reports}
        print("\n\n".join(headings[group] + report.text() for group, report in reports.items()))


def _ranks(text: str | None) -> Any:
    if text is None or text == "full":
        return text
    ranks = listed(text, int, "--ranks takes whole numbers separated by commas, or full")
    return ranks[0] if len(ranks) == 1 else ranks


def _read_long(file: Path, names: dict[str, str], by: str | None) -> tuple[Any, tuple[str, ...]]:
    from workbench import files

    table = files.read_long(file, **names, by=by)
    return table.frame, table.notes


def _read_wide(
    file: Path, id: str | None, by: str | None, header: bool | None
) -> tuple[Any, tuple[str, ...]]:
    import numpy as np

    from workbench import files
    from workbench.estimation.layouts import long_table

    wide = files.read_wide(file, id=id, by=by, header=header)
    table = long_table(wide.values, id or "id", "time", "value", wide.times)
    rows = table[id or "id"].to_numpy()
    table[id or "id"] = rows + 1 if wide.ids is None else np.array(wide.ids, dtype=object)[rows]
    if by:
        table[by] = np.array([group or None for group in wide.groups or ()], dtype=object)[rows]
    return table, wide.notes + ("there is no header, so the times are 0, 1, 2, ...",) * (wide.times is None)


def _read_partial(file: Path) -> dict[str, Any]:
    from workbench import files

    matrix = files.read_matrix(file, labels=True)
    times = listed(",".join(matrix.labels or ()), real, f"the labels of {file} must be its times")
    return {"partial": matrix.values, "times": times}
