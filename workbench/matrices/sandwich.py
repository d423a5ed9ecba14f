"""Recover a covariance from its graph and its values on a larger region."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Matrix
from workbench.domains.graphs import serrated_mask
from workbench.errors import InputError
from workbench.matrices.completion import canonical, complete_checked
from workbench.matrices.evaluation import warn
from workbench.matrices.partial import read_partial
from workbench.matrices.separation import read_pattern, vanishing


def recover_from_graph(partial: Any, graph: Any, **options: Any) -> Matrix:
    """The one covariance that has the given graph (a mask or networkx graph) and agrees with `partial`.

    A serrated pattern must lie between the graph and the known entries, unless those are chordal themselves.
    Known entries outside that pattern are not used, but must agree with the result.

    >>> import networkx as nx
    >>> known = [[1, 1, None, 1], [1, 2, 2, None], [None, 2, 3, 3], [1, None, 3, 4]]
    >>> recover_from_graph(known, nx.path_graph(4))[1]
    array([1, 2, 2, 2], dtype=object)
    """
    checked = read_partial(partial, **options)
    edges = read_pattern(graph, len(checked))
    for i, j in np.argwhere(edges & ~checked.known)[:1]:
        raise InputError(
            f"entry ({i}, {j}) is an edge of the graph but is unknown, so it cannot be recovered"
        )
    between = serrated_mask(checked.known)
    if (edges & ~between).any():
        if isinstance(checked.structure, list):
            i, j = np.argwhere(edges & ~between)[0]
            raise InputError(
                f"no serrated pattern lies between the graph and the known entries: the edge ({i}, {j}) "
                f"needs every entry among rows {i} to {j}"
            )
        between = checked.known
    unknown = np.nan if checked.mode.kind == "float" else None
    inner = replace(checked, values=np.where(between, checked.values, unknown), known=between)  # type: ignore[arg-type]
    report = complete_checked(inner)
    warn(report.notes)
    rows, columns = np.nonzero(np.triu(checked.known & ~between))

    def gaps(arithmetic: Arithmetic) -> Matrix:
        floats = checked.mode.kind == "float"
        completed = report.matrix if floats else canonical(arithmetic, inner.chordal())[0]
        return arithmetic.numbers(checked.values[rows, columns]) - completed[rows, columns]

    if checked.mode.kind == "float":
        slack = max(checked.mode.tolerance or 0, report.error)
        checked = replace(checked, mode=replace(checked.mode, tolerance=slack))
    if len(rows) and not (agreement := vanishing(checked, rows, columns, gaps)):
        raise InputError(
            f"no covariance with this graph has these entries: entry {agreement.pair} differs from the value "
            f"that the others imply by {agreement.gap!s:.40}",
            witness={"rows": list(agreement.pair or ()), "gap": agreement.gap},
        )
    if checked.mode.kind == "float":
        np.copyto(report.matrix, checked.values, where=checked.known)
    return report.matrix
