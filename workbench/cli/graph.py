"""`workbench graph`: the conditional-independence graph of curves, a covariance matrix or a kernel."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.common import JsonOption, PlotOption, print_json, progress_bar, tell
from workbench.cli.interrupts import ends_at_once
from workbench.cli.lists import listed, real
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.recovery import Rebuilt, RecoveredGraph

_MOST_CELLS_DRAWN = 60
_SCORES = {
    "tests": "tests of conditional independence",
    "published": "precision norms above the threshold",
    "zeros": "precision blocks that are not zero",
    "refinement": "precision blocks that outlast a finer grid",
}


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
            "--output", "-o", help="Write the edges (.csv), the graph (.graphml) or a folder of all results."
        ),
    ] = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Recover which parts of a process depend on each other given the rest."""
    from workbench.recovery import RidgeWarning, recover_graph

    if (file is None) == (kernel is None):
        raise InputError("give either a file or --kernel")
    if exact and not covariance:
        raise InputError("--exact goes only with --covariance")
    if plot:
        from workbench.plots import style

        style.check_format(plot)
    counts = None if cells is None else listed(cells, int, "--cells takes whole numbers separated by commas")
    demand = "--breakpoints takes numbers separated by commas"
    ends = None if breakpoints is None else listed(breakpoints, real, demand)
    several = counts is not None and len(counts) > 1
    if several and output and output.suffix.lower() in (".csv", ".graphml"):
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
    if plot:
        from workbench.plots.recovery import plot_graph

        style.save(plot_graph(graphs), plot)
    if output:
        _write(output, results)
    if as_json:
        summaries = [_summary(*result) for result in results]
        print_json(summaries if several else summaries[0])
    else:
        print("\n\n".join(_report(*result) for result in results))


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


def _write(output: Path, results: "list[tuple[RecoveredGraph, Rebuilt]]") -> None:
    import networkx

    from workbench import files
    from workbench.atomic import atomic_file, atomic_folder

    if output.suffix.lower() == ".csv":
        files.write_table(output, results[0][0].edges)
    elif output.suffix.lower() == ".graphml":
        with atomic_file(output) as scratch:
            networkx.write_graphml(results[0][0].graph, scratch)
    else:
        with atomic_folder(output) as folder:
            for found, rebuilt in results:
                ending = f"-{len(found.scores)}" * (len(results) > 1)
                networkx.write_graphml(found.graph, folder / f"graph{ending}.graphml")
                files.write_table(folder / f"edges{ending}.csv", found.edges)
                files.write_matrix(folder / f"scores{ending}.csv", found.scores)
                files.write_matrix(folder / f"norms{ending}.csv", found.norms)
                files.write_matrix(
                    folder / f"rebuilt{ending}.csv", rebuilt.covariance, labels=found.times.tolist()
                )


def _summary(found: "RecoveredGraph", rebuilt: "Rebuilt") -> dict[str, Any]:
    return {
        "cells": len(found.scores),
        "method": found.method,
        "ridge": found.ridge,
        "threshold": found.threshold,
        "boundaries": found.boundaries.tolist(),
        "edges": [
            dict(zip(found.edges, row, strict=True)) for row in zip(*found.edges.values(), strict=True)
        ],
        "adjacency": found.adjacency.tolist(),
        "scores": found.scores.tolist(),
        "norms": found.norms.tolist(),
        "confidence": None if found.confidence is None else found.confidence.tolist(),
        "depends_on_ridge": found.depends_on_ridge,
        "ridge_path": [
            {"ridge": ridge, "norms": norms.tolist()} for ridge, norms in found.ridge_path.items()
        ],
        "cover": found.intervals,
        "follow_up": found.follow_up,
        "rebuilt_distance": rebuilt.distance,
        "notes": found.notes + rebuilt.notes,
    }


def _report(found: "RecoveredGraph", rebuilt: "Rebuilt") -> str:
    import numpy as np

    cells, start, end = len(found.scores), found.boundaries[0], found.boundaries[-1]
    edges = len(found.edges["source"])
    lines = [
        f"{cells} cells from {start:g} to {end:g}, {edges} edge{'s' * (edges != 1)}: {_SCORES[found.method]}"
    ]
    if cells <= _MOST_CELLS_DRAWN:
        lines += ["  " + " ".join(np.where(row, "#", ".")) for row in found.adjacency]
    if found.method == "tests":
        lines.append(f"threshold: {found.threshold:.3g}, a confidence of {1 - 10**-found.threshold:.2f}")
        lines.append(f"ridge: {found.ridge:.3g}, for the precision norms")
    elif found.method == "published":
        lines += [f"threshold: {found.threshold:.3g}", f"ridge: {found.ridge:.3g}"]
    if edges and found.confidence is not None:
        lines.append(f"least confidence in an edge: {min(found.edges['confidence']):.2f}")
    if found.ridge_path:
        lines.append("the answer depends on the ridge:")
    for ridge, norms in found.ridge_path.items():
        reach = np.abs(np.subtract(*np.nonzero(norms >= norms.max() / 10))).max()
        lines.append(
            f"  at {ridge:.1g} the largest norm is {norms.max():.1e}, and a tenth of it reaches {reach} cells"
        )
    lines.append("serrated domain: " + ", ".join(f"{low:g}:{high:g}" for low, high in found.intervals))
    lines.append(f"follow-up needed: {found.follow_up:g} of {end - start:g}")
    lines.append(f"covariance rebuilt from that domain: relative distance {rebuilt.distance:.2g}")
    return "\n".join(lines)
