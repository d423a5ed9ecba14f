"""What is particular to floating point: shared factorisations, units, tolerances and honest warnings."""

import tracemalloc
import warnings

import numpy as np
import pytest

import workbench as wb
from benchmarks.matrices import chompack_completion
from tests.matrices.cases import band_mask, chordal_mask, definite_floats, hidden, least_eigenvalue
from workbench.matrices import AccuracyWarning, completion_report

pytestmark = pytest.mark.filterwarnings("error")


def serrated(random, size, longest):
    ends = np.maximum.accumulate(
        np.arange(size) + (random.random(size) < 0.3) * random.integers(0, longest, size)
    )
    upper = np.arange(size) <= ends[:, None]
    return upper & upper.T


def arrow(size):
    mask = band_mask(size, 3)
    mask[:40] = mask[:, :40] = True
    return mask


MASKS = {
    "thin band": lambda random: band_mask(150, 2),
    "band": lambda random: band_mask(200, 30),
    "wide band": lambda random: band_mask(330, 270),
    "serrated": lambda random: serrated(random, 250, 120),
    "two blocks": lambda random: (
        np.maximum.outer(*[np.arange(150) // 50] * 2) - np.minimum.outer(*[np.arange(150) // 50] * 2) < 2
    ),
    "disconnected": lambda random: np.equal.outer(*[np.arange(140) // 45] * 2),
    "tree": lambda random: chordal_mask(random, 150),
    "arrow": lambda random: arrow(150),
}


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("name", MASKS)
def test_agrees_with_chompack(name, shuffled):
    random = np.random.default_rng(1)
    mask = MASKS[name](random)
    order = random.permutation(len(mask)) if shuffled else np.arange(len(mask))
    partial = hidden(definite_floats(random, len(mask)), mask[np.ix_(order, order)])
    full, known = wb.complete_matrix(partial), ~np.isnan(partial)
    np.testing.assert_allclose(full, np.array(chompack_completion(partial)()), atol=1e-11)
    assert (full == full.T).all() and (full[known] == partial[known]).all()


@pytest.mark.parametrize("decades", [3, 40, 140])
@pytest.mark.parametrize("rank", [4, 15, 200])
def test_units_do_not_matter(rank, decades):
    random = np.random.default_rng(rank)
    factor = random.standard_normal((90, rank)) * (np.arange(90) % 31 > 0)[:, None]
    partial, units = hidden(factor @ factor.T, band_mask(90, 20)), 10 ** random.uniform(-decades, decades, 90)
    plain, scaled = completion_report(partial), completion_report(partial * np.outer(units, units))
    assert (plain.rank, plain.notes) == (scaled.rank, scaled.notes) == (min(rank, 87), ())
    np.testing.assert_allclose(scaled.matrix / np.outer(units, units), plain.matrix, atol=1e-9)
    if rank < 20:
        np.testing.assert_allclose(plain.matrix, factor @ factor.T, atol=1e-9)


def test_a_fine_brownian_grid_with_a_constant_is_accurate_and_quiet():
    brownian = np.minimum.outer(*[np.linspace(0, 1, 900)] * 2)
    np.testing.assert_allclose(
        wb.complete_matrix(hidden(brownian, band_mask(900, 150))), brownian, atol=1e-11
    )


@pytest.mark.parametrize("domain", ["0:3/5, 2/5:1", "abs(s - t) <= 1/4"])
@pytest.mark.parametrize("points", [11, 21, 31, 41])
@pytest.mark.parametrize("kernel", ["exp(-(s-t)**2)", "exp(-9*(s-t)**2)", "1/(1+s+t)", "1 + s*t + (s*t)**4"])
def test_the_result_is_valid_and_either_accurate_or_flagged(kernel, points, domain):
    report = completion_report(wb.matrices.partial_matrix(kernel, domain, points))
    truth = wb.complete_matrix(
        wb.matrices.partial_matrix(kernel, domain, points, exact=True), digits=15
    ).astype(float)
    error = np.abs((report.matrix - truth) / np.sqrt(np.outer(truth.diagonal(), truth.diagonal()))).max()
    assert least_eigenvalue(report.matrix) > -1e-8
    assert error <= (10 * report.error if report.notes else 1e-8)


@pytest.mark.parametrize("gap", [1e-7, 1e-9, 1e-12])
def test_a_direction_too_small_to_compute_with_is_reported(gap):
    factor = np.array([[0, 1], [1, 0], [1, gap], [0, 1]])
    with pytest.warns(AccuracyWarning, match="ill-conditioned"):
        wb.complete_matrix(hidden(factor @ factor.T, band_mask(4, 2)))


def test_a_ridge_is_reported_and_known_entries_are_kept():
    notes = []
    for points in (61, 81, 101, 121):
        partial = wb.matrices.partial_matrix("legendre", "abs(s - t) <= 1/20", points)
        report = completion_report(partial)
        assert (
            least_eigenvalue(report.matrix) > -1e-9 and (report.matrix == partial)[~np.isnan(partial)].all()
        )
        notes += report.notes
    assert any("variances larger by" in note for note in notes)


def test_a_tolerance_finds_the_rank_of_rounded_entries():
    factor = np.random.default_rng(0).standard_normal((12, 2))
    partial = hidden((factor @ factor.T).round(7), band_mask(12, 5))
    report = completion_report(partial, tolerance=1e-5)
    assert report.rank == 2 and least_eigenvalue(report.matrix) > -1e-10
    np.testing.assert_allclose(report.matrix, factor @ factor.T, atol=1e-4)


def test_triangles_may_differ_by_rounding_and_both_are_kept():
    partial = hidden(np.corrcoef(np.random.default_rng(0).standard_normal((30, 50))), band_mask(30, 9))
    known = ~np.isnan(partial)
    assert (partial != partial.T)[known].any() and (wb.complete_matrix(partial) == partial)[known].all()


def test_faults_are_found_far_from_the_diagonal():
    for lower, upper, message in [
        (0.1, 0.2, "disagree"),
        (np.inf, np.nan, "infinite"),
        (2, np.nan, "semidefinite"),
    ]:
        partial = hidden(np.eye(300), np.eye(300, dtype=bool))
        partial[290, 3], partial[3, 290] = lower, upper
        with pytest.raises(wb.InputError, match=message) as refusal:
            wb.complete_matrix(partial)
        assert refusal.value.witness["rows"] == [3, 290]


@pytest.mark.parametrize("row", [0, 150, 329])
def test_shared_work_misses_no_indefinite_clique(row):
    partial = hidden(np.eye(330), band_mask(330, 270))
    other = row + 270 if row < 60 else row - 149
    partial[row, other] = partial[other, row] = 1.01
    with pytest.raises(wb.InputError, match="semidefinite"):
        wb.complete_matrix(partial)


def test_a_band_needs_little_more_memory_than_its_result():
    partial = hidden(0.9 ** np.abs(np.subtract.outer(*[np.arange(1500)] * 2)), band_mask(1500, 30))
    tracemalloc.start()
    wb.complete_matrix(partial)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * partial.nbytes


@pytest.mark.parametrize("seed", range(4))
def test_no_function_returns_an_indefinite_completion(seed):
    factor = np.random.default_rng(seed).standard_normal((38, 38)) * 0.2 ** np.arange(38)
    partial = hidden(factor @ factor.T, band_mask(38, 6 + 3 * seed))
    with warnings.catch_warnings(action="ignore", category=AccuracyWarning):
        for options in ({}, {"tolerance": 1e-6}):
            found = (
                wb.complete_matrix(partial, **options),
                wb.matrices.random_completion(partial, 0, **options),
            )
            witnesses = wb.matrices.uniqueness(partial, **options).completions or ()
            assert all(least_eigenvalue(full) > -1e-10 for full in (*found, *witnesses))


@pytest.mark.parametrize(("clique", "overlap"), [(8, 4), (14, 2), (20, 8), (20, 16), (40, 25), (6, 5)])
def test_the_stated_error_holds_whatever_the_units(clique, overlap):
    random, step = np.random.default_rng(clique), clique - overlap
    size = clique + 4 * step
    times, known = np.sort(random.random(size)), np.zeros((size, size), dtype=bool)
    for start in range(0, size - overlap, step):
        known[start : start + clique, start : start + clique] = True
    partial = hidden(np.exp(-(np.subtract.outer(times, times) ** 2)) + 0.1 * np.eye(size), known)
    truth = wb.complete_matrix(partial, digits=20).astype(float)
    for _ in range(10):
        units = np.outer(*[2.0 ** random.integers(-30, 30, size)] * 2)
        report = completion_report(partial * units)
        assert np.abs(report.matrix / units - truth).max() <= report.error
