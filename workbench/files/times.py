"""The dates or clocks in a sheet's cells, as numbers."""

import numpy as np

from workbench.files.numerals import is_missing, looks_numeric
from workbench.files.sheet import Sheet
from workbench.times import moments


def looks_like_moment(text: str) -> bool:
    """Whether a text is a date or a clock, and cannot be a number."""
    return not looks_numeric(text) and moments.may_be_moment(text)


def read_moments(sheet: Sheet) -> tuple[np.ndarray, str | None] | None:
    """Dates as days since the earliest, and that date; or clocks as hours. None if the cells are neither."""
    return moments.read_moments(sheet.cells.ravel(), is_missing, sheet.describe, sheet.notes)
