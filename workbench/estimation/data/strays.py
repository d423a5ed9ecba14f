"""Times that stand so far from all others that they must be mistyped."""

import numpy as np

from workbench.estimation.data.arrays import Floats, Mask
from workbench.estimation.data.fragments import Fragments

STRAY_SHARE, FEWEST_TIMES = (
    0.002,
    20,
)  # one time in so many may be stray, and more in this share of a large study
STRAY_GAP = 0.5  # of the range of the others: a time further from them would leave much of the grid empty
# Times that thin out slowly leave long gaps of their own. In an exponential tail, the k-th gap from the end times
# k has the same mean for every k; a stray gap is this many times the mean of the next ones.
TAIL_RATIO, TAIL_GAPS = 10, 10
LONE_FOLLOW_UP, FEWEST_FOLLOWED = 2, 50  # times everybody else's longest, when so many were followed


def stray_times(fragments: Fragments) -> Mask:
    """The few visits far beyond either end of the study, and one that alone doubles the longest follow-up."""
    stray = _beyond_the_rest(fragments.times) | _beyond_the_rest(-fragments.times)
    stray = stray if stray.any() else _overlong(fragments)
    rest = fragments.where(~stray)
    return stray & (len(rest.ids) > 1 and rest.follow_ups.any())


def _beyond_the_rest(times: Floats) -> Mask:
    if len(times) < FEWEST_TIMES:
        return np.zeros(len(times), dtype=bool)
    most = max(1, int(STRAY_SHARE * len(times)))
    latest = np.sort(times)[::-1]
    gaps = -np.diff(latest[: most + TAIL_GAPS + 1])
    for count in range(most, 0, -1):
        if gaps[count - 1] > STRAY_GAP * (latest[count] - latest[-1 - most]) > 0:
            usual = np.mean(gaps[count : count + TAIL_GAPS] * np.arange(1, TAIL_GAPS + 1))
            if gaps[count - 1] > TAIL_RATIO * usual:
                return times > latest[count]
    return np.zeros(len(times), dtype=bool)


def _overlong(fragments: Fragments) -> Mask:
    stray, follow_ups = np.zeros(len(fragments.times), dtype=bool), fragments.follow_ups
    if np.sum(follow_ups > 0) < FEWEST_FOLLOWED:
        return stray
    second, longest = np.argsort(follow_ups)[-2:]
    times, allowed = fragments.of(longest)[0], LONE_FOLLOW_UP * follow_ups[second]
    if follow_ups[longest] > allowed and len(times) > 2:
        without_first, without_last = times[-1] - times[1], times[-2] - times[0]
        if min(without_first, without_last) <= follow_ups[second]:
            stray[fragments.starts[longest] + (0 if without_first < without_last else len(times) - 1)] = True
    return stray
