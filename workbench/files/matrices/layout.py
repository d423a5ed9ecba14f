"""Where a matrix stands in a sheet: titles above it, and labels on neither, either or both of its sides."""

import re
from dataclasses import dataclass, replace

import numpy as np

from workbench.errors import InputError
from workbench.files.matrices import printed
from workbench.files.numerals import is_missing, is_text, looks_numeric, read_floats
from workbench.files.sheet import MAX_TITLE_ROWS, Sheet, first_filled, folded, label, listed

_LABELS_HINT = "; pass --labels if the first row or column is labels"


@dataclass(frozen=True)
class Layout:
    """The entries of a matrix, and the labels around them."""

    body: Sheet
    row_labels: list[str] | None = None
    column_labels: list[str] | None = None
    corner: str = ""
    had_statistics: bool = False  # such as columns of means, which were skipped


def find_layout(sheet: Sheet, labels: bool | None) -> Layout:
    """Find the square of entries under the fewest title rows. `labels` overrules what the cells suggest."""
    tried = []
    for count in _title_counts(sheet):
        table = replace(sheet, notes=sheet.notes.copy()).below_titles(count)
        table = table.part(columns=slice(_reach(table)))
        layout = Layout(table) if labels is False else _labelled_layout(table, sure=bool(labels))
        height, width = layout.body.cells.shape
        whole = all(layout.row_labels or []) and all(layout.column_labels or [])
        if height == width and whole and printed.may_be_entry(first_filled(layout.body.cells[0])):
            return layout
        tried.append((abs(height - width), table, layout))
    _, table, layout = min(reversed(tried), key=lambda attempt: attempt[0])
    height, width = layout.body.cells.shape
    if not height:
        raise InputError(f"there are no rows of numbers below the header (row {table.rows[0]})")
    if height != width:
        may_be_labels = abs(height - width) == 1 and not (layout.row_labels or layout.column_labels)
        raise InputError(
            f"the matrix is not square: it has {height} rows and {width} columns of entries,"
            f" from row {layout.body.rows[0]} to row {table.rows[-1]} ({listed(table.cells[-1, :3])})"
            + (_stray_text(layout.body) or (_LABELS_HINT if labels is None and may_be_labels else ""))
        )
    if not (all(layout.row_labels or []) and all(layout.column_labels or [])):
        raise InputError(f"a row or column of the table that starts in row {table.rows[0]} has no label")
    return layout


def _labelled_layout(table: Sheet, sure: bool) -> Layout:
    table, had_statistics = printed.without_statistics(table)
    table = printed.with_every_variable(_without_margin(printed.without_captions(table)))
    return replace(_split_labels(table, sure or had_statistics), had_statistics=had_statistics)


def _title_counts(sheet: Sheet) -> list[int]:
    """Each number of rows at the top that may be titles: text, set apart from what follows."""
    counts = [0]
    for i, row in enumerate(sheet.cells[:-1][:MAX_TITLE_ROWS]):
        first, following = first_filled(row), sheet.cells[i + 1]
        if not is_text(first):
            break
        marked = first.startswith("#") or first.endswith(":") or sheet.rows[i + 1] > sheet.rows[i] + 1
        short = np.count_nonzero(row) < max(2, len(row) - 1) and not any(map(looks_numeric, row))
        if marked or short or not any(map(looks_numeric, following)):
            counts.append(i + 1)
    return counts


def _stray_text(body: Sheet) -> str:
    """Words in the first or last column, which may be why the entries are not square."""
    edges = body.part(columns=[0, -1] if body.columns else [])
    found = next((k for k, text in enumerate(edges.cells.flat) if is_text(text)), None)
    return "" if found is None else f"; {edges.describe(found)} is not a number"


def _reach(sheet: Sheet) -> int:
    """The number of columns up to the last that holds anything."""
    return next(j + 1 for j in reversed(range(sheet.cells.shape[1])) if any(sheet.cells[:, j]))


