"""Reading what is given: points and intervals, derivatives and integrals of the process, or a half-line."""

import re
from typing import Any, NamedTuple

import sympy

from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.solvers.representers.functionals import Atom, Density
from workbench.continuum.wording.predictions import functional_in_words
from workbench.continuum.wording.sentences import Sentence, joined, listed, say
from workbench.domains.covers import Span, read_point_set
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import has_branches
from workbench.kernels.reading import function_of_time

_VALUE_OR_DERIVATIVE = re.compile(r"X(['′]*)\((.*)\)")
_INTEGRAL = re.compile(r"integral\(([^,]*)(?:,(.*))?\)")
_INFINITE = re.compile(r"([+-]?)\s*(?:oo|inf|∞)")


class HalfLine(NamedTuple):
    """The times from `end` on in a `direction`: -1 for the past, and 1 for the future."""

    end: sympy.Expr
    direction: int


class Given(NamedTuple):
    """The process on some `times` and on any `half_line`, and further linear `observations` of it."""

    times: Spans
    observations: tuple[Atom | Density, ...] = ()
    half_line: HalfLine | None = None

    @property
    def is_plain(self) -> bool:
        return not self.observations and self.half_line is None

    @property
    def ends(self) -> list[sympy.Expr]:
        """Every finite time that is mentioned."""
        of_observations = (x.on[:2] if isinstance(x, Density) else (x.place,) for x in self.observations)
        return [end for ends in (*self.times, *of_observations, (self.half_line or ())[:1]) for end in ends]

    def subs(self, values: dict[sympy.Symbol, sympy.Expr]) -> "Given":
        def observation(x: Atom | Density) -> Atom | Density:
            if isinstance(x, Atom):
                return x._replace(place=x.place.xreplace(values))
            return Density(Segment.closed(Span(*x.on[:2]).subs(values)), x.function.xreplace(values))

        half_line = self.half_line and self.half_line._replace(end=self.half_line.end.xreplace(values))
        return Given(
            tuple(span.subs(values) for span in self.times),
            tuple(map(observation, self.observations)),
            half_line,
        )

    def in_words(self) -> Sentence:
        parts = [listed(self.times)] if self.times or self.is_plain else []
        if (line := self.half_line) is not None:
            parts.append(say("$[{}, ∞)$" if line.direction > 0 else "$(-∞, {}]$", line.end))
        return joined(
            [*parts, *(functional_in_words([(x, sympy.S.One)], {}) for x in self.observations)], ", "
        )


def read_given(source: Any, known: Assumptions) -> tuple[Given, Assumptions]:
    """From a set of times, among which may be X'(1/2), integral(0:1), integral(0:1, t^2) or -oo:0."""
    if isinstance(source, Given):
        return source, known
    items = _items(source) if isinstance(source, str) else list(source) if isinstance(source, list) else None
    if items is None:
        items = (
            [source]
            if isinstance(source, sympy.Interval | Span) or not isinstance(source, tuple)
            else list(source)
        )
    plain, half_lines = [], []
    observations: list[Atom | Density] = []
    for item in items:
        text = item.strip() if isinstance(item, str) else ""
        if found := _VALUE_OR_DERIVATIVE.fullmatch(text):
            ((place, _),), known = read_point_set([(found[2], found[2])], known)
            plain += [] if found[1] else [place]
            observations += [Atom(place, len(found[1]))] if found[1] else []
        elif found := _INTEGRAL.fullmatch(text):
            density, known = _integral(found[1], found[2] or "1", known)
            observations.append(density)
        elif unbounded := _finite_end_and_direction(item):
            ((end, _),), known = read_point_set([unbounded[0]], known)
            half_lines.append(HalfLine(end, unbounded[1]))
        else:
            plain.append(item)
    if len(half_lines) > 1:
        raise InputError("only one half-line can be given")
    times, known = read_point_set(
        plain if observations or half_lines or "X(" in str(source) else source, known
    )
    return Given(times, tuple(observations), next(iter(half_lines), None)), known


def _items(text: str) -> list[str]:
    """The parts between the commas that lie outside all brackets."""
    items, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return [item for item in items if item.strip()]


def _integral(interval: str, weight: str, known: Assumptions) -> tuple[Density, Assumptions]:
    (span,), known = read_point_set([interval], known)
    (function, _), known = function_of_time(weight, known)
    if span.low == span.high or has_branches(function):
        raise InputError(
            "an integral needs an interval and a weight with no branches, as in integral(0:1, t^2)"
        )
    return Density(Segment.closed(span), function), known


def _finite_end_and_direction(item: Any) -> tuple[Any, int] | None:
    """None unless the item is an interval with an infinite end."""
    if isinstance(item, sympy.Interval):
        item = (item.start, item.end)
    ends = item.split(":") if isinstance(item, str) else item
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        return None
    low, high = (_INFINITE.fullmatch(str(end).strip()) for end in ends)
    if low is None and high is None:
        return None
    if (low and high) or (low and low[1] != "-") or (high and high[1] == "-"):
        raise InputError(f"{str(item).strip()!r:.40} is no half-line: write it as in -oo:0 or 1:oo")
    return (ends[1], -1) if low else (ends[0], 1)
