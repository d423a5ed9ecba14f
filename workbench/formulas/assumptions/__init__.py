"""What is assumed of parameters and symbolic ends: inequalities, their nested bounds, cases and samples."""

from workbench.formulas.assumptions.bounds import Bound, Fact
from workbench.formulas.assumptions.core import Assume, Assumptions, Case

__all__ = ["Assume", "Assumptions", "Bound", "Case", "Fact"]
