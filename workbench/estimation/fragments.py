"""The checked measurements of a long table."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.estimation.arrays import Floats, Indices, Mask

MAX_MEASUREMENTS = 10_000_000
MAX_MAGNITUDE = 1e100


@dataclass(frozen=True, eq=False)
class Fragments:
    """Measurements sorted by subject and time; `subject` indexes `ids`, and `notes` say what was left out.

    >>> from workbench.estimation import estimate, simulate
    >>> seen = estimate(simulate(np.minimum, 50, points=3), method="spectral").fragments
    >>> len(seen.ids), len(seen.times), len(seen.of(0)[0])
    (50, 150, 3)
    """

    ids: np.ndarray
    subject: Indices
    times: Floats
    values: Floats
    notes: tuple[str, ...] = ()
    listed: tuple[float, ...] = ()  # the least and greatest time in the table, with or without a value

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.subject, minlength=len(self.ids))

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def spans(self) -> tuple[Floats, Floats]:
        """Each subject's first and last time."""
        return self.times[self.starts], self.times[self.starts + self.sizes - 1]

    def of(self, subject: int) -> tuple[Floats, Floats]:
        """The times and values of the subject at this position of `ids`."""
        rows = slice(self.starts[subject], self.starts[subject] + self.sizes[subject])
        return self.times[rows], self.values[rows]

    def take(self, subjects: Indices) -> "Fragments":
        """These subjects in this order; one listed twice becomes two."""
        sizes = self.sizes[subjects]
        rows = np.repeat(self.starts[subjects] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        owner = np.repeat(np.arange(len(subjects)), sizes)
        return Fragments(self.ids[subjects], owner, self.times[rows], self.values[rows], (), self.listed)

    def where(self, rows: Mask) -> "Fragments":
        """These measurements, and the subjects who have any of them."""
        present, subject = np.unique(self.subject[rows], return_inverse=True)
        return Fragments(self.ids[present], subject, self.times[rows], self.values[rows], (), self.listed)

    def thinned(self, most: int) -> "Fragments":
        """At most `most` subjects, evenly spread over the list."""
        if len(self.ids) <= most:
            return self
        return self.take(((np.arange(most) + 0.5) * len(self.ids) / most).astype(np.intp))


def column_of(table: pd.DataFrame, name: Hashable) -> pd.Series:
    found = list(table.columns).count(name)
    if found != 1:
        listed = ", ".join(map(repr, table.columns[:20]))
        raise InputError(f"there is {'more than one' if found else 'no'} column {name!r} among {listed}")
    return table[name]


def from_table(table: pd.DataFrame, id: Hashable, time: Hashable, value: Hashable) -> Fragments:
    labels, times, values = (column_of(table, name) for name in (id, time, value))
    if len(table) > MAX_MEASUREMENTS:
        raise InputError(f"there are {len(table):,} measurements; the limit is {MAX_MEASUREMENTS:,}")
    notes = []
    if pd.api.types.is_datetime64_any_dtype(times):
        notes.append(f"times are days since {times.min()}")
        times = times - times.min()
    if pd.api.types.is_timedelta64_dtype(times):
        notes = notes or ["times are days"]
        times = times / pd.Timedelta(days=1)
    times, values = numbers_in(times, time), numbers_in(values, value)
    usable = np.ones(len(table), dtype=bool)
    for name, empty in ((value, np.isnan(values)), (time, np.isnan(times)), (id, labels.isna().to_numpy())):
        if left_out := (usable & empty).sum():
            notes.append(f"left out {left_out:,} of {len(table):,} rows: their {name} is empty")
        usable &= ~empty
    if not usable.any():
        raise InputError(f"there are no measurements: no row has all of {id!r}, {time!r} and {value!r}")
    subject, ids = pd.factorize(labels[usable], sort=True)
    ids = np.asarray(ids)
    if ids.dtype == object:
        # Numbers written as text go in the order of numbers.
        by_number = np.argsort(
            pd.to_numeric(pd.Series(ids).astype(str), errors="coerce").to_numpy(), kind="stable"
        )
        subject, ids = np.argsort(by_number)[subject], ids[by_number]
    listed = table.attrs.get("listed_times", (float(np.nanmin(times)), float(np.nanmax(times))))
    order = np.lexsort((values[usable], times[usable], subject))
    subject, times, values = subject[order], times[usable][order], values[usable][order]
    same_visit = np.r_[False, (np.diff(subject) == 0) & (np.diff(times) == 0)]
    copy = same_visit & np.r_[False, np.diff(values) == 0]
    if copy.any():
        notes.append(f"left out {copy.sum():,} of {len(table):,} rows: they repeat another row exactly")
    if (same_visit & ~copy).any():
        notes.append(
            f"kept {(same_visit & ~copy).sum():,} further values at a time already seen as replicates"
        )
    return Fragments(ids, subject[~copy], times[~copy], values[~copy], tuple(notes), listed)


def check_estimable(fragments: Fragments) -> None:
    first, last = fragments.spans
    if (first == last).all():
        raise InputError("nobody has two visits at different times, so there is no covariance to estimate")
    if len(first) < 2:
        raise InputError("there is only one subject, and a covariance needs at least two")


def numbers_in(column: pd.Series, name: Hashable) -> Floats:
    if column.dtype.kind in "mMc":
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
