"""Arrays as users give them, read into the entries of one arithmetic."""

import math
import numbers
import operator
import sys
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from typing import Any, Literal

import numpy as np

from workbench.arguments import whole_number
from workbench.arithmetic.protocol import Indices, Matrix, each, mapped
from workbench.errors import InputError

MAX_ROWS = 20_000
MAX_EXACT_ROWS = 2_000
MAX_DIGITS = 10_000
MAX_DIGITS_IN_ALL = 10**9
MAX_DECIMAL_EXPONENT = 10_000


@dataclass(frozen=True)
class Mode:
    """How to compute. Unknown entries are NaN among floats, and None among fractions and formulas."""

    kind: Literal["float", "rational", "symbolic"]
    digits: int | None = None
    tolerance: float | None = None
    formulas: frozenset[Any] = frozenset()

    @property
    def name(self) -> str:
        return "float" if self.kind == "float" else "digits" if self.digits else "exact"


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
    raw = [_as_array(array) for array in arrays]
    kinds = set().union(*map(_kinds, raw))
    if digits is None and exact is None and "mpmath" in kinds:
        digits = sys.modules["mpmath"].mp.dps
    _check_options(digits, exact, tolerance, max(array.size for array in raw))
    if exact is None:
        # Integers are exact unless floats keep them company; setting a tolerance asks for floats.
        exact = digits is not None or (tolerance is None and ("exact" in kinds or "float" not in kinds))
    limit = MAX_EXACT_ROWS if exact else MAX_ROWS
    if max(array.size for array in raw) > limit**2:
        remedy = "use floating point" if exact else "use factor_completion on a sparse matrix"
        raise InputError(f"the matrix has more than {limit} rows; {remedy}")
    if not exact:
        return Mode("float", tolerance=tolerance), [_floats(array) for array in raw]
    from flint import fmpq

    def convert(value: Any) -> Any:
        return fmpq(*value.as_integer_ratio()) if type(value) in (Fraction, int) else _exact(value, fmpq)

    entries = [_converted(array, convert) for array in raw]
    if all(set(map(type, array.flat)) <= {fmpq, type(None)} for array in entries):
        return Mode("rational", digits), entries
    import sympy

    entries = [
        each(lambda x: sympy.Rational(int(x.p), int(x.q)) if type(x) is fmpq else x, a) for a in entries
    ]
    formulas = frozenset(entry for array in entries for entry in array.flat if entry is not None)
    if digits is not None and any(formula.free_symbols for formula in formulas):
        raise InputError("digits need numbers, but the entries contain symbols")
    return Mode("symbolic", digits, formulas=formulas), entries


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
        unknown = np.isnan(entries)
        return np.logical_not(unknown, out=unknown)
    return np.fromiter(map(operator.is_not, entries.flat, repeat(None)), bool, entries.size).reshape(
        entries.shape
    )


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


def _as_array(values: Any) -> Matrix:
    if hasattr(values, "tocoo"):
        from workbench.matrices.input.sparse import to_dense

        return to_dense(values)
    if hasattr(values, "to_numpy"):
        values = values.to_numpy()
    if isinstance(values, np.ndarray):
        if values.dtype.kind not in "fiuOU":
            raise InputError(f"entries must be real numbers, not of type {values.dtype}")
        if hasattr(values, "mask"):
            return np.where(values.mask, np.array(np.nan if values.dtype.kind == "f" else None), values.data)
        return np.asarray(values)
    try:
        return np.array(values.tolist() if hasattr(values, "tolist") else values, dtype=object)
    except ValueError as error:
        raise InputError("the rows of the matrix differ in length") from error


def _kinds(array: Matrix) -> set[str]:
    if array.dtype != object:
        return {"f": {"float"}, "U": {"exact"}}.get(array.dtype.kind, set())
    kinds = set()
    for kind in set(map(type, array.flat)):
        if issubclass(kind, list | tuple | np.ndarray):
            raise InputError("the rows of the matrix differ in length")
        if issubclass(kind, float | np.floating):
            if any(type(value) is kind and value == value for value in array.flat):
                kinds.add("float")
        elif kind.__name__ == "mpf":
            kinds.add("mpmath")
        elif not issubclass(kind, int | np.integer | type(None)) and kind.__name__ != "NAType":
            kinds.add("exact")
    return kinds


def _converted(array: Matrix, convert: Any) -> Matrix:
    """Convert each entry; a refusal says which entry it is."""
    array = array.astype(str if array.dtype == np.float32 else array.dtype).astype(object)
    try:
        result, known = np.full(array.shape, None), is_known(array)
        plain = all(issubclass(kind, numbers.Real) for kind in set(map(type, array[known].tolist())))
        result[known] = (mapped if plain else each)(convert, array[known])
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
    if set(map(type, array.flat)) <= {float, np.float64, type(None)}:
        return array.astype(float)
    return _converted(array, _float).astype(float)


def _float(value: Any) -> float:
    number = value if isinstance(value, float) else _exact(value, Fraction)
    try:
        return math.nan if number is None else float(number)
    except (OverflowError, TypeError) as error:
        raise InputError("floating point holds only numbers up to 1e308, and no symbols") from error


def _exact(value: Any, fraction: Any) -> Any:
    """A `fraction`, a SymPy formula, or None for unknown."""
    if value is None:
        return None
    if getattr(value, "is_Rational", False):  # SymPy's, for which the general test is slow
        return fraction(value.p, value.q)
    if isinstance(value, numbers.Rational):
        return fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, float | np.floating | Decimal):
        decimal = Decimal(str(value))
        if decimal.is_infinite() or abs(decimal.adjusted()) > MAX_DECIMAL_EXPONENT:
            raise InputError(f"{value} is infinite or out of range")
        return None if decimal.is_nan() else fraction(*decimal.as_integer_ratio())
    return _formula(value, fraction)


def _formula(value: Any, fraction: Any) -> Any:
    kind = type(value).__name__
    if kind in ("fmpq", "fmpz"):
        return fraction(int(value.numerator), int(value.denominator))
    if kind in ("NAType", "NaN") or (kind == "mpf" and value != value):
        return None
    if isinstance(value, str) and value.strip().lower() in ("", "na", "nan"):
        return None
    import sympy

    from workbench.formulas import exact

    formula = exact(value, free=True)
    if formula.is_Rational:
        return fraction(formula.p, formula.q)
    if formula.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I) or formula.is_real is False:
        raise InputError(f"{value} is infinite or not real")
    return formula
