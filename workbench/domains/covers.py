"""Covers of the time axis by closed intervals, and finite unions of intervals and points."""

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy

from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.parsing import exact
from workbench.formulas.printing import latex, readable
from workbench.formulas.reader import MAX_LENGTH
from workbench.formulas.vocabulary import check_vocabulary

MAX_INTERVALS = 2000


class Span(NamedTuple):
    """A closed interval, which is a point if its ends are equal.

    >>> str(Span(sympy.S(0), sympy.S.Half)), str(Span(sympy.S(1), sympy.S(1)))
    ('[0, 1/2]', '{1}')
    """

    low: sympy.Expr
    high: sympy.Expr

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{{{readable(self.low)}}}"
        return f"[{readable(self.low)}, {readable(self.high)}]"

    def latex(self) -> str:
        if self.low == self.high:
            return f"\\{{{latex(self.low)}\\}}"
        return f"\\left[{latex(self.low)}, {latex(self.high)}\\right]"

    def subs(self, values: dict[sympy.Symbol, sympy.Expr]) -> "Span":
        """The interval with values for the symbols in its ends."""
        return Span(self.low.xreplace(values), self.high.xreplace(values))


Spans = tuple[Span, ...]


class CliqueTree(ABC):
    """A domain that is the union of the squares of its `cliques`, which are sets of times.

    They are numbered from 0. The overlap numbered p is all that clique p + 1 shares with the earlier ones, and lies in
    one of them, its parent. Completion and the verdicts know nothing else about a domain.
    """

    assumptions: Assumptions

    @property
    @abstractmethod
    def cliques(self) -> tuple[Spans, ...]:
        """The sets on whose squares the covariance is known."""

    @abstractmethod
    def parent(self, p: int) -> int:
        """The number of the clique to which the overlap numbered p joins clique p + 1."""

    @abstractmethod
    def shared(self, p: int) -> Spans:
        """The overlap numbered p, as a set of times."""

    @abstractmethod
    def subs(self, values: dict[sympy.Symbol, sympy.Expr], known: Assumptions) -> "CliqueTree":
        """With values, which keep the order of the ends, for some symbols; `known` is assumed of the others."""

    @abstractmethod
    def latex(self) -> str:
        """For mathematics mode."""

    @abstractmethod
    def _as_typed(self) -> str:
        """The text that `cover` reads."""

    def times(self, numbers: Iterable[int] | None = None) -> Spans:
        """The union of the cliques with these numbers; by default, of all."""
        cliques = self.cliques if numbers is None else (self.cliques[q] for q in numbers)
        return union((span for clique in cliques for span in clique), self.assumptions)

    def block(self, clique: int, joined: Collection[int]) -> tuple[int, ...]:
        """The numbers, in increasing order, of the cliques that the joined overlaps connect with one."""
        while clique - 1 in joined:
            clique = self.parent(clique - 1)
        found = {clique}
        for p in range(clique, len(self) - 1):
            if p in joined and self.parent(p) in found:
                found.add(p + 1)
        return tuple(sorted(found))

    def side(self, p: int, clique: int) -> tuple[int, ...]:
        """The cliques on the same side of the overlap numbered p as the given one."""
        return self.block(clique, set(range(len(self) - 1)) - {p})

    def holds(self, clique: int, time: sympy.Expr) -> bool:
        """Whether the clique with this number holds the time."""
        sign = self.assumptions.sign
        return any(
            sign(time - low) in (0, 1) and sign(high - time) in (0, 1) for low, high in self.cliques[clique]
        )

    def __len__(self) -> int:
        return len(self.cliques)

    def __repr__(self) -> str:
        assume = f", assume={str(self.assumptions)!r}" if self.assumptions.symbols else ""
        return f"cover({self._as_typed()!r}{assume})"

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


