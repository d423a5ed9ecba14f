"""Delimited text as cells, with the separator that the text itself shows."""

import csv
import re
from dataclasses import replace
from itertools import repeat

from workbench.errors import InputError
from workbench.files.formats import bulk
from workbench.files.numerals import looks_numeric
from workbench.files.sheet import MAX_CELLS, MAX_ROWS, Sheet, check_cell_count, check_row_count

# In order of preference: a comma may be a decimal mark, and a space may be padding.
SEPARATORS = "\t;|, "
_CODE_FENCE = re.compile(r"^```[^\r\n]*", re.MULTILINE)
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^"\w])"?\W*', re.IGNORECASE)
# The separator is chosen on this many lines at each end, and this much of each line.
_SAMPLED_LINES, _SAMPLED_CHARACTERS = 30, 400
_LONG_LINE = 500


def split_text(text: str, text_columns: int | None = None) -> Sheet:
    """The cells of a text. With `text_columns`, those between the margins may be parsed in bulk."""
    lines = _lines(text)
    if declared := _DECLARED_SEPARATOR.fullmatch(lines[0]):
        separator, lines[0] = declared[1], ""
    else:
        separator = _separator(lines)
    if len(text) >= MAX_CELLS:
        check_cell_count(len(lines) + text.count(separator))
    if separator == " ":
        lines = [line.strip() for line in lines]
    sheet = None
    if text_columns is not None and (block := bulk.parse_block(lines, separator, text_columns)):
        sheet = block.with_margins(*_split(block.remainders, separator))
    return replace(sheet or Sheet.from_cells(*_split(lines, separator)), separator=separator)


def _lines(text: str) -> list[str]:
    """The lines of a text, whichever way they end, with a Markdown code fence as a blank line."""
    if "`" in text:
        text = _CODE_FENCE.sub("", text)
    lines = _split_at_line_feeds(text)
    if "\r" in text:
        lines = [line.removesuffix("\r") for line in lines]
        if any("\r" in line for line in lines):
            lines = "\n".join(lines).replace("\r", "\n").split("\n", MAX_ROWS)
    if len(lines) > 1 and not lines[-1]:
        lines.pop()
    check_row_count(len(lines))
    if "\0" in text:
        row = next(number for number, line in enumerate(lines, 1) if "\0" in line)
        raise InputError(
            f"row {row} holds a NUL character, so this is not plain text; save it as 'CSV UTF-8'"
        )
    return lines


def _split_at_line_feeds(text: str) -> list[str]:
    """As `str.split`, which is four times slower than `str.find` at passing over a long line."""
    lines, start = [], 0
    while (end := text.find("\n", start)) >= start + _LONG_LINE:
        lines.append(text[start:end])
        start = end + 1
    return lines + text[start:].split("\n", MAX_ROWS)


def _split(lines: list[str], separator: str) -> tuple[list[str], list[int]]:
    """The cells in reading order, and how many each row has."""
    joined = separator.join(lines)
    if separator == " " or '"' in joined:
        cells, lengths = _split_quoted(lines, separator)
    else:
        cells = joined.split(separator)
        lengths = [count + 1 for count in map(str.count, lines, repeat(separator))]
    may_be_padded = " " in joined or (separator != "\t" and "\t" in joined) or not joined.isascii()
    return list(map(str.strip, cells)) if may_be_padded else cells, lengths


def _split_quoted(lines: list[str], separator: str) -> tuple[list[str], list[int]]:
    cells: list[str] = []
    lengths = []
    try:
        ended = (line + "\n" for line in lines)
        for row in csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True):
            cells += row
            lengths.append(len(row))
    except csv.Error as error:
        raise InputError(f"row {len(lengths) + 1} has a quotation mark out of place ({error})") from error
    return cells, lengths


def _separator(lines: list[str]) -> str:
    """The separator that leaves the most digits standing in cells that are numbers."""
    ends = lines[:_SAMPLED_LINES] + lines[_SAMPLED_LINES:][-_SAMPLED_LINES:]
    sample = [line[:_SAMPLED_CHARACTERS] for line in ends]

    def merit(separator: str) -> tuple[float, int]:
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in sample]
        digits = [sum(map(str.isdigit, "".join(filter(looks_numeric, map(str.strip, row))))) for row in rows]
        # One that stands only in a title would leave whole rows, such as 2,1, looking like numbers.
        if not any(count and len(row) > 1 for row, count in zip(rows, digits, strict=True)):
            return 0, sum(len(row) > 1 for row in rows)
        # Spaces also stand inside names such as "day 7", so they need a clear lead.
        return sum(digits) / (2 if separator == " " else 1), 0

    present = [separator for separator in SEPARATORS if any(separator in line for line in sample)]
    # Spaces inside dates (Jan 2023) do not count against a separator that parts the header and the rows alike.
    if " " in present and any(_parts_evenly(sample, separator) for separator in present[:-1]):
        present.remove(" ")
    if len(present) > 1:
        return max(present, key=merit)
    return present[0] if present else ","


def _parts_evenly(lines: list[str], separator: str) -> bool:
    """Whether the separator first stands in a line of words, and as often in the next line and most others."""
    filled = [line for line in lines if line.strip()]
    header = next((k for k, line in enumerate(filled) if separator in line), 0)
    first, rows = filled[header], filled[header + 1 :]
    is_header = any(map(str.isalpha, first)) and not any(map(looks_numeric, first.split()))
    counts = [row.count(separator) for row in rows]
    return (
        is_header
        and counts[:1] == [first.count(separator)]
        and 2 * counts.count(first.count(separator)) > len(counts)
    )
