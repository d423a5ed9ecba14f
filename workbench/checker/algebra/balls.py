"""Ball arithmetic on terms: an enclosure of every value that a formula takes on a real or a complex box."""

import functools
import operator
from collections.abc import Mapping
from typing import Any

import flint

from workbench.checker.algebra.algebraic import real_root
from workbench.checker.algebra.functions import FUNCTIONS, misses_negative_axis
from workbench.checker.algebra.terms import Term, named_within


def enclose(term: Term, box: Mapping[str, flint.arb], known: dict[Term, flint.arb]) -> flint.arb:
    """A ball, at Arb's current precision, that holds the term's values on the box, or one that is not finite.

    `known` keeps the balls of the parts; it may be shared between calls on one box at one precision.
    """
    if term not in known:
        known[term] = _real_ball(term, box, known)
    return known[term]


def _real_ball(term: Term, box: Mapping[str, flint.arb], known: dict[Term, flint.arb]) -> flint.arb:
    match term.op:
        case "number":
            return flint.arb(flint.fmpq(int(term.value.numerator), int(term.value.denominator)))
        case "symbol":
            return box[term.value]
        case "pi":
            return flint.arb.pi()
        case "root":
            return real_root(term)
        case "named":
            return _named_ball(term)
        case "undefined":
            return flint.arb.nan()
        case "switch":
            gate = enclose(term.args[0], box, known)
            possible = (not gate >= 0, gate.contains(0), not gate <= 0)
            taken = [enclose(x, box, known) for x, may in zip(term.args[1:], possible, strict=True) if may]
            return functools.reduce(flint.arb.union, taken) if _all_finite(gate, *taken) else flint.arb.nan()
    parts = [enclose(argument, box, known) for argument in term.args]
    if not _all_finite(*parts):
        return flint.arb.nan()
    if term.op == "max":
        return parts[0].max(parts[1])
    return parts[0].floor() if term.op == "floor" else _applied(term, parts)


def enclose_complex(term: Term, box: Mapping[str, Any], known: dict[Term, Any]) -> flint.acb:
    """A ball around the term's values on a box whose sides are complex balls (acb) or real ones (arb).

    The ball is finite only if the term, with the principal branch of every power and function, is holomorphic
    in the complex variables near every point of the box. So a branch (max, switch, floor) that depends on a
    complex variable, or a ball that meets a branch cut or a pole, gives a ball that is not finite.
    """
    if not any(isinstance(box[name], flint.acb) for name in term.symbols):
        return flint.acb(enclose(term, box, known))
    if term.op == "symbol":
        return box[term.value]
    if term not in known:
        parts = [enclose_complex(argument, box, known) for argument in term.args]
        holomorphic = _all_finite(*parts) and _is_holomorphic(term, parts)
        known[term] = _applied(term, parts) if holomorphic else flint.acb(flint.arb.nan(), flint.arb.nan())
    return known[term]


def _all_finite(*balls: Any) -> bool:
    return all(ball.is_finite() for ball in balls)


def _is_holomorphic(term: Term, parts: list[flint.acb]) -> bool:
    """Whether the term's outermost operation is holomorphic, but for poles, on the balls of its arguments."""
    if term.op == "pow":
        return term.args[1].whole is not None or misses_negative_axis(parts[0])
    return term.op in ("add", "mul") or (
        term.op in FUNCTIONS and FUNCTIONS[term.op].is_holomorphic(parts[-1])
    )


def _applied(term: Term, parts: list[Any]) -> Any:
    """The term's outermost operation on the balls of its arguments, all real or all complex."""
    if term.op in ("add", "mul"):
        return functools.reduce(operator.add if term.op == "add" else operator.mul, parts)
    if term.op != "pow":
        return FUNCTIONS[term.op].ball(*parts)
    whole = term.args[1].whole
    if whole is not None and whole > 0:
        # Arb's own power gives up on a ball around zero.
        return functools.reduce(operator.mul, [parts[0]] * whole)
    return parts[0] ** parts[1]


def _named_ball(constant: Term) -> flint.arb:
    balls = _named_balls(flint.ctx.prec)
    for inner in named_within(constant, balls):
        balls[inner] = enclose(inner.args[0], {}, {})
    return balls[constant]


@functools.lru_cache(maxsize=16)
def _named_balls(bits: int) -> dict[Term, flint.arb]:
    """The balls of the named constants that have been enclosed at this precision."""
    return {}
