"""Square matrices with unknown entries."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from workbench.errors import InputError
from workbench.files.formats.bulk import TEXT_COLUMNS
from workbench.files.formats.sources import read_array, read_sheet
from workbench.files.matrices import printed
from workbench.files.matrices.layout import Layout, find_layout
from workbench.files.numerals import Numerals, looks_numeric, refuse_thousands_points
from workbench.files.sheet import FilePath, Sheet, folded, quoted, reading


@dataclass(frozen=True)
class MatrixFile:
    """A matrix from a file, with the labels that stood around it and `notes` on what was interpreted.

    `decimals` is the most decimal places that an entry was printed with (71% has two), or None if unclear.

    >>> file = getfixture("tmp_path") / "partial.csv"
    >>> _ = file.write_text("a,b\\n1,\\n,2\\n")
    >>> matrix = read_matrix(file)
    >>> matrix.labels, matrix.row_labels
    (('a', 'b'), None)
    """

    values: np.ndarray
    row_labels: tuple[str, ...] | None = None
    column_labels: tuple[str, ...] | None = None
    corner: str = ""
    notes: tuple[str, ...] = ()
    decimals: int | None = None

    @property
    def labels(self) -> tuple[str, ...] | None:
        """The variables' names: those of the rows, unless only the columns are named in words."""
        if self.row_labels and not (self.column_labels and all(map(looks_numeric, self.row_labels))):
            return self.row_labels
        return self.column_labels


def read_matrix(
    path: FilePath, exact: bool = False, labels: bool | None = None, *, sheet: str | int | None = None
) -> MatrixFile:
    """Read a square matrix: floats with NaN for unknown or, if `exact`, Fractions with None.

    One triangle stays one triangle. `labels` says whether there are any, where the file leaves doubt.
    `sheet` chooses among the sheets of a workbook, by name or by number from 1.

    >>> file = getfixture("tmp_path") / "partial.csv"
    >>> _ = file.write_text("1\\n4/5,1\\nNA,0.1,1\\n")
    >>> read_matrix(file, exact=True).values[1:].tolist()
    [[Fraction(4, 5), Fraction(1, 1), None], [None, Fraction(1, 10), Fraction(1, 1)]]
    """
    with reading(path, sheet) as file:
        if file.suffix.lower() == ".npy":
            return MatrixFile(_from_array(read_array(file), exact))
        table = read_sheet(file, sheet, text_columns=None if exact else TEXT_COLUMNS)
        table, has_marks = printed.without_marks(table)
        layout = find_layout(table, labels)
        layout = _columns_in_row_order(replace(layout, body=_diagonal_in_place(layout)))
        body = layout.body.headed(layout.column_labels) if layout.column_labels else layout.body
        body, on_diagonal = printed.as_correlations(body)
        numerals = Numerals(body)
        values = numerals.fractions() if exact else numerals.floats()
        sizes = _sizes(numerals) if exact else values
        if body.separator != ",":  # Those who group thousands with points do not separate cells with commas.
            refuse_thousands_points(body, sizes)
        if on_diagonal and np.fmax.reduce(abs(sizes), axis=None) <= 1:
            np.fill_diagonal(values, Fraction(1) if exact else 1)
            body.notes.append(f"the diagonal holds {on_diagonal}, so the entries were read as correlations")
        elif has_marks or layout.had_statistics:
            printed.refuse_reliabilities(sizes, body)
        elif not layout.column_labels:
            printed.refuse_lost_diagonal(sizes, body, has_row_labels=bool(layout.row_labels))
        rows, columns = (
            tuple(names) if names else None for names in (layout.row_labels, layout.column_labels)
        )
        return MatrixFile(
            values, rows, columns, layout.corner, tuple(body.notes), numerals.printed_decimals(sizes)
        )


def _sizes(numerals: Numerals) -> np.ndarray:
    """Exact entries as floats to judge the layout by. If one is too large for a float, all count as large."""
    try:
        return numerals.floats()
    except InputError:
        return np.full(numerals.sheet.cells.shape, np.finfo(float).max)


def _from_array(array: np.ndarray, exact: bool) -> np.ndarray:
    if array.shape[0] != array.shape[1]:
        raise InputError(
            f"the matrix is not square: it has {array.shape[0]} rows and {array.shape[1]} columns"
        )
    if np.isinf(array).any():
        raise InputError("entry ({}, {}) is infinite".format(*np.argwhere(np.isinf(array))[0]))
    if not exact:
        return array.astype(float, copy=False)
    known = ~np.isnan(array)
    values = np.full(array.shape, None, dtype=object)
    values[known] = [Fraction(str(number)) for number in array[known]]
    return values


def _diagonal_in_place(layout: Layout) -> Sheet:
    """Move the rows of a ragged upper triangle, each of which starts on the diagonal, to the right."""
    body = layout.body
    size = len(body.rows)
    if size < 2 or not (np.diff(body.lengths) == -1).all() or any(body.cells[-1, 1:]):
        return body
    if any(any(body.cells[i, size - i :]) for i in range(size)):
        return body
    cells = np.full((size, size), "", dtype=object)
    for i in range(size):
        cells[i, i:] = body.cells[i, : size - i]
    body.notes.append("the rows shorten one by one, so they were read as the upper triangle")
    return replace(body, cells=cells)


def _columns_in_row_order(layout: Layout) -> Layout:
    """Match the labels of the columns to those of the rows, or refuse them as other variables."""
    if not (layout.row_labels and layout.column_labels):
        return layout
    rows, columns = layout.row_labels, layout.column_labels
    if Counter(rows) != Counter(columns):
        rows, columns = [_key(name) for name in rows], [_key(name) for name in columns]
    if rows == columns:
        return layout
    if (numbers := printed.shared_numbers(layout.row_labels, layout.column_labels)) is not None:
        rows, columns = numbers
        if rows == columns:
            return layout
    numeric = [set(map(looks_numeric, names)) for names in (layout.row_labels, layout.column_labels)]
    if not set(rows) & set(columns) and {False} in numeric and {True, False} not in numeric:
        return layout  # Two ways of naming the same variables, such as 1, 2, 3 and V1, V2, V3.
    places = {name: j for j, name in enumerate(columns)}
    if set(rows) == set(columns) and len(places) == len(rows):
        order = [places[name] for name in rows]
        layout.body.notes.append("the columns were put in the order of the rows")
        names = [layout.column_labels[j] for j in order]
        return replace(layout, body=layout.body.part(columns=order), column_labels=names)
    # R rewrites "body mass" as "body.mass" in a header only, so a name may differ if it is nobody else's.
    for i, (row, column) in enumerate(zip(rows, columns, strict=True)):
        if row != column and _letters(row) != _letters(column):
            raise InputError(
                f"row {layout.body.rows[i]} is labelled {quoted(layout.row_labels[i])} but its column"
                f" {quoted(layout.column_labels[i])}; rows and columns must be the same variables"
            )
    return layout


def _key(name: str) -> str:
    """A label, such that 1, 1.0 and 1,0 are the same."""
    try:
        return f"{float(name.replace(',', '.')):.12g}"
    except ValueError:
        return folded(name)


def _letters(name: str) -> str:
    """A label without its punctuation, or the X that R puts before a digit."""
    return name if looks_numeric(name) else "".join(filter(str.isalnum, name)).removeprefix("x")
