import importlib
import re

import numpy as np
import pytest
from matplotlib.image import imread
from typer.testing import CliRunner

import workbench as wb
from gallery.__main__ import FOLDER, SCRIPTS, app

SLOW = {"graphs", "convergence", "literature"}
ON_DATA = {name for name in SCRIPTS if hasattr(importlib.import_module(f"gallery.{name}"), "DATA")}


def gallery(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_every_script_has_its_figure_and_its_entry():
    index = (FOLDER / "README.md").read_text(encoding="utf-8")
    entries = re.findall(r"^## \[.+\]\((\w+)\.py\)\n\n!\[.+\]\(figures/\1\.png\)\n\n\w", index, re.MULTILINE)
    figures = list((FOLDER / "figures").iterdir())
    assert len(SCRIPTS) >= 12
    assert sorted(entries) == sorted(figure.stem for figure in figures) == sorted(SCRIPTS)
    assert [figure.name for figure in figures if figure.stat().st_size > 210_000] == []
    assert all((FOLDER / link).exists() for link in re.findall(r"\]\(([^)#]+)", index))


@pytest.mark.parametrize("name", sorted({*SCRIPTS} - SLOW - ON_DATA))
def test_a_cheap_script_draws(name, tmp_path):
    assert gallery(name, "-o", tmp_path).exit_code == 0
    assert np.std(imread(tmp_path / f"{name}.png")[..., :3]) > 0.05


def test_scripts_are_skipped_without_their_data(tmp_path):
    result = gallery(*ON_DATA, "-o", tmp_path)
    assert result.exit_code == 0
    assert "skipped bone_density" in result.output and "loon.data" in result.output
    assert list(tmp_path.iterdir()) == []


def test_a_data_file_is_found_below_the_folder(tmp_path):
    (tmp_path / "below").mkdir()
    visits = wb.estimation.simulate(np.minimum, 60, points=3, noise=0.1, domain=(9, 26), window=4)
    visits.set_axis(["idnum", "age", "spnbmd"], axis=1).to_csv(tmp_path / "below/spnbmd.csv", index=False)
    assert gallery("bone_density", "--data", tmp_path, "-o", tmp_path, "--format", "pdf").exit_code == 0
    assert (tmp_path / "bone_density.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("arguments", [["nothing"], ["band", "--format", "gif"]])
def test_bad_arguments_are_refused(arguments, tmp_path):
    result = gallery(*arguments, "-o", tmp_path)
    assert result.exit_code == 2 and result.output.startswith("error:")
