"""Why a solver found no answer."""

from dataclasses import dataclass
from enum import Enum, auto


class Cause(Enum):
    """From the least to the most informative."""

    DOES_NOT_APPLY = auto()  # The kernel or the set is not of the kind that the solver is for.
    NOT_FOUND = auto()  # It is of that kind, but nothing that was tried fits.
    TOO_LARGE = auto()  # The budget of work was spent.
    NOT_CONFIRMED = auto()  # Something was found, and the checker did not accept it.
    OUT_OF_TIME = auto()


@dataclass(frozen=True)
class Obstacle:
    """A `cause` for programs to branch on, and a `reason` for people to read."""

    cause: Cause
    reason: str

    def __str__(self) -> str:
        return self.reason
