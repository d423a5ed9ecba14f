"""The numbers in the middle of a large table, parsed without first making a string of each.

A row of plain decimals between commas is a JSON array, which simdjson parses with correct rounding.
The margins, the first full rows and any row that is not such an array stay text. So the layout is found as in
a small table, and a bad cell is found by the ordinary reader, in its own row alone.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.files.numerals import BULK, looks_numeric, shows_decimal_mark
from workbench.files.sheet import PARSED, UNPARSED, Sheet, check_cell_count

# Enough for an id and a few covariates. A reader that needs more as text asks again without bulk parsing.
TEXT_COLUMNS = 3
# Enough for a header of numbers, under a row that numbers groups of columns.
_TEXT_ROWS = 3
_MISSING = frozenset({"NA", "NaN", "nan"})


@dataclass(frozen=True)
class Block:
    """`numbers` has a row for each line. `remainders` are the lines, less the middle of those `parsed`."""

    numbers: np.ndarray
    parsed: np.ndarray
    remainders: list[str]
    margin: int

    def with_margins(self, cells: list[str], row_lengths: list[int]) -> Sheet | None:
        """The whole table, given the cells of the remainders; None if they change how the block reads."""
        height, width = self.numbers.shape
        lengths = np.array(row_lengths)
        # A quoted cell may hold a separator or a line break.
        if len(lengths) != height or (lengths[self.parsed] != 2 * self.margin).any() or lengths.max() > width:
            return None
        joined = "".join(cells)
        if ("," in joined or "%" in joined) and any(
            looks_numeric(cell) for cell in cells if {",", "%"} & set(cell)
        ):
            return None  # Decimal commas and percentages bear on how the other cells are read.
        if self._may_hold_thousands_points(cells):
            return None
        is_text = np.zeros((height, width), dtype=bool)
        is_text[~self.parsed] = np.arange(width) < lengths[~self.parsed, None]
        is_text[self.parsed, : self.margin] = True
        is_text[self.parsed, -self.margin :] = True
        filled = np.isfinite(self.numbers)
        grid = np.repeat(np.array(PARSED, dtype=object), height * width).reshape(height, width)
        grid[~filled] = ""
        texts = np.array(cells, dtype=object)
        grid[is_text], filled[is_text] = texts, texts.astype(bool)
        lengths[self.parsed] = width
        return Sheet.from_grid(grid, filled, np.arange(1, height + 1), lengths, self.numbers)

    def _may_hold_thousands_points(self, cells: list[str]) -> bool:
        if any(map(shows_decimal_mark, cells)):
            return False
        return any("." in cell for cell in cells) or bool(
            (self.numbers[np.isfinite(self.numbers)] % 1 != 0).any()
        )


def parse_block(lines: list[str], separator: str, margin: int) -> Block | None:
    """The numbers between `margin` columns at each side; None if the table is too small to gain by it."""
    width = lines[len(lines) // 2].count(separator) + 1
    if width < 4 * margin or len(lines) * width < BULK:
        return None
    check_cell_count(len(lines) * width)
    import simdjson

    parser, numbers = simdjson.Parser(), np.empty((len(lines), width))
    remainders, parsed = list(lines), np.zeros(len(lines), dtype=bool)
    kept_as_text: list[str] = []
    for i, line in enumerate(lines):
        *left, rest = line.split(separator, margin)
        middle, *right = rest.rsplit(separator, margin)
        try:
            _parse_into(numbers[i, margin:-margin], _between_commas(middle, separator), parser)
        except (
            ValueError,
            TypeError,
            RuntimeError,
        ):  # The last two are simdjson's for words and long integers.
            continue
        if len(kept_as_text) < _TEXT_ROWS:
            kept_as_text.append(line)
        elif line not in kept_as_text:  # It may be the header again.
            remainders[i], parsed[i] = separator.join(left + right), True
    numbers[~parsed] = numbers[:, :margin] = numbers[:, -margin:] = UNPARSED
    return Block(numbers, parsed, remainders, margin) if parsed.any() else None


def _between_commas(cells: str, separator: str) -> str:
    """The cells with commas between them, and with NA and nan as blanks."""
    if "[" in cells or "]" in cells:
        raise ValueError("brackets would be read as JSON")
    if separator != ",":
        if "," in cells or (separator == " " and "  " in f" {cells} "):
            raise ValueError("commas or padding would change the number of cells")
        cells = cells.replace(separator, ",")
    if "N" in cells or "n" in cells:
        cells = ",".join(["" if cell in _MISSING else cell for cell in cells.split(",")])
    return cells


def _parse_into(row: np.ndarray, cells: str, parser: Any) -> None:
    """Fill a row with plain decimals, and NaN for blanks. Raise an error for anything else."""

    def parsed(numbers: str | bytes) -> np.ndarray:
        return np.frombuffer(parser.parse(numbers).as_buffer(of_type="d"))

    if cells and "," not in (cells[0], cells[-1]):
        with suppress(ValueError):  # There may be blanks inside.
            row[:] = parsed(f"[{cells}]").reshape(row.shape)
            return
    # JSON has no blanks, so the comma after each one is taken out.
    characters = np.frombuffer(f",{cells},".encode(), dtype=np.uint8)
    is_comma = characters == ord(",")
    ends_blank = is_comma[1:] & is_comma[:-1]
    is_known = ~ends_blank[is_comma[1:]].reshape(row.shape)
    known = parsed(b"[" + characters[1:][~ends_blank][:-1].tobytes() + b"]")
    row[:] = np.nan
    row[is_known] = known.reshape(np.count_nonzero(is_known))
