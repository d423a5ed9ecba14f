"""Whatever a file holds, a reader gives a table or an InputError of one line."""

import warnings
from random import Random

import pytest

from workbench import InputError, files

CELLS = [
    *[
        "",
        "",
        "1",
        "2",
        "3",
        "0.5",
        "-0.25",
        "1,5",
        "1.234",
        "4/5",
        "1e3",
        "NA",
        "-",
        "inf",
        "-999",
        " ",
        "１",
    ],
    *["id", "t", "y", "t1", "t2", "a", "b", "Total", "# x", "Rows:", '"', '"a,b"', "sep=", "'", "\u00a0"],
    *["2024-01-31", "1/2/2024", "0000-00", "9:30", "31 Foo 2024", "9999-12-31", "0001-01-01 25:00"],
]
TABLES = [
    [["", "a", "b"], ["a", "1", "0.5"], ["b", "0.5", "2"]],
    [["1"], ["0.5", "2"], ["", "0.5", "3"]],
    [["id", "t", "y"], ["a", "1", "2"], ["a", "2", "0.5"]],
    [["id", "t", "y"], ["a", "2024-01-31", "2"], ["a", "2024-02-01", "0.5"]],
    [["1", "2", "3"], ["0.5", "1", "0.5"], ["2", "0.5", "1"]],
    [[""]],
]
READERS = [
    lambda path, option: files.read_matrix(path, labels=option),
    lambda path, option: files.read_matrix(path, exact=True, labels=option),
    lambda path, option: files.read_long(path, id="id", time="t", value="y", by="a" if option else None),
    lambda path, option: files.read_wide(path, header=option),
    lambda path, option: files.read_wide(path, id="id", by="t" if option else None),
]


def damaged(random):
    rows = [row.copy() for row in random.choice(TABLES)]
    for _ in range(random.randint(1, 5)):
        row = random.choice(rows)
        place = random.randint(0, len(row))
        row[place : place + random.randint(0, 2)] = random.choices(CELLS, k=random.randint(0, 2))
        if random.random() < 0.2:
            rows.insert(random.randint(0, len(rows)), random.choices(CELLS, k=random.randint(0, 4)))
    return "\n".join(map(random.choice(",,,;\t ").join, rows))


@pytest.mark.parametrize("seed", range(3))
def test_damaged_tables(saved, seed):
    random, outcomes = Random(seed), set()
    for _ in range(300):
        path = saved(text := damaged(random))
        for read in READERS:
            try:
                with warnings.catch_warnings(action="error"):
                    read(path, random.choice([None, None, True, False]))
                outcomes.add("read")
            except InputError as error:
                assert "\n" not in str(error), text
                outcomes.add("refused")
    assert outcomes == {"read", "refused"}