def _without_margin(sheet: Sheet) -> Sheet:
    """Under a header, a last column of words is either the row labels, which go first, or remarks."""
    *top, heading = sheet.cells[0].tolist()
    margin = sheet.cells[1:, -1].tolist()
    if (
        len(top) < 2
        or not _worded(top)
        or all(map(printed.may_be_entry, margin))
        or any(map(looks_numeric, margin))
    ):
        return sheet
    if sorted(margin) == sorted(top):
        return sheet.part(columns=[-1, *range(len(top))])
    sheet.notes.append(f"skipped column {sheet.columns[-1]} ({listed([heading])}), which holds no numbers")
    return sheet.part(columns=slice(-1))


def _split_labels(sheet: Sheet, sure: bool) -> Layout:
    """Take the labels off the top, the side or both. `sure` says that the user said there are some."""
    height, width = sheet.cells.shape
    top, side = ([label(text) for text in edge] for edge in (sheet.cells[0], sheet.cells[:, 0]))
    worded_top, worded_side = _worded(top), _worded(side) and width > 1 and not (height == 1 and _worded(top))
    below, beside = sheet.part(slice(1, None)), sheet.part(columns=slice(1, None))
    if (worded_top and worded_side) or (height == width > 1 and (sure or _labelled_twice(top, side, sheet))):
        body = below.part(columns=slice(1, None))
        # R's write.table leaves the corner out.
        corner, heads = ("", top[:-1]) if top[0] and not top[-1] else (top[0], top[1:])
        return Layout(body, side[1:], heads, corner)
    if worded_top or (height == width + 1 and not worded_side and (sure or _numbered(top, below))):
        return Layout(below, column_labels=[top[0].removeprefix("# "), *top[1:]])
    if worded_side or (height == width - 1 and (sure or _numbered(side, beside))):
        return Layout(beside, row_labels=side)
    return Layout(sheet)


def _worded(texts: list[str]) -> bool:
    """Whether most of the cells that hold anything are words."""
    return 2 * sum(map(is_text, texts)) > sum(not is_missing(text) for text in texts)


def _labelled_twice(top: list[str], side: list[str], sheet: Sheet) -> bool:
    """Whether a square sheet has labels along both its top and its side, though not both are words."""
    short = not top[-1] and sheet.lengths[0] < sheet.lengths[1:].max()
    corner, heads, names = ("", top[:-1], side[1:]) if short else (top[0], top[1:], side[1:])
    if not (all(heads) and all(names)):
        return False
    alike = list(map(_numeral, heads)) == list(map(_numeral, names))
    if _worded(top) or _worded(side):
        numbers_the_rows = len(heads) > 2 and heads == [str(k + 1) for k in range(len(heads))]
        return alike or not corner or numbers_the_rows
    if len(names) < 2 or len(set(names)) < len(names) or (corner and not is_text(corner)):
        return False
    if not all(map(looks_numeric, heads + names)) or (short and not alike):
        return False
    if not short and not all(map(str.isdigit, names)):
        numbers = read_floats(sheet.part(slice(1, None)))
        if not corner and np.isnan(numbers.diagonal(1)).all():
            return False  # These are correlations with a blank diagonal.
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
    return found[0].replace(",", ".").rstrip(".") if found else folded(text)


def _numbered(texts: list[str], rest: Sheet) -> bool:
    """Whether one row or column too many is increasing numbers beside a symmetric square."""
    if len(texts) < 2 or not all(map(looks_numeric, texts)):
        return False
    marks = read_floats(Sheet.from_cells(texts, [len(texts)]))[0]
    values = read_floats(rest)
    if not (np.diff(marks) > 0).all() or (abs(values - values.T) > 1e-6 * abs(values)).any():
        return False
    rest.notes.append(f"the numbers {listed(texts[:2])}, ... were read as labels")
    return True
