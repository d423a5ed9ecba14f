"""`workbench graph`: the conditional-independence graph of curves, a covariance matrix or a kernel."""

import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.common import JsonOption, PlotOption, print_json, progress_bar, tell
from workbench.cli.interrupts import ends_at_once
from workbench.cli.options import check_folder, listed, real
from workbench.errors import InputError


def graph(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Curves, one a row, with the times as header.")
    ] = None,
    cells: Annotated[
        str | None,
        typer.Option(metavar="N[,N...]", help="How many equal cells (default 20), or several counts."),
    ] = None,
    breakpoints: Annotated[
        str | None, typer.Option(metavar="T,T...", help="Where cells end, instead.")
    ] = None,
    covariance: Annotated[bool, typer.Option("--covariance", help="FILE is a covariance matrix.")] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Read that matrix as exact fractions.")] = False,
    kernel: Annotated[str | None, typer.Option(help="A formula or catalogue name, instead of FILE.")] = None,
    interval: Annotated[
        str | None, typer.Option(metavar="A:B", help="The kernel's interval (default 0:1).")
    ] = None,
    ridge: Annotated[float | None, typer.Option(help="Use the published estimator, with this ridge.")] = None,
    threshold: Annotated[
        float | None,
        typer.Option(help="Use the published estimator, with this threshold on precision norms."),
    ] = None,
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header",
            "--labels/--no-labels",
            help="Whether FILE has headings, if that is unclear.",
        ),
    ] = None,
    id: Annotated[str | None, typer.Option(metavar="COLUMN", help="A column that names the curves.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            is_eager=True,
            help="Write the edges (.csv, .xlsx), the graph (.graphml) or a folder of results.",
        ),
    ] = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Recover which parts of a process depend on each other given the rest."""
    from workbench.cli import graph_results
    from workbench.recovery import RidgeWarning, recover_graph

    if (file is None) == (kernel is None):
        raise InputError("give either a file or --kernel")
    if exact and not covariance:
        raise InputError("--exact goes only with --covariance")
    counts = None if cells is None else listed(cells, int, "--cells takes whole numbers separated by commas")
    demand = "--breakpoints takes numbers separated by commas"
    ends = None if breakpoints is None else listed(breakpoints, real, demand)
    several = counts is not None and len(counts) > 1
    if output is None or output.suffix.lower() not in graph_results.SINGLE_FILES:
        check_folder(output)
    elif several:
        raise InputError("several resolutions need a folder as --output")
    source: dict[str, Any] = (
        {"kernel": kernel} if file is None else _read(file, covariance, exact, header, id)
    )
    with (
        progress_bar("Recovering") as progress,
        ends_at_once(),
        warnings.catch_warnings(action="ignore", category=RidgeWarning),
    ):
        options: dict[str, Any] = {
            "breakpoints": ends,
            "interval": interval,
            "ridge": ridge,
            "threshold": threshold,
        }
        found = recover_graph(cells=counts, progress=progress, **source, **options)
        graphs = found if isinstance(found, list) else [found]
        results = [(one, one.rebuild()) for one in graphs]
    for note in dict.fromkeys(note for one, rebuilt in results for note in one.notes + rebuilt.notes):
        tell(f"note: {note}")
    if output:
        graph_results.write(output, results)
    if plot:
        from workbench.plots import style
        from workbench.plots.recovery import plot_graph

        style.save(plot_graph(graphs), plot)
    if as_json:
        summaries = [graph_results.summary(*result) for result in results]
        print_json(summaries if several else summaries[0])
    else:
        print("\n\n".join(graph_results.report(*result) for result in results))


def _read(file: Path, covariance: bool, exact: bool, header: bool | None, id: str | None) -> dict[str, Any]:
    import numpy as np

    from workbench import files

    source: dict[str, Any]
    if covariance:
        matrix = files.read_matrix(file, exact=exact, labels=header)
        notes, source = matrix.notes, {"covariance": matrix.values}
        try:
            source["times"] = np.array([real(label) for label in matrix.labels or [""]])
        except (ValueError, ZeroDivisionError):
            notes += ("the labels are not times, so the points are numbered from 0",) * bool(matrix.labels)
    else:
        table = files.read_wide(file, id=id, header=header)
        notes, source = table.notes, {"curves": table.values, "times": table.times}
        values = table.values
        if 2 < len(values) == values.shape[1] and np.allclose(values, values.T, rtol=1e-9, atol=0):
            raise InputError(f"{file} is a symmetric matrix rather than curves: add --covariance")
    for note in notes:
        tell(f"note: {note}")
    return source
