"""A band, and where a formula has to be a covariance to be a partial covariance on it.

The cliques of the band |s - t| ≤ δ are its windows [a, a + δ]. So it is enough that K be a covariance on some stretches
of which one holds each window; or on any one window, if K depends on the lag alone within the band.
"""

import itertools
from typing import Any

from workbench.checker.algebra.pieces import S, T, at, compare, parts, require_equal
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import ZERO, require


class Windows:
    """The band of a claim: its `width`, and the interval of `times`."""

    def __init__(self, claim: dict[str, Any], scope: Scope) -> None:
        self.scope, self.width, self.times = (
            scope,
            scope.constant(claim["width"]),
            scope.interval(claim["on"]),
        )
        require(compare(self.width, ZERO, scope.region) > 0, "the band has no width")

    def length_against_width(self, low: Any, high: Any) -> int:
        """1 if the interval with these ends is longer than the band is wide, -1 if it is shorter, and otherwise 0."""
        return compare(high - low, self.width, self.scope.region)

    def require_stationary(self, lags: list[Any]) -> None:
        """Within the band K(s, t) = K(a + |s - t|, a), for the first time a. Its formula may change at the lags."""
        scope, start = self.scope, self.times.low
        moved_to_start = at(scope.kernel, start + S - T, start)
        cuts = tuple(T + scope.constant(lag) for lag in lags)
        window = Segment(T, T + self.width, True, True)
        regions = list(parts(S, [window], cuts, (*scope.region, (T, self.times))))
        for kernel in (scope.kernel, at(scope.kernel, T, S)):
            require_equal(kernel, moved_to_start, regions, "the kernel does not depend on the lag alone")

    def stretches(self, described: dict[str, Any]) -> list[list[Segment]]:
        """The listed sets of times, verified to be such that a covariance on each is a covariance on every window."""
        scope, stretches = self.scope, self.scope.intervals(described["stretches"])
        require(all(scope.holds([self.times], x) for x in stretches), "a stretch lies outside the times")
        if described["lags"] is not None:
            self.require_stationary(described["lags"])
            require(self.length_against_width(*stretches[0][:2]) >= 0, "the stretch holds no window")
        else:
            ends = zip(self.times[:2], (stretches[0].low, stretches[-1].high), strict=True)
            require(all(compare(x, y, scope.region) == 0 for x, y in ends), "the stretches miss an end")
            for left, right in itertools.pairwise(stretches):
                require(self.length_against_width(right.low, left.high) >= 0, "a window lies in no stretch")
        return [[stretch] for stretch in stretches]
