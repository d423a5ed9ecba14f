import json
import os
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.experiments import load_study, run_study
from workbench.experiments.plan import checked_trial
from workbench.study_folder import run_experiment

STUDIES = Path(__file__).resolve().parents[2] / "studies"
SMALL = {"kernels": "triangle", "covers": "0:0.6, 0.4:1", "subjects": 40, "grid": 11, "replicates": 3}
OWN = SMALL | {"methods": []}
SPECTRAL = {"name": "spectral", "method": "spectral", "ranks": 2}


def triangle(frame, grid, cover, scale=1.0):
    return scale * (1 - np.abs(grid[:, None] - grid))


def alone(study, *output, **estimators):
    return run_study(study, *output, estimators=estimators, workers=1)


def test_the_errors_match_a_direct_computation():
    grid = np.linspace(0, 1, 11)
    truth, found = triangle(None, grid, None), triangle(None, grid, None, 1.1)
    off = (slice(0, 4), slice(7, 11))
    canonical = truth[:4, 4:7] @ np.linalg.solve(truth[4:7, 4:7], truth[4:7, 7:])
    row = alone(OWN, mine=partial(triangle, scale=1.1)).table.iloc[0]
    for name, gap in {
        "error_off": found[off] - truth[off],
        "bias_off": canonical - truth[off],
        "estimation_off": found[off] - canonical,
    }.items():
        assert row[name] == pytest.approx(2 * np.sum(gap**2) / np.sum(truth**2))
    assert row["error"] == pytest.approx(0.01) == row["error_on"] + row["error_off"]
    assert row["error_off"] == pytest.approx(row["bias_off"] + row["estimation_off"] + row["cross_off"])


def test_designs_give_the_data_that_they_describe():
    seen = []
    designs = [
        {"name": "dense"},
        {"name": "sparse", "points": [2, 4], "on_grid": False},
        {"name": "sliding", "window": 0.3, "points": 2},
    ]
    study = OWN | {"designs": designs, "replicates": 1, "subjects": 200, "noise": 3.0}
    alone(study, spy=lambda frame, *rest: seen.append(frame) or triangle(frame, *rest))
    dense, sparse, sliding = (frame.groupby("id")["time"].agg(["min", "max", "size"]) for frame in seen)
    assert dense.value_counts().to_dict() == {(0, 0.6, 7): 100, (0.4, 1, 7): 100}
    assert set(sparse["size"]) == {2, 3, 4} and ((sparse["max"] < 0.6) | (sparse["min"] > 0.4)).all()
    assert seen[1]["time"].is_unique and (sliding["max"] - sliding["min"]).max() < 0.31
    assert seen[0]["value"].var() == pytest.approx(1 + 3**2, rel=0.15)


def test_the_workbenchs_methods_run_on_sparse_noisy_data():
    sparse = {"name": "sparse", "points": [3, 6], "on_grid": False}
    methods = [SPECTRAL, {"name": "default"}]
    result = alone(
        SMALL | {"designs": sparse, "methods": methods, "noise": 0.2, "subjects": 300, "replicates": 1}
    )
    assert result.failures.empty and (result.table["error_on"] < 0.2).all()


def test_summaries_and_rates():
    def shrinking(frame, grid, cover):
        return triangle(frame, grid, cover, 1 + frame["value"].mean())

    result = alone(OWN | {"subjects": [10, 100, 1000], "replicates": 30}, mine=shrinking)
    errors = result.table["error"].to_numpy().reshape(3, 30)
    summary = result.summary.query("measure == 'error'")
    assert np.allclose(summary["mean"], errors.mean(axis=1))
    assert np.allclose(summary["se"], errors.std(axis=1, ddof=1) / np.sqrt(30))
    rate = result.rates.query("measure == 'error'").iloc[0]
    slope, intercept = np.polyfit(np.log([10, 100, 1000]), np.log(errors.mean(axis=1)), 1)
    assert [rate["rate"], rate["constant"]] == pytest.approx([-slope, np.exp(intercept)])
    assert abs(rate["rate"] - 1) < 3 * rate["se"] < 0.4  # A mean's squared error falls as 1 / n.


def test_methods_share_data_and_more_levels_leave_other_runs_alone():
    study = SMALL | {"methods": [SPECTRAL]}
    small = alone(study).table
    large = alone(study | {"subjects": [20, 40], "replicates": 4}, mine=triangle).table
    assert len(small.merge(large)) == len(small)
    assert (large.groupby("seed").size() == 2).all()
    assert not set(alone(study | {"seed": 1}).table["seed"]) & set(small["seed"])


def test_a_graph_study_counts_edges():
    study = {"kind": "graph", "kernels": "brownian", "subjects": 50, "grid": 20, "cells": 5, "replicates": 1}
    methods = [{"name": "default"}, {"name": "none", "method": "published", "threshold": 1e9}]
    table = alone(study | {"methods": methods}, all=lambda curves, cells: np.ones((cells, cells))).table
    assert table[["f1", "false_edges", "missed_edges"]].values.tolist() == [
        [1, 0, 0],
        [0, 0, 4],
        [8 / 14, 6, 0],
    ]


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda *_: np.eye(2), "shape"),
        (lambda *_: np.full((11, 11), np.nan), "not finite"),
    ],
)
def test_a_failed_run_is_recorded(estimator, message, tmp_path):
    result = run_experiment(OWN, tmp_path, estimators={"bad": estimator, "good": triangle}, workers=1)
    table = pd.read_csv(tmp_path / "results.csv")
    assert table["status"].tolist() == ["failed"] * 3 + ["ok"] * 3 and message in table["failure"][0]
    assert result.summary.query("measure == 'error'")[["runs", "failed"]].values.tolist() == [[3, 3], [3, 0]]


