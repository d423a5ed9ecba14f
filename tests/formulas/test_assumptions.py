"""Bounds and cases allow exactly what the inequalities allow, judged by putting in the points of a grid."""

import itertools
import pickle
import random

import pytest
import sympy

import workbench as wb
from workbench.formulas import Assumptions, parse_condition, sign

a, b, c = SYMBOLS = sympy.symbols("a b c", real=True)
GRID = [sympy.Rational(k, 2) for k in range(-2, 5)]


def within(known, point):
    for bound in known.bounds:
        for end, attained, sense in ((bound.low, bound.has_low, 1), (bound.high, bound.has_high, -1)):
            gap = 1 if end is None else sign(sense * (point[bound.symbol] - end.xreplace(point)))
            if gap < (0 if attained else 1):
                return False
    return True


def points(symbols):
    return (dict(zip(symbols, x, strict=True)) for x in itertools.product(GRID, repeat=len(symbols)))


@pytest.mark.parametrize(
    "text",
    [
        "0 <= a <= b <= 1", "0 <= a <= b <= c <= 1", "0 <= a < b <= 1", "1 <= a <= 1", "a <= b <= a", "a^2 < b",
        "b > a^2, b <= 1", "b^2 < a", "a^2 + b^2 <= 1", "a > 0, b > 0, a*b <= 1", "a^2 >= 2, a > 0", "|a| <= 1",
        "a^3 - a > 1", "a^2 <= 0", "a >= 0, b >= 0, a + b <= 1", "a > 0, a*b > 1, b < 2", "a > 0, 1/a > 1",
        "a > 0, b > 0, c^2 < a*b", "a > 0, b >= 0, b^2 > a", "|a - b| < 1, 0 < b", "a^2 + b^2 < 1, b > 0",
    ],
)  # fmt: skip
def test_bounds_allow_exactly_what_was_assumed(text):
    known = pickle.loads(pickle.dumps(Assumptions.read(text)))
    condition = parse_condition(text.replace(",", " and"), SYMBOLS)
    for point in points(known.symbols):
        if not any(x.base.xreplace(point) == 0 for x in condition.atoms(sympy.Pow) if x.exp < 0):
            assert within(known, point) == bool(condition.xreplace(point)), point
    for sample in [known.generic_sample(), *known.boundary_samples(), *known.spread_samples()]:
        assert all(sign(fact.margin.xreplace(sample)) in fact.allowed_signs for fact in known.facts)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a^2 > 1", "more than one interval"),
        ("a^2 > 0", "more than one interval"),
        ("a*b > 1", "sign of"),
        ("sin(a) > 0", "not a polynomial"),
        ("a^2 < 0", "contradict"),
        ("a^2 + b^2 < -1", "contradict"),
        ("a < b <= a", "contradict"),
        ("0 < a < 1, 0 < b < 1, a + b < 3/2", "which of"),
    ],
)
def test_what_has_no_nested_bounds_is_refused(text, cause):
    with pytest.raises(wb.InputError, match=cause):
        Assumptions.read(text)


@pytest.mark.parametrize("seed", range(12))
def test_cases_part_the_allowed_values(seed):
    draws = random.Random(seed)
    known = Assumptions.read(["0 <= a <= b <= 1", "0 < a < 2, 0 <= b <= 1", "a, 0 <= b < c <= 2"][seed % 3])
    expression = sum(draws.choice([-2, -1, 1, 2]) * x for x in (*known.symbols, sympy.S.Half))
    cases = known.cases(expression)
    for point in points(known.symbols):
        holding = [
            case
            for case in cases
            if within(case.assumptions, point)
            and all(point[x] == value.xreplace(point) for x, value in case.values.items())
        ]
        assert len(holding) == within(known, point)
        if holding:
            assert holding == [case for case in cases if case.condition.xreplace(point)]
            assert holding[0].sign == sympy.sign(expression.xreplace(point))
    for case in cases:
        assert case.assumptions.sign(expression.xreplace(case.values)) == case.sign


def test_a_corner_is_a_case_of_its_own():
    known = Assumptions.read("0 <= a <= b <= 1")
    assert known.sign(1 - a) is None
    assert [case.values for case in known.cases(1 - a)] == [{a: 1, b: 1}, {}]
    assert {a: 1, b: 1} in known.boundary_samples()


def test_signs_of_nonlinear_expressions():
    known = Assumptions.read("0 < a < 1, b > 0")
    expressions = (
        a**2 - a,
        b**2 + b,
        sympy.sqrt(a) / b,
        a**2 - b,
        a**2 - a / 2,
        sympy.Piecewise((-1, a**2 < a), (1, True)),
    )
    assert [known.sign(x) for x in expressions] == [-1, 1, 1, None, None, None]
