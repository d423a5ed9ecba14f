"""Each way of writing times gives the same numbers in a wide file, in a long one and in Python."""

import datetime

import numpy as np
import pytest
from numpy.testing import assert_allclose

from workbench import InputError, files
from workbench.times import heading_times, read_times


def wide(texts):
    return "id," + ",".join(texts) + "\na,5.1,5.9,6.3\nb,4.2,4.4,5.8\n"


def long(texts):
    return "id,t,y\n" + "".join(f"{name},{text},1.5\n" for name in "abcd" for text in texts)


@pytest.mark.parametrize(
    ("written", "times"),
    [
        ("Jan 2023|Feb 2023|Mar 2023", [0, 31, 59]),
        ("Nov-23|Dec-23|Jan-24", [0, 30, 61]),
        ("Q3 23|Q4 23|Q1 24", [0, 92, 184]),
        ("30JAN2024|31JAN2024|02FEB2024", [0, 1, 3]),
        ("20240130|20240131|20240202", [0, 1, 3]),
        ("d20240130|d20240131|d20240202", [0, 1, 3]),
        ("X2024.01.30|X2024.01.31|X2024.02.02", [0, 1, 3]),
        ("24-01-15|24-01-31|24-02-02", [0, 16, 18]),
        ("2024_01|2024_02|2024_03", [0, 31, 60]),
        ("2010-11|2011-12|2012-13", [2010, 2011, 2012]),
        ("1999 [YR1999]|2000 [YR2000]|2005 [YR2005]", [1999, 2000, 2005]),
        ("11am|12pm|1pm", [11, 12, 13]),
        ("2024-03-30T12:00+01:00|2024-03-31T12:00+02:00|2024-04-01T12:00+02:00", [0, 23 / 24, 47 / 24]),
        ("T-30|T-10|T-5", [-30, -10, -5]),
        ("Baseline|Week 4|Week 12", [0, 4, 12]),
        ("cd4_0|cd4_6|cd4_24", [0, 6, 24]),
        ("1st|2nd|5th", [1, 2, 5]),
    ],
)
def test_times_are_read_alike_everywhere(saved, written, times):
    texts = written.split("|")
    assert_allclose(files.read_wide(saved(wide(texts))).times, times)
    assert_allclose(files.read_long(saved(long(texts)), id="id", time="t", value="y").frame["t"], times * 4)
    assert_allclose(heading_times(["id", *texts]).values, [np.nan, *times])
    assert_allclose(read_times([*texts, None]).values, [*times, np.nan])


@pytest.mark.parametrize(
    "written",
    [
        "FY98|FY99|FY00",
        "0830|0900|0930",
        "30 min|1 h|2 h",
        "pre|1 h|2 h",
        "week 1|week 2|final",
        "2019|2020|2021*",
    ],
)
def test_doubtful_times_are_refused_everywhere(saved, written):
    texts = written.split("|")
    for read in (
        lambda: files.read_wide(saved(wide(texts))),
        lambda: files.read_long(saved(long(texts)), id="id", time="t", value="y"),
        lambda: heading_times(["id", *texts]),
        lambda: read_times(texts),
    ):
        with pytest.raises(InputError):
            read()


def test_python_numbers_are_dates_only_where_their_steps_would_be_false():
    assert read_times([20240131, 20240201]).values.tolist() == [0, 1]
    assert read_times([202312, 202401]).values.tolist() == [0, 31]
    assert read_times([200001, 200002, 200003]).values.tolist() == [200001, 200002, 200003]
    assert read_times([datetime.time(9, 30), datetime.time(11)]).values.tolist() == [9.5, 11]


def test_the_other_columns_of_a_long_frame_are_not_refused_as_times():
    assert np.isnan(heading_times(["age", "bmd", "d1", "d2", "d3", "w1"]).values[[0, 1, 5]]).all()


def test_dates_without_a_year_are_read_unless_other_tables_may_follow(saved):
    texts = ["12/30", "12/31", "1/2"]
    assert_allclose(
        files.read_long(saved(long(texts)), id="id", time="t", value="y").frame["t"], [0, 1, 3] * 4
    )
    assert_allclose(heading_times(texts).values, [0, 1, 3])
    with pytest.raises(InputError, match="without a year"):
        read_times(texts)
