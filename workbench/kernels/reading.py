"""From what a user gives to a formula in s and t, with notes on how it was read."""

import functools
import re
from typing import Any, NamedTuple

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import substitute
from workbench.formulas.closed_forms import continuous_extension, with_closed_forms
from workbench.formulas.evaluation import enclose
from workbench.formulas.magnitudes import check_powers
from workbench.formulas.parsing import exact
from workbench.formulas.printing import readable
from workbench.formulas.reader import Reader
from workbench.formulas.reader.names import function_named, resolved
from workbench.formulas.reader.tokens import bound_names, tokens
from workbench.formulas.vocabulary import LAG, check_vocabulary, s, t
from workbench.kernels.catalogue import CATALOGUE, named_formula

# What the two times, or the lag between them, may be called where a formula does not use s and t.
_OTHER_VARIABLES = [
    ("t", "t'"), ("x", "x'"), ("x", "y"), ("t1", "t2"), ("x1", "x2"), ("h",), ("r",), ("τ",), ("d",),
]  # fmt: skip
_NAMED_KERNELS = {name: functools.partial(named_formula, name) for name in CATALOGUE}


class Reading(NamedTuple):
    """A formula, what is assumed of its parameters, and sentences on how it differs from what was given."""

    expression: sympy.Expr
    known: Assumptions
    notes: tuple[str, ...] = ()

    @property
    def is_numerical(self) -> bool:
        """Whether a sum or an integral is left."""
        return bool(self.expression.has(sympy.Sum, sympy.Integral))


def read_kernel(source: Any, known: Assumptions) -> Reading:
    """A kernel given as text, a number or a SymPy expression."""
    notes: tuple[str, ...] = ()
    if isinstance(source, str):
        source, known, notes = _read_text(source, known)
    elif isinstance(source, sympy.Lambda) and len(source.variables) == 2:
        source = source(s, t)
    elif not isinstance(source, sympy.Expr | int | float) and not hasattr(source, "denominator"):
        raise InputError(
            f"a kernel is a formula, a catalogue name or a function, not a {type(source).__name__}"
        )
    reading = completed(*_in_our_symbols(exact(source), known))
    if not reading.is_numerical:
        _refuse_asymmetry(reading.expression, reading.known)
    return reading._replace(notes=notes + reading.notes)


def completed(formula: sympy.Expr, known: Assumptions) -> Reading:
    """The formula with its sums and integrals done and its removable singularities filled in, where possible."""
    check_vocabulary(formula, sums=True)
    closed = with_closed_forms(formula, known)
    if closed.has(sympy.Sum, sympy.Integral):
        return Reading(
            closed, known, ("no closed form is known for a sum or an integral: its values are numerical",)
        )
    check_vocabulary(closed)
    extended = continuous_extension(closed, known)
    if closed != formula:
        return Reading(extended, known, (f"in closed form, the kernel is {readable(extended)}",))
    if extended != formula:
        return Reading(
            extended, known, (f"the formula is read as its continuous extension, {readable(extended)}",)
        )
    return Reading(formula, known)


def read_formula(formula: Any, known: Assumptions) -> tuple[sympy.Expr, Assumptions]:
    """Text, a number or a SymPy expression in our s and t. SymPy symbols of other names are parameters."""
    expression, known = _in_our_symbols(exact(formula, (s, t, *known.symbols)), known)
    check_vocabulary(expression)
    return continuous_extension(expression, known), known


def function_of_time(formula: Any, known: Assumptions) -> tuple[tuple[sympy.Expr, sympy.Expr], Assumptions]:
    """A formula in one time variable, written in s and in t, and what is assumed of its parameters."""
    expression, known = read_formula(formula, known)
    if expression.has(s) and expression.has(t):
        raise InputError(f"{readable(expression):.60} must be a function of one time, s or t, not of both")
    return (substitute(expression, {t: s}), substitute(expression, {s: t})), known


def _in_our_symbols(expression: sympy.Expr, known: Assumptions) -> tuple[sympy.Expr, Assumptions]:
    check_powers(expression)
    times = {x: {"s": s, "t": t}[x.name] for x in expression.free_symbols if x.name in ("s", "t")}
    if any(theirs != ours for theirs, ours in times.items()):
        expression = substitute(expression, times)
    known = Assumptions.read(known, expression.free_symbols - {s, t} - set(known.symbols))
    return known.adopt(expression), known


