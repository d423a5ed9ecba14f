"""Ranges against the cone programme on grids, and the completions that are built from contractions."""

import numpy as np
import pytest
import sympy

import workbench as wb
from workbench.continuum import from_contraction
from workbench.continuum.contractions.two import two_completions

TWO, THREE = "0:3/5, 2/5:1", "0:1/2, 1/4:3/4, 3/5:1"
POINTS, FOUR = "0:3/10, 3/10:1/2, 1/2:7/10, 7/10:1", "0:1/2, 1/4:3/5, 2/5:4/5, 3/5:1"
AT = ("1/5", "9/10")


def on_a_grid(kernel, cover, steps=20):
    partial = wb.matrices.partial_matrix(kernel, cover, np.linspace(0, 1, steps + 1))
    return wb.matrices.entry_range(partial, steps // 5, 9 * steps // 10)


@pytest.mark.parametrize(
    "cover", [TWO, THREE, POINTS, FOUR, "0:2/5, 9/20:3/4, 3/5:1", "0:1/2, 1/4:3/4, 1/2:1"]
)
@pytest.mark.parametrize("kernel", ["brownian", "triangle", "exp(-9*abs(s-t))"])
def test_where_a_grid_is_exact(kernel, cover):
    """Predictions of these kernels use the ends of the overlaps alone."""
    found = wb.entry_range(kernel, *AT, cover=cover)
    assert found.is_sharp and list(map(float, found)) == pytest.approx(on_a_grid(kernel, cover), abs=2e-6)
    assert all(isinstance(end, sympy.Expr) or end.high - end.low < 1e-14 for end in found)


@pytest.mark.parametrize(
    "kernel", ["cos(3*(s-t)) + exp(-abs(s-t))/9", "cos(9*(s-t)) + nugget/50", "cos(13*(s-t))"]
)
def test_angles_across_points(kernel):
    found = wb.entry_range(kernel, *AT, cover=POINTS)
    assert all(isinstance(end, sympy.Expr) for end in found)
    assert list(map(float, found)) == pytest.approx(on_a_grid(kernel, POINTS), abs=2e-5)


@pytest.mark.parametrize("cover", [TWO, THREE])
def test_grids_close_in_from_outside(cover):
    low, high = map(float, wb.entry_range("1/(1 + abs(s-t))", *AT, cover=cover, digits=8))
    coarse, fine = (np.array(on_a_grid("1/(1 + abs(s-t))", cover, steps)) for steps in (20, 40))
    assert coarse[0] < fine[0] < low and high < fine[1] < coarse[1]
    assert (4 * fine - coarse) / 3 == pytest.approx([low, high], abs=3e-6)


def test_one_contraction_does_not_reach_the_ends_of_three_intervals():
    low, high = wb.entry_range("brownian", *AT, cover=THREE)
    for overlap in (0, 1):
        least, greatest = (
            from_contraction("brownian", THREE, *AT, [[sign]], overlap)(*AT) for sign in (-1, 1)
        )
        assert float(low) + 0.01 < least < greatest < float(high) - 0.01


def test_only_the_overlaps_between_the_times_matter():
    assert wb.entry_range("brownian", "7/10", "1/5", cover=THREE) == wb.entry_range(
        "brownian", "1/5", "7/10", "0:1/2, 1/4:3/4"
    )
    assert wb.entry_range("brownian", "1/5", "2/5", cover=THREE) == (sympy.Rational(1, 5),) * 2


def test_a_time_with_no_variance_leaves_no_room():
    assert wb.entry_range("brownian_bridge", 0, "9/10", cover=THREE) == (0, 0)


def test_a_unique_completion_leaves_no_room():
    assert wb.entry_range("gaussian", *AT, cover=THREE) == (sympy.exp(sympy.Rational(-49, 100)),) * 2


@pytest.mark.parametrize(
    ("kernel", "cover"),
    [
        ("quadratic", "0:1/4, 1/4:3/4, 3/5:1"),
        ("nugget", THREE),
        ("vanishing_brownian", "0:3/5, 1/4:3/4, 7/10:1"),
        ("max(0, 1/4 - s)*max(0, 1/4 - t) + max(0, s - 1/2)*max(0, t - 1/2)", THREE),
    ],
)
def test_where_a_few_points_stand_for_each_overlap(kernel, cover):
    found = wb.entry_range(kernel, *AT, cover=cover)
    assert found.is_sharp and list(map(float, found)) == pytest.approx(on_a_grid(kernel, cover), abs=1e-5)


def test_a_rough_kernel_is_bracketed_and_says_so():
    found = wb.entry_range("fractional_brownian", *AT, cover=THREE)
    low, high = on_a_grid("fractional_brownian", THREE, 80)
    assert not found.is_sharp and "bracketed" in str(found)
    assert (
        low - 0.002
        < found.outer[0]
        < low + 0.002
        < found.inner[0]
        < found.inner[1]
        < high - 0.002
        < found.outer[1]
    )


def test_symbolic_ends():
    _, high = wb.entry_range("min(s,t)", "x", "y", cover="0:b, a:1", assume="0 < x < a < b < y < 1")
    a, b, x, y = sorted(high.free_symbols, key=str)
    assert sympy.simplify((high - x) ** 2 - x * (a - x) * (y - b) / a) == 0


@pytest.mark.parametrize(
    ("kernel", "cover"),
    [("brownian_plus_quadratic", TWO), ("matern32", TWO), ("tent", TWO), ("brownian", "0:2/5, 1/2:1")],
)
def test_the_ends_are_attained(kernel, cover):
    found = wb.entry_range(kernel, *AT, cover=cover)
    for end, completion in zip(found, found.completions(), strict=True):
        assert abs((completion(*AT) - end).evalf(40)) < 1e-30


def require_a_completion(completion, kernel, cover):
    grid = np.linspace(0, 1, 41)
    partial, whole = wb.matrices.partial_matrix(kernel, cover, grid), completion.float_matrix(grid)
    assert whole[~np.isnan(partial)] == pytest.approx(partial[~np.isnan(partial)], abs=1e-12)
    assert np.linalg.eigvalsh(whole)[0] > -1e-10
    assert wb.recheck(wb.is_covariance(completion, on="0:1").certificate).valid


def test_a_contraction_gives_the_conditional_correlations():
    contraction = sympy.Matrix([[3, 4], [-2, 1]]) / 6
    other = from_contraction("triangle", TWO, "1/5, 0", "9/10, 3/4", contraction)
    require_a_completion(other, "triangle", TWO)
    left = wb.matrices.schur_complement(
        other.float_matrix([0.2, 0, 0.9, 0.75, 0.4, 0.5, 0.6]), given=[4, 5, 6]
    )[:4, :4]
    first, second = np.linalg.cholesky(left[:2, :2]), np.linalg.cholesky(left[2:, 2:])
    assert first @ np.array(contraction, dtype=float) @ second.T == pytest.approx(left[:2, 2:])


def test_other_functions_take_such_a_completion():
    other = from_contraction("brownian", TWO, *AT, [["1/2"]])
    assert wb.is_canonical(other, TWO).status == "refuted"
    assert wb.complete(other, TWO)(*AT) == sympy.Rational(1, 5)
    assert wb.condition(other, given="2/5:3/5")(*AT) == sympy.sqrt(3) / 20
    assert wb.entry_range(other, *AT, cover=TWO) == wb.entry_range("brownian", *AT, cover=TWO)
    with pytest.raises(wb.InputError):
        other(2, "1/2")


@pytest.mark.parametrize(
    ("kernel", "cover"),
    [
        ("brownian", TWO),
        ("triangle", THREE),
        ("1/(1 + abs(s-t))", THREE),
        ("gaussian", POINTS),
        ("brownian_plus_quadratic", "0:2/7, 1/7:3/7, 2/7:4/7, 3/7:5/7, 4/7:6/7, 5/7:1"),
    ],
)
def test_not_unique_has_two_completions(kernel, cover):
    verdict = wb.is_unique(kernel, cover)
    lower, upper = two_completions(wb.kernel(kernel), wb.cover(cover), verdict)
    times = [witness.s for witness in verdict.witness]
    assert lower.evalf(*times) < upper.evalf(*times)
    require_a_completion(lower, kernel, cover)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("brownian", TWO, *AT, [["1001/1000"]]), "not a contraction"),
        (("brownian", TWO, *AT, [[1, 0]]), "a row for each"),
        (("brownian", TWO, "1/2", "9/10", [[1]]), "before the overlap"),
        (("brownian", TWO, "0", "9/10", [[1]]), "no variance remains"),
        (("brownian", TWO, "1/5", "2", [[1]]), "outside the cover"),
        (("brownian", THREE, *AT, [[1]]), "at which overlap"),
    ],
)
def test_bad_contractions(arguments, message):
    with pytest.raises(wb.InputError, match=message):
        from_contraction(*arguments)
