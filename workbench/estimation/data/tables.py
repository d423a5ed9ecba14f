"""A long table, checked and turned into fragments."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, Indices
from workbench.estimation.data.covariates import Covariate, coded, coding_of
from workbench.estimation.data.fragments import Fragments
from workbench.times import Times, read_times

MAX_MEASUREMENTS = 10_000_000
MAX_MAGNITUDE = 1e100
CELLS_TRIED = 20  # to tell a column of numbers from one of dates
NAMES_SHOWN = 20  # columns that a refusal lists


def column_of(table: pd.DataFrame, name: Hashable) -> pd.Series:
    """The one column of this name."""
    found = list(table.columns).count(name)
    if found != 1:
        listed = ", ".join(map(repr, table.columns[:NAMES_SHOWN]))
        raise InputError(f"there is {'more than one' if found else 'no'} column {name!r} among {listed}")
    return table[name]


def from_table(
    table: pd.DataFrame,
    id: Hashable,
    time: Hashable,
    value: Hashable,
    covariates: Sequence[Hashable] = (),
    coding: tuple[Covariate, ...] | None = None,
) -> Fragments:
    """The rows that have every named column filled, without exact repeats.

    New subjects of an earlier fit are given that fit's `coding` of the covariates.
    """
    names, moments, readings = (column_of(table, name) for name in (id, time, value))
    if len(table) > MAX_MEASUREMENTS:
        raise InputError(f"there are {len(table):,} measurements; the limit is {MAX_MEASUREMENTS:,}")
    notes = list(table.attrs.get("notes", ()))
    times, date_notes, origin = times_in(moments, time)
    values, notes = numbers_in(readings, value), [*notes, *date_notes]

    empty = {value: np.isnan(values), time: np.isnan(times), id: names.isna().to_numpy()}
    empty |= {name: column_of(table, name).isna().to_numpy() for name in covariates}
    usable = np.ones(len(table), dtype=bool)
    for name, missing in empty.items():
        if left_out := (usable & missing).sum():
            notes.append(f"left out {left_out:,} of {len(table):,} rows: their {name} is empty")
        usable &= ~missing
    if not usable.any():
        raise InputError(f"there are no measurements: no row has all of {', '.join(map(repr, empty))}")
    ids, subject = _subjects(names[usable])
    if lost := names.nunique() - len(ids):
        notes.append(f"left out {lost:,} of {names.nunique():,} subjects: they have no measurement")

    columns = {name: table[name][usable] for name in covariates}
    coding = coding_of(columns) if coding is None else coding
    unsorted = Fragments(
        ids,
        subject,
        times[usable],
        values[usable],
        coded(coding, columns, len(subject)),
        table.index.to_numpy()[usable],
        table.attrs.get("domain", (float(np.nanmin(times)), float(np.nanmax(times)))),
        coding,
        origin or table.attrs.get("origin"),
    )
    order = np.lexsort((unsorted.values, unsorted.times, subject))
    same_visit = np.r_[False, (np.diff(subject[order]) == 0) & (np.diff(unsorted.times[order]) == 0)]
    repeat = same_visit & np.r_[False, np.diff(unsorted.values[order]) == 0]
    if repeat.any():
        notes.append(f"left out {repeat.sum():,} of {len(table):,} rows: they repeat another row exactly")
    if replicates := (same_visit & ~repeat).sum():
        notes.append(f"kept {replicates:,} further values at a time already seen as replicates")
    rows = order[~repeat]
    return replace(unsorted.regrouped(rows, ids, subject[rows]), notes=tuple(notes))


def new_subjects(
    table: pd.DataFrame, *columns: Hashable, coding: tuple[Covariate, ...], origin: str | None
) -> Fragments:
    """Fragments with an earlier fit's `coding` of the covariates, and with dates counted from its `origin`."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"new subjects must come as a long DataFrame, not a {type(table).__name__}")
    id, time, value = columns
    by_text = {str(name): name for name in table.columns}
    seen = from_table(table, id, time, value, [by_text.get(each.name, each.name) for each in coding], coding)
    if seen.origin is None:
        return seen
    if origin is None:
        raise InputError(f"column {time!r} holds dates, but the fit does not say which date its time 0 is")
    offset = (pd.to_datetime(seen.origin, utc=True) - pd.to_datetime(origin, utc=True)) / pd.Timedelta(days=1)
    notes = [note for note in seen.notes if seen.origin not in note] + [
        f"times are days since {origin}, as in the fit"
    ]
    return replace(seen, times=seen.times + offset, origin=origin, notes=tuple(notes))


def times_in(column: pd.Series, name: Hashable) -> Times:
    """The column as times. Dates and durations become days."""
    first_cells = column.dropna().head(CELLS_TRIED).astype(str)
    # Among numbers, a cell that is none is refused with its row.
    numeric = pd.to_numeric(first_cells, errors="coerce").notna().any()
    return read_times(numbers_in(column, name) if numeric else column, f"the times in column {name!r}")


def numbers_in(column: pd.Series, name: Hashable) -> Floats:
    """The column as floats, with NaN for an empty cell. Anything else that is no number is refused."""
    if column.dtype.kind in "mMc" or isinstance(column.dtype, pd.PeriodDtype):
        raise InputError(f"column {name!r} must hold real numbers, not {column.dtype}")
    converted = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    for row in np.flatnonzero(np.isnan(converted) & column.notna().to_numpy()):
        if str(column.iloc[row]).strip():
            raise InputError(
                f"column {name!r}, row {column.index[row]}: {column.iloc[row]!r} is not a number"
            )
    for row in np.flatnonzero(abs(converted) > MAX_MAGNITUDE)[:1]:
        raise InputError(f"column {name!r}, row {column.index[row]}: {converted[row]} is too large")
    return converted


def _subjects(names: pd.Series) -> tuple[np.ndarray, Indices]:
    """The distinct names in order, and the position of each row's name among them."""
    subject, distinct = pd.factorize(names, sort=True)
    ids = np.asarray(distinct)
    if ids.dtype != object:
        return ids, subject
    # Numbers written as text go in the order of numbers.
    as_numbers = pd.to_numeric(pd.Series(ids).astype(str), errors="coerce").to_numpy()
    order = np.argsort(as_numbers, kind="stable")
    return ids[order], np.argsort(order)[subject]
