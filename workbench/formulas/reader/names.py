"""What the words of a formula are: functions as each system spells them, symbols, and products such as st."""

import re
from collections.abc import Callable, Collection, Iterator

import sympy

from workbench.errors import InputError
from workbench.formulas.magnitudes import checked_exponential, checked_power
from workbench.formulas.reader.tokens import GREEK, Token
from workbench.formulas.vocabulary import CONSTANTS, FUNCTIONS


def _of_order(name: str, order: int) -> Callable[[sympy.Expr], sympy.Expr]:
    return lambda x: FUNCTIONS[name](sympy.Integer(order), x)


# Functions of a fixed number of values, by name in small letters.
OF_VALUES: dict[str, Callable[..., sympy.Expr]] = {
    **FUNCTIONS,
    "exp": checked_exponential,
    "pow": checked_power,
    "sqrt": lambda x: checked_power(x, sympy.S.Half),
    "square": lambda x: checked_power(x, sympy.Integer(2)),
    "rational": lambda top, bottom: top / bottom,
    "clip": lambda x, low, high: sympy.Min(sympy.Max(x, low, evaluate=False), high, evaluate=False),
    "unitstep": lambda x: sympy.Heaviside(x, 1),
    "sincpi": lambda x: sympy.sinc(sympy.pi * x),
    "exp1": _of_order("expint", 1),
    **{f"{kind}{order}": _of_order(f"bessel{kind}", order) for kind in "jiky" for order in (0, 1)},
}
# Functions that take conditions, lists, or any number of values.
OF_TREES = ("min", "max", "piecewise", "where", "indicator", "hyper", "sum", "integral", "and", "or", "not")
RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}

_NUMPY_AND_SCIPY = {
    "minimum": "min", "maximum": "max", "absolute": "abs", "fabs": "abs", "power": "pow", "remainder": "mod",
    "jv": "besselj", "iv": "besseli", "kv": "besselk", "kn": "besselk", "yv": "bessely", "expn": "expint",
    "ellipk": "elliptic_k", "ellipe": "elliptic_e", "equal": "eq",
}  # fmt: skip
_MATHEMATICA = {
    "if": "where", "boole": "indicator", "integrate": "integral", "heavisidetheta": "heaviside",
    "hypergeometric0f1": "hyp0f1", "hypergeometric1f1": "hyp1f1", "hypergeometric2f1": "hyp2f1",
    "hypergeometricpfq": "hyper", "sinintegral": "si", "expintegrale": "expint", "elliptick": "elliptic_k",
    "elliptice": "elliptic_e", "legendrep": "legendre", "hermiteh": "hermite", "laguerrel": "laguerre",
    "bernoullib": "bernoulli",
}  # fmt: skip
_OTHERS = {"summation": "sum", "pmin": "min", "pmax": "max", "log_2": "log2", "log_10": "log10"}
_SYNONYMS = _NUMPY_AND_SCIPY | _MATHEMATICA | _OTHERS

# In the first, sinc(x) is sin(πx)/(πx); in the second it is sin(x)/x. `sp` may be SciPy or SymPy.
_ARRAY_MODULES = ("np", "numpy", "jnp", "torch", "scipy", "special", "scipy.special", "sp.special")
_MODULES = (*_ARRAY_MODULES, "math", "sympy", "sym", "mpmath", "mp", "sp")
_BESSEL = re.compile(r"([JIKY])_(\w+)")
INFINITIES = ("inf", "oo", "infinity")


def function_named(name: str) -> str | None:
    """The key of the function that a word spells, if there is one."""
    key = "gamma" if name == "Γ" else _SYNONYMS.get(name.lower(), name.lower())
    return key if key in OF_VALUES or key in OF_TREES or key in RELATIONS else None


def resolved(name: str, symbols: Collection[str]) -> str | None:
    """The symbol that a word names: θ_1 may be typed theta1 or \\theta_{1}, unless those are symbols too."""
    if name in symbols:
        return name
    alike = [symbol for symbol in symbols if _plain(symbol) == _plain(name)]
    return alike[0] if len(alike) == 1 else None


def _plain(name: str) -> str:
    word, rest = re.split(r"(?=[_\d]|$)", name, maxsplit=1)
    return GREEK.get(word, word) + rest.replace("_", "")


def spelled_out(token: Token, following: Token, symbols: Collection[str], split: bool) -> Iterator[Token]:
    """A name without its module (np.exp), and as its parts if it is K_1, δ_st or, with `split`, a product."""
    name = token.value
    if "." in name:
        parts = [_without_module(name)]
    elif resolved(name, symbols) or name in CONSTANTS or function_named(name):
        parts = [name]
    elif split and (bessel := _BESSEL.fullmatch(name)):
        parts = [bessel[1], "_", bessel[2]]
    elif split and name.startswith("δ_") and len(name) == len("δ_st"):
        parts = ["δ", "_", "{", name[2], ",", name[3], "}"]
    elif split and _is_product(name, following, symbols):
        yield from (Token("name", x, token.start + k, token.start + k + 1) for k, x in enumerate(name))
        return
    else:
        parts = [name]
    for part in parts:
        kind = part if part in "_{,}" else "number" if part.isascii() and part.isdigit() else "name"
        yield token._replace(kind=kind, value=part)


def _without_module(dotted: str) -> str:
    module, _, name = dotted.rpartition(".")
    if module not in _MODULES or not (function_named(name) or name in CONSTANTS or name in INFINITIES):
        raise InputError(f"{dotted!r:.60} is not allowed in a formula")
    if name == "sinc" and module == "sp":
        raise InputError("sp.sinc is ambiguous: write sin(x)/x or sin(pi*x)/(pi*x)")
    return "sincpi" if name == "sinc" and module in _ARRAY_MODULES else name


def _is_product(word: str, following: Token, symbols: Collection[str]) -> bool:
    """Whether the word is different one-letter symbols in a row. A doubled letter is more likely a slip."""
    letters = word.removesuffix("e") if following.kind == "^" else word
    return (
        len(set(word)) == len(word)
        and word not in GREEK
        and word.lower() not in INFINITIES
        and all(letter == "π" or resolved(letter, symbols) for letter in letters)
    )
