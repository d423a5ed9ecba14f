"""Rows that are about a table rather than in it: rules, comments and footnotes."""

import re

import numpy as np

from workbench.files.numerals import is_text, looks_numeric
from workbench.files.sheet import MAX_TITLE_ROWS, Sheet, first_filled, folded, quoted

_RULE = re.compile(r":?[-–—=_]*:?")
_FOOTNOTE_START = re.compile(
    r"(?:notes?|sources?|footnotes?|n\.?b|quelle|anmerkung(?:en)?|fuente|fonte|notas?)\b(?: ?[.:]| \w+ \w)"
    r"|[*†‡§#©¹²³]|\+ ?p\b|[np]s? ?[=<≤]",
    re.IGNORECASE,
)
_NUMBERED_LABEL = re.compile(r"\(?\d+[.):]? ")
_WORDS_IN_A_SENTENCE = 3


def without_remarks(sheet: Sheet) -> Sheet:
    """Drop rules of dashes and comments near the top, and footnotes at the end, with a note."""
    dropped = [i for i, row in enumerate(sheet.cells[:MAX_TITLE_ROWS]) if i and _is_rule_or_comment(row)]
    dropped += range(_first_footnote(sheet), len(sheet.rows))
    if not dropped:
        return sheet
    kept = np.delete(np.arange(len(sheet.rows)), dropped)
    first = f"row {sheet.rows[dropped[0]]}, {quoted(first_filled(sheet.cells[dropped[0]]))}"
    sheet.notes.append(f"skipped {len(sheet.rows) - len(kept)} of the rows as remarks (first, {first})")
    return sheet.part(kept)


def _is_rule_or_comment(row: np.ndarray) -> bool:
    # One short dash is no rule, but the diagonal of a correlation matrix.
    is_rule = all(map(_RULE.fullmatch, row)) and len("".join(row)) > 1
    return is_rule or (row[0].startswith("# ") and np.count_nonzero(row) == 1)


def _first_footnote(sheet: Sheet) -> int:
    """The first row that is sure to be a footnote, among the rows of prose at the end."""
    height = start = len(sheet.rows)
    while start > max(1, height - MAX_TITLE_ROWS) and _is_prose(sheet.cells[start - 1]):
        start -= 1
    if start == height:
        return height
    # The last row of a triangular matrix may hold nothing but its label, which is then a heading too.
    headings = {folded(text) for text in sheet.cells[: min(start, MAX_TITLE_ROWS)].flat if is_text(text)}
    for i in range(start, height):
        text = first_filled(sheet.cells[i])
        set_apart = sheet.rows[i] > sheet.rows[i - 1] + 1
        may_be_label = folded(text) in headings or (
            _NUMBERED_LABEL.match(text) and _NUMBERED_LABEL.match(first_filled(sheet.cells[i - 1]))
        )
        is_sentence = ":" in text or len(text.split()) >= _WORDS_IN_A_SENTENCE
        has_no_separators = sheet.lengths[i] == 1 and sheet.lengths[i - 1] == len(sheet.columns) > 2
        if _FOOTNOTE_START.match(text) or (
            (set_apart or is_sentence or has_no_separators) and not may_be_label
        ):
            return i
    return height


def _is_prose(row: np.ndarray) -> bool:
    """Whether a row is one text, or a sentence that was cut at its commas."""
    first, *others = filter(None, row)
    if not is_text(first) or _RULE.fullmatch(first):
        return not others and len(first) > 2 and not looks_numeric(first)
    if not others:
        return True
    if _FOOTNOTE_START.match(first) and (" " in first or first[-1] in ".:"):
        return sum(map(looks_numeric, others)) <= 1
    return len(first.split()) >= _WORDS_IN_A_SENTENCE and all(
        text[0].isalpha() and is_text(text) for text in others
    )
