"""A recovered graph, and what follows from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from workbench.recovery.neighbours import Floats, Mask
from workbench.recovery.partition import Partition
from workbench.recovery.serrated import Rebuilt, cell_ranges, rebuild

if TYPE_CHECKING:
    import networkx

    from workbench.domains.covers import Cover
    from workbench.domains.regions import Domain

RidgePath = dict[float, Floats]


class RidgeWarning(UserWarning):
    """The covariance is singular, so the graph belongs to a ridge that the caller did not choose.

    >>> import warnings
    >>> import workbench as wb
    >>> with warnings.catch_warnings(action="ignore", category=RidgeWarning):
    ...     wb.recover_graph(covariance=np.ones((4, 4)), cells=2).depends_on_ridge
    True
    """


@dataclass(frozen=True, repr=False, eq=False)
class RecoveredGraph:
    """Which cells of a process depend on each other given all the rest.

    `scores` and `adjacency` are cells × cells; an edge is a score above `threshold`. What a score is
    depends on `method`:

    - "tests" (curves): -log10(1 - confidence);
    - "published" (a ridge or a threshold is set, or the covariance is singular): the precision norm;
    - "zeros" (a covariance, or a kernel at given times): the precision norm, 0 where there is no edge;
    - "refinement" (a kernel): the same, and 0 too where the dependence fades as the grid is refined.

    `notes` says what was left out or assumed.

    >>> import workbench as wb
    >>> found = wb.recover_graph(covariance=np.minimum.outer(*[np.arange(1.0, 9)] * 2), cells=4)
    >>> found
    RecoveredGraph(4 cells, 3 edges, method='zeros', ridge=0, threshold=0)
    >>> list(found.graph.edges), found.follow_up
    ([(0, 1), (1, 2), (2, 3)], 4.0)
    """

    method: Literal["tests", "published", "zeros", "refinement"]
    scores: Floats
    adjacency: Mask
    ridge: float
    threshold: float
    partition: Partition
    covariance: Floats
    notes: tuple[str, ...] = ()
    depends_on_ridge: bool = False
    curves: int | None = None
    # What costs more than the graph itself is computed on first use.
    _norms: Callable[[], Floats] | None = field(default=None, kw_only=True)
    _confidence: Callable[[], Floats] | None = field(default=None, kw_only=True)
    _ridge_path: Callable[[], RidgePath] | None = field(default=None, kw_only=True)

    @property
    def times(self) -> Floats:
        """The grid of `covariance`, increasing."""
        return self.partition.times

    @property
    def boundaries(self) -> Floats:
        """Cell i runs from `boundaries[i]` to `boundaries[i + 1]`."""
        return self.partition.boundaries

    @cached_property
    def norms(self) -> Floats:
        """The operator norms of the blocks of the precision operator matrix, at `ridge`."""
        return self._norms() if self._norms else self.scores

    @cached_property
    def confidence(self) -> Floats | None:
        """From curves, the posterior probability of each edge; otherwise None, as nothing was sampled."""
        return self._confidence() if self._confidence else None

    @cached_property
    def ridge_path(self) -> RidgePath:
        """The precision norms at a ladder of ridges if the result depends on the ridge, else empty."""
        return self._ridge_path() if self.depends_on_ridge and self._ridge_path else {}

    @cached_property
    def edges(self) -> dict[str, list[Any]]:
        """The edges as the columns of a table, for `pandas.DataFrame` or `workbench.files.write_table`."""
        first, second = np.nonzero(np.triu(self.adjacency, 1))
        starts, ends = self.boundaries[:-1], self.boundaries[1:]
        columns: dict[str, np.ndarray] = {"source": first, "target": second}
        columns |= {"source_start": starts[first], "source_end": ends[first]}
        columns |= {"target_start": starts[second], "target_end": ends[second]}
        columns["score"] = self.scores[first, second]
        if self.confidence is not None:
            columns["confidence"] = self.confidence[first, second]
        return {name: values.tolist() for name, values in columns.items()}

    @cached_property
    def graph(self) -> "networkx.Graph":
        """Cells (with `start` and `end`) and edges (with `score`, `confidence`), without self-loops."""
        import networkx

        graph = networkx.Graph(method=self.method, ridge=self.ridge, threshold=self.threshold)
        for cell, (start, end) in enumerate(self._spans([(cell, cell) for cell in range(len(self.scores))])):
            graph.add_node(cell, start=start, end=end)
        measures = [name for name in ("score", "confidence") if name in self.edges]
        for row, pair in enumerate(zip(self.edges["source"], self.edges["target"], strict=True)):
            graph.add_edge(*pair, **{name: self.edges[name][row] for name in measures})
        return graph

    @cached_property
    def region(self) -> "Domain":
        """The graph as a region of the square: the union of the rectangles of its adjacent cells."""
        from workbench.domains import rectangles

        pieces = []
        for cell, row in enumerate(np.triu(self.adjacency)):
            for first, after in np.flatnonzero(np.diff(np.r_[False, row, False])).reshape(-1, 2):
                pieces.append(tuple(self._spans([(cell, cell), (first, after - 1)])))
        return rectangles(pieces)

    @property
    def intervals(self) -> list[tuple[float, float]]:
        """The intervals of the smallest serrated domain that contains the graph."""
        return self._spans(cell_ranges(self.adjacency))

    @property
    def cover(self) -> "Cover":
        """The same domain, as `complete`, `is_canonical` and `estimate` take it."""
        from workbench.domains.covers import cover

        return cover(self.intervals)

    @property
    def follow_up(self) -> float:
        """How long subjects must be followed for the covariance to be recoverable: the longest interval."""
        return float(f"{max(end - start for start, end in self.intervals):.12g}")

    def rebuild(self) -> Rebuilt:
        """Forget the covariance outside `cover`, complete it, and measure what was lost.

        >>> import workbench as wb
        >>> grid = np.arange(1.0, 9)
        >>> wb.recover_graph(covariance=np.minimum.outer(grid, grid), cells=4).rebuild().distance < 1e-14
        True
        """
        return rebuild(self.covariance, self.partition, cell_ranges(self.adjacency), self.curves)

    def __repr__(self) -> str:
        edges = np.count_nonzero(np.triu(self.adjacency, 1))
        return (
            f"RecoveredGraph({len(self.scores)} cells, {edges} edges, method={self.method!r}, "
            f"ridge={self.ridge:.3g}, threshold={self.threshold:.3g}"
            f"{', depends on the ridge' * self.depends_on_ridge})"
        )

    def _spans(self, ranges: list[tuple[int, int]]) -> list[tuple[float, float]]:
        return [(float(self.boundaries[first]), float(self.boundaries[last + 1])) for first, last in ranges]
