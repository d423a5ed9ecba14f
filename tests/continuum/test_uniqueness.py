"""Verdicts on piecewise linear features, against ranks of their values on a grid that holds every kink."""

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb

t = sympy.Symbol("t", real=True)
TENTHS = [sympy.Rational(k, 10) for k in range(11)]
HINGES = st.builds(
    lambda sense, kink: sympy.Max(0, sense * (t - kink)), st.sampled_from([1, -1]), st.sampled_from(TENTHS)
)
FEATURES = st.lists(st.lists(HINGES, min_size=1, max_size=2).map(sum), min_size=1, max_size=3)
LOWS = st.lists(st.integers(1, 6), min_size=1, max_size=2, unique=True).map(sorted)


@settings(max_examples=40)
@given(FEATURES, LOWS, st.integers(-1, 3))
def test_against_ranks(features, lows, reach):
    ends = list(zip([0, *lows], [*(low + reach for low in lows), 10], strict=True))
    values = sympy.Matrix([[feature.subs(t, x) for feature in features] for x in TENTHS])

    def adds_nothing(p, side):
        low, high = ends[p + side]
        return values[low : high + 1, :].rank() == values[ends[p + 1][0] : ends[p][1] + 1, :].rank()

    joins = range(len(lows))
    unique = any(all(adds_nothing(p, int(p >= r)) for p in joins) for r in range(len(ends)))
    kernel, cover = wb.finite_rank(features), [(TENTHS[low], TENTHS[high]) for low, high in ends]
    assert wb.is_unique(kernel, cover).status == ("proved" if unique else "refuted")
