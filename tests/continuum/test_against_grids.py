"""Closed forms against an independent high-precision computation on refining grids."""

from fractions import Fraction as F

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.continuum import oracle

exp, cos = mpmath.exp, mpmath.cos
ROUGH = [
    ("min(s,t)", min),
    ("exp(-2*abs(s-t))", lambda s, t: exp(-2 * abs(s - t))),
    ("min(s,t) - s*t", lambda s, t: min(s, t) - s * t),
    ("1 - abs(s-t)", lambda s, t: 1 - abs(s - t)),
    ("(1 + abs(s-t))*exp(-abs(s-t))", lambda s, t: (1 + abs(s - t)) * exp(-abs(s - t))),
    ("integrated_brownian", lambda s, t: min(s, t) ** 2 * (3 * max(s, t) - min(s, t)) / 6),
]
SMOOTH = [
    ("1", lambda s, t: 1),
    ("s^2*t^2", lambda s, t: s**2 * t**2),
    ("exp(s+t)/4", lambda s, t: exp(s + t) / 4),
    ("cos(s-t)", lambda s, t: cos(s - t)),
]


@st.composite
def kernels(draw):
    """The same random kernel twice: from the workbench's algebra, and as a plain function."""
    text, plain = draw(st.sampled_from(ROUGH))
    kernel = wb.kernel(text)
    for step in draw(
        st.lists(st.sampled_from(["sum", "rescale", "clock", "product"]), max_size=2, unique=True)
    ):
        if step == "sum":
            text, other = draw(st.sampled_from(SMOOTH + ROUGH[:2]))
            kernel, plain = kernel + text, lambda s, t, f=plain, g=other: f(s, t) + g(s, t)
        elif step == "product":
            kernel, plain = kernel * "exponential", lambda s, t, f=plain: f(s, t) * exp(-abs(s - t))
        elif step == "rescale":
            kernel, plain = kernel.rescale("exp(-t)"), lambda s, t, f=plain: exp(-s - t) * f(s, t)
        else:
            kernel, plain = kernel.time_change("(1+t)/2"), lambda s, t, f=plain: f((1 + s) / 2, (1 + t) / 2)
    return kernel, plain


@st.composite
def covers(draw):
    """Two or three intervals; a reach of 0 is a one-point overlap, -1 a gap, and a long one meets the next."""
    lows = sorted(draw(st.lists(st.integers(3, 14), min_size=1, max_size=2, unique=True)))
    reach = draw(st.sampled_from([2, 4, 1, 0, -1]))
    return [
        (F(a, 20), F(b, 20)) for a, b in zip([0, *lows], [*(low + reach for low in lows), 20], strict=True)
    ]


@settings(max_examples=14)
@given(kernels(), covers())
def test_random_completions(pair, cover):
    kernel, plain = pair
    completion, x, y = wb.complete(kernel, cover), F(1, 10), F(39, 40)
    expected, error = oracle.limit(lambda step: oracle.completed(plain, cover, x, y, step))
    assert abs(completion.enclose(x, y, 15).to_mpmath(15) - expected) <= error
    verdict = wb.is_canonical(kernel, cover, time_limit=200)
    assert verdict.status != "undecided"
    if verdict:
        assert abs(kernel.evalf(x, y, 30) - expected) <= error
    else:
        assert wb.recheck(verdict.refutation).valid


def tent(s, t):
    return max(0, 1 - abs(s - t) * 10 / 7)


def windowed(s, t):
    ends = [[(x, 1), (max(0, x - mpmath.mpf(1) / 2), -1)] for x in (s, t)]
    return sum(c * d * ROUGH[5][1](x, y) for x, c in ends[0] for y, d in ends[1])


TWO, THREE = [(0, F(3, 5)), (F(2, 5), 1)], [(0, F(1, 2)), (F(1, 4), F(11, 20)), (F(9, 20), 1)]


@pytest.mark.parametrize(
    ("text", "plain", "cover"),
    [
        ("damped_cosine(w=3)", lambda s, t: exp(-abs(s - t)) * cos(3 * (s - t)), TWO),
        ("min(s,t) + exp(-abs(s-t))", lambda s, t: min(s, t) + exp(-abs(s - t)), THREE),
        ("min(s,t) + log(1+s)*log(1+t)", lambda s, t: min(s, t) + mpmath.log(1 + s) * mpmath.log(1 + t), TWO),
        ("min(s,t) + sin(pi*s)*sin(pi*t)", lambda s, t: min(s, t) + mpmath.sinpi(s) * mpmath.sinpi(t), TWO),
        (
            "(1+s)*(1+t)*(exp(-|s-t|) + exp(-2*|s-t|))",
            lambda s, t: (1 + s) * (1 + t) * (exp(-abs(s - t)) + exp(-2 * abs(s - t))),
            TWO,
        ),
        (
            "exp(-|s^2-t^2|) + exp(-2*|s^2-t^2|)",
            lambda s, t: exp(-abs(s * s - t * t)) + exp(-2 * abs(s * s - t * t)),
            TWO,
        ),
        ("damped_cosine(w=2*pi)", lambda s, t: exp(-abs(s - t)) * mpmath.cospi(2 * (s - t)), TWO),
        ("windowed_brownian", windowed, TWO),
        ("tent", tent, [(0, F(17, 20)), (F(1, 4), 1)]),
        ("gaussian", lambda s, t: exp(-((s - t) ** 2)), [(0, F(1, 4)), (F(1, 4), F(4, 5)), (F(1, 2), 1)]),
        (
            "fractional_brownian",
            lambda s, t: (s**1.5 + t**1.5 - abs(s - t) ** 1.5) / 2,
            [(0, F(1, 2)), (F(1, 2), 1)],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_route(text, plain, cover):
    cover, x, y = [(F(a), F(b)) for a, b in cover], F(1, 5), F(9, 10)
    expected, error = oracle.limit(lambda step: oracle.completed(plain, cover, x, y, step), F(1, 20))
    assert abs(wb.complete(text, cover).evalf(x, y, 30) - expected) <= error < 2e-3


@pytest.mark.parametrize(
    ("text", "plain"), [*ROUGH[1::2], ("min(s,t) + s^2*t^2", lambda s, t: min(s, t) + (s * t) ** 2)]
)
def test_conditioning_on_intervals_and_points(text, plain):
    held = [(F(1, 10), F(1, 10)), (F(1, 4), F(2, 5)), (F(7, 10), F(4, 5))]
    remaining = wb.condition(text, held)
    assert remaining.has_closed_form
    for x, y in [
        (F(1, 2), F(3, 5)),
        (F(1, 20), F(9, 10)),
        (F(9, 10), F(1, 5)),
        (F(1), F(1)),
        (F(3, 10), F(1, 2)),
    ]:
        expected, error = oracle.limit(lambda step, x=x, y=y: oracle.conditional(plain, held, x, y, step))
        assert abs(remaining.evalf(x, y, 30) - expected) <= error
