"""What a study needs besides the covariance: the mean, covariates, groups, scales, noise and validation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import workbench as wb
from workbench.estimation import compare_groups, load_fit, simulate
from workbench.estimation.data.tables import from_table
from workbench.estimation.inference.mixed_model import fit_mixed_model

GRID = np.linspace(0, 1, 11)


def kernel(s, t):
    return np.exp(-2 * abs(s - t))


FRAME = simulate(kernel, 300, grid=21, points=(3, 6), noise=0.2).eval("arm = id % 2")


@pytest.mark.parametrize(("study", "rows"), [("indomethacin", "time > 0"), ("chicks", "diet == 2")])
def test_on_balanced_data_the_mean_stays_near_the_sample_mean(shared, study, rows):
    frame = pd.read_csv(shared / "data" / "longitudinal" / f"{study}.csv").query(rows)
    sample = frame.groupby("time")["value"].agg(["mean", "sem"])
    assert (abs(wb.estimate(frame).mean(sample.index) - sample["mean"]) <= 1.01 * sample["sem"]).all()


def test_effects_that_vary_with_time_are_found_and_used():
    dose = np.random.default_rng(1).normal(size=len(FRAME))
    value = FRAME["value"] + 2 * FRAME["arm"] * np.sin(4 * FRAME["time"]) + dose
    frame = FRAME.assign(arm=np.where(FRAME["arm"], "new", "control"), dose=dose, value=value)
    fit = wb.estimate(frame, covariates=["arm", "dose"])
    found, truth = fit.effects(GRID), np.r_[2 * np.sin(4 * GRID), np.ones(11)]
    assert found["term"].unique().tolist() == ["arm=new", "dose"]
    assert (abs(found["effect"] - truth) < 3 * found["sd"]).all() and found["sd"].max() < 0.5
    assert np.allclose(fit.covariance(GRID).diagonal(), 1, atol=0.25)
    gap = fit.mean(GRID, {"arm": "new", "dose": 0}) - fit.mean(GRID, {"arm": "control", "dose": 0})
    assert np.allclose(gap, found["effect"][:11])
    before, after = (
        fit.predict([0.1, 0.5], [1, np.nan], [0.4, 0.6], covariates={"arm": "new", "dose": [0, later]}).mean
        for later in (0, 3)
    )
    assert after - before == pytest.approx([0, 3], abs=0.1)
    with pytest.raises(wb.InputError, match="covariates are arm, dose, but none"):
        fit.predict([0.1], [1])
    with pytest.raises(wb.InputError, match="one of control, new, not 'old'"):
        fit.mean(GRID, {"arm": "old", "dose": 0})


@pytest.mark.parametrize(
    ("value", "differs"),
    [
        ("value", [False, False]),
        ("value + 0.7 * arm", [True, False]),
        ("value * (1 + arm / 2)", [False, True]),
    ],
)
def test_groups_are_told_apart_by_what_differs(value, differs):
    found = compare_groups(FRAME.eval(f"value = {value}"), "arm", permutations=299)
    assert [found.mean_p_value < 0.02, found.covariance_p_value < 0.02] == differs


def test_a_transform_is_undone_in_predictions_and_bands():
    fit = wb.estimate(FRAME)
    plain = fit.predict([0.2], [0.5], GRID)
    found = wb.estimate(FRAME.eval("value = exp(value)"), transform="log").predict([0.2], [np.exp(0.5)], GRID)
    assert np.allclose(found.band(measurement=True), np.exp(plain.band(measurement=True)), rtol=1e-4)
    variance = plain.measurement_sd**2 - plain.sd**2 * (1 - 1 / fit.choices["band_widening"] ** 2)
    assert np.allclose(found.mean, np.exp(plain.mean + variance / 2), rtol=1e-4)


def test_skewed_data_get_usable_bands_by_default():
    frame = simulate(kernel, 900, grid=21, points=4, noise=0.2).eval("value = exp(value)")
    fit, later = wb.estimate(frame.query("id <= 300")), frame.query("id > 300")
    last = later.groupby("id").tail(1)
    found = fit.predict_subjects(later.drop(last.index), last["time"])
    low, high = (end.diagonal() for end in found.band(measurement=True))
    covered = (low <= last["value"]) & (last["value"] <= high)
    assert low.min() > 0 and covered.groupby(high > np.median(high)).mean().between(0.9, 0.99).all()
    assert fit.mean(GRID) == pytest.approx(np.exp(0.52), rel=0.25)


def test_forecasts_of_counts_lean_towards_the_mixed_model_after_the_last_visit(shared, tmp_path):
    fit = wb.estimate(pd.read_csv(shared / "data" / "longitudinal" / "seizures.csv"))
    fit.save(tmp_path / "fit.json")
    combined, loaded, alone = (
        each.predict([1, 2], [30, 20], [2, 4]).mean
        for each in (fit, load_fit(tmp_path / "fit.json"), replace(fit, combination=None))
    )
    visits = fit.read_subjects(pd.DataFrame({"id": 1, "time": [1, 2], "value": [30, 20]}))
    mixed = fit_mixed_model(fit.kept).forecast(visits, np.array([[4.0]]), np.zeros((1, 1, 0)))[0].item()
    weight = fit.choices["mixed_model_weight"]
    assert combined == pytest.approx([alone[0], (1 - weight) * alone[1] + weight * mixed])
    assert np.array_equal(combined, loaded)


@pytest.mark.parametrize("noise", [None, "level"])
def test_noise_that_grows_is_followed(noise):
    frame = simulate(lambda s, t: np.exp(-4 * (s - t) ** 2), 300, grid=21, mean=lambda t: 10 * 2**t)
    frame["value"] += np.random.default_rng(0).normal(0, 0.1 * 8 ** frame["time"])
    fit = wb.estimate(frame, noise=noise)
    assert np.sqrt(fit.noise([0.1, 0.5, 0.9])) == pytest.approx(
        0.1 * 8 ** np.array([0.1, 0.5, 0.9]), rel=0.15
    )


@pytest.mark.parametrize(("models", "names"), [(["matern 3/2"], "Matérn 3/2"), ("Brownian", "Brownian")])
def test_only_the_chosen_models_are_averaged(models, names):
    assert all(names in name for name in wb.estimate(FRAME, models=models).choices["models"])


def test_a_long_period_is_found_if_the_user_vouches_for_one():
    frame = simulate(lambda s, t: np.exp(-2 * np.sin(np.pi * (s - t) / 0.7) ** 2), 200, grid=21)
    told, untold = (
        wb.estimate(frame, models=models).covariance([0.1, 0.8])[0, 1] for models in ("periodic", None)
    )
    assert told > 0.7 and untold < 0.4


def test_validation_finds_the_error_that_theory_gives():
    found = wb.estimate(simulate(kernel, 400, grid=5, window=1), method="spectral").validate()
    correlation = kernel(0, 0.25)
    expected = [np.sqrt(1 - correlation**2), 1, np.sqrt(2 - 2 * correlation)]
    assert found["rmse"][["fit", "mean", "last value"]].tolist() == pytest.approx(expected, rel=0.1)
    assert found["coverage"].between(0.9, 0.99).all() and (found["forecasts"] == 400).all()


def test_the_mixed_model_maximises_the_restricted_likelihood():
    data = from_table(
        simulate(lambda s, t: 1 + 3 * s * t, 20, grid=4, window=1, noise=0.5), "id", "time", "value"
    )
    model, curves = fit_mixed_model(data), data.values.reshape(20, 4)
    lines = np.column_stack([np.ones(4), np.linspace(-1, 1, 4)])

    # With a free mean at each time, the restricted likelihood is the Wishart one of the sample covariance.
    def covariance(point):
        root = lines @ [[point[0], 0], point[1:3]]
        return root @ root.T + point[3] ** 2 * np.eye(4)

    def deviance(point):
        return np.linalg.slogdet(covariance(point))[1] + np.trace(
            np.linalg.solve(covariance(point), np.cov(curves.T))
        )

    expected = covariance(minimize(deviance, [1, 0, 1, 1]).x)
    assert np.allclose(
        model.noise_variance * (lines @ model.random_covariance @ lines.T + np.eye(4)), expected, 1e-3
    )
    forecast = model.forecast(data.where(data.times < 1), np.ones((20, 1)), np.zeros((20, 1, 0)))[0][:, 0]
    centred = curves - curves.mean(axis=0)
    assert np.allclose(
        forecast - curves[:, 3].mean(),
        centred[:, :3] @ np.linalg.solve(expected[:3, :3], expected[:3, 3]),
        atol=2e-3,
    )
