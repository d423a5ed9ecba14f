"""A folder holds one run's results, and the user's own files."""

import json

import pytest

from workbench import InputError, files
from workbench.files.results import RECORD

FIT = "fit.json mean.csv covariance.csv support.csv predictions.csv components.csv scores.csv"


def make(folder, names, text="old"):
    for name in names.split():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def run_writing(folder, names):
    with files.results_folder(folder) as scratch:
        make(scratch, names, "new")


def contents(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.name != RECORD)


def test_a_run_removes_only_what_the_last_one_wrote(tmp_path):
    make(tmp_path, "notes.txt")
    run_writing(tmp_path, "mean.csv sd.csv edited.csv male/fit.json female/fit.json")
    make(tmp_path, "edited.csv female/mine.csv")
    run_writing(tmp_path, "mean.csv")
    assert contents(tmp_path) == ["edited.csv", "female", "female/mine.csv", "mean.csv", "notes.txt"]


def test_a_refused_or_failed_run_changes_nothing(tmp_path):
    run_writing(tmp_path, "sd.csv")
    make(tmp_path, "mean.csv")
    with pytest.raises(InputError, match="not the result of an earlier run"):
        run_writing(tmp_path, "mean.csv")
    with pytest.raises(KeyboardInterrupt), files.results_folder(tmp_path):
        raise KeyboardInterrupt
    assert contents(tmp_path) == ["mean.csv", "sd.csv"] and (tmp_path / "mean.csv").read_text() == "old"


def test_a_record_cannot_reach_outside_its_folder(tmp_path):
    make(tmp_path, "mine.csv out/other.csv")
    names = ["../mine.csv", str(tmp_path / "mine.csv")]
    (tmp_path / "out" / RECORD).write_text(json.dumps({"version": 1, "files": dict.fromkeys(names)}))
    run_writing(tmp_path / "out", "mean.csv")
    assert (tmp_path / "mine.csv").exists()


@pytest.mark.parametrize(
    ("names", "main_file", "content"),
    [
        (
            f"{FIT} figure.png covariance_sd.csv covariance_low.csv covariance_high.csv",
            "summary.json",
            {"noise_variance": 0},
        ),
        (
            "figure.png " + " ".join(f"male/{name}" for name in FIT.split()),
            "summary.json",
            {"by": "sex", "groups": {}},
        ),
        ("edges-3.csv scores-3.csv norms-3.csv rebuilt-3.csv", "graph-3.graphml", ""),
        (
            "results.csv summary.csv rates.csv timings.csv summary.png split.png",
            "study.json",
            {"versions": []},
        ),
    ],
)
def test_the_results_of_version_0_1_are_known_without_a_record(tmp_path, names, main_file, content):
    make(tmp_path, f"{names} data.csv edges-9.csv")
    (tmp_path / main_file).write_text(json.dumps(content))
    run_writing(tmp_path, "scores.csv")
    assert contents(tmp_path) == ["data.csv", "edges-9.csv", "scores.csv"]
