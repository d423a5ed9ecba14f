"""Each special function, in the three evaluators and in the checker, against mpmath."""

import pickle

import flint
import mpmath as mp
import numpy as np
import pytest
import sympy

import workbench as wb
from workbench.arithmetic.ball import to_mpmath
from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra import terms
from workbench.checker.algebra.balls import enclose, enclose_complex
from workbench.checker.algebra.reading import read
from workbench.checker.algebra.signs import POSITIVE, Segment, is_regular, signs, whole_part
from workbench.checker.algebra.zeros import is_zero
from workbench.formulas import parse
from workbench.formulas.printing import latex, readable

X = terms.symbol("x")
ANALYTIC = {
    "besselj(0, x)": lambda x: mp.besselj(0, x),
    "besselj(-3, x)": lambda x: mp.besselj(-3, x),
    "besselj(-5/4, x)": lambda x: mp.besselj(-1.25, x),
    "besseli(2, x)": lambda x: mp.besseli(2, x),
    "besseli(3/4, x)": lambda x: mp.besseli(0.75, x),
    "besselk(1, x)": lambda x: mp.besselk(1, x),
    "besselk(1/4, x)": lambda x: mp.besselk(0.25, x),
    "besselk(-5/2, x)": lambda x: mp.besselk(2.5, x),
    "bessely(1/4, x)": lambda x: mp.bessely(0.25, x),
    "erfc(x)": mp.erfc,
    "sinc(x)": mp.sinc,
    "Si(x)": mp.si,
    "expint(3, x)": lambda x: mp.expint(3, x),
    "lowergamma(5/4, x)": lambda x: mp.gammainc(1.25, 0, x),
    "uppergamma(5/4, x)": lambda x: mp.gammainc(1.25, x),
    "uppergamma(3/2, x)": lambda x: mp.gammainc(1.5, x),
    "uppergamma(0, x)": mp.e1,
    "hyp1f1(1/4, 3/2, -x)": lambda x: mp.hyp1f1(0.25, 1.5, -x),
    "hyp2f1(1/4, 1, 3/2, x)": lambda x: mp.hyp2f1(0.25, 1, 1.5, x),
    "hyp2f1(-3, 1, 3/2, x)": lambda x: mp.hyp2f1(-3, 1, 1.5, x),
    "hyper([1], [3/2, -5/2], x)": lambda x: mp.hyper([1], [1.5, -2.5], x),
    "polylog(2, x)": lambda x: mp.polylog(2, x),
    "elliptic_k(x) + 2*elliptic_e(x)": lambda x: mp.ellipk(x) + 2 * mp.ellipe(x),
    "atanh(x) + acosh(1 + x)": lambda x: mp.atanh(x) + mp.acosh(1 + x),
    "cot(x) + csch(x) + asin(x) + atan(x)": lambda x: mp.cot(x) + mp.csch(x) + mp.asin(x) + mp.atan(x),
    "chebyshevt(3, x) + bernoulli(2, x)": lambda x: mp.chebyt(3, x) + mp.bernpoly(2, x),
}


def term(text):
    return read(text, frozenset("x"))


def between(low, high, closed=True):
    return ((X, Segment(term(low), term(high), closed, closed)),)


@pytest.mark.parametrize("text", ANALYTIC)
def test_values_and_derivatives(text):
    oracle, x = ANALYTIC[text], sympy.Symbol("x", real=True)
    kernel = pickle.loads(pickle.dumps(wb.kernel(parse(text, [x]).xreplace({x: parse("s*t")}))))
    checked = term(readable(parse(text, [x])))
    assert is_regular(checked, between("1/4", "1/2"), X)
    with mp.workdps(40), working_precision(140):
        expected, box = oracle(mp.mpf(0.375)), {"x": flint.arb(0.375)}
        assert kernel.float_matrix([0.5], [0.75])[0, 0] == pytest.approx(float(expected), rel=1e-12)
        assert abs(kernel.evalf(0.5, 0.75, 35) - expected) < 1e-30
        assert abs(to_mpmath(enclose(checked, box, {})) - expected) < 1e-30
        slope = to_mpmath(enclose(terms.derivative(checked, X), box, {}))
        assert abs(slope - mp.diff(oracle, mp.mpf(0.375), h=mp.mpf(2) ** -40)) < 1e-18
        off_axis = enclose_complex(checked, {"x": flint.acb(0.375, 0.25)}, {})
        assert complex(off_axis) == pytest.approx(complex(oracle(mp.mpc(0.375, 0.25))), rel=1e-13)


