"""What `workbench graph` prints and writes. It is imported only when that command runs."""

from pathlib import Path
from typing import Any

import numpy as np

from workbench.atomic import atomic_file
from workbench.recovery import Rebuilt, RecoveredGraph
from workbench.recovery.serrated import smallest_cliques

_TABLES = (".csv", ".tsv", ".xlsx")
SINGLE_FILES = (*_TABLES, ".graphml")
_MOST_CELLS_DRAWN = 60
_UNSURE_MARKS = {
    "?": "too few curves to say",
    "+": "joined, by numerical evidence",
    "-": "not joined, by numerical evidence",
}
_SCORES = {
    "tests": "tests of conditional independence",
    "published": "precision norms above the threshold",
    "zeros": "precision blocks that are not zero",
    "continuum": "a picture of the limiting graph",
}


def write(output: Path, results: list[tuple[RecoveredGraph, Rebuilt | None]]) -> None:
    """Write the edges, the graph, or a folder of everything, as the name of `output` asks."""
    import networkx

    from workbench import files

    if output.suffix.lower() in _TABLES:
        files.write_table(output, results[0][0].edges)
    elif output.suffix.lower() == ".graphml":
        with atomic_file(output) as scratch:
            networkx.write_graphml(results[0][0].graph, scratch)
    else:
        with files.results_folder(output) as folder:
            for found, rebuilt in results:
                ending = f"-{len(found.scores)}" if len(results) > 1 else ""
                networkx.write_graphml(found.graph, folder / f"graph{ending}.graphml")
                files.write_table(folder / f"edges{ending}.csv", found.edges)
                files.write_matrix(folder / f"scores{ending}.csv", found.scores)
                for name, matrix in _further_matrices(found).items():
                    files.write_matrix(folder / f"{name}{ending}.csv", matrix)
                if rebuilt is not None:
                    files.write_matrix(
                        folder / f"rebuilt{ending}.csv", rebuilt.covariance, labels=found.times.tolist()
                    )


def _further_matrices(found: RecoveredGraph) -> dict[str, np.ndarray]:
    """The cells × cells matrices that only some kinds of graph have."""
    matrices = {} if found.norms is None else {"norms": found.norms}
    if found.has_gaps:
        matrices["supported"] = found.supported.astype(int)
    if found.settled is not None:
        matrices["settled"] = found.settled.astype(int)
    return matrices


def notes(found: RecoveredGraph, rebuilt: Rebuilt | None) -> tuple[str, ...]:
    """All that was left out or assumed, in the graph and in its follow-up."""
    all_notes = found.notes
    if found.cliques != smallest_cliques(found.adjacency):
        all_notes += (
            "the edges found do not account for the covariance far from the diagonal, so the domain was widened",
        )
    return all_notes if rebuilt is None else all_notes + rebuilt.notes


def summary(found: RecoveredGraph, rebuilt: Rebuilt | None) -> dict[str, Any]:
    """The result as `--json` prints it."""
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
        "norms": _listed(found.norms),
        "confidence": _listed(found.confidence),
        "supported": found.supported.tolist(),
        "settled": _listed(found.settled),
        "depends_on_ridge": found.depends_on_ridge,
        "ridge_path": [
            {"ridge": ridge, "norms": norms.tolist()} for ridge, norms in found.ridge_path.items()
        ],
        "cover": found.intervals,
        "follow_up": found.follow_up,
        "rebuilt_distance": rebuilt and rebuilt.distance,
        "sampling_error": rebuilt and rebuilt.sampling_error,
        "notes": notes(found, rebuilt),
    }


def _listed(matrix: np.ndarray | None) -> list[Any] | None:
    return None if matrix is None else matrix.tolist()


def report(found: RecoveredGraph, rebuilt: Rebuilt | None) -> str:
    """The result as it is printed for people."""
    cells, start, end = len(found.scores), found.boundaries[0], found.boundaries[-1]
    edges = len(found.edges["source"])
    lines = [
        f"{cells} cells from {start:g} to {end:g}, {edges} edge{'s' * (edges != 1)}: {_SCORES[found.method]}"
    ]
    if cells <= _MOST_CELLS_DRAWN:
        lines += _picture(found)
    if found.method == "tests":
        lines.append(f"threshold: {found.threshold:.3g}, a confidence of {1 - 10**-found.threshold:.2f}")
        if not found.has_gaps:
            lines.append(f"ridge: {found.ridge:.3g}, for the precision norms")
    elif found.method == "published":
        lines += [f"threshold: {found.threshold:.3g}", f"ridge: {found.ridge:.3g}"]
    if edges and found.confidence is not None:
        lines.append(f"least confidence in an edge: {min(found.edges['confidence']):.2f}")
    if found.ridge_path:
        lines.append("the answer depends on the ridge:")
    for ridge, norms in found.ridge_path.items():
        rows, columns = np.nonzero(norms >= norms.max() / 10)
        reach = np.abs(rows - columns).max()
        lines.append(
            f"  at {ridge:.1g} the largest norm is {norms.max():.1e}, and a tenth of it reaches {reach} cells"
        )
    lines.append("serrated domain: " + ", ".join(f"{low:g}:{high:g}" for low, high in found.intervals))
    at_least = "" if found.supported.all() else "at least "
    lines.append(f"follow-up needed: {at_least}{found.follow_up:g} of {end - start:g}")
    if rebuilt is not None:
        beside = "" if rebuilt.sampling_error is None else f", sampling error {rebuilt.sampling_error:.2g}"
        lines.append(f"covariance rebuilt from that domain: relative distance {rebuilt.distance:.2g}{beside}")
    return "\n".join(lines)


def _picture(found: RecoveredGraph) -> list[str]:
    """One character a pair of cells, with a key to any besides # for an edge and . for none."""
    marks = np.where(found.adjacency, "#", ".")
    marks[~found.supported] = "?"
    if found.settled is not None:
        marks[~found.settled] = np.where(found.adjacency, "+", "-")[~found.settled]
    key = [f"{mark} {meaning}" for mark, meaning in _UNSURE_MARKS.items() if mark in marks]
    lines = ["  " + " ".join(row) for row in marks]
    return [*lines, "; ".join(key)] if key else lines
