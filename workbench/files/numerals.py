"""Numbers as people write them: decimal commas, thousands marks, fractions and words for "missing"."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.files.sheet import UNPARSED, Sheet

MAX_NUMBER_LENGTH = 100_000
MAX_EXPONENT = 9_999

MISSING = frozenset(
    {
        "",
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "#n/a",
        "#na",
        "<na>",
        "nan",
        "-nan",
        "nat",
        "null",
        "none",
        "nil",
        "\\n",
    }
    | {"missing", "unknown", ".", "..", "...", "-", "--", "---", "–", "—", "−", "‒", "―", "––", "…", "?"}
)

_TYPOGRAPHY = str.maketrans(
    "−–—‐‑‒－＋·．，／⁄％\u00a0\u202f\u2009'’０１２３４５６７８９", "-------+..,//%     0123456789"
)
_NUMERIC = re.compile(
    r"[+-]?[.,]?\d+(?:[.,]\d+| \d{3}(?!\d))*+[.]?(?:[eE][+-]?\d+| ?%)?|[+-]?\d+ ?/ ?\d+", re.ASCII
)
_DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?(\d+))?", re.ASCII)
_DECIMAL_CHARACTERS = re.compile(r"[-+.eE0-9\0]*")  # Of these, `float` reads just what `_DECIMAL` matches.
_SHORT_DECIMAL = re.compile(r"(-?\d{1,99})\.(\d{1,99})", re.ASCII)
_FRACTION = re.compile(r"([+-]?\d+) ?/ ?(\d+)", re.ASCII)
# Apart, since a search is ten times faster if the first character is fixed.
_FRACTION_OR_EXPONENT = [re.compile(mark) for mark in (r"/ ?\d", r"e[-+\d]", r"E[-+\d]")]
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?", re.ASCII)
_SEVERAL_POINTS = re.compile(r"\.\d{3}\.\d{3}", re.ASCII)
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)

# Below this many cells, importing the compiled parser costs more than it saves.
BULK = 20_000
_DIGITS_IN_A_DOUBLE = 15


class _Unreadable(Exception):
    """The end of a sentence that begins with a cell."""


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def looks_numeric(text: str) -> bool:
    return bool(_NUMERIC.fullmatch(_plain_characters(text)))


def _plain_characters(text: str) -> str:
    """A number's text in ASCII, with no space after its sign."""
    if not text.isascii() or "'" in text:
        text = text.translate(_TYPOGRAPHY).strip()
    return text[0] + text[2:] if text.startswith(("- ", "+ ")) else text


def is_text(text: str) -> bool:
    """Whether a cell is neither a number nor a way of writing that one is missing."""
    return not (is_missing(text) or looks_numeric(text))


def read_floats(sheet: Sheet) -> np.ndarray:
    """Every cell as the nearest double, NaN where it is missing."""
    return Numerals(sheet).floats()


