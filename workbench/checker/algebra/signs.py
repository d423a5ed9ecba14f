"""The signs that a formula can take on a region, and whether it is defined, continuous or smooth there."""

import weakref
from typing import Any, NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.algebraic import real_root
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.functions import FUNCTIONS, Margin
from workbench.checker.algebra.terms import (
    PI,
    ZERO,
    Rejected,
    Term,
    cached,
    derivative,
    named_within,
    number,
    split_multiple,
    substitute,
    symbol,
)
from workbench.checker.algebra.zeros import is_zero

_USUAL_EFFORT = 3  # derivatives that may be taken to find a sign
_EFFORT_FOR_HALVING = 2  # below it, no box is halved
_MOST_BOXES = 4000  # about a tenth of a second
_MOST_HALVINGS = 14  # of each side of a box
_BITS_ON_BOXES, _BITS_FOR_CONSTANTS = 128, 8192
_LARGEST_WHOLE_PART = 2**40  # ends the search when a term has no bound
Signs = frozenset[int]
ANY, POSITIVE, NOT_NEGATIVE, NIL = (frozenset(x) for x in ((-1, 0, 1), (1,), (0, 1), (0,)))


class Segment(NamedTuple):
    """The numbers between two ends (None is infinite); a single point if the ends are the same term."""

    low: Any
    high: Any
    has_low: bool = False
    has_high: bool = False

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low is self.high

    @property
    def closure(self) -> "Segment":
        return Segment(self.low, self.high, self.low is not None, self.high is not None)

    @property
    def interior(self) -> "Segment":
        return Segment(self.low, self.high)


def point(place: Term) -> Segment:
    return Segment(place, place, True, True)


# Each variable ranges over a segment whose ends depend on earlier variables only.
Region = tuple[tuple[Term, Segment], ...]
# In a region, this follows the parameters to except those of their values at which a denominator vanishes, or a root is
# not real, that holds no time. A sign is found without it once only parameters are left, so no argument by continuity
# crosses an excepted value. No certificate can name it.
GENERIC = (symbol("_generic"), point(ZERO))


def pinned(term: Term, region: Region) -> Term:
    """The formula with the value of each variable that ranges over a single point."""
    for variable, segment in reversed(region):
        if variable.value in term.symbols and segment.is_point:
            term = substitute(term, (variable, segment.low))
    return term


def signs(term: Term, region: Region, effort: int = _USUAL_EFFORT) -> Signs:
    """A set that holds every sign taken on the region by a formula that is defined there."""
    term = pinned(term, region) if term.symbols else term
    if term.op == "number":
        return frozenset([(term.value > 0) - (term.value < 0)])
    while region and region[-1][0].value not in term.symbols:
        region = region[:-1]
    return _signs(term, region, effort)


@cached
def _signs(term: Term, region: Region, effort: int) -> Signs:
    """Each method gives a set that holds the true signs, so their results may be intersected. Cheap ones come first."""
    parts = term.args if term.op == "add" else (term,)
    is_linear = all(split_multiple(part)[1].op in ("symbol", "number") for part in parts)
    if region and is_linear:
        return _by_ends(term, region, effort + 1)
    possible = _by_balls(term, region, 1)
    if len(possible) > 1:
        possible &= _by_structure(term, region, effort)
    if len(possible) > 1 and 0 in possible and is_zero(term):
        return NIL
    if len(possible) > 1 and region and effort:
        possible &= _by_ends(term, region, effort)
    if len(possible) > 1 and effort >= _EFFORT_FOR_HALVING:
        possible &= _by_balls(term, region, _MOST_BOXES)
    return possible


def _sum_signs(left: Signs, right: Signs) -> Signs:
    """The signs of a sum of two numbers with these signs."""
    return ANY if {-1, 1} <= left | right else frozenset(x or y for x in left for y in right)


