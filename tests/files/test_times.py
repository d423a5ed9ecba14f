"""Times in every spelling give the same numbers in a long table and in the header of a wide one."""

from datetime import date, datetime, time, timedelta
from random import Random

import openpyxl
import pytest

from workbench import InputError, files


def long_times(saved, texts):
    rows = "".join(f"a\t{text}\t0.5\n" for text in texts)
    return files.read_long(saved("id\tt\ty\n" + rows), id="id", time="t", value="y").frame["t"].tolist()


def wide_times(saved, texts):
    """The time of each heading, in the order of the file."""
    places = "\t".join(map(str, range(len(texts))))
    table = files.read_wide(saved("\t".join(["id", *texts]) + f"\na\t{places}\nb\t{places}\n"))
    return table.times[table.values[0].argsort()].tolist()


MONTHS, DAYS = [0, 30, 61], [0, 1, 21]


@pytest.mark.parametrize("read", [long_times, wide_times])
@pytest.mark.parametrize(
    ("texts", "times"),
    [
        ("11/2023|12/2023|01/2024", MONTHS),
        ("11/2023|12/2023|1/2024", MONTHS),
        ("11-2023|12-2023|01-2024", MONTHS),
        ("2023/11|2023/12|2024/01", MONTHS),
        ("2023-11|2023-12|2024-01", MONTHS),
        ("202311|202312|202401", MONTHS),
        ("11.2023|12.2023|01.2024", MONTHS),
        ("2023.11|2023.12|2024.01", MONTHS),
        ("2023.1|2023.25|2024.5", [2023.1, 2023.25, 2024.5]),
        ("2009-10|2010-11|2012-13", [2009, 2010, 2012]),
        ("2023M11|2023M12|2024M01", MONTHS),
        ("Nov-23|Dec-23|Jan-24", MONTHS),
        ("Nov 23|Dec 23|Jan 24", MONTHS),
        ("Nov '23|Dec '23|Jan '24", MONTHS),
        ("11/23|12/23|01/24", MONTHS),
        ("November 2023|December 2023|January 2024", MONTHS),
        ("2023 Nov|2023 Dec|2024 Jan", MONTHS),
        ("NOV2023|DEC2023|JAN2024", MONTHS),
        ("2023年11月|2023年12月|2024年1月", MONTHS),
        ("Jan-23|Feb-23|Mar-23", [0, 31, 59]),
        ("Jan|Feb|Sept", [0, 31, 243]),
        ("2023Q4|2024Q1|2024Q3", [0, 92, 274]),
        ("2023-Q4|2024-Q1|2024-Q3", [0, 92, 274]),
        ("Q4 2023|Q1 2024|Q3 2024", [0, 92, 274]),
        ("4Q23|1Q24|3Q24", [0, 92, 274]),
        ("2023-W52|2024-W01|2024-W03", [0, 7, 21]),
        ("20240131|20240201|20240221", DAYS),
        ("31012024|01022024|21022024", DAYS),
        ("240131|240201|240221", DAYS),
        ("20240131T0000|20240201T1200", [0, 1.5]),
        ("31JAN2024|01FEB2024|21FEB2024", DAYS),
        ("31JAN24|01FEB24|21FEB24", DAYS),
        ("31JAN2024:06:00:00|01FEB2024:18:00:00", [0, 1.5]),
        ("24-01-31|24-02-01|24-02-21", DAYS),
        ("24/01/31|24/02/01|24/02/21", DAYS),
        ("31-01-24|01-02-24|21-02-24", DAYS),
        ("31.01.24|1.2.24|21.2.24", DAYS),
        ("Wed, Jan 31st, 2024|Thu, Feb 1st, 2024|Wed, Feb 21st, 2024", DAYS),
        ("31/01/2024|2024-02-01|21/02/2024", DAYS),
        ("1/31|2/1|2/21", DAYS),
        ("31/1|1/2|21/2", DAYS),
        ("01/31|02/01|02/21", DAYS),
        ("31-Jan|1-Feb|21-Feb", DAYS),
        ("Jan 31|Feb 1|Feb 21", DAYS),
        ("1/15|1/22|2/5", [0, 7, 21]),
        ("12/31|1/1|1/21", DAYS),
        ("15/06/67|15/06/68|15/06/69|15/06/70", [0, 366, 731, 1096]),
        ("31/12/99|01/01/00|21/01/00", DAYS),
        ("1/31/2024 6:00 AM|1/31/2024 6:00 PM|2/1/2024", [0, 0.5, 0.75]),
        ("2024-03-30 12:00+01:00|2024-03-31 13:00+02:00|2024-04-01 11:00", [0, 1, 2]),
        ("11:30 AM|12:15 PM|1:00 pm", [11.5, 12.25, 13]),
        ("12 a.m.|9am|3 PM", [0, 9, 15]),
        ("23:30:00|25:30:00|1000:00:00", [23.5, 25.5, 1000]),
        ("0 days 12:00:00|1 days 02:00:00|2 days, 0:30:00", [12, 26, 48.5]),
        ("22:00|23:00|0:00|1:30", [22, 23, 24, 25.5]),
        ("-0:30|0:00|0:30", [-0.5, 0, 0.5]),
        ("week 1|Week 2|week 10", [1, 2, 10]),
        ("T-30|T-10|T-5", [-30, -10, -5]),
        ("T-30|T0|T+5", [-30, 0, 5]),
        ("T−3|T−2|T−1", [-3, -2, -1]),
        ("visit-3|visit-2|visit-1", [3, 2, 1]),
        ("3 days before|1 day before|2 days after", [-3, -1, 2]),
        ("1/4|1/2|3/4", [0.25, 0.5, 0.75]),
        ("1/4|2/4|1", [0.25, 0.5, 1]),
        ("1/5|1/4|1/2|9/13", [1 / 5, 1 / 4, 1 / 2, 9 / 13]),
        ("14:00|15:00|9:00|10:00", [14, 15, 9, 10]),
        ("2019|2020|2024", [2019, 2020, 2024]),
        ("20240131|20240199", [20240131, 20240199]),
    ],
)
def test_spellings(saved, read, texts, times):
    assert read(saved, texts.split("|")) == pytest.approx(times)


