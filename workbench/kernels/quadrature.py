"""Sums and integrals in floating point. Their errors are estimated, not bounded; a large estimate is refused."""

import itertools
from collections.abc import Iterator

import numpy as np
import sympy
from numpy.typing import NDArray

from workbench.errors import InputError
from workbench.formulas.branches import substitute
from workbench.formulas.closed_forms.waves import slope_in
from workbench.formulas.evaluation import FLOATS, compiled
from workbench.formulas.printing import readable

Floats = NDArray[np.float64]
Values = dict[sympy.Symbol, Floats]

MAX_SUMMED_TERMS = 16_384
MAX_NESTED_INTEGRALS = 2
# The estimated error, as a share of the largest value, that is aimed at, and that is still accepted. Rounding
# near a singular end, as of (s - u)^(-1/2), leaves about eight digits.
_AIM, _ACCEPTED = 1e-12, 1e-6
_FIRST_TERMS = 64
_POINTS_AT_ONCE = 256  # keeps the arrays of a double integral within tens of megabytes


def numerical_value(formula: sympy.Expr, values: Values, depth: int = 0) -> Floats:
    """The formula at arrays of one shape."""
    results = {part: sympy.Dummy(real=True) for part in _outermost(formula)}
    if results and depth == MAX_NESTED_INTEGRALS:
        raise InputError(f"sums and integrals with no closed form nest at most {MAX_NESTED_INTEGRALS} deep")
    known = {name: _in_batches(part, values, depth + 1) for part, name in results.items()}
    with np.errstate(all="ignore"):
        result = compiled(substitute(formula, results), FLOATS)(values | known)
    return np.broadcast_to(result, np.broadcast_shapes(*(x.shape for x in values.values())))


def _outermost(formula: sympy.Basic) -> Iterator[sympy.Expr]:
    if isinstance(formula, sympy.Sum | sympy.Integral):
        yield formula
    else:
        for part in formula.args:
            yield from _outermost(part)


def _in_batches(part: sympy.Expr, values: Values, depth: int) -> Floats:
    arrays = np.broadcast_arrays(*values.values())
    columns = [array.ravel() for array in arrays]
    # SymPy keeps a repeated sum or integral as one, with the outer limits last.
    *inner, (variable, low, high) = part.limits
    body = part.func(part.function, *inner) if inner else part.function
    method = _sum if isinstance(part, sympy.Sum) else _integral
    result = np.empty(arrays[0].size)
    for start in range(0, len(result), _POINTS_AT_ONCE):
        batch = slice(start, start + _POINTS_AT_ONCE)
        at = {symbol: column[batch] for symbol, column in zip(values, columns, strict=True)}
        result[batch], error = method(body, variable, low, high, at, depth)
        if not (error <= _ACCEPTED * np.abs(result[batch]).max() + np.finfo(float).tiny).all():
            raise InputError(f"{readable(part):.100} is undefined, or converges too slowly for six digits")
    return result.reshape(arrays[0].shape)


def _sum(
    term: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, values: Values, depth: int
) -> tuple[Floats, Floats]:
    """The sum and its estimated error: of an infinite one, the size of the latter half of the terms taken."""
    if not all(end.is_Integer or end.is_infinite for end in (low, high)):
        raise InputError("a sum must run between whole numbers or infinities")
    columns = {symbol: column[:, None] for symbol, column in values.items()}
    if not (high - low).is_infinite:
        if high - low >= MAX_SUMMED_TERMS:
            raise InputError(f"a finite sum has at most {MAX_SUMMED_TERMS:,} terms")
        every_index: Floats = np.arange(int(low), int(high) + 1).astype(np.float64)
        total = numerical_value(term, columns | {k: every_index}, depth).sum(axis=1)
        return total, np.zeros_like(total)
    # Each way to infinity, as its first index and its step.
    ways = [(low, 1)] if low.is_finite else [(high, -1)] if high.is_finite else [(0, 1), (-1, -1)]
    total, taken = np.zeros(len(next(iter(values.values())))), 0
    while True:
        steps = np.arange(taken, max(2 * taken, _FIRST_TERMS))
        indices: Floats = np.concatenate([float(first) + step * steps for first, step in ways])
        terms = numerical_value(term, columns | {k: indices}, depth)
        total, error, taken = total + terms.sum(axis=1), np.abs(terms).sum(axis=1), steps[-1] + 1
        has_settled = taken > _FIRST_TERMS and (error <= _AIM * np.abs(total).max()).all()
        if has_settled or taken >= MAX_SUMMED_TERMS or not np.isfinite(total).all():
            return total, error


def _integral(
    integrand: sympy.Expr, u: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, values: Values, depth: int
) -> tuple[Floats, Floats]:
    """The integral and its estimated error, by the tanh-sinh rule between the integrand's kinks."""
    from scipy.integrate import tanhsinh

    def at(place: sympy.Expr) -> Floats:
        return np.full(1, float(place)) if place.is_infinite else numerical_value(place, values, depth)

    def function(points: Floats, *columns: Floats) -> Floats:
        return np.array(
            numerical_value(integrand, dict(zip(values, columns, strict=True)) | {u: points}, depth)
        )

    columns = tuple(values.values())
    first, last, _ = np.broadcast_arrays(at(low), at(high), columns[0])
    start, stop = np.minimum(first, last), np.maximum(first, last)
    kinks = [
        np.clip(at(place), start, stop) for place in _kinks(integrand, u) if place.free_symbols <= set(values)
    ]
    total, error = np.zeros(len(start)), np.zeros(len(start))
    for a, b in itertools.pairwise(np.sort([start, stop, *kinks], axis=0)):
        # A piece too short to hold a float adds nothing.
        wide = np.nextafter(np.nextafter(a, b), b) < b
        if wide.any():
            piece = tanhsinh(
                function,
                a[wide],
                b[wide],
                args=tuple(x[wide] for x in columns),
                rtol=_AIM,
                atol=np.finfo(float).tiny,
                minlevel=4,
            )
            total[wide] += piece.integral
            error[wide] += piece.error
    return np.where(first <= last, total, -total), error


def _kinks(integrand: sympy.Expr, u: sympy.Symbol) -> set[sympy.Expr]:
    """The values of u at which a linear argument of a branch or a root is 0, or meets an inner limit."""
    gates = {x.lhs - x.rhs for x in integrand.atoms(sympy.core.relational.Relational)}
    gates |= {x.args[0] for x in integrand.atoms(sympy.Abs, sympy.sign, sympy.Heaviside, sympy.log)}
    gates |= {x.base for x in integrand.atoms(sympy.Pow) if not x.exp.is_Integer}
    for extreme in integrand.atoms(sympy.Min, sympy.Max):
        gates |= {a - b for a, b in itertools.combinations(extreme.args, 2)}
    for inner in integrand.atoms(sympy.Integral):
        variable, *ends = inner.limits[0]
        gates |= {substitute(gate, {variable: end}) for gate in gates for end in ends if not end.is_infinite}
    return {sympy.expand(u - gate / slope) for gate in gates if (slope := slope_in(gate, u))}
