"""NaN-padded tables and ragged lists, turned into long tables."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, Indices, floats, vector
from workbench.estimation.data.tables import numbers_in, times_in
from workbench.times import Times, heading_times

Cells = tuple[Indices, Any, Floats]  # the subject, time and value of each measurement

# Labels of a wide table's rows that summarise the subjects. The short ones may be names, and count only beside others.
SUMMARIES = {"mean", "average", "median", "total", "sum", "variance", "standard deviation"}
SHORT_SUMMARIES = {"sd", "std", "se", "sem", "n", "count", "min", "max", "25%", "50%", "75%"}


def long_table(
    data: Any, id: Hashable, time: Hashable, value: Hashable, times: Any, others: Sequence[Hashable] = ()
) -> pd.DataFrame:
    """A long table as it is; any other layout as a long table with these column names.

    A wide DataFrame may have the column `id` and the `others` beside its times. The result's `attrs` carry what
    its rows cannot: `notes`, the `origin` of dates and the whole `domain`.
    """
    if len({id, time, value}) < 3:
        raise InputError("id, time and value must name three different columns")
    if isinstance(data, Mapping) and all(np.ndim(data.get(name, 0)) == 1 for name in (id, time, value)):
        if len({len(column) for column in data.values()}) > 1:
            raise InputError("the columns differ in length")
        return pd.DataFrame(data)
    if times is not None and not np.iterable(times):
        raise InputError(f"times must be a list, not {times!r}")
    shared = None
    if times is not None and all(np.ndim(moment) == 0 for moment in times):
        shared = times_in(pd.Series(list(times)), "times")
    if isinstance(data, pd.DataFrame):
        named = [name for name in dict.fromkeys([id, *others]) if isinstance(name, str) and name in data]
        if times is None:
            shared = heading_times(data.columns.drop(named))
            if (
                (time, value) != ("time", "value")
                or data.empty
                or not len(shared.values)
                or np.isnan(shared.values).any()
            ):
                return data
        return _from_wide_frame(data, named, (id, time, value), times, shared)
    if not isinstance(data, Mapping | list | tuple | np.ndarray):
        raise InputError(f"the data must be a DataFrame, an array or a list, not a {type(data).__name__}")
    times = shared.values if shared else times
    if isinstance(data, np.ndarray) and data.ndim == 2:
        cells = _wide(floats(data, "the table"), times)
    else:
        cells = _ragged(list(data.values() if isinstance(data, Mapping) else data), times)
    names = pd.Series(list(data)).to_numpy() if isinstance(data, Mapping) else np.arange(len(data))
    return _assembled(names, cells, (id, time, value), shared)


def _from_wide_frame(
    data: pd.DataFrame, named: list[str], columns: tuple[Hashable, ...], times: Any, shared: Times | None
) -> pd.DataFrame:
    """The `named` columns hold no measurements, and are repeated along each subject's rows."""
    labels = pd.Index(data[columns[0]]) if columns[0] in named else data.index
    words = pd.Index([str(label).strip().casefold() for label in labels])
    summary = words.isin(SUMMARIES | SHORT_SUMMARIES) & words.isin(SUMMARIES).any()
    notes = [f"left out the summary rows {', '.join(map(str, labels[summary]))}"] * bool(summary.any())
    data, labels = data[~summary], labels[~summary]
    values = np.transpose([numbers_in(column, name) for name, column in data.drop(columns=named).items()])
    cells = _wide(values, shared.values if shared else times)
    if columns[0] in named and not labels.is_unique:
        raise InputError(f"a wide table has one row a subject, but {labels[labels.duplicated()][0]} has more")
    table = _assembled(
        labels.to_numpy() if labels.is_unique else np.arange(len(data)), cells, columns, shared
    )
    for name in set(named) - {columns[0]}:
        table[name] = data[name].iloc[cells[0]].array
    table.attrs["notes"] += notes
    return table


def _assembled(
    names: np.ndarray, cells: Cells, columns: tuple[Hashable, ...], shared: Times | None
) -> pd.DataFrame:
    """The long table of these subjects, who may have had `shared` times."""
    subject, moments, values = cells
    table = pd.DataFrame(dict(zip(columns, (names[subject], moments, values), strict=True)))
    table.attrs["notes"] = list(shared.notes) if shared else []
    if shared:
        # Columns that are wholly empty still belong to the domain.
        table.attrs |= {
            "origin": shared.origin,
            "domain": (float(shared.values.min()), float(shared.values.max())),
        }
    if empty := len(names) - len(np.unique(subject)):
        table.attrs["notes"].append(
            f"left out {empty:,} of {len(names):,} subjects: they have no measurement"
        )
    return table


def _wide(cells: Floats, times: Any) -> Cells:
    if cells.ndim != 2 or not cells.size:
        raise InputError("there are no measurements: the table is empty")
    rows, columns = np.nonzero(~np.isnan(cells))
    if np.ndim(times) == 2 and np.shape(times) == cells.shape:
        return rows, np.asarray(times)[rows, columns], cells[rows, columns]
    moments = np.arange(cells.shape[1], dtype=float) if times is None else vector(times, "times")
    if len(moments) != cells.shape[-1]:
        raise InputError(f"the table has {cells.shape[-1]} columns, but there are {len(moments)} times")
    return rows, moments[columns], cells[rows, columns]


def _ragged(subjects: list[Any], times: Any) -> Cells:
    if not subjects:
        raise InputError("there are no measurements: the list is empty")
    if not all(np.iterable(subject) for subject in subjects):
        raise InputError("each subject must be a pair (times, values) or a row of values")
    if times is not None and any(map(np.iterable, times)):
        times = list(times)
        if len(times) != len(subjects):
            raise InputError(f"there are {len(subjects)} lists of values, but {len(times)} lists of times")
        subjects = list(zip(times, subjects, strict=True))
    elif not any(map(np.iterable, subjects[0])):
        return _wide(floats(subjects, "rows of values without times of their own"), times)
    elif times is not None:
        raise InputError("times are given twice: in the pairs (times, values) and as times=")
    moments: list[Any] = []
    values = []
    for index, (own_times, *rest) in enumerate(tuple(pair) or (None,) for pair in subjects):
        own_values = floats(rest, f"subject {index}")
        if np.ndim(own_times) != 1 or own_values.shape != (1, len(own_times)):
            raise InputError(f"subject {index} must be a pair (times, values) of two lists of one length")
        moments.extend(own_times)
        values.append(own_values[0])
    owner = np.repeat(np.arange(len(values)), [len(part) for part in values])
    return owner, pd.Series(moments), np.concatenate(values)