@pytest.mark.parametrize("order", ["-3", "0", "1/4", "-5/4"])
@pytest.mark.parametrize("name", ["besselj", "besseli"])
def test_the_checker_reads_bessel_functions_of_any_order(name, order):
    ball = enclose(term(f"{name}({order}, 2)"), {}, {})
    assert float(ball) == pytest.approx(float(getattr(mp, name)(float(sympy.Rational(order)), 2)))


@pytest.mark.parametrize(
    ("text", "centre"),
    [
        ("log(x)", -1), ("x^(1/3)", -1), ("x^(3/2)", 0), ("2^x/x", 0), ("asin(x)", 2), ("asin(x)", -1),
        ("atan(x)", 2j), ("besselk(1, x)", -1), ("bessely(0, x)", -1), ("expint(2, x)", -1), ("gamma(x)", -1),
        ("hyper((1, 1), (2,), x)", 2), ("abs(x)", 1), ("floor(x)", 0.5), ("sign(x)", 1), ("sin(1/x)", 0),
    ],
)  # fmt: skip
def test_a_complex_ball_on_a_cut_or_a_pole_is_not_finite(text, centre):
    ball = flint.acb(flint.arb(complex(centre).real, 0.01), flint.arb(complex(centre).imag, 0.01))
    assert not enclose_complex(term(text), {"x": ball}, {}).is_finite()


@pytest.mark.parametrize(
    ("text", "continuous", "analytic"),
    [
        ("besselj(1, x)", True, True),
        ("besselj(1/3, x)", True, False),
        ("besselj(-1/3, x)", False, False),
        ("besselk(1, x)", False, False),
        ("expint(2, x)", True, False),
        ("expint(1, x)", False, False),
        ("hyper((1, 1), (3,), x)", True, False),
        ("hyper((1, 1), (2,), x)", False, False),
        ("hyper((1,), (-2,), x)", False, False),
        ("hyper((1,), (x,), 1)", False, False),
        ("floor(x)", False, False),
    ],
)
def test_where_functions_are_defined_on_the_unit_interval(text, continuous, analytic):
    assert is_regular(term(text), between("0", "1")) == continuous
    assert is_regular(term(text), between("0", "1"), X) == analytic


def test_identities_and_near_misses():
    zeros = [
        "besselj(1, -x) + besselj(1, x)",
        "besselj(0, x - x) - 1",
        "erfc(x) + erfc(-x) - 2",
        "Si(x) + Si(-x)",
    ]
    zeros += ["gamma(7/2) - 15*sqrt(pi)/8", "gamma(7/3) - 4*gamma(1/3)/9", "asin(-1) + 2*atan(1)"]
    others = ["besselj(1, -x) - besselj(1, x)", "besselk(1, x) - besselk(2, x)", "gamma(1/3) - gamma(2/3)"]
    others += ["hyper((1,), (2,), x) - hyper((2,), (1,), x)", "hyper((), (2,), x) - hyper((), (2,), -x)"]
    assert [is_zero(term(text)) for text in zeros + others] == [True] * len(zeros) + [False] * len(others)


def test_whole_parts():
    kernel = wb.kernel("Mod(|s - t|, 1/3) + floor(sqrt(2)*(s + t))")
    assert kernel("1/6", 5) == sympy.Rational(1, 6) + 7
    assert kernel(np.array([1 / 6]), 5.0) == pytest.approx(7 + 1 / 6)
    assert float(kernel.ball_matrix(["1/3"], [1])[0, 0]) == 1
    assert whole_part(term("9*x - 20"), between("1/9", "2/9", closed=False)).whole == -19
    with pytest.raises(terms.Rejected):
        whole_part(term("9*x"), between("1/9", "2/9"))


@pytest.mark.parametrize("text", ["besselk(1, s*t)", "expint(2, s*t)", "hyp2f1(1, 1, 3, -2*s*t)"])
def test_a_point_on_a_branch_cut_has_no_value(text):
    with pytest.raises(wb.InputError, match="no finite real value"):
        wb.kernel(text)(1, -1)


def test_named_constants_nest_deeply_and_stay_opaque():
    constant = terms.ONE
    for _ in range(2000):
        constant = terms.node("named", (constant * constant + 1) ** terms.HALF)
    assert is_regular(constant, ())
    assert signs(constant - 44, ()) == signs(45 - constant, ()) == POSITIVE
    assert is_zero((constant + 1) ** 2 - constant**2 - constant * 2 - 1)
    assert not is_regular(terms.node("named", terms.node("named", term("log(-1)")) + 1), ())
    assert not is_regular(terms.node("named", X), between("1", "2"))


def test_numbers_longer_than_python_prints():
    number, x = sympy.Rational(-(7**9000), 3**12000), sympy.Symbol("x", real=True)
    assert term(readable(number * x + 1)) is terms.number(number.p) / terms.number(number.q) * X + 1
    assert len(latex(number * x)) > 13_000
