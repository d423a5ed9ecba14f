"""The least limiting graph of a kernel, and the shortest follow-up that it allows.

A closed set is a limiting graph of K if K has every neighbourhood of it as a graph (Waghmare and Panaretos 2024). K is
then the canonical completion of its restriction to any serrated domain, or band, that holds such a neighbourhood.
"""

import functools
import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from workbench.continuum import proofs
from workbench.continuum.admission import admitted
from workbench.continuum.graphs.shapes import Found, Line, Shape, find_shape
from workbench.continuum.limits import TIME_LIMIT, Budget, attempt, budget_for
from workbench.continuum.obstacles import NoClosedForm, Obstacle
from workbench.continuum.questions.question import Outcome, Question, decide
from workbench.continuum.questions.unproved import without_proof
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.reading import on_sets, setting_of, times_of
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, as_latex, say
from workbench.deadline import Deadline
from workbench.domains.covers import Span, compare
from workbench.domains.elimination import Mask
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.parsing import exact
from workbench.formulas.printing import readable

# The search may take this share of the time that is left; the checker gets the rest.
_SHARE_OF_THE_SEARCH = 0.8


@dataclass(frozen=True, repr=False)
class LimitingGraph:
    """The least limiting graph on an interval: the diagonal with some `lines` and `points`, or the whole square.

    A proved `verdict` says that every neighbourhood of the set is a graph, and that no point can be left out.
    If the verdict is undecided, nothing is known off the diagonal, and asking raises NoClosedForm.

    >>> graph = limiting_graph("windowed_brownian(w=2/5)", on="0:1")
    >>> [line.lag for line in graph.lines], graph.follow_up
    ([2/5, 4/5], 4/5)
    """

    times: Span
    verdict: Verdict
    _shape: Shape | None = None

    @property
    def lines(self) -> tuple[Line, ...]:
        """The segments above the diagonal: each has the pairs (s, s + `lag`) for s from `low` to `high`."""
        return self._known.lines

    @property
    def points(self) -> tuple[tuple[sympy.Expr, sympy.Expr], ...]:
        """The isolated pairs (s, t), with s < t."""
        return self._known.points

    @property
    def is_whole_square(self) -> bool:
        return self._known.is_whole

    @property
    def follow_up(self) -> sympy.Expr:
        """The largest lag in the graph. K is its own completion from every wider band, and from no narrower one."""
        return self._known.reach(self.times)

    def contains(self, s: Any, t: Any) -> bool:
        """Whether the pair of times lies in the graph.

        >>> graph = limiting_graph("triangle")
        >>> graph.contains(1, 0), graph.contains("1/5", "7/10")
        (True, False)
        """
        earlier, later = sorted([self._time(s), self._time(t)], key=_BY_TIME)
        if _order(earlier, later) == 0:
            return True
        # A point is a line of no length.
        return self.is_whole_square or any(
            _order(later - earlier, lag) == 0 and _order(low, earlier) <= 0 <= _order(high, earlier)
            for low, high, lag in (*self.lines, *(Line(x, x, y - x) for x, y in self.points))
        )

    def at_resolution(self, boundaries: Sequence[Any]) -> Mask:
        """The graph's picture in the closed cells between some increasing times, which run from end to end.

        A line joins all the pairs of cells that it touches, and an isolated point the pair nearest the diagonal.

        >>> limiting_graph("triangle").at_resolution([0, "1/4", "1/2", "3/4", 1]).astype(int)
        array([[1, 1, 0, 1],
               [1, 1, 1, 0],
               [0, 1, 1, 1],
               [1, 0, 1, 1]])
        """
        ends = [self._time(boundary) for boundary in boundaries]
        if ends[:1] + ends[-1:] != list(self.times) or any(_order(*x) >= 0 for x in itertools.pairwise(ends)):
            raise InputError(
                f"the boundaries of the cells must increase from one end of {self.times} to the other"
            )
        inner = [_BY_TIME(end) for end in ends[1:-1]]

        def touching(low: sympy.Expr, high: sympy.Expr) -> slice:
            return slice(bisect_left(inner, _BY_TIME(low)), bisect_right(inner, _BY_TIME(high)) + 1)

        joined = np.full((len(ends) - 1,) * 2, self.is_whole_square)
        for low, high, lag in (Line(*self.times, sympy.S.Zero), *self.lines):
            for cell in range(len(joined))[touching(low, high)]:
                start, stop = max(low, ends[cell], key=_BY_TIME), min(high, ends[cell + 1], key=_BY_TIME)
                joined[cell, touching(start + lag, stop + lag)] = True
        for s, t in self.points:
            joined[touching(s, s).stop - 1, touching(t, t).start] = True
        return joined | joined.T

    def advice(self) -> Sentence:
        """For the design of a study: how long each subject has to be followed."""
        if self.follow_up == 0:
            return say("Any follow-up of positive length recovers $K$ by its canonical completion.")
        if self.follow_up == self.times.high - self.times.low:
            return say(
                "No follow-up shorter than all of ${}$ recovers $K$ by its canonical completion.", self.times
            )
        return say(
            "Every follow-up longer than ${}$ recovers $K$ by its canonical completion, and no shorter one does.",
            self.follow_up,
        )

    def to_json(self) -> dict[str, Any]:
        graph = None
        if self._shape is not None:
            graph = {
                "whole_square": self.is_whole_square,
                "lines": [{name: readable(x) for name, x in line._asdict().items()} for line in self.lines],
                "points": [[readable(s), readable(t)] for s, t in self.points],
                "follow_up": readable(self.follow_up),
            }
        return {"on": [readable(end) for end in self.times], "graph": graph, **self.verdict.to_json()}

    def latex(self) -> str:
        return self.verdict.latex() + (f"\n\n{as_latex(self.advice())}" if self._shape is not None else "")

    def __repr__(self) -> str:
        return repr(self.verdict) + (f"\n{self.advice()}" if self._shape is not None else "")

    def _repr_markdown_(self) -> str:
        advice = f" {as_latex(self.advice())}" if self._shape is not None else ""
        return self.verdict._repr_markdown_() + advice

    @property
    def _known(self) -> Shape:
        if self._shape is None:
            raise NoClosedForm(f"the limiting graph is undecided. {self.verdict.reason}")
        return self._shape

    def _time(self, given: Any) -> sympy.Expr:
        time = exact(given, ())
        if _order(time, self.times.low) < 0 or _order(time, self.times.high) > 0:
            raise InputError(f"the time {readable(time)} lies outside {self.times}")
        return time