class Numerals:
    """The filled cells of a sheet as plain decimals, to be read in one way or several."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.positions, self.texts, self.joined = _filled_cells(sheet)

    def floats(self) -> np.ndarray:
        """Every cell as the nearest double, NaN where it is missing."""
        sheet, positions, texts = self.sheet, self.positions, self.texts
        # The compiled parser would read 1_0 as 10.
        bulk = sheet.cells.size >= BULK and "_" not in self.joined
        numbers = _plain_floats(texts) if bulk else _few_plain_floats(texts, self.joined)
        others = np.flatnonzero(~np.isfinite(numbers))
        numbers[others] = _read_each(sheet, positions[others], [texts[k] for k in others.tolist()], _float)
        if sheet.numbers is None:
            values = np.full(sheet.cells.size, math.nan)
        else:
            values = sheet.numbers.flatten()
            values[values == UNPARSED] = math.nan
        values[positions] = numbers
        return values.reshape(sheet.cells.shape)

    def fractions(self) -> np.ndarray:
        """Every cell as exactly the Fraction that it spells, None where it is missing."""
        fractions = _read_each(self.sheet, self.positions, self.texts, _fraction)
        values = np.full(self.sheet.cells.size, None, dtype=object)
        values[self.positions] = np.fromiter(fractions, object, len(fractions))
        return values.reshape(self.sheet.cells.shape)

    def printed_decimals(self, values: np.ndarray) -> int | None:
        """The most decimal places that any cell shows; None if there are fractions, exponents or over 15."""
        texts = set(self.texts)
        if not _DECIMAL_CHARACTERS.fullmatch(joined := "\0".join(texts)) or ".." in joined:
            texts = {text for text in texts if not is_missing(text)}  # Some words for "missing" have points.
        count = max([len(text.partition(".")[2]) for text in texts], default=0)
        if count > _DIGITS_IN_A_DOUBLE or any(mark.search(joined) for mark in _FRACTION_OR_EXPONENT):
            return None
        # Numbers that were parsed in bulk may have more.
        while self.sheet.numbers is not None and not np.array_equal(
            values.round(count), values, equal_nan=True
        ):
            if (count := count + 1) > _DIGITS_IN_A_DOUBLE:
                return None
        return count


def shows_decimal_mark(text: str) -> bool:
    """Whether a cell can be read with only one decimal mark, as 0.5 can and 1.020 cannot."""
    return _decimal_mark(_plain_characters(text)) in (".", ",")


def refuse_thousands_points(sheet: Sheet, values: np.ndarray) -> None:
    """Refuse 1.020 among numbers such as 950, where no cell shows that a point is a decimal mark."""
    if sheet.separator is None or sheet.numbers is not None or any(map(shows_decimal_mark, sheet.cells.flat)):
        return
    pointed = np.array([bool(_TWO_READINGS.fullmatch(text)) for text in sheet.cells.flat])
    sizes = abs(values.ravel())
    whole = sizes[~pointed & (sizes % 1 == 0)]
    if pointed.any() and len(whole) and 10 * sizes[pointed].min() < whole.max() < 1000:
        raise InputError(
            f"{sheet.describe(int(np.argmax(pointed)))} may hold a decimal mark or a thousands mark, and no other"
            " cell tells which; write the numbers with no thousands marks, or all with their decimals"
        )


def _filled_cells(sheet: Sheet) -> tuple[np.ndarray, list[str], str]:
    """The positions of the cells that hold any text, those texts as plain decimals, and all as they stood."""
    if sheet.numbers is None:
        positions, texts = np.arange(sheet.cells.size), sheet.cells.ravel().tolist()
    else:
        positions = np.flatnonzero(sheet.numbers == UNPARSED)
        texts = sheet.cells[np.unravel_index(positions, sheet.cells.shape)].tolist()
    if not all(texts):
        positions, texts = positions[np.fromiter(texts, bool, len(texts))], list(filter(None, texts))
    joined = "\0".join(texts)

    def describe(k: int) -> str:
        return sheet.describe(positions[k])

    percentages = []
    if "%" in joined or "％" in joined:
        percentages = [k for k, text in enumerate(texts) if text[-1] in "%％" and looks_numeric(text)]
        for k in percentages:
            texts[k] = _plain_characters(texts[k]).rstrip("% ")
        joined = "\0".join(texts)
    if "," in joined or "，" in joined or _SEVERAL_POINTS.search(joined):
        texts = _with_decimal_points(texts, joined, describe)
    if percentages:
        texts = _as_shares(texts, percentages, describe)
        if (note := "percentages were read as shares, so 75% is 0.75") not in sheet.notes:
            sheet.notes.append(note)
    return positions, texts, joined


def _as_shares(texts: list[str], percentages: list[int], describe: Callable[[int], str]) -> list[str]:
    """The texts with those at the given places divided by 100, digit for digit."""
    shares = list(texts)
    for k in percentages:
        if _DECIMAL.fullmatch(text := texts[k].replace(" ", "")):
            shares[k] = format(Decimal(f"{text}e-2"), "f")
    for k in sorted(set(range(len(texts))) - set(percentages)):
        if _DECIMAL.fullmatch(text := _plain_characters(texts[k])) and abs(float(text)) > 1:
            raise InputError(f"{describe(k)} has no % sign, though other cells do; write all or none with it")
    return shares


def _read_each(
    sheet: Sheet, positions: np.ndarray, texts: list[str], read: Callable[[str], Any]
) -> list[Any]:
    """Read each distinct text once, and name the cell of the first that cannot be read."""
    known: dict[str, Any] = dict.fromkeys(texts)
    for text in known:
        try:
            known[text] = read(text)
        except _Unreadable as error:
            raise InputError(f"{sheet.describe(positions[texts.index(text)])} {error}") from None
    return list(map(known.__getitem__, texts))


def _plain_floats(texts: list[str]) -> np.ndarray:
    """Correctly rounded doubles, and NaN for whatever is not plain decimal text."""
    return np.fromiter(_float_list_validator().validate_python(texts), dtype=float, count=len(texts))


def _few_plain_floats(texts: list[str], joined: str) -> np.ndarray:
    """`_plain_floats` without the compiled parser: all NaN unless every text is a plain decimal."""
    if _DECIMAL_CHARACTERS.fullmatch(joined):
        with suppress(ValueError):
            return np.fromiter(map(float, texts), dtype=float, count=len(texts))
    return np.full(len(texts), math.nan)


@cache
def _float_list_validator() -> Any:
    from pydantic_core import SchemaValidator
    from pydantic_core import core_schema as schema

    number = schema.with_default_schema(schema.float_schema(), default=math.nan, on_error="default")
    return SchemaValidator(schema.list_schema(number))


def _float(text: str) -> float:
    if _DECIMAL.fullmatch(text):
        value = float(text)
    elif (exact := _fraction(text)) is None:
        return math.nan
    else:
        value = float(exact) if abs(exact) < 2**1023 else math.inf
    if math.isinf(value):
        raise _Unreadable("is too large for floating point")
    return value


def _fraction(text: str) -> Fraction | None:
    if short := _SHORT_DECIMAL.fullmatch(text):  # The usual cell, read in half the time.
        whole, decimals = short.groups()
        return Fraction(int(whole + decimals), 10 ** len(decimals))
    if is_missing(text):
        return None
    if len(text) > MAX_NUMBER_LENGTH:
        raise _Unreadable(f"is longer than {MAX_NUMBER_LENGTH:,} characters, which is the limit")
    text = _plain_characters(text)
    if " " in text and (grouped := _GROUPED.fullmatch(text)) and grouped[1] == " ":
        text = text.replace(" ", "")
    # Through Decimal, because int() refuses text of more than a few thousand digits.
    if decimal := _DECIMAL.fullmatch(text):
        if decimal[1] and Decimal(decimal[1]) > MAX_EXPONENT:
            raise _Unreadable(f"has an exponent beyond {MAX_EXPONENT:,}, which is the limit")
        return Fraction(Decimal(text))
    if fraction := _FRACTION.fullmatch(text):
        numerator, denominator = (int(Decimal(part)) for part in fraction.groups())
        if not denominator:
            raise _Unreadable("divides by zero")
        return Fraction(numerator, denominator)
    raise _Unreadable(_why_not_a_number(text))


def _why_not_a_number(text: str) -> str:
    if text.lstrip("+-").lower() in ("inf", "infinity", "∞"):
        return "is infinite; every value must be a finite number"
    if text.startswith("#"):
        return "is a spreadsheet error, not a number"
    if re.fullmatch(r"\([\d., ]+\)|[\d., ]+-", text):
        return "is not a number; write a negative one with a leading minus sign"
    return "is not a number (leave a missing value blank, or write NA)"


def _with_decimal_points(texts: list[str], joined: str, describe: Callable[[int], str]) -> list[str]:
    """Texts of which some hold commas or several points, with points for decimal commas and without thousands marks."""
    # With only commas, one to a cell, a single cell that shows them to be decimal settles them all.
    only_commas = joined.isascii() and "." not in joined and not re.search(r",\d*+,", joined)
    if only_commas and any(_decimal_mark(text) == "," for text in texts):
        return joined.replace(",", ".").split("\0")
    texts = [text if is_missing(text) else _plain_characters(text) for text in texts]
    marks = [_decimal_mark(text) for text in texts]
    shown = {mark for mark in ".," if mark in marks}
    if "?" in marks and len(shown) != 1:
        doubtful = [k for k, mark in enumerate(marks) if mark == "?"]
        cell = describe(next((k for k in doubtful if "," in texts[k]), doubtful[0]))
        cause = (
            f"the file mixes both ({describe(marks.index(','))})" if shown else "no other cell tells which"
        )
        raise InputError(
            f"{cell} may hold a decimal mark or a thousands mark, and {cause};"
            " write the numbers with decimal points and no thousands marks"
        )
    usual = min(shown, default=".")
    return [_pointed(text, usual if mark == "?" else mark) for text, mark in zip(texts, marks, strict=True)]


def _decimal_mark(text: str) -> str:
    """The decimal mark that a cell shows to be in use; "?" if it reads both ways, "" if it shows none."""
    if ("," not in text and "." not in text) or not looks_numeric(text):
        return ""
    if _TWO_READINGS.fullmatch(text):
        return "?"
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != " ":
        return "," if grouped[1] == "." else "."
    if text.count(",") + text.count(".") > 1:
        return ""
    return "," if "," in text else "."


def _pointed(text: str, mark: str) -> str:
    """A number whose decimal mark is `mark`, with a decimal point and no thousands marks."""
    if mark == ",":
        return text.replace(".", "").replace(",", ".")
    return text.replace(",", "") if mark else text
