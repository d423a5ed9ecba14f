import contextlib

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.formulas import Assumptions, exact, is_zero, parse, s, sign, t
from workbench.formulas.algebra import factored
from workbench.formulas.printing import readable


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2*s^2*t^2", 2 * s**2 * t**2),
        ("-s^2", -(s**2)),
        ("0.1 + 1e-3*s", sympy.Rational(1, 10) + s / 1000),
        ("||s| − t|", abs(abs(s) - t)),
        ("e^(s·t²)", sympy.exp(s * t**2)),
        ("+".join(["s"] * 900), 900 * s),
    ],
    ids=range(6),
)
def test_formulas_as_people_type_them(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("min(s,t", "syntax error"),
        ("s 2", "write products with"),
        ("sst", "unknown name 'sst'"),
        ("theta*s", "unknown name 'theta'"),
        ("mn(s,t)", "unknown function"),
        ("9^9^9", "exponent"),
        ("((s^100)^100)^100", "exponent"),
        ("(10^200)^200", "digits"),
        ("1e999999999", "digits"),
        ("exp(exp(exp(10)))", "digits"),
        ("exp(10^9*log(2))", "exponent"),
        ("1/0", "divides by zero"),
        ("sqrt(-1)", "not real"),
        ("__import__('os').system('true')", "never code"),
        ("s.real", "not allowed"),
        ("[s for s in t]", "unknown name"),
        ("sin(" * 60 + "s" + ")" * 60, "nested"),
        ("s+" * 6000 + "s", "limit"),
    ],
    ids=range(19),
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(wb.InputError, match=cause) as refusal:
        parse(text)
    assert "\n" not in str(refusal.value)


TOKENS = [
    *"st()+-*/^|,:<.0129e ",
    "min(",
    "max(",
    "abs(",
    "exp(",
    "log(",
    "sqrt(",
    "Piecewise((",
    "True",
    "1/2",
    "a",
    "pi",
    "gamma(",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(TOKENS), max_size=9).map("".join) | st.text(max_size=8))
def test_any_text_is_read_or_refused(text):
    for read in (wb.kernel, wb.cover, Assumptions.read):
        with contextlib.suppress(wb.InputError):
            assert read(text) is not None


FORMULAS = st.recursive(
    st.sampled_from([s, t, sympy.S.Half, sympy.sqrt(2), sympy.S(3), sympy.pi]),
    lambda inner: st.one_of(
        st.builds(lambda f, x: f(x), st.sampled_from([sympy.sin, sympy.cos, sympy.exp, sympy.tanh]), inner),
        st.builds(sympy.Add, inner, inner),
        st.builds(sympy.Mul, inner, inner),
        st.builds(lambda x, y: x / sympy.sqrt(1 + y**2), inner, inner),
    ),
    max_leaves=5,
)


@settings(max_examples=60)
@given(FORMULAS)
def test_simplifying_and_printing_keep_the_value(formula):
    point = {s: sympy.Rational(2, 7), t: sympy.Rational(-3, 11)}
    for other in (factored(formula), parse(readable(formula))):
        assert abs(other.evalf(40, subs=point) - formula.evalf(40, subs=point)) < 1e-25 * (
            1 + abs(formula.evalf(subs=point))
        )


def test_zero_and_sign_are_proved_or_not_claimed():
    assert is_zero(sympy.cos(2 * s) - 1 + 2 * sympy.sin(s) ** 2) is True
    assert is_zero(sympy.sqrt(s * t) - sympy.sqrt(s) * sympy.sqrt(t)) is not True
    assert sign(sympy.exp(sympy.pi * sympy.sqrt(163)) - 262537412640768744) == -1


def test_a_float_means_its_shortest_decimal():
    assert [exact(0.1), exact(sympy.Float(0.1)), exact(mpmath.mpf(0.5))] == [sympy.Rational(1, 10)] * 2 + [
        sympy.S.Half
    ]


def test_assumptions():
    with pytest.raises(wb.InputError, match="contradict"):
        Assumptions.read("a < b, b < a")
    known = Assumptions.read("0 <= a < b < 1, c")
    a, b, _ = known.symbols
    assert [known.sign(x) for x in (a, b, 1 - a, a - b)] == [None, 1, 1, -1]
    assert Assumptions.read(str(known)).bounds == known.bounds
