"""From a file to its cells: delimited text, Excel workbooks and NumPy arrays."""

from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from workbench.errors import InputError
from workbench.files.formats.delimited import split_text
from workbench.files.formats.remarks import without_remarks
from workbench.files.sheet import WORKBOOK_ENDINGS, Sheet

# In order of preference: nearly any bytes are Windows-1252, but few are UTF-8 by chance.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_OTHER_FORMATS = {
    ".xls", ".xlsb", ".ods", ".numbers", ".npz", ".mat", ".rds", ".parquet", ".json", ".gz", ".zip",
}  # fmt: skip


def read_sheet(file: Path, sheet: str | int | None = None, *, text_columns: int | None = None) -> Sheet:
    """The cells of a text file or of one sheet of a workbook, without comments and footnotes.

    With `text_columns`, a large table may keep only that many columns at each side as text (see `bulk`).
    """
    suffix = file.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{suffix} files are not read; save the table as .csv or .xlsx")
    if suffix in WORKBOOK_ENDINGS:
        from workbench.files.formats.workbooks import read_workbook

        return without_remarks(read_workbook(file, sheet))
    text, encoding = _decoded(file.read_bytes())
    table = split_text(text, text_columns)
    if encoding == "cp1252":
        table.notes.append("the file is not UTF-8, and was read as Windows-1252")
    return without_remarks(table)


def read_array(file: Path) -> np.ndarray:
    """A two-dimensional array of real numbers from a .npy file."""
    try:
        # Mapping the file checks its stated shape against its size before any memory is claimed.
        array = np.lib.format.open_memmap(file, mode="r")
    except (OSError, MemoryError):
        raise
    except Exception as error:  # A damaged header fails in whichever way its parser happens to.
        raise InputError(f"it is not a .npy array of plain numbers ({error})") from error
    if array.dtype.kind not in "iuf":
        raise InputError(f"the array holds {array.dtype} values, not real numbers")
    if array.ndim != 2 or not array.size:
        raise InputError(f"the array has shape {array.shape}; it must have rows and columns")
    return np.array(array)


def _decoded(content: bytes) -> tuple[str, str]:
    """The text and the name of its encoding."""
    # The thresholds are off because a table of numbers looks like no language.
    readings = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=np.inf, language_threshold=1, preemptive_behaviour=False
    )
    if not readings:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252; save the file as 'CSV UTF-8'")
    reading = min(readings, key=lambda reading: reading.encoding == "cp1252")
    return str(reading), reading.encoding
