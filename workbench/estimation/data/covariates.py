"""Covariates of the mean, coded as terms: a number stands for itself, and a category for its indicators."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, vector

MAX_TERMS = 30


@dataclass(frozen=True)
class Covariate:
    """One column's coding. A category's `levels` start with its reference; a number has none.

    Terms are measured from their `averages` over the data, so that the mean curve is the average subject's.
    """

    name: str
    levels: tuple[str, ...]
    averages: tuple[float, ...]

    @property
    def terms(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]] or [self.name]

    def code(self, values: Any) -> Floats:
        """One row a value, and one column a term."""
        if not self.levels:
            return vector(values, f"the covariate {self.name!r}")[:, None] - self.averages
        names = _as_text(pd.Series(np.ravel(values)))
        for unknown in names[~np.isin(names, self.levels)][:1]:
            raise InputError(f"{self.name} must be one of {', '.join(self.levels)}, not {str(unknown)!r}")
        return (names[:, None] == np.array(self.levels[1:])) - np.array(self.averages)


def coding_of(columns: Mapping[Hashable, pd.Series]) -> tuple[Covariate, ...]:
    """The coding of these columns, which have no empty cell."""
    coding = []
    for name, column in columns.items():
        if column.dtype.kind in "mMc":
            raise InputError(f"the covariate {name!r} must hold numbers or categories, not {column.dtype}")
        if column.nunique() < 2:
            raise InputError(f"the covariate {name!r} has one value only, so it has no effect to estimate")
        if column.dtype == object:
            column = column.infer_objects()
        if column.dtype.kind in "iuf":
            coding.append(Covariate(str(name), (), (float(column.mean()),)))
        else:
            shares = column.astype("category").cat.remove_unused_categories().value_counts(True, sort=False)
            levels = tuple(_as_text(shares.index.to_series()).tolist())
            coding.append(Covariate(str(name), levels, tuple(shares.tolist()[1:])))
    if (count := sum(len(covariate.averages) for covariate in coding)) > MAX_TERMS:
        widest = max(coding, key=lambda covariate: len(covariate.levels))
        raise InputError(
            f"the covariates need {count:,} terms, of which {widest.name!r} takes {len(widest.averages):,}; "
            f"the limit is {MAX_TERMS}"
        )
    return tuple(coding)


def coded(coding: Sequence[Covariate], given: Any, count: int) -> Floats:
    """The terms at `count` visits. `given` maps each covariate to one value, or to one for each visit."""
    if given is not None and not hasattr(given, "items"):
        raise InputError('covariates must map names to values, such as {"sex": "f"}')
    values = {} if given is None else {str(name): value for name, value in given.items()}
    names = [covariate.name for covariate in coding]
    if set(values) != set(names):
        raise InputError(
            f"the fit's covariates are {', '.join(names) or 'none'}, but {', '.join(values) or 'none'} were given"
        )
    terms = [covariate.code(values[covariate.name]) for covariate in coding]
    for name, rows in zip(names, terms, strict=True):
        if len(rows) not in (1, count):
            raise InputError(f"{name} needs one value, or one for each of the {count} times")
    return np.hstack(
        [np.zeros((count, 0)), *(np.broadcast_to(rows, (count, rows.shape[1])) for rows in terms)]
    )


def _as_text(column: pd.Series) -> np.ndarray:
    """Names of categories. A file cannot tell 2 from 2.0, so neither do these."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    whole = [int(name) if isinstance(name, float) and name.is_integer() else name for name in distinct]
    return np.array([str(name) for name in whole])[codes]
