"""The commands treat `--output` and `--plot` alike."""

from pathlib import Path

import pandas as pd
import pytest

from workbench.estimation import simulate

COMMANDS = {
    "estimate": ("estimate", "visits.csv", "--method", "spectral"),
    "graph": ("graph", "--kernel", "brownian", "--cells", 3),
    "experiment": ("experiment", "study.toml", "--workers", 1),
}


@pytest.fixture(autouse=True)
def inputs(run):
    simulate("brownian", 60, grid=11).to_csv("visits.csv", index=False)
    study = 'kind="graph"\nkernels="brownian"\nsubjects=30\ngrid=12\ncells=3\nreplicates=2\n'
    Path("study.toml").write_text(study)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_folder_is_not_named_like_a_file(run, name):
    result = run(*COMMANDS[name], "-o", "out.png")
    assert result.returncode == 2 and "folder" in result.stderr and not Path("out.png").exists()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_picture_may_go_into_the_new_folder(run, name):
    result = run(*COMMANDS[name], "--plot", "out/picture.svg", "-o", "out")
    assert result.returncode == 0, result.stderr
    assert "<svg" in Path("out/picture.svg").read_text()


def test_edges_go_to_a_workbook(run):
    assert run(*COMMANDS["graph"], "-o", "edges.xlsx").returncode == 0
    assert len(pd.read_excel("edges.xlsx")) == 2


@pytest.mark.parametrize("output", ["missing/full.csv", "full.doc", "full.npy"])
def test_complete_checks_its_output_before_its_input(run, output):
    assert f"cannot write {output}" in run("complete", "absent.csv", "--exact", "-o", output).stderr


def test_an_entry_may_be_given_as_fractions(run):
    assert "K(0.2, 0.9)" in run(*COMMANDS["estimate"], "--entry", "1/5,9/10").stdout
