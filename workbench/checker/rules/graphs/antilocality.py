"""A kernel with a fractional kink separates nothing.

K has a *fractional kink* on an interval if K(s, t) = F(s, t, |s - t|^p) + f(s) + f(t), where p > 0 is not a whole
number; F is symmetric in s and t and analytic near the closed square, with ∂_z F(s, s, 0) ≠ 0; and f is continuous,
and analytic inside. Fractional Brownian motion and exp(-|s - t|^p) have one.

Lemma. If μ is a distribution, then Kμ vanishes on no gap in its support that ends inside the interval.

Proof. Let the gap end at c, from the left. The part of μ far from c gives a function that is analytic at c. The near
part gives one that is analytic off the cut from c onwards, and as the two cancel it has no jump across the cut. That
jump is an integral of μ against (s - v)^p sin(πp) (∂_z F + o(1)) over v < s, and Abel's equation gives μ = 0 near c.

Theorem. For such a covariance the separation equation fails across every interval and point, for s in any interval
on one side and any t on the other. And every closed graph is the whole square.

Proof. K is elliptic of order -1 - p, so H(K) is a Sobolev space up to finitely many dimensions, and the variables of
the process are distributions μ. For the first part take X_t less its prediction. For the second, if two intervals are
independent given the rest, take the μ for which Kμ is a bump in one: both μ and Kμ then vanish on the other.
"""

from typing import Any

from workbench.checker.algebra.pieces import Grid, S, T, at, branch, pairs, require_equal, vanishes
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import POSITIVE, Segment, is_regular, signs, whole_part
from workbench.checker.algebra.terms import ZERO, Term, derivative, require, substitute, symbol

ANTILOCALITY = "antilocality: a kernel with a fractional kink, whose form was checked, separates nothing"
_Z = symbol("_z")


def require_fractional_kink(side: Segment, proof: dict[str, Any], scope: Scope) -> None:
    """The proof gives p as the `power`, F as the `joint` part, and f as the `single` part."""
    region, power = scope.region, scope.constant(proof["power"])
    require(not side.is_point, "the times are one point")
    is_fractional = signs(power, region) == signs(power - whole_part(power, region), region) == POSITIVE
    require(is_fractional, "the power may be a whole number")

    along, single = (*region, (S, side)), part_in_one_time(proof["single"], side, scope)
    box = (*along, (T, side), (_Z, Segment(ZERO, None, True)))
    joint = branch(scope.formula(proof["joint"], "s", "t", "_z"), box)
    require(is_regular(joint, box, S, T, _Z), "the part in both times is not analytic")
    require(vanishes(joint - at(joint, T, S), box), "the part in both times is not symmetric")
    leading = substitute(derivative(joint, _Z), (T, S), (_Z, ZERO))
    require(0 not in signs(leading, along), "the kink may vanish")

    for pair in pairs([side], Grid((), ()), region):
        rough = ZERO if signs(T - S, pair) == {0} else (T - S) ** power
        form = substitute(joint, (_Z, rough)) + single + at(single, T, T)
        require_equal(scope.kernel, form, [pair], "the kernel is not of that form")


def part_in_one_time(text: Any, side: Segment, scope: Scope) -> Term:
    """The function f, proved to be continuous on the side and analytic inside it."""
    along, inside = (*scope.region, (S, side)), (*scope.region, (S, side.interior))
    single = branch(scope.formula(text, "s"), inside)
    require(
        is_regular(single, along) and is_regular(single, inside, S), "the part in one time is not analytic"
    )
    return single
