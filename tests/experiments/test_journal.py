"""Stored studies: those of version 1, those from another Python, and damaged ones."""

import platform
import shutil
import sqlite3
import sys
import warnings
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import workbench as wb
from tests.experiments.stored_estimator import STUDY, scaled_identity
from workbench.experiments import fingerprints, run_study, running

VERSION_1 = Path(__file__).parent / "version1"


def resume(folder, estimator=scaled_identity):
    return run_study(STUDY, folder, estimators={"mine": estimator}, workers=1)


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(VERSION_1 / "own", tmp_path / "own")


@pytest.fixture
def another_python(monkeypatch):
    """Call this to have the same functions compile to other bytecode from then on."""

    def switch():
        monkeypatch.setattr(platform, "python_version", lambda: "3.99.0")
        monkeypatch.setattr(fingerprints, "_bytecode", lambda code: ("other", code.co_code, code.co_consts))

    return switch


def test_a_version_1_study_with_an_own_estimator_resumes(stored):
    with warnings.catch_warnings(action="error" if sys.version_info[:2] == (3, 11) else "ignore"):
        result = resume(stored)
    assert result.resumed == 2
    pd.testing.assert_frame_equal(result.table, resume(None).table)
    with pytest.raises(wb.InputError, match="differs in estimators"):
        resume(stored, partial(scaled_identity, scale=2))


def test_under_another_python_it_resumes_with_a_warning(stored, another_python):
    another_python()
    with pytest.warns(UserWarning, match="cannot be checked"):
        assert resume(stored).resumed == 2


def test_a_finished_version_1_study_opens_unchanged(run):
    shutil.copytree(VERSION_1 / "graph", "out")
    assert "2 done earlier" in run("experiment", "out/study.json", "-o", "out", "-j", 1).stdout
    assert Path("out/results.csv").read_bytes() == (VERSION_1 / "graph" / "results.csv").read_bytes()


def test_another_python_tells_the_same_estimator_from_a_changed_one(tmp_path, another_python):
    def estimator(sign):
        if sign == "+":
            return lambda *data: scaled_identity(*data) + 1
        return lambda *data: scaled_identity(*data) - 1

    resume(tmp_path, estimator("+"))
    another_python()
    with pytest.raises(wb.InputError, match="differs in estimators"):
        resume(tmp_path, estimator("-"))
    assert resume(tmp_path, estimator("+")).resumed == 6


def test_the_digests_that_cross_versions_are_the_same_on_every_python():
    assert fingerprints.fingerprint(scaled_identity)[1:] == ("033e4dfdcf55456b", "c713ec8b89ba6533")


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE runs SET measures = '{\"error' WHERE number = 0",
        "UPDATE runs SET measures = '[1]' WHERE number = 0",
        "UPDATE runs SET measures = '{}' WHERE number = 0",
        "UPDATE runs SET measures = NULL WHERE number = 0",
        "UPDATE runs SET measures = CAST(x'ff' AS TEXT) WHERE number = 0",
        "UPDATE runs SET seconds = 'long' WHERE number = 0",
        "UPDATE runs SET number = 99 WHERE number = 0",
        "UPDATE study SET identity = '{}'",
        "UPDATE versions SET versions = NULL",
        "DELETE FROM study",
        "DROP TABLE runs",
    ],
)
@pytest.mark.filterwarnings("ignore:the study was begun")
def test_damage_is_named(stored, damage):
    with closing(sqlite3.connect(stored / "runs.sqlite", isolation_level=None)) as journal:
        journal.execute(damage)
    with pytest.raises(wb.InputError, match=r"cannot use runs\.sqlite"):
        resume(stored)


def test_a_limit_is_refused_before_any_worker_starts(monkeypatch):
    monkeypatch.setattr(running, "starting_workers", None)
    for change, limit in [({"replicates": 1_000_001}, "1,000,000"), ({"grid": 2401}, "2,400")]:
        with pytest.raises(wb.InputError, match=f"the limit is {limit}"):
            run_study(STUDY | change)
