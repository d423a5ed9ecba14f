"""Long tables: one measurement a row, in named columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.files.curves import columns
from workbench.files.curves.summaries import is_summary_word, without_summaries
from workbench.files.formats.sources import read_sheet
from workbench.files.numerals import (
    is_missing,
    is_text,
    read_floats,
    refuse_thousands_points,
    shows_decimal_mark,
)
from workbench.files.sheet import MAX_TITLE_ROWS, FilePath, Sheet, listed, quoted, reading
from workbench.files.times import looks_like_moment, read_moments
from workbench.stamps import worded_times


@dataclass(frozen=True)
class LongTable:
    """Measurements from a file. `frame` is indexed by the file's row numbers, and NaN is an empty cell.

    `origin` is the date of time 0 if the times were dates. `notes` says what was skipped or interpreted.

    >>> file = getfixture("tmp_path") / "visits.csv"
    >>> _ = file.write_text("id,day,y\\na,2024-02-27,1\\na,2024-03-01,2\\n")
    >>> table = read_long(file, id="id", time="day", value="y")
    >>> table.frame["day"].tolist(), table.origin
    ([0.0, 3.0], '2024-02-27')
    """

    frame: pd.DataFrame
    origin: str | None
    notes: tuple[str, ...]


def read_long(
    path: FilePath,
    *,
    id: str,
    time: str,
    value: str,
    by: str | None = None,
    covariates: Sequence[str] = (),
    sheet: str | int | None = None,
) -> LongTable:
    """Read the named columns of a table: `id` and `by` as text, `time` and `value` as numbers.

    `covariates` are further columns, read as numbers if they hold numbers and otherwise as `by` is.
    `sheet` chooses among the sheets of a workbook, by name or by number from 1.

    >>> file = getfixture("tmp_path") / "bone.csv"
    >>> _ = file.write_text("Bone density\\n\\nID;Age;BMD\\n007;11,2;0,719\\n007;12,2;NA\\n")
    >>> read_long(file, id="id", time="age", value="bmd").frame
          id   age    bmd
    row
    4    007  11.2  0.719
    5    007  12.2    NaN
    """
    wanted = [id, time, value] + ([] if by is None else [by])
    with reading(path, sheet) as file:
        if file.suffix.lower() == ".npy":
            raise InputError("a .npy array has no column names; read it as a wide table, one row a subject")
        table = read_sheet(file, sheet)
        headings, body = columns.split_header(table.below_titles(_header_row(table, wanted)))
        found = [columns.find_column(headings, name) for name in wanted]
        if len(set(found[:3])) < 3 or set(found[3:]) & set(found[1:3]):
            raise InputError(f"the columns {listed(wanted)} must be different ones")
        body = without_summaries(body, [found[0], *range(len(headings))], measured=[])
        body = _without_subject_summaries(body, found[1])
        times, values, origin = _measurements(body.part(columns=found[1:3]))
        content = {id: _categories(body, found[0], columns.subject_names), time: times, value: values}
        if by is not None and by != id:
            content[by] = _categories(body, found[3], columns.group_names)
        for name in covariates:
            if name not in content:
                values = columns.read_covariate(body, columns.find_column(headings, name))
                content[name] = pd.Categorical(values) if values.dtype == object else values
        return LongTable(
            pd.DataFrame(content, index=pd.Index(body.rows, name="row")), origin, tuple(table.notes)
        )


def _header_row(sheet: Sheet, wanted: list[str]) -> int:
    """The row near the top with the most wanted names or, if none has any, the first of the fullest."""

    def merit(row: list[str]) -> tuple[int, int]:
        return sum(bool(columns.matching_columns(row, name)) for name in wanted), sum(map(is_text, row))

    merits = [merit(row) for row in sheet.cells[: MAX_TITLE_ROWS + 1].tolist()]
    return merits.index(max(merits))


def _without_subject_summaries(body: Sheet, time_column: int) -> Sheet:
    """Drop rows that have a word such as Mean in place of a time."""
    words = {text for text in set(body.cells[:, time_column].tolist()) if text[:1].isalpha()}
    if not any(is_summary_word(word) for word in words):
        return body
    return without_summaries(body, [time_column], measured=[])


def _measurements(pair: Sheet) -> tuple[np.ndarray, np.ndarray, str | None]:
    """Times, values and the date of time 0, from a column of times and a column of values."""
    if all(map(is_text, pair.cells[0])) and not looks_like_moment(pair.cells[0, 0]):
        raise InputError(f"{pair.describe(0)} is not a number; if this is a row of units, delete it")
    moments = read_moments(pair.part(columns=[0]))
    if not moments and (bare := _without_time_words(pair)) is not pair:
        pair, moments = bare, read_moments(bare.part(columns=[0]))
    time_column, value_column = pair.part(columns=[0]), pair.part(columns=[1])
    if moments:
        (times, origin), values = moments, read_floats(value_column)[:, 0]
    else:
        if "%" in "".join(pair.cells[:MAX_TITLE_ROWS].flat):
            times, values = (read_floats(pair.part(columns=[j]))[:, 0] for j in (0, 1))
        else:  # Together, so that either column can show which decimal mark the other uses.
            times, values = read_floats(pair).T
        origin = None
    if not any(map(shows_decimal_mark, pair.cells.flat)):
        refuse_thousands_points(value_column, values)
        refuse_thousands_points(time_column, times)
    columns.refuse_missing_codes(times, time_column)
    columns.refuse_missing_codes(values, value_column)
    return times, values, origin


def _without_time_words(pair: Sheet) -> Sheet:
    """The pair with times such as "week 4" as numbers, if all have the same words."""
    if not is_text(next((text for text in pair.cells[:, 0] if not is_missing(text)), "")):
        return pair
    texts = [text for text in dict.fromkeys(pair.cells[:, 0]) if not is_missing(text)]
    if (numbers := worded_times(texts)) is None:
        return pair
    pair.notes.append(f"times were taken from their words: {quoted(texts[0])} is {numbers[texts[0]]}")
    cells = pair.cells.copy()
    cells[:, 0] = [numbers.get(text, text) for text in cells[:, 0]]
    return replace(pair, cells=cells)


def _categories(
    body: Sheet, column: int, tidy: Callable[[list[str], Sheet, int], list[str]]
) -> pd.Categorical:
    """A column of names, each distinct one passed once through `tidy`."""
    codes, distinct = pd.factorize(body.cells[:, column])
    names = np.array([name or None for name in tidy(distinct.tolist(), body, column)], dtype=object)
    # Sorted, so that the order of the file's rows does not show in the result.
    merged, categories = pd.factorize(names, sort=True)
    return pd.Categorical.from_codes(merged[codes], categories)
