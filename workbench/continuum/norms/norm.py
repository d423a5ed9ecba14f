"""The squared norm of a function in H(K) on an interval, or in H(K⋆) on a cover (Waghmare and Panaretos 2022).

On a cover it is the sum of the squared norms on the intervals, less the sum of those on the overlaps. It is +∞ if any
of the first is.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import sympy

from workbench.arguments import whole_number
from workbench.checker.algebra.scope import Scope
from workbench.checker.rules import serrated
from workbench.checker.rules.norms.norm import Number, finite_norm, norm_on_cover
from workbench.continuum import proofs
from workbench.continuum.admission import Admission
from workbench.continuum.bounds import Bounds
from workbench.continuum.limits import QUICK, TIME_LIMIT, Budget, attempt, budget_for
from workbench.continuum.norms.certifying import (
    MAX_CERTIFIED_DIGITS,
    Value,
    accepted,
    as_value,
    checked,
    in_words,
    stated,
    valid_setting,
    value_as_json,
)
from workbench.continuum.norms.layout import Layout
from workbench.continuum.norms.outside import Exclusion, global_exclusion, local_exclusion
from workbench.continuum.norms.representing import find_representer
from workbench.continuum.obstacles import Cause, NoClosedForm, Obstacle, Obstructed, or_obstacle
from workbench.continuum.partial import PartialCovariance
from workbench.continuum.proofs import Json
from workbench.continuum.reading import listed_cliques, on_cliques, times_of
from workbench.continuum.separation import prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.galerkin.norm import enclose_squared_norm
from workbench.continuum.wording.sentences import Sentence, as_latex, formula, mathematics, say
from workbench.deadline import Deadline
from workbench.domains.covers import CliqueTree, Cover, union
from workbench.domains.trees import cover as read_cover
from workbench.formulas.assumptions import Assume
from workbench.kernels.reading import function_of_time

# The share of the time that a closed form may take before an enclosure is sought alone.
_SHARE_OF_A_CLOSED_FORM = 0.5
# The terms of a cover partly cancel, so each is enclosed to a few more digits.
_SPARE_DIGITS = 3
# Quadrature aims this many bits lower still, for the constants in its bounds.
_SPARE_BITS = 16


@dataclass(frozen=True, repr=False)
class Norm:
    """The `value` of ‖f‖² for a `function` on a `cover`, with the `reason` for it and a `certificate` for `recheck`.

    >>> certified_norm("min(s,t)", "1 + t", on="0:1")
    For f(t) = t + 1, in H(K) on [0, 1]: ‖f‖² = +∞.
    The process satisfies X(0) = 0, and so does every function in the space; for f this comes to 1.
    """

    value: Value
    function: sympy.Expr
    cover: CliqueTree
    reason: Sentence
    certificate: Json
    assumptions: tuple[str, ...] = ()

    def _sentences(self) -> list[Sentence]:
        equation = in_words(mathematics("‖f‖²", "\\|f\\|^2"), self.value)
        space = formula("H(K⋆)" if len(self.cover) > 1 else "H(K)")
        heading = say("For $f(t) = {}$, in ${}$ on ${}$: ${}$.", self.function, space, self.cover, equation)
        return [heading, self.reason, *(say("Assumed: {}.", x) for x in self.assumptions)]

    def __repr__(self) -> str:
        return "\n".join(self._sentences())

    def latex(self) -> str:
        """A paragraph, for a document that loads amsmath."""
        return " ".join(map(as_latex, self._sentences()))

    _repr_markdown_ = latex

    def to_json(self) -> Json:
        return {
            "function": proofs.text(self.function),
            "on": listed_cliques(self.cover),
            "is_finite": self.value is not sympy.oo,
            "squared_norm": value_as_json(self.value),
            "reason": str(self.reason),
            "assumptions": list(self.assumptions),
            "certificate": self.certificate,
        }


def squared_norm(
    kernel: Any,
    f: Any,
    on: Any = None,
    assume: Assume = None,
    digits: int = 15,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Value:
    """‖f‖² for a formula f in t: in H(K) if `on` is an interval, and in H(K⋆) if it is a cover.

    It is exact where a closed form is found, `sympy.oo` outside the space, and otherwise `Bounds` that aim at `digits`.
    If none of these is proved, NoClosedForm is raised. `certified_norm` gives the reason and the certificate too.

    >>> squared_norm("min(s,t)", "t^2", on="0:1"), squared_norm("min(s,t)", "sqrt(t)", on="0:1")
    (4/3, oo)
    """
    return certified_norm(kernel, f, on, assume, digits, time_limit, assume_covariance).value


def certified_norm(
    kernel: Any,
    f: Any,
    on: Any = None,
    assume: Assume = None,
    digits: int = 15,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Norm:
    """`squared_norm`, with the reason for its value and a certificate.

    >>> import workbench as wb
    >>> wb.recheck(certified_norm("min(s,t)", "t^(3/4)", on="0:1").certificate).findings[0].statement
    'the squared norm of t^(3/4) in H(K) on [0, 1] is 9/8'
    """
    deadline, digits = Deadline.of(time_limit), whole_number(digits, "digits", 1, MAX_CERTIFIED_DIGITS)
    if on is None and not isinstance(kernel, PartialCovariance | list | tuple):
        on = times_of(kernel)
    source, omega = on_cliques(kernel, on, assume, deadline)
    (_, function), known = function_of_time(f, omega.assumptions)
    omega = read_cover(omega, known)
    setting, admission, assumed = valid_setting(source, omega, assume_covariance, deadline)
    question = (setting, admission, omega, function, digits)
    found = attempt(deadline.part(_SHARE_OF_A_CLOSED_FORM), _search, *question, budget_for(deadline))
    if isinstance(found, Obstacle) and found.cause is Cause.OUT_OF_TIME:
        found = attempt(deadline, _search, *question, None)
    if isinstance(found, Obstacle):
        raise NoClosedForm(f"the norm was neither found nor proved infinite: {found}")
    return replace(found, assumptions=assumed)


def _search(
    setting: Setting,
    admission: Admission,
    cover: CliqueTree,
    function: sympy.Expr,
    digits: int,
    budget: Budget | None,
) -> Norm:
    """With no budget, no closed form is sought."""
    overlaps = [overlap for p in range(len(cover) - 1) if (overlap := cover.shared(p))]
    layouts = [Layout(setting.problem, function, times) for times in (*cover.cliques, *overlaps)]

    def certified(value: Value, proof: Json, reason: Sentence) -> Norm:
        claim = {
            "claim": "squared norm",
            "function": proofs.text(function),
            "value": stated(value),
            "proof": proof,
        }
        return Norm(value, function, cover, reason, accepted(claim, cover, setting, admission))

    def infinite(p: int, exclusion: Exclusion) -> Norm:
        return certified(sympy.oo, {**exclusion.proof, "clique": p}, exclusion.reason)

    for layout in layouts:
        layout.require_real_values()
    for p in range(len(cover)):
        if isinstance(exclusion := or_obstacle(local_exclusion, layouts[p]), Exclusion):
            return infinite(p, exclusion)
    terms, obstacles = [], []
    for p, layout in enumerate(layouts):
        term = or_obstacle(_by_representer, layout, budget, digits + _SPARE_DIGITS) if budget else None
        if not isinstance(term, dict):
            if p < len(cover) and isinstance(exclusion := or_obstacle(global_exclusion, layout), Exclusion):
                return infinite(p, exclusion)
            enclosure = or_obstacle(
                enclose_squared_norm, setting.problem, function, layout.times, digits + _SPARE_DIGITS
            )
            if isinstance(enclosure, Obstacle):
                obstacles.append(f"{term}, and {enclosure}" if term else str(enclosure))
                continue
            term = enclosure.proof
        terms.append(term)
    proof = (
        {"terms": terms}
        if not obstacles
        else budget and _as_one_kernel(setting, cover, function, budget, digits)
    )
    if not isinstance(proof, dict):
        raise Obstructed(obstacles[0])

    def total(scope: Scope) -> Number:
        cliques = serrated.read_cover(listed_cliques(cover), scope)
        return norm_on_cover(scope.formula(proofs.text(function), "t"), cliques, proof)

    value = as_value(checked(setting.problem, total), setting.problem)
    return certified(value, proof, _reason(value, is_a_sum="terms" in proof and len(cover) > 1))


def _by_representer(layout: Layout, budget: Budget, digits: int) -> Json | Obstacle:
    """A proof by a representer that the checker accepts."""
    parts = find_representer(layout, budget)
    if isinstance(parts, Obstacle):
        return parts
    proof = {"by": "representer", **layout.written(parts)}
    if any("remainder" in density for density in proof["densities"]):
        proof |= {"by": "quadrature", "accuracy": math.ceil(digits * math.log2(10)) + _SPARE_BITS}
    function, times = proofs.text(layout.function), proofs.intervals(layout.times)
    checked(
        layout.problem,
        lambda scope: finite_norm(scope.formula(function, "t"), scope.intervals(times), proof, scope),
    )
    return proof


def _as_one_kernel(
    setting: Setting, cover: CliqueTree, function: sympy.Expr, budget: Budget, digits: int
) -> Json | Obstacle | None:
    """If K is its own completion, a representer may use all the times at once, as under an analytic kernel it must."""
    if not isinstance(cover, Cover) or len(cover) == 1:
        return None
    separations = []
    for p in range(len(cover) - 1):
        earlier = union(cover.intervals[: p + 1], setting.known)
        found = prove_separation(setting.problem, cover.cliques[p + 1], earlier, cover.shared(p), QUICK)
        if isinstance(found, Obstacle):
            return found
        separations.append(found.proof)
    layout = Layout(setting.problem, function, union(cover.intervals, setting.known))
    whole = or_obstacle(_by_representer, layout, budget, digits)
    return whole if isinstance(whole, Obstacle) else {"canonical": {"overlaps": separations}, "whole": whole}


def _reason(value: Value, is_a_sum: bool) -> Sentence:
    return say(
        "It is the variance of the variable whose covariance with $X(t)$ is $f(t)${}. The certificate {}.",
        ", summed over the intervals, less its sum over the overlaps" * is_a_sum,
        "encloses that variance" if isinstance(value, Bounds) else "gives that variable",
    )