def _by_structure(term: Term, region: Region, effort: int) -> Signs:
    """From the signs of the arguments."""
    if term.op == "sin":
        angle = signs(term.args[0], region, effort)
        if angle >= {-1, 1}:
            return ANY
        # Between -π and π, the sine has the sign of its argument.
        room = signs(PI - term.args[0] * (1 if 1 in angle else -1), region, effort)
        return ANY if -1 in room else angle | (room & NIL)
    if term.op in FUNCTIONS and (rule := FUNCTIONS[term.op].sign):
        return POSITIVE if rule == "positive" else signs(term.args[-1], region, effort)
    if term.op == "log":
        return signs(term.args[0] - 1, region, effort)
    if term.op not in ("add", "mul", "pow"):
        return ANY
    first = signs(term.args[0], region, effort)
    if term.op == "pow" and term.args[1].whole is None:
        return (
            frozenset(first & NOT_NEGATIVE) if term.args[1].op == "number" or 0 not in first else NOT_NEGATIVE
        )
    if term.op == "pow":
        return frozenset(x if term.args[1].value % 2 else abs(x) for x in first)
    for argument in term.args[1:]:
        if term.op == "add" and first == ANY:
            break
        other = signs(argument, region, effort)
        first = (
            _sum_signs(first, other) if term.op == "add" else frozenset(x * y for x in first for y in other)
        )
    return first


def _by_ends(term: Term, region: Region, effort: int) -> Signs:
    """By the mean value theorem in the last variable; a formula linear in it lies between its two ends."""
    earlier, (variable, segment) = region[:-1], region[-1]
    inside = (*earlier, (variable, segment.interior))
    if not (is_regular(term, inside, variable) and is_regular(term, region)):
        return ANY
    try:
        slope = derivative(term, variable)
    except Rejected:
        return ANY
    slope_signs, is_linear = signs(slope, inside, effort - 1), variable.value not in slope.symbols
    if slope_signs >= {-1, 1} and not is_linear:
        return ANY
    # The extra effort that a linear formula was given is not handed on to its values at the ends.
    effort_at_ends = effort - 1 if is_linear and effort > _USUAL_EFFORT else effort
    possible, at_ends, reached = ANY, [], frozenset[int]()
    for end, is_reached, inwards in ((segment.low, segment.has_low, 1), (segment.high, segment.has_high, -1)):
        # An open end may be a pole, as 0 is of 1 - 1/w. The other end can still tell the sign.
        with_end = segment._replace(has_low=True) if inwards > 0 else segment._replace(has_high=True)
        if end is None or not is_regular(term, (*earlier, (variable, with_end))):
            continue
        at_end = signs(substitute(term, (variable, end)), earlier, effort_at_ends)
        change_from_end = frozenset(inwards * x for x in slope_signs) | (NIL if is_reached else frozenset())
        possible &= _sum_signs(at_end, change_from_end)
        at_ends.append(at_end)
        reached |= at_end if is_reached else frozenset()
    if is_linear and len(at_ends) == 2:
        possible &= _sum_signs(*at_ends) | reached
    return possible


@cached
def is_regular(term: Term, region: Region, *smooth_in: Term) -> bool:
    """Whether a formula without branches is real, continuous on the region and analytic in `smooth_in`."""
    if term.op == "named":
        return _is_regular_constant(term)
    if term.op in ("max", "switch", "floor", "undefined") or not all(
        is_regular(a, region, *smooth_in) for a in term.args
    ):
        return False
    if term.op == "pow" and _is_generic_constant(term, region):
        return True
    edge_allowed = not any(variable.value in term.symbols for variable in smooth_in)
    if term.op == "pow" and term.args[1].whole is not None:
        return term.args[1].value > 0 or _has_no_zero(term.args[0], region)
    if term.op == "pow":
        base = signs(term.args[0], region)
        return base == POSITIVE or (
            edge_allowed and base <= NOT_NEGATIVE and signs(term.args[1], region) == POSITIVE
        )
    if term.op == "root":
        return bool(real_root(term).is_finite())
    if term.op not in FUNCTIONS:
        return True
    function = FUNCTIONS[term.op]
    return (
        not any(variable.value in parameter.symbols for variable in smooth_in for parameter in term.args[:-1])
        and all(_is_no_pole(term.args[position], region) for position in function.denominators)
        and all(_has_room(margin, region, edge_allowed) for margin in function.margins(*term.args))
    )


