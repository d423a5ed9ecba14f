"""A text as numbers, names and signs, each with its place in what the user typed."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from workbench.errors import InputError

MAX_LENGTH = 10_000


class Token(NamedTuple):
    """`kind` is number, name, end, or the sign itself in its plain spelling."""

    kind: str
    value: str
    start: int
    end: int


GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
GREEK |= {name.capitalize(): letter.upper() for name, letter in GREEK.items() if name != "pi"}

_SPELLINGS = {
    "^": "**",
    "-": "− –",
    "*": r"· ⋅ × \cdot \times \ast",
    "/": r"÷ \div",
    "<": r"\lt",
    ">": r"\gt",
    "<=": r"≤ \le \leq \leqslant",
    ">=": r"≥ \ge \geq \geqslant",
    "==": "=",
    "!=": r"≠ \ne \neq",
    "and": "and &&",
    "or": "or",
    "not": r"not ~ \neg",
    "if": "if",
    "else": "else",
    "∧": r"\wedge \land",
    "∨": r"\vee \lor",
    "|": r"∣ ‖ \| \vert \Vert \mid",
    "|(": r"\left| \left\| \left\vert \lvert \lVert \bigl| \Bigl|",
    ")|": r"\right| \right\| \right\vert \rvert \rVert \bigr| \Bigr|",
    "{": r"\{ \lbrace",
    "}": r"\} \rbrace",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "√": r"\sqrt",
    "∑": r"\sum",
    "∫": r"\int",
    "\\frac": r"\frac \dfrac \tfrac",
    "\\binom": r"\binom",
    "𝟙": r"\mathbb{1} \mathbf{1} \mathds{1} \mathbbm{1} \mathbb{I}",
    "cases": r"\begin{cases}",
    "end cases": r"\end{cases}",
    "\\\\": r"\\",
}
_SIGNS = {spelling: sign for sign, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_SIGNS |= {sign: sign for sign in [*"+-*/^%!,<>&|()[]{}_∧∨⌊⌋⌈⌉√∑∫𝟙", "<=", ">=", "==", "!="]}
_OTHER_COMMANDS = {
    "ell": "l",
    "infty": "oo",
    "varepsilon": "ε",
    "varphi": "φ",
    "vartheta": "θ",
    "varrho": "ρ",
}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(_RAISED + "⁻", "0123456789-")


def _whole_word(spelling: str) -> str:
    if not (spelling[-1].isascii() and spelling[-1].isalpha()):
        return re.escape(spelling)
    return re.escape(spelling) + ("(?![A-Za-z])" if spelling[0] == "\\" else r"\b")


_LETTER, _WORD = rf"[^\W\d_{_RAISED}]", rf"[^\W_{_RAISED}]"
_SUBSCRIPT = rf"_\{{{_WORD}+\}}"
_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "sign": "|".join(map(_whole_word, sorted(_SIGNS, key=len, reverse=True))),
            "space": r"\s+|\\[,;:! ]|\\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle|limits|rm)(?![A-Za-z])",
            "number": r"(?:[0-9]+(?:_[0-9]{3})*\.?[0-9]*|\.[0-9]+)(?:(?:[eE]|\*\^)[+-]?[0-9]+)?",
            "raised": f"⁻?[{_RAISED}]+",
            "upright": r"\\(?:mathrm|operatorname|text|textrm|mathit)\{\s*[A-Za-z][\w ]*\}:?",
            "command": r"\\\[[A-Za-z]+\]|\\(?:log_[0-9]+|[A-Za-z]+)" + rf"(?:{_SUBSCRIPT}|_{_WORD})?",
            "name": rf"∞|(?:[a-z]+\.)*{_LETTER}(?:_?{_WORD})*(?:{_SUBSCRIPT}|_(?![{{\\+(_]))?['′]?",
        }.items()
    )
)


def tokens(text: str) -> list[Token]:
    """The tokens of a formula, and one that marks its end."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    if "__" in text:
        raise _never_code("__")
    # LaTeX's marks around a formula are passed over.
    marked = re.fullmatch(r"\s*(?:\$+([^$]*)\$+|\\\[(.*)\\\]|\\\((.*)\\\))\s*", text, re.DOTALL)
    position, stop = marked.span(marked.lastindex or 0) if marked else (0, len(text))
    found: list[Token] = []
    while position < stop:
        match = _TOKEN.match(text, position, stop)
        if match is None:
            raise _never_code(text[position])
        found += (Token(kind, value, *match.span()) for kind, value in _read(str(match.lastgroup), match[0]))
        position = match.end()
    if not found:
        raise InputError("the formula is empty")
    return [*_with_differentials_parted(found), Token("end", "", stop, stop)]


def _never_code(stray: str) -> InputError:
    if stray == ".":
        return InputError("'.' is not allowed in a formula, except in a number or a name such as np.exp")
    return InputError(f"{stray!r} has no meaning in a formula, which is mathematics and never code")


def _read(kind: str, typed: str) -> Iterator[tuple[str, str]]:
    """The kinds and values of the tokens that one match stands for."""
    match kind:
        case "sign":
            yield _SIGNS[typed], typed
        case "number":
            yield "number", typed.replace("_", "").replace("*^", "e")
        case "raised":
            digits = typed.translate(_LOWERED)
            yield from [("^", typed), ("{", typed), *[("-", typed)] * digits.startswith("-")]
            yield from [("number", digits.lstrip("-")), ("}", typed)]
        case "upright":
            word = typed[typed.index("{") + 1 : typed.index("}")].strip()
            yield ("if", typed) if word in ("if", "for", "when") else ("name", word)
        case "command":
            word, mark, subscript = re.sub(r"[\\\[\]{}]", "", typed).partition("_")
            if typed.startswith("\\["):
                word = word.removeprefix("Capital") if word.startswith("Capital") else word.lower()
            yield "name", GREEK.get(word, _OTHER_COMMANDS.get(word, word)) + mark + subscript
        case "name":
            # The checker reads names as Python does, in this normal form.
            name = unicodedata.normalize("NFKC", re.sub("[{}]", "", typed).replace("′", "'"))
            yield "name", {"lambda": "λ", "∞": "oo"}.get(name, name)


def _with_differentials_parted(found: list[Token]) -> Iterator[Token]:
    """The tokens, with du as d and u after an integral sign."""
    in_integral = False
    for token in found:
        in_integral |= token.kind == "∫"
        if in_integral and token.kind == "name" and len(token.value) == 2 and token.value[0] == "d":
            yield from (token._replace(value=letter) for letter in token.value)
        else:
            yield token


def bound_names(found: list[Token]) -> set[str]:
    """The variables of sums and integrals, as in _{k=1}, du and (k, 1, oo)."""
    if not any(x.kind in ("∑", "∫") or x.value.lower().startswith(("sum", "integra")) for x in found):
        return set()
    names = set()
    for first, second, token, following in zip(found, found[1:], found[2:], found[3:], strict=False):
        is_index = (first.kind, second.kind, following.value) == ("_", "{", "=")
        is_listed = first.kind == following.kind == "," and second.kind in ("(", "{", "[")
        if token.kind == "name" and (is_index or is_listed or second.value == "d"):
            names.add(token.value)
    return names
