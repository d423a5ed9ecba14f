"""From a file to its cells: delimited text, Excel workbooks and NumPy arrays."""

import csv
import re
import warnings
from collections.abc import Iterable
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.files.numerals import is_text, looks_numeric
from workbench.files.sheet import (
    MAX_TITLE_ROWS,
    Sheet,
    check_byte_count,
    check_cell_count,
    first_filled,
    listed,
    quoted,
)

# In order of preference: a comma may be a decimal mark, and a space may be padding.
SEPARATORS = "\t;|, "
_OTHER_FORMATS = {
    ".xls",
    ".xlsb",
    ".ods",
    ".numbers",
    ".npz",
    ".mat",
    ".rds",
    ".parquet",
    ".json",
    ".gz",
    ".zip",
}
_RULE = re.compile(r":?[-–—=_]*:?")
_CODE_FENCE = re.compile(r"^```.*", re.MULTILINE)


def read_sheet(file: Path) -> Sheet:
    suffix = file.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{suffix} files are not read; save the table as .csv or .xlsx")
    if suffix in (".xlsx", ".xlsm"):
        return _without_remarks(_read_workbook(file))
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"row {row} is not UTF-8 text; save the file as 'CSV UTF-8'") from error
    return _without_remarks(_split_text(text))


def read_array(file: Path) -> np.ndarray:
    """A two-dimensional array of real numbers from a .npy file."""
    try:
        # Mapping the file checks its stated shape against its size before any memory is claimed.
        array = np.lib.format.open_memmap(file, mode="r")
    except OSError:
        raise
    except Exception as error:  # A damaged header fails in whichever way its parser happens to.
        raise InputError(f"it is not a .npy array of plain numbers ({error})") from error
    if array.dtype.kind not in "iuf":
        raise InputError(f"the array holds {array.dtype} values, not real numbers")
    if array.ndim != 2 or not array.size:
        raise InputError(f"the array has shape {array.shape}; it must have rows and columns")
    return np.array(array)


def _without_remarks(sheet: Sheet) -> Sheet:
    """Drop a rule of dashes or a comment near the top, and footnotes that a blank row sets apart."""

    def is_remark(i: int) -> bool:
        return np.count_nonzero(sheet.cells[i]) == 1 and is_text(first_filled(sheet.cells[i]))

    dropped = [
        i
        for i, row in enumerate(sheet.cells[:MAX_TITLE_ROWS])
        if i and (all(map(_RULE.fullmatch, row)) or (row[0].startswith("# ") and is_remark(i)))
    ]
    end = len(sheet.rows)
    while end > max(1, len(sheet.rows) - MAX_TITLE_ROWS) and is_remark(end - 1):
        end -= 1
    apart = [i for i in range(end, len(sheet.rows)) if sheet.rows[i] > sheet.rows[i - 1] + 1]
    dropped += range(min(apart, default=len(sheet.rows)), len(sheet.rows))
    if not dropped:
        return sheet
    kept = np.delete(np.arange(len(sheet.rows)), dropped)
    first = f"row {sheet.rows[dropped[0]]}, {quoted(first_filled(sheet.cells[dropped[0]]))}"
    sheet.notes.append(f"skipped {len(sheet.rows) - len(kept)} of the rows as remarks (first, {first})")
    return sheet.part(kept)


def _split_text(text: str) -> Sheet:
    if (position := text.find("\0")) >= 0:
        row = text.count("\n", 0, position) + 1
        raise InputError(
            f"row {row} holds a NUL character, so this is not plain text; save it as 'CSV UTF-8'"
        )
    if "`" in text:
        text = _CODE_FENCE.sub("", text)
    lines = text.removesuffix("\n").split("\n")
    if declared := re.fullmatch(r'"?sep=([^"\w])"?\W*', lines[0], re.IGNORECASE):
        separator, lines[0] = declared[1], ""
    else:
        separator = _separator(lines)
    check_cell_count(len(lines) + text.count(separator))
    if separator == " ":
        lines = [line.strip() for line in lines]
    if separator == " " or '"' in text:
        cells, lengths = _split_quoted(lines, separator)
    else:
        cells = separator.join(lines).split(separator)
        lengths = [count + 1 for count in map(str.count, lines, repeat(separator))]
    if " " in text or (separator != "\t" and "\t" in text) or not text.isascii():
        cells = list(map(str.strip, cells))
    return Sheet.from_cells(cells, lengths)


