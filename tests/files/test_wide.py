import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.files.forms import FORMS
from workbench import InputError, files

ROWS = ["1.5,-2,3,0.25", ",1,-4,2", "7,0.5,1,"]
VALUES = np.array([[1.5, -2, 3, 0.25], [np.nan, 1, -4, 2], [7, 0.5, 1, np.nan]])


def table(header, before=("", "", ""), after=("", "", "")):
    return header + "\n" + "".join(a + row + b + "\n" for a, row, b in zip(before, ROWS, after, strict=True))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (table("0,0.5,2,7"), None),
        (table("t0,t0.5,T2,t7"), None),
        (table("0 days,0.5 day,2 days,7 days"), None),
        (table(",0,0.5,2,7", ["1,", "2,", "3,"]), ("1", "2", "3")),
        (table("Subject,0,0.5,2,7", ["a,", "b,", "c,"]), ("a", "b", "c")),
        (table("0,0.5,2,7,ID", after=[",4", ",5", ",6"]), ("4", "5", "6")),
        (table("sex,0,0.5,2,7,note", ["m,", "m,", "f,"], [",", ",late", ","]), None),
        (table("0,0.5,2,7", ["a,", "b,", "c,"]), ("a", "b", "c")),
        ("Early,,Late,\n" + table("0,0.5,2,7"), None),
        ("Early,Early,Late,Late\n" + table("0,0.5,2,7"), None),
        (table("id,0,0.5,2,7", ["a,", "b,", "c,"]) + "Total,8.5,-0.5,0,2.25\n", ("a", "b", "c")),
    ],
)
def test_every_layout_in_every_form(saved, text, ids):
    for name, form in FORMS.items():
        wide = files.read_wide(saved(form(text)))
        assert_array_equal(wide.values, VALUES, name)
        assert (wide.times.tolist(), wide.ids) == ([0, 0.5, 2, 7], ids), name


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("7,2,0.5,0", [7, 2, 0.5, 0]),
        ("3,1,4,2", [3, 1, 4, 2]),
        ("day-1,day-2,day-3,day-5", [1, 2, 3, 5]),
        ("day -1,day 0,day 3,day 5", [-1, 0, 3, 5]),
        ("2024-02-28,2024-02-29,2024-03-01,2024-03-09", [0, 1, 2, 10]),
        ("0:00,0:30,1:00,12:15", [0, 0.5, 1, 12.25]),
        ("spring,summer,autumn,winter", None),
    ],
)
def test_headers(saved, header, times):
    wide = files.read_wide(saved(table(header)))
    assert_array_equal(wide.values, VALUES[:, np.argsort(times or range(4))])
    assert (wide.times if times is None else wide.times.tolist()) == (times and sorted(times))


def test_named_columns(saved):
    text = table("No,Sex,1,2,3,4", ["5,m,", "6,f,", "5,m,"])
    wide = files.read_wide(saved(text), id="no", by="sex")
    assert (wide.ids, wide.groups) == (("5", "6", "5"), ("m", "f", "m"))
    assert_array_equal(wide.values, VALUES)


def test_a_curve_is_never_taken_for_the_header(saved, tmp_path):
    rising = np.random.default_rng(0).exponential(size=(20, 8)).cumsum(axis=1)
    for curves in (VALUES, rising):
        np.savetxt(tmp_path / "curves.csv", curves, delimiter=",")
        with pytest.raises(InputError, match="--no-header"):
            files.read_wide(tmp_path / "curves.csv")
        assert_array_equal(files.read_wide(tmp_path / "curves.csv", header=False).values, curves)
        assert_array_equal(files.read_wide(tmp_path / "curves.csv", header=True).times, np.sort(curves[0]))


