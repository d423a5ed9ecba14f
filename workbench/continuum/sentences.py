"""Sentences that are plain text and also know their LaTeX."""

from collections.abc import Iterable
from typing import Any

import mpmath
import sympy

from workbench.formulas.constants import size
from workbench.formulas.evaluation import to_digits
from workbench.formulas.printing import latex, prose_to_latex, readable

_LONGEST_RATIONAL, _LARGEST_SHOWN = 80, 12
_MATHEMATICS = str.maketrans({"⋆": "_\\star", "≤": "\\le ", "…": "\\ldots"})


class Sentence(str):
    latex: str


def _both(text: str, typeset: str) -> Sentence:
    sentence = Sentence(text)
    sentence.latex = typeset
    return sentence


def say(template: str, *values: Any) -> Sentence:
    """Fill each {} in turn. What stands between dollar signs is mathematics."""
    typeset, remaining = [], iter(values)
    for index, part in enumerate(template.split("$")):
        first, *rest = part.split("{}")
        convert = (lambda text: text.translate(_MATHEMATICS)) if index % 2 else prose_to_latex
        typeset.append(convert(first) + "".join(as_latex(next(remaining)) + convert(text) for text in rest))
    texts = (readable(value) if isinstance(value, sympy.Basic) else value for value in values)
    return _both(template.replace("$", "").format(*texts), "$".join(typeset))


def as_latex(value: Any) -> str:
    if isinstance(value, sympy.Basic):
        return latex(value)
    if isinstance(value, Sentence):
        return value.latex
    return str(value.latex()) if hasattr(value, "latex") else prose_to_latex(str(value))


def listed(items: Iterable[Any]) -> Sentence:
    """Intervals, bounds or other mathematics with commas between."""
    items = list(items)
    return say(", ".join(["${}$"] * len(items)) or "nothing", *items)


def equation(name: sympy.Symbol, value: sympy.Expr) -> Sentence:
    return _both(f"{name} = {readable(value)}", f"{latex(name)} = {latex(value)}")


def number(value: sympy.Expr) -> Sentence:
    """For mathematics mode: exactly if that is brief, and as a decimal if it is not rational."""
    if value.is_Rational and value.p.bit_length() + value.q.bit_length() < 3 * _LONGEST_RATIONAL:
        return _both(readable(value), latex(value))
    digits, _, exponent = mpmath.nstr(to_digits(value, 12), 12).partition("e")
    text, typeset = f"{digits}…", f"{digits}\\ldots"
    if exponent:
        text, typeset = f"{text}e{exponent}", f"{typeset} \\cdot 10^{{{int(exponent)}}}"
    if value.is_Rational or size(value) > _LARGEST_SHOWN:
        return _both(text, typeset)
    return _both(f"{readable(value)} = {text}", f"{latex(value)} = {typeset}")
