import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

LABELLED = ",a,b,c\na,1,4/5,\nb,4/5,1,1/3\nc,NA,1/3,1\n"


def saved(text):
    Path("partial.csv").write_text(text)
    return "partial.csv"


def test_exact_output_keeps_the_labels(run):
    assert run("complete", saved(LABELLED), "--exact", "-o", "full.csv").returncode == 0
    assert Path("full.csv").read_text() == ",a,b,c\na,1,4/5,4/15\nb,4/5,1,1/3\nc,4/15,1/3,1\n"


@pytest.mark.parametrize(
    "text", ["1,0.5,\n0.5,1,0.5\n,0.5,1\n", "1\n1/2,1\nNA,1/2,1\n", "1,.5,NA\n,1,.5\n,,1\n"]
)
def test_one_triangle_or_both(run, text):
    rows = run("complete", saved(text)).stdout.split()
    np.testing.assert_allclose(
        np.loadtxt(rows, delimiter=","), [[1, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 1]]
    )


def test_npy(run):
    np.save("partial.npy", [[1, 0.5, np.nan], [0.5, 1, 0.5], [np.nan, 0.5, 1]])
    run("complete", "partial.npy", "-o", "full.npy")
    assert np.load("full.npy")[0, 2] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("options", "entry"),
    [([], pytest.approx(4 / 15)), (["--exact"], "4/15"), (["--digits", 30], "0.2" + "6" * 28 + "7")],
)
def test_json(run, options, entry):
    result = json.loads(run("complete", saved(LABELLED), "--json", *options).stdout)
    assert (result["matrix"][0][2], result["labels"], result["rank"]) == (entry, ["a", "b", "c"], 3)


@pytest.mark.parametrize("options", [[], ["--exact"], ["--digits", 9]])
def test_a_refusal_names_the_rows_and_writes_nothing(run, options):
    result = run("complete", saved(LABELLED.replace("1/3", "2")), "-o", "full.csv", "--json", *options)
    assert result.returncode == 2 and "1 is 'b', 2 is 'c'" in result.stderr and not Path("full.csv").exists()
    assert json.loads(result.stdout)["witness"]["rows"] == [1, 2]


def test_a_cycle(run):
    cycle = "1,.5,,.5\n,1,.5,\n,,1,.5\n,,,1\n"
    assert "greatest determinant" in run("complete", saved(cycle)).stderr
    assert "0.36602540378443864676" in run("complete", "partial.csv", "--digits", 20).stdout
    assert run("complete", "partial.csv", "--exact").returncode == 2
    result = run("complete", saved(cycle.replace(".5", ".9").replace(".9", "-.9", 1)), "--json")
    assert "no completion exists" in result.stderr and json.loads(result.stdout)["witness"]["value"] < 0


def test_plot(run):
    assert run("complete", saved(LABELLED), "--exact", "--plot", "full.png").returncode == 0
    assert Path("full.png").read_bytes().startswith(b"\x89PNG")
    assert run("complete", "partial.csv", "--plot", "full.bmp").returncode == 2


def test_a_small_file_imports_nothing_heavy(run):
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "complete", saved(LABELLED)]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "numpy" in imported
    assert not imported & {"sympy", "matplotlib", "scipy", "networkx", "pandas", "mpmath", "flint"}


def test_a_rounded_file_is_completed_and_a_worse_one_needs_nearest(run):
    rounded = "1,0.90,0.60,\n,1,0.90,0.50\n,,1,0.50\n,,,1\n"
    result = run("complete", saved(rounded), "--json")
    full = np.array(json.loads(result.stdout)["matrix"])
    assert "rounds to them" in result.stderr and 0 < json.loads(result.stdout)["moved"] < 0.005
    assert np.linalg.eigvalsh(full)[0] > 0 and full[0, :3].round(2).tolist() == [1, 0.9, 0.6]
    assert run("complete", "partial.csv", "--exact").returncode == 2
    assert "--nearest" in run("complete", saved(rounded.replace("0.60", "0.40"))).stderr
    assert json.loads(run("complete", "partial.csv", "--nearest", "--json").stdout)["moved"] > 0.01


def test_very_long_fractions_are_printed(run):
    entry = f"1/{3**5000}"
    result = run("complete", saved(f"1,{entry},\n,1,{entry}\n,,1\n"), "--exact")
    assert result.returncode == 0 and len(result.stdout.split()[0].split(",")[2]) == len("1/") + 4772


def test_a_sheet_is_chosen_and_its_workbook_is_not_overwritten(run):
    with pd.ExcelWriter("book.xlsx") as book:
        for name, r in (("first", 0.1), ("second", 0.5)):
            pd.DataFrame([[1, r, None], [r, 1, r], [None, r, 1]], list("abc"), list("abc")).to_excel(
                book, sheet_name=name
            )
    before = Path("book.xlsx").read_bytes()
    assert (
        json.loads(run("complete", "book.xlsx", "--sheet", "second", "--json").stdout)["matrix"][0][2] == 0.25
    )
    assert run("complete", "book.xlsx", "--sheet", "first", "-o", "book.xlsx").returncode == 2
    assert Path("book.xlsx").read_bytes() == before
