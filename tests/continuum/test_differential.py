"""Every closed form, guaranteed digit and verdict about random kernels, against high-precision grids.

The usual run takes the first seeds. `DIFFERENTIAL_SEEDS=100:500` runs others.
"""

import os
import random
from fractions import Fraction as F

import mpmath
import pytest
import sympy

import workbench as wb
from tests.continuum import oracle, random_kernels

SEEDS = range(*map(int, os.environ.get("DIFFERENTIAL_SEEDS", "2:8").split(":")))
STEP = random_kernels.STEP


def value_of(result, twin, x, y):
    """Values are put into the general formula afterwards. None if there is no closed form and no enclosure."""
    if not twin.values:
        try:
            return result.enclose(x, y, 12).to_mpmath(12)
        except wb.NoClosedForm:
            return None
    if not result.has_closed_form or result.proviso:
        return value_of(result.subs(**twin.values), random_kernels.Twin("", None), x, y)
    general = result(x, y)
    exact = general.subs({symbol: twin.values[symbol.name] for symbol in general.free_symbols})
    return mpmath.mpf(sympy.N(exact, 30))


def times_in(intervals, draws, count):
    """Times on the grid, the outer ends often among them."""
    grid = [a + k * STEP for a, b in intervals for k in range(int((b - a) / STEP) + 1)]
    early, late = grid[: len(grid) // 3], grid[-len(grid) // 3 :]
    return [(grid[0], grid[-1]), *(sorted((draws.choice(early), draws.choice(late))) for _ in range(count))]


def own(twin, x, y):
    with mpmath.workdps(40):
        return twin.plain(random_kernels.number(x), random_kernels.number(y))


def as_fraction(time):
    return F(int(time.p), int(time.q))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_completion_and_its_verdict(seed):
    draws = random.Random(seed)
    written, intervals, twin = random_kernels.cover(draws, random_kernels.kernel(draws))
    about = f"{twin.formula} on {written} with {twin.values}"
    completion = wb.complete(twin.formula, written, twin.assume, time_limit=5)
    verdict = wb.is_canonical(twin.formula, written, twin.assume, assume_covariance=True)
    for x, y in times_in(intervals, draws, 2):
        expected, error = oracle.limit(
            lambda step, x=x, y=y: oracle.completed(twin.plain, intervals, x, y, step)
        )
        value = value_of(completion, twin, x, y)
        if value is None:
            pytest.skip(f"no digits for {about}")
        assert abs(value - expected) <= error + 1e-11 * abs(expected), (about, x, y)
        if verdict.status == "proved":
            assert abs(own(twin, x, y) - expected) <= error, (about, x, y)
    if verdict.status == "refuted" and not twin.values and "K⋆(" in verdict.reason:
        x, y = map(as_fraction, (verdict.witness.s, verdict.witness.t))
        expected, error = oracle.limit(lambda step: oracle.completed(twin.plain, intervals, x, y, step))
        assert abs(float(verdict.witness.projection) - expected) <= error + 1e-5 * abs(expected), about
        assert abs(float(verdict.witness.value) - own(twin, x, y)) <= 1e-12 * (1 + abs(own(twin, x, y))), (
            about
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_conditional_covariance_and_its_verdict(seed):
    draws = random.Random(-seed - 1)
    twin = random_kernels.kernel(draws)
    start, length = draws.randint(7, 10), draws.choice([0, 2, 3])
    given = [(twin.low + start * STEP, twin.low + (start + length) * STEP)]
    if draws.random() < 0.3 and not twin.values:
        given.insert(0, (twin.low + 3 * STEP,) * 2)
    about, whole = f"{twin.formula} given {given} with {twin.values}", [(twin.low, twin.low + 1)]
    remaining = wb.condition(twin.formula, given, whole, twin.assume, time_limit=5)
    late = twin.low + draws.randint(15, 20) * STEP
    for x, y in [*times_in(whole, draws, 1), (late, late)]:
        expected, error = oracle.limit(
            lambda step, x=x, y=y: oracle.conditional(twin.plain, given, x, y, step)
        )
        value = value_of(remaining, twin, x, y)
        if value is None:
            pytest.skip(f"no digits for {about}")
        assert abs(value - expected) <= error + 1e-11 * abs(expected), (about, x, y)
        status = wb.is_independent(twin.formula, x, y, given, twin.assume, assume_covariance=True).status
        assert status != "proved" or abs(expected) <= error, (about, x, y)
        assert status != "refuted" or twin.values or value != 0, (about, x, y)
