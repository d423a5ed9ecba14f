"""Recover a covariance from its graph and its values on a larger region.

If a serrated pattern lies between the graph and the known entries, the covariance is the canonical completion
from that pattern. Waghmare and Panaretos, *Continuously Indexed Graphical Models* (2024).
"""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.arithmetic.protocol import Arithmetic, Matrix
from workbench.domains.graphs import serrated_mask
from workbench.errors import InputError
from workbench.matrices.blocks import first_where
from workbench.matrices.chordal.completion import canonical, complete_chordal
from workbench.matrices.input.containers import row_labels
from workbench.matrices.input.partial import Partial, read_partial
from workbench.matrices.input.refusals import short
from workbench.matrices.notes import warn
from workbench.matrices.questions.separation import all_vanish, read_pattern
from workbench.matrices.validity import answer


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
    between = _pattern_between(read_pattern(graph, len(checked), row_labels(partial)), checked)
    return answer(checked, lambda valid: _recovered(valid, between), strictly=True)


def _pattern_between(edges: Matrix, partial: Partial) -> Matrix:
    if unknown := first_where(edges & ~partial.known):
        raise InputError(f"entry {unknown} is an edge of the graph but is unknown, so it cannot be recovered")
    serrated = serrated_mask(partial.known)
    edge = first_where(edges & ~serrated)
    if edge is None:
        return serrated
    if partial.is_chordal:
        return partial.known
    raise InputError(
        f"no serrated pattern lies between the graph and the known entries: the edge {edge} "
        f"needs every entry among rows {edge[0]} to {edge[1]}"
    )


def _recovered(partial: Partial, between: Matrix) -> Matrix:
    inner, floats = partial.on_pattern(between), partial.mode.kind == "float"
    report = complete_chordal(inner)
    warn(report.notes)
    rows, columns = np.nonzero(np.triu(partial.known & ~between))
    if not len(rows):
        return report.matrix

    def gaps(arithmetic: Arithmetic) -> Matrix:
        completed = report.matrix if floats else canonical(arithmetic, inner.chordal())[0]
        return arithmetic.numbers(partial.values[rows, columns]) - completed[rows, columns]

    if floats:
        slack = max(partial.mode.tolerance or 0, report.error)
        partial = replace(partial, mode=replace(partial.mode, tolerance=slack))
    agreement = all_vanish("the other entries agree", partial, rows, columns, gaps)
    if not agreement.holds:
        raise InputError(
            f"no covariance with this graph has these entries: entry {agreement.pair} differs from the value "
            f"that the others imply by {short(agreement.gap)}",
            witness=agreement.witness,
        )
    # The entries that were not used are not copied in: they agree, and could only make the result indefinite.
    return report.matrix
