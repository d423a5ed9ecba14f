"""Kernels that have floating-point values only: Python functions, and sums and integrals with no closed form."""

import functools
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import sympy
from numpy.typing import ArrayLike, NDArray

from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.branches import substitute
from workbench.formulas.printing import latex, prose_to_latex, readable
from workbench.formulas.vocabulary import s, t
from workbench.kernels.core import Kernel, float_points, require_numbers
from workbench.kernels.quadrature import numerical_value
from workbench.kernels.reading import Reading, completed, function_of_time, read_kernel

Floats = NDArray[np.float64]
_ASYMMETRY_ALLOWED = 1e-5  # of the largest entry: above single precision and the error of quadrature


class NumericalKernel(Kernel):
    """A kernel with no formula that can be checked. Nothing is proved about it; it gets numerical evidence.

    >>> import workbench as wb
    >>> k = wb.kernel(lambda s, t: min(s, t))
    >>> k(0.25, "1/2"), (2 * k).float_matrix([1, 2]).tolist()
    (0.25, [[2.0, 2.0], [2.0, 4.0]])
    """

    def __init__(self, values: Callable[[Floats, Floats], Floats], description: str) -> None:
        """`values` takes two arrays of times of one shape."""
        super().__init__(sympy.nan)
        self._values, self.description = values, description

    @classmethod
    def of_function(cls, function: Callable[[float, float], Any]) -> "NumericalKernel":
        """The kernel of a Python function, which is called with one pair of floats at a time."""
        name = getattr(function, "__name__", type(function).__name__)
        return cls(functools.partial(_pair_by_pair, function), f"the Python function {name}")

    @property
    def expression(self) -> NoReturn:
        raise self._not_exact()

    def _not_exact(self) -> InputError:
        return InputError(f"{self.description:.80} has only floating-point values, and no exact formula")

    @property
    def depends_on_time(self) -> bool:
        return True

    def __call__(self, first: Any, second: Any) -> Any:
        """A float, or an array of them at arrays."""
        values = self._floats(float_points(first), float_points(second))
        return values if values.ndim else float(values)

    def float_matrix(self, rows: ArrayLike, columns: ArrayLike | None = None) -> Floats:
        matrix = super().float_matrix(rows, columns)
        if columns is None and matrix.size:
            gaps = np.abs(matrix - matrix.T)
            if gaps.max() > _ASYMMETRY_ALLOWED * np.abs(matrix).max():
                x, y = float_points(rows)[list(np.unravel_index(gaps.argmax(), gaps.shape))]
                raise InputError(
                    f"{self.description:.80} is not symmetric: K({x}, {y}) ≠ K({y}, {x})",
                    witness={"point": (x, y)},
                )
        return matrix

    def rescale(self, factor: Any, assume: Assume = None) -> Kernel:
        (at_s, at_t), known = function_of_time(factor, Assumptions.read(assume))
        return self * Kernel(at_s * at_t, known)

    def time_change(self, clock: Any, assume: Assume = None) -> Kernel:
        (at_s, _), known = function_of_time(clock, Assumptions.read(assume))
        values = functools.partial(_on_clock, self, Kernel(at_s, known))
        return NumericalKernel(values, f"{self.description} on the clock {readable(at_s)}")

    def __add__(self, other: Any) -> Kernel:
        return _combined(operator.add, "+", self, other)

    def __mul__(self, other: Any) -> Kernel:
        return _combined(operator.mul, "*", self, other)

    def __sub__(self, other: Any) -> Kernel:
        return _combined(operator.sub, "-", self, other)

    def __radd__(self, other: Any) -> Kernel:
        return _combined(operator.add, "+", other, self)

    def __rmul__(self, other: Any) -> Kernel:
        return _combined(operator.mul, "*", other, self)

    def __rsub__(self, other: Any) -> Kernel:
        return _combined(operator.sub, "-", other, self)

    def __repr__(self) -> str:
        return f"NumericalKernel({self.description!r})"

    def __str__(self) -> str:
        return self.description

    def latex(self) -> str:
        return f"\\text{{{prose_to_latex(self.description)}}}"

    def _exact(self, x: sympy.Expr, y: sympy.Expr) -> NoReturn:
        raise self._not_exact()

    def _ball(self, x: Any, y: Any) -> NoReturn:
        raise self._not_exact()

    def _floats(self, x: Floats, y: Floats) -> Floats:
        x, y = np.broadcast_arrays(x, y)
        values = np.array(np.broadcast_to(self._values(x, y), x.shape), dtype=float)
        if (missing := ~np.isfinite(values)).any():
            point = float(x[missing][0]), float(y[missing][0])
            raise InputError(f"the kernel has no finite real value at {point}", witness={"point": point})
        return values


class QuadratureKernel(NumericalKernel):
    """A formula with a sum or an integral that is done numerically. It may have parameters."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(functools.partial(_by_quadrature, reading.expression), readable(reading.expression))
        self.formula, self.assumptions, self.notes = reading

    def subs(self, **values: Any) -> Kernel:
        chosen = self._parameter_values(values)
        return from_reading(completed(substitute(self.formula, chosen), self.assumptions.given(chosen)))

    def latex(self) -> str:
        return latex(self.formula)


def from_reading(reading: Reading) -> Kernel:
    """The kernel of a formula: exact, unless a sum or an integral is left in it."""
    return QuadratureKernel(reading) if reading.is_numerical else Kernel(*reading)


def _by_quadrature(formula: sympy.Expr, x: Floats, y: Floats) -> Floats:
    require_numbers(formula)
    return numerical_value(formula, {s: x, t: y})


def _pair_by_pair(function: Callable[[float, float], Any], x: Floats, y: Floats) -> Floats:
    values = np.empty(x.size)
    for index, pair in enumerate(zip(x.ravel().tolist(), y.ravel().tolist(), strict=True)):
        try:
            value = function(*pair)
            if np.iscomplexobj(value):
                raise TypeError("the value is complex")
            values[index] = float(value)
        except (ArithmeticError, TypeError, ValueError) as error:
            raise InputError(
                f"the function gives no real number at {pair}: {error}", witness={"point": pair}
            ) from error
    return values.reshape(x.shape)


def _on_clock(kernel: Kernel, clock: Kernel, x: Floats, y: Floats) -> Floats:
    return kernel._floats(clock._floats(x, x), clock._floats(y, y))


def _pointwise(
    operation: Callable[..., Floats], first: Kernel, second: Kernel, x: Floats, y: Floats
) -> Floats:
    return operation(first._floats(x, y), second._floats(x, y))


def _combined(operation: Callable[..., Floats], sign: str, *operands: Any) -> Kernel:
    first, second = (
        x if isinstance(x, Kernel) else from_reading(read_kernel(x, Assumptions())) for x in operands
    )
    if names := [*first.parameters, *second.parameters]:
        raise InputError(
            f"give the parameters values first, as in .subs({names[0]}=1): this kernel is numerical"
        )
    return NumericalKernel(
        functools.partial(_pointwise, operation, first, second), f"({first}) {sign} ({second})"
    )
