"""Rows and columns that are not measurements, sheets of workbooks, and large tables."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from workbench import InputError, files
from workbench.files.formats import bulk

BODY = "id,1,2,3|a,1,5,3|b,2,3,4|c,3,4,8"
VALUES = [[1, 5, 3], [2, 3, 4], [3, 4, 8]]


def wide(saved, text, **options):
    return files.read_wide(saved(text.replace("|", "\n")), **options)


def long(saved, text):
    return files.read_long(saved(text.replace("|", "\n")), id="id", time="t", value="y").frame


@pytest.mark.parametrize(
    "text",
    [
        BODY + "|Mean,2,4,5|SD,1,1,2.65",
        BODY + "|N,3,3,3|Min,1,3,3|Max,3,5,8",
        BODY + "|SD,1,1,2.65",
        BODY + "|Median,2,4,4|Std. Dev.,1,1,2.65|25%,1,3,3|IQR,1,1,2",
        BODY + "|Mean (SD),2 (1),4 (1),5 (2.6)",
        BODY + "|,2,4,5",
        BODY + "|Mean,2,4,5|Source: a pilot, 2024",
        BODY + "|* one visit was late",
        BODY.replace("|c", "|Group A mean,1.5,4,3.5|SE,.5,1,.5|c"),
        BODY.replace("|a", "|Total,6,12,15|a"),
        BODY.replace("|c", "|id,1,2,3|c"),
        "1,2,3|1,5,3|2,3,4|3,4,8|Mean,4,5",
        "patient,pre,mid,post|101,1,5,3|102,2,3,4|103,3,4,8",
        "Patient No.,age,sex,pre,mid,post,mean|7,61,0,1,5,3,3|3,45,1,2,3,4,3|9,52,1,3,4,8,5",
        "Volunteer,iq,pre,mid,post|11,100,1,5,3|12,95,2,3,4|14,120,3,4,8",
        "Tier,spring,summer,autumn|101,1,5,3|102,2,3,4|103,3,4,8",
        "id,10-14,15-19,20-24|a,1,5,3|b,2,3,4|c,3,4,8",
        BODY + "|Preliminary",
        BODY + "|μ,2,4,5|σ,1,1,2.65",
        "subjectID,pre,mid,post|7,1,5,3|3,2,3,4|9,3,4,8",
        "id,age,CD4,t1,t2,t3,Total|1,61,500,1,5,3,9|2,45,410,2,3,4,9|3,52,380,3,4,8,15",
        "id,baseline,week 1,week 2|a,1,5,3|b,2,3,4|c,3,4,8",
        "id,t-2,t-1,t|a,1,5,3|b,2,3,4|c,3,4,8",
    ],
)
def test_only_the_measurements_are_read(saved, text):
    table = wide(saved, text)
    assert_array_equal(table.values, VALUES)
    assert table.notes


@pytest.mark.parametrize("name", ["SD", "Max", "N", "SE", "Meanwell"])
def test_a_subject_may_be_called_like_a_statistic(saved, name):
    assert wide(saved, f"{BODY}|{name},7,2,6").ids == ("a", "b", "c", name)


def test_average_may_be_a_category(saved):
    rows = [f"{grade},{k},{k},5,3" for k, grade in enumerate(["Good", "Average"] * 3)]
    assert len(wide(saved, "|".join(["grade,id,1,2,3", *rows])).values) == 6
    assert len(long(saved, "grade,id,t,y|Good,a,1,2|Average,b,1,3")) == 2


def test_a_column_that_counts_the_rows(saved):
    rows = "|".join(f"{k + 1},{k % 2}.5,{k % 3},4" for k in range(6))
    assert wide(saved, "Tier,spring,summer,autumn|" + rows).ids == tuple("123456")
    assert wide(saved, rows, header=False).ids == tuple("123456")
    with pytest.raises(InputError, match="--id"):
        wide(saved, "0,1,2,3|" + rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Tier,spring,summer,autumn|4711,1,5,3|815,2,3,4|1234,3,4,8", "'Tier' is unlike the others.*--id"),
        ("id,sbp1,sbp2,dbp1,dbp2|a,1,2,3,4", "'dbp1'.*not a time"),
        ("id,wek1,week2,week3|a,1,2,3", "'wek1'.*not a time"),
        (BODY + "|Dow Jones Average,1,2,3", "a subject or a summary"),
        ("time,s1,s2,s3|0,1,5,3|0.5,2,3,4", "transpose"),
        ("id;1;2|a;950;1.020|b;875;1.310", "thousands mark"),
    ],
)
def test_doubtful_columns_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        wide(saved, text)


@pytest.mark.parametrize(
    "ending",
    ["Mean,1,2.5|Mean,2,4|SD,1,0.7", "b,Mean,3", "Total,,9", "Source: pilot", "Note. Ages in years, rounded"],
)
def test_summaries_and_footnotes_of_a_long_table(saved, ending):
    assert long(saved, "id,t,y|a,1,2|a,2,4|b,1,3|" + ending)["y"].tolist() == [2, 4, 3]


def test_points_as_thousands_marks(saved):
    with pytest.raises(InputError, match=r"row 3.*'1\.020'.*thousands mark"):
        long(saved, "id;t;y|a;1;950|a;2;1.020")
    assert long(saved, "id;t;y|a;0,5;950|a;2;1.020")["y"].tolist() == [950, 1020]
    assert long(saved, "id;t;y|a;1;1.250.000|a;2;1.020")["y"].tolist() == [1_250_000, 1020]
    assert long(saved, "id;t;y|a;100;2.950|a;200;1.020")["y"].tolist() == [2.95, 1.02]
    assert long(saved, "id;t;y|a;10;95%|a;20;7,5 %")["y"].tolist() == [0.95, 0.075]


def test_cells_that_pandas_merges(tmp_path):
    path = tmp_path / "book.xlsx"
    frame = pd.DataFrame(
        {"g": list("xxxxyy"), "id": list("aabbcc"), "t": [1, 2] * 3, "y": [1.5, 2, 3, 4, 5, 7]}
    )
    frame.set_index(["g", "id", "t"]).to_excel(path)
    read = files.read_long(path, id="id", time="t", value="y", by="g").frame
    assert all(read[name].tolist() == frame[name].tolist() for name in frame)
    for values in ("y", ["y"]):
        frame.pivot(index=["g", "id"], columns="t", values=values).to_excel(path)
        table = files.read_wide(path, by="g")
        assert (table.ids, table.groups, table.times.tolist()) == (tuple("abc"), tuple("xxy"), [1, 2])
        assert table.values.tolist() == [[1.5, 2], [3, 4], [5, 7]]
    labels = pd.MultiIndex.from_arrays([list("xxy"), list("abc")])
    pd.DataFrame(np.eye(3) + 1, labels, labels).to_excel(path)
    matrix = files.read_matrix(path)
    assert (matrix.labels, matrix.values.tolist()) == (tuple("abc"), (np.eye(3) + 1).tolist())


def test_a_sheet_is_chosen_by_name_or_number(saved):
    path = saved({"First": [[1]], "2024": [[2]], "Last": [[3]]})
    assert [files.read_matrix(path, sheet=sheet).values[0, 0] for sheet in ("last", "2024", "1", 2)] == [
        3,
        2,
        1,
        2,
    ]
    for file, sheet, message in [
        (path, None, "--sheet"),
        (path, "x", "'First', '2024'"),
        (saved("1"), "x", "only an"),
    ]:
        with pytest.raises(InputError, match=message):
            files.read_matrix(file, sheet=sheet)


def large_rows():
    values = np.random.default_rng(0).normal(size=(150, 150)) * 10.0 ** np.arange(-75, 75)
    values[::7, 20:23] = np.nan
    rows = [[f"s{i}", *map(repr, row)] for i, row in enumerate(values.tolist())]
    return [["id", *map(str, range(150))], *rows], values


@pytest.mark.parametrize(
    ("separator", "missing"), [(",", ""), ("\t", "NA"), (";", "nan"), (" ", "NA"), (",", "?")]
)
def test_a_large_table_is_read_bit_for_bit(saved, separator, missing):
    rows, values = large_rows()
    lines = [separator.join(row).replace("nan", missing) for row in rows]
    assert bulk.parse_block(lines, separator, bulk.TEXT_COLUMNS).parsed.sum() > 100
    text = "\n".join(["Title", *lines[:99], lines[0], *lines[99:], "Mean" + lines[5][2:], "Note: made up"])
    table = files.read_wide(saved(text))
    assert_array_equal(table.values, values)
    assert table.ids == tuple(row[0] for row in rows[1:]) and table.times.tolist() == list(range(150))
    assert_array_equal(files.read_matrix(saved("\n".join(lines))).values, values)


@pytest.mark.parametrize(
    "text", ["true", "false", "Infinity", "1e999", "9" * 400, "[1]", "1_0", "1 2", "x", "NA5", "5NA", "Nb"]
)
def test_a_bad_cell_in_a_large_table_is_named(saved, text):
    rows, _ = large_rows()
    rows[90][51] = text
    with pytest.raises(InputError, match="row 91, column '50'"):
        files.read_wide(saved("\n".join(map(",".join, rows))))


def test_names_far_inside_a_large_table_keep_their_spelling(saved):
    rows, values = large_rows()
    names = [f"1.{k}0" for k in range(150)]
    for row, name in zip(rows, ["id", *names], strict=True):
        row[:1] = ["age", "dose", "site", "arm", name] if name == "id" else ["1", "2", "3", "4", name]
    table = files.read_wide(saved("\n".join(map(",".join, rows))))
    assert table.ids == tuple(names)
    assert_array_equal(table.values, values)


def test_covariates(saved):
    path = saved("id;Dose;sex;t;y\na;0,5;Male;1;2\nb;NA;male;1;3\nc;2;NA;1;4\n")
    frame = files.read_long(path, id="id", time="t", value="y", covariates=["dose", "sex"]).frame
    assert_array_equal(frame["dose"], [0.5, np.nan, 2])
    assert frame["sex"].cat.codes.tolist() == [0, 0, -1]
    table = wide(saved, "id,x1,sex,t1,t2|a,0.5,m,1,2|b,,f,3,4", covariates=["x1", "sex"])
    assert_array_equal(table.covariates["x1"], [0.5, np.nan])
    assert (table.covariates["sex"].tolist(), table.values.tolist()) == (["m", "f"], [[1, 2], [3, 4]])


@pytest.mark.parametrize("missing", ["", "NA"])
@pytest.mark.parametrize("share", [0.002, 0.3, 0.95])
def test_scattered_blanks_stay_in_their_places(saved, missing, share):
    rows, values = large_rows()
    for i, j in np.argwhere(np.random.default_rng(1).random(values.shape) < share):
        rows[i + 1][j + 1], values[i, j] = "nan", np.nan
    rows[40][70], values[39, 69] = ".5", 0.5  # No JSON, so its row leaves the batch.
    lines = [",".join(row).replace("nan", missing) for row in rows]
    assert bulk.parse_block(lines, ",", bulk.TEXT_COLUMNS).parsed.sum() > 140
    assert_array_equal(files.read_wide(saved("\n".join(lines))).values, values)


def test_a_long_row_with_blanks_does_not_make_up_for_a_short_one(saved):
    rows, _ = large_rows()
    rows[90][10:10], rows[91][10:13] = [""], ["", ""]
    with pytest.raises(InputError, match="row 91 has 152 cells"):
        files.read_wide(saved("\n".join(map(",".join, rows))))
