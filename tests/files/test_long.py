from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tests.files.forms import FORMS
from workbench import InputError, files

CLEAN = "id,sex,age,bmd\n007,male,11.2,0.719\n007,male,12.25,\n7,female,-1,1.234\n"
EXPECTED = [[11.2, 0.719], [12.25, np.nan], [-1, 1.234]]


def read(path, **names):
    return files.read_long(path, **{"id": "id", "time": "age", "value": "bmd"} | names)


def column(times=None, values=None):
    count = len(times or values)
    rows = zip(times or range(count), values or range(count), strict=True)
    return "id\tage\tbmd\n" + "".join(f"a\t{time}\t{value}\n" for time, value in rows)


@pytest.mark.parametrize(
    "text",
    [form(CLEAN) for form in FORMS.values()]
    + [
        CLEAN.replace("id,sex,age,bmd", " ID ,Sex,AGE,Bmd "),
        "Who,,What,\n" + CLEAN,
        "# " + CLEAN,
        CLEAN + "Total,,22.45,1.953\n",
        CLEAN.replace("12.25,", "12.25"),
        '"id" "sex" "age" "bmd"\n"1" "007" "male" 11.2 0.719\n'
        '"2" "007" "male" 12.25 NA\n"5" "7" "female" -1 1.234\n',
        'id,sex,age,bmd,note\n007,male,11.2,0.719,"a;b\nc"\n007,male,12.25,,x;y\n7,female,-1,1.234,x;y\n',
    ],
)
def test_forms_give_the_clean_result(saved, text):
    frame = read(saved(text), by="sex").frame
    assert frame["id"].tolist() == ["007", "007", "7"]
    assert frame["sex"].tolist() == ["male", "male", "female"]
    assert_array_equal(frame[["age", "bmd"]], EXPECTED)


def test_rows_keep_the_files_numbers_and_skips_are_reported(saved):
    table = read(saved("Bones\n\n" + CLEAN.replace("\n7,", "\n\n7,") + "Total,,1,1\n"))
    assert table.frame.index.tolist() == [4, 5, 7]
    assert table.notes == (
        "skipped row 1 above the table ('Bones')",
        "skipped row 8 below the table ('Total')",
    )


def test_workbook(saved):
    rows = [
        ["Bones"],
        [],
        ["id", "age", "bmd"],
        [1, datetime(2024, 2, 28), 0.1],
        [1, datetime(2024, 3, 1, 12), None],
    ]
    table = read(saved({"Data": rows}))
    assert table.frame["id"].tolist() == ["1", "1"]
    assert_array_equal(table.frame[["age", "bmd"]], [[0, 0.1], [2.5, np.nan]])


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-03-02", "NA", "2024-02-28"],
        ["2024/03/02", "", "2024/02/28"],
        ["02/03/2024", "", "28/02/2024"],
        ["3/2/2024", "", "2/28/2024"],
        ["3/2/24", "", "2/28/24"],
        ["02.03.2024", "", "28.02.2024"],
        ["2 Mar 2024", "", "28 Feb 2024"],
        ["02-MAR-24", "", "28-FEB-24"],
        ["March 2, 2024", "", "February 28, 2024"],
        ["2024-03-02T01:00+01:00", "", "2024-02-28T00:00Z"],
    ],
)
def test_dates_become_days(saved, dates):
    table = read(saved(column(dates)))
    assert_array_equal(table.frame["age"], [3, np.nan, 0])
    assert table.origin == "2024-02-28"


def test_times_of_day_become_hours(saved):
    assert read(saved(column(["9:30", "13:15:36"]))).frame["age"].tolist() == pytest.approx([9.5, 13.26])


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1\u00a0234,5", "2 000"], [1234.5, 2000]),
        (["1'234.5", "1,234,567"], [1234.5, 1234567]),
        (["0,719", "1,234", "1,5E-3"], [0.719, 1.234, 0.0015]),
        (["１２．５", "+.5", "5.", "1/4"], [12.5, 0.5, 5, 0.25]),
        (["-999", "-900", "-400"], [-999, -900, -400]),
    ],
)
@pytest.mark.parametrize("copies", [1, 10_000])
def test_spellings_of_numbers(saved, texts, numbers, copies):
    assert read(saved(column(values=texts * copies))).frame["bmd"].tolist() == numbers * copies


def test_whole_number_ids_lose_their_point(saved):
    assert read(saved("id,age,bmd\n1.0,1,1\n1,2,1\n")).frame["id"].tolist() == ["1", "1"]
    assert read(saved("id,age,bmd\n1.10,1,1\n1.1,2,1\n")).frame["id"].tolist() == ["1.10", "1.1"]


def test_names(saved):
    text = "id,age,bmd,g\nNA,1,1,female\né,1,1,Female\ne\u0301,1,1,AA\n,1,1,Aa\nb,1,1,None\nB,1,1,\n"
    table = read(saved(text), by="g")
    assert table.frame["id"].astype(object).fillna("-").tolist() == ["NA", "é", "é", "-", "b", "B"]
    assert table.frame["g"].astype(object).fillna("-").tolist() == [
        "female",
        "female",
        "AA",
        "Aa",
        "None",
        "-",
    ]
    assert len(table.notes) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Bones\nid,years,bmd\n1,2,3\n", "no column 'age'; the columns are 'id', 'years', 'bmd'"),
        ("id,age,age,bmd\n1,2,3,4\n", "2 columns are called 'age'"),
        ("id,age,bmd\n", "no rows of data"),
        ("id,age,bmd\n,years,g/cm2\n1,2,3\n", "row 2, column 'age'.*units"),
        ("id,age,bmd\n1,2,3\n\n1,3,low\n", "row 4, column 'bmd': 'low' is not a number"),
        ("id,age,bmd\n1,2,3\n1,3,0,5\n", "row 3 has 4 cells"),
        ("id,age,bmd\n1,2,0,7\n1,3,0,5\n", "row 2 has 4 cells"),
        (column(["01/02/2024", "03/04/2024"]), "day or the month first"),
        (column(["13/02/2024", "02/13/2024"]), "row 3.*not a date"),
        (column(["2024-02-01", "2024-02-30"]), "row 3.*not a date"),
        (column(["2024-02-01", "17"]), "row 3.*not a date"),
        (column(["17", "2024-02-01"]), "row 3.*not a number"),
        (column(values=["1,234", "7"]), "row 2.*thousands mark"),
        (column(values=["1.234", "0.5", "0,5"]), "mixes both"),
        (column(values=["1,2,3"]), "'1,2,3' is not a number"),
        (column(values=["(1.5)"]), "minus sign"),
        (column(values=["0.7", "-999", "0.9"]), "row 3.*code for a missing value"),
    ],
)
def test_refusals(saved, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


@pytest.mark.parametrize(
    "text", ["1_0", "inf", "-Infinity", "1e999", "0x10", "TRUE", "1 2", "1.5d3", "1e", "--1"]
)
def test_a_large_file_is_read_as_strictly_as_a_small_one(saved, text):
    for count in (1, 12_000):
        with pytest.raises(InputError, match=f"row {count + 2}, column 'bmd'"):
            read(saved(column(values=["1.5"] * count + [text])))


def test_real_file_agrees_with_pandas(shared):
    path = shared / "data" / "spnbmd.csv"
    frame = files.read_long(path, id="idnum", time="age", value="spnbmd", by="sex").frame
    expected = pd.read_csv(path, dtype={"idnum": str})
    assert all(frame[name].tolist() == expected[name].tolist() for name in frame)
