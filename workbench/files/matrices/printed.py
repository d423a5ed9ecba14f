"""Correlation matrices as journals, regulators and statistics programs print them.

Such a table may carry stars, means and standard deviations, and numbered labels, and may leave out the
diagonal together with the row and the column that would then be empty.
"""

import re
from dataclasses import replace

import numpy as np

from workbench.errors import InputError
from workbench.files.numerals import is_missing, is_text
from workbench.files.sheet import Sheet, folded, listed, quoted

_STARS = r"[*∗⁎†‡⁺ᵃᵇᶜ]"
# A number and what follows it: stars, a footnote's letter, "ns", or a p-value or an interval in brackets.
_MARKED_NUMBER = re.compile(
    rf"(?P<number>[-−–+]? ?(?:[01]?[.,]\d+|\d+(?:[.,]\d+)?(?= ?%| ?{_STARS}))(?: ?%)?)"
    rf"(?=.)(?:\s?(?:{_STARS}|\^|\+|[abc]\b|n\.?s\b\.?),?)*(?:\s*[(\[][^a-oq-z]*[)\]])?"
)
_IN_BRACKETS = re.compile(r"[(\[][^a-oq-z]*\d[^a-oq-z]*[)\]]")
_RELIABILITY = re.compile(r"[(\[]0?[.,]\d+[)\]]")
_ONE = re.compile(r"1(?:[.,]0*)?|100(?:[.,]0*)? ?%")
_NOT_SIGNIFICANT = re.compile(r"n\.? ?s\.?", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(?:m|mean|means|average|mdn|median|sd|s d|std|(?:std|st|standard) ?(?:dev|deviation)s?|se|n|obs|min|max"
    r"|minimum|maximum|range|skew|skewness|kurtosis|kurt|(?:cronbach'?’?s? )?(?:α|alpha)|ω|omega|reliability"
    r"|cr|ave|msv|vif|icc|items|%|volatility|vol|mw)(?: ?[(/±].*)?"
)
_COEFFICIENT_ROW = re.compile(r"(?:pearson )?correlation(?: coefficient)?|pearson'?s r|spearman'?s rho")
_NUMBERED = re.compile(r"[(\[]?(\d{1,4})(?:\.0)?(?:[.):\]]+(?!\d)\s*|\s+|$)(.*)", re.DOTALL)


def without_marks(sheet: Sheet) -> tuple[Sheet, bool]:
    """The sheet with each number bare of its stars and brackets, and whether any had them."""
    if sheet.numbers is not None:
        return sheet, False
    texts = sheet.cells.ravel().tolist()
    words = [text for text in dict.fromkeys(texts) if text and not text[-1].isdigit()]
    bare = {
        text: marked["number"]
        for text in filter(is_text, words)
        if (marked := _MARKED_NUMBER.fullmatch(text))
    }
    if not bare:
        return sheet, False
    sheet.notes.append(f"skipped the stars or marks after numbers such as {quoted(next(iter(bare)))}")
    cells = np.array([bare.get(text, text) for text in texts], dtype=object)
    return replace(sheet, cells=cells.reshape(sheet.cells.shape)), True


def without_statistics(table: Sheet) -> tuple[Sheet, bool]:
    """A table under its header, less the columns and rows that are not correlations, and whether it had any."""
    if len(table.rows) < 3 or len(table.columns) < 3:
        return table, False
    table = _with_one_column_of_labels(_coefficient_rows(table))
    is_numbered = all(map(str.isdigit, [*table.cells[1:, 0], *table.cells[0, -2:]]))
    if not (is_numbered or any(map(is_text, table.cells[1:, 0]))):
        return table, False
    headings, labels = ([_key(text) for text in edge] for edge in (table.cells[0], table.cells[:, 0]))
    columns, rows = _statistics_among(headings, labels), _statistics_among(labels, headings)
    if len(labels) - len(rows) < len(headings) - len(columns):
        rows = []  # The matrix needs them, so they are variables after all.
    for kind, texts in (("columns", table.cells[0, columns]), ("rows", table.cells[rows, 0])):
        if len(texts):
            table.notes.append(f"skipped the {kind} {listed(texts)}, which are not part of the matrix")
    p_values = [
        i
        for i, row in enumerate(table.cells)
        if i and not row[0] and all(map(_IN_BRACKETS.fullmatch, filter(None, row)))
    ]
    if p_values:
        table.notes.append(f"skipped {len(p_values)} of the rows, which hold only figures in brackets")
    if columns or rows or p_values:
        kept_rows = np.delete(np.arange(len(labels)), rows + p_values)
        table = table.part(kept_rows, [j for j in range(len(headings)) if j not in columns])
    return table, bool(columns or rows)


def _key(text: str) -> str:
    return " ".join(folded(text).replace(".", " ").split())


def _statistics_among(names: list[str], opposite: list[str]) -> list[int]:
    """The places of names such as M and SD, unless the opposite side shows them to be variables."""
    variables = set(map(_name, opposite))
    return [k for k, name in enumerate(names) if k and _STATISTIC.fullmatch(name) and name not in variables]


def _name(text: str) -> str:
    """A label without its number."""
    numbered = _NUMBERED.fullmatch(text)
    return _key(numbered[2] if numbered else text)


def _number(text: str) -> int | None:
    numbered = _NUMBERED.fullmatch(text)
    return int(numbered[1]) if numbered else None


def shared_numbers(labels: list[str], headings: list[str]) -> tuple[list[str], list[str]] | None:
    """The numbers of labels such as "2. Mood" and headings such as "(2)", if both sides have the same ones."""
    rows, columns = ([str(_number(text)) for text in side] for side in (labels, headings))
    distinct = set(rows)
    names = dict(zip(rows, map(_name, labels), strict=True))
    names_agree = all(
        _name(text) in ("", names.get(number)) or not names.get(number)
        for number, text in zip(columns, headings, strict=True)
    )
    if names_agree and "None" not in distinct and distinct == set(columns) and len(distinct) == len(rows):
        return rows, columns
    return None


def _coefficient_rows(table: Sheet) -> Sheet:
    """Of the rows that SPSS prints for each variable (coefficient, significance, N), the first."""
    rows = [i for i, text in enumerate(table.cells[:, 1]) if i and _COEFFICIENT_ROW.fullmatch(text.lower())]
    if len(rows) < 2:
        return table
    table.notes.append(f"read only the rows marked {quoted(table.cells[rows[0], 1])}")
    return table.part(np.array([0, *rows]), [0, *range(2, len(table.columns))])


def _with_one_column_of_labels(table: Sheet) -> Sheet:
    """Drop a column of row numbers or of groups that stands before the labels."""
    first, second = table.cells[1:, 0].tolist(), table.cells[1:, 1].tolist()
    if not all(is_text(text) and re.search(r"[^\W\d]", text) for text in second) or _STATISTIC.fullmatch(
        _key(table.cells[0, 1])
    ):
        return table
    if len(set(second)) < len(second) or all(
        name in table.cells[0] and is_text(name) for name in first if name
    ):
        return table
    table.notes.append(f"the labels were taken from column {table.columns[1]}")
    return table.part(columns=slice(1, None))


def without_captions(table: Sheet) -> Sheet:
    """Drop rows too many that hold only a text which names no variable, such as the heading of a section."""
    labels = table.cells[:, 0].tolist()
    if len(labels) <= len(table.columns):
        return table
    alone = [i for i, text in enumerate(labels) if i and is_text(text) and not any(table.cells[i, 1:])]
    named = [text for i, text in enumerate(labels) if i and i not in alone and is_text(text)]
    headings = set(map(_name, table.cells[0]))
    if not named:
        captions = alone if alone == list(range(len(labels) - len(alone), len(labels))) else []
    elif all(_number(text) is not None for text in named):
        captions = [i for i in alone if _number(labels[i]) is None]
    elif all(_name(text) in headings for text in named):
        captions = [i for i in alone if _name(labels[i]) not in headings]
    else:
        captions = []
    if not captions or len(labels) - len(captions) < len(table.columns):
        return table
    table.notes.append(f"skipped the rows {listed([labels[i] for i in captions])}, which hold no entries")
    return table.part(np.delete(np.arange(len(labels)), captions))


def refuse_lost_diagonal(values: np.ndarray, body: Sheet, has_row_labels: bool) -> None:
    """Refuse a triangle without a header that may be one of correlations, whose blank diagonal was trimmed off."""
    size = len(values)
    if size < 2 or not np.fmax.reduce(abs(values), axis=None) < 1:
        return
    has_blank_row_and_column = body.rows[0] > 1 and (body.lengths == size + 1 + has_row_labels).all()
    below = has_blank_row_and_column and np.isnan(values[np.triu_indices(size, 1)]).all()
    above = (
        not has_row_labels and body.columns[0] == "2" and np.isnan(values[np.tril_indices(size, -1)]).all()
    )
    if below or above:
        raise InputError(
            f"{body.describe(0)} may be a variance, or a correlation beside a blank diagonal;"
            " write 1 on the diagonal, or label the rows and the columns"
        )


def with_every_variable(table: Sheet) -> Sheet:
    """Put back the first or last row or column of a labelled triangle, left out because it would be empty."""
    headings, labels = table.cells[0, 1:].tolist(), table.cells[1:, 0].tolist()
    if table.numbers is not None or not (headings and labels and all(headings) and any(map(is_text, labels))):
        return table
    if len(headings) < 2 or not all(is_text(text) or _number(text) is not None for text in headings):
        return table
    columns: list[object] = [_number(text) for text in headings]
    rows: list[object] = [_number(text) for text in labels]
    if None in columns:
        columns, rows = [_name(text) for text in headings], [_name(text) for text in labels]
    elif None in rows:
        rows = list(range(1, len(labels) + 1))
    # A lower triangle may lack its first row and its last column, and an upper one the reverse.
    for cells, down, across in ((table.cells, rows, columns), (table.cells.T, columns, rows)):
        variables = down if down[0] == across[0] else across[:1] + down
        fits = across in (variables, variables[:-1]) and len(set(variables)) == len(variables)
        if fits and down != across and (square := _whole_lower_triangle(cells, len(variables))) is not None:
            table.notes.append("the table leaves out the empty edge of a triangle, which was put back")
            is_lower, size = cells is table.cells, len(square)
            added_rows = size - len(table.rows)
            return replace(
                table,
                cells=square if is_lower else square.T,
                rows=np.pad(table.rows, (added_rows, 0) if is_lower else (0, added_rows), mode="edge"),
                lengths=np.full(size, size),
                columns=[str(j + 1) for j in range(size)],
            )
    return table


def _whole_lower_triangle(cells: np.ndarray, size: int) -> np.ndarray | None:
    """The labelled cells with `size` variables on both sides; None if they are not a lower triangle."""
    height, width = cells.shape
    square = np.full((size + 1, size + 1), "", dtype=object)
    square[0, :width], square[size + 2 - height :, :width] = cells[0], cells[1:]
    square[1, 0] = square[1, 0] or square[0, 1]
    is_numbered = not any(map(_name, cells[0, 1:]))
    square[0, -1] = square[0, -1] or (str(size) if is_numbered else square[-1, 0])
    entries = square[1:, 1:]
    if not all(map(is_missing, entries[np.triu_indices(size, 1)])):
        return None
    inner_diagonal = entries.diagonal()[size + 1 - height : width - 1]
    if len(inner_diagonal) and all(map(_ONE.fullmatch, inner_diagonal)):
        np.fill_diagonal(entries, inner_diagonal[0])
    return square


def may_be_entry(text: str) -> bool:
    """Whether a cell is a number, is missing, or is one of the things printed in place of a correlation."""
    return not is_text(text) or _stands_for_one(text) or bool(_NOT_SIGNIFICANT.fullmatch(text))


def _stands_for_one(text: str) -> bool:
    """Whether a cell on the diagonal is blank, a dash, a cross, or a reliability such as (.85)."""
    return is_missing(text) or text in ("x", "X", "×", "*") or bool(_RELIABILITY.fullmatch(text))


def as_correlations(body: Sheet) -> tuple[Sheet, str | None]:
    """The entries with "ns" as unknown and a diagonal that holds no variances as blank, and what it held."""
    cells = body.cells
    if body.numbers is None and (
        skipped := list(filter(_NOT_SIGNIFICANT.fullmatch, set(cells.ravel().tolist())))
    ):
        cells = np.where(np.isin(cells, skipped), "", cells)
        body.notes.append(f"{quoted(skipped[0])} (not significant) was read as unknown, not as zero")
    if len(cells) < 2 or not all(map(_stands_for_one, cells.diagonal())):
        return replace(body, cells=cells), None
    in_brackets = next(filter(_RELIABILITY.fullmatch, cells.diagonal()), None)
    cells = cells.copy()
    np.fill_diagonal(cells, "")
    held = f"figures in brackets, such as {quoted(in_brackets)}" if in_brackets else "no numbers"
    return replace(body, cells=cells), held


def refuse_reliabilities(values: np.ndarray, body: Sheet) -> None:
    """In a table with stars or statistics, refuse a diagonal other than 1 among what look like correlations."""
    diagonal = values.diagonal()
    off_diagonal = values[~np.eye(len(values), dtype=bool)]
    doubtful = np.flatnonzero(~np.isnan(diagonal) & (diagonal != 1))
    if len(doubtful) and not (abs(off_diagonal) > 1).any():
        raise InputError(
            f"{body.describe(int(doubtful[0]) * (len(values) + 1))} may be a variance, or a reliability among"
            " correlations; for correlations write 1 on the diagonal, and for covariances remove the stars and"
            " the columns of statistics"
        )
