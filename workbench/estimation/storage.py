"""Fits as versioned JSON."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from workbench.atomic import atomic_file
from workbench.errors import InputError
from workbench.estimation.fit import Fit

VERSION = 1
MAX_FIT_BYTES = 1_000_000_000

_Variance = Annotated[FiniteFloat, Field(ge=0)]


class _Header(BaseModel):
    format: Literal["covariance-workbench-fit"]
    version: int = Field(ge=1)


class _Stored(_Header):
    method: Literal["likelihood", "spectral"]
    domain: tuple[FiniteFloat, FiniteFloat]
    noise_variance: _Variance
    choices: dict[str, Any]
    notes: tuple[str, ...]
    grid: list[FiniteFloat] = Field(min_length=2)
    mean_values: list[FiniteFloat]
    mean_covariance: list[list[FiniteFloat]]
    matrix: list[list[FiniteFloat]]
    counts: list[list[Annotated[int, Field(ge=0, lt=2**31)]]]


class _DefaultChoices(BaseModel):
    band_widening: Annotated[FiniteFloat, Field(ge=1, strict=True)]


class _SpectralChoices(BaseModel):
    smoothing: str
    cover: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=1)
    ranks: list[int]
    prediction_noise: Annotated[_Variance, Field(strict=True)]


_ARRAYS = ("grid", "mean_values", "mean_covariance", "matrix", "counts")
_PLAIN = ("method", "domain", "noise_variance", "choices", "notes")


def save_fit(fit: Fit, path: str | os.PathLike[str]) -> None:
    fields = {name: getattr(fit, name) for name in _PLAIN} | {
        name: getattr(fit, name).tolist() for name in _ARRAYS
    }
    stored = _Stored(format="covariance-workbench-fit", version=VERSION, **fields)
    with atomic_file(path) as scratch:
        scratch.write_text(stored.model_dump_json(), encoding="utf-8")


def load_fit(path: str | os.PathLike[str]) -> Fit:
    """Read a fit that `Fit.save` wrote. It does all that does not need the measurements themselves.

    >>> import tempfile
    >>> from workbench.estimation import estimate, simulate
    >>> fit = estimate(simulate(np.minimum), method="spectral")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fit.save(f"{folder}/fit.json")
    ...     np.array_equal(load_fit(f"{folder}/fit.json").covariance(), fit.covariance())
    True
    """
    try:
        if not Path(path).is_file() or Path(path).stat().st_size > MAX_FIT_BYTES:
            raise InputError(f"cannot read {path}: it is not a file of at most {MAX_FIT_BYTES:,} bytes")
        text = Path(path).read_bytes()
        if (version := _Header.model_validate_json(text).version) > VERSION:
            raise InputError(f"{path} is a fit of version {version}; this workbench reads up to {VERSION}")
        stored = _Stored.model_validate_json(text)
        (_SpectralChoices if stored.method == "spectral" else _DefaultChoices).model_validate(stored.choices)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"{path} is not a saved fit: {place}: {problem['msg']}") from error
    size = len(stored.grid)
    tables: tuple[list[Any], ...] = (stored.mean_covariance, stored.matrix, stored.counts)
    lengths = {len(stored.mean_values), *map(len, tables), *(len(row) for table in tables for row in table)}
    if lengths != {size} or (np.diff(stored.grid) <= 0).any():
        raise InputError(
            f"{path} is not a saved fit: its tables do not match an increasing grid of {size} times"
        )
    fields: dict[str, Any] = {name: np.array(getattr(stored, name)) for name in _ARRAYS}
    return Fit(**fields, **{name: getattr(stored, name) for name in _PLAIN})
