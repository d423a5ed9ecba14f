"""A recovered graph, and what follows from it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from workbench.recovery.arrays import Floats, Mask
from workbench.recovery.partition import Partition
from workbench.recovery.serrated import Cliques, Rebuilt, rebuild, smallest_cliques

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


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RecoveredGraph(ABC):
    """Which cells of a process depend on each other given all the rest.

    `scores` and `adjacency` are cells × cells; an edge is a score above `threshold`. What a score is
    depends on `method`:

    - "tests" (curves): -log10(1 - confidence);
    - "published" (a ridge or a threshold is set, or the covariance is singular): the precision norm;
    - "zeros" (a covariance, or a kernel at given times): the precision norm, 0 where there is no edge;
    - "continuum" (a kernel): 1 for an edge, and 0 otherwise.

    `notes` says what was left out or assumed. What costs more than the graph is computed on first use.

    >>> import workbench as wb
    >>> found = wb.recover_graph(covariance=np.minimum.outer(*[np.arange(1.0, 9)] * 2), cells=4)
    >>> found
    RecoveredGraph(4 cells, 3 edges, method='zeros', ridge=0, threshold=0)
    >>> list(found.graph.edges), found.follow_up
    ([(0, 1), (1, 2), (2, 3)], 4.0)
    """

    method: Literal["tests", "published", "zeros", "continuum"]
    scores: Floats
    adjacency: Mask
    threshold: float
    partition: Partition
    notes: tuple[str, ...] = ()
    depends_on_ridge: bool = False
    curves: int | None = None
    has_gaps: bool = False

    @property
    def times(self) -> Floats:
        """The grid of `covariance`, increasing."""
        return self.partition.times

    @property
    def boundaries(self) -> Floats:
        """Cell i runs from `boundaries[i]` to `boundaries[i + 1]`."""
        return self.partition.boundaries

    @abstractmethod
    def covariance_at(self, points: slice) -> Floats:
        """The covariance on some of the grid, without the cost of all of it."""

    @cached_property
    def covariance(self) -> Floats:
        """The covariance at `times`; from curves, the sample's, with NaN where too few curves have both."""
        return self.covariance_at(slice(None))

    @property
    @abstractmethod
    def ridge(self) -> float:
        """The ridge at which `norms` are taken."""

    @property
    @abstractmethod
    def norms(self) -> Floats | None:
        """The operator norms of the blocks of the precision operator matrix; None for curves with gaps."""

    @property
    def ridge_path(self) -> RidgePath:
        """The precision norms at a ladder of ridges if the result depends on the ridge, else empty."""
        return {}

    @property
    def confidence(self) -> Floats | None:
        """From curves, the posterior probability of each edge; otherwise None, as nothing was sampled."""
        return None

    @property
    def supported(self) -> Mask:
        """The pairs of cells that the data can speak of. Curves with gaps may leave others, which get no edge."""
        return np.ones_like(self.adjacency)

    @property
    def settled(self) -> Mask | None:
        """For the graph of a kernel, the pairs of cells that rest on a proof; otherwise None."""
        return None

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
        if self.settled is not None:
            columns["settled"] = self.settled[first, second]
        return {name: values.tolist() for name, values in columns.items()}

    @cached_property
    def graph(self) -> "networkx.Graph":
        """Cells (with `start` and `end`) and edges (with the columns of `edges`), without self-loops."""
        import networkx

        graph = networkx.Graph(method=self.method, threshold=self.threshold)
        if self.method != "continuum":
            graph.graph["ridge"] = self.ridge
        for cell, (start, end) in enumerate(self._spans([(cell, cell) for cell in range(len(self.scores))])):
            graph.add_node(cell, start=start, end=end)
        measures = [name for name in ("score", "confidence", "settled") if name in self.edges]
        for row, pair in enumerate(zip(self.edges["source"], self.edges["target"], strict=True)):
            graph.add_edge(*pair, **{name: self.edges[name][row] for name in measures})
        return graph

    @cached_property
    def region(self) -> "Domain":
        """The graph as a region of the square: the union of the rectangles of its adjacent cells."""
        from workbench.domains import rectangles

        pieces = []
        for cell, row in enumerate(np.triu(self.adjacency)):
            runs_of_edges = np.flatnonzero(np.diff(np.r_[False, row, False])).reshape(-1, 2)
            for first, after in runs_of_edges:
                pieces.append(tuple(self._spans([(cell, cell), (first, after - 1)])))
        return rectangles(pieces)

    @property
    def cliques(self) -> Cliques:
        """The first and the last cell of each of `intervals`."""
        return smallest_cliques(self.adjacency)

    @property
    def intervals(self) -> list[tuple[float, float]]:
        """The intervals of the smallest serrated domain that contains the graph.

        From curves it is widened, if need be, until it rebuilds their covariance within sampling error.
        """
        return self._spans(self.cliques)

    @property
    def cover(self) -> "Cover":
        """The same domain, as `complete`, `is_canonical` and `estimate` take it."""
        from workbench.domains.covers import cover_by_intervals

        return cover_by_intervals(self.intervals)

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
        return rebuild(self.covariance, self.partition, self.cliques)

    def __repr__(self) -> str:
        edges = np.count_nonzero(np.triu(self.adjacency, 1))
        parts = [f"{len(self.scores)} cells", f"{edges} edges", f"method={self.method!r}"]
        if self.settled is None:
            parts += [f"ridge={self.ridge:.3g}", f"threshold={self.threshold:.3g}"]
        elif unsettled := np.count_nonzero(np.triu(~self.settled)):
            parts.append(f"{unsettled} pairs not settled")
        if unsupported := np.count_nonzero(np.triu(~self.supported)):
            parts.append(f"{unsupported} pairs not supported")
        if self.depends_on_ridge:
            parts.append("depends on the ridge")
        return f"RecoveredGraph({', '.join(parts)})"

    def _spans(self, ranges: list[tuple[int, int]]) -> list[tuple[float, float]]:
        """The interval of time from the first to the last cell of each range."""
        return [(float(self.boundaries[first]), float(self.boundaries[last + 1])) for first, last in ranges]
