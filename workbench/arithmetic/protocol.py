"""What an arithmetic must supply, and conditioning, the one operation built from it."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[Any]
Indices = NDArray[np.intp]


class Indefinite(ArithmeticError):
    """A block is not positive semidefinite: `vector`ᵀ · block · `vector` is `value`, which is negative.

    >>> from workbench.arithmetic import Floating
    >>> try:
    ...     Floating().basis(np.array([[1.0, 2.0], [2.0, 1.0]]))
    ... except Indefinite as failure:
    ...     round(failure.value, 6)
    -1.0
    """

    def __init__(self, vector: Matrix, value: Any) -> None:
        super().__init__("the block is not positive semidefinite")
        self.vector, self.value = vector, value


class Regression(NamedTuple):
    """The best linear prediction of a block's last variables from its first.

    `basis` lists given variables that span all the given ones, `weights` has one row for each of them, and
    `residual` is the Schur complement.

    >>> from workbench.arithmetic import Floating
    >>> Floating().regress(np.array([[4.0, 2.0], [2.0, 3.0]]), given=1)
    Regression(basis=array([0]), weights=array([[0.5]]), residual=array([[2.]]))
    """

    basis: Indices
    weights: Matrix
    residual: Matrix


class Arithmetic(ABC):
    """Linear algebra on covariance matrices, in one kind of number.

    *Entries* are values as they were given. *Numbers* are their working form, held in NumPy arrays so that
    slicing, `+`, `-` and `*` are the same everywhere. Rank is decided on entries, which are free of rounding.

    >>> from workbench.arithmetic import Rational
    >>> exact = Rational()
    >>> exact.export(exact.regress(np.array([[3, 1], [1, 1]], dtype=object), given=1).residual)
    array([[2/3]], dtype=object)
    """

    has_roots = False  # whether `number ** 0.5` is again a number
    gains_from_common_rows = False  # whether two small solves beat a large one; not if fractions lengthen
    gains_from_joined_steps = False  # whether a product costs mostly the preparing of its right factor

    @abstractmethod
    def numbers(self, entries: Matrix) -> Matrix:
        """The working form of some entries."""

    @abstractmethod
    def export(self, numbers: Matrix) -> Matrix:
        """Numbers as users receive them."""

    @abstractmethod
    def nonzero_sizes(self, numbers: Matrix) -> NDArray[np.float64]:
        """Rough magnitudes, for choosing among numbers; positive only where a number is not zero."""

    @abstractmethod
    def solve(self, definite: Matrix, right: Matrix) -> Matrix:
        """`definite`⁻¹ · `right`, for a positive definite matrix that may be empty."""

    @abstractmethod
    def basis(self, entries: Matrix) -> Indices:
        """Independent rows that span a symmetric block; raises `Indefinite` unless it is a covariance."""

    def surely_definite(self, numbers: Matrix) -> bool:
        """True only if a computed block is positive definite beyond doubt."""
        return False

    def zeros(self, *shape: int) -> Matrix:
        return np.full(shape, self.numbers(np.zeros(1, dtype=object))[0])

    def multiply(self, left: Matrix, right: Matrix) -> Matrix:
        return left @ right if len(right) else self.zeros(len(left), right.shape[1])

    def regress(self, entries: Matrix, given: int, definite: bool = False) -> Regression:
        """Condition a block on its first `given` variables; `definite` vouches that they are independent."""
        basis = np.arange(given) if definite else self.basis(entries[:given, :given])
        return self.regress_on(self.numbers(entries), basis, np.arange(given, len(entries)))

    def regress_on(self, numbers: Matrix, basis: Indices, targets: Indices) -> Regression:
        """Condition the variables `targets` on the independent variables `basis`."""
        rows = numbers[basis]
        cross = rows.take(targets, axis=1)
        weights = self.solve(rows.take(basis, axis=1), cross)
        explained = self.multiply(weights.T, cross).T
        return Regression(basis, weights, numbers[targets].take(targets, axis=1) - explained)

    def whitener(self, definite: Matrix) -> Matrix:
        """The inverse of the Cholesky factor, in an arithmetic that has roots."""
        if len(definite) <= 1:
            return definite**-0.5
        half, result = len(definite) // 2, self.zeros(*definite.shape)
        fit = self.regress_on(definite, np.arange(half), np.arange(half, len(definite)))
        result[:half, :half] = self.whitener(definite[:half, :half])
        result[half:, half:] = self.whitener(fit.residual)
        result[half:, :half] = -self.multiply(result[half:, half:], fit.weights.T)
        return result


def mapped(function: Any, array: Matrix) -> Matrix:
    """An array of objects: the function of each entry."""
    return np.fromiter(map(function, array.ravel().tolist()), object, array.size).reshape(array.shape)


def each(function: Any, array: Matrix) -> Matrix:
    """`mapped` for a costly function, which is called once for each object however often it appears."""
    items = array.ravel().tolist()
    distinct = dict(zip(map(id, items), items, strict=True))
    results = {identity: function(item) for identity, item in distinct.items()}
    return np.fromiter(map(results.__getitem__, map(id, items)), object, len(items)).reshape(array.shape)
