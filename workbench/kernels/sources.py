"""Making a kernel from a formula, a catalogue name, a Python function or a list of features."""

from collections.abc import Sequence
from typing import Any

import sympy

from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.vocabulary import s, t
from workbench.kernels.core import Kernel
from workbench.kernels.numerical import NumericalKernel, from_reading
from workbench.kernels.reading import function_of_time, read_formula, read_kernel


def kernel(source: Any, assume: Assume = None) -> Kernel:
    """A kernel from a formula in s and t (text or SymPy), a catalogue name such as "tent(w=1/2)", or a function.

    Text may be plain, LaTeX, Mathematica or NumPy; the kernel's `notes` tell of anything read into it.
    `assume` declares the parameters of a text, as in "θ > 0, 0 < H < 1"; SymPy symbols bring their own signs.

    >>> kernel("(s + t - |s - t|)/2")("1/5", "9/10")
    1/5
    >>> kernel("exponential(l=1/θ)", assume="θ > 0")
    Kernel('exp(-θ*abs(s - t))', assume='0 < θ')
    """
    known = Assumptions.read(assume)
    if isinstance(source, Kernel):
        if not known.symbols or known == source.assumptions or isinstance(source, NumericalKernel):
            return source
        return Kernel(source.expression, source.assumptions & known, source.notes)
    if callable(source) and not isinstance(source, sympy.Basic):
        return NumericalKernel.of_function(source)
    return from_reading(read_kernel(source, known))


def finite_rank(
    features: Sequence[Any], variances: Sequence[Any] | None = None, assume: Assume = None
) -> Kernel:
    """The kernel Σ λ_i φ_i(s) φ_i(t), for features φ_i written in t and variances λ_i (by default 1).

    >>> finite_rank(["t", "t^2"], variances=[1, "1/2"])
    Kernel('s^2*t^2/2 + s*t')
    """
    if isinstance(features, str) or (variances is not None and len(variances) != len(features)):
        raise InputError("give a list of features, and as many variances or none")
    known, terms = Assumptions.read(assume), []
    for index, feature in enumerate(features):
        (at_s, at_t), known = function_of_time(feature, known)
        variance, known = read_formula(1 if variances is None else variances[index], known)
        if variance.has(s, t) or known.sign(variance) == -1:
            raise InputError(f"the variance {variance} must be a constant that is not negative")
        terms.append(variance * at_s * at_t)
    return Kernel(known.adopt(sympy.Add(*terms)), known)
