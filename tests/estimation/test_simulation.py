import numpy as np
import pytest

import workbench as wb
from workbench.estimation import cut_fragments, simulate

TIMES = np.array([0.2, 0.5, 0.9])
BROWNIAN = np.minimum.outer(TIMES, TIMES)


@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        ("min(s,t)", {"grid": TIMES, "window": 1}),
        (BROWNIAN, {"grid": TIMES, "window": 1}),
        (np.minimum, {"design": [TIMES] * 5000}),
    ],
)
def test_draws_have_the_stated_moments(kernel, options):
    curves = simulate(kernel, 5000, noise=0.5, mean=np.exp, **options)["value"].to_numpy().reshape(-1, 3)
    assert np.allclose(curves.mean(axis=0), np.exp(TIMES), atol=0.05)
    assert np.allclose(np.cov(curves.T), BROWNIAN + 0.25 * np.eye(3), atol=0.06)


@pytest.mark.parametrize("grid", [None, 101])
def test_the_design_is_kept_and_seeded(grid):
    options = {"grid": grid, "window": 2, "points": (2, 4), "domain": (3, 13)}
    frame = simulate(np.minimum, 300, **options, seed=4)
    times = frame.groupby("id")["time"]
    assert set(times.size()) == {2, 3, 4} and (times.max() - times.min()).max() <= 2 + 1e-9
    assert 3 <= frame["time"].min() < 3.2 and 12.8 < frame["time"].max() <= 13
    assert frame.equals(simulate(np.minimum, 300, **options, seed=4))
    assert not frame.equals(simulate(np.minimum, 300, **options, seed=5))


def test_cut_fragments_are_pieces_of_their_own_curves():
    frame = cut_fragments(np.add.outer(100 * np.arange(1, 9), np.arange(20)), np.arange(20), window=5)
    assert (frame["value"] == 100 * frame["id"] + frame["time"]).all() and frame["id"].nunique() == 8


@pytest.mark.parametrize(
    ("kernel", "options", "message"),
    [
        (np.maximum, {}, "not a covariance"),
        (np.subtract, {}, "symmetric"),
        (BROWNIAN, {}, "41 times"),
        (np.minimum, {"grid": None}, "need points"),
        (np.minimum, {"subjects": 10**9}, "subjects"),
        (np.minimum, {"points": (4, 2)}, "points"),
    ],
)
def test_refusals(kernel, options, message):
    with pytest.raises(wb.InputError, match=message):
        simulate(kernel, **options)
