"""From a file to its cells: delimited text, Excel workbooks and NumPy arrays."""

import csv
import re
from itertools import repeat
from pathlib import Path

import numpy as np

from workbench.errors import InputError
from workbench.files.numerals import is_text, looks_numeric
from workbench.files.sheet import (
    MAX_ROWS,
    MAX_TITLE_ROWS,
    Sheet,
    check_cell_count,
    check_row_count,
    first_filled,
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


def read_sheet(file: Path, sheet: str | int | None = None) -> Sheet:
    suffix = file.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{suffix} files are not read; save the table as .csv or .xlsx")
    if suffix in (".xlsx", ".xlsm"):
        from workbench.files.workbooks import read_workbook

        return _without_remarks(read_workbook(file, sheet))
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
    lines = text.removesuffix("\n").split("\n", MAX_ROWS)
    check_row_count(len(lines))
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

    def merit(separator: str) -> tuple[float, int]:
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in sample]
        digits = [sum(map(str.isdigit, "".join(filter(looks_numeric, map(str.strip, row))))) for row in rows]
        # One that stands only in a title would leave whole rows, such as 2,1, looking like numbers.
        if not any(count and len(row) > 1 for row, count in zip(rows, digits, strict=True)):
            return 0, sum(len(row) > 1 for row in rows)
        # Spaces also stand inside names such as "day 7", so they need a clear lead.
        return sum(digits) / (2 if separator == " " else 1), 0

    present = [separator for separator in SEPARATORS if any(separator in line for line in sample)]
    return max(present, key=merit) if len(present) > 1 else "".join(present) or ","
