"""Wide tables: one curve a row, with the times in the header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.errors import InputError
from workbench.files.curves import columns, headings
from workbench.files.curves.summaries import without_summaries
from workbench.files.formats.bulk import TEXT_COLUMNS
from workbench.files.formats.sources import read_array, read_sheet
from workbench.files.numerals import is_text, looks_numeric, read_floats, refuse_thousands_points
from workbench.files.sheet import MAX_TITLE_ROWS, UNPARSED, FilePath, Sheet, listed, quoted, reading
from workbench.files.times import looks_like_moment, read_moments

_SAY_WHICH = "pass --header if it holds the times, or --no-header if it is a curve"
# Steps that differ by less than this share are even, allowing for times that were rounded.
_EVEN_STEPS = 0.02
# Curves that move in one direction on this share of their steps could pass for a header of times.
_MONOTONE_SHARE = 0.9


class _TextNeeded(Exception):
    """A column that was parsed in bulk turns out to hold names, whose spelling matters."""


@dataclass(frozen=True)
class WideTable:
    """Curves from a file: `values` has one row a curve, NaN in the gaps, and one column for each of `times`.

    `times` increase. They, `ids` and `groups` are None if the file has none. `origin` is the date of time 0
    if the times were dates. `notes` says what was skipped or interpreted.

    >>> file = getfixture("tmp_path") / "curves.csv"
    >>> _ = file.write_text("name,week 1,week 4\\nann,5,6\\nbob,7,\\n")
    >>> table = read_wide(file)
    >>> table.ids, table.times.tolist()
    (('ann', 'bob'), [1.0, 4.0])
    """

    values: np.ndarray
    times: np.ndarray | None = None
    ids: tuple[str, ...] | None = None
    groups: tuple[str, ...] | None = None
    origin: str | None = None
    notes: tuple[str, ...] = ()
    covariates: dict[str, np.ndarray] = field(default_factory=dict)


def read_wide(
    path: FilePath,
    *,
    id: str | None = None,
    by: str | None = None,
    covariates: Sequence[str] = (),
    header: bool | None = None,
    sheet: str | int | None = None,
) -> WideTable:
    """Read curves, one a row. `id` and `by` name text columns; `header` says whether the first row is one.

    `covariates` are further columns: floats with NaN if they hold numbers, and otherwise text with None.
    `sheet` chooses among the sheets of a workbook, by name or by number from 1.

    >>> file = getfixture("tmp_path") / "curves.csv"
    >>> _ = file.write_text("0;0,5;2\\n1,5;NA;3\\n4;1;2,25\\n")
    >>> table = read_wide(file)
    >>> table.times.tolist(), table.values.tolist()
    ([0.0, 0.5, 2.0], [[1.5, nan, 3.0], [4.0, 1.0, 2.25]])
    """
    with reading(path, sheet) as file:
        is_array = file.suffix.lower() == ".npy"
        if (is_array or header is False) and (name := id or by or next(iter(covariates), None)):
            raise InputError(f"without a header there is no column {quoted(name)}")
        if is_array:
            array = read_array(file).astype(float, copy=False)
            return _in_time_order(WideTable(array[1:], array[0])) if header else WideTable(array)
        try:
            # A pipe could not be read a second time.
            table = read_sheet(file, sheet, text_columns=TEXT_COLUMNS if file.is_file() else None)
            return _read_curves(table, id, by, covariates, header)
        except _TextNeeded:
            return _read_curves(read_sheet(file, sheet), id, by, covariates, header)


def _read_curves(
    sheet: Sheet, id: str | None, by: str | None, covariates: Sequence[str], header: bool | None
) -> WideTable:
    sheet = sheet.below_titles(_title_rows(sheet, header))
    return (
        _without_header(sheet)
        if header is False
        else _with_header(sheet, id, by, covariates, sure=bool(header))
    )


def _title_rows(sheet: Sheet, header: bool | None) -> int:
    """How many rows at the top are text that does not span the table, or names of groups of columns."""
    width = int(sheet.cells[-MAX_TITLE_ROWS:].astype(bool).sum(axis=1).max())
    for count, row in enumerate(sheet.cells[: MAX_TITLE_ROWS + 1]):
        filled = [text for text in row if text]
        numbers_in_a_title = 0 if header is False else 1  # As in "Rows:, 3".
        if not is_text(filled[0]) or sum(map(looks_numeric, filled)) > numbers_in_a_title:
            return count
        set_apart = count + 1 < len(sheet.rows) and sheet.rows[count + 1] > sheet.rows[count] + 1
        stops_short = bool(row[0] and not row[-1])
        narrow = len(filled) < width - 1 or (len(filled) < width and (set_apart or stops_short))
        one_short = (sheet.lengths[count + 1 :] == sheet.lengths[count] + 1).all()
        heads_row_names = one_short and len(filled) == width - 1 > 2  # As R's write.table leaves it.
        names_groups = len(set(filled)) <= (len(filled) + 1) // 2 and not any(map(looks_like_moment, filled))
        if header is not False and (heads_row_names or not (narrow or names_groups)):
            return count
    raise InputError("found no table: no row near the top is a header of times or a curve")


def _without_header(sheet: Sheet) -> WideTable:
    sheet = (
        without_summaries(sheet, [0], measured=list(range(1, len(sheet.columns))))
        if sheet.cells[-1, 0]
        else sheet
    )
    named = all(map(is_text, sheet.cells[:, 0]))
    curves = sheet.part(columns=slice(int(named), None))
    values = read_floats(curves)
    if not named and headings.numbers_the_rows(values):
        sheet.notes.append("the first column counts the rows, and was read as their names")
        named, curves, values = True, curves.part(columns=slice(1, None)), values[:, 1:]
    _refuse_misread_values(values, curves)
    return WideTable(values, ids=tuple(sheet.cells[:, 0]) if named else None, notes=tuple(sheet.notes))


def _with_header(
    sheet: Sheet, id: str | None, by: str | None, covariates: Sequence[str], sure: bool
) -> WideTable:
    """`sure` says that the user called the first row a header."""
    names, body = _with_index_names(*columns.split_header(sheet))
    id_column, by_column = (None if name is None else columns.find_column(names, name) for name in (id, by))
    covariate_columns = {name: columns.find_column(names, name) for name in covariates}
    used = [j for j, name in enumerate(names) if name or any(body.cells[:, j])]
    free = [j for j in used if j not in (id_column, by_column, *covariate_columns.values())]
    stamps = headings.time_stamps({j: names[j] for j in free})
    untimed = [j for j in used if j not in stamps]
    if body.numbers is not None and stamps and (body.numbers[:, untimed] != UNPARSED).any():
        raise _TextNeeded
    body = _without_summary_rows(names, body, untimed, id_column, measured=list(stamps) or free[1:])
    roles = headings.find_roles(names, body, free, stamps, id_column)
    named = [j for j in (roles.id_column, by_column, *covariate_columns.values()) if j is not None]
    if body.numbers is not None and (body.numbers[:, named] != UNPARSED).any():
        raise _TextNeeded
    headings.refuse_lost_times(names, body, roles, sheet.rows[0])
    headings.refuse_transposed(names, body, roles)
    if skipped := [names[j] for j in roles.others if j != roles.id_column]:
        sheet.notes.append(f"skipped columns that are not times: {listed(skipped)}")

    curves = body.part(columns=roles.measured)
    header = replace(sheet.part(slice(1), roles.measured), numbers=None)
    header = replace(header, cells=np.array([[names[j] for j in roles.measured]], dtype=object))
    times, values, origin = _times_and_values(header, roles.stamps, curves)
    if times is not None:
        sure = (
            sure
            or bool(id or by or covariates)
            or any(headings.is_id_heading(names[j]) for j in roles.others)
        )
        if not sure and origin is None and all(map(looks_numeric, header.cells[0])):
            _refuse_doubtful_header(times, values, header.rows[0])
        if repeated := [time for time, count in Counter(times.tolist()).items() if count > 1]:
            raise InputError(f"the header (row {header.rows[0]}) has the time {repeated[0]:g} more than once")
        if roles.id_column is None and headings.numbers_the_rows(values):
            raise InputError(
                f"column {curves.columns[0]} counts the rows, so it may be their ids; if so, name it with --id"
            )
    _refuse_misread_values(values, curves)
    ids, groups = (
        None if j is None else tuple(tidy(body.cells[:, j].tolist(), body, j))
        for j, tidy in ((roles.id_column, columns.subject_names), (by_column, columns.group_names))
    )
    further = {name: columns.read_covariate(body, j) for name, j in covariate_columns.items()}
    notes = tuple(dict.fromkeys(sheet.notes))
    return _in_time_order(WideTable(values, times, ids, groups, origin, notes, further))


def _with_index_names(names: list[str], body: Sheet) -> tuple[list[str], Sheet]:
    """Move into the header the names of the first columns, which pandas may put in a row of their own."""
    first_row = body.cells[0].tolist()
    count = len(list(filter(None, first_row)))
    leading = first_row[:count]
    if len(body.rows) < 2 or 2 * count > len(names) or not all(map(is_text, leading)):
        return names, body
    if not any(map(headings.is_id_heading, leading)):
        return names, body
    names = leading + names[count:]
    return names, body.part(slice(1, None)).headed(names)


def _without_summary_rows(
    names: list[str], body: Sheet, untimed: list[int], id_column: int | None, measured: list[int]
) -> Sheet:
    """Look for words such as Mean in the column of ids or, failing one, in the column that varies most."""
    if not untimed:
        # The word has taken the place of a number.
        return without_summaries(body, [0], measured) if body.cells[-1, 0] else body
    if id_column is None:
        by_heading = [j for j in untimed if headings.is_id_heading(names[j])]
        worded = [j for j in untimed if any(map(is_text, body.cells[-MAX_TITLE_ROWS:, j]))]
        id_column = max(by_heading or worded or untimed[:1], key=lambda j: len(set(body.cells[:, j])))
        if not by_heading and 2 * len(set(body.cells[:, id_column])) <= len(body.rows):
            # These are categories, of which Average may be one: only those that occur once are summaries.
            counts = Counter(body.cells[:, id_column])
            return without_summaries(
                body, [id_column], measured, {text for text in counts if counts[text] > 1}
            )
    return without_summaries(body, [id_column, *untimed], measured)


def _refuse_misread_values(values: np.ndarray, curves: Sheet) -> None:
    refuse_thousands_points(curves, values)
    columns.refuse_missing_codes(values, curves)


def _in_time_order(table: WideTable) -> WideTable:
    if table.times is None or (np.diff(table.times) > 0).all():
        return table
    order = np.argsort(table.times)
    return replace(table, values=table.values.take(order, axis=1), times=table.times[order])


def _times_and_values(
    header: Sheet, stamps: list[str], curves: Sheet
) -> tuple[np.ndarray | None, np.ndarray, str | None]:
    """The times that the `stamps` in the header stand for, the curves' values, and the date of time 0."""
    texts = header.cells[0].tolist()
    if not stamps:
        header.notes.append(f"the header holds no times, so {listed(texts)} are taken as evenly spaced")
        return None, read_floats(curves), None
    if stamps != texts:
        header.notes.append(f"times were taken from the headings: {quoted(texts[0])} is {stamps[0]}")
    header = replace(header, cells=np.array([stamps], dtype=object), columns=curves.columns)
    if moments := read_moments(header):
        return moments[0], read_floats(curves), moments[1]
    if curves.numbers is not None or "%" in "".join([*stamps, *curves.cells[:MAX_TITLE_ROWS].flat]):
        return read_floats(header)[0], read_floats(curves), None
    # Together, so that the curves can show which decimal mark the header uses.
    cells, rows = np.vstack([header.cells, curves.cells]), np.concatenate([header.rows, curves.rows])
    numbers = read_floats(replace(curves, cells=cells, rows=rows))
    return numbers[0], numbers[1:], None


def _refuse_doubtful_header(times: np.ndarray, values: np.ndarray, row: int) -> None:
    """Refuse a first row of numbers that may be a curve. Evenly spaced ones are taken to be times."""
    steps = np.diff(np.sort(times))
    if len(steps) == 0 or (len(steps) > 1 and steps.min() > 0 and np.ptp(steps) <= _EVEN_STEPS * steps.min()):
        return
    direction = np.sign(np.diff(times))
    if abs(direction.sum()) < len(direction):
        raise InputError(f"row {row} is not a run of distinct times in order; {_SAY_WHICH}")
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    spread = high - low
    among_curves = ((low - spread <= times) & (times <= high + spread)).all()
    if among_curves and np.mean(np.diff(values) * direction >= 0) > _MONOTONE_SHARE:
        raise InputError(f"row {row} looks like the curves below it; {_SAY_WHICH}")
