"""Write matrices and tables: whole or not at all, and with no text that a spreadsheet would run."""

import math
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from workbench.atomic import atomic_file
from workbench.errors import InputError
from workbench.files.integers import long_integers
from workbench.files.matrices.matrix import MatrixFile
from workbench.files.numerals import BULK, looks_numeric
from workbench.files.sheet import FORMULA_STARTS, FilePath

_SEPARATORS = {".csv": ",", ".txt": ",", ".dat": ",", "": ",", ".tsv": "\t"}
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
# A spreadsheet set to another separator starts a new cell after it, quoted or not.
_FORMULA = re.compile(rf"(^|[,;\t\r\n])(?=[\s\"]*[{re.escape(''.join(FORMULA_STARTS))}])")
_WORKBOOK_ROWS, _WORKBOOK_COLUMNS = 1_048_576, 16_384
_CHUNK = 50_000


def matrix_text(
    values: Any,
    *,
    like: MatrixFile | None = None,
    labels: Sequence[Any] | None = None,
    digits: int | None = None,
) -> str:
    """The CSV text that `write_matrix` writes.

    >>> print(matrix_text([[1.0, 0.5], [0.5, None]], labels=["a", "=b"]))
    ,a,'=b
    a,1.0,0.5
    '=b,0.5,
    """
    return "".join(_matrix_lines(_labelled(values, like, labels), digits, ","))


def write_matrix(
    path: FilePath,
    values: Any,
    *,
    like: MatrixFile | None = None,
    labels: Sequence[Any] | None = None,
    digits: int | None = None,
) -> None:
    """Write .csv, .tsv, .xlsx or .npy, with the labels of the file it is `like`, or `labels` on both sides.

    Floats are written so that they read back the same, fractions as 4/5, mpmath numbers to `digits`.

    >>> from fractions import Fraction
    >>> file = getfixture("tmp_path") / "full.csv"
    >>> write_matrix(file, [[1, Fraction(4, 5)], [Fraction(4, 5), 1]])
    >>> print(file.read_text())
    1,4/5
    4/5,1
    """
    matrix = _labelled(values, like, labels)
    suffix = check_matrix_name(path, exact=matrix.values.dtype == object)
    if suffix == ".npy":
        with atomic_file(path) as scratch, scratch.open("wb") as stream:
            np.save(stream, matrix.values, allow_pickle=False)
    elif suffix == ".xlsx":
        sides = [[name] for name in matrix.row_labels] if matrix.row_labels else [[]] * len(matrix.values)
        rows = [[*side, *row] for side, row in zip(sides, matrix.values.tolist(), strict=True)]
        _write_workbook(path, [header, *rows] if (header := _header(matrix)) else rows, digits)
    else:
        _write_lines(path, _matrix_lines(matrix, digits, _SEPARATORS[suffix]))


def check_matrix_name(path: FilePath, exact: bool) -> str:
    """The ending of a name that a matrix can be written to, so that a long job can ask before it starts."""
    suffix = _suffix(path, ".xlsx", ".npy")
    if suffix == ".npy" and exact:
        raise InputError(f"cannot write {path}: .npy would round exact and many-digit entries; use .csv")
    if not Path(path).parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    return suffix


def write_table(path: FilePath, columns: Mapping[Any, Any] | Any) -> None:
    """Write named columns (a mapping or a DataFrame, without its index) as .csv, .tsv or .xlsx.

    >>> file = getfixture("tmp_path") / "means.csv"
    >>> write_table(file, {"id": ["Smith, J", "=1+1"], "mean": [-0.25, float("nan")]})
    >>> print(file.read_text())
    id,mean
    "Smith, J",-0.25
    '=1+1,
    """
    suffix = _suffix(path, ".xlsx")
    names = list(columns.keys())
    arrays = [_array(column) for _, column in columns.items()]
    if len({array.shape for array in arrays}) != 1 or arrays[0].ndim != 1:
        raise InputError(f"cannot write {path}: the columns must be lists of one length")
    if suffix == ".xlsx":
        _write_workbook(path, [names, *zip(*(array.tolist() for array in arrays), strict=True)], None)
        return
    separator = _SEPARATORS[suffix]

    def chunk(start: int) -> str:
        fields = [_fields(array[start : start + _CHUNK], None, array.size >= BULK) for array in arrays]
        return "\n".join(map(separator.join, zip(*fields, strict=True))) + "\n"

    header = separator.join(map(_field, names)) + "\n"
    _write_lines(path, chain([header], map(chunk, range(0, len(arrays[0]), _CHUNK))))


def _array(values: Any) -> np.ndarray:
    # NumPy would turn the numbers in a mixed list into text.
    array = np.asarray(values)
    return np.asarray(values, dtype=object) if array.dtype.kind == "U" else array


