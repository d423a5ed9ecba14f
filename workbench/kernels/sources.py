"""Making a kernel from a formula, a catalogue name or a list of features."""

import ast
import difflib
import re
from collections.abc import Sequence
from typing import Any

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.branches import substitute
from workbench.formulas.evaluation import enclose
from workbench.formulas.parsing import exact, parse
from workbench.formulas.reader import Reader
from workbench.formulas.vocabulary import CONSTANTS, FUNCTIONS, s, t
from workbench.kernels.catalogue import CATALOGUE
from workbench.kernels.core import Kernel, function_of_time, read_formula

_NAME_AND_ARGUMENTS = re.compile(r"\s*([A-Za-z][\w -]*?)\s*(?:\(([^()]*(?:\([^()]*\)[^()]*)*)\))?\s*")


def kernel(source: Any, assume: Assume = None) -> Kernel:
    """A kernel from a formula in s and t (text or SymPy) or a catalogue name such as "tent(w=1/2)".

    `assume` declares the parameters of a text, as in "θ > 0, 0 < H < 1"; SymPy symbols bring their own signs.

    >>> kernel("(s + t - |s - t|)/2")("1/5", "9/10")
    1/5
    >>> kernel("exponential(l=1/θ)", assume="θ > 0")
    Kernel('exp(-θ*abs(s - t))', assume='0 < θ')
    """
    known = Assumptions.read(assume)
    if isinstance(source, Kernel):
        if not known.symbols or known == source.assumptions:
            return source
        return Kernel(source.expression, source.assumptions & known)
    if isinstance(source, str) and (named := _from_catalogue(source, known)) is not None:
        source = named
    if not isinstance(source, str | sympy.Expr | int | float) and not hasattr(source, "denominator"):
        raise InputError(f"a kernel is a formula or a catalogue name, not a {type(source).__name__}")
    expression, known = read_formula(source, known)
    _refuse_asymmetry(expression, known)
    return Kernel(expression, known)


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
        (at_s, at_t), known = function_of_time(feature, None, known)
        variance, known = read_formula(1 if variances is None else variances[index], known)
        if variance.has(s, t) or known.sign(variance) == -1:
            raise InputError(f"the variance {variance} must be a constant that is not negative")
        terms.append(variance * at_s * at_t)
    return Kernel(known.adopt(sympy.Add(*terms)), known)


def _from_catalogue(text: str, known: Assumptions) -> sympy.Expr | None:
    match = _NAME_AND_ARGUMENTS.fullmatch(text) if len(text) < 200 else None
    if (
        match is None
        or match[1] in (*CONSTANTS, *map(str, known.symbols))
        or (match[1].lower() in (*FUNCTIONS, "sqrt") and match[1].lower() not in CATALOGUE)
    ):
        return None
    name = re.sub(r"[ -]+", "_", match[1].lower())
    if name not in CATALOGUE:
        if (
            len(name) > 3
            and name.isidentifier()
            and (close := difflib.get_close_matches(name, CATALOGUE, n=1))
        ):
            raise InputError(f"unknown kernel {match[1]!r}; did you mean {close[0]}?")
        return None
    entry = CATALOGUE[name]
    own = Assumptions.read(entry.assume)
    values = {symbol: exact(entry.defaults[symbol.name]) for symbol in own.symbols}
    reader = Reader(f"f({match[2] or ''})", known.symbols, free=False)
    assert isinstance(reader.tree, ast.Call)
    names = {symbol.name: symbol for symbol in own.symbols}
    given = [
        *zip([*names, ""], reader.tree.args, strict=False),
        *((k.arg, k.value) for k in reader.tree.keywords),
    ]
    for parameter, node in given:
        if parameter not in names:
            raise InputError(f"{name} takes {'only ' + ', '.join(names) if names else 'no parameters'}")
        values[names[parameter]] = reader.value(node)
    own.given({symbol: value for symbol, value in values.items() if value.is_number})
    return substitute(parse(entry.formula, (s, t, *own.symbols)), values)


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
