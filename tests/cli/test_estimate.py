import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.estimation import load_fit, simulate

FRAME = simulate(lambda s, t: np.exp(-abs(s - t)), 60, grid=11, window=0.5, noise=0.1)
SPECTRAL = ("--method", "spectral")


def test_the_bone_study_gives_every_result(run, shared):
    columns = ("--id", "idnum", "--time", "age", "--value", "spnbmd")
    result = run("estimate", shared / "data" / "spnbmd.csv", *columns, "-o", "bone", "--json")
    summary = json.loads(result.stdout)
    assert (summary["subjects"], summary["measurements"]) == (423, 1003)
    (corner,) = summary["entries"]
    assert not corner["supported"] and corner["range"][0] < corner["covariance"] < corner["range"][1]
    covariance = pd.read_csv("bone/covariance.csv", index_col=0)
    assert np.allclose(covariance, load_fit("bone/fit.json").covariance(covariance.index))
    support = pd.read_csv("bone/support.csv", index_col=0).to_numpy()
    assert not support[abs(np.subtract.outer(*[covariance.index.to_numpy()] * 2)) > 4.7].any()
    assert pd.read_csv("bone/predictions.csv").shape == (423 * 51, 4)
    assert Path("bone/figure.png").read_bytes().startswith(b"\x89PNG")


def test_long_and_wide_files_give_the_fit_of_the_library(run):
    FRAME.to_csv("long.csv", index=False)
    FRAME.pivot(index="id", columns="time", values="value").to_csv("wide.csv")
    expected = wb.estimate(FRAME, method="spectral").covariance([0.1, 0.9])[0, 1]
    for file in (["long.csv"], ["wide.csv", "--wide", "--id", "id"]):
        summary = json.loads(run("estimate", *file, *SPECTRAL, "--entry", "0.1,0.9", "--json").stdout)
        assert summary["entries"][0]["covariance"] == pytest.approx(expected)


def test_groups_get_harmless_folders_and_ids_stay_text(run):
    groups = np.where(FRAME["id"] % 2, "../$up", "=1+1")
    FRAME.assign(group=groups, id="=" + FRAME["id"].astype(str)).to_csv("data.csv", index=False)
    result = run("estimate", "data.csv", *SPECTRAL, "--by", "group", "--bootstrap", "5", "-o", "out")
    assert result.returncode == 0 and "group = ../$up" in result.stdout
    assert {path.parent.name for path in Path().rglob("covariance_sd.csv")} == {"____up", "_1_1"}
    assert "\n=" not in Path("out/_1_1/predictions.csv").read_text()


def test_an_estimate_on_omega_is_completed_and_cross_checked(run):
    FRAME.to_csv("data.csv", index=False)
    Path("own.csv").write_text(",0,0.5,1\n0,1,1,\n0.5,1,2,2\n1,,2,3\n")
    options = ("--partial", "own.csv", "--ranks", "full", "--cross-check", "30", "--entry", "0,1", "--json")
    summary = json.loads(run("estimate", "data.csv", *SPECTRAL, *options).stdout)
    assert summary["entries"][0]["covariance"] == pytest.approx(1) and summary["cross_check"]["agrees"]


def test_complete_data_are_wholly_supported_and_a_bad_cell_is_listed(run):
    frame = simulate(lambda s, t: np.exp(-abs(s - t)), 40, grid=6, window=1, noise=0.1)
    frame.assign(value=frame["value"].mask(frame.index == 8, 75.0)).to_csv("data.csv", index=False)
    result = run("estimate", "data.csv", "-o", "out")
    assert "support 100%" in result.stdout and "subject 2 at 0.4: 75, set aside" in result.stdout
    assert pd.read_csv("out/outliers.csv")["row"].tolist() == [10]
    assert run("estimate", "data.csv", *SPECTRAL, "-o", "out").returncode == 0
    assert not Path("out/outliers.csv").exists()


def test_covariates_and_dates_carry_over_to_new_subjects(run):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta((100 * FRAME["time"]).round(), "D")
    frame = FRAME.assign(day=days, arm=FRAME["id"] % 3, y=np.exp(FRAME["value"] + FRAME["id"] % 3))
    frame = frame[["id", "day", "y", "arm"]]
    frame.to_csv("data.csv", index=False)
    options = (
        "--time",
        "day",
        "--value",
        "y",
        "--categories",
        "arm",
        "--transform",
        "log",
        "--compare",
        "arm",
    )
    summary = json.loads(run("estimate", "data.csv", *options, "--validate", "-o", "out", "--json").stdout)
    assert summary["comparison"]["mean_p_value"] < 0.01 and len(summary["validation"]) == 4
    assert set(pd.read_csv("out/effects.csv")["term"]) == {"arm=1", "arm=2"}

    Path("new.csv").write_text("id,day,y,arm\nnew,2024-01-21,9.5,2\nnew,2024-01-31,8,2\n")
    assert run("predict", "out/fit.json", "new.csv", "-o", "curves.csv", "--plot", "new.png").returncode == 0
    curves = pd.read_csv("curves.csv")
    expected = load_fit("out/fit.json").predict([20, 30], [9.5, 8], curves["time"], covariates={"arm": 2})
    assert np.allclose(curves["mean"], expected.mean) and np.allclose(curves["low"], expected.band()[0])
    assert "cannot write" in run("predict", "out/fit.json", "new.csv", "-o", "new.csv").stderr


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", (), "empty"),
        ("id,age,value\n1,1,1\n", (), "time"),
        ("id,time,value\n1,1,1\n1,2,tall\n", (), "tall"),
        ("id,time,value\n1,1,1\n2,2,3\n", (), "nobody has two visits"),
        (FRAME.to_csv(index=False), ("--show", "components"), "needs --plot"),
        (FRAME.to_csv(index=False), ("--entry", "3"), "two times"),
        (FRAME.to_csv(index=False), (*SPECTRAL, "--entry", "0,7"), "far outside"),
        (FRAME.to_csv(index=False), ("--cross-check", "30"), "--method spectral"),
        (FRAME.to_csv(index=False), (*SPECTRAL, "--plot", "missing/figure.png"), "cannot write"),
    ],
    ids=range(9),
)
def test_bad_input_is_named_and_leaves_the_folder_alone(run, text, options, message):
    Path("data.csv").write_text(text)
    Path("out").mkdir()
    Path("out/mean.csv").write_text("earlier")
    result = run("estimate", "data.csv", "-o", "out", *options)
    assert result.returncode == 2 and message in result.stderr and not result.stdout
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {"mean.csv": "earlier"}