@dataclass(frozen=True, repr=False)
class Cover(CliqueTree):
    """Closed intervals from left to right, none inside another. Ω is the union of their squares.

    >>> omega = cover_by_intervals("2/5:1, 0:0.6")
    >>> print(omega, omega.overlaps[0])
    [0, 3/5], [2/5, 1] [2/5, 3/5]
    """

    intervals: tuple[Span, ...]
    assumptions: Assumptions = field(default_factory=Assumptions)

    @functools.cached_property
    def overlaps(self) -> tuple[Span | None, ...]:
        """What each interval shares with the next; None at a gap."""
        pairs = itertools.pairwise(self.intervals)
        return tuple(
            None if compare(b.low, a.high, self.assumptions) > 0 else Span(b.low, a.high) for a, b in pairs
        )

    @functools.cached_property
    def cliques(self) -> tuple[Spans, ...]:
        return tuple((interval,) for interval in self.intervals)

    def parent(self, p: int) -> int:
        return p

    def subs(self, values: dict[sympy.Symbol, sympy.Expr], known: Assumptions) -> "Cover":
        return Cover(tuple(interval.subs(values) for interval in self.intervals), known)

    def shared(self, p: int) -> Spans:
        """The overlap after the interval numbered p, as a set of times: empty at a gap.

        >>> cover_by_intervals("0:1, 1:2, 3:4").shared(1)
        ()
        """
        overlap = self.overlaps[p]
        return () if overlap is None else (overlap,)

    @property
    def hull(self) -> Span:
        """The least interval that holds the cover."""
        return Span(self.intervals[0].low, self.intervals[-1].high)

    def __str__(self) -> str:
        return ", ".join(map(str, self.intervals))

    def _as_typed(self) -> str:
        return ", ".join(f"{readable(low)}:{readable(high)}" for low, high in self.intervals)

    def latex(self) -> str:
        return ",\\ ".join(interval.latex() for interval in self.intervals)


def cover_by_intervals(source: Any, assume: Assume = None) -> Cover:
    """A cover by intervals alone, from text such as "0:3/5, 2/5:1" or from pairs of ends, in any order.

    An interval inside another is dropped. Ends may be symbols, ordered by `assume`. If nothing orders them,
    each interval is taken to overlap the next one and no other, and the cover's assumptions say so.

    >>> cover_by_intervals([(0, 0.6), ("2/5", 1), (0.1, 0.2)])
    cover('0:3/5, 2/5:1')
    >>> cover_by_intervals("0:b, a:1", assume="0 < a < b < 1").overlaps
    (Span(low=a, high=b),)
    """
    if isinstance(source, Cover):
        known = source.assumptions & Assumptions.read(assume)
        return source if known == source.assumptions else Cover(source.intervals, known)
    if isinstance(source, CliqueTree) or lists_cliques(source):
        raise InputError(
            "a cover by intervals is needed here, as in 0:3/5,2/5:1, and not cliques of other kinds"
        )
    spans, known = _spans(source, Assumptions.read(assume))
    if not spans:
        raise InputError("the cover has no interval; write it as in 0:3/5,2/5:1")
    if any(end.free_symbols for span in spans for end in span):
        known = _with_usual_order(spans, known)
    kept: list[Span] = []
    for span in _sorted(spans, known):
        if not kept or compare(span.high, kept[-1].high, known) > 0:
            kept.append(span)
    result = Cover(tuple(kept), known)
    result.overlaps  # noqa: B018 (an order that the assumptions leave open is refused at once)
    return result


def lists_cliques(source: Any) -> bool:
    """Whether the source lists sets of times: text with a semicolon, or a list with an item that is no one interval."""
    if isinstance(source, str):
        return ";" in source
    return isinstance(source, list | tuple) and any(
        "," in item
        if isinstance(item, str)
        else isinstance(item, list | tuple) and any(map(is_compound, item))
        for item in source
    )


def is_compound(item: Any) -> bool:
    """Whether the item is an interval or a list, and not one number."""
    return ":" in item if isinstance(item, str) else isinstance(item, list | tuple | sympy.Interval)


def point_set(source: Any, assume: Assume = None) -> tuple[Span, ...]:
    """Points and intervals, as text ("1/5, 2/5:3/5") or a list of numbers and pairs, sorted and merged.

    >>> [str(span) for span in point_set("1/2:1, 0, 1/4:1/2")]
    ['{0}', '[1/4, 1]']
    """
    return read_point_set(source, Assumptions.read(assume))[0]


