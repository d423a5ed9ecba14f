"""Wide tables: one curve a row, with the times in the header."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from workbench.errors import InputError
from workbench.files import columns
from workbench.files.dates import looks_like_moment, read_moments
from workbench.files.numerals import is_text, looks_numeric, read_floats
from workbench.files.sheet import (
    MAX_TITLE_ROWS,
    FilePath,
    Sheet,
    folded,
    listed,
    quoted,
    reading,
)
from workbench.files.sources import read_array, read_sheet

_NAMED_TIME = re.compile(r"(\D*?)(-?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?)(\D*)", re.ASCII)
_ID_HEADING = re.compile(r"|.*\bid|.*_id|idnum|subject|curve|name|index|row|sample|unit|unnamed: 0|\.\.\.1")
_BROKEN_HEADING = re.compile(r"#.+|[+-]?inf(inity)?|n/?a|nan|null", re.IGNORECASE)
_SAY_WHICH = "pass --header if it holds the times, or --no-header if it is a curve"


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


def read_wide(
    path: FilePath,
    *,
    id: str | None = None,
    by: str | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
) -> WideTable:
    """Read curves, one a row. `id` and `by` name text columns; `header` says whether the first row is one.

    >>> file = getfixture("tmp_path") / "curves.csv"
    >>> _ = file.write_text("0;0,5;2\\n1,5;NA;3\\n4;1;2,25\\n")
    >>> table = read_wide(file)
    >>> table.times.tolist(), table.values.tolist()
    ([0.0, 0.5, 2.0], [[1.5, nan, 3.0], [4.0, 1.0, 2.25]])
    """
    with reading(path, sheet) as file:
        is_array = file.suffix.lower() == ".npy"
        if (is_array or header is False) and (name := id or by):
            raise InputError(f"without a header there is no column {quoted(name)}")
        if is_array:
            array = read_array(file).astype(float, copy=False)
            return _in_time_order(WideTable(array[1:], array[0])) if header else WideTable(array)
        table = read_sheet(file, sheet)
        table = table.below_titles(_title_rows(table, header))
        return _without_header(table) if header is False else _with_header(table, id, by, sure=bool(header))


def _title_rows(sheet: Sheet, header: bool | None) -> int:
    """How many rows at the top are text that does not span the table, or names of groups of columns."""
    top = sheet.cells[: MAX_TITLE_ROWS + 1].tolist()
    width = int(sheet.cells[-MAX_TITLE_ROWS:].astype(bool).sum(axis=1).max())
    for count, row in enumerate(top):
        filled = [text for text in row if text]
        numbers = sum(map(looks_numeric, filled))
        if not is_text(filled[0]) or numbers > (header is not False):
            return count
        apart = count + 1 < len(top) and sheet.rows[count + 1] > sheet.rows[count] + 1
        narrow = len(filled) < width - 1 or (len(filled) < width and (apart or bool(row[0] and not row[-1])))
        one_short = (sheet.lengths[count + 1 :] == sheet.lengths[count] + 1).all()
        row_names = one_short and len(filled) == width - 1 > 2
        repeats = len(set(filled)) <= (len(filled) + 1) // 2 and not any(map(looks_like_moment, filled))
        if header is not False and (row_names or not (narrow or repeats)):
            return count
    raise InputError("found no table: no row near the top is a header of times or a curve")


def _without_header(sheet: Sheet) -> WideTable:
    named = all(map(is_text, sheet.cells[:, 0]))
    curves = sheet.part(columns=slice(int(named), None))
    values = read_floats(curves)
    columns.refuse_missing_codes(values, curves)
    return WideTable(values, ids=tuple(sheet.cells[:, 0]) if named else None, notes=tuple(sheet.notes))


def _with_header(sheet: Sheet, id: str | None, by: str | None, sure: bool) -> WideTable:
    headings, body = columns.split_header(sheet)
    id_column, by_column = (
        None if name is None else columns.find_column(headings, name) for name in (id, by)
    )
    used = [j for j, heading in enumerate(headings) if heading or any(body.cells[:, j])]
    free = [j for j in used if j not in (id_column, by_column)]
    stamps = _time_stamps({j: headings[j] for j in free})
    timed = list(stamps) or [j for j in free if not _names_rows(headings[j], body.cells[:, j])]
    if not timed:
        raise InputError(f"found no columns of numbers under the header (row {sheet.rows[0]})")
    others = sorted(set(free) - set(timed))
    _refuse_lost_times(headings, body, others, timed, sheet.rows[0])
    if id_column is None and (naming := [j for j in others if _names_rows(headings[j], body.cells[:, j])]):
        distinct = [j for j in naming if len(set(body.cells[:, j])) == len(body.rows)]
        if not (distinct or stamps):
            raise InputError(
                f"the header holds no times and the names in column {body.columns[naming[0]]} repeat, so this"
                " looks like a long table (one measurement a row), not a wide one (one curve a row)"
            )
        id_column = distinct[0] if distinct else None
    if skipped := [headings[j] for j in others if j != id_column]:
        sheet.notes.append(f"skipped columns that are not times: {listed(skipped)}")

    curves = body.part(columns=timed)
    header = sheet.part(slice(1), timed)
    times, values, origin = _times_and_values(header, list(stamps.values()), curves)
    if times is not None:
        sure = sure or bool(id or by) or any(_ID_HEADING.fullmatch(folded(headings[j])) for j in others)
        if not sure and all(map(looks_numeric, header.cells[0])):
            _refuse_doubtful_header(times, values, header.rows[0])
        if repeated := [time for time, count in Counter(times.tolist()).items() if count > 1]:
            raise InputError(f"the header (row {header.rows[0]}) has the time {repeated[0]:g} more than once")
    columns.refuse_missing_codes(values, curves)
    ids, groups = (
        None if j is None else tuple(tidy(body.cells[:, j].tolist(), body, j))
        for j, tidy in ((id_column, columns.subject_names), (by_column, columns.group_names))
    )
    return _in_time_order(WideTable(values, times, ids, groups, origin, tuple(dict.fromkeys(sheet.notes))))


def _in_time_order(table: WideTable) -> WideTable:
    if table.times is None or (np.diff(table.times) > 0).all():
        return table
    order = np.argsort(table.times)
    return replace(table, values=table.values.take(order, axis=1), times=table.times[order])


def _time_stamps(headings: dict[int, str]) -> dict[int, str]:
    """The time in each heading of the commonest form: a number, a date, or a number inside fixed words."""
    forms: dict[object, dict[int, str]] = {}
    for j, heading in headings.items():
        if looks_numeric(heading) or looks_like_moment(heading):
            forms.setdefault(looks_numeric(heading), {})[j] = heading
        elif (named := _NAMED_TIME.fullmatch(heading)) and not _ID_HEADING.fullmatch(folded(heading)):
            forms.setdefault((folded(named[1]), folded(named[3]).removesuffix("s")), {})[j] = named[2]
    stamps = max(forms.values(), key=len, default={})
    if stamps and all(re.search(r"[^\W\d]-\d", headings[j]) for j in stamps):
        return {j: stamp.lstrip("-") for j, stamp in stamps.items()}  # In "day-1" it is a hyphen.
    return stamps if len(stamps) > 1 or len(headings) <= 2 else {}


def _names_rows(heading: str, cells: np.ndarray) -> bool:
    return bool(_ID_HEADING.fullmatch(folded(heading))) or 2 * sum(map(is_text, cells)) > len(cells)


def _refuse_lost_times(
    headings: list[str], body: Sheet, others: list[int], timed: list[int], row: int
) -> None:
    """Refuse to skip a column of numbers that may be a time with a mistyped or missing heading."""
    for j in others:
        if not any(map(looks_numeric, body.cells[:, j])):
            continue
        if not headings[j] and (j > timed[0] or not all(map(str.isalnum, body.cells[:, j]))):
            raise InputError(f"column {body.columns[j]} has numbers but no time in the header (row {row})")
        numbered = any(map(str.isdigit, headings[j])) and not _ID_HEADING.fullmatch(folded(headings[j]))
        if numbered or timed[0] < j < timed[-1] or _BROKEN_HEADING.fullmatch(headings[j]):
            odd, usual = quoted(headings[j]), quoted(headings[timed[0]])
            raise InputError(f"the heading {odd} (row {row}) is not a time like {usual}")


def _times_and_values(
    header: Sheet, stamps: list[str], curves: Sheet
) -> tuple[np.ndarray | None, np.ndarray, str | None]:
    if not stamps:
        header.notes.append("the header holds no times, so the columns are taken as evenly spaced")
        return None, read_floats(curves), None
    if looks_like_moment(stamps[0]):
        times, origin = read_moments(header)
        return times, read_floats(curves), origin
    if stamps != (headings := header.cells[0].tolist()):
        header.notes.append(f"times were taken from the headings: {quoted(headings[0])} is {stamps[0]}")
    # Together, so that the curves can show which decimal mark the header uses.
    cells = np.vstack([np.array(stamps, dtype=object), curves.cells])
    rows = np.concatenate([header.rows, curves.rows])
    numbers = read_floats(Sheet(cells, rows, np.full(len(rows), len(stamps)), curves.columns))
    return numbers[0], numbers[1:], None


def _refuse_doubtful_header(times: np.ndarray, values: np.ndarray, row: int) -> None:
    steps = np.diff(np.sort(times))
    if len(steps) == 0 or (len(steps) > 1 and steps.min() > 0 and np.ptp(steps) <= 0.02 * steps.min()):
        return
    direction = np.sign(np.diff(times))
    if abs(direction.sum()) < len(direction):
        raise InputError(f"row {row} is not a run of distinct times in order; {_SAY_WHICH}")
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    among_curves = ((2 * low - high <= times) & (times <= 2 * high - low)).all()
    if among_curves and np.mean(np.diff(values) * direction >= 0) > 0.9:
        raise InputError(f"row {row} looks like the curves below it; {_SAY_WHICH}")
