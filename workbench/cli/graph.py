"""`workbench graph`: the conditional-independence graph of curves, a covariance matrix or a kernel."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.common import JsonOption, PlotOption, SheetOption, print_json, progress_bar, tell
from workbench.cli.interrupts import ends_at_once
from workbench.cli.options import check_folder, listed, real
from workbench.cli.proving import AssumeOption
from workbench.errors import InputError


def graph(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="Curves, one a row with the times as header, or measurements, one a row."
        ),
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
    assume: AssumeOption = None,
    prove_all: Annotated[
        bool, typer.Option("--prove-all", help="Prove every edge of a kernel's graph, however long it takes.")
    ] = False,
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
    time: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The times, if a row is a measurement.")
    ] = None,
    value: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The values, if a row is a measurement.")
    ] = None,
    sheet: SheetOption = None,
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
    if (id or time or value) and (covariance or kernel):
        raise InputError("--id, --time and --value go only with a file of curves or of measurements")
    counts = None if cells is None else listed(cells, int, "--cells takes whole numbers separated by commas")
    demand = "--breakpoints takes numbers separated by commas"
    ends = None if breakpoints is None else listed(breakpoints, real, demand)
    several = counts is not None and len(counts) > 1
    if output is None or output.suffix.lower() not in graph_results.SINGLE_FILES:
        check_folder(output)
    elif several:
        raise InputError("several resolutions need a folder as --output")
    source: dict[str, Any]
    if file is None:
        source = {"kernel": kernel}
    elif covariance:
        source = _read_matrix(file, sheet, exact, header)
    elif time or value:
        source = _read_measurements(file, sheet, id or "id", time or "time", value or "value")
    else:
        source = _read_curves(file, sheet, id, header)
    with (
        progress_bar("Recovering") as progress,
        ends_at_once(),
        warnings.catch_warnings(action="ignore", category=RidgeWarning),
    ):
        options: dict[str, Any] = {
            "breakpoints": ends,
            "interval": interval,
            "assume": assume,
            "prove_all": prove_all,
            "ridge": ridge,
            "threshold": threshold,
        }
        found = recover_graph(cells=counts, progress=progress, **source, **options)
        graphs = found if isinstance(found, list) else [found]
        results = [(one, None if one.has_gaps else one.rebuild()) for one in graphs]
    _tell_notes(note for result in results for note in graph_results.notes(*result))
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


def _tell_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        tell(f"note: {note}")


def _read_matrix(file: Path, sheet: str | None, exact: bool, header: bool | None) -> dict[str, Any]:
    """The arguments of `recover_graph` for a covariance matrix, with its labels as times if they are numbers."""
    import numpy as np

    from workbench import files

    matrix = files.read_matrix(file, exact=exact, labels=header, sheet=sheet)
    _tell_notes(matrix.notes)
    try:
        times = np.array([real(label) for label in matrix.labels]) if matrix.labels else None
    except (ValueError, ZeroDivisionError):
        _tell_notes(["the labels are not times, so the points are numbered from 0"])
        times = None
    return {"covariance": matrix.values, "times": times}


def _read_measurements(file: Path, sheet: str | None, id: str, time: str, value: str) -> dict[str, Any]:
    """The arguments of `recover_graph` for a long table."""
    from workbench import files

    table = files.read_long(file, id=id, time=time, value=value, sheet=sheet)
    _tell_notes(table.notes)
    return {"curves": table.frame, "id": id, "time": time, "value": value}


def _read_curves(file: Path, sheet: str | None, id: str | None, header: bool | None) -> dict[str, Any]:
    """The arguments of `recover_graph` for a wide table, or for a long one with the usual headings."""
    import numpy as np

    from workbench import files

    try:
        table = files.read_wide(file, id=id, header=header, sheet=sheet)
    except InputError:
        with suppress(InputError):
            return _read_measurements(file, sheet, id or "id", "time", "value")
        raise
    if table.times is None and header is not False:
        with suppress(InputError):
            return _read_measurements(file, sheet, id or "id", "time", "value")
    values = table.values
    if 2 < len(values) == values.shape[1] and np.allclose(values, values.T, rtol=1e-9, atol=0):
        raise InputError(f"{file} is a symmetric matrix rather than curves: add --covariance")
    _tell_notes(table.notes)
    return {"curves": values, "times": table.times}
