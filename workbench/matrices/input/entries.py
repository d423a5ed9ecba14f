"""The one choice of arithmetic, and the entries of arrays converted to it."""

import math
import numbers
import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import repeat
from typing import Any, Literal

import numpy as np

from workbench.arguments import whole_number
from workbench.arithmetic.protocol import Indices, Matrix, each, mapped
from workbench.errors import InputError
from workbench.matrices.input.containers import MAX_ROWS, as_array

MAX_EXACT_ROWS = 2_000
MAX_DIGITS = 10_000
MAX_DIGITS_IN_ALL = 10**9
MAX_DECIMAL_EXPONENT = 10_000

_PLAIN_FRACTIONS = (Fraction, int)
_WORDS_FOR_UNKNOWN = ("", "na", "nan", "n/a", "#n/a", "<na>", "none", "null")


@dataclass(frozen=True)
class Mode:
    """How to compute. Unknown entries are NaN among floats, and None among fractions and formulas."""

    kind: Literal["float", "rational", "symbolic"]
    digits: int | None = None
    tolerance: float | None = None
    formulas: frozenset[Any] = frozenset()

    @property
    def name(self) -> str:
        """What users call the arithmetic: "float", "exact" or "digits"."""
        if self.kind == "float":
            return "float"
        return "digits" if self.digits else "exact"


def read_entries(
    *arrays: Any, digits: int | None = None, exact: bool | None = None, tolerance: float | None = None
) -> tuple[Mode, list[Matrix]]:
    """Choose one arithmetic for all the arrays, and convert them to it. Float arrays are not copied.

    Floats give floats. Integers, fractions, text and SymPy entries are exact, unless `exact` is false or there is
    a `tolerance`. `digits`, or mpmath entries, ask for that many guaranteed digits.

    >>> mode, (entries,) = read_entries([1, "1/3", None])
    >>> mode.name, entries
    ('exact', array([1, 1/3, None], dtype=object))
    """
    raw = [as_array(array) for array in arrays]
    kinds, count = set().union(*map(_kinds, raw)), max(array.size for array in raw)
    if digits is None and exact is None and "mpmath" in kinds:
        digits = sys.modules["mpmath"].mp.dps
    _check_options(digits, exact, tolerance, count)
    if exact is None:
        # Integers are exact unless floats keep them company; setting a tolerance asks for floats.
        exact = digits is not None or (tolerance is None and ("exact" in kinds or "float" not in kinds))
    limit = MAX_EXACT_ROWS if exact else MAX_ROWS
    if count > limit**2:
        remedy = "use floating point" if exact else "use factor_completion on a sparse matrix"
        raise InputError(f"the matrix has more than {limit} rows; {remedy}")
    if exact:
        return _exact_entries(raw, digits)
    return Mode("float", tolerance=tolerance), [_floats(array) for array in raw]


def as_mpmath(entries: Matrix) -> Matrix:
    """Exact entries from `read_entries` as mpmath numbers of the working precision. None stays None.

    >>> as_mpmath(read_entries(["1/4", None])[1][0])
    array([mpf('0.25'), None], dtype=object)
    """
    import mpmath

    def convert(entry: Any) -> Any:
        if hasattr(entry, "q"):
            return mpmath.mpf(int(entry.p)) / int(entry.q)
        if entry is not None and entry.free_symbols:
            raise InputError("digits need numbers, but the entries contain symbols")
        return None if entry is None else mpmath.mpf(entry.evalf(mpmath.mp.dps + 5))

    return each(convert, entries)


def is_known(entries: Matrix) -> Matrix:
    if entries.dtype != object:
        return ~np.isnan(entries)
    flags = map(operator.is_not, entries.ravel().tolist(), repeat(None))
    return np.fromiter(flags, bool, entries.size).reshape(entries.shape)


def read_vector(entries: Matrix, name: str, length: int | None = None) -> Matrix:
    """Check that entries from `read_entries` are a vector with nothing unknown."""
    if entries.ndim != 1 or not len(entries) or length not in (None, len(entries)):
        raise InputError(
            f"{name} must be a list of {length or 'one or more'} numbers, not of shape {entries.shape}"
        )
    if not is_known(entries).all() or (entries.dtype != object and np.isinf(entries).any()):
        raise InputError(f"{name} must not contain unknown or infinite values")
    return entries


def read_rows(rows: Any, size: int, name: str) -> Indices:
    """Row numbers, given as one number or as any collection of them."""
    listed = rows if np.iterable(rows) else [rows]
    return np.array([whole_number(row, f"a row in {name}", 0, size - 1) for row in listed], dtype=np.intp)


def check_tolerance(tolerance: float | None) -> None:
    if tolerance is not None and not (isinstance(tolerance, numbers.Real) and 0 <= tolerance < 1):
        raise InputError(f"the tolerance must be at least 0 and below 1, not {tolerance!r}")


def _check_options(digits: int | None, exact: bool | None, tolerance: float | None, count: int) -> None:
    check_tolerance(tolerance)
    if tolerance is not None and (exact or digits is not None):
        raise InputError("a tolerance belongs to floating point; exact and high-precision ranks need none")
    if digits is not None:
        if exact is not None:
            raise InputError("choose either exact or digits, not both")
        if whole_number(digits, "digits", 1, MAX_DIGITS) * count > MAX_DIGITS_IN_ALL:
            raise InputError(
                f"{count} entries of {digits} digits exceed the limit of {MAX_DIGITS_IN_ALL} digits"
            )


