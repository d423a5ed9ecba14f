"""The claims of the theory, one module each, checked on the public API: `python -m proofs_checks`."""

from proofs_checks.support.claims import ENCLOSURE, EXACT, NUMERICAL, SYMBOLIC, Claim
from proofs_checks.support.requirements import Contradicted, covariance, equal, proved, require

__all__ = [
    "ENCLOSURE",
    "EXACT",
    "NUMERICAL",
    "SYMBOLIC",
    "Claim",
    "Contradicted",
    "covariance",
    "equal",
    "proved",
    "require",
]
