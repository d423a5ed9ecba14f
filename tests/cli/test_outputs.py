"""The commands treat `--output` and `--plot` alike."""

import os
import sys
from pathlib import Path
from unittest.mock import Mock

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


def test_no_command_overwrites_its_input(run):
    Path("curves.csv").write_text("id,1,2,3\n" + "".join(f"s{k},{k},{k % 3},{k % 4}\n" for k in range(12)))
    pd.DataFrame([[2, 1], [1, 2]]).to_excel("book.xlsx")
    os.link("book.xlsx", "link.xlsx")
    assert run(*COMMANDS["estimate"], "-o", "s").returncode == 0
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    for command in (
        "graph curves.csv -o ./curves.csv",
        "complete book.xlsx -o link.xlsx",
        "estimate s/scores.csv --wide -o s",
        "graph s/covariance.csv --covariance -o s",
    ):
        result = run(*command.split())
        assert result.returncode == 2 and "would overwrite the input" in result.stderr
    assert before == {path: path.read_bytes() for path in Path().rglob("*.*")}


def test_a_second_run_leaves_nothing_of_the_first(run):
    run(*COMMANDS["estimate"], "--bootstrap", 3, "-o", "out")
    assert Path("out/covariance_sd.csv").exists()
    for folder in ("out", "fresh"):
        run(*COMMANDS["estimate"], "-o", folder)
    assert sorted(os.listdir("out")) == sorted(os.listdir("fresh"))


def test_an_output_name_must_be_text(run):
    assert "not UTF-8" in run(*COMMANDS["graph"], "-o", "\udcff.csv").stderr


def test_running_out_of_memory_is_a_message(run, monkeypatch):
    monkeypatch.setattr(Path, "read_bytes", Mock(side_effect=MemoryError))
    result = run(*COMMANDS["estimate"])
    assert result.returncode == 2 and "out of memory" in result.stderr


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_very_long_exact_numbers_are_printed(run, options):
    Path("partial.csv").write_text("1\n1e-3000,1\n,1e-3000,1\n")
    limit = sys.get_int_max_str_digits()
    assert "1/1" + "0" * 6000 in run("complete", "partial.csv", "--exact", *options).stdout
    assert sys.get_int_max_str_digits() == limit
