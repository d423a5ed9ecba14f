"""Read a study, and name the key of any mistake."""

import difflib
import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from workbench.errors import InputError
from workbench.experiments import schema
from workbench.experiments.schema import CompletionStudy, GraphStudy, Study

MAX_STUDY_BYTES = 1_000_000
StudySource = str | os.PathLike[str] | Mapping[str, Any] | Study
_KINDS: dict[str, type[Study]] = {"completion": CompletionStudy, "graph": GraphStudy}


def load_study(source: StudySource) -> Study:
    """A checked study from a TOML file, the `study.json` of an earlier run, or a dictionary of the same keys.

    >>> load_study({"kernels": "brownian", "covers": "0:0.6, 0.4:1", "subjects": [50, 100]}).subjects
    [50, 100]
    >>> load_study({"kernels": "brownian", "covers": "0:1", "subjects": 50, "replicate": 3})
    Traceback (most recent call last):
    workbench.errors.InputError: replicate: unknown key; did you mean replicates?
    """
    if isinstance(source, Study):
        return source
    keys = dict(source) if isinstance(source, Mapping) else _read(Path(source))
    version, kind = keys.get("version", 1), keys.get("kind", "completion")
    if isinstance(version, int) and version > schema.STUDY_VERSION:
        raise InputError(f"version: {version} is newer than this workbench reads ({schema.STUDY_VERSION})")
    if not isinstance(kind, str) or kind not in _KINDS:
        raise InputError(f'kind: must be "completion" or "graph", not {kind!r}')
    try:
        return _KINDS[kind].model_validate(keys)
    except ValidationError as error:
        raise InputError(_first_mistake(error, keys, _KINDS[kind])) from None


def _read(file: Path) -> dict[str, Any]:
    """The keys in a TOML file or a study.json. A syntax error quotes its line."""
    try:
        if file.stat().st_size > MAX_STUDY_BYTES:
            raise InputError(f"{file} is over {MAX_STUDY_BYTES:,} bytes, which is the limit for a study")
        text = file.read_text(encoding="utf-8-sig")
        return dict(json.loads(text)["study"]) if file.suffix == ".json" else tomllib.loads(text)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        where = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(where[1]) - 1].strip() if where else ""
        raise InputError(
            f"{file} is not a valid study: {error}" + (f": {line:.80}" if line else "")
        ) from error


def _first_mistake(error: ValidationError, keys: dict[str, Any], study: type[Study]) -> str:
    """The most telling of pydantic's complaints, as a message that starts with the key."""
    # A misspelt key also shows as a missing one; of a union's complaints, the deepest matters.
    mistakes = [(_key_path(one["loc"], keys, one["type"] == "missing"), one) for one in error.errors()]
    path, mistake = min(mistakes, key=lambda pair: (pair[1]["type"] != "extra_forbidden", -len(pair[0])))
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")
    if mistake["type"] == "extra_forbidden":
        method = schema.GraphMethod if study is GraphStudy else schema.CompletionMethod
        tables: dict[object, type[schema.Table]] = {"designs": schema.Design, "covers": schema.EvenCover}
        known = list((study if len(path) == 1 else tables.get(path[0], method)).model_fields)
        close = difflib.get_close_matches(str(path[-1]).lower(), known, 1)
        return f"{key}: unknown key; " + (f"did you mean {close[0]}?" if close else f"use {', '.join(known)}")
    if mistake["type"] == "missing":
        return f"{key}: this key is required"
    if mistake["type"] == "value_error":
        return f"{key}: {mistake['ctx']['error']}"
    if mistake["type"] == "less_than_equal" and mistake["ctx"]["le"] > 1:
        return f"{key}: the limit is {mistake['ctx']['le']:,}, not {mistake['input']!r:.60}"
    message = (
        "should be a table" if mistake["type"] == "model_type" else mistake["msg"].removeprefix("Input ")
    )
    return f"{key}: {message}, not {mistake['input']!r:.60}"


def _key_path(location: tuple[int | str, ...], value: Any, missing: bool) -> list[int | str]:
    """The steps of pydantic's location that exist in the user's document."""
    path = []
    for step in location:
        if (isinstance(value, Mapping) and step in value) or (
            isinstance(value, list) and isinstance(step, int)
        ):
            path.append(step)
            value = value[step]  # type: ignore[index]
    return [*path, location[-1]] if missing else path
