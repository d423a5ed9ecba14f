"""What a verified claim says, in the certificate's own words."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment


class Established(NamedTuple):
    """A `statement` and the `grounds` of its proof. It holds if K is a covariance on each set of times that it
    `needs`, and `where` names those sets."""

    statement: str
    grounds: set[str]
    needs: Sequence[list[Segment]] = ()
    where: str = ""


# Verifies one claim of a certificate, or raises Rejected.
ClaimRule = Callable[[dict[str, Any], Scope], Established]


def shown(intervals: list[list[str]]) -> str:
    """A set of times as a mathematician writes it."""
    return ", ".join(f"{{{a}}}" if a == b else f"[{a}, {b}]" for a, b in intervals) or "the empty set"


def for_which(parameters: list[dict[str, Any]], values: dict[str, str] | None) -> str:
    """The end of a statement, which says for which values of the parameters it holds."""
    if values is not None:
        return "".join(f", for {parameter['name']} = {values[parameter['name']]}" for parameter in parameters)
    return "".join(f", for all {parameter['name']} in {_range(parameter)}" for parameter in parameters)


def _range(parameter: dict[str, Any]) -> str:
    opening = "[" if parameter["has_low"] is True else "("
    closing = "]" if parameter["has_high"] is True else ")"
    return f"{opening}{parameter['low'] or '-∞'}, {parameter['high'] or '∞'}{closing}"
