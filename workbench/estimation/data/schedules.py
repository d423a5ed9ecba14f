"""Visits that scatter about a few scheduled times."""

from dataclasses import replace

import numpy as np

from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import distinct_times
from workbench.estimation.data.support import shows_noise, support_counts

GAP_RATIO = 2  # scheduled visits are further apart than this many times the scatter of any one
MOST_VISITS = 4  # more scheduled times than this usually show the noise


def on_schedule(fragments: Fragments) -> Fragments:
    """The fragments at their scheduled times, if those are so few that noise cannot be told from the curve.

    The scatter of one visit's times says nothing about the covariance, as nobody has two times within it. It
    would only hide how little the design shows. Any other fragments are returned as they are.
    """
    times = distinct_times(fragments.times)[0]
    gaps = np.diff(times)
    for count in range(2, min(MOST_VISITS, len(times) - 1) + 1):
        ends = np.sort(np.argsort(gaps)[1 - count :])
        scatter = np.max(times[np.r_[ends, -1]] - times[np.r_[0, ends + 1]])
        if gaps[ends].min() > GAP_RATIO * scatter:
            visit = np.searchsorted(times[ends] + gaps[ends] / 2, fragments.times)
            if (
                (np.diff(visit) == 0) & (np.diff(fragments.subject) == 0) & (np.diff(fragments.times) > 0)
            ).any():
                continue
            schedule = np.bincount(visit, fragments.times) / np.bincount(visit)
            moved = replace(fragments, times=schedule[visit])
            if not shows_noise(moved, support_counts(moved, schedule)):
                listed = ", ".join(f"{time:.4g}" for time in schedule)
                return replace(
                    moved, notes=(f"the visits scatter about the times {listed}, and were moved to them",)
                )
    return fragments
