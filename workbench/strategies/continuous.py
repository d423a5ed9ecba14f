"""Covers of the unit interval, and covariances on it."""

from fractions import Fraction
from itertools import pairwise

from hypothesis import strategies as st

from workbench.domains.covers import Cover, cover_by_intervals
from workbench.kernels import Kernel, kernel

# Covariances on [0, 1] for every scale c in (0, 1].
_RATIONAL = (
    "min(s,t)",
    "{c}",
    "s*t",
    "(s - {c})*(t - {c})",
    "s^2*t^2",
    "min(s,t) - {c}*s*t",
    "1 - {c}*abs(s-t)",
    "min(s,t)^2*(3*max(s,t) - min(s,t))",
    "1/(1 + (s-t)^2/{c})",
)
_TRANSCENDENTAL = (
    "exp(-abs(s-t)/{c})",
    "(1 + abs(s-t)/{c})*exp(-abs(s-t)/{c})",
    "cos((s-t)/{c})",
    "exp(-(s-t)^2/{c})",
)
_SCALES = ("1", "(1/2)", "(1/3)", "(3/4)")


@st.composite
def covers(draw: st.DrawFn, min_intervals: int = 1, max_intervals: int = 4, gaps: bool = False) -> Cover:
    """Covers from 0 to 1 with rational ends. An overlap may be one point or, with `gaps`, empty.

    >>> from hypothesis import find
    >>> find(covers(gaps=True), lambda cover: None in cover.overlaps).hull
    Span(low=0, high=1)
    """
    count = draw(st.integers(min_intervals, max_intervals))
    steps = count * draw(st.integers(2, 6))
    inner = st.lists(st.integers(1, steps - 1), min_size=count - 1, max_size=count - 1, unique=True)
    highs, lows = [*sorted(draw(inner)), steps], [0]
    for previous, high in pairwise(highs):
        lows.append(draw(st.integers(lows[-1] + 1, high - 1 if gaps else previous)))
    return cover_by_intervals(
        [(Fraction(low, steps), Fraction(high, steps)) for low, high in zip(lows, highs, strict=True)]
    )


@st.composite
def kernels(draw: st.DrawFn, max_terms: int = 3, rational: bool = False) -> Kernel:
    """Covariances on [0, 1]: positive sums of Markov, smooth and finite-rank kernels and their products.

    A `rational` one takes rational values at rational points.

    >>> from hypothesis import find
    >>> find(kernels(), lambda kernel: True)("1/5", "1/2")
    1/5
    """
    formulas = st.sampled_from(_RATIONAL if rational else _RATIONAL + _TRANSCENDENTAL)
    factors = st.builds(lambda formula, c: f"({formula.format(c=c)})", formulas, st.sampled_from(_SCALES))
    products = st.lists(factors, min_size=1, max_size=2).map("*".join)
    terms = st.builds("{}*{}".format, st.integers(1, 3), products)
    return kernel(" + ".join(draw(st.lists(terms, min_size=1, max_size=max_terms))))