def read_point_set(source: Any, known: Assumptions) -> tuple[tuple[Span, ...], Assumptions]:
    """`point_set`, and the assumptions with any new symbols in its ends."""
    spans, known = _spans(source, known, points=True)
    return union(spans, known), known


def union(spans: Iterable[Span], known: Assumptions) -> tuple[Span, ...]:
    """The same set of times as disjoint intervals and points, from left to right."""
    merged: list[Span] = []
    for span in _sorted(list(spans), known):
        if not merged or compare(span.low, merged[-1].high, known) > 0:
            merged.append(span)
        elif compare(span.high, merged[-1].high, known) > 0:
            merged[-1] = Span(merged[-1].low, span.high)
    return tuple(merged)


def compare(first: sympy.Expr, second: sympy.Expr, known: Assumptions) -> int:
    """The sign of first - second. InputError if the assumptions leave it open."""
    order = known.sign(first - second)
    if order is None:
        raise InputError(
            f"the order of {readable(first):.40} and {readable(second):.40} is not settled; "
            "assume strict inequalities, as in 0 < a < b < 1"
        )
    return order


def _sorted(spans: list[Span], known: Assumptions) -> list[Span]:
    """By their left ends, and the longer first where those are equal."""
    for low, high in spans:
        if compare(low, high, known) > 0:
            raise InputError(
                f"the interval {readable(low)}:{readable(high)} is reversed: its left end is the larger"
            )

    def order(a: Span, b: Span) -> int:
        return compare(a.low, b.low, known) or compare(b.high, a.high, known)

    return sorted(spans, key=functools.cmp_to_key(order))


def _with_usual_order(spans: list[Span], known: Assumptions) -> Assumptions:
    """Unless the ends are ordered already, or more than their signs is assumed, each interval overlaps the next."""
    overlaps = [end for left, right in itertools.pairwise(spans) for end in (right.low, left.high)]
    links = [(a, b) for a, b in itertools.pairwise([spans[0].low, *overlaps, spans[-1].high]) if a != b]
    ends = set().union(*((a - b).free_symbols for a, b in links))
    said_more = any(fact.margin.is_Add and fact.margin.free_symbols & ends for fact in known.facts)
    if said_more or all(known.sign(b - a) is not None for a, b in links):
        return known
    return Assumptions.read([a < b for a, b in links]) & known


def _spans(source: Any, known: Assumptions, points: bool = False) -> tuple[list[Span], Assumptions]:
    """The intervals as they are listed, and the assumptions with any new symbols. `points` allows single times."""
    if isinstance(source, str):
        if len(source) > 10 * MAX_LENGTH:
            raise InputError(
                f"the list of intervals is longer than the limit of {10 * MAX_LENGTH:,} characters"
            )
        items: list[Any] = [item for item in source.split(",") if item.strip()]
    elif isinstance(source, Span | sympy.Interval) or (
        source is not None and not isinstance(source, Iterable)
    ):
        items = [source]
    else:
        items = [] if source is None else list(itertools.islice(source, MAX_INTERVALS + 1))
    if len(items) > MAX_INTERVALS:
        raise InputError(f"there are more than {MAX_INTERVALS:,} intervals, which is the limit")
    pairs = [_ends(item, known, points) for item in items]
    new = set().union(*(end.free_symbols for pair in pairs for end in pair)) - set(known.symbols)
    known &= Assumptions.read(None, new)
    return [Span(known.adopt(low), known.adopt(high)) for low, high in pairs], known


def _ends(item: Any, known: Assumptions, points: bool) -> list[sympy.Expr]:
    """The two exact ends of one item; a point is both of its ends."""
    if isinstance(item, sympy.Interval):
        item = (item.start, item.end)
    ends = item.split(":") if isinstance(item, str) else list(item) if isinstance(item, Iterable) else [item]
    if points and len(ends) == 1:
        ends *= 2
    if len(ends) != 2 or any(isinstance(end, str) and not end.strip() for end in ends):
        raise InputError(f"{str(item).strip()!r:.60} is not an interval: give two ends, as in 2/5:3/5")
    values = [exact(end, known.symbols, free=True) for end in ends]
    for value in values:
        check_vocabulary(value)
    return values
