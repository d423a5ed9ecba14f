"""Checking a whole certificate, and saying what it proves and on what that rests."""

import functools
from dataclasses import dataclass
from typing import Any

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected, require
from workbench.checker.claims import CLAIMS
from workbench.checker.rules.derived import is_covariance_on_each
from workbench.checker.statements import for_which
from workbench.deadline import Deadline
from workbench.errors import InputError

# Version 2 has more claims and more rules. Whatever version 1 can say, it says in the same way.
FORMAT, VERSION = "covariance-workbench/certificate", 2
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
    version = certificate.get("version")
    if type(version) is not int or not 1 <= version <= VERSION:
        raise InputError(f"the certificate has version {version!r:.20}; this release reads 1 to {VERSION}")
    try:
        return Deadline(time_limit).run(functools.partial(report_on, certificate))
    except TimeoutError as error:
        return Report(False, failure=f"the check did not finish: {error}")
    except RecursionError:
        return Report(False, failure="the certificate is malformed (it is nested too deeply)")


def report_on(certificate: dict[str, Any]) -> Report:
    """Verify every claim, with no limit on time."""
    try:
        require(certificate["claims"], "the certificate claims nothing")
        findings = tuple(_finding(certificate, claim) for claim in certificate["claims"])
        return Report(True, certificate["kernel"], findings)
    except Rejected as rejection:
        return Report(False, failure=str(rejection))
    except _MALFORMED as error:
        return Report(False, failure=f"the certificate is malformed ({type(error).__name__}: {error!s:.100})")


def _finding(certificate: dict[str, Any], claim: dict[str, Any]) -> Finding:
    # A claim may have a cover, and ranges for the parameters, of its own.
    claim = {"cover": certificate.get("cover"), "parameters": certificate["parameters"], **claim}
    scope = Scope.read(certificate["kernel"], claim["parameters"], claim["values"])
    statement, grounds, needs, where = CLAIMS[claim["claim"]](claim, scope)
    is_proved_covariance = is_covariance_on_each(list(needs), claim["covariance"], scope)
    assumptions = () if is_proved_covariance else (f"K is a covariance on {where}",)
    return Finding(
        statement + for_which(claim["parameters"], claim["values"]), tuple(sorted(grounds)), assumptions
    )
