"""The claims that a certificate can make about junction trees and bands."""

from workbench.checker.statements import ClaimRule

CLAIMS: dict[str, ClaimRule] = {}
