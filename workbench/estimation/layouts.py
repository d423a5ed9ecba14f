"""NaN-padded tables and ragged lists, turned into long tables."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.estimation.arrays import Floats, floats, vector
from workbench.estimation.fragments import numbers_in


def long_table(data: Any, id: Hashable, time: Hashable, value: Hashable, times: Any) -> pd.DataFrame:
    """A long table as it is; any other layout as a long table with these column names."""
    if len({id, time, value}) < 3:
        raise InputError("id, time and value must name three different columns")
    if isinstance(data, Mapping) and all(np.ndim(data.get(name, 0)) == 1 for name in (id, time, value)):
        if len({len(column) for column in data.values()}) > 1:
            raise InputError("the columns differ in length")
        return pd.DataFrame(data)
    if isinstance(data, pd.DataFrame):
        if times is None and ((id, time, value) != ("id", "time", "value") or not _heads_are_times(data)):
            return data
        cells = np.transpose([numbers_in(column, name) for name, column in data.items()])
        times = data.columns if times is None else times
        ids, moments, values = _wide(cells, times)
        ids = (data.index.to_numpy() if data.index.is_unique else np.arange(len(data)))[ids]
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        ids, moments, values = _wide(floats(data, "the table"), times)
    elif isinstance(data, Mapping):
        ids, moments, values = _ragged(list(data.values()), times)
        ids = pd.Series(list(data)).to_numpy()[ids]
    elif isinstance(data, list | tuple | np.ndarray):
        ids, moments, values = _ragged(list(data), times)
    else:
        raise InputError(f"the data must be a DataFrame, an array or a list, not a {type(data).__name__}")
    table = pd.DataFrame({id: ids, time: moments, value: values})
    if times is not None and not any(map(np.iterable, times)):
        # Columns that are wholly empty still belong to the domain.
        table.attrs["listed_times"] = float(vector(times, "times").min()), float(vector(times, "times").max())
    return table


def _heads_are_times(table: pd.DataFrame) -> bool:
    return not table.empty and bool(pd.to_numeric(table.columns.to_series(), errors="coerce").notna().all())


def _wide(cells: Floats, times: Any) -> tuple[Any, Floats, Floats]:
    if cells.ndim != 2 or not cells.size:
        raise InputError("there are no measurements: the table is empty")
    rows, columns = np.nonzero(~np.isnan(cells))
    if np.ndim(times) == 2 and np.shape(times) == cells.shape:
        return rows, floats(times, "times")[rows, columns], cells[rows, columns]
    moments = np.arange(cells.shape[1], dtype=float) if times is None else vector(times, "times")
    if len(moments) != cells.shape[-1]:
        raise InputError(f"the table has {cells.shape[-1]} columns, but there are {len(moments)} times")
    return rows, moments[columns], cells[rows, columns]


def _ragged(subjects: list[Any], times: Any) -> tuple[Any, Floats, Floats]:
    if not subjects:
        raise InputError("there are no measurements: the list is empty")
    if not all(np.iterable(subject) for subject in subjects):
        raise InputError("each subject must be a pair (times, values) or a row of values")
    if times is not None and np.iterable(times) and any(map(np.iterable, times)):
        times = list(times)
        if len(times) != len(subjects):
            raise InputError(f"there are {len(subjects)} lists of values, but {len(times)} lists of times")
        subjects = list(zip(times, subjects, strict=True))
    elif not any(map(np.iterable, subjects[0])):
        return _wide(floats(subjects, "rows of values without times of their own"), times)
    elif times is not None:
        raise InputError("times are given twice: in the pairs (times, values) and as times=")
    pairs = [[floats(part, f"subject {index}") for part in pair] for index, pair in enumerate(subjects)]
    for index, pair in enumerate(pairs):
        if len(pair) != 2 or pair[0].ndim != 1 or pair[0].shape != pair[1].shape:
            raise InputError(f"subject {index} must be a pair (times, values) of two lists of one length")
    moments, values = zip(*pairs, strict=True)
    owner = np.repeat(np.arange(len(pairs)), [len(part) for part in moments])
    return owner, np.concatenate(moments), np.concatenate(values)
