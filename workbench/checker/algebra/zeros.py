"""The zero test: multiply a formula out, using only rules that hold wherever the formula is defined.

A sum is a dictionary from monomials to rationals. A monomial is a set of (atom, rational exponent). An atom
is a symbol, pi, a root or a named constant (a Term), ("exp", monomial), ("base", sum) for inverses and
radicals, or (function, sum, ...) with a sum for each argument.
"""

import functools
import math
from typing import Any

import flint
from gmpy2 import mpq

from workbench.checker.algebra.algebraic import IMAGINARY, TURN, is_algebraic, vanishes
from workbench.checker.algebra.functions import FUNCTIONS
from workbench.checker.algebra.terms import MAX_EXPONENT, PI, Rejected, Term, cached, require

Monomial = frozenset[tuple[Any, Any]]
Sum = dict[Monomial, Any]
# Past these sizes a test gives up, long before memory runs out.
_MOST_MONOMIALS = 500_000
_LARGEST_EXPONENT = 10_000
_MOST_BITS = 10**6
_LARGEST_FACTORED = 10**40  # FLINT factors a number below this at once
_UNIT: Monomial = frozenset()
_SHARE_OF_PI_AT_ONE = {"asin": mpq(1, 2), "atan": mpq(1, 4)}
_I: Sum = {frozenset([(IMAGINARY, mpq(1, 2))]): mpq(1)}


@cached
def is_zero(term: Term) -> bool:
    """True only if the formula, which has no branches, is 0 wherever it is defined."""
    total = _expand(term)
    while inverses := _inverses(total):
        atom, lowest = min(inverses, key=lambda pair: (-_depth(pair[0]), pair[1]))
        total = _times(total, {frozenset([(atom, mpq(math.ceil(-lowest)))]): mpq(1)})
    coefficients: dict[Monomial, Sum] = {}
    for monomial, multiple in total.items():
        algebraic = frozenset(factor for factor in monomial if is_algebraic(*factor))
        coefficients.setdefault(monomial - algebraic, {})[algebraic] = multiple
    return all(len(coefficient) > 1 and vanishes(coefficient) for coefficient in coefficients.values())


def _inverses(total: Sum) -> list[tuple[Any, Any]]:
    """The bases that divide. The zero test multiplies by them, so each must be known not to be 0."""
    return [(atom, e) for monomial in total for atom, e in monomial if e < 0 and _kind(atom) == "base"]


@cached
def _expand(term: Term) -> Sum:
    """The formula multiplied out, with sines and cosines as complex exponentials."""
    if term.op == "number":
        return _plus({_UNIT: term.value})
    if term.op in ("symbol", "pi", "root", "named"):
        return _monomial({term: mpq(1)})
    parts = [_expand(argument) for argument in term.args]
    match term.op:
        case "add":
            return _plus(*parts)
        case "mul":
            return functools.reduce(_times, parts)
        case "pow" if term.args[1].op == "number":
            return _power(parts[0], term.args[1].value)
        case "pow" if parts[1].keys() <= {_UNIT}:
            return _power(parts[0], parts[1].get(_UNIT, mpq(0)))
        case "pow":
            return _exp(_times(parts[1], _log(parts[0])), may_be_zero=True) if parts[0] else {}
        case "exp":
            return _exp(parts[0])
        case "log":
            return _log(parts[0])
        case "sin" | "cos":
            up, down = (_scaled(_exp(_scaled(_times(parts[0], _I), sense)), mpq(1, 2)) for sense in (1, -1))
            return _plus(up, down) if term.op == "cos" else _times(_I, _plus(down, _scaled(up, -1)))
        case "gamma" if parts[0].keys() == {_UNIT} and 0 < parts[0][_UNIT] <= MAX_EXPONENT:
            return _gamma_of_rational(parts[0][_UNIT])
        case name if name in FUNCTIONS:
            return _call(name, parts[:-1], parts[-1])
    raise Rejected(f"a formula still holds {term.op}")


