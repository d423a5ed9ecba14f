"""The kernel object: one formula, evaluated exactly, to any number of digits, or on arrays."""

from collections.abc import Callable, Iterable
from typing import Any

import flint
import mpmath
import numpy as np
import sympy
from numpy.typing import ArrayLike, NDArray

from workbench.arguments import whole_number
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.branches import substitute, value_at
from workbench.formulas.closed_forms import continuous_extension
from workbench.formulas.constants import spelled_out
from workbench.formulas.evaluation import FLOATS, RATIONALS, compiled, enclose, to_digits
from workbench.formulas.parsing import exact
from workbench.formulas.printing import latex, readable
from workbench.formulas.vocabulary import check_vocabulary, in_vocabulary, s, t
from workbench.kernels.reading import function_of_time, read_kernel

MAX_DIGITS = 10_000
_CACHED_ENTRIES = 2**16  # the temporaries of a strip this large stay in the processor's cache


class Kernel:
    """A symmetric function of s and t, given by a formula that may have parameters.

    >>> import workbench as wb
    >>> k = wb.kernel("min(s,t)") + 2 * wb.kernel("s*t")
    >>> k("1/5", 0.9)
    14/25
    >>> k(np.array([0.5, 1.0]), 1.0)
    array([1.5, 3. ])
    """

    def __init__(
        self, expression: sympy.Expr, assumptions: Assumptions | None = None, notes: tuple[str, ...] = ()
    ) -> None:
        """`notes` are sentences on how the formula was read from what the user gave."""
        self.notes = notes
        self._expression = expression
        self.assumptions = assumptions or Assumptions()

    @property
    def expression(self) -> sympy.Expr:
        """The formula, in the real SymPy symbols s and t."""
        return self._expression

    @property
    def parameters(self) -> tuple[sympy.Symbol, ...]:
        """The symbols other than s and t."""
        return self.assumptions.symbols

    @property
    def depends_on_time(self) -> bool:
        """Whether the formula holds s or t."""
        return bool(self._expression.has(s, t))

    @property
    def timeless_note(self) -> str | None:
        """A warning if the formula holds parameters but no time, as when a lag was declared as a parameter."""
        names = sorted(map(str, self._expression.free_symbols))
        if self.depends_on_time or not names:
            return None
        return (
            f"the formula holds neither s nor t, only the declared {', '.join(names)}, so it is a constant; "
            "for a lag, write abs(s-t), or h or r without declaring it"
        )

    def __call__(self, first: Any, second: Any) -> Any:
        """A float array at arrays, an mpmath number at mpmath numbers, and otherwise the exact value."""
        if any(isinstance(point, np.ndarray | list | tuple) for point in (first, second)):
            return self._floats(float_points(first), float_points(second))
        if any(isinstance(point, mpmath.mpf) for point in (first, second)):
            return self.evalf(first, second, mpmath.mp.dps)
        return self._exact(self._point(first), self._point(second))

    def evalf(self, first: Any, second: Any, digits: int = 15) -> mpmath.mpf:
        """The value as an mpmath number with `digits` certain significant digits.

        >>> import workbench as wb
        >>> mpmath.nstr(wb.kernel("exponential").evalf(0, 1, digits=30), 30)
        '0.367879441171442321595523770161'
        """
        digits = whole_number(digits, "digits", 1, MAX_DIGITS)
        value = self._exact(self._point(first), self._point(second))
        require_numbers(value)
        return to_digits(value, digits)

    def float_matrix(self, rows: ArrayLike, columns: ArrayLike | None = None) -> NDArray[np.float64]:
        """The values at all pairs, in floating point.

        >>> import workbench as wb
        >>> wb.kernel("brownian").float_matrix([1, 2]).tolist()
        [[1.0, 1.0], [1.0, 2.0]]
        """
        down = float_points(rows)
        across = down if columns is None else float_points(columns)
        if down.ndim != 1 or across.ndim != 1:
            raise InputError("the rows and the columns must each be a list of times")
        matrix, height = np.empty((len(down), len(across))), max(_CACHED_ENTRIES // max(len(across), 1), 1)
        for top in range(0, len(down), height):
            matrix[top : top + height] = self._floats(down[top : top + height, None], across[None, :])
        return matrix

    def exact_matrix(self, rows: Iterable[Any], columns: Iterable[Any] | None = None) -> NDArray[np.object_]:
        """The values at all pairs, as SymPy numbers.

        >>> import workbench as wb
        >>> wb.kernel("brownian").exact_matrix(["1/3", 0.5]).tolist()
        [[1/3, 1/3], [1/3, 1/2]]
        """
        return self._table(rows, columns, lambda point: point, lambda x, y: self._exact(x, y))

    def ball_matrix(self, rows: Iterable[Any], columns: Iterable[Any] | None = None) -> flint.arb_mat:
        """Rigorous enclosures of the values at all pairs, at Arb's current precision.

        >>> import workbench as wb
        >>> wb.kernel("brownian").ball_matrix([1, 2]).det()
        1.00000000000000
        """
        require_numbers(self._expression)
        return flint.arb_mat(
            self._table(rows, columns, lambda point: (point, enclose(point)), self._ball).tolist()
        )

    def subs(self, **values: Any) -> "Kernel":
        """The kernel with values for some parameters.

        >>> import workbench as wb
        >>> wb.kernel("exp(-θ*abs(s-t))", assume="θ > 0").subs(θ=2)
        Kernel('exp(-2*abs(s - t))')
        """
        chosen = self._parameter_values(values)
        known = self.assumptions.given(chosen)
        return Kernel(continuous_extension(in_vocabulary(substitute(self.expression, chosen)), known), known)

    def rescale(self, factor: Any, assume: Assume = None) -> "Kernel":
        """The covariance of f(t) X(t), for a formula f in t.

        >>> import workbench as wb
        >>> wb.kernel("brownian").rescale("1 + t")
        Kernel('(s + 1)*(t + 1)*min(s, t)')
        """
        (at_s, at_t), known = function_of_time(factor, self.assumptions & Assumptions.read(assume))
        return Kernel(at_s * at_t * self.expression, known)

    def time_change(self, clock: Any, assume: Assume = None) -> "Kernel":
        """The covariance of X(g(t)), for a formula g in t.

        >>> import workbench as wb
        >>> wb.kernel("brownian").time_change("t^2")
        Kernel('min(s^2, t^2)')
        """
        (at_s, at_t), known = function_of_time(clock, self.assumptions & Assumptions.read(assume))
        return Kernel(substitute(self.expression, {s: at_s, t: at_t}), known)

    def __add__(self, other: Any) -> "Kernel":
        return self._combine(other, sympy.Add)

    def __mul__(self, other: Any) -> "Kernel":
        return self._combine(other, sympy.Mul)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> "Kernel":
        return self._combine(other, lambda mine, theirs: mine - theirs)

    def __truediv__(self, number: Any) -> "Kernel":
        return self * (1 / exact(number, self.parameters))

    def __repr__(self) -> str:
        assume = f", assume={str(self.assumptions)!r}" if self.parameters else ""
        return f"Kernel({readable(self._expression)!r}{assume})"

    def __str__(self) -> str:
        return readable(self._expression)

    def latex(self) -> str:
        """The formula in LaTeX."""
        return latex(self._expression)

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self.latex()}$"

    def _combine(self, other: Any, operation: Callable[..., sympy.Expr]) -> "Kernel":
        if not isinstance(other, Kernel):
            reading = read_kernel(other, self.assumptions)
            if reading.is_numerical:
                raise InputError("a sum or an integral with no closed form must go through wb.kernel first")
            other = Kernel(*reading)
        known = self.assumptions & other.assumptions
        return Kernel(
            operation(self.expression, known.adopt(other.expression)), known, self.notes + other.notes
        )

    def _parameter_values(self, values: dict[str, Any]) -> dict[sympy.Symbol, sympy.Expr]:
        names = {symbol.name: symbol for symbol in self.parameters}
        if unknown := sorted(set(values) - set(names)):
            raise InputError(
                f"the kernel has no parameter {unknown[0]}; it has: {', '.join(names) or 'none'}"
            )
        return {names[name]: exact(value) for name, value in values.items()}

    def _point(self, point: Any) -> sympy.Expr:
        value = self.assumptions.adopt(exact(point, (s, t, *self.parameters)))
        if not value.is_Rational:
            check_vocabulary(value)
        return value

    def _exact(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        """The exact value at one pair of times. A subclass may override this and the other three routes."""
        if x.is_Rational and y.is_Rational and not self.parameters:
            try:
                value = compiled(self._expression, RATIONALS)(
                    {s: flint.fmpq(x.p, x.q), t: flint.fmpq(y.p, y.q)}
                )
                return sympy.Rational(int(value.p), int(value.q))
            except ArithmeticError:
                pass
        value = value_at(self._expression, {s: x, t: y}, self.assumptions.sign)
        if not isinstance(value, sympy.Piecewise) and value.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            return self._where_undefined(x, y)
        return spelled_out(value)

    def _ball(self, x: tuple[sympy.Expr, flint.arb], y: tuple[sympy.Expr, flint.arb]) -> flint.arb:
        """An enclosure of the value at two times, each given exactly and as a ball."""
        ball = enclose(self._expression, {s: x[1], t: y[1]})
        # A ball cannot tell that two points coincide, which a jump or a root may depend on.
        return ball if ball.is_finite() else enclose(self._exact(x[0], y[0]))

    def _float_formula(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
        """The formula in floating point; not finite where that fails."""
        function = compiled(self._expression, FLOATS)
        try:
            with np.errstate(over="raise"):
                return np.asarray(function({s: x, t: y}), dtype=float)
        except FloatingPointError:
            # Dividing by an overflow would pass for a true zero.
            return np.asarray(function({s: x.astype(np.longdouble), t: y.astype(np.longdouble)}), dtype=float)

    def _where_undefined(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        raise InputError(f"the kernel has no finite real value at ({x}, {y})", witness={"point": (x, y)})

    def _floats(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
        """The values at arrays of times, all finite."""
        require_numbers(self._expression)
        x_full, y_full = np.broadcast_arrays(x, y)
        with np.errstate(all="ignore"):
            values = self._float_formula(x, y)
        if values.shape != x_full.shape or values is x or values is y:
            values = np.broadcast_to(values, x_full.shape).copy()
        if not np.isfinite(values).all():
            # The exact route finds a value that rounding lost, or else names the cause.
            for index in map(tuple, np.argwhere(~np.isfinite(values))):
                values[index] = float(self.evalf(float(x_full[index]), float(y_full[index]), 17))
                if not np.isfinite(values[index]):
                    raise InputError(
                        f"the value at ({x_full[index]}, {y_full[index]}) is too large for a float"
                    )
        return values

    def _table(
        self,
        rows: Iterable[Any],
        columns: Iterable[Any] | None,
        prepare: Callable[..., Any],
        entry: Callable[..., Any],
    ) -> NDArray[np.object_]:
        down = [prepare(self._point(point)) for point in rows]
        across = down if columns is None else [prepare(self._point(point)) for point in columns]
        table = np.empty((len(down), len(across)), dtype=object)
        for i, x in enumerate(down):
            for j, y in enumerate(across):
                table[i, j] = entry(x, y)
        return table


def require_numbers(expression: sympy.Expr) -> None:
    """Refuse a formula that still has parameters."""
    if free := sorted(map(str, expression.free_symbols - {s, t})):
        raise InputError(f"a numerical value needs values for the parameters, as in .subs({free[0]}=1)")


def float_points(points: Any) -> NDArray[np.float64]:
    """Times, given as numbers or text, as finite floats."""
    array = np.asarray(points)
    if array.dtype.kind in "UO":
        array = np.vectorize(lambda point: float(exact(point)), otypes=[float])(array)
    if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
        raise InputError("times must be finite real numbers")
    return array.astype(float, copy=False)
