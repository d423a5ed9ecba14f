"""The claims that a certificate can make about the graph of a kernel."""

from workbench.checker.statements import ClaimRule

CLAIMS: dict[str, ClaimRule] = {}
