"""The cells of an Excel workbook, as text."""

import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl

from workbench.errors import InputError
from workbench.files.numerals import looks_numeric
from workbench.files.sheet import Sheet, check_byte_count, check_cell_count, check_row_count, listed, quoted

# Blank once stripped, but told apart from the empty text that a formula may compute.
_UNCOMPUTED = "\x1f"


def read_workbook(file: Path, wanted: str | int | None) -> Sheet:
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
    if wanted is not None:
        names = [name for name in pages if name == str(wanted)] or [
            name
            for number, name in enumerate(pages, 1)
            if str(wanted).casefold() in (name.casefold(), str(number))
        ]
        if not names:
            raise InputError(f"there is no sheet {quoted(str(wanted))}; the sheets are {listed(list(pages))}")
    if len(names) != 1:
        raise InputError(
            f"{len(names)} visible sheets hold numbers ({listed(names)}); choose one with --sheet"
        )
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


def _pages(file: Path, computed: bool) -> dict[str, tuple[list[str], list[int]]]:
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
        check_row_count(len(lengths))
        check_cell_count(len(cells))
    return cells, lengths


def _texts(row: Iterable[Any]) -> list[str]:
    return [
        str(cell.value) if cell.value is not None else _UNCOMPUTED if cell.data_type == "n" else ""
        for cell in row
    ]
