"""The claims that a certificate can make about norms, and the range of an entry.

A number is stated as a formula, or as a list of two that bound it.
"""

from typing import Any

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.pieces import require_equal
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected, Term, require
from workbench.checker.rules.norms.norm import BITS, Number, as_ball, norm_on_cover, require_outside
from workbench.checker.rules.norms.ranges import Entry, ends_of_range
from workbench.checker.rules.serrated import Serrated, read_cover
from workbench.checker.statements import ClaimRule, Established, shown

_EACH_SQUARE = "each square of the cover"


def _squared_norm(claim: dict[str, Any], scope: Scope) -> Established:
    cover, function = read_cover(claim["cover"], scope), scope.formula(claim["function"], "t")
    if claim["value"] is None:
        require_outside(function, cover, claim["proof"])
        value, ground = "+∞", "Aronszajn's inequality, which the function breaks"
    else:
        value = _verified(claim["value"], norm_on_cover(function, cover, claim["proof"]), scope)
        ground = (
            "a variable whose covariance with the process is the function, exactly or within a rigorous bound"
        )
    space = "H(K⋆) on the cover" if cover.overlaps else "H(K) on"
    statement = f"the squared norm of {claim['function']} in {space} {cover} is {value}"
    return Established(statement, {ground}, cover.cliques, _EACH_SQUARE)


def _range(claim: dict[str, Any], scope: Scope) -> Established:
    entry = Entry.read(claim["at"], claim["cover"], scope)
    ends = ends_of_range(entry, claim["proof"], scope)
    low, high = (_verified(stated, end, scope) for stated, end in zip(claim["ends"], ends, strict=True))
    statement = (
        f"over all completions on the cover {shown(claim['cover'])}, the least value at "
        f"({', '.join(claim['at'])}) is {low} and the greatest is {high}"
    )
    squares = [[interval] for interval in Serrated(claim["cover"], scope).intervals]
    return Established(statement, {"the theorem that describes all completions"}, squares, _EACH_SQUARE)


def _verified(stated: str | list[str], value: Number, scope: Scope) -> str:
    """The stated number in words, once it is proved to be the value or to bound it."""
    if isinstance(stated, str):
        if not isinstance(value, Term):
            raise Rejected("an enclosure proves no exact value")
        require_equal(scope.constant(stated), value, [scope.region], "the value is not the one stated")
        return stated
    with working_precision(2 * BITS):
        low, high = (as_ball(scope.constant(text)) for text in stated)
        require(low <= as_ball(value) <= high, "the value is not proved to lie between the stated bounds")
    return f"between {stated[0]} and {stated[1]}"


CLAIMS: dict[str, ClaimRule] = {"squared norm": _squared_norm, "range": _range}
