import csv
import io
import sys
from fractions import Fraction

import mpmath
import numpy as np
import openpyxl
import pandas as pd
import pytest
import sympy
from numpy.testing import assert_array_equal

from workbench import InputError, files

FORMULAS = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", '=HYPERLINK("x","y")', " =1", "a;=1", "\t=1", "＝1"]


@pytest.mark.parametrize("size", [5, 160])
def test_floats_read_back_bit_for_bit(tmp_path, size):
    values = np.frombuffer(np.random.default_rng(size).bytes(8 * size**2)).reshape(size, size)
    values = np.where(np.isfinite(values), values, np.nan)
    values[1, 2] = np.nan
    files.write_matrix(tmp_path / "out.csv", values)
    assert_array_equal(np.genfromtxt(tmp_path / "out.csv", delimiter=","), values)
    assert_array_equal(files.read_matrix(tmp_path / "out.csv").values, values)


def test_exact_and_many_digit_entries():
    with mpmath.workdps(60):
        third = mpmath.mpf(1) / 3
    row = [sympy.Rational(-4, 5), sympy.Integer(2), Fraction(3), -sympy.sqrt(2), third, None]
    assert files.matrix_text([row], digits=30) == f"-4/5,2,3,'-sqrt(2),0.{'3' * 30},\n"


def test_no_cell_is_a_formula_whatever_the_separator(tmp_path):
    files.write_table(tmp_path / "out.csv", {"=id": FORMULAS, -1.5: [-1.0] * len(FORMULAS)})
    for text in ((tmp_path / "out.csv").read_text("utf-8"), files.matrix_text(np.eye(9), labels=FORMULAS)):
        for separator in ",;\t":
            for row in csv.reader(io.StringIO(text), delimiter=separator):
                assert all(
                    cell in ("-1.5", "-1.0") or not cell.strip().startswith(tuple("=+-@＝")) for cell in row
                )


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_guarded_labels_read_back(tmp_path, name):
    labels = (*FORMULAS[:5], "-0.5", 'a, "b"')
    files.write_matrix(tmp_path / name, np.eye(7) * (0.1 + 0.2), labels=labels)
    matrix = files.read_matrix(tmp_path / name)
    assert matrix.labels == labels and matrix.values[0, 0] == 0.1 + 0.2
    if name.endswith("xlsx"):
        assert all(
            cell.data_type != "f" for row in openpyxl.load_workbook(tmp_path / name).active for cell in row
        )


def test_a_frame_reads_back_in_pandas(tmp_path):
    count = 60_000
    frame = pd.DataFrame(
        {
            "id": pd.Categorical(["a,b", "é", None] * (count // 3)),
            "n": range(count),
            "x": np.arange(count) / 7,
        }
    )
    files.write_table(tmp_path / "out.csv", frame)
    again = pd.read_csv(tmp_path / "out.csv", dtype={"id": "category"})
    pd.testing.assert_frame_equal(again, frame)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    class Interrupts:
        def __str__(self):
            raise KeyboardInterrupt

    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        files.write_matrix(path, [[1, 2], [3, Interrupts()]])
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_refusals(tmp_path):
    for write, message in [
        (lambda: files.write_matrix(tmp_path / "a.json", [[1.0]]), "must end in"),
        (lambda: files.write_matrix(tmp_path / "a.npy", [[Fraction(1, 3)]]), "would round"),
        (lambda: files.write_matrix(tmp_path / "no" / "a.csv", [[1.0]]), "cannot write"),
        (lambda: files.matrix_text([[1.0]], labels="ab"), "one label"),
        (lambda: files.write_table(tmp_path / "a.csv", {"a": [1], "b": [1, 2]}), "one length"),
    ]:
        with pytest.raises(InputError, match=message):
            write()
    assert not list(tmp_path.iterdir())


def test_numbers_longer_than_python_prints():
    long, digits, limit = 10**5000, "1" + "0" * 5000, sys.get_int_max_str_digits()
    row = [long, Fraction(1, long), sympy.Rational(1, long), long * sympy.sqrt(2)]
    assert files.matrix_text([row]) == f"{digits},1/{digits},1/{digits},{digits}*sqrt(2)\n"
    assert sys.get_int_max_str_digits() == limit
