"""Junction trees: domains whose cliques are unions of intervals and points, such as a baseline visit plus a window.

Every partial covariance on such a pattern can be completed exactly when its graph is chordal (Grone, Johnson, Sá and
Wolkowicz 1984). The ends of the cliques cut the time axis into points and open intervals, and all the times of one such
cell have the same neighbours. So chordality and the maximal cliques are those of the finite graph on the cells.
"""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy

from workbench.domains import covers
from workbench.domains.covers import CliqueTree, Cover, Span, Spans, compare, lists_cliques, read_point_set
from workbench.domains.elimination import Indices, clique_sequence
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.printing import readable

MAX_PARTS = 500


@dataclass(frozen=True, repr=False)
class JunctionTree(CliqueTree):
    """The maximal `cliques`, each of which meets all the earlier ones within one of them, its parent.

    >>> tree = cover("0, 2/5:1; 0:3/5")
    >>> print(tree, "|", *tree.shared(0))
    [0, 3/5]; {0} ∪ [2/5, 1] | {0} [2/5, 3/5]
    """

    maximal: tuple[Spans, ...]
    joined_to: tuple[int, ...]
    separators: tuple[Spans, ...]
    assumptions: Assumptions = field(default_factory=Assumptions)

    @property
    def cliques(self) -> tuple[Spans, ...]:
        return self.maximal

    def parent(self, p: int) -> int:
        return self.joined_to[p]

    def shared(self, p: int) -> Spans:
        return self.separators[p]

    def subs(self, values: dict[sympy.Symbol, sympy.Expr], known: Assumptions) -> "JunctionTree":
        cliques, separators = (
            tuple(tuple(span.subs(values) for span in times) for times in sets)
            for sets in (self.maximal, self.separators)
        )
        return JunctionTree(cliques, self.joined_to, separators, known)

    def __str__(self) -> str:
        return "; ".join(" ∪ ".join(map(str, clique)) for clique in self.cliques)

    def _as_typed(self) -> str:
        return "; ".join(
            ", ".join(":".join(map(readable, dict.fromkeys(span))) for span in clique)
            for clique in self.cliques
        )

    def latex(self) -> str:
        return ";\\ ".join(" \\cup ".join(span.latex() for span in clique) for clique in self.cliques)


def cover(source: Any, assume: Assume = None) -> Cover | JunctionTree:
    """A cover by intervals, as in "0:3/5, 2/5:1" or as pairs of ends; or by sets of times, parted by semicolons.

    They may come in any order, and need not be the maximal cliques. Ends may be symbols, ordered by `assume`; if
    nothing orders those of a cover by intervals, each is taken to overlap the next one and no other. A pattern that is
    not chordal is refused, with a cycle of times that has no chord.

    >>> cover([(0, 0.6), ("2/5", 1), (0.1, 0.2)])
    cover('0:3/5, 2/5:1')
    >>> cover("0:3/5; 0, 2/5:1")
    cover('0:3/5; 0, 2/5:1')
    >>> cover("0:3/5; 2/5:1") == cover("0:3/5, 2/5:1")
    True
    """
    if isinstance(source, JunctionTree):
        return source.subs({}, source.assumptions & Assumptions.read(assume))
    if not lists_cliques(source):
        return covers.cover_by_intervals(source, assume)
    cliques, known = read_cliques(source, Assumptions.read(assume))
    if all(len(clique) == 1 for clique in cliques):
        return covers.cover_by_intervals([clique[0] for clique in cliques], known)
    tree = _arranged(cliques, known)
    if all(len(clique) == 1 for clique in tree.cliques):
        return covers.cover_by_intervals([clique[0] for clique in tree.cliques], known)
    return tree


def read_cliques(source: Any, known: Assumptions) -> tuple[list[Spans], Assumptions]:
    """The sets of times as they are listed, and the assumptions with any new symbols in their ends."""
    cliques, parts = [], 0
    for number, listed in enumerate(source.split(";") if isinstance(source, str) else source, 1):
        clique, known = read_point_set([listed] if _is_pair_of_ends(listed) else listed, known)
        if not clique:
            raise InputError(f"clique {number} has no times; write cliques as in 0:3/5; 0, 2/5:1")
        cliques.append(clique)
        if (parts := parts + len(clique)) > MAX_PARTS:
            raise InputError(
                f"the cliques have more than {MAX_PARTS} intervals and points, which is the limit"
            )
    return cliques, known


def _is_pair_of_ends(item: Any) -> bool:
    """As in an ordinary cover, two plain numbers are the ends of an interval."""
    return isinstance(item, list | tuple) and len(item) == 2 and not any(map(covers.is_compound, item))


def _arranged(cliques: list[Spans], known: Assumptions) -> JunctionTree:
    """Cell 2k is the k-th end, and cell 2k + 1 the open interval from it to the next."""
    ends, rank = _ranked((end for clique in cliques for span in clique for end in span), known)
    members = np.zeros((len(cliques), 2 * len(ends) - 1), dtype=int)
    for row, clique in zip(members, cliques, strict=True):
        for low, high in clique:
            row[2 * rank[low] : 2 * rank[high] + 1] = 1
    cells = np.flatnonzero(members.any(axis=0))
    found = clique_sequence(members[:, cells].T @ members[:, cells] > 0)
    if isinstance(found, list):
        cycle = [(ends[cell // 2] + ends[(cell + 1) // 2]) / 2 for cell in cells[found]]
        shown = " – ".join(map(readable, [*cycle, cycle[0]]))
        raise InputError(
            f"the pattern is not chordal, so a completion need not exist: the cycle of times {shown:.300} has no chord",
            {"cycle": cycle},
        )

    def times(positions: Indices) -> Spans:
        """A maximal clique holds the ends of each of its open cells, and so does a separator."""
        held = np.sort(cells[found.order[positions]])
        runs = np.split(held, np.flatnonzero(np.diff(held) > 1) + 1)
        return tuple(Span(ends[run[0] // 2], ends[run[-1] // 2]) for run in runs if len(run))

    def parent(k: int) -> int:
        """The last earlier clique that holds the overlap. Several may, and the checker takes this one."""
        return next(q for q in reversed(range(k)) if np.isin(found.separators[k], found.clique(q)).all())

    return JunctionTree(
        tuple(times(found.clique(k)) for k in range(len(found))),
        tuple(map(parent, range(1, len(found)))),
        tuple(map(times, found.separators[1:])),
        known,
    )


def _ranked(ends: Iterable[sympy.Expr], known: Assumptions) -> tuple[list[sympy.Expr], dict[sympy.Expr, int]]:
    """The different times in increasing order, and the place among them of each way of writing one."""
    ordered = sorted(dict.fromkeys(ends), key=functools.cmp_to_key(lambda x, y: compare(x, y, known)))
    different, rank = [ordered[0]], {ordered[0]: 0}
    for before, end in itertools.pairwise(ordered):
        if compare(before, end, known):
            different.append(end)
        rank[end] = len(different) - 1
    return different, rank
