"""Why a solver found no answer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, TypeVar

from sympy.polys.polyerrors import BasePolynomialError

from workbench.formulas.quotients import TooLarge

Result = TypeVar("Result")


class Cause(IntEnum):
    """From the least to the most informative."""

    DOES_NOT_APPLY = auto()  # The kernel or the set is not of the kind that the solver is for.
    NOT_FOUND = auto()  # It is of that kind, but nothing that was tried fits.
    NOT_CONFIRMED = auto()  # Something was found, and the checker did not accept it.
    TOO_LARGE = auto()  # The budget of work was spent.
    OUT_OF_TIME = auto()


@dataclass(frozen=True)
class Obstacle:
    """A `cause` for programs to branch on, and a `reason` for people to read."""

    cause: Cause
    reason: str

    def __str__(self) -> str:
        return self.reason


ONLY_NUMBERS = Obstacle(Cause.DOES_NOT_APPLY, "the kernel is known only by its values in floating point")


class Obstructed(ArithmeticError):
    """Raised by a step deep inside a solver that cannot go on. `or_obstacle` turns it into the solver's answer."""

    def __init__(self, reason: str, cause: Cause = Cause.NOT_FOUND) -> None:
        super().__init__(reason, cause)
        self.obstacle = Obstacle(cause, reason)


class NoClosedForm(ArithmeticError):
    """No exact formula was found, or not as many digits as were asked for. Nothing is approximated in their place.

    >>> import workbench as wb
    >>> wb.complete("fractional_brownian", "0:3/5, 2/5:1")(0.2, 0.9)
    Traceback (most recent call last):
    workbench.continuum.obstacles.NoClosedForm: no closed form was found at (1/5, 9/10)...
    """


def or_obstacle(work: Callable[..., Result], *arguments: Any) -> Result | Obstacle:
    """The result of some work, or the obstacle that it met. Any other error is a fault, and is not hidden."""
    try:
        return work(*arguments)
    except Obstructed as obstructed:
        return obstructed.obstacle
    except (TooLarge, RecursionError):
        return Obstacle(Cause.TOO_LARGE, "the formulas grew too large")
    except (NotImplementedError, BasePolynomialError):
        return Obstacle(Cause.DOES_NOT_APPLY, "the formulas are of a kind that SymPy does not handle")


def most_informative(obstacles: Iterable[Obstacle]) -> Obstacle:
    return max(obstacles, key=lambda obstacle: obstacle.cause)