def _has_no_zero(term: Term, region: Region) -> bool:
    """Whether a formula that is defined on the region is proved not to vanish there."""
    if 0 not in signs(term, region) or _is_generic_constant(term, region):
        return True
    if term.op == "mul":
        return all(_has_no_zero(factor, region) for factor in term.args)
    return (
        term.op == "add"
        and bool(term.symbols)
        and GENERIC in region
        and _is_generic_multiple(term, term.args[0], region)
    )


def _is_generic_constant(term: Term, region: Region) -> bool:
    """Whether the term is a formula in parameters alone, whose special values the region excepts."""
    return bool(term.symbols) and GENERIC in region and term.symbols <= _generic_parameters(region)


def _generic_parameters(region: Region) -> set[str]:
    return {parameter.value for parameter, _ in region[: region.index(GENERIC)]}


def _is_generic_multiple(term: Term, other: Term, region: Region) -> bool:
    """Whether c term = d other, for constants c and d, where neither d nor the other has a zero."""
    at_zero = [(symbol(time), ZERO) for time in sorted(term.symbols - _generic_parameters(region))]
    c, d = substitute(other, *at_zero), substitute(term, *at_zero)
    return (
        all(is_regular(constant, region) for constant in (c, d))
        and not is_zero(d)
        and is_zero(c * term - d * other)
        and _has_no_zero(d, region)
        and _has_no_zero(other, region)
    )


def _is_no_pole(parameter: Term, region: Region) -> bool:
    """Whether a parameter is proved to be none of 0, -1, -2, ..."""
    return (parameter.op == "number" and parameter.whole is None) or signs(parameter, region) == POSITIVE


def _has_room(margin: Margin, region: Region, edge_allowed: bool) -> bool:
    """Whether the margin is positive or, where continuity is enough and the function has it, not negative."""
    room = signs(margin.term, region)
    if room == POSITIVE or not edge_allowed or margin.may_vanish_if is None:
        return room == POSITIVE
    return room <= NOT_NEGATIVE and signs(ZERO + margin.may_vanish_if, region) == POSITIVE


_regular_constants: "weakref.WeakKeyDictionary[Term, bool]" = weakref.WeakKeyDictionary()


def _is_regular_constant(constant: Term) -> bool:
    for inner in named_within(constant, _regular_constants):
        _regular_constants[inner] = not inner.symbols and is_regular(inner.args[0], ())
    return _regular_constants[constant]


def whole_part(term: Term, region: Region) -> Term:
    """The number n with n ≤ term < n + 1 on the whole region, for a term that is regular there."""

    def reaches(n: int) -> bool:
        return signs(term - n, region) <= NOT_NEGATIVE

    # The search for n needs no proof; its result is checked at the end.
    low, high = -1, 1
    while high < _LARGEST_WHOLE_PART and (reaches(high) or not reaches(low)):
        low, high = 4 * low, 4 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if reaches(middle) else (low, middle)
    if not (reaches(low) and signs(low + 1 - term, region) == POSITIVE):
        raise Rejected(f"the whole part of {term!s:.120} is not proved to be constant")
    return number(low)


def _by_balls(term: Term, region: Region, budget: int) -> Signs:
    """By ball arithmetic on a box around the region, halved until all parts have the same strict sign."""
    with working_precision(_BITS_ON_BOXES if region or budget == 1 else _BITS_FOR_CONSTANTS):
        box: dict[str, flint.arb] = {}
        for variable, segment in region:
            bounded = segment.low is not None and segment.high is not None
            ends = [enclose(end, box, {}) for end in segment[:2]] if bounded else [flint.arb.nan()] * 2
            box[variable.value] = ends[0].union(ends[1])
        waiting, found, names = [(box, 0)], set(), sorted(term.symbols)
        for _ in range(budget):
            box, depth = waiting.pop()
            ball = enclose(term, box, {})
            if ball > 0 or ball < 0:
                found.add(1 if ball > 0 else -1)
            elif not names or depth > _MOST_HALVINGS * len(names):
                break
            else:
                name = names[depth % len(names)]
                if not box[name].is_finite():
                    break
                halves = (box[name].mid().union(end) for end in (box[name].lower(), box[name].upper()))
                waiting += [({**box, name: half}, depth + 1) for half in halves]
            if not waiting or len(found) > 1:
                return frozenset(found) if len(found) == 1 else ANY
    return ANY
