"""Checking a whole certificate, and saying what it proves and on what that rests."""

from dataclasses import dataclass
from typing import Any

from workbench.checker.algebra.pieces import contains
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Rejected, require
from workbench.checker.claims import Serrated, dependent
from workbench.checker.rules.covariance.constructions import require_covariance
from workbench.checker.rules.prediction import require_separated
from workbench.deadline import within
from workbench.errors import InputError

FORMAT, VERSION = "covariance-workbench/certificate", 1
_ON_A_COVER = {
    "canonical": (Serrated.canonical, "K is its own canonical completion"),
    "not canonical": (Serrated.not_canonical, "K is not its own canonical completion"),
    "unique": (Serrated.unique, "the completion of K is unique"),
    "not unique": (Serrated.not_unique, "the completion of K is not unique"),
}
_MALFORMED = (
    ArithmeticError,
    KeyError,
    IndexError,
    TypeError,
    ValueError,
    AttributeError,
    SyntaxError,
    RecursionError,
    MemoryError,
)


@dataclass(frozen=True)
class Finding:
    """One verified statement, what its proof rests on, and what it takes for granted.

    >>> import workbench as wb
    >>> recheck(wb.is_canonical("min(s,t)", "0:1, 1:2").certificate).findings[0].statement
    'K is its own canonical completion on the cover [0, 1], [1, 2]'
    """

    statement: str
    rests_on: tuple[str, ...]
    assumptions: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    """What a certificate proves about `kernel`; or, if it is not `valid`, the `failure`. True if valid.

    >>> import workbench as wb
    >>> certificate = wb.is_canonical("min(s,t)", "0:1, 1:2").certificate
    >>> recheck({**certificate, "kernel": "min(s,t) + s^2*t^2"}).valid
    False
    """

    valid: bool
    kernel: str = ""
    findings: tuple[Finding, ...] = ()
    failure: str = ""

    def __bool__(self) -> bool:
        return self.valid


def recheck(certificate: Any, time_limit: float = 60) -> Report:
    """Verify a certificate, given as the dictionary that its JSON holds.

    >>> import workbench as wb
    >>> recheck(wb.is_unique("cos(s-t)", "0:3/5, 2/5:1").certificate).valid
    True
    """
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise InputError(f"this is not a certificate: its format must be {FORMAT!r}")
    if certificate.get("version") != VERSION:
        raise InputError(
            f"the certificate has version {certificate.get('version')!r:.20}; this release reads {VERSION}"
        )
    try:
        return within(time_limit, lambda: _report(certificate))
    except TimeoutError as error:
        return Report(False, failure=f"the check did not finish: {error}")


def _report(certificate: dict[str, Any]) -> Report:
    try:
        require(certificate["claims"], "the certificate claims nothing")
        return Report(
            True, certificate["kernel"], tuple(check_claim(certificate, x) for x in certificate["claims"])
        )
    except Rejected as rejection:
        return Report(False, failure=str(rejection))
    except _MALFORMED as error:
        return Report(False, failure=f"the certificate is malformed ({type(error).__name__}: {error!s:.100})")


def check_claim(certificate: dict[str, Any], claim: dict[str, Any]) -> Finding:
    scope = Scope.read(certificate["kernel"], certificate["parameters"], claim["values"])
    if claim["claim"] in ("independent", "not independent"):
        first, second, given = (scope.intervals(claim[key]) for key in ("first", "second", "given"))
        require(first and second, "the claim is about no points")
        check = require_separated if claim["claim"] == "independent" else dependent
        grounds = check(first, second, given, claim["proof"], scope)
        statement = f"X on {_shown(claim['first'])} and X on {_shown(claim['second'])} are {claim['claim']}"
        statement += f" given X on {_shown(claim['given'])}"
        squares, where = [[*first, *second, *given]], "these sets together"
    else:
        check_on, statement = _ON_A_COVER[claim["claim"]]
        cover = Serrated(certificate["cover"], scope)
        grounds = check_on(cover, claim["proof"])
        statement += f" on the cover {_shown(certificate['cover'])}"
        if claim["claim"] == "unique":
            statement += (
                f": X on {_shown([certificate['cover'][claim['proof']['determined_by']]])} determines it"
            )
        squares, where = [[interval] for interval in cover.intervals], "each square of the cover"
    proved = [require_covariance(proof, scope) for proof in claim["covariance"]]
    assumed = (
        ()
        if all(_inside_one(square, proved, scope) for square in squares)
        else (f"K is a covariance on {where}",)
    )
    return Finding(
        statement + _for_which(certificate["parameters"], claim["values"]), tuple(sorted(grounds)), assumed
    )


def _inside_one(segments: list[Segment], intervals: list[Segment], scope: Scope) -> bool:
    return any(
        all(contains(interval, segment, scope.region) for segment in segments) for interval in intervals
    )


def _shown(intervals: list[list[str]]) -> str:
    return ", ".join(f"{{{a}}}" if a == b else f"[{a}, {b}]" for a, b in intervals) or "the empty set"


def _for_which(parameters: list[dict[str, Any]], values: dict[str, str] | None) -> str:
    if values is not None:
        return "".join(f", for {p['name']} = {values[p['name']]}" for p in parameters)
    return "".join(
        f", for all {p['name']} in {'[' if p['has_low'] is True else '('}{p['low'] or '-∞'}, "
        f"{p['high'] or '∞'}{']' if p['has_high'] is True else ')'}"
        for p in parameters
    )
