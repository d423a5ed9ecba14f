"""What long and wide tables share: named columns, names of subjects, and codes for missing values."""

import re
from collections import Counter

import numpy as np

from workbench.errors import InputError
from workbench.files.numerals import is_missing, is_text, looks_numeric, read_floats, refuse_thousands_points
from workbench.files.sheet import Sheet, folded, label, listed, quoted

_WHOLE_NUMBER = re.compile(r"(?:\d+(?:\.0)?)?")
_MISSING_CODES = (-999, -9999, -99999)
# A covariate such as 0, 1, 2, "3+" is categories; one with a word in fewer than one cell in twenty has a typo.
_NUMBERS_TO_A_WORD = 19


def matching_columns(headings: list[str], name: str) -> list[int]:
    """The columns with exactly this heading or, failing that, with it in another case or spacing."""
    exact = [j for j, heading in enumerate(headings) if heading == name]
    # A header written as a comment starts with "#".
    return exact or [j for j, text in enumerate(headings) if folded(text.lstrip("#")) == folded(name) != ""]


def find_column(headings: list[str], name: str) -> int:
    """The one column with this heading."""
    found = matching_columns(headings, name)
    if not found:
        raise InputError(f"there is no column {quoted(name)}; the columns are {listed(headings)}")
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are called {quoted(name)}; rename all but one")
    return found[0]


def split_header(sheet: Sheet) -> tuple[list[str], Sheet]:
    """The first row, and the rows of data below it."""
    headings = [label(text) for text in sheet.cells[0]]
    body = _without_repeated_header(sheet)
    if not len(body.rows):
        raise InputError(f"there are no rows of data below the header (row {sheet.rows[0]})")
    length = sheet.lengths[0]
    one_short = (body.lengths == length + 1).all() and not headings[-1] and bool(headings[0])
    if one_short and len(set(body.cells[:, 0])) == len(body.rows) > 1:
        # R's write.table gives its column of row names no heading.
        sheet.notes.append("the header is one cell short, so the first column was read as row names")
        headings, length = ["", *headings[:-1]], length + 1
    too_long = body.cells[:, length:].astype(bool).any(axis=1)
    if too_long.any():
        i = np.argmax(too_long)
        raise InputError(
            f"row {body.rows[i]} has {body.lengths[i]} cells but the header (row {sheet.rows[0]}) has"
            f" {length}; a value that holds the separator, such as a decimal comma, needs quotation marks"
        )
    short = body.rows[body.lengths <= max(j for j, heading in enumerate(headings) if heading)]
    if len(short):
        sheet.notes.append(
            f"{len(short)} of the rows (first, row {short[0]}) end early; their last cells were read as empty"
        )
    return headings, body.headed(headings)


def _without_repeated_header(sheet: Sheet) -> Sheet:
    """The rows under the header, less any copies of it, as files that were joined end to end have."""
    header, body = sheet.cells[0], sheet.part(slice(1, None))
    alike = np.flatnonzero(body.cells[:, 0] == header[0])
    copies = alike[(body.cells[alike] == header).all(axis=1)]
    if not len(copies) or all(map(looks_numeric, header)):
        return body
    sheet.notes.append(
        f"skipped {len(copies)} of the rows that repeat the header (first, row {body.rows[copies[0]]})"
    )
    return body.part(np.delete(np.arange(len(body.rows)), copies))


def subject_names(names: list[str], sheet: Sheet, column: int) -> list[str]:
    """Cells as the names of subjects. Names that look alike stay apart, with a note."""
    if all(map(_WHOLE_NUMBER.fullmatch, names)):
        # A numeric column is saved as 12.0 once any of its cells is missing.
        return [name.removesuffix(".0") for name in names]
    names, seen = list(map(label, names)), dict[str, str]()
    for name in names:
        if (other := seen.setdefault(name.casefold(), name)) != name:
            sheet.notes.append(f"column {sheet.columns[column]}: {listed([other, name])} were kept apart")
            break
    if "NA" in names:
        sheet.notes.append(f"column {sheet.columns[column]}: 'NA' was read as a name, not as missing")
    return names


def group_names(names: list[str], sheet: Sheet, column: int) -> list[str]:
    """Cells as the names of groups: "female", "Female" and "FEMALE." are one, "AA" and "Aa" two."""
    commonest: dict[str, str] = {}
    merged = {}
    for text, _ in Counter(sheet.cells[:, column].tolist()).most_common():
        name = label(text)
        word = len(name) > 2 and name in (name.lower(), name.upper(), name.capitalize())
        merged[text] = usual = commonest.setdefault(folded(name).removesuffix("."), name) if word else name
        if usual != name:
            sheet.notes.append(f"column {sheet.columns[column]}: {quoted(name)} was read as {quoted(usual)}")
    return subject_names([merged[text] for text in names], sheet, column)


def _holds_numbers(cells: np.ndarray) -> bool:
    """Whether a covariate is numeric. If nearly all cells are numbers, any other is a mistake and not a category."""
    counts = Counter(cells.tolist())
    numbers, words = (sum(counts[text] for text in filter(test, counts)) for test in (looks_numeric, is_text))
    return numbers > _NUMBERS_TO_A_WORD * words


def read_covariate(body: Sheet, column: int) -> np.ndarray:
    """A column as floats with NaN if it is numeric, and otherwise as names of groups with None."""
    if _holds_numbers(body.cells[:, column]):
        cells = body.part(columns=[column])
        values = read_floats(cells)
        refuse_thousands_points(cells, values)
        refuse_missing_codes(values, cells)
        return values[:, 0]
    # "None" and "unknown" may well be groups.
    distinct = [
        text
        for text in dict.fromkeys(body.cells[:, column])
        if text.lower() in ("none", "unknown") or not is_missing(text)
    ]
    names = dict(zip(distinct, group_names(distinct, body, column), strict=True))
    return np.array([names.get(text) for text in body.cells[:, column]], dtype=object)


def refuse_missing_codes(values: np.ndarray, sheet: Sheet) -> None:
    """Refuse a value such as -999 when it lies far below all the others."""
    lowest = np.fmin.reduce(values, axis=None)
    if lowest in _MISSING_CODES:
        others = values[values > lowest]
        if len(others) and lowest < min(others.min() - 3 * np.ptp(others), 3 * others.min()):
            raise InputError(
                f"{sheet.describe(int(np.argmax(values == lowest)))} looks like a code for a missing value;"
                " leave such cells blank, or write NA"
            )
