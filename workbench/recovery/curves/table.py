"""Curves as users hold them (an array, a wide DataFrame, a long table), checked and put on one grid."""

import re
import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from workbench.arguments import real_array
from workbench.errors import InputError
from workbench.recovery.arrays import Floats, Mask
from workbench.recovery.curves.visits import CurveTable, Visits, on_grid
from workbench.recovery.partition import grid_times

if TYPE_CHECKING:
    import pandas as pd

# The squares of the values must neither overflow nor underflow.
_MAGNITUDES = (1e-140, 1e140)
# Rows with these names are summaries. The second kind may be subjects (Max, SD) unless the first is there too.
_SUMMARY = re.compile(r"mean|average|median|variance|sum|total", re.IGNORECASE)
_SHORT_SUMMARY = re.compile(r"sd|std|se|sem|var|min|max|n|count", re.IGNORECASE)
_NAMES = re.compile(r"(.*[ _])?id|idnum|subject|patient|curve|name|index|unnamed: 0", re.IGNORECASE)


class Columns(NamedTuple):
    """The names of the columns of a long table."""

    id: Hashable = "id"
    time: Hashable = "time"
    value: Hashable = "value"


def read_curves(curves: Any, times: Any, names: dict[str, Hashable], cells: int | None) -> CurveTable:
    """Curves in either form. A table is long if `names` names some of its columns, or it has the usual ones.

    Where the curves are too sparse for their times, a coarser grid is made that fits `cells` cells.
    """
    if not names and not (_is_frame(curves) and set(Columns()) <= set(curves.columns)):
        return _read_wide(curves, times, cells)
    if times is not None:
        raise InputError("a table of measurements has its times in a column: name that as time, not times")
    return _read_long(curves, Columns(**names), cells)


def _read_wide(curves: Any, times: Any, cells: int | None) -> CurveTable:
    """Curves given one a row."""
    notes: tuple[str, ...] = ()
    if _is_frame(curves):
        curves, notes = _without_summaries(curves)
        if times is None:
            curves, times, on_headings = _split_headings(curves)
            notes += on_headings
    values = _table_of_numbers(curves)
    grid = grid_times(times, values.shape[1])
    values, notes = values[:, grid.order], notes + grid.notes
    seen = ~np.isnan(values)
    if seen.all():
        return _checked(CurveTable(values, grid.times, notes))
    if empty := np.count_nonzero(~seen.any(axis=1)):
        notes += (f"left out {empty:,} of the {len(values):,} curves: they have no values",)
    if empty := np.count_nonzero(~seen.any(axis=0)):
        notes += (f"left out {empty:,} of the {len(grid.times):,} times: they have no values",)
    curve, point = np.nonzero(seen)
    return _checked(on_grid(Visits(curve, grid.times[point], values[seen]), cells, notes))


def _read_long(table: Any, columns: Columns, cells: int | None) -> CurveTable:
    """Measurements given one a row."""
    import pandas as pd

    from workbench.times import read_times

    if not _is_frame(table):
        raise InputError("id, time and value name the columns of a DataFrame, with one row a measurement")
    if len(set(columns)) < len(columns):
        raise InputError("id, time and value must be three different columns")
    labels, stamps, measured = (_column(table, name) for name in columns)
    times, notes, _ = read_times(stamps, f"the times in column {columns.time!r}")
    values = _numbers(measured, f"the values in column {columns.value!r}")
    if np.isinf(times).any() or np.isinf(values).any():
        row = table.index[np.flatnonzero(np.isinf(times) | np.isinf(values))[0]]
        raise InputError(f"the time or the value in row {row} is infinite")
    subjects = pd.factorize(labels, sort=True)[0]
    usable = np.ones(len(table), dtype=bool)
    for name, is_empty in zip(columns, (subjects < 0, np.isnan(times), np.isnan(values)), strict=True):
        if left_out := np.count_nonzero(usable & is_empty):
            notes += (f"left out {left_out:,} of {len(table):,} rows: their {name} is empty",)
        usable &= ~is_empty
    return _checked(on_grid(Visits(subjects[usable], times[usable], values[usable]), cells, notes))


