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
_MISSING = (b"NA", b"NaN", b"nan")
# Characters of a row that are searched for a blank. To search them all takes a third as long as to parse them.
_GLANCE = 150
# Rows with blanks are parsed together, in batches that stay in the cache (timed).
_CELLS_AT_ONCE = 12_000
_NOT_NUMBERS = (
    ValueError,
    TypeError,
    RuntimeError,
)  # The last two are simdjson's for words and long integers.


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
        grid.ravel()[np.flatnonzero(~filled)] = ""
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
    margins, parsed = [], np.zeros(len(lines), dtype=bool)
    batch = max(1, _CELLS_AT_ONCE // width)
    for top in range(0, len(lines), batch):
        middles = []
        for line in lines[top : top + batch]:
            *left, rest = line.split(separator, margin)
            middle, *right = rest.rsplit(separator, margin)
            margins.append(separator.join(left + right))
            middles.append(middle)
        parsed[top : top + batch] = _parse_rows(
            numbers[top : top + batch, margin:-margin], middles, separator, parser
        )
    kept_as_text = [lines[i] for i in np.flatnonzero(parsed)[:_TEXT_ROWS]]
    parsed &= [line not in kept_as_text for line in lines]  # The header may come again.
    remainders = [margins[i] if parsed[i] else line for i, line in enumerate(lines)]
    numbers[~parsed] = numbers[:, :margin] = numbers[:, -margin:] = UNPARSED
    return Block(numbers, parsed, remainders, margin) if parsed.any() else None


def _parse_rows(numbers: np.ndarray, rows: list[str], separator: str, parser: Any) -> np.ndarray:
    """Fill `numbers` from the rows that hold only plain decimals and blanks, and say which those are."""
    parsed, width = np.zeros(len(rows), dtype=bool), numbers.shape[1]
    with_blanks = {}
    for i, row in enumerate(rows):
        try:
            cells = _between_commas(row, separator)
        except ValueError:
            continue
        if not (",," in cells[:_GLANCE] or cells.endswith(",") or "N" in cells or "n" in cells):
            with suppress(*_NOT_NUMBERS):  # There may be blanks further on.
                numbers[i], parsed[i] = _json_numbers(f"[{cells}]", parser).reshape(width), True
                continue
        with_blanks[i] = cells
    if with_blanks:
        places = list(with_blanks)
        try:
            numbers[places], parsed[places] = _gapped_numbers(list(with_blanks.values()), width, parser), True
        except _NOT_NUMBERS:
            for i, cells in with_blanks.items():
                with suppress(*_NOT_NUMBERS):
                    numbers[i], parsed[i] = _gapped_numbers([cells], width, parser), True
    return parsed


def _between_commas(cells: str, separator: str) -> str:
    """The cells with commas between them."""
    if "[" in cells or "]" in cells:
        raise ValueError("brackets would be read as JSON")
    if separator != ",":
        if "," in cells or (separator == " " and "  " in f" {cells} "):
            raise ValueError("commas or padding would change the number of cells")
        cells = cells.replace(separator, ",")
    return cells


def _gapped_numbers(rows: list[str], width: int, parser: Any) -> np.ndarray:
    """Rows of `width` plain decimals, blanks or NA, as numbers and NaN. Anything else raises an error."""
    # Each cell stands between two commas. A spare 0 follows the last, since JSON allows no comma at the end.
    text = bytearray(",".join(["", *rows, "0]"]), "ascii")
    characters = np.frombuffer(text, dtype=np.uint8)
    commas = np.flatnonzero(characters == ord(","))
    starts, ends = commas[:-1], commas[1:]
    if not np.array_equal(ends[width - 1 :: width], np.cumsum([len(row) + 1 for row in rows])):
        raise ValueError("a row has another number of cells")
    lengths = ends - starts - 1
    is_blank = lengths == 0
    for word in _MISSING:
        if word[0] in text:
            is_blank[_erase(word, characters, starts + 1, lengths)] = True
    # JSON has no blanks, so the comma after each one becomes a space.
    characters[ends.compress(is_blank)], text[0] = ord(" "), ord("[")
    known, numbers = np.flatnonzero(~is_blank), np.full(len(ends), np.nan)
    numbers[known] = _json_numbers(text, parser)[:-1].reshape(len(known))
    return numbers.reshape(len(rows), width)


def _erase(word: bytes, characters: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Write spaces over the cells that hold just this word, and list them."""
    cells = np.flatnonzero(lengths == len(word))
    for offset, letter in enumerate(word):
        cells = cells.compress(characters[starts[cells] + offset] == letter)
    for offset in range(len(word)):
        characters[starts[cells] + offset] = ord(" ")
    return cells


def _json_numbers(array: str | bytearray, parser: Any) -> np.ndarray:
    return np.frombuffer(parser.parse(array).as_buffer(of_type="d"))