def _types(array: Matrix) -> set[type]:
    return set(map(type, array.ravel().tolist()))


def _kinds(array: Matrix) -> set[str]:
    """Which of "float", "mpmath" and "exact" entries the array holds. Integers and unknowns suit them all."""
    if array.dtype != object:
        return {"f": {"float"}, "U": {"exact"}}.get(array.dtype.kind, set())
    kinds = set()
    for kind in _types(array):
        if kind.__name__ in ("NoneType", "NAType", "MaskedConstant") or issubclass(kind, int | np.integer):
            continue
        if issubclass(kind, list | tuple | np.ndarray):
            raise InputError("the rows of the matrix differ in length")
        if not issubclass(kind, float | np.floating):
            kinds.add("mpmath" if kind.__name__ == "mpf" else "exact")
        elif any(type(value) is kind and not math.isnan(value) for value in array.flat):
            kinds.add("float")
    return kinds


def _exact_entries(arrays: list[Matrix], digits: int | None) -> tuple[Mode, list[Matrix]]:
    """FLINT's fractions if all entries are rational, and otherwise SymPy's formulas."""
    from flint import fmpq

    fraction = cache(fmpq)  # Equal entries become one object, by which repeated blocks are recognised.

    def convert(value: Any) -> Any:
        return (
            fraction(*value.as_integer_ratio())
            if type(value) in _PLAIN_FRACTIONS
            else _exact(value, fraction)
        )

    entries = [_converted(array, convert) for array in arrays]
    if all(_types(array) <= {fmpq, type(None)} for array in entries):
        return Mode("rational", digits), entries
    import sympy

    def as_formula(entry: Any) -> Any:
        return sympy.Rational(int(entry.p), int(entry.q)) if type(entry) is fmpq else entry

    entries = [each(as_formula, array) for array in entries]
    formulas = frozenset(entry for array in entries for entry in array.flat if entry is not None)
    if digits is not None and any(formula.free_symbols for formula in formulas):
        raise InputError("digits need numbers, but the entries contain symbols")
    return Mode("symbolic", digits, formulas=formulas), entries


def _converted(array: Matrix, convert: Callable[[Any], Any]) -> Matrix:
    """Convert each entry; a refusal says which entry it is."""
    if array.dtype == np.float32:  # to its own shortest decimal, not that of the double
        array = array.astype(str)
    array = array.astype(object, copy=False)
    try:
        result, known = np.full(array.shape, None), is_known(array)
        given = array[known]
        cheap = all(issubclass(kind, numbers.Real) for kind in _types(given))
        result[known] = mapped(convert, given) if cheap else each(convert, given)
        return result
    except InputError:
        for place, value in np.ndenumerate(array):
            try:
                convert(value)
            except InputError as error:
                raise InputError(f"entry {place[0] if len(place) == 1 else place}: {error}") from error
        raise


def _floats(array: Matrix) -> Matrix:
    if array.dtype.kind in "fiu":
        return array.astype(float, copy=False)
    if _types(array) <= {float, np.float64, type(None)}:
        return array.astype(float)
    return _converted(array, _float).astype(float)


def _float(value: Any) -> float:
    number = value if isinstance(value, float) else _exact(value, Fraction)
    try:
        return math.nan if number is None else float(number)
    except (OverflowError, TypeError) as error:
        raise InputError("floating point holds only numbers up to 1e308, and no symbols") from error


def _exact(value: Any, fraction: Any) -> Any:
    """A number of the type `fraction`, a SymPy formula, or None for unknown. A float is its shortest decimal."""
    if value is None:
        return None
    if getattr(value, "is_Rational", False):  # SymPy's, for which the general test is slow
        return fraction(value.p, value.q)
    if isinstance(value, numbers.Rational) or type(value).__name__ in ("fmpq", "fmpz"):
        return fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, float | np.floating | Decimal):
        decimal = Decimal(str(value))
        if decimal.is_infinite() or abs(decimal.adjusted()) > MAX_DECIMAL_EXPONENT:
            raise InputError(f"{value} is infinite or out of range")
        return None if decimal.is_nan() else fraction(*decimal.as_integer_ratio())
    return None if _stands_for_unknown(value) else _formula(value, fraction)


def _stands_for_unknown(value: Any) -> bool:
    """Types are told by name, so that pandas, SymPy and mpmath need not be loaded."""
    if isinstance(value, str):
        return value.strip().lower() in _WORDS_FOR_UNKNOWN
    kind = type(value).__name__
    return kind in ("NAType", "NaN", "MaskedConstant") or (kind == "mpf" and value != value)


def _formula(value: Any, fraction: Any) -> Any:
    import sympy

    from workbench.formulas import exact

    formula = exact(value, free=True)
    if formula.is_Rational:
        return fraction(formula.p, formula.q)
    if formula.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I) or formula.is_real is False:
        raise InputError(f"{value} is infinite or not real")
    return formula