def _is_frame(curves: Any) -> bool:
    """Whether this is a DataFrame, without the cost of importing pandas for an array."""
    return "pandas" in sys.modules and isinstance(curves, sys.modules["pandas"].DataFrame)


def _column(table: "pd.DataFrame", name: Hashable) -> "pd.Series":
    found = list(table.columns).count(name)
    if found != 1:
        names = ", ".join(map(repr, table.columns[:20]))
        raise InputError(f"there is {'more than one' if found else 'no'} column {name!r} among {names}")
    return table[name]


def _matching(pattern: re.Pattern[str], labels: "pd.Index") -> Mask:
    return np.array(
        [isinstance(label, str) and bool(pattern.fullmatch(label)) for label in labels], dtype=bool
    )


def _without_summaries(frame: "pd.DataFrame") -> tuple["pd.DataFrame", tuple[str, ...]]:
    """A wide DataFrame without its rows called Mean, SD, Total and the like, and a note of those."""
    is_summary = _matching(_SUMMARY, frame.index)
    if not is_summary.any():
        return frame, ()
    is_summary |= _matching(_SHORT_SUMMARY, frame.index)
    return frame[~is_summary], (
        f"skipped rows that summarise the others: {', '.join(frame.index[is_summary])}",
    )


def _split_headings(frame: "pd.DataFrame") -> tuple["pd.DataFrame", Floats | None, tuple[str, ...]]:
    """The columns of a wide DataFrame that are headed by times, those times, and notes on the rest."""
    from workbench.times import heading_times

    times, notes, _ = heading_times(frame.columns.get_level_values(-1))
    timed = np.flatnonzero(~np.isnan(times))
    is_stacked = frame.columns.nlevels > 1 and len(np.unique(times)) < len(times)  # Several variables a time.
    if len(timed) < max(2, len(times) / 2) or is_stacked:
        notes = ("the headings are not times, so the columns are taken as evenly spaced",)
        is_name = _matching(_NAMES, frame.columns)
        if is_name.any():
            notes += (f"skipped columns that name the curves: {', '.join(frame.columns[is_name])}",)
        return frame.loc[:, ~is_name], None, notes
    for column in np.flatnonzero(np.isnan(times)):
        if frame.columns.get_level_values(-1).isna()[column]:
            raise InputError(
                f"column {column + 1} (counting from 1) has an empty heading where a time should be"
            )
        if timed[0] < column < timed[-1]:
            raise InputError(f"the heading {frame.columns[column]!r} stands among times, but is not one")
    if skipped := [repr(heading) for heading in frame.columns.delete(timed)]:
        notes += (f"skipped columns that are not times: {', '.join(skipped)}",)
    return frame.iloc[:, timed], times[timed], notes


def _numbers(values: Any, name: str) -> Floats:
    """`values` as floats, with NaN for every way that pandas or NumPy marks a gap."""
    if hasattr(values, "isna"):
        entries = values.to_numpy()
        values = np.where(values.isna(), np.nan, entries) if entries.dtype == object else entries
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        raise InputError(f"{name} must be real numbers, not dates or durations")
    return real_array(values, name)


def _table_of_numbers(curves: Any) -> Floats:
    values = _numbers(curves, "the curves")
    if values.ndim > 2 or values.size == 0:
        raise InputError(f"the curves must be a table with one row a curve, not of shape {values.shape}")
    if np.isinf(values := np.atleast_2d(values)).any():
        curve, point = np.argwhere(np.isinf(values))[0] + 1
        raise InputError(f"the value at curve {curve}, point {point} (counting from 1) is infinite")
    return values


def _checked(table: CurveTable) -> CurveTable:
    if len(table.values) == 1:
        raise InputError("a single curve has no covariance: give several curves, one a row")
    largest = np.nanmax(np.abs(table.values))
    if largest and not _MAGNITUDES[0] < largest < _MAGNITUDES[1]:
        raise InputError("the squares of these values do not fit in floating point: change their unit")
    return table
