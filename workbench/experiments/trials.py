"""What the two kinds of study have in common: levels of factors, and checks that name their key."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.kernels import Kernel

Estimators = Mapping[str, Callable[..., Any]]
Levels = dict[str, Any]


class Trial(ABC):
    """One kind of run: simulate data at some levels of the factors, apply a method, measure its errors."""

    measures: tuple[str, ...]
    # The measures whose decay with the number of subjects is fitted.
    errors: tuple[str, ...]

    @abstractmethod
    def factors(self) -> dict[str, list[Any]]:
        """The levels of each factor as they appear in the results, the method last."""

    @abstractmethod
    def check(self) -> None:
        """Refuse what would make every run of some level fail."""

    @abstractmethod
    def measure(self, levels: Levels, seed: int) -> dict[str, float]:
        """The measures of one run at these levels."""


@lru_cache(maxsize=64)
def parsed_kernel(text: str) -> "Kernel":
    from workbench.kernels import kernel

    return kernel(text)


@contextmanager
def under_key(key: str) -> Iterator[None]:
    """Put a key of the study's file before any refusal from the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}", error.witness) from error


def square_result(result: object, size: int) -> np.ndarray:
    """A method's answer as a matrix of floats."""
    matrix = np.asarray(result, dtype=float)
    if matrix.shape != (size, size):
        raise ValueError(f"the method returned the shape {matrix.shape} instead of {(size, size)}")
    if not np.isfinite(matrix).all():
        raise ValueError("the method returned values that are not finite")
    return matrix
