"""What `workbench graph` prints and writes. It is imported only when that command runs."""

from pathlib import Path
from typing import Any

import numpy as np

from workbench.atomic import atomic_file, atomic_folder
from workbench.recovery import Rebuilt, RecoveredGraph

_TABLES = (".csv", ".tsv", ".xlsx")
SINGLE_FILES = (*_TABLES, ".graphml")
_MOST_CELLS_DRAWN = 60
_SCORES = {
    "tests": "tests of conditional independence",
    "published": "precision norms above the threshold",
    "zeros": "precision blocks that are not zero",
    "refinement": "precision blocks that outlast a finer grid",
}


def write(output: Path, results: list[tuple[RecoveredGraph, Rebuilt]]) -> None:
    import networkx

    from workbench import files

    if output.suffix.lower() in _TABLES:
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


def summary(found: RecoveredGraph, rebuilt: Rebuilt) -> dict[str, Any]:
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


def report(found: RecoveredGraph, rebuilt: Rebuilt) -> str:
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
