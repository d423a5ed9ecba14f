"""A completion of a covariance is a covariance, and so is a conditional covariance.

Theorem (existence; Waghmare and Panaretos 2022). The canonical completion of a partial covariance is a covariance.

Theorem (Schur). If K is a covariance on W and a set together, then K(s, t) - <s,t>_W is one on that set: it is the
covariance of what the prediction from W leaves.

A covariance plus a small enough block of finite rank is one too: see `norms/contraction`.

A proof of these kinds names its `source`, the formula from which the kernel was derived, with that formula's own
`covariance` proofs. Every other kind of proof is for `rules/covariance`.
"""

from collections.abc import Callable
from typing import Any

from workbench.checker.algebra.pieces import S, T, pairs, parts, require_equal, require_symmetric
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import ZERO, require
from workbench.checker.rules.bands.existence import require_completion
from workbench.checker.rules.bands.windows import Windows
from workbench.checker.rules.covariance import proofs
from workbench.checker.rules.half_line import HalfLine
from workbench.checker.rules.norms.contraction import require_contraction, require_perturbation
from workbench.checker.rules.observation import require_remainder_of_observation
from workbench.checker.rules.prediction import RULES, grid_of, steps_along
from workbench.checker.rules.separation import require_canonical
from workbench.checker.rules.serrated import read_cover


def is_covariance_on_each(sets: list[list[Segment]], listed: list[Any], scope: Scope) -> bool:
    """Verify the proofs, and say whether each set of times lies where one of them shows K to be a covariance."""
    proved = [proved_on(proof, scope) for proof in listed]
    return all(any(all(scope.holds(known, part) for part in times) for known in proved) for times in sets)


def proved_on(proof: dict[str, Any], scope: Scope) -> list[Segment]:
    """Verify that the kernel is a covariance, and return the times on which it is."""
    return RULES_OF_DERIVATION.get(proof.get("by", ""), proofs.proved_on)(proof, scope)


def _restriction(proof: dict[str, Any], scope: Scope) -> list[Segment]:
    """The kernel equals a covariance on the times."""
    times, source = scope.intervals(proof["on"]), scope.about(proof["source"])
    require(
        is_covariance_on_each([times], proof["covariance"], source), "the source is not proved a covariance"
    )
    grid = scope.grid(proof, *times)
    require_symmetric(scope.kernel, times, grid, scope.region)
    require_equal(
        scope.kernel, source.kernel, pairs(times, grid, scope.region), "the kernel is not its source"
    )
    return times


def _completion(proof: dict[str, Any], scope: Scope) -> list[Segment]:
    cover = read_cover(proof["cover"], scope)
    for clique in cover.listed:
        _restriction({**proof, "on": clique}, scope)
    require_symmetric(scope.kernel, cover.times(), scope.grid(proof, *cover.parts), scope.region)
    require_canonical(cover, proof)
    return cover.times()


def _band_completion(proof: dict[str, Any], scope: Scope) -> list[Segment]:
    band = Windows(proof, scope.about(proof["source"]))
    is_valid = is_covariance_on_each(band.stretches(proof), proof["covariance"], band.scope)
    require(is_valid, "the source is not proved a covariance")
    require_completion(band, proof, scope)
    return [band.times]


def _conditioning(proof: dict[str, Any], scope: Scope) -> list[Segment]:
    times, source = scope.intervals(proof["on"]), scope.about(proof["source"])
    given = scope.intervals(proof["given"])
    is_valid = is_covariance_on_each([[*times, *given]], proof["covariance"], source)
    require(is_valid, "the source is not proved a covariance")
    grid = grid_of(proof, given, scope, *times)
    steps = dict(steps_along(times, given, proof, source, grid))
    for region in parts(S, times, grid.cuts, scope.region):
        cell, step = region[-1][1], steps.get(region[-1][1])
        if cell in steps:
            require(step is not None, f"no step covers the points from {cell.low} to {cell.high}")
            RULES[steps[cell]["by"]].require_step(step, cell, given, [], source, grid)
        for pair in parts(T, times, grid.around(S), region):
            remainder = RULES[step["by"]].remainder(step, given, pair, source, grid) if step else ZERO
            require_equal(scope.kernel, remainder, [pair], "the kernel is not the conditional covariance")
    return times


def _observation(proof: dict[str, Any], scope: Scope) -> list[Segment]:
    times, source = scope.intervals(proof["on"]), scope.about(proof["source"])
    require(
        is_covariance_on_each([times], proof["covariance"], source), "the source is not proved a covariance"
    )
    require_remainder_of_observation(scope.kernel, times, proof, source)
    return times


def _half_line(proof: dict[str, Any], scope: Scope) -> list[Segment]:
    half_line = HalfLine(proof, scope.about(proof["source"]))
    is_valid = is_covariance_on_each([[half_line.all_times]], proof["covariance"], half_line.scope)
    require(is_valid, "the source is not proved a covariance")
    half_line.require_remainder(scope.kernel)
    return [half_line.ahead.closure]


def _with_a_block(proof: dict[str, Any], scope: Scope) -> list[Segment]:
    times, source = scope.intervals(proof["on"]), scope.about(proof["source"])
    require(
        is_covariance_on_each([times], proof["covariance"], source), "the source is not proved a covariance"
    )
    rule = require_contraction if proof["by"] == "contraction" else require_perturbation
    rule(scope.kernel, times, proof, source)
    return times


RULES_OF_DERIVATION: dict[str, Callable[[dict[str, Any], Scope], list[Segment]]] = {
    "restriction": _restriction,
    "observation": _observation,
    "half-line": _half_line,
    "completion": _completion,
    "band completion": _band_completion,
    "conditioning": _conditioning,
    "contraction": _with_a_block,
    "perturbation": _with_a_block,
}