def _split_quoted(lines: list[str], separator: str) -> tuple[list[str], list[int]]:
    cells: list[str] = []
    lengths = []
    try:
        ended = (line + "\n" for line in lines)
        for row in csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True):
            cells += row
            lengths.append(len(row))
    except csv.Error as error:
        raise InputError(f"row {len(lengths) + 1} has a quotation mark out of place ({error})") from error
    return cells, lengths


def _separator(lines: list[str]) -> str:
    """The separator that leaves the most digits standing in cells that are numbers."""
    sample = [line[:400] for line in lines[:30] + lines[30:][-30:]]

    def digits_in_numbers(separator: str) -> float:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in sample)
        numbers = (cell for row in rows for cell in row if looks_numeric(cell.strip()))
        # Spaces also stand inside names such as "day 7", so they need a clear lead.
        return sum(map(str.isdigit, "".join(numbers))) / (2 if separator == " " else 1)

    present = [separator for separator in SEPARATORS if any(separator in line for line in sample)]
    return max(present, key=digits_in_numbers) if len(present) > 1 else "".join(present) or ","


def _read_workbook(file: Path) -> Sheet:
    import zipfile

    try:
        with zipfile.ZipFile(file) as archive:
            check_byte_count(sum(member.file_size for member in archive.infolist()))
        pages = _pages(file, computed=False)
        formulas = {name: [k for k, cell in enumerate(pages[name][0]) if cell[:1] == "="] for name in pages}
        if any(formulas.values()):
            pages = _pages(file, computed=True)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged workbook.
        raise InputError(f"it is not a readable .xlsx workbook ({error})") from error
    names = [name for name in pages if any(map(looks_numeric, pages[name][0]))] or list(pages)[:1]
    if len(names) != 1:
        raise InputError(f"{len(names)} visible sheets hold numbers ({listed(names)}); save one by itself")
    cells, lengths = pages[names[0]]
    for position in formulas[names[0]]:
        if cells[position] is _UNCOMPUTED:
            row = np.searchsorted(np.cumsum(lengths), position, side="right") + 1
            raise InputError(f"row {row} has a formula with no stored value; open the workbook and save it")
    sheet = Sheet.from_cells(list(map(str.strip, cells)), lengths)
    sheet.lengths[:] = sheet.cells.shape[1]  # A workbook does not store empty cells, so no row is short.
    if len(pages) > 1:
        sheet.notes.append(f"read the sheet {quoted(names[0])}")
    return sheet


# Blank once stripped, but told apart from the empty text that a formula may compute.
_UNCOMPUTED = "\x1f"


def _pages(file: Path, computed: bool) -> dict[str, tuple[list[str], list[int]]]:
    import openpyxl

    # openpyxl warns of styles and extensions that it drops, none of which touch the values.
    with warnings.catch_warnings(action="ignore"), file.open("rb") as stream:
        book = openpyxl.load_workbook(stream, read_only=True, data_only=computed)
        return {page.title: _page(page) for page in book.worksheets if page.sheet_state == "visible"}


def _page(page: Any) -> tuple[list[str], list[int]]:
    page.reset_dimensions()  # Some programs state them wrongly.
    cells: list[str] = []
    lengths = []
    for row in page.iter_rows():
        cells += _texts(row)
        lengths.append(len(row))
        check_cell_count(len(cells))
    return cells, lengths


def _texts(row: Iterable[Any]) -> list[str]:
    return [
        str(cell.value) if cell.value is not None else _UNCOMPUTED if cell.data_type == "n" else ""
        for cell in row
    ]
