"""The cells of an Excel workbook, as text."""

import warnings
import zipfile
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import openpyxl

from workbench.errors import InputError
from workbench.files.numerals import looks_numeric
from workbench.files.sheet import Sheet, check_byte_count, check_cell_count, check_row_count, listed, quoted

Rows = list[list[str]]

# Blank once stripped, but told apart from the empty text that a formula may compute.
_UNCOMPUTED = "\x1f"
# Excel stores a duration as a date counted from here.
_DAY_ZERO = datetime(1899, 12, 31)


def read_workbook(file: Path, wanted: str | int | None) -> Sheet:
    """The sheet with the wanted name or number or, if none is wanted, the one visible sheet with numbers."""
    try:
        with zipfile.ZipFile(file) as archive:
            check_byte_count(sum(member.file_size for member in archive.infolist()))
            has_merges = any(
                b"mergeCell " in archive.read(name) for name in archive.namelist() if "worksheets/" in name
            )
        pages = _pages(file, wanted, has_merges, computed=False)
        formulas = {name: _formula_places(rows) for name, rows in pages.items()}
        if any(formulas.values()):
            pages = _pages(file, wanted, has_merges, computed=True)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged workbook.
        raise InputError(f"it is not a readable .xlsx workbook ({error})") from error
    names = [name for name, rows in pages.items() if any(looks_numeric(text) for row in rows for text in row)]
    names = names or list(pages)[:1]
    if len(names) != 1:
        raise InputError(
            f"{len(names)} visible sheets hold numbers ({listed(names)}); choose one with --sheet"
        )
    rows = pages[names[0]]
    for i, j in formulas[names[0]]:
        if rows[i][j] == _UNCOMPUTED:
            raise InputError(f"row {i + 1} has a formula with no stored value; open the workbook and save it")
    sheet = Sheet.from_cells([text.strip() for row in rows for text in row], list(map(len, rows)))
    sheet.lengths[:] = sheet.cells.shape[1]  # A workbook does not store empty cells, so no row is short.
    if len(pages) > 1:
        sheet.notes.append(f"read the sheet {quoted(names[0])}")
    return sheet


def _formula_places(rows: Rows) -> list[tuple[int, int]]:
    return [(i, j) for i, row in enumerate(rows) for j, text in enumerate(row) if text[:1] == "="]


def _pages(file: Path, wanted: str | int | None, has_merges: bool, computed: bool) -> dict[str, Rows]:
    """The texts of the wanted sheet or of all visible ones, with formulas as written or as `computed`."""
    # openpyxl warns of styles and extensions that it drops, none of which touch the values.
    with warnings.catch_warnings(action="ignore"), file.open("rb") as stream:
        # Its lean read-only mode does not see merged cells.
        book = openpyxl.load_workbook(stream, read_only=not has_merges, data_only=computed)
        visible = [page for page in book.worksheets if page.sheet_state == "visible"]
        chosen = visible if wanted is None else [_wanted_page(book.worksheets, visible, wanted)]
        return {page.title: _merged_rows(page) if has_merges else _streamed_rows(page) for page in chosen}


def _wanted_page(pages: list[Any], visible: list[Any], wanted: str | int) -> Any:
    """The sheet with this name in any letter case or, failing that, the visible one with this number."""
    by_number = {str(number): page for number, page in enumerate(visible, 1)}
    by_name = {page.title.casefold(): page for page in pages}
    found = (by_number if isinstance(wanted, int) else by_number | by_name).get(str(wanted).casefold())
    if found is None:
        titles = listed([page.title for page in visible])
        raise InputError(f"there is no sheet {quoted(str(wanted))}; the sheets are {titles}")
    return found


def _streamed_rows(page: Any) -> Rows:
    page.reset_dimensions()  # Some programs state them wrongly.
    rows, count = [], 0
    for row in page.iter_rows():
        rows.append([_text(cell) for cell in row])
        count += len(row)
        check_row_count(len(rows))
        check_cell_count(count)
    return rows


def _merged_rows(page: Any) -> Rows:
    """The rows, with a merged cell repeated in each row that it spans. Only a number is repeated across."""
    check_cell_count(page.max_row * page.max_column)
    rows = [[_text(cell) for cell in row] for row in page.iter_rows(min_row=1, min_col=1)]
    for merged in page.merged_cells.ranges:
        left = merged.min_col - 1
        text = rows[merged.min_row - 1][left]
        width = merged.max_col - left if looks_numeric(text) else 1
        for row in rows[merged.min_row - 1 : merged.max_row]:
            row[left : left + width] = [text] * width
    return rows


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return _UNCOMPUTED if cell.data_type == "n" else ""
    if isinstance(value, datetime) and value.year <= 1900 and not set("dy") & set(cell.number_format.lower()):
        # Excel counts a 29 February 1900 that never was.
        value = value - _DAY_ZERO + timedelta(days=value >= datetime(1900, 3, 1))
    return str(value)
