"""The claims that a certificate can make about the graph of a kernel."""

from typing import Any

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import require
from workbench.checker.rules.graphs import families
from workbench.checker.rules.graphs.band import require_band, require_not_band
from workbench.checker.rules.graphs.limiting import limiting_graph
from workbench.checker.rules.graphs.rectangles import RectangleGraph, require_graph, require_not_graph
from workbench.checker.rules.graphs.thin_sets import Line, ThinSet
from workbench.checker.statements import ClaimRule, Established, shown

Json = dict[str, Any]


def _band(claim: Json, scope: Scope) -> Established:
    is_true, times = claim["claim"] == "band graph", scope.interval(claim["on"])
    rule = require_band if is_true else require_not_band
    grounds = rule(scope.constant(claim["width"]), times, claim["proof"], scope)
    where = shown([claim["on"]])
    statement = f"the band |s - t| ≤ {claim['width']} on {where} is {'' if is_true else 'not '}a graph of K"
    return Established(statement, grounds, [[times]], where)


def _rectangles(claim: Json, scope: Scope) -> Established:
    is_true, graph = claim["claim"] == "graph", RectangleGraph(claim["rectangles"], scope)
    grounds = (require_graph if is_true else require_not_graph)(graph, claim["proof"])
    statement = f"{graph} is {'' if is_true else 'not '}a graph of K"
    return Established(statement, grounds, [graph.times()], "the sides of the rectangles together")


def _limiting(claim: Json, scope: Scope) -> Established:
    times, where = scope.interval(claim["on"]), shown([claim["on"]])
    found, grounds = limiting_graph(times, claim["proof"], scope)
    claimed = ThinSet(
        tuple(Line(*map(scope.constant, line)) for line in claim["lines"]),
        tuple((scope.constant(s), scope.constant(t)) for s, t in claim["points"]),
        claim["whole"] is True,
    )
    require(found == claimed, "the proof gives another set")
    parts = [
        "the whole square" if found.is_whole else "the diagonal",
        *(f"the line t - s = {lag} for s in [{low}, {high}]" for low, high, lag in claim["lines"]),
        *(f"the point ({s}, {t})" for s, t in claim["points"]),
    ]
    mirrored = ", and their mirror images" if len(parts) > 1 else ""
    statement = f"the least limiting graph of K on {where} is {', '.join(parts)}{mirrored}"
    return Established(statement, grounds, [[times]], where)


CLAIMS: dict[str, ClaimRule] = {
    "band graph": _band,
    "not band graph": _band,
    "graph": _rectangles,
    "not graph": _rectangles,
    "limiting graph": _limiting,
    **families.CLAIMS,
}
