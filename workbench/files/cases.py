"""Fixture cases as arrays, for programs that would rather not read JSON."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from workbench.atomic import atomic_folder
from workbench.errors import InputError
from workbench.files.sheet import FilePath
from workbench.files.writing import matrix_text, write_table
from workbench.fixtures import Case
from workbench.fixtures.cases import check_names
from workbench.fixtures.storage import version_of

_MAT_HEADER = b"MATLAB 5.0 MAT-file, covariance fixture".ljust(116)


def write_case_arrays(cases: Iterable[Case], folder: FilePath, format: str) -> None:
    """Write each case as ID.npz, ID.mat or a folder ID of CSV files, and list them in index.csv.

    Arrays are named by part and field, such as `input_partial` and `exact_expected_matrix`. Unknown is NaN,
    or blank in text. `separators` becomes one row of 0s and 1s for each separator.

    >>> from workbench.fixtures import random_cases
    >>> folder, (case,) = getfixture("tmp_path"), random_cases("band", count=1, size=4)
    >>> write_case_arrays([case], folder, "npz")
    >>> dict(np.load(folder / f"{case.id}.npz"))["expected_matrix"].shape
    (4, 4)
    """
    check_names([format], _WRITERS, "format")
    cases = list(cases)
    check_array_folder(folder)
    with atomic_folder(folder) as scratch:
        for case in cases:
            _WRITERS[format](scratch / case.id, _arrays(case))
        index = {name: [getattr(case, name) for case in cases] for name in ("id", "operation", "refusal")}
        index |= {name: [" ".join(getattr(case, name)) for case in cases] for name in ("flags", "traits")}
        write_table(scratch / "index.csv", index | {"version": list(map(version_of, cases))})


def check_array_folder(folder: FilePath) -> None:
    """Refuse a folder whose index.csv is not a list of cases, since it would be replaced."""
    index = Path(folder, "index.csv")
    if index.is_file() and not index.read_bytes().startswith(b"id,operation,refusal,"):
        raise InputError(f"cannot write {index}: it is a file of your own; move it, or choose another folder")


def _arrays(case: Case) -> dict[str, np.ndarray]:
    """Every field of the case as an array, named by its part and field."""
    arrays = {"version": np.array(version_of(case)), "must_refuse": np.array(int(case.refusal is not None))}
    for part in ("input", "expected", "tolerance", "exact_input", "exact_expected"):
        for name, value in (getattr(case, part) or {}).items():
            if name == "separators":
                value = np.reshape(
                    [[k in members for k in range(case.size)] for members in value], (-1, case.size)
                )
            arrays[f"{part}_{name}"] = _array(value, part.startswith("exact"))
    return arrays


def _array(value: Any, text: bool) -> np.ndarray:
    """Text with blanks for unknown entries, floats with NaN for them, or whole numbers."""
    array = np.array(value)
    if text or array.dtype.kind == "U":
        return np.where(np.equal(array.astype(object), None), "", array).astype(str)  # type: ignore[call-overload]
    return array.astype(float if array.dtype.kind in "fO" else int)


def _write_csv(stem: Path, arrays: dict[str, np.ndarray]) -> None:
    stem.mkdir()
    for name, array in arrays.items():
        (stem / f"{name}.csv").write_bytes(matrix_text(np.atleast_2d(array)).encode())


def _write_npz(stem: Path, arrays: dict[str, Any]) -> None:
    np.savez_compressed(f"{stem}.npz", **arrays)


def _write_mat(stem: Path, arrays: dict[str, np.ndarray]) -> None:
    from scipy.io import savemat

    # MATLAB does no linear algebra on integers, and keeps text of uneven length in cell arrays.
    converted = {
        name: array.astype(object if array.dtype.kind == "U" else float) for name, array in arrays.items()
    }
    with open(f"{stem}.mat", "wb") as stream:
        savemat(stream, converted)
        stream.seek(0)
        stream.write(_MAT_HEADER)  # In place of one that holds the time of day.


_WRITERS = {"csv": _write_csv, "npz": _write_npz, "mat": _write_mat}
