"""Which of two readings of the same times a file bears out.

Times tend to be listed in order, and to lie close together. A reading under which they do is preferred, and the
usual reading needs less of this evidence than an unusual one. If neither wins, the caller refuses the file.
"""

from dataclasses import dataclass

import numpy as np

# A reading is far more compact than another if it spans less than this share of the other's span.
_FAR_SHORTER = 1 / 5
# Shuffled times step back about equally often under any reading; this share of the steps is clearly fewer.
_CLEARLY_FEWER = 0.7
# Running past midnight or New Year may lengthen the span by this factor, as 8:00, 20:00, 4:00 does.
_TURN_LENGTHENS = 1.5


@dataclass(frozen=True)
class Candidate:
    """Times under one reading, one for each cell that is not missing, in the order of the file."""

    times: np.ndarray
    usual: bool

    @property
    def steps_back(self) -> int:
        """How often a time is earlier than the one before it."""
        return int((np.diff(self.times) < 0).sum())

    def beats(self, other: "Candidate") -> bool:
        """Whether the file bears out this reading rather than the other."""
        span, other_span = np.ptp(self.times), np.ptp(other.times)
        more_orderly = 2 * self.steps_back < other.steps_back
        less_orderly = 2 * other.steps_back < self.steps_back
        if self.usual:
            far_longer = other_span < _FAR_SHORTER * span
            return more_orderly or not (far_longer or (less_orderly and other_span < span))
        if not other.usual:
            return more_orderly and _FAR_SHORTER * span < other_span
        # Against the usual reading it takes both kinds of evidence, one of them strong.
        if span < _FAR_SHORTER * other_span:
            return self.steps_back < _CLEARLY_FEWER * other.steps_back
        return more_orderly and span < other_span


def wrapped(times: np.ndarray, period: float) -> np.ndarray:
    """Times on a circle, cut at their widest gap instead of at zero."""
    distinct = np.unique(times)
    if len(distinct) < 2:
        return times
    return np.where(times <= distinct[np.argmax(np.diff(distinct))], times + period, times)


def past_the_turn(times: np.ndarray, period: float) -> np.ndarray | None:
    """Times of a day or a year, carried on into the next if their order shows that they do (23:00, 1:00)."""
    carried_on = np.where(times < times[0], times + period, times)
    if len(times) > 2 and (np.diff(carried_on) > 0).all() and times[-1] < times[0]:
        return carried_on if np.ptp(carried_on) <= _TURN_LENGTHENS * np.ptp(times) else None
    turned = Candidate(wrapped(times, period), usual=False)
    return turned.times if turned.beats(Candidate(times, usual=True)) else None