def _order(first: sympy.Expr, second: sympy.Expr) -> int:
    gap = first - second
    return (gap.p > 0) - (gap.p < 0) if gap.is_Rational else compare(first, second, Assumptions())


_BY_TIME = functools.cmp_to_key(_order)


def limiting_graph(
    kernel: Any,
    on: Any = None,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> LimitingGraph:
    """The least limiting graph of a kernel on an interval: by default on its own domain, or from 0 to 1.

    >>> limiting_graph("exp(-abs(s-t)) + 1", on="0:1").is_whole_square
    True
    >>> limiting_graph("tent(w=7/10)").points
    ((0, 3/10), (0, 1), (3/10, 7/10), (7/10, 1))
    """
    deadline = Deadline.of(time_limit)
    source, known, (spans,) = on_sets(kernel, (on,), assume)
    times, *others = spans or times_of(source)
    if others or times.low == times.high or times.low.free_symbols or times.high.free_symbols:
        raise InputError("a limiting graph is found on one interval whose ends are numbers, as in 0:1")
    heading = say("The least limiting graph of $K$ on ${}$", times)
    if (verdict := without_proof(source, heading, None)) is not None:
        return LimitingGraph(times, verdict)
    setting = setting_of(source, known, ((times,),), assume_covariance)
    admitted(setting, deadline)  # A formula that is no covariance is refused before any search.
    found = attempt(deadline.part(_SHARE_OF_THE_SEARCH), find_shape, setting, times, budget_for(deadline))
    if isinstance(found, Obstacle):
        return LimitingGraph(times, Verdict(heading, "undecided", f"No proof was found: {found}."))
    verdict = decide(_IsLeast(setting, times, found), deadline)
    return LimitingGraph(times, verdict, found.shape if verdict.status == "proved" else None)


@dataclass(frozen=True)
class _IsLeast(Question):
    """The claim that what the search `found` is the least limiting graph."""

    times: Span
    found: Found
    name = "limiting graph"
    theorem = say(
        "We show that $K$ has every neighbourhood of this set as a graph, and that the set lies in the closure of "
        "every graph of $K$."
    )

    def claim(self, is_true: bool = True) -> Sentence:
        return say("The least limiting graph of $K$ on ${}$ is {}", self.times, self.found.shape.in_words())

    def fields(self) -> proofs.Json:
        lines, points, is_whole = self.found.shape
        return {
            "on": proofs.ends(self.times),
            "lines": [[proofs.text(x) for x in line] for line in lines],
            "points": proofs.intervals(points),
            "whole": is_whole,
        }

    def prove(self, budget: Budget) -> Outcome:
        return self.found.outcome._replace(witness=None)

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        return iter(())
