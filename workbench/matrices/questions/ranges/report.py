"""What each method of finding a range hands back."""

from typing import NamedTuple


class Range(NamedTuple):
    """The ends of the range of a correlation and their estimated error, or else the entry's one `forced` value."""

    low: float = -1.0
    high: float = 1.0
    error: float = 0.0
    forced: float | None = None
