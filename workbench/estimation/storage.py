"""Fits as versioned JSON.

Version 2 adds fields to version 1, each with a default that says "not known", so one reader serves both.
"""

import os
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from workbench.atomic import atomic_file
from workbench.errors import InputError
from workbench.estimation.data.covariates import Covariate
from workbench.estimation.data.scales import Scale
from workbench.estimation.inference.combination import Combination
from workbench.estimation.inference.mixed_model import MixedModel
from workbench.estimation.inference.sampling_error import SamplingError
from workbench.estimation.moments import Effects, Moments
from workbench.estimation.record import Record, Skewed

VERSION = 2
MAX_FIT_BYTES = 1_000_000_000
ROUNDING = 1e-9  # of the largest variance: a fit's own matrices are semidefinite to well within this

_Size = Annotated[FiniteFloat, Field(ge=0)]
_Positive = Annotated[FiniteFloat, Field(gt=0)]
_Count = Annotated[int, Field(ge=0, lt=2**31)]
_Table = list[list[FiniteFloat]]


class _Header(BaseModel):
    format: Literal["covariance-workbench-fit"]
    version: int = Field(ge=1)


class _Covariate(BaseModel):
    name: str
    levels: tuple[str, ...]
    averages: tuple[FiniteFloat, ...]


class _Effects(BaseModel):
    coding: list[_Covariate] = Field(min_length=1)
    values: _Table
    sd: list[list[_Size]]


class _Moments(BaseModel):
    method: Literal["likelihood", "spectral"]
    domain: tuple[FiniteFloat, FiniteFloat]
    noise_variance: _Size
    choices: dict[str, Any]
    notes: tuple[str, ...]
    grid: list[FiniteFloat] = Field(min_length=2)
    mean_values: list[FiniteFloat]
    mean_covariance: _Table
    matrix: _Table
    counts: list[list[_Count]]
    common_times: bool = False
    noise_shape: list[_Positive] | None = None
    covariate_effects: _Effects | None = None
    model_sd: list[list[_Size]] | None = None


class _Scale(BaseModel):
    kind: Literal["log", "sqrt"]
    shift: _Size
    knees: tuple[_Positive, _Positive] | None = None


class _Skewed(BaseModel):
    scale: _Scale
    moments: _Moments


class _SamplingError(BaseModel):
    nodes: list[FiniteFloat] = Field(min_length=2)
    pairs: tuple[list[_Count], list[_Count]]
    correction: list[FiniteFloat] = Field(min_length=2)
    root: _Table
    subjects: int = Field(ge=1)


class _MixedModel(BaseModel):
    ends: tuple[FiniteFloat, FiniteFloat]
    knots: list[FiniteFloat] = Field(min_length=4)
    coefficients: list[FiniteFloat]
    random_covariance: _Table
    noise_variance: _Size


class _Combination(BaseModel):
    model: _MixedModel
    weight: Annotated[FiniteFloat, Field(ge=0, le=1)]
    lead: _Positive


class _Record(_Moments, _Header):
    transform: _Scale | None = None
    skewed: _Skewed | None = None
    combination: _Combination | None = None
    sampling: _SamplingError | None = None
    columns: tuple[int | str, int | str, int | str] = ("id", "time", "value")
    origin: str | None = None


class _DefaultChoices(BaseModel):
    band_widening: Annotated[FiniteFloat, Field(ge=1, strict=True)]
    band_calibration: Annotated[FiniteFloat, Field(ge=1, strict=True)] = 1
    dispersion: Annotated[FiniteFloat, Field(ge=1, strict=True)] = 1
    tail_freedom: Annotated[FiniteFloat, Field(gt=2, strict=True)] = 3


class _SpectralChoices(BaseModel):
    smoothing: str
    cover: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=1)
    ranks: list[int]
    prediction_noise: Annotated[_Size, Field(strict=True)]


def write_record(record: Record, path: str | os.PathLike[str]) -> None:
    """Write the fields of `Record`, and no others."""
    content = {field.name: _plain(getattr(record, field.name)) for field in fields(Record)}
    content["columns"] = [name if isinstance(name, int) else str(name) for name in record.columns]
    stored = _Record(format="covariance-workbench-fit", version=VERSION, **content)
    with atomic_file(path) as scratch:
        scratch.write_text(stored.model_dump_json(exclude_none=True), encoding="utf-8")


