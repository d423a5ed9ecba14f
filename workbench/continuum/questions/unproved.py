"""Verdicts about kernels of which nothing can be proved: a Python function, or a formula that holds no time."""

import mpmath
import numpy as np

from workbench.continuum.evidence import GRID_POINTS, Evidence, conditional_evidence
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.questions.question import Equation
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.wording.sentences import Sentence
from workbench.kernels import NumericalKernel
from workbench.kernels.core import Kernel


def without_proof(kernel: Kernel, claim: Sentence, equation: Equation | None) -> Verdict | None:
    """The undecided verdict on such a kernel, with evidence about the equation; None for any other kernel."""
    if isinstance(kernel, NumericalKernel):
        evidence = None
        if equation is not None:
            first, second, given = equation
            # The outer ends, drawn in a little so that a variance that vanishes there hides nothing.
            later = first[-1].high - (first[-1].high - first[-1].low) / 6
            earlier = later if second is None else second[0].low + (second[0].high - second[0].low) / 3
            evidence = conditional_evidence(kernel, earlier, later, given)
        reason = "The kernel is known only by its values in floating point, and those prove nothing."
        return Verdict(claim, "undecided", reason, evidence=evidence)
    if kernel.timeless_note is not None:
        return Verdict(claim, "undecided", kernel.timeless_note)
    return None


def least_eigenvalue(kernel: Kernel, times: Spans) -> Evidence:
    """On refining grids, relative to the largest eigenvalue."""
    values = {}
    for points in GRID_POINTS:
        grid = np.unique([np.linspace(float(low), float(high), points) for low, high in times])
        eigenvalues = np.linalg.eigvalsh(kernel.float_matrix(grid))
        values[points] = mpmath.mpf(eigenvalues[0] / (np.abs(eigenvalues).max() or 1))
    return Evidence("The least eigenvalue over the largest, in floating point,", values)
