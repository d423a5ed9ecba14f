"""The zero test, the sign test, branches and derivatives, against mpmath's values of the same text."""

import contextlib
import itertools
import re

import mpmath
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.checker.written import term
from workbench.checker.algebra.pieces import S, T, branch
from workbench.checker.algebra.signs import Segment, is_regular, signs
from workbench.checker.algebra.terms import Rejected, derivative
from workbench.checker.algebra.zeros import is_zero

_FUNCTIONS = ["exp", "log", "sin", "cos", "atan", "asin", "erf", "sinc", "sqrt", "sinh", "tanh", "asinh"]
_NAMES = {name: getattr(mpmath, name) for name in [*_FUNCTIONS, "pi", "mpf", "sign"]}
_LEAVES = st.sampled_from(["s", "t", "s", "t", "(t - s)", "1", "2", "(1/2)", "(-1)", "(-3/4)", "pi"])
_EXPONENTS = st.sampled_from(["2", "3", "-1", "-2", "1/2", "1/3", "-1/2", "3/2", "t", "t - 1"])
TINY = mpmath.mpf(10) ** -40


def formulas(functions=_FUNCTIONS, joints=("({} + {})", "({} - {})", "({}*{})", "({}/{})")):
    return st.recursive(
        _LEAVES,
        lambda inner: st.one_of(
            st.builds(str.format, st.sampled_from(joints), inner, inner),
            st.builds("{}({})".format, st.sampled_from(functions), inner),
            st.builds("({}^({}))".format, inner, _EXPONENTS),
        ),
        max_leaves=5,
    )


def value(text, s, t):
    source = re.sub(r"\d+", r"mpf(\g<0>)", text).replace("^", "**")
    return eval(source, {**_NAMES, "s": s, "t": t})


@st.composite
def regions(draw):
    """A triangle or a rectangle with or without its edges, and some of its points."""
    low, high = sorted(draw(st.lists(st.integers(-8, 8), min_size=2, max_size=2, unique=True)))
    closed, triangle = draw(st.booleans()), draw(st.booleans())
    ends = term(f"{low}/4"), term(f"{high}/4")
    region = (
        (S, Segment(*ends, closed, False)),
        (T, Segment(S if triangle else ends[0], ends[1], closed, closed)),
    )
    shares = [mpmath.mpf(k) / 64 for k in [0] * closed + [1, 16, 32, 63]]
    points = []
    for x, y in itertools.product(shares, shares + [mpmath.mpf(1)] * closed):
        s = (low + (high - low) * x) / 4
        start = s if triangle else low / 4
        points.append((s, start + (high / 4 - start) * y))
    return region, points


@pytest.fixture(autouse=True)
def _many_digits():
    with mpmath.workdps(120):
        yield


@settings(max_examples=200)
@given(formulas([*_FUNCTIONS, "abs", "sign"], ("({} + {})", "({}*{})", "({}/{})", "max({}, {})")), regions())
def test_the_signs_hold_every_sign_taken(text, drawn):
    region, points = drawn
    with contextlib.suppress(Rejected):
        possible = signs(branch(term(text), region), region, effort=1)
        for point in points:
            number = value(text, *point)
            assert isinstance(number, mpmath.mpf)
            assert mpmath.sign(number) in possible or (0 < abs(number) < TINY and 0 in possible)


# Some hold always, some only for certain signs, some never.
_REWRITINGS = [
    "({x} + {y})^2 - {x}^2 - 2*{x}*{y} - {y}^2",
    "sqrt({x}^2) - {x}",
    "sqrt({x}*{y}) - sqrt({x})*sqrt({y})",
    "sqrt({x}^2*{y}) - {x}*sqrt({y})",
    "({x}^2)^(3/2) - {x}^3",
    "sqrt(1/{x})*sqrt({x}) - 1",
    "log({x}^2)/2 - log(sqrt({x}^2))",
    "exp(log({x}^2)/2) - {x}",
    "({x}^2)^{y} - ({x}^4)^({y}/2)",
    "({x}^2)^({y} + 1/2) - {x}*({x}^2)^{y}",
    "sin({x} + {y}) - sin({x})*cos({y}) - cos({x})*sin({y})",
    "sqrt(1 - sin({x})^2) - cos({x})",
    "sqrt(2 + 2*cos(2*{x})) - 2*cos({x})",
    "asin(sin({x})) - {x}",
    "atan({x} - {y}) + atan({y} - {x})",
    "sinc({x} - {y}) + sinc({y} - {x})",
    "1/{x} + 1/{y} - ({x} + {y})/({x}*{y})",
    "1/({x} - {y}) - 1/({y} - {x})",
]


@settings(max_examples=300)
@given(st.sampled_from(_REWRITINGS), formulas(), formulas(), regions())
def test_what_is_called_zero_is_zero(rewriting, x, y, drawn):
    text, (region, points) = rewriting.format(x=x, y=y), drawn
    # Like terms cancel as they are read, even 1/0 - 1/0.
    with contextlib.suppress(Rejected, ZeroDivisionError):
        if is_zero(term(text)) and is_regular(term(text), region):
            scale = [1 + abs(value(x, *point)) + abs(value(y, *point)) for point in points]
            assert all(abs(value(text, *p)) < TINY * size**3 for p, size in zip(points, scale, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)",
        "cos(pi/5) - (1 + sqrt(5))/4",
        "root(1, 1, 0, -2) - sqrt(2)",
        "sin(s)^2 + cos(s)^2 - 1",
        "log(6*s) - log(2) - log(3) - log(s)",
        "s^(a - 1)*s - s^a",
        "(1 + s)^(a + 1) - (1 + s)*(1 + s)^a",
        "1/(1 + sqrt(s)) - (1 - sqrt(s))/(1 - s)",
    ],
)
def test_identities_are_proved_and_near_misses_are_not(text):
    assert is_zero(term(text))
    assert not is_zero(term(f"{text} + 1/10^250"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(1/10^250) - 1 - 1/10^250", {1}),
        ("s - sin(s)", {1}),
        ("s*(1 - s) - 1/3", {-1}),
        ("t - s", {0, 1}),
    ],
)
def test_signs_that_should_be_found(text, expected):
    region = (S, Segment(term("0"), term("1"))), (T, Segment(S, term("1"), True, True))
    assert signs(term(text), region) == expected


@settings(max_examples=100)
@given(formulas([name for name in _FUNCTIONS if name != "sinc"]))
def test_derivatives(text):
    region = (S, Segment(term("1/4"), term("1/2"))), (T, Segment(term("3/4"), term("1")))
    try:
        is_smooth = is_regular(term(text), region, T)
    except Rejected:
        is_smooth = False
    # Hypothesis counts only the examples that pass this, and fails if there is none.
    assume(is_smooth and "t" in term(text).symbols)
    s, t = mpmath.mpf(1) / 3, mpmath.mpf(6) / 7
    slope = _written_out(derivative(term(text), T))
    assert mpmath.almosteq(value(slope, s, t), mpmath.diff(lambda y: value(text, s, y), t), TINY)


def _written_out(tree):
    if not tree.args:
        return f"({tree})"
    joint, parts = {"add": "+", "mul": "*", "pow": "^"}.get(tree.op), map(_written_out, tree.args)
    return f"({joint.join(parts)})" if joint else f"{tree.op}({next(parts)})"