def _call(name: str, parameters: list[Sum], variable: Sum) -> Sum:
    """A function's value as one atom, the same for x and -x if the function is even or odd."""
    function = FUNCTIONS[name]
    if not variable and function.at_zero is not None:
        return _plus({_UNIT: mpq(function.at_zero)})
    sense = _leading_sign(variable) if function.parity and variable else 1
    arguments = [*parameters, _scaled(variable, sense)]
    if arguments == [{_UNIT: 1}] and name in _SHARE_OF_PI_AT_ONE:
        value = _scaled(_expand(PI), _SHARE_OF_PI_AT_ONE[name])
    else:
        value = _monomial({(name, *(frozenset(argument.items()) for argument in arguments)): mpq(1)})
    return _scaled(value, sense if function.parity == -1 else 1)


def _gamma_of_rational(x: Any) -> Sum:
    """Γ(x) for x > 0, moved into (0, 1] by Γ(x + 1) = x Γ(x); there Γ(1) = 1 and Γ(1/2) = √π."""
    factor = mpq(1)
    while x > 1:
        x -= 1
        factor *= x
    if x == 1:
        return {_UNIT: factor}
    return _scaled(_monomial({PI: x}) if 2 * x == 1 else _call("gamma", [], {_UNIT: x}), factor)


def _kind(atom: Any) -> str:
    return atom.op if isinstance(atom, Term) else str(atom[0])


@cached
def _depth(atom: Any) -> int:
    """How deeply bases nest in a base. Outer ones are cleared first, as they may uncover inner ones."""
    return 1 + max(
        (_depth(a) for monomial, _ in atom[1] for a, _ in monomial if _kind(a) == "base"), default=0
    )


def _plus(*sums: Sum) -> Sum:
    total: Sum = {}
    for part in sums:
        for monomial, multiple in part.items():
            total[monomial] = total.get(monomial, 0) + multiple
    return {monomial: multiple for monomial, multiple in total.items() if multiple}


def _scaled(total: Sum, factor: Any) -> Sum:
    return {monomial: multiple * factor for monomial, multiple in total.items()}


def _times(left: Sum, right: Sum) -> Sum:
    total: Sum = {}
    for first, x in left.items():
        for second, y in right.items():
            for monomial, z in _joined(first, second).items():
                total[monomial] = total.get(monomial, 0) + x * y * z
        require(len(total) < _MOST_MONOMIALS, "a formula is too large to multiply out")
    return _plus(total)


@cached
def _joined(first: Monomial, second: Monomial) -> Sum:
    exponents = dict(first)
    for atom, exponent in second:
        exponents[atom] = exponents.get(atom, 0) + exponent
    return _monomial(exponents)


def _monomial(exponents: dict[Any, Any]) -> Sum:
    """The product of powers, with whole powers of bases multiplied out and exp(i pi) = -1."""
    kept, wholes = [], []
    for atom, exponent in exponents.items():
        if _kind(atom) == "base" or atom == TURN:
            base = {_UNIT: mpq(-1)} if atom == TURN else dict(atom[1])
            if (whole := math.floor(exponent)) > 0 or (whole < 0 and base.keys() == {_UNIT}):
                wholes.append(_power(base, mpq(whole)))
                exponent -= whole
        if exponent:
            kept.append((atom, exponent))
    return functools.reduce(_times, wholes, {frozenset(kept): mpq(1)})


def _leading_sign(total: Sum) -> int:
    """The sign of one coefficient, chosen so that a sum and its negative get opposite signs."""
    return 1 if total[min(total, key=hash)] > 0 else -1


def _content(total: Sum) -> Any:
    """The positive rational by which to divide the sum to leave whole coefficients with no common factor."""
    multiples = total.values()
    return mpq(math.gcd(*(x.numerator for x in multiples)), math.lcm(*(x.denominator for x in multiples)))


def _is_real(atom: Any) -> bool:
    return atom != IMAGINARY and (_kind(atom) != "exp" or all(_is_real(inner) for inner, _ in atom[1]))


