"""Domains on a grid of points or a partition into cells."""

from bisect import bisect_left
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import sympy

from workbench.arguments import whole_number
from workbench.domains.covers import Cover, Span
from workbench.domains.elimination import Mask, staircase
from workbench.domains.graphs import adjacency, is_finite_pattern, serrated_starts
from workbench.domains.regions import Domain, Points, Rectangles, comparable
from workbench.domains.regions import domain as read_domain
from workbench.errors import InputError
from workbench.formulas import exact

if TYPE_CHECKING:
    import networkx

MAX_POINTS = 20_000
MAX_EDGES = 10_000_000
_SIMPLE_DENOMINATOR = 100_000  # the largest of a fraction that a float is taken to mean
Rule = Literal["touch", "inside"]


def pattern(domain: Any, grid: Any = None, *, partition: Any = None, rule: Rule = "touch") -> Mask:
    """The boolean mask of a domain, with a true diagonal.

    `grid` lists increasing points, and `partition` the edges of cells; a number means that many, evenly
    spaced. Two closed cells are joined if their product touches Ω or, under `rule="inside"`, lies wholly in
    it. A mask needs neither; its partition is by row numbers.

    >>> pattern("0:1/2, 1/2:1", partition=4, rule="inside").astype(int)
    array([[1, 1, 0, 0],
           [1, 1, 0, 0],
           [0, 0, 1, 1],
           [0, 0, 1, 1]])
    """
    return discretised(domain, grid, partition, rule)[0]


def discretise(
    domain: Any, grid: Any = None, *, partition: Any = None, rule: Rule = "touch"
) -> "networkx.Graph":
    """`pattern` as a networkx graph on 0, 1, ..., without loops. Each node has its `point`, or its `cell`.

    >>> graph = discretise("0:1/2, 1/2:1", grid=3)
    >>> list(graph.edges), graph.nodes[1]
    ([(0, 1), (1, 2)], {'point': 1/2})
    """
    import networkx

    mask, places = discretised(domain, grid, partition, rule)
    if np.count_nonzero(mask) > 2 * MAX_EDGES:
        raise InputError(f"the graph has more than {MAX_EDGES} edges; use its pattern, which serves as well")
    graph, name = networkx.Graph(), "point" if partition is None else "cell"
    graph.add_nodes_from((node, {name: place}) for node, place in enumerate(places))
    graph.add_edges_from(zip(*(index.tolist() for index in np.nonzero(np.triu(mask, 1))), strict=True))
    return graph


def largest_serrated(domain: Any, grid: Any = None) -> Cover:
    """The cover of the largest serrated domain inside a region, among those whose ends lie on the grid.

    A union of rectangles has a largest one outright, and needs no grid. For a mask the ends are row numbers,
    or the grid's points.

    >>> largest_serrated("abs(s - t) <= 0.6", grid=5)
    cover('0:1/2, 1/4:3/4, 1/2:1')
    """
    if is_finite_pattern(domain):
        mask, points = discretised(domain, grid)
        spans = [Span(points[low], points[high]) for low, high in _squares(mask)]
    elif grid is not None:
        region = read_domain(domain)
        edges = _points(region, grid)
        inside = _cells(region, edges, "inside")
        spans = [Span(edges[low], edges[high + 1]) for low, high in _squares(inside)]
    elif isinstance(region := read_domain(domain), Rectangles):
        points = region.samples(region.interval)
        spans = [Span(points[low], points[high]) for low, high in _squares(region.mask(points))]
    else:
        raise InputError(
            "a band or an inequality may hold ever larger serrated domains; give a grid for the ends"
        )
    if not spans:
        raise InputError("no square on the diagonal fits inside the region; a finer grid may help")
    return Cover(tuple(spans))


def _grid_points(region: Domain, grid: Any) -> list[sympy.Expr]:
    """Exact points. Evenly spaced ones skip the gaps of a cover, where there is no process."""
    points = _points(region, grid)
    if isinstance(region, Rectangles) and region.from_cover:
        covered = region.mask(points).diagonal()
        if not covered.all() and not np.iterable(grid):
            return [point for point, inside in zip(points, covered, strict=True) if inside]
        if not covered.all():
            raise InputError(f"the grid point {points[int(covered.argmin())]} lies in a gap of the cover")
    return points


