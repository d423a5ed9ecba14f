"""`estimate`: from data in any layout to a fit by either method."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import pandas as pd

from workbench.errors import InputError
from workbench.estimation.fit import Fit
from workbench.estimation.fragments import Fragments, check_estimable, column_of, from_table
from workbench.estimation.layouts import long_table
from workbench.estimation.likelihood import fit_likelihood
from workbench.estimation.spectral import fit_spectral
from workbench.estimation.truncation import Ranks

MAX_GROUPS = 200


def estimate(
    data: Any = None,
    *,
    id: Hashable = "id",
    time: Hashable = "time",
    value: Hashable = "value",
    times: Any = None,
    by: Hashable | None = None,
    method: str = "likelihood",
    cover: Any = None,
    ranks: Ranks = None,
    fraction: float | None = None,
    smoothing: str | None = None,
    bandwidth: float | None = None,
    partial: Any = None,
    progress: Callable[[int, int], None] | None = None,
) -> Any:
    """The mean, whole covariance and noise of curves seen in fragments: a `Fit`, or with `by` one a group.

    `data` is a long table with the columns `id`, `time` and `value`; a NaN-padded table with one row a
    subject and its `times` (a DataFrame's header will do); or a list of (times, values) pairs.

    The default method needs no tuning and always gives a valid covariance. "spectral" is the estimator of
    Waghmare and Panaretos (2022). Only it takes a `cover`; `ranks` or a variance `fraction`; the `smoothing`
    "pairwise" or "local-linear", with its `bandwidth`; or your own estimate on Ω, `partial`, at `times`.

    >>> import numpy as np
    >>> from workbench.estimation import simulate
    >>> frame = simulate(np.minimum, 300)
    >>> estimate(frame).covariance([0.3, 0.9]).round(1).tolist()
    [[0.3, 0.3], [0.3, 0.9]]
    >>> estimate(frame, method="spectral", cover="0:0.4, 0.25:0.6, 0.45:0.8, 0.6:1", ranks=2).choices["ranks"]
    [2, 2, 2]
    """
    options = {
        "cover": cover,
        "ranks": ranks,
        "fraction": fraction,
        "smoothing": smoothing,
        "bandwidth": bandwidth,
    }
    if method not in ("likelihood", "spectral"):
        raise InputError(f'the method must be "likelihood" or "spectral", not {method!r}')
    for name, option in (options | {"partial": partial}).items():
        if option is not None and method != "spectral":
            raise InputError(f'{name} belongs to the method "spectral"; the default needs no tuning')
    if partial is not None:
        if by is not None:
            raise InputError("one estimate on Ω cannot serve several groups")
        layout = None if isinstance(data, pd.DataFrame) and time in data else times
        seen = (
            None if data is None else from_table(long_table(data, id, time, value, layout), id, time, value)
        )
        return _with_data(fit_spectral(seen, partial=partial, times=times, **options), seen, None)
    refit: Callable[..., Fit] = fit_likelihood
    if method == "spectral":
        refit = functools.partial(fit_spectral, **options)

    def fit(table: pd.DataFrame, report: Callable[[int, int], None] | None) -> Fit:
        fragments = from_table(table, id, time, value)
        check_estimable(fragments)
        found = fit_likelihood(fragments, report) if method == "likelihood" else refit(fragments)
        if report:
            report(100, 100)
        return _with_data(found, fragments, refit)

    table = long_table(data, id, time, value, times)
    return fit(table, progress) if by is None else _by_group(table, (id, time, value), by, fit, progress)


def _with_data(fit: Fit, fragments: Fragments | None, refit: Callable[[Fragments], Fit] | None) -> Fit:
    notes = (*fragments.notes, *fit.notes) if fragments else fit.notes
    return replace(fit, notes=notes, fragments=fragments, refit=refit)


def _by_group(
    table: pd.DataFrame,
    columns: tuple[Hashable, ...],
    by: Hashable,
    fit: Callable[[pd.DataFrame, Callable[[int, int], None] | None], Fit],
    progress: Callable[[int, int], None] | None,
) -> dict[Hashable, Fit]:
    for name in columns:
        column_of(table, name)
    labels = column_of(table, by)
    if not 0 < labels.nunique() <= MAX_GROUPS:
        raise InputError(f"column {by!r} has {labels.nunique():,} groups; there must be 1 to {MAX_GROUPS}")
    unlabelled = int(labels.isna().sum())
    notes = (f"left out {unlabelled:,} of {len(table):,} rows: their {by} is empty",) * (unlabelled > 0)
    groups, fits = table.groupby(labels, observed=True), dict[Hashable, Fit]()

    def report(done: int, total: int) -> None:
        if progress:
            progress(len(fits) * total + done, groups.ngroups * total)

    for label, rows in groups:
        try:
            found = fit(rows, report)
        except InputError as error:
            raise InputError(f"where {by} is {label}: {error}") from error
        fits[label] = replace(found, notes=notes + found.notes)
    return fits