def read_record(path: str | os.PathLike[str]) -> Record:
    """Read a stored fit, and refuse one that is damaged."""
    try:
        if Path(path).stat().st_size > MAX_FIT_BYTES:
            raise InputError(f"cannot read {path}: a fit may have at most {MAX_FIT_BYTES:,} bytes")
        if not Path(path).is_file():
            raise InputError(
                f"cannot read {path}: it is not a file; in a folder of results, the fit is fit.json"
            )
        text = Path(path).read_bytes()
        if (version := _Header.model_validate_json(text).version) > VERSION:
            raise InputError(f"{path} is a fit of version {version}; this workbench reads up to {VERSION}")
        stored = _Record.model_validate_json(text)
        try:
            return _record(stored)
        except InputError as error:
            raise InputError(f"{path} is not a saved fit: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"{path} is not a saved fit: {place}: {problem['msg']}") from error


def _plain(part: Any) -> Any:
    """Arrays as lists, and dataclasses as dictionaries."""
    if is_dataclass(part):
        return {field.name: _plain(getattr(part, field.name)) for field in fields(part)}
    if isinstance(part, tuple):
        return [_plain(each) for each in part]
    return part.tolist() if isinstance(part, np.ndarray) else part


def _record(stored: _Record) -> Record:
    moments, skewed = _moments(stored), None
    if stored.skewed:
        skewed = Skewed(Scale(**dict(stored.skewed.scale)), _moments(stored.skewed.moments))
        if skewed.moments.coding != moments.coding:
            raise InputError("its two scales have different covariates")
    return Record(
        **moments.parts(),
        transform=Scale(**dict(stored.transform)) if stored.transform else None,
        skewed=skewed,
        combination=_combination(stored.combination, moments) if stored.combination else None,
        sampling=_sampling_error(stored.sampling) if stored.sampling else None,
        columns=stored.columns,
        origin=stored.origin,
    )


def _moments(stored: _Moments) -> Moments:
    (_SpectralChoices if stored.method == "spectral" else _DefaultChoices).model_validate(stored.choices)
    size, parts = len(stored.grid), {name: getattr(stored, name) for name in _Moments.model_fields}
    for name in ("grid", "mean_values", "noise_shape"):
        parts[name] = _array(parts[name], size)
    for name in ("mean_covariance", "matrix", "counts", "model_sd"):
        parts[name] = _array(parts[name], size, size)
    if (np.diff(stored.grid) <= 0).any() or stored.domain[0] >= stored.domain[1]:
        raise InputError("its times do not increase")
    if effects := stored.covariate_effects:
        coding = tuple(Covariate(**dict(covariate)) for covariate in effects.coding)
        terms = sum(len(_array(each.averages, len(each.terms))) for each in coding)
        values, sd = (_array(table, size, terms) for table in (effects.values, effects.sd))
        parts["covariate_effects"] = Effects(coding, values, sd)
    # The published estimator need not give a semidefinite matrix, and says how far it is from one.
    _require_covariance(parts["matrix"], "matrix", semidefinite=stored.method != "spectral")
    _require_covariance(parts["mean_covariance"], "mean_covariance", semidefinite=True)
    if stored.choices.get("smoothing") == "pairwise" and parts["matrix"].diagonal().min() < 0:
        raise InputError("its matrix is no covariance: it has a negative variance")
    return Moments(**parts)


def _combination(stored: _Combination, moments: Moments) -> Combination:
    model, knots = stored.model, np.array(stored.model.knots)
    splines = int(np.sum(knots > knots[0]))
    if (np.diff(knots) < 0).any() or 2 * splines < len(knots) or model.ends != (knots[0], knots[-1]):
        raise InputError("the knots of its mixed model are out of order")
    coefficients = _array(model.coefficients, splines + sum(len(each.terms) for each in moments.coding))
    covariance = _array(model.random_covariance, 2, 2)
    _require_covariance(covariance, "random_covariance", semidefinite=True)
    return Combination(
        MixedModel(model.ends, knots, coefficients, covariance, model.noise_variance),
        stored.weight,
        stored.lead,
    )


def _sampling_error(stored: _SamplingError) -> SamplingError:
    count = len(stored.correction)
    pairs = _array(stored.pairs, 2, count - 1)
    if (np.diff(stored.nodes) <= 0).any() or pairs.max() >= len(stored.nodes) or (pairs[0] < pairs[1]).any():
        raise InputError("the pairs of its sampling error do not match their nodes")
    root = _array(stored.root, count, count)
    return SamplingError(np.array(stored.nodes), pairs, np.array(stored.correction), root, stored.subjects)


def _array(table: Any, rows: int, columns: int | None = None) -> Any:
    """The table as an array of this shape; None stays None."""
    if table is None:
        return None
    if len(table) != rows or (columns is not None and any(len(row) != columns for row in table)):
        raise InputError("the sizes of its tables do not match")
    return np.array(table)


def _require_covariance(matrix: np.ndarray, name: str, semidefinite: bool) -> None:
    from workbench.matrices import read_covariance, read_partial

    rounding = ROUNDING * abs(matrix).max() * np.eye(len(matrix))
    try:
        notes = (read_covariance if semidefinite else read_partial)(matrix + rounding, exact=False).notes
    except InputError as error:
        raise InputError(f"its {name} is no covariance: {error}") from error
    if notes:
        raise InputError(f"its {name} is no covariance as it stands, but only near one")
