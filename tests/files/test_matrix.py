import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.files.forms import FORMS
from workbench import InputError, files

NAN = np.nan
FULL = np.array([[1, 0.5, NAN], [0.5, 2, -0.25], [NAN, -0.25, 1.5]])
ROWS = ["1,0.5,", "0.5,2,-0.25", ",-0.25,1.5"]


def table(header=None, sides=("", "", ""), rows=ROWS):
    lines = [side + row for side, row in zip(sides, rows, strict=True)]
    return "\n".join([header, *lines] if header else lines) + "\n"


LAYOUTS = {
    "bare": (table(), None, None),
    "both": (table(",a,b,c", ["a,", "b,", "c,"]), "a b c", "a b c"),
    "corner": (table("name,a,b,c", ["a,", "b,", "c,"]), "a b c", "a b c"),
    "header": (table("a,b,c"), None, "a b c"),
    "side": (table(None, ["a,", "b,", "c,"]), "a b c", None),
    "numbers": (table(",3,1,2", ["3,", "1,", "2,"]), "3 1 2", "3 1 2"),
    "numbers under a corner": (table("age,9,10,12", ["9,", "10,", "12,"]), "9 10 12", "9 10 12"),
    "numbered header": (table("0,1,2"), None, "0 1 2"),
    "numbered side": (table(None, ["0,", "1,", "2,"]), "0 1 2", None),
    "write.csv": (table(",V1,V2,V3", ["1,", "2,", "3,"]), "1 2 3", "V1 V2 V3"),
    "write.table": (table("a,b,c", ["a,", "b,", "c,"]), "a b c", "a b c"),
    "write.table, unnamed": (table("V1,V2,V3", ["1,", "2,", "3,"]), "1 2 3", "V1 V2 V3"),
    "a variable called total": (table(",a,b,total", ["a,", "b,", "total,"]), "a b total", "a b total"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_in_every_form(saved, layout):
    text, *sides = LAYOUTS[layout]
    for name, form in FORMS.items():
        matrix = files.read_matrix(saved(form(text)))
        assert_array_equal(matrix.values, FULL, name)
        assert [names and " ".join(names) for names in (matrix.row_labels, matrix.column_labels)] == sides, (
            name
        )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_labels_are_written_where_they_stood(saved, tmp_path, layout, suffix):
    matrix = files.read_matrix(saved(LAYOUTS[layout][0]))
    files.write_matrix(tmp_path / f"out{suffix}", matrix.values, like=matrix)
    again = files.read_matrix(tmp_path / f"out{suffix}")
    assert_array_equal(again.values, FULL)
    assert (again.row_labels, again.column_labels) == (matrix.row_labels, matrix.column_labels)
    assert again.corner == matrix.corner


@pytest.mark.parametrize("sides", [("", "", ""), ("a,", "b,", "c,"), ("0.1,", "0.2,", "0.4,")])
@pytest.mark.parametrize(
    ("rows", "lower"),
    [
        (["1", "0.5,2", ",-0.25,1.5"], True),
        (["1,,", "0.5,2,", ",-0.25,1.5"], True),
        (["1,0.5,", ",2,-0.25", ",,1.5"], False),
        (["1,0.5", ",2,-0.25", ",,1.5"], False),
        (["1,0.5,NA", "2,-0.25", "1.5"], False),
    ],
)
def test_one_triangle(saved, sides, rows, lower):
    expected = np.where(np.tri(3, dtype=bool), FULL, NAN)
    for header in [None, "," + "".join(sides)[:-1]] if sides[0] else [None, "a,b,c"]:
        text = table(header, sides, rows)
        labels = True if sides[0] == "0.1," and header is None else None
        assert_array_equal(
            files.read_matrix(saved(text), labels=labels).values, expected if lower else expected.T, text
        )


@pytest.mark.parametrize("word", ["NA", "nan", "N/A", "#N/A", "NULL", "None", ".", "-", "?", " "])
def test_spellings_of_unknown(saved, word):
    text = table(rows=[ROWS[0] + word, ROWS[1], word + ROWS[2]])
    assert_array_equal(files.read_matrix(saved(text)).values, FULL)
    assert files.read_matrix(saved(text), exact=True).values[0, 2] is None


def test_space_separated_and_smallest(saved):
    assert_array_equal(files.read_matrix(saved(" 1   0.5 nan\n0.5 2 -0.25 \nnan -0.25 1.5\n")).values, FULL)
    assert files.read_matrix(saved("Pilot; draft\n2,1\n1,2\n")).values.tolist() == [[2, 1], [1, 2]]
    assert files.read_matrix(saved("1,25\n0,5;1,5\n")).values[1].tolist() == [0.5, 1.5]
    assert files.read_matrix(saved("4\n")).values.tolist() == [[4]]
    assert files.read_matrix(saved("a\n4\n")).labels == ("a",)
    assert files.read_matrix(saved(",a\na,4\n")).labels == ("a",)
    assert files.read_matrix(saved("Title\n\n2,1\n1,2\n")).values.tolist() == [[2, 1], [1, 2]]


def test_exact_text_is_not_rounded(saved):
    digits = "0." + "123456789" * 600
    values = files.read_matrix(saved(f"1e-400,-4/5\n{digits},0.1\n"), exact=True).values
    repeating = Fraction(123456789, 10**9 - 1) * (1 - Fraction(1, 10**5400))
    assert values.tolist() == [[Fraction(1, 10**400), Fraction(-4, 5)], [repeating, Fraction(1, 10)]]
    assert files.read_matrix(saved(files.matrix_text(values)), exact=True).values.tolist() == values.tolist()


def test_columns_in_another_order_or_case(saved):
    matrix = files.read_matrix(saved(",C,B,A\na,,0.5,1\nb,-0.25,2,0.5\nc,1.5,-0.25,\n"))
    assert_array_equal(matrix.values, FULL)
    assert matrix.column_labels == ("A", "B", "C")


def test_a_last_column_of_words(saved):
    for text in ("b,a,\n1,2,a\n3,1,b\n", ",a,b,note\na,2,1,seen\nb,1,3,\n"):
        matrix = files.read_matrix(saved(text))
        assert (matrix.values.tolist(), matrix.labels) == ([[2, 1], [1, 3]], ("a", "b"))


def test_an_unknown_first_variance_is_not_taken_for_a_corner(saved):
    for text in (",0.5\n0.5,1\n", "NA,1,2\n1,5,1\n2,1,5\n", ",0.5,\n0.5,1,0.5\n,0.5,1\n"):
        matrix = files.read_matrix(saved(text))
        assert matrix.labels is None and np.isnan(matrix.values[0, 0])


def test_the_option_settles_doubt(saved):
    doubtful = saved(",0.5,0.2\n0.5,1,0.3\n0.2,0.3,1\n")
    with pytest.raises(InputError, match=r"unknown diagonal.*--labels"):
        files.read_matrix(doubtful)
    assert files.read_matrix(doubtful, labels=True).labels == ("0.5", "0.2")
    assert files.read_matrix(doubtful, labels=False).values.shape == (3, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (",,\n\n", "empty"),
        (",a,b\n", "no rows of numbers"),
        ("1,0.5\n0.5,1\n0.2,0.3\n", "3 rows and 2 columns.*--labels"),
        ("1,2\n3,4\n5,6\n", "not square"),
        ("a,b,c\n1,0.5,0\n0.5,1,0\n", "2 rows and 3 columns"),
        ("a,1,2\nb,3,4\nc,4,6\n", "not square"),
        ("a,1\nb,0.5,1\nc,0.2,0.5\n", "must be the same variables"),
        (",a,b\na,1,0\nb,0,1\nTotal,1,1\n", "not square.*Total"),
        (",a,b\na,1,0\nc,0,1\n", "row 3 is labelled 'c' but its column 'b'"),
        ("1,0,seen\n0,1,\n", "row 1, column 3: 'seen'"),
        ("1,0\nPilot,\nstudy,\n0,1\n", "not square.*row 2, column 1: 'Pilot'"),
        ("1,0.5\n0.5,one\n", "row 2, column 2: 'one' is not a number"),
        ("1,0.5\nhalf,1\n", "row 2, column 1: 'half'"),
        ("1,half\n0.5,1\n", "row 1, column 2: 'half'"),
        ("one,0.5\n0.5,1\n", "row 1, column 1: 'one'"),
        ("1,0,0\n0,1,0\nx,0,1\n", "row 3, column 1: 'x'"),
        (",a,b\na,1,#DIV/0!\nb,0,1\n", "row 2, column 'b'.*spreadsheet error"),
        ("1,inf\n0,1\n", "infinite"),
        ("1,1/0\n0,1\n", "divides by zero"),
        ("1,1_0\n0,1\n", "not a number"),
        ("1,2²\n0,1\n", "not a number"),
        ("1,__import__('os')\n0,1\n", "not a number"),
        ("1;1,234\n1,234;9\n", "decimal mark or a thousands mark"),
        ('1,"0.5\n0.5,1\n', "row 1 has a quotation mark"),
        ("1,0.5\n0.5,1\0\n", "row 2 holds a NUL"),
        (b"1,0\n\x81,1\n", "not text in UTF-8, UTF-16 or Windows-1252"),
    ],
)
@pytest.mark.parametrize("exact", [False, True])
def test_refusals_name_the_file_and_the_cause(saved, text, message, exact):
    with pytest.raises(InputError, match=rf"table\.csv: .*{message}"):
        files.read_matrix(saved(text), exact=exact)


def test_numbers_beyond_the_limits(saved):
    with pytest.raises(InputError, match="too large"):
        files.read_matrix(saved("1e999\n"))
    with pytest.raises(InputError, match="exponent"):
        files.read_matrix(saved("1e999999999999\n"), exact=True)
    with pytest.raises(InputError, match="longer than"):
        files.read_matrix(saved("1" * 200_000), exact=True)
    with pytest.raises(InputError, match="cells"):
        files.read_matrix(saved("1\n" * 20_000 + "1," * 20_000))


def test_arrays(tmp_path):
    path = tmp_path / "partial.NPY"
    files.write_matrix(path, FULL / 10)
    assert_array_equal(files.read_matrix(path).values, FULL / 10)
    assert files.read_matrix(path, exact=True).values[0].tolist() == [Fraction(1, 10), Fraction(1, 20), None]
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(InputError, match=r"not a \.npy"):
        files.read_matrix(path)
    for array in (np.array([[None]]), np.eye(2) * 1j, np.ones(3), np.ones((2, 3)), np.array([[np.inf]])):
        np.save(tmp_path / "bad.npy", array)
        with pytest.raises(InputError):
            files.read_matrix(tmp_path / "bad.npy")


def test_what_is_not_a_table(saved, tmp_path):
    for path, message in [
        (tmp_path / "absent.csv", "cannot read"),
        (tmp_path, "folder"),
        (saved("1", "old.xls"), "save the table as"),
        (saved("1", "fake.xlsx"), "not a readable"),
        (saved({"a": [[1]], "b": [[2]]}), "2 visible sheets"),
        (saved({"a": [[1, "=A1/2"], [0.5, 1]]}, "formula"), "row 1 has a formula"),
    ]:
        with pytest.raises(InputError, match=message):
            files.read_matrix(path)


def test_the_sheet_with_the_numbers_is_read(saved):
    matrix = files.read_matrix(saved({"About": [["Made by hand"]], "Data": [[], [None, 2, 1], [None, 1, 2]]}))
    assert matrix.values.tolist() == [[2, 1], [1, 2]]
    assert matrix.notes == ("read the sheet 'Data'",)


def test_a_small_file_needs_no_heavy_library(saved):
    script = (
        "import sys; from workbench import files; files.matrix_text(files.read_matrix(sys.argv[1]).values);"
        "print(*{'sympy', 'matplotlib', 'pandas', 'mpmath', 'scipy', 'pydantic_core'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, saved(table())], text=True).strip() == ""
