"""The kernel and parameters of a certificate, and the reading of its formulas and sets in their terms."""

from dataclasses import dataclass
from typing import Any

from workbench.checker.algebra.pieces import Grid, branch, compare, contains
from workbench.checker.algebra.reading import read
from workbench.checker.algebra.signs import Region, Segment, pinned, point
from workbench.checker.algebra.terms import ZERO, Term, require, symbol


def whole(value: Any, allowed: range) -> int:
    if type(value) is not int or value not in allowed:
        raise ValueError(f"{value!r:.30} is not a whole number from {allowed[0]} to {allowed[-1]}")
    return value


@dataclass(frozen=True)
class Scope:
    kernel: Term
    region: Region

    @classmethod
    def read(cls, kernel: str, parameters: list[Any], values: dict[str, str] | None = None) -> "Scope":
        """For all allowed parameters or, given `values`, for those alone."""
        scope = cls(ZERO, ())
        for parameter in parameters:
            name = parameter["name"]
            if (
                read(name, frozenset([name])) is not symbol(name)
                or name[0] == "_"
                or name in {"s", "t", *scope.names}
            ):
                raise ValueError(f"{name!r:.30} cannot name a parameter")
            low, high = (
                None if parameter[end] is None else scope.constant(parameter[end]) for end in ("low", "high")
            )
            allowed = Segment(low, high, parameter["has_low"] is True, parameter["has_high"] is True)
            require(
                low is None or high is None or compare(low, high, scope.region) < 0, f"{name} has no range"
            )
            if values is not None:
                value = Scope(ZERO, ()).constant(values[name])
                finite = allowed._replace(low=low or value - 1, high=high or value + 1)
                require(contains(finite, point(value), scope.region), f"{name} = {value} is not allowed")
                allowed = point(value)
            scope = cls(ZERO, (*scope.region, (symbol(name), allowed)))
        # The values are not put in yet: that would hide 0/0, as in a/sin(a) at a = 0.
        return cls(read(kernel, scope.names | {"s", "t"}), scope.region)

    @property
    def names(self) -> frozenset[str]:
        return frozenset(variable.value for variable, _ in self.region)

    def formula(self, text: Any, *variables: str) -> Term:
        return pinned(read(text, self.names.union(variables)), self.region)

    def constant(self, text: Any) -> Term:
        return branch(self.formula(text), self.region)

    def interval(self, ends: Any) -> Segment:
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
        cuts = [*map(self.constant, described["cuts"]), *(end for segment in sets for end in segment[:2])]
        return Grid(tuple(dict.fromkeys(cuts)), tuple(map(self.constant, described["lags"])))
