"""Sentences that are plain text and also know their LaTeX."""

from collections.abc import Iterable
from typing import Any

import mpmath
import sympy

from workbench.continuum.bounds import Bounds
from workbench.formulas.constants import size
from workbench.formulas.evaluation import to_digits
from workbench.formulas.printing import latex, prose_to_latex, readable

# A fraction is printed whole up to about 70 digits, and any other exact number up to 12 nodes.
_MOST_BITS_SHOWN, _LARGEST_SHOWN = 240, 12
_DIGITS_SHOWN = 12
_LONGEST_DISPLAYED = 150  # characters of plain text, which make about one line in LaTeX
_MATHEMATICS = str.maketrans(
    {
        "⋆": "_\\star",
        "≤": "\\le ",
        "…": "\\ldots",
        "∪": "\\cup ",
        "⟨": "\\langle ",
        "⟩": "\\rangle ",
        "∞": "\\infty ",
        "σ": "\\sigma ",
        "∈": "\\in ",
        "≠": "\\ne ",
        "′": "'",
    }
)


class Sentence(str):
    """Plain text, with its `latex` beside it."""

    latex: str


def mathematics(text: str, typeset: str) -> Sentence:
    """A sentence or a formula, from its two forms."""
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
    return mathematics(template.replace("$", "").format(*texts), "$".join(typeset))


def formula(template: str, *values: Any) -> Sentence:
    """Like `say`, for a template that is all mathematics and will be put between dollar signs later."""
    sentence = say(f"${template}$", *values)
    return mathematics(sentence, sentence.latex[1:-1])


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
    """For mathematics mode: a parameter and its value."""
    return mathematics(f"{name} = {readable(value)}", f"{latex(name)} = {latex(value)}")


def ending_in_display(inline: Sentence) -> Sentence:
    """A formula in dollar signs with a full stop, set on a line of its own if it fits on one."""
    if len(inline) > _LONGEST_DISPLAYED:
        return say("{}.", inline)
    return mathematics(f"{inline}.", f"$${inline.latex[1:-1]}.$$")


def lowered(sentence: Sentence) -> Sentence:
    """The sentence as a clause: without its capital, unless it begins with mathematics."""
    if sentence.latex.startswith("$"):
        return sentence
    return mathematics(sentence[0].lower() + sentence[1:], sentence.latex[0].lower() + sentence.latex[1:])


def joined(sentences: Iterable[Any], between: str = " ") -> Sentence:
    sentences = list(sentences)
    return say(between.join(["{}"] * len(sentences)), *sentences)


def number(value: sympy.Expr, digits: int = _DIGITS_SHOWN) -> Sentence:
    """For mathematics mode: exactly if that is brief, and as a decimal if it is not rational."""
    if is_shown_exactly(value):
        return mathematics(readable(value), latex(value))
    if value.free_symbols or value.has(sympy.Integral):
        return mathematics(readable(value), latex(value))
    decimal = _decimal(mpmath.nstr(to_digits(value, digits), digits, strip_zeros=False), is_cut_short=True)
    if value.is_Rational or size(value) > _LARGEST_SHOWN:
        return decimal
    return mathematics(f"{readable(value)} = {decimal}", f"{latex(value)} = {decimal.latex}")


def is_shown_exactly(value: sympy.Expr) -> bool:
    return bool(value.is_Rational and value.p.bit_length() + value.q.bit_length() < _MOST_BITS_SHOWN)


def interval(bounds: Bounds, digits: int = _DIGITS_SHOWN) -> Sentence:
    """For mathematics mode: the bounds, rounded outwards."""
    return formula("[{}, {}]", *(_decimal(f"{end:g}") for end in bounds.decimals(digits)))


def valued(name: Sentence, value: sympy.Expr | Bounds, digits: int = _DIGITS_SHOWN) -> Sentence:
    """For mathematics mode: that a quantity equals a number, or lies between two."""
    if isinstance(value, Bounds):
        return formula("{} ∈ {}", name, interval(value, digits))
    return formula("{} = {}", name, number(value, digits))


def _decimal(written: str, is_cut_short: bool = False) -> Sentence:
    digits, _, exponent = written.partition("e")
    text, typeset = (f"{digits}…", f"{digits}\\ldots") if is_cut_short else (digits, digits)
    if exponent:
        return mathematics(f"{text}e{exponent}", f"{typeset} \\cdot 10^{{{int(exponent)}}}")
    return mathematics(text, typeset)