def _splits_under_roots(total: Sum) -> bool:
    """Whether the sum is a product of positive numbers and at most one factor that is then not negative."""
    if len(total) != 1 or min(total.values()) < 0:
        return False
    unknown = [(atom, e) for atom, e in next(iter(total)) if not _is_positive(atom)]
    return (
        len(unknown) <= 1
        and all(
            (_kind(atom) == "symbol" and abs(e) == 1)
            or (_kind(atom) in ("symbol", "base") and e.denominator > 1)
            for atom, e in unknown
            if _is_real(atom)
        )
        and all(_is_real(atom) for atom, _ in unknown)
    )


def _is_positive(atom: Any) -> bool:
    constant_base = _kind(atom) == "base" and dict(atom[1]).keys() == {_UNIT}
    return _is_real(atom) and (atom is PI or _kind(atom) == "exp" or constant_base)


def _primes(rational: Any) -> dict[frozenset[Any], int]:
    """The prime factors of a positive rational, as sums, with their exponents. A huge number stays whole."""
    factors: dict[frozenset[Any], int] = {}
    for whole, sense in ((rational.numerator, 1), (rational.denominator, -1)):
        found = flint.fmpz(int(whole)).factor() if whole < _LARGEST_FACTORED else [(whole, 1)]
        factors |= {frozenset([(_UNIT, mpq(int(prime)))]): sense * count for prime, count in found}
    return factors


def _power(base: Sum, exponent: Any) -> Sum:
    """A rational power: factor by factor where that is true, multiplied out if whole, and otherwise a new atom."""
    require(base or exponent > 0, "a formula divides by zero")
    require(abs(exponent) <= _LARGEST_EXPONENT, "an exponent is too large")
    if not base or exponent == 1:
        return base
    whole = exponent.denominator == 1
    if len(base) == 1 and (whole or _splits_under_roots(base)):
        ((monomial, multiple),) = base.items()
        if exponent > 0 or all(_kind(atom) != "root" for atom, _ in monomial):
            powers = _monomial({atom: e * exponent for atom, e in monomial})
            if whole:
                require(
                    abs(exponent) * (multiple.numerator * multiple.denominator).bit_length() < _MOST_BITS,
                    "a number is too large",
                )
                return _scaled(powers, multiple ** int(exponent))
            return _times(
                powers, _monomial({("base", p): count * exponent for p, count in _primes(multiple).items()})
            )
    if whole and exponent >= 0:
        return functools.reduce(_times, [base] * int(exponent), {_UNIT: mpq(1)})
    content = _content(base) * (_leading_sign(base) if whole else 1)
    primitive = frozenset(_scaled(base, 1 / content).items())
    require(primitive != IMAGINARY[1], "a formula takes a root of a negative number")
    return _times(_power({_UNIT: content}, exponent), _monomial({("base", primitive): exponent}))


def _exp(total: Sum, may_be_zero: bool = False) -> Sum:
    """With exp(c log x) = x^c. But x^(a - 1) is defined at x = 0 if a > 1, so it must not divide by x."""
    result = {_UNIT: mpq(1)}
    for monomial, multiple in total.items():
        logs = [atom for atom, e in monomial if _kind(atom) == "log" and e == 1 and len(monomial) == 1]
        factor = _power(dict(logs[0][1]), multiple) if logs else {}
        if not factor or (may_be_zero and multiple < 0 and _inverses(factor)):
            factor = _monomial({("exp", monomial): multiple})
        result = _times(result, factor)
    return result


def _log(total: Sum) -> Sum:
    """The logarithm, split over the factors that are known to be positive."""
    require(total, "a formula takes the logarithm of zero")
    content = _content(total)
    logs: list[tuple[Any, Any]] = list(_primes(content).items())
    rest = []
    if not _splits_under_roots(total):
        logs.append((frozenset(_scaled(total, 1 / content).items()), 1))
    else:
        for atom, e in next(iter(total)):
            if _kind(atom) == "exp":
                rest.append({atom[1]: e})
            else:
                logs.append(
                    (atom[1] if _kind(atom) == "base" else frozenset(_monomial({atom: mpq(1)}).items()), e)
                )
    return _plus(*rest, *(_scaled(_monomial({("log", argument): mpq(1)}), e) for argument, e in logs))