def test_arrays_and_workbooks(saved, tmp_path):
    np.save(tmp_path / "curves.npy", VALUES)
    assert_array_equal(files.read_wide(tmp_path / "curves.npy").values, VALUES)
    rows = [[None if np.isnan(value) else value for value in row] for row in VALUES.tolist()]
    wide = files.read_wide(saved({"Curves": [["Title"], [1, 2, 3, 5], *rows]}))
    assert_array_equal(wide.values, VALUES)
    assert wide.times.tolist() == [1, 2, 3, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3\n", "no rows of data"),
        (table("t1,t2,t2,t3"), "time 2 more than once"),
        (table("1,2,2,3"), "distinct times"),
        (table("1,2,,4"), "column 3 has numbers but no time"),
        (table("1,2,three,4"), "'three'.*not a time"),
        (table("NA,2,3,4"), "'NA'.*not a time"),
        (table("a,0.3,0.1,0.9,0.5", ["b,", "c,", "d,"]), "--no-header"),
        (table("3M,6M,9M,1Y"), "'1Y'.*not a time"),
        (table("1,2,3,4") + "1,2,x,4\n", "row 5, column '3': 'x' is not a number"),
        (table("1,2,3,4") + "x,2,3,4\n", "row 5, column '1': 'x' is not a number"),
        (table("1,2,3,4") + "1,2,3,4,5\n", "row 5 has 5 cells"),
        ("id,time,value\n1,0,2\n1,1,3\n2,0,1\n2,1,5\n", "long table"),
    ],
)
def test_refusals(saved, text, message):
    with pytest.raises(InputError, match=message):
        files.read_wide(saved(text))


def test_real_files_agree_with_numpy(shared):
    for path in sorted((shared / "data").glob("*_wide.csv")):
        wide, expected = files.read_wide(path), np.genfromtxt(path, delimiter=",")
        assert_array_equal(np.vstack([wide.times, wide.values]), expected)
        assert wide.notes == ()


CURVES = [[5.1, 5.9, 6.3], [4.2, 4.4, 5.8], [6.6, 7.2, 7.1], [5.5, 5.1, 6.9]]


def with_covariate(heading, column, place):
    rows = [["morning", "noon", "evening"], *CURVES]
    rows = [[*row[:place], cell, *row[place:]] for row, cell in zip(rows, [heading, *column], strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize("heading", ["Age at entry", "AgeYears", "dose_mg_kg", "Baseline BMI"])
def test_a_covariate_is_known_by_the_start_of_its_heading(saved, heading, place):
    wide = files.read_wide(saved(with_covariate(heading, [5.5, 4.5, 6.5, 5.5], place)))
    assert_array_equal(wide.values, CURVES)
    assert any(heading in note for note in wide.notes)


@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize("column", [[0.81, 1.12, 0.95, 0.7], [6, 3, 5, 7], [61.5, 80.2, 74.9, 58.1]])
def test_an_unknown_covariate_is_refused_by_its_numbers(saved, column, place):
    with pytest.raises(InputError, match="'marker' is unlike the others"):
        files.read_wide(saved(with_covariate("marker", column, place)))


def test_steep_curves_and_a_word_shared_by_the_headings_are_no_covariates(saved):
    rows = "".join(f"{a},{b + 10},{c + 20}\n" for a, b, c in CURVES)
    assert files.read_wide(saved("bmi child,bmi youth,bmi adult\n" + rows)).values.shape == (4, 3)


@pytest.mark.parametrize(
    "tail",
    [
        "Mean,5.35,5.65,6.53\nLower CI,3.8,3.7,5.6\nUpper CI,6.9,7.6,7.5\n%RSD,18.6,21.2,9.1\np-value,,0.3,0.02",
        "AVERAGE,5.35,5.65,6.53\nSTDEV.P,.86,1.04,.5",
        "Geometric mean,5.28,5.56,6.5",
        "Ø,5.35,5.65,6.53",
        "合計,21.4,22.6,26.1",
    ],
)
def test_further_statistics_are_not_subjects(saved, tail):
    rows = "".join(f"s{k},{a},{b},{c}\n" for k, (a, b, c) in enumerate(CURVES))
    assert_array_equal(files.read_wide(saved("id,w1,w2,w3\n" + rows + tail)).values, CURVES)
