"""Domains on grids and partitions, and separation in the continuum."""

from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.matrices.cases import band_mask
from workbench import domains

tenths = st.integers(0, 10).map(lambda k: Fraction(k, 10))
spans = st.tuples(tenths, tenths).map(sorted).map(tuple)
TWENTIETHS = [Fraction(k, 20) for k in range(21)]


@pytest.mark.parametrize(
    "grid", [11, np.linspace(0, 1, 11), [f"{k}/10" for k in range(11)], np.arange(11) * 0.1]
)
@pytest.mark.parametrize(
    ("domain", "width"),
    [
        (domains.band(0.3), 3),
        (domains.band("1/pi"), 3),
        ("abs(s - t) <= 0.3", 3),
        ("abs(s - t) < 0.3", 2),
        ("exp(-abs(s - t)) >= exp(-3/10)", 3),
        ("t - s <= 1/5 and s - t <= 1/5", 2),
        ([(Fraction(k, 10), Fraction(k + 3, 10)) for k in range(8)], 3),
    ],
)
def test_boundaries_are_exact(domain, width, grid):
    assert (domains.pattern(domain, grid) == band_mask(11, width)).all()


@given(st.lists(st.tuples(spans, spans), min_size=1, max_size=4))
def test_rectangles_against_their_definition(sides):
    region = domains.rectangles(sides, interval=(0, 1))

    def inside(x, y):
        return any(a <= s <= b and c <= t <= d for (a, b), (c, d) in sides for s, t in ((x, y), (y, x)))

    fine = np.array([[inside(x, y) for y in TWENTIETHS] for x in TWENTIETHS])
    assert (domains.pattern(region, 21) == fine | np.eye(21, dtype=bool)).all()
    for rule, combine in (("touch", np.any), ("inside", np.all)):
        cells = domains.pattern(region, partition=5, rule=rule)
        for i, j in product(range(5), repeat=2):
            assert cells[i, j] == (i == j or combine(fine[4 * i : 4 * i + 5, 4 * j : 4 * j + 5]))
    squares = [(a, b) for a in range(21) for b in range(a, 21) if fine[a : b + 1, a : b + 1].all()]
    if squares:
        assert domains.largest_serrated(region) == wb.cover(
            [(TWENTIETHS[a], TWENTIETHS[b]) for a, b in squares]
        )


@pytest.mark.parametrize("domain", [domains.band("1/4"), "abs(s - t) <= 1/4"])
def test_a_band_on_a_partition(domain):
    assert (domains.pattern(domain, partition=8) == band_mask(8, 3)).all()
    assert (domains.pattern(domain, partition=8, rule="inside") == band_mask(8, 1)).all()
    assert domains.largest_serrated(domain, 9) == wb.cover(
        [(Fraction(k, 8), Fraction(k + 2, 8)) for k in range(7)]
    )


def test_a_line_touches_the_cells_that_it_crosses():
    lags = np.abs(np.subtract.outer(np.arange(10), np.arange(10)))
    expected = np.isin(lags, [0, 1, 4, 5])
    assert (domains.pattern("s == t or abs(s - t) == 0.49", partition=10) == expected).all()


def test_masks_are_domains():
    mask = band_mask(6, 2)
    graph = domains.discretise(mask, grid=[0, 1, 2, 4, 8, 16])
    assert graph.number_of_edges() == 9 and graph.nodes[5]["point"] == 16
    assert (domains.pattern(mask, partition=3) == band_mask(3, 1)).all()
    assert (domains.pattern(np.tril(mask), partition=[0, 2, 4, 6], rule="inside") == band_mask(3, 0)).all()
    assert domains.largest_serrated(mask) == wb.cover("0:2, 1:3, 2:4, 3:5")


def test_an_even_grid_skips_the_gaps_of_a_cover():
    assert [str(point) for _, point in domains.discretise("0:1, 3:4", 5).nodes(data="point")] == [
        "0",
        "1",
        "3",
        "4",
    ]


@settings(max_examples=100)
@given(
    st.lists(spans, min_size=1, max_size=6), st.lists(spans, max_size=3), st.randoms(use_true_random=False)
)
def test_the_continuum_agrees_with_the_graph(intervals, given, random):
    points = [x for x in TWENTIETHS if any(a <= x <= b for a, b in intervals)]
    given = [(a, b if random.random() < 0.4 else a) for a, b in given]
    graph = domains.discretise(wb.cover(intervals), points)
    blocked = [k for k, x in enumerate(points) if any(a <= x <= b for a, b in given)]
    for _ in range(3):
        u, v = random.randrange(len(points)), random.randrange(len(points))
        verdict = domains.separates(wb.cover(intervals), given, points[u], points[v])
        assert bool(verdict) == bool(domains.separates(graph, blocked, u, v))
        if not verdict:
            assert (verdict.path[0], verdict.path[-1]) == (points[u], points[v])
            assert not any(a <= x <= b for a, b in given for x in verdict.path)
            assert all(
                any(a <= min(step) and max(step) <= b for a, b in intervals)
                for step in pairwise(verdict.path)
            )


def test_no_finite_set_separates_across_an_interval():
    assert not domains.separates("0:3/5, 2/5:1", "2/5, 1/2, 3/5", 0, 1)
    assert domains.separates(wb.cover("0:b, a:1", assume="0 < a < b < 1"), "a:b", 0, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: domains.band(-1), "at least 0"),
        (lambda: domains.rectangles(["0:1"]), "pair of intervals"),
        (lambda: domains.pattern("s - t <= 1/4", 5), "not symmetric"),
        (lambda: domains.pattern("0:1"), "either a grid or a partition"),
        (lambda: domains.pattern("0:1", [0, 0.5, 0.5]), "must increase"),
        (lambda: domains.pattern("0:1", [0, 2]), "leave the domain"),
        (lambda: domains.pattern("0:1", [0, float("nan")]), "nan"),
        (lambda: domains.pattern("0:1, 2:3", [0, 1.5]), "gap"),
        (lambda: domains.pattern("0:1", 10**9), "whole number"),
        (lambda: domains.pattern("0:a", 3), "not symbols"),
        (lambda: domains.largest_serrated(domains.band(0.5)), "give a grid"),
        (lambda: domains.separates("0:1", "", 0, 2), "no interval"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(wb.InputError, match=message):
        call()