@pytest.mark.parametrize("read", [long_times, wide_times])
@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("24-01-15|24-01-16|24-01-17", "day or the year first"),
        ("01/02|03/04|05/06", "write dates as"),
        ("1/15|2/15|3/15", "fraction or a date"),
        ("15/06/20|15/06/55|15/06/90", "no century"),
        ("20240131|20240230", "not a date"),
        ("20240131|20240201|20241301", "not a date"),
        ("11/2023|13/2023", "not a date"),
        ("2024-01-31 10:00 EST|2024-02-01 10:00 EST", "not a date"),
        ("T-10|T-30|T-5", "hyphen or a minus"),
    ],
)
def test_what_is_ambiguous_is_refused(saved, read, texts, message):
    with pytest.raises(InputError, match=message):
        read(saved, texts.split("|"))


@pytest.mark.parametrize(
    "form", ["%y-%m-%d", "%d-%m-%y", "%m/%d/%y", "%y/%m/%d", "%d%b%y", "%y%m%d", "%b-%y", "%m/%y"]
)
def test_visits_of_many_subjects_are_read_rightly_or_refused(saved, form):
    random, refused = Random(0), 0
    for _ in range(12):
        start, length = date(random.randint(1960, 2025), 1, 1), random.choice([90, 700, 3000])
        days = [day for _ in range(6) for day in sorted(random.sample(range(length), 5))]
        dates = [start + timedelta(day) for day in days]
        dates = dates if "%d" in form else [day.replace(day=1) for day in dates]
        try:
            found = long_times(saved, [day.strftime(form) for day in dates])
        except InputError:
            refused += 1
            continue
        # Months of one year may be taken for days of a year that is not a leap year.
        assert found == pytest.approx(
            [(day - min(dates)).days for day in dates], abs=0 if "%d" in form else 1
        )
    assert refused <= 4


@pytest.mark.parametrize("number_format", ["[h]:mm:ss", "h:mm"])
def test_durations_in_a_workbook(tmp_path, number_format):
    book = openpyxl.Workbook()
    book.active.append(["id", "t", "y"])
    for hours in (12, 25.5, 1800):
        book.active.append(["a", hours / 24, 1])
        book.active.cell(book.active.max_row, 2).number_format = number_format
    book.save(tmp_path / "book.xlsx")
    frame = files.read_long(tmp_path / "book.xlsx", id="id", time="t", value="y").frame
    assert frame["t"].tolist() == [12, 25.5, 1800]


def test_times_in_the_header_of_a_workbook(saved):
    for header, times in [
        ([time(9), time(10, 30)], [9, 10.5]),
        ([datetime(2024, 2, 28), date(2024, 3, 1)], [0, 2]),
    ]:
        assert files.read_wide(saved({"a": [["id", *header], ["a", 1, 2]]})).times.tolist() == times