def _suffix(path: FilePath, *binary: str) -> str:
    """The ending of a name, which must be that of a text table or one of the `binary` ones."""
    suffix = Path(path).suffix.lower()
    if suffix not in (*_SEPARATORS, *binary):
        raise InputError(f"cannot write {path}: the name must end in one of .csv, .tsv, {', '.join(binary)}")
    return suffix


def _labelled(values: Any, like: MatrixFile | None, labels: Sequence[Any] | None) -> MatrixFile:
    """The values with `labels` on both sides or, failing that, with the labels of the file they are `like`."""
    array = _array(values)
    if labels is not None:
        like = MatrixFile(array, *[tuple(map(_text, labels))] * 2)  # type: ignore[arg-type]
    like = like or MatrixFile(array)
    sides = like.row_labels, like.column_labels
    if array.ndim != 2 or any(names and len(names) != n for names, n in zip(sides, array.shape, strict=True)):
        raise InputError(f"values of shape {array.shape} are not a matrix with one label a row and column")
    return MatrixFile(array, *sides, like.corner)


def _header(matrix: MatrixFile) -> list[str]:
    if not matrix.column_labels:
        return []
    return [matrix.corner, *matrix.column_labels] if matrix.row_labels else list(matrix.column_labels)


def _matrix_lines(matrix: MatrixFile, digits: int | None, separator: str) -> Iterator[str]:
    if header := _header(matrix):
        yield separator.join(map(_field, header)) + "\n"
    for i, row in enumerate(matrix.values):
        side = _field(matrix.row_labels[i]) + separator if matrix.row_labels else ""
        if row.dtype.kind == "f":
            yield side + _joined_floats(row, matrix.values.size >= BULK).replace(",", separator) + "\n"
        else:
            yield side + separator.join(_fields(row, digits, bulk=False)) + "\n"


def _joined_floats(values: np.ndarray, bulk: bool) -> str:
    """Each float as the shortest decimal that reads back the same, between commas; NaN as nothing."""
    if not bulk or np.isinf(values).any():
        return ",".join(map(repr, values.tolist())).replace("nan", "")
    from pydantic_core import to_json  # Its compiled printer is many times faster than repr.

    return to_json(values.tolist(), inf_nan_mode="constants")[1:-1].decode().replace("NaN", "")


def _fields(values: np.ndarray, digits: int | None, bulk: bool) -> list[str]:
    """A column or a row as CSV fields. `bulk` says that the table is large enough for the compiled printer."""
    if values.dtype.kind == "f":
        return _joined_floats(values, bulk).split(",")
    items = values.tolist()
    if values.dtype.kind in "iub":
        return list(map(str, items))
    names = {item: _field(item) for item in {item for item in items if type(item) is str}}
    return [names[item] if type(item) is str else _field(item, digits) for item in items]


def _field(value: Any, digits: int | None = None) -> str:
    """A value as a CSV field: quoted if need be, and never something that a spreadsheet would run."""
    text = _text(value, digits)
    if isinstance(value, numbers.Real):
        return text
    if not looks_numeric(text):
        text = _FORMULA.sub(r"\1'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _text(value: Any, digits: int | None = None) -> str:
    if isinstance(value, str | bool):
        return str(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, numbers.Rational):
        # Through Decimal, because str() refuses integers of more than a few thousand digits.
        numerator, denominator = Decimal(int(value.numerator)), Decimal(int(value.denominator))
        return f"{numerator}/{denominator}" if denominator != 1 else str(numerator)
    if hasattr(value, "_mpf_"):
        from mpmath import libmp

        return libmp.to_str(value._mpf_, digits or max(17, libmp.prec_to_dps(value._mpf_[3])))
    with long_integers():  # A formula may hold some.
        return str(value)


def _write_lines(path: FilePath, lines: Iterable[str]) -> None:
    try:
        with atomic_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(lines)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _write_workbook(path: FilePath, rows: list[Any], digits: int | None) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(rows) > _WORKBOOK_ROWS or len(rows[0]) > _WORKBOOK_COLUMNS:
        raise InputError(f"cannot write {path}: the table is larger than a worksheet; use .csv")
    book = openpyxl.Workbook()
    for i, row in enumerate(rows, 1):
        for j, value in enumerate(row, 1):
            text = _text(value, digits)
            if len(text) > 32_767 or ILLEGAL_CHARACTERS_RE.search(text):
                raise InputError(
                    f"cannot write {path}: a worksheet cannot hold row {i}, column {j}; use .csv"
                )
            if text:
                # Left to itself, openpyxl makes "=A1" a formula and rounds floats to 16 digits.
                is_number = type(value) in (int, float) and abs(value) < (
                    2**53 if type(value) is int else math.inf
                )
                book.active.cell(i, j, text).data_type = "n" if is_number else "s"
    with atomic_file(path) as scratch:
        book.save(scratch)
