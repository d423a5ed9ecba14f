"""Proving identities and signs on regions, with the rewritings that constructions need beyond `branch`."""

import math
from collections.abc import Collection, Iterable

from workbench.checker.algebra.pieces import branch, describe, vanishes
from workbench.checker.algebra.signs import POSITIVE, Region, Segment, Signs, signs
from workbench.checker.algebra.terms import (
    HALF,
    ONE,
    Rejected,
    Term,
    add,
    cached,
    node,
    rebuild,
    require,
    symbol,
)

_NEGATIVE = frozenset([-1])
_LONGEST_START = 12  # terms at the start of a series that are taken off to write its remainder out


def require_sign(term: Term, allowed: Signs, regions: Iterable[Region]) -> None:
    for region in regions:
        proved = signs(branch_free(term, region), region) <= allowed
        require(proved, "a construction's condition on a sign is not proved")


def require_same(
    first: Term, second: Term, regions: Iterable[Region], correlations: Collection[Term] = ()
) -> None:
    for region in regions:
        if not are_same(first, second, region, correlations):
            raise Rejected(f"a formula differs from its construction on {describe(region)}")


def are_same(first: Term, second: Term, region: Region, correlations: Collection[Term] = ()) -> bool:
    """Whether two formulas are proved equal. Rejected unless both are proved to be defined on the region.

    The `correlations` are known to lie between -1 and 1, which signs alone often cannot show.
    """
    for index, correlation in enumerate(correlations):
        angle, root = symbol(f"_angle{index}"), symbol(f"_root{index}")
        first, second = (_with_arc_named(x, correlation, angle, root, region) for x in (first, second))
        region = ((angle, Segment(None, None)), (root, Segment(None, None)), *region)
    difference = branch_free(first, region) - branch_free(second, region)
    if vanishes(difference, region):
        return True
    elementary = _remainders_written_out(difference, region)
    return elementary is not difference and vanishes(branch_free(elementary, region), region)


@cached
def branch_free(term: Term, region: Region) -> Term:
    """A formula without branches that equals the term, and is defined, on the whole region.

    Where neither side of a maximum is proved to be the larger, max(a, b) = (a + b + √((a - b)²))/2.
    """
    try:
        return branch(term, region)
    except Rejected:
        if not term.symbols or not term.args:
            raise
    if term.op == "switch":
        options = {term.args[2 + sign] for sign in signs(branch_free(term.args[0], region), region)}
        require(len(options) == 1, f"a formula is not proved to have one branch on {describe(region)}")
        return branch_free(options.pop(), region)
    # Each part must be defined on its own, or a factor that comes to 0 would hide a division by 0.
    parts = [branch_free(argument, region) for argument in term.args]
    if term.op == "max" and signs(parts[0] - parts[1], region) >= {-1, 1}:
        return branch((parts[0] + parts[1] + ((parts[0] - parts[1]) ** 2) ** HALF) / 2, region)
    return branch(rebuild(term, parts), region)


@cached
def _with_arc_named(term: Term, correlation: Term, angle: Term, root: Term, region: Region) -> Term:
    """With the symbols `angle` for asin ρ and `root` for √(1 - ρ²), where ρ is the correlation."""
    if not term.symbols or not term.args:
        return term
    if term.op == "asin" and _are_proved_same(term.args[0], correlation, region):
        return _standing_for(term, angle)
    if (
        term.op == "pow"
        and term.args[1] is HALF
        and _are_proved_same(term.args[0], ONE - correlation**2, region)
    ):
        return _standing_for(term, root)
    return rebuild(term, [_with_arc_named(x, correlation, angle, root, region) for x in term.args])


def _standing_for(term: Term, name: Term) -> Term:
    """The name, as the branch that is taken. So two spellings cannot cancel before all around them is checked."""
    return node("switch", ONE, term, term, name)


def _are_proved_same(first: Term, second: Term, region: Region) -> bool:
    try:
        return are_same(first, second, region)
    except Rejected:
        return False


@cached
def _remainders_written_out(term: Term, region: Region) -> Term:
    """With what remains of the series of exp, cos, sin, cosh or sinh in elementary form, where that is not 0/0."""
    if not term.symbols or not term.args:
        return term
    if term.op == "sinc" and 0 not in signs(term.args[0], region):
        return node("sin", term.args[0]) / term.args[0]
    z = term.args[-1]
    stride, n = _remainder_of(term)
    if not stride or (sign := signs(z, region)) not in (POSITIVE, _NEGATIVE):
        return rebuild(term, [_remainders_written_out(argument, region) for argument in term.args])
    if stride == 1:
        # n! Σ z^k/(n + k)!
        return (
            (node("exp", z) - add(*(z**k / math.factorial(k) for k in range(n)))) * math.factorial(n) / z**n
        )
    # n! Σ (±r²)^k/(n + 2k)!, where ±r² = 4z
    sense = min(sign)
    r = (z * sense) ** HALF * 2
    hyperbolic = (node("exp", r) + node("exp", -r) * (-1) ** n) / 2
    whole = hyperbolic if sense > 0 else node("sin" if n % 2 else "cos", r)
    start = add(*(r**k * sense ** (k // 2) / math.factorial(k) for k in range(n % 2, n, 2)))
    return (whole - start) * sense ** (n // 2) * math.factorial(n) / r**n


def _remainder_of(term: Term) -> tuple[int, int]:
    """(1, n) for 1F1(1; n + 1; z), and (2, n) for 1F2(1; (n + 1)/2, n/2 + 1; z), with n ≥ 1; otherwise (0, 0)."""
    parameters = term.args[:-1]
    if term.op == "hyp0f1" and parameters[0] is HALF * 3:
        return 2, 1
    if term.op not in ("hyp1f1", "hyp1f2") or parameters[0] is not ONE:
        return 0, 0
    for n in range(1, _LONGEST_START):
        if parameters[1:] == (ONE + n,):
            return 1, n
        if set(parameters[1:]) == {HALF * (n + 1), HALF * (n + 2)}:
            return 2, n
    return 0, 0
