"""The claim that a functional is the best linear prediction of X at one time, and leaves a stated variance.

Theorem (the projection theorem). Let L be an admissible functional on a set W plus a combination of observations M_j,
and r(t) = K(s, t) - L_v K(v, t). If r vanishes on W and every M_j r = 0, then L X is the best linear prediction of X_s
from W and the observations, and it leaves the variance r(s).
"""

from typing import Any

from workbench.checker.algebra.pieces import S, T, branch, parts, require_equal, require_symmetric
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import point
from workbench.checker.algebra.terms import ZERO, add, require
from workbench.checker.rules import analyticity, half_line, representer
from workbench.checker.rules.derived import is_covariance_on_each
from workbench.checker.rules.observation import observation
from workbench.checker.statements import Established, shown


def require_claim(claim: dict[str, Any], scope: Scope) -> Established:
    if "direction" in claim["proof"]:
        return _from_a_half_line(claim, scope)
    proof, time = claim["proof"], scope.constant(claim["at"])
    given, times = scope.intervals(claim["given"]), scope.intervals(proof["on"])
    require(all(scope.holds(times, part) for part in (point(time), *given)), "the proof is about other times")
    grid, region = scope.grid(proof, point(time), *given, *times), (*scope.region, (S, point(time)))
    require_symmetric(scope.kernel, times, grid, scope.region)
    at_the_time = (*region, (T, point(time)))
    statement = _statement(
        claim, shown(claim["given"]) + "".join(f", {_shown(x)}" for x in claim["observed"])
    )
    if proof["step"]["by"] == "analyticity":
        require(
            not claim["observed"] and not scope.holds(given, point(time)), "analyticity predicts other times"
        )
        analyticity.require_step(proof["step"], point(time), given, [], scope, grid)
        variance = analyticity.remainder(proof["step"], given, at_the_time, scope, grid)
        require_equal(scope.constant(claim["variance"]), variance, [at_the_time], "another variance remains")
        return Established(statement, {analyticity.GROUND}, [times], "these times")
    own = representer.Functional(proof["step"], given, scope, grid, region)
    observations = [observation(described, times, scope, grid) for described in claim["observed"]]
    weighted = list(zip(map(scope.constant, proof["weights"]), observations, strict=True))
    residual = scope.formula(proof["residual"], "t")
    for pair in parts(T, times, grid.around(*own.places), region):
        predicted = add(
            own.covariance(pair), *(weight * observed.covariance(pair) for weight, observed in weighted)
        )
        require_equal(
            residual, branch(scope.kernel, pair) - predicted, [pair], "the residual is another function"
        )
    require_equal(
        residual, ZERO, parts(T, given, grid.cuts, region), "the residual does not vanish on the given set"
    )
    for observed in observations:
        require_equal(
            observed.applied_to(residual, region), ZERO, [region], "an observation sees the residual"
        )
    require_equal(scope.constant(claim["variance"]), residual, [at_the_time], "another variance remains")
    return Established(statement, {representer.GROUND}, [times], "these times")


def _from_a_half_line(claim: dict[str, Any], scope: Scope) -> Established:
    proof = claim["proof"]
    require(not claim["given"] and not claim["observed"], "nothing else can be given with a half-line")
    line = half_line.HalfLine(proof, scope)
    line.require_variance(scope.constant(claim["at"]), scope.constant(claim["variance"]))
    require(
        is_covariance_on_each([[line.all_times]], proof["covariance"], line.scope),
        "K is not proved a covariance",
    )
    given = f"[{proof['end']}, ∞)" if proof["direction"] > 0 else f"(-∞, {proof['end']}]"
    return Established(_statement(claim, given), {half_line.GROUND})


def _statement(claim: dict[str, Any], given: str) -> str:
    return (
        f"the proof's step is the best linear prediction of X({claim['at']}) from X on {given}, "
        f"and leaves the variance {claim['variance']}"
    )


def _shown(observed: dict[str, Any]) -> str:
    atoms = (f"({x['weight']}) X^({x['order']})({_approached(x)})" for x in observed["atoms"])
    integrals = (
        f"({x['weight']}) ∫ ({x['density']}) X(_v) over {shown([x['on']])}" for x in observed["densities"]
    )
    return " + ".join([*atoms, *integrals])


def _approached(atom: dict[str, Any]) -> str:
    """The atom's time and its side. With a nugget or a jump, a one-sided limit is not the value."""
    return f"{atom['at']}, from the {atom['side']}" if atom["side"] else str(atom["at"])
