"""Rewriting a formula by identities: removable singularities are filled in, and sums and integrals are done."""

from workbench.formulas.closed_forms.removable import continuous_extension
from workbench.formulas.closed_forms.resolving import with_closed_forms

__all__ = ["continuous_extension", "with_closed_forms"]
