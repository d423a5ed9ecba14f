"""A completed matrix, with what there is to know about it."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.arithmetic.protocol import Matrix

Progress = Callable[[int, int], None] | None  # is told the work done and the work in all


@dataclass(frozen=True)
class Completion:
    """A completed `matrix`, and the mask of the entries that were `known`.

    `method` is "canonical" or "maximum determinant", and `arithmetic` is "exact", "digits" or "float".
    `error` estimates the largest error of a floating-point entry, in units of correlation. `moved` is the
    largest change to a known entry, which is 0 unless the floats given were no covariance. `notes` say what
    moved and where the result falls short, and `assumptions` what was taken to hold of any symbols.

    >>> from workbench.matrices import completion_report
    >>> completion_report([[1, 1, None], [1, 1, 1], [None, 1, 2]]).rank
    2
    """

    matrix: Matrix
    known: Matrix
    method: str
    arithmetic: str
    rank: int
    error: float = 0.0
    notes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    moved: float = 0.0
