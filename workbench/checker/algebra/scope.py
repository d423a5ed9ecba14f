"""The kernel and parameters of a certificate, and the reading of its formulas and sets in their terms."""

from dataclasses import dataclass
from typing import Any

from workbench.checker.algebra.pieces import Grid, branch, compare, contains
from workbench.checker.algebra.reading import read
from workbench.checker.algebra.signs import GENERIC, NOT_NEGATIVE, Region, Segment, pinned, point, signs
from workbench.checker.algebra.terms import ZERO, Term, require, symbol


def whole(value: Any, allowed: range) -> int:
    """A certificate's whole number, which must lie in the range."""
    if type(value) is not int or value not in allowed:
        raise ValueError(f"{value!r:.30} is not a whole number from {allowed.start} to {allowed.stop - 1}")
    return value


@dataclass(frozen=True)
class Scope:
    """The `kernel`, and the `region` over which its parameters range. Whatever is proved holds on all of it."""

    kernel: Term
    region: Region

    @classmethod
    def read(cls, kernel: str, parameters: list[Any], values: dict[str, str] | None = None) -> "Scope":
        """For all allowed parameters or, given `values`, for those alone."""
        scope = cls(ZERO, ())
        for parameter in parameters:
            name = parameter["name"]
            is_a_name = read(name, frozenset([name])) is symbol(name)
            if not is_a_name or name[0] == "_" or name in {"s", "t", *scope.names}:
                raise ValueError(f"{name!r:.30} cannot name a parameter")
            allowed = scope._range_of(parameter)
            if values is not None:
                value = Scope(ZERO, ()).constant(values[name])
                finite = allowed._replace(low=allowed.low or value - 1, high=allowed.high or value + 1)
                require(contains(finite, point(value), scope.region), f"{name} = {value} is not allowed")
                allowed = point(value)
            scope = cls(ZERO, (*scope.region, (symbol(name), allowed)))
        # The values are not put in yet: that would hide 0/0, as in a/sin(a) at a = 0.
        return cls(read(kernel, scope.names | {"s", "t"}), scope.region)

    def _range_of(self, parameter: dict[str, Any]) -> Segment:
        """The next parameter's range. It may shrink to a point for some values of the earlier ones."""
        low, high = (
            None if parameter[end] is None else self.constant(parameter[end]) for end in ("low", "high")
        )
        allowed = Segment(low, high, parameter["has_low"] is True, parameter["has_high"] is True)
        if low is not None and high is not None:
            length = signs(high - low, self.region)
            is_inhabited = 1 in length or (allowed.has_low and allowed.has_high)
            require(length <= NOT_NEGATIVE and is_inhabited, f"{parameter['name']} has no range")
        return allowed

    @property
    def names(self) -> frozenset[str]:
        return frozenset(variable.value for variable, _ in self.region)

    def for_generic_values(self) -> "Scope":
        """Less the values at which a denominator or a root in the parameters alone is not defined.

        One that holds a time is not excepted: its zero may lie among the times for a whole range of values.
        """
        return Scope(self.kernel, (*self.region, GENERIC))

    def about(self, kernel: Any) -> "Scope":
        """The same parameters, with another formula as the kernel."""
        return Scope(read(kernel, self.names | {"s", "t"}), self.region)

    def formula(self, text: Any, *variables: str) -> Term:
        """A formula in the parameters and the named variables. Parameters that have one value are given it."""
        return pinned(read(text, self.names.union(variables)), self.region)

    def constant(self, text: Any) -> Term:
        """A formula in the parameters alone, proved to be defined."""
        return branch(self.formula(text), self.region)

    def interval(self, ends: Any) -> Segment:
        """A closed interval or a point, from the list of its two ends."""
        low, high = map(self.constant, ends if isinstance(ends, list) else [])
        order = compare(low, high, self.region)
        require(order <= 0, f"the interval from {low} to {high} is reversed")
        return Segment(low, high, True, True) if order else point(low)

    def intervals(self, listed: list[Any]) -> list[Segment]:
        return [self.interval(ends) for ends in listed]

    def segment(self, described: dict[str, Any]) -> Segment:
        low, high = (self.constant(described[end]) for end in ("low", "high"))
        return Segment(low, high, described["has_low"] is True, described["has_high"] is True)

    def grid(self, described: dict[str, Any], *sets: Segment) -> Grid:
        """The cuts and lags that a proof suggests, with the ends of the sets as further cuts."""
        cuts = [*map(self.constant, described["cuts"]), *(end for segment in sets for end in segment[:2])]
        return Grid(tuple(dict.fromkeys(cuts)), tuple(map(self.constant, described["lags"])))

    def member(self, text: Any, segments: list[Segment]) -> Term:
        """A time, proved to lie in one of the segments."""
        time = self.constant(text)
        require(self.holds(segments, point(time)), f"{time} lies outside its set")
        return time

    def holds(self, segments: list[Segment], part: Segment) -> bool:
        """Whether one of the segments is proved to contain the part."""
        return any(contains(segment, part, self.region) for segment in segments)