def discretised(
    source: Any, grid: Any, partition: Any = None, rule: Rule = "touch"
) -> tuple[Mask, list[Any]]:
    """The mask, and the point or cell of each row."""
    if rule not in ("touch", "inside"):
        raise InputError(f"the rule must be 'touch' or 'inside', not {rule!r}")
    finite, places = is_finite_pattern(source), list[Any]()
    if (grid is not None and partition is not None) or (grid is None and partition is None and not finite):
        raise InputError("give either a grid or a partition")
    if finite and partition is not None:
        mask, places = _coarsened(adjacency(source)[0], partition, rule)
    elif finite:
        mask = adjacency(source)[0]
        places = _points(None, range(len(mask)) if grid is None else grid)
        if len(places) != len(mask):
            raise InputError(f"the mask has {len(mask)} rows, but the grid has {len(places)} points")
    elif partition is None:
        places = _grid_points(region := read_domain(source), grid)
        mask = region.mask(places)
    else:
        edges = _points(
            region := read_domain(source), partition if np.iterable(partition) else _count(partition) + 1
        )
        mask, places = _cells(region, edges, rule), list(map(Span, edges, edges[1:]))
    np.fill_diagonal(mask, True)
    return mask, places


def _cells(region: Domain, edges: Points, rule: Rule) -> Mask:
    """Which pairs of the closed cells between the edges touch the region, or lie inside it."""
    if len(edges) < 2:
        raise InputError("cells need at least two edges")
    samples = region.samples(edges)
    keys = comparable([*samples, *edges])
    places = np.array([bisect_left(keys, edge, hi=len(samples)) for edge in keys[len(samples) :]])
    mask, combine = (
        (region.near(samples), np.logical_or) if rule == "touch" else (region.mask(samples), np.logical_and)
    )
    for _ in range(2):  # each cell takes in the sample on its far edge as well
        mask = combine(combine.reduceat(mask[:-1], places[:-1]), mask[places[1:]]).T
    return mask


def _coarsened(mask: Mask, partition: Any, rule: Rule) -> tuple[Mask, list[range]]:
    """A mask with its rows gathered into cells, and the rows of each cell."""
    if np.iterable(partition):
        edges = np.asarray(partition)
    else:
        edges = np.cumsum([0, *map(len, np.array_split(np.arange(len(mask)), _count(partition)))])
    if (
        edges.dtype.kind not in "iu"
        or edges[0] != 0
        or edges[-1] != len(mask)
        or (edges[1:] <= edges[:-1]).any()
    ):
        raise InputError(
            f"the edges of a mask's cells must be row numbers that increase from 0 to {len(mask)}"
        )
    combine = np.logical_or if rule == "touch" else np.logical_and
    coarse = combine.reduceat(combine.reduceat(mask, edges[:-1]), edges[:-1], axis=1)
    return coarse, list(map(range, edges[:-1], edges[1:]))


def _squares(mask: Mask) -> list[tuple[int, int]]:
    """The first and last row of each maximal square on the diagonal."""
    cliques = staircase(np.minimum(serrated_starts(mask), np.arange(len(mask))))
    squares = [(int(rows[0]), int(rows[-1])) for rows in map(cliques.clique, range(len(cliques)))]
    return [(low, high) for low, high in squares if mask[low, low]]


def _count(count: Any) -> int:
    """A number of points or cells, within the limit."""
    return whole_number(count, "the number of points or cells", 1, MAX_POINTS)


def _points(region: Domain | None, grid: Any) -> list[sympy.Expr]:
    """Exact increasing points in the region's interval, from a list of them or from their number."""
    if not np.iterable(grid):
        (low, high), count = (region.interval if region else (sympy.S.Zero, sympy.S.One)), _count(grid)
        points = [low + (high - low) * sympy.Rational(k, max(count - 1, 1)) for k in range(count)]
    else:
        given = grid.split(",") if isinstance(grid, str) else list(grid)
        _count(len(given))
        reach = max((abs(float(x)) for x in given if isinstance(x, float)), default=0.0)
        points = [_meant(x, reach) if isinstance(x, float) else exact(x) for x in given]
    if not all(point.is_number for point in points):
        raise InputError("the points of a grid must be numbers")
    keys = comparable(points)
    for k in range(1, len(keys)):
        if not keys[k - 1] < keys[k]:
            raise InputError(f"the points must increase, but {points[k]} follows {points[k - 1]}")
    if region and (points[0] < region.interval.low or points[-1] > region.interval.high):
        raise InputError(
            f"the points from {points[0]} to {points[-1]} leave the domain's interval {region.interval}"
        )
    return points


def _meant(point: float, reach: float) -> sympy.Expr:
    """A simple fraction within rounding of the float, so that 0.30000000000000004 means 3/10."""
    written = exact(point)
    simple = Fraction(point).limit_denominator(_SIMPLE_DENOMINATOR)
    near = abs(float(simple) - point) <= 4 * np.spacing(reach)
    return exact(simple) if near and written.q > 10 * _SIMPLE_DENOMINATOR else written