def test_another_study_is_refused(tmp_path):
    alone(OWN, tmp_path, mine=partial(triangle, scale=2))
    assert alone(OWN, tmp_path, mine=partial(triangle, scale=2)).resumed == 3
    with pytest.raises(wb.InputError, match="differs in seed"):
        alone(OWN | {"seed": 1}, tmp_path, mine=partial(triangle, scale=2))
    for other in (partial(triangle, scale=3), lambda *arguments: 2 * triangle(*arguments)):
        with pytest.raises(wb.InputError, match="differs in estimators"):
            alone(OWN, tmp_path, mine=other)


def test_a_folder_that_is_in_use_foreign_or_newer_is_refused(tmp_path):
    def intrude(done, total):
        with pytest.raises(wb.InputError, match="already running"):
            alone(OWN, tmp_path / "busy", mine=triangle)

    run_study(OWN, tmp_path / "busy", estimators={"mine": triangle}, workers=1, progress=intrude)
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(wb.InputError, match="something else"):
        alone(OWN, tmp_path, mine=triangle)
    with closing(sqlite3.connect(tmp_path / "busy" / "runs.sqlite")) as journal:
        journal.execute("PRAGMA user_version = 2")
    with pytest.raises(wb.InputError, match="newer"):
        alone(OWN, tmp_path / "busy", mine=triangle)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kernel": "brownian"}, r"^kernel: unknown key; did you mean kernels"),
        ({"subjects": [40, "many"]}, r"^subjects\[1\]: should be a valid integer"),
        ({"subjects": 0}, r"^subjects: should be greater"),
        ({"subjects": [40, 40]}, r"^subjects: 40 is listed twice"),
        ({"subjects": 10**8}, r"^subjects: .* at most"),
        ({"replicates": 10**7}, r"^replicates: .* limit"),
        ({"noise": []}, r"^noise: "),
        ({"kind": "graphs"}, r"^kind: "),
        ({"version": 2}, r"^version: .* newer"),
        ({"kernels": ["brownian", "min(s,"]}, r"^kernels\[1\]: "),
        ({"kernels": ["max(s,t)"]}, r"^kernels\[0\]: .* no covariance"),
        ({"covers": ["0:0.4, 0.6:1"]}, r"^covers\[0\]: .* gap"),
        ({"covers": ["0:0.55, 0.55:1"]}, r"^covers\[0\]: .* no point of the grid"),
        ({"covers": [{"intervals": 2, "lenght": 0.6}]}, r"^covers\[0\].lenght: .* length"),
        ({"covers": [{"intervals": 2}]}, r"^covers\[0\].length: .* required"),
        ({"designs": [{"name": "x", "on_grid": False}]}, r"^designs\[0\]: .* points"),
        ({"methods": [SPECTRAL | {"ranks": "two"}]}, r"^methods\[0\].ranks: "),
        ({"methods": [SPECTRAL | {"ranks": {"brownian": 2}}]}, r"^methods\[0\].ranks: .* triangle"),
        ({"methods": [{"name": "x", "ranks": 2}]}, r"^methods\[0\]: ranks needs"),
        ({"methods": []}, r"^methods: "),
    ],
)
def test_a_mistake_names_its_key(change, message, tmp_path):
    with pytest.raises(wb.InputError, match=message):
        alone(SMALL | change, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["completion_paper", "consistency", "graph_recovery"])
def test_the_shipped_studies_run(name):
    study = load_study(STUDIES / f"{name}.toml")
    trial = checked_trial(study, {})
    levels = {factor: levels[0] for factor, levels in trial.factors().items()}
    for method in trial.factors()["method"]:
        assert np.isfinite(list(trial.measure(levels | {"method": method}, seed=0).values())).all()


def test_the_command_writes_what_is_needed_to_repeat_the_study(run):
    Path("study.toml").write_text(
        '\ufeffkernels = "brownian"\ncovers = "0:0.6, 0.4:1"\nsubjects = [30, 60]\ngrid = 11\n'
        'replicates = 2\n[[methods]]\nname = "=$x"\nmethod = "spectral"\n',
        encoding="utf-8",
    )
    first = run("experiment", "study.toml", "-o", "first", "-j", 1, "--json", "--plot", "study.svg")
    printed = json.loads(first.stdout)
    assert printed["runs"] == 4 and printed["rates"] and printed["versions"][0]["numpy"] == np.__version__
    assert "4 of 4 runs done" in first.stderr and {"summary.png", "split.png"} < set(os.listdir("first"))
    assert "rate r" in run("experiment", "first/study.json", "-o", "again", "-j", 1).stdout
    assert Path("again/results.csv").read_bytes() == Path("first/results.csv").read_bytes()
    Path("study.toml").write_text("seed = 1\nkernels = [brownian]")
    broken = run("experiment", "study.toml", "-o", "other")
    assert broken.returncode == 2 and "line 2" in broken.stderr and "kernels" in broken.stderr
