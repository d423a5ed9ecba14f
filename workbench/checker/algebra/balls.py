"""Ball arithmetic on terms: an enclosure of every value that a formula takes on a box."""

import functools
import operator

import flint

from workbench.checker.algebra.algebraic import real_root
from workbench.checker.algebra.terms import Term


def enclose(term: Term, box: dict[str, flint.arb], known: dict[Term, flint.arb]) -> flint.arb:
    if term in known:
        return known[term]
    parts = [enclose(argument, box, known) for argument in term.args]
    match term.op:
        case "number":
            ball = flint.arb(flint.fmpq(int(term.value.numerator), int(term.value.denominator)))
        case "symbol":
            ball = box[term.value]
        case "pi" | "root":
            ball = flint.arb.pi() if term.op == "pi" else real_root(term)
        case "add" | "mul":
            ball = functools.reduce(operator.add if term.op == "add" else operator.mul, parts)
        case "pow" if (whole := term.args[1].whole) is not None and whole > 0:
            ball = functools.reduce(operator.mul, [parts[0]] * whole)
        case "pow":
            ball = parts[0] ** parts[1]
        case _:
            ball = getattr(parts[0], term.op)()
    return known.setdefault(term, ball)
