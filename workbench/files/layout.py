"""Where a matrix stands in a sheet: titles above it, and labels on neither, either or both of its sides."""

import re
from dataclasses import dataclass

import numpy as np

from workbench.errors import InputError
from workbench.files.numerals import is_missing, is_text, looks_numeric, read_floats
from workbench.files.sheet import MAX_TITLE_ROWS, Sheet, first_filled, folded, label, quoted


@dataclass(frozen=True)
class Layout:
    body: Sheet
    row_labels: list[str] | None = None
    column_labels: list[str] | None = None
    corner: str = ""


def find_layout(sheet: Sheet, labels: bool | None) -> Layout:
    """Find the square of entries. `labels` overrules what the shape and the cells suggest."""
    sheet = _table(sheet, labels)
    height, width = sheet.cells.shape
    top, side = sheet.cells[0].tolist(), sheet.cells[:, 0].tolist()
    if labels is False:
        return _square(Layout(sheet))
    worded_top, worded_side = _worded(top[1:] or top), _worded(side[1:] or side) and width > 1
    if worded_top and height == 1:
        raise InputError(f"there are no rows of numbers below the header (row {sheet.rows[0]})")
    if height == width > 1 and (labels or _labelled_twice(top, side, worded_top, worded_side, sheet)):
        short = not top[-1] and bool(top[0])  # R's write.table leaves the corner out.
        body = sheet.part(slice(1, None), slice(1, None))
        return Layout(
            body, _labels(side[1:]), _labels(top[:-1] if short else top[1:]), "" if short else top[0]
        )
    if worded_top and worded_side:
        return _square(Layout(sheet.part(slice(1, None), slice(1, None))))
    below, beside = sheet.part(slice(1, None)), sheet.part(columns=slice(1, None))
    if worded_top or (height == width + 1 and not worded_side and (labels or _numbered(top, below))):
        return _square(Layout(below, column_labels=_labels([top[0].lstrip("# "), *top[1:]])))
    if worded_side or (height == width - 1 and (labels or _numbered(side, beside))):
        return _square(Layout(beside, row_labels=_labels(side)))
    return _square(Layout(sheet))


def _table(sheet: Sheet, labels: bool | None) -> Sheet:
    """The sheet without title rows, and without the columns that only they reach."""
    rows = sheet.cells[: MAX_TITLE_ROWS + 1]
    numeric = [any(map(looks_numeric, row)) for row in rows]
    reach = _reach(sheet.part(slice(numeric.index(True) if any(numeric) else 0, None)))
    count = 0
    for i, row in enumerate(rows[:-1]):
        first, filled = first_filled(row), np.count_nonzero(row)
        if not is_text(first):
            break
        # A row that may be a header or a labelled row is a title only if the shape leaves no room for it.
        spare = len(sheet.rows) - i > reach + (not _worded(sheet.cells[i + 1 :, 0].tolist()))
        apart = sheet.rows[i + 1] > sheet.rows[i] + 1
        if numeric[i]:
            headed = not numeric[i + 1]
            is_title = spare and (apart or headed or first.startswith("#") or first.endswith(":"))
        else:
            is_title = (
                spare or labels is False or filled < min(reach - 1, 2) or (apart and filled < reach - 1)
            )
        if is_title:
            count = i + 1
    sheet = sheet.below_titles(count)
    return sheet.part(columns=slice(_reach(sheet))) if count else sheet


def _reach(sheet: Sheet) -> int:
    """The number of columns up to the last that holds anything."""
    return next(j + 1 for j in reversed(range(sheet.cells.shape[1])) if any(sheet.cells[:, j]))


def _worded(texts: list[str]) -> bool:
    return 2 * sum(map(is_text, texts)) > sum(not is_missing(text) for text in texts)


def _labels(texts: list[str]) -> list[str]:
    return [label(text) for text in texts]


def _labelled_twice(
    top: list[str], side: list[str], worded_top: bool, worded_side: bool, sheet: Sheet
) -> bool:
    """Whether a square sheet has labels along both its top and its side."""
    if worded_top and worded_side:
        return True
    short = not top[-1] and sheet.lengths[0] < sheet.lengths[1:].max()
    corner, heads, names = ("", top[:-1], side[1:]) if short else (top[0], top[1:], side[1:])
    if not (all(heads) and all(names)):
        return False
    alike = list(map(_numeral, heads)) == list(map(_numeral, names))
    if worded_top or worded_side:
        return alike or not corner
    if len(names) < 2 or len(set(names)) < len(names) or (corner and not is_text(corner)):
        return False
    if not all(map(looks_numeric, heads + names)) or (short and not alike):
        return False
    if not short and not all(map(str.isdigit, names)):
        numbers = read_floats(sheet.part(slice(1, None)))
        # Otherwise the file may as well be a whole matrix whose first variance is missing.
        if not (np.diff(numbers[:, 0]) > 0).all() and not np.isnan(numbers).any():
            raise InputError(
                f"{sheet.describe(0)} is an unknown diagonal entry, which is not allowed;"
                " pass --labels if the first row and column are labels"
            )
    sheet.notes.append("the first row and column were read as labels")
    return True


def _numeral(text: str) -> str:
    """The number in a label such as X0.5, which is how R names a column 0.5."""
    found = re.search(r"\d[\d.,]*", text)
    return found[0].replace(",", ".") if found else folded(text)


def _numbered(texts: list[str], rest: Sheet) -> bool:
    """Whether one row or column too many is increasing numbers beside a symmetric square."""
    if len(texts) < 2 or not all(map(looks_numeric, texts)):
        return False
    marks = read_floats(Sheet.from_cells(texts, [len(texts)]))[0]
    values = read_floats(rest)
    if not (np.diff(marks) > 0).all() or (abs(values - values.T) > 1e-6 * abs(values)).any():
        return False
    rest.notes.append(f"the numbers {quoted(texts[0])} to {quoted(texts[-1])} were read as labels")
    return True


def _square(layout: Layout) -> Layout:
    height, width = layout.body.cells.shape
    if height != width:
        rows = layout.body.rows
        raise InputError(
            f"the matrix is not square: it has {height} rows (rows {rows[0]} to {rows[-1]} of the file, the last"
            f" beginning {quoted(first_filled(layout.body.cells[-1]))}) and {width} columns"
        )
    return layout
