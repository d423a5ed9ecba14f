"""A prediction in words: X(3/5) + (s - 3/5) X′(3/5)."""

from collections.abc import Iterable, Mapping
from typing import Any

import mpmath
import sympy

from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.wording.sentences import Sentence, listed, mathematics, say
from workbench.formulas.algebra import tidy
from workbench.formulas.constants import released, size
from workbench.formulas.evaluation import to_digits
from workbench.formulas.printing import latex, readable
from workbench.formulas.vocabulary import s

# A longer weight is shown by its first digits, or else named; the certificate has it whole.
_LONGEST_WEIGHT, _MOST_BITS = 40, 120  # nodes of a formula, and bits of a denominator
_DIGITS_OF_A_WEIGHT = 10
_V = sympy.Symbol("v", real=True)


def heading(target: Segment, given: Spans) -> Sentence:
    """The subject of a sentence about a prediction."""
    if target.is_point:
        return say("The best linear prediction of $X({})$ from {}", target.low, listed(given))
    times = mathematics(target.inequality("s"), target.inequality("s", typeset=True))
    return say("For ${}$, the best linear prediction of $X(s)$ from {}", times, listed(given))


def functional_in_words(
    parts: Iterable[tuple[Any, sympy.Expr]], values: Mapping[sympy.Symbol, sympy.Expr]
) -> Sentence:
    """The sum of the weighted parts, in dollar signs. `values` may fix the predicted time."""
    text, typeset = "", ""
    for index, (part, weight) in enumerate(parts, start=1):
        weight = released(tidy(weight.xreplace(values)) if values else weight)
        if weight == 0:
            continue
        is_negative, factor = _weight(weight, index)
        quantity = _integral(part) if hasattr(part, "on") else _value(part, values)
        operator = (" - " if is_negative else " + ") if text else "-" * is_negative
        text += operator + f"{factor} {quantity}".strip()
        typeset += operator + (f"{factor.latex}\\," if factor else "") + quantity.latex
    return mathematics(text or "0", f"${typeset or 0}$")


def _weight(weight: sympy.Expr, index: int) -> tuple[bool, Sentence]:
    """Whether a minus sign goes before the weight, and the rest of it."""
    is_long = size(weight) > _LONGEST_WEIGHT or any(
        x.q.bit_length() > _MOST_BITS for x in weight.atoms(sympy.Rational)
    )
    if is_long and weight.free_symbols:
        return False, mathematics(f"w{index}(s)", f"w_{{{index}}}(s)")
    if is_long:
        value = to_digits(weight, _DIGITS_OF_A_WEIGHT)
        digits = mpmath.nstr(abs(value), _DIGITS_OF_A_WEIGHT, min_fixed=-mpmath.inf, max_fixed=mpmath.inf)
        return value < 0, mathematics(f"{digits}…", f"{digits}\\ldots")
    is_negative = not weight.is_Add and weight.could_extract_minus_sign()
    weight = -weight if is_negative else weight
    if weight.is_Add:
        return False, mathematics(f"({readable(weight)})", f"\\left({latex(weight)}\\right)")
    return is_negative, mathematics("", "") if weight == 1 else mathematics(readable(weight), latex(weight))


def _value(atom: Any, values: Mapping[sympy.Symbol, sympy.Expr]) -> Sentence:
    """As in X′(1/2). The limit of averages from the left, which leaves out a nugget, is X(1/2-)."""
    place, order = atom.place.xreplace(values), atom.order
    text, typeset = ("′" * order, "'" * order) if order <= 3 else (f"^({order})", f"^{{({order})}}")
    side = "" if order else {-1: "-", 0: "", 1: "+"}[atom.side]
    return mathematics(f"X{text}({readable(place)}{side})", f"X{typeset}\\left({latex(place)}{side}\\right)")


def _integral(density: Any) -> Sentence:
    low, high = density.on[:2]
    function = released(density.function).xreplace({s: _V})
    if function == 1:
        text, typeset = "", ""
    elif function.is_Add:
        text, typeset = f"({readable(function)}) ", f"\\left({latex(function)}\\right)"
    else:
        text, typeset = f"{readable(function)} ", f"{latex(function)}\\,"
    return mathematics(
        f"∫[{readable(low)}, {readable(high)}] {text}X(v) dv",
        f"\\int_{{{latex(low)}}}^{{{latex(high)}}} {typeset}X(v)\\,dv",
    )
