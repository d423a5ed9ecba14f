"""The separation equation K(u,v) = <u,v>_W, for a whole matrix and a graph.

It holds for every W that separates in a chordal graph exactly when K is the canonical completion of its entries
on that graph. Waghmare and Panaretos, *Continuously Indexed Graphical Models* (2024).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.arithmetic.floating import deviations
from workbench.arithmetic.protocol import Arithmetic, Indices, Matrix
from workbench.domains.elimination import component_labels
from workbench.domains.graphs import adjacency
from workbench.errors import InputError
from workbench.matrices.blocks import complement, listed
from workbench.matrices.chordal.completion import canonical
from workbench.matrices.evaluation import WARNING_ERROR, evaluate
from workbench.matrices.input.containers import in_row_order, row_labels
from workbench.matrices.input.entries import read_rows
from workbench.matrices.input.partial import Partial, read_whole
from workbench.matrices.input.refusals import short
from workbench.matrices.questions.conditioning import conditioned
from workbench.matrices.questions.verdicts import verdict_fields
from workbench.matrices.validity import answer, covariance_rank
from workbench.verdict import Verdict

_LARGEST_EXCUSED_GAP = (
    1e-3  # in correlation: a larger gap that rounding may explain leaves the claim undecided
)


@dataclass(frozen=True, repr=False)
class Equation(Verdict):
    """Whether an equation `holds` at every pair; if not, a `pair` of rows and the `gap` between its sides.

    >>> verdict = is_canonical([[2, 1], [1, 2]], np.eye(2, dtype=bool))
    >>> verdict.status, verdict.pair, verdict.gap
    ('refuted', (0, 1), 1)
    """

    pair: tuple[int, int] | None = None
    gap: Any = 0

    @property
    def holds(self) -> bool | None:
        return None if self.status == "undecided" else bool(self)


def separation_equation(matrix: Any, pattern: Any, given: Any, **options: Any) -> Equation:
    """Whether K(u,v) = <u,v>_W for all u and v that the rows `given` separate in a mask or graph.

    In floating point a gap of 1e-8 in correlation, or of `tolerance` if that is larger, counts as none.

    >>> import networkx as nx
    >>> separation_equation([[2, 1, 1], [1, 2, 1], [1, 1, 2]], nx.path_graph(3), given=[1])
    the separation equation holds across rows {1}: REFUTED
      its sides differ by 1/2 at entry (0, 2)
    """
    checked = read_whole(matrix, **options)
    mask, rows = (
        read_pattern(pattern, len(checked), row_labels(matrix)),
        np.unique(read_rows(given, len(checked), "given")),
    )
    rest = complement(rows, len(checked))
    component = component_labels(mask[np.ix_(rest, rest)])
    i, j = np.nonzero(np.triu(component[:, None] != component))
    claim = f"the separation equation holds across rows {{{listed(rows)}}}"
    return _uncorrelated_given(claim, checked, rows, rest[i], rest[j])


def is_independent(matrix: Any, left: Any, right: Any, given: Any = (), **options: Any) -> Equation:
    """Whether the rows `left` and `right` have zero covariance given the rows `given`.

    For Gaussian variables that is conditional independence. The sets may meet: a given row is independent of
    everything, and any other row of itself only if the given ones determine it.

    >>> is_independent([[1, 1, 1], [1, 2, 2], [1, 2, 3]], [0], [2], given=[1])
    rows {0} and {2} are independent given rows {1}: PROVED
      its sides agree exactly
    """
    checked = read_whole(matrix, **options)
    sets = {"left": left, "right": right, "given": given}
    one, other, rows = (np.unique(read_rows(members, len(checked), name)) for name, members in sets.items())
    claim = f"rows {{{listed(one)}}} and {{{listed(other)}}} are independent given rows {{{listed(rows)}}}"
    u, v = np.meshgrid(np.setdiff1d(one, rows), np.setdiff1d(other, rows), indexing="ij")
    return _uncorrelated_given(claim, checked, rows, u.ravel(), v.ravel())


def is_canonical(matrix: Any, pattern: Any, **options: Any) -> Equation:
    """Whether a covariance is the canonical completion of its own entries on a chordal mask or graph.

    That is so exactly when the separation equation holds for every W. The gap is the entry less its
    completion.

    >>> import networkx as nx
    >>> is_canonical([[1, 1, 1], [1, 2, 2], [1, 2, 3]], nx.path_graph(3)).holds
    True
    """
    checked = read_whole(matrix, **options)
    mask = read_pattern(pattern, len(checked), row_labels(matrix))
    i, j = np.nonzero(np.triu(~mask))

    def work(whole: Partial) -> Equation:
        chordal = replace(whole, known=mask).chordal("the canonical completion")

        def gaps(arithmetic: Arithmetic) -> Matrix:
            covariance_rank(arithmetic, whole)
            return arithmetic.numbers(whole.values[i, j]) - canonical(arithmetic, chordal)[0][i, j]

        return all_vanish("the matrix equals its canonical completion from the pattern", whole, i, j, gaps)

    return answer(checked, work)


def read_pattern(pattern: Any, size: int, labels: list[str] | None) -> Matrix:
    """A mask. A graph's nodes are the rows' `labels` or numbers if they can be, and otherwise stand in row order."""
    mask, nodes = adjacency(in_row_order(pattern))
    if len(mask) != size:
        raise InputError(f"the pattern has {len(mask)} vertices but the matrix has {size} rows")
    names = row_labels(pattern) or list(map(str, nodes))
    place_of = {name: place for place, name in enumerate(names)}
    numbered = set(nodes) == set(range(size))
    if (
        labels
        and len(place_of) == size
        and place_of.keys() == set(labels)
        and (row_labels(pattern) or not numbered)
    ):
        order = np.array([place_of[label] for label in labels])
    else:
        order = np.argsort(nodes) if numbered else np.arange(size)
    return mask[np.ix_(order, order)]


def all_vanish(
    claim: str, matrix: Partial, rows: Indices, columns: Indices, gaps: Callable[[Arithmetic], Matrix]
) -> Equation:
    """Whether the numbers `gaps(arithmetic)`, which belong to these entries of the matrix, are all zero."""

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, Matrix]:
        numbers = gaps(arithmetic)
        return numbers, arithmetic.nonzero_sizes(numbers)

    variances = matrix.values.diagonal()[rows], matrix.values.diagonal()[columns]
    values, sizes, error, assumptions = evaluate(matrix.mode, compute, variances)
    negligible, agreement = 0.0, "its sides agree exactly"
    if matrix.mode.kind == "float":
        sizes = sizes / deviations(variances[0]) / deviations(variances[1])
        negligible = max(WARNING_ERROR, min(error, _LARGEST_EXCUSED_GAP), matrix.mode.tolerance or 0)
        agreement = f"its sides agree to {negligible:.0e} in units of correlation"
    if (sizes <= negligible).all():
        return Equation(**verdict_fields(claim, True, agreement, matrix, assumptions))
    worst = int(sizes.argmax())
    pair, gap = (int(rows[worst]), int(columns[worst])), values.item(worst)
    holds: bool | None = False
    reason = f"its sides differ by {short(gap)} at entry {pair}"
    if sizes[worst] <= error:
        holds, reason = None, f"{reason}, which the loss of accuracy may explain; give exact entries"
    elif getattr(gap, "free_symbols", False):
        reason += ", which is not zero for all values of the symbols"
    fields = verdict_fields(claim, holds, reason, matrix, assumptions)
    return Equation(**fields, witness={"rows": list(pair), "gap": gap}, pair=pair, gap=gap)


def _uncorrelated_given(claim: str, checked: Partial, given: Indices, u: Indices, v: Indices) -> Equation:
    """Whether the Schur complement on `given` vanishes at each pair (u[k], v[k]) of other rows."""
    rest = complement(given, len(checked))
    places = rest.searchsorted(u), rest.searchsorted(v)

    def work(whole: Partial) -> Equation:
        return all_vanish(
            claim, whole, u, v, lambda arithmetic: conditioned(arithmetic, whole, given)[places]
        )

    return answer(checked, work)