def _read_text(text: str, known: Assumptions) -> Reading:
    parameters = {symbol.name: symbol for symbol in known.symbols}
    variables, text = _heading(_with_name_joined(text))
    if taken := [name for name in variables if resolved(name, parameters)]:
        raise InputError(f"{taken[0]} is both a variable of the kernel and a declared parameter")
    variables = variables or _variables(text, parameters)
    meanings = dict(zip(variables, (s, t) if len(variables) == 2 else (LAG,), strict=True))
    if set(variables) == {"s", "t"}:
        meanings = {"s": s, "t": t}
    reader = Reader(text, meanings | parameters, kernels=_NAMED_KERNELS)
    formula = reader.value(reader.tree)
    if len(variables) == 2:
        renamed = set(variables) != {"s", "t"}
        return Reading(
            formula, known, (f"{' and '.join(variables)} are read as the times s and t",) * renamed
        )
    # A formula that is not even in the lag is symmetric only if the lag is a distance; for an even one,
    # the two readings are the same kernel.
    is_even = formula == substitute(formula, {abs(LAG): abs(LAG), LAG: -LAG})
    lag = s - t if is_even else abs(s - t)
    formula = substitute(formula, {abs(LAG): abs(s - t), LAG: lag})
    return Reading(formula, known, (f"{variables[0]} is read as the lag {readable(lag)}",))


def _with_name_joined(text: str) -> str:
    """A catalogue name typed with spaces or hyphens, as in "Brownian bridge", with underscores instead."""
    words, bracket, arguments = text.partition("(")
    name = re.sub(r"[\s-]+", "_", words.strip().lower())
    return name + bracket + arguments if name in CATALOGUE and "_" in name else text


def _heading(text: str) -> tuple[tuple[str, ...], str]:
    """The variables named by a start such as "K(x, y) =" or "C(h) =", and the text after it."""
    found = tokens(text)
    for shape in ("name ( name ) ==", "name ( name , name ) =="):
        start = found[: len(shape.split())]
        if [x.kind for x in start] == shape.split() and start[-1].value == "=":
            variables = tuple(x.value for x in start[2:] if x.kind == "name")
            if len(set(variables)) == len(variables):
                return variables, text[start[-1].end : found[-1].start]
    return (), text


def _variables(text: str, parameters: dict[str, sympy.Symbol]) -> tuple[str, ...]:
    """What the text calls its times. Other names count only in place of s and t, so a slip is still an error."""
    found = tokens(text)
    words = {
        x.value for x in found if x.kind == "name" and "." not in x.value and not function_named(x.value)
    }
    words = {word for word in words - bound_names(found) if not resolved(word, parameters)}
    # Two or three letters may be a product, as st is.
    letters = {x for word in words if len(word) <= 3 and word.isalpha() and word != "tau" for x in word}
    for variables in _OTHER_VARIABLES:
        all_used = all(
            resolved(name, words | letters) and not resolved(name, parameters) for name in variables
        )
        if all_used and not (letters & {"s", "t"}) - set(variables):
            return variables
    return "s", "t"


def _refuse_asymmetry(expression: sympy.Expr, known: Assumptions) -> None:
    """Refuse a formula that is symmetric nowhere. One that is so in places is judged with its cover."""
    witnesses = []
    with working_precision(128):
        parameters = {symbol: enclose(value) for symbol, value in known.sample().items()}
        for start, length in ((0, 1), (1, 9), (-1, 1)):
            points = [start + length * sympy.Rational(k, 41) for k in (7, 13, 23, 37)]
            gaps = {
                (x, y): enclose(expression, {**parameters, s: enclose(x), t: enclose(y)})
                - enclose(expression, {**parameters, s: enclose(y), t: enclose(x)})
                for x in points
                for y in points
                if x < y
            }
            found = [pair for pair, gap in gaps.items() if gap > 0 or gap < 0]
            if not found and any(gap.is_finite() for gap in gaps.values()):
                return
            witnesses += found
    if witnesses:
        x, y = witnesses[0]
        raise InputError(
            f"the formula is not symmetric: K({x}, {y}) ≠ K({y}, {x})", witness={"point": (x, y)}
        )
