"""The claims that a certificate can make about norms, and the range of an entry."""

from workbench.checker.statements import ClaimRule

CLAIMS: dict[str, ClaimRule] = {}
