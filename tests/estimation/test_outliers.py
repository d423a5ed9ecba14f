import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.estimation import relative_error, simulate

GRID = np.linspace(0, 1, 11)
FRAME = simulate(lambda s, t: np.exp(-2 * abs(s - t)), 200, grid=21, points=(2, 6), noise=0.2, mean=np.cos)
ROW = FRAME.index[FRAME["time"] == 0.5][3]


@pytest.fixture(scope="module")
def clean():
    return wb.estimate(FRAME)


def test_clean_data_lose_nothing(clean):
    assert clean.outliers.empty and np.array_equal(clean.matrix, wb.estimate(FRAME, robust=False).matrix)


@pytest.mark.parametrize(("column", "typed"), [("value", 1250), ("value", -99), ("time", 5), ("time", -50)])
def test_one_bad_cell_is_listed_and_changes_nothing(clean, column, typed):
    spoilt = FRAME.copy()
    spoilt.loc[ROW, column] = typed
    fit = wb.estimate(spoilt)
    assert fit.outliers[[column, "action", "cause"]].T.to_dict("list") == {ROW: [typed, "set aside", column]}
    assert relative_error(fit.covariance(GRID), clean.covariance(GRID)) < 0.001 and fit.domain == (0, 1)
    assert abs(fit.curves(GRID).mean).max() < 5 and "set aside 1 of" in fit.notes[0]


def test_many_bad_cells_change_little(clean):
    random = np.random.default_rng(0)
    shifts = (random.random(len(FRAME)) < 0.02) * random.choice([-8, 8], len(FRAME))
    fit = wb.estimate(FRAME.assign(value=FRAME["value"] + shifts))
    assert fit.outliers.index.tolist() == np.flatnonzero(shifts).tolist()
    assert relative_error(fit.covariance(GRID), clean.covariance(GRID)) < 0.01


def test_an_unusual_subject_is_no_outlier():
    subject = FRAME["id"].value_counts().idxmax()
    assert wb.estimate(FRAME.assign(value=FRAME["value"] + 6 * (FRAME["id"] == subject))).outliers.empty


def test_bad_cells_of_one_subject_do_not_vouch_for_each_other():
    rows = FRAME.index[FRAME["id"] == FRAME["id"].value_counts().loc[lambda sizes: sizes == 4].index[0]][1:]
    spoilt = FRAME.copy()
    spoilt.loc[rows, "value"] += [-8, 8, 8]
    assert wb.estimate(spoilt).outliers.index.tolist() == rows.tolist()


def test_a_subject_whose_only_value_is_set_aside_gets_the_mean():
    fit = wb.estimate(pd.concat([FRAME, pd.DataFrame({"id": [0], "time": [0.5], "value": [900]})]))
    assert np.allclose(fit.curves(GRID, first=2).mean[0], fit.mean(GRID)) and fit.scores(1).shape == (201, 1)


@pytest.mark.parametrize("study", ["life_expectancy", "seizures", "gdp"])
def test_real_shocks_and_heavy_tails_are_kept(shared, study):
    frame = pd.read_csv(shared / "data" / "longitudinal" / f"{study}.csv")
    fit, sample = wb.estimate(frame), frame.pivot(index="id", columns="time", values="value").cov()
    assert (fit.outliers["weight"] > 0).all() and len(fit.outliers) < 0.005 * len(frame)
    assert relative_error(fit.covariance(sample.index) + np.diag(fit.noise(sample.index)), sample) < 0.01
