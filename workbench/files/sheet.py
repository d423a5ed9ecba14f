"""A table as text cells that remember where they stood in the file."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from workbench.atomic import FilePath
from workbench.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_CELLS = 110_000_000
MAX_ROWS = 20_000_000
MAX_TITLE_ROWS = 100

WORKBOOK_ENDINGS = (".xlsx", ".xlsm")
FORMULA_STARTS = tuple("=+-@＝＋－＠")

# In a sheet parsed in bulk, the text that stands for a parsed number, and the number that stands for a text.
PARSED, UNPARSED = "0.0", np.inf


@dataclass(frozen=True)
class Sheet:
    """A rectangle of cells, any part of which can still say where it stood in the file."""

    cells: np.ndarray  # of str, padded with ""
    rows: np.ndarray  # the file's number for each row, from 1
    lengths: np.ndarray  # how many cells each row had before padding
    columns: list[str]  # what messages call each column
    notes: list[str] = field(default_factory=list)  # shared by every part of the sheet
    separator: str | None = None  # None in a workbook
    numbers: np.ndarray | None = None  # of the cells' shape, if some were parsed in bulk

    @classmethod
    def from_cells(cls, cells: list[str], row_lengths: Sequence[int]) -> "Sheet":
        """Arrange cells that are given in reading order."""
        lengths = np.array(row_lengths, dtype=int)
        width = int(lengths.max(initial=0))
        rows = np.flatnonzero(lengths) + 1
        check_cell_count(len(rows) * width)
        lengths = lengths[rows - 1]
        grid = np.fromiter(cells, dtype=object, count=len(cells))
        if len(cells) < len(rows) * width:
            flat, grid = grid, np.full((len(rows), width), "", dtype=object)
            grid[np.arange(width) < lengths[:, None]] = flat
        grid = grid.reshape(len(rows), width)
        return cls.from_grid(grid, grid.astype(bool), rows, lengths)

    @classmethod
    def from_grid(
        cls,
        grid: np.ndarray,
        filled: np.ndarray,
        rows: np.ndarray,
        lengths: np.ndarray,
        numbers: np.ndarray | None = None,
    ) -> "Sheet":
        """The sheet of a grid of cells, without blank rows or a blank margin on either side."""
        used = np.flatnonzero(filled.any(axis=0))
        if not len(used):
            raise InputError("the file is empty")
        columns = [str(j + 1) for j in range(grid.shape[1])]
        whole = cls(grid, rows, lengths - used[0], columns, numbers=numbers)
        return whole.part(np.flatnonzero(filled.any(axis=1)), slice(used[0], used[-1] + 1))

    def part(
        self, rows: slice | np.ndarray = slice(None), columns: slice | list[int] = slice(None)
    ) -> "Sheet":
        """Some of the rows and columns, chosen by their places in this sheet."""
        names = self.columns[columns] if isinstance(columns, slice) else [self.columns[j] for j in columns]
        down, across = _as_slice(rows), _as_slice(columns)
        return replace(
            self,
            cells=self.cells[down][:, across],
            rows=self.rows[down],
            lengths=self.lengths[down],
            columns=names,
            numbers=None if self.numbers is None else self.numbers[down][:, across],
        )

    def headed(self, headings: Sequence[str]) -> "Sheet":
        """The same cells, whose columns messages call by these headings."""
        names = [quoted(new) if new else old for new, old in zip(headings, self.columns, strict=True)]
        return replace(self, columns=names)

    def below_titles(self, count: int) -> "Sheet":
        """The sheet without its first `count` rows, which a note calls titles."""
        if count:
            span = f"row {self.rows[0]}" if count == 1 else f"rows {self.rows[0]} to {self.rows[count - 1]}"
            self.notes.append(f"skipped {span} above the table ({quoted(first_filled(self.cells[0]))})")
        return self.part(slice(count, None))

    def describe(self, position: int) -> str:
        """The place and text of a cell, counted in reading order."""
        i, j = divmod(position, self.cells.shape[1])
        return f"row {self.rows[i]}, column {self.columns[j]}: {quoted(self.cells[i, j])}"


def _as_slice(places: slice | np.ndarray | list[int]) -> slice | np.ndarray | list[int]:
    """Consecutive places as a slice, which NumPy takes without copying."""
    if isinstance(places, slice) or not len(places) or places[0] < 0 or (np.diff(places) != 1).any():
        return places
    return slice(places[0], places[-1] + 1)


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"the table has more than {MAX_CELLS:,} cells, which is the limit")


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"the table has more than {MAX_ROWS:,} rows, which is the limit")


def check_byte_count(count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"the file holds more than {MAX_BYTES:,} bytes, which is the limit")


@contextmanager
def reading(path: FilePath, sheet: str | int | None = None) -> Iterator[Path]:
    """Yield the path of an existing file, and put its name before any refusal."""
    file = Path(path)
    try:
        if file.exists() and not (file.is_file() or file.is_fifo()):
            raise InputError("it is a folder, not a file" if file.is_dir() else "it is not a regular file")
        if sheet is not None and file.suffix.lower() not in WORKBOOK_ENDINGS:
            raise InputError("only an .xlsx workbook has sheets; leave out --sheet")
        check_byte_count(file.stat().st_size)
        yield file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}", error.witness) from error


def quoted(text: str) -> str:
    """A cell as messages show it."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(texts: Sequence[str] | np.ndarray) -> str:
    """The first dozen cells, as messages show them."""
    return ", ".join(map(quoted, texts[:12])) + (", ..." if len(texts) > 12 else "")


def first_filled(row: Sequence[str] | np.ndarray) -> str:
    return next(filter(None, row), "")


def label(text: str) -> str:
    """A name with one form for accents, and without the guard that writers put before a formula."""
    text = unicodedata.normalize("NFC", text)
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def folded(text: str) -> str:
    """A name with letter case, character width and spacing taken out, for matching."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
