import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.estimation import load_fit, simulate

SAMPLES = Path(__file__).parent / "samples"
FRAME = simulate(lambda s, t: np.exp(-2 * abs(s - t)), 80, grid=11, window=0.5, noise=0.2)


@pytest.fixture(scope="module")
def fit():
    """With every optional part: covariates, a second scale, and noise that varies."""
    skewed = FRAME.assign(value=np.exp(FRAME["value"]), sex=np.where(FRAME["id"] % 2, "f", "m"))
    return wb.estimate(skewed, covariates=["sex"], noise="time")


@pytest.mark.parametrize("method", ["likelihood", "spectral"])
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_fit_of_version_1_gives_the_numbers_that_it_gave(method, saved_again, tmp_path):
    fit = load_fit(SAMPLES / f"version1_{method}.json")
    if saved_again:
        fit.save(tmp_path / "fit.json")
        fit = load_fit(tmp_path / "fit.json")
    expected = json.loads((SAMPLES / "version1_numbers.json").read_text())[method]
    times = expected.pop("times")
    predicted, components = fit.predict([0.1, 0.35], [0.5, 1.2], times), fit.components(2, times)
    assert fit.entry_range(0.2, 1.0) == pytest.approx(expected.pop("entry_range"), abs=1e-5)
    found = {name: getattr(fit, name)(times) for name in ("mean", "covariance", "pair_counts")}
    found |= {"predicted": predicted.mean, "sd": predicted.sd, "band": predicted.band(0.9)}
    found |= {
        "functions": components.functions,
        "variances": components.variances,
        "noise_variance": fit.noise_variance,
    }
    for name, numbers in expected.items():
        assert np.allclose(found[name], numbers, rtol=1e-10, atol=0), name


def test_a_saved_fit_answers_as_before(fit, tmp_path):
    fit.save(tmp_path / "fit.json")
    loaded, times = load_fit(tmp_path / "fit.json"), [0.03, 0.77]
    assert np.array_equal(loaded.covariance(times), fit.covariance(times)) and loaded.choices == fit.choices
    bands = [each.predict(times, [1, 2], covariates={"sex": "m"}).band() for each in (fit, loaded)]
    assert np.array_equal(*bands) and loaded.skewed and loaded.effects().equals(fit.effects())
    assert loaded.entry_range(0, 1) == fit.entry_range(0, 1) and loaded.interval(0, 1) == fit.interval(0, 1)
    assert np.array_equal(pickle.loads(pickle.dumps(fit)).noise(times), loaded.noise(times))
    with pytest.raises(wb.InputError, match="does not hold the measurements"):
        loaded.bootstrap()


def changed(matrix, row, column, value):
    matrix = np.array(matrix)
    matrix[row, column] = value
    return matrix.tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _: {"version": 3, "grid": "anything"}, "version 3"),
        (lambda _: {"format": "other"}, "format"),
        (lambda _: {"matrix": [[1.0]]}, "do not match"),
        (lambda _: {"noise_variance": -1}, "noise_variance"),
        (lambda _: {"method": "spectral"}, "smoothing"),
        (lambda old: {"matrix": changed(old["matrix"], [0, 5], [5, 0], 50)}, "matrix is no covariance"),
        (lambda old: {"matrix": changed(old["matrix"], 0, 5, 0)}, "not symmetric"),
        (lambda old: {"mean_covariance": changed(old["mean_covariance"], 0, 0, -1)}, "no covariance"),
        (lambda old: {"sampling": old["sampling"] | {"nodes": [0, 1]}}, "do not match"),
    ],
)
def test_damaged_and_newer_files_are_refused(fit, tmp_path, change, message):
    path = tmp_path / "fit.json"
    fit.save(path)
    stored = json.loads(path.read_text(encoding="utf-8"))
    path.write_text(json.dumps(stored | change(stored)))
    with pytest.raises(wb.InputError, match=message):
        load_fit(path)


def test_a_missing_fit_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(wb.InputError, match="No such file"):
        load_fit(tmp_path / "fit.json")
    with pytest.raises(wb.InputError, match=r"the fit is fit\.json"):
        load_fit(tmp_path)
