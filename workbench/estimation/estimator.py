"""`estimate` and `compare_groups`: from data in any layout to a fit by either method, or to a test."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.arguments import generator, whole_number
from workbench.arithmetic.threads import one_blas_thread
from workbench.errors import InputError
from workbench.estimation.data.arrays import one_of
from workbench.estimation.data.fragments import check_estimable
from workbench.estimation.data.layouts import long_table
from workbench.estimation.data.scales import TRANSFORMS
from workbench.estimation.data.tables import column_of, from_table
from workbench.estimation.fit import Fit, Progress
from workbench.estimation.inference.groups import GroupComparison, group_p_values
from workbench.estimation.likelihood.catalogue import chosen_names
from workbench.estimation.likelihood.method import COMPLETIONS, NOISES, Settings
from workbench.estimation.procedure import Procedure
from workbench.estimation.spectral.truncation import Ranks

MAX_GROUPS = 200
MAX_PERMUTATIONS = 1_000_000


def estimate(
    data: Any = None,
    *,
    id: Hashable = "id",
    time: Hashable = "time",
    value: Hashable = "value",
    times: Any = None,
    by: Hashable | None = None,
    covariates: Sequence[Hashable] | str | None = None,
    transform: str | None = None,
    noise: str | None = None,
    completion: str | None = None,
    models: Sequence[str] | str | None = None,
    robust: bool | None = None,
    method: str = "likelihood",
    cover: Any = None,
    ranks: Ranks = None,
    fraction: float | None = None,
    smoothing: str | None = None,
    bandwidth: float | None = None,
    partial: Any = None,
    progress: Progress | None = None,
) -> Any:
    """The mean, whole covariance and noise of curves seen in fragments: a `Fit`, or with `by` one a group.

    `data` is a long table with the columns `id`, `time` and `value`; a NaN-padded table with one row a
    subject and its `times` (a DataFrame's header will do); or a list of (times, values) pairs. A `transform`,
    "log", "log1p" or "sqrt", is applied to the values; predictions come back on the original scale.

    The default method needs no tuning, withstands outliers (unless `robust` is false) and always gives a valid
    covariance. It takes columns of `covariates` for the mean. You may choose its `noise` ("constant", "time" or
    "level"), its `completion` off Ω ("blend", "models" or "canonical") and its `models`.

    "spectral" is the estimator of Waghmare and Panaretos (2022). Only it takes a `cover`; `ranks` or a variance
    `fraction`; the `smoothing` "pairwise" or "local-linear", with its `bandwidth`; or your own estimate on Ω,
    `partial`, at `times`.

    >>> from workbench.estimation import simulate
    >>> frame = simulate(np.minimum, 300)
    >>> estimate(frame).covariance([0.3, 0.9]).round(1).tolist()
    [[0.3, 0.3], [0.3, 0.9]]
    >>> estimate(frame, method="spectral", cover="0:0.4, 0.25:0.6, 0.45:0.8, 0.6:1", ranks=2).choices["ranks"]
    [2, 2, 2]
    """
    spectral = {"cover": cover, "ranks": ranks, "fraction": fraction, "smoothing": smoothing}
    spectral |= {"bandwidth": bandwidth, "partial": partial}
    default = {"covariates": covariates, "noise": noise, "completion": completion, "models": models}
    one_of(method, "the method", ("likelihood", "spectral"))
    for name, option in (spectral if method == "likelihood" else default).items():
        if option is not None:
            owner = 'the method "spectral"' if method == "likelihood" else "the default method"
            raise InputError(f"{name} belongs to {owner}")
    settings = Settings(
        None if models is None else chosen_names(models),
        None if completion is None else one_of(completion, "completion", COMPLETIONS),
        None if noise is None else one_of(noise, "noise", NOISES),
    )
    procedure = Procedure(
        (id, time, value),
        _checked_transform(transform),
        method == "likelihood" if robust is None else bool(robust),
        settings if method == "likelihood" else spectral | {"times": None if partial is None else times},
    )
    names = _covariate_names(covariates, (id, time, value))
    if partial is not None:
        if by is not None:
            raise InputError("one estimate on Ω cannot serve several groups")
        if data is None:
            return procedure.without_data()
        layout = None if isinstance(data, pd.DataFrame) and time in data else times
        return replace(
            procedure(from_table(long_table(data, id, time, value, layout), id, time, value)), refit=None
        )

    def fit(table: pd.DataFrame, report: Progress | None) -> Fit:
        fragments = from_table(table, id, time, value, names)
        check_estimable(fragments)
        return procedure(fragments, progress=report)

    table = long_table(data, id, time, value, times, [*names, by])
    if by is None:
        return fit(table, progress)
    for column in (id, time, value):
        column_of(table, column)
    labels, notes = _group_labels(table, by)
    groups, fits = table.groupby(labels, observed=True), dict[Hashable, Fit]()

    def report(done: int, total: int) -> None:
        if progress:
            progress(len(fits) * total + done, groups.ngroups * total)

    for label, rows in groups:
        rows.attrs = table.attrs
        try:
            found = fit(rows, report)
        except InputError as error:
            raise InputError(f"where {by} is {label}: {error}") from error
        fits[label] = replace(found, notes=notes + found.notes)
    return fits


def compare_groups(
    data: pd.DataFrame,
    by: Hashable,
    *,
    id: Hashable = "id",
    time: Hashable = "time",
    value: Hashable = "value",
    covariates: Sequence[Hashable] | str | None = None,
    transform: str | None = None,
    robust: bool = True,
    permutations: int = 999,
    seed: Any = 0,
) -> GroupComparison:
    """Test whether the groups of the column `by` share a mean, and whether they share a covariance on Ω.

    The data are read, transformed and rid of outliers as by `estimate`. Rows without a group are left out.

    >>> from workbench.estimation import simulate
    >>> frame = simulate(np.minimum, 200, points=4).eval("arm = id % 2").eval("value = value + arm * time")
    >>> found = compare_groups(frame, "arm")
    >>> found.mean_p_value, found.covariance_p_value > 0.05
    (0.001, True)
    """
    whole_number(permutations, "permutations", 1, MAX_PERMUTATIONS)
    names = _covariate_names(covariates, (id, time, value, by))
    table = long_table(data, id, time, value, None, [*names, by])
    table = table[_group_labels(table, by)[0].notna().to_numpy()]
    fragments = from_table(table, id, time, value, names)
    check_estimable(fragments)
    memberships = table.groupby(id, observed=True)[by]
    for subject in memberships.nunique().loc[lambda counts: counts > 1].index[:1]:
        raise InputError(
            f"subject {subject} is in more than one group of {by!r}; make it a covariate instead"
        )
    procedure = Procedure((id, time, value), _checked_transform(transform), robust, Settings())
    with one_blas_thread():
        kept = procedure.screened(fragments).kept
        group, names = pd.factorize(memberships.first().loc[kept.ids], sort=True)
        subjects = dict(zip(names.tolist(), np.bincount(group).tolist(), strict=True))
        if len(subjects) < 2 or min(subjects.values()) < 2:
            raise InputError(f"a comparison needs two or more groups of {by!r}, each of two or more subjects")
        return GroupComparison(
            subjects, *group_p_values(kept, group, permutations, generator(seed)), permutations
        )


def _checked_transform(transform: str | None) -> str | None:
    return None if transform is None else one_of(transform, "transform", TRANSFORMS)


def _covariate_names(covariates: Any, taken: tuple[Hashable, ...]) -> list[Hashable]:
    listed = np.iterable(covariates) and not isinstance(covariates, str)
    names = list(covariates) if listed else [] if covariates is None else [covariates]
    for name in names:
        if not isinstance(name, Hashable):
            raise InputError("covariates must be names of columns")
        if name in taken or names.count(name) > 1:
            raise InputError(f"the column {name!r} is named twice")
    return names


def _group_labels(table: pd.DataFrame, by: Hashable) -> tuple[pd.Series, tuple[str, ...]]:
    """Each row's group, and a note on the rows that have none."""
    labels = column_of(table, by)
    if not 0 < labels.nunique() <= MAX_GROUPS:
        raise InputError(f"column {by!r} has {labels.nunique():,} groups; there must be 1 to {MAX_GROUPS}")
    unlabelled = int(labels.isna().sum())
    return labels, (f"left out {unlabelled:,} of {len(table):,} rows: their {by} is empty",) * (
        unlabelled > 0
    )
